"""Reads examples and scenarios, and the sequences that they name."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, TypeAlias

from msgspec.structs import replace

from rulec.core.expressions import Constant
from rulec.core.rule import Example, Machine, Scenario
from rulec.core.spelling import spell_value
from rulec.core.types import Type
from rulec.front.context.compatibility import alike, mismatch
from rulec.front.context.scope import Scope, only_once
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Abandoned, Fault, duplicate, listed
from rulec.front.syntax.grids import ragged_row
from rulec.front.types.cells import constant
from rulec.front.types.tables import convert_column
from rulec.front.types.written_types import resolve_type
from rulec.report.finding import Fix, Prose, Span, say

_Record: TypeAlias = dict[str, Constant]
_Types: TypeAlias = Mapping[str, Type | None]


class Calls:
    """Reads the calls that a file writes out. A row with a fault is left out."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        file = scope.file
        self._lists = {each.name.text: self._types_of(each.fields) for each in file.elements}
        self._inputs = self._types_of(file.inputs)
        self._outputs = {
            name: output and replace(output.type, is_list=output.is_list)
            for name, output in scope.outputs.items()
        }
        self._sequences: dict[str, tuple[str, tuple[_Record, ...]] | None] = {}  # with its list
        for sequence in file.sequences:
            with scope.findings.caught():
                scope.names.symbol(sequence.name)
                self._sequences[sequence.name.text] = None
                self._sequences[sequence.name.text] = self._sequence(sequence)

    def examples(self) -> tuple[Example, ...]:
        scope = self._scope
        found = [scope.attempt((), self._calls, grid) for grid in scope.file.examples]
        calls = [call for section in found for call in section or ()]
        scope.spans.examples = [span for _, span in calls]
        return tuple(example for example, _ in calls)

    def scenarios(self, machine: Machine | None) -> tuple[Scenario, ...]:
        scenarios = []
        for written in self._scope.file.scenarios:
            with self._scope.findings.caught():
                self._scope.names.symbol(written.name)
                calls = self._scenario(written, machine)
                scenarios.append(Scenario(written.name.text, tuple(call for call, _ in calls)))
                self._scope.spans.scenarios.append([span for _, span in calls])
        return tuple(scenarios)

    def _types_of(self, declared: Sequence[tree.Input]) -> _Types:
        values = self._scope.values
        return {given.name.text: values[given.name.text].type for given in declared}

    def _sequence(self, sequence: tree.NamedGrid) -> tuple[str, tuple[_Record, ...]]:
        """It is of the list whose fields head most of its columns."""
        if not self._lists:
            raise Fault("E026", sequence.name.span, say("this rule has no `elements`"))
        grid, headings = sequence.grid, {column.name.text for column in sequence.grid.inputs}
        over, fields = max(self._lists.items(), key=lambda pair: len(headings & pair[1].keys()))
        for word in (column.name for column in grid.inputs if column.name.text not in fields):
            self._scope.names.symbol(word)
            raise Fault("E026", word.span, say("this is not a field of `{list}`", list=over))
        records = self._records(grid.rows, dict(enumerate(grid.inputs)), fields, "field")
        if missing := [name for name in fields if name not in headings]:
            raise Fault("E026", grid.header.span, _no_column_for(missing))
        return over, tuple(records)

    def _scenario(
        self, written: tree.NamedGrid, machine: Machine | None
    ) -> list[tuple[Example, Span]]:
        grid = written.grid
        if not self._scope.file.machines:
            raise Fault("E055", written.name.span, say("a scenario needs a `machine`"))
        if not grid.rows:
            raise Fault("E055", written.name.span, say("a scenario needs at least one row"))
        if machine is None:
            raise Abandoned
        headings = {column.name.text: column.name.span for column in grid.inputs}
        if machine.carry_in in headings:
            note = say("It starts at `initial`, and is then the previous row's answer.")
            label = say("the carried input has no column")
            raise Fault("E055", headings[machine.carry_in], label, note)
        wanted = [name for name in (*self._inputs, *self._lists) if name != machine.carry_in]
        if missing := [name for name in wanted if name not in headings]:
            raise Fault("E055", grid.header.span, _no_column_for(missing))
        calls = self._calls(grid)
        if len(calls) < len(grid.rows):
            raise Abandoned
        _check_held(machine, calls)
        return calls

    def _calls(self, grid: tree.Grid) -> list[tuple[Example, Span]]:
        if not self._has_every_column(grid):
            raise Abandoned
        rows = [row for row in grid.rows if self._is_whole(row, grid)]
        columns = dict(enumerate(grid.inputs))
        lists: dict[str, int] = {}
        for index, word in [
            (at, x.name) for at, x in columns.items() if x.name.text in self._lists
        ]:
            if (first := lists.setdefault(word.text, index)) != index:
                raise duplicate(word.text, word.span, grid.inputs[first].name.span)
            del columns[index]
        attempt = partial(self._scope.attempt, (), self._records, rows)
        inputs = attempt(columns, self._inputs, "input")
        expected = attempt(dict(enumerate(grid.outputs, len(grid.inputs))), self._outputs, "output")
        if inputs is None or expected is None:
            raise Abandoned
        calls = []
        for row, given, answer in zip(rows, inputs, expected, strict=True):
            with self._scope.example_findings.caught():
                elements = {name: self._named_sequence(grid, row, at) for name, at in lists.items()}
                calls.append((Example(given, answer, elements), row.span))
        return calls

    def _has_every_column(self, grid: tree.Grid) -> bool:
        faults = []
        expected = {column.name.text for column in grid.outputs}
        missing = [name for name in self._outputs if name not in expected]
        # An unknown heading is reported by itself: it is most likely the missing one, mistyped.
        if missing and expected <= {"", *self._outputs}:
            fix = Fix("add_expected", self._completed(grid, missing))
            note = say("The expected outputs come after `->`.")
            faults.append(Fault("E111", grid.header.span, _no_column_for(missing), note, fix=fix))
        headings = {column.name.text for column in grid.inputs}
        if unlisted := [name for name in self._lists if name not in headings]:
            note = say("Each cell of that column names a `sequence`.")
            faults.append(Fault("E025", grid.header.span, _no_column_for(unlisted), note))
        blank = [column.name.span for column in grid.columns if not column.name.text]
        faults = faults or [Fault("E008", span, say("this heading is blank")) for span in blank]
        for fault in faults:
            self._scope.example_findings.report(fault)
        return not faults

    def _is_whole(self, row: tree.Row, grid: tree.Grid) -> bool:
        if not row.ragged:
            return True
        cells, width = row.written(), len(grid.inputs) + len(grid.outputs)
        fault = ragged_row(row.line, width)
        if len(grid.inputs) <= len(cells) < width and row.line.text.endswith("|"):
            names = [column.name.text for column in grid.outputs[len(cells) - width :]]
            fix = Fix("add_expected", _row_text(cells + [self._placeholder(n) for n in names]))
            label = say("this row expects nothing for {names}", names=listed(names))
            fault = Fault("E111", row.span, label, fix=fix)
        self._scope.example_findings.report(fault)
        return False

    def _completed(self, grid: tree.Grid, missing: list[str]) -> str:
        """The grid with a column for each missing output."""
        inputs = [column.name.text for column in grid.inputs]
        first_output = next((i for i, name in enumerate(inputs) if name in missing), len(inputs))
        names = [*inputs, *(column.name.text for column in grid.outputs)]
        unplaced = iter([name for name in missing if name not in names])
        names = [name or next(unplaced, "") for name in names] + list(unplaced)
        header = [f"-> {name}" if i == first_output else name for i, name in enumerate(names)]
        rows = [row.written() for row in grid.rows]
        rows = [cells + [self._placeholder(n) for n in names[len(cells) :]] for cells in rows]
        return "\n".join(map(_row_text, [header, *rows]))

    def _placeholder(self, name: str) -> str:
        type_ = self._outputs.get(name) or self._inputs.get(name)
        if type_ and type_.is_list:
            return "empty"
        if type_ is None or type_.kind == "bool":
            return "false"
        if type_.kind == "enum":
            return spell_value(self._scope.enums[type_.enum].values[0].name, type_)
        return spell_value(Fraction(0) if type_.is_ordered else "", type_)

    def _records(
        self, rows: Sequence[tree.Row], columns: dict[int, tree.Column], types: _Types, role: str
    ) -> list[dict[str, Any]]:
        """For each row, the values in the given columns, by heading."""
        scope, cells = self._scope, {}
        taken: dict[str, Span] = {}
        for index, column in columns.items():
            with scope.findings.caught():
                only_once(column.name, taken, "E026" if role == "field" else "E034")
                name = scope.names.symbol(column.name).name
                if (type_ := types[name]) is None:
                    raise Abandoned
                if column.type and not alike(
                    stated := resolve_type(scope, column.type, True), type_
                ):
                    raise mismatch(stated, type_, column.type.span)
                convert = partial(_single, scope, type_, role)
                if (values := convert_column(scope, rows, index, convert)) is not None:
                    cells[name] = values
        if len(cells) < len(columns):
            raise Abandoned
        return [{name: values[i] for name, values in cells.items()} for i in range(len(rows))]

    def _named_sequence(self, grid: tree.Grid, row: tree.Row, index: int) -> tuple[_Record, ...]:
        try:
            name = self._scope.names.symbol(row.cells[index], grid.inputs[index].name.span).name
        except Fault as fault:
            raise row.locate(fault, index) from None
        if (sequence := self._sequences[name]) is None:
            raise Abandoned
        if (over := sequence[0]) != grid.inputs[index].name.text:
            label = say("this is a sequence of `{list}`", list=over)
            raise Fault("E027", row.cell_span(index), label)
        return sequence[1]


def _single(
    scope: Scope, type_: Type, role: str, cell: tree.Cell
) -> Constant | tuple[Constant, ...]:
    if type_.is_list:
        items = () if cell.text == "empty" else cell.values
        return tuple(constant(scope, token, replace(type_, is_list=False)) for token in items)
    if cell.single is None:
        code = {"field": "E026", "output": "E014"}.get(role, "E063")
        raise Fault(code, cell.span, say("a call gives one value here, not a test"))
    return constant(scope, cell.single, type_)


def _no_column_for(names: list[str]) -> Prose:
    return say("no column for {names}", names=listed(names))


def _row_text(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _check_held(machine: Machine, calls: list[tuple[Example, Span]]) -> None:
    first, first_span = calls[0]
    for call, span in calls:
        for name in machine.held:
            if call.inputs[name] != first.inputs[name]:
                fault = Fault("E055", span, say("`{name}` is held, but changes here", name=name))
                raise fault.also(first_span, say("the run starts here"))
