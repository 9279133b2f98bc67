"""What changed at the boundary: the inputs and outputs, and calls that only one version accepts."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property

from rulec.compare.space.joint import Side
from rulec.compare.space.lists import Totals
from rulec.compare.space.report import DomainChange, Place, Undecided
from rulec.compare.version import Version, comparable, converted
from rulec.diagnostics.finding import Prose, say
from rulec.model.expressions import Absent, Order, Text
from rulec.model.rule import Input, Output, Range, Rule, Tally
from rulec.model.spelling import spell_type, spell_value
from rulec.model.tables import Bound, Bounds, Cell, Members
from rulec.model.types import Type
from rulec.prove.conditions import Accepts, Condition, Relates
from rulec.prove.space import Found, Space, Unknown

_OPPOSITE: dict[Order, Order] = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}


def interface_changes(old: Rule, new: Rule) -> Iterator[DomainChange]:
    """What a caller must now send or read differently."""
    lists = [rule.elements.name if rule.elements else "" for rule in (old, new)]
    for name in dict.fromkeys(filter(None, lists)) if lists[0] != lists[1] else ():
        yield _presence("list", name, added=name == lists[1])
    yield from _declared("input", old.inputs, new.inputs)
    yield from _declared("input", old.fields, new.fields) if all(lists) else ()
    yield from _declared("output", old.outputs, new.outputs)


def _declared(
    kind: str, olds: Sequence[Input | Output], news: Sequence[Input | Output]
) -> Iterator[DomainChange]:
    old, new = ({each.name: each.type for each in listed} for listed in (olds, news))
    for name in old | new:
        if name not in old or name not in new:
            yield _presence(kind, name, added=name in new)
        elif _on_the_wire(old[name]) != _on_the_wire(new[name]):
            before, after = spell_type(old[name]), spell_type(new[name])
            what = say("`{name}` was `{old}` and is now `{new}`", name=name, old=before, new=after)
            yield DomainChange("type", name, what)


def _on_the_wire(type_: Type) -> tuple[object, ...]:
    return type_.kind, type_.unit, type_.tax, type_.wire_step


def _presence(kind: str, name: str, added: bool) -> DomainChange:
    if kind == "output" and added:
        return DomainChange("output", name, say("the output `{name}` is new", name=name))
    if kind == "output":
        return DomainChange("output", name, say("the output `{name}` is gone", name=name))
    if added:
        what = say("the input `{name}` is new: every call must now give it", name=name)
    else:
        what = say("the input `{name}` is gone", name=name)
    return DomainChange("list" if kind == "list" else "input", name, what)


class Excess:
    """The calls that one version accepts and the other refuses, by the other's requirements."""

    def __init__(self, side: Side, own: Version, other: Version) -> None:
        self._side, self._own, self._other = side, own, other

    def of_inputs(self) -> Iterator[DomainChange | Undecided]:
        own, other = self._own.rule, self._other.rule
        for ours, theirs in ((own.inputs, other.inputs), (own.fields, other.fields)):
            limits = {given.name: given for given in theirs}
            for given in ours:
                if given.name in limits and comparable(given.type, limits[given.name].type):
                    for cell in self._beyond(given, limits[given.name]):
                        tested = f"{given.name} {cell.text}"
                        yield from self._find(
                            "range", given.name, Accepts(given.name, cell), tested
                        )
        types = {given.name: given.type for given in own.inputs}
        for rule in other.constraints:
            # A side that is missing, retyped or optional here is reported as that.
            if rule not in own.constraints and _same_unit(*map(types.get, (rule.left, rule.right))):
                broken = Relates(rule.left, _OPPOSITE[rule.op], rule.right)
                yield from self._find("constraint", rule.left, broken, " ".join(broken))

    def of_totals(self, totals: Totals) -> Iterator[DomainChange | Undecided]:
        for pair in totals.paired:
            ours, theirs = (total.own for total in (pair if self._side == "old" else pair[::-1]))
            if isinstance(ours, Tally) and isinstance(theirs, Tally):
                for cell in _outside(ours.range, theirs.range, ours.type):
                    tested = f"{ours.name} {cell.text}"
                    yield from self._find("list", ours.name, Accepts(ours.name, cell), tested)
        own, other = self._own.rule.elements, self._other.rule.elements
        if own and other and other.longest is not None:  # noqa: SIM102 - two questions
            if own.longest is None or own.longest > other.longest:
                lists = say("lists of more than {length} elements", length=other.longest)
                yield DomainChange("list", own.name, self._only_here(lists), self._side)

    def _beyond(self, ours: Input, theirs: Input) -> Iterator[Cell]:
        if ours.type.optional and not theirs.type.optional:
            yield Members("none", (Absent(),))
        if ours.type.kind == "enum":
            known = self._other.rule.enum_of(theirs.type).names
            if extra := [v for v in self._own.rule.enum_of(ours.type).names if v not in known]:
                yield Members(", ".join(extra), tuple(map(Text, extra)))
        if ours.range and theirs.range:
            low, high = (
                converted(end, theirs.type, ours.type)
                for end in (theirs.range.low, theirs.range.high)
            )
            assert isinstance(low, Fraction) and isinstance(high, Fraction)
            yield from _outside(ours.range, Range(low, high), ours.type)

    @cached_property
    def _space(self) -> Space:
        return Space(self._own.rule, self._own.verdicts)

    def _find(
        self, kind: str, name: str, condition: Condition, tested: str
    ) -> Iterator[DomainChange | Undecided]:
        answer = self._space.find([condition])
        calls = say("calls with `{test}`", test=tested)
        if isinstance(answer, Found):
            yield DomainChange(kind, name, self._only_here(calls), self._side, answer.call)
        elif isinstance(answer, Unknown):
            yield Undecided(Place(), say("only one version may accept {calls}", calls=calls))

    def _only_here(self, calls: Prose) -> Prose:
        if self._side == "old":
            return say("no longer accepted: {calls}", calls=calls)
        return say("newly accepted: {calls}", calls=calls)


def _same_unit(one: Type | None, other: Type | None) -> bool:
    if one is None or other is None or one.optional or other.optional:
        return False
    return one.is_ordered and (one.kind, one.unit) == (other.kind, other.unit)


def _outside(ours: Range, theirs: Range, type_: Type) -> Iterator[Cell]:
    if ours.low < theirs.low:
        yield Bounds(f"<{spell_value(theirs.low, type_)}", (Bound("<", theirs.low),))
    if ours.high > theirs.high:
        yield Bounds(f">{spell_value(theirs.high, type_)}", (Bound(">", theirs.high),))
