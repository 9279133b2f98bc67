"""Which band a document's wording puts a threshold in: the one below it, or the one above."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from rulec.analyze.units import Unit
from rulec.sources.figures import SIGNS, Figure, scaled_unit

Side: TypeAlias = Literal["low", "high"]

# Where two phrases start at one place, the first group wins. So those that hold another, and
# reverse it, come first.
_PHRASES = {
    "low_before_whole": r"less than or equal to|equal to or less than|at or (?:under|below)",
    "high_before_whole": r"(?:more|greater) than or equal to|equal to or (?:more|greater) than"
    r"|at or (?:over|above)|up to,? but (?:not including|excluding)",
    "low_after": r"or less(?! than)|(?:or|and) (?:under|below)(?! ?(?-i:[A-Z]{3} ?)?\0)",
    "high_after": r"or more(?! than)|(?:or|and) (?:over|above)(?! ?(?-i:[A-Z]{3} ?)?\0)",
    "low_before": r"up to|at most|(?:not )?over|(?:not? )?more than|greater than"
    r"|(?:not )?exceeding|above",
    "high_before": r"at least|(?:not? )?less than|under|below",
}
_WORDING = re.compile(
    "|".join(f"(?<![a-z])(?P<{name}>{words})(?![a-z])" for name, words in _PHRASES.items())
    + r"|(?P<low_after_ja>以下|まで|以内|を超え|超え?|より大きい)"
    + r"|(?P<high_after_ja>以上|未満|に満たない|より小さい)"
    + r"|(?P<low_before_sign><=|[≤≦]|(?<![-=\w])>)(?= ?\0)|(?P<high_before_sign>>=|[≥≧<])(?= ?\0)",
    re.IGNORECASE,
)
_NEXT_FIGURE = "\0"
_AROUND_A_UNIT = re.compile(rf"(?i)^but |[\s()\[\]{''.join(SIGNS)}—:-]")
_UNIT_IN_BRACKETS = re.compile(r"[(\[](?:単位:)?([^()\[\]]{1,12})[)\]]$")


class Heading(NamedTuple):
    """What a cell says about the bare numbers in its column."""

    side: Side | None = None
    unit: Unit | None = None


def _side(found: re.Match[str]) -> Side:
    return "low" if str(found.lastgroup).startswith("low") else "high"


def sides_in(text: str, figures: Sequence[Figure]) -> list[set[Side]]:
    """For each figure, the sides that the words between it and its neighbours give it."""
    sides: list[set[Side]] = [set() for _ in figures]
    starts = [0, *(figure.end for figure in figures)]
    for following, start in enumerate(starts):
        is_last = following == len(figures)
        gap = text[start:] if is_last else text[start : figures[following].start] + _NEXT_FIGURE
        for found in _WORDING.finditer(gap):
            owner = following if "before" in str(found.lastgroup) else following - 1
            if 0 <= owner < len(figures):
                sides[owner].add(_side(found))
    return sides


def heading_of(text: str) -> Heading:
    """For a cell without figures, such as `円未満`, `Up to (kg)` or `Rate (%)`."""
    if found := _WORDING.search(text):
        rest = _AROUND_A_UNIT.sub("", text[: found.start()] + text[found.end() :])
        if (unit := scaled_unit(rest)) or not rest:
            return Heading(_side(found), unit)
    return Heading(unit=unit_in_brackets(text))


def unit_in_brackets(text: str) -> Unit | None:
    bracketed = _UNIT_IN_BRACKETS.search(text)
    return scaled_unit(bracketed[1].strip()) if bracketed else None
