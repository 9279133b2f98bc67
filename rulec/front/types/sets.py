"""Adds a checked table to the core, in the set of those that define the same names."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from rulec.core.expressions import Ref
from rulec.core.names import written_name
from rulec.core.tables import Column, DefinitionSet, Table
from rulec.front.context.scope import Scope, unrounded
from rulec.front.desugar.answers import Answers, add_set
from rulec.front.desugar.expansion import Expansion
from rulec.front.syntax import tree
from rulec.front.types.cells import is_direct, is_expanded
from rulec.front.types.expressions import value_named
from rulec.front.types.table_formulas import Expander, OutputColumn


class OpenSets:
    """A set's output cells are expanded only once its last table is known."""

    def __init__(self, file: tree.File) -> None:
        self.answers: dict[str, list[Answers]] = {}  # by each set's first column
        self.tables_to_come = Counter(c.name.text for t in file.tables for c in t.grid.outputs)


def add_to_set(
    scope: Scope, sets: OpenSets, written: tree.Tabular, table: Table, outputs: list[OutputColumn]
) -> None:
    text, first = scope.origin.tables[table.name], outputs[0].core.name
    expander, as_read = Expander(scope, written, table, outputs), table
    if text.policy != table.policy:
        expander.add_parts(expander.with_core_tests(), text.policy)
    else:
        if first not in sets.answers:
            spans = (column.name.span for column in written.grid.outputs)
            sets.answers[first] = [
                Answers(Expansion(scope, table.name, text.alias, span), output.core)
                for span, output in zip(spans, outputs, strict=True)
            ]
        answers = sets.answers[first]
        if _needs_expanding(scope, written, table, outputs):
            table = expander.with_core_answers(expander.with_core_tests(), answers)
        earlier = scope.items.get(first)
        tables = (*earlier.tables, table) if isinstance(earlier, DefinitionSet) else (table,)
        if sets.tables_to_come[first] > 0:
            scope.add_item(DefinitionSet(tables, tuple(output.core for output in outputs)))
        else:
            add_set(tables, answers)
            _check_applied_readers(scope, answers[0])
        if any(each.needs_cases for each in answers):
            _note_as_read(scope, tables[:-1], outputs)
        elif table is as_read:
            return
    columns = tuple(
        Column(o.core.name, o.written_as if text.graduated else o.core.type) for o in outputs
    )
    whole = DefinitionSet((as_read,), columns)
    scope.origin.tables[table.name] = replace(
        text, as_read=whole, formulas=expander.formulas, limits=expander.limits
    )


def _note_as_read(scope: Scope, tables: Sequence[Table], outputs: list[OutputColumn]) -> None:
    """The earlier tables of a set that now gives case numbers."""
    for table in tables:
        if not (text := scope.origin.table(table.name)).as_read:
            whole = DefinitionSet((table,), tuple(output.core for output in outputs))
            scope.origin.tables[written_name(table.name)] = replace(text, as_read=whole)


def _check_applied_readers(scope: Scope, answers: Answers) -> None:
    """An applied rule has been expanded already, without knowing of a quotient."""
    if answers.quotient and ":" in answers.column.name:
        raise unrounded(answers.expansion.span)


def _needs_expanding(
    scope: Scope, written: tree.Tabular, table: Table, outputs: list[OutputColumn]
) -> bool:
    for at, name in enumerate(table.inputs):
        tested, cells = value_named(scope, name), written.grid.distinct_cells(at)
        if tested.divisor or any(is_expanded(scope, tested.type, cell) for cell in cells):
            return True
    return not all(
        is_direct(scope, cell.name, output.written_as)
        for at, output in enumerate(outputs)
        for cell in (row.outputs[at] for row in table.rows)
        if isinstance(cell, Ref)
    )
