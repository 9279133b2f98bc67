"""Names the generated type of each unit, and describes a type for a comment."""

from rulec.core.spelling import spell_decimal, spell_type, spell_value
from rulec.core.types import Type
from rulec.core.units import factors_of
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

_TAX = {"": "", "incl_tax": "InclTax", "excl_tax": "ExclTax"}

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
    step = f"Step{spell_decimal(unit.step).replace('.', 'Point')}" if unit.step else ""
    return ("".join(words) or "Number") + _TAX[unit.tax] + step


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
