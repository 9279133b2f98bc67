"""Decides for each item whether it runs once, or in which walk over which list."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rulec.core.dataflow import names_bound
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
from rulec.front.types.obligations import obliged_for_elements
from rulec.front.types.ordering import cycle, in_order, span_of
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
        ordered = in_order(sound, self.known, scope.follows)
        if len(ordered) < len(sound) and not scope.findings.errors:
            scope.findings.report(cycle(scope, sound, [item for item, _ in ordered]))
        self._obliged = obliged_for_elements(
            scope, {n: at.over for n, at in fields.items()}, ordered
        )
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
            raise Fault("E031", span_of(scope, item), label)
        if over and names[0] in scope.only_once:
            raise scope.only_once[names[0]]
        for name in names:
            self._check_answer(name, readable, span_of(scope, item))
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
            raise Fault("E031", span_of(self._scope, item), label, note)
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
            raise Fault("E029", span_of(self._scope, item), label)
        elif isinstance(item, Extreme) and self._reads_element(item.empty):
            raise Fault("E022", span_of(self._scope, item), no_element)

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
