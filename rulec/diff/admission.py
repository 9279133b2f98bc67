"""Finds the changed inputs and outputs, and the calls that only one version accepts."""

from collections.abc import Iterator
from functools import cached_property

from rulec.core.expressions import OPPOSITE, Absent, Text
from rulec.core.rule import Input, Range, Rule, Tally
from rulec.core.spelling import spell_value
from rulec.core.tables import Bound, Bounds, Cell, Members
from rulec.core.types import Type
from rulec.diff.lists import Totals
from rulec.diff.product import Side
from rulec.diff.report import DomainChange, Scope, Undecided
from rulec.origin.written import WrittenRule
from rulec.prove import Accepts, Condition, Found, Relates, Space, Unknown
from rulec.report.finding import Prose, say
from rulec.solve import Budget
from rulec.versions.interface import differences, interface_of
from rulec.versions.version import Version, comparable, conversion


def interface_changes(old: WrittenRule, new: WrittenRule) -> Iterator[DomainChange]:
    """What a caller sends or reads differently. A machine's `carry` is listed with the machine."""
    for kind, name, what, *_ in differences(interface_of(old), interface_of(new)):
        if kind != "carry":
            yield DomainChange("type" if kind == "tax" else kind, name, what)


class Excess:
    """The calls that one version accepts and the other refuses, by the other's requirements."""

    def __init__(self, side: Side, own: Version, other: Version, budget: Budget) -> None:
        self._side, self._own, self._other, self._budget = side, own, other, budget

    def of_inputs(self) -> Iterator[DomainChange | Undecided]:
        own, other = self._own.rule, self._other.rule
        for ours, theirs in ((own.inputs, other.inputs), (own.fields, other.fields)):
            limits = {given.name: given for given in theirs}
            for given in ours:
                if given.name in limits and comparable(given.type, limits[given.name].type):
                    for text, cell in self._beyond(given, limits[given.name]):
                        tested = f"{given.name} {text}"
                        yield from self._find(
                            "range", given.name, Accepts(given.name, cell), tested
                        )
        types = {given.name: given.type for given in own.inputs}
        for rule in other.constraints:
            # A side that is missing, retyped or optional here is reported as that.
            if rule not in own.constraints and _same_unit(*map(types.get, (rule.left, rule.right))):
                broken = Relates(rule.left, OPPOSITE[rule.op], rule.right)
                yield from self._find("constraint", rule.left, broken, " ".join(broken))

    def of_totals(self, totals: Totals) -> Iterator[DomainChange | Undecided]:
        for pair in totals.paired:
            ours, theirs = (total.own for total in (pair if self._side == "old" else pair[::-1]))
            if isinstance(ours, Tally) and isinstance(theirs, Tally):
                for text, cell in _outside(ours.range, theirs.range, ours.type):
                    tested = f"{ours.name} {text}"
                    yield from self._find("list", ours.name, Accepts(ours.name, cell), tested)
        own, longest = self._own.rule.elements, self._other.rule.longest_list()
        if own and longest is not None:  # noqa: SIM102 - two questions
            if (ours_at_most := self._own.rule.longest_list()) is None or ours_at_most > longest:
                lists = say("lists of more than {length} elements", length=longest)
                yield DomainChange("list", own.name, self._only_here(lists), self._side)

    def _beyond(self, ours: Input, theirs: Input) -> Iterator[tuple[str, Cell]]:
        if ours.type.optional and not theirs.type.optional:
            yield "none", Members((Absent(),))
        if ours.type.kind == "enum":
            known = self._other.rule.enum_of(theirs.type).names
            if extra := [v for v in self._own.rule.enum_of(ours.type).names if v not in known]:
                yield ", ".join(extra), Members(tuple(map(Text, extra)))
        if ours.range and theirs.range:
            factor, offset = conversion(theirs.type, ours.type)
            low, high = (end * factor + offset for end in (theirs.range.low, theirs.range.high))
            yield from _outside(ours.range, Range(low, high), ours.type)

    @cached_property
    def _space(self) -> Space:
        rule: Rule = self._own.rule
        if rule.elements is None:  # then nothing that it computes bears on what it accepts
            rule = Rule(rule.name, rule.enums, rule.inputs, rule.constraints)
        return Space(rule, self._own.verdicts, self._budget)

    def _find(
        self, kind: str, name: str, condition: Condition, tested: str
    ) -> Iterator[DomainChange | Undecided]:
        answer = self._space.find([condition])
        calls = say("calls with `{test}`", test=tested)
        if isinstance(answer, Found):
            yield DomainChange(kind, name, self._only_here(calls), self._side, answer.call)
        elif isinstance(answer, Unknown):
            why = say("only one version may accept {calls}", calls=calls)
            yield Undecided(Scope(), why, answer.over_budget)

    def _only_here(self, calls: Prose) -> Prose:
        if self._side == "old":
            return say("no longer accepted: {calls}", calls=calls)
        return say("newly accepted: {calls}", calls=calls)


def _same_unit(one: Type | None, other: Type | None) -> bool:
    if one is None or other is None or one.optional or other.optional:
        return False
    return one.is_ordered and (one.kind, one.unit) == (other.kind, other.unit)


def _outside(ours: Range, theirs: Range, type_: Type) -> Iterator[tuple[str, Cell]]:
    if ours.low < theirs.low:
        yield f"<{spell_value(theirs.low, type_)}", Bounds((Bound("<", theirs.low),))
    if ours.high > theirs.high:
        yield f">{spell_value(theirs.high, type_)}", Bounds((Bound(">", theirs.high),))
