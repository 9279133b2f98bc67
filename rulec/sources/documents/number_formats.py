"""A spreadsheet's number as text, with the sign, unit or percent that its format shows.

It is never rounded to the format's places: 2.5% under `0%` is what the sheet calculates with.
"""

import re
from decimal import Decimal

_PIECE = re.compile(
    r"""(?P<digits>General|[#0?][#0?,]*(?:\.[#0?]*,*)?|\.[#0?]+)
    | "(?P<quoted>[^"]*)" | [\\!](?P<escaped>.) | \[\$(?P<currency>[^-\]]*)[^\]]*\]
    | \[(?P<condition>[<>=])[^\]]*\] | \[[^\]]*\] | [_*]. | (?P<end>;) | (?P<plain>.)""",
    re.VERBOSE | re.IGNORECASE,
)
_SIGNIFICANT = ".15g"  # as many digits as a spreadsheet shows, so 0.1 + 0.2 is 0.3


def formatted(value: float, number_format: str) -> str:
    stored = Decimal(format(value, _SIGNIFICANT))
    shown = abs(stored)
    around = [""]  # the text before the digits, and after each run of them
    for piece in _PIECE.finditer(number_format):
        if piece["end"]:
            break
        if piece["condition"]:
            return _plain(stored)
        if digits := piece["digits"]:
            shown /= 1000 ** (len(digits) - len(digits.rstrip(",")))
            around.append("")
        else:
            shown *= 100 if piece["plain"] == "%" else 1
            around[-1] += "".join(
                filter(None, piece.group("quoted", "escaped", "currency", "plain"))
            )
    if len(around) != 2:  # text, a fraction, an exponent or a code such as 000-0000
        return _plain(stored)
    return f"{'-' * (stored < 0)}{around[0].lstrip()}{_plain(shown)}{around[1]}"


def _plain(number: Decimal) -> str:
    return format(number.normalize(), "f")
