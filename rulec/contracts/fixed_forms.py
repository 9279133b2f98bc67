"""Times and `digits`, which a message holds as strings of one length.

They have no ordinals of their own. A contract is tried on the strings that a lax one most likely
lets through, and is trusted for the rest.
"""

from fractions import Fraction

from rulec.core.rule import Input
from rulec.core.types import as_text, from_text

KINDS = ("time", "digits")


def _ends(given: Input) -> tuple[int, int]:
    assert given.range
    return int(given.range.low), int(given.range.high)


def admitted_value(given: Input, text: str) -> Fraction | None:
    (low, high), number = _ends(given), from_text(text, given.type)
    return Fraction(number) if number is not None and low <= number <= high else None


def probes(given: Input) -> list[str]:
    """The ends of the range, what lies just outside them, and some near misses of the form."""
    low, high = _ends(given)
    numbers = [as_text(n, given.type) for n in (low, high, low - 1, high + 1) if n >= 0]
    last = numbers[1]
    misses = ["", last[1:], f"{last}0", f"{last[:-1]}x"]
    return [*numbers, *misses, *[f"{numbers[0][:3]}60", f"{last}:00"] * (given.type.kind == "time")]


def pattern(given: Input) -> str:
    """A regular expression for just the strings that the input admits."""
    low, high = (as_text(end, given.type) for end in _ends(given))
    least, most = ("00:00", "29:59") if given.type.kind == "time" else ("0" * 18, "9" * 18)
    return f"^{_between(low, high, least[: len(low)], most[: len(low)])}$"


def _between(low: str, high: str, least: str, most: str) -> str:
    """`least` and `most` have the first and the last character that each place may hold."""
    if (low, high) == (least, most):
        is_all_digits = len(most) > 1 and set(most) == {"9"}
        return f"[0-9]{{{len(most)}}}" if is_all_digits else "".join(map(_one_of, least, most))
    floor, ceiling = least[1:], most[1:]
    if low[0] == high[0]:
        return low[0] + _between(low[1:], high[1:], floor, ceiling)
    first, last = int(low[0]) + (low[1:] != floor), int(high[0]) - (high[1:] != ceiling)
    branches = []
    if low[1:] != floor:
        branches.append(low[0] + _between(low[1:], ceiling, floor, ceiling))
    if first <= last:
        branches.append(_one_of(str(first), str(last)) + _between(floor, ceiling, floor, ceiling))
    if high[1:] != ceiling:
        branches.append(high[0] + _between(floor, high[1:], floor, ceiling))
    return f"({'|'.join(branches)})" if branches[1:] else branches[0]


def _one_of(first: str, last: str) -> str:
    return first if first == last else f"[{first}-{last}]"
