"""The meaning of a Descend, in which the tests that lead to one row are one condition again."""

from collections.abc import Sequence

from rulec.equivalence import terms as t
from rulec.equivalence.terms import Node, Term
from rulec.equivalence.values import Undecided


def descended(nodes: Sequence[int], point: Sequence[Term]) -> Term:
    """Each node becomes a term, from the last one back."""
    built: dict[int, Term] = {}
    tests: dict[tuple[int, int], Term] = {}
    for at in reversed(range(0, len(nodes) - 3, 4)):
        column, limit, *ways = nodes[at : at + 4]
        if not 0 <= column < len(point) or any(way >= 0 and way not in built for way in ways):
            raise Undecided("a node of a diagram leads nowhere")
        if (column, limit) not in tests:
            tests[column, limit] = _is_below(point[column], limit)
        below, above = (built[way] if way >= 0 else -1 - way for way in ways)
        built[at] = _branch(tests[column, limit], below, above)
    return built[0]


def _is_below(place: Term, limit: int) -> Term:
    """A test of the column itself, where its place depends on whether it is present."""
    if not isinstance(place, Node) or place.op != "first" or place.is_cut:
        return t.less(place, limit)
    holds = _is_below(place.args[-1], limit)
    for condition, value in reversed(t.options(place)):
        holds = _either(condition, _is_below(value, limit), holds)
    return holds


def _row(term: Term) -> tuple[Term, int, Term] | None:
    """A condition, the number that it gives, and what follows if it fails."""
    if isinstance(term, Node) and term.op == "first" and len(term.args) == 3:
        condition, number, rest = term.args
        return (condition, number, rest) if isinstance(number, int) else None
    return None


def _branch(test: Term, yes: Term, no: Term) -> Term:
    if isinstance(test, int):
        return yes if test else no
    for _, number, rest in filter(None, map(_row, (yes, no))):
        one, other = (_leads_to(side, number, rest) for side in (yes, no))
        if one is not None and other is not None:
            return t.either(_either(test, one, other), number, rest)
    # The row that is tried first has the lower number, and 0 stands for none.
    if isinstance(no, int) and no and (isinstance(yes, Node) or not 0 < yes < no):
        return t.either(t.negation(test), no, yes)
    return t.either(test, yes, no)


def _leads_to(term: Term, number: int, rest: Term) -> Term | None:
    """The condition under which it is the number, if it is otherwise the rest."""
    if term in (number, rest):
        return int(term == number)
    row = _row(term)
    return row[0] if row and row[1:] == (number, rest) else None


def _either(test: Term, yes: Term, no: Term) -> Term:
    """Of conditions. What both have in common is taken out, so that a row stays a conjunction."""
    if 0 in (yes, no):
        return t.all_of(test, yes) if no == 0 else t.all_of(t.negation(test), no)
    shared = [it for it in t.conjuncts(yes) if it in t.conjuncts(no)]
    one, other = ([it for it in t.conjuncts(side) if it not in shared] for side in (yes, no))
    return t.all_of(*shared, t.any_of(t.all_of(test, *one), t.all_of(t.negation(test), *other)))
