"""Refutes a question about a long sum by bounding apart the parts of it that share no input.

In a scorecard, the rows about one input exclude each other, which no single row's interval shows.
Each part's least and greatest value is proved once, as a cut that the rest of the tree builds on.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import TypeAlias

from rulec.solve import engine
from rulec.solve.budget import Budget, OverBudget
from rulec.solve.cone import Cone, Linear
from rulec.solve.linear import NOTHING, Fact, Form, Tree, facts
from rulec.solve.question import Question, Result, Unknown
from rulec.solve.system import System

Search: TypeAlias = Callable[[System, Question, Budget], Result]

_FEWEST_TERMS = 6
_SWEEPS_TO_CONCLUDE = 30


def by_summands(search: Search, cone: Cone, budget: Budget) -> Result:
    """`search` answers the smaller questions. Raises OverBudget."""
    parts, question, tree = list(_parts(cone)), cone.question, Tree()
    if not parts:
        return Unknown()
    steps = 1000 + _SWEEPS_TO_CONCLUDE * sum(cone.costs)
    for sign in (1, -1):
        for form, sources in parts:
            region = {name: runs for name, runs in question.region.items() if name in sources}
            alone = question._replace(region=region, facts=[NOTHING] * len(question.facts))
            if proved := _greatest(search, cone.system, alone, form * sign, budget):
                beyond, refutation = proved
                tree += [("cut", dict(beyond.terms), beyond.bound), *refutation]
                question = question.also({}, [beyond.negated()])
        try:
            rest = engine.search(cone.system, question, budget.part(steps))
        except OverBudget:
            continue
        if not isinstance(rest, Unknown):
            return tree + rest if isinstance(rest, list) else rest
    return Unknown()


def _greatest(
    search: Search, system: System, question: Question, form: Form, budget: Budget
) -> tuple[Fact, Tree] | None:
    """That the form passes its greatest value, with the tree that refutes this."""
    beyond, answer = None, search(system, question._replace(about=list(form.terms)), budget)
    while isinstance(answer, dict):
        beyond = facts(form, ">", form.at(answer))[0]
        answer = search(system, question.also({}, [beyond]), budget)
    return (beyond, answer) if beyond and isinstance(answer, list) else None


def _parts(cone: Cone) -> Iterator[tuple[Form, set[str]]]:
    """Of the longest fact, those with several terms, and the variables that each depends on."""
    known = (fact for each in cone.constraints if isinstance(each, Linear) for fact in each.facts)
    weights = dict(max(known, key=lambda fact: len(fact.terms), default=NOTHING).terms)
    if len(weights) < _FEWEST_TERMS:
        return
    sources = {name: {name} for name in cone.free}
    for scope in cone.scopes:
        read = set(scope).union(*(sources[name] for name in scope if name in sources))
        sources |= {name: read for name in scope if name not in sources}
    groups: list[set[str]] = []
    for name in weights:
        if len(sources[name].intersection(weights)) < len(weights):  # else it is the total
            apart = [group for group in groups if group.isdisjoint(sources[name])]
            groups = [*apart, sources[name].union(*(g for g in groups if g not in apart))]
    for group in groups if len(groups) > 1 else ():
        if len(terms := {n: Fraction(w) for n, w in weights.items() if n in group}) > 1:
            yield Form(terms), group
