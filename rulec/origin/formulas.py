"""Formulas as the author wrote them. The core has only their expansion."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

from rulec.core.expressions import Binary, Expression, Literal, Ref
from rulec.core.transform import renamed_expression
from rulec.core.types import Node, Type

# How tightly each operator binds. Anything else is a function.
_BINDING = {"if": 0, "or": 1, "and": 2, "not": 3, "+": 5, "-": 5, "*": 6, "/": 6}
_BINDING |= dict.fromkeys(("<", "<=", ">", ">=", "=", "!="), 4)


class Figure(Node, frozen=True):
    """A literal or an enum value, in the unit in which it was written."""

    text: str
    literal: Literal


class Operation(Node, frozen=True):
    """An operator or a function. The mode of a date function is not among its operands."""

    operator: str
    operands: tuple["Formula", ...]
    mode: str = ""


Formula: TypeAlias = Figure | Ref | Operation


class Term(NamedTuple):
    """What the front end made of a formula, so that its value can be shown.

    Unlike an expression of the core, it may divide by a value.
    """

    expression: Expression
    type: Type

    @staticmethod
    def of(dividend: Expression, type_: Type, divisor: Expression | None) -> "Term":
        return Term(Binary("/", dividend, divisor) if divisor else dividend, type_)

    def renamed(self, rename: Callable[[str], str]) -> "Term":
        return Term(renamed_expression(self.expression, rename), self.type)


def is_function(operation: Operation) -> bool:
    return operation.operator not in _BINDING


def spell_formula(formula: Formula, context: int = 0) -> str:
    """`context` is how tightly the surrounding operator binds."""
    if not isinstance(formula, Operation):
        return formula.text if isinstance(formula, Figure) else formula.name
    op, operands = formula.operator, formula.operands
    if (binding := _BINDING.get(op)) is None:
        return f"{op}({', '.join(filter(None, (*map(spell_formula, operands), formula.mode)))})"
    if op == "if":
        text = "if {} then {} else {}".format(*map(spell_formula, operands))
    elif op == "not":
        text = f"not {spell_formula(operands[0], binding)}"
    else:
        left = spell_formula(operands[0], binding + (binding == _BINDING["="]))
        text = f"{left} {op} {spell_formula(operands[1], binding + 1)}"
    return f"({text})" if binding < context else text


def leaves(formula: Formula) -> Iterator[Figure | Ref]:
    if isinstance(formula, Operation):
        for operand in formula.operands:
            yield from leaves(operand)
    else:
        yield formula


def operations(formula: Formula) -> Iterator[Operation]:
    """Each before its operands."""
    if isinstance(formula, Operation):
        yield formula
        for operand in formula.operands:
            yield from operations(operand)


def renamed_formula(formula: Formula, rename: Callable[[str], str]) -> Formula:
    if isinstance(formula, Operation):
        operands = tuple(renamed_formula(operand, rename) for operand in formula.operands)
        return Operation(formula.operator, operands, formula.mode)
    return Ref(rename(formula.name)) if isinstance(formula, Ref) else formula
