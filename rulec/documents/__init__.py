"""The one reader of a document's figures, headings and bands.

`rulec import` drafts a rule from what it reads, and `rulec check` holds a rule to it. It accounts
for every character of a cell: what it does not understand it hands on as text, for them to name.
"""
