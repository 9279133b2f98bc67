"""The figures in a text: each number or date, with its sign, scale and unit."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from rulec.documents.notation import periods_in
from rulec.documents.times import times_in
from rulec.documents.units import (
    CLOCK,
    JAPANESE_UNITS,
    MYRIADS,
    NO_EXTRAS,
    SCALES,
    SCALES_OF_MONEY,
    Extras,
    Measure,
    Units,
    is_money,
    measure_named,
    together,
)

_SEPARATORS = str.maketrans("", "", ",_'’")
_MOST_DIGITS = 60
_MINUS = "-−–‐‒▲△"
SIGNS = "$£€¥¢฿₠-₿"
"""A character class of all currency signs, known or not."""

_DECIMAL = r"(?:\d{1,3}(?:,\d\d)*(?:[,'’]\d{3})++(?!\d)|\d[\d_]*+)(?:\.\d++)?"
_NUMBER = re.compile(
    rf"""(?<![\d.,])(?P<under>1(?:,?0){{2,12}})分の(?P<parts>{_DECIMAL})
    | (?P<over>{_DECIMAL})/(?P<whole>1(?:,?0){{2,12}})(?!,?\d|\.\d)
    | (?P<continental>0,\d++|\d{{1,3}}(?:\.?\d{{3}}){{0,5}},\d\d?)(?!,?\d)
    | (?P<myriads>(?:{_DECIMAL}(?:[百千]?[万億兆]|[百千](?![分貨])))++(?:{_DECIMAL}(?=円))?)
    | (?P<plain>{_DECIMAL}(?:[Ee][-+]\d\d(?!\d))? | (?<!\w)\.\d+)""",
    re.VERBOSE | re.ASCII,
)
_TERM = re.compile(r"([\d.]+)([百千]?)([万億兆]?)")
_CURRENCY_BEFORE = re.compile(
    rf"(?:(?<![A-Za-z])(?P<code>[A-Z]{{3}}) (?=[{SIGNS}]))?"
    rf"(?P<currency>(?:(?<![A-Za-z])[A-Z]{{1,3}})?[{SIGNS}]|(?<![^\W\d])[A-Za-z]{{2,3}}(?P<dot>\.)?)"
    rf" ?(?P<minus>[{_MINUS}])?$"
)
_SIGN_BEFORE = re.compile(rf"(?:[{_MINUS}+]|[▲△] )$")
_LATIN = r"[A-Za-zÀ-ž]"
_SCALE_AFTER = re.compile(rf" ?({_LATIN}+)\.?(?!\w)", re.ASCII)
_JAPANESE = "|".join(sorted(JAPANESE_UNITS, key=len, reverse=True))
_UNITS_AFTER = [
    re.compile(rf" ?({unit})")
    for unit in (
        rf"[A-Z]{{0,3}}[{SIGNS}](?! ?\d)|[%‰]|°[CF]|{_JAPANESE}|{_LATIN}+ {_LATIN}+",
        rf"{_LATIN}+[23]?(?![A-Za-z\d])",
    )
]
_AFTER_INCHES = re.compile(r"\W*$|\W* (?:or|and|to|x) |[^\x00-\x7f]")
_WORD_AFTER = re.compile(r" ?([A-Za-zÀ-ž]+\d*|[^\W\d_]+)")
_NO_DECIMALS = re.compile(r"[.,][-–](?! ?\d)")  # as in `5,- €`


class Divisor(NamedTuple):
    """The `100 g` of `£5 per 100 g`."""

    number: Fraction
    units: Units = ()
    unread: str = ""  # a word that is no unit


class Figure(NamedTuple):
    number: Fraction  # with its sign and its scale; a date is its ordinal
    units: Units = ()
    scale: Fraction | int = 1  # as written: 1000 in `£50k`
    days: int = 0  # of a date: 1, or more for a whole month
    start: int = 0
    end: int = 0
    per: tuple[Divisor, ...] = ()


def figures_in(text: str, day_first: bool = False, extras: Extras = NO_EXTRAS) -> list[Figure]:
    """`text` is normalised, with decimal points. The digits of a code such as `S60` are no figure.

    Raises ValueError for a day that the calendar does not have.
    """
    spans = [
        Figure(Fraction(first.toordinal()), (), 1, days, *found.span())
        for first, days, found in periods_in(text, day_first)
    ]
    if extras.times and not spans:
        spans = [Figure(Fraction(at), CLOCK, 1, 0, *found.span()) for at, found in times_in(text)]
    figures: list[Figure] = []
    position = 0
    for figure in spans:
        figures += [*_numbers(text, position, figure.start, extras), figure]
        position = figure.end
    figures += _numbers(text, position, len(text), extras)
    if len(figures) == 1 and figures[0].number > 0 and _is_in_brackets(figures[0], text):
        return [figures[0]._replace(number=-figures[0].number, start=0, end=len(text))]
    return figures


def _is_in_brackets(figure: Figure, text: str) -> bool:
    """An accountant's minus sign, which no date has."""
    around = text[: figure.start].rstrip(), text[figure.end :].lstrip()
    return around == ("(", ")") and not figure.days


def _numbers(text: str, position: int, stop: int, extras: Extras) -> Iterator[Figure]:
    last = position  # where the figure before this one ends
    while found := _NUMBER.search(text, position, stop):
        position = found.end()
        is_a_number = len(found[0]) <= _MOST_DIGITS and found[0] != "000"  # as in `(£000)`
        if is_a_number and (figure := _figure(found, last, stop)):
            if extras.units and not is_money(figure.units):
                figure = _in_declared_unit(figure, found, extras)
            yield figure
            last = position = figure.end


def _in_declared_unit(figure: Figure, found: re.Match[str], extras: Extras) -> Figure:
    """A rule's own word comes before ours, and may follow a scale: `2 million calls`."""
    text = found.string
    end = figure.end if figure.scale != 1 and not figure.units else found.end()
    word = _WORD_AFTER.match(text, end)
    if not word:
        return figure
    # Japanese has no space after a unit, as in `10ユニット以下`.
    starts = (name for name in extras.units if not name.isascii() and word[1].startswith(name))
    if name := max(starts, key=len, default=""):
        return figure._replace(units=(name,), end=word.start(1) + len(name))
    units = extras.unit_named(word[1])
    return figure._replace(units=units, end=word.end()) if units else figure


def _figure(found: re.Match[str], last: int, stop: int) -> Figure | None:
    text, (start, end) = found.string, found.span()
    number, measure = _magnitude(found)
    if start > last:
        units, start, is_negative = _before(text, last, start)
        if start and text[start - 1].isascii() and text[start - 1].isalpha() and not units:
            return None
        number, measure = -number if is_negative else number, measure._replace(units=units)
    if found["parts"] or found["over"]:
        return Figure(number, ("%",), 1, 0, start, end)
    if end == stop:
        return Figure(number, *measure, 0, start, end)
    (units, scale), end = _after(text, end, stop, measure.units)
    return Figure(number * scale, units, measure.scale * scale, 0, start, end)


def _magnitude(found: re.Match[str]) -> tuple[Fraction, Measure]:
    if found["plain"]:
        return _decimal(found["plain"]), Measure()
    if found["continental"]:
        return Fraction(found["continental"].replace(".", "").replace(",", ".")), Measure()
    if parts := found["parts"] or found["over"]:
        return 100 * _decimal(parts) / _decimal(found["under"] or found["whole"]), Measure()
    total = group = Fraction(0)
    scale = 1
    for term, thousands, myriads in _TERM.findall(found["myriads"].translate(_SEPARATORS)):
        group += Fraction(term) * MYRIADS.get(thousands, 1)
        scale = max(scale, MYRIADS.get(myriads or thousands, 1))
        if myriads:
            total, group = total + group * MYRIADS[myriads], Fraction(0)
    return total + group, Measure((), scale)


def _decimal(text: str) -> Fraction:
    digits = text.translate(_SEPARATORS)
    return Fraction(int(digits)) if digits.isdigit() else Fraction(digits)


def _before(text: str, last: int, start: int) -> tuple[Units, int, bool]:
    """The currency before a number, where the figure starts, and whether it is negative."""
    units: Units = ()
    if found := _CURRENCY_BEFORE.search(text, max(last, start - 12), start):
        named = measure_named(found["currency"].removesuffix("."))
        if is_money(named.units) and named.scale == 1:
            units, start = named.units, found.start("currency")
            if found["code"] and (both := together(units, measure_named(found["code"]).units)):
                units, start = both, found.start()
            if found["minus"]:
                return units, start, True
    found = _SIGN_BEFORE.search(text, max(last, start - 2), start)
    if not found or (found[0][0] not in "▲△" and _is_a_dash(text, last, found.start())):
        return units, start, False
    return units, found.start(), found[0] != "+"


def _is_a_dash(text: str, last: int, at: int) -> bool:
    """As in `60 cm-80 cm`, `5歳-9歳` and `Under-18`, where it is no minus sign."""
    before = text[at - 1 : at] if at else ""
    if last:
        return before.isalnum() or not text[last:at].strip()
    return before.isascii() and before.isalnum()


def _after(text: str, end: int, stop: int, currency: Units) -> tuple[Measure, int]:
    """The scale and the unit after a number, and where the figure ends."""
    if found := _NO_DECIMALS.match(text, end, stop):
        end = found.end()
    if found := _SCALE_AFTER.match(text, end, stop):
        unit, after = _unit_after(text, found.end(), stop, currency)
        scale = (SCALES_OF_MONEY if is_money(unit.units) else SCALES).get(found[1].lower())
        if scale:
            return Measure(unit.units, unit.scale * scale), after
    return _unit_after(text, end, stop, currency)


def _unit_after(text: str, end: int, stop: int, currency: Units) -> tuple[Measure, int]:
    for pattern in _UNITS_AFTER:
        if not (found := pattern.match(text, end, stop)) or _is_english(found):
            continue
        units, scale = measure_named(found[1])
        if units and currency:
            # `£5p` is neither pounds nor pence.
            units = () if units[0].endswith("c") else together(currency, units)
        if units:
            if is_money(units) and not currency:  # as in `5 $ CAD`
                (units, _), after = _unit_after(text, found.end(), stop, units)
                return Measure(units, scale), after
            return Measure(units, scale), found.end()
    return Measure(currency), end


def _is_english(found: re.Match[str]) -> bool:
    """After a space, `a` and `in` are most often words."""
    if found[0] == " in":
        return not _AFTER_INCHES.match(found.string, found.end())
    return found[0] == " a"
