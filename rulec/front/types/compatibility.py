"""Reads written types, and says which types go together."""

from typing import cast

from msgspec.structs import replace

from rulec.core.spelling import spell_type
from rulec.core.types import Kind, Type
from rulec.core.units import KINDS_WITH_UNITS, UNITS
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault, listed, nearest
from rulec.front.types.literals import RATE, amount, positive
from rulec.front.types.scope import Scope
from rulec.report.finding import Prose, Span, say


def resolve_type(scope: Scope, written: tree.Type) -> Type:
    return replace(_base_type(scope, written), optional=written.optional)


def _base_type(scope: Scope, written: tree.Type) -> Type:
    base = written.base.text
    enum = scope.names.meaning(written.base)
    if base in KINDS_WITH_UNITS and not enum:
        return _quantity(written)
    if base == "rate" and not written.unit:
        step = positive(written.step, amount(written.step, RATE)) if written.step else None
        return Type("rate", step=step)
    if base == "rate":
        raise Fault("E103", written.span, say("A step is written as in `rate[step 0.1%]`."))
    if written.unit or written.step:
        raise Fault("E103", written.span, say("`{type}` takes no brackets", type=base))
    return Type("enum", enum=enum.name) if enum else Type(cast(Kind, base))


def _quantity(written: tree.Type) -> Type:
    kind = written.base.text
    if kind == "money" and not (written.unit or written.step):
        return Type("money", "円")
    unit = UNITS.get(written.unit.text) if written.unit else None
    if unit is None or unit.kind != kind:
        known = [name for name, other in UNITS.items() if other.kind == kind]
        close = nearest(written.unit.text, known) if written.unit else ()
        label = say("`{kind}` needs one of its units in brackets", kind=kind)
        note = say("Its units are {units}.", units=listed(known))
        raise Fault("E103", (written.unit or written).span, label, *(close or (note,)))
    if written.tax is None:
        return Type(unit.kind, unit.name)
    if kind != "money" or written.tax.text not in ("incl_tax", "excl_tax"):
        label = say("only money takes a flag, and it is `incl_tax` or `excl_tax`")
        raise Fault("E103", written.tax.span, label)
    return Type("money", unit.name, "incl_tax" if written.tax.text == "incl_tax" else "excl_tax")


def alike(a: Type, b: Type) -> bool:
    """Equal, but for the steps of rates and a tax flag that only one of them has."""
    return a.optional == b.optional and fits(a, b)


def fits(value: Type, wanted: Type) -> bool:
    """As `alike`, except that an optional type also takes a value that is always present."""
    return (
        (value.kind, value.unit, value.enum) == (wanted.kind, wanted.unit, wanted.enum)
        and (value.tax == wanted.tax or not value.tax or not wanted.tax)
        and (wanted.optional or not value.optional)
    )


def flagged(type_: Type, other: Type) -> Type:
    """The type, with the other's tax flag if it has none of its own."""
    return replace(type_, tax=type_.tax or other.tax)


def check_fits(value: Type, wanted: Type, span: Span) -> None:
    if not fits(value, wanted):
        raise mismatch(value, wanted, span)


def mismatch(found: Type, wanted: Type, span: Span) -> Fault:
    label = say(
        "expected `{wanted}`, found `{found}`", wanted=spell_type(wanted), found=spell_type(found)
    )
    return Fault("E103", span, label, *why_unlike(found, wanted))


def why_unlike(a: Type, b: Type) -> tuple[Prose, ...]:
    if a.kind != b.kind:
        return ()
    if a.unit != b.unit and UNITS[a.unit].base != UNITS[b.unit].base:
        return (say("One currency is never converted into another."),)
    if a.tax and b.tax and a.tax != b.tax:
        return (say("One amount includes tax and the other does not."),)
    if a.unit != b.unit and (a.kind == "temperature" or a.optional or b.optional):
        return (say("Nothing is converted here. Use one unit for both."),)
    if a.unit != b.unit:
        return (say("Nothing is converted here. A `define` converts into the unit of its type."),)
    if a.optional != b.optional:
        return (say("An optional value may be absent. Decide that case in a table, with `none`."),)
    return ()
