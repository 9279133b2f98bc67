"""Cuts a region of calls by the rows that fire in a pair of sets.

There is one part for each switch that writes different things, and one more for all that write the
same. So a change to one row of each of two tables makes three regions, however long the tables are.
Every call is in some part: a switch is passed over only if its cells exclude each other.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple, TypeAlias

from rulec import intsets
from rulec.core.expressions import Constant, Ref
from rulec.core.intervals import Interval
from rulec.diff.pairing import Rows, SetPair
from rulec.diff.report import Example
from rulec.diff.rises import Rises
from rulec.diff.value_numbering import Key
from rulec.intsets import Box, positions
from rulec.solve import Budget

_MOST_FOR_ONE_ROW = 32  # switches; a row that has more gets one region for them all

Firing: TypeAlias = tuple[tuple[Rows, int], ...]


@dataclass(frozen=True)
class Region:
    box: Box = field(default_factory=dict)
    known: Mapping[str, Key] = field(default_factory=dict)
    lemmas: Mapping[Hashable, Interval] = field(default_factory=dict)
    fired: Firing = ()
    # The columns to which a pair writes the same here, though not everywhere.
    agreeing: tuple[tuple[SetPair, tuple[str, ...]], ...] = ()
    cut_by: tuple[SetPair, ...] = ()
    of_walk: bool = False  # what is compared in it is read or reported by a walk over a list
    over: str = ""  # it holds the calls with such an element in this list

    @property
    def tested(self) -> set[str]:
        """The columns that the fired rows test and do not write."""
        written = {name for rows, _ in self.fired for name in rows.columns.values()}
        return {name for rows, _ in self.fired for name in rows.choice.domains} - written

    def fires(self, call: Example) -> bool:
        return all(rows.ids[row] in call.outcomes[rows.side].trace for rows, row in self.fired)

    def holds(self, call: Example) -> bool:
        old, new = (outcome.values for outcome in call.outcomes.values())
        columns = (name for _, names in self.agreeing for name in names)
        return self.fires(call) and all(old.get(name) == new.get(name) for name in columns)


class Cut(NamedTuple):
    """The parts of a region: one for each firing, and the one in which the sets agree."""

    region: Region
    pair: SetPair
    keys: Mapping[str, Key]
    firings: list[Firing]
    agreeing: Region | None = None

    def part(self, firing: Firing) -> Region | None:
        """None if it is plainly empty."""
        region = self.region
        box, known = dict(region.box), dict(region.known)
        for rows, row in firing:
            box = intsets.overlay(box, rows.choice.alternative(row).box)
            known |= {name: _key(column[row], self.keys) for name, column in rows.written.items()}
        if not all(rows.trim(box, row) for rows, row in firing):
            return None
        fired = tuple(dict.fromkeys((*region.fired, *firing)))
        whole = (self.pair,) * (len(firing) == len(self.pair.sets))
        return replace(region, box=box, known=known, fired=fired, cut_by=region.cut_by + whole)


def cut(
    region: Region, rises: Rises, pair: SetPair, needed: set[str], budget: Budget, finely: bool
) -> Cut:
    """Only the `needed` columns count. Raises OverBudget and NoCall."""
    keys = rises.keys
    if len(pair.sets) == 1:
        rows = pair.sets[0]
        return Cut(region, pair, keys, [((rows, row),) for row in positions(rows.live(rises.box))])
    (old, new), links = pair.sets, rises.links(pair)
    columns = pair.column_pairs(needed)
    cells = [(old.written[a], new.written[b]) for a, b in (columns or {}).values()]
    finely |= any(rows in pair.sets for rows, _ in region.fired)
    firings: list[Firing] = []
    differing: list[tuple[int, int]] = []
    agreeing: list[tuple[int, int]] = []
    for olds, news in pair.switches(rises.box, links, budget, every=columns is None):
        start = len(differing)
        for i, j in product(olds, news):
            same = cells and all(_key(a[i], keys) == _key(b[j], keys) for a, b in cells)
            (agreeing if same else differing).append((i, j))
        if finely or len(differing) - start <= _MOST_FOR_ONE_ROW:
            firings += (((old, i), (new, j)) for i, j in differing[start:])
        else:
            firings.append(((old, olds[0]),) if len(olds) == 1 else ((new, news[0]),))
    if not columns or not (agreeing or pair.has_unchanged_rows(rises.box, links)):
        return Cut(region, pair, keys, firings)
    box = dict(region.box)
    for at, (rows, unchanged) in enumerate(zip(pair.sets, pair.unchanged(links), strict=True)):
        never = {it[at] for it in differing} - {it[at] for it in agreeing} - unchanged
        others = intsets.subtract(intsets.between(0, len(rows.ids) - 1), intsets.of(never))
        box = intsets.overlay(box, {rows.choice.variable: others})
        if intsets.is_single(others):
            box = intsets.overlay(box, rows.choice.boxes[others[0][0]])
            if not rows.trim(box, others[0][0]):
                return Cut(region, pair, keys, firings)
    rest = replace(
        region,
        box=box,
        known={**region.known, **{name: keys[a] for a, b in columns.values() for name in (a, b)}},
        agreeing=region.agreeing + ((pair, tuple(columns)),) * bool(firings),
        cut_by=(*region.cut_by, pair),
    )
    return Cut(region, pair, keys, firings, rest)


def _key(written: Constant | Ref, keys: Mapping[str, Key]) -> Key:
    return keys[written.name] if isinstance(written, Ref) else written
