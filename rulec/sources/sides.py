"""What a document's wording says of a threshold.

Its side is the band that takes the threshold itself. Its end is where it stands in the band that
the words describe: "up to 60" and "over 60" have one side and opposite ends.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from rulec.analyze.units import Unit
from rulec.sources.figures import SIGNS, Figure, scaled_unit

Side: TypeAlias = Literal["low", "high"]
End: TypeAlias = Literal["lower", "upper"]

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
_UPWARDS = re.compile(r"(?i)over|above|more|greater|exceeding|least|以上|超|大きい|[>≥≧]")
_RANGE = re.compile(r"(?i) ?(?:[-−–—~〜]|to|and|から) ?\0")
_ONWARDS = re.compile(r" ?(?:[+~〜]|から)")
_HEADING_OF_AN_END = re.compile(
    r"(?i)(?P<lower>(?:\bfrom|下限)$|^minimum\b)|(?P<upper>(?:\bto|上限)$|^max(?:imum)?\b)"
)
_AROUND_A_UNIT = re.compile(rf"(?i)^but |[\s()\[\]{''.join(SIGNS)}—:-]")
_UNIT_IN_BRACKETS = re.compile(r"[(\[](?:単位:)?([^()\[\]]{1,12})[)\]]$")


class Heading(NamedTuple):
    """What a cell says about the bare numbers in its column."""

    side: Side | None = None
    unit: Unit | None = None


def _side(found: re.Match[str]) -> Side:
    return "low" if str(found.lastgroup).startswith("low") else "high"


def _end(found: re.Match[str]) -> End:
    before, after = found.string[: found.start()].lower(), found.string[found.end() :]
    is_negated = (
        found[0].lower().startswith("no")
        or before.endswith(("not ", "no "))
        or after.startswith(("ない", "ず"))
    )
    return "lower" if bool(_UPWARDS.search(found[0])) != is_negated else "upper"


def _gaps(text: str, figures: Sequence[Figure]) -> list[str]:
    """The text before each figure, and after the last."""
    starts = [0, *(figure.end for figure in figures)]
    before = (
        text[start : f.start] + _NEXT_FIGURE for start, f in zip(starts, figures, strict=False)
    )
    return [*before, text[starts[-1] :]]


def _wordings(gaps: Sequence[str]) -> Iterator[tuple[int, re.Match[str]]]:
    """Each phrase, with the index of the figure that it speaks of."""
    for following, gap in enumerate(gaps):
        for found in _WORDING.finditer(gap):
            if 0 <= (owner := _owner(found, following)) < len(gaps) - 1:
                yield owner, found


def _owner(phrase: re.Match[str], following: int) -> int:
    return following if "before" in str(phrase.lastgroup) else following - 1


def sides_in(text: str, figures: Sequence[Figure]) -> list[set[Side]]:
    """For each figure, the sides that the words between it and its neighbours give it."""
    sides: list[set[Side]] = [set() for _ in figures]
    for owner, found in _wordings(_gaps(text, figures)):
        sides[owner].add(_side(found))
    return sides


def ends_in(text: str, figures: Sequence[Figure]) -> dict[int, End]:
    """By each figure's index. A range, such as `1-5`, has both ends and no side."""
    gaps = _gaps(text, figures)
    ends: dict[int, End] = {}
    for index in range(len(figures)):
        if _RANGE.fullmatch(gaps[index]):
            ends[index] = "upper"
        elif _RANGE.fullmatch(gaps[index + 1]) or _ONWARDS.fullmatch(gaps[index + 1]):
            ends[index] = "lower"
    return ends | {owner: _end(found) for owner, found in _wordings(gaps)}


def other_words(text: str, figures: Sequence[Figure]) -> list[str]:
    """What says nothing about a side or an end: before each figure, and after the last."""
    left = []
    for following, gap in enumerate(_gaps(text, figures)):
        for found in reversed(list(_WORDING.finditer(gap))):
            if 0 <= _owner(found, following) < len(figures):
                gap = f"{gap[: found.start()]} {gap[found.end() :]}"
        left.append(gap.replace(_NEXT_FIGURE, "").strip())
    return left


def end_in_heading(text: str) -> End | None:
    """For a cell without figures, such as `円未満`, `Weight not over (lb)` or `From`."""
    words = _UNIT_IN_BRACKETS.sub("", text).strip()
    for found in _WORDING.finditer(words):
        if found.end() == len(words) or heading_of(text).side:
            return _end(found)
    if named := _HEADING_OF_AN_END.search(words):
        return "lower" if named["lower"] else "upper"
    return None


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
