"""A spreadsheet's cell as text, with the sign, scale and unit that its number format shows.

Only a computed price is rounded to the format's places: 2.5% under `0%` stays 2.5%.
A negative number always starts with `-`, whether its format marks it by `(…)`, `▲` or a colour.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache

from rulec.documents.units import is_money, measure_named

_PIECE = re.compile(
    r"""(?P<digits>General|(?:[#0?][#0?,]*(?:\.[#0?]*,*)?|\.[#0?]+,*)
        (?:E[+-][#0]+|/(?:[#?0]+|[1-9][0-9]*))?)
    | "(?P<quoted>[^"]*)" | [\\!](?P<escaped>.) | \[\$(?P<currency>[^-\]]*)[^\]]*\]
    | \[(?P<comparison><>|[<>]=?|=)\ *
        (?P<limit>[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:E[-+]?[0-9]{1,3})?)\]
    | (?P<date>\[(?:h+|m+|s+)\](?:\.0+)?|s\.0+) | \[[^\]]*\] | [_*].
    | (?P<end>;) | (?P<text>@) | (?P<plain>.)""",
    re.VERBOSE | re.IGNORECASE,
)
_DATE_LETTERS = frozenset("dmyhsDMYHS")
_FIXED_PLACES = re.compile(r"[#0,]*0(?:\.(0{1,8}))?")
_MINUS_SIGNS = "-−－▲△"
_SIGNIFICANT = ".15g"  # as many digits as a spreadsheet shows, so 0.1 + 0.2 is 0.3


@dataclass
class _Section:
    """The part of a format between two semicolons."""

    digits: list[str] = field(default_factory=list)  # runs of placeholders, such as `#,##0.00`
    literals: list[str] = field(default_factory=lambda: [""])  # before, between and after them
    condition: tuple[str, Decimal] | None = None
    percents: int = 0
    is_for_text: bool = False
    has_date_letters: bool = False


@lru_cache(1024)
def _sections(number_format: str) -> Sequence[_Section]:
    sections = [_Section()]
    for piece in _PIECE.finditer(number_format):
        section = sections[-1]
        if piece["end"]:
            sections.append(_Section())
        elif piece["comparison"]:
            section.condition = piece["comparison"], Decimal(piece["limit"])
        elif piece["digits"] or piece["text"]:
            section.is_for_text |= bool(piece["text"])
            section.digits.append(piece[0])
            section.literals.append("")
        else:
            section.percents += piece["plain"] == "%"
            section.has_date_letters |= bool(piece["date"]) or piece["plain"] in _DATE_LETTERS
            shown = piece.group("quoted", "escaped", "currency", "plain")
            section.literals[-1] += "".join(filter(None, shown))
    return sections


def is_date(number_format: str) -> bool:
    """The letters of `0.00 CHF` are a unit, though programs forget to quote them."""
    return any(each.has_date_letters and not each.digits for each in _sections(number_format)[:2])


def formatted_text(text: str, number_format: str) -> str:
    section = _sections(number_format)[-1]
    return text.join(section.literals) if section.is_for_text else text


def shown_amount(value: float, number_format: str, is_formula: bool) -> float:
    """A price that was computed is what the sheet shows of it: 19.239 under `$0.00` is 19.24.

    A price below 1 that was typed, such as 0.035 for each call, is meant in full.
    """
    places, is_priced = _places(number_format)
    if places is None or not (is_priced or (is_formula and places == 2)) or abs(value) > 1e14:
        return value
    stored = Decimal(format(value, _SIGNIFICANT))
    shown = stored.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
    is_computed = is_formula or stored != round(stored, 6) or (places >= 2 and abs(value) >= 1)
    return float(shown) if is_computed and shown and shown != stored else value


@lru_cache(1024)
def _places(number_format: str) -> tuple[int | None, bool]:
    """The decimals of a format that shows a plain number or money, and whether it is money."""
    section = _sections(number_format)[0]
    fixed = _FIXED_PLACES.fullmatch(" ".join(section.digits))
    words = "".join(section.literals).strip()
    is_priced = is_money(measure_named(words).units)
    if not fixed or section.condition or (words and not is_priced):
        return None, False
    return len(fixed[1] or ""), is_priced


def formatted(value: float, number_format: str) -> str:
    stored = Decimal(format(value, _SIGNIFICANT))
    sections = [each for each in _sections(number_format) if not each.is_for_text]
    # A section such as `"free"` or `"-"` hides the number, so another one gives its unit.
    candidates = (*_sections_for(stored, sections), *sections)
    if (section := next((each for each in candidates if each.digits), None)) is None:
        return _plain(stored)
    if (digits := _digits(abs(stored), section)) is None:
        return _plain(stored)
    before, after = section.literals[0], section.literals[-1]
    if stored < 0 and (section.condition or section is not sections[0]):
        before, after = _without_sign(before, after)
    return f"{'-' * (stored < 0)}{before.lstrip()}{digits}{after.rstrip()}"


def _sections_for(number: Decimal, sections: Sequence[_Section]) -> list[_Section]:
    """Those that accept the number. Without conditions they are for >0, <0 and the rest."""
    implied = {2: [">="], 3: [">", "<"]}.get(len(sections), [])
    accepting = []
    for at, section in enumerate(sections):
        comparison, limit = section.condition or ("".join(implied[at : at + 1]), Decimal(0))
        relation = "<" if number < limit else ">" if number > limit else "="
        if not comparison or relation in comparison:  # so `<>` takes both `<` and `>`
            accepting.append(section)
    return accepting[:1]


def _digits(number: Decimal, section: _Section) -> str | None:
    """None for a code such as `000-0000`, whose punctuation is no part of the number."""
    last, between = section.digits[-1], section.literals[1:-1]
    thousands = len(last) - len(last.rstrip(","))
    number = number.scaleb(2 * section.percents - 3 * thousands)
    places = len(re.sub(r",|\..*", "", last))
    if not between and len(last) > 1 and not last.strip("0") and number == int(number):
        return _plain(number).zfill(len(last))  # a postcode under `00000`
    if not between or "/" in last:
        return _plain(number)
    # A quoted point scales by any power of ten: `0"."0,"万円"` shows 12,000 as 1.2万円.
    if between[-1] in (".", ",") and (places != 3 or section.digits[-2].endswith("0")):
        return _plain(number.scaleb(-places))
    if places == 3 and all(mark.strip() in ("", ",", ".", "'", "’") for mark in between):
        return _plain(number)
    if any(letter.isalpha() for letter in "".join(between)):
        return _interleaved(number, section)
    return None


def _interleaved(number: Decimal, section: _Section) -> str:
    """As in `0"万"0000`, whose placeholders are filled from the right."""
    whole, point, fraction = _plain(number).partition(".")
    text = point + fraction
    for run, literal in zip(section.digits[:0:-1], section.literals[-2:0:-1], strict=True):
        places = len(re.sub(r",|\..*", "", run))
        whole = whole.zfill(places + 1)
        cut = len(whole) - places
        whole, text = whole[:cut], literal + whole[cut:] + text
    return whole + text


def _without_sign(before: str, after: str) -> tuple[str, str]:
    if "(" in before and ")" in after:
        before, after = "".join(before.rsplit("(", 1)), after.replace(")", "", 1)
    before = before.translate(dict.fromkeys(map(ord, _MINUS_SIGNS)))
    return before, after.rstrip().strip(_MINUS_SIGNS)


def _plain(number: Decimal) -> str:
    return format(number.normalize(), "f")
