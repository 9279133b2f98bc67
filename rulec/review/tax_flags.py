"""Where a rule's tax flags end. Every operation keeps them, so only a declared type drops one."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from rulec.core.expressions import Allocate, Binary, Expression, Literal, Ref, Round
from rulec.core.rule import Definition, Fold
from rulec.core.tables import DefinitionSet
from rulec.core.types import Type
from rulec.origin.written import WrittenRule


class DroppedFlag(NamedTuple):
    name: str  # of a value or an output whose declared type has no flag
    flag: str  # of an amount that it receives


def dropped_flags(rule: WrittenRule) -> list[DroppedFlag]:
    """In the order in which the rule runs."""
    types = rule.types()
    dropped = (
        DroppedFlag(name, flag)
        for name, declared, flag in _received(rule, types)
        if flag and not declared.tax
    )
    return list(dict.fromkeys(dropped))


def _received(rule: WrittenRule, types: Mapping[str, Type]) -> Iterator[tuple[str, Type, str]]:
    """Each name with its declared type, and the flag of each amount that it is given."""
    for step in rule.items():
        if isinstance(step, Definition):
            yield step.name, step.type, _flag(step.expression, types)
        elif isinstance(step, Fold):
            values = (arm.value for arm in step.arms if arm.value)
            for answer in (*values, step.empty, step.exhausted):
                yield step.name, step.type, _flag(answer, types)
        elif isinstance(step, DefinitionSet):
            for table in step.tables:
                for column, flag in zip(
                    step.outputs, rule.origin.tables[table.name].heading_flags, strict=True
                ):
                    yield column.name, column.type, flag
                for row in table.rows:
                    for column, cell in zip(step.outputs, row.outputs, strict=True):
                        if isinstance(cell, Ref):
                            yield column.name, column.type, _flag(cell, types)
    for output in rule.outputs:
        yield output.name, output.type, types[output.value].tax


def _flag(expression: Expression, types: Mapping[str, Type]) -> str:
    match expression:
        case Ref(name) | Allocate(total=Ref(name)):
            # A fold's `held` has no entry. What it can hold is counted among the fold's answers.
            return types[name].tax if name in types else ""
        case Binary("/", _, Literal(type=Type(kind="money"))):
            return ""  # a number
        case Binary(_, left, right):
            return _flag(left, types) or _flag(right, types)
        case Round(operand=operand):
            return _flag(operand, types)
    return ""
