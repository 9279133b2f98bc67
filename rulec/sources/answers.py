"""The cells of a copy at which a row's answers are, and whether they say the same."""

import re
from collections import defaultdict
from collections.abc import Sequence, Set
from fractions import Fraction
from functools import cache, cached_property
from itertools import product

from rulec.core.types import Value
from rulec.documents.cells import Cell
from rulec.report.finding import Prose, abridged, say
from rulec.sources.axes import LabelAxis, Meaning
from rulec.sources.cited_rows import Amount
from rulec.sources.labels import Closeness, Vocabulary
from rulec.sources.layout import Layout, Region
from rulec.sources.offers import Offer, Offers
from rulec.sources.outcomes import AGREES, Outcome, unplaced
from rulec.sources.table_copy import ACROSS, DOWN, Direction, position_of, turned

_MOST_SHOWN = 4
_PLUS = re.compile(r"(?<=\S) (?:plus|\+) (?=\S)")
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
            several = say("it could be at any of {cells}", cells=listed_cells(self.possible))
            return unplaced(doubt or missed or several), equal[:_MOST_SHOWN]
        why = say("The copy has {cells}.", cells=listed_cells(shown))
        amount = None if missed else plain_amount(likely)
        return Outcome("differs", why, not missed, amount), shown if len(shown) == 1 else ()


def plain_amount(offers: Sequence[Offer]) -> Fraction | None:
    """The one number that they all are, beyond doubt."""
    if any(offer.doubt or len(offer.values) != 1 for offer in offers):
        return None
    amount, *others = {value for offer in offers for value in offer.values} or {None}
    return amount if isinstance(amount, Fraction) and not others else None


def listed_cells(offers: Sequence[Offer]) -> str:
    return abridged([str(offer.cell) for offer in offers[: _MOST_SHOWN + 1]], _MOST_SHOWN)


class Answers:
    """For one table."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self._copy = layout, layout.copy
        outputs = layout.table.outputs
        heading = self._heading_axis()
        self._headings_run: Direction = heading.direction if heading else ACROSS
        # By the output's name: the lines that it heads, and whether it is all of their heading.
        best = heading.best if heading else {}
        self._headed = {name: heading.lines_of(name) for name in best} if heading else {}
        self._in_full = {name for name in best if best[name] >= Closeness.SAME_WORDS}
        self._names = [output.names[0] for output in outputs]
        self._share_out_repeated_headings()
        self._all_headed = frozenset[int]().union(*self._headed.values())
        directions = {axis.direction for axis in layout.axes.values()}
        down = DOWN in directions or (not directions and self._headings_run == ACROSS)
        self._direction: Direction = DOWN if down else ACROSS
        self._offers_for = cache(
            lambda column: Offers(self._copy, column, self._direction, len(directions) > 1)
        )
        self._offers = [self._offers_for(output) for output in outputs]
        self._keys = [
            {line.at for line in layout.key_lines if line.direction == turned(direction)}
            for direction in (DOWN, ACROSS)
        ]
        self._spot, self._everywhere = cache(self._find_spot), cache(self._find_everywhere)

    def _heading_axis(self) -> LabelAxis | None:
        copy, outputs = self._copy, self.layout.table.outputs
        names = Vocabulary((name, output.names[0]) for output in outputs for name in output.names)

        def meaning_of(cell: Cell) -> Meaning:
            if copy.read(cell).kind != "words" or cell.row in copy.lone_cells:
                return {}
            return {match.meaning: match.closeness for match in names(cell.text)}

        axes = (LabelAxis(copy, line, meaning_of) for line in copy.key_lines)
        return max(
            (axis for axis in axes if axis.best and axis.figures_crossed[1]),
            key=lambda axis: (sum(axis.best.values()), axis.figures_crossed),
            default=None,
        )

    def _share_out_repeated_headings(self) -> None:
        """`fee` and `fee_2` are the first and the second column headed "Fee"."""
        lines = {name: sorted(each) for name, each in self._headed.items()}
        for found in filter(None, map(_REPEAT.fullmatch, self._names)):
            name, first, nth = found[0], found[1], int(found[2])
            if name not in lines and 1 < nth <= len(lines.get(first, ())):
                self._headed[first] = frozenset([lines[first][0]])
                self._headed[name] = frozenset([lines[first][nth - 1]])
                self._in_full |= {first, name}

    def spots(self, region: Region) -> list[list[Spot]]:
        """For each output."""
        parts, outputs = list(product(*region.parts)), range(len(self._names))
        return [[s for lines in parts if (s := self._spot(at, *lines)).likely] for at in outputs]

    def cells_of_formula(self, region: Region, output: int) -> list[list[Cell]]:
        """For each value or band. Its figures may stand below several headings."""
        return [self._cells(output, lines, False) for lines in product(*region.parts)]

    def offers_in(
        self, cells: Sequence[Cell], amount: Amount, formula: Sequence[Amount]
    ) -> list[Offer]:
        """For one figure of a formula. In `£4 plus 80p per kg`, each term is for its own."""
        copy = self._copy
        terms = [cell._replace(text=text) for cell in cells for text in _PLUS.split(cell.text)]
        if any(each.quantity.per for each in formula):
            ratios = [t for t in terms if copy.divisors(t, copy.heading(t, self._direction))]
            if ratios:
                terms = ratios if amount.quantity.per else [t for t in terms if t not in ratios]
        return list(filter(None, map(self._offers_for(amount.quantity), terms)))

    def _find_spot(self, output: int, *given: frozenset[int]) -> Spot:
        name = self._names[output]
        cells = self._cells(output, given, name in self._in_full)
        offers = list(filter(None, map(self._offers[output], cells)))
        own, run = self._headed.get(name, frozenset()), self._headings_run
        return Spot(offers, [each for each in offers if position_of(each.cell, run) in own])

    def _cells(self, output: int, given: Sequence[frozenset[int]], is_headed: bool) -> list[Cell]:
        lines = [
            given[each] - self._keys[each] or self.layout.shared(given[each], each)
            for each in (DOWN, ACROSS)
        ]
        run, own = self._headings_run, self._headed.get(self._names[output], frozenset())
        if is_headed and not lines[run].isdisjoint(own):
            lines[run] &= own
        else:
            lines[run] = lines[run] - (self._all_headed - own) or lines[run]
        rows = self._copy.rows
        cells = (rows[r][c] for r in sorted(lines[DOWN]) for c in sorted(lines[ACROSS]))
        return [cell for cell in cells if self._copy.lone_cells.get(cell.row) is not cell]

    def anywhere(self, output: int, value: Value) -> bool:
        return value in self._everywhere(output).by_value

    def _find_everywhere(self, output: int) -> Spot:
        return Spot(list(filter(None, map(self._offers[output], self._copy.filled))))
