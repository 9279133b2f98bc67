"""Knows how other languages and everyday writing spell things, and gives our spelling as a fix."""

import re

from rulec.core.units import UNITS
from rulec.front.syntax.faults import Fault, covering
from rulec.report.finding import Fix, Prose, Span, say

CURRENCY_SIGNS = {"€": "EUR", "$": "USD", "£": "GBP", "¥": "JPY", "￥": "JPY", "₹": "INR"}

_SPELLINGS = {
    "&&": "and", "&": "and", "||": "or", "!": "not", "==": "=", "===": "=", "<>": "!=",
    "=<": "<=", "=>": ">=", "≤": "<=", "≥": ">=", "AND": "and", "OR": "or", "And": "and",
    "Or": "or", "x": "*", "elif": "else if", "otherwise": "else",
}  # fmt: skip
_GROUPED = re.compile(r"[.,](?=[0-9]{3}[.,])|,(?=[0-9]{3}(?![0-9]))")


def respelled(code: str, span: Span, ours: str, *notes: Prose) -> Fault:
    label = say("this is written `{ours}` here", ours=ours.strip())
    return Fault(code, span, label, *notes, fix=Fix("rewrite_literal", ours))


def foreign_operator(code: str, text: str, span: Span) -> Fault | None:
    if (ours := _SPELLINGS.get(text)) is None:
        return None
    return respelled(code, span, f" {ours} " if text in ("&&", "&", "||", "!") else ours)


def plain_number(text: str) -> str:
    """Without grouping marks, and with a decimal point."""
    return _GROUPED.sub("", text).replace(",", ".")


def decimal_comma(text: str, span: Span) -> Fault:
    note = say("Decimals follow a point. In a set or a call, put a space after each comma.")
    return respelled("E049", span, plain_number(text), note)


def currency_sign(text: str, span: Span) -> Fault:
    sign = next(character for character in text if character in CURRENCY_SIGNS)
    amount = plain_number("".join(text.replace(sign, "").split()))
    note = say("An amount ends in its currency's code.")
    return respelled("E002", span, amount + CURRENCY_SIGNS[sign], note)


def interval(low: str, high: str, span: Span) -> Fault:
    """One end may be missing, and only the last may have the unit."""
    unit = re.sub(r"^[-0-9_.]+", "", high) if re.fullmatch("-?[0-9_.]+", low) else ""
    ours = " ".join(op + end for op, end in ((">=", low and low + unit), ("<=", high)) if end)
    note = say("Say whether each end is included, as in `>=1 <=5` or `>=1 <5`.")
    fix = Fix("rewrite_literal", ours) if ours else Fix()
    return Fault("E010", span, say("an interval is not written with dots"), note, fix=fix)


def parted_amount(code: str, texts: list[str], spans: list[Span]) -> Fault | None:
    """For a number and a word, in either order."""
    number, unit = sorted(texts, key=lambda text: text in UNITS)
    if unit in UNITS and re.fullmatch("-?[0-9_.]+", number):
        note = say("A unit follows its number, with no space.")
        return respelled(code, covering(*spans), number + unit, note)
    return None
