"""Expands the input cells that the core's tables cannot hold."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from rulec.core.expressions import Expression, Number
from rulec.core.tables import Bounds, Cell, Members, numbers_in
from rulec.core.types import Type
from rulec.front.context.conversion import Typed, plain
from rulec.front.context.terms import choose, number, whole_part
from rulec.front.desugar import arithmetic
from rulec.front.desugar.enums import ranked
from rulec.front.desugar.expansion import Expansion
from rulec.front.desugar.optionals import if_present
from rulec.front.syntax.limits import over_limit
from rulec.rationals import gcd
from rulec.report.finding import say

_MOST_PREFIXES = 10_000


class Cut(NamedTuple):
    """A place on a line: just below a value, or just above it."""

    value: Fraction
    is_above: bool


def cuts_in(cell: Cell) -> list[Cut]:
    if isinstance(cell, Bounds):
        return [Cut(bound.value, bound.op in (">", "<=")) for bound in cell.bounds]
    return [Cut(value, side) for value in numbers_in(cell) for side in (False, True)]


def stand_in(
    expansion: Expansion, name: str, value: Typed, type_: Type, cells: Iterable[Cell]
) -> str:
    """Names a value that these cells cannot tell from a quotient."""
    cuts, unit = sorted({cut for cell in cells for cut in cuts_in(cell)}), plain(type_)
    nudge = gcd([cut.value for cut in cuts]) / 2

    def between(value: Typed, low: int, high: int) -> Expression:
        """For a quotient that is past `low` of the cuts at least, and `high` at most."""
        if low < high:
            middle = (low + high) // 2
            limit, is_above = cuts[middle]
            at = Typed(number(limit, unit), unit)
            is_below = arithmetic.compared(expansion, value, "<=" if is_above else "<", at)
            below, above = between(value, low, middle), between(value, middle + 1, high)
            return choose(is_below, below, above, unit)
        if low:
            return number(cuts[low - 1].value + nudge * cuts[low - 1].is_above, unit)
        return number(cuts[0].value - nudge * (not cuts[0].is_above) if cuts else 0, unit)

    band = if_present(expansion, value, lambda exact: Typed(between(exact, 0, len(cuts)), unit))
    return expansion.define(band.expression, type_, "band", name).name


def difference(expansion: Expansion, name: str, value: Typed, limit: Typed) -> str:
    """Names a number with the sign of the value less the limit, which are in one unit."""
    value, limit = ranked(expansion.scope, value), ranked(expansion.scope, limit)
    if not value.type.is_numeric or value.type.kind in ("temperature", "sound"):
        value, limit = (Typed(side.bare, Type("number")) for side in (value, limit))
    less = arithmetic.added(expansion, value, "-", limit)
    return expansion.name(less.expression, plain(less.type), "margin", name).name


def leading_digits(
    expansion: Expansion, name: str, value: Typed, prefixes: Sequence[str]
) -> tuple[str, Members]:
    """A column with as many digits as the longest prefix has, and the cell that tests it."""
    length = max(map(len, prefixes))
    spreads = [(int(prefix or 0), 10 ** (length - len(prefix))) for prefix in prefixes]
    if sum(spread for _, spread in spreads) > max(_MOST_PREFIXES, len(prefixes)):
        limit = say("Prefixes of such different lengths need rows of their own.")
        raise over_limit(expansion.span, limit)
    members = {start * spread + rest for start, spread in spreads for rest in range(spread)}
    leading = whole_part(value.bare, 10 ** (value.type.width - length))
    column = expansion.name(leading, hint=f"first{length}", owner=name).name
    return column, Members(tuple(Number(Fraction(member)) for member in sorted(members)))
