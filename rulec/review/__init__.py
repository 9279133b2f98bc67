"""Describes a proved rule to people who read no code, as a document of `rulec.report`.

context         all that a page is made from
pages           which sections each audience gets
sections/       each part of a page
phrases         values and literal cells in words
formulas, cells formulas in words, and the rows that may hold them
web/            the form and the plot that the HTML page adds
dependencies    what decides what, which `rulec graph` also prints
"""
