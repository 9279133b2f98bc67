"""The criterion `value_pair`: an answer that is copied or computed is seen to move."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator
from fractions import Fraction
from functools import cache, partial
from typing import NamedTuple, TypeAlias

from rulec.core.expressions import Absent, Ref
from rulec.core.names import is_internal, written_name
from rulec.core.rule import Definition, ListOutput, Output, Rule
from rulec.core.tables import Bound, Bounds, Members, RowId
from rulec.core.types import Answer
from rulec.evaluate.arithmetic import round_to
from rulec.prove import Accepts, Condition, Fires, Impossible, Unknown, rounded
from rulec.report.finding import Prose, say
from rulec.vectors.candidates import candidates
from rulec.vectors.criterion import Criterion, Obligation, Witnesses
from rulec.vectors.finder import Finder
from rulec.vectors.rows import named
from rulec.vectors.vector import Vector, answered

_MOST_GUESSES = 12  # for each input
_Seen: TypeAlias = dict[Hashable, Answer]  # by what a call shares with those one input apart


class _Computed(NamedTuple):
    what: Prose
    row: RowId | None
    operand: str  # the value that is copied or computed
    column: str  # the value that must differ,
    output: Output | None  # after rounding if it is an output's


class ValuePairs(Criterion):
    name = "value_pair"

    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        self._computed = [*_copying_cells(finder), *_computed_outputs(finder.rule)]
        self._candidates = cache(partial(candidates, finder))
        self.size = self._left = len(self._computed)
        # For each row, its obligations that are unmet, with the values seen so far.
        self._unmet: dict[RowId | None, dict[int, _Seen]] = defaultdict(dict)
        for number, computed in enumerate(self._computed):
            self._unmet[computed.row][number] = {}

    def observe(self, vector: Vector) -> None:
        if not self._left:
            return
        for row in None, *map(self._finder.runner.rows.__getitem__, vector.trace):
            if unmet := self._unmet.get(row):
                for number, seen in list(unmet.items()):
                    if self._moves(self._computed[number], [vector], seen):
                        del unmet[number]
                        self._left -= 1

    def unmet(self) -> Iterator[Obligation]:
        for number, computed in enumerate(self._computed):
            if number in self._unmet[computed.row]:
                yield Obligation(computed.what, partial(self._search, computed))

    def _moves(self, computed: _Computed, vectors: list[Vector], seen: _Seen) -> bool:
        """Whether two of these and those seen, one input apart and won by the row, differ in it."""
        finder, place = self._finder, computed.row and self._finder.runner.places[computed.row]
        for vector in (v for v in vectors if not place or finder.winner(place[0], v) == place[1]):
            if not finder.coding.has(vector.key, computed.column):
                continue
            value = self._value(computed, vector)
            for name in finder.inputs_behind(computed.operand):
                if seen.setdefault(finder.coding.without(vector.key, name), value) != value:
                    return True
        return False

    def _value(self, computed: _Computed, vector: Vector) -> Answer:
        output = computed.output
        return vector.outputs[output.name] if output else vector.values[computed.column]

    def _search(self, computed: _Computed) -> Witnesses:
        finder, (_, row, operand, column, output) = self._finder, computed
        name = rounded(output.name) if output else column

        def will_do(pair: list[Vector]) -> bool:
            return answered(pair) and self._moves(computed, pair, {})

        base = finder.winning(*finder.runner.places[row]) if row else finder.find([])
        if pair := next(filter(will_do, self._guesses(computed, base)), None):
            return pair
        won: list[Condition] = [Fires(row)] if row else []
        if isinstance(base, list) and isinstance(
            other := self._another(computed, base[0]), Impossible
        ):
            return other
        # The engine has no variable for an optional output's rounded value.
        unequal = name if name in finder.space.system.variables else operand
        varying = finder.inputs_behind(operand)
        result = finder.find_pair((won, won), varying, will_do, unequal)
        # It also knows a string only by its class, so two that it calls equal may still differ.
        is_string = finder.space.words.types[operand].kind == "string"
        return Unknown() if isinstance(result, Impossible) and is_string and varying else result

    def _another(self, computed: _Computed, known: Vector) -> Witnesses:
        """A call won by the row whose rounded value is not that of this one."""
        output = computed.output
        value = output and self._value(computed, known)
        numbering = self._finder.space.system.numbering(computed.operand)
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
        answers = (self._finder.find((*won, Accepts(computed.operand, c))) for c in cells)
        return next((a for a in answers if not isinstance(a, Impossible)), Impossible([]))

    def _guesses(self, computed: _Computed, base: Witnesses) -> Iterator[list[Vector]]:
        """The row's call with one input changed, and then samples that are one input apart."""
        finder, samples = self._finder, self._finder.samples
        for known in base if isinstance(base, list) else ():
            for name in (n for n in finder.behind(computed.operand) if n in finder.given):
                for code in self._candidates(name)[:_MOST_GUESSES]:
                    yield [known, finder.vector(finder.coding.changed(known.key, {name: code}))]
        one, other = samples.of(samples.circuit.named[computed.operand])[samples.pairs]
        suits = samples.of(samples.circuit.answers)
        if computed.row:
            grid, at = finder.runner.places[computed.row]
            suits = suits & (samples.of(samples.circuit.named[grid.choice.variable]) == at)
        pairs = samples.pairs[:, suits[samples.pairs].all(0) & (one != other)]
        for pair in pairs.T[:_MOST_GUESSES]:
            yield [finder.vector(samples.key(index)) for index in pair]


def _copying_cells(finder: Finder) -> Iterator[_Computed]:
    outputs = {each.value: each for each in finder.rule.outputs if isinstance(each, Output)}
    lookups = {g.group.inputs: g.group for g in finder.grids if g.ids and not g.written}
    for grid in finder.grids:
        for place, column in enumerate(grid.group.outputs):
            # The column may only number its cells, which another table then gives.
            may_number = is_internal(column.name) and not column.type.optional
            lookup = lookups.get((column.name,)) if may_number else None
            cells = {row.cells[0]: row.outputs[0] for _, row in lookup.tried()} if lookup else {}
            name = lookup.outputs[0].name if lookup else column.name
            if lookup and is_internal(name) and len(lookup.outputs) > 1:
                continue  # a quotient may move while its dividend stays
            for at in grid.written:
                row, cell = grid.ids[at], grid.tried[at][1].outputs[place]
                if lookup and not isinstance(cell, Ref):
                    cell = cells[Members((cell,))]
                if isinstance(cell, Ref):
                    what = say(
                        "{row}: two values of {name}", row=named(row), name=written_name(name)
                    )
                    yield _Computed(what, row, cell.name, name, outputs.get(name))


def _computed_outputs(rule: Rule) -> Iterator[_Computed]:
    if rule.folds():
        return
    defined = {item.name for item in rule.items() if isinstance(item, Definition)}
    for output in rule.outputs:
        if not isinstance(output, ListOutput) and output.value in defined:
            what = say("two values of {name}", name=output.name)
            # A longer list always gives another answer, so its first value is what must move.
            whole = output if isinstance(output, Output) else None
            yield _Computed(what, None, output.value, output.value, whole)
