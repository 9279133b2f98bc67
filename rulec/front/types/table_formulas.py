"""Checks the formulas in a table's cells, and hands a table that needs it to be expanded."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace as changed
from fractions import Fraction
from typing import NamedTuple

from msgspec.structs import replace

from rulec.core.expressions import Literal, Number, Order, Ref
from rulec.core.rule import Rounding
from rulec.core.tables import (
    Anything,
    Bound,
    Bounds,
    Cell,
    Column,
    Members,
    OutputCell,
    Prefixes,
    Row,
    Table,
)
from rulec.core.types import Type
from rulec.evaluate import accepts
from rulec.front.context.compatibility import alike, mismatch
from rulec.front.context.conversion import (
    Typed,
    in_one_unit,
    plain,
)
from rulec.front.context.scope import Scope
from rulec.front.context.terms import compare
from rulec.front.desugar import graduated, input_cells, policies
from rulec.front.desugar.answers import Answers
from rulec.front.desugar.expansion import Expansion
from rulec.front.desugar.optionals import present
from rulec.front.resolve.items import formula_in
from rulec.front.resolve.symbols import formulas_under
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault
from rulec.front.types.bands import sliced_column
from rulec.front.types.cells import any_present, computed_limits, is_direct, is_expanded
from rulec.front.types.expressions import Typer, value_named
from rulec.origin.formulas import Formula


class OutputColumn(NamedTuple):
    core: Column
    declared: Type  # what later items read
    written_as: Type  # what this table's cells must be
    rounding: Rounding | None = None


class Expander:
    """Of one table, whose rows are as `WrittenTable.as_read` has them."""

    def __init__(
        self, scope: Scope, written: tree.Tabular, table: Table, outputs: Sequence[OutputColumn]
    ) -> None:
        self._scope, self._written, self._outputs = scope, written, outputs
        self._grid = written.grid
        self._as_read = table
        self._expansion = Expansion(scope, table.name, written.name.alias, written.name.span)
        self.formulas: dict[str, tuple[Formula, ...]] = {}
        self.limits: dict[str, tuple[Order, ...]] = {}

    def with_core_tests(self) -> Table:
        """The table with only such input cells as the core has."""
        table, scope = self._as_read, self._scope
        known: dict[tuple[object, ...], dict[str, Cell]] = {}
        added: list[dict[str, Cell]] = []
        rows = []
        for row in table.rows:
            cells, further = list(row.cells), dict[str, Cell]()
            for at, cell in enumerate(row.cells):
                written = self._grid.rows[row.number - 1].cells[at]
                type_ = value_named(scope, table.inputs[at]).type
                if not is_expanded(scope, type_, written):
                    continue
                if (key := (at, written.text, self._present(row))) not in known:
                    with self._in_cell(row, at) as typer:
                        known[key] = self._further_tests(typer, table.inputs[at], written, cell)
                for name, test in known[key].items():
                    further[name] = _both(further.get(name), test)
                cells[at] = any_present(type_) if isinstance(cell, Prefixes) else cell
            rows.append(cells)
            added.append(further)
        extra = list(dict.fromkeys(name for further in added for name in further))
        inputs = [
            self._tested(at, [cells[at] for cells in rows]) for at in range(len(table.inputs))
        ]
        whole = (
            replace(row, cells=(*cells, *(further.get(name, Anything()) for name in extra)))
            for row, cells, further in zip(table.rows, rows, added, strict=True)
        )
        spans = scope.spans.tables[table.name]
        headings = (*spans.columns, *(scope.spans.values[name] for name in extra))
        scope.spans.tables[table.name] = replace(spans, columns=headings)
        return replace(table, inputs=(*inputs, *extra), rows=tuple(whole))

    def _tested(self, at: int, cells: list[Cell]) -> str:
        name = self._as_read.inputs[at]
        value, declared = value_named(self._scope, name), self._scope.values[name].type
        if not (value.divisor and declared):
            return name
        expansion = self._expansion.at(self._grid.inputs[at].name.span)
        return input_cells.stand_in(expansion, name, value, declared, cells)

    def _further_tests(
        self, typer: Typer, name: str, written: tree.Cell, cell: Cell
    ) -> dict[str, Cell]:
        value = present(self._scope, value_named(self._scope, name))
        if isinstance(cell, Prefixes):
            return dict([input_cells.leading_digits(typer.expansion, name, value, cell.prefixes)])
        further: dict[str, Cell] = {}
        limits = computed_limits(self._scope, value.type, written)
        for limit in limits:
            end = typer.typed(limit.formula, value.type)
            ours, theirs = in_one_unit(value, end, self._scope.units)
            if not alike(ours.type, theirs.type):
                raise mismatch(end.type, value.type, limit.formula.span)
            column = input_cells.difference(typer.expansion, name, ours, theirs)
            further[column] = _both(further.get(column), Bounds((Bound(limit.op, Fraction(0)),)))
        self.formulas[written.text] = tuple(typer.formula(limit.formula) for limit in limits)
        self.limits[written.text] = tuple(limit.op for limit in limits)
        return further

    def _present(self, row: Row) -> frozenset[str]:
        """The optional values that a row's own cells need to be present."""
        pairs = zip(self._as_read.inputs, self._as_read.rows[row.number - 1].cells, strict=True)
        optional = ((n, cell) for n, cell in pairs if value_named(self._scope, n).type.optional)
        return frozenset(name for name, cell in optional if not accepts(cell, None))

    @contextmanager
    def _in_cell(self, row: Row, at: int) -> Iterator[Typer]:
        written, heading = self._grid.rows[row.number - 1], self._grid.columns[at].name.span
        cell = written.cells[at]
        if cell.limits or formula_in(self._scope.names, cell):
            heading = formulas_under(heading)
        try:
            yield Typer(self._expansion.at(written.cell_span(at)), heading, self._present(row))
        except Fault as fault:
            raise written.locate(fault, at) from None

    def answer(
        self,
        row: Row,
        index: int,
        answers: Answers,
        finish: Callable[[Expansion, Typed], Typed] = policies.unchanged,
    ) -> OutputCell:
        """A row's cell in an output column, for the core."""
        at = len(self._grid.inputs) + index
        cell = self._grid.rows[row.number - 1].cells[at]
        read, wanted = (
            self._as_read.rows[row.number - 1].outputs[index],
            self._outputs[index].written_as,
        )
        is_read = not isinstance(read, Ref) or is_direct(self._scope, read.name, wanted)
        if is_read and finish is policies.unchanged:
            return read
        with self._in_cell(row, at) as typer:

            def compute(expansion: Expansion) -> Typed:
                if not isinstance(read, Ref):
                    scale = read.value.denominator if isinstance(read, Number) else 1
                    return finish(
                        expansion, Typed(Literal(read, plain(wanted), scale), plain(wanted))
                    )
                formula = cell.formula or cell.values[0]
                found = changed(typer, expansion=expansion).typed_as(formula, wanted)
                self.formulas[cell.text] = (typer.formula(formula),)
                return finish(expansion, found)

            return answers.cell(typer.expansion, compute)

    def with_core_answers(self, table: Table, answers: Sequence[Answers]) -> Table:
        known: dict[tuple[object, ...], OutputCell] = {}

        def cell(row: Row, index: int) -> OutputCell:
            if not isinstance(read := row.outputs[index], Ref):
                return read
            if (key := (index, read, self._present(row))) not in known:
                known[key] = self.answer(row, index, answers[index])
            return known[key]

        indices = range(len(answers))
        rows = (replace(row, outputs=tuple(cell(row, n) for n in indices)) for row in table.rows)
        return replace(table, rows=tuple(rows))

    def add_parts(self, table: Table, policy: str) -> None:
        """For a policy under which several rows fire."""
        columns = tuple(output.core for output in self._outputs)
        read = policies.Read(self._expansion, table, columns, self.answer)
        if policy == "sum":
            policies.add_sum(read)
        elif policy == "collect":
            policies.add_collect(read)
        elif policy == "graduated":
            self._add_graduated(read)
        else:
            policies.add_extreme(read, "min" if policy == "min" else "max")

    def _add_graduated(self, read: policies.Read) -> None:
        scope, at = self._scope, sliced_column(self._scope, self._written)
        name = self._as_read.inputs[at]
        value = value_named(scope, name)
        extent = scope.extent(value.expression)
        assert self._written.graduated
        expansion = self._expansion.at(self._written.graduated.span)
        expansion.oblige(compare(value.bare, ">=", 0), "E211", Ref(name))
        step = Fraction(1, extent.scale) if extent and not value.divisor else None
        graduated.add_graduated(
            read, at, value, value.type.wire_step if scope.is_whole(name) else step
        )


def _both(earlier: Cell | None, later: Cell) -> Cell:
    """Two tests of one internal column."""
    if isinstance(earlier, Bounds) and isinstance(later, Bounds):
        return Bounds(earlier.bounds + later.bounds)
    if isinstance(earlier, Members) and isinstance(later, Members):
        return Members(tuple(member for member in earlier.members if member in later.members))
    return later
