"""Says which types go together."""

from msgspec.structs import replace

from rulec.core.spelling import spell_type
from rulec.core.types import Type
from rulec.core.units import UNITS
from rulec.front.syntax.faults import Fault
from rulec.report.finding import Prose, Span, say


def alike(a: Type, b: Type) -> bool:
    """Equal, but for steps and a tax flag that only one of them has."""
    return a.optional == b.optional and fits(a, b)


def fits(value: Type, wanted: Type) -> bool:
    """As `alike`, except that an optional type also takes a value that is always present."""
    return (
        (value.kind, value.unit, value.enum) == (wanted.kind, wanted.unit, wanted.enum)
        and (value.width, value.is_list) == (wanted.width, wanted.is_list)
        and not flags_clash(value, wanted)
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
    if a.is_list != b.is_list:
        return (say("Only a table under `policy collect`, or an output, has a list's type."),)
    if a.kind != b.kind:
        return ()
    ours, theirs = UNITS.get(a.unit), UNITS.get(b.unit)
    if ours and theirs and ours.base != theirs.base:
        return (say("One currency is never converted into another."),)
    if flags_clash(a, b):
        return (
            say("One amount includes tax and the other does not."),
            say("`incl_tax(…)` or `excl_tax(…)` around a formula states what it gives."),
        )
    if a.optional != b.optional:
        return (may_be_absent(),)
    if a.unit != b.unit and a.optional:
        return (say("An optional value is not converted. Use one unit for both."),)
    return ()


def flags_clash(a: Type, b: Type) -> bool:
    return bool(a.tax and b.tax and a.tax != b.tax)


def may_be_absent() -> Prose:
    return say(
        "An optional value may be absent. Compute with it in a table's row whose own cell on it"
        " rejects `none`, such as `not: none`."
    )
