"""Answers that are computed: `$4,288 plus 30 cents for each $1 over $45,000`, and brackets."""

import re
from collections.abc import Iterator
from fractions import Fraction

from rulec.core.spelling import spell_decimal, spell_type
from rulec.core.units import UNITS, Unit
from rulec.documents.cells import Cell
from rulec.documents.divisors import without_what_it_is_for
from rulec.documents.errors import Refused
from rulec.documents.figures import Figure
from rulec.documents.readings import Reading
from rulec.documents.units import NO_EXTRAS, is_money
from rulec.exchange.draft import Variable
from rulec.exchange.numbers import counting
from rulec.exchange.sheets.columns import Column
from rulec.exchange.sheets.context import Context, Measured
from rulec.exchange.sheets.units import ColumnUnit
from rulec.report.finding import say

# In a cell's pattern, ¤ stands for an amount of money and % for a percentage.
_NAME = r"[^\W\d][\w ]*?"
_OVER = r"(?P<over> (?:over|above|in excess of) ¤)?"
_TERM = re.compile(
    rf"(?:(?P<each>¤ (?:for each|for every|per|in the) ¤)|%(?: (?:of|on) (?P<of>{_NAME}))?"
    rf"|(?P<times>{_NAME}) ?[×*] ?%){_OVER}|(?P<flat>¤)(?: ?\((?:上限|max(?:imum)?|cap)\))?"
)
_JOINT = re.compile(r" ?(\+|\bplus\b|[-−]|\bminus\b|\bless\b) ?")
_LONGEST = 200
_ANY_AMOUNT = {"amount", "value", "total", "excess"}


def is_a_formula(cell: Cell, context: Context) -> bool:
    is_short = len(cell.text) <= _LONGEST
    return is_short and bool(context.read(cell).among) and _terms(cell, context) is not None


def _terms(cell: Cell, context: Context) -> list[tuple[str, re.Match[str]]] | None:
    """Each with the sign before it."""
    text = context.read.spelled(cell).casefold()
    for figure in reversed(context.read(cell).among):
        mark = "¤" if is_money(figure.units) else "%" if figure.units == ("%",) else "?"
        text = text[: figure.start] + mark + text[figure.end :]
    parts = ["+", *_JOINT.split(text)]
    terms = [
        ("+" if joint in ("+", "plus") else "-", found)
        for joint, part in zip(parts[::2], parts[1::2], strict=True)
        if (found := _TERM.fullmatch(part))
    ]
    return terms if 2 * len(terms) == len(parts) else None


def read_formulas(column: Column, context: Context) -> tuple[Variable, list[str]]:
    """Every cell is money, a percentage of the amount that the table tests, or a sum of those."""
    readings = column.readings(context.read)
    sums = {
        Reading("numbers", (figure,)): cell
        for reading, cell in readings.items()
        for figure in reading.numbers or reading.among
        if is_money(figure.units) and UNITS[figure.units[0]].size >= 1
    }
    example = next(cell for reading, cell in readings.items() if reading.among)
    bases = [each for each in context.measured if each.unit.kind == "money"]
    if len(bases) > 1 or not (bases or sums):
        raise Refused(f"{example} is a formula, and it is not clear which amount it is taken of")
    unit = ColumnUnit(column, sums, True, context) if sums else None
    currency = UNITS[(unit.unit if unit else bases[0].unit).base]
    base = bases[0] if bases else _new_input(currency, context)
    if base.unit.base != currency.name:
        raise Refused(
            f"{example} is in {currency.name}, and what it is taken of in {base.unit.name}"
        )
    base.bound()
    spelled = {}
    for reading, cell in readings.items():
        if reading.is_zero_word or (reading.numbers and not reading.numbers[0].number):
            spelled[reading] = f"0{currency.name}"
        elif reading.figures or reading.among:
            spelled[reading] = _formula(cell, base, currency, context)
    guess = say("{cell} is `{formula}`.", cell=example, formula=spelled[context.read(example)])
    variable = _total(column, currency, context)
    variable.guesses[:0] = [*(unit.guesses if unit else []), guess]
    return variable, [spelled.get(context.read(cell), "none") for cell in column.cells]


def _new_input(currency: Unit, context: Context) -> Measured:
    counted = counting([], currency, is_continuous=True)
    guesses = [say("the amount that the percentages are taken of.")]
    variable = context.counted("amount", "amount", guesses, counted)
    context.added.append(variable)
    context.measured.append(Measured(variable, counted, None))
    return context.measured[-1]


def _formula(cell: Cell, base: Measured, currency: Unit, context: Context) -> str:
    reading, name = context.read(cell), base.variable.name.text
    figures: Iterator[Figure] = iter(reading.numbers or reading.among)

    def money() -> Fraction:
        figure = next(figures)
        unit = next((UNITS[n] for n in figure.units if UNITS[n].base == currency.name), None)
        if unit is None:
            raise Refused(f"{cell} is not in {currency.name}, as its column is")
        return unit.convert(figure.number, currency)

    def amount() -> str:
        return spell_decimal(money()) + currency.name

    if reading.numbers and not reading.counter:
        is_a_share = reading.numbers[0].units == ("%",)
        return f"{name} * {spell_decimal(reading.numbers[0].number)}%" if is_a_share else amount()
    unread = Refused(
        f"{cell} is not an amount, or a percentage of {name}. Put a plain amount there, and write "
        "the formula in the draft"
    )
    pieces = []
    for sign, term in _terms(cell, context) or []:
        if term["flat"]:
            pieces += [sign, amount()]
            continue
        rate = 100 * money() / (money() or 1) if term["each"] else next(figures).number
        words = set((term["of"] or term["times"] or "").split()) - {"the"}
        heading = base.column.top.text.casefold() if base.column else " ".join(words)
        is_named = all(word in heading or word in _ANY_AMOUNT for word in words)
        if not is_named or "/" in spell_decimal(rate) or ("excess" in words and not term["over"]):
            raise unread
        of = f"max({name} - {amount()}, 0{currency.name})" if term["over"] else name
        pieces += [sign, f"{of} * {spell_decimal(rate)}%"]
    if not pieces:
        raise unread
    return " ".join(pieces[1:])


def _total(column: Column, currency: Unit, context: Context, name: str = "") -> Variable:
    counted = counting([], currency, is_continuous=True)
    variable = context.variable(column.said.name or name or column.heading.words, "total", [])
    variable.type, variable.rounding = spell_type(counted.type), f"half_up({counted.least})"
    variable.guesses.append(say("the rounding, which the sheet does not give."))
    return variable


def read_graduated(column: Column, base: Measured, context: Context) -> tuple[Variable, list[str]]:
    """Each cell is the price of one unit of `base`, and the output is the total."""
    readings = column.readings(context.read)
    for cell in (cell for reading, cell in readings.items() if len(reading.numbers) != 1):
        raise Refused(f"{cell} is not a rate or a price, which each bracket needs")
    unit = ColumnUnit(column, readings, base.unit.kind != "money", context)
    is_rate = base.unit.kind == "money"
    if unit.unit.kind != ("rate" if is_rate else "money"):
        needed = "percentages; see `--column`" if is_rate else "prices; see `--currency`"
        raise Refused(f"brackets of {base.variable.name.text} need {needed}, below {column.top}")
    base.bound()
    spelled = {}
    for reading, cell in readings.items():
        per = [d for c in (cell, column.top) for d in without_what_it_is_for(c.text, NO_EXTRAS)[1]]
        per = [] if is_rate else [each for each in per if each.units or each.number != 1][:1]
        price = spell_decimal(unit.numbers(reading)[0] / (per[0].number if per else 1))
        each = UNITS[per[0].units[0]] if per and per[0].units else base.unit
        if "/" in price or each.kind != base.unit.kind:
            raise Refused(f"{cell} is not a price for each unit of {base.variable.name.text}")
        spelled[reading] = (
            price + unit.unit.name + f"/{each.name}" * bool(each.name and not is_rate)
        )
    currency = UNITS[(base.unit if is_rate else unit.unit).base]
    variable = _total(column, currency, context, "total")
    variable.guesses[:0] = unit.guesses
    return variable, [spelled[context.read(cell)] for cell in column.cells]
