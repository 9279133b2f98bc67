"""Every copy of a lowered program with one small fault, such as a target's code might have."""

import dataclasses
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, TypeAlias

from msgspec.structs import replace

from rulec.lower import Program
from rulec.lower import operations as op
from rulec.lower import statements as st
from rulec.lower.ports import ListParameter, Parameter, Result

KINDS = CONSTANT, OPERATOR, OMISSION = "constant", "operator", "omission"

_Variants: TypeAlias = Iterator[tuple[str, str, Any]]  # the kind, what changed, the changed part
_CONFUSED = {
    "+": "-", "-": "+", "*": "+", "/": "%", "%": "/", "min": "max", "max": "min",
    "<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "==",
}  # fmt: skip
_CODE = op.Expr | st.Statement | st.Option | st.Case | st.Function | Result
_FORMS = st.Branch | st.Finder | st.Lookup | op.Array | op.Texts | st.Fired
_BOUNDARY = Parameter | ListParameter
_MOST_ITEMS = 12
"""Of an array, only so many are changed, at even distances."""


def mutants(program: Program, everywhere: bool = False) -> Iterator[tuple[str, str, Program]]:
    """`everywhere` adds the forms of long tables, the trace, and the checks of inputs."""
    enums = {enum.name: enum.names for enum in program.enums}
    kinds = _CODE | _FORMS | _BOUNDARY if everywhere else _CODE

    def within(node: Any, names: Sequence[str]) -> _Variants:
        for name in names:
            part = getattr(node, name)
            parts = part if isinstance(part, tuple) else [part]
            # The first finder holds the others, and a loop's list is one of the program's.
            for at, each in enumerate(parts[: {"finders": 1, "over": 0}.get(name)]):
                for kind, what, new in varied(each) if isinstance(each, kinds) else ():
                    whole = (*part[:at], new, *part[at + 1 :]) if isinstance(part, tuple) else new
                    rebuilt = dataclasses.replace if node is program else replace
                    yield kind, _place(node) + what, rebuilt(node, **{name: whole})

    def varied(node: Any) -> _Variants:
        yield from _constants(node, enums)
        yield from _faults(node)
        yield from _further_faults(node) if everywhere else ()
        yield from within(node, node.__struct_fields__)

    return within(program, ["inputs", "constraints", "lists", "body", "outputs", "outlined"])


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


def _further_faults(node: Any) -> _Variants:
    numbers: Sequence[str] = ()
    match node:
        case Parameter() if node.declared.is_ordered:
            numbers = "low", "high"
        case ListParameter(longest=int()):
            numbers = ["longest"]
        case st.Fired(row=row) if row:
            numbers = ["row"]
        case op.Array(alias, items):
            for at, by in product(range(0, len(items), len(items) // _MOST_ITEMS + 1), (-1, 1)):
                new = (*items[:at], items[at] + by, *items[at + 1 :])
                yield CONSTANT, f"item {at} of {alias} moves by {by}", replace(node, items=new)
        case op.Texts(alias, _, (one, other, *others)):
            traded = replace(node, items=(other, one, *others))
            yield OPERATOR, f"two items of {alias} trade places", traded
        case op.Match(by_prefix=by_prefix):
            yield (
                OPERATOR,
                "a prefix and a whole are confused",
                replace(node, by_prefix=not by_prefix),
            )
        case op.Call(_, (first, second, *rest)):
            arguments = (second, first, *rest)
            yield OPERATOR, "two arguments trade places", replace(node, arguments=arguments)
        case st.Branch(_, yes, no) | st.Fork(_, _, yes, no):
            yield OPERATOR, "two branches trade places", replace(node, yes=no, no=yes)
        case st.Decide(cases=(first, second, *rest)) | st.Rows(cases=(first, second, *rest)):
            yield OPERATOR, "two rows trade places", replace(node, cases=(second, first, *rest))
        case st.Append() | st.Trace():
            yield OMISSION, f"the {node.kind} is lost", st.If(op.FALSE, (node,))
        case st.ForEach(body=body):
            yield OMISSION, "the loop takes one element", replace(node, body=(*body, st.Break()))
    for name, by in product(numbers, (-1, 1)):
        changed = replace(node, **{name: getattr(node, name) + by})
        yield CONSTANT, f"{name} moves by {by}", changed


def _without_one(node: Any, name: str) -> _Variants:
    parts = getattr(node, name)
    for at in range(len(parts)):
        rest = (*parts[:at], *parts[at + 1 :])
        yield OMISSION, f"number {at + 1} of the {name} is lost", replace(node, **{name: rest})
