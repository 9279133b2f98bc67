"""Pairs the counts, sums and folds of two versions, and guesses lists to try as examples."""

import itertools
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from rulec import intsets
from rulec.core.dataflow import names_bound
from rulec.core.names import written_name
from rulec.core.rule import Reduction
from rulec.core.tables import DefinitionSet
from rulec.core.types import Type, Value
from rulec.diff.comparands import Comparand, Operand
from rulec.diff.product import Product, Side
from rulec.diff.queries import GLANCE, Queries
from rulec.evaluate import Call
from rulec.prove import fired_row
from rulec.solve import Point, Question

_MOST_SAMPLES = 24


class Total(NamedTuple):
    own: Reduction
    variable: str


class Totals(NamedTuple):
    paired: list[tuple[Total, Total]]  # equal, if every element gives both the same values to read
    alone: list[tuple[Side, Total]]


def pair_totals(product: Product) -> Totals:
    olds, news = (
        [Total(own, names_bound(ours)[0]) for own, ours in items if isinstance(own, Reduction)]
        for items in product.items.values()
    )
    candidates = [
        (old, new)
        for old, new in itertools.product(olds, news)
        if _alike(product, old.variable, new.variable)
    ]
    paired = []
    for old, new in sorted(candidates, key=lambda pair: pair[0].own.name != pair[1].own.name):
        if old in olds and new in news:
            paired.append((old, new))
            olds.remove(old)
            news.remove(new)
    alone: list[tuple[Side, Total]] = [("old", total) for total in olds]
    return Totals(paired, alone + [("new", total) for total in news])


def _alike(product: Product, old: str, new: str) -> bool:
    one, other = product.patterns[old], product.patterns[new]
    kinds = ([product.meanings[name].type.kind for name in p.reads] for p in (one, other))
    return one.skeleton == other.skeleton and next(kinds) == next(kinds)


def compared_columns(product: Product, totals: Totals) -> list[Comparand]:
    """What the paired totals read, as bare numbers: a total adds them up whatever their unit."""

    def operand(variable: str) -> Operand:
        return Operand(variable, Type(product.meanings[variable].type.kind))

    reads = (
        pair
        for old, new in totals.paired
        for pair in zip(*(product.patterns[t.variable].reads for t in (old, new)), strict=True)
    )
    return [
        Comparand(written_name(product.meanings[b].name), operand(a), operand(b))
        for a, b in dict.fromkeys(reads)
    ]


class Guesses:
    """Short lists that may show a change. A guess proves nothing until the evaluator has run it."""

    def __init__(self, queries: Queries) -> None:
        self._queries = queries
        self._fields = {
            f.name: queries.system.numbering(f.name) for f in queries.product.rule.fields
        }

    def calls(self, point: Point, needs_element: bool) -> Iterator[Call]:
        """With the point's inputs. If the element is needed, every list has the point's."""
        inputs, own = self._queries.layout.call(point).inputs, self._element(point)
        others = self._samples
        lists: list[Sequence[dict[str, Value]]] = [[own], [own, own]]
        lists += [pair for other in others for pair in ([own, other], [other, own])]
        if not needs_element:
            lists = [[], *([other] for other in others), *lists]
            lists += itertools.product(others, repeat=2)
        return (Call(inputs, tuple(elements)) for elements in lists)

    @cached_property
    def _samples(self) -> list[dict[str, Value]]:
        """For each row that reads an element, one with low values and one with high."""
        queries, rule = self._queries, self._queries.product.rule
        boxes = [
            choice.alternative(row).box
            for phase, item in rule.phases()
            if phase == "each" and isinstance(item, DefinitionSet)
            for choice in [queries.system.rows[fired_row(item.name)]]
            for row in range(len(choice.boxes))
        ]
        samples = {}
        for box in [{}, *boxes[:_MOST_SAMPLES]]:
            if isinstance(point := queries.ask(Question(box), queries.budget.share(GLANCE)), dict):
                highest = {name: box.get(name, n.domain)[-1][1] for name, n in self._fields.items()}
                for ordinals in (point, highest):
                    element = self._element(ordinals)
                    samples[tuple(element.values())] = element
        return list(samples.values())[:_MOST_SAMPLES]

    def _element(self, point: Point) -> dict[str, Value]:
        return {
            name: numbering.value(point.get(name, intsets.nearest(numbering.present, 1)))
            for name, numbering in self._fields.items()
        }
