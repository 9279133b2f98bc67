"""Describes the names and units of records, and converts their values for a version.

A call or an answer is a sequence of wire values, one for each slot of a form. That is several times
quicker than a mapping by name, and each record passes through here.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from rulec import RulecError
from rulec.core.rule import EachOutput, Input
from rulec.core.spelling import spell_type
from rulec.core.types import Type
from rulec.core.units import Unit
from rulec.origin.written import WrittenRule
from rulec.versions.version import conversion

Values: TypeAlias = Sequence[Any]
Convert: TypeAlias = Callable[[Any], Any]


class CannotCompare(RulecError):
    """What the command was given does not fit together."""


class Slot(NamedTuple):
    name: str
    type: Type | None  # None for a list
    fields: tuple["Slot", ...] = ()
    needed: bool = True  # False: a record may have it, but nothing reads it
    units: Mapping[str, Unit] = {}  # those that its version declares
    over: str = ""  # the list for each of whose elements an output has an item


Form: TypeAlias = tuple[Slot, ...]


def inputs_form(rule: WrittenRule) -> Form:
    """In the order of the generated function's parameters."""
    units = rule.origin.declared_units

    def slots(declared: Sequence[Input]) -> Form:
        return tuple(Slot(given.name, given.type, units=units) for given in declared)

    return (*slots(rule.inputs), *(Slot(it.name, None, slots(it.fields)) for it in rule.lists))


def outputs_form(rule: WrittenRule) -> Form:
    units = rule.origin.declared_units
    return tuple(
        Slot(it.name, it.type, units=units, over=it.over if isinstance(it, EachOutput) else "")
        for it in rule.outputs
    )


def merged(written: Form, readers: Sequence[Form]) -> Form:
    """The form of records written for one version, with room for what the others need."""
    slots: dict[str, Slot] = {}
    for slot in (slot for form in (written, *readers) for slot in form):
        slots.setdefault(slot.name, slot)
    found = []
    for name, slot in slots.items():
        read = [other.fields for form in readers for other in form if other.name == name]
        found.append(slot._replace(fields=merged(slot.fields, read), needed=bool(read)))
    return tuple(found)


def named(form: Form, values: Values) -> dict[str, Any]:
    """As a record would have it: the lists first."""
    pairs = [(slot, value) for slot, value in zip(form, values, strict=True) if slot.needed]
    lists = {s.name: [named(s.fields, each) for each in v] for s, v in pairs if s.type is None}
    return lists | {slot.name: value for slot, value in pairs if slot.type}


def carrying(given: Form, wanted: Form) -> Callable[[Values], Values]:
    """Picks the wanted values, in their order and units. The given form must have them all."""
    positions = {slot.name: at for at, slot in enumerate(given)}
    picked = [positions[slot.name] for slot in wanted]
    converts = (_recasting(given[at], slot) for at, slot in zip(picked, wanted, strict=True))
    convert = converting(dict(enumerate(converts)))
    if picked == list(range(len(given))):
        return convert
    return lambda values: convert([values[at] for at in picked])


def converting(by_position: Mapping[int, Convert | None]) -> Callable[[Values], Values]:
    converts = [(at, convert) for at, convert in by_position.items() if convert]

    def convert_each(values: Iterable[Any]) -> Values:
        found = list(values)
        for at, convert in converts:
            found[at] = convert(found[at])
        return found

    return convert_each if converts else tuple


def _recasting(given: Slot, wanted: Slot) -> Convert | None:
    old, new = given.type, wanted.type
    if old is None and new is None:
        each = carrying(given.fields, wanted.fields)
        return lambda elements: list(map(each, elements))
    change = old and new and conversion(old, new, {**given.units, **wanted.units})
    if not (old and new and change):
        before, after = (spell_type(type_) if type_ else "a list" for type_ in (old, new))
        raise CannotCompare(f"{given.name} is {before} in one version and {after} in the other")
    if (old.unit, old.wire_step) == (new.unit, new.wire_step):
        return None
    factor, zero = change
    offset, scale = zero / new.wire_step, factor * old.wire_step / new.wire_step

    def recast(value: Any) -> Any:
        if type(value) not in (int, Fraction):
            return value
        count = value * scale + offset
        # What was not an integer does not become one, so the rule still refuses it as an input.
        return count.numerator if count.denominator == 1 and type(value) is int else count

    return (lambda items: tuple(map(recast, items))) if new.is_list else recast
