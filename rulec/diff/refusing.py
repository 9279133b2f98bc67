"""Finds the calls that one version answers and a guard of the other refuses."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from rulec import intsets
from rulec.core.intervals import NoCall
from rulec.diff.admission import negation, only_in, undecided
from rulec.diff.deciding import Decider
from rulec.diff.guards import Guard, guards_of, passing
from rulec.diff.product import opposite
from rulec.diff.report import DomainChange, Undecided
from rulec.diff.rises import Rises, Structure
from rulec.diff.totals import Totals, equal_in
from rulec.report.finding import say
from rulec.solve import OverBudget, Question, Unknown


def refused_by_guards(
    structure: Structure, decider: Decider, totals: Totals
) -> Iterator[DomainChange | Undecided]:
    """It takes paired totals to be equal. Where they may not be, that is reported as a change."""
    guards = guards_of(structure.queries.product)
    for guard in guards:
        with suppress(NoCall):
            if ask := _refusing(structure, decider, totals, guards, guard):
                yield from _shown(structure, decider, guard, ask)


def _refusing(
    structure: Structure, decider: Decider, totals: Totals, guards: list[Guard], guard: Guard
) -> Question | None:
    """None if the other version plainly has the same guard. Raises NoCall."""
    queries, side = structure.queries, guard.side
    passed = [it for it in guards if it.side != side or it.position < guard.position]
    known = equal_in(it for it in totals.paired if it.of(side).position < guard.position)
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
    structure: Structure, decider: Decider, guard: Guard, ask: Question
) -> Iterator[DomainChange | Undecided]:
    queries, accepting = structure.queries, opposite(guard.side)
    budget, tested = queries.budget.share(), negation(guard.written.condition)
    if (answer := queries.ask(ask, budget.part(budget.left / 2))) is None:
        return
    point = answer.candidate if isinstance(answer, Unknown) else answer
    with suppress(OverBudget):
        for call in (
            decider.calls_near(point, [ask], guard.over, budget) if point is not None else ()
        ):
            calls, outcomes = queries.run(call, budget)
            refused = outcomes[guard.side]
            seen = chain([refused.values], *refused.element_values.values())
            if not outcomes[accepting].failures and any(it.get(guard.name) is False for it in seen):
                what = only_in(accepting, say("calls with `{test}`", test=tested))
                yield DomainChange("range", guard.written.value, what, accepting, calls[accepting])
                return
    yield undecided(
        tested, budget.left <= 0 or (isinstance(answer, Unknown) and answer.over_budget)
    )
