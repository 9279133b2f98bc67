"""Puts a formula in words, part for part as its author wrote it."""

from collections.abc import Iterator
from typing import get_args

from rulec.core.expressions import (
    ACCUMULATOR,
    Literal,
    Mode,
    Ref,
)
from rulec.origin.formulas import Figure, Formula, Operation, operations
from rulec.report.finding import Prose, say
from rulec.report.inline import Text, joined, named
from rulec.review import phrases
from rulec.review.phrases import Lexicon
from rulec.working.values import rounded_words

_SIGNS = {"-": "−", "*": "×", "/": "÷", "<=": "≤", ">=": "≥", "!=": "≠"}

# How tightly each operator binds. Anything else is a function, and is put in square brackets.
_CHOICE, _LOGIC, _COMPARISON, SUM, _PRODUCT, ENCLOSED = range(6)
_BINDING = {"if": _CHOICE, "+": SUM, "-": SUM, "*": _PRODUCT, "/": _PRODUCT}
_BINDING |= dict.fromkeys(("and", "or", "not"), _LOGIC)
_BINDING |= dict.fromkeys(("<", "<=", ">", ">=", "=", "!="), _COMPARISON)


def in_words(formula: Formula, lexicon: Lexicon, context: int = _CHOICE) -> Text:
    """`context` is how tightly the surrounding operator binds."""
    match formula:
        case Figure(_, literal):
            return literal_in_words(literal, lexicon)
        case Ref(name):
            return say("the amount held") if name == ACCUMULATOR else named(name)
        case Operation(op):
            if (binding := _BINDING.get(op)) is None:
                return _function(formula, lexicon)
            text = _operator(formula, lexicon, binding)
            return joined(["(", text, ")"]) if binding < context else text


def condition_in_words(formula: Formula, lexicon: Lexicon, context: int = _CHOICE) -> Text:
    """Of a formula that is true or false."""
    if isinstance(formula, Ref):
        return joined([in_words(formula, lexicon), say("yes")], " = ")
    return in_words(formula, lexicon, context)


def spreads_in(*formulas: Formula) -> list[Operation]:
    found = (each for formula in formulas for each in operations(formula))
    return list(dict.fromkeys(each for each in found if each.operator == "spread"))


def literal_in_words(literal: Literal, lexicon: Lexicon) -> Text:
    return phrases.value(literal.constant.value, literal.type, lexicon)


def _operator(formula: Operation, lexicon: Lexicon, binding: int) -> Text:
    """`and` and `or` never mix without parentheses, as few readers know which binds tighter."""
    match formula.operator, formula.operands:
        case "if", (test, then, otherwise):
            return say(
                "if {test}, then {one}; otherwise {other}",
                test=condition_in_words(test, lexicon, _LOGIC),
                one=in_words(then, lexicon, _LOGIC),
                other=in_words(otherwise, lexicon),
            )
        case "not", (Ref() as name,):
            return joined([in_words(name, lexicon), say("no")], " = ")
        case "not", (test,):
            return say("it is not so that [{test}]", test=in_words(test, lexicon))
        case "and" | "or" as op, _:
            tests = (
                condition_in_words(each, lexicon, _context_in_logic(each))
                for each in _chain(formula, op)
            )
            return phrases.both(tests) if op == "and" else phrases.either(tests)
        case op, operands:
            left = in_words(operands[0], lexicon, binding + (binding == _COMPARISON))
            return joined(
                [left, _SIGNS.get(op, op), in_words(operands[1], lexicon, binding + 1)], " "
            )


def _context_in_logic(test: Formula) -> int:
    return _LOGIC if isinstance(test, Operation) and test.operator == "not" else _COMPARISON


def _chain(formula: Formula, op: str) -> Iterator[Formula]:
    if isinstance(formula, Operation) and formula.operator == op:
        for operand in formula.operands:
            yield from _chain(operand, op)
    else:
        yield formula


def _function(formula: Operation, lexicon: Lexicon) -> Text:
    given = [in_words(operand, lexicon, _LOGIC) for operand in formula.operands]
    if mode := next((mode for mode in get_args(Mode) if mode == formula.operator), None):
        return rounded_amount(given[0], mode, given[1])
    match formula.operator, given:
        case "min", [a, b]:
            return say("the smaller of [{a}; {b}]", a=a, b=b)
        case "max", [a, b]:
            return say("the larger of [{a}; {b}]", a=a, b=b)
        case "min", _:
            return say("the smallest of [{values}]", values=joined(given, "; "))
        case "max", _:
            return say("the largest of [{values}]", values=joined(given, "; "))
        case "abs", [amount]:
            return say("[{amount}, without any minus sign]", amount=amount)
        case "mod", _:
            amount, divisor = (in_words(each, lexicon, ENCLOSED) for each in formula.operands)
            return say("[the remainder of {a} ÷ {b}, which is never negative]", a=amount, b=divisor)
        case "isqrt", _:
            amount = in_words(formula.operands[0], lexicon, ENCLOSED)
            return say("[the square root of {amount}, with any fraction dropped]", amount=amount)
        case "allocate", _:
            total, part, whole = (in_words(each, lexicon, ENCLOSED) for each in formula.operands)
            share = joined([total, "×", part, "÷", whole], " ")
            return say("[{share}, with any fraction dropped]", share=share)
        case "spread", _:
            total, weight = (in_words(each, lexicon, ENCLOSED) for each in formula.operands)
            return say(
                "[this item's share of {total}, in proportion to {weight}]",
                total=total,
                weight=weight,
            )
        case "size", [items]:
            return say("[the number of items in {items}]", items=items)
        case "incl_tax" | "excl_tax" as flag, [amount]:
            return say("[{amount}, counted as {flag}]", amount=amount, flag=phrases.tax(flag))
    return _of_the_calendar(formula, lexicon)


def rounded_amount(amount: Text, mode: Mode, grid: Text) -> Prose:
    return say("[{amount}, {how}]", amount=amount, how=rounded_words(mode, grid))


def _of_the_calendar(formula: Operation, lexicon: Lexicon) -> Prose:
    given = [in_words(operand, lexicon, ENCLOSED) for operand in formula.operands]
    if formula.mode == "down":
        lacking = say("where a month lacks the day, its last day stands in")
    else:
        lacking = say("where a month lacks the day, the first of the next stands in")
    match formula.operator, given:
        case "add_months", [day, "1"]:
            return say("[1 month after {day}; {rule}]", day=day, rule=lacking)
        case "add_months", [day, count]:
            return say("[{count} months after {day}; {rule}]", count=count, day=day, rule=lacking)
        case "months_between", [a, b]:
            return say("[the full months from {a} to {b}; {rule}]", a=a, b=b, rule=lacking)
        case "years_between", [a, b]:
            return say("[the full years from {a} to {b}; {rule}]", a=a, b=b, rule=lacking)
        case "year", [day]:
            return say("[the year of {day}]", day=day)
        case "month", [day]:
            return say("[the month of {day}, from 1 to 12]", day=day)
        case "day", [day]:
            return say("[the day of the month of {day}]", day=day)
        case "weekday", [day]:
            return say("[the day of the week of {day}, from Monday as 1 to Sunday as 7]", day=day)
        case "month_start", [day]:
            return say("[the first day of the month of {day}]", day=day)
        case "month_end", [day]:
            return say("[the last day of the month of {day}]", day=day)
    raise AssertionError(f"the page has no words for {formula.operator}")
