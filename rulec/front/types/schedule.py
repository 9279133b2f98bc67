"""Orders the items, and decides for each whether it runs once, or in which walk over which list."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rulec.core.dataflow import Dataflow, names_bound, names_read
from rulec.core.expressions import ACCUMULATOR, Expression, names_in
from rulec.core.names import written_name
from rulec.core.rule import (
    RESULT,
    Computation,
    Definition,
    Elements,
    Extreme,
    Fold,
    Item,
    Reduction,
    Spread,
    Walk,
)
from rulec.core.tables import DefinitionSet
from rulec.front.context.scope import Scope
from rulec.front.syntax.faults import Fault
from rulec.report.finding import Span, say


class Place(NamedTuple):
    """A stage is some items that run once, and then at most one walk over each list."""

    stage: int
    over: str = ""  # the list, for what runs in a walk


class Schedule:
    """Each item runs as early as it can, but not before a guard that is written above it. The
    parts of one written table wait for each other, so that its rows fire in their order.

    It leaves out every item that has a fault or reads, however indirectly, one that has.
    """

    def __init__(self, scope: Scope, lists: Sequence[Elements]) -> None:
        self._scope, self._lists = scope, [each.name for each in lists]
        inputs = {name: Place(0) for name, value in scope.values.items() if value.kind == "input"}
        fields = {field.name: Place(0, each.name) for each in lists for field in each.fields}
        # From where each value of the core can be read.
        self.known = {
            name: at for name, at in (inputs | fields).items() if name not in scope.broken
        }
        self.items: list[Item] = []
        self._places: list[Place] = []  # one for each of the items
        self._guarded: defaultdict[str, int] = defaultdict(int)  # by list: the last guard's stage
        sound = [
            item for item in scope.items.values() if scope.broken.isdisjoint(names_bound(item))
        ]
        ordered = _in_order(sound, self.known, scope.follows)
        if len(ordered) < len(sound) and not scope.findings.errors:
            scope.findings.report(_cycle(scope, sound, [item for item, _ in ordered]))
        self._obliged = _obliged_for_elements(scope, fields, ordered)
        self._reads = {name: reads for item, reads in ordered for name in names_bound(item)}
        self._parts_read: defaultdict[str, list[str]] = defaultdict(list)  # by written table
        for item, reads in ordered:
            if isinstance(item, DefinitionSet):
                self._parts_read[written_name(item.tables[0].name)] += reads
        self._table_stages: dict[str, int] = {}
        for item, reads in ordered:
            if all(name in self.known for name in reads):
                with scope.defining(*names_bound(item)):
                    self._add(item, reads)

    def body(self, items: Sequence[Item]) -> tuple[Computation | Walk, ...]:
        """`items` stand for its own, one for one."""
        return tuple(self._parts(items))

    def _parts(self, items: Sequence[Item]) -> Iterator[Computation | Walk]:
        at: defaultdict[Place, list[Item]] = defaultdict(list)
        for item, place in zip(items, self._places, strict=True):
            at[place].append(item)
        for place in sorted(at, key=lambda each: (each.stage, ["", *self._lists].index(each.over))):
            if place.over:
                each = tuple(item for item in at[place] if not isinstance(item, Reduction))
                reductions = tuple(item for item in at[place] if isinstance(item, Reduction))
                yield Walk(place.over, each, reductions)
            else:
                yield from (item for item in at[place] if isinstance(item, Computation))

    def _add(self, item: Item, reads: list[str]) -> None:
        scope, names = self._scope, names_bound(item)
        over = self._list_of(item, [*reads, *scope.follows.get(names[0], ())])
        stage = max((self.known[name].stage for name in reads), default=0)
        if isinstance(item, DefinitionSet):
            table = written_name(item.tables[0].name)
            self._table_stages[table] = stage = max(stage, self._stage_of_table(table))
        if isinstance(item, Reduction):
            self._check_reduction(item)
            readable = Place(stage + 1)
        else:
            readable = Place(stage := max(stage, self._guarded[""], self._guarded[over]), over)
        if isinstance(item, Spread) and self.known[item.total].over:
            label = say("the total differs from element to element")
            raise Fault("E031", _span_of(scope, item), label)
        if over and names[0] in scope.only_once:
            raise scope.only_once[names[0]]
        for name in names:
            self._check_answer(name, readable, _span_of(scope, item))
        if isinstance(item, Definition) and item.keyword == "guard":
            self._guarded[over] = stage
        self.known.update(dict.fromkeys(names, readable))
        self.items.append(item)
        self._places.append(Place(stage, over))

    def _stage_of_table(self, table: str) -> int:
        """The latest of what its parts read, through the internal values that are still to come."""
        if table in self._table_stages:
            return self._table_stages[table]
        pending, seen = list(self._parts_read[table]), set()
        while pending:
            if (name := pending.pop()) not in seen:
                seen.add(name)
                pending += () if name in self.known else self._reads.get(name, ())
        return max((self.known[name].stage for name in seen if name in self.known), default=0)

    def _list_of(self, item: Item, names: list[str]) -> str:
        own = names_bound(item)[0]
        stated = self._scope.over.get(own) or self._obliged.get(own, "")
        read = (self.known[name].over for name in names if name in self.known)
        lists = list(filter(None, dict.fromkeys([stated, *read])))
        if len(lists) > 1:
            label = say("this mixes the elements of `{a}` and `{b}`", a=lists[0], b=lists[1])
            note = say(
                "Reduce one of the lists first, with `count`, `sum`, `min`, `max` or `fold`."
            )
            raise Fault("E031", _span_of(self._scope, item), label, note)
        return next(iter(lists), "")

    def _check_reduction(self, item: Reduction) -> None:
        no_element = say("there is no element to read here")
        if isinstance(item, Fold):
            for word, answer in ("empty", item.empty), ("exhausted", item.exhausted):
                if self._reads_element(answer):
                    raise Fault("E021", self._scope.spans.arms[item.name][word], no_element)
        elif not self.known[item.column].over:
            label = say(
                "`{name}` is not a field, nor computed for each element",
                name=written_name(item.column),
            )
            raise Fault("E029", _span_of(self._scope, item), label)
        elif isinstance(item, Extreme) and self._reads_element(item.empty):
            raise Fault("E022", _span_of(self._scope, item), no_element)

    def _reads_element(self, part: Expression) -> bool:
        return any(self.known[name].over for name in names_in(part) if name != ACCUMULATOR)

    def _check_answer(self, name: str, place: Place, span: Span) -> None:
        """An output that is a list has an item for each element, or for each row of a table."""
        scope, owner = self._scope, written_name(name)
        collected = scope.origin.collected.get(owner)
        is_item = collected is not None and name in collected.items
        output = scope.outputs.get(next(iter(scope.outputs), "") if name == RESULT else owner)
        if not (output and (is_item or output.core.value == name)):
            return
        if place.over and (is_item or not output.is_list):
            label = say("an output cannot differ from element to element")
            note = say(
                "Reduce the list with `count`, `sum`, `min`, `max` or `fold`. For an answer for"
                " each element, end the output's type with `[]`."
            )
            raise Fault("E031", span, label, note)
        if output.is_list and not (place.over or is_item):
            label = say("`{name}` is a list, and this is one value", name=output.core.name)
            note = say("A list comes from a `collect` table, or has a value for each element.")
            raise Fault("E103", span, label, note)
        if name == RESULT and scope.file.folds and not place.stage:
            raise Fault("E021", span, say("only the `fold` may define the first output"))


def _obliged_for_elements(
    scope: Scope, fields: dict[str, Place], ordered: list[tuple[Item, list[str]]]
) -> dict[str, str]:
    """The list of each obligation that is about a list's results, and only its elements need.

    In `price / total`, the total may be 0 if there is no element to divide.
    """
    over = {name: place.over for name, place in fields.items()}
    results: defaultdict[str, set[str]] = defaultdict(set)  # the lists that a value follows from
    owners: dict[str, str] = {}
    for item, reads in ordered:
        names = names_bound(item)
        read = (over.get(name) for name in (*reads, *scope.follows.get(names[0], ())))
        own = scope.over.get(names[0]) or next(filter(None, read), "")
        for name in names:
            results[name].update(*(results[each] for each in reads))
            if isinstance(item, Reduction):
                results[name].add(own)
            else:
                over[name] = own
        if isinstance(item, DefinitionSet):
            owners |= {written_name(table.name): own for table in item.tables}
    for name in (*scope.origin.definitions, *scope.origin.obligations):
        owners[name] = over.get(name, "")
    for name, parts in scope.origin.quotients.items():
        owners[name] = next(filter(None, map(over.get, parts)), "")
    # The total of a spread is worked out even for an empty list.
    owners |= {written_name(item.name): "" for item, _ in ordered if isinstance(item, Spread)}
    needed = {name: {owners.get(x, "") for x in by} for name, by in scope.obliged.items()}
    return {
        n: min(lists) for n, lists in needed.items() if len(lists & results[n]) == len(lists) == 1
    }


def _in_order(
    items: list[Item], given: Iterable[str], follows: dict[str, list[str]]
) -> list[tuple[Item, list[str]]]:
    """As written, except that an item waits for what it reads. It can need to if that is the answer
    of a fold without a name, or if a later table joins one of an applied rule's sets.
    """
    bound = set(given)
    reads = [[name for name in names_read(item) if name != ACCUMULATOR] for item in items]
    missing = [
        {*names, *follows.get(names_bound(item)[0], ())} - bound
        for item, names in zip(items, reads, strict=True)
    ]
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


def _cycle(scope: Scope, items: list[Item], ordered: list[Item]) -> Fault:
    written, scheduled = scope.origin.table, set(map(id, ordered))
    stuck = [item for item in items if id(item) not in scheduled]
    for fold in (item for item in reversed(stuck) if isinstance(item, Fold)):
        dependent = Dataflow(stuck).downstream([written_name(fold.name)])
        if written_name(fold.name) in scope.outputs and dependent.intersection(names_read(fold)):
            arms = (a for a in fold.arms if dependent.intersection(_names_in(a.value, a.key)))
            ends = [
                w
                for w, x in (("empty", fold.empty), ("exhausted", fold.exhausted))
                if dependent.intersection(names_in(x))
            ]
            lines = [scope.spans.arms[fold.name][word] for word in (*(a.case for a in arms), *ends)]
            span = _span_of(scope, fold) if fold.column in dependent else lines[0]
            return Fault("E021", span, say("this depends on the answer of the `fold` itself"))
    joined = (
        s for s in stuck if isinstance(s, DefinitionSet) and written(s.tables[0].name).applied_by
    )
    culprit = next((s for s in joined if not written(s.tables[-1].name).applied_by), stuck[0])
    name = written_name(names_bound(culprit)[0])
    label = say("this reads a value that is computed from `{name}`", name=name)
    note = say("What an applied rule computes from a value runs after every table that defines it.")
    return Fault("E012", _span_of(scope, culprit), label, note)


def _names_in(*parts: Expression | None) -> list[str]:
    return [name for part in parts if part for name in names_in(part)]


def _span_of(scope: Scope, item: Item) -> Span:
    if isinstance(item, DefinitionSet):
        return scope.spans.tables[item.tables[-1].name].name
    return scope.spans.values[item.name]
