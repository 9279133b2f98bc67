"""Lowers cells to conditions, and a definition set to one Decide behind its W114 guards."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cache

from msgspec.structs import replace

from rulec.core import refusals
from rulec.core.expressions import Constant, Number, Ref
from rulec.core.tables import (
    Anything,
    Bounds,
    Cell,
    DefinitionSet,
    Members,
    OutputCell,
    Prefixes,
    RowId,
    Table,
)
from rulec.lower import integers
from rulec.lower.block import Block, constant, spanning, value_type
from rulec.lower.integers import Value
from rulec.lower.logic import all_of, among, any_of, different, negation, opened
from rulec.lower.operations import FALSE, INT, TRUE, Expr, StartsWith, Variable
from rulec.lower.statements import Case, Decide, Fired, Member, Refuse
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


def lower_set(
    block: Block,
    definitions: DefinitionSet,
    origin: Origin,
    steps: list[Fraction],
    undecided: Iterable[tuple[RowId, RowId]],
) -> None:
    """`steps` gives the step in which each output column is counted."""
    destinations = tuple(
        Variable(origin.aliases[column.name], value_type(column.type))
        for column in definitions.outputs
    )
    columns = []
    for index, (destination, step) in enumerate(zip(destinations, steps, strict=True)):
        columns.append(_written(block, destination, step, definitions.column(index)))
        block.values[definitions.outputs[index].name] = spanning(destination, columns[-1], step)

    @cache  # a long table repeats its cells
    def test(name: str, cell: Cell) -> Expr:
        return accepts(cell, block.values[name])

    cases = {
        RowId(table.name, row.number): Case(
            all_of(map(test, table.inputs, row.cells)),
            tuple(column[position].expr for column in columns),
            Fired(table.name, row.number, origin.row(table.name, row.number).label),
            _row_note(table, origin, row.number, name_table=len(definitions.tables) > 1),
        )
        for position, (table, row) in enumerate(definitions.tried())
    }
    pairs = [pair for pair in undecided if pair[0] in cases]
    for first, second in pairs:
        _guard(block, cases[first], cases[second], refusals.rows_conflict(first, second))

    members = tuple(_member(table, origin, pairs) for table in definitions.tables)
    reachable = _reachable(list(cases.values()))
    block.emit(Decide(members, destinations, reachable, _set_note(definitions, origin)))


def _written(
    block: Block, column: Variable, step: Fraction, cells: list[OutputCell]
) -> list[Value]:
    """What each row writes to the column."""
    stored = {}
    for cell in dict.fromkeys(cells):
        value = block.values[cell.name] if isinstance(cell, Ref) else constant(cell, column.type)
        stored[cell] = block.stored(f"{column.alias}_given", value, column.type, step)
    return [stored[cell] for cell in cells]


def _guard(block: Block, first: Case, second: Case, what: str) -> None:
    disagree = any_of(map(different, first.values, second.values))
    conflict = all_of([first.condition, second.condition, disagree])
    if conflict != FALSE:
        block.emit(Refuse(conflict, "contradiction", what))


def _member(table: Table, origin: Origin, undecided: list[tuple[RowId, RowId]]) -> Member:
    may_overlap = any(first.table == table.name == second.table for first, second in undecided)
    disjoint = table.policy == "unique" and not may_overlap
    return Member(table.name, origin.tables[table.name].alias, disjoint)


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


def _row_note(table: Table, origin: Origin, number: int, name_table: bool) -> str:
    row = origin.row(table.name, number)
    if origin.tables[table.name].is_clause:
        tests = " and ".join(map(" ".join, zip(table.inputs, row.cells, strict=True)))
        return f"clause {table.name}: when {tests or 'always'} then {row.outputs[0]}"
    return f"{f'table {table.name} ' * name_table}row {number}: {row.text}"


def _set_note(definitions: DefinitionSet, origin: Origin) -> str:
    outputs = " | ".join(column.name for column in definitions.outputs)
    first, *others = definitions.tables
    if others or origin.tables[first.name].is_clause:
        return f"the rows that define {outputs}, in order of precedence"
    return f"table {first.name}: | {' | '.join([*first.inputs, '-> ' + outputs])} |"
