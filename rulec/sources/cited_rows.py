"""A rule's rows as a comparison needs them: what each takes, once earlier rows have had theirs."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property
from math import lcm
from typing import NamedTuple, TypeAlias

from rulec import intsets
from rulec.core import tables
from rulec.core.expressions import Number, Ref, number_of
from rulec.core.extents import Extent, extents
from rulec.core.tables import (
    Anything,
    Bound,
    Bounds,
    Cell,
    DefinitionSet,
    Members,
    Prefixes,
    Row,
    Table,
)
from rulec.core.types import Type, Value
from rulec.documents.labels import TRUTHS
from rulec.front.syntax import tree
from rulec.origin.formulas import Figure, Formula, leaves
from rulec.origin.unexpanded import Unexpanded, answer_formula, limits
from rulec.origin.written import WrittenRule, WrittenTable
from rulec.sources.codes import having_any
from rulec.sources.labels import Vocabulary
from rulec.sources.quantities import Quantity

_HUGE = Fraction(10**30)  # an exact quotient has neither ends nor a step


@dataclass(frozen=True, eq=False)
class Category:
    """A column of enum values, truth values or strings."""

    names: tuple[str, ...]
    type: Type
    values: frozenset[Value]
    vocabulary: Vocabulary[frozenset[Value]]  # a group's name means all its members


Column: TypeAlias = Quantity | Category


class Test(NamedTuple):
    """What an input cell takes: steps of a quantity, and other values. Absent is None."""

    steps: intsets.IntSet = ()
    values: frozenset[Value] = frozenset()
    is_open: bool = False  # a `-` that no earlier row narrows, which says nothing
    is_exact: bool = True  # else it also compares with a formula, and takes only some of these


class Amount(NamedTuple):
    """A figure of a formula."""

    text: str
    value: Fraction
    quantity: Quantity


@dataclass(eq=False)
class CitedTable:
    model: Table
    written: tree.Tabular
    inputs: list[Column]
    outputs: list[Column]
    rows: "list[CitedRow]"
    sliced: int | None = None  # the input that a graduated table slices


@dataclass(eq=False)
class CitedRow:
    table: CitedTable
    model: Row
    written: tree.Row
    tests: list[Test]
    citation: tree.Citation | None
    amounts: Mapping[int, Sequence[Amount]]  # in its formulas, by the cell


def cited_sets(file: tree.File, rule: WrittenRule) -> Iterator[list[CitedTable]]:
    """The tables of each definition set in which some row cites a fragment."""
    unexpanded = Unexpanded(rule)
    columns = _Columns(unexpanded)
    written = {table.name.text: table for table in file.tables}
    for group in unexpanded.sets:
        own = [table for table in group.tables if not rule.origin.tables[table.name].applied_by]
        cited = (rule.origin.tables[table.name] for table in own)
        citations = (row.citation or each.citation for each in cited for row in each.rows.values())
        if any(citation and citation.fragments for citation in citations):
            found = [
                _table(table, written[table.name], rule.origin.tables[table.name], group, columns)
                for table in own
            ]
            if len(found) > 1 or own[0].policy == "first":
                _narrow([row for table in reversed(found) for row in table.rows])
            yield found


def _table(
    model: Table,
    written: tree.Tabular,
    text: WrittenTable,
    group: DefinitionSet,
    columns: "_Columns",
) -> CitedTable:
    cells, width = written.grid.distinct_cells, len(model.inputs)
    inputs = [columns.tested(name, cells(at), text) for at, name in enumerate(model.inputs)]
    outputs = [columns.given(each, cells(at), text) for at, each in enumerate(group.outputs, width)]
    sliced = model.inputs.index(text.graduated) if text.graduated else None
    table = CitedTable(model, written, inputs, outputs, [], sliced)
    known: dict[tuple[int, str], tuple[Cell, Test, list[Amount]]] = {}

    def read(at: int, cell: Cell, as_written: tree.Cell) -> tuple[Cell, Test, list[Amount]]:
        if (key := (at, as_written.text)) not in known:
            column = inputs[at]
            cell, formulas = columns.with_constants(cell, as_written, column, text)
            test = _test(cell, column)._replace(is_exact=not formulas)
            if at == sliced:
                test = _below_its_limit(test, cell)
            known[key] = cell, test, columns.amounts(*formulas)
        return known[key]

    for row in model.rows:
        line = written.grid.rows[row.number - 1]
        found = [read(at, cell, line.cells[at]) for at, cell in enumerate(row.cells)]
        amounts = {at: figures for at, (_, _, figures) in enumerate(found) if figures}
        for at, answer in enumerate(row.outputs if text.formulas else (), width):
            if formula := answer_formula(text, answer):
                amounts[at] = columns.amounts(formula)
        row = Row(row.number, tuple(cell for cell, _, _ in found), row.outputs)
        tests, citation = [test for _, test, _ in found], line.citation or written.citation
        table.rows.append(CitedRow(table, row, line, tests, citation, amounts))
    return table


def _below_its_limit(test: Test, cell: Cell) -> Test:
    """A slice's limit has no width, so the copy may give it to the next band."""
    has_limit = isinstance(cell, Bounds) and any(bound.op == "<=" for bound in cell.bounds)
    if not has_limit or not test.steps or intsets.is_single(test.steps):
        return test
    return test._replace(steps=intsets.between(test.steps[0][0], test.steps[0][1] - 1))


class _Columns:
    def __init__(self, unexpanded: Unexpanded) -> None:
        self._rule, self._origin = unexpanded.rule, unexpanded.origin
        self._unexpanded, self._units = unexpanded, unexpanded.origin.declared_units
        self._given = {each.name for each in (*self._rule.inputs, *self._rule.fields)}
        self._columns = {column.name for group in unexpanded.sets for column in group.outputs}
        self._of_type = cache(lambda type_: Quantity(("",), type_, self._units))

    @cached_property
    def _extents(self) -> Mapping[str, Extent]:
        return extents(self._rule)

    def tested(self, name: str, cells: Iterable[tree.Cell], table: WrittenTable) -> Column:
        cells = list(cells)
        column = self._column(name, self._unexpanded.types[name], cells)
        if isinstance(column, Category):
            return column
        low, high, step = self._steps(name, column.type)
        prefixes = (token for cell in cells if cell.kind == "prefixes" for token in cell.values)
        return replace(
            column,
            step=step,
            low=0 if name == table.graduated else low // step,
            high=high // step,
            may_overlap=table.policy in ("sum", "min", "max", "collect"),
            prefix_lengths=frozenset(len(token.unquoted) for token in prefixes),
        )

    def _steps(self, name: str, type_: Type) -> tuple[Fraction, Fraction, Fraction]:
        """Its ends, and the distance between its values."""
        if quotient := self._origin.quotients.get(name):
            low, high, _ = self._extents[quotient[0]]
            return -_HUGE * (low < 0), _HUGE * (high > 0), 1 / _HUGE
        low, high, scale = self._extents[name]
        if name in self._given:
            return low, high, type_.wire_step
        return low, high, Fraction(1, lcm(scale, type_.wire_step.denominator))

    def given(
        self, output: tables.Column, cells: Iterable[tree.Cell], table: WrittenTable
    ) -> Column:
        column = self._column(output.name, output.type, cells)
        sliced = self._unexpanded.types.get(table.graduated)
        if isinstance(column, Quantity) and sliced and sliced.kind == "number":
            return replace(column, is_a_price_each=True)
        return column

    def _column(self, name: str, type_: Type, cells: Iterable[tree.Cell]) -> Column:
        has_alias = name in self._given or name in self._columns
        names = name, self._origin.aliases.get(name, name) if has_alias else name
        tokens = [t for c in cells for t in (*c.values, *(bound.value for bound in c.bounds))]
        if type_.is_ordered:
            units = dict.fromkeys(token.unit for token in tokens if token.type == "NUMBER")
            return Quantity(names, type_, self._units, tuple(units))
        meanings: list[tuple[str, tuple[Value, ...]]]
        if type_.kind == "bool":
            meanings = [(word, (truth,)) for word, truth in TRUTHS.items() if word.isalpha()]
        elif type_.kind == "string":
            meanings = [(token.unquoted, (token.unquoted,)) for token in tokens]
        else:
            values = self._origin.enums[type_.enum].values
            meanings = [
                (word, (v.name,)) for v in values for word in (v.name, v.alias, v.label) if word
            ]
            meanings += [(g.name, g.members) for g in self._origin.groups if g.enum == type_.enum]
        every = frozenset(value for _, members in meanings for value in members)
        vocabulary = Vocabulary((word, frozenset(members)) for word, members in meanings)
        return Category(names, type_, every, vocabulary)

    def with_constants(
        self, cell: Cell, written: tree.Cell, column: Column, table: WrittenTable
    ) -> tuple[Cell, list[Formula]]:
        """An input cell with a bound for each name of a constant in it, and its other formulas."""
        if isinstance(column, Category):
            return cell, [formula for _, formula in limits(table, written.text)]
        if written.kind == "prefixes":
            return Prefixes(tuple(token.unquoted for token in written.values)), []
        bounds, formulas = [], []
        for op, formula in limits(table, written.text):
            if (value := self._constant(formula, column)) is None:
                formulas.append(formula)
            else:
                bounds.append(Bound(op, value))
        if bounds:
            cell = Bounds((*(cell.bounds if isinstance(cell, Bounds) else ()), *bounds))
        return cell, formulas

    def _constant(self, formula: Formula, column: Quantity) -> Fraction | None:
        if not isinstance(formula, Ref) or formula.name in self._origin.quotients:
            return None
        low, high, _ = self._extents[formula.name]
        source = self._of_type(self._unexpanded.types[formula.name])
        return column.converted(low, source) if low == high else None

    def amounts(self, *formulas: Formula) -> list[Amount]:
        figures = (leaf for each in formulas for leaf in leaves(each) if isinstance(leaf, Figure))
        return [
            Amount(figure.text, number_of(figure.literal), self._of_type(figure.literal.type))
            for figure in figures
            if figure.literal.type.is_ordered
        ]


def _test(cell: Cell, column: Column) -> Test:
    match cell:
        case Anything():
            return _everything(column)._replace(is_open=True)
        case Prefixes(prefixes=prefixes) if isinstance(column, Quantity):
            return Test(having_any(prefixes, column.type.width))
        case Prefixes(prefixes=prefixes):
            return Test((), frozenset(prefixes))
        case Bounds(bounds=bounds):
            assert isinstance(column, Quantity)
            lows = [column.first_from(b.value, "=" in b.op) for b in bounds if b.op[0] == ">"]
            highs = [column.last_to(b.value, "=" in b.op) for b in bounds if b.op[0] == "<"]
            return Test(intsets.between(max([column.low, *lows]), min([column.high, *highs])))
        case Members(members=members, negated=is_negated):
            step = column.step if isinstance(column, Quantity) else 1
            steps = intsets.of(m.value // step for m in members if isinstance(m, Number))
            listed = Test(steps, frozenset(m.value for m in members if not isinstance(m, Number)))
            return _without(_everything(column), listed) if is_negated else listed


def _everything(column: Column) -> Test:
    absent: frozenset[Value] = frozenset([None] * column.type.optional)
    if isinstance(column, Quantity):
        return Test(intsets.between(column.low, column.high), absent)
    return Test((), column.values | absent)


def _without(test: Test, other: Test) -> Test:
    steps = intsets.subtract(test.steps, other.steps)
    return Test(steps, test.values - other.values, is_exact=test.is_exact)


def _narrow(rows: Sequence[CitedRow]) -> None:
    """Takes from each cell what an earlier row takes that is alike, or `-`, in every other column.

    So under `policy first`, `<=2kg` after `<=1kg` is the band between them.
    """
    taken: dict[Hashable, list[Test]] = defaultdict(list)
    patterns: set[frozenset[str]] = set()
    for row in rows:
        names, own = row.table.model.inputs, list(row.tests)
        texts = {n: c.text for n, c in zip(names, row.written.cells, strict=False) if c.text != "-"}
        for at, name in enumerate(names):
            if own[at].steps and intsets.is_single(own[at].steps):
                continue
            for pattern in (
                s - {name} for s in patterns if name in s and s - {name} <= texts.keys()
            ):
                if earlier := taken.get((name, frozenset((n, texts[n]) for n in pattern))):
                    earlier[:] = [_joined(earlier)]
                    left = _without(row.tests[at], earlier[0])
                    row.tests[at] = left if left.steps or left.values else row.tests[at]
        patterns.add(frozenset(texts))
        for name, test in zip(names, own, strict=True):
            if name in texts and test.is_exact:
                others = frozenset(item for item in texts.items() if item[0] != name)
                taken[name, others].append(test)


def _joined(tests: Sequence[Test]) -> Test:
    steps = intsets.union(run for test in tests for run in test.steps)
    return Test(steps, frozenset().union(*(test.values for test in tests)))
