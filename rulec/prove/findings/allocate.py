"""Words a condition of `allocate` that was not proved (E117), and how to make it hold."""

from collections.abc import Iterator
from fractions import Fraction

from rulec.core.dataflow import expressions_in
from rulec.core.expressions import Allocate, Ref, subexpressions
from rulec.core.names import is_internal, written_name
from rulec.core.rule import Definition, Fold
from rulec.core.spelling import spell_value
from rulec.origin.formulas import Formula, Operation, spell_formula
from rulec.origin.unexpanded import names_in_formulas
from rulec.origin.written import Origin
from rulec.prove.findings.columns import type_of
from rulec.prove.space import Space
from rulec.report.finding import Finding, Span, say

# By the end of its key: the argument, how it must compare, and with which other one if not with 0.
_CONDITIONS = {
    "total": (0, ">=", None),
    "part": (1, ">=", None),
    "whole": (2, ">", None),
    "share": (1, "<=", 2),
}
_COMPARED = 5  # how tightly a side of a comparison must bind
_LONGEST_CONSTRAINT = 50  # names


def allocate_finding(
    space: Space, item: Definition | Fold, key: str, origin: Origin, span: Span
) -> tuple[Finding, list[str]]:
    """With the names that the condition reads."""
    _, number, condition = key.split(":")
    nodes = (node for whole in expressions_in(item) for node in subexpressions(whole))
    call = [node for node in nodes if isinstance(node, Allocate)][int(number) - 1]
    if not (arguments := _written_arguments(space, call, origin)):
        label = say("the conditions of `allocate` could not be proved here")
        return Finding("E117", (span.labelled(label),)), []
    at, op, other = _CONDITIONS[condition]
    sides = [arguments[at], *([arguments[other]] if other else [])]
    # A total may have been brought to a count of its grain.
    names = [(call.total, call.part, call.whole)[at].name, *names_in_formulas(arguments[at])]
    types = [type_of(space, origin, name) for name in names]
    zero = spell_value(Fraction(0), next((t for t in types if t.unit and not at), types[0]))

    def spelled(formulas: list[Formula]) -> str:
        return f" {op} ".join([*(spell_formula(each, _COMPARED) for each in formulas), zero][:2])

    label = say("`allocate` needs `{condition}`", condition=spelled(sides))
    on_inputs = [_in_inputs(side, origin, iter(range(_LONGEST_CONSTRAINT))) for side in sides]
    inputs = {given.name for given in space.rule.inputs if not given.type.optional}
    if inputs.issuperset(read := names_in_formulas(*on_inputs)) and read and "*" not in zero:
        advice = say("If no call may break it, add `constraint {text}`.", text=spelled(on_inputs))
    else:
        advice = say("Bound the arguments with `min` or `max`, or test this in an `if` around it.")
    return Finding("E117", (span.labelled(label),), (advice,)), names_in_formulas(*sides)


def _written_arguments(space: Space, call: Allocate, origin: Origin) -> tuple[Formula, ...]:
    """Those of the written call that reads the most of what this one does, and nothing else."""
    names = [each.name for each in (call.total, call.part, call.whole)]
    if not any(map(is_internal, names)):
        return tuple(map(Ref, names))
    sources = [set(map(written_name, space.words.dataflow.upstream([name]))) for name in names]
    fitting = [
        given
        for given in dict.fromkeys(_calls(origin))
        if all(
            read.issuperset(names_in_formulas(formula))
            if is_internal(name)
            else formula == Ref(name)
            for name, read, formula in zip(names, sources, given, strict=True)
        )
    ]
    sizes = [len(set(names_in_formulas(*given))) for given in fitting]
    best = [given for given, size in zip(fitting, sizes, strict=True) if size == max(sizes)]
    return best[0] if len(best) == 1 else ()


def _calls(origin: Origin) -> Iterator[tuple[Formula, ...]]:
    pending = [*origin.constraints, *(each.formula for each in origin.definitions.values())]
    for formulas in (
        *(each.arms for each in origin.reductions.values()),
        *(table.formulas for table in origin.tables.values()),
    ):
        pending += (formula for each in formulas.values() for formula in each)
    while pending:
        if isinstance(formula := pending.pop(), Operation):
            pending += formula.operands
            yield from [formula.operands] * (formula.operator == "allocate")


def _in_inputs(formula: Formula, origin: Origin, allowance: Iterator[int]) -> Formula:
    """With each defined name replaced by its formula, as long as the allowance lasts."""
    if isinstance(formula, Operation):
        given = tuple(_in_inputs(operand, origin, allowance) for operand in formula.operands)
        return Operation(formula.operator, given, formula.mode)
    written = origin.definitions.get(formula.name) if isinstance(formula, Ref) else None
    if written and next(allowance, None) is not None:
        return _in_inputs(written.formula, origin, allowance)
    return formula
