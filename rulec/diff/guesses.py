"""Guesses short lists that may show a change. A guess proves nothing until it has been run."""

import itertools
from collections.abc import Iterator, Sequence
from functools import cache
from random import Random
from typing import TypeAlias

from rulec import intsets
from rulec.core.tables import DefinitionSet
from rulec.core.types import Value
from rulec.diff.guards import guards_of, passing
from rulec.diff.queries import GLANCE, Queries
from rulec.diff.samples import Samples
from rulec.evaluate import Call
from rulec.prove import fired_row
from rulec.solve import Point, Question

_MOST_SAMPLES = 24
_RANDOM_CALLS = 40
_LONGEST = 1000

_Element: TypeAlias = dict[str, Value]


class Guesses:
    def __init__(self, queries: Queries, inputs: Samples) -> None:
        self._queries, self._inputs, self._random = queries, inputs, Random(0)
        self._fields = {
            each.name: {field.name: queries.system.numbering(field.name) for field in each.fields}
            for each in queries.product.rule.lists
        }
        self._samples = cache(self._sampled)

    def calls(self, point: Point, over: str) -> Iterator[Call]:
        """With the point's inputs. The list `over`, if one is named, has the point's element.

        Each list is varied in turn, while the others are short. Last come some random lists, with
        random values for the inputs that the point leaves free.
        """
        inputs = self._queries.layout.call(point).inputs
        own = {name: self._element(name, point) for name in self._fields}
        others: list[dict[str, tuple[_Element, ...]]] = [{name: (own[name],) for name in own}]
        if len(own) > 1:
            others.append({name: (own[name],) * (name == over) for name in own})
            others.append({name: (own[name], *self._samples(name)[-1:]) for name in own})
        varied = (
            [(name, tuple(listed)) for listed in self._lists(name, own[name], name == over)]
            for name in own
        )
        for name, listed in filter(None, itertools.chain(*itertools.zip_longest(*varied))):
            yield from (Call(inputs, rest | {name: listed}) for rest in others)
        for _ in range(_RANDOM_CALLS):
            lists = {
                name: (own[name],) * (name == over) + self._random_list(name)
                for name in self._fields
            }
            yield Call(self._queries.layout.call(self._inputs.point({}) | point).inputs, lists)

    def _random_list(self, over: str) -> tuple[_Element, ...]:
        def point() -> Point:
            return {
                name: intsets.sampled(it.domain, self._random)
                for name, it in self._fields[over].items()
            }

        return tuple(self._element(over, point()) for _ in range(self._random.randint(1, 3)))

    def long_lists(self, over: str, longest: int | None) -> Iterator[Call]:
        """One element over and over, which takes a total towards an end of its range."""
        queries, most = self._queries, _LONGEST if longest is None else min(longest, _LONGEST)
        answered = Question(passing(queries, guards_of(queries.product), ""))
        if not isinstance(point := queries.ask(answered, queries.budget.share(GLANCE)), dict):
            return
        numberings = {
            it.name: queries.system.numbering(it.name) for it in queries.product.rule.inputs
        }
        highest = {name: each.present[-1][1] for name, each in numberings.items()}
        starts = [next(self.calls(it, over)) for it in (point, highest)]
        for length in sorted({min(most, it) for it in (0, 1, 2, 10, 100, most)}):
            for start, element in itertools.product(starts, self._samples(over)):
                yield start._replace(lists={**start.lists, over: (element,) * length})

    def _lists(self, name: str, own: _Element, is_needed: bool) -> list[Sequence[_Element]]:
        others = self._samples(name)
        lists: list[Sequence[_Element]] = [[own], [own, own]]
        lists += [pair for other in others for pair in ([own, other], [other, own])]
        if not is_needed:
            lists = [[], *([other] for other in others), *lists]
            lists += itertools.product(others, repeat=2)
        return lists

    def _sampled(self, over: str) -> list[_Element]:
        """For each row that reads an element, one with low values and one with high."""
        queries, fields = self._queries, self._fields[over]
        answered = Question(passing(queries, guards_of(queries.product), over))
        boxes = [
            choice.alternative(row).box
            for walk in queries.product.rule.walks(over)
            for item in walk.each
            if isinstance(item, DefinitionSet)
            for choice in [queries.system.rows[fired_row(item.name)]]
            for row in range(len(choice.boxes))
        ]
        samples = {}
        for box in [{}, *boxes[:_MOST_SAMPLES]]:
            point = queries.ask(answered.also(box), queries.budget.share(GLANCE))
            if isinstance(point, dict):
                highest = {name: box.get(name, n.domain)[-1][1] for name, n in fields.items()}
                for ordinals in (point, highest):
                    element = self._element(over, ordinals)
                    samples[tuple(element.values())] = element
        return list(samples.values())[:_MOST_SAMPLES]

    def _element(self, over: str, point: Point) -> _Element:
        return {
            name: numbering.value(point.get(name, intsets.nearest(numbering.present, 1)))
            for name, numbering in self._fields[over].items()
        }
