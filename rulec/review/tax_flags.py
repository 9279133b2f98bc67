"""Where a rule's tax flags end: at a declared type that has none, or where a formula says so."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import assert_never

from rulec.core.expressions import Ref
from rulec.core.rule import Definition, ListOutput
from rulec.core.tables import DefinitionSet
from rulec.core.types import Type
from rulec.core.units import UNITS, factors_of
from rulec.origin.formulas import Figure, Formula, Operation, operations
from rulec.origin.unexpanded import NamedFormula, NamedReduction, Unexpanded, answer_formula
from rulec.origin.written import WrittenRule

_FLAGS = ("incl_tax", "excl_tax")


def dropped_flags(rule: WrittenRule) -> list[tuple[str, str]]:
    """In written order: each name whose type has no flag, with a flag that it is given."""
    written = Unexpanded(rule)
    given = _received(written)
    dropped = ((name, flag) for name, own, flag in given if flag and not own.tax)
    return list(dict.fromkeys(dropped))


def stated_flags(written: Unexpanded) -> list[Operation]:
    """Each use of `incl_tax` and `excl_tax`."""
    found = (each for formula in written.formulas for each in operations(formula))
    return list(dict.fromkeys(each for each in found if each.operator in _FLAGS))


def _received(written: Unexpanded) -> Iterator[tuple[str, Type, str]]:
    """Each name with its declared type, and the flag of each amount that it is given."""
    types = written.types
    for item in written.items:
        match item:
            case NamedFormula():
                yield item.name, item.type, _flag(item.formula, types)
            case Definition():
                yield from ((item.name, item.type, types[n].tax) for n in written.reads(item))
            case NamedReduction(name, reduction):  # any but a fold has its column's type
                values = [arm[0] for arm in reduction.arms.values() if arm]
                for value in filter(None, (*values, reduction.empty)):
                    yield name, reduction.type, _flag(value, types)
            case DefinitionSet():
                for at, column in enumerate(item.outputs):
                    flags = _in_column(written, item, at)
                    yield from ((column.name, types[column.name], flag) for flag in flags)
            case _:
                assert_never(item)
    for output in written.rule.outputs:
        if not isinstance(output, ListOutput):
            yield output.name, output.type, types[output.value].tax


def _in_column(written: Unexpanded, group: DefinitionSet, at: int) -> Iterator[str]:
    types = written.types
    for table in group.tables:
        text = written.origin.tables[table.name]
        yield text.heading_flags[at]
        if text.graduated and group.outputs[at].type.kind == "rate":
            yield types[text.graduated].tax
        for cell in dict.fromkeys(row.outputs[at] for row in table.rows):
            if formula := answer_formula(text, cell):
                yield _flag(formula, types)


def _flag(formula: Formula, types: Mapping[str, Type]) -> str:
    return _money(formula, types)[0]


def _money(formula: Formula, types: Mapping[str, Type]) -> tuple[str, Counter[str]]:
    """Its flag, and the power of each currency in its unit. Money over money has no flag."""
    if isinstance(formula, Figure):
        return "", _currencies(formula.literal.type)
    if isinstance(formula, Ref):
        # A fold's accumulator has no entry. Its values are counted among the fold's answers.
        type_ = types.get(formula.name)
        return (type_.tax, _currencies(type_)) if type_ else ("", Counter())
    op, parts = formula.operator, [_money(each, types) for each in formula.operands]
    if op in ("<", "<=", ">", ">=", "=", "!=", "size"):
        return "", Counter()
    parts = parts[1:] if op == "if" else parts[:1] if op in ("allocate", "spread") else parts
    powers = Counter(next((each for _, each in parts if each), {}))
    if op in ("*", "/"):
        powers = Counter(parts[0][1])
        (powers.update if op == "*" else powers.subtract)(parts[1][1])
    flag = op if op in _FLAGS else next((each for each, _ in parts if each), "")
    return flag if +powers else "", powers


def _currencies(type_: Type) -> Counter[str]:
    powers = Counter[str]()
    for name, power in factors_of(type_.unit).items():
        if name in UNITS and UNITS[name].kind == "money":
            powers[UNITS[name].base] += power
    return powers
