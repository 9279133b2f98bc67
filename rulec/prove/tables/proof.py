"""Runs all the proofs about one definition set, and gathers what they decided."""

from collections.abc import Collection
from dataclasses import dataclass, field

from rulec.core.names import is_internal
from rulec.core.tables import Table
from rulec.prove.evidence import Reach, SetEvidence
from rulec.prove.tables.cover import Cover, cover
from rulec.prove.tables.overlaps import Overlaps, any_overlap, find_conflicts, find_shadows
from rulec.prove.tables.reach import DeadRow, Reacher
from rulec.prove.tables.rows import Subject
from rulec.solve import OverBudget


@dataclass
class SetProof:
    cover: Cover
    conflicts: Overlaps
    shadows: dict[str, Overlaps] = field(default_factory=dict)  # by `first` table
    needless_first: list[Table] = field(default_factory=list)
    idle_overrides: list[tuple[Table, int]] = field(default_factory=list)
    reached: list[Reach] = field(default_factory=list)
    over_budget_rows: list[int] = field(default_factory=list)
    own_dead_rows: list[DeadRow] = field(default_factory=list)  # not those of applied rules

    @property
    def dead_rows(self) -> list[int]:
        return [row for row, entry in enumerate(self.reached) if entry.dead is not None]

    @property
    def leaves_pairs(self) -> bool:
        """Whether some pairs of rows may conflict, yet none is known to and not all are listed."""
        return self.conflicts.more and not self.conflicts.confirmed

    @property
    def evidence(self) -> SetEvidence | None:
        if self.cover.gaps or self.cover.over_budget or self.leaves_pairs or self.over_budget_rows:
            return None
        return SetEvidence(self.cover.tree, self.reached)


def prove_set(
    subject: Subject, own: Collection[str], list_harmless_shadows: bool, is_certified: bool = True
) -> SetProof:
    """Only the tables in `own` are examined for how they are written: an applied rule's are not.

    Unless it `is_certified`, it is enough to know that some row of an applied table can fire.
    """
    proof, reacher = _cover_and_conflicts(subject), Reacher(subject)
    settled: set[str] = set()
    for row, id_ in enumerate(subject.ids):
        try:  # no claim is made of an internal row
            is_sought = not id_.is_internal and id_.table not in settled
            proof.reached.append(reacher.reach(row) if is_sought else Reach(unknown=True))
            if not is_certified and id_.table not in own and proof.reached[-1].call is not None:
                settled.add(id_.table)
        except OverBudget:
            proof.reached.append(Reach(unknown=True))
            proof.over_budget_rows.append(row)
    dead = (row for row in proof.dead_rows if subject.rows[row][0].name in own)
    proof.own_dead_rows = [reacher.explain_dead(row) for row in dead]
    for table in (t for t in subject.group.tables if t.name in own and not is_internal(t.name)):
        rows = subject.precedence.rows_of(table)
        if table.policy == "first":
            proof.shadows[table.name] = find_shadows(subject, table, list_harmless_shadows)
            if len(table.rows) > 1 and not any_overlap(subject, rows, rows):
                proof.needless_first.append(table)
        for at, override in enumerate(table.overrides):
            if not any_overlap(subject, rows, subject.precedence.named_by(override)):
                proof.idle_overrides.append((table, at))
    return proof


def _cover_and_conflicts(subject: Subject) -> SetProof:
    """Pairs of rows are looked at only if the tree runs into one."""
    covered = cover(subject, undecided=())
    if not covered.overlaps and not covered.more_gaps:
        return SetProof(covered, Overlaps())
    proof = SetProof(covered, find_conflicts(subject))
    if proof.leaves_pairs:
        proof.conflicts.listed.clear()
    elif covered.overlaps and not proof.conflicts.confirmed:
        proof.cover = cover(subject, set(proof.conflicts.undecided))
        proof.conflicts.more = proof.cover.overlaps  # a refuted pair could not be refuted piecewise
    return proof
