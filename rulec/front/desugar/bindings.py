"""Builds the values that an `apply` gives to the callee's inputs."""

from msgspec.structs import replace

from rulec.core.expressions import Expression, Literal, Number, Ref, Remap
from rulec.core.types import Type
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault
from rulec.front.syntax.suggestions import listed
from rulec.front.types.cells import constant
from rulec.front.types.compatibility import check_fits
from rulec.front.types.enums import enum_value
from rulec.front.types.scope import Scope, only_once
from rulec.report.finding import Span, say


def bound_expression(scope: Scope, binding: tree.Binding, wanted: Type) -> Expression:
    """`wanted` is the type of the callee's input, with its enum as this file knows it."""
    ours = scope.read(binding.value) if scope.names_a_value(binding.value) else None
    try:
        return _expression(scope, binding, ours, wanted)
    except Fault as fault:
        raise fault.recoded("E042") from None


def _expression(scope: Scope, binding: tree.Binding, ours: Type | None, wanted: Type) -> Expression:
    word = binding.value
    if ours and ours.kind == wanted.kind == "enum":
        check_fits(replace(ours, enum=wanted.enum), wanted, word.span)
        return _remapped(scope, binding, ours, wanted)
    if binding.mappings:
        label = say("`with` maps the values of one enum to those of another")
        raise Fault("E042", binding.mappings[0][0].span, label)
    if ours:
        check_fits(ours, wanted, word.span)
        return Ref(word.text)
    value = constant(scope, word, wanted)
    scale = value.value.denominator if isinstance(value, Number) else 1
    return Literal(value, replace(wanted, optional=False), scale)


def _remapped(scope: Scope, binding: tree.Binding, ours: Type, wanted: Type) -> Expression:
    names, theirs = scope.enums[ours.enum].names, scope.enum_symbols[wanted.enum].members
    if ours.enum == wanted.enum and not binding.mappings:
        return Ref(binding.value.text)
    images = {name: theirs[name].name for name in names if name in theirs}
    mapped: dict[str, Span] = {}
    for our_word, their_word in binding.mappings:
        name = enum_value(scope, our_word, ours)
        only_once(replace(our_word, text=name), mapped)
        images[name] = enum_value(scope, their_word, wanted)
    if missing := [name for name in names if name not in images]:
        label = say("the applied rule has no value for {names}", names=listed(missing))
        note = say(
            "Map each to one of {values}, as in `with {name} -> VALUE`.",
            values=listed(scope.enums[wanted.enum].names),
            name=missing[0],
        )
        raise Fault("E042", binding.value.span, label, note)
    return Remap(Ref(binding.value.text), tuple((name, images[name]) for name in names))
