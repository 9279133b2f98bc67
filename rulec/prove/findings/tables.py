"""All the proofs about a rule's definition sets, with findings in the order that users see."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from rulec.core.tables import Bounds, Members, RowId
from rulec.core.verdicts import Verdicts
from rulec.prove.conditions import Equals
from rulec.prove.encoding.items import encode_rule
from rulec.prove.encoding.model import Model
from rulec.prove.encoding.weak import WeakEncoder
from rulec.prove.evidence import Reach, SetEvidence
from rulec.prove.findings.dead_rows import dead_row_findings, reach
from rulec.prove.findings.gaps import gap_finding
from rulec.prove.findings.overlaps import (
    find_conflicts,
    find_shadows,
    idle_overrides,
    needless_first,
)
from rulec.prove.space import Impossible, Space
from rulec.prove.tables.cover import Cover, cover
from rulec.prove.tables.rows import Subject
from rulec.report.finding import Finding, Prose, say
from rulec.report.places import Places
from rulec.solve import OverBudget


@dataclass
class SetProofs:
    findings: list[Finding] = field(default_factory=list)
    remarks: list[Prose] = field(default_factory=list)
    harmless_shadows: int = 0
    evidence: dict[str, SetEvidence] = field(default_factory=dict)
    undecided_pairs: list[tuple[RowId, RowId]] = field(default_factory=list)
    dead_rows: list[RowId] = field(default_factory=list)

    @property
    def verdicts(self) -> Verdicts:
        return Verdicts(tuple(self.undecided_pairs), tuple(self.dead_rows))


def prove_sets(space: Space, places: Places, show_shadow: bool) -> SetProofs:
    prover = _Prover(space, show_shadow)
    for group in space.rule.sets():
        prover.prove(Subject(space, group, places))
    prover.proofs.findings += _dead_arms(space, places)
    return prover.proofs


class _Prover:
    def __init__(self, space: Space, show_shadow: bool) -> None:
        self.proofs = SetProofs()
        self._show_shadow = show_shadow
        self._weak_system = cache(lambda: encode_rule(WeakEncoder(space.words, Model())))

    def prove(self, subject: Subject) -> None:
        findings = self.proofs.findings
        if unanalysable := list(_unanalysable_columns(subject)):
            findings += unanalysable
            return
        covered = self._cover_and_conflicts(subject)
        # The callee's own check reports on how its tables are written.
        local = [table for table in subject.group.tables if not table.applied_by]
        ordered = [table for table in local if table.policy == "first"]
        for table in ordered:
            shadows, harmless, remarks = find_shadows(subject, table, self._show_shadow)
            findings += shadows
            self.proofs.harmless_shadows += harmless
            self.proofs.remarks += remarks
        findings += (finding for table in local for finding in idle_overrides(subject, table))
        reached = self._reach_rows(subject)
        if covered.gaps:
            findings.append(gap_finding(subject, covered.gaps, covered.more_gaps))
        elif covered.over_budget or reached is None:
            findings.append(_over_budget(subject))
        else:
            self.proofs.evidence[subject.group.name] = SetEvidence(covered.tree, reached)
        findings += (finding for table in ordered for finding in needless_first(subject, table))

    def _cover_and_conflicts(self, subject: Subject) -> Cover:
        """Pairs of rows are looked at only if the tree runs into one."""
        covered = cover(subject, undecided=())
        if not covered.overlaps and not covered.more_gaps:
            return covered
        try:
            conflicts = find_conflicts(subject)
        except OverBudget:
            return Cover(over_budget=True)
        self.proofs.findings += conflicts.findings
        self.proofs.remarks += conflicts.remarks
        self.proofs.undecided_pairs += [
            (subject.id(a), subject.id(b)) for a, b in conflicts.undecided
        ]
        covered = cover(subject, None if conflicts.confirmed else set(conflicts.undecided))
        covered.over_budget |= covered.overlaps  # a refuted pair could not be refuted piecewise
        return covered

    def _reach_rows(self, subject: Subject) -> list[Reach] | None:
        try:
            reached = [reach(subject, row) for row in range(len(subject.rows))]
        except OverBudget:
            return None
        dead = [row for row, entry in enumerate(reached) if entry.dead is not None]
        self.proofs.dead_rows += map(subject.id, dead)
        self.proofs.findings += dead_row_findings(subject, dead, self._weak_system)
        if not any(finding.is_error for finding in self.proofs.findings):
            unknown = (subject.id(row) for row, entry in enumerate(reached) if entry.unknown)
            self.proofs.remarks += map(_not_reached, unknown)
        return reached


def _not_reached(row: RowId) -> Prose:
    return say(
        "a call that fires row {row} of `{table}` was neither found nor ruled out",
        table=row.table,
        row=row.row,
    )


def _unanalysable_columns(subject: Subject) -> Iterator[Finding]:
    for table in subject.group.tables:
        place = subject.places.tables[table.name]
        for at, name in enumerate(table.inputs):
            type_ = subject.space.words.types[name]
            if type_.kind != "string":
                continue
            if type_.optional:
                label = say("`{column}` is an optional string", column=name)
            elif any(isinstance(row.cells[at], Members | Bounds) for row in table.rows):
                label = say(
                    "`{column}` is tested with more than `-` and `starts_with`", column=name
                )
            else:
                continue
            span = place.columns[at] if place.columns else place.name
            note = say("This table was not checked. For a fixed list of words, declare an enum.")
            yield Finding("E110", (span.labelled(label),), (note,), table.name)


def _over_budget(subject: Subject) -> Finding:
    weights = Counter({name: len(set(sets)) for name, sets in subject.choice.columns.items()})
    heaviest = ", ".join(f"`{name}`" for name, _ in weights.most_common(3))
    notes = (
        say("The columns with the most different cells: {columns}.", columns=heaviest),
        say("Raise `--budget`, or split the table into smaller ones that feed each other."),
    )
    name = subject.group.name
    span = subject.places.tables[name].name.labelled(say("not proved"))
    return Finding("E109", (span,), notes, name)


def _dead_arms(space: Space, places: Places) -> Iterator[Finding]:
    for column, arm in ((fold.column, arm) for fold in space.rule.folds() for arm in fold.arms):
        if isinstance(space.find([Equals(column, arm.case)]), Impossible):
            label = say("`{column}` is never `{value}`", column=column, value=arm.case)
            yield Finding("W115", (places.arms[arm.case].labelled(label),))
