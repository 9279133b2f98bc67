"""Every copy of a lowered program with one small fault, such as a target's code might have."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from msgspec.structs import replace

from rulec.lower import Program
from rulec.lower import operations as op
from rulec.lower import statements as st
from rulec.lower.ports import Result

KINDS = CONSTANT, OPERATOR, OMISSION = "constant", "operator", "omission"

_Variants: TypeAlias = Iterator[tuple[str, str, Any]]  # the kind, what changed, the changed part
_CONFUSED = {
    "+": "-", "-": "+", "*": "+", "/": "%", "%": "/", "min": "max", "max": "min",
    "<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "==",
}  # fmt: skip
_CODE = op.Expr | st.Statement | st.Option | st.Case | st.Function | Result


def mutants(program: Program) -> Iterator[tuple[str, str, Program]]:
    enums = {enum.name: enum.names for enum in program.enums}

    def within(node: Any, names: Sequence[str]) -> _Variants:
        for name in names:
            part = getattr(node, name)
            for at, each in enumerate(part if isinstance(part, tuple) else [part]):
                for kind, what, new in varied(each) if isinstance(each, _CODE) else ():
                    whole = (*part[:at], new, *part[at + 1 :]) if isinstance(part, tuple) else new
                    rebuilt = dataclasses.replace if node is program else replace
                    yield kind, _place(node) + what, rebuilt(node, **{name: whole})

    def varied(node: Any) -> _Variants:
        yield from _constants(node, enums)
        yield from _faults(node)
        yield from within(node, node.__struct_fields__)

    return within(program, ["constraints", "body", "outputs", "outlined"])


def _place(node: object) -> str:
    match node:
        case st.Let(destination) | st.Choose(destination) | st.Assign(destination):
            return f"{destination.alias}: "
        case st.Case(fired=fired):
            return f"{fired.table} row {fired.row}: "
        case Result(name=text) | st.Refuse(what=text):
            return f"{text}: "
    return ""


def _constants(node: object, enums: dict[str, tuple[str, ...]]) -> _Variants:
    changes: list[tuple[str, Any]] = []
    match node:
        case op.Const(bool(truth)):
            changes = [("value", not truth)]
        case op.Const(int(number)):
            changes = [("value", number - 1), ("value", number + 1)]
        case op.Const(str(name), op.ValueType("enum", enum)) if len(enums[enum]) > 1:
            changes = [("value", enums[enum][enums[enum].index(name) - 1])]
        case op.Const(str(text), op.ValueType("string")):
            changes = [("value", text + "x")]
        case op.Between(_, low, high):
            changes = [("low", low - 1), ("low", low + 1), ("high", high - 1), ("high", high + 1)]
        case op.StartsWith(_, (first, *rest)):
            changes = [("prefixes", (prefix, *rest)) for prefix in (first[:-1], first + "x")]
    for name, new in changes:
        yield CONSTANT, f"{getattr(node, name)} becomes {new}", replace(node, **{name: new})  # type: ignore[type-var]


def _faults(node: object) -> _Variants:
    match node:
        case op.Arithmetic(word, left, right) | op.Compare(word, left, right):
            changed: dict[str, Any] = {"op": _CONFUSED[word]}
            yield OPERATOR, f"{word} becomes {_CONFUSED[word]}", replace(node, **changed)
            for side, kept in (("left", left), ("right", right)) if word in ("min", "max") else ():
                yield OMISSION, f"{word} always takes the {side}", kept
        case op.Negate(operand) | op.Not(operand):
            yield OMISSION, "a negation is lost", operand
        case op.Magnitude(operand):
            yield OMISSION, "a magnitude keeps its sign", operand
        case op.IsPresent(_, negated):
            yield OPERATOR, "present and absent are confused", replace(node, negated=not negated)
        case op.All(parts) | op.AnyOf(parts):
            other = op.AnyOf if isinstance(node, op.All) else op.All
            yield OPERATOR, "`and` and `or` are confused", other(parts)
            yield from _without_one(node, "parts")
        case op.Among():
            yield from _without_one(node, "members")
        case Result(values=(first, second, *rest)):
            yield OPERATOR, "two items trade places", replace(node, values=(second, first, *rest))
            yield from _without_one(node, "values")
        case op.StartsWith(operand, prefixes):
            texts = tuple(op.Const(prefix, operand.type) for prefix in prefixes)
            yield OPERATOR, "a prefix must be the whole string", op.Among(operand, texts)
            yield from _without_one(node, "prefixes") if len(prefixes) > 1 else ()
        case st.Refuse() | st.Assign() | st.Break():
            yield OMISSION, f"{_place(node)}the {node.kind} is lost", st.If(op.FALSE, (node,))


def _without_one(node: Any, name: str) -> _Variants:
    parts = getattr(node, name)
    for at in range(len(parts)):
        rest = (*parts[:at], *parts[at + 1 :])
        yield OMISSION, f"number {at + 1} of the {name} is lost", replace(node, **{name: rest})
