"""Checks the arithmetic and the functions of dates and times."""

from typing import Any

from rulec.core.expressions import Expression
from rulec.core.types import FIRST_DAY, LAST_DAY, Type
from rulec.front.context.conversion import Typed, converted, converts
from rulec.front.context.literals import DATE, NUMBER
from rulec.front.context.terms import both, compare, minus, plus, scaled
from rulec.front.desugar.calendar import Date
from rulec.front.syntax.faults import Fault
from rulec.front.syntax.words import DATE_PARTS
from rulec.front.types.operands import Operands
from rulec.report.finding import say

WITH_MODE = ("add_months", "months_between", "years_between")

_DAYS, _MINUTES = Type("duration", "d"), Type("duration", "min")


def sum_or_difference(given: Operands) -> Typed:
    op, (a, b) = given.written.operator.text, given.values
    units = given.expansion.scope.units
    if op == "-" and a.type.kind == b.type.kind:
        type_ = _DAYS if a.type.kind == "date" else _MINUTES
        return Typed(scaled(minus(a.bare, b.bare), 1, type_), type_)
    at = int(op == "-" or a.type.kind == "date")
    date, days = given.values[1 - at], converted(given.values[at], _DAYS, units)
    if date.type.kind != "date" or not converts(days.type, _DAYS, units):
        note = say("A date takes whole days, as in `+ 30d`. Two dates or two times subtract.")
        raise given.clash(a.type, b.type, note).recoded("E048")
    if not given.is_whole(days):
        note = say("Round it first, as in `up({text}, 1d)`.", text=given.written.operands[at].text)
        raise Fault(
            "E048", given.written.operands[at].span, say("this may not be whole days"), note
        )
    return _computed(given, (plus if op == "+" else minus)(date.bare, days.bare))


def call(given: Operands) -> Typed:
    function, start = given.written.operator.text, _date(given, 0)
    if function in DATE_PARTS:
        part = start.part(function)
        return Typed(scaled(part, 1, DATE), DATE) if "_" in function else Typed(part, NUMBER)
    mode: Any = given.written.operands[2].text
    if function == "add_months":
        if given.values[1].type.kind != "number":
            raise given.expected(1, "number")
        if not given.is_whole(given.values[1]):
            raise Fault("E048", given.written.operands[1].span, say("this may not be whole"))
        return _computed(given, start.add_months(given.values[1].expression, mode))
    between = start.months_to if function == "months_between" else start.years_to
    return Typed(between(_date(given, 1), mode), NUMBER)


def _date(given: Operands, index: int) -> Date:
    if given.values[index].type.kind != "date":
        raise given.expected(index, "date")
    return Date(given.expansion, given.values[index].bare)


def _computed(given: Operands, days: Expression) -> Typed:
    expansion = given.expansion
    days = expansion.once(days, hint="date")
    extent = expansion.scope.extent(days)
    is_evident = extent is not None and FIRST_DAY <= extent.low <= extent.high <= LAST_DAY
    holds = both(compare(days, ">=", FIRST_DAY), compare(days, "<=", LAST_DAY))
    expansion.oblige(holds, "E108", given.formula(given.written), is_evident)
    return Typed(scaled(days, 1, DATE), DATE)
