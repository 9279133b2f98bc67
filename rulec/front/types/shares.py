"""Checks and expands `allocate` and `spread`, which share out a total."""

from fractions import Fraction

from rulec.core.expressions import Allocate, Binary, Ref, Round
from rulec.core.rule import Range, Spread, Sum
from rulec.core.spelling import spell_value
from rulec.core.types import Type
from rulec.front.context.conversion import Typed, converted, plain
from rulec.front.context.literals import NUMBER
from rulec.front.context.scope import unrounded
from rulec.front.context.terms import choose, compare, literal_value, number, scaled
from rulec.front.desugar.expansion import Expansion
from rulec.front.types.operands import Operands
from rulec.origin.formulas import Figure, Formula, Operation, leaves


def allocate(given: Operands) -> Typed:
    """The prover shows its conditions. Where it is not evaluated, it shares out nothing."""
    _check_operands(given)
    expansion, total = given.expansion, given.values[0]
    grain, premise = _grain(given), expansion.premise(with_arms=False)
    counted = total if grain == 1 else Typed(scaled(total.expression, 1 / grain), NUMBER)
    names = []
    for value, idle in zip((counted, *given.agreed(*given.values[1:])), (0, 0, 1), strict=True):
        type_ = plain(value.type)
        node = (
            choose(premise, value.expression, number(idle, type_), type_)
            if premise
            else value.expression
        )
        names.append(expansion.name(node, type_))
    share = Allocate(*names)
    return Typed(share if grain == 1 else scaled(share, grain, plain(total.type)), total.type)


def spread(given: Operands) -> Typed:
    """The core shares out a whole count of grains, by weights that cannot be negative."""
    _check_operands(given)
    expansion, (total, weight) = given.expansion, given.values
    of_total, of_weight = map(given.formula, given.written.operands)
    grain = _grain(given)
    counted = total if grain == 1 else Typed(scaled(total.expression, 1 / grain), NUMBER)
    type_, scope = plain(counted.type), expansion.scope
    count = _not_negative(expansion, counted, of_total)
    if (extent := scope.extent(count)) is None or extent.scale > 1:
        whole = Round("down", count, number(1, type_))
        on_grid = Operation("down", (of_total, _figure(grain, total.type)))
        expansion.oblige(compare(whole, "=", count), "E117", Operation("=", (on_grid, of_total)))
        count = expansion.name(whole, type_)
    each = _not_negative(expansion, weight, of_weight)
    in_all = _whole_weight(expansion, each, plain(weight.type), of_weight)
    share = Ref(expansion.new_name("share"))
    scope.add_item(Spread(share.name, type_, count.name, each.name, in_all))
    return Typed(share if grain == 1 else scaled(share, grain, plain(total.type)), total.type)


def _not_negative(expansion: Expansion, value: Typed, written: Formula) -> Ref:
    """The `max` changes no value that is proved, but keeps the interval from going below zero."""
    type_ = plain(value.type)
    name, zero = expansion.name(value.expression, type_), number(0, type_)
    if (extent := expansion.scope.extent(name)) and extent.low >= 0:
        return name
    needed = Operation(">=", (written, _figure(Fraction(0), type_)))
    expansion.oblige(compare(name, ">=", zero), "E117", needed)
    return expansion.name(Binary("max", name, zero), type_)


def _figure(value: Fraction, type_: Type) -> Figure:
    return Figure(spell_value(value, type_), number(value, plain(type_)))


def _whole_weight(expansion: Expansion, weight: Ref, type_: Type, written: Formula) -> str:
    """A sum of the weights. It has the range of a written sum above, or else a count bounds it."""
    scope, owner, high = expansion.scope, "", Fraction(0)
    for name, each in scope.origin.reductions.items():
        item = scope.items.get(name)
        if isinstance(item, Sum) and not each.where and Ref(each.column) == written:
            scope.bounding.add(name)
            if item.column == weight.name:
                return name
            most = converted(Typed(number(item.range.high), item.type), type_, scope.units)
            owner, high = name, max(literal_value(most.expression) or high, high)
    name = expansion.new_name("weights", owner)
    scope.add_item(Sum(name, type_, weight.name, Range(Fraction(0), high)))
    if not owner:
        scope.unbounded.add(name)
    return name


def _check_operands(given: Operands) -> None:
    given.check_arithmetic()
    for written, value in zip(given.written.operands, given.values, strict=True):
        if value.divisor:
            raise unrounded(written.span)


def _grain(given: Operands) -> Fraction:
    """The finest unit and step among the names in the total, in the total's unit."""
    scope, total, grains = given.expansion.scope, given.values[0].type, []
    for leaf in leaves(given.formula(given.written.operands[0])):
        value = scope.values.get(leaf.name) if isinstance(leaf, Ref) else None
        type_ = value.type if value else None
        if type_ and type_.is_numeric and type_.kind != "rate":
            step = converted(Typed(number(type_.wire_step), plain(type_)), total, scope.units)
            if step.type.unit == total.unit and total.kind != "rate":
                grains.append(literal_value(step.expression) or Fraction(1))
    return min(grains, default=Fraction(1))
