"""Tries each method of search in turn, the cheap ones first, until one settles the question."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeAlias

from rulec.solve import engine
from rulec.solve.budget import Budget, OverBudget
from rulec.solve.climbing import climb
from rulec.solve.cone import Cone
from rulec.solve.cp_sat import find_point
from rulec.solve.intervals import bisect, by_pieces
from rulec.solve.question import Question, Result, Unknown
from rulec.solve.summands import by_summands
from rulec.solve.system import System

_Method: TypeAlias = Callable[[Cone, Budget], Result]

_GLANCE = 300  # steps, in which the engine settles most questions about tables
_SWEEPS_IN_A_TRY = 30
_SHORT_BISECTION = 8000
_STEPS_FOR_DIVISIONS = (
    1000  # times the square of their count: only the engine can follow a calendar
)


def search(system: System, question: Question, budget: Budget) -> Result:
    """A point, a tree that shows there is none, or neither. It may use the whole budget."""
    for name, runs in question.region.items():
        if not runs:
            return [("empty", name)]
    try:
        if not isinstance(
            glanced := engine.search(system, question, budget.part(_GLANCE)), Unknown
        ):
            return glanced
    except OverBudget:
        pass
    cone = Cone(system, question)
    undecided: dict[_Method, Unknown] = {}  # methods that more steps would not help
    for method, steps in _tries(cone, budget, undecided):
        try:
            if not isinstance(result := method(cone, budget.part(steps)), Unknown):
                return result
            undecided[method] = result
        except OverBudget:
            if budget.left <= 0:
                break
    return undecided.get(_engine, Unknown(over_budget=True))


def _tries(
    cone: Cone, budget: Budget, undecided: dict[_Method, Unknown]
) -> Iterator[tuple[_Method, float]]:
    """Each method with the steps that it may take. It sees `undecided` and `budget` change."""
    if len(cone.constraints) == len(cone.tables) <= 1:
        yield _engine, budget.left
        return
    short = 1000 + _SWEEPS_IN_A_TRY * sum(cone.costs)
    restarts = [(partial(bisect, seed=seed), short / 2) for seed in range(1, 17)]
    quick: list[tuple[_Method, float]] = [
        (bisect, min(short, _SHORT_BISECTION + short / 6)),
        (_engine, min(short / 2, _SHORT_BISECTION)),
        (climb, short),
        (partial(by_summands, search), budget.left / 2),
        *restarts[:4],
        (bisect, 4 * short),
        (_engine, 4 * short + _STEPS_FOR_DIVISIONS * cone.divisions**2),
        (by_pieces, 20_000 + 4 * short),  # before CP-SAT, which is slow to load
        *restarts[4:],
        (find_point, 50_000 + 4 * short),
    ]
    for method, steps in quick:
        # Bisection is undecided only if there is no point, and no tree that shows it.
        if method not in undecided and (method in (_engine, by_pieces) or bisect not in undecided):
            yield method, steps
    for method, share in ((by_pieces, 1 / 3), (find_point, 1 / 4), (bisect, 1 / 3), (_engine, 1)):
        if method not in undecided and _engine not in undecided:
            yield method, budget.left * share


def _engine(cone: Cone, budget: Budget) -> Result:
    return engine.search(cone.system, cone.question, budget)
