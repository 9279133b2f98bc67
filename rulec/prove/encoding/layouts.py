"""Encodes whole calls: one whose lists have a chosen shape, or two calls at once.

The system in a certificate leaves what a walk computes free, which is right for refuting but gives
no list.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial

from rulec import intsets
from rulec.core.dataflow import names_read
from rulec.core.rule import Input, Rule, Spread, Walk
from rulec.core.types import Value
from rulec.evaluate import Call
from rulec.prove.encoding.items import Encoder, encode_rule
from rulec.prove.encoding.model import Model, Scope
from rulec.prove.encoding.numbering import Numbering, Vocabulary
from rulec.prove.encoding.patterns import Plan, Shape, plan
from rulec.prove.encoding.walks import Element, add_walk
from rulec.solve import Form, facts

_OTHER = "#other"  # marks a variable of the second call


class Layouts:
    """The layouts of one rule, each built when it is first needed."""

    def __init__(self, rule: Rule, members: Mapping[str, Sequence[str]] | None = None) -> None:
        self.words = Vocabulary(rule, members)
        self._layout = cache(partial(Layout, self.words))

    def relaxed(self, differing: str | None = None) -> "Layout":
        """It leaves the results of a walk free, so it can refute but gives no list."""
        return self._layout(None, differing, False)

    def concrete(self, needs_element: bool) -> Iterator["Layout"]:
        """Those whose points are whole calls, shortest lists first."""
        lists = frozenset(each.name for each in self.words.rule.lists if needs_element)
        return self.planned(plan(self.words, Scope(lists=lists), None))

    def planned(
        self, chosen: Plan, differing: str | None = None, at_the_end: Collection[str] = ()
    ) -> Iterator["Layout"]:
        """In these lists, the element that a question speaks of may also come last."""
        lists = self.words.rule.lists
        ordered = [
            at for at, each in enumerate(lists) if each.name in self._ordered & {*at_the_end}
        ]
        for shapes in chosen.shapes:
            yield self._layout(shapes if lists else None, differing, False)
            if any(len(shapes[0][at]) > 1 for at in ordered):
                yield self._layout(shapes, differing, True)

    @cached_property
    def _ordered(self) -> set[str]:
        """The lists in which an element's values can depend on where it stands."""
        rule, found = self.words.rule, set()
        folded = self.words.dataflow.downstream(fold.name for fold in rule.folds())
        for walk in rule.walks():
            if any(isinstance(x, Spread) or folded.intersection(names_read(x)) for x in walk.each):
                found.add(walk.over)
        return found


class Layout:
    """One call, or two that share every input but `differing`, which may name a list or a field.

    With `shapes` None, the results of walks are left free, and lists cannot be read off. A question
    speaks of element 0, which is the first of its list, or the last if it `is_reversed`.
    """

    def __init__(
        self,
        words: Vocabulary,
        shapes: Sequence[Shape] | None,
        differing: str | None,
        is_reversed: bool,
    ) -> None:
        self.system, self._words, self._shapes = Model(), words, shapes
        self.is_reversed, rule = is_reversed, words.rule
        self._per_element = words.per_element | {_times(x.name): x.name for x in rule.lists}
        changed = {name for name, over in self._per_element.items() if over == differing}
        self._changed = words.dataflow.downstream([*changed, differing]) if differing else set()
        self._changed |= {f.accumulator for f in rule.folds() if f.name in self._changed}
        for side in range(1 if differing is None else 2):
            if shapes is None:
                encode_rule(self.encoder(side))
            else:
                self._encode_with_lists(side, shapes[side])

    def suffix(self, name: str, side: int = 0, element: int = 0) -> str:
        of_element = f"#element{element}" if element and name in self._per_element else ""
        return of_element + (_OTHER if side and name in self._changed else "")

    @cached_property
    def shared(self) -> set[str]:
        """The defined variables that two calls have in common, if they differ in any."""
        variables = self.system.variables
        own = {each for n in variables if _OTHER in n for each in (n, n.replace(_OTHER, ""))}
        return {n for n, each in variables.items() if own and n not in own and each.is_defined}

    def encoder(self, side: int = 0, element: int = 0, has_element: bool = False) -> Encoder:
        suffix = partial(self.suffix, side=side, element=element)
        return Encoder(self._words, self.system, suffix, has_element)

    def call(self, point: Mapping[str, int], side: int = 0) -> Call:
        rule = self._words.rule
        lists: dict[str, tuple[dict[str, Value], ...]] = {each.name: () for each in rule.lists}
        for each, pattern in zip(
            rule.lists, self._shapes[side] if self._shapes else (), strict=False
        ):
            for at in self._in_order(len(pattern)):
                times = point.get(self.encoder(side, at).variable(_times(each.name)), 1)
                lists[each.name] += (dict(self._values(each.fields, point, side, at)),) * times
        return Call(dict(self._values(rule.inputs, point, side, 0)), lists)

    def _in_order(self, count: int) -> Sequence[int]:
        return range(count)[:: -1 if self.is_reversed else 1]

    def _values(
        self, declared: Sequence[Input], point: Mapping[str, int], side: int, element: int
    ) -> Iterator[tuple[str, Value]]:
        for given in declared:
            name = given.name + self.suffix(given.name, side, element)
            numbering = self.system.numbering(name)
            ordinal = point[name] if name in point else intsets.nearest(numbering.present, 0)
            yield given.name, numbering.value(ordinal)

    def _encode_with_lists(self, side: int, shape: Shape) -> None:
        rule, whole = self._words.rule, self.encoder(side)
        # Even an empty list has the first element's variables, which give a sum its step.
        whole.add_inputs((*rule.inputs, *rule.fields))
        whole.add_constraints()
        lists: dict[str, list[Element]] = {}
        for each, pattern in zip(rule.lists, shape, strict=True):
            lists[each.name] = elements = []
            for at in self._in_order(len(pattern)):
                encoder, times = self.encoder(side, at, has_element=True), Form() + 1
                encoder.add_inputs(each.fields)
                if pattern[at] > 1:
                    if not encoder.has(name := _times(each.name)):
                        counts = Numbering(intsets.between(1, pattern[at]))
                        self.system.add(encoder.variable(name), counts)
                    times = encoder.form(name)
                elements.append(Element(encoder, times, pattern[at]))
            if (longest := rule.longest_list(each.name)) is not None and sum(pattern) > longest:
                self.system.require(facts(sum((x.times for x in elements), Form()), "<=", longest))
        for part in rule.body:
            if isinstance(part, Walk):
                add_walk(whole, part, lists[part.over])
            else:
                whole.add_items([part])
        whole.add_outputs(rule.outputs)


def _times(over: str) -> str:
    """A field of our own: how often an element is repeated."""
    return f"{over}#times"
