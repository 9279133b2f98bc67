"""Terms over unbounded integers, in which both the rule and the program are written.

Sums are collected and constants folded, so most of what the two sides compute alike is the very
same term, and Z3 is asked about the rest.
Every operation has a value for all operands. A condition is a term that is 1 or 0.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from typing import cast

from rulec.equivalence.nodes import (
    CONDITIONS,
    Items,
    Node,
    Operation,
    Term,
    high,
    low,
    order,
    shared,
)
from rulec.equivalence.runs import Runs, common, gaps, joined

__all__ = ["CONDITIONS", "Items", "Node", "Term", "high", "low"]


def variable(least: int, most: int) -> Term:
    return least if least >= most else Node("variable", (), None, least, most)


def weighted(*parts: tuple[int, Term]) -> Term:
    """The sum of each weight times its term. `data` has the weights of `args`, and a constant."""
    weights: dict[Node, int] = {}
    constant = 0
    for weight, term in parts:
        if isinstance(term, int):
            constant += weight * term
        elif term.op == "sum":
            constant += weight * term.data[1]
            for atom, inner in zip(atoms(term), term.data[0], strict=True):
                weights[atom] = weights.get(atom, 0) + weight * inner
        else:
            weights[term] = weights.get(term, 0) + weight
    args = tuple(sorted((atom for atom in weights if weights[atom]), key=order))
    if len(args) == 1 and weights[args[0]] == 1 and not constant:
        return args[0]
    least = most = constant
    for atom in args:
        ends = weights[atom] * atom.low, weights[atom] * atom.high
        least, most = least + min(ends), most + max(ends)
    return shared("sum", args, (tuple(map(weights.__getitem__, args)), constant), least, most)


def atoms(term: Term) -> tuple[Node, ...]:
    """The nodes that it adds up."""
    if isinstance(term, int):
        return ()
    return cast(tuple[Node, ...], term.args) if term.op == "sum" else (term,)


def plus(a: Term, b: Term) -> Term:
    return weighted((1, a), (1, b))


def minus(a: Term, b: Term) -> Term:
    return weighted((1, a), (-1, b))


def times(factor: int, a: Term) -> Term:
    return a if factor == 1 else factor * a if isinstance(a, int) else weighted((factor, a))


def _factor(term: Term) -> int:
    """A number that plainly divides it."""
    if isinstance(term, int):
        return abs(term)
    return math.gcd(*term.data[0], term.data[1]) if term.op == "sum" else 1


def _over(term: Term, factor: int) -> Term:
    if isinstance(term, int) or factor == 1:
        return term // factor if isinstance(term, int) else term
    weights = (weight // factor for weight in term.data[0])
    return weighted(*zip(weights, term.args, strict=True), (1, term.data[1] // factor))


def as_multiple(term: Node) -> tuple[int, Node, int]:
    """A factor, a form and a constant: the term is factor × form + constant.

    Terms that differ only by a factor and a constant have one form.
    """
    if term.op != "sum":
        return 1, term, 0
    weights, constant = term.data
    factor = math.gcd(*weights) * (1 if weights[0] > 0 else -1)
    form = weighted(*zip((weight // factor for weight in weights), term.args, strict=True))
    return factor, cast(Node, form), constant


def product(a: Term, b: Term) -> Term:
    a, b = sorted((a, b), key=order)
    if isinstance(a, int):
        return times(a, b)
    factor = _factor(a) * _factor(b)
    a, b = sorted((_over(a, _factor(a)), _over(b, _factor(b))), key=order)
    corners = [x * y for x in (low(a), high(a)) for y in (low(b), high(b))]
    return times(factor, shared("product", (a, b), None, min(corners), max(corners)))


def div(a: Term, b: Term) -> Term:
    """Rounds towards minus infinity. It is 0 unless `b` is positive."""
    if high(b) <= 0:
        return 0
    factor = math.gcd(_factor(a), _factor(b))
    a, b = _over(a, factor), _over(b, factor)
    corners = [x // y for x in (low(a), high(a)) for y in (max(low(b), 1), high(b))]
    corners += [0] * (low(b) <= 0)
    return a if b == 1 else shared("div", (a, b), None, min(corners), max(corners))


def mod(a: Term, b: Term) -> Term:
    """What `div` leaves. It is 0 unless `b` is positive."""
    if high(b) <= 0:
        return 0
    factor = math.gcd(_factor(a), _factor(b))
    a, b = _over(a, factor), _over(b, factor)
    if low(b) > 0 and isinstance(whole := div(a, b), int):
        return times(factor, minus(a, times(whole, b)))
    most = min(high(b) - 1, high(a)) if low(a) >= 0 else high(b) - 1
    return times(factor, shared("mod", (a, b), None, 0, most))


def minimum(a: Term, b: Term) -> Term:
    difference = minus(a, b)
    if high(difference) <= 0 or low(difference) >= 0:
        return a if high(difference) <= 0 else b
    factor = math.gcd(_factor(a), _factor(b))
    a, b = sorted((_over(a, factor), _over(b, factor)), key=order)
    return times(factor, shared("min", (a, b), None, min(low(a), low(b)), min(high(a), high(b))))


def maximum(a: Term, b: Term) -> Term:
    return times(-1, minimum(times(-1, a), times(-1, b)))


def magnitude(a: Term) -> Term:
    return maximum(maximum(a, times(-1, a)), 0)


def root(a: Term) -> Term:
    """The floor of the square root. It is 0 if `a` is negative."""
    a = maximum(a, 0)
    return shared("root", (a,), None, math.isqrt(low(a)), math.isqrt(high(a)))


def first(tried: Iterable[tuple[Term, Term]], otherwise: Term) -> Term:
    """The value of the first condition that holds. `args` alternate, and end with `otherwise`."""
    args: list[Term] = []
    for condition, value in tried:
        if condition == 1:
            otherwise = value
            break
        if condition != 0:
            args += condition, value
    while args and args[-1] == otherwise:
        del args[-2:]
    if not args:
        return otherwise
    if args[1:] == [1] and otherwise == 0:
        return args[0]
    values = [*args[1::2], otherwise]
    return shared("first", (*args, otherwise), None, min(map(low, values)), max(map(high, values)))


def options(node: Node) -> list[tuple[Term, Term]]:
    """Of a `first`."""
    return list(zip(node.args[:-1:2], node.args[1::2], strict=True))


def either(condition: Term, then: Term, otherwise: Term) -> Term:
    return first([(condition, then)], otherwise)


def item(items: Items, index: Term) -> Term:
    """`data` is the items. `args` has the index, and then those of them that are nodes."""
    part = items.between(low(index), high(index))
    if isinstance(index, int) or len(set(items.terms[part])) == 1:
        return items.terms[part][0]
    return shared(
        "item", (index, *items.nodes), items, min(items.lows[part]), max(items.highs[part])
    )


def rank(items: Items, a: Term) -> Term:
    """How many of some rising numbers, which are its `data`, are at most `a`."""
    least, most = bisect_right(items.lows, low(a)), bisect_right(items.lows, high(a))
    return shared("rank", (a,), items, least, most)


def within(a: Term, runs: Runs) -> Term:
    """The operation "in". Its one argument is a form, and its `data` the runs in that interval."""
    runs = common(runs, ((low(a), high(a)),))
    if not runs or isinstance(a, int):
        return int(bool(runs))
    factor, form, constant = as_multiple(a)
    if form is not a:
        ends = ((start - constant, end - constant) for start, end in runs)
        ends = ends if factor > 0 else ((-end, -start) for start, end in ends)
        runs = joined((-(-start // abs(factor)), end // abs(factor)) for start, end in ends)
    if not runs or runs == ((form.low, form.high),):
        return int(bool(runs))
    if form.op in CONDITIONS:
        return form if runs[0][0] else negation(form)
    return shared("in", (form,), runs, 0, 1)


def between(a: Term, least: int, most: int) -> Term:
    if least <= low(a) and high(a) <= most:
        return 1
    return within(a, ((least, most),)) if least <= most else 0


def is_true(a: Term) -> Term:
    """The condition that a term from 0 to 1 stands for."""
    return between(a, 1, 1)


def at_most(a: Term, b: Term) -> Term:
    if isinstance(b, int):  # as in most cells of a long table
        return between(a, low(a), b)
    difference = minus(a, b)
    return between(difference, low(difference), 0)


def less(a: Term, b: Term) -> Term:
    return negation(at_most(b, a))


def equal(a: Term, b: Term) -> Term:
    if isinstance(b, int):
        return between(a, b, b)
    return 1 if a == b else between(minus(a, b), 0, 0)


def negation(condition: Term) -> Term:
    if isinstance(condition, int):
        return 1 - condition
    inner = condition.args[0]
    if condition.op == "in":
        return within(inner, gaps(condition.data, low(inner), high(inner)))
    return inner if condition.op == "not" else shared("not", (condition,), None, 0, 1)


def conjuncts(condition: Term) -> Sequence[Term]:
    if isinstance(condition, int):
        return () if condition else (0,)
    return condition.args if condition.op == "and" else (condition,)


def all_of(*conditions: Term) -> Term:
    """Tests of one form are joined."""
    parts: dict[Term, Node] = {}
    for part in (part for condition in conditions for part in conjuncts(condition)):
        if isinstance(part, int):
            return 0
        key = part.args[0] if part.op == "in" else part
        if (earlier := parts.setdefault(key, part)) is not part:
            if isinstance(both := within(key, common(earlier.data, part.data)), int):
                return both
            parts[key] = both
    if len(parts) < 2:
        return next(iter(parts.values()), 1)
    return shared("and", tuple(sorted(parts.values(), key=order)), None, 0, 1)


def any_of(*conditions: Term) -> Term:
    return negation(all_of(*map(negation, conditions)))


def implies(premise: Term, conclusion: Term) -> Term:
    return 1 if conclusion in (1, premise) else negation(all_of(premise, negation(conclusion)))


def rebuilt(node: Node, new: Callable[[Term], Term]) -> Term:
    """With other arguments."""
    args = tuple(map(new, node.args))
    if args == node.args:
        return node
    match node.op:
        case "sum":
            return weighted(*zip(node.data[0], args, strict=True), (1, node.data[1]))
        case "first":
            return first(zip(args[:-1:2], args[1::2], strict=True), args[-1])
        case "item":
            return item(Items(map(new, node.data.terms)) if args[1:] else node.data, args[0])
        case "rank":
            return rank(node.data, args[0])
        case "in":
            return within(args[0], node.data)
        case _:
            return _PLAIN[node.op](*args)


_PLAIN: dict[Operation, Callable[..., Term]] = {
    "product": product, "div": div, "mod": mod, "min": minimum, "root": root,
    "and": all_of, "not": negation,
}  # fmt: skip
