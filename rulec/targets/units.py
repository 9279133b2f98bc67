"""Names the generated type of each unit, and describes a type for a comment."""

import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Literal
from urllib.parse import quote, unquote

from rulec.core.spelling import spell_decimal, spell_type, spell_value
from rulec.core.types import Type
from rulec.core.units import UNITS, factors_of
from rulec.targets.identifiers import pascal, public_stem

_LENGTHS = {
    "mm": "Millimeter", "cm": "Centimeter", "m": "Meter", "km": "Kilometer",
    "in": "Inch", "ft": "Foot", "yd": "Yard", "mi": "Mile",
}  # fmt: skip

_UNITS = {
    **_LENGTHS,
    **{f"{unit}2": f"Square{word}" for unit, word in _LENGTHS.items()},
    **{f"{unit}3": f"Cubic{word}" for unit, word in _LENGTHS.items()},
    "cm": "Cm",
    "mg": "Milligram", "g": "Gram", "kg": "Kilogram", "t": "Tonne", "oz": "Ounce", "lb": "Pound",
    "a": "Are", "ha": "Hectare", "坪": "Tsubo", "ac": "Acre",
    "mL": "Milliliter", "L": "Liter", "kL": "Kiloliter",
    "ms": "Millisecond", "s": "Second", "min": "Minute", "h": "Hour", "d": "Day", "w": "Week",
    "℃": "Celsius", "℉": "Fahrenheit", "dB": "Decibel", "円": "Yen", "銭": "Sen",
}  # fmt: skip

_TAX: dict[Literal["", "incl_tax", "excl_tax"], str] = {
    "": "",
    "incl_tax": "InclTax",
    "excl_tax": "ExclTax",
}

_OWN_WORDS = {"Per", "Step", "Incl", "Excl", "Tax", "Number", "Square", "Cubic", *_UNITS.values()}

_HELD_AS = {
    "date": "days since 1970-01-01",
    "time": "minutes since midnight",
    "digits": "text with its leading zeros",
}


def unit_of(declared: Type) -> Type | None:
    """What two ports agree in if they have one generated type. None for a plain value.

    All rates have one type, whatever their steps, since callers' code names it.
    """
    if declared.kind == "rate":
        return Type("rate")
    step = None if declared.wire_step == 1 else declared.step
    return Type("quantity", declared.unit, declared.tax, step) if declared.unit or step else None


def unit_name(unit: Type, japanese: bool) -> str:
    """Such as `Gram`, `EURPerKilogram` or `USDExclTaxStep0Point01`. Two may be alike."""
    if unit.kind == "rate":
        return "Rate"
    words = (
        ("Per" * (power < 0) + (_UNITS.get(part) or pascal(public_stem(part, japanese))))
        * abs(power)
        for part, power in factors_of(unit.unit).items()
    )
    step = f"Step{spell_decimal(unit.step)}" if unit.step else ""
    step = step.replace(".", "Point").replace("/", "Over")
    return ("".join(words) or "Number") + _TAX[unit.tax] + step


def owns_its_name(unit: Type) -> bool:
    """Whether no other unit with this property has the same `unit_name`.

    Declared units must then be words whose ends can be seen in that name, and that mean nothing
    else there: `gram` would pass for `g`, and `box_day` for `box*day`.
    """
    declared = [part for part in factors_of(unit.unit) if part not in UNITS]
    others = [part for part in declared if not re.fullmatch("[a-z]{2,}", part)]
    if others[1:] or any(letter.isascii() for part in others for letter in part):
        return False
    return _OWN_WORDS.isdisjoint(map(pascal, declared))


def unit_text(unit: Type) -> str:
    """As a header lists it. 1 stands for no unit, and odd characters are escaped as in a URL."""
    name = re.sub(r"[^\w*/℃℉]", lambda odd: quote(odd[0]), unit.unit) or "1"
    step = f"step {spell_decimal(unit.step)}" if unit.step else ""
    return " ".join(filter(None, [name, unit.tax, step]))


def unit_from_text(text: str) -> Type:
    name, *words = text.split()
    step = Fraction(words[-1]) if "step" in words else None
    tax = next(flag for flag in reversed(_TAX) if flag in ("", *words))
    return Type("quantity", "" if name == "1" else unquote(name), tax, step)


def unit_texts(types: Iterable[Type]) -> list[str]:
    """The units that the types module must declare for these. It always has `Rate`."""
    units = filter(None, map(unit_of, types))
    return sorted({unit_text(unit) for unit in units if unit.kind != "rate"})


def counted(unit: Type) -> str:
    """What an integer of that type is."""
    if unit.kind == "rate":
        return "a count of the steps that the rule declares"
    if unit.step:
        return f"a count of steps of {spell_value(unit.step, unit)}"
    return f"a whole number of {unit.unit}"


def describe(declared: Type) -> str:
    """The declared type, and what holds its values where the type leaves that unsaid."""
    held_as = "a count of steps" if declared.step else _HELD_AS.get(declared.kind)
    return spell_type(declared) + (f", as {held_as}" if held_as else "")
