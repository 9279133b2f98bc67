"""Facts about a spread that the prover's model lacks, written as guards that no call fails.

A share is less than 1 from total × weight / whole. So where the total is at most k times the whole,
and k times each weight is a whole number, a share is at most k times its weight; and likewise for
"at least". That rules out a line whose discount is more than its amount.
"""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from msgspec.structs import replace

from rulec.core import expressions as ex
from rulec.core.rule import Computation, Definition, Rule, Spread, Walk
from rulec.core.units import Unit
from rulec.front.context import terms
from rulec.front.context.conversion import Typed, converted
from rulec.front.context.literals import BOOL
from rulec.prove import Space


def with_lemmas(space: Space, units: Mapping[str, Unit]) -> Rule:
    """The same rule, for questions only: a vector is always answered by the rule itself."""

    def stated(walk: Walk) -> Iterator[Computation | Spread]:
        for item in walk.each:
            yield item
            if isinstance(item, Spread):
                for at, fact in enumerate(_facts(space, units, item)):
                    yield Definition("guard", f"{item.name} lemma {at}", BOOL, fact)

    body = (replace(p, each=(*stated(p),)) if isinstance(p, Walk) else p for p in space.rule.body)
    return replace(space.rule, body=(*body,))


def _facts(space: Space, units: Mapping[str, Unit], spread: Spread) -> Iterator[ex.Expression]:
    step, type_ = space.system.numbering(spread.weight).step, space.words.types[spread.weight]
    one = converted(Typed(terms.number(1, type_), type_), spread.type, units)
    in_its_unit = terms.literal_value(one.expression) or Fraction(1)
    total, share = (terms.scaled(ex.Ref(name), 1) for name in (spread.total, spread.name))
    for k in dict.fromkeys(k for k in (1 / step, in_its_unit) if (k * step).denominator == 1):
        whole, weight = (terms.scaled(ex.Ref(name), k) for name in (spread.whole, spread.weight))
        yield terms.either(ex.Compare(">", total, whole), ex.Compare("<=", share, weight))
        yield terms.either(ex.Compare("<", total, whole), ex.Compare(">=", share, weight))
