"""How and where each part of a core rule was written, for whatever speaks to a person.

`written` has the text, which no edit to layout or comments changes. `spans` has the positions.
"""
