"""The guards of the two versions, as variables of the product that are true in an answered call."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from rulec import intsets
from rulec.core.dataflow import names_bound
from rulec.core.expressions import Order
from rulec.core.extents import extents
from rulec.core.rule import Definition
from rulec.diff.product import SIDES, Product, Side
from rulec.diff.queries import Queries
from rulec.intsets import Box
from rulec.origin.written import WrittenGuard

_Limits: TypeAlias = tuple[tuple[Order, Fraction], ...]


class Guard(NamedTuple):
    side: Side
    position: int  # among its version's items
    name: str
    written: WrittenGuard
    variable: str
    over: str  # the list for each of whose elements it runs, if any
    limits: _Limits  # of the value that passes, if it is ordered


def guards_of(product: Product) -> list[Guard]:
    """Each version's, in the order in which they run."""
    return [guard for side in SIDES for guard in _guards(product, side)]


def _guards(product: Product, side: Side) -> Iterator[Guard]:
    rule = product.rules[side]
    known = extents(rule) if rule.guards() else {}
    for at, (own, ours) in enumerate(product.items[side]):
        if isinstance(own, Definition) and own.keyword == "guard":
            written, variable = rule.origin.guards[own.name], names_bound(ours)[0]
            extent = known[written.value] if written.unguarded else None
            limits: _Limits = ((">=", extent.low), ("<=", extent.high)) if extent else ()
            yield Guard(side, at, own.name, written, variable, product.over[variable], limits)


def passing(queries: Queries, guards: Iterable[Guard], over: str) -> Box:
    """Holds the calls that pass the guards, with each of their elements of the list `over`."""
    box: Box = {}
    for guard in (guard for guard in guards if guard.over in ("", over)):
        box = intsets.overlay(box, queries.system.only({guard.variable: True}))
        for name in (guard.written.value, guard.written.unguarded) if guard.limits else ():
            if value := queries.product.variables[guard.side].get(name):
                inside = queries.system.numbering(value).bounded(list(guard.limits))
                box = intsets.overlay(box, {value: inside})
    return box
