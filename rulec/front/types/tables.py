"""Checks tables and clauses, and joins them into definition sets."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from rulec.core.rule import Rounding
from rulec.core.tables import Column, DefinitionSet, Override, Row, Table
from rulec.core.types import Type
from rulec.front.resolve import unknown
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Abandoned, Fault
from rulec.front.syntax.lexer import Token
from rulec.front.syntax.suggestions import nearest
from rulec.front.types.cells import input_cell, output_cell
from rulec.front.types.citations import cited
from rulec.front.types.compatibility import alike, flagged, mismatch, resolve_type
from rulec.front.types.scope import Scope
from rulec.origin.spans import TableSpans
from rulec.origin.written import WrittenRow, WrittenTable
from rulec.report.finding import Span, say

_Convert = Callable[[tree.Cell], Any]


class _OutputColumn(NamedTuple):
    core: Column
    declared: Type  # what later items read
    written_as: Type  # what this table's cells must be
    rounding: Rounding | None = None


class _RowSpans(Mapping[int, Span]):
    """Few rows are ever pointed at, so their spans are worked out on demand."""

    def __init__(self, rows: Sequence[tree.Row]) -> None:
        self._rows = rows

    def __getitem__(self, number: int) -> Span:
        if not 1 <= number <= len(self._rows):
            raise KeyError(number)
        return self._rows[number - 1].span

    def __iter__(self) -> Iterator[int]:
        return iter(range(1, len(self._rows) + 1))

    def __len__(self) -> int:
        return len(self._rows)


def add_table(scope: Scope, written: tree.Table | tree.Clause) -> None:
    """Each part is checked whatever became of the others; any fault drops the whole set."""
    names = tuple(column.name.text for column in written.outputs)
    attempt = partial(scope.attempt, names)
    outputs = [attempt(_output_column, scope, column) for column in written.outputs]
    converters: list[_Convert | None] = []
    for heading in written.headings:
        type_ = attempt(scope.read, heading)
        converters.append(partial(input_cell, scope, type_=type_) if type_ else None)
    converters += [
        output
        and partial(
            output_cell,
            scope,
            heading=column.name.span,
            type_=output.written_as,
            rounding=output.rounding,
        )
        for column, output in zip(written.outputs, outputs, strict=True)
    ]
    rows = attempt(_rows, scope, written, converters)
    overrides = [attempt(_override, scope, word, names) for word in written.overrides]
    attempt(_declare_table, scope, written, names)
    for column, output in zip(written.outputs, outputs, strict=True):
        attempt(_declare_column, scope, written, column.name, output)
    if rows is not None and scope.broken.isdisjoint(names):
        table = _table(written, rows, tuple(filter(None, overrides)))
        columns = tuple(output.core for output in outputs if output)
        flags = tuple("" if o.declared.tax else o.written_as.tax for o in outputs if o)
        scope.origin.tables[table.name] = _written_table(written, flags)
        earlier = scope.items.get(names[0])
        members = earlier.tables if isinstance(earlier, DefinitionSet) else ()
        columns = earlier.outputs if isinstance(earlier, DefinitionSet) else columns
        scope.add_item(DefinitionSet((*members, table), columns))


def _table(
    written: tree.Table | tree.Clause, rows: tuple[Row, ...], overrides: tuple[Override, ...]
) -> Table:
    inputs = tuple(heading.text for heading in written.headings)
    policy = written.policy if isinstance(written, tree.Table) else None
    table = Table(written.name.text, inputs, rows, overrides=overrides)
    return replace(table, policy=policy.text) if policy else table


def _written_table(table: tree.Table | tree.Clause, flags: tuple[str, ...]) -> WrittenTable:
    if isinstance(table, tree.Clause):
        cells = tuple(condition.cell.text for condition in table.conditions)
        rows = {1: WrittenRow(cells, (table.then.text,))}
    else:
        width = len(table.grid.inputs)
        rows = {number: _written_row(row, width) for number, row in enumerate(table.grid.rows, 1)}
    is_clause = isinstance(table, tree.Clause)
    return WrittenTable(table.name.alias, rows, is_clause, "", cited(table.citation), flags)


def _written_row(row: tree.Row, width: int) -> WrittenRow:
    texts = tuple([cell.text for cell in row.cells])
    label = row.label.text if row.label else ""
    return WrittenRow(texts[:width], texts[width:], label, cited(row.citation))


def _output_column(scope: Scope, column: tree.Column) -> _OutputColumn:
    name = column.name
    stated = column.type and resolve_type(scope, column.type)
    if name.text in scope.outputs:
        if (output := scope.outputs[name.text]) is None:
            raise Abandoned
        core = Column(name.text, output.core.type)
        known, rounding = output.type, output.core.rounding
    elif earlier := scope.values.get(name.text):
        if earlier.kind != "column" or earlier.type is None:
            raise Abandoned  # declaring the column reports a name that is taken
        core, known, rounding = Column(name.text, earlier.type), earlier.type, None
    elif stated and ":" not in name.text:
        return _OutputColumn(Column(name.text, stated), stated, stated)
    else:
        raise _unknown_column(scope, name)
    if not (column.type and stated):
        return _OutputColumn(core, known, known, rounding)
    if not alike(stated, known):
        raise mismatch(stated, known, column.type.span)
    written_as = replace(flagged(known, stated), step=known.step or stated.step)
    return _OutputColumn(core, known, written_as, rounding)


def _unknown_column(scope: Scope, name: tree.Name) -> Fault:
    columns = [known for known, value in scope.values.items() if value.kind == "column"]
    label = say("`{name}` is not an output or an earlier table's column", name=name.text)
    note = say("A new column states its type, as in `-> fee : money[EUR]`, with spaces around `:`.")
    return Fault("E012", name.span, label, *nearest(name.text, [*scope.outputs, *columns]), note)


def _rows(
    scope: Scope, written: tree.Table | tree.Clause, converters: list[_Convert | None]
) -> tuple[Row, ...]:
    width = len(converters) - len(written.outputs)
    if isinstance(written, tree.Clause):
        cells = _clause_cells(scope, written, converters)
        return (Row(1, cells[:width], cells[width:]),)
    rows = written.grid.rows
    columns = [convert_column(scope, rows, i, convert) for i, convert in enumerate(converters)]
    if None in columns:
        raise Abandoned
    lines = enumerate(zip(*columns, strict=True), 1)
    return tuple(Row(number, cells[:width], cells[width:]) for number, cells in lines)


def convert_column(
    scope: Scope, rows: Sequence[tree.Row], index: int, convert: _Convert | None
) -> Any:
    """A list of the column's cells, or None after a fault. Equal cells are converted once, and
    their fault is reported once.
    """
    if convert is None:
        return None
    known: dict[str, Any] = {}
    for row in rows:
        cell = row.cells[index]
        if cell.text not in known:
            known[cell.text] = None
            try:
                known[cell.text] = convert(cell)
            except Fault as fault:
                scope.findings.report(fault.within(row.cell_span(index)))
            except Abandoned:
                continue
    if any(cell is None for cell in known.values()):
        return None
    return [known[row.cells[index].text] for row in rows]


def _clause_cells(
    scope: Scope, clause: tree.Clause, converters: list[_Convert | None]
) -> tuple[Any, ...]:
    cells = tuple(
        convert and scope.attempt((), convert, cell)
        for convert, cell in zip(converters, clause.cells, strict=True)
    )
    if None in cells:
        raise Abandoned
    return cells


def _override(scope: Scope, word: Token, outputs: tuple[str, ...]) -> Override:
    override = table_or_row(scope, word)
    if (theirs := scope.tables.get(override.table)) is None:  # `except` took all of its rows
        raise unknown.table_or_row(word, {}, 0)
    if len(theirs) > 1 or len(outputs) > 1:
        if not set(theirs).isdisjoint(outputs):
            raise Abandoned  # declaring the column that they share reports it
        raise _wide_table(word.span)
    if theirs != outputs:
        label = say("this defines `{theirs}`, not `{ours}`", theirs=theirs[0], ours=outputs[0])
        raise Fault("E036", word.span, label)
    return override


def table_or_row(scope: Scope, word: Token) -> Override:
    """What `TABLE` or `TABLE:LABEL` names."""
    if row := scope.names.symbol(word).row:
        return Override(word.text.rpartition(":")[0], row)
    return Override(word.text)


def _wide_table(span: Span) -> Fault:
    note = say("Split the wider table into one table for each output column.")
    label = say("tables that share an output or a precedence must have one output column each")
    return Fault("E045", span, label, note)


def _declare_table(
    scope: Scope, written: tree.Table | tree.Clause, outputs: tuple[str, ...]
) -> None:
    name = written.name
    scope.names.symbol(name)
    scope.tables[name.text] = outputs
    columns = tuple(heading.span for heading in written.headings)
    overrides = tuple(word.span for word in written.overrides)
    if isinstance(written, tree.Clause):
        spans = TableSpans(name.span, {1: written.when}, columns, None, overrides)
        scope.spans.tables[name.text] = spans
        return
    policy = written.policy.span if written.policy else None
    rows = written.grid.rows
    scope.spans.tables[name.text] = TableSpans(
        name.span, _RowSpans(rows), columns, policy, overrides
    )
    for row in rows:
        if row.label:
            scope.attempt(outputs, scope.names.symbol, row.label)


def _declare_column(
    scope: Scope, written: tree.Table | tree.Clause, name: tree.Name, column: _OutputColumn | None
) -> None:
    scope.names.symbol(name)
    is_wide = len(written.outputs) > 1
    if (earlier := scope.values.get(name.text)) is None:
        value = scope.declare(name, "column")
        value.type, value.has_siblings = column.declared if column else None, is_wide
    elif is_wide or earlier.has_siblings:
        raise _wide_table(name.span).also(scope.spans.values[name.text], say("also defined here"))
