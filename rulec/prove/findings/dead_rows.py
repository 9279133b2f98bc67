"""A call that fires each row, or evidence that the row is dead (E102, W201, W118)."""

from collections.abc import Callable, Iterator
from itertools import islice

from rulec import intsets
from rulec.evaluate.wire import call_object
from rulec.intsets import positions
from rulec.prove.encoding.model import Model
from rulec.prove.evidence import Reach
from rulec.prove.space import Found, Impossible, Unknown
from rulec.prove.tables.rows import Subject
from rulec.report.finding import Finding, Fix, Prose, say
from rulec.solve import Budget, OverBudget, Question, search

_RIVALS_SHOWN = 4


def reach(subject: Subject, row: int) -> Reach:
    answer = subject.space.ask(_fires(subject, row), subject.per_element)
    if isinstance(answer, Impossible):
        return Reach(dead=answer.tree)
    if isinstance(answer, Unknown) and answer.over_budget:
        raise OverBudget
    if isinstance(answer, Found) and not answer.outcome.failures:  # noqa: SIM102 - two questions
        if subject.id(row) in answer.outcome.rows:
            return Reach(call=call_object(subject.space.rule, answer.call))
    return Reach(unknown=True)


def _fires(subject: Subject, row: int) -> Question:
    # Only rows that beat it count against it: a conflict with any other is E105's business.
    fired = subject.choice.variable
    return Question({fired: intsets.only(row)}, rivals={fired: subject.precedence.beating(row)})


def dead_row_findings(
    subject: Subject, dead: list[int], weak_system: Callable[[], Model]
) -> Iterator[Finding]:
    for row in sorted(dead, key=lambda at: subject.span(at).line):
        if not subject.rows[row][0].applied_by:
            yield _dead_row(subject, row, weak_system())
    dead_rows = sum(1 << row for row in dead)
    for table in subject.group.tables:
        if table.applied_by and table.rows and not subject.precedence.rows_of(table) & ~dead_rows:
            label = say("no call here fires any row of `{table}`", table=table.name)
            span = subject.places.applications[table.applied_by].labelled(label)
            yield Finding("W118", (span,), table=table.name)


def _dead_row(subject: Subject, row: int, weak: Model) -> Finding:
    plainly = isinstance(search(weak, _fires(subject, row), Budget(subject.space.budget)), list)
    box, id_ = subject.choice.boxes[row], subject.id(row)
    spans = [subject.span(row).labelled(say("{row} never fires", row=subject.name(row)))]
    notes: list[Prose] = []
    if empty := [name for name, runs in box.items() if not runs]:
        notes.append(say("Its cell accepts no value that `{column}` can have.", column=empty[0]))
    elif isinstance(subject.ask(box, row), Impossible):
        notes.append(say("No admitted call gives its columns these values together."))
    else:
        meeting = subject.choice.index.meeting(box) & subject.precedence.beating(row)
        rivals = subject.choice.index.containing(box) & meeting or meeting
        for rival in islice(positions(rivals), _RIVALS_SHOWN):
            spans.append(subject.span(rival).labelled(say("{row} wins", row=subject.name(rival))))
        notes.append(say("Every call that it matches goes to a row that takes precedence."))
    code = "E102" if plainly else "W201"
    return Finding(
        code, tuple(spans), tuple(notes), id_.table, id_.row, rows=(id_,), fix=Fix("remove_row")
    )
