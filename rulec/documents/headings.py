"""What a heading says of the numbers below it: their name, unit and scale, and which end of a band
they are.
"""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from rulec.core.units import UNITS
from rulec.documents.figures import SIGNS, Figure
from rulec.documents.readings import Limit, Reading
from rulec.documents.units import (
    JAPANESE_UNITS,
    SCALES,
    SCALES_OF_MONEY,
    Measure,
    Units,
    is_money,
    measure_named,
    narrowed,
    together,
)
from rulec.documents.wording import FROM, TO, Token, Wording, tokens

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
_PER = re.compile(
    r"(?i)(?:(?<![^\W_])(?:per|pro|je)[ _](?!cent\b|mille\b)|/ ?)(?:\W?[\d,.]+ ?)?[^\W_]*"
)
# These say what an amount is, and not how to read its number.
_HARMLESS = re.compile(
    r"(?i)\b(?:(?:[ie][nx][ck]l?(?:\.|uding)?|ex|plus|zzgl\.?|before|after|with|without) ?"
    r"(?:\d+ ?% )?(?:vat|gst|tax(?:es)?|mwst\.?)|net|gross|each|monthly|weekly|annual|yearly)(?!\w)"
    r"|税[込抜別]き?み?|[年月日]額|^(?-i:[a-z])$|^(?:19|20)\d\d(?:[-/–]\d\d(?:\d\d)?)?$"
)
_ZEROS = r"(?<![\d.,])(?:[x×] ?1(?:,?0)+|(?<=in )1(?:,?000)+s?|1(?:,?000)+s|['’]?000(?:,000)*s?)"
_POWER_OF_TEN = re.compile(r"[x×] ?1(?:,?0)+|1?['’]?(?:,?000)+s?")
_JAPANESE = "|".join(sorted(JAPANESE_UNITS, key=len, reverse=True))
_WORD = re.compile(
    rf"(?P<zeros>{_ZEROS})(?![\d.,])|"
    rf"(?P<figure>(?:[{SIGNS}] ?(?!000))?\d[\d.,]* ?(?:[%{SIGNS}]|[^\W\d_]+)?)"
    rf"|[A-Z]{{0,3}}[{SIGNS}](?! ?[1-9])|[%‰]|°[CF]|(?<![^\W_])[A-Z]{{3}}c(?![^\W_])|m[lL]|kL|dB"
    rf"|[百千万億兆]*(?:{_JAPANESE})(?=$|[\W_以未超まか])|単位|通貨"
    r"|[A-ZÀ-Þ]+(?![a-zß-ž])|[A-Za-zÀ-ž][a-zß-ž]*[23]?(?!\d)|[^\W\d_]"
)
_INTRODUCERS = ("in", "en", "are", "currency", "単位", "通貨")
_UNKNOWN_UNIT = re.compile(r"[ _]in[ _](?!advance|arrears|full|total|store)([a-zß-ž][a-zß-ž ]*)$")
_ROUNDING = re.compile(r"(?i)round|nearest")
_LONGEST_MEASURE = 4  # words, as in "thousands of US dollars"
_WELL_KNOWN_CODES = ("EUR", "USD", "GBP", "JPY", "CHF", "CAD", "AUD")
# Alone at the end of a heading these are words: "Zone a", "Next day", "Weight min".
_WORDS_TOO = re.compile(r"[a-z]|in|min|second|minute|hour|day|week|mile|foot|fr|rs|rp|rm|won|日")
_END = re.compile(
    r"(?i)(?<![^\W_])(?:(?P<lower>from|min(?:imum)?|low(?:er)?|first|start|von|ab)"
    r"|(?P<upper>to|max(?:imum)?|high|upper|last|end|until|bis))(?![^\W_])"
    r"|(?P<lower_ja>下限|から)|(?P<upper_ja>上限)"
)
_PAIRED_ONLY = re.compile(r"(?i)low|high|first|last|start|end")
_HUMP = re.compile(r"(?<=[a-z])(?=From$|To$|Min$|Max$)|(?<=^m(?:in|ax))(?=[A-Z])")


class Heading(NamedTuple):
    words: str  # without its unit
    measure: Measure = Measure()
    unread: str = ""  # what stands in brackets, and may be a unit that is not known
    wording: Wording | None = None
    subject: str = ""  # `words` without the wording
    needs_other_end: bool = False  # "First unit" is an end only beside "Last unit"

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
        heading = self.with_measure(above.measure)._replace(unread=self.unread or above.unread)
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
    if stated := _measure_among_words(heading.words, is_a_note=False):
        measure, start, end = stated
        words = f"{heading.words[:start]} {heading.words[end:]}"
        heading = heading.with_measure(measure)._replace(words=_trimmed(words))
    elif unknown := _UNKNOWN_UNIT.search(heading.words):
        heading = heading._replace(unread=unknown[1])
    return heading if heading.wording else _with_wording(heading)


def measure_in_notes(notes: Iterable[str]) -> Measure:
    """What titles and footnotes say of a table's money, as in "All prices in pence"."""
    found = Heading("")
    for text in (text for text in notes if not _ROUNDING.search(text)):
        measures = [
            _with_brackets(Heading(text), each).measure for each in _BRACKETS.finditer(text)
        ]
        if stated := _measure_among_words(text, is_a_note=True):
            measures.append(stated[0])
        for measure in measures:
            if is_money(measure.units) or not measure.units:
                found = found.with_measure(measure)
    return found.measure


def _with_brackets(heading: Heading, brackets: re.Match[str]) -> Heading:
    is_read = False
    for part in _PARTS.split(brackets[1]):
        unit = _without_divisors(part).strip()
        if len(unit) > 1:
            unit = _HARMLESS.sub("", unit).strip()
        phrases = list(tokens(unit))
        measure = _measure([word[0] for word in _WORD.finditer(unit)])
        if measure and not _is_a_compound(measure, part):
            heading, is_read = heading.with_measure(measure), True
        elif len(phrases) == 1 and (wording := phrases[0].wording) and unit != "min":
            subject = _trimmed(heading.words.replace(brackets[0], " "))
            heading, is_read = heading._replace(wording=wording, subject=subject), True
        elif _HARMLESS.sub("", unit):
            heading = heading._replace(unread=part)
    if not is_read:
        return heading
    return heading._replace(words=_trimmed(heading.words.replace(brackets[0], " ")))


def _is_a_compound(measure: Measure, text: str) -> bool:
    """A price in `p/kWh` is in pence, but a speed in `km/h` is no length."""
    kind = UNITS[measure.units[0]].kind if measure.units else "rate"
    return "/" in text and kind not in ("money", "rate")


def _without_divisors(text: str) -> str:
    """With spaces for "per kg" and "/kg", which are not the unit. In "Price / EUR" it is."""

    def blank(found: re.Match[str]) -> str:
        is_the_unit = found[0][0] == "/" and is_money(measure_named(found[0].strip("/ ")).units)
        return found[0] if is_the_unit else " " * len(found[0])

    return _PER.sub(blank, text)


def _measure(words: Sequence[str]) -> Measure:
    """False unless all the words belong to it, as in `£ m` and `in thousands of euros`."""
    while len(words) > 1 and words[0].lower() in _INTRODUCERS:
        words = words[1:]
    units: Units = ()
    scale: Fraction | int = 1
    letters = []
    at = 0
    while at < len(words):
        word = words[at]
        pair = measure_named(f"{word} {words[at + 1]}") if at + 1 < len(words) else Measure()
        at += 2 if pair else 1
        if _POWER_OF_TEN.fullmatch(word):
            scale *= 10 ** word.count("0")
        elif len(words) > 1 and not pair and word.lower() in SCALES_OF_MONEY:
            letters.append(word.lower())
        elif named := pair or measure_named(word):
            if not (units := together(units, named.units)):
                return Measure()
            scale *= named.scale
        elif word.lower() in SCALES:
            scale *= SCALES[word.lower()]
        elif word not in ("of", "US") or at == len(words):
            return Measure()
    for word in letters:
        if not (is_money(units) or word in SCALES):
            return Measure()
        scale *= SCALES_OF_MONEY[word]
    # "(a)" is a footnote, and "(C)" a temperature.
    return Measure() if list(words) in (["a"], ["C"]) else Measure(units, scale)


def _measure_among_words(text: str, is_a_note: bool) -> tuple[Measure, int, int] | None:
    """The longest run of words that is one, with where it starts and ends."""
    masked = _without_divisors(text)
    words = list(_WORD.finditer(masked))
    for length in range(_LONGEST_MEASURE + 1, 0, -1):
        for at in range(len(words) - length, -1, -1):
            run = words[at : at + length]
            if any(word["figure"] for word in run):
                continue
            texts, start, end = [word[0] for word in run], run[0].start(), run[-1].end()
            is_introduced = length > 1 and texts[0].lower() in _INTRODUCERS
            if not (measure := _measure(texts)):
                continue
            if is_a_note and not (is_introduced or (measure.units and measure.scale != 1)):
                continue
            if _is_a_compound(measure, text[end : end + 1]):
                continue
            phrases = [token for token in tokens(masked) if token.wording]
            rest = [word for word in words[at + length :] if not _is_an_end(word, phrases)]
            if is_introduced or _is_plainly_a_unit(texts, measure, text, not rest, at == 0):
                return measure, start, end
    return None


def _is_an_end(word: re.Match[str], phrases: Sequence[Token]) -> bool:
    return bool(_END.fullmatch(word[0])) or any(p.start <= word.start() < p.end for p in phrases)


def _is_plainly_a_unit(
    words: Sequence[str], measure: Measure, heading: str, is_last: bool, is_first: bool
) -> bool:
    """ "Euro zone" is in no currency, and "ALL ZONES" not in lek."""
    word = words[0]
    if len(words) > 1 or not word.isalpha():
        return True
    if not measure.units:
        return is_last and not is_first and len(word) > 1
    if word.isupper() and len(word) == 3 and is_money(measure.units):
        return not heading.isupper() or word in _WELL_KNOWN_CODES
    if _WORDS_TOO.fullmatch(word.lower()):
        return word == "g" and is_last and not is_first
    is_small_change = is_money(measure.units) and UNITS[measure.units[0]].size < 1
    is_a_name = is_first and UNITS[measure.units[0]].kind == "duration"  # "Days" counts days
    return is_small_change or word.upper() in _WELL_KNOWN_CODES or (is_last and not is_a_name)


def _with_wording(heading: Heading) -> Heading:
    words = _HUMP.sub(" ", heading.words)
    if any(character.isdigit() for character in words):
        return heading
    ends = list(_END.finditer(words))
    spaced = words.replace("_", " ")
    phrases = [
        token
        for token in tokens(spaced)
        if token.wording and not _END.fullmatch(spaced[token.start : token.end])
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
        subject=_trimmed(_END.sub("", words)),
        needs_other_end=bool(_PAIRED_ONLY.fullmatch(word))
        or (word == "to" and ends[0].end() < len(words)),
    )


def _trimmed(words: str) -> str:
    return " ".join(words.split()).strip(" ._,:/-")
