"""What a column's heading says: its name, its unit, and which end of a band it holds."""

import re
from typing import NamedTuple

from rulec.analyze.units import UNITS, Unit
from rulec.sources.figures import NO_UNIT, SIGNS, figures_in, scaled_unit
from rulec.sources.sides import End, Side, end_in_heading, heading_of, other_words, sides_in

_MONEY = (
    "price|fee|cost|charge|amount|postage|fare|tax|duty|premium|deduction|allowance|total|income"
    "|salary|wage|preis|gebühr|betrag|porto|prix|tarif|montant|料|額|価格|運賃|単価"
)
_RATE = "rate|ratio|factor|multiplier|coefficient|discount|percent|taux|satz|faktor|率|係数"
_BRACKETS = re.compile(r" ?[(\[](?:in |en |単位:)?([^()\[\]]{1,12})[)\]]$")
_LAST_WORD = re.compile(r"(?:[ _,]+(?:in|en))?[ _,]+(\w+|[%$£€¥])$|([%$£€¥])$")
_NOT_UNITS_BY_THEMSELVES = ("a", "in", "min", "s", "d", "t", "w", "p", "l", "m", "h")
_END = re.compile(
    r"(?i)(?<![^\W_])(?:(?P<lower>from|min(?:imum)?|low(?:er)?|first|start|von|ab)"
    r"|(?P<upper>to|max(?:imum)?|high|upper|last|end|until|bis))(?![^\W_])"
    r"|(?P<lower_ja>下限|から)|(?P<upper_ja>上限)"
)
_PAIRED_ONLY = re.compile(r"(?i)low|high|first|last|start|end")
_NOTES = re.compile(
    r"(?i)(?:notes?|remarks?|comments?|description|bemerkung(?:en)?|備考|注記?|メモ)"
)


class Heading(NamedTuple):
    words: str  # without its unit
    unit: Unit | None = None  # it may count in thousands, as `万円` does
    sign: str = ""
    is_unit_compared: bool = True  # `rulec check` finds the unit in the source too
    end: End | None = None
    side: Side | None = None
    subject: str = ""  # `words` without the end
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


def read_heading(text: str) -> Heading:
    words, unit, sign = text, heading_of(text).unit, ""
    is_unit_compared = unit is not None
    found = _BRACKETS.search(text) or _LAST_WORD.search(text)
    if found and (name := found[found.lastindex or 1].strip()):
        is_english = found.re is _LAST_WORD and name.lower() in _NOT_UNITS_BY_THEMSELVES
        named = scaled_unit(name) or (
            UNITS.get(name.upper()) if name in ("eur", "usd", "gbp", "jpy") else None
        )
        if name in SIGNS or (
            named
            and not is_english
            and (
                found.re is _BRACKETS or not text.isupper() or name in ("EUR", "USD", "GBP", "JPY")
            )
        ):
            words, unit, sign = text[: found.start()], named, name if name in SIGNS else ""
    heading = Heading(words, unit if unit is not NO_UNIT else None, sign, is_unit_compared)
    return _with_end(heading) if not figures_in(words) else heading


def _with_end(heading: Heading) -> Heading:
    words = heading.words
    if end := end_in_heading(words):
        # The wording is the same as beside a number, on either side of it.
        for text in (f"{words} 1", f"1 {words}"):
            figures = figures_in(text)
            if len(figures) == 1 and (sides := sides_in(text, figures)[0]):
                subject = " ".join(other_words(text, figures)).strip()
                subject = "" if scaled_unit(subject) else subject
                return heading._replace(end=end, side=min(sides), subject=subject)
    if len(found := list(_END.finditer(words))) != 1:
        return heading
    return heading._replace(
        end="lower" if str(found[0].lastgroup).startswith("lower") else "upper",
        subject=_END.sub("", words).strip(" ._"),
        needs_other_end=bool(_PAIRED_ONLY.fullmatch(found[0][0]))
        or (not end and found[0][0].lower() == "to"),
    )
