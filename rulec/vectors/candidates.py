"""Chooses the values of an input that are worth trying."""

from rulec import intsets
from rulec.vectors.finder import Finder
from rulec.vectors.vector import Code

# Characters that JSON must escape, and one outside ASCII.
_AWKWARD_ENDING = '"\\\tö'
_MOST_VARIED = 200  # strings of the rule that are also tried in other forms


def candidates(finder: Finder, name: str) -> list[Code]:
    """The most useful come first: absence and the ends of the range."""
    numbering = finder.coding.numberings[name]
    absent = [] if numbering.absent is None else [numbering.absent]
    if numbering.strings:
        varied = numbering.strings.marks[:: len(numbering.strings.marks) // _MOST_VARIED + 1]
        longer = [text for mark in varied for text in (mark + _AWKWARD_ENDING, f" {mark}")]
        nearly = [text for mark in varied for text in (mark[:-1], mark.swapcase())]
        return list(dict.fromkeys([*absent, *varied, *longer, *nearly]))
    if numbering.labels:
        return [*absent, *intsets.members(numbering.present)]
    low, high = numbering.present[0][0], numbering.present[-1][1]
    ordinals = dict.fromkeys([low, high, 0, 1, -1, low + 1, high - 1])
    return [*absent, *(ordinal for ordinal in ordinals if low <= ordinal <= high)]
