"""Splits the calls into regions, in each of which a choice among many is a choice among few."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import TypeAlias, cast

from rulec.equivalence import terms as t
from rulec.equivalence.runs import Runs, common, gaps
from rulec.equivalence.terms import Node, Term

Region: TypeAlias = dict[Node, Runs]
"""The values that some forms may have. It takes the forms to be independent of each other."""


def inside(region: Region) -> Term:
    return t.all_of(*(t.within(form, runs) for form, runs in region.items()))


def everywhere(tests: Iterable[Term]) -> Region:
    """All calls. It names each sum that the tests are about, so that it is split as a whole."""
    region: Region = {}
    pending = list(set(tests))
    while pending:
        if isinstance(test := pending.pop(), Node) and test.op in t.CONDITIONS:
            pending += test.args
        elif isinstance(test, Node) and test.op == "sum":
            region[test] = ((test.low, test.high),)
    return dict(sorted(region.items(), key=lambda it: it[0].serial))


def halves(region: Region, term: Term) -> Iterator[Region]:
    """Splits the region so as to help settle a term that it leaves open."""
    form, runs = _split(term, region)
    domain = region.get(form, ((form.low, form.high),))
    for side in runs, gaps(runs, form.low, form.high):
        if part := common(domain, side):
            yield region | {form: part}


def by_cases(claim: Term, index: Term, most: int) -> Iterator[Term]:
    """Claims that together give this one: one for each of about `most` values of the index."""
    pending: list[tuple[Region, Term]] = [({}, claim)]
    while pending:
        region, claim = pending.pop()
        if claim == 1 or len(set(span(index, region))) == 1 or (most := most - 1) < 0:
            yield t.implies(inside(region), claim)
        else:
            pending += ((half, _simplified(claim, half)) for half in halves(region, index))


def given(premise: Term, claim: Term) -> Term:
    """The implication, with what the premise settles worked out."""
    tests = (it for it in t.conjuncts(premise) if isinstance(it, Node) and it.op == "in")
    region = {cast(Node, test.args[0]): test.data for test in tests}
    return t.implies(premise, _simplified(claim, region, past_cuts=False) if region else claim)


def _simplified(claim: Term, region: Region, past_cuts: bool = True) -> Term:
    """A term that is equal to it in the region."""
    columns = {atom for form in region for atom in t.atoms(form)}
    oldest = min(atom.serial for atom in columns)  # nothing older can depend on them
    found: set[Node] = set()
    pending = [claim]
    while pending:
        if isinstance(node := pending.pop(), Node) and node not in found and node.serial >= oldest:
            found.add(node)
            pending += () if node in columns or (node.is_cut and not past_cuts) else node.args
    new: dict[Term, Term] = {}
    for node in sorted(found, key=lambda it: it.serial):
        term = node if node in columns else t.rebuilt(node, lambda it: new.get(it, it))
        if isinstance(term, Node) and term.op == "min" and term not in columns:
            least, most = span(t.minus(*term.args), region)
            term = term.args[0] if most <= 0 else term.args[1] if least >= 0 else term
        least, most = span(term, region)
        new[node] = least if least == most else term
    return new.get(claim, claim)


def span(term: Term, region: Region) -> tuple[int, int]:
    """An interval that holds the term throughout the region."""
    if isinstance(term, int):
        return term, term
    if runs := region.get(term):
        return runs[0][0], runs[-1][1]
    op, args = term.op, term.args
    if op == "in":
        domain = region.get(cast(Node, args[0])) or (span(args[0], region),)
        if len(domain) == len(term.data) == 1:
            ((a, b),), ((c, d),) = domain, term.data
            return int(c <= a and b <= d), int(c <= b and a <= d)
        shared = common(domain, term.data)
        return int(shared == domain), int(bool(shared))
    if term.is_cut:
        return term.low, term.high
    if op == "sum":
        least = most = term.data[1]
        for weight, atom in _summands(term, region):
            a, b = span(atom, region)[:: 1 if weight > 0 else -1]
            least, most = least + weight * a, most + weight * b
        return least, most
    if op == "rank":
        least, most = span(args[0], region)
        return bisect_right(term.data.lows, least), bisect_right(term.data.lows, most)
    if op == "item":
        part = term.data.between(*span(args[0], region))
        if part.stop == part.start + 1:
            return span(term.data.terms[part.start], region)
        return min(term.data.lows[part]), max(term.data.highs[part])
    if op == "and":
        spans = [span(each, region) for each in args]
        return min(least for least, _ in spans), min(most for _, most in spans)
    if op == "not":
        least, most = span(args[0], region)
        return 1 - most, 1 - least
    if op == "first":
        undecided, value = _taken(term, region)
        return (term.low, term.high) if undecided else span(value, region)
    return term.low, term.high


def _summands(term: Node, region: Region) -> list[tuple[int, Node]]:
    """With their weights. A column that is itself a sum stays whole."""
    weights: dict[Node, int] = dict(zip(t.atoms(term), term.data[0], strict=True))
    for form in region:
        if form.op == "sum" and all(map(weights.get, t.atoms(form))):
            own = list(zip(t.atoms(form), form.data[0], strict=True))
            weights[form] = factor = min((weights[atom] // k for atom, k in own), key=abs)
            weights |= {atom: weights[atom] - factor * k for atom, k in own}
    return [(weight, atom) for atom, weight in weights.items() if weight]


def _taken(term: Node, region: Region) -> tuple[Term, Term]:
    """Of a `first`: its first condition that the region leaves open, or else 0 and its value."""
    for condition, value in t.options(term):
        least, most = span(condition, region)
        if most:
            return 0 if least else condition, value
    return 0, term.args[-1]


def _is_column(term: Term) -> bool:
    """Whether it is made of values from before the table, and not of a search among them."""
    return all(it.is_cut or it.op not in ("first", "item", "rank") for it in t.atoms(term))


def _split(term: Term, region: Region) -> tuple[Node, Runs]:
    """A test that the region leaves open, and that helps to settle a term which it leaves open."""
    assert isinstance(term, Node)
    op, args = term.op, term.args
    if op == "in" and _is_column(args[0]):
        return cast(Node, args[0]), term.data
    if term not in region and not term.is_cut:
        if op == "rank" and _is_column(args[0]):
            middle = term.data.lows[sum(span(term, region)) // 2]
            return _split(t.between(args[0], middle, t.high(args[0])), region)
        if op == "first":
            undecided, value = _taken(term, region)
            return _split(undecided or value, region)
        if op == "item" and len(set(index := span(args[0], region))) == 1:
            return _split(term.data.terms[term.data.between(*index)][0], region)
        if op in ("in", "rank", "item", "not"):
            return _split(args[0], region)
        if op in ("sum", "and"):
            parts = _summands(term, region) if op == "sum" else [(1, it) for it in args]
            for _, part in sorted(parts, key=lambda it: -abs(it[0])):
                if len(set(span(part, region))) > 1:
                    return _split(part, region)
    return term, ((term.low, sum(span(term, region)) // 2),)
