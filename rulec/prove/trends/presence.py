"""Restates the trends on optional values, which speak only of calls in which those are present."""

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce

from msgspec.structs import replace

from rulec.core.expressions import Compare, Default, Expression, If, Literal, Ref, Truth, constant
from rulec.core.extents import extents
from rulec.core.rule import Definition, Output, Rule, Trend
from rulec.core.types import Type, Value

_BOOL = Type("bool")


def without_optionals(rule: Rule) -> Rule:
    """Each trend is of an output that is always present, and its `when` asks for the rest.

    It is the rule itself if nothing needs that.
    """
    types, outputs = rule.types(), {it.name: it for it in rule.outputs if isinstance(it, Output)}
    restated = rule
    for at, trend in enumerate(rule.trends):
        output = outputs[trend.output]
        if not (types[trend.input].optional or output.type.optional):
            continue
        optional = [name for name in (trend.input, output.value) if types[name].optional]
        tests: list[Expression] = [Compare("=", *_defaults(rule, name)) for name in optional]
        tests += [Ref(trend.when)] if trend.when else []
        holds = reduce(_both, tests, _truth(True))
        when, answer = (f"{trend.output}.{hint}#{at}" for hint in ("when", "answer"))
        value = (
            next(_defaults(rule, output.value)) if output.value in optional else Ref(output.value)
        )
        type_ = replace(output.type, optional=False)
        added = Definition("define", when, _BOOL, holds), Definition("define", answer, type_, value)
        trends = list(restated.trends)
        trends[at] = Trend(answer, trend.input, trend.never, when)
        restated = replace(
            restated,
            body=(*restated.body, *added),
            outputs=(*restated.outputs, Output(answer, type_, answer, output.rounding)),
            trends=tuple(trends),
        )
    return restated


def _truth(value: bool) -> Expression:
    return Literal(Truth(value), _BOOL)


def _both(a: Expression, b: Expression) -> Expression:
    return If(a, b, _truth(False), _BOOL)


def _defaults(rule: Rule, name: str) -> Iterator[Expression]:
    """The value with each of two fallbacks. They are equal only where it is present."""
    type_ = replace(rule.types()[name], optional=False)
    fallbacks: tuple[Value, ...] = (False, True)
    if type_.enum:
        names = rule.enum_of(type_).names
        fallbacks = names[0], names[-1]  # an ordered enum has two values at least
    elif type_.is_ordered:
        low = extents(rule)[name].low
        fallbacks = low, low + 1
    for value in fallbacks:
        scale = value.denominator if isinstance(value, Fraction) else 1
        yield Default(Ref(name), Literal(constant(value), type_, scale))
