"""The unit and scale that a heading's words state, such as "in thousands of euros"."""

import re
from collections.abc import Sequence
from fractions import Fraction

from rulec.core.units import UNITS
from rulec.documents.figures import SIGNS
from rulec.documents.units import (
    JAPANESE_UNITS,
    SCALES,
    SCALES_OF_MONEY,
    Measure,
    Units,
    is_money,
    measure_named,
    together,
)
from rulec.documents.wording import END_WORD, Token, tokens

_PER = re.compile(
    r"(?i)(?:(?<![^\W_])(?:per|pro|je)[ _](?!cent\b|mille\b)|/ ?)(?:\W?[\d,.]+ ?)?[^\W_]*"
)
_ZEROS = r"(?<![\d.,])(?:[x×] ?1(?:,?0)+|(?<=in )1(?:,?000)+s?|1(?:,?000)+s|['’]?000(?:,000)*s?)"
_POWER_OF_TEN = re.compile(r"[x×] ?1(?:,?0)+|1?['’]?(?:,?000)+s?")
_JAPANESE = "|".join(sorted(JAPANESE_UNITS, key=len, reverse=True))
_WORD = re.compile(
    rf"(?P<zeros>{_ZEROS})(?![\d.,])|"
    rf"(?P<figure>(?:[{SIGNS}] ?(?!000))?\d[\d.,]* ?(?:[%{SIGNS}]|[^\W\d_]+)?)"
    rf"|[A-Z]{{0,3}}[{SIGNS}](?! ?[1-9])|[%‰]|°[CF]|(?<![^\W_])[A-Z]{{3}}c(?![^\W_])|m[lL]|kL|dB"
    rf"|[百千万億兆]{{0,3}}(?:{_JAPANESE})(?=$|[\W_以未超まか])|単位|通貨"
    r"|[A-ZÀ-Þ]+(?![a-zß-ž])|[A-Za-zÀ-ž][a-zß-ž]*[23]?(?!\d)|[^\W\d_]"
)
_INTRODUCERS = ("in", "en", "are", "currency", "単位", "通貨")
_LONGEST_MEASURE = 4  # words, as in "thousands of US dollars"
_WELL_KNOWN_CODES = ("EUR", "USD", "GBP", "JPY", "CHF", "CAD", "AUD")
# Alone at the end of a heading these are words: "Zone a", "Next day", "Weight min".
_WORDS_TOO = re.compile(r"[a-z]|in|min|second|minute|hour|day|week|mile|foot|fr|rs|rp|rm|won|日")


def measure_of(text: str) -> Measure:
    """False unless all of the text states it."""
    return _measure([word[0] for word in _WORD.finditer(text)])


def is_a_compound(measure: Measure, text: str) -> bool:
    """A price in `p/kWh` is in pence, but a speed in `km/h` is no length."""
    kind = UNITS[measure.units[0]].kind if measure.units else "rate"
    return "/" in text and kind not in ("money", "rate")


def without_divisors(text: str) -> str:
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


def measure_among_words(text: str, is_a_note: bool) -> tuple[Measure, int, int] | None:
    """The longest run of words that is one, with where it starts and ends."""
    masked = without_divisors(text)
    words = list(_WORD.finditer(masked))
    phrases: list[Token] | None = None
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
            if is_a_compound(measure, text[end : end + 1]):
                continue
            if phrases is None:
                phrases = [token for token in tokens(masked) if token.wording]
            is_last = all(_is_an_end(words[i], phrases) for i in range(at + length, len(words)))
            if is_introduced or _is_plainly_a_unit(texts, measure, text, is_last, at == 0):
                return measure, start, end
    return None


def _is_an_end(word: re.Match[str], phrases: Sequence[Token]) -> bool:
    return bool(END_WORD.fullmatch(word[0])) or any(
        p.start <= word.start() < p.end for p in phrases
    )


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
