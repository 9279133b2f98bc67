"""The words that make a band of a figure, such as "up to", "and over" and 未満."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

End: TypeAlias = Literal["lower", "upper"]
FIGURE = "\0"
"""Stands for each figure in the text that `tokens` is given."""


class Wording(NamedTuple):
    """Which end of its band a figure is, and whether the band takes it."""

    end: End
    is_included: bool = True
    is_explicit: bool = True  # `1-5` does not say which band takes a number that two of them share


class Token(NamedTuple):
    """A figure, a phrase that goes before or after one, a range's dash, a joiner or a word."""

    kind: Literal["F", "B", "A", "R", "J", "W"]
    start: int
    end: int
    wording: Wording | None = None


UP_TO, UNDER = Wording("upper"), Wording("upper", False)
AT_LEAST, OVER = Wording("lower"), Wording("lower", False)
FROM, TO = Wording("lower", True, False), Wording("upper", True, False)

_MORE = "more|greater|higher|older|larger|heavier|longer|later"
_LESS = "less|fewer|lower|younger|smaller|lighter|shorter|earlier"
_NO_FIGURE_NEXT = rf"(?! ?{FIGURE}| than)"
_THEN_A_FIGURE = rf"(?= ?{FIGURE})"
# At one place the first that fits wins, so a phrase comes before any that it starts with.
_PHRASES: list[tuple[Literal["B", "A"], Wording, str]] = [
    ("B", UNDER, "up to,? but (?:not including|excluding)"),
    (
        "B",
        UP_TO,
        rf"up ?to(?: and including)?|at most|not? (?:over|above|exceeding|(?:{_MORE}) than)"
        rf"|(?:{_LESS}) than or equal to|equal to or (?:{_LESS}) than|at or (?:under|below)"
        rf"|on or before|until|till|max(?:imum|\.)?|bis(?: zu| max\.?| einschließlich)?"
        r"|jusqu['’]à|hasta",
    ),
    (
        "B",
        AT_LEAST,
        rf"at least|not? (?:under|below|(?:{_LESS}) than)|(?:{_MORE}) than or equal to"
        rf"|equal to or (?:{_MORE}) than|at or (?:over|above)|on or after|min(?:imum|\.)?|ab"
        r"|à partir de|since|starts? at|starting (?:at|from)",
    ),
    ("B", FROM, rf"(?:from|von|de|between){_THEN_A_FIGURE}"),
    ("B", UNDER, rf"(?:{_LESS}) than|under|below|before|unter|weniger als|moins de"),
    (
        "B",
        OVER,
        rf"(?:{_MORE}) than|over|above|exceeding|in excess of|after|über|mehr als|plus de",
    ),
    ("A", UP_TO, rf"(?:or|and|&) (?:{_LESS}|under|below|before){_NO_FIGURE_NEXT}"),
    (
        "A",
        AT_LEAST,
        rf"(?:or|and|&) (?:{_MORE}|over|above|after|up(?! to)|upwards?){_NO_FIGURE_NEXT}"
        r"|onwards?|plus$",
    ),
]
_UNSPACED: list[tuple[Literal["B", "A"], Wording, str]] = [
    ("B", UP_TO, "<=|=<|[≤≦]"),
    ("B", AT_LEAST, ">=|[≥≧]"),
    ("B", UNDER, "<"),
    ("B", OVER, r"(?<![-=])>"),
    ("A", UP_TO, "を超え(?:ない|ず)|以下|まで|迄|以内|以前"),
    ("A", UNDER, "未満|に満たない|より(?:小さい|前)"),
    ("A", AT_LEAST, "以上|以後|以降"),
    ("A", OVER, "を超える?|超(?:える?|過)?|より(?:大きい|後)"),
    ("A", FROM, r"\+(?! ?\S*\x00)"),
]
_WORDINGS = [*_PHRASES, *_UNSPACED]
_EDGE = r"(?![A-Za-zÀ-ž])"
_TOKEN = re.compile(
    "|".join(
        [
            *(f"((?:{words}){_EDGE})" for *_, words in _PHRASES),
            *(f"({words})" for *_, words in _UNSPACED),
            f"(?P<F>{FIGURE})",
            rf"(?P<R>[-−–—~〜]|から|(?:to|through|à){_EDGE})",
            rf"(?P<J>[,、]|の?もの|(?:and|but|at|aged|exactly|the portion){_EDGE})",
            rf"(?P<W>[A-Za-zÀ-ž]+|(?:(?!{'|'.join(w for *_, w in _UNSPACED)}|から|の?もの)"
            r"[^\W\x00-ž])+|\S)",
        ]
    ),
    re.IGNORECASE,
)
END_WORD = re.compile(
    r"(?i)(?<![^\W_])(?:(?P<lower>from|min(?:imum)?|low(?:er)?|first|start|von|ab)"
    r"|(?P<upper>to|max(?:imum)?|high|upper|last|end|until|bis))(?![^\W_])"
    r"|(?P<lower_ja>下限|から)|(?P<upper_ja>上限)"
)
"""A word of a heading that names an end of a band."""


def tokens(text: str) -> Iterator[Token]:
    """Every character but spaces is in one of them."""
    for found in _TOKEN.finditer(text):
        match found.lastgroup:
            case "F" | "R" | "J" | "W" as kind:
                yield Token(kind, *found.span())
            case _:
                position, wording, _ = _WORDINGS[(found.lastindex or 0) - 1]
                yield Token(position, *found.span(), wording)
