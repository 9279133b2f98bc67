"""Describes a proved rule to people who read no code, as a document of `rulec.report`.

context         all that a page is made from
pages           which sections each audience gets
sections/       each part of a page
phrases         values and literal cells in words
formulas, cells formulas in words, and the rows that may hold them
values          any value that no table gives; `reductions` has those over a list
claims          what the rule claims of itself, and whether that was proved
web/            the form and the plot that the HTML page adds
dependencies    what decides what, which `rulec graph` also prints
"""
