"""Lowers the rule's exact arithmetic to integer operations on counts of steps."""

import math
from fractions import Fraction
from functools import reduce

from msgspec.structs import replace

from rulec.core import expressions as model
from rulec.core.types import INT64_MAX
from rulec.lower import integers
from rulec.lower.block import MOST_OPERATORS, Block, constant, value_type
from rulec.lower.integers import Value
from rulec.lower.logic import all_of, among, any_of, equal, negation, opened
from rulec.lower.operations import (
    FALSE,
    INT,
    Const,
    Expr,
    Position,
    ValueType,
    Variable,
    Wrap,
    size,
    variables_in,
)
from rulec.lower.roots import floor_root
from rulec.lower.rounding import rounded, rounded_quotient
from rulec.lower.statements import Choose, Let

_TERMS_IN_A_LINE = 6


def lower_expression(block: Block, alias: str, expression: model.Expression) -> Value:
    """`alias` is the stem for the names of any variables that are needed on the way."""

    def operand(inner: model.Expression) -> Value:
        return block.shallow(f"{alias}_part", lower_expression(block, alias, inner))

    def pair(*sides: model.Expression) -> tuple[Value, Value]:
        return block.paired(f"{alias}_part", *(lower_expression(block, alias, it) for it in sides))

    if block.outliner and (call := block.outliner(block, alias, expression)):
        return call
    match expression:
        case model.Literal(given, type_, scale):
            return constant(given, value_type(type_), scale)
        case model.Ref(name):
            return block.values[name]
        case model.Binary("+") if total := _plain_sum(block, alias, expression):
            return total
        case model.Binary("max") if inner := _under_abs(expression):
            value = block.named(f"{alias}_signed", operand(inner))
            return integers.magnitude(value).in_steps(value.step)
        case model.Binary(op, left, right):
            return _arithmetic(op, *pair(left, right))
        case model.Compare(op, left, right):
            return Value(comparison(op, *pair(left, right)))
        case model.Round(mode, inner, grid):
            value = lower_expression(block, alias, inner)
            return rounded_where_present(block, alias, value, mode, model.number_of(grid))
        case model.Allocate(total, part, whole):
            return allocated(operand(total), operand(part), operand(whole))
        case model.Remap():
            raise integers.LoweringError("a Remap is always the whole of a binding")
        case model.If():
            return _conditional(block, alias, expression)
        case model.Convert(inner, factor):
            value = lower_expression(block, alias, inner)
            return value.in_steps(value.step * factor)
        case model.Quotient(mode, dividend, divisor, grid):
            parts = operand(dividend), operand(divisor)
            return rounded_quotient(block, alias, *parts, mode, model.number_of(grid))
        case model.Remainder(inner, modulus):
            return _remainder(block, alias, integers.at_step(operand(inner), Fraction(1)), modulus)
        case model.Root(inner):
            value = operand(inner)
            radicand = integers.extreme("max", value, integers.integer(0)).in_steps(value.step)
            return floor_root(block, alias, _whole_part(radicand))
        case model.Rank(inner, names):
            if isinstance(member := operand(inner).expr, Const):
                return integers.integer(names.index(str(member.value)))
            return Value(Position(member), 0, len(names) - 1) if names[1:] else integers.integer(0)
        case model.Default(inner, fallback):
            value = operand(inner)
            present, expr = opened(value.expr)
            options = [(present, replace(value, expr=expr))] * (present != FALSE)
            alias = f"{variables_in(expr)[0].alias}_value" if variables_in(expr) else alias
            return block.named(alias, first_of(block, alias, options, operand(fallback)))


def named_value(own: Block, alias: str, value: Value) -> Value:
    """If the value is what the last statement declares, that one takes the name."""
    last = own.statements[-1] if own.statements else None
    if not isinstance(last, Let | Choose) or last.destination is not value.expr:
        return own.let(alias, value)
    variable = Variable(alias, value.expr.type)
    own.statements[-1] = replace(last, destination=variable)
    return replace(value, expr=variable)


def _whole_part(value: Value) -> Value:
    return integers.quotient(integers.times(value, value.step.numerator), value.step.denominator)


def summed_names(expression: model.Expression) -> list[str]:
    """Empty unless the expression only adds up names."""
    match expression:
        case model.Ref(name):
            return [name]
        case model.Binary("+", left, right):
            first = summed_names(left)
            return first + rest if first and (rest := summed_names(right)) else []
        case _:
            return []


def _plain_sum(block: Block, alias: str, expression: model.Expression) -> Value | None:
    """A sum of names in one step, from left to right, if no order of them can overflow."""
    if not (terms := [block.values[name] for name in summed_names(expression)]):
        return None
    step = terms[0].step
    if any(term.step != step for term in terms):
        return None
    if sum(max(-term.low, term.high) for term in terms) > INT64_MAX:
        return None
    while len(terms) > _TERMS_IN_A_LINE:
        lines = (terms[at : at + _TERMS_IN_A_LINE] for at in range(0, len(terms), _TERMS_IN_A_LINE))
        terms = [block.named(f"{alias}_part", reduce(integers.add, line)) for line in lines]
    return reduce(integers.add, terms).in_steps(step)


def _under_abs(maximum: model.Binary) -> model.Expression | None:
    """The x of `max(x, 0 - x)`."""
    match maximum.right:
        case model.Binary("-", model.Literal(model.Number(0)), negated) if negated == maximum.left:
            return negated
    return None


def _conditional(block: Block, alias: str, whole: model.If) -> Value:
    """Whatever statements an arm needs run in any case, which every operation allows."""

    def part(inner: model.Expression) -> Value:
        return block.shallow(f"{alias}_part", lower_expression(block, alias, inner))

    def test(inner: model.Expression) -> Expr:
        value = lower_expression(block, alias, inner)
        is_large = size(value.expr) > MOST_OPERATORS
        return (block.let(f"{alias}_test", value) if is_large else value).expr

    match whole.then, whole.otherwise:
        case model.Literal(model.Truth(holds)), other:
            first = test(whole.test)
            if holds:
                return Value(any_of([first, test(other)]))
            return Value(all_of([negation(first), test(other)]))
        case other, model.Literal(model.Truth(holds)):
            first = test(whole.test)
            if holds:
                return Value(any_of([negation(first), test(other)]))
            return Value(all_of([first, test(other)]))
        case _:
            pass
    options = []
    rest: model.Expression = whole
    while isinstance(rest, model.If) and not _is_logic(rest):
        options.append((test(rest.test), part(rest.then)))
        rest = rest.otherwise
    return first_of(block, f"{alias}_choice", options, part(rest))


def _is_logic(choice: model.If) -> bool:
    """Whether it is an `and`, an `or` or a `not`."""
    arms = choice.then, choice.otherwise
    return choice.type.kind == "bool" and any(isinstance(arm, model.Literal) for arm in arms)


def first_of(
    block: Block, alias: str, options: list[tuple[Expr, Value]], otherwise: Value
) -> Value:
    if otherwise.expr.type != INT:
        return block.choose(alias, options, otherwise)
    step = integers.common_step(otherwise, *(value for _, value in options))

    # Only the interval is narrowed. The arm itself may be worked out for other calls too.
    def narrowed(condition: Expr, value: Value) -> Value:
        known = integers.at_step(integers.assuming(condition, value), step)
        return integers.at_step(value, step).within(known.low, known.high)

    last = narrowed(all_of(negation(condition) for condition, _ in options), otherwise)
    return block.choose(alias, [(test, narrowed(test, value)) for test, value in options], last)


def _remainder(block: Block, alias: str, value: Value, modulus: int) -> Value:
    """A negative value is first raised by a multiple of the modulus, if there is room."""
    shift = -(min(value.low, 0) // modulus) * modulus
    if max(value.high, 0) + shift <= INT64_MAX:
        raised = block.shallow(f"{alias}_part", integers.add(value, integers.integer(shift)))
        return integers.remainder(raised, modulus)
    value = block.named(f"{alias}_signed", value)
    rest = block.named(f"{alias}_rest", integers.remainder(integers.magnitude(value), modulus))
    zero = integers.integer(0)
    wraps = all_of([integers.compare("<", value, zero), integers.compare(">", rest, zero)])
    wrapped = integers.subtract(integers.integer(modulus), rest)
    return block.choose(f"{alias}_remainder", [(wraps, wrapped)], rest).within(0, modulus - 1)


def _arithmetic(op: model.Operator, a: Value, b: Value) -> Value:
    step = integers.common_step(a, b)
    match op:
        case "+":
            return integers.add(*integers.aligned(a, b)).in_steps(step)
        case "-":
            return integers.subtract(*integers.aligned(a, b)).in_steps(step)
        case "*":
            return integers.multiply(a, b).in_steps(a.step * b.step)
        case "/":  # by a constant, which only changes the step
            return a.in_steps(a.step / (b.low * b.step))
        case "min" | "max":
            return integers.extreme(op, *integers.aligned(a, b)).in_steps(step)


def comparison(op: model.Relation, a: Value, b: Value) -> Expr:
    if a.expr.type != INT:
        return equal(a.expr, b.expr)
    if not isinstance(b.expr, Const):
        return integers.compare(op, *integers.aligned(a, b))
    number = b.low * b.step
    return integers.one_of(a, [number]) if op == "=" else integers.bounded(a, [(op, number)])


def allocated(total: Value, part: Value, whole: Value) -> Value:
    """The checker has shown that total >= 0 and 0 <= part <= whole, and that whole > 0."""
    ratio = total.step * part.step / whole.step
    product = integers.multiply(total.within(0, INT64_MAX), part.within(0, INT64_MAX))
    share = integers.divide(integers.times(product, ratio.numerator), whole.within(1, INT64_MAX))
    units = integers.quotient(share, ratio.denominator)
    return units.within(0, math.floor(total.high * total.step))


def rounded_where_present(
    block: Block, alias: str, value: Value, mode: model.Mode, grid: Fraction
) -> Value:
    if not value.expr.type.optional or (value.step / grid).denominator == 1:
        return rounded(block, alias, value, mode, grid)
    present, expr = opened(value.expr)
    # Rounding takes several statements, so a stand-in goes through them in place of absent.
    stand_in = integers.integer(value.low).in_steps(value.step)
    number = block.choose(f"{alias}_or_least", [(present, replace(value, expr=expr))], stand_in)
    return block.where(f"{alias}_if_present", present, rounded(block, alias, number, mode, grid))


def lower_remap(block: Block, alias: str, remap: model.Remap, type_: ValueType) -> Value:
    """One option for each image. The last is the `otherwise`, unless absent must be."""
    present, expr = opened(block.values[remap.operand.name].expr)
    preimages: dict[str, list[str]] = {}
    for name, image in remap.pairs:
        preimages.setdefault(image, []).append(name)
    options = []
    for image, names in preimages.items():
        member = Const(image, type_.required)
        value = Value(Wrap(member) if type_.optional else member)
        options.append((all_of([present, among(expr, names)]), value))
    otherwise = Value(Const(None, type_)) if type_.optional else options.pop()[1]
    return block.choose(alias, options, otherwise)
