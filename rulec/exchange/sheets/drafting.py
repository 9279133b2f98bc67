"""A sheet's cells → a draft rule, and the options that would read them so without a guess."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from math import inf

from rulec.documents.errors import Question, Refused
from rulec.documents.headings import measure_in_notes
from rulec.documents.notation import Choice, days_first, decimal_commas
from rulec.documents.readings import CellReader
from rulec.documents.units import Measure, is_money, measure_named
from rulec.exchange.draft import Draft, Row, Table, Variable
from rulec.exchange.names import Namespace, rule_name
from rulec.exchange.sheets.columns import Column, columns_of, settled
from rulec.exchange.sheets.context import Context, Tested
from rulec.exchange.sheets.finding import Found, Line, find_table
from rulec.exchange.sheets.formulas import read_graduated
from rulec.exchange.sheets.inputs import fill_empty_cells, read_input
from rulec.exchange.sheets.options import Options
from rulec.exchange.sheets.outputs import read_output
from rulec.exchange.sheets.platforms import read_as_platform, refuse_overlaps_in_a_priority
from rulec.exchange.sheets.policies import guessed_policy, has_a_gap, overlaps
from rulec.exchange.sheets.roles import is_idle, settle_roles
from rulec.exchange.sheets.shaping import Shape, shaped
from rulec.exchange.sheets.slices import restate_slices
from rulec.front.syntax.limits import MAX_ROWS
from rulec.report.finding import Prose, say

_MOST_UNREAD = 5
_CURRENCY = re.compile(r"(?i)currency(?:[ _]code)?|währung|devise|通貨")


def draft_of(
    lines: Sequence[Line], name: str, options: Options, is_continental: bool
) -> tuple[Draft, Options]:
    """`is_continental` is for a CSV file with semicolons, where `1,250` may be a decimal."""
    found = find_table(lines, options)
    guesses: list[Prose] = []
    columns = columns_of(found, options.column)
    platform = read_as_platform(columns)
    options = _with_notation(replace(options, range=found.range), columns, is_continental, guesses)
    read = CellReader(options.decimal == "comma", options.dates == "day-first")
    context = Context(options, read, _note(found, columns, read))
    for column in (column for column in columns if column.said.role != "skip"):
        restate_slices(column, read, guesses)
    columns = settle_roles(columns, context, guesses)
    used = [c for c in columns if c.said.role != "skip" and not _tests_nothing(c, read)]
    for cell in (
        c for column in used for r, c in column.readings(read).items() if r.is_impossible_date
    ):
        raise Refused(f"{cell}: the calendar has no such day")
    shape = shaped(used, found, read)
    guesses += fill_empty_cells(shape.inputs, context)
    if platform == "sum" and options.is_settled and options.policy != "sum":
        raise Question("the rates now have several priorities, which add up.", ["--policy", "sum"])
    table, policy = _table(shape, context, options.policy or platform, guesses)
    if platform == policy == "sum":
        refuse_overlaps_in_a_priority(table.rows, columns, context.has_nested_codes)
    title = found.title.text if found.title else ""
    inputs = [*table.inputs, *context.added]
    draft = Draft(rule_name(options.name or name), inputs, table.outputs, [table], title)
    if (platform or context.has_codes) and policy not in ("sum", "graduated"):
        _answer_none_otherwise(draft, context.lists_of_codes)
    draft.remarks = [say("Not read: {cell}", cell=cell) for cell in found.unread[:_MOST_UNREAD]]
    if (more := len(found.unread) - _MOST_UNREAD) > 0:
        draft.remarks.append(say("Not read: {count} more cells outside the table", count=more))
    # What these said of the columns is now said of each one.
    options = replace(options, name=None, outputs=None, grid=False, columns=None)
    return draft, replace(options, policy=policy, column=settled(columns))


def _tests_nothing(column: Column, read: CellReader) -> bool:
    return is_idle(column, read) and not column.heading.end


def _with_notation(
    options: Options, columns: Sequence[Column], is_continental: bool, guesses: list[Prose]
) -> Options:
    cells = [cell for c in columns if c.said.role != "skip" for cell in (c.top, *c.cells)]
    if not options.decimal:
        if _only(decimal_commas(cells, is_continental), "--decimal", "point", "comma"):
            guesses.append(say("a comma in a number is a decimal mark; see `--decimal`."))
            options = replace(options, decimal="comma")
        elif any("." in cell.text and not cell.is_number for cell in cells):
            options = replace(options, decimal="point")
    if not options.dates and _only(days_first(cells), "--dates", "month-first", "day-first"):
        options = replace(options, dates="day-first")
    return options


def _only(choice: Choice, flag: str, *words: str) -> bool:
    if choice.question:
        raise Question(choice.question, *([flag, word] for word in words))
    return choice.options[0]


def _note(found: Found, columns: Sequence[Column], read: CellReader) -> Measure:
    """What the title, a footnote or a column of one currency says of the money."""
    for column in (column for column in columns if _CURRENCY.fullmatch(column.top.text)):
        first, *others = {cell.text for cell in column.cells}
        if not others and is_money((named := measure_named(first)).units):
            column.settle(role="skip")
            return named
    # Over a column of labels, "Price (pence)" can only speak of the amounts beside it.
    corner = [] if any(read(line[0]).figures for line in found.body) else found.header[:1]
    return measure_in_notes(cell.text for cell in (*found.notes, *corner))


def _table(shape: Shape, context: Context, policy: str, guesses: list[Prose]) -> tuple[Table, str]:
    sliced = [column for column in shape.inputs if column.is_sliced]
    if not policy and sliced and len(shape.outputs) == 1:
        policy = "graduated"
        guesses.append(say("each slice is charged at its own rate; see `--policy`."))
    brackets = _brackets(shape, sliced, context) if policy == "graduated" else None
    inputs = [read_input(c, _groups(c, shape.inputs), context, c is brackets) for c in shape.inputs]
    context.lists_of_codes = [at for at, each in enumerate(inputs) if each.lists_codes]
    base = next((each for each in context.measured if brackets and each.column is brackets), None)
    if brackets and not base:
        raise Refused(f"the column below {brackets.top} has no bands, which brackets need")
    outputs = [
        read_graduated(each, base, context)
        if base
        else read_output(each, context, len(shape.outputs) == 1)
        for each in shape.outputs
    ]
    defined = [variable for variable, _ in outputs]
    rows, breadths = _rows(inputs, [cells for _, cells in outputs], shape)
    tested = [each.variable for each in inputs]
    bands = [at for at, it in enumerate(tested) if not (it.values or it.type in ("string", "bool"))]
    bands = [at for at in bands if at not in context.lists_of_codes]
    if not policy:
        can_add = all(each.rounding and not each.is_optional for each in defined)
        policy = guessed_policy(rows, bands, context.has_nested_codes, can_add, guesses)
        if _may_be_marginal(defined, context):
            marginal = say(
                "this gives the rate of the band. If each slice is charged at its own rate, "
                "`--policy graduated` gives the total."
            )
            guesses.append(marginal)
    name = Namespace().word(defined[0].name.text if len(defined) == 1 else "cases", "cases")
    table = Table(name, tested, defined, rows, guesses=guesses)
    if base:
        table.policy = f"graduated {base.variable.name.text}"
    elif policy == "specific":
        if context.has_nested_codes or next(overlaps(rows, bands), None):
            table.rows = [rows[at] for at in sorted(range(len(rows)), key=breadths.__getitem__)]
            table.policy = "first"
            guesses.append(say("the most specific row wins, so the rows are sorted by that."))
    elif policy != "unique":
        table.policy = policy
    return table, policy


def _brackets(shape: Shape, sliced: Sequence[Column], context: Context) -> Column:
    banded = sliced or [
        column
        for column in shape.inputs
        if (column.end or column.upper or "band" in column.kinds(context.read))
        and not any(reading.is_date for reading in column.readings(context.read))
    ]
    if len(banded) != 1 or len(shape.outputs) != 1:
        raise Refused(
            "`--policy graduated` needs one column of bands and one of rates or prices. Say what "
            "each is, as in `--column A=input,up-to --column B=output --column C=skip`"
        )
    return banded[0]


def _may_be_marginal(outputs: Sequence[Variable], context: Context) -> bool:
    has_brackets = any(each.unit.kind == "money" and each.is_banded for each in context.measured)
    return has_brackets and [each.type.partition("[")[0] for each in outputs] == ["rate"]


def _rows(
    inputs: Sequence[Tested], answers: Sequence[Sequence[str]], shape: Shape
) -> tuple[list[Row], list[tuple[float, ...]]]:
    """Also how much each of a row's cells accepts. A cell of several tests gives several rows."""
    rows, breadths = [], []
    cases = zip(*(each.cells for each in inputs), strict=True)
    lines = (cell.row for cell in shape.outputs[0].cells)
    for case, answer, line in zip(cases, zip(*answers, strict=True), lines, strict=True):
        for tests in product(*case):
            rows.append(Row([test.text for test in tests], answer, line=line))
            breadths.append(tuple(inf if test.text == "-" else test.breadth for test in tests))
            if len(rows) > MAX_ROWS:
                raise Refused(f"a rule's table may have at most {MAX_ROWS:,} rows")
    return rows, breadths


def _groups(column: Column, inputs: Sequence[Column]) -> list[tuple[str, ...]]:
    others = [part for each in inputs if each is not column for part in each.parts]
    texts = ([cell.text.casefold() for cell in other.cells] for other in others)
    return list(zip(*texts, strict=True)) or [()] * len(column.cells)


def _answer_none_otherwise(draft: Draft, codes: Sequence[int]) -> None:
    """No list of postcodes is meant to have them all."""
    (table,) = draft.tables
    if has_a_gap(draft, codes):
        table.rows.append(Row(["-"] * len(table.inputs), ["none"] * len(table.outputs)))
        table.policy = "first"
        table.guesses.append(say("a call that no row of the sheet matches gets `none`."))
        for output in table.outputs:
            output.is_optional = True
