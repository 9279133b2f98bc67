"""Puts together a call that gives a set's columns values in a region, mostly without a search.

Columns that share no input are independent. A plain input takes a value straight from the region.
Each other group of columns is searched once for each of its own regions, which many rows share.
The evaluator replays each such part, and the other parts cannot change what it saw.
"""

from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from rulec import intsets
from rulec.core.rule import Sum
from rulec.evaluate.wire import call_object, wire_value
from rulec.intsets import Box, IntSet
from rulec.prove.evidence import WireCall
from rulec.prove.space import Found, Impossible
from rulec.prove.tables.rows import Subject
from rulec.solve import Question, Unknown


class _Group(NamedTuple):
    columns: tuple[str, ...]
    sources: frozenset[str]  # the names that they depend on, or that a constraint ties to those


class Assembler:
    def __init__(self, subject: Subject) -> None:
        self._subject, self._rule = subject, subject.space.rule
        self._plain: list[tuple[str, IntSet]] = []
        self._groups: list[_Group] = []
        given = {each.name for each in (*self._rule.inputs, *self._rule.fields)}
        for group in self._independent_groups():
            if len(group.sources) == 1 and group.sources <= given:
                self._plain += ((name, subject.choice.domains[name]) for name in group.columns)
            else:
                self._groups.append(group)
        self._value, self._part = lru_cache(4096)(self._nearest_zero), cache(self._search)

    @property
    def reads_inputs_alone(self) -> bool:
        return not self._groups

    def may_be_refused(self, call: WireCall) -> bool:
        """The parts of a call can clash only in a count or a sum, or in a fold of a long list."""
        if not (listed := self._rule.elements):
            return False
        return len(call[listed.name]) > 1 or not self._admits_short_lists

    @cached_property
    def _admits_short_lists(self) -> bool:
        extents = self._subject.space.words.extents
        return all(
            tally.range.low == 0
            and tally.range.high >= (extents[tally.column].high if isinstance(tally, Sum) else 1)
            for tally in self._rule.tallies()
        )

    def within(self, region: Box) -> WireCall | Impossible | Unknown:
        """A column that the region leaves out may have any value."""
        base = self._base
        if not isinstance(base, dict):
            return base
        call, unknown, domains = base.copy(), None, self._subject.choice.domains
        for name, whole in self._plain:
            call[name] = self._value(name, region.get(name, whole))
        for group in self._groups:
            part = self._part(group, tuple(region.get(n, domains[n]) for n in group.columns))
            if isinstance(part, Impossible):
                return part
            if isinstance(part, Unknown):
                unknown = part
            else:
                call |= part
        if self._subject.per_element and (listed := self._rule.elements):
            first = {field.name: call.pop(field.name) for field in self._rule.fields}
            call[listed.name] = [first, *call[listed.name][1:]]
        return unknown or call

    @cached_property
    def _base(self) -> WireCall | Impossible | Unknown:
        """Some admitted call."""
        if self._rule.constraints or self._rule.conditions() or self._rule.elements:
            return self._search(None, ())
        numbering = self._subject.space.system.numbering
        return {i.name: self._value(i.name, numbering(i.name).present) for i in self._rule.inputs}

    def _independent_groups(self) -> Iterator[_Group]:
        rule, columns = self._rule, self._subject.choice.domains
        flow = self._subject.space.words.dataflow
        ties = [flow.upstream([name]) for name in columns]
        ties += ({each.left, each.right} for each in rule.constraints)
        ties += (flow.upstream([each.name]) for each in rule.conditions())
        if rule.elements and not self._subject.per_element:
            ties.append({rule.elements.name, *(n.name for n in (*rule.fields, *rule.reductions()))})
        merged: list[set[str]] = []
        for names in ties:
            joined = names.union(*(other for other in merged if not other.isdisjoint(names)))
            merged = [*(other for other in merged if other.isdisjoint(names)), joined]
        for names in merged:
            if own := tuple(name for name in columns if name in names):
                yield _Group(own, frozenset(names))

    def _nearest_zero(self, name: str, runs: IntSet) -> Any:
        space = self._subject.space
        value = space.system.numbering(name).value(intsets.nearest(runs, 0))
        return wire_value(value, space.words.types[name])

    def _search(
        self, group: _Group | None, sets: tuple[IntSet, ...]
    ) -> WireCall | Impossible | Unknown:
        """What a group takes from a call, or with None all of some admitted call.

        For a set that runs for each element, the first element's fields are among the inputs.
        """
        subject = self._subject
        region = dict(zip(group.columns if group else (), sets, strict=True))
        answer = subject.space.ask(Question(region), subject.per_element)
        if not isinstance(answer, Found):
            return answer
        seen = subject.space.system.only(subject.columns_of(answer))
        if not all(intsets.intersect(seen.get(name, ()), runs) for name, runs in region.items()):
            return Unknown()
        call = call_object(self._rule, answer.call)
        if subject.per_element and self._rule.elements:
            call |= call[self._rule.elements.name][0]
        return {name: call[name] for name in call if not group or name in group.sources}
