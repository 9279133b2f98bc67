"""What the text of one cell says: a number, a band or words.

Unlike the comparison with a source, this accounts for every word. "£5 plus 2%" is not £5.
"""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

from rulec.analyze.units import Unit
from rulec.exchange.errors import Refused
from rulec.exchange.sheets.cells import Cell, with_day_ordinals, with_decimal_point
from rulec.sources.figures import NO_UNIT, Figure, figures_in
from rulec.sources.sides import End, Side, ends_in, other_words, sides_in

_ANY = frozenset(["*", "any", "all", "すべて", "全て", "不問"])
_DASHES = frozenset(["-", "--", "–", "—", "―", "−", "ー"])
_NO_AMOUNT = frozenset(["n/a", "na", "none", "not available", "not offered", "なし", "対象外"])
_ZERO = frozenset(["free", "nil", "zero", "nothing", "no charge", "gratis", "無料", "非課税"])
_ENDLESS = frozenset(["∞", "inf", "infinity", "unlimited", "no limit", "and over", "and above"])

# Other ways to say what `sources.sides` knows.
_SYNONYMS = [
    (re.compile(rf"(?i)(?<![^\W\d])(?:{words})(?![^\W\d])"), known)
    for words, known in (
        (r"(?:and|or) (?:up|upwards?|higher|greater|older|later|after)$|onwards?$", "or more"),
        (r"(?:and|or) (?:lower|fewer|younger|earlier|before)$", "or less"),
        (r"up to and including|bis(?: zu| max\.?)?|jusqu['’]à|max(?:imum|\.)?|until", "up to"),
        (r"on or before", "up to"),
        (r"^(?:from|ab|von|de|à partir de|min(?:imum|\.)?|on or after)(?= ?\W? ?\d)", "at least"),
        (r"higher than|in excess of|über|mehr als|plus de|after", "over"),
        (r"lower than|fewer than|unter|weniger als|moins de|before", "under"),
        (r"^(?:between|from|the portion(?: from)?)", ""),
        (r"through|à", "to"),
    )
]
_JAPANESE = {"迄": "まで", "を超えるもの": "を超え", "のもの": ""}
_JOINERS = re.compile(r"(?i)\b(?:to|and|but)\b|から|[-−–—~〜+,、]|^[、 ]+")
_COUNTER = re.compile(r"[^\W\d_]{1,12}")
_PLAIN = re.compile(r"0|-?[1-9]\d{0,17}", re.ASCII)
_CODE = re.compile(r"0\d+")
_LIST = re.compile(r"\d{1,18}(?:, \d{1,18})+", re.ASCII)


class Quantity(NamedTuple):
    number: Fraction  # a date is its ordinal
    unit: Unit = NO_UNIT
    sign: str = ""


class Limit(NamedTuple):
    quantity: Quantity
    end: End
    is_included: bool
    is_worded: bool  # `1-5` does not say which band takes a number that two of them share


@dataclass(frozen=True, eq=False)
class Reading:
    kind: Literal["empty", "dash", "any", "no_amount", "endless", "numbers", "band", "words"]
    numbers: tuple[Quantity, ...] = ()
    limits: tuple[Limit, ...] = ()
    counter: str = ""  # a unit that rules do not have, such as years
    is_date: bool = False
    is_zero_word: bool = False
    is_respelled: bool = False  # so `rulec check` reads other numbers in the source

    @property
    def quantities(self) -> tuple[Quantity, ...]:
        return self.numbers or tuple(limit.quantity for limit in self.limits)


_WORDS = Reading("words")
_FIXED = {
    "": Reading("empty"),
    **dict.fromkeys(_ANY, Reading("any")),
    **dict.fromkeys(_DASHES, Reading("dash")),
    **dict.fromkeys(_NO_AMOUNT, Reading("no_amount")),
    **dict.fromkeys(_ENDLESS, Reading("endless")),
    **dict.fromkeys(
        _ZERO, Reading("numbers", (Quantity(Fraction(0)),), is_zero_word=True, is_respelled=True)
    ),
}


class CellReader:
    """Reads each distinct text once."""

    def __init__(self, decimal_comma: bool = False, day_first: bool = False) -> None:
        self._decimal_comma, self._day_first = decimal_comma, day_first
        self._known: dict[tuple[str, bool], Reading] = {}

    def __call__(self, cell: Cell) -> Reading:
        key = cell.text, cell.is_number
        if (reading := self._known.get(key)) is None:
            reading = self._known[key] = _FIXED.get(cell.text.casefold()) or self._read(cell)
        return reading

    def _read(self, cell: Cell) -> Reading:
        if _PLAIN.fullmatch(cell.text) or _LIST.fullmatch(cell.text):
            numbers = (Quantity(Fraction(int(each))) for each in cell.text.split(","))
            return Reading("numbers", tuple(numbers))
        if _CODE.fullmatch(cell.text):
            return _WORDS
        try:
            text, dates = with_day_ordinals(cell.text, self._day_first)
        except ValueError:
            raise Refused(f"{cell}: the calendar has no such day") from None
        text = with_decimal_point(text, self._decimal_comma and not cell.is_number)
        figures = figures_in(text)
        if not 1 <= len(figures) <= 2 or dates not in (0, len(figures)):
            return _WORDS
        is_respelled = text != cell.text and not dates and _numbers(cell.text) != _numbers(text)
        if figures[0].end - figures[0].start == len(text):
            amount = (_quantity(figures[0]),)
            return Reading("numbers", amount, is_date=bool(dates), is_respelled=is_respelled)
        return _worded(text, bool(dates), is_respelled)


def _numbers(text: str) -> list[Fraction]:
    return [figure.number for figure in figures_in(text)]


def _quantity(figure: Figure) -> Quantity:
    return Quantity(figure.number, figure.unit, figure.sign)


def _worded(text: str, is_date: bool, is_respelled: bool) -> Reading:
    for synonym, known in _SYNONYMS:
        text = synonym.sub(f" {known} ", text)
    for phrase, known in _JAPANESE.items():
        text = text.replace(phrase, known)
    text = " ".join(text.split())
    figures = figures_in(text)
    counters = set()
    for figure in reversed(figures):
        if counter := _counter_after(figure, text):
            counters.add(counter.casefold().removesuffix("s") if len(counter) > 3 else counter)
            text = text[: figure.end] + text[figure.end :].replace(counter, "", 1).removeprefix(" ")
    figures = figures_in(text)
    left = other_words(text, figures)
    if len(counters) > 1 or any(_JOINERS.sub("", words).strip() for words in left):
        return _WORDS
    counter = "".join(counters)
    if len(figures) == 1 and figures[0].end - figures[0].start == len(text):
        return Reading("numbers", (_quantity(figures[0]),), (), counter, is_respelled=is_respelled)
    limits = _limits(text, figures)
    return Reading("band", (), limits, counter, is_date, False, is_respelled) if limits else _WORDS


def _counter_after(figure: Figure, text: str) -> str:
    if figure.sign or figure.unit is not NO_UNIT:
        return ""
    figures = figures_in(text)
    after = other_words(text, figures)[figures.index(figure) + 1]
    found = _COUNTER.match(_JOINERS.sub(" ", after))
    touches = found and text[figure.end :].lstrip().startswith(found[0])
    return found[0] if found and touches else ""


def _limits(text: str, figures: list[Figure]) -> tuple[Limit, ...]:
    ends = ends_in(text, figures)
    if len(figures) == 2 and len(ends) == 1:
        ((index, end),) = ends.items()
        ends[1 - index] = "lower" if end == "upper" else "upper"
    sides = sides_in(text, figures)
    if len(set(ends.values())) != len(figures) or any(len(each) > 1 for each in sides):
        return ()
    return tuple(
        limit_at(_quantity(figure), ends[index], next(iter(sides[index]), None))
        for index, figure in enumerate(figures)
    )


def limit_at(quantity: Quantity, end: End, side: Side | None) -> Limit:
    is_included = side is None or (side == "low") == (end == "upper")
    return Limit(quantity, end, is_included, side is not None)
