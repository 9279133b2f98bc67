"""Words the gaps of a table, with the rows that would close them (E101)."""

from collections.abc import Sequence

from rulec import intsets
from rulec.core.names import is_internal
from rulec.prove.answers import Found
from rulec.prove.findings.rows import Located
from rulec.prove.tables.cover import Gap
from rulec.report.finding import Finding, Fix, Prose, say

_GAPS_DESCRIBED = 5


def gap_finding(gaps: Sequence[tuple[Located, Gap]], more: bool) -> Finding:
    """Each gap comes with the part of the written table that has it."""
    gaps = sorted(gaps, key=lambda each: not isinstance(each[1].answer, Found))
    subject, (region, answer) = gaps[0]
    example = subject.example(answer, region)
    is_point = all(intsets.size(runs) == 1 for runs in region.values())
    if isinstance(answer, Found) and is_point and list(region) == subject.columns.names:
        example = example[1:]  # a single point is its own example
    notes = [*_describe(*gaps[0]), *example]
    notes += [note for each in gaps[1:_GAPS_DESCRIBED] for note in _describe(*each)]
    if more:
        notes.append(say("There are more than {count} gaps.", count=len(gaps)))
    elif len(gaps) > _GAPS_DESCRIBED:
        notes.append(say("There are {count} gaps in all.", count=len(gaps)))
    rows = [_closing_row(*each) for each in gaps]
    fix = Fix("add_row", "\n".join(dict.fromkeys(rows))) if all(rows) else Fix()
    if more and fix.text:
        notes.append(say("The fix closes only {count} of them.", count=len(gaps)))
    span = subject.spans.tables[subject.group.name].name
    span = span.labelled(say("leaves some inputs without an answer"))
    witness = subject.witness(answer, region)
    return Finding("E101", (span,), tuple(notes), subject.title, witness=witness, fix=fix)


def _describe(subject: Located, gap: Gap) -> list[Prose]:
    """Nothing if only an example can show it."""
    parts = []
    for name, cell in subject.columns.cells(gap.region).items():
        if cell is None:
            if name not in gap.region or subject.space.words.types[name].kind != "string":
                return []
            numbering = subject.space.system.numbering(name)
            example = numbering.value(intsets.intersect(gap.region[name], numbering.present)[0][0])
            cell = f'≈ "{example}"'
        if cell != "-":
            parts.append(f"{name} {cell}" if cell.startswith(_OPERATORS) else f"{name} = {cell}")
    if not parts:
        return [say("No row takes any input.")]
    return [say("No row takes `{region}`.", region="; ".join(parts))]


_OPERATORS = ("<", ">", "≈", "not: ", "starts_with ")


def _closing_row(subject: Located, gap: Gap) -> str:
    """Empty if no row can be written for the gap."""
    table = subject.group.tables[0]
    written = subject.origin.table(table.name)
    if len(subject.group.tables) > 1 or written.is_clause or written.applied_by or not written.rows:
        return ""
    cells = subject.columns.cells(gap.region)
    # Last in a `first` table, a row may be wider than its gap.
    if None in cells.values() and (table.policy == "unique" or is_internal(table.name)):
        return ""
    if written.graduated and "<" in (cells[written.graduated] or "").replace("<=", ""):
        return ""
    texts = [cells[name] or "-" for name in subject.columns.headings(table)]
    return f"| {' | '.join([*texts, *written.rows[min(written.rows)].outputs])} |"
