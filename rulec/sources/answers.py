"""The cells of a copy at which a row's answers are, and whether they say the same."""

import re
from collections import defaultdict
from collections.abc import Sequence, Set
from functools import cache, cached_property
from itertools import product
from typing import NamedTuple

from rulec.core.types import Value
from rulec.documents.cells import Cell
from rulec.report.finding import Prose, abridged, say
from rulec.sources.axes import LabelAxis
from rulec.sources.labels import Closeness, Vocabulary
from rulec.sources.layout import Layout, Region
from rulec.sources.offers import Offer, Offers
from rulec.sources.outcomes import AGREES, Outcome, unplaced
from rulec.sources.table_copy import ACROSS, DOWN, Direction, Line, position_of, turned

_MOST_SHOWN = 4
_REPEAT = re.compile(r"(.+)_(\d)")


class Spot:
    """The cells at which an answer may be, for one value or band of each input."""

    def __init__(self, offers: Sequence[Offer], headed: Sequence[Offer] = ()) -> None:
        """`headed` are those below a heading that resembles the output's name."""
        chosen = [offer for offer in headed if offer.fit] or offers
        best = max(((offer.fit, offer.form) for offer in chosen), default=None)
        self.likely = [offer for offer in chosen if (offer.fit, offer.form) == best]
        self.possible = [offer for offer in offers if offer.fit] or self.likely
        self.is_plain = all(offer.values == self.likely[0].values for offer in self.likely)
        self._unclaimed: list[Offer] | None = None

    @cached_property
    def by_value(self) -> dict[Value, list[Offer]]:
        found: dict[Value, list[Offer]] = defaultdict(list)
        for offer in self.possible:
            for value in offer.values | offer.maybe:
                found[value].append(offer)
        return found

    def outcome(
        self, value: Value, missed: Prose | None, claimed: Set[Cell]
    ) -> tuple[Outcome, Sequence[Offer]]:
        """With the cells that it accounts for. `missed` says which of the row's cells has no line.

        Where the row's own cells leave several places, it is at the one that no other row has.
        """
        likely = self.likely
        if missed or not self.is_plain:
            if self._unclaimed is None:
                self._unclaimed = [offer for offer in likely if offer.cell not in claimed]
            likely = self._unclaimed
        if likely and all(value in offer.values for offer in likely):
            return AGREES, likely
        shown = (likely or self.likely)[: _MOST_SHOWN + 1]
        if foreign := [offer for offer in shown if value in offer.foreign]:
            why = say("{cell} is in another currency.", cell=foreign[0].cell)
            return Outcome("differs", why), foreign
        if equal := self.by_value.get(value):
            doubt = equal[0].doubt if value not in equal[0].values else None
            several = say("it could be at any of {cells}", cells=_listed(self.possible))
            return unplaced(doubt or missed or several), equal[:_MOST_SHOWN]
        why = say("The copy has {cells}.", cells=_listed(shown))
        return Outcome("differs", why, not missed), shown if len(shown) == 1 else ()


def _listed(offers: Sequence[Offer]) -> str:
    return abridged([str(offer.cell) for offer in offers[: _MOST_SHOWN + 1]], _MOST_SHOWN)


class _Headed(NamedTuple):
    """The lines that an output's name heads."""

    lines: frozenset[int] = frozenset()
    is_in_full: bool = False  # the name is all of the heading


class Answers:
    """For one table."""

    def __init__(self, layout: Layout) -> None:
        self._layout, self._copy = layout, layout.copy
        outputs = layout.table.outputs
        heading = self._heading_axis()
        self._headings_run: Direction = heading.direction if heading else ACROSS
        self._headed = [_headed(heading, output.names[0]) for output in outputs]
        self._share_out_repeated_headings()
        self._of_others = [
            frozenset[int]().union(*(each.lines for each in self._headed)) - own.lines
            for own in self._headed
        ]
        directions = {axis.direction for axis in layout.axes.values()}
        down = DOWN in directions or (not directions and self._headings_run == ACROSS)
        self._offers = [
            Offers(self._copy, output, DOWN if down else ACROSS, len(directions) > 1)
            for output in outputs
        ]
        self._keys = [
            {line.at for line in layout.key_lines if line.direction == turned(direction)}
            for direction in (DOWN, ACROSS)
        ]
        self._spot, self._everywhere = cache(self._find_spot), cache(self._find_everywhere)

    def _heading_axis(self) -> LabelAxis | None:
        names: Vocabulary[Value] = Vocabulary(
            (name, output.names[0])
            for output in self._layout.table.outputs
            for name in output.names
        )
        axes = filter(None, (self._axis_of(line, names) for line in self._copy.key_lines))
        return max(
            (axis for axis in axes if axis.figures_crossed[1]),
            key=lambda axis: (sum(axis.best.values()), axis.figures_crossed),
            default=None,
        )

    def _axis_of(self, line: Line, names: Vocabulary[Value]) -> LabelAxis | None:
        meanings = {
            position_of(cell, line.direction): {match.meaning: match.closeness for match in matches}
            for cell in self._copy.cells(line)
            if self._copy.read(cell).kind == "words" and cell.row not in self._copy.lone_cells
            if (matches := names(cell.text))
        }
        return LabelAxis(self._copy, line, meanings) if meanings else None

    def _share_out_repeated_headings(self) -> None:
        """`fee` and `fee_2` are the first and the second column headed "Fee"."""
        names = [output.names[0] for output in self._layout.table.outputs]
        lines = {name: sorted(each.lines) for name, each in zip(names, self._headed, strict=True)}
        for at, name in enumerate(names):
            found = _REPEAT.fullmatch(name)
            if found and not lines[name] and 1 < int(found[2]) <= len(lines.get(found[1], ())):
                for index, nth in ((names.index(found[1]), 0), (at, int(found[2]) - 1)):
                    self._headed[index] = _Headed(frozenset([lines[found[1]][nth]]), True)

    def spots(self, region: Region, output: int) -> list[Spot]:
        found = (self._spot(output, *lines) for lines in product(*region.parts))
        return [spot for spot in found if spot.likely]

    def _find_spot(self, output: int, *given: frozenset[int]) -> Spot:
        lines = [
            given[each] - self._keys[each] or self._layout.shared(given[each], each)
            for each in (DOWN, ACROSS)
        ]
        run, own = self._headings_run, self._headed[output]
        if own.is_in_full and not lines[run].isdisjoint(own.lines):
            lines[run] &= own.lines
        else:
            lines[run] = lines[run] - self._of_others[output] or lines[run]
        rows = self._copy.rows
        cells = (rows[r][c] for r in sorted(lines[DOWN]) for c in sorted(lines[ACROSS]))
        body = (cell for cell in cells if self._copy.lone_cells.get(cell.row) is not cell)
        offers = list(filter(None, map(self._offers[output], body)))
        return Spot(offers, [each for each in offers if position_of(each.cell, run) in own.lines])

    def anywhere(self, output: int, value: Value) -> bool:
        return value in self._everywhere(output).by_value

    def _find_everywhere(self, output: int) -> Spot:
        return Spot(list(filter(None, map(self._offers[output], self._copy.filled))))


def _headed(axis: LabelAxis | None, name: str) -> _Headed:
    if axis is None or name not in axis.best:
        return _Headed()
    return _Headed(axis.lines_of(name), axis.best[name] >= Closeness.SAME_WORDS)
