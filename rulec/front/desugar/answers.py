"""Expands the formulas in the output cells of a column.

A formula becomes an internal value that its cell names. Some must know whether their row fires, and
a quotient needs two columns. Then the table gives only a case number, and an internal table turns
that into the answer.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction

from msgspec.structs import replace

from rulec.core.expressions import Literal, Number, Ref
from rulec.core.names import FALLBACK_ROW
from rulec.core.tables import Column, DefinitionSet, Members, OutputCell, Row, Table
from rulec.front.context.conversion import Typed, plain
from rulec.front.context.literals import NUMBER
from rulec.front.context.scope import Scope, absent_quotient
from rulec.front.context.terms import compare, number
from rulec.front.desugar.expansion import Expansion, Premise
from rulec.front.desugar.values import note_quotient, rounded_as, rounding_of
from rulec.origin.spans import TableSpans


class Answers:
    """Those of one column, in all the tables that define it."""

    def __init__(self, expansion: Expansion, column: Column) -> None:
        self.column = column
        self.expansion = expansion
        self._case = ""
        self._cases: dict[OutputCell, int] = {}
        self._divisors: dict[OutputCell, Ref] = {}
        self.quotient: tuple[Ref, Ref] | None = None  # known once the set has been added

    @property
    def needs_cases(self) -> bool:
        return bool(self._cases)

    @property
    def case(self) -> str:
        self._case = self._case or self.expansion.new_name("case", self.column.name)
        return self._case

    @property
    def value(self) -> Typed:
        """Of the whole column."""
        dividend, divisor = self.quotient or (Ref(self.column.name), None)
        return Typed(dividend, plain(self.column.type), divisor)

    def cell(self, expansion: Expansion, compute: Callable[[Expansion], Typed]) -> OutputCell:
        """`compute` is evaluated only if a row with this cell fires."""
        count = len(self._cases) + 1
        premise = Premise(compare(Ref(self.case), "=", count))
        value = compute(expansion.under(premise))
        name, type_ = self.column.name, plain(value.type)
        if value.type.optional:  # only a quotient is no plain copy
            raise absent_quotient(expansion.span)
        if not (premise.is_used or value.divisor):
            if isinstance(value.expression, Literal):
                return value.expression.constant
            return expansion.name(value.expression, type_, owner=name)
        cell = expansion.define(value.expression, type_, owner=name)
        self._cases[cell] = count
        if value.divisor:
            self._divisors[cell] = expansion.name(value.divisor, NUMBER, "divisor", name)
        return cell

    def typed(self, cell: OutputCell) -> Typed:
        type_ = plain(self.column.type)
        if isinstance(cell, Number):
            return Typed(number(cell.value, type_), type_)
        return Typed(
            cell if isinstance(cell, Ref) else Literal(cell, type_), type_, self._divisors.get(cell)
        )

    def case_of(self, cell: OutputCell) -> Number:
        return number_cell(self._cases.setdefault(cell, len(self._cases) + 1))

    def add_lookup(self, table: str) -> None:
        """Adds the table from case numbers to answers."""
        expansion, cells = self.expansion, list(self._cases)
        columns = self._exact_columns(cells) if self._divisors else {self.column: cells}
        rows = tuple(
            Row(
                FALLBACK_ROW + at,
                (Members((self.case_of(cell),)),),
                tuple(x[at] for x in columns.values()),
            )
            for at, cell in enumerate(cells)
        )
        name = expansion.new_table(table, "answer")
        expansion.scope.spans.tables[name] = TableSpans(
            expansion.span, dict.fromkeys((row.number for row in rows), expansion.span)
        )
        expansion.scope.add_item(DefinitionSet((Table(name, (self.case,), rows),), tuple(columns)))

    def _exact_columns(self, cells: list[OutputCell]) -> dict[Column, list[OutputCell]]:
        expansion, (name, type_) = self.expansion, (self.column.name, self.column.type)
        scope = expansion.scope
        columns: dict[Column, list[OutputCell]] = {}
        if rounding := rounding_of(scope, name):
            columns[self.column] = [
                expansion.name(
                    rounded_as(self.typed(cell), rounding).expression, plain(type_), owner=name
                )
                if isinstance(cell, Ref) and not _may_be_absent(scope, cell)
                else cell
                for cell in cells
            ]
        dividend, divisor = (expansion.new_name(hint, name) for hint in ("dividend", "divisor"))
        columns[Column(dividend, replace(plain(type_), optional=type_.optional))] = cells
        columns[Column(divisor, NUMBER)] = [
            self._divisors.get(cell, number_cell(1)) for cell in cells
        ]
        self.quotient = Ref(dividend), Ref(divisor)
        if name in scope.values:
            note_quotient(scope, name, *self.quotient, type_.optional)
        return columns


def _may_be_absent(scope: Scope, cell: Ref) -> bool:
    value = scope.values.get(cell.name)
    return bool(value and value.type and value.type.optional)


def number_cell(value: int) -> Number:
    return Number(Fraction(value))


def add_set(tables: Sequence[Table], answers: Sequence[Answers]) -> None:
    """Adds tables whose output cells came from these."""
    scope = answers[0].expansion.scope
    if not any(each.needs_cases for each in answers):
        scope.add_item(DefinitionSet(tuple(tables), tuple(each.column for each in answers)))
        return

    def numbered(row: Row) -> Row:
        cases = (each.case_of(cell) for each, cell in zip(answers, row.outputs, strict=True))
        return replace(row, outputs=tuple(cases))

    scope.items.pop(answers[0].column.name, None)
    members = tuple(replace(table, rows=tuple(map(numbered, table.rows))) for table in tables)
    scope.add_item(DefinitionSet(members, tuple(Column(each.case, NUMBER) for each in answers)))
    for each in answers:
        each.add_lookup(tables[0].name)
