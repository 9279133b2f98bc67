"""Checks what crosses an `apply`: a value for an input, and an answer of another enum."""

from msgspec.structs import replace

from rulec.core.expressions import Default, Expression, Literal, Number, Ref, Remap
from rulec.core.types import Type
from rulec.front.context.compatibility import check_fits
from rulec.front.context.conversion import Typed, converted, converts, plain
from rulec.front.context.scope import Scope, only_once
from rulec.front.desugar.expansion import Expansion
from rulec.front.desugar.optionals import if_present
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault, listed
from rulec.front.syntax.lexer import Token
from rulec.front.types.cells import constant, enum_value
from rulec.report.finding import Span, say

Mappings = tuple[tuple[Token, Token], ...]


def bound_expression(
    expansion: Expansion, binding: tree.Binding, wanted: Type, heading: Span | None
) -> Expression:
    """`wanted` is the type of the callee's input, with its enum as this file knows it."""
    scope, word = expansion.scope, binding.value
    ours = scope.read(word, heading) if scope.names_a_value(word, heading) else None
    try:
        if ours:
            return _bound_value(expansion, binding, Typed(Ref(word.text), ours), wanted)
        _check_unmapped(binding.mappings)
        return _literal(scope, word, wanted)
    except Fault as fault:
        raise fault.recoded("E042") from None


def _literal(scope: Scope, word: Token, type_: Type) -> Literal:
    value = constant(scope, word, type_)
    scale = value.value.denominator if isinstance(value, Number) else 1
    return Literal(value, replace(type_, optional=False), scale)


def _check_unmapped(mappings: Mappings) -> None:
    if mappings:
        label = say("`with` maps the values of one enum to those of another, or `none` to a value")
        raise Fault("E042", mappings[0][0].span, label)


def _bound_value(
    expansion: Expansion, binding: tree.Binding, value: Typed, wanted: Type
) -> Expression:
    """A default is of the callee's type, so it comes after the value is mapped or converted."""
    scope, span = expansion.scope, binding.value.span
    defaults = [pair for pair in binding.mappings if pair[0].text == "none"]
    mappings = tuple(pair for pair in binding.mappings if pair not in defaults)
    if len(defaults) > value.type.optional:
        label = say("a second default") if value.type.optional else say("this is never absent")
        raise Fault("E042", defaults[-1][0].span, label)
    if value.type.enum and wanted.enum:
        value = remapped(scope, value, wanted, mappings, span)
    else:
        _check_unmapped(mappings)
    if defaults:
        is_other = (value.type.kind, value.type.unit) != (wanted.kind, wanted.unit)
        if is_other and converts(value.type, wanted, scope.units):
            value = if_present(expansion, value, lambda each: converted(each, wanted, scope.units))
        check_fits(plain(value.type), wanted, span)
        name = expansion.name(value.expression, value.type)
        return Default(name, _literal(scope, defaults[0][1], replace(wanted, optional=False)))
    value = converted(value, wanted, scope.units)
    if value.type.optional and not wanted.optional:
        note = say("Say what an absent value stands for, as in `with none -> VALUE`.")
        raise Fault("E042", span, say("this may be absent, and the applied rule needs it"), note)
    check_fits(value.type, wanted, span)
    return value.expression


def remapped(scope: Scope, value: Typed, wanted: Type, mappings: Mappings, span: Span) -> Typed:
    """A named value of one enum as one of another. Equal names need no mapping."""
    source, target = value.type, scope.enum_symbols[wanted.enum].members
    if source.enum == wanted.enum and not mappings:
        return value
    names = scope.enums[source.enum].names
    images = {name: target[name].name for name in names if name in target}
    mapped: dict[str, Span] = {}
    for word, image in mappings:
        name = enum_value(scope, word, source)
        only_once(replace(word, text=name), mapped)
        images[name] = enum_value(scope, image, wanted)
    if missing := [name for name in names if name not in images]:
        label = say("`{enum}` has no value for {names}", enum=wanted.enum, names=listed(missing))
        note = say(
            "Map each to one of {values}, as in `with {name} -> VALUE`.",
            values=listed(scope.enums[wanted.enum].names),
            name=missing[0],
        )
        raise Fault("E042", span, label, note)
    assert isinstance(value.expression, Ref)
    pairs = tuple((name, images[name]) for name in names)
    return Typed(Remap(value.expression, pairs), replace(source, enum=wanted.enum))
