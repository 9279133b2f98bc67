"""Where a rule's tax flags end. Every operation keeps them, so only a declared type drops one."""

from collections.abc import Iterator, Mapping
from typing import assert_never

from rulec.core.expressions import Allocate, Binary, Compare, Expression, Literal, Ref, Remap, Round
from rulec.core.rule import Count, Definition, Fold, Sum
from rulec.core.tables import DefinitionSet
from rulec.core.types import Type
from rulec.origin.written import WrittenRule


def dropped_flags(rule: WrittenRule) -> list[tuple[str, str]]:
    """In running order: each name whose type has no flag, with a flag that it is given."""
    given = _received(rule, rule.types())
    return list(dict.fromkeys((name, flag) for name, own, flag in given if flag and not own.tax))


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
                for at, column in enumerate(item.outputs):
                    stated = (rule.origin.tables[t.name].heading_flags[at] for t in item.tables)
                    copied = (_flag(it, types) for it in item.column(at) if isinstance(it, Ref))
                    yield from ((column.name, column.type, flag) for flag in (*stated, *copied))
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
        case Literal(type=type_):
            return type_.tax  # only the factor that converts a unit has one
        case Compare() | Remap():
            return ""
