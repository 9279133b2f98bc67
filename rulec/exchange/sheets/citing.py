"""Makes a draft cite its sheet, wherever `rulec check` can compare the two."""

from rulec.exchange.draft import Draft, rule_lines
from rulec.front.driver import analyze
from rulec.front.resolve import load
from rulec.report.finding import Finding, say
from rulec.sources.comparison import compare_rows

SOURCE = "sheet"
WHOLE = f"@{SOURCE}"


def cite(draft: Draft, fragment: str, copies: dict[str, bytes]) -> bool:
    """True if any row cites the copy. One that the check cannot place says so instead."""
    (table,) = draft.tables
    table.citation = cited = f"{WHOLE} {fragment}"
    findings = _findings(draft, copies)
    uncompared = {row_id.row - 1 for finding in findings for row_id in finding.rows}
    for finding in [finding for finding in findings if finding.is_error][:1]:
        guess = say(
            "`rulec check` reads the sheet otherwise for row {row}. {why}",
            row=finding.row,
            why=finding.notes[0],
        )
        table.guesses.append(guess)
    if len(uncompared) == len(table.rows):
        table.citation = WHOLE
        table.guesses.append(say("`rulec check` cannot compare these rows with the sheet."))
        return False
    # A table that takes only part of the sheet's numbers cites it row by row.
    is_partial = any(not finding.rows for finding in findings)
    table.citation = WHOLE if is_partial else cited
    for index, row in enumerate(table.rows):
        if index in uncompared:
            row.citation = "" if is_partial else WHOLE
            row.remark = say("not compared with the sheet")
        elif is_partial:
            row.citation = cited
    return True


def _findings(draft: Draft, copies: dict[str, bytes]) -> list[Finding]:
    module = load(rule_lines(draft))
    file, analysis = module.names.file, analyze(module)
    if not analysis.rule or any(f.is_error for f in analysis.findings):
        return []  # the user's own check will say what is wrong
    texts = {path: copy.decode() for path, copy in copies.items()}
    return [fault.finding for fault in compare_rows(file, analysis.rule, texts).faults]
