"""Describes a proved rule to people who read no code, as a document of `rulec.report`.

context         all that a page is made from
pages           which sections each audience gets
sections/       each part of a page
phrases         values, cells and formulas in words
web/            the form and the plot that the HTML page adds
dependencies    what decides what, which `rulec graph` also prints
"""
