"""The form of a row's output cells is what is left of them without their constants.

`base + grams * 3` and `base + grams * 7` have one form. A plain amount is the simplest.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeGuard

from msgspec import Struct
from msgspec.structs import astuple, replace

from rulec.lower.logic import conjuncts
from rulec.lower.operations import (
    BOOL,
    TRUE,
    Among,
    Const,
    Expr,
    IsPresent,
    Signature,
    Variable,
)
from rulec.lower.statements import (
    Case,
    Choose,
    Let,
)


class Form(NamedTuple):
    guards: tuple[Expr, ...]  # the tests of the row that let it read an optional
    working: tuple[Let | Choose, ...]
    values: tuple[Expr, ...]


def form_of(case: Case, columns: Sequence[int]) -> Form:
    values = tuple(case.values[at] for at in columns)
    if not case.has_formulas:
        return Form((), (), values)
    read = replace(case, condition=TRUE, values=values).reads
    tests = conjuncts(case.condition)
    guards = tuple(IsPresent(variable) for variable in read if IsPresent(variable) in tests)
    return Form(guards, tuple(replace(each, note="") for each in case.working), values)


def without_constants(form: Form) -> tuple[object, list[Const]]:
    """What the forms that are like it share, and its constants in order."""
    if not form.working and is_data(first := form.values[0]) and not form.values[1:]:
        return first.type, [first]  # as most are
    own = {each.destination: (at, each.destination.type) for at, each in enumerate(form.working)}
    constants: list[Const] = []

    def blanked(leaf: Variable | Const) -> object:
        if isinstance(leaf, Variable):
            return own.get(leaf, leaf)
        if is_data(leaf):
            constants.append(leaf)
            return leaf.type
        return leaf

    return _rebuilt(tuple(form), blanked), constants


def with_constants(form: Form, values: Iterator[Expr]) -> Form:
    return Form(*_rebuilt(tuple(form), lambda leaf: next(values) if is_data(leaf) else leaf))


def is_data(expr: Expr) -> TypeGuard[Const]:
    return isinstance(expr, Const) and expr.value is not None and expr.type != BOOL


def _rebuilt(node: Any, new: Callable[[Variable | Const], object]) -> Any:
    """With each variable and constant replaced, in order. The members of a set stay."""
    if isinstance(node, Variable | Const):
        return new(node)
    if isinstance(node, Among):
        return replace(node, operand=_rebuilt(node.operand, new))
    if isinstance(node, tuple):
        return tuple(_rebuilt(part, new) for part in node)
    if isinstance(node, Struct) and not isinstance(node, Signature):
        return type(node)(*_rebuilt(astuple(node), new))
    return node
