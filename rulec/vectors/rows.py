"""The criteria `row` and `shadow_pair`: each row wins, and wins over each row that it overlaps."""

from collections.abc import Iterator
from functools import partial

from rulec.core.tables import DefinitionSet, Row, RowId, Table
from rulec.intsets import positions
from rulec.prove import Accepts, Condition, Fires, Precedence, fired_row
from rulec.report.finding import Prose, say
from rulec.vectors.criterion import Criterion, Obligation
from rulec.vectors.finder import Finder
from rulec.vectors.vector import Vector


def named(row: RowId) -> Prose:
    return say("table {table} row {row}", table=row.table, row=row.row)


def cell_conditions(table: Table, row: Row) -> list[Accepts]:
    return [Accepts(name, cell) for name, cell in zip(table.inputs, row.cells, strict=True)]


class Rows(Criterion):
    name = "row"

    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        self._rows = [
            row for g in finder.rule.sets() for row in sorted(finder.live_rows(g).values())
        ]
        self._fired: set[RowId] = set()
        self.size = len(self._rows)

    def observe(self, vector: Vector) -> None:
        self._fired.update(vector.outcome.rows)

    def unmet(self) -> Iterator[Obligation]:
        for row in self._rows:
            if row not in self._fired:
                yield Obligation(named(row), partial(self._finder.firing, row))


class ShadowPairs(Criterion):
    name = "shadow_pair"

    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        # A ladder of n rows has n²/2 pairs, so they are kept as a bit mask for each winner.
        self._beaten = [(group, _overlapped(finder, group)) for group in finder.rule.sets()]
        self.size = sum(mask.bit_count() for _, masks in self._beaten for mask in masks.values())

    def observe(self, vector: Vector) -> None:
        for group, unmet in self._beaten:
            if unmet and (matching := vector.matching(group)):
                winner = (matching & -matching).bit_length() - 1
                if winner in unmet:
                    unmet[winner] &= ~matching

    def unmet(self) -> Iterator[Obligation]:
        for group, unmet in self._beaten:
            tried, ids = group.tried(), self._finder.live_rows(group)
            for winner in unmet:
                passed = 0
                while waiting := unmet[winner] & ~passed:
                    loser = next(positions(waiting & -waiting))
                    passed |= 1 << loser
                    first, second = ids[winner], ids[loser]
                    what = say("{row} wins over {other}", row=named(first), other=named(second))
                    conditions: list[Condition] = [Fires(first), *cell_conditions(*tried[loser])]
                    yield Obligation(what, partial(self._finder.find, conditions, (first, second)))


def _overlapped(finder: Finder, group: DefinitionSet) -> dict[int, int]:
    """For each row, those that it beats and whose cells do not rule out an overlap."""
    if len(group.tables) == 1 and group.tables[0].policy == "unique":
        return {}
    choice, precedence = finder.space.system.rows[fired_row(group.name)], Precedence(group)
    rows = finder.live_rows(group)
    live = sum(1 << row for row in rows)
    return {r: choice.index.meeting(choice.boxes[r]) & precedence.beaten_by(r) & live for r in rows}
