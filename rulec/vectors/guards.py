"""Finds calls at the limits by which guards, constraints and signed sums refuse."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from rulec import intsets
from rulec.prove import Found
from rulec.solve import Question
from rulec.vectors.circuit import Limit
from rulec.vectors.finder import Finder
from rulec.vectors.list_steps import Array
from rulec.vectors.vector import Key

# A call that is hard to find is not worth the wait.
_STEPS, _STEPS_TO_LAND, _STEPS_IN_ALL = 5000, 40_000, 200_000
_MOST_MOVED = 6  # refused calls, for each guard


def breaking_constraints(finder: Finder) -> Iterator[Key]:
    """For each general constraint, a call that it is the first to refuse."""
    conditions = finder.rule.conditions()
    for at, condition in enumerate(conditions):
        question = Question({condition.name: intsets.only(0)}, needs_tree=False)
        answer = finder.space.with_budget(_STEPS).ask(question, waived=conditions[at:])
        yield from [finder.coding.key(answer.call)] if isinstance(answer, Found) else ()


def around_limits(finder: Finder) -> Iterator[Key]:
    """Calls that come as far as each limit, and are on it and as near as may be to either side."""
    samples, budget = finder.samples, finder.space.budget.share(_STEPS_IN_ALL)
    for limit in samples.circuit.limits:
        for excess in 0, 1, -1:
            suits = _reaching(finder, limit)
            if not (suits & (samples.of(limit.excess) == excess)).any():
                samples.land(limit.excess, excess, suits, budget.part(_STEPS_TO_LAND))
        values, suits = samples.of(limit.excess), _reaching(finder, limit)
        # A later check may refuse the nearest too, and then it shows less.
        for among in suits, suits & samples.within({}):
            for sign in 0, 1, -1:
                if len(found := samples.shortest(among & (np.sign(values) == sign))):
                    yield samples.key(found[np.abs(values[found]).argmin()])


def _reaching(finder: Finder, limit: Limit) -> Array:
    return np.asarray(finder.samples.of(limit.is_reached) & finder.samples.has_element(limit.over))


def in_later_elements(finder: Finder, chosen: Sequence[Key]) -> Iterator[Key]:
    """Calls that a guard refuses for their first element, with good ones put before and after."""
    coding = finder.coding
    for guard in (each for each in finder.rule.guards() if each.name in coding.list_of):
        over = coding.list_of[guard.name]
        failing = (
            key
            for key in reversed(chosen)
            if len(coding.code(key, over)) == 1
            and finder.vector(key).values.get(guard.name) is False
        )
        for key in islice(failing, _MOST_MOVED):
            bad, good = coding.code(key, over), coding.code(finder.base(), over)[:1]
            yield coding.changed(key, {over: good + bad})
            yield coding.changed(key, {over: good + good + bad + good})
