"""Which calls a rule admits. Values are already of their types; see `wire` for reading them."""

from collections.abc import Mapping
from fractions import Fraction

from rulec.core import refusals
from rulec.core.expressions import relates
from rulec.core.rule import Elements, Input, Rule
from rulec.core.types import Value
from rulec.evaluate.calls import Call, Refusal


def admit(rule: Rule, call: Call) -> None:
    """Raises a Refusal for the first fault. What an example left out is not checked."""
    for given in rule.inputs:
        check_range(rule, given, call.inputs.get(given.name))
    check_constraints(rule, call.inputs)
    for declared in rule.lists:
        elements = call.lists.get(declared.name, ())
        check_length(rule, declared, len(elements))
        for element in elements:
            for given in declared.fields:
                check_range(rule, given, element.get(given.name))


def check_range(rule: Rule, given: Input, value: Value) -> None:
    limits, step = given.range, given.type.step
    if limits and isinstance(value, Fraction):  # noqa: SIM102 - two separate questions
        if not limits.low <= value <= limits.high or (step and value % step):
            raise Refusal("input", refusals.bad_input(rule, given))


def check_constraints(rule: Rule, inputs: Mapping[str, Value]) -> None:
    for constraint in rule.constraints:
        left, right = inputs.get(constraint.left), inputs.get(constraint.right)
        if left is not None and right is not None and not relates(left, constraint.op, right):
            raise Refusal("input", refusals.broken_constraint(constraint))


def check_length(rule: Rule, declared: Elements, length: int) -> None:
    if (longest := rule.longest_list(declared.name)) is not None and length > longest:
        raise Refusal("input", refusals.list_too_long(declared, longest))
