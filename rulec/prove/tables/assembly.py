"""Puts together a call that gives a set's columns values in a region, mostly without a search.

Columns that share no input are independent. A plain input takes a value straight from the region.
Each other group of columns is searched once for each of its own regions, which many rows share.
The evaluator replays each such part, and the other parts cannot change what it saw.
"""

from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from rulec import intsets
from rulec.core.rule import Spread, Sum
from rulec.evaluate.wire import call_object, wire_value
from rulec.intsets import Box, IntSet
from rulec.prove.answers import Found, Impossible
from rulec.prove.encoding.numbering import joined
from rulec.prove.evidence import WireCall
from rulec.prove.tables.rows import Subject
from rulec.solve import Question, Unknown


class _Group(NamedTuple):
    columns: tuple[str, ...]
    sources: frozenset[str]  # the names that they depend on, or that a refusal ties to those


class Assembler:
    def __init__(self, subject: Subject) -> None:
        self._subject, self._rule = subject, subject.space.rule
        self._plain: list[tuple[str, IntSet]] = []
        self._groups: list[_Group] = []
        given = {each.name for each in (*self._rule.inputs, *self._rule.fields)}
        groups = list(self._independent_groups())
        # The list of a set that runs for each element, if its first element can be put together.
        tied = {name for group in groups for name in group.sources}
        self._loose = [x for x in self._rule.lists if x.name in subject.scope.lists - tied]
        for group in groups:
            if len(group.sources) == 1 and group.sources <= given:
                self._plain += ((name, subject.choice.domains[name]) for name in group.columns)
            else:
                self._groups.append(group)
        self._value, self._part = lru_cache(4096)(self._nearest_zero), cache(self._search)

    @property
    def reads_inputs_alone(self) -> bool:
        return not self._groups

    def may_be_refused(self, call: WireCall) -> bool:
        """The parts of a call can clash only in a walk over a list."""
        if any(len(call[each.name]) > 1 for each in self._rule.lists):
            return True
        return not self._admits_short_lists

    @cached_property
    def _admits_short_lists(self) -> bool:
        rule, extents = self._rule, self._subject.space.words.extents
        has_spread = any(isinstance(item, Spread) for item in rule.items())
        if has_spread or (rule.lists and rule.guards()):
            return False
        for tally in rule.tallies():
            low, high = extents[tally.column][:2] if isinstance(tally, Sum) else (0, 1)
            if tally.range.low > min(low, 0) or tally.range.high < max(high, 0):
                return False
        return True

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
        for listed in self._loose:
            first = {field.name: call.pop(field.name) for field in listed.fields}
            call[listed.name] = [first, *call[listed.name][1:]]
        return unknown or call

    @cached_property
    def _base(self) -> WireCall | Impossible | Unknown:
        """Some admitted call."""
        rule = self._rule
        if rule.constraints or rule.conditions() or rule.guards() or rule.lists:
            return self._search(None, ())
        numbering = self._subject.space.system.numbering
        return {i.name: self._value(i.name, numbering(i.name).present) for i in self._rule.inputs}

    def _independent_groups(self) -> Iterator[_Group]:
        rule, columns = self._rule, self._subject.choice.domains
        flow = self._subject.space.words.dataflow
        ties = [flow.upstream([name]) for name in columns]
        ties += self._subject.space.words.tied
        for listed in rule.lists:
            # What reads the result of a walk depends on the whole list.
            results = {each.name for each in rule.reductions(listed.name)}
            fields = {field.name for field in listed.fields}
            is_own = listed.name in self._subject.scope.lists
            if not is_own or any(not results.isdisjoint(names) for names in ties):
                ties.append({listed.name, *fields, *results})
        for names in joined(ties):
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
        answer = subject.space.ask_at(subject.scope, Question(region), is_whole=True)
        if not isinstance(answer, Found):
            return answer
        if not answer.outcome.failures:
            subject.space.calls_by_row |= dict.fromkeys(answer.outcome.trace, answer.call)
        seen = subject.space.system.only(subject.columns_of(answer))
        if not all(intsets.intersect(seen.get(name, ()), runs) for name, runs in region.items()):
            return Unknown()
        call = call_object(self._rule, answer.call)
        for listed in self._loose:
            call |= call[listed.name][0]
        return {name: call[name] for name in call if not group or name in group.sources}
