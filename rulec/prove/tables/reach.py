"""Finds a call that fires a row, or proves that the row is dead."""

from typing import NamedTuple

from rulec import intsets
from rulec.evaluate.wire import call_object
from rulec.prove.evidence import Reach
from rulec.prove.space import Found, Impossible
from rulec.prove.tables.rows import Subject
from rulec.solve import OverBudget, Question, Unknown, search


class DeadRow(NamedTuple):
    row: int
    without_arithmetic: bool  # the weak encoding already shows it
    never_matches: bool  # otherwise every call that it matches goes to a row that beats it


def reach(subject: Subject, row: int) -> Reach:
    answer = subject.space.ask(_fires(subject, row), subject.per_element)
    if isinstance(answer, Impossible):
        return Reach(dead=answer.tree)
    if isinstance(answer, Unknown) and answer.over_budget:
        raise OverBudget
    if isinstance(answer, Found) and not answer.outcome.failures:  # noqa: SIM102 - two questions
        if subject.ids[row] in answer.outcome.rows:
            return Reach(call=call_object(subject.space.rule, answer.call))
    return Reach(unknown=True)


def _fires(subject: Subject, row: int) -> Question:
    # Only rows that beat it count against it: a conflict with any other is E105's business.
    fired = subject.choice.variable
    return Question({fired: intsets.only(row)}, rivals={fired: subject.precedence.beating(row)})


def explain_dead(subject: Subject, row: int) -> DeadRow:
    space = subject.space
    plainly = isinstance(
        search(space.weak_system, _fires(subject, row), space.budget.share()), list
    )
    never_matches = isinstance(subject.ask(subject.choice.boxes[row], row), Impossible)
    return DeadRow(row, plainly, never_matches)
