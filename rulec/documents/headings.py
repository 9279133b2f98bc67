"""What a heading says of the numbers below it: their name, unit and scale, and which end of a band
they are.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from rulec.core.units import UNITS
from rulec.documents.divisors import without_what_it_is_for
from rulec.documents.figures import Divisor, Figure
from rulec.documents.measures import (
    is_a_compound,
    measure_among_words,
    measure_of,
    without_divisors,
)
from rulec.documents.readings import Limit, Reading
from rulec.documents.units import (
    Extras,
    Measure,
    is_money,
    narrowed,
    together,
)
from rulec.documents.wording import END_WORD, FROM, TO, Wording, tokens

_MONEY = (
    "price|fee|cost|charge|amount|postage|fare|tax|duty|premium|deduction|allowance|total|income"
    "|salary|wage|preis|gebühr|betrag|porto|prix|tarif|montant|料|額|価格|運賃|単価"
)
_RATE = "rate|ratio|factor|multiplier|coefficient|discount|percent|taux|satz|faktor|率|係数"
_NOTES = re.compile(
    r"(?i)(?:notes?|remarks?|comments?|description|bemerkung(?:en)?|備考|注記?|メモ)"
)
_BRACKETS = re.compile(r" ?[(\[【]([^()\[\]【】]*)[)\]】]")
_PARTS = re.compile(r"[,;] |、")
# These say what an amount is, and not how to read its number.
_HARMLESS = re.compile(
    r"(?i)\b(?:(?:[ie][nx][ck]l?(?:\.|uding)?|ex|plus|zzgl\.?|before|after|with|without) ?"
    r"(?:\d+ ?% )?(?:vat|gst|tax(?:es)?|mwst\.?)|net|gross|each|monthly|weekly|annual|yearly)(?!\w)"
    r"|税[込抜別]き?み?|[年月日]額|^(?-i:[a-z])$|^(?:19|20)\d\d(?:[-/–]\d\d(?:\d\d)?)?$"
)
_UNKNOWN_UNIT = re.compile(r"[ _]in[ _](?!advance|arrears|full|total|store)([a-zß-ž][a-zß-ž ]*)$")
_LAST_WORD = re.compile(r"(?:\bin )?([^\W\d_][^\W_]*)(?=$|[)\]】,]| (?:from|to)$)")
_EMPTY_BRACKETS = re.compile(r" ?[(\[【][ ,]*[)\]】]")
_YEAR = re.compile(r"^(?:19|20)\d\d (?=\D)")
_ROUNDING = re.compile(r"(?i)\bround|nearest")
_PAIRED_ONLY = re.compile(r"(?i)low|high|first|last|start|end")
_HUMP = re.compile(r"(?<=[a-z])(?=From$|To$|Min$|Max$)|(?<=^m(?:in|ax))(?=[A-Z])")


class Heading(NamedTuple):
    words: str  # without its unit
    measure: Measure = Measure()
    unread: str = ""  # what stands in brackets, and may be a unit that is not known
    wording: Wording | None = None
    subject: str = ""  # `words` without the wording
    needs_other_end: bool = False  # "First unit" is an end only beside "Last unit"
    per: tuple[Divisor, ...] = ()  # read only with `Extras.divisors`

    @property
    def is_money(self) -> bool:
        return not self.is_rate and bool(re.search(_MONEY, self.words.casefold()))

    @property
    def is_rate(self) -> bool:
        return bool(re.search(_RATE, self.words.casefold()))

    @property
    def is_an_answer(self) -> bool:
        return self.is_money or self.is_rate

    @property
    def is_notes(self) -> bool:
        return bool(_NOTES.fullmatch(self.words))

    @property
    def end(self) -> str:
        return self.wording.end if self.wording else ""

    def with_measure(self, other: Measure) -> "Heading":
        """Its own unit and scale come first."""
        own = self.measure
        units = together(own.units, other.units) or own.units
        is_scaled = own.scale == 1 and (not other.units or narrowed(units, other.units))
        return self._replace(measure=Measure(units, other.scale if is_scaled else own.scale))

    def below(self, above: "Heading") -> "Heading":
        """As "From" is below "Weight (kg)". That may span the column of prices too, by accident."""
        units = above.measure.units
        if self.is_an_answer and units and not (is_money(units) or above.is_an_answer):
            return self
        heading = self.with_measure(above.measure)
        heading = heading._replace(unread=self.unread or above.unread, per=self.per or above.per)
        return (
            heading._replace(subject=above.words) if self.wording and not self.subject else heading
        )

    def with_note(self, note: Measure) -> "Heading":
        """The heading's own unit comes first, but a note may say which dollar it is."""
        units = self.measure.units
        if units and (not narrowed(units, note.units) or UNITS[note.units[0]].size < 1):
            note = Measure((), note.scale if is_money(units) else 1)
        return self.with_measure(note)

    def limits(self, reading: Reading) -> tuple[Limit, ...]:
        """Of a cell in a column of bands."""
        if len(reading.numbers) == 1 and self.wording:
            return (Limit(reading.numbers[0], self.wording),)
        return reading.limits

    def meanings(self, figure: Figure) -> list[Figure]:
        """Of a figure below this heading. Two if it may or may not be in the heading's unit."""
        units, scale = self.measure
        if figure.days or not self.measure:
            return [figure]
        if figure.scale != 1:
            scale = 1
        headed = figure._replace(number=figure.number * scale, units=units)
        if not figure.units:
            return [headed]
        own = figure._replace(units=narrowed(figure.units, units) or figure.units)
        if not (is_money(own.units) and figure.number):
            return [own]
        # `£5` below `(£000)`, or `$5` below `(cents)`.
        headed = headed._replace(units=narrowed(units, own.units) or own.units)
        is_finer = UNITS[headed.units[0]].size < UNITS[own.units[0]].size
        if is_money(units) and not narrowed(units, own.units):
            return [own, headed._replace(units=units)]
        return [own, headed] if scale != 1 or is_finer else [own]


@lru_cache(maxsize=2**17)
def read_heading(text: str) -> Heading:
    heading = Heading(re.sub("_minor$", "_minor_units", text))
    for found in _BRACKETS.finditer(text):
        heading = _with_brackets(heading, found)
    if stated := measure_among_words(heading.words, is_a_note=False):
        measure, start, end = stated
        words = f"{heading.words[:start]} {heading.words[end:]}"
        heading = heading.with_measure(measure)._replace(words=_trimmed(words))
    elif unknown := _UNKNOWN_UNIT.search(heading.words):
        heading = heading._replace(unread=unknown[1])
    return heading if heading.wording else _with_wording(heading)


def read_heading_with(text: str, extras: Extras) -> Heading:
    """With what it says in the rule's own units, and what a price below it is for."""
    heading = read_heading(text)
    if not (extras.units or extras.divisors):
        return heading
    rest, per = without_what_it_is_for(text, extras)
    if per and extras.divisors and heading.unread:  # such as `(km/h)`
        heading = read_heading(rest)
    for found in _LAST_WORD.finditer(rest) if not heading.measure.units else ():
        if units := extras.unit_named(found[1]):
            words = _trimmed(_EMPTY_BRACKETS.sub("", rest.replace(found[0], "")))
            heading = read_heading(words or text).with_measure(Measure(units))
    return heading._replace(per=per) if extras.divisors else heading


def measure_in_notes(notes: Iterable[str]) -> Measure:
    """What titles and footnotes say of a table's money, as in "All prices in pence"."""
    found = Heading("")
    for text in (text for text in notes if not _ROUNDING.search(text)):
        measures = [
            _with_brackets(Heading(text), each).measure for each in _BRACKETS.finditer(text)
        ]
        if stated := measure_among_words(text, is_a_note=True):
            measures.append(stated[0])
        for measure in measures:
            if is_money(measure.units) or not measure.units:
                found = found.with_measure(measure)
    return found.measure


def _with_brackets(heading: Heading, brackets: re.Match[str]) -> Heading:
    is_read = False
    for part in _PARTS.split(brackets[1]):
        unit = without_divisors(part).strip()
        if len(unit) > 1:
            unit = _HARMLESS.sub("", unit).strip()
        phrases = list(tokens(unit))
        measure = measure_of(unit)
        if measure and not is_a_compound(measure, part):
            heading, is_read = heading.with_measure(measure), True
        elif len(phrases) == 1 and (wording := phrases[0].wording) and unit != "min":
            subject = _trimmed(heading.words.replace(brackets[0], " "))
            heading, is_read = heading._replace(wording=wording, subject=subject), True
        elif _HARMLESS.sub("", unit):
            heading = heading._replace(unread=part)
    if not is_read:
        return heading
    return heading._replace(words=_trimmed(heading.words.replace(brackets[0], " ")))


def _with_wording(heading: Heading) -> Heading:
    words = _HUMP.sub(" ", heading.words)
    if any(character.isdigit() for character in _YEAR.sub("", _BRACKETS.sub("", words))):
        return heading
    ends = list(END_WORD.finditer(words))
    spaced = words.replace("_", " ")
    phrases = [
        token
        for token in tokens(spaced)
        if token.wording and not END_WORD.fullmatch(spaced[token.start : token.end])
    ]
    # "Over" and "Weight not over" say it of the numbers below. "Over the counter" does not.
    if len(phrases) == 1 and phrases[0].end == len(spaced) and spaced[-1] != "+":
        subject = _trimmed(words[: phrases[0].start])
        return heading._replace(wording=phrases[0].wording, subject=subject)
    if len(ends) != 1:
        return heading
    word = ends[0][0].lower()
    return heading._replace(
        wording=FROM if str(ends[0].lastgroup).startswith("lower") else TO,
        subject=_trimmed(END_WORD.sub("", words)),
        needs_other_end=bool(_PAIRED_ONLY.fullmatch(word))
        or (word == "to" and ends[0].end() < len(words)),
    )


def _trimmed(words: str) -> str:
    return " ".join(words.split()).strip(" ._,:/-")
