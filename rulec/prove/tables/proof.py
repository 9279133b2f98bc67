"""Runs all the proofs about one definition set, and gathers what they decided."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from rulec.core.tables import Bounds, Members, Table
from rulec.prove.evidence import Reach, SetEvidence
from rulec.prove.tables.cover import Cover, cover
from rulec.prove.tables.overlaps import Overlaps, any_overlap, find_conflicts, find_shadows
from rulec.prove.tables.reach import DeadRow, explain_dead, reach
from rulec.prove.tables.rows import Subject
from rulec.solve import OverBudget


@dataclass
class SetProof:
    cover: Cover
    conflicts: Overlaps
    shadows: dict[str, Overlaps] = field(default_factory=dict)  # by `first` table
    needless_first: list[Table] = field(default_factory=list)
    idle_overrides: list[tuple[Table, int]] = field(default_factory=list)
    reached: list[Reach] | None = None  # None: over budget
    own_dead_rows: list[DeadRow] = field(default_factory=list)  # not those of applied rules

    @property
    def dead_rows(self) -> list[int]:
        return [row for row, entry in enumerate(self.reached or ()) if entry.dead is not None]

    @property
    def evidence(self) -> SetEvidence | None:
        if self.cover.gaps or self.cover.over_budget or self.reached is None:
            return None
        return SetEvidence(self.cover.tree, self.reached)


def unanalysable_columns(subject: Subject) -> Iterator[tuple[Table, int]]:
    """String columns that the encoding cannot stand for. A set that has one is not proved."""
    for table in subject.group.tables:
        for at, name in enumerate(table.inputs):
            type_ = subject.space.words.types[name]
            tests = (isinstance(row.cells[at], Members | Bounds) for row in table.rows)
            if type_.kind == "string" and (type_.optional or any(tests)):
                yield table, at


def prove_set(subject: Subject, own: Collection[str], list_harmless_shadows: bool) -> SetProof:
    """Only the tables in `own` are examined for how they are written: an applied rule's are not."""
    proof = _cover_and_conflicts(subject)
    for table in (table for table in subject.group.tables if table.name in own):
        rows = subject.precedence.rows_of(table)
        if table.policy == "first":
            proof.shadows[table.name] = find_shadows(subject, table, list_harmless_shadows)
            if len(table.rows) > 1 and not any_overlap(subject, rows, rows):
                proof.needless_first.append(table)
        for at, override in enumerate(table.overrides):
            if not any_overlap(subject, rows, subject.precedence.named_by(override)):
                proof.idle_overrides.append((table, at))
    with suppress(OverBudget):
        proof.reached = [reach(subject, row) for row in range(len(subject.rows))]
    dead = (row for row in proof.dead_rows if subject.rows[row][0].name in own)
    proof.own_dead_rows = [explain_dead(subject, row) for row in dead]
    return proof


def _cover_and_conflicts(subject: Subject) -> SetProof:
    """Pairs of rows are looked at only if the tree runs into one."""
    covered = cover(subject, undecided=())
    if not covered.overlaps and not covered.more_gaps:
        return SetProof(covered, Overlaps())
    try:
        conflicts = find_conflicts(subject)
    except OverBudget:
        return SetProof(Cover(over_budget=True), Overlaps())
    covered = cover(subject, None if conflicts.confirmed else set(conflicts.undecided))
    covered.over_budget |= covered.overlaps  # a refuted pair could not be refuted piecewise
    return SetProof(covered, conflicts)
