"""Looks for a guard, or the range of a count or a sum, that refuses every call.

No certificate rests on what is refuted here.
"""

import math
from fractions import Fraction

from rulec.core.rule import Definition, Sum, Tally
from rulec.prove.answers import Found, Impossible
from rulec.prove.encoding.model import Scope
from rulec.prove.lemmas import Lemmas
from rulec.prove.relaxation import GLANCE
from rulec.prove.space import Space
from rulec.solve import Question, facts

_SHARE = 1 / 8  # of the budget that is left


def impassable(space: Space) -> Definition | Tally | None:
    """The first. A guard of an element counts if only an empty list gets past it."""
    space, rule = space.with_budget(space.budget.left * _SHARE), space.rule
    guards = rule.guards()
    tallies = [tally for tally in rule.tallies() if not tally.range.low <= 0 <= tally.range.high]
    if not (limits := sorted([*guards, *tallies], key=lambda x: space.words.positions[x.name])):
        return None
    lists = frozenset(space.per_element[x.name] for x in guards if x.name in space.per_element)
    anything = Question({}, needs_tree=False)
    if isinstance(space.with_budget(4 * GLANCE).ask_at(Scope(lists=lists), anything), Found):
        return None
    for limit in limits:
        before = space.scope_of(limit)
        if isinstance(limit, Definition):
            if _has_no_call(space, before._replace(position=before.position + 1), limit):
                return None if _has_no_call(space, before, limit) else limit
        elif _is_out_of_reach(space, limit) or _has_no_call(
            space, Scope(before.position + 1), limit
        ):
            return None if _has_no_call(space, Scope(before.position), limit) else limit
    return None


def _has_no_call(space: Space, scope: Scope, limit: Definition | Tally) -> bool:
    anything = Question({}, enumerate_factors=True, needs_tree=False)
    if Lemmas(space.relaxation, scope, [limit.name]).refutes(anything):
        return True
    return isinstance(space.find([], scope=scope), Impossible)


def _is_out_of_reach(space: Space, tally: Tally) -> bool:
    """Whether the range has no value on the step, or no element can do its part to come to it."""
    low, high, system = tally.range.low, tally.range.high, space.system
    if math.ceil(low / (step := system.numbering(tally.name).step)) * step > high:
        return True
    scope = space.scope_of(tally)
    longest = space.rule.longest_list(*scope.lists)
    least = max(low, -high) / longest if longest else Fraction(0)
    if longest == 0 or (not isinstance(tally, Sum) and least > 1):
        return True
    if isinstance(tally, Sum):
        part = system.form(tally.column) * (1 if low > 0 else -1)
        fits = () if tally.is_signed else facts(part, "<=", high)
        question = Question({}, facts(part, ">=" if least else ">", least) + fits)
    else:
        question = Question(system.only({tally.column: tally.counted.value}))
    return isinstance(
        space.relaxation.search(scope, question._replace(enumerate_factors=True)), list
    )
