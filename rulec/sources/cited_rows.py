"""A rule's rows as a comparison needs them: what each takes, once earlier rows have had theirs."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, TypeAlias

from rulec import intsets
from rulec.core.expressions import Number
from rulec.core.extents import Extent, extents
from rulec.core.tables import Anything, Bounds, Cell, DefinitionSet, Members, Prefixes, Row, Table
from rulec.core.types import Type, Value
from rulec.core.units import UNITS
from rulec.documents.labels import TRUTHS
from rulec.front.syntax import tree
from rulec.origin.written import WrittenRule
from rulec.sources.labels import Vocabulary
from rulec.sources.quantities import Quantity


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


@dataclass(eq=False)
class CitedTable:
    model: Table
    written: tree.Tabular
    inputs: list[Column]
    outputs: list[Column]
    rows: "list[CitedRow]"


@dataclass(eq=False)
class CitedRow:
    table: CitedTable
    model: Row
    written: tree.Row
    tests: list[Test]
    citation: tree.Citation | None


def cited_sets(file: tree.File, rule: WrittenRule) -> Iterator[list[CitedTable]]:
    """The tables of each definition set in which some row cites a fragment."""
    columns = _Columns(rule)
    written = {table.name.text: table for table in file.tables}
    for group in rule.sets():
        own = [table for table in group.tables if not rule.origin.tables[table.name].applied_by]
        cited = (rule.origin.tables[table.name] for table in own)
        citations = (row.citation or each.citation for each in cited for row in each.rows.values())
        if any(citation and citation.fragments for citation in citations):
            tables = [_table(table, written[table.name], group, columns) for table in own]
            if len(tables) > 1 or own[0].policy == "first":
                _narrow([row for table in reversed(tables) for row in table.rows])
            yield tables


def _table(
    model: Table, written: tree.Tabular, group: DefinitionSet, columns: "_Columns"
) -> CitedTable:
    names = [*model.inputs, *(output.name for output in group.outputs)]
    typed = [columns.named(name, written.grid.distinct_cells(at)) for at, name in enumerate(names)]
    table = CitedTable(model, written, typed[: len(model.inputs)], typed[len(model.inputs) :], [])
    known: dict[tuple[int, str], Test] = {}
    for row in model.rows:
        line = written.grid.rows[row.number - 1]
        tests = []
        for at, cell in enumerate(row.cells):
            if (test := known.get(key := (at, line.cells[at].text))) is None:
                test = known[key] = _test(cell, typed[at])
            tests.append(test)
        table.rows.append(CitedRow(table, row, line, tests, line.citation or written.citation))
    return table


class _Columns:
    def __init__(self, rule: WrittenRule) -> None:
        self._rule, self._types = rule, rule.types()
        named = [given.name for given in (*rule.inputs, *rule.fields)]
        named += [column.name for group in rule.sets() for column in group.outputs]
        self._aliases = {name: rule.origin.aliases[name] for name in named}

    @cached_property
    def _extents(self) -> Mapping[str, Extent]:
        return extents(self._rule)

    def named(self, name: str, cells: Iterable[tree.Cell]) -> Column:
        type_, names = self._types[name], (name, self._aliases.get(name) or name)
        tokens = [t for c in cells for t in (*c.values, *(bound.value for bound in c.bounds))]
        if type_.is_ordered:
            low, high, scale = self._extents[name]
            units = dict.fromkeys(UNITS[t.unit] for t in tokens if t.type == "NUMBER")
            step = type_.step or Fraction(1, scale)
            return Quantity(names, type_, step, low // step, high // step, tuple(units))
        meanings: list[tuple[str, tuple[Value, ...]]]
        if type_.kind == "bool":
            meanings = [(word, (truth,)) for word, truth in TRUTHS.items() if word.isalpha()]
        elif type_.kind == "string":
            meanings = [(token.unquoted, (token.unquoted,)) for token in tokens]
        else:
            values = self._rule.origin.enums[type_.enum].values
            meanings = [(word, (v.name,)) for v in values for word in (v.name, v.alias)]
            meanings += [
                (g.name, g.members) for g in self._rule.origin.groups if g.enum == type_.enum
            ]
        every = frozenset(value for _, members in meanings for value in members)
        vocabulary = Vocabulary((word, frozenset(members)) for word, members in meanings)
        return Category(names, type_, every, vocabulary)


def _test(cell: Cell, column: Column) -> Test:
    match cell:
        case Anything():
            return _everything(column)._replace(is_open=True)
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
    return Test(intsets.subtract(test.steps, other.steps), test.values - other.values)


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
            if name in texts:
                others = frozenset(item for item in texts.items() if item[0] != name)
                taken[name, others].append(test)


def _joined(tests: Sequence[Test]) -> Test:
    steps = intsets.union(run for test in tests for run in test.steps)
    return Test(steps, frozenset().union(*(test.values for test in tests)))
