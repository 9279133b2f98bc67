"""Checks tables and clauses."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from msgspec.structs import replace

from rulec.core.spelling import spell_type
from rulec.core.tables import Column, Override, Row, Table
from rulec.core.types import Type
from rulec.front.context.compatibility import alike, flagged, flags_clash, mismatch
from rulec.front.context.conversion import converts
from rulec.front.context.scope import Scope
from rulec.front.resolve import unknown
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Abandoned, Fault, nearest
from rulec.front.syntax.lexer import Token
from rulec.front.types.bands import price_type, sliced_column
from rulec.front.types.cells import input_cell, output_cell
from rulec.front.types.declarations import cited
from rulec.front.types.lints import lost_percent_signs
from rulec.front.types.sets import OpenSets, add_to_set
from rulec.front.types.table_formulas import OutputColumn
from rulec.front.types.written_types import resolve_type
from rulec.origin.spans import TableSpans
from rulec.origin.written import Policy, WrittenRow, WrittenTable
from rulec.report.finding import Span, say

T = TypeVar("T")


def add_table(scope: Scope, sets: OpenSets, written: tree.Tabular) -> None:
    """Each part is checked whatever became of the others; any fault drops the whole set."""
    grid = written.grid
    names = tuple(column.name.text for column in grid.outputs)
    attempt = partial(scope.attempt, names)
    policy: Any = written.policy.text if written.policy else "unique"
    fires_one = policy in ("unique", "first")
    sliced = attempt(sliced_column, scope, written) if written.graduated else None
    outputs = [attempt(_output_column, scope, column) for column in grid.outputs]
    types = [attempt(scope.read_exact, column.name) for column in grid.inputs]
    of_bands = None if sliced is None else types[sliced]
    cells = [
        output and attempt(_under_policy, scope, policy, of_bands, column, output)
        for column, output in zip(grid.outputs, outputs, strict=True)
    ]
    rows = attempt(_rows, scope, grid, types, cells)
    overrides = [attempt(_override, scope, word, names, fires_one) for word in written.overrides]
    attempt(_declare_table, scope, written, names)
    for column, output in zip(grid.outputs, outputs, strict=True):
        attempt(_declare_column, scope, column.name, output, len(names) > 1, not fires_one)
    sets.tables_to_come.subtract(names)
    if rows is None or not scope.broken.isdisjoint(names):
        return
    inputs = tuple(column.name.text for column in grid.inputs)
    kept = tuple(filter(None, overrides))
    table = Table(written.name.text, inputs, rows, policy if fires_one else "unique", kept)
    flags = tuple("" if o.declared.tax else o.written_as.tax for o in outputs if o)
    scope.origin.tables[table.name] = _written_table(written, policy, flags)
    scope.origin.items.append(("table", table.name))
    for fault in lost_percent_signs(grid, [*types, *(each and each.written_as for each in cells)]):
        scope.findings.report(fault)
    attempt(add_to_set, scope, sets, written, table, list(filter(None, cells)))


def _written_table(table: tree.Tabular, policy: Policy, flags: tuple[str, ...]) -> WrittenTable:
    width, rows = len(table.grid.inputs), {}
    for number, row in enumerate(table.grid.rows, 1):
        texts = tuple([cell.text for cell in row.cells])
        label = row.label.text if row.label else ""
        rows[number] = WrittenRow(texts[:width], texts[width:], label, cited(row.citation))
    is_clause, sliced = (
        isinstance(table, tree.Clause),
        table.graduated.text if table.graduated else "",
    )
    return WrittenTable(
        table.name.alias, rows, is_clause, "", cited(table.citation), flags, policy, sliced
    )


def _under_policy(
    scope: Scope, policy: Policy, sliced: Type | None, column: tree.Column, output: OutputColumn
) -> OutputColumn:
    """With the type that the column's cells have under the policy."""
    type_, span = output.written_as, (column.type or column.name).span
    if type_.is_list != (policy == "collect"):
        label = say("a `collect` table gives lists, and only it does")
        wanted = replace(type_, is_list=not type_.is_list, optional=False)
        raise Fault(
            "E103", span, label, say("Its type would be `{type}`.", type=spell_type(wanted))
        )
    if policy in ("unique", "first"):
        return output
    adds = type_.is_numeric and type_.kind not in ("temperature", "sound")
    if policy != "collect" and not (scope.has_order(type_) if policy in ("min", "max") else adds):
        label = say("`{policy}` does not apply to `{type}`", policy=policy, type=spell_type(type_))
        raise Fault("E103", span, label)
    if policy != "graduated":
        return output._replace(written_as=replace(type_, optional=False, is_list=False))
    if sliced is None:
        raise Abandoned
    if flags_clash(type_, sliced):
        raise mismatch(sliced, type_, span)
    return output._replace(written_as=price_type(scope, type_, sliced), rounding=None)


def _output_column(scope: Scope, column: tree.Column) -> OutputColumn:
    name = column.name
    stated = column.type and resolve_type(scope, column.type, may_be_list=True)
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
        return OutputColumn(Column(name.text, stated), stated, stated)
    else:
        raise _unknown_column(scope, name)
    if not (column.type and stated):
        return OutputColumn(core, known, known, rounding)
    if converts(stated, known, scope.units):  # each cell converts anyway
        stated = replace(stated, kind=known.kind, unit=known.unit, step=known.step)
    if not alike(stated, known):
        raise mismatch(stated, known, column.type.span)
    written_as = replace(flagged(known, stated), step=known.step or stated.step)
    return OutputColumn(core, known, written_as, rounding)


def _unknown_column(scope: Scope, name: tree.Name) -> Fault:
    columns = [known for known, value in scope.values.items() if value.kind == "column"]
    label = say("`{name}` is not an output or an earlier table's column", name=name.text)
    note = say("A new column states its type, as in `-> fee : money[EUR]`, with spaces around `:`.")
    return Fault("E012", name.span, label, *nearest(name.text, [*scope.outputs, *columns]), note)


def _rows(
    scope: Scope, grid: tree.Grid, types: list[Type | None], outputs: list[OutputColumn | None]
) -> tuple[Row, ...]:
    """A column whose heading has a fault is given as None."""
    if grid.has_faults:
        raise Abandoned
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


def _override(scope: Scope, word: Token, outputs: tuple[str, ...], fires_one: bool) -> Override:
    override = table_or_row(scope, word)
    if not fires_one:
        raise _not_alone(word.span)
    if (theirs := scope.tables.get(override.table)) is None:  # `except` took all of its rows
        raise unknown.table_or_row(word, {}, 0)
    if len(theirs) > 1 or len(outputs) > 1:
        if not set(theirs).isdisjoint(outputs):
            raise Abandoned  # declaring the column that they share reports it
        raise _wide_table(word.span)
    if theirs != outputs:
        label = say("this defines `{theirs}`, not `{ours}`", theirs=theirs[0], ours=outputs[0])
        raise Fault(
            "E036",
            word.span,
            label,
            say("Name a table that defines the same value, or remove this."),
        )
    return override


def table_or_row(scope: Scope, word: Token) -> Override:
    """What `TABLE` or `TABLE:LABEL` names."""
    if row := scope.names.symbol(word).row:
        return Override(word.text.rpartition(":")[0], row)
    return Override(word.text)


def _not_alone(span: Span) -> Fault:
    label = say("a table in which several rows fire defines its names alone")
    return Fault(
        "E045", span, label, say("Give it a name of its own, and combine the two in a `define`.")
    )


def _wide_table(span: Span) -> Fault:
    note = say("Split the wider table into one table for each output column.")
    label = say("tables that share an output or a precedence must have one output column each")
    return Fault("E045", span, label, note)


def _declare_table(scope: Scope, written: tree.Tabular, outputs: tuple[str, ...]) -> None:
    name, grid = written.name, written.grid
    scope.names.symbol(name)
    scope.tables[name.text] = outputs
    scope.spans.lines[name.text] = name.span.line, grid.last_line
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
    scope: Scope, name: tree.Name, column: OutputColumn | None, is_wide: bool, is_alone: bool
) -> None:
    scope.names.symbol(name)
    if (earlier := scope.values.get(name.text)) is None:
        value = scope.declare(name, "column")
        value.type, value.has_siblings = column.declared if column else None, is_wide
        value.stands_alone = is_alone
    elif is_alone or earlier.stands_alone:
        raise _not_alone(name.span).also(scope.spans.values[name.text], say("also defined here"))
    elif is_wide or earlier.has_siblings:
        raise _wide_table(name.span).also(scope.spans.values[name.text], say("also defined here"))
