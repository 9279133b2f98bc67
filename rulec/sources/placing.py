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
from rulec.sources.formulas import figure_outcome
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
        is_exact = all(test.is_exact for test in row.tests)
        for at in (at for at in row.amounts if at < width):
            why = say("it is in a formula that a value is compared with")
            first = sum(cell == at for cell, _ in outcomes)
            outcomes |= {(at, first + n): unplaced(why) for n in range(len(row.amounts[at]))}
        for at, written in enumerate(row.model.outputs):
            if isinstance(written, Ref):
                for index, found in enumerate(self._in_formula(row, region, at)):
                    outcomes[width + at, index] = _of_all_places(found, is_astray, is_exact)
                continue
            found = list(self._answered(row, region, at, written.value))
            outcome = _of_all_places(found, is_astray, is_exact)
            if isinstance(written, Number) or self._contradicts(row, at, written.value, outcome):
                outcomes[width + at, 0] = outcome
        return Placed(region.matched, outcomes)

    def _in_formula(self, row: CitedRow, region: Region, at: int) -> Iterator[list[Outcome]]:
        """For each of its figures, what came of it in each of the row's places."""
        answers = self._answers[row.table]
        if not (amounts := row.amounts.get(len(row.table.inputs) + at)):
            return
        places = answers.cells_of_formula(region, at)
        is_firm = not region.missed and not answers.layout.is_a_guess
        if not region.matched:  # it is where no other row is
            places = [[cell for cell in each if cell not in self._claimed] for each in places]
        for amount in amounts:
            found = []
            for cells in places:
                offers = answers.offers_in(cells, amount, amounts)
                outcome, used = figure_outcome(amount, offers, amounts, is_firm)
                self._used.update(offer.cell for offer in used)
                if outcome is AGREES and region.missed and region.is_impossible:
                    outcome = unplaced(region.missed)
                found.append(outcome)
            yield found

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
            yield outcome._replace(amount=None) if is_unsure else outcome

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


def _of_all_places(found: Sequence[Outcome], is_astray: bool, is_exact: bool) -> Outcome:
    """A row that strays into the next band has been told so."""
    ranked = sorted(found, key=lambda each: _WORST_FIRST.index(each.verdict))
    if is_astray:
        best = next(each for each in found if each.verdict == ranked[-1].verdict)
        return best._replace(amount=None)
    if not is_exact and ranked[0].verdict != ranked[-1].verdict:
        return unplaced(say("a formula decides which band the row is in"))
    is_one_amount = all(each.amount == ranked[0].amount for each in found)
    return ranked[0] if is_one_amount else ranked[0]._replace(amount=None)
