"""Checks tables and clauses, and joins them into definition sets."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace

from rulec.core.rule import Rounding
from rulec.core.tables import Column, DefinitionSet, Override, Row, Table
from rulec.core.types import Type
from rulec.front.resolve import unknown
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Abandoned, Fault, nearest
from rulec.front.syntax.lexer import Token
from rulec.front.types.cells import input_cell, output_cell
from rulec.front.types.compatibility import alike, flagged, mismatch, resolve_type
from rulec.front.types.declarations import cited
from rulec.front.types.scope import Scope
from rulec.origin.spans import TableSpans
from rulec.origin.written import WrittenRow, WrittenTable
from rulec.report.finding import Span, say

T = TypeVar("T")


class _OutputColumn(NamedTuple):
    core: Column
    declared: Type  # what later items read
    written_as: Type  # what this table's cells must be
    rounding: Rounding | None = None


def add_table(scope: Scope, written: tree.Tabular) -> None:
    """Each part is checked whatever became of the others; any fault drops the whole set."""
    grid = written.grid
    names = tuple(column.name.text for column in grid.outputs)
    attempt = partial(scope.attempt, names)
    outputs = [attempt(_output_column, scope, column) for column in grid.outputs]
    types = [attempt(scope.read, column.name) for column in grid.inputs]
    rows = attempt(_rows, scope, grid, types, outputs)
    overrides = [attempt(_override, scope, word, names) for word in written.overrides]
    attempt(_declare_table, scope, written, names)
    for column, output in zip(grid.outputs, outputs, strict=True):
        attempt(_declare_column, scope, column.name, output, len(names) > 1)
    if rows is None or not scope.broken.isdisjoint(names):
        return
    inputs = tuple(column.name.text for column in grid.inputs)
    policy: Any = written.policy.text if written.policy else "unique"
    table = Table(written.name.text, inputs, rows, policy, tuple(filter(None, overrides)))
    flags = tuple("" if o.declared.tax else o.written_as.tax for o in outputs if o)
    scope.origin.tables[table.name] = _written_table(written, flags)
    if isinstance(earlier := scope.items.get(names[0]), DefinitionSet):
        scope.add_item(DefinitionSet((*earlier.tables, table), earlier.outputs))
    else:
        scope.add_item(DefinitionSet((table,), tuple(o.core for o in outputs if o)))


def _written_table(table: tree.Tabular, flags: tuple[str, ...]) -> WrittenTable:
    width, rows = len(table.grid.inputs), {}
    for number, row in enumerate(table.grid.rows, 1):
        texts = tuple([cell.text for cell in row.cells])
        label = row.label.text if row.label else ""
        rows[number] = WrittenRow(texts[:width], texts[width:], label, cited(row.citation))
    is_clause = isinstance(table, tree.Clause)
    return WrittenTable(table.name.alias, rows, is_clause, "", cited(table.citation), flags)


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
    scope: Scope, grid: tree.Grid, types: list[Type | None], outputs: list[_OutputColumn | None]
) -> tuple[Row, ...]:
    """A column whose heading has a fault is given as None."""
    width = len(types)
    columns: list[Any] = []
    for at, type_ in enumerate(types):
        if type_:
            whole = scope.is_whole(grid.columns[at].name.text)
            test = partial(input_cell, scope, type_, whole=whole)
            columns.append(convert_column(scope, grid.rows, at, test))
    for at, output in enumerate(outputs, width):
        if output:
            heading = grid.columns[at].name.span
            convert = partial(output_cell, scope, heading, output.written_as, output.rounding)
            columns.append(convert_column(scope, grid.rows, at, convert))
    if None in columns or len(columns) < len(grid.columns):
        raise Abandoned
    lines = enumerate(zip(*columns, strict=True), 1)
    return tuple([Row(number, cells[:width], cells[width:]) for number, cells in lines])


def convert_column(
    scope: Scope, rows: Sequence[tree.Row], index: int, convert: Callable[[tree.Cell], T]
) -> list[T] | None:
    """None after a fault. Equal cells are converted once, and their fault is reported once."""
    texts = [row.cells[index].text for row in rows]
    first_rows = dict(zip(reversed(texts), reversed(rows), strict=True))
    known = {}
    for text in dict.fromkeys(texts):
        try:
            known[text] = convert(first_rows[text].cells[index])
        except Fault as fault:
            scope.findings.report(first_rows[text].locate(fault, index))
        except Abandoned:
            continue
    return [known[text] for text in texts] if len(known) == len(first_rows) else None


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


def _declare_table(scope: Scope, written: tree.Tabular, outputs: tuple[str, ...]) -> None:
    name, grid = written.name, written.grid
    scope.names.symbol(name)
    scope.tables[name.text] = outputs
    scope.spans.tables[name.text] = TableSpans(
        name.span,
        {number: row.span for number, row in enumerate(grid.rows, 1)},
        tuple(column.name.span for column in grid.inputs),
        written.policy.span if written.policy else None,
        tuple(word.span for word in written.overrides),
    )
    for row in grid.rows:
        if row.label:
            scope.attempt(outputs, scope.names.symbol, row.label)


def _declare_column(
    scope: Scope, name: tree.Name, column: _OutputColumn | None, is_wide: bool
) -> None:
    scope.names.symbol(name)
    if (earlier := scope.values.get(name.text)) is None:
        value = scope.declare(name, "column")
        value.type, value.has_siblings = column.declared if column else None, is_wide
    elif is_wide or earlier.has_siblings:
        raise _wide_table(name.span).also(scope.spans.values[name.text], say("also defined here"))
