"""Lowers the rule's exact arithmetic to integer operations on counts of steps."""

import math
from fractions import Fraction

from msgspec.structs import replace

from rulec.core import expressions as model
from rulec.core.types import INT64_MAX
from rulec.lower import integers
from rulec.lower.block import Block, constant, value_type
from rulec.lower.integers import Value
from rulec.lower.logic import all_of, among, equal, opened
from rulec.lower.operations import INT, Const, Expr, ValueType, Wrap
from rulec.lower.rounding import rounded


def lower_expression(block: Block, alias: str, expression: model.Expression) -> Value:
    """`alias` is the stem for the names of any variables that are needed on the way."""

    def operand(inner: model.Expression) -> Value:
        return block.shallow(f"{alias}_part", lower_expression(block, alias, inner))

    match expression:
        case model.Literal(given, type_, scale):
            return constant(given, value_type(type_), scale)
        case model.Ref(name):
            return block.values[name]
        case model.Binary(op, left, right):
            return _arithmetic(op, operand(left), operand(right))
        case model.Compare(op, left, right):
            return Value(comparison(op, operand(left), operand(right)))
        case model.Round(mode, inner, grid):
            return rounded_where_present(block, alias, operand(inner), mode, model.number_of(grid))
        case model.Allocate(total, part, whole):
            return _allocate(operand(total), operand(part), operand(whole))
        case model.Remap():
            raise integers.LoweringError("a Remap is always the whole of a binding")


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


def _allocate(total: Value, part: Value, whole: Value) -> Value:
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


def lower_remap(block: Block, alias: str, remap: model.Remap, type_: ValueType, note: str) -> Value:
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
    return block.choose(alias, options, otherwise, note)
