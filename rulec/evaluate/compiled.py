"""A rule without a list, compiled to closures, for callers that run it many thousands of times.

It is exact: a number is an unbounded integer over a denominator that is fixed for each value. It
only answers. A call that it declines goes to `Evaluator`, which says what is wrong with it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, partial
from math import isqrt, lcm
from operator import eq, ge, gt, itemgetter, le, lt
from typing import Any, NamedTuple, TypeAlias, assert_never

from rulec.core import expressions as ex
from rulec.core.rule import Definition, Input, ListOutput
from rulec.core.tables import DefinitionSet, OutputCell
from rulec.core.types import Answer, Type, Value
from rulec.evaluate.admission import check_range
from rulec.evaluate.arithmetic import rounded_quotient
from rulec.evaluate.calls import Refusal
from rulec.evaluate.evaluator import Evaluator

State: TypeAlias = list[Any]
"""Each input, then each value as it is worked out, and last the outputs. Numbers are numerators."""

_Compute: TypeAlias = Callable[[State], Any]
_RELATIONS: dict[ex.Relation, Callable[[Any, Any], bool]] = {
    "<": lt, "<=": le, ">": gt, ">=": ge, "=": eq,
}  # fmt: skip


class Declined(Exception):
    """The call is refused or falls into a gap."""


class Formula(NamedTuple):
    compute: _Compute
    denominator: int  # 0 if it is not a number

    def value(self, result: Any) -> Value:
        value: Value = result
        return (
            Fraction(result, self.denominator) if self.denominator and result is not None else value
        )

    def answer(self, result: Any) -> Answer:
        return tuple(map(self.value, result)) if type(result) is tuple else self.value(result)


class CompiledRule:
    @staticmethod
    def of(evaluator: Evaluator) -> "CompiledRule | None":
        """None for a rule with a list, or with rows that may contradict each other."""
        return None if evaluator.rule.lists or evaluator.has_guards else CompiledRule(evaluator)

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator, self._rule = evaluator, evaluator.rule
        self.named = {
            given.name: Formula(
                itemgetter(at), given.type.wire_step.denominator * given.type.is_ordered
            )
            for at, given in enumerate(self._rule.inputs)
        }
        self._steps: list[_Compute] = []
        self._fired: list[int] = []
        self._rows = 0
        self._constraints = [
            _comparison(self.named[each.left], each.op, self.named[each.right], if_absent=True)
            for each in self._rule.constraints
        ]
        for item in self._rule.items():
            if isinstance(item, Definition):
                value = self.formula(item.expression)
                is_condition = item.keyword in ("constraint", "guard")
                self.named[item.name] = self._kept(_required(value) if is_condition else value)
            else:
                assert isinstance(item, DefinitionSet), item
                self._add_set(item)
        self.outputs: dict[str, Formula] = {}
        for output in self._rule.outputs:
            if isinstance(output, ListOutput):
                value = _listed([self.named[name] for name in output.items])
            elif (value := self.named[output.value]).denominator and output.rounding:
                value = _rounded(value, output.rounding.mode, output.rounding.grid)
            self.outputs[output.name] = self._kept(value)

    def admitted(self, given: Input, value: Value) -> Any:
        """An input as a state holds it. Raises Declined."""
        try:
            check_range(self._rule, given, value)
        except Refusal:
            raise Declined from None
        return self.held(given, value)

    def held(self, given: Input, value: Value) -> Any:
        """Likewise, of a value that is known to be admitted."""
        return _numerator(value, self.named[given.name].denominator)

    def run(self, state: State) -> list[int]:
        """Completes a state that holds the inputs, and gives the row that fired in each set.

        Rows are numbered through the whole rule, as they are tried. Raises Declined.
        """
        for holds in self._constraints:
            if not holds(state):
                raise Declined
        for step in self._steps:
            state.append(step(state))
        return [*map(state.__getitem__, self._fired)]

    def formula(self, node: ex.Expression) -> Formula:
        match node:
            case ex.Ref(name):
                return self.named[name]
            case ex.Literal(constant):
                denominator = self._denominator(constant)
                held = _numerator(constant.value, denominator)
                return Formula(lambda _: held, denominator)
            case ex.Binary(op, left, right):
                return _binary(op, self.formula(left), self.formula(right), right)
            case ex.Compare(relation, left, right):
                return Formula(_comparison(self.formula(left), relation, self.formula(right)), 0)
            case ex.Round(mode, operand, grid):
                return _rounded(self.formula(operand), mode, ex.number_of(grid))
            case ex.Allocate():
                (total, a), (part, b), (whole, c) = map(self.formula, ex.operands(node))
                return Formula(
                    lambda s: (w := whole(s)) and total(s) * part(s) * c // (w * a * b), 1
                )
            case ex.Remap(operand, pairs):
                images, old = dict(pairs), self.named[operand.name].compute
                return Formula(lambda state: images.get(old(state)), 0)
            case ex.Rank(operand, names):
                ranks, word = {n: at for at, n in enumerate(names)}, self.formula(operand).compute
                return Formula(lambda state: ranks[word(state)], 1)
            case ex.If():
                return _chosen(*map(self.formula, ex.operands(node)))
            case ex.Convert(operand, factor):
                return _scaled(self.formula(operand), factor)
            case ex.Quotient(mode, dividend, divisor, grid):
                return _divided(self.formula(dividend), self.formula(divisor), mode, grid)
            case ex.Remainder(operand, modulus):
                number, scale = self.formula(operand)
                return Formula(lambda s: number(s) // scale % modulus, 1)
            case ex.Root(operand):
                number, scale = self.formula(operand)
                return Formula(lambda s: isqrt(max(number(s), 0) // scale), 1)
            case ex.Default(operand, fallback):
                given = self.formula(operand)
                is_given = Formula(lambda s: given.compute(s) is not None, 0)
                return _chosen(is_given, given, self.formula(fallback))

    def _kept(self, formula: Formula) -> Formula:
        self._steps.append(formula.compute)
        return Formula(itemgetter(self._last_slot()), formula.denominator)

    def _last_slot(self) -> int:
        return len(self._rule.inputs) + len(self._steps) - 1

    def _denominator(self, cell: OutputCell) -> int:
        if isinstance(cell, ex.Ref):
            return self.named[cell.name].denominator
        return cell.value.denominator if isinstance(cell, ex.Number) else 0

    def _add_set(self, group: DefinitionSet) -> None:
        rows, start = [row for _, row in group.tried()], self._rows
        columns = {name: _exact(self.named[name]) for name in group.inputs}
        first = self._evaluator.finder(group).first(columns)

        def fired(state: State) -> int:
            if (at := first(state)) is None:
                raise Declined
            return start + at

        self._steps.append(_remembered(fired, [self.named[name] for name in group.inputs]))
        self._fired.append(slot := self._last_slot())
        self._rows += len(rows)
        for at, column in enumerate(group.outputs):
            cells = [row.outputs[at] for row in rows]
            self.named[column.name] = self._kept(self._column(cells, column.type, slot, start))

    def _column(self, cells: Sequence[OutputCell], type_: Type, fired: int, start: int) -> Formula:
        denominators = set(map(self._denominator, cells)) - {0}
        common = lcm(*denominators) * type_.is_ordered  # a column of numbers may have none
        written = [None if isinstance(c, ex.Ref) else _numerator(c.value, common) for c in cells]
        copied = cache(lambda name: _over(self.named[name], common))
        copies = {at: copied(c.name) for at, c in enumerate(cells, start) if isinstance(c, ex.Ref)}

        def compute(state: State) -> Any:
            at = state[fired]
            return copies[at](state) if at in copies else written[at - start]

        return Formula(compute, common)


class StateValues(Mapping[str, Value]):
    """What the evaluator would give as these names' values."""

    __slots__ = ("_named", "_state")

    def __init__(self, named: Mapping[str, Formula], state: State) -> None:
        self._named, self._state = named, state

    def __getitem__(self, name: str) -> Value:
        formula = self._named[name]
        return formula.value(formula.compute(self._state))

    def __contains__(self, name: object) -> bool:
        return name in self._named

    def __iter__(self) -> Iterator[str]:
        return iter(self._named)

    def __len__(self) -> int:
        return len(self._named)


def _numerator(value: Value, denominator: int) -> Any:
    if not isinstance(value, Fraction):
        return value
    factor, rest = divmod(denominator, value.denominator)
    assert factor and not rest, (value, denominator)
    return value.numerator * factor


def _exact(formula: Formula) -> _Compute:
    """Its value, as an int if it is always whole."""
    compute = formula.compute
    return compute if formula.denominator <= 1 else lambda state: formula.value(compute(state))


def _remembered(fired: _Compute, columns: Sequence[Formula]) -> _Compute:
    """A table of one column sees the same few values again and again."""
    if len(columns) != 1:
        return fired
    column, known = columns[0].compute, dict[object, int]()

    def lookup(state: State) -> int:
        if (at := known.get(value := column(state))) is None:
            at = known[value] = fired(state)
        return at

    return lookup


def _over(formula: Formula, denominator: int) -> _Compute:
    """Its numerator over a multiple of its own denominator."""
    compute, own = formula
    if own in (0, denominator):
        return compute
    factor = denominator // own
    return lambda state: None if (n := compute(state)) is None else n * factor


def _aligned(left: Formula, right: Formula) -> tuple[_Compute, _Compute, int]:
    common = lcm(left.denominator or 1, right.denominator or 1)
    return _over(left, common), _over(right, common), common


def _comparison(
    left: Formula, relation: ex.Relation, right: Formula, if_absent: bool = False
) -> _Compute:
    (a, b, _), relates = _aligned(left, right), _RELATIONS[relation]
    if if_absent:
        return lambda s: (x := a(s)) is None or (y := b(s)) is None or relates(x, y)
    return lambda state: relates(a(state), b(state))


def _binary(op: ex.Operator, left: Formula, right: Formula, divisor: ex.Expression) -> Formula:
    a, b, common = _aligned(left, right)
    match op:
        case "+":
            return Formula(lambda s: a(s) + b(s), common)
        case "-":
            return Formula(lambda s: a(s) - b(s), common)
        case "min":
            return Formula(lambda s: x if (x := a(s)) <= (y := b(s)) else y, common)
        case "max":
            return Formula(lambda s: x if (x := a(s)) >= (y := b(s)) else y, common)
        case "*":
            a, b = left.compute, right.compute
            return Formula(lambda s: a(s) * b(s), left.denominator * right.denominator)
        case "/":
            return _scaled(left, 1 / ex.number_of(divisor))
        case _:
            assert_never(op)


def _scaled(operand: Formula, factor: Fraction) -> Formula:
    compute, (top, bottom) = operand.compute, (factor / operand.denominator).as_integer_ratio()
    return Formula(compute if top == 1 else lambda s: compute(s) * top, bottom)


def _chosen(test: Formula, then: Formula, otherwise: Formula) -> Formula:
    holds, (a, b, common) = test.compute, _aligned(then, otherwise)
    is_number = then.denominator or otherwise.denominator
    return Formula(lambda s: a(s) if holds(s) else b(s), common if is_number else 0)


def _divided(dividend: Formula, divisor: Formula, mode: ex.Mode, grid: ex.Literal) -> Formula:
    (a, b, _), (top, bottom) = _aligned(dividend, divisor), ex.number_of(grid).as_integer_ratio()

    def compute(state: State) -> int:
        below = b(state)
        return rounded_quotient(mode, below * top, a(state) * bottom) * top if below > 0 else 0

    return Formula(compute, bottom)


def _required(condition: Formula) -> Formula:
    def compute(state: State) -> bool:
        if not condition.compute(state):
            raise Declined
        return True

    return Formula(compute, 0)


def _listed(items: Sequence[Formula]) -> Formula:
    denominators = {item.denominator for item in items} - {0}
    common = lcm(*denominators) if denominators else 0
    each = [_over(item, common) for item in items]
    return Formula(lambda s: tuple(x for item in each if (x := item(s)) is not None), common)


def _rounded(operand: Formula, mode: ex.Mode, grid: Fraction) -> Formula:
    compute, (top, bottom) = operand.compute, grid.as_integer_ratio()
    if (divisor := operand.denominator * top) == 1:
        return operand
    steps = partial(rounded_quotient, mode, divisor)
    return Formula(lambda s: None if (n := compute(s)) is None else steps(n * bottom) * top, bottom)
