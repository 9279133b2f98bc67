"""Names the generated type of each unit, and describes a type for a comment."""

from rulec.core.spelling import spell_type
from rulec.core.types import Type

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
    "℃": "Celsius", "℉": "Fahrenheit", "dB": "Decibel",
}  # fmt: skip

_CURRENCIES = {"円": "Yen", "銭": "Sen"}
_TAX = {"": "", "incl_tax": "InclTax", "excl_tax": "ExclTax"}


def unit_name(declared: Type) -> str:
    """Empty for a type that has no unit."""
    if declared.kind == "money":
        return _CURRENCIES.get(declared.unit, declared.unit) + _TAX[declared.tax]
    if declared.kind == "rate":
        return "Rate"
    return _UNITS[declared.unit] if declared.unit else ""


def describe(declared: Type) -> str:
    """The declared type, and what its integer counts where the type leaves that unsaid."""
    counted = {"date": ", as days since 1970-01-01", "rate": ", as a count of steps"}
    return spell_type(declared) + counted.get(declared.kind, "")
