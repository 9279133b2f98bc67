"""A proved rule as a page for people who read no code.

context         all that a page is made from
sections/       each part of the page, as `blocks` in no particular language or format
markdown, web/  those blocks written out
dependencies    what decides what, which `rulec graph` also prints
"""
