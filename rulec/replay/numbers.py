"""Reads JSON numbers exactly. Spreadsheets and data frames write 900 as `900.0` or `9e2`."""

import math
from decimal import Decimal, InvalidOperation
from fractions import Fraction

import msgspec

_MOST_DIGITS = 1_000  # `1e999999999` would take minutes to write out


def exact_number(text: str) -> int | Fraction | float:
    """For a number with a point or an exponent. An enormous one is NaN, which no slot takes."""
    try:
        number = Decimal(text)
    except InvalidOperation:
        return math.nan
    if max(len(text), abs(number.adjusted())) > _MOST_DIGITS:
        return math.nan
    numerator, denominator = number.as_integer_ratio()
    return numerator if denominator == 1 else Fraction(numerator, denominator)


decode_exactly = msgspec.json.Decoder(float_hook=exact_number).decode
