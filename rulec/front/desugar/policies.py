"""Expands the policies under which several rows fire: each row becomes a table of its own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from rulec.core.expressions import Absent, Function, Literal
from rulec.core.names import FALLBACK_ROW, INTERNAL_ROWS
from rulec.core.tables import Anything, Column, OutputCell, Row, RowId, Table
from rulec.core.types import Type
from rulec.front.context.conversion import Typed, plain
from rulec.front.context.literals import NUMBER
from rulec.front.context.terms import choose, compare, joined, literal_value, number
from rulec.front.desugar import arithmetic
from rulec.front.desugar.answers import Answers, add_set, number_cell
from rulec.front.desugar.enums import ranked
from rulec.front.desugar.expansion import Expansion
from rulec.front.desugar.values import bind, rounded_as
from rulec.origin.spans import TableSpans
from rulec.origin.written import Collected


@dataclass(frozen=True)
class Read:
    """A table whose input cells are those of the core, and whose output cells are still to read."""

    expansion: Expansion
    table: Table
    columns: tuple[Column, ...]
    answer: Callable[[Row, int, Answers, Callable[[Expansion, Typed], Typed]], OutputCell]
    """Puts a row's cell in a column among the answers, after a last step on its value."""

    def part_column(self, column: Column, hint: str, type_: Type) -> Answers:
        return Answers(self.expansion, Column(self.expansion.new_name(hint, column.name), type_))

    def add_part(
        self, hint: str, rows: Sequence[Row], answers: Sequence[Answers], is_first: bool
    ) -> None:
        """A part leaves out the columns that none of its rows tests."""
        expansion, inputs = self.expansion, self.table.inputs
        kept = [at for at in range(len(inputs)) if any(row.cells[at] != Anything() for row in rows)]
        rows = [replace(row, cells=tuple(row.cells[at] for at in kept)) for row in rows]
        name, spans = expansion.new_table(self.table.name, hint), expansion.scope.spans.tables
        whole = spans[self.table.name]
        written = {row.number: RowId(name, row.number).written.row for row in rows}
        places = {number: whole.rows.get(row, whole.name) for number, row in written.items()}
        headings = tuple(whole.columns[at] for at in kept)
        spans[name] = TableSpans(whole.name, places, headings, whole.policy)
        tested = tuple(inputs[at] for at in kept)
        add_set([Table(name, tested, tuple(rows), "first" if is_first else "unique")], answers)

    def add_row(
        self,
        row: Row,
        answers: Sequence[Answers],
        cells: Sequence[OutputCell],
        idle: Sequence[OutputCell],
    ) -> None:
        """`idle` is what it gives if it does not fire, or if `except` takes it out."""
        fallback = Row(FALLBACK_ROW, (Anything(),) * len(row.cells), tuple(idle))
        rows = [replace(row, outputs=tuple(cells)), fallback]
        self.add_part(str(row.number), rows, answers, True)

    def bind_total(self, column: Column, parts: Sequence[Answers]) -> None:
        type_ = plain(column.type)
        values = [part.value for part in parts] or [Typed(number(0, type_), type_)]
        total = joined(values, lambda a, b: arithmetic.added(self.expansion, a, "+", b))
        bind(self.expansion, "define", column.name, column.type, total)


def unchanged(_: Expansion, value: Typed) -> Typed:
    return value


def _parts(read: Read, row: Row) -> tuple[list[Answers], list[OutputCell]]:
    parts = [read.part_column(c, f"row{row.number}", plain(c.type)) for c in read.columns]
    return parts, [read.answer(row, at, part, unchanged) for at, part in enumerate(parts)]


def add_sum(read: Read) -> None:
    rows = []
    for row in read.table.rows:
        parts, cells = _parts(read, row)
        read.add_row(row, parts, cells, [number_cell(0)] * len(parts))
        rows.append(parts)
    for at, column in enumerate(read.columns):
        read.bind_total(column, [parts[at] for parts in rows])


def add_extreme(read: Read, op: Function) -> None:
    """A row that does not fire gives the worst of all the cells, which cannot win."""
    expansion, rows = read.expansion, read.table.rows
    read_rows = [_parts(read, row) for row in rows]
    worst = [
        _worst(expansion, op, [parts[at].typed(cells[at]) for parts, cells in read_rows])
        for at in range(len(read.columns) if rows else 0)
    ]
    for row, (parts, cells) in zip(rows, read_rows, strict=True):
        read.add_row(row, parts, cells, list(map(_cell, parts, worst)))
    answers = [Answers(expansion, column) for column in read.columns]
    best = tuple(
        _cell(
            each,
            joined(
                [parts[at].value for parts, _ in read_rows],
                partial(arithmetic.extreme, expansion, op),
            ),
        )
        for at, each in enumerate(answers if rows else ())
    )
    repeated = [Row(INTERNAL_ROWS + row.number, row.cells, best) for row in rows]
    if all(column.type.optional for column in read.columns):
        anything = (Anything(),) * len(read.table.inputs)
        repeated.append(Row(FALLBACK_ROW, anything, (Absent(),) * len(answers)))
    read.add_part("any", repeated, answers, True)


def _cell(answers: Answers, value: Typed) -> OutputCell:
    return answers.cell(answers.expansion, lambda _: value)


def _worst(expansion: Expansion, op: Function, values: list[Typed]) -> Typed:
    opposite: Function = "max" if op == "min" else "min"
    fixed = [value for value in values if isinstance(value.expression, Literal)]
    pick = max if op == "min" else min
    ranks = {
        value: literal_value(ranked(expansion.scope, value).expression) or 0 for value in fixed
    }
    parts = [pick(fixed, key=ranks.__getitem__)] if fixed else []
    for value in values:
        if divisor := value.divisor:  # it may be zero where its row does not fire
            parts.append(value._replace(divisor=choose(compare(divisor, ">", 0), divisor, 1)))
        elif not isinstance(value.expression, Literal):
            parts.append(value)
    worst = joined(parts, partial(arithmetic.extreme, expansion, opposite))
    return arithmetic.settled(expansion, worst)


def add_collect(read: Read) -> None:
    """Each row gives an optional item of each list, and says whether it fired."""
    scope, first = read.expansion.scope, read.columns[0]
    rows, flags = [], []
    for row in read.table.rows:
        parts, cells = [], []
        for at, column in enumerate(read.columns):
            type_ = replace(column.type, is_list=False, optional=True)
            parts.append(read.part_column(column, f"row{row.number}", type_))
            cells.append(read.answer(row, at, parts[-1], partial(_item, column.name)))
        flags.append(read.part_column(first, f"has{row.number}", NUMBER))
        idle: list[OutputCell] = [*(Absent() for _ in parts), number_cell(0)]
        read.add_row(row, [*parts, flags[-1]], [*cells, number_cell(1)], idle)
        rows.append(parts)
    size = Column(read.expansion.new_name("size", first.name), NUMBER)
    read.bind_total(size, flags)
    for at, column in enumerate(read.columns):
        items = tuple(parts[at].column.name for parts in rows)
        scope.origin.collected[column.name] = Collected(items, size.name)


def _item(name: str, expansion: Expansion, value: Typed) -> Typed:
    """Of a list that is no output, only the size can be read."""
    output = expansion.scope.outputs.get(name)
    rounding = output.core.rounding if output else None
    if rounding and not (
        isinstance(value.expression, Literal)
        and not value.divisor
        and (literal_value(value.expression) or 0) % rounding.grid == 0
    ):
        return rounded_as(value, rounding)
    return value._replace(divisor=None)
