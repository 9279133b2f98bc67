"""Proves each definition set of a rule, and lists the findings in the order that users see."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from rulec.core.dataflow import names_bound
from rulec.core.names import written_name
from rulec.core.tables import RowId, Verdicts
from rulec.origin.spans import Spans
from rulec.origin.written import Origin
from rulec.prove.answers import Impossible
from rulec.prove.conditions import Fires
from rulec.prove.evidence import SetEvidence
from rulec.prove.findings.dead_rows import dead_row_findings, unreached_findings
from rulec.prove.findings.gaps import gap_finding
from rulec.prove.findings.overlaps import (
    conflict_finding,
    idle_override_finding,
    needless_first_finding,
    shadow_findings,
)
from rulec.prove.findings.rows import Located
from rulec.prove.space import Space
from rulec.prove.tables.proof import SetProof, prove_set
from rulec.report.finding import Finding, Prose, say
from rulec.report.progress import working_on
from rulec.solve import Question

_ROWS_SHOWN = 3
_STEPS_FOR_REMARKS = 50_000


@dataclass
class CheckedSets:
    findings: list[Finding] = field(default_factory=list)
    remarks: list[Prose] = field(default_factory=list)
    harmless_shadows: int = 0
    evidence: dict[str, SetEvidence] = field(default_factory=dict)
    undecided_pairs: list[tuple[RowId, RowId]] = field(default_factory=list)
    dead_rows: list[RowId] = field(default_factory=list)

    @property
    def verdicts(self) -> Verdicts:
        return Verdicts(tuple(self.undecided_pairs), tuple(self.dead_rows))


def check_sets(
    space: Space,
    origin: Origin,
    spans: Spans,
    show_shadow: bool,
    before: float = math.inf,
    is_certified: bool = True,
) -> CheckedSets:
    """Those before a position among the rule's items. Evidence is whole only if `is_certified`."""
    checked = CheckedSets()
    own = {
        t.name for s in space.rule.sets() for t in s.tables if not origin.table(t.name).applied_by
    }
    parts: dict[str, list[tuple[Located, SetProof]]] = {}
    for group in (s for s in space.rule.sets() if space.scope_of(s).position < before):
        subject = Located(space, group, origin, spans)
        with working_on(say("proving `{name}`", name=subject.title)):
            proof = prove_set(subject, own, show_shadow, is_certified)
        parts.setdefault(subject.title, []).append((subject, proof))
        undecided = proof.conflicts.undecided
        checked.undecided_pairs += [(subject.ids[a], subject.ids[b]) for a, b in undecided]
        checked.dead_rows += (subject.ids[row] for row in proof.dead_rows)
        if evidence := proof.evidence:
            checked.evidence[group.name] = evidence
    for proofs in parts.values():
        _add_findings(checked, proofs, is_certified)
    if not any(finding.code == "E105" for finding in checked.findings):  # else no row is the winner
        checked.findings += _dead_arms(space, spans)
    return checked


def spoiled_by(space: Space, findings: Sequence[Finding], *codes: str) -> set[str]:
    """The values that depend on a table with one of these faults."""
    faults = [finding for finding in findings if finding.code in codes]
    faulty = {row.table for f in faults for row in f.rows} | {f.table for f in faults}
    return space.words.dataflow.downstream(
        name
        for group in space.rule.sets()
        if any(written_name(table.name) in faulty for table in group.tables)
        for name in names_bound(group)
    )


def _add_findings(
    checked: CheckedSets, proofs: Sequence[tuple[Located, SetProof]], is_certified: bool
) -> None:
    """Those of one written set, which may have been expanded into several."""
    findings, remarks = checked.findings, checked.remarks
    pairs = [conflict_finding(s, pair) for s, proof in proofs for pair in proof.conflicts.listed]
    by_rows: dict[tuple[RowId, ...], Finding] = {}
    for finding in pairs:
        if by_rows.setdefault(finding.rows, finding).code == "W114" and finding.is_error:
            by_rows[finding.rows] = finding
    findings += by_rows.values()
    if any(proof.conflicts.more and not proof.leaves_pairs for _, proof in proofs):
        remarks.append(
            say("`{table}` has more conflicts than are listed", table=proofs[0][0].title)
        )
    for subject, proof in proofs:
        for table, shadows in proof.shadows.items():
            findings += shadow_findings(subject, shadows.listed)
            checked.harmless_shadows += shadows.harmless
            if shadows.more:
                remarks.append(say("`{table}` has more shadowing than is listed", table=table))
        findings += (idle_override_finding(subject, *idle) for idle in proof.idle_overrides)
        findings += dead_row_findings(subject, proof)
    findings += unreached_findings(proofs)
    unproved = [(subject, proof) for subject, proof in proofs if proof.evidence is None]
    if not any(p.over_budget_rows for _, p in unproved) and not any(f.is_error for f in findings):
        rows = (pair for s, proof in proofs for pair in zip(s.ids, proof.reached, strict=True))
        unknown = [row for row, entry in rows if entry.unknown and not row.is_internal]
        remarks += _not_reached(proofs[0][0].space, unknown) if is_certified else ()
    if gaps := [(subject, gap) for subject, proof in unproved for gap in proof.cover.gaps]:
        findings.append(gap_finding(gaps, any(proof.cover.more_gaps for _, proof in unproved)))
    elif unproved:
        findings.append(_over_budget(*unproved[0]))
    for subject, proof in proofs:
        findings += (needless_first_finding(subject, table) for table in proof.needless_first)


def _not_reached(space: Space, rows: Sequence[RowId]) -> Iterator[Prose]:
    """A row that only refused calls come to is not dead: its table would have a gap without it."""
    can_refuse, space = (
        space.rule.guards() or space.rule.lists,
        space.with_budget(_STEPS_FOR_REMARKS),
    )
    refused = [r for r in rows if can_refuse and isinstance(space.find([Fires(r)]), Impossible)]
    for row in rows:
        table, number = row.written.table, row.written.row
        if row in refused:
            yield say(
                "row {row} of `{table}` fires in no call that is answered", table=table, row=number
            )
        else:
            yield say(
                "a call that fires row {row} of `{table}` was neither found nor ruled out",
                table=table,
                row=number,
            )
    if len(refused) < len(rows):
        yield say("narrower ranges for the inputs behind its columns may settle that")
    if refused:
        yield say("a table needs no row for what a `range` above it refuses")


def _over_budget(subject: Located, proof: SetProof) -> Finding:
    name, rows = subject.group.name, proof.over_budget_rows
    spans = [subject.spans.tables[name].name.labelled(say("not proved"))]
    notes: list[Prose] = []
    if proof.cover.over_budget:
        notes.append(say("It is not known whether every call matches a row."))
    is_ordered = subject.precedence.is_chain(subject.satisfiable)
    if proof.leaves_pairs or (proof.cover.over_budget and not is_ordered):
        notes.append(say("It is not known whether two rows conflict."))
    if rows:
        notes.append(
            say("Rows that are not known to fire or to be dead: {count}.", count=len(rows))
        )
    for row in rows[:_ROWS_SHOWN]:
        label = say("no call was found that fires {row}", row=subject.name(row))
        spans.append(subject.span(row).labelled(label))
    inputs = {given.name for given in (*subject.space.rule.inputs, *subject.space.rule.fields)}
    if computed := [f"`{column}`" for column in subject.columns.names if column not in inputs]:
        listed = ", ".join(computed)
        notes.append(say("Raise `--budget`, or compute {columns} more simply.", columns=listed))
    else:
        weights = Counter(
            {written_name(n): len(set(cs)) for n, cs in subject.choice.columns.items()}
        )
        heaviest = ", ".join(f"`{name}`" for name, _ in weights.most_common(3))
        notes += (
            say("The columns with the most different cells: {columns}.", columns=heaviest),
            say("Raise `--budget`, or split the table into smaller ones that feed each other."),
        )
    return Finding("E109", tuple(spans), tuple(notes), subject.title)


def _dead_arms(space: Space, spans: Spans) -> Iterator[Finding]:
    for fold in space.rule.folds():
        for arm in fold.arms if fold.name in spans.arms else ():
            question = Question(space.system.only({fold.column: arm.case}), enumerate_factors=True)
            if isinstance(space.relaxation.search(space.scope_of(fold), question), list):
                column = written_name(fold.column)
                label = say("`{column}` is never `{value}`", column=column, value=arm.case)
                note = say("Add the row that gives it, or remove the arm.")
                yield Finding("W115", (spans.arms[fold.name][arm.case].labelled(label),), (note,))
