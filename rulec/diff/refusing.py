"""Finds the calls that one version answers and a guard or a total of the other refuses."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain

from rulec import intsets
from rulec.core import refusals
from rulec.core.intervals import NoCall
from rulec.core.names import is_internal, written_name
from rulec.core.rule import Spread, Sum, Tally
from rulec.diff.admission import negation, only_in, undecided
from rulec.diff.cases import Case
from rulec.diff.deciding import Decider
from rulec.diff.guards import Guard, guards_of, passing
from rulec.diff.product import opposite
from rulec.diff.queries import GLANCE, Queries
from rulec.diff.report import DomainChange, Scope, Undecided
from rulec.diff.rises import Rises, Structure
from rulec.diff.totals import Pair, Total, Totals, equal_in
from rulec.evaluate import Call
from rulec.report.finding import say
from rulec.solve import Budget, OverBudget, Question, Unknown


def refused_by_guards(
    structure: Structure, decider: Decider, totals: Totals, cases: Sequence[Case]
) -> Iterator[DomainChange | Undecided]:
    """Its proofs take paired totals to be equal. Where they may not be, that is among the cases."""
    guards, budget = guards_of(structure.queries.product), structure.queries.budget
    for guard in guards:
        found = None
        with suppress(NoCall):
            if ask := _refusing(structure, decider, totals.paired, guards, guard):
                found = _shown(structure, decider, guard, ask, budget.share())
        if not found and any(case.of_element for case in cases):
            with suppress(NoCall):
                if ask := _refusing(structure, decider, [], guards, guard):
                    shown = _shown(structure, decider, guard, ask, budget.share(GLANCE))
                    found = shown if isinstance(shown, DomainChange) else None
        yield from filter(None, [found])


def refused_by_totals(
    queries: Queries, decider: Decider, totals: Totals, cases: Sequence[Case]
) -> Iterator[DomainChange | Undecided]:
    """By those that only one version has, and by the others if their elements may differ.

    It only tries some lists, and so proves nothing.
    """
    differing = {case.region.over for case in cases if case.of_element}
    paired = (
        it for pair in totals.paired for it in pair if not differing.isdisjoint(("", it.over))
    )
    for total in (*totals.alone, *paired):
        own, accepting = total.own, opposite(total.side)
        is_implied = isinstance(own, Sum) and is_internal(own.name)  # it serves a spread
        if is_implied or not total.may_refuse or accepting not in queries.product.lists[total.over]:
            continue
        name = written_name(own.name)
        if call := _refused_by(queries, decider, total):
            what = only_in(accepting, say("some lists, by `{name}`", name=name))
            yield DomainChange("list", name, what, accepting, call)
        elif total in totals.alone:
            why = say(
                "only one version has this `{name}`, so they may refuse different lists", name=name
            )
            yield Undecided(Scope(), why)


def _refused_by(queries: Queries, decider: Decider, total: Total) -> Call | None:
    """In the form of the version that answers it."""
    own, accepting, budget = total.own, opposite(total.side), queries.budget.share(GLANCE)
    if not isinstance(own, Spread | Tally):
        return None
    text = (
        refusals.nothing_to_spread_over(own)
        if isinstance(own, Spread)
        else refusals.tally_out_of_range(own)
    )
    with suppress(OverBudget):
        for call in decider.guesses.long_lists(
            total.over, queries.product.rule.longest_list(total.over)
        ):
            calls, outcomes = queries.run(call, budget)
            if not outcomes[accepting].failures and text in map(str, outcomes[total.side].failures):
                return calls[accepting]
    return None


def _refusing(
    structure: Structure, decider: Decider, paired: list[Pair], guards: list[Guard], guard: Guard
) -> Question | None:
    """None if the other version plainly has the same guard. Raises NoCall."""
    queries, side = structure.queries, guard.side
    passed = [it for it in guards if it.side != side or it.position < guard.position]
    known = equal_in(it for it in paired if it.of(side).position < guard.position)
    box = passing(queries, passed, guard.over)
    if guard.variable in box:
        return None
    rises = Rises(structure, box, known, {}, queries.budget)
    for other in (it.variable for it in passed if it.variable in box):
        if rises.are_equal(*(other, guard.variable)[:: 1 if side == "new" else -1]):
            return None
    box = intsets.overlay(box, queries.system.only({guard.variable: False}))
    return Question(box, list(decider.equalities(rises, structure.values.behind(box))))


def _shown(
    structure: Structure, decider: Decider, guard: Guard, ask: Question, budget: Budget
) -> DomainChange | Undecided | None:
    """None if it is proved that there is no such call."""
    queries, accepting = structure.queries, opposite(guard.side)
    if (answer := queries.ask(ask, budget.part(budget.left / 2))) is None:
        return None
    point, over_budget = answer if isinstance(answer, Unknown) else (answer, False)
    tested, over = negation(guard.written.condition), guard.over
    with suppress(OverBudget):
        for call in () if point is None else decider.calls_near(point, [ask], over, budget):
            calls, outcomes = queries.run(call, budget)
            refused = outcomes[guard.side]
            seen = chain([refused.values], *refused.element_values.values())
            if not outcomes[accepting].failures and any(it.get(guard.name) is False for it in seen):
                what = only_in(accepting, say("calls with `{test}`", test=tested))
                return DomainChange("range", guard.written.value, what, accepting, calls[accepting])
    return undecided(tested, over_budget or budget.left <= 0)
