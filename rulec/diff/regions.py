"""Cuts the calls into regions by the rows that fire, and drops those that plainly agree.

Each pair of sets that differ is split into one region for each two rows that may fire together and
write different things, and one more for all the pairs that write the same. So a change to one row
of each of two tables makes three regions, however long the tables are. Every call is in some
region: a pair of rows is passed over only if its cells exclude each other or the solver refutes it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from rulec import intsets
from rulec.core.expressions import Constant, Ref
from rulec.diff.comparands import Comparand
from rulec.diff.pairing import Rows, SetPair, paired_sets
from rulec.diff.queries import Queries
from rulec.diff.report import Example
from rulec.diff.value_numbering import Key, ValueNumbering
from rulec.intsets import Box, IntSet, positions
from rulec.prove import Numbering
from rulec.solve import Fact, Question, facts

_FEW = 4  # rows that are cheaper to try than to sift


@dataclass(frozen=True)
class Region:
    box: Box = field(default_factory=dict)
    known: Mapping[str, Key] = field(default_factory=dict)
    fired: tuple[tuple[Rows, int], ...] = ()
    agreeing: tuple[SetPair, ...] = ()  # those that write the same here, though not everywhere

    @property
    def tested(self) -> set[str]:
        """The columns that the fired rows test and do not write."""
        written = {name for rows, _ in self.fired for name in rows.written}
        return {name for rows, _ in self.fired for name in rows.choice.domains} - written

    def fires(self, call: Example) -> bool:
        return all(rows.ids[row] in call.outcomes[rows.side].rows for rows, row in self.fired)

    def holds(self, call: Example) -> bool:
        old, new = (outcome.values for outcome in call.outcomes.values())
        columns = (name for pair in self.agreeing for name in pair.sets[0].columns)
        return self.fires(call) and all(old.get(name) == new.get(name) for name in columns)


class Leaf(NamedTuple):
    region: Region
    keys: dict[str, Key]
    comparands: list[Comparand]  # those that may differ


class Explorer:
    def __init__(self, queries: Queries) -> None:
        self._queries, self._system = queries, queries.system
        self.values = ValueNumbering(queries.product)
        self._pairs = paired_sets(queries)

    def leaves(self, comparands: Sequence[Comparand], start: Region) -> Iterator[Leaf]:
        """Raises OverBudget."""
        stack: list[tuple[Iterator[Region], int]] = [(iter([start]), 0)]
        while stack:
            regions, first = stack[-1]
            if (region := next(regions, None)) is None:
                stack.pop()
                continue
            keys = self.values.keys(region.known)
            differing = [compared for compared in comparands if not compared.agrees(keys)]
            if not differing:
                continue
            needed = self.behind(differing)
            for at in range(first, len(self._pairs)):
                if _may_differ(self._pairs[at], needed, keys):
                    stack.append((self._split(region, self._pairs[at], needed, keys), at + 1))
                    break
            else:
                yield Leaf(region, keys, differing)

    def behind(self, comparands: Sequence[Comparand]) -> set[str]:
        return self.values.behind(end.variable for t in comparands for end in (t.old, t.new))

    def equalities(self, keys: Mapping[str, Key], among: set[str]) -> list[Fact]:
        """What the keys say, for the solver. It could not work that out across a product."""
        first: dict[Key, str] = {}
        found: list[Fact] = []
        for name, key in keys.items():
            if name not in among or isinstance(key, Constant):
                continue
            numbering = self._system.numbering(name)
            if numbering.is_ordered and numbering.absent is not None:
                continue  # each variable has its own ordinal for absent
            if (other := first.setdefault(key, name)) != name:
                found += facts(self._system.form(name), "=", self._system.form(other))
        return found

    def _split(
        self, region: Region, pair: SetPair, needed: set[str], keys: dict[str, Key]
    ) -> Iterator[Region]:
        first, pairs = pair.sets[0], pair.column_pairs(needed)
        same: tuple[set[int], set[int]] = set(), set()
        differing = False
        for row in self._live(first, region.box, keys):
            self._queries.spend()
            if (box := _firing(region.box, first, row)) is None:
                continue
            if len(pair.sets) == 1:
                yield _fixed(region, box, [(first, row)], keys)
                continue
            second = pair.sets[1]
            box = self._spread(box, first, second, keys)
            for other in self._live(second, box, keys, beside=first):
                self._queries.spend()
                if pairs and all(
                    _key(first.written[a][row], keys) == _key(second.written[b][other], keys)
                    for a, b in pairs
                ):
                    same[0].add(row)
                    same[1].add(other)
                elif (both := _firing(box, second, other, (first, row))) is not None:
                    differing = True
                    yield _fixed(region, both, [(first, row), (second, other)], keys)
        if pairs and same[0]:
            rows = {s.choice.variable: intsets.of(r) for s, r in zip(pair.sets, same, strict=True)}
            yield replace(
                region,
                box=intsets.overlay(region.box, rows),
                known={**region.known, **{name: keys[a] for a, b in pairs for name in (a, b)}},
                agreeing=region.agreeing + (pair,) * differing,
            )

    def _spread(self, box: Box, first: Rows, second: Rows, keys: Mapping[str, Key]) -> Box:
        """What is known of the first set's columns, said of the second's that equal them."""
        more = {
            name: _renumbered(
                box[equal], self._system.numbering(equal), self._system.numbering(name)
            )
            for name in second.choice.domains
            if name not in first.choice.domains
            for equal in first.choice.domains
            if equal in box and keys[equal] == keys[name]
        }
        return intsets.overlay(box, more) if more else box

    def _live(
        self, rows: Rows, box: Box, keys: Mapping[str, Key], beside: Rows | None = None
    ) -> list[int]:
        """The rows that may fire. None that is tried after one that always matches can."""
        if not all(box.values()):
            return []
        mask = rows.choice.index.meeting(box)
        if mask & mask - 1 and (always := rows.choice.index.containing(box) & mask):
            mask &= (always & -always) * 2 - 1
        live = list(positions(mask))
        if beside is None or len(live) <= _FEW:
            return live
        tested = beside.choice.domains
        unlinked = [name for name in rows.choice.domains if keys[name] not in map(keys.get, tested)]
        if not unlinked:
            return live
        known = Question(
            {name: runs for name, runs in box.items() if name in tested},
            self.equalities(keys, self.values.behind([*tested, *unlinked])),
        )
        return self._sifted(rows, live, known, unlinked)

    def _sifted(
        self, rows: Rows, live: list[int], known: Question, columns: list[str]
    ) -> list[int]:
        """Halves the rows until the solver rules a part out, where cells alone rule out nothing."""
        self._queries.spend(_FEW)
        cells = rows.choice.columns
        hull = {n: intsets.union(run for row in live for run in cells[n][row]) for n in columns}
        if self._queries.glance(known.also(hull)) is None:
            return []
        if len(live) <= 2:
            return live
        halves = live[: len(live) // 2], live[len(live) // 2 :]
        return [row for half in halves for row in self._sifted(rows, half, known, columns)]


def _may_differ(pair: SetPair, needed: set[str], keys: Mapping[str, Key]) -> bool:
    if (pairs := pair.column_pairs(needed)) is not None:
        return any(keys[old] != keys[new] for old, new in pairs)
    return any(not needed.isdisjoint(rows.written) for rows in pair.sets)


def _key(written: Constant | Ref, keys: Mapping[str, Key]) -> Key:
    return keys[written.name] if isinstance(written, Ref) else written


def _fixed(
    region: Region, box: Box, fired: list[tuple[Rows, int]], keys: Mapping[str, Key]
) -> Region:
    known = dict(region.known)
    for rows, row in fired:
        box = intsets.overlay(box, rows.choice.alternative(row).box)
        known |= {name: _key(column[row], keys) for name, column in rows.written.items()}
    return replace(region, box=box, known=known, fired=(*region.fired, *fired))


def _firing(box: Box, rows: Rows, row: int, *also: tuple[Rows, int]) -> Box | None:
    """A box that holds every call of this one on which the row fires. None if there is none."""
    within = intsets.overlay(box, rows.choice.boxes[row])
    for each, fired in ((rows, row), *also):
        if not all(within.values()) or not _trim(within, each, fired):
            return None
    return within


def rivals(box: Box, rows: Rows, row: int) -> int:
    """The rows that take some of the box from this one."""
    beating = rows.precedence.beating(row)
    return beating and beating & rows.choice.index.meeting(box)


def _trim(box: dict[str, IntSet], rows: Rows, row: int) -> bool:
    """Cuts off what rivals take, where that leaves a box. False if they take it all."""
    choice, left = rows.choice, rivals(box, rows, row)
    if left and left & choice.index.containing(box):
        return False
    while left:
        rival = left.bit_length() - 1  # in a ladder of `<=` rows the last one takes the most
        left ^= 1 << rival
        cells = choice.boxes[rival]
        current = {name: box.get(name, choice.domains[name]) for name in cells}
        partial = [name for name in cells if not intsets.within(current[name], cells[name])]
        if not partial:
            return False
        if len(partial) == 1:
            box[partial[0]] = intsets.subtract(current[partial[0]], cells[partial[0]])
            left = rivals(box, rows, row)
    return True


def _renumbered(runs: IntSet, one: Numbering, other: Numbering) -> IntSet:
    """The other numbering's ordinals for the values that these ordinals stand for."""
    if not one.is_ordered:
        return intsets.intersect(runs, other.domain)
    absent = one.absent is not None and intsets.contains(runs, one.absent)
    found = list(other.equal_to(None) if absent else ())
    for low, high in intsets.intersect(runs, one.present):
        found += other.bounded([(">=", low * one.step), ("<=", high * one.step)])
    return intsets.union(found)
