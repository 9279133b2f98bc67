"""Lowers cells to conditions, and a definition set to one Decide behind its W114 guards."""

from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache, partial

from msgspec.structs import replace

from rulec.core import refusals
from rulec.core.expressions import Constant, Number, Ref, names_in
from rulec.core.names import written_name
from rulec.core.rule import Definition
from rulec.core.tables import (
    Anything,
    Bounds,
    Cell,
    DefinitionSet,
    Members,
    OutputCell,
    Prefixes,
    Row,
    RowId,
    Table,
)
from rulec.lower import integers
from rulec.lower.block import Block, constant, spanning, value_type
from rulec.lower.definitions import Definitions
from rulec.lower.integers import Value
from rulec.lower.logic import all_of, among, any_of, different, negation, opened
from rulec.lower.operations import FALSE, INT, TRUE, Expr, StartsWith, Variable, Wrap
from rulec.lower.statements import Case, Choose, Decide, Fired, Let, Member, Refuse, declarations
from rulec.origin.written import Origin


def accepts(cell: Cell, column: Value) -> Expr:
    present, expr = opened(column.expr)
    inner = replace(column, expr=expr)
    match cell:
        case Anything():
            return TRUE
        case Bounds(bounds):
            return all_of([present, integers.bounded(inner, [(b.op, b.value) for b in bounds])])
        case Prefixes(prefixes):
            return all_of([present, TRUE if "" in prefixes else StartsWith(expr, prefixes)])
        case Members(members, negated):
            listed = _listed(inner, members)
            when_present = negation(listed) if negated else listed
            if any(member.value is None for member in members) != negated:
                return any_of([negation(present), when_present])
            return all_of([present, when_present])


def _listed(column: Value, members: tuple[Constant, ...]) -> Expr:
    if column.expr.type == INT:
        return integers.one_of(column, [m.value for m in members if isinstance(m, Number)])
    return among(column.expr, (m.value for m in members if isinstance(m.value, bool | str)))


class SetLowering:
    def __init__(
        self,
        origin: Origin,
        definitions: Definitions,
        in_rows: Mapping[RowId, Sequence[Definition]],
        undecided: Sequence[tuple[RowId, RowId]],
    ) -> None:
        self._origin, self._definitions = origin, definitions
        self._in_rows, self._undecided = in_rows, undecided

    def lower(self, block: Block, group: DefinitionSet, steps: list[Fraction]) -> None:
        """`steps` gives the step in which each output column is counted."""
        origin = self._origin
        destinations = tuple(
            Variable(origin.aliases[column.name], value_type(column.type))
            for column in group.outputs
        )

        @cache  # a long table repeats its cells
        def test(name: str, cell: Cell) -> Expr:
            return accepts(cell, block.values[name])

        def stored(block: Block, at: int, cell: OutputCell) -> Value:
            column = destinations[at]
            given = (
                block.values[cell.name] if isinstance(cell, Ref) else constant(cell, column.type)
            )
            return block.stored(f"{column.alias}_given", given, column.type, steps[at])

        stored_above = cache(partial(stored, block))
        heading, notes = self._definitions.notes.rows(group)
        ranges = _ranges(block.values[name] for name in group.inputs)
        cases: dict[RowId, Case] = {}
        written: list[list[Value]] = []
        for (table, row), note in zip(group.tried(), notes, strict=True):
            source = RowId(table.name, row.number)
            condition = all_of(map(test, table.inputs, row.cells))
            working: tuple[Let | Choose, ...] = ()
            if has_formulas := source in self._in_rows:
                inner = self._inside(block, source, condition, row)
                values = [stored(inner, at, cell) for at, cell in enumerate(row.outputs)]
                working = tuple(declarations(inner.statements))
            else:
                values = list(map(stored_above, range(len(destinations)), row.outputs))
            written.append(values)
            exprs = tuple(value.expr for value in values)
            cases[source] = Case(
                condition, exprs, self._fired(source), note, source, has_formulas, working
            )
        for at, column in enumerate(group.outputs):
            cells = (values[at] for values in written)
            block.values[column.name] = spanning(destinations[at], cells, steps[at])

        pairs = [pair for pair in self._undecided if pair[0] in cases]
        for first, second in pairs:
            _guard(block, cases[first], cases[second], refusals.rows_conflict(first, second))
        members = tuple(_member(table, origin, pairs) for table in group.tables)
        reachable = _reachable(list(cases.values()))
        block.emit(Decide(group.name, members, destinations, reachable, heading, ranges))

    def _inside(self, block: Block, source: RowId, condition: Expr, row: Row) -> Block:
        """Works out a row's formulas, with what its condition says of their operands."""
        formulas = self._in_rows[source]
        read = [name for each in formulas for name in names_in(each.expression)]
        known = {
            n: integers.assuming(condition, block.values[n]) for n in read if n in block.values
        }
        inner = Block(ChainMap(known, block.values), outliner=block.outliner)
        for each in formulas:
            is_only_a_cell = row.outputs.count(Ref(each.name)) == 1 and each.name not in read
            self._definitions.lower(inner, each, inline=is_only_a_cell)
        return inner

    def _fired(self, row: RowId) -> Fired:
        table = written_name(row.table)
        return (
            Fired(table, 0, "")
            if row.is_internal
            else Fired(table, row.row, self._origin.label(row))
        )


def _ranges(columns: Iterable[Value]) -> dict[Variable, tuple[int, int]]:
    inner = ((it.expr.operand if isinstance(it.expr, Wrap) else it.expr, it) for it in columns)
    return {expr: (it.low, it.high) for expr, it in inner if isinstance(expr, Variable)}


def _guard(block: Block, first: Case, second: Case, what: str) -> None:
    disagree = any_of(map(different, first.values, second.values))
    conflict = all_of([first.condition, second.condition, disagree])
    if conflict != FALSE:
        block.emit(Refuse(conflict, "contradiction", what))


def _member(table: Table, origin: Origin, undecided: list[tuple[RowId, RowId]]) -> Member:
    may_overlap = any(first.table == table.name == second.table for first, second in undecided)
    disjoint = table.policy == "unique" and not may_overlap
    written = origin.table(table.name)
    fires_several = written.policy not in ("unique", "first")
    return Member(written_name(table.name), written.alias, disjoint, fires_several)


def _reachable(cases: list[Case]) -> tuple[Case, ...]:
    """Without the rows that intervals rule out, and those behind one that always matches."""
    kept = []
    for case in cases:
        if case.condition != FALSE:
            kept.append(case)
        if case.unconditional:
            break
    # A complete set is left with no row only if no call is admitted, and then any row will do.
    return tuple(kept or [replace(cases[0], condition=TRUE)])
