"""Works out by how much one input can change a sum of table amounts, such as a score.

The other terms cancel, which a search over two whole calls would take very long to see.
"""

from fractions import Fraction

from rulec import intsets
from rulec.core.expressions import Binary, Expression, Literal, Number, Ref, names_in
from rulec.core.rule import Definition
from rulec.vectors.finder import Finder

_MOST_VALUES, _MOST_DIFFERENCES = 100, 10_000


def may_change_by(finder: Finder, name: str, varying: str, amount: Fraction) -> bool:
    """False only if no two calls that differ in this input alone have values this far apart."""
    if varying not in finder.coding.inputs:
        return True
    moved = finder.dataflow.downstream([varying])
    definitions = {item.name: item for item in finder.rule.items() if isinstance(item, Definition)}
    known: dict[str, set[Fraction] | None] = {}

    def of_value(value: str) -> set[Fraction] | None:
        """At least every difference that is possible, or None if they are too many."""
        numbering = finder.space.system.numbering(value)
        if value in definitions and (found := of(definitions[value].expression)):
            return found
        if numbering.absent is not None or intsets.size(numbering.present) > _MOST_VALUES:
            return None
        ordinals = intsets.members(numbering.present)
        return {steps * numbering.step for steps in {a - b for a in ordinals for b in ordinals}}

    def of(node: Expression) -> set[Fraction] | None:
        match node:
            case Ref(value) if value in moved:
                return known[value]
            case Binary("+" | "-", left, right):  # a set of differences is its own negative
                ours, theirs = of(left), of(right)
                if ours and theirs and len(ours) * len(theirs) <= _MOST_DIFFERENCES:
                    return {a + b for a in ours for b in theirs}
            case Binary("*", term, Literal(Number(factor))) | Binary(
                "*", Literal(Number(factor)), term
            ):
                return {factor * each for each in of(term) or ()} or None
        return {Fraction(0)} if moved.isdisjoint(names_in(node)) else None

    behind = moved & finder.dataflow.upstream([name])
    for value in (value for value in finder.space.words.types if value in behind):
        known[value] = of_value(value)
    return amount in (known[name] or [amount])
