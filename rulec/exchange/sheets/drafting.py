"""A sheet's cells → a draft rule."""

from collections.abc import Sequence

from rulec.documents.errors import Refused
from rulec.documents.headings import measure_in_notes
from rulec.documents.notation import Choice, days_first, decimal_commas
from rulec.documents.readings import CellReader
from rulec.exchange.draft import Draft, Row, Table
from rulec.exchange.names import Namespace, rule_name
from rulec.exchange.sheets.columns import Column, roles_of
from rulec.exchange.sheets.context import Context, Options
from rulec.exchange.sheets.finding import Line, find_table
from rulec.exchange.sheets.inputs import fill_empty_cells, read_input
from rulec.exchange.sheets.outputs import read_output
from rulec.report.finding import say

_MOST_UNREAD = 5


def draft_of(lines: Sequence[Line], name: str, options: Options, is_continental: bool) -> Draft:
    """`is_continental` is for a CSV file with semicolons, where `1,250` may be a decimal."""
    found = find_table(lines)
    cells = [cell for line in (found.header, *found.body) for cell in line]
    decimal_comma = options.decimal == "comma" or (
        options.decimal is None and _only(decimal_commas(cells, is_continental))
    )
    read = CellReader(decimal_comma, _only(days_first(cells)))
    if impossible := next((cell for cell in cells if read(cell).is_impossible_date), None):
        raise Refused(f"{impossible}: the calendar has no such day")
    # Over a column of labels, "Price (pence)" can only speak of the amounts beside it.
    corner = [] if any(read(line[0]).figures for line in found.body) else found.header[:1]
    context = Context(options, read, measure_in_notes(c.text for c in (*found.notes, *corner)))
    roles = roles_of(found, context.read, options)
    guesses = [*roles.guesses, *fill_empty_cells(roles.inputs, context)]
    if decimal_comma and not options.decimal:
        guesses.append(say("a comma in a number is a decimal mark; see `--decimal`."))
    inputs = [read_input(each, _groups(each, roles.inputs), context) for each in roles.inputs]
    outputs = [read_output(each, context, len(roles.outputs) == 1) for each in roles.outputs]
    tests, answers = (zip(*(cells for _, cells in side), strict=True) for side in (inputs, outputs))
    rows = [Row(*row) for row in zip(tests, answers, strict=True)]
    tested, defined = ([variable for variable, _ in side] for side in (inputs, outputs))
    table_name = Namespace().word(defined[0].name.text if len(defined) == 1 else "cases", "cases")
    table = Table(table_name, tested, defined, rows, guesses=guesses)
    if len(rows) > 1 and _has_fallbacks(rows):
        table.is_first_match = True
        guesses.append(say("a row with `-` takes what the rows above it leave."))
    title = found.title.text if found.title else ""
    draft = Draft(rule_name(options.name or name), tested, defined, [table], title)
    draft.remarks = [say("Not read: {cell}", cell=cell) for cell in found.unread[:_MOST_UNREAD]]
    if (more := len(found.unread) - _MOST_UNREAD) > 0:
        draft.remarks.append(say("Not read: {count} more cells outside the table", count=more))
    return draft


def _only(choice: Choice) -> bool:
    if choice.question:
        raise Refused(choice.question)
    return choice.options[0]


def _groups(column: Column, inputs: Sequence[Column]) -> list[tuple[str, ...]]:
    others = [part for each in inputs if each is not column for part in (each, each.upper) if part]
    texts = ([cell.text.casefold() for cell in other.cells] for other in others)
    return list(zip(*texts, strict=True)) or [()] * len(column.cells)


def _has_fallbacks(rows: Sequence[Row]) -> bool:
    """Whether some row with `-` repeats an earlier row's other cells."""
    kept = set(map(_tested, rows))
    for columns in (each for each in kept if len(each) < len(rows[0].inputs)):
        seen: dict[tuple[str, ...], Row] = {}
        for row in rows:
            earlier = seen.setdefault(tuple(row.inputs[at] for at in columns), row)
            if _tested(row) == columns and len(_tested(earlier)) > len(columns):
                return True
    return False


def _tested(row: Row) -> tuple[int, ...]:
    return tuple(at for at, cell in enumerate(row.inputs) if cell != "-")
