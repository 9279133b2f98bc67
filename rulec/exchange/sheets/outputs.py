"""A column of answers → an output, and a cell for each row."""

import re
from datetime import date
from fractions import Fraction

from rulec.core.units import UNITS
from rulec.documents.cells import Cell
from rulec.documents.errors import Question, Refused
from rulec.documents.readings import Reading
from rulec.exchange.numbers import counting
from rulec.exchange.sheets.columns import Column
from rulec.exchange.sheets.context import Context, Spelled
from rulec.exchange.sheets.formulas import is_a_formula, read_formulas
from rulec.exchange.sheets.inputs import repeated_downwards
from rulec.exchange.sheets.units import NO_UNIT, ColumnUnit
from rulec.report.finding import say

_NO_ANSWER = ("empty", "dash", "no_amount")
_FACTORS = re.compile(r"(?i)factor|multiplier|coefficient|faktor|係数")
_NAMES = {"money": "price", "rate": "share", "number": "answer"}


def read_output(column: Column, context: Context, is_alone: bool) -> Spelled:
    choice = column.said.empty.removeprefix("empty-") or context.options.empty_output
    if choice not in (None, "none", "zero", "above"):
        raise Refused(f"{column.top} heads answers, which cannot be `{column.said.empty}`")
    if choice == "above":
        column.cells = _repeated_in_each_column(column.cells)
    readings = column.readings(context.read)
    missing = [cell for reading, cell in readings.items() if reading.kind in _NO_ANSWER]
    if not choice and (empty := next((cell for cell in missing if not cell.text), None)):
        raise Question(
            f"{empty} is empty. Does it give no answer, zero, or that of the cell above?",
            *(["--empty-output", each] for each in ("none", "zero", "above")),
        )
    amounts = {reading: cell for reading, cell in readings.items() if len(reading.numbers) == 1}
    answered = [cell for cell in column.cells if context.read(cell).kind not in _NO_ANSWER]
    others = [cell for cell in answered if context.read(cell) not in amounts]
    if not answered:
        raise Refused(f"the column below {column.top} has no answers")
    if column.said.type in ("label", "code"):
        variable, cells = _labels(column, answered, context)
    elif others and all(is_a_formula(cell, context) for cell in set(others)):
        variable, cells = read_formulas(column, context)
    elif others and not column.said.type and all(reading.is_zero_word for reading in amounts):
        _refuse_what_is_no_label(answered, context)
        variable, cells = _labels(column, answered, context)
    elif others:
        raise Refused(
            f"{others[0]} is not an amount, or a formula that is understood. Put a plain amount "
            "there, and write the formula in the draft"
        )
    else:
        variable, cells = _amounts(column, amounts, context, is_alone, choice == "zero")
    variable.is_optional = "none" in cells
    if variable.is_optional and choice != "none":
        guess = say(
            "{cell} gives no answer, rather than zero; see `--empty-output`.", cell=missing[0]
        )
        variable.guesses.append(guess)
    return variable, cells


def _repeated_in_each_column(cells: list[Cell]) -> list[Cell]:
    """A grid's answers are in one list, row after row."""
    width = next((at for at, cell in enumerate(cells) if cell.row > cells[0].row), len(cells))
    filled = list(cells)
    for start in range(width):
        filled[start::width] = repeated_downwards(cells[start::width])
    return filled


def _refuse_what_is_no_label(answered: list[Cell], context: Context) -> None:
    for cell in {cell.text: cell for cell in reversed(answered)}.values():
        if context.read(cell).kind == "band":
            raise Refused(
                f"{cell} is a band, so it cannot be an answer. Say what each column is, as in "
                "`--column A=output --column B=input`"
            )
        units = [figure.units for figure in context.read(cell).among if figure.units]
        if any(UNITS[each[0]].kind in ("money", "rate") for each in units):
            raise Refused(
                f"{cell} is not a plain amount. Put one there, and write any formula in the "
                "draft; or say what the column is, as in `--column C=label` or `--column C=skip`"
            )


def _labels(column: Column, answered: list[Cell], context: Context) -> Spelled:
    column.settle(type="label")
    variable = context.variable(column.said.name or column.heading.words, "answer", [])
    spelled = context.name_labels(variable, answered, may_list=False)
    return variable, [spelled.get(cell.text, "none") for cell in column.cells]


def _amounts(
    column: Column,
    amounts: dict[Reading, Cell],
    context: Context,
    is_alone: bool,
    is_empty_zero: bool,
) -> Spelled:
    heading = column.heading
    words = column.said.name or heading.words
    unit = ColumnUnit(column, amounts, heading.is_money or is_alone, context)
    guesses = unit.guesses
    numbers = {reading: unit.numbers(reading)[0] for reading in amounts}
    if unit.is_date:
        variable = context.variable(words, "day", guesses)
        variable.type = "date"
        column.settle(type="date")
        days = {r: date.fromordinal(int(n)).isoformat() for r, n in numbers.items()}
        return variable, [days.get(context.read(c), "none") for c in column.cells]
    written = unit.unit
    is_bare = written is NO_UNIT and not unit.counter
    are_fractions = (
        heading.is_rate
        and not _FACTORS.search(heading.words)
        and any(number.denominator > 1 for number in numbers.values())
        and all(abs(number) <= 1 for number in numbers.values())
    )
    if is_bare and are_fractions and not column.said.type:
        column.settle(type="fraction")
        guesses.append(say("these are fractions: 0.1 is 10%."))
    elif is_bare and not (column.said.type or _FACTORS.search(heading.words)):
        guesses.append(say("the sheet gives no unit. If this is money, give `--currency`."))
    if is_bare and column.said.type == "fraction":
        written, numbers = UNITS["%"], {reading: 100 * n for reading, n in numbers.items()}
    column.settle(type=unit.word)
    counted = counting(numbers.values(), written, is_continuous=written.kind == "money")
    fallback = _NAMES.get(written.kind, written.kind)
    variable = context.counted(words, fallback, guesses, counted)
    variable.rounding = f"half_up({counted.least})"
    if zero := next((cell for reading, cell in amounts.items() if reading.is_zero_word), None):
        guesses.append(say("{cell} is zero.", cell=zero))
    guesses.append(say("the rounding, which changes none of the table's amounts."))
    spelled = {reading: counted.literal(number) for reading, number in numbers.items()}
    nothing = counted.literal(Fraction(0)) if is_empty_zero else "none"
    return variable, [spelled.get(context.read(cell), nothing) for cell in column.cells]
