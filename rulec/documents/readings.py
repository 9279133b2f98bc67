"""What the text of one cell says: a number, a band or words. "£5 plus 2%" is not £5."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import Literal, NamedTuple

from rulec.core.spelling import spell_decimal
from rulec.documents.cells import Cell
from rulec.documents.figures import Figure, figures_in
from rulec.documents.notation import with_decimal_point
from rulec.documents.units import CLOCK, NO_EXTRAS, Extras, is_money, narrowed
from rulec.documents.wording import AT_LEAST, FIGURE, FROM, TO, Token, Wording, tokens

_ANY = ["*", "any", "all", "すべて", "全て", "不問"]
_DASHES = ["-", "--", "–", "—", "―", "−", "ー"]
_NO_AMOUNT = ["n/a", "na", "none", "not available", "not offered", "not stated", "なし", "対象外"]
_ZERO = ["free", "nil", "zero", "nothing", "no charge", "gratis", "無料", "非課税"]
_ENDLESS = ["∞", "inf", "infinity", "unlimited", "no limit", "no maximum", "+", "上限なし"]
_ENDLESS += [
    f"{joiner} {word}" for joiner in ("and", "or", "&") for word in ("over", "above", "up")
]
_ENDLESS += ["or more", "and more", "onwards", "upwards", "above", "over", "以上"]

_LONGEST_BAND = 200  # characters; anything longer is a sentence
_PLAIN = re.compile(r"0|-?[1-9]\d{0,17}", re.ASCII)
_CODE = re.compile(r"0\d+")
_LIST = re.compile(r"\d{1,18}(?:, \d{1,18})+", re.ASCII)
_BRACKETS = re.compile(r"(.*?) ?\(([^()]*)\)")
_BETWEEN = re.compile(rf"^{FIGURE} ?(<=?|[≤≦]) ?[^\W\d]+ ?(?=[<≤≦])")  # as in `1 < x ≤ 5`
_PER = re.compile(r"(?i)(?:(?:per|an?|pro|je) |/ ?)[^\W\d_]+[23]?|each")
_PLUS_BEFORE_SCALE = re.compile(r"(?<=\d)\+ (thousand|[mb]illion)$")
_COUNTS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_TIME_IN_WORDS = re.compile(
    rf"(?i)\b(?:half an hour|({'|'.join(_COUNTS)})(?= (?:minute|hour|day|week|month|year)s?\b))"
)
_COUNTER = re.compile(r"(?i)([^\W\d_]{1,12})(?: old| of age)?")
# A band that counts from the last, or is turned round, is not the band that its figures spell.
_CHANGES_THE_SENSE = re.compile(
    r"(?i)\b(?:not?|next|first|each|every|per|additional|extra|plus|further|except)\b|[毎追加除]|ごと"
)
_END = "(?:(?P<B{0}>B)R?)?(?P<label{0}>W*)(?P<F{0}>F)(?P<W{0}>W*)(?P<A{0}>A)?"
_BAND = re.compile(
    rf"(?:(?P<to>R)|(?P<label>[WJRBA]*?)){_END.format(1)}"
    rf"(?:(?P<between>[RJ]*){_END.format(2)})?(?P<onwards>R)?J?"
)


class Limit(NamedTuple):
    figure: Figure
    wording: Wording


@dataclass(frozen=True, eq=False)
class Reading:
    kind: Literal["empty", "dash", "any", "no_amount", "endless", "numbers", "band", "words"]
    numbers: tuple[Figure, ...] = ()
    limits: tuple[Limit, ...] = ()
    counter: str = ""  # what follows the figures: `year`, `per kg`, or a unit that is not known
    is_zero_word: bool = False
    # Words may have figures among them, and may label a number or a band: `Zone 3`, `Under 16s`.
    among: tuple[Figure, ...] = ()
    labelled: "Reading | None" = None
    is_impossible_date: bool = False

    @property
    def figures(self) -> tuple[Figure, ...]:
        return self.numbers or tuple(limit.figure for limit in self.limits)

    @property
    def figures_with_units(self) -> list[Figure]:
        """In `1-5 kg`, both are in kilograms."""
        shared = next((figure.units for figure in self.figures if figure.units), ())
        return [f if f.units or not shared else f._replace(units=shared) for f in self.figures]

    @property
    def is_date(self) -> bool:
        return any(figure.days for figure in self.figures)

    @property
    def is_money(self) -> bool:
        return any(is_money(figure.units) for figure in self.numbers)

    @property
    def is_per(self) -> bool:
        return bool(_PER.fullmatch(self.counter))


_WORDS = Reading("words")
_FIXED = {
    "": Reading("empty"),
    **dict.fromkeys(_ANY, Reading("any")),
    **dict.fromkeys(_DASHES, Reading("dash")),
    **dict.fromkeys(_NO_AMOUNT, Reading("no_amount")),
    **dict.fromkeys(_ENDLESS, Reading("endless")),
    **dict.fromkeys(_ZERO, Reading("numbers", (Figure(Fraction(0)),), is_zero_word=True)),
}


class CellReader:
    """Reads each distinct text once."""

    def __init__(
        self, decimal_comma: bool = False, day_first: bool = False, extras: Extras = NO_EXTRAS
    ) -> None:
        self._decimal_comma, self._day_first, self._extras = decimal_comma, day_first, extras
        self._known: dict[tuple[str, bool], Reading] = {}

    def __call__(self, cell: Cell) -> Reading:
        key = cell.text, cell.is_number
        if (reading := self._known.get(key)) is None:
            reading = self._known[key] = _FIXED.get(cell.text.casefold()) or self._read(cell)
        return reading

    def spelled(self, cell: Cell) -> str:
        """The text in which its figures are found."""
        text = with_decimal_point(cell.text, self._decimal_comma and not cell.is_number)
        if " " not in text:
            return text
        return _TIME_IN_WORDS.sub(_in_figures, _PLUS_BEFORE_SCALE.sub(r" \1+", text))

    def restated(self, cell: Cell, band: Reading) -> Cell:
        """A cell that is read as this band, which its own text does not give."""
        ends = "-".join(spell_decimal(figure.number) for figure in band.figures)
        cell = cell._replace(text=f"{cell.text} [{ends}]")
        self._known[cell.text, cell.is_number] = band
        return cell

    def _read(self, cell: Cell) -> Reading:
        if _PLAIN.fullmatch(cell.text) or _LIST.fullmatch(cell.text):
            numbers = (Figure(Fraction(int(each))) for each in cell.text.split(","))
            return Reading("numbers", tuple(numbers))
        if _CODE.fullmatch(cell.text):
            number = self._read(cell._replace(text=cell.text.lstrip("0") or "0"))
            return Reading("words", among=number.numbers, labelled=number)
        try:
            return _reading(self.spelled(cell), self._day_first, self._extras)
        except ValueError:
            return Reading("words", is_impossible_date=True)


def _in_figures(found: re.Match[str]) -> str:
    return str(_COUNTS.index(found[1].lower()) + 1) if found[1] else "30 minutes"


def _reading(text: str, day_first: bool, extras: Extras) -> Reading:
    figures = figures_in(text, day_first, extras)
    if not figures:
        return _WORDS
    if figures[0].end - figures[0].start == len(text) and figures[0].days <= 1:
        return Reading("numbers", (figures[0],))
    if brackets := _BRACKETS.fullmatch(text):
        parts = (_reading(part, day_first, extras) for part in brackets.groups())
        stated = next(filter(None, (p if p.figures else p.labelled for p in parts)), None)
        is_whole = False
    else:
        stated, is_whole = _band(text, figures)
    if stated and is_whole:
        return stated
    return Reading("words", among=tuple(figures), labelled=stated)


def _band(text: str, figures: Sequence[Figure]) -> tuple[Reading | None, bool]:
    """The number or band in a text, and whether that is all of it."""
    if len(figures) > 2 or len(text) > _LONGEST_BAND or not _are_alike(figures):
        return None, False
    for figure in reversed(figures):
        text = text[: figure.start] + FIGURE + text[figure.end :]
    wordings, counter, is_whole = _parsed(text)
    if len(wordings) != len(figures):
        return None, False
    limits = tuple(Limit(f, w) for f, w in zip(figures, wordings, strict=True) if w)
    if not limits and figures[0].days > 1:
        return Reading("band", limits=(Limit(figures[0], FROM), Limit(figures[0], TO))), False
    reading = Reading("band", limits=limits) if limits else Reading("numbers", tuple(figures))
    has_a_unit = any(figure.units or figure.days for figure in figures)
    if _PER.fullmatch(counter):
        return replace(reading, counter=counter.casefold()), is_whole and not limits
    if (word := _COUNTER.fullmatch(counter)) and not has_a_unit:
        counter = word[1].casefold().removesuffix("s") if len(word[1]) > 3 else word[1]
        return replace(reading, counter=counter), is_whole
    return replace(reading, counter=counter), is_whole and not counter


def _are_alike(figures: Sequence[Figure]) -> bool:
    """In `£5-10k` the scale may or may not be the first figure's too."""
    first, last = figures[0], figures[-1]
    may_share_a_scale = (
        first.scale == 1 != last.scale and 0 < first.number * last.scale < last.number
    )
    agree = not (first.units and last.units) or bool(narrowed(first.units, last.units))
    agree &= (first.units == CLOCK) == (last.units == CLOCK)
    return agree and bool(first.days) == bool(last.days) and not may_share_a_scale


@lru_cache(maxsize=1024)
def _parsed(text: str) -> tuple[tuple[Wording | None, ...], str, bool]:
    """For a text with a mark in place of each figure: their wordings, the words that follow them,
    and whether there are no others. No wordings if it states no number or band.
    """
    text = _BETWEEN.sub(lambda m: f"{'>' if m[1] == '<' else '≥'}{FIGURE} ", text)
    found = list(tokens(text))
    parsed = _BAND.fullmatch("".join(token.kind for token in found))
    if not parsed:
        return (), "", False

    def part(name: str) -> list[Token]:
        return found[slice(*parsed.span(name))]

    def words(name: str) -> str:
        return text[each[0].start : each[-1].end] if (each := part(name)) else ""

    ends = [n for n in "12" if parsed[f"F{n}"]]
    labels = (name for name in ("label", "label1", "label2") if (parsed[name] or "").strip("J"))
    label = " ".join(map(words, labels))
    counters = {words(f"W{n}").removesuffix("s"): words(f"W{n}") for n in ends if parsed[f"W{n}"]}
    phrases = [{t.wording for t in (*part(f"B{n}"), *part(f"A{n}")) if t.wording} for n in ends]
    is_unworded = len(ends) == 2 and not any(phrases) and "R" not in parsed["between"]
    if (
        _CHANGES_THE_SENSE.search(label)
        or len(counters) > 1
        or is_unworded
        or any(len({w[:2] for w in each}) > 1 for each in phrases)
    ):
        return (), "", False
    wordings = _with_implied([max(each, default=None) for each in phrases], parsed)
    return wordings, "".join(counters.values()), not label


def _with_implied(
    stated: list[Wording | None], parsed: re.Match[str]
) -> tuple[Wording | None, ...]:
    if len(stated) == 1:
        (wording,) = stated
        if wording == FROM and parsed["B1"]:  # alone, "from 5" does take 5
            wording = AT_LEAST
        implied = TO if parsed["to"] else FROM if parsed["onwards"] else None
        if wording and implied and wording.end != implied.end:
            return ()
        return (wording or implied,)
    first, second = stated
    first = first or (TO if second and second.end == "lower" else FROM)
    second = second or (TO if first.end == "lower" else FROM)
    return (first, second) if first.end != second.end else ()
