"""Pairs each definition set that differs with its counterpart, and finds their switches.

A *switch* is a row of the old set and a row of the new that may fire on one call. Rows with the
same cells are *twins*. Twins that keep their order fire on the same calls, unless a row that has no
such twin takes the call, so the work grows with the edits and not with the table.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from rulec import intsets
from rulec.core.expressions import Constant, Ref
from rulec.core.intervals import ZERO, Interval
from rulec.core.tables import DefinitionSet, Row, Table
from rulec.diff.edits import longest_ascending
from rulec.diff.product import Side
from rulec.diff.queries import Queries
from rulec.intsets import Box, IntSet, positions
from rulec.prove import Model, Precedence, fired_row
from rulec.solve import Budget

_STEPS_TO_LOOK_UP = 10
_ROWS_TO_A_STEP = 3
_MOST_TRIMS = 16


class Rows:
    """One version's definition set. Rows are indexed in the order in which they are tried."""

    def __init__(
        self, queries: Queries, side: Side, own: DefinitionSet, product: DefinitionSet
    ) -> None:
        self.side, self.name, self._own, self._product = side, own.name, own, product
        self.choice = queries.system.rows[fired_row(product.name)]
        self.skeleton = queries.product.patterns[product.outputs[0].name].skeleton
        self.ids = own.row_ids()
        self.precedence = Precedence(own)
        self.tested = {name: queries.product.variables[side][name] for name in own.inputs}
        self.columns = {a.name: b.name for a, b in zip(own.outputs, product.outputs, strict=True)}
        is_unique = [table.policy for table in own.tables] == ["unique"]
        self.is_disjoint = is_unique and not queries.versions[side].verdicts.undecided_pairs

    @cached_property
    def tried(self) -> list[tuple[Table, Row]]:
        """As the version itself has them."""
        return self._own.tried()

    @cached_property
    def written(self) -> dict[str, list[Constant | Ref]]:
        """By each column's variable, what each row writes to it."""
        return {name: self._product.column(at) for at, name in enumerate(self.columns.values())}

    def is_telling(self, row: int) -> bool:
        """Whether a reader would know the row: it is written, or gives a written row's answer."""
        return not self.ids[row].is_internal or not self.ids[0].written.row

    def live(self, box: Box) -> int:
        """The rows that may fire, as a mask. None can if an earlier one always matches."""
        choice, mask = self.choice, (1 << len(self.ids)) - 1
        if not all(box.values()):
            return 0
        if (fired := box.get(choice.variable)) is not None:
            if intsets.is_single(fired):
                cells = intsets.overlay(box, choice.boxes[fired[0][0]])
                return all(cells.values()) << fired[0][0]
            mask = sum((2 << high) - (1 << low) for low, high in fired)
        if not box.keys().isdisjoint(choice.domains):
            mask &= choice.index.meeting(box)
            if mask & mask - 1 and (always := choice.index.containing(box)):
                mask &= (always & -always) * 2 - 1
        return mask

    def rivals(self, box: Box, row: int) -> int:
        """The rows that take some of the box from this one."""
        beating = self.precedence.beating(row)
        return beating and beating & self.choice.index.meeting(box)

    def trim(self, box: dict[str, IntSet], row: int) -> bool:
        """Cuts off what rivals take, if they are few and leave a box. False if nothing is left."""
        if not all(box.values()):
            return False
        choice, left = self.choice, self.rivals(box, row)
        if left and left & choice.index.containing(box):
            return False
        trimmed = dict(box)
        for _ in range(_MOST_TRIMS):
            if not left:
                box |= trimmed
                break
            rival = left.bit_length() - 1  # in a ladder of `<=` rows the last one takes the most
            left ^= 1 << rival
            cells = choice.boxes[rival]
            current = {name: trimmed.get(name, choice.domains[name]) for name in cells}
            partial = [name for name in cells if not intsets.within(current[name], cells[name])]
            if not partial:
                return False
            if len(partial) == 1:
                trimmed[partial[0]] = intsets.subtract(current[partial[0]], cells[partial[0]])
                left &= choice.index.meeting(trimmed)
        return True


class Link(NamedTuple):
    """Two tested columns: on every call, `new` less `factor` times `old` is in `rise`."""

    old: str
    new: str
    factor: Fraction
    rise: Interval


class Switches(NamedTuple):
    """Each of these old rows with each of these new rows. One of the lists has a single row."""

    olds: list[int]
    news: list[int]


class _Twins(NamedTuple):
    new_of: Mapping[int, int]
    old_of: Mapping[int, int]
    in_order: frozenset[int] = frozenset()  # old rows
    other_news: int = -1  # a mask of the new rows that are not their twins
    unchanged: int = 0  # a mask of those in order that write the same too


class SetPair:
    """A set in both versions, or in one."""

    def __init__(self, system: Model, *sets: Rows) -> None:
        self._system, self.sets = system, sets
        self.is_edited = len({rows.skeleton for rows in sets}) == 2
        if self.is_edited and any(it.is_internal for rows in sets for it in rows.ids):
            old, new = (
                [
                    (row.cells, row.outputs)
                    for at, (_, row) in enumerate(rows.tried)
                    if rows.is_telling(at)
                ]
                for rows in sets
            )
            self.is_edited = old != new
        self.variables = [v for rows in sets for v in (rows.choice.variable, *rows.tested.values())]

    def column_pairs(self, needed: set[str]) -> dict[str, tuple[str, str]] | None:
        """The variables of the columns that matter. None if one has no counterpart."""
        if len(self.sets) == 1:
            return None
        old, new = (rows.columns for rows in self.sets)
        names = {
            name for side in (old, new) for name, variable in side.items() if variable in needed
        }
        if not names <= old.keys() & new.keys():
            return None
        return {name: (old[name], new[name]) for name in sorted(names)}

    def is_aligned(self, links: Sequence[Link]) -> bool:
        """Whether each column that both test has the same ordinal in both."""
        old, new = (rows.tested for rows in self.sets)
        equal = {(link.old, link.new) for link in links if link.factor == 1 and link.rise == ZERO}
        for a, b in ((old[name], new[name]) for name in old if name in new):
            one, other = self._system.numbering(a), self._system.numbering(b)
            if (a, b) not in equal or (one.step, one.absent) != (other.step, other.absent):
                return False
        return True

    def unchanged(self, links: Sequence[Link]) -> tuple[set[int], set[int]]:
        """The twins that `switches` leaves out, in each version."""
        olds = set(positions(self._twins.unchanged)) if self.is_aligned(links) else set()
        return olds, {self._twins.new_of[row] for row in olds}

    def has_unchanged_rows(self, box: Box, links: Sequence[Link]) -> bool:
        """Whether any of those may fire."""
        return self.is_aligned(links) and bool(self._twins.unchanged & self.sets[0].live(box))

    def switches(
        self, box: Box, links: Sequence[Link], budget: Budget, every: bool = False
    ) -> Iterator[Switches]:
        """Without `every`, it leaves out twins that plainly write the same. Raises OverBudget."""
        old, new = self.sets
        box = {name: box[name] for name in self.variables if name in box}
        twins = self._twins if self.is_aligned(links) and not every else _Twins({}, {})
        live_olds = old.live(self._spread(box, links, old))
        live_news = new.live(self._spread(box, links, new))

        def meeting(rows: Rows, row: int, others: Rows) -> list[int]:
            cells = intsets.overlay(box, rows.choice.boxes[row])
            mask = others.live(self._spread(cells, links, others)) if rows.trim(cells, row) else 0
            budget.spend(_STEPS_TO_LOOK_UP + mask.bit_count() / _ROWS_TO_A_STEP)
            return list(positions(mask))

        def is_possible(i: int, j: int) -> bool:
            """The twin of a row that fires matches too, so it cannot come first."""
            return twins.old_of.get(j, i) >= i and twins.new_of.get(i, j) >= j

        reachable = set(positions(live_news))
        for i in positions(live_olds & ~twins.unchanged):
            if i not in twins.in_order:
                yield Switches([i], [j for j in meeting(old, i, new) if is_possible(i, j)])
            elif twins.new_of[i] in reachable:
                budget.spend(2 / _ROWS_TO_A_STEP)
                yield Switches([i], [twins.new_of[i]])
        for j in positions(live_news & twins.other_news) if twins.in_order else ():
            olds = (i for i in meeting(new, j, old) if i in twins.in_order)
            yield Switches([i for i in olds if is_possible(i, j)], [j])

    @cached_property
    def _twins(self) -> _Twins:
        old, new = self.sets
        names = list(old.tested | new.tested)

        def cells(rows: Rows) -> Iterator[tuple[IntSet | None, ...]]:
            variables = [rows.tested.get(name, "") for name in names]
            return (tuple(map(box.get, variables)) for box in rows.choice.boxes)

        free = {key: j for j, key in reversed(list(enumerate(cells(new))))}
        new_of = {i: free.pop(key) for i, key in enumerate(cells(old)) if key in free}
        old_of = {j: i for i, j in new_of.items()}
        # If the rows of either version exclude each other, their order does not matter.
        kept = set(old_of) if old.is_disjoint or new.is_disjoint else longest_ascending([*old_of])
        in_order = frozenset(old_of[j] for j in kept)
        unchanged = set(in_order)
        for name in old.columns.keys() & new.columns.keys():
            before, after = (rows.written[rows.columns[name]] for rows in self.sets)
            unchanged = {i for i in unchanged if before[i] == after[new_of[i]]}
        masks = ~_mask(kept, len(new.ids)), _mask(unchanged, len(old.ids))
        return _Twins(new_of, old_of, in_order, *masks)

    def _spread(self, box: Box, links: Sequence[Link], to: Rows) -> Box:
        """What is known of the other set's columns, said of this one's too."""
        for old, new, factor, rise in links:
            source, target = (old, new) if to.side == "new" else (new, old)
            if source != target and box.get(source):
                if to.side == "old":
                    factor, rise = 1 / factor, rise.scaled(-1 / factor)
                runs = self._image(box[source], Link(source, target, factor, rise))
                box = intsets.overlay(box, {target: runs})
        return box

    def _image(self, runs: IntSet, link: Link) -> IntSet:
        """The ordinals that the link's `new` can have, if its `old` has one of these."""
        one, other = self._system.numbering(link.old), self._system.numbering(link.new)
        if not one.is_ordered and link.rise == ZERO:
            return intsets.intersect(runs, other.domain)
        absent = one.absent is not None and intsets.contains(runs, one.absent)
        found, step = list(other.equal_to(None) if absent else ()), one.step * link.factor
        for low, high in intsets.intersect(runs, one.present):
            ends = low * step + link.rise.low, high * step + link.rise.high
            found += other.bounded([(">=", ends[0]), ("<=", ends[1])])
        return intsets.union(found)


def _mask(rows: set[int], count: int) -> int:
    return int("0" + "".join("01"[row in rows] for row in reversed(range(count))), 2)


def all_rows(queries: Queries, side: Side) -> Iterator[Rows]:
    for own, product in queries.product.items[side]:
        if isinstance(own, DefinitionSet) and isinstance(product, DefinitionSet):
            yield Rows(queries, side, own, product)


def paired_sets(queries: Queries) -> list[SetPair]:
    """Upstream first. Sets are paired by a column's name; any pairing would be sound."""
    olds, news = list(all_rows(queries, "old")), list(all_rows(queries, "new"))
    shared = {rows.choice for rows in olds} & {rows.choice for rows in news}
    waiting = [rows for rows in olds if rows.choice not in shared]
    news = [rows for rows in news if rows.choice not in shared]
    partners: dict[Rows, Rows] = {}
    for new in news:
        for old in waiting:
            if old.columns.keys() & new.columns.keys() and old not in partners.values():
                partners[new] = old
                break
    alone = [old for old in waiting if old not in partners.values()]
    found: list[tuple[Rows, ...]] = []
    for new in news:
        if partner := partners.get(new):
            while alone and waiting.index(alone[0]) < waiting.index(partner):
                found.append((alone.pop(0),))
        found.append((partner, new) if partner else (new,))
    return [SetPair(queries.system, *sets) for sets in (*found, *((old,) for old in alone))]
