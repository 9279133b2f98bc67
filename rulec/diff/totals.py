"""Pairs the reductions and spreads of two versions, and divides the comparison at them.

Two that are paired are equal unless they are given different things to read. So a call on which an
answer changes has a first pair that reads something different, or else all its pairs are equal.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from rulec.core import refusals
from rulec.core.dataflow import Dataflow, names_bound, names_per_element, names_reported
from rulec.core.extents import Extent, extents
from rulec.core.names import written_name
from rulec.core.rule import Computation, Count, Extreme, Fold, Reduction, Spread, Sum
from rulec.core.types import Type
from rulec.diff.comparands import Comparand, Operand
from rulec.diff.guards import guards_of, passing
from rulec.diff.product import SIDES, Product, Side
from rulec.diff.queries import Queries
from rulec.diff.regions import Region


class Total(NamedTuple):
    """A value that depends on a whole list."""

    side: Side
    position: int  # among its version's items
    own: Reduction | Spread
    variable: str
    over: str
    may_refuse: bool  # a list that is not too long


class Pair(NamedTuple):
    old: Total
    new: Total

    def of(self, side: Side) -> Total:
        return self.old if side == "old" else self.new


class Totals(NamedTuple):
    paired: list[Pair]
    alone: list[Total]


def pair_totals(product: Product) -> Totals:
    olds, news = (list(_totals(product, side)) for side in SIDES)
    candidates = [Pair(*it) for it in itertools.product(olds, news) if _alike(product, *it)]
    paired = []
    for old, new in sorted(candidates, key=_unlikeness):
        if old in olds and new in news:
            paired.append(Pair(old, new))
            olds.remove(old)
            news.remove(new)
    return Totals(sorted(paired, key=lambda pair: pair.new.position), olds + news)


def _totals(product: Product, side: Side) -> Iterator[Total]:
    rule = product.rules[side]
    known = extents(rule) if rule.lists else {}
    for at, (own, ours) in enumerate(product.items[side]):
        if not isinstance(own, Computation):
            variable = names_bound(ours)[0]
            over = product.over[variable]
            longest = rule.longest_list(product.lists[over][side].name)
            yield Total(side, at, own, variable, over, _may_refuse(own, longest, known))


def _may_refuse(own: Reduction | Spread, longest: int | None, known: Mapping[str, Extent]) -> bool:
    match own:
        case Count():
            return own.range.low > 0  # its other end is a limit on the length
        case Sum(range=limits):
            low, high, _ = known[own.column]
            if longest is None:
                return True
            return not all(
                limits.low <= it <= limits.high for it in (0, low * longest, high * longest)
            )
        case Spread():
            return True
        case Extreme() | Fold():
            return refusals.of_reduction(own) is not None


def _alike(product: Product, old: Total, new: Total) -> bool:
    one, other = product.patterns[old.variable], product.patterns[new.variable]
    kinds = ([product.meanings[name].type.kind for name in p.reads] for p in (one, other))
    return old.over == new.over and one.skeleton == other.skeleton and next(kinds) == next(kinds)


def _unlikeness(pair: Pair) -> tuple[bool, bool]:
    return pair.old.own.name != pair.new.own.name, pair.old.variable != pair.new.variable


def equal_in(pairs: Iterable[Pair]) -> dict[str, str]:
    """Keys that make the two of each pair equal."""
    equal: dict[str, str] = {}
    for old, new in pairs:
        equal[new.variable] = equal.setdefault(old.variable, old.variable)
    return equal


def starts(queries: Queries, totals: Totals) -> Iterator[tuple[list[Comparand], Region]]:
    """What is to be compared, each with a region that holds every call on which that matters."""
    guards, known = guards_of(queries.product), equal_in(totals.paired)
    yield from _of_reads(queries, totals)
    for over in queries.product.lists:
        items = [it.of_one_element for it in queries.compared if it.old.over == over == it.new.over]
        if items:
            yield items, Region(passing(queries, guards, over), known, of_walk=True, over=over)
    if queries.outputs:
        yield queries.outputs, Region(passing(queries, guards, ""), known)


def _of_reads(queries: Queries, totals: Totals) -> Iterator[tuple[list[Comparand], Region]]:
    """Each rests only on the guards and pairs that run before it, so that none rests on itself."""
    product, guards = queries.product, guards_of(queries.product)
    dataflow, lists = Dataflow(product.rule.items()), names_per_element(product.rule)
    groups = defaultdict[tuple[str, tuple[int, ...], tuple[int, ...]], dict[tuple[str, str], None]](
        dict
    )
    every = [*totals.alone, *(total for pair in totals.paired for total in pair)]
    refusing = [it.variable for it in guards] + [it.variable for it in every if it.may_refuse]
    reported = (name for output in product.rule.outputs for name in names_reported(output))
    # Under W114 a table may refuse too.
    may_conflict = any(it.verdicts.undecided_pairs for it in queries.versions.values())
    needed = dataflow.upstream([*refusing, *reported])
    for pair in totals.paired:
        if not may_conflict and needed.isdisjoint(it.variable for it in pair):
            continue
        passed = [at for at, it in enumerate(guards) if it.position < pair.of(it.side).position]
        for old, new in zip(*(product.patterns[it.variable].reads for it in pair), strict=True):
            if old == new:
                continue
            behind = dataflow.upstream([old, new])
            earlier = (
                at
                for at, other in enumerate(totals.paired)
                if all(a.position < b.position for a, b in zip(other, pair, strict=True))
                if any(each.variable in behind for each in other)
            )
            over = lists.get(old) or lists.get(new, "")
            groups[over, tuple(passed), tuple(earlier)][old, new] = None
    for (over, before, paired), reads in groups.items():
        box = passing(queries, map(guards.__getitem__, before), over)
        known = equal_in(map(totals.paired.__getitem__, paired))
        yield [_bare(product, *it) for it in reads], Region(box, known, of_walk=True, over=over)


def _bare(product: Product, old: str, new: str) -> Comparand:
    """As bare numbers: a total adds them up whatever their unit."""
    before, after = (Operand(it, Type(product.meanings[it].type.kind)) for it in (old, new))
    return Comparand(written_name(product.meanings[new].name), before, after)
