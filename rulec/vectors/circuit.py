"""A rule as a list of array operations, which runs thousands of calls at once.

It only guides the search: every call that is chosen goes through the evaluator. So it may be rough.
Numbers are floats that count a unit, which is exact up to 2^53; a string is known by its class; and
a list is a few distinct elements, each repeated. Calls run along the last axis of every array, and
a per-element value has one more axis in front.
"""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import product
from math import prod
from typing import Literal, NamedTuple, TypeAlias, assert_never, get_args

import numpy as np

from rulec import intsets
from rulec.core import expressions as ex
from rulec.core.dataflow import names_reported
from rulec.core.names import is_internal
from rulec.core.rule import (
    Arm,
    Computation,
    Count,
    Definition,
    EachOutput,
    Extreme,
    Fold,
    ListOutput,
    Spread,
    Sum,
    Tally,
    Walk,
)
from rulec.core.tables import DefinitionSet, OutputCell
from rulec.core.transform import map_operands
from rulec.core.types import Type, Value
from rulec.prove import Space
from rulec.rationals import gcd
from rulec.vectors import list_steps
from rulec.vectors.effort import Effort
from rulec.vectors.grid import Grid
from rulec.vectors.list_steps import DISTINCT_ELEMENTS, Array

Compute: TypeAlias = Callable[..., Array]

ABSENT = -np.inf  # of an ordered type; the others have an ordinal for it
_CALLS, ZERO = 0, 1  # the first two steps
_FOR_AN_ARRAY, _FOR_A_NUMBER = 0.6, 0.0003  # steps of the budget
_FEW_STRETCHES = 256  # combinations, for which a table's rows are looked up in advance
_NUDGES = 1, 3, 10, 100, 10_000


class Step(NamedTuple):
    compute: Compute
    reads: tuple[int, ...]
    unit: Fraction  # what 1 stands for in its result


class Fault(NamedTuple):
    """A wrong result of one step. If the first variant cannot be seen, a later one may be."""

    step: int
    variants: Sequence[Compute]  # each is given the right result, and then what the step reads
    case: int  # a step: the fault should be seen for each of that step's results
    is_in_all: bool = False  # else a per-element result is wrong only for the first element


class Limit(NamedTuple):
    """A comparison by which a call may be refused."""

    excess: int  # a step: one side less the other
    is_reached: int  # a step: whether the call passes every earlier check
    over: str | None


class Circuit:
    """A step is named by its index. The first is the matrix of calls, which has a row of ordinals
    for each input; then for each field one for each element; and last each list's repeats.
    """

    def __init__(self, space: Space, grids: Iterable[Grid], effort: Effort) -> None:
        self._space, self._effort, rule = space, effort, space.rule
        self._grids = {grid.group.name: grid for grid in grids}
        self.steps = [Step(np.asarray, (), Fraction(1))]
        self._add(lambda calls: np.zeros(calls.shape[1]), _CALLS)
        self.faults: list[Fault] = []
        self.thresholds: list[tuple[int, int]] = []  # the rule turns where a step reaches a level
        self.cell_ends: set[tuple[int, int]] = set()  # the thresholds that come from tables
        self.roundings: list[int] = []
        self.radicands: list[int] = []
        self.limits: list[Limit] = []
        # The outputs, and the rows that fire. For each, a step that says in which elements.
        self.observed: dict[int, int] = {}
        self.named: dict[str, int] = {}
        self.ordinals = cache(self._ordinals)
        self._nodes: dict[int, tuple[ex.Expression, int]] = {}
        self._probed: dict[ex.Expression, int] = {}
        self._outputs = {name for output in rule.outputs for name in names_reported(output)}
        self._differences: list[int] = []  # one for each comparison
        self.answers = self._always = self._add(
            lambda zero: zero == 0, ZERO
        )  # by the checks so far

        for at, given in enumerate(rule.inputs):
            self._add_input(given.name, at)
        for at, given in enumerate(rule.fields):
            start = len(rule.inputs) + at * DISTINCT_ELEMENTS
            self._add_input(given.name, slice(start, start + DISTINCT_ELEMENTS))
        self.repeat_rows: dict[str, slice] = {}
        self.repeats: dict[str, int] = {}
        self.lengths: dict[str, int] = {}
        start = len(rule.inputs) + len(rule.fields) * DISTINCT_ELEMENTS
        for declared in rule.lists:
            self._add_list(declared.name, slice(start, start := start + DISTINCT_ELEMENTS))
        self.length = self._add(lambda zero, *each: sum(each, zero), ZERO, *self.lengths.values())
        for constraint in rule.constraints:
            self._require(self.named[constraint.left], constraint.op, self.named[constraint.right])
        for part in rule.body:
            if isinstance(part, Walk):
                self._add_walk(part)
            else:
                self._add_computation(part, None, self._always)
        for output in rule.outputs:
            shows = self.repeats[output.over] if isinstance(output, EachOutput) else self._always
            to = None if isinstance(output, ListOutput) else output.rounding
            for step in (self.named[name] for name in names_reported(output)):
                self.observed[self._rounded(step, to.mode, to.grid) if to else step] = shows

    def run(self, values: list[Array]) -> list[Array]:
        """Adds the results of the remaining steps to those of the first few."""
        if len(values) == len(self.steps):
            return values
        self.charge(len(self.steps) - len(values), values[_CALLS].shape[1])
        with np.errstate(all="ignore"):
            for compute, reads, _ in self.steps[len(values) :]:
                values.append(compute(*[values[step] for step in reads]))
        return values

    def joined(self, values: list[Array], more: list[Array]) -> list[Array]:
        """Appends the results of more calls. Constants and copies take no memory of their own."""
        count, constants = values[_CALLS].shape[1] + more[_CALLS].shape[1], {ZERO}
        self.charge(len(self.steps), count)
        for step, (compute, reads, _) in enumerate(self.steps):
            if step == ZERO or (reads and constants.issuperset(reads)):
                constants.add(step)
                values[step] = np.broadcast_to(more[step][0], count)
            elif reads and compute is np.asarray:
                values[step] = values[reads[0]]
            else:
                values[step] = np.concatenate([values[step], more[step]], -1)
        return values

    def behind(self, step: int) -> set[int]:
        """The step, and those that it needs."""
        needed, waiting = {step}, [step]
        while waiting:
            new = set(self.steps[waiting.pop()].reads) - needed
            needed |= new
            waiting += new
        return needed

    def run_to(self, step: int, calls: Array) -> Array:
        """The result of one step, for the first element. Only the steps behind it are run."""
        needed, values = self.behind(step), {_CALLS: calls}
        self.charge(len(needed), calls.shape[1])
        with np.errstate(all="ignore"):
            for each in sorted(needed - {_CALLS}):
                compute, reads, _ = self.steps[each]
                values[each] = compute(*[values[read] for read in reads])
        return np.asarray(np.atleast_2d(values[step])[0])

    def charge(self, steps: int, calls: int) -> None:
        self._effort.spend(cost_of(steps, calls))

    def probe(self, node: ex.Expression) -> int:
        """A step for an expression that need not be the rule's. Equal ones share their steps."""
        self._probed = self._probed or dict(self._nodes.values())
        faults = len(self.faults)
        step = self.step_of(node)
        del self.faults[faults:]
        return step

    def step_of(self, node: ex.Expression) -> int:
        if self._probed:
            if (step := self._probed.get(node)) is None:
                step = self._probed[node] = self._expression(node)
            return step
        if id(node) not in self._nodes:
            self._nodes[id(node)] = node, self._expression(node)
        return self._nodes[id(node)][1]

    def _expression(self, node: ex.Expression) -> int:
        match node:
            case ex.Ref(name):
                return self.named[name]
            case ex.Literal(ex.Number(value), _, scale):
                step = self._constant(value, scale)
                self._nudge(step)
                return step
            case ex.Literal(constant, type_):
                ordinal = self._number(constant.value, type_, Fraction(1))
                return self._add(lambda zero: zero + ordinal, ZERO)
            case ex.Binary(op, left, right):
                return self._binary(op, self.step_of(left), self.step_of(right), right)
            case ex.Compare(relation, left, right):
                step = self._compare(self.step_of(left), relation, self.step_of(right))
                self.faults.append(Fault(step, [lambda right, *_: 1 - right], step))
                return step
            case ex.Round(mode, operand, grid):
                return self._rounded(self.step_of(operand), mode, ex.number_of(grid))
            case ex.Allocate():
                total, part, whole = map(self.step_of, ex.operands(node))
                ratio = self._unit(total) * self._unit(part) / self._unit(whole)
                top, bottom = map(float, ratio.as_integer_ratio())
                step = self._add(
                    lambda t, p, w: np.where(w, np.floor(t * p * top / (w * bottom)), 0),
                    total,
                    part,
                    whole,
                )
                self._nudge(step)
                self.roundings.append(step)
                return step
            case ex.Remap(operand, pairs):
                return self._remap(operand.name, dict(pairs))
            case ex.Rank(operand):
                return self.step_of(operand)
            case ex.If():
                return self._branch(*map(self.step_of, ex.operands(node)))
            case ex.Convert(operand, factor):
                step = self.step_of(operand)
                return self._add(np.asarray, step, unit=self._unit(step) * factor)
            case ex.Quotient(mode, dividend, divisor, grid):
                above, below = self.step_of(dividend), self.step_of(divisor)
                return self._quotient(above, below, mode, ex.number_of(grid))
            case ex.Remainder(operand, modulus):
                return self._remainder(self._in_unit(self.step_of(operand), Fraction(1)), modulus)
            case ex.Root(operand):
                return self._root(self._in_unit(self.step_of(operand), Fraction(1)))
            case ex.Default(operand, fallback):
                step, absent = self.step_of(operand), self._number(None, fallback.type, Fraction(1))
                is_given = self._add(partial(np.not_equal, absent), step)
                return self._either(is_given, step, self.step_of(fallback))

    def _branch(self, test: int, then: int, otherwise: int) -> int:
        step = self._either(test, then, otherwise)
        self.faults.append(Fault(step, [_other_arm], test))
        return step

    def _quotient(self, dividend: int, divisor: int, mode: ex.Mode, grid: Fraction) -> int:
        ratio = self._unit(dividend) / self._unit(divisor) / grid
        top, bottom = map(float, ratio.as_integer_ratio())
        self._nudge(divisor := self._in_unit(divisor, self._unit(divisor)))
        exact = self._add(
            lambda a, b: np.where(b > 0, a * top / (b * bottom), 0), dividend, divisor
        )
        sign = self._add(lambda x: x < 0, exact)
        step = self._add(partial(_round, mode, 1), exact, unit=grid)
        for other in (each for each in get_args(ex.Mode) if each != mode):
            self.faults.append(Fault(step, [lambda _, x, m=other: _round(m, 1, x)], sign))
        self._nudge(step, sign)
        self.roundings.append(step)
        return step

    def _remainder(self, operand: int, modulus: int) -> int:
        sign = self._add(lambda x: x < 0, operand)
        step = self._add(lambda x: x % float(modulus), operand)
        self.faults.append(Fault(step, [lambda _, x: np.fmod(x, float(modulus))], sign))
        for other in float(max(modulus - 1, 1)), float(modulus + 1):
            self.faults.append(Fault(step, [lambda _, x, m=other: x % m], ZERO))
        self._nudge(step, sign)
        return step

    def _root(self, operand: int) -> int:
        self._nudge(operand)
        self.radicands.append(operand)
        self.roundings.append(self._add(lambda x: np.floor(np.sqrt(np.maximum(x, 0))), operand))
        return self.roundings[-1]

    def _binary(self, op: ex.Operator, a: int, b: int, right: ex.Expression) -> int:
        match op:
            case "*":
                return self._add(np.multiply, a, b, unit=self._unit(a) * self._unit(b))
            case "/":
                return self._add(np.asarray, a, unit=self._unit(a) / ex.number_of(right))
            case "+" | "-":
                a, b = self._aligned(a, b, lambda step: self.steps[step].reads == (ZERO,))
            case "min" | "max":
                a, b = self._aligned(a, b, lambda _: True)
                self.thresholds.append((self._add(np.subtract, a, b), 0))
            case _:
                assert_never(op)
        return self._add(_operation(op), a, b, unit=self._unit(a))

    def _compare(self, a: int, relation: ex.Relation, b: int) -> int:
        a, b = self._aligned(a, b, lambda _: True)
        difference = self._add(np.subtract, a, b)
        self._differences.append(difference)
        self.thresholds += (difference, 0), (difference, 1)
        return self._add(lambda a, b: _operation(relation)(a, b).astype(float), a, b)

    def _aligned(self, a: int, b: int, may_be_off: Callable[[int], bool]) -> tuple[int, int]:
        unit, steps = gcd([self._unit(a), self._unit(b)]), []
        for step in a, b:
            is_own = self._unit(step) == unit and not may_be_off(step)
            steps.append(step if is_own else self._in_unit(step, unit))
            if may_be_off(step):
                self._nudge(steps[-1])
        return steps[0], steps[1]

    def _rounded(self, operand: int, mode: ex.Mode, grid: Fraction) -> int:
        if self._unit(operand) % grid == 0:
            return operand
        operand = self._in_unit(operand, gcd([self._unit(operand), grid]))
        size = float(grid / self._unit(operand))
        sign = self._add(lambda x: x < 0, operand)
        parity = self._add(lambda x: (x < 0) + 2 * (np.abs(x) // size % 2 == 1), operand)
        self._nudge(operand, parity if mode == "half_even" else sign)
        step = self._add(partial(_round, mode, size), operand, unit=grid)
        for other in (each for each in get_args(ex.Mode) if each != mode):
            self.faults.append(Fault(step, [lambda _, x, m=other: _round(m, size, x)], sign))
        for other in size - 1, size + 1:
            self.faults.append(Fault(step, [partial(_carried_wrongly, mode, size, other)], sign))
        self.roundings.append(step)
        return step

    def _remap(self, name: str, images: dict[str, str]) -> int:
        rule = self._space.rule
        definitions = (item for item in rule.items() if isinstance(item, Definition))
        node = ex.Remap(ex.Ref(name), tuple(images.items()))
        type_ = next(item.type for item in definitions if item.expression == node)
        labels = [*self._space.system.numbering(name).labels, None]  # so that -1 is absent
        table = np.array([self._number(images.get(str(old)), type_, Fraction(1)) for old in labels])
        return self._add(lambda old: table[old.astype(int) % len(table)], self.named[name])

    def _add_input(self, name: str, rows: int | slice) -> None:
        numbering = self._space.system.numbering(name)
        step = self._add(lambda calls: calls[rows], _CALLS, unit=numbering.step)
        if numbering.is_ordered and (absent := numbering.absent) is not None:
            step = self._add(lambda x: np.where(x == absent, ABSENT, x), step, unit=numbering.step)
        self.named[name] = step

    def _ordinals(self, name: str) -> int:
        """The step that has a named value in the numbering of the prover's model."""
        numbering, step = self._space.system.numbering(name), self.named[name]
        top, bottom = map(float, (self._unit(step) / numbering.step).as_integer_ratio())
        absent = float(numbering.absent or 0)
        if (top, bottom, numbering.absent) == (1, 1, None):
            return step
        return self._add(lambda x: np.where(x == ABSENT, absent, np.floor(x * top / bottom)), step)

    def _add_set(self, grid: Grid, shows: int) -> None:
        given = {each.name for each in (*self._space.rule.inputs, *self._space.rule.fields)}
        for name, edges in grid.edges.items():
            if name not in given and name in grid.ordered:
                present = grid.numberings[name].present
                inner = (e for e in edges if intsets.within(((e - 1, e),), present))
                ends = [(self.ordinals(name), edge) for edge in inner]
                self.thresholds += ends
                self.cell_ends.update(ends)
        fired = self._add(_row_finder(grid), ZERO, *map(self.ordinals, grid.domains))
        self.named[grid.choice.variable] = fired
        self.observed[fired] = shows
        for at, column in enumerate(grid.group.outputs):
            step = self._column(fired, [row.outputs[at] for _, row in grid.tried], column.type)
            self.named[column.name] = step
            if column.name not in self._outputs:
                self._nudge(step, fired)

    def _column(self, fired: int, cells: Sequence[OutputCell], type_: Type) -> int:
        copied = {cell: self.named[cell.name] for cell in cells if isinstance(cell, ex.Ref)}
        denominators = {cell.value.denominator for cell in cells if isinstance(cell, ex.Number)}
        unit = gcd([*(Fraction(1, n) for n in denominators), *map(self._unit, copied.values())])
        constants = [None if isinstance(cell, ex.Ref) else cell.value for cell in cells]
        written = np.array([self._number(value, type_, unit) for value in constants])
        step = self._add(written.take, fired, unit=unit)
        for cell, source in copied.items():
            copies = np.array([each == cell for each in cells])
            step = self._either(self._add(copies.take, fired), source, step)
        return step

    def _add_computation(self, item: Computation, over: str | None, shows: int) -> None:
        match item:
            case Definition(keyword="derive") if is_internal(item.name):
                pass  # it only states what has been proved
            case Definition(keyword="constraint" | "guard"):
                start = len(self._differences)
                passes = self.named[item.name] = self.step_of(item.expression)
                self.limits += (Limit(d, self.answers, over) for d in self._differences[start:])
                if over:
                    passes = self._add(list_steps.all_pass, passes, self._walked(over))
                self._check(passes)
            case Definition():
                self.named[item.name] = self.step_of(item.expression)
            case DefinitionSet():
                self._add_set(self._grids[item.name], shows)
            case _:
                assert_never(item)

    def _add_list(self, name: str, rows: slice) -> None:
        self.repeat_rows[name] = rows
        self.repeats[name] = self._add(lambda calls: calls[rows], _CALLS)
        self.lengths[name] = self._add(lambda repeats: repeats.sum(0), self.repeats[name])
        if (longest := self._space.rule.longest_list(name)) is not None:
            self._require(self.lengths[name], "<=", self._constant(Fraction(longest)))

    def _walked(self, over: str, ends: Sequence[int] = ()) -> int:
        """A list's repeats for one reader, whose loop may miss some elements.

        It may also go by the length of another list, or stop at one of these other lengths.
        """
        ends = [*ends, *(step for name, step in self.lengths.items() if name != over)]
        step = self._add(lambda repeats, *_: repeats, self.repeats[over], *ends)
        wrong: list[Compute] = [lambda n, *_, cut=cut: cut(n) for cut in list_steps.CUTS]
        wrong += (lambda n, *r, at=at: list_steps.at_most(n, r[at + 1]) for at in range(len(ends)))
        self.faults += (Fault(step, [each], ZERO, is_in_all=True) for each in wrong)
        return step

    def _add_walk(self, walk: Walk) -> None:
        shows = repeats = self.repeats[walk.over]
        if self._space.rule.may_end_early(walk):
            shows = self._add(list_steps.first_only, repeats)
        for item in walk.each:
            if isinstance(item, Spread):
                self._add_spread(item, repeats)
            else:
                self._add_computation(item, walk.over, shows)
        folds = (each for each in walk.reductions if isinstance(each, Fold))
        stops = {
            fold.name: self._add(
                list_steps.until, self._among(fold, repeats, "stop", "stop_with"), repeats
            )
            for fold in folds
        }
        for reduction in walk.reductions:
            walked = self._walked(walk.over, [s for n, s in stops.items() if n != reduction.name])
            match reduction:
                case Count() | Sum():
                    self._add_tally(reduction, walked)
                case Extreme():
                    self._add_extreme(reduction, walked)
                case Fold():
                    self._add_fold(reduction, walked)
                case _:
                    assert_never(reduction)

    def _add_spread(self, spread: Spread, repeats: int) -> None:
        total = self._add(np.rint, self._in_unit(self.named[spread.total], Fraction(1)))
        weight, whole = self.named[spread.weight], self.named[spread.whole]
        weightless = self._add(lambda w, n: list_steps.pattern((w == 0) & (n > 0)), weight, repeats)
        self._nudge(weight := self._in_unit(weight, self._unit(weight)), weightless)
        passes = self._add(lambda total, whole: (total == 0) | (whole != 0), total, whole)
        is_empty = self._add(lambda n: n[0] == 0, repeats)
        self.faults.append(Fault(passes, [lambda right, *_: right | True], is_empty))
        self.faults.append(Fault(passes, [lambda _, __, whole: whole != 0], is_empty))
        self._check(passes)
        step = self.named[spread.name] = self._add(list_steps.shares, total, weight, whole, repeats)
        for wrong in list_steps.WRONG_SHARES:
            self.faults.append(Fault(step, [lambda _, *r, f=wrong: f(*r)], ZERO, is_in_all=True))
        self._nudge(step, weightless)

    def _add_tally(self, tally: Tally, repeats: int) -> None:
        share = self.named[tally.column]
        if isinstance(tally, Count):
            type_ = self._space.words.types[tally.column]
            counted = self._number(tally.counted.value, type_, self._unit(share))
            share = self._add(lambda column: column == counted, share)
        total = self._add(lambda x, n: (x * n).sum(0), share, repeats, unit=self._unit(share))
        self._nudge(total)
        is_reached, start = self.answers, len(self._differences)
        self._require(total, ">=", self._constant(tally.range.low))
        self._require(total, "<=", self._constant(tally.range.high))
        if isinstance(tally, Sum) and tally.is_signed:
            self.limits += (Limit(d, is_reached, None) for d in self._differences[start:])
            for part in np.minimum, np.maximum:
                self.faults.append(
                    Fault(total, [lambda _, x, n, f=part: (f(x, 0) * n).sum(0)], ZERO)
                )
        self.named[tally.name] = total

    def _add_extreme(self, extreme: Extreme, repeats: int) -> None:
        sign = 1 if extreme.op == "max" else -1
        column, empty = self.named[extreme.column], self.step_of(extreme.empty)
        column, empty = self._aligned(column, empty, lambda _: False)
        where = self.named[extreme.where] if extreme.where else self._always
        counts = self._add(lambda n, where: (n > 0) & (where != 0), repeats, where)
        self.faults.append(Fault(counts, [lambda _, n, __: n > 0], ZERO, is_in_all=True))
        compute = partial(list_steps.extreme, sign)
        step = self._add(compute, column, counts, empty, unit=self._unit(column))
        self.named[extreme.name], op = step, _operation(extreme.op)
        starts: list[Compute] = [  # from `empty` or zero, and not from the first element
            lambda right, _, __, empty: op(right, empty),
            lambda right, _, counts, __: np.where(counts.any(0), op(right, 0), right),
        ]
        keeps: list[Compute] = [  # the first or the last that counts, without comparing
            lambda right, x, c, _, by=by: np.where(c.any(0), list_steps.best(c, by, x), right)
            for by in (-list_steps.PLACES, list_steps.PLACES)
        ]
        self.faults += (Fault(step, [each], ZERO) for each in (*starts, *keeps))
        # For each place of the best element or elements, and for none, with or without others.
        places = self._add(
            lambda x, c, best, n: list_steps.pattern(c & (x == best)) + (n > 0).sum(0) / 4,
            *(column, counts, step, repeats),
        )
        self._nudge(step, places)

    def _among(self, fold: Fold, repeats: int, *actions: str) -> int:
        """For each element, whether it is in the list and its arm is one of these."""
        wanted = np.array([arm.action in actions for arm in self._arms(fold)])
        pick = partial(np.take, wanted, mode="wrap")
        return self._add(
            lambda c, n: pick(c.astype(int)) & (n > 0), self.named[fold.column], repeats
        )

    def _arms(self, fold: Fold) -> list[Arm]:
        """By the ordinal of their case."""
        by_case: dict[Value, Arm] = {arm.case: arm for arm in fold.arms}
        labels = self._space.system.numbering(fold.column).labels
        return [by_case.get(label, Arm("", "next")) for label in labels]

    def _add_fold(self, fold: Fold, repeats: int) -> None:
        arms, case, among = (
            self._arms(fold),
            self.named[fold.column],
            partial(self._among, fold, repeats),
        )

        def by_arm(parts: Sequence[ex.Expression | None]) -> int:
            step = ZERO
            for ordinal, part in enumerate(parts):
                if part:
                    chosen = self._add(partial(np.equal, ordinal), case)
                    step = self._either(chosen, self.step_of(part), step)
            return step

        def best(chosen: int, key: int, otherwise: int) -> int:
            step = self._add(list_steps.best, chosen, key, value, unit=self._unit(value))
            last = [lambda _, *r: list_steps.best(*(np.flip(np.atleast_2d(x), 0) for x in r))]
            self.faults.append(Fault(step, last, ZERO))
            return self._either(self._add(lambda each: each.any(0), chosen), step, otherwise)

        reached = self._add(lambda stops: np.cumsum(stops, 0) == stops, among("stop", "stop_with"))
        self.faults.append(Fault(reached, [lambda right, _: right | True], ZERO, is_in_all=True))

        def met(*actions: str) -> int:
            return self._add(np.logical_and, reached, among(*actions))

        taken, unique = met("take_first", "take_unique"), met("take_unique")
        self._check(self._add(list_steps.none_twice, taken, unique, repeats))
        value, key = by_arm([arm.value for arm in arms]), by_arm([arm.key for arm in arms])
        self._nudge(key := self._in_unit(key, self._unit(key)), case)
        empty = self.step_of(fold.empty)
        self.named[fold.accumulator] = best(taken, ZERO, best(met("keep_max"), key, empty))
        exhausted = self.step_of(_with_accumulator(fold.exhausted, fold))
        length = self._add(lambda repeats: repeats.sum(0), repeats)
        self.named[fold.name] = self._either(length, best(met("stop_with"), ZERO, exhausted), empty)

    def _either(self, condition: int, a: int, b: int) -> int:
        a, b = self._aligned(a, b, lambda _: False)
        return self._add(np.where, condition, a, b, unit=self._unit(a))

    def _check(self, passes: int) -> None:
        self.answers = self._add(np.logical_and, self.answers, passes)

    def _require(self, a: int, relation: ex.Relation, b: int) -> None:
        self._check(self._compare(a, relation, b))

    def _nudge(self, step: int, case: int = ZERO) -> None:
        for sign in 1, -1:
            variants = [lambda right, *_, by=sign * size: right + by for size in _NUDGES]
            self.faults.append(Fault(step, variants, case))

    def _number(self, value: Value, type_: Type, unit: Fraction) -> float:
        if isinstance(value, Fraction):
            return value.numerator * unit.denominator / (value.denominator * unit.numerator)
        if value is None:
            return ABSENT if type_.is_ordered else -1
        return self._space.words.numbering("", type_, unit).ordinal(value) or 0

    def _constant(self, value: Fraction, scale: int = 1) -> int:
        unit = gcd([value, Fraction(1, scale)])
        number = float(value / unit)
        return self._add(lambda zero: zero + number, ZERO, unit=unit)

    def _in_unit(self, step: int, unit: Fraction) -> int:
        factor = float(self._unit(step) / unit)
        return self._add(
            partial(np.multiply, factor) if factor != 1 else np.asarray, step, unit=unit
        )

    def _unit(self, step: int) -> Fraction:
        return self.steps[step].unit

    def _add(self, compute: Compute, *reads: int, unit: Fraction = Fraction(1)) -> int:
        self.steps.append(Step(compute, reads, unit))
        return len(self.steps) - 1


def _operation(op: ex.Function | ex.Relation | Literal["+", "-"]) -> Compute:
    match op:
        case "+":
            return np.add
        case "-":
            return np.subtract
        case "min":
            return np.minimum
        case "max":
            return np.maximum
        case "<":
            return np.less
        case "<=":
            return np.less_equal
        case ">":
            return np.greater
        case ">=":
            return np.greater_equal
        case "=":
            return np.equal


def _with_accumulator(node: ex.Expression, fold: Fold) -> ex.Expression:
    """Two folds may have equal expressions that read different accumulators."""
    if node == ex.Ref(ex.ACCUMULATOR):
        return ex.Ref(fold.accumulator)
    return map_operands(node, partial(_with_accumulator, fold=fold))


def cost_of(steps: int, calls: int) -> float:
    """What the budget is charged for so many steps of a circuit, on so many calls."""
    return steps * (_FOR_AN_ARRAY + calls * _FOR_A_NUMBER)


def _round(mode: ex.Mode, size: float, value: Array) -> Array:
    steps = np.abs(value) / size
    match mode:
        case "down":
            whole = np.floor(steps)
        case "up":
            whole = np.ceil(steps)
        case "half_up":
            whole = np.floor(steps + 0.5)
        case "half_down":
            whole = np.ceil(steps - 0.5)
        case "half_even":
            whole = np.rint(steps)
        case _:
            assert_never(mode)
    return np.asarray(np.copysign(whole, value))


def _carried_wrongly(mode: ex.Mode, size: float, divisor: float, _: Array, value: Array) -> Array:
    """As if the remainder that decides the rounding came from another divisor."""
    magnitude = np.abs(value) // size * size + np.abs(value) % divisor % size
    return _round(mode, size, np.copysign(magnitude, value))


def _other_arm(_: Array, test: Array, then: Array, otherwise: Array) -> Array:
    return np.where(test, otherwise, then)


def _row_finder(grid: Grid) -> Compute:
    """Looks a row up once for each combination of stretches. It gives -1 where none matches."""
    edges = list(grid.edges.values())
    starts = [np.array(each[1:], float) for each in edges]

    @cache
    def first_row(stretches: tuple[int, ...]) -> int:
        mask = grid.matching([each[at] for each, at in zip(edges, stretches, strict=True)])
        return (mask ^ mask - 1).bit_length() - 1 if mask else -1

    def look_up(zero: Array, *columns: Array) -> Array:
        place = zero.astype(int)
        for each, x in zip(starts, columns, strict=True):
            place = place * (len(each) + 1) + each.searchsorted(x, "right")
        return np.asarray(every_row[place])

    if prod(map(len, edges)) <= _FEW_STRETCHES:
        every_row = np.array([*map(first_row, product(*(range(len(each)) for each in edges)))])
        return look_up

    def find(zero: Array, *columns: Array) -> Array:
        found = (each.searchsorted(x, "right") for each, x in zip(starts, columns, strict=True))
        hashed, *stretches = np.broadcast_arrays(zero.astype(np.int64), *found)
        for each in stretches:
            hashed = hashed * 1_000_003 + each
        _, first, inverse = np.unique(hashed.ravel(), return_index=True, return_inverse=True)
        distinct = zip(*(each.ravel()[first].tolist() for each in stretches), strict=True)
        rows = np.array([*map(first_row, distinct if columns else [()])])
        return rows[inverse].reshape(hashed.shape)

    return find
