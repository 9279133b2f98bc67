"""Words dead rows (E102, W201), and applied tables that no call reaches (W118)."""

from collections.abc import Iterator
from itertools import islice

from rulec.intsets import positions
from rulec.prove.findings.rows import Located
from rulec.prove.tables.proof import SetProof
from rulec.prove.tables.reach import DeadRow
from rulec.report.finding import Finding, Fix, Prose, say

_RIVALS_SHOWN = 4


def dead_row_findings(subject: Located, proof: SetProof) -> Iterator[Finding]:
    for dead in sorted(proof.own_dead_rows, key=lambda dead: subject.span(dead.row).line):
        yield _dead_row(subject, dead)
    dead_rows = sum(1 << row for row in proof.dead_rows)
    for table in subject.group.tables:
        applied_by = subject.origin.table(table.name).applied_by
        if applied_by and table.rows and not subject.precedence.rows_of(table) & ~dead_rows:
            label = say("no call here fires any row of `{table}`", table=table.name)
            span = subject.spans.applications[applied_by].labelled(label)
            yield Finding("W118", (span,), table=table.name)


def _dead_row(subject: Located, dead: DeadRow) -> Finding:
    row = dead.row
    box, id_ = subject.choice.boxes[row], subject.ids[row]
    spans = [subject.span(row).labelled(say("{row} never fires", row=subject.name(row)))]
    notes: list[Prose] = []
    if empty := [name for name, runs in box.items() if not runs]:
        notes.append(say("Its cell accepts no value that `{column}` can have.", column=empty[0]))
    elif dead.never_matches:
        notes.append(say("No admitted call gives its columns these values together."))
    else:
        meeting = subject.meeting(row) & subject.precedence.beating(row)
        rivals = subject.generalising(row) & meeting or meeting
        for rival in islice(positions(rivals), _RIVALS_SHOWN):
            spans.append(subject.span(rival).labelled(say("{row} wins", row=subject.name(rival))))
        notes.append(say("Every call that it matches goes to a row that takes precedence."))
    code = "E102" if dead.without_arithmetic else "W201"
    return Finding(
        code, tuple(spans), tuple(notes), id_.table, id_.row, rows=(id_,), fix=Fix("remove_row")
    )
