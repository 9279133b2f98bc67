"""Words conflicts (E105, W114), shadows (W105), needless `first` (W110), idle overrides (W117)."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from rulec.core.tables import Table
from rulec.prove.findings.rows import Located
from rulec.prove.tables.overlaps import Overlap, write_the_same
from rulec.report.finding import Finding, Fix, Prose, say
from rulec.solve import Unknown


def conflict_finding(subject: Located, pair: Overlap) -> Finding:
    if subject.ids[pair.second].is_internal and subject.written(pair.second) < subject.written(
        pair.first
    ):
        pair = Overlap(pair.second, pair.first, pair.answer)  # a part has its repeated rows last
    first, second = subject.name(pair.first), subject.name(pair.second)
    if isinstance(pair.answer, Unknown):
        labels = say("{row} may match", row=first), say("and so may {row}", row=second)
        note = say("Generated code refuses a call that both match, if their outputs differ.")
        return _pair_finding("W114", subject, pair, labels, note)
    labels = say("{row} matches", row=first), say("and so does {row}", row=second)
    (upper, _), (lower, _) = subject.rows[pair.first], subject.rows[pair.second]
    if subject.origin.table(upper.name).graduated:
        note = say("Narrow one of the rows, so that each slice has one price.")
    elif upper is lower:
        note = say("Narrow one of the rows, or write `policy first` if the upper one should win.")
    else:
        note = say(
            "Narrow one of them, or write `overrides {lower}` in `{upper}` if that should win.",
            upper=upper.name,
            lower=lower.name,
        )
    return _pair_finding("E105", subject, pair, labels, note)


def shadow_findings(subject: Located, pairs: Iterable[Overlap]) -> Iterator[Finding]:
    """Those of one table. The first says how to accept them all."""
    accept = say(
        'If the order of the rows is meant, write `allow W105 "REASON"` under the `policy` line.'
    )
    for at, finding in enumerate(_shadow_finding(subject, pair) for pair in pairs):
        yield finding if at else replace(finding, notes=(*finding.notes, accept))


def _shadow_finding(subject: Located, pair: Overlap) -> Finding:
    upper, lower = subject.name(pair.first), subject.name(pair.second)
    labels = say("{row} wins", row=upper), say("{row} can match too", row=lower)
    if subject.generalising(pair.first) >> pair.second & 1:
        note = say("Harmless: the upper row is a special case of the lower one.")
    elif write_the_same(subject, pair.first, pair.second):
        note = say("Harmless: both rows give the same outputs.")
    else:
        note = say(
            "Only their order decides which of them answers. Check that it is the one meant."
        )
    return _pair_finding("W105", subject, pair, labels, note)


def _pair_finding(
    code: str, subject: Located, pair: Overlap, labels: tuple[Prose, Prose], note: Prose
) -> Finding:
    first, second, answer = pair
    region, later = subject.shared(first, second), subject.written(second)
    return Finding(
        code,
        (subject.span(first).labelled(labels[0]), subject.span(second).labelled(labels[1])),
        (*subject.example(answer, region), note),
        later.table,
        later.row,
        subject.witness(answer, region),
        (subject.written(first), later),
        key=None if code == "E105" else subject.key(first, second),
    )


def needless_first_finding(subject: Located, table: Table) -> Finding:
    rows, spans = subject.precedence.rows_of(table), subject.spans.tables[table.name]
    span = (spans.policy or spans.name).labelled(say("no two rows overlap"))
    notes = [say("Under `unique`, an overlap that a later edit brings in is reported.")]
    overrides = (override for other in subject.group.tables for override in other.overrides)
    if any(subject.precedence.named_by(each) & rows not in (0, rows) for each in overrides):
        notes.append(
            say("What overrides one row now beats those below it too. Name them, if it must.")
        )
    fix = Fix("change_policy", "policy unique")
    return Finding("W110", (span,), tuple(notes), table.name, fix=fix)


def idle_override_finding(subject: Located, table: Table, at: int) -> Finding:
    label = say("no call matches both this and `{table}`", table=table.name)
    span = subject.spans.tables[table.name].overrides[at].labelled(label)
    note = say("Check the cells of both. If they are right, remove this from `overrides`.")
    return Finding("W117", (span,), (note,), table=table.name)
