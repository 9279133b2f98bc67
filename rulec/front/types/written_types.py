"""Reads written types, and the units that a rule declares for them."""

import re
from fractions import Fraction
from typing import cast

from msgspec.structs import replace

from rulec.core.types import Kind, Type
from rulec.core.units import KINDS_WITH_UNITS, UNITS, Unit, find_unit
from rulec.front.context.literals import NUMBER, RATE, amount, check_percent, positive, unit_of
from rulec.front.context.scope import Scope
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault, listed, nearest
from rulec.front.syntax.lexer import UNIT_NAME, Token
from rulec.origin.written import DeclaredUnit, SharedFile
from rulec.report.finding import say

_MOST_DIGITS = 18


def declare_units(scope: Scope) -> None:
    """A unit may be an amount of one that is declared below it."""
    waiting = sorted(scope.file.units, key=lambda written: written.amount is not None)
    while waiting:
        names = {written.name.text for written in waiting}
        ready = [w for w in waiting if not w.amount or names.isdisjoint(w.amount.unit.split("/"))]
        for written in ready or waiting[:1]:
            waiting.remove(written)
            with scope.findings.caught():
                add_unit(scope, _declared(scope, written))


def import_unit(scope: Scope, line: tree.SharedImport, shared: SharedFile) -> None:
    """The unit on which its dimension is based comes with it."""
    theirs, name = shared.units[scope.names.symbol(line.theirs).name], line.name
    _check_unit_name(name)
    if any(own.name.text == theirs.base != name.text for own in scope.file.units):
        label = say("this is an amount of `{name}`, which is also declared here", name=theirs.base)
        raise Fault("E034", line.theirs.span, label, say("Import that unit too."))
    for each, size in ((theirs.base, Fraction(1)), (name.text, theirs.size)):
        unit = Unit(each, "quantity", theirs.base, size)
        if scope.units.get(each, unit) != unit:
            raise Fault("E034", name.span, say("`{name}` is already a unit", name=each))
        add_unit(scope, unit)


def add_unit(scope: Scope, unit: Unit) -> None:
    scope.units[unit.name] = unit
    scope.origin.units[unit.name] = DeclaredUnit(unit.base, unit.size)


def _check_unit_name(name: Token | tree.Name) -> None:
    if name.text in UNITS:
        raise Fault("E034", name.span, say("`{name}` is already a unit", name=name.text))
    if not re.fullmatch(UNIT_NAME, name.text) or name.text[0] in "万億兆":
        raise Fault("E058", name.span, say("a unit's name is a letter, then letters and digits"))


def _declared(scope: Scope, written: tree.Unit) -> Unit:
    name = written.name
    scope.names.symbol(name)
    _check_unit_name(name)
    if written.amount is None:
        return Unit(name.text, "quantity", name.text, Fraction(1))
    other = unit_of(written.amount, scope.units)
    if written.amount.unit not in scope.units:
        note = say("A line `unit {name}` declares a unit of your own.", name=name.text)
        label = say("this is not an amount of a declared unit")
        raise Fault("E103", written.amount.span, label, note)
    size = positive(written.amount, written.amount.number) * other.size
    return Unit(name.text, "quantity", other.base, size)


def resolve_type(scope: Scope, written: tree.Type, may_be_list: bool = False) -> Type:
    if written.is_list and (written.optional or not may_be_list):
        note = say("A list is an output or a `collect` column. Neither it nor an item is absent.")
        raise Fault("E103", written.span, say("a list cannot stand here"), note)
    type_ = _base_type(scope, written)
    if written.steps:
        type_ = replace(type_, step=_step(scope, written, type_))
    return replace(type_, optional=written.optional, is_list=written.is_list)


def _base_type(scope: Scope, written: tree.Type) -> Type:
    base = written.base.text
    enum = scope.names.meaning(written.base)
    if base in KINDS_WITH_UNITS and not enum:
        return _quantity(scope, written)
    if base == "digits" and not enum:
        return Type("digits", width=_width(written))
    if written.words and base == "rate":
        raise Fault("E103", written.span, say("A step is written as in `rate[step 0.1%]`."))
    if written.words or (written.steps and base not in ("rate", "number")):
        raise Fault("E103", written.span, say("`{type}` takes no brackets", type=base))
    return Type("enum", enum=base) if enum else Type(cast(Kind, base))


def _width(written: tree.Type) -> int:
    text = " ".join(word.text for word in written.words)
    if written.steps or text not in map(str, range(1, _MOST_DIGITS + 1)):
        label = say("say how many digits, from 1 to {most}, as in `digits[5]`", most=_MOST_DIGITS)
        raise Fault("E103", written.span, label)
    return int(text)


def _step(scope: Scope, written: tree.Type, type_: Type) -> Fraction:
    """A bare number in the type's unit. It may also name a unit, but for a temperature."""
    token, *others = written.steps
    if others:
        raise Fault("E103", others[0].span, say("a type has one step"))
    check_percent(token, type_)
    is_bare = not token.unit or (type_.kind == "temperature" and token.unit != type_.unit)
    read_as = RATE if type_.kind == "rate" else NUMBER if is_bare else type_
    return positive(token, amount(token, read_as, False, scope.units))


def _quantity(scope: Scope, written: tree.Type) -> Type:
    kind = written.base.text
    if kind == "money" and not (written.words or written.steps):
        return Type("money", "円")
    word, *flags = written.words or (None,)
    unit = find_unit(word.text, scope.units) if word else None
    if unit is None or unit.kind != kind or not unit.base:
        raise _no_unit(scope, written, word)
    match [flag and flag.text for flag in flags]:
        case []:
            return Type(unit.kind, unit.name)
        case ["incl_tax" | "excl_tax" as flag] if kind == "money":
            return Type("money", unit.name, flag)
    label = say("only money takes a flag, and it is `incl_tax` or `excl_tax`")
    raise Fault("E103", written.words[-1].span, label)


def _no_unit(scope: Scope, written: tree.Type, word: Token | None) -> Fault:
    kind = written.base.text
    known = [name for name, unit in (UNITS | scope.units).items() if unit.kind == kind]
    label = say("`{kind}` needs one of its units in brackets", kind=kind)
    note = say("Its units are {units}.", units=listed(known))
    if word is None:
        return Fault("E103", written.span, label, *([note] if known else []))
    parts = word.text.split("/")
    unknown = next((part for part in parts if not find_unit(part, scope.units)), None)
    if unknown and (kind == "quantity" or unknown != parts[0]):
        note = say("A line `unit {name}` declares a unit of your own.", name=unknown)
    return Fault("E103", word.span, label, *(nearest(unknown or word.text, known) or (note,)))
