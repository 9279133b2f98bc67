"""What a rule's callers depend on, as data, and how that differs between two versions.

`diff` lists every difference, and `publish` refuses the breaking ones. Ranges and constraints are
left out: a call outside them is refused and never misread, and only the prover can compare them.
The publishing manifest stores an Interface, so its JSON form must stay readable by later releases.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from rulec.core.projections import Filter, Projection, Sent
from rulec.core.rule import AnyOutput, EachOutput, Input
from rulec.core.spelling import spell_decimal, spell_type, spell_value
from rulec.core.tables import Anything, Bounds, Cell, Members, Prefixes
from rulec.core.types import Type
from rulec.core.units import factors_of
from rulec.descriptors import DESCRIPTORS
from rulec.origin.written import Origin, WrittenEnum, WrittenRule
from rulec.report.finding import Prose, say
from rulec.targets import TARGETS

Kind: TypeAlias = Literal[
    "input", "output", "list", "type", "tax", "unit", "optional", "order", "alias", "enum", "from",
    "carry",
]  # fmt: skip
_Aliases: TypeAlias = tuple[tuple[str, str], ...]
"""Each name with its alias. Not a mapping, whose order a JSON formatter may change."""

_NUMBERING_ENUMS = tuple(t for t in TARGETS if DESCRIPTORS[t].numbers_enums)
_SHARING_ENUMS = tuple(t for t in TARGETS if DESCRIPTORS[t].shared_module)
_WIRING_MODULES = tuple(t for t in TARGETS if DESCRIPTORS[t].callers_wire_modules)
_WRAPPING_OPTIONALS = tuple(t for t in TARGETS if DESCRIPTORS[t].wraps_optionals)


class _Data(Struct, frozen=True, omit_defaults=True):
    """Left out of the JSON where it has its default."""


class From(_Data, frozen=True):
    """How an input is read from a message. The contract decides all but `text`."""

    text: str  # what follows `from`, in one spelling
    keys: tuple[tuple[str, ...], ...]  # for each step of the path, and then for a `where`
    absent_within: int = 0
    defaults: tuple[Sent, Sent] = (None, None)  # of the field, and of the one that `where` tests
    words: tuple[tuple[str | int, str], ...] = ()  # what is sent for each enum value
    quotes_integers: bool = False
    checks: tuple[str, ...] = ()  # the JSON types that a `where` insists on


class Port(_Data, frozen=True):
    """An input, a field of a list's elements, or an output."""

    name: str
    alias: str
    type: str  # as written, without a `?`
    optional: bool = False
    source: From | None = None
    over: str = ""  # the list for each of whose elements an output has an item


class List(_Data, frozen=True):
    port: Port
    fields: tuple[Port, ...]


class Enum(_Data, frozen=True):
    alias: str
    values: _Aliases
    shared: str = ""  # the aliases of the file that shares it and of the enum there, as `a.b`
    is_ordered: bool = False
    has_labels: bool = False


class Interface(_Data, frozen=True):
    name: str
    alias: str
    version: str = ""
    inputs: tuple[Port, ...] = ()
    elements: Port | None = None  # the first list
    fields: tuple[Port, ...] = ()
    outputs: tuple[Port, ...] = ()
    enums: dict[str, Enum] = {}  # those that a port has
    messages: _Aliases = ()  # the shapes that are read
    carry: str = ""  # a machine's
    # The size of each declared unit that a port has, unless it is a base.
    units: dict[str, str] = {}
    other_lists: tuple[List, ...] = ()

    @property
    def lists(self) -> tuple[List, ...]:
        return (List(self.elements, self.fields), *self.other_lists) if self.elements else ()


class Difference(NamedTuple):
    kind: Kind
    name: str
    what: Prose
    remedy: Prose | None = None  # what callers must do; None if they go on working unchanged
    targets: Sequence[str] = TARGETS  # those whose callers must


def interface_of(rule: WrittenRule) -> Interface:
    def ports(declared: Sequence[Input | AnyOutput]) -> tuple[Port, ...]:
        return tuple(_port(port, rule.origin.aliases[port.name]) for port in declared)

    aliases, machine = rule.origin.list_aliases, rule.machine
    lists = [List(Port(it.name, aliases[it.name], "list"), ports(it.fields)) for it in rule.lists]
    types = [port.type for each in (rule.inputs, rule.fields, rule.outputs) for port in each]
    exposed = {type_.enum for type_ in types}
    measures = {name for type_ in types for name in factors_of(type_.unit)}
    return Interface(
        rule.name,
        rule.origin.alias,
        rule.origin.version,
        ports(rule.inputs),
        lists[0].port if lists else None,
        lists[0].fields if lists else (),
        ports(rule.outputs),
        {
            enum.name: _exposed(enum, rule.origin)
            for enum in rule.origin.enums.values()
            if enum.name in exposed
        },
        tuple((shape.name, shape.alias) for shape in rule.origin.shapes),
        f"{machine.carry_in} -> {machine.carry_out}" if machine else "",
        {
            name: spell_decimal(unit.size) + unit.base
            for name, unit in rule.origin.units.items()
            if name in measures and name != unit.base
        },
        tuple(lists[1:]),
    )


def _exposed(enum: WrittenEnum, origin: Origin) -> Enum:
    shared = ""
    if enum.shared:
        file, name = origin.shared[enum.shared[0]], enum.shared[1]
        shared = f"{file.alias}.{next(each.alias for each in file.enums if each.name == name)}"
    values = tuple((value.name, value.alias) for value in enum.values)
    return Enum(enum.alias, values, shared, enum.is_ordered, any(it.label for it in enum.values))


def _port(port: Input | AnyOutput, alias: str) -> Port:
    how = port.projection if isinstance(port, Input) else None
    is_default = port.type.step == 1 and port.type.kind != "rate"
    type_ = spell_type(
        replace(port.type, optional=False, step=None if is_default else port.type.step)
    )
    over = port.over if isinstance(port, EachOutput) else ""
    return Port(port.name, alias, type_, port.type.optional, _from(how) if how else None, over)


def _from(how: Projection) -> From:
    path = ".".join([how.shape, *(keys[0] for keys in how.path)])
    text = path if how.form == "field" else f"{how.form} {path}"
    where = how.where or Filter((), Anything())
    return From(
        f"{text} where {where.keys[0]} {_test(where.cell)}" if how.where else text,
        (*how.path, where.keys) if how.where else how.path,
        how.absent_within,
        (how.default, where.default),
        tuple(sorted({*how.words, *where.names}, key=repr)),
        how.quotes_integers,
        (*sorted(where.kinds), *["in an object"] * where.needs_object),
    )


def _test(cell: Cell) -> str:
    match cell:
        case Anything():
            return "-"
        case Members(members, negated):
            words = sorted({spell_value(member.value, Type("string")) for member in members})
            return f"{'not:' if negated else '='} {', '.join(words)}"
        case Bounds(bounds):
            return " ".join(sorted(f"{b.op}{spell_decimal(b.value)}" for b in bounds)[::-1])
        case Prefixes(prefixes):
            return "starts_with " + ", ".join(f'"{prefix}"' for prefix in sorted(prefixes))


def differences(old: Interface, new: Interface) -> Iterator[Difference]:
    """Ports and enum values are matched by name, as the wire format has them."""
    yield from _alias(new.name, old.alias, new.alias)
    lists = _paired_lists(old.lists, new.lists)
    yield from _ports("list", *([it.port for it in each.lists] for each in (old, new)))
    yield from _ports("input", old.inputs, new.inputs)
    for one, other in lists:
        yield from _ports("input", one.fields, other.fields)
    renamed = {one.port.name: other.port.name for one, other in lists}
    yield from _ports("output", old.outputs, new.outputs)
    enums: dict[tuple[str, str], None] = {}
    for kind, olds, news in (
        ("input", old.inputs, new.inputs),
        *(("input", one.fields, other.fields) for one, other in lists),
        ("output", old.outputs, new.outputs),
    ):
        for before, after in _paired(olds, news):
            was, now = (port.type.removesuffix("[]") for port in (before, after))
            are_alike = (was == before.type) == (now == after.type)
            if are_alike and was in old.enums and now in new.enums:
                enums[was, now] = None
            else:
                yield from _type(before, after)
            if are_alike and renamed.get(before.over, before.over) != after.over:
                yield _realigned(after)
            yield from _optional(before, after, is_output=kind == "output")
            yield from _source(before, after, had_messages=bool(old.messages))
    for was, now in enums:
        yield from _enum(now, old.enums[was], new.enums[now])
    for name, size in new.units.items():
        if old.units.get(name, size) != size:
            remedy = say("count `{name}` as `{size}`", name=name, size=size)
            yield Difference("unit", name, _was(name, old.units[name], size), remedy)
    yield from _named(old.messages, new.messages)
    if old.carry and old.carry != new.carry:
        what = _was("carry", old.carry, new.carry or "-")
        yield Difference("carry", "carry", what, say("carry the state as the rule now does"))


def _paired(olds: Sequence[Port], news: Sequence[Port]) -> list[tuple[Port, Port]]:
    by_name = {port.name: port for port in news}
    return [(port, by_name[port.name]) for port in olds if port.name in by_name]


def _paired_lists(olds: Sequence[List], news: Sequence[List]) -> list[tuple[List, List]]:
    """By name. If each version has only one, a new name hides no change to its fields."""
    if len(olds) == len(news) == 1:
        return [(olds[0], news[0])]
    return [(one, other) for one in olds for other in news if one.port.name == other.port.name]


def _realigned(port: Port) -> Difference:
    name = port.name
    what = say("`{name}` no longer has an item for each element of a list", name=name)
    if port.over:
        what = say(
            "`{name}` now has an item for each element of `{list}`", name=name, list=port.over
        )
    return Difference("type", name, what, say("match its items with the right elements"))


def _ports(kind: Kind, olds: Sequence[Port], news: Sequence[Port]) -> Iterator[Difference]:
    before, after = ([port.name for port in ports] for ports in (olds, news))
    for name in (name for name in before if name not in after):
        if kind == "output":
            what, remedy = say("the output `{name}` is gone", name=name), say("stop reading it")
        else:
            what, remedy = say("the input `{name}` is gone", name=name), say("stop passing it")
        yield Difference(kind, name, what, remedy)
    for name in (name for name in after if name not in before):
        if kind == "output":
            what = say("the output `{name}` is new", name=name)
            remedy = say("expect one more value in the answer")
        else:
            what = say("the input `{name}` is new: every call must now give it", name=name)
            remedy = say("pass it")
        yield Difference(kind, name, what, remedy)
    yield from _named(*(tuple((p.name, p.alias) for p in ports) for ports in (olds, news)))


def _named(olds: _Aliases, news: _Aliases) -> Iterator[Difference]:
    """The order and the aliases of the names that both have."""
    old, new = dict(olds), dict(news)
    before, after = [name for name in old if name in new], [name for name in new if name in old]
    if before != after:
        moved = next(now for was, now in zip(before, after, strict=True) if was != now)
        what = say("the order `{old}` is now `{new}`", old=", ".join(old), new=", ".join(new))
        yield Difference("order", moved, what, say("follow the new order"))
    for name in before:
        yield from _alias(name, old[name], new[name])


def _alias(name: str, old: str, new: str) -> Iterator[Difference]:
    if old != new:
        what = say(
            "the alias of `{name}` was `{old}` and is now `{new}`", name=name, old=old, new=new
        )
        yield Difference("alias", name, what, say("write `{new}` for `{old}`", old=old, new=new))


def _was(name: str, old: str, new: str) -> Prose:
    return say("`{name}` was `{old}` and is now `{new}`", name=name, old=old, new=new)


def _type(old: Port, new: Port) -> Iterator[Difference]:
    if old.type != new.type:
        taxes = {tuple(re.findall(r"\b(?:in|ex)cl_tax\b", port.type)) for port in (old, new)}
        remedy = say("send or read `{name}` as `{type}`", name=new.name, type=new.type)
        what = _was(new.name, old.type, new.type)
        yield Difference("tax" if len(taxes) > 1 else "type", new.name, what, remedy)


def _optional(old: Port, new: Port, is_output: bool) -> Iterator[Difference]:
    if old.optional != new.optional:
        before, after = (port.type + "?" * port.optional for port in (old, new))
        remedy = say("send or read `{name}` as `{type}`", name=new.name, type=after)
        targets = TARGETS if new.optional == is_output else _WRAPPING_OPTIONALS
        yield Difference("optional", new.name, _was(new.name, before, after), remedy, targets)


def _enum(name: str, old: Enum, new: Enum) -> Iterator[Difference]:
    yield from _alias(name, old.alias, new.alias)
    yield from _named(old.values, new.values)
    if old.shared != new.shared:
        what = say("`{enum}` is no longer shared", enum=name)
        if new.shared:
            what = say("`{enum}` is now the shared `{type}`", enum=name, type=new.shared)
        remedy = say("take the type from the module that now declares it")
        yield Difference(
            "enum", name, what, remedy, _SHARING_ENUMS if old.shared else _WIRING_MODULES
        )
    if old.is_ordered > new.is_ordered:
        what = say("`{enum}` is no longer ordered", enum=name)
        yield Difference("enum", name, what, say("stop comparing its values"))
    if old.has_labels > new.has_labels:
        what = say("`{enum}` no longer has display names", enum=name)
        yield Difference("enum", name, what, say("stop asking for them"))
    before, after = dict(old.values), dict(new.values)
    for value in before:
        if value not in after:
            what = say("`{enum}` has lost the value `{value}`", enum=name, value=value)
            yield Difference("enum", name, what, say("stop using it"))
    later: set[str] = set()  # the identifiers of the old values that come after this one
    added = []
    for value, alias in reversed(new.values):
        identifier = alias.replace("_", "").casefold()
        if value in before:
            later.add(identifier)
            continue
        what = say("`{enum}` has the new value `{value}`", enum=name, value=value)
        remedy = say("allow for the values after it being renumbered, or else declare it last")
        # Of two aliases that a language spells alike, the first keeps the plain identifier.
        targets = TARGETS if identifier in later else _NUMBERING_ENUMS
        added.append(Difference("enum", name, what, remedy if later else None, targets))
    yield from reversed(added)


def _source(old: Port, new: Port, had_messages: bool) -> Iterator[Difference]:
    name, before, after = new.name, old.source, new.source
    if before == after:
        return
    remedy = say("check that what they pass gives `{name}` the value that they mean", name=name)
    if before and after and before.text == after.text:
        what = say(
            "`{name}` is read differently from `{source}`: other keys, defaults, words or types",
            name=name,
            source=after.text,
        )
        yield Difference("from", name, what, remedy if _misreads(old, before, after) else None)
    else:
        was, now = (f"from {each.text}" if each else "-" for each in (before, after))
        yield Difference("from", name, _was(name, was, now), remedy if had_messages else None)


def _misreads(port: Port, old: From, new: From) -> bool:
    """Whether a message that gave the input a value may now be taken another way."""
    return (
        any(was != now[: len(was)] for was, now in zip(old.keys, new.keys, strict=True))
        or old.defaults != new.defaults
        or (port.optional and old.absent_within != new.absent_within)
        or not set(old.words) <= set(new.words)
        or old.quotes_integers > new.quotes_integers
    )
