"""Orders the items, and decides whether each runs before, during or after the list's walk."""

import heapq
from collections.abc import Iterable
from enum import Flag, auto
from typing import NamedTuple

from rulec.core.dataflow import names_bound, names_read
from rulec.core.expressions import ACCUMULATOR, Expression, names_in
from rulec.core.names import is_internal, written_name
from rulec.core.rule import RESULT, Computation, Fold, Item, Reduction, Tally, Walk
from rulec.core.tables import DefinitionSet
from rulec.front.context.scope import Scope
from rulec.front.syntax.faults import Abandoned, Fault
from rulec.report.finding import Span, say


class Phase(Flag):
    """What a value depends on, besides the inputs."""

    BEFORE = 0
    EACH = auto()  # an element
    AFTER = auto()  # a count, a sum or the fold's answer


class Schedule(NamedTuple):
    items: list[Item]  # any fold is last
    phases: dict[str, Phase]  # of every value that is in the core

    def computations(self, phase: Phase) -> tuple[Computation, ...]:
        computed = (item for item in self.items if not isinstance(item, Reduction))
        return tuple(item for item in computed if self.phases[names_bound(item)[0]] == phase)

    def walk(self) -> Walk:
        reductions = (item for item in self.items if isinstance(item, Reduction))
        return Walk(self.computations(Phase.EACH), tuple(reductions))


def schedule(scope: Scope, fold: Fold | None) -> Schedule:
    """Leaves out every item that has a fault or reads, however indirectly, one that has."""
    starts = {"input": Phase.BEFORE, "field": Phase.EACH, "fold": Phase.AFTER}
    phases = {
        name: starts[value.kind]
        for name, value in scope.values.items()
        if value.kind in starts and name not in scope.broken and (fold or value.kind != "fold")
    }
    sound = [item for item in scope.items.values() if scope.broken.isdisjoint(names_bound(item))]
    ordered = _in_order(sound, phases)
    if len(ordered) < len(sound) and not scope.findings.errors:
        _report_cycle(scope, sound, ordered)
    items = []
    for item, reads in ordered:
        with scope.defining(*names_bound(item)):
            phases.update(dict.fromkeys(names_bound(item), _phase(scope, item, reads, phases)))
            items.append(item)
    if fold:
        with scope.defining(fold.name):
            _check_fold(scope, fold, phases)
        if fold.name in scope.broken:
            return schedule(scope, None)
        items.append(fold)
    return Schedule(items, phases)


def _in_order(items: list[Item], given: Iterable[str]) -> list[tuple[Item, list[str]]]:
    """As written, except that an item waits for what it reads. Only the items of an applied rule,
    and their readers, can need to: a later table may join one of its sets.
    """
    bound = set(given)
    reads = [names_read(item) for item in items]
    missing = [set(names) - bound for names in reads]
    waiting: dict[str, list[int]] = {}
    for index, names in enumerate(missing):
        for name in names:
            waiting.setdefault(name, []).append(index)
    ready = [index for index, names in enumerate(missing) if not names]
    ordered = []
    while ready:
        index = heapq.heappop(ready)
        ordered.append((items[index], reads[index]))
        for name in names_bound(items[index]):
            for reader in waiting.pop(name, ()):
                missing[reader].remove(name)
                if not missing[reader]:
                    heapq.heappush(ready, reader)
    return ordered


def _report_cycle(scope: Scope, items: list[Item], ordered: list[tuple[Item, list[str]]]) -> None:
    written = scope.origin.table
    scheduled = {id(item) for item, _ in ordered}
    stuck = [item for item in items if id(item) not in scheduled]
    joined = (
        s for s in stuck if isinstance(s, DefinitionSet) and written(s.tables[0].name).applied_by
    )
    culprit = next((s for s in joined if not written(s.tables[-1].name).applied_by), stuck[0])
    label = say(
        "this reads a value that is computed from `{name}`",
        name=written_name(names_bound(culprit)[0]),
    )
    note = say("What an applied rule computes from a value runs after every table that defines it.")
    scope.findings.report(Fault("E012", _span_of(scope, culprit), label, note))


def _span_of(scope: Scope, item: Item) -> Span:
    if isinstance(item, DefinitionSet):
        return scope.spans.tables[item.tables[-1].name].name
    return scope.spans.values[item.name]


def _joined(names: Iterable[str], phases: dict[str, Phase]) -> Phase:
    phase = Phase.BEFORE
    for name in names:
        if name not in phases:
            raise Abandoned
        phase |= phases[name]
    return phase


def _phase(scope: Scope, item: Item, reads: list[str], phases: dict[str, Phase]) -> Phase:
    phase, span = _joined(reads, phases), _span_of(scope, item)
    if isinstance(item, Tally):
        if phase != Phase.EACH:
            label = say(
                "`{name}` is not a field, nor computed for each element",
                name=written_name(item.column),
            )
            raise Fault("E029", span, label)
        return Phase.AFTER
    if phase == Phase.EACH | Phase.AFTER:
        note = say("That would take two walks over the list, and a rule makes one.")
        label = say("this reads both an element's value and a result of the whole list")
        raise Fault("E031", span, label, note)
    answers = [name for name in names_bound(item) if _is_answered(scope, name)]
    if phase == Phase.EACH and answers:
        note = say("A call has one answer. Reduce the list with `count`, `sum` or `fold`.")
        raise Fault("E031", span, say("an output cannot differ from element to element"), note)
    if answers == [RESULT] and scope.file.folds and phase != Phase.AFTER:
        raise Fault("E021", span, say("only the `fold` may define the first output"))
    return phase


def _is_answered(scope: Scope, name: str) -> bool:
    if (
        is_internal(name)
        and (value := scope.values.get(written_name(name)))
        and name in value.items
    ):
        name = written_name(name)
    output = scope.outputs.get(name)
    return name == RESULT or (output is not None and output.core.value == name)


def _check_fold(scope: Scope, fold: Fold, phases: dict[str, Phase]) -> None:
    written = scope.file.folds[0]
    own_answer = say("this depends on the answer of the `fold` itself")
    if Phase.AFTER in _joined([fold.column], phases):
        raise Fault("E021", written.column.span, own_answer)
    for arm in fold.arms:
        if Phase.AFTER in _phase_of(phases, arm.value, arm.key):
            raise Fault("E021", scope.spans.arms[arm.case], own_answer)
    for ending in written.endings:
        phase = _phase_of(phases, fold.empty if ending.keyword.text == "empty" else fold.exhausted)
        if phase:
            no_element = say("there is no element to read here")
            raise Fault(
                "E021", ending.answer.span, own_answer if Phase.AFTER in phase else no_element
            )


def _phase_of(phases: dict[str, Phase], *parts: Expression | None) -> Phase:
    return _joined(
        (n for part in parts if part for n in names_in(part) if n != ACCUMULATOR), phases
    )
