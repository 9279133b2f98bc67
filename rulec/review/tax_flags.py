"""Where a rule's tax flags end. Every operation keeps them, so only a declared type drops one."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, assert_never

from rulec.core.expressions import Allocate, Binary, Compare, Expression, Literal, Ref, Remap, Round
from rulec.core.rule import Count, Definition, Fold, Sum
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
    for item in rule.items():
        match item:
            case Definition():
                yield item.name, item.type, _flag(item.expression, types)
            case Fold():
                values = (arm.value for arm in item.arms if arm.value)
                for answer in (*values, item.empty, item.exhausted):
                    yield item.name, item.type, _flag(answer, types)
            case DefinitionSet():
                for table in item.tables:
                    headings = rule.origin.tables[table.name].heading_flags
                    for column, flag in zip(item.outputs, headings, strict=True):
                        yield column.name, column.type, flag
                    for row in table.rows:
                        for column, cell in zip(item.outputs, row.outputs, strict=True):
                            if isinstance(cell, Ref):
                                yield column.name, column.type, _flag(cell, types)
            case Count() | Sum():
                pass  # a sum has its column's type
            case _:
                assert_never(item)
    for output in rule.outputs:
        yield output.name, output.type, types[output.value].tax


def _flag(expression: Expression, types: Mapping[str, Type]) -> str:
    match expression:
        case Ref(name):
            # A fold's accumulator has no entry. Its values are counted among the fold's answers.
            return types[name].tax if name in types else ""
        case Binary("/", _, Literal(type=Type(kind="money"))):
            return ""  # a number
        case Binary(_, left, right):
            return _flag(left, types) or _flag(right, types)
        case Round(operand=operand) | Allocate(total=operand):
            return _flag(operand, types)
        case Literal() | Compare() | Remap():
            return ""
