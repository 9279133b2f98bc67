"""The criteria `value_pair` and `rounding_tie`: computed answers move, and halves are rounded."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator
from fractions import Fraction
from functools import cache, partial
from typing import NamedTuple

from rulec.core.expressions import Absent, Ref
from rulec.core.rule import Definition, Output, Rule
from rulec.core.tables import Bound, Bounds, Members, RowId
from rulec.evaluate.arithmetic import round_to
from rulec.prove import Accepts, Condition, Congruent, Fires, Impossible, Unknown, holds, rounded
from rulec.report.finding import Prose, say
from rulec.vectors.candidates import candidates
from rulec.vectors.criterion import Criterion, Obligation, Witnesses
from rulec.vectors.finder import Finder
from rulec.vectors.rows import named
from rulec.vectors.vector import Vector, answered

_MOST_GUESSES = 12  # for each input


class _Computed(NamedTuple):
    what: Prose
    row: RowId | None
    operand: str  # the value that is copied or computed
    name: str  # the value that must differ: the operand, or the output that rounds it


class ValuePairs(Criterion):
    name = "value_pair"

    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        self._computed = [*_copying_cells(finder), *_computed_outputs(finder.rule)]
        self._set_of = {t.name: group.name for group in finder.rule.sets() for t in group.tables}
        self._won_by: dict[RowId | None, list[Vector]] = defaultdict(list)
        self._candidates = cache(lambda name: candidates(finder.space, finder.given[name]))
        self.size = len(self._computed)

    def observe(self, vector: Vector) -> None:
        for row in (None, *set(vector.outcome.rows)):
            self._won_by[row].append(vector)

    def unmet(self) -> Iterator[Obligation]:
        for computed in self._computed:
            if not self._moves(computed, self._won_by[computed.row]):
                yield Obligation(computed.what, partial(self._search, computed))

    def _moves(self, computed: _Computed, vectors: list[Vector]) -> bool:
        """Whether two of them, one input apart and both won by the row, differ in the value."""
        won = [vector for vector in vectors if self._is_won(computed.row, vector)]
        for name in self._finder.inputs_behind(computed.operand):
            seen: dict[Hashable, object] = {}
            for vector in won:
                value = vector.values[computed.name]
                if seen.setdefault(vector.without(name), value) != value:
                    return True
        return False

    def _is_won(self, row: RowId | None, vector: Vector) -> bool:
        if row is None:
            return True
        # A per-element set fires once for each element, and only the first is looked at.
        group = self._set_of[row.table]
        return next((r for r in vector.outcome.rows if self._set_of[r.table] == group), None) == row

    def _search(self, computed: _Computed) -> Witnesses:
        finder, will_do = self._finder, partial(self._moves, computed)
        _, row, operand, name = computed
        base = finder.firing(row) if row else finder.find([], operand)
        for pair in self._guesses(base[0], operand) if isinstance(base, list) else ():
            if answered(pair) and will_do(pair):
                return pair
        won: list[Condition] = [Fires(row)] if row else []
        if isinstance(base, list) and isinstance(
            other := self._another(computed, base[0]), Impossible
        ):
            return other
        # The engine has no variable for an optional output's rounded value.
        unequal = name if name in finder.space.system.variables else operand
        varying = finder.inputs_behind(operand)
        result = finder.find_pair((won, won), varying, will_do, computed[1:], unequal)
        # It also knows a string only by its class, so two that it calls equal may still differ.
        is_string = finder.space.words.types[operand].kind == "string"
        return Unknown() if isinstance(result, Impossible) and is_string and varying else result

    def _another(self, computed: _Computed, known: Vector) -> Witnesses:
        """A call won by the row whose rounded value is not that of this one."""
        output = next(
            (o for o in self._finder.rule.outputs if rounded(o.name) == computed.name), None
        )
        value, numbering = (
            known.values[computed.name],
            self._finder.space.system.numbering(computed.operand),
        )
        if not (output and output.rounding and isinstance(value, Fraction)):
            return Unknown()
        mode, grid = output.rounding.mode, output.rounding.grid
        # Every value that rounds to this one is within a grid's width of it.
        ordinals = range((value - grid) // numbering.step, (value + grid) // numbering.step + 2)

        def rounding(ordinal: int) -> Fraction:
            return round_to(ordinal * numbering.step, mode, grid)

        first, beyond = (
            find(ordinals, value, key=rounding) for find in (bisect_left, bisect_right)
        )
        cells = (
            Bounds((Bound("<", ordinals[first] * numbering.step),)),
            Bounds((Bound(">=", ordinals[beyond] * numbering.step),)),
            Members((Absent(),)),
        )
        won = [Fires(computed.row)] if computed.row else []
        answers = (self._finder.find((*won, Accepts(computed.operand, c)), c) for c in cells)
        return next((a for a in answers if not isinstance(a, Impossible)), Impossible([]))

    def _guesses(self, base: Vector, operand: str) -> Iterator[list[Vector]]:
        behind = self._finder.dataflow.upstream([operand])
        for name in self._finder.given:
            if name in behind:
                for value in self._candidates(name)[:_MOST_GUESSES]:
                    yield [base, self._finder.changed(base, name, value)]


def _copying_cells(finder: Finder) -> Iterator[_Computed]:
    after_rounding = {o.value: rounded(o.name) for o in finder.rule.outputs}
    for group in finder.rule.sets():
        tried = group.tried()
        for at, row in finder.live_rows(group).items():
            for column, cell in zip(group.outputs, tried[at][1].outputs, strict=True):
                if isinstance(cell, Ref):
                    what = say("{row}: two values of {name}", row=named(row), name=column.name)
                    name = after_rounding.get(column.name, column.name)
                    yield _Computed(what, row, cell.name, name)


def _computed_outputs(rule: Rule) -> Iterator[_Computed]:
    if rule.folds():
        return
    defined = {item.name for item in rule.items() if isinstance(item, Definition)}
    for output in rule.outputs:
        if output.value in defined:
            what = say("two values of {name}", name=output.name)
            yield _Computed(what, None, output.value, rounded(output.name))


class RoundingTies(Criterion):
    name = "rounding_tie"

    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        self._ties = {o.name: _tie(o) for o in finder.rule.outputs if o.rounding}
        self._met: set[str] = set()
        self.size = len(self._ties)

    def observe(self, vector: Vector) -> None:
        self._met.update(name for name, tie in self._ties.items() if holds(tie, vector.values, ()))

    def unmet(self) -> Iterator[Obligation]:
        for name, tie in self._ties.items():
            if name not in self._met:
                what = say("{name} is halfway between two steps before rounding", name=name)
                yield Obligation(what, partial(self._finder.find, [tie], name))


def _tie(output: Output) -> Congruent:
    assert output.rounding
    return Congruent(output.value, output.rounding.grid, output.rounding.grid / 2)
