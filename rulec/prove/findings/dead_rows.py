"""Words dead rows (E102, W201), and applied tables that no call reaches (W118)."""

from collections.abc import Iterator, Sequence
from itertools import islice

from rulec.core.names import written_name
from rulec.intsets import positions
from rulec.prove.findings.rows import Located
from rulec.prove.tables.proof import SetProof
from rulec.prove.tables.reach import DeadRow
from rulec.report.finding import Finding, Fix, Prose, say

_RIVALS_SHOWN = 4


def dead_row_findings(subject: Located, proof: SetProof) -> Iterator[Finding]:
    for dead in sorted(proof.own_dead_rows, key=lambda dead: subject.span(dead.row).line):
        yield _dead_row(subject, dead)


def unreached_findings(proofs: Sequence[tuple[Located, SetProof]]) -> Iterator[Finding]:
    """`proofs` are those of a definition set, or of all the parts of an expanded one."""
    origin, spans = proofs[0][0].origin, proofs[0][0].spans
    may_fire: dict[str, bool] = {}
    for subject, proof in proofs:
        for row, entry in zip(subject.ids, proof.reached, strict=True):
            if not row.is_internal:
                name = written_name(row.table)
                may_fire[name] = may_fire.get(name, False) or entry.dead is None
    for name in reversed(may_fire):
        if not may_fire[name] and (applied_by := origin.table(name).applied_by):
            label = say("no call here fires any row of `{table}`", table=name)
            yield Finding("W118", (spans.applications[applied_by].labelled(label),), table=name)


def _dead_row(subject: Located, dead: DeadRow) -> Finding:
    row = dead.row
    box, id_ = subject.choice.boxes[row], subject.written(row)
    spans = [subject.span(row).labelled(say("{row} never fires", row=subject.name(row)))]
    notes: list[Prose] = []
    if empty := [written_name(name) for name, runs in box.items() if not runs]:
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
