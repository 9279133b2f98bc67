"""A rule against another version of itself, against recorded answers, or against a program.

interface   what callers depend on, and how it differs between versions
space       `diff` over every call, by the engine in `rulec.prove`
records     `replay`, `diff --fixtures`, `fixtures lint` and `verify`, one call at a time
phrases     what both kinds of report say alike
pages       a report as text or Markdown
"""
