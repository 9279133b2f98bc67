"""Chooses calls from a box: its two corners and then seeded random ones, or all that it has."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, product, repeat
from random import Random

from rulec import intsets
from rulec.core.dataflow import Dataflow
from rulec.core.names import is_internal
from rulec.diff.queries import Queries
from rulec.diff.report import Example
from rulec.evaluate import Call
from rulec.intsets import Box
from rulec.solve import Budget, OverBudget, Point


class Samples:
    """Only the inputs are kept in the box, so a call may lie outside it. A list is left empty."""

    def __init__(self, queries: Queries) -> None:
        self._queries, self._random = queries, Random(0)
        inputs = (given.name for given in queries.product.rule.inputs)
        self._present = {name: queries.system.numbering(name).present for name in inputs}

    def within(self, box: Box, budget: Budget) -> Iterator[Example | None]:
        """Until the budget ends. None stands for a call that is not admitted."""
        ranges = self._ranges(box)
        corners = (
            {name: intsets.nearest(runs, 0) for name, runs in ranges.items()},
            {name: runs[-1][1] for name, runs in ranges.items()},
        )
        with suppress(OverBudget):
            for point in chain(corners, map(self.point, repeat(box))):
                yield self._queries.replay(self._queries.layout.call(point), budget)

    def every(self, box: Box, variables: Iterable[str], steps: float) -> Iterator[Call] | None:
        """One for each way in which the box's inputs can bear on these variables or on admission.

        None if they take more steps to run, or have no end, as with a list or a string.
        """
        queries, rule = self._queries, self._queries.product.rule
        ordered = (name for each in rule.constraints for name in (each.left, each.right))
        admitting = (each.name for each in rule.conditions())
        read = Dataflow(rule.items()).upstream([*variables, *ordered, *admitting])
        names = [name for name in self._present if name in read and not is_internal(name)]
        numberings = [queries.system.numbering(name) for name in names]
        ranges = [box.get(name, it.domain) for name, it in zip(names, numberings, strict=True)]
        if rule.lists or any(each.strings for each in numberings):
            return None
        if math.prod(map(intsets.size, ranges)) > steps / queries.steps_to_replay:
            return None
        points = product(*map(intsets.members, ranges))
        return (queries.layout.call(dict(zip(names, point, strict=True))) for point in points)

    def point(self, box: Box) -> Point:
        return {n: intsets.sampled(runs, self._random) for n, runs in self._ranges(box).items()}

    def _ranges(self, box: Box) -> Box:
        return {name: box.get(name) or runs for name, runs in self._present.items()}
