"""Makes the lines for the rows that fired: where each stands, why it matched and what it gave."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache, cached_property

from rulec.core.dataflow import names_bound
from rulec.core.expressions import Binary, Convert, Literal, Quotient, Ref, Round
from rulec.core.rule import Definition
from rulec.core.spelling import spell_value
from rulec.core.tables import Anything, Bounds, Cell, DefinitionSet, Members, OutputCell, Row, Table
from rulec.core.types import Type
from rulec.evaluate.spelling import spell_answer
from rulec.front.context.conversion import plain, product_type
from rulec.front.context.terms import number
from rulec.front.desugar.input_cells import Cut, cuts_in
from rulec.origin.formulas import Figure, Formula, Term
from rulec.origin.unexpanded import answer_formula, limits, names_in_formulas
from rulec.report.finding import Prose, say
from rulec.report.inline import Text, joined, listed, named
from rulec.working.formulas import Formulas
from rulec.working.places import Places, located
from rulec.working.templates import ROW, Line, Part, Rows
from rulec.working.values import Values, code, count, slot

_ZERO = Cut(Fraction(0), False)


def citation_line(citation: str, depth: int) -> list[Line]:
    text = say("source: {citation}", citation=citation)
    return [Line("citation", depth, text, {"citation": citation})] if citation else []


def table_parts(
    values: Values, places: Places, group: DefinitionSet, columns: Sequence[int]
) -> Iterator[Part]:
    """Those of a step that gives these output columns of a set."""
    beating: list[str] = []  # what is tested by the tables that take precedence
    for table in reversed(group.tables):
        lines = TableLines(values, places, group, table, columns, tuple(beating))
        yield from lines.policy()
        yield Rows(table.name, [row.number for row in table.rows], lines.fired)
        beating += lines.first_tested if table.overrides else ()


class TableLines:
    """Rows share their equal lines, which keeps the approver's page small."""

    def __init__(
        self,
        values: Values,
        places: Places,
        group: DefinitionSet,
        table: Table,
        columns: Sequence[int] = (),
        beating: Sequence[str] = (),
    ) -> None:
        self._values, self._places, self._table = values, places, table
        self._columns = [(at, group.outputs[at]) for at in columns]
        self._beating, self.text = beating, values.origin.tables[table.name]
        self.formulas = Formulas(values, table.name)
        self.rows = {row.number: row for row in table.rows}
        self.has_one_row = self.text.policy in ("unique", "first")
        self._heading, self._cell = cache(self._new_heading), cache(self._new_cell)
        self._unmatched, self._answer = cache(self._new_unmatched), cache(self._new_answer)

    def policy(self) -> Iterator[Line]:
        table, text = self._table.name, None
        match self.text.policy:
            case "sum":
                text = say("the sum of the rows of `{table}` that match", table=table)
            case "min":
                text = say("the least of the rows of `{table}` that match", table=table)
            case "max":
                text = say("the greatest of the rows of `{table}` that match", table=table)
            case "collect":
                text = say("an item for each row of `{table}` that matches", table=table)
            case "graduated":
                text = say("the sum of the slices that `{table}` prices", table=table)
            case "unique" | "first":
                return
        if self.first_tested:
            given = self._values.all_stated(self.first_tested)
            text = say("{rows}, given {values}", rows=text, values=given)
        yield Line("rows", 1, text, {"table": table, "policy": self.text.policy})

    @cached_property
    def first_tested(self) -> dict[str, int]:
        """Each name that some cell tests, with the number of the first such row."""
        found: dict[str, int] = {}
        for row in self._table.rows:
            for name in self._tested(row):
                found.setdefault(name, row.number)
        return found

    def cells(self, row: Row) -> Iterator[tuple[str, Cell, str]]:
        """The column, the literal tests and the text of each input cell that is not `-`."""
        for cell in zip(
            self._table.inputs, row.cells, self.text.rows[row.number].cells, strict=True
        ):
            if cell[1] != Anything() or cell[2] in self.text.limits:
                yield cell

    def _tested(self, row: Row) -> Iterator[str]:
        for name, _, text in self.cells(row):
            yield name
            yield from names_in_formulas(*(formula for _, formula in limits(self.text, text)))

    def name_of(self, number: Text, label: str) -> Prose:
        table = self._table.name
        if self.text.is_clause:
            return say("the clause `{table}`", table=table)
        row = say("row {number} of `{table}`", number=number, table=table)
        return joined([row, ", ", named(label)]) if label else row

    def fired(self, number: int) -> list[Part]:
        row, written = self.rows[number], self.text.rows[number]
        file, line, citation = self._places.of_row(self._table.name, number)
        parts: list[Part] = [*self._heading(written.label, file, line - number, citation)]
        for name, cell, text in self.cells(row):
            parts += self._cell(name, cell, text) if name != self.text.graduated else ()
        if self.has_one_row:
            parts += self._unmatched(self._tested_before(row))
        for at, column in self._columns:
            answer = column.name, column.type, row.outputs[at], written.outputs[at]
            parts += self._slice(row, *answer) if self.text.graduated else self._answer(*answer)
            parts += (
                self._item_rounding(row, *answer) if column.name in self._values.reported else ()
            )
        return parts

    def _new_heading(self, label: str, file: str, offset: int, citation: str) -> list[Line]:
        """`offset` is from the row's number to its line."""
        line = Binary("+", ROW, number(offset))
        text = joined([self.name_of(count(ROW), label), " (", located(file, count(line)), ")"])
        facts = {"table": self._table.name, "label": label or None, "citation": citation or None}
        heading = Line("row", 1, text, {**facts, "row": ROW, "file": file or None, "line": line})
        return [heading, *citation_line(citation, 2), *self._precedence()]

    def _precedence(self) -> Iterator[Line]:
        for override in self._table.overrides:
            beaten = self._values.origin.tables[override.table]
            label = row.label if (row := beaten.rows.get(override.row or 0)) else ""
            name = f"{override.table}:{label}" if label else override.table
            yield Line(
                "rows", 2, say("it overrides `{name}`", name=name), {"table": override.table}
            )

    def _new_cell(self, name: str, cell: Cell, text: str) -> list[Part]:
        value, stated = self._values.slot(name), self._values.stated(name)
        members = cell.members if isinstance(cell, Members) else ()
        if not (len(members) == 1 and spell_value(members[0].value, value.type) == text):
            stated = say("{value} matches `{cell}`", value=stated, cell=text)
        line = Line("cell", 2, stated, {"name": name, "value": value, "cell": text})
        return [line, *self.limit_lines(text, 3)]

    def limit_lines(self, text: str, depth: int) -> list[Part]:
        formulas = (formula for _, formula in limits(self.text, text))
        return [part for formula in formulas for part in self.formulas.equation(formula, depth)]

    def _tested_before(self, row: Row) -> tuple[str, ...]:
        """What kept the rows that come first from matching, beyond what this row tests."""
        names = [*self._beating]
        if self.text.policy == "first":
            names += (name for name, number in self.first_tested.items() if number < row.number)
        own = set(self._tested(row)) if names else ()
        return tuple(name for name in dict.fromkeys(names) if name not in own)

    def _new_unmatched(self, names: tuple[str, ...]) -> list[Line]:
        given = self._values.all_stated(names)
        text = say("no earlier row matches, given {values}", values=given)
        if self._beating:  # an overriding table may stand anywhere in the file
            text = say("no row that would override it matches, given {values}", values=given)
        return [Line("rows", 2, text, {"table": self._table.name})] if names else []

    def _formula(self, cell: OutputCell, text: str, type_: Type) -> Formula:
        if isinstance(cell, Ref):
            return answer_formula(self.text, cell) or cell
        return Figure(text, Literal(cell, plain(type_)))

    def _new_answer(self, name: str, type_: Type, cell: OutputCell, text: str) -> list[Part]:
        formula = self._formula(cell, text, type_)
        if self.has_one_row:
            return self.formulas.lines(formula, 2, name if len(self._columns) > 1 else "")
        value = self.formulas.value(formula)
        stated = code(name, " = ", value) if len(self._columns) > 1 else code(value)
        gives = Line("gives", 2, say("gives {value}", value=stated), {"name": name, "value": value})
        return [gives, *self.formulas.lines(formula, 3)]

    def _item_rounding(
        self, row: Row, name: str, type_: Type, cell: OutputCell, text: str
    ) -> Iterator[Part]:
        """An output, perhaps of an applied rule, rounds an item where the core computes it."""
        values = self._values
        item = values.origin.collected[name].items[row.number - 1]
        part, before = values.core[item], self.formulas.term(self._formula(cell, text, type_))
        assert isinstance(part, DefinitionSet)
        cells = part.column(names_bound(part).index(item))
        for made in (values.core.get(it.name) for it in cells if isinstance(it, Ref)):
            if (
                before
                and isinstance(made, Definition)
                and isinstance(last := made.expression, Round | Quotient)
            ):
                grid = spell_answer(last.grid.constant.value, type_)
                yield values.rounding(before, Term(Ref(item), type_), last.mode, grid, 3)

    @cached_property
    def _bands(self) -> dict[int, tuple[Fraction, Fraction | None]]:
        """The limits between which each row of a graduated table prices a slice."""
        at = self._table.inputs.index(self.text.graduated)
        bands = {row.number: _band(row.cells[at]) for row in self._table.rows}
        ends = [end for _, end in bands.values() if end is not None and end.value >= 0]
        return {
            number: (max([_ZERO, *(it for it in ends if it <= start)]).value, end and end.value)
            for number, (start, end) in bands.items()
        }

    def _slice(
        self, row: Row, name: str, price_type: Type, cell: OutputCell, text: str
    ) -> Iterator[Part]:
        values, sliced = self._values, self._values.term(self.text.graduated)
        start, upper = self._bands[row.number]
        lower, end = number(start, sliced.type), sliced.expression
        if upper is not None:
            end = Binary("min", end, number(upper, sliced.type))
        size = Binary("max", Binary("-", end, lower), number(0))
        formula = self._formula(cell, text, price_type)
        facts: dict[str, Text] = {"name": name, "price": self.formulas.value(formula)}
        for key, expression in {"from": lower, "to": end, "size": size}.items():
            facts[key] = slot(Term(expression, sliced.type))
        product = [facts["size"], " * ", facts["price"]]
        if price := self.formulas.term(formula):
            type_, factor = product_type(sliced.type, 1, price.type, values.units)
            amount = Term(Convert(Binary("*", size, price.expression), factor, type_), type_)
            facts["value"] = slot(values.in_unit(amount, values.written.types[name]))
            product += " = ", facts["value"]
        said = say(
            "the slice from {low} to {high}: {product}",
            low=facts["from"],
            high=facts["to"],
            product=code(*product),
        )
        yield Line(
            "slice", 2, listed([named(name), said]) if len(self._columns) > 1 else said, facts
        )
        yield from self.formulas.equation(formula, 3)


def _band(cell: Cell) -> tuple[Cut, Cut | None]:
    """Where it starts and ends. A single value is both."""
    if not isinstance(cell, Bounds):
        start, end = cuts_in(cell) or (_ZERO, None)
        return start, end
    cuts = list(zip(cell.bounds, cuts_in(cell), strict=True))
    starts = (cut for bound, cut in cuts if bound.op[0] == ">")
    ends = (cut for bound, cut in cuts if bound.op[0] == "<")
    return max(starts, default=_ZERO), min(ends, default=None)
