"""A draft's citations of its sheet. A row that `rulec check` could not place says so instead."""

from dataclasses import replace

from rulec.documents.formats import copy_of
from rulec.documents.formats.grids import Grid
from rulec.exchange.draft import Draft, rule_lines
from rulec.front.driver import analyze
from rulec.front.resolve import load
from rulec.front.syntax.pins import pin_of
from rulec.report.finding import Finding, say
from rulec.sources.comparison import compare_rows
from rulec.sources.copies import sheet_fragment, table_path

SOURCE = "sheet"
WHOLE = f"@{SOURCE}"
_TRIAL_ROWS = 2_000


def cite(draft: Draft, path: str, number: int, title: str, grid: Grid) -> dict[str, bytes]:
    """Gives the copy, if any row cites it. A CSV file has no `title`."""
    (table,), copy, by_title = draft.tables, copy_of(number, grid), sheet_fragment(title)
    fragment = by_title or f"table{number}"
    copy_path = table_path(path, title if by_title else fragment)
    table.citation = cited = f"{WHOLE} {fragment}"
    for row in (row for row in table.rows if row.line < 0):
        row.citation = WHOLE
    is_long_and_plain = _starts_without_findings(draft, copy_path, copy)
    findings = [] if is_long_and_plain else _findings(draft, copy_path, copy)
    uncompared = {row_id.row - 1 for finding in findings for row_id in finding.rows}
    for finding in [finding for finding in findings if finding.is_error][:1]:
        guess = say(
            "`rulec check` reads the sheet otherwise for row {row}. {why}",
            row=finding.row,
            why=finding.notes[0],
        )
        table.guesses.append(guess)
    if all(index in uncompared or row.line < 0 for index, row in enumerate(table.rows)):
        table.citation = WHOLE
        table.guesses.append(say("`rulec check` cannot compare these rows with the sheet."))
        return {}
    # A table that takes only part of the sheet's numbers cites it row by row.
    is_partial = any(not finding.rows for finding in findings)
    table.citation = WHOLE if is_partial else cited
    for index, row in enumerate(table.rows):
        if row.line < 0:
            row.citation = "" if is_partial else WHOLE
        elif index in uncompared:
            row.citation = "" if is_partial else WHOLE
            row.remark = say("not compared with the sheet")
        elif is_partial:
            row.citation = cited
    if by_title:  # without the workbook's digest, its other sheets are free to change
        draft.source = [f'source {SOURCE} = file "{path}"']
    draft.source = [*draft.source, f"  {fragment} {pin_of(copy)}"]
    return {copy_path: copy}


def _starts_without_findings(draft: Draft, path: str, copy: bytes) -> bool:
    """A long table is tried on its first rows. `rulec check` still compares every row."""
    (table,) = draft.tables
    if len(table.rows) <= 2 * _TRIAL_ROWS:
        return False
    rows = [row for row in table.rows if row.line < _TRIAL_ROWS]
    if len(rows) == len(table.rows):
        return False
    start = b"\n".join(copy.split(b"\n")[:_TRIAL_ROWS]) + b"\n"
    return not _findings(replace(draft, tables=[replace(table, rows=rows)]), path, start)


def _findings(draft: Draft, path: str, copy: bytes) -> list[Finding]:
    module = load(rule_lines(draft))
    file, analysis = module.names.file, analyze(module)
    if not analysis.rule or any(f.is_error for f in analysis.findings):
        return []  # the user's own check will say what is wrong
    return [
        each.finding for each in compare_rows(file, analysis.rule, {path: copy.decode()}).faults
    ]
