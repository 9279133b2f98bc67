"""Proves that a form of a table chooses the row that the rule does.

The columns are split into regions wherever the form itself branches: at a test of a tree, or
between two entries of an array. In each region, the few rows that are left on the two sides are
compared. So the work grows with the size of the table, and Z3 sees only the rows that differ.

It takes from the certificate that some row matches, and at most one of a `unique` table.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple, TypeAlias, cast

from rulec.equivalence import terms as t
from rulec.equivalence.regions import Region, everywhere, halves, inside, span
from rulec.equivalence.terms import Node, Term

_REGIONS_FOR_A_ROW = 200
_FEW_ROWS = 4
"""Splitting at the tests of so many rows is quicker than asking Z3."""
_Live: TypeAlias = list[tuple[int, Sequence[Term]]]
"""The index of each row that may match in a region, and those of its tests that are still open."""
_Tried: TypeAlias = list[tuple[Term, int]]
"""The form's conditions that are open in a region, in order, with the number of each outcome."""


class Rows(NamedTuple):
    """The rule's, by index."""

    tests: Sequence[Sequence[Term]]
    effects: Sequence[int]  # equal for rows that give the same values and the same trace
    unique: Sequence[str]  # the table, if no call matches two of its rows


class Comparison(NamedTuple):
    rows: Rows
    sources: Sequence[int]  # for each outcome, the index of the row that it claims to be
    attempt: Callable[[Term], bool]  # whether a claim can be proved
    prove: Callable[[Term], bool]  # likewise, and if not, looks for a call that shows a difference

    def agrees(self, number: Term) -> bool:
        """Whether this is always the number, from 1, of an outcome that claims the right row."""
        live: _Live = [(at, _open(tests)) for at, tests in enumerate(self.rows.tests)]
        whole = everywhere(chain.from_iterable(self.rows.tests))
        pending: list[tuple[Region, _Live, _Tried, Term]] = [(whole, live, [], number)]
        tests = set(chain.from_iterable(self.rows.tests))
        listed = sum(len(it.data) for it in tests if isinstance(it, Node) and it.op == "in")
        for _ in range(_REGIONS_FOR_A_ROW * (len(live) + listed + 10)):
            if not pending:
                return True
            region, live, tried, term = pending.pop()
            if not (live := _filtered(live, region)):
                continue
            tried, term, branching = _followed(term, region, tried)
            if branching is None:
                chosen = self._chosen(region, tried)
                if self._agrees_by_row(region, live, chosen, lambda claim: claim == 1):
                    continue
                if not 1 < len(chosen) <= _FEW_ROWS:
                    by_row = self._agrees_by_row(region, live, chosen, self.attempt)
                    if by_row or self._agrees_whole(region, live, chosen):
                        continue
                    return False
                tried, branching = tried[:-1], chosen[0][0]
            pending += ((half, live, tried, term) for half in halves(region, branching))
        return False

    def _chosen(self, region: Region, tried: _Tried) -> _Tried:
        """What is open in the region, with the index of the row that each claims to be, or -1."""
        chosen: _Tried = []
        for condition, number in tried:
            least, most = span(condition, region)
            if most:
                index = self.sources[number - 1] if 0 < number <= len(self.sources) else -1
                chosen.append((1 if least else condition, index))
            if least:
                break
        return chosen

    def _agrees_by_row(
        self, region: Region, live: _Live, chosen: _Tried, holds: Callable[[Term], bool]
    ) -> bool:
        """If each row holds where the rule's does. The last stands for all that is left."""
        effects, last = self.rows.effects, chosen[-1][1]
        if len(chosen) == len(live) == 1:
            return last >= 0 and effects[last] == effects[live[0][0]]
        ours, theirs = dict(live), {index: condition for condition, index in chosen[:-1]}
        if -1 in theirs or len(theirs) < len(chosen) - 1:
            return False
        left = {it for it in ours if last >= 0 and effects[it] == effects[last]} - theirs.keys()
        tables = {self.rows.unique[index] for index in ours | theirs}
        if len(tables) > 1 or "" in tables:  # rows may overlap, so their order counts
            order = [*theirs, *sorted(left)]
            if order != sorted(order):
                return False
        here = inside(region)
        for index in (index for index in ours | theirs if index not in left):
            one, other = t.all_of(*ours.get(index, [0])), theirs.get(index, 0)
            if one != other and not holds(t.equal(t.all_of(here, one), t.all_of(here, other))):
                return False
        return True

    def _agrees_whole(self, region: Region, live: _Live, chosen: _Tried) -> bool:
        rows = self.rows
        by_table = defaultdict[str, list[tuple[int, Term]]](list)
        for index in sorted({index for index, _ in live} | {index for _, index in chosen} - {-1}):
            by_table[rows.unique[index]].append((1, t.all_of(*rows.tests[index])))
        known = [t.at_most(t.weighted(*by_table[table]), 1) for table in by_table if table]
        ours = t.first(((t.all_of(*tests), rows.effects[index]) for index, tests in live), -1)
        theirs = t.first(((it, rows.effects[at] if at >= 0 else -1) for it, at in chosen), -1)
        premise = t.all_of(inside(region), t.at_most(0, ours), *known)
        return self.prove(t.implies(premise, t.equal(ours, theirs)))


def _open(tests: Sequence[Term]) -> Sequence[Term]:
    return [test for test in tests if test != 1]


def _filtered(live: _Live, region: Region) -> _Live:
    """Up to the first row that matches throughout."""
    spans: dict[Term, tuple[int, int]] = {}
    kept: _Live = []
    for index, tests in live:
        still_open = []
        for test in tests:
            least, most = spans.get(test) or spans.setdefault(test, span(test, region))
            if not most:
                break
            if not least:
                still_open.append(test)
        else:
            kept.append((index, still_open))
            if not still_open:
                break
    return kept


def _followed(term: Term, region: Region, tried: _Tried) -> tuple[_Tried, Term, Term | None]:
    """Follows the form until it branches. Gives the rows passed, the rest, and what branches."""
    tried = list(tried)
    while isinstance(term, Node) and term.op == "first":
        passed, after = [], term.args[-1]
        for condition, value in t.options(term):
            least, most = span(condition, region)
            if least:
                after = value
                break
            if most and (isinstance(value, Node) or _reads_array(condition)):
                return tried, term, condition
            if most:
                passed.append((condition, cast(int, value)))
        tried, term = tried + passed, after
    least, most = span(term, region)
    return ([*tried, (1, least)], term, None) if least == most else (tried, term, term)


def _reads_array(condition: Term) -> bool:
    """Whether it tests the number of a string, and so is like none of the rule's conditions."""
    forms = (it.args[0] for it in t.conjuncts(condition) if isinstance(it, Node))
    return any(isinstance(it, Node) and it.op == "item" and not it.is_cut for it in forms)
