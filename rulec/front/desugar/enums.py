"""Expands the order of an enum, which the core knows only as the ranks of its values."""

from rulec.core.expressions import Expression, Literal, Rank, Text
from rulec.core.types import Type
from rulec.front.context.conversion import Typed, plain
from rulec.front.context.literals import NUMBER
from rulec.front.context.scope import Scope
from rulec.front.context.terms import choose, compare, number


def ranked(scope: Scope, value: Typed) -> Typed:
    """The rank of an enum's value. Any other value is left as it is."""
    if not (enum := value.type.enum):
        return value
    scope.ranked.add(enum)
    node, names = value.expression, scope.enums[enum].names
    if isinstance(node, Literal):
        return Typed(number(names.index(node.constant.value)), NUMBER)
    return Typed(Rank(node, names), NUMBER)


def unranked(scope: Scope, rank: Expression, type_: Type) -> Expression:
    """The value that has this rank, found by halves."""
    names, type_ = scope.enums[type_.enum].names, plain(type_)

    def between(low: int, high: int) -> Expression:
        if high - low == 1:
            return Literal(Text(names[low]), type_)
        middle = (low + high + 1) // 2
        below, above = between(low, middle), between(middle, high)
        return choose(compare(rank, "<", middle), below, above, type_)

    return between(0, len(names))
