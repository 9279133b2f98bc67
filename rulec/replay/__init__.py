"""Compares a rule with answers given elsewhere, one call at a time and in constant memory.

forms       where each value of a record goes, and its conversion between versions
fills       values for inputs that records lack
reading     lines to records, or to problems
answering   a version's answer to a record
comparing   `replay`, `diff --fixtures` and `fixtures lint`
adapter     `verify`: a running program's answers as records
report      counts, and mismatches grouped by the rows that fired
"""
