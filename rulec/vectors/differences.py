"""Works out by what amounts a value can differ between calls, from the shape of its formula.

In a sum of table amounts, such as a score, the terms that an input does not reach cancel. A search
over two whole calls would take very long to see that.
"""

from collections.abc import Set
from fractions import Fraction

from rulec import intsets
from rulec.core.expressions import (
    Allocate,
    Binary,
    Compare,
    Convert,
    Default,
    Expression,
    If,
    Literal,
    Number,
    Quotient,
    Rank,
    Ref,
    Remainder,
    Remap,
    Root,
    Round,
    names_in,
    number_of,
)
from rulec.core.rule import Definition
from rulec.prove import Space
from rulec.rationals import gcd

_MOST_VALUES, _MOST_DIFFERENCES = 100, 10_000
_UNMOVED = {Fraction(0)}


def step_of(space: Space, node: Expression) -> Fraction:
    """Every value of a numeric expression is a multiple of this."""
    match node:
        case Ref(name):
            return space.system.numbering(name).step
        case Binary("*", left, right):
            return step_of(space, left) * step_of(space, right)
        case Binary("/", left, right):
            return step_of(space, left) / abs(number_of(right))
        case Binary():
            return gcd(step_of(space, each) for each in (node.left, node.right))
        case Literal(Number(value)):
            return gcd([value])
        case Round(grid=grid) | Quotient(grid=grid):
            return number_of(grid)
        case If(_, one, other) | Default(one, other):
            return gcd(step_of(space, each) for each in (one, other))
        case Convert(operand, factor):
            return step_of(space, operand) * factor
        case Allocate() | Rank() | Remainder() | Root() | Literal() | Compare() | Remap():
            return Fraction(1)  # the first four are whole, and the others are no numbers


def may_change_by(space: Space, name: str, moved: Set[str], amount: Fraction) -> bool:
    """False only if no two calls that differ in one input alone have values this far apart.

    `moved` has that input, and the values on the way from it to the named one.
    """
    definitions = {item.name: item for item in space.rule.items() if isinstance(item, Definition)}
    known: dict[str, set[Fraction] | None] = {}

    def of_value(value: str) -> set[Fraction] | None:
        """At least every difference that is possible, or None if they are too many."""
        numbering = space.system.numbering(value)
        if value in definitions and (found := of(definitions[value].expression)):
            return found
        if numbering.absent is not None or intsets.size(numbering.present) > _MOST_VALUES:
            return None
        ordinals = intsets.members(numbering.present)
        return {steps * numbering.step for steps in {a - b for a in ordinals for b in ordinals}}

    def of(node: Expression) -> set[Fraction] | None:
        match node:
            case Ref():
                return known[node.name] if node.name in moved else _UNMOVED
            case Binary(op="+" | "-"):  # a set of differences is its own negative
                ours, theirs = of(node.left), of(node.right)
                if ours is _UNMOVED or theirs is _UNMOVED:
                    return theirs if ours is _UNMOVED else ours
                if ours and theirs and len(ours) * len(theirs) <= _MOST_DIFFERENCES:
                    return {a + b for a in ours for b in theirs}
            case (
                Binary("*", term, Literal(Number(factor)))
                | Binary("*", Literal(Number(factor)), term)
                | Convert(term, factor)
            ):
                return {factor * each for each in of(term) or ()} or None
        return _UNMOVED if moved.isdisjoint(names_in(node)) else None

    for value in (value for value in space.words.types if value in moved):
        known[value] = of_value(value)
    return amount in (known[name] or [amount])
