"""Puts a named value into the core. An exact quotient goes in as two internal values."""

from typing import Any

from msgspec.structs import replace

from rulec.core.expressions import Ref
from rulec.core.rule import RESULT, Definition, Range, Rounding
from rulec.core.types import Type
from rulec.front.context.conversion import Typed, plain
from rulec.front.context.literals import NUMBER
from rulec.front.context.scope import Ratio, Scope
from rulec.front.context.terms import number
from rulec.front.desugar.arithmetic import rounded
from rulec.front.desugar.expansion import Expansion
from rulec.front.desugar.optionals import if_present


def rounding_of(scope: Scope, name: str) -> Rounding | None:
    """That of the output that reports a value, if one does."""
    output = scope.outputs.get(next(iter(scope.outputs), "") if name == RESULT else name)
    return output.core.rounding if output and output.core.value == name else None


def rounded_as(value: Typed, rounding: Rounding) -> Typed:
    return rounded(value, rounding.mode, number(rounding.grid, plain(value.type)))


def note_quotient(
    scope: Scope, name: str, dividend: Ref, divisor: Ref, may_be_absent: bool
) -> None:
    scope.origin.quotients[name] = dividend.name, divisor.name
    if name in scope.values:
        scope.values[name].quotient = Ratio(dividend, divisor, may_be_absent)


def bind(
    expansion: Expansion,
    keyword: Any,
    name: str,
    type_: Type,
    value: Typed,
    claim: Range | None = None,
) -> None:
    scope = expansion.scope
    scope.spans.expressions[name] = expansion.span
    if value.divisor is None:
        scope.add_item(Definition(keyword, name, type_, value.expression, claim))
        return
    exact = replace(plain(type_), optional=value.type.optional)
    dividend = expansion.define(value.expression, exact, "dividend", name)
    divisor = expansion.name(value.divisor, NUMBER, "divisor", name)
    note_quotient(scope, name, dividend, divisor, exact.optional)
    if rounding := rounding_of(scope, name):
        whole = Typed(dividend, exact, divisor)
        answer = if_present(expansion, whole, lambda each: rounded_as(each, rounding)).expression
        scope.add_item(Definition("result" if name == RESULT else "define", name, type_, answer))
