"""Whether a mutant behaves as its rule does on every call.

The changed step is put into the rule a second time under other names, as its *twin*, and the
prover's engine is asked for a call on which the two differ. Only a refutation counts as "the same".
Values that may differ give each step that reads them a twin in turn, down to the rounded outputs.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from msgspec.structs import replace

from rulec.core.dataflow import names_bound, names_read
from rulec.core.expressions import Absent, Expression, Literal, Number, Ref, Round, constant
from rulec.core.rule import Computation, Definition, Output, Reduction, Rule, Walk
from rulec.core.tables import Anything, Column, DefinitionSet, Members, OutputCell, Row, Table
from rulec.core.transform import renamed
from rulec.core.types import Type
from rulec.evaluate import Call
from rulec.prove import Accepts, Condition, Equals, Found, Impossible, Relates, Space

_BUDGET = 30_000  # steps for each question
_BUDGET_WITH_PRODUCTS = 10_000  # where more takes minutes, and seldom helps
_TWIN = "'"  # no rule can write it in a name
_PRESENT = Members((Absent(),), negated=True)


def doubts(rule: Rule, mutant: Rule) -> list[Call] | None:
    """None if the two are proved the same. Otherwise, calls that may tell them apart."""
    both = _Both(rule)
    for ours, theirs in zip(rule.items(), mutant.items(), strict=True):
        if ours == theirs and both.differing.isdisjoint(names_read(ours)):
            continue
        if isinstance(ours, Reduction) or isinstance(theirs, Reduction):
            return both.calls  # a walk cannot have a twin
        if not both.add_twin(ours, theirs):
            return both.calls
    pairs = zip(rule.outputs, mutant.outputs, strict=True)
    return None if all(both.rounds_alike(*pair) for pair in pairs) else both.calls


class _Both:
    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        has_products = any(each.nonlinear for each in Space(rule).system.variables.values())
        self._budget = _BUDGET_WITH_PRODUCTS if has_products else _BUDGET
        self.differing: set[str] = set()  # the values not proved equal to their twins
        self.calls: list[Call] = []

    def add_twin(self, ours: Computation, theirs: Computation) -> bool:
        """Whether the same row is sure to fire in both."""
        names, twin = names_bound(ours), _renamed(theirs, self.differing)
        if isinstance(twin, Definition):
            pair: list[Computation] = [ours, replace(twin, name=twin.name + _TWIN, claim=None)]
        else:
            assert isinstance(ours, DefinitionSet) and isinstance(twin, DefinitionSet)
            pair = [_numbered(ours, ""), _numbered(_total(twin), _TWIN)]
        self._rule = _substituted(self._rule, ours, pair)
        space = Space(self._rule, budget=self._budget)
        if isinstance(ours, DefinitionSet):
            if not self._always_equal(space, _row_column(ours)):
                return False
            if _answers(ours) == _answers(twin) and self.differing.isdisjoint(names_read(ours)):
                return True
        self.differing |= {name for name in names if not self._always_equal(space, name)}
        return True

    def rounds_alike(self, ours: Output, theirs: Output) -> bool:
        is_same_value = ours.value not in self.differing
        if is_same_value and ours == theirs:
            return True
        if ours.rounding is None or theirs.rounding is None:
            return False
        grid = ours.rounding.grid
        if is_same_value and Space(self._rule).system.numbering(ours.value).step % grid == 0:
            return True  # it is always on the grid
        if ours.type.optional:
            return False
        name = f"{ours.name} rounded"
        literal = Literal(Number(grid), ours.type, grid.denominator)

        def rounded(suffix: str, expression: Expression) -> Definition:
            return Definition("define", name + suffix, ours.type, expression)

        twin_source = ours.value + ("" if is_same_value else _TWIN)
        last = (
            rounded("", Round(ours.rounding.mode, Ref(ours.value), literal)),
            rounded(_TWIN, Round(theirs.rounding.mode, Ref(twin_source), literal)),
        )
        rule = replace(self._rule, body=(*self._rule.body, *last))
        return self._always_equal(Space(rule, budget=self._budget), name)

    def _always_equal(self, space: Space, name: str) -> bool:
        if space.words.types[name].kind == "string":
            return False  # the engine knows a string only by its prefixes
        for conditions in _ways_to_differ(space, name, name + _TWIN):
            if not isinstance(answer := space.find(conditions), Impossible):
                self.calls += [answer.call] if isinstance(answer, Found) else []
                return False
        return True


def _ways_to_differ(space: Space, name: str, twin: str) -> Iterator[Sequence[Condition]]:
    type_, present = space.words.types[name], list[Condition]()
    if type_.optional:
        present = [Accepts(name, _PRESENT), Accepts(twin, _PRESENT)]
        yield [Equals(name, None), present[1]]
        yield [Equals(twin, None), present[0]]
    if type_.is_ordered:
        yield [*present, Relates(name, "<", twin)]
        yield [*present, Relates(name, ">", twin)]
        return
    for value in space.system.numbering(name).labels:
        yield [Equals(name, value), Accepts(twin, Members((constant(value),), negated=True))]


def _renamed(part: Computation, names: set[str]) -> Computation:
    """Reads the twins of these names."""

    return renamed(part, lambda name: name + _TWIN * (name in names))


def _answers(group: Computation) -> set[tuple[str, int, tuple[OutputCell, ...]]]:
    assert isinstance(group, DefinitionSet)
    return {(table.name, row.number, row.outputs) for table, row in group.tried()}


def _total(group: DefinitionSet) -> DefinitionSet:
    """With a row 0 that is tried last. The engine would pass over a call that falls into a gap."""
    table, *later = group.tables
    gap = Row(0, (Anything(),) * len(table.inputs), table.rows[0].outputs)
    return replace(group, tables=(replace(table, rows=(*table.rows, gap)), *later))


def _row_column(group: DefinitionSet) -> str:
    return f"row of {group.name}"


def _numbered(group: DefinitionSet, suffix: str) -> DefinitionSet:
    """With one more column, which tells its rows apart, and the suffix on all that it names."""

    def numbered(table: Table, place: int) -> Table:
        def mark(row: Row) -> Row:
            code = Number(Fraction(row.number * len(group.tables) + place))
            return replace(row, outputs=(*row.outputs, code))

        rows = tuple(map(mark, table.rows))
        return replace(table, name=table.name + suffix, rows=rows, policy="first", overrides=())

    columns = (*group.outputs, Column(_row_column(group), Type("number")))
    return DefinitionSet(
        tuple(numbered(table, place) for place, table in enumerate(group.tables)),
        tuple(replace(column, name=column.name + suffix) for column in columns),
    )


def _substituted(rule: Rule, old: Computation, new: list[Computation]) -> Rule:
    def within(parts: tuple[Computation | Walk, ...]) -> Iterator[Computation | Walk]:
        for part in parts:
            if isinstance(part, Walk):
                yield replace(part, each=tuple(within(part.each)))
            else:
                yield from new if part is old else [part]

    return replace(rule, body=tuple(within(rule.body)))
