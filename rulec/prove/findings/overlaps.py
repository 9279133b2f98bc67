"""Rows that match together: conflicts (E105, W114), shadows (W105, W110), idle overrides (W117)."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from rulec.core.tables import Table
from rulec.intsets import positions
from rulec.prove.space import Found, Impossible, Unknown
from rulec.prove.tables.rows import Subject
from rulec.report.finding import Finding, Fix, Prose, say
from rulec.solve import OverBudget

# A table can have as many pairs as the square of its rows.
_MOST_CONFLICTS = 1000
_MOST_SHADOWS = 5000
_MOST_PAIRS = 200_000


@dataclass
class Conflicts:
    findings: list[Finding] = field(default_factory=list)
    undecided: list[tuple[int, int]] = field(default_factory=list)
    remarks: list[Prose] = field(default_factory=list)

    @property
    def confirmed(self) -> bool:
        return len(self.findings) > len(self.undecided)


def find_conflicts(subject: Subject) -> Conflicts:
    """Raises OverBudget if it could not look at every pair and has confirmed none."""
    found = Conflicts()
    for count, (first, second) in enumerate(_unordered_pairs(subject)):
        if len(found.findings) == _MOST_CONFLICTS or count == _MOST_PAIRS:
            if not found.confirmed:
                raise OverBudget
            remark = say("`{table}` has more conflicts than are listed", table=subject.group.name)
            found.remarks.append(remark)
            break
        answer = subject.ask_both(first, second)
        if isinstance(answer, Found):
            advice = _advice(subject, first, second)
            found.findings.append(_pair_finding("E105", subject, first, second, answer, advice))
        elif isinstance(answer, Unknown):
            guard = say("Generated code refuses a call that both match, if their outputs differ.")
            found.findings.append(_pair_finding("W114", subject, first, second, answer, guard))
            found.undecided.append((first, second))
    return found


def _unordered_pairs(subject: Subject) -> Iterator[tuple[int, int]]:
    for first in range(len(subject.rows)):
        later = _meeting(subject, first) >> first + 1 << first + 1
        for second in positions(later & ~subject.precedence.beaten_by(first)):
            yield first, second


def _meeting(subject: Subject, row: int) -> int:
    box = subject.choice.boxes[row]
    return subject.choice.index.meeting(box) if all(box.values()) else 0


def _advice(subject: Subject, first: int, second: int) -> Prose:
    (upper, _), (lower, _) = subject.rows[first], subject.rows[second]
    if upper is lower:
        return say("Narrow one of the rows, or write `policy first` if the upper one should win.")
    return say(
        "Narrow one of them, or write `overrides {lower}` in `{upper}` if that should win.",
        upper=upper.name,
        lower=lower.name,
    )


def _pair_finding(
    code: str, subject: Subject, first: int, second: int, answer: Found | Unknown, note: Prose
) -> Finding:
    region, later = subject.shared(first, second), subject.id(second)
    labels = _pair_labels(code, subject.name(first), subject.name(second))
    spans = subject.span(first).labelled(labels[0]), subject.span(second).labelled(labels[1])
    return Finding(
        code,
        spans,
        (*subject.example(answer, region), note),
        later.table,
        later.row,
        subject.witness(answer, region),
        (subject.id(first), later),
        key=None if code == "E105" else subject.key(first, second),
    )


def _pair_labels(code: str, first: Prose, second: Prose) -> tuple[Prose, Prose]:
    if code == "W105":
        return say("{row} wins", row=first), say("{row} can match too", row=second)
    if code == "W114":
        return say("{row} may match", row=first), say("and so may {row}", row=second)
    return say("{row} matches", row=first), say("and so does {row}", row=second)


def find_shadows(
    subject: Subject, table: Table, show_all: bool
) -> tuple[list[Finding], int, list[Prose]]:
    """The W105s of a `first` table, how many harmless pairs are not listed, and remarks."""
    findings: list[Finding] = []
    harmless = examined = 0
    rows = subject.precedence.rows_of(table)
    for upper in positions(rows):
        if not (below := _meeting(subject, upper) & rows >> upper + 1 << upper + 1):
            continue
        general = below & subject.choice.index.containing(subject.choice.boxes[upper])
        if not show_all:
            harmless += general.bit_count()
            below ^= general
        for lower in positions(below):
            examined += 1
            if len(findings) == _MOST_SHADOWS or examined > 10 * _MOST_PAIRS:
                remark = say("`{table}` has more shadowing than is listed", table=table.name)
                return findings, harmless, [remark]
            same = _outputs(subject, upper) == _outputs(subject, lower)
            if same and not show_all:
                harmless += 1
            elif not isinstance(answer := subject.ask_both(upper, lower), Impossible):
                note = _shadow_note(bool(general >> lower & 1), same)
                findings.append(_pair_finding("W105", subject, upper, lower, answer, note))
    return findings, harmless, []


def _outputs(subject: Subject, row: int) -> list[str]:
    return [cell.text for cell in subject.rows[row][1].outputs]


def _shadow_note(special_case: bool, same_outputs: bool) -> Prose:
    if special_case:
        return say("Harmless: the upper row is a special case of the lower one.")
    if same_outputs:
        return say("Harmless: both rows give the same outputs.")
    return say("Only their order decides which of them answers. Check that it is the one meant.")


def needless_first(subject: Subject, table: Table) -> Iterator[Finding]:
    rows = subject.precedence.rows_of(table)
    if len(table.rows) > 1 and not _any_overlap(subject, rows, rows):
        place = subject.places.tables[table.name]
        span = (place.policy or place.name).labelled(say("no two rows overlap"))
        notes = [say("Under `unique`, an overlap that a later edit brings in is reported.")]
        targets = (override for other in subject.group.tables for override in other.overrides)
        if any(subject.precedence.named_by(target) & rows not in (0, rows) for target in targets):
            notes.append(
                say("What overrides one row now beats those below it too. Name them, if it must.")
            )
        fix = Fix("change_policy", "policy unique")
        yield Finding("W110", (span,), tuple(notes), table.name, fix=fix)


def idle_overrides(subject: Subject, table: Table) -> Iterator[Finding]:
    rows, spans = subject.precedence.rows_of(table), subject.places.tables[table.name].overrides
    for override, span in zip(table.overrides, spans, strict=False):
        if not _any_overlap(subject, rows, subject.precedence.named_by(override)):
            label = say("no call matches both this and `{table}`", table=table.name)
            yield Finding("W117", (span.labelled(label),), table=table.name)


def _any_overlap(subject: Subject, upper: int, lower: int) -> bool:
    """Whether two different rows, one from each mask, share a point not proved infeasible."""
    return any(
        not isinstance(subject.ask_both(first, second), Impossible)
        for first in positions(upper)
        for second in positions(_meeting(subject, first) & lower >> first + 1 << first + 1)
    )
