"""Words the gaps of a table, with the rows that would close them (E101)."""

from collections.abc import Sequence

from rulec import intsets
from rulec.prove.encoding.cells import spell_cell
from rulec.prove.findings.rows import Located
from rulec.prove.space import Found
from rulec.prove.tables.cover import Gap
from rulec.report.finding import Finding, Fix, Prose, say

_GAPS_DESCRIBED = 5


def gap_finding(subject: Located, gaps: Sequence[Gap], more: bool) -> Finding:
    gaps = sorted(gaps, key=lambda gap: not isinstance(gap.answer, Found))
    first, name = gaps[0], subject.group.name
    example = subject.example(first.answer, first.region)
    if isinstance(first.answer, Found) and all(intsets.size(r) == 1 for r in first.region.values()):
        example = example[1:]  # a single point is its own example
    notes = [_describe(subject, first), *example]
    notes += [_describe(subject, gap) for gap in gaps[1:_GAPS_DESCRIBED]]
    if more:
        notes.append(say("There are more than {count} gaps.", count=len(gaps)))
    elif len(gaps) > _GAPS_DESCRIBED:
        notes.append(say("There are {count} gaps in all.", count=len(gaps)))
    fix = _fix(subject, gaps)
    if more and fix.text:
        notes.append(say("The fix closes only {count} of them.", count=len(gaps)))
    span = subject.spans.tables[name].name.labelled(say("leaves some inputs without an answer"))
    witness = subject.witness(first.answer, first.region)
    return Finding("E101", (span,), tuple(notes), name, witness=witness, fix=fix)


def _describe(subject: Located, gap: Gap) -> Prose:
    parts = []
    for name, cell in _cells(subject, gap).items():
        if cell is None:
            example = subject.space.system.numbering(name).value(gap.region[name][0][0])
            cell = f'≈ "{example}"'
        if cell != "-":
            parts.append(f"{name} {cell}" if cell.startswith(_OPERATORS) else f"{name} = {cell}")
    if not parts:
        return say("No row takes any input.")
    return say("No row takes `{region}`.", region="; ".join(parts))


_OPERATORS = ("<", ">", "≈", "not: ", "starts_with ")


def _fix(subject: Located, gaps: Sequence[Gap]) -> Fix:
    table = subject.group.tables[0]
    written = subject.origin.table(table.name)
    if len(subject.group.tables) > 1 or written.is_clause or written.applied_by or not table.rows:
        return Fix()
    placeholders = list(written.rows[table.rows[0].number].outputs)
    lines = []
    for gap in gaps:
        cells = _cells(subject, gap)
        if None in cells.values() and table.policy == "unique":
            return Fix()
        # Last in a `first` table, a row may be wider than its gap.
        texts = [cells[name] or "-" for name in table.inputs]
        lines.append(f"| {' | '.join(texts + placeholders)} |")
    return Fix("add_row", "\n".join(dict.fromkeys(lines)))


def _cells(subject: Located, gap: Gap) -> dict[str, str | None]:
    system, types = subject.space.system, subject.space.words.types
    return {n: spell_cell(runs, system.numbering(n), types[n]) for n, runs in gap.region.items()}
