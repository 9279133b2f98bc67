"""Places every amount and threshold of the rows that cite one copy."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rulec.core.expressions import Number, Ref
from rulec.core.types import Value
from rulec.documents.cells import Cell
from rulec.report.finding import say
from rulec.sources.answers import Answers
from rulec.sources.cited_rows import CitedRow, CitedTable
from rulec.sources.layout import Layout, Region
from rulec.sources.outcomes import AGREES, Outcome, unplaced
from rulec.sources.quantities import Quantity
from rulec.sources.table_copy import ACROSS, DOWN, Line, TableCopy
from rulec.sources.thresholds import threshold_outcomes

_WORST_FIRST = ("differs", "unplaced", "agrees")


class Placed(NamedTuple):
    matched: int  # how many of the row's cells the copy has
    outcomes: dict[tuple[int, int], Outcome]  # by the cell, and the number within it


class Placement:
    """Rows that cite something else are placed too, so that their cells count as taken."""

    def __init__(self, copy: TableCopy, tables: Sequence[CitedTable]) -> None:
        self._copy = copy
        self._answers = {table: Answers(Layout(copy, table)) for table in tables}
        self._regions = {row: self._answers[t].layout.region(row) for t in tables for row in t.rows}
        self._spots = {row: self._answers[row.table].spots(at) for row, at in self._regions.items()}
        self._claimed = {
            offer.cell
            for row, outputs in self._spots.items()
            if self._regions[row].missed is None
            for spots in outputs
            for spot in spots
            if spot.is_plain and (len(spot.likely) == 1 or self._regions[row].matched)
            for offer in spot.likely
        }
        self._rows_at = Counter(region.lines for region in self._regions.values())
        self._used: set[Cell] = set()
        self.rows = {row: self._placed(row, region) for row, region in self._regions.items()}

    def _placed(self, row: CitedRow, region: Region) -> Placed:
        width, is_shared = len(row.table.inputs), self._rows_at[region.lines] > 1
        outcomes = {
            (at, index): outcome
            for at, column in enumerate(row.table.inputs)
            if isinstance(column, Quantity)
            for index, outcome in enumerate(threshold_outcomes(row, at, region, is_shared))
        }
        is_astray = any(each is not AGREES for each in outcomes.values())
        for at, written in enumerate(row.model.outputs):
            if isinstance(written, Ref):
                continue
            found = list(self._answered(row, region, at, written.value))
            # A row that strays into the next band has been told so.
            order = _WORST_FIRST[::-1] if is_astray else _WORST_FIRST
            outcome = min(found, key=lambda each: order.index(each.verdict))
            if isinstance(written, Number) or self._contradicts(row, at, written.value, outcome):
                outcomes[width + at, 0] = outcome
        return Placed(region.matched, outcomes)

    def _answered(self, row: CitedRow, region: Region, at: int, value: Value) -> Iterator[Outcome]:
        answers, missed = self._answers[row.table], region.missed
        found = [spot.outcome(value, missed, self._claimed) for spot in self._spots[row][at]]
        nothing = Outcome("differs", say("The copy has no amount for this row."), is_firm=False)
        for outcome, offers in found or [(nothing, ())]:
            self._used.update(offer.cell for offer in offers)
            is_unsure = answers.layout.is_a_guess or not outcome.is_firm
            is_elsewhere = (
                outcome.verdict == "differs" and is_unsure and answers.anywhere(at, value)
            )
            if is_elsewhere or (outcome is AGREES and region.is_impossible):
                outcome = unplaced(missed or say("the row's words and bounds do not lead to it"))
            yield outcome

    def _contradicts(self, row: CitedRow, at: int, value: Value, outcome: Outcome) -> bool:
        """A word or `none` is no amount, but the copy may have another answer in its place."""
        if outcome.verdict != "differs" or not outcome.is_firm or not self._regions[row].matched:
            return False
        if value is None:
            return all(each.is_plain and each.likely[0].values for each in self._spots[row][at])
        return self._answers[row.table].anywhere(at, value)

    def unused(self) -> list[Cell]:
        """The cells that are just a number, and are neither a key nor the place of an answer."""
        keys = {line for answers in self._answers.values() for line in answers.layout.key_lines}
        return [
            cell
            for cell in self._copy.filled
            if cell not in self._used
            and cell.row not in self._copy.lone_cells
            and keys.isdisjoint([Line(DOWN, cell.column), Line(ACROSS, cell.row)])
            and (reading := self._copy.read(cell)).numbers
            and not (reading.is_zero_word or reading.is_date)
        ]
