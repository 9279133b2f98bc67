"""An axis of bands or of single numbers, in the steps of the rule's input."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, cached_property
from itertools import accumulate, chain, cycle, pairwise, product
from math import inf
from typing import NamedTuple

from rulec import intsets
from rulec.documents.bands import Band, Edge, edge_of, fitted
from rulec.documents.cells import Cell, carried_on
from rulec.documents.figures import Figure
from rulec.documents.readings import CellReader, Limit
from rulec.documents.wording import AT_LEAST, FROM, TO, UP_TO, End, Wording
from rulec.report.finding import Prose
from rulec.sources.axes import Axis
from rulec.sources.cited_rows import Test
from rulec.sources.codes import in_full, listed_codes
from rulec.sources.quantities import Fit, Quantity
from rulec.sources.table_copy import DOWN, Line, TableCopy, turned


class Stated(NamedTuple):
    """A threshold of the copy."""

    value: Fraction
    cell: Cell
    figure: Figure
    doubt: Prose | None


@dataclass(eq=False)
class Interval:
    """A band on the input's steps. Each end may be written in more than one way."""

    low: float
    high: float
    is_point: bool
    top: Edge | None = None  # its upper end, if it states one
    ends: dict[End, set[int]] = field(default_factory=lambda: {"lower": set(), "upper": set()})


@dataclass(eq=False)
class _Written:
    limits: dict[Limit, Cell]  # the lower end first
    is_point: bool
    doubt: Prose | None


class BandAxis(Axis):
    def __init__(
        self,
        copy: TableCopy,
        line: Line,
        quantity: Quantity,
        read: CellReader,
        is_anothers: Callable[[str], bool],
    ) -> None:
        super().__init__(copy, _with_upper_ends(copy, line))
        self.quantity, self._read, self._is_anothers = quantity, read, is_anothers
        self._written = self._read_bands()
        self._distinct = list(dict.fromkeys(chain(*self._written.values())))
        self._limits = [limit for each in self._distinct for limit in each.limits]
        self.assumed = quantity.unit

    def _read_bands(self) -> dict[int, list[_Written]]:
        copy, are_codes = self.copy, self.quantity.type.kind == "digits"
        found: dict[int, list[_Written]] = {}
        known: dict[Hashable, list[_Written]] = {}
        for position, cells in enumerate(zip(*map(copy.cells, self.lines), strict=True)):
            readings = [self._read(cell) for cell in cells]
            if not any(r.figures or r.labelled or (are_codes and r.among) for r in readings):
                continue
            if readings[0].labelled and self._is_anothers(cells[0].text):
                continue
            if cells[0].row in copy.lone_cells and not readings[0].limits:
                continue
            # "Weight (max. 30 kg)" is a heading: it has no amount beside it, though others have.
            may_be_heading = readings[0].labelled and not found and copy.has_numbers
            if may_be_heading and not copy.has_a_number(self._crossing(position)):
                continue
            key = (*readings, *(copy.heading(cell, self.direction) for cell in cells))
            if key not in known:
                known[key] = self._codes_in(cells) if are_codes else self._bands_in(cells)
            if written := known[key]:
                found[position] = written
        return found

    def _codes_in(self, cells: Sequence[Cell]) -> list[_Written]:
        width, lengths = self.quantity.type.width, self.quantity.prefix_lengths
        found = []
        for parts in zip(*map(listed_codes, cells), strict=False):
            if not (band := self._band_in(parts)):
                continue
            whole = {part.address: cell for part, cell in zip(parts, cells, strict=True)}
            limits = {
                in_full(limit, part.text, width, lengths): whole[part.address]
                for limit, part in band.limits.items()
            }
            is_point = band.is_point and limits.keys() == band.limits.keys()
            found.append(_Written(limits, is_point, band.doubt))
        return found

    def _bands_in(self, cells: Sequence[Cell]) -> list[_Written]:
        """Two for hours that run past midnight."""
        if not (band := self._band_in(cells)):
            return []
        numbers = [limit.figure.number for limit in band.limits]
        if self.quantity.type.kind != "time" or numbers == sorted(numbers):
            return [band]
        ends = (end for end in band.limits.items() if end[0].figure.number)
        return [_Written(dict([end]), False, band.doubt) for end in ends]

    def _band_in(self, cells: Sequence[Cell]) -> _Written | None:
        limits: dict[End, tuple[Limit, Cell]] = {}
        is_point, doubt = False, None
        for cell in cells:
            reading = self._read(cell).labelled or self._read(cell)
            heading = self.copy.heading(cell, self.direction)
            if heading.needs_other_end and len(cells) == 1:
                heading = heading._replace(wording=None)
            if len(reading.numbers) > 1:
                return None
            if not (stated := heading.limits(reading)) and reading.numbers:
                stated, is_point = tuple(Limit(reading.numbers[0], w) for w in (FROM, TO)), True
            for figure, (_, wording) in zip(cycle(reading.figures_with_units), stated):
                meanings = self.copy.meanings(figure, cell, heading, self.quantity)
                if self.quantity.fit(meanings[-1]) == Fit.OTHER_KIND:
                    return None
                limits[wording.end] = Limit(meanings[-1], wording), cell
                alternatives = meanings * len(self.copy.readings(cell))
                doubt = doubt or self.quantity.doubt(cell, reading, alternatives, heading)
        ordered = dict(limits[end] for end in ("lower", "upper") if end in limits)
        return _Written(ordered, is_point, doubt) if ordered else None

    @property
    def stated(self) -> Collection[int]:
        return self._written

    @property
    def worded(self) -> int:
        """How many different bands it has that are not single numbers."""
        return sum(not each.is_point for each in self._distinct)

    @property
    def states_the_unit(self) -> bool:
        return all(self.quantity.fit(limit.figure) == Fit.SAME for limit in self._limits)

    def assume(self, thresholds: Collection[Fraction]) -> int:
        """Where one side states no unit, takes the one in which most of these are found, and
        says how many.
        """
        figures = [limit.figure for limit in self._limits]
        counts = {
            unit: len({self.quantity.value(f, unit) for f in figures}.intersection(thresholds))
            for unit in self.quantity.assumptions(figures)
        }
        self.assumed = max(counts, key=counts.__getitem__)
        return counts[self.assumed]

    @cached_property
    def thresholds(self) -> dict[Fraction, Stated]:
        found: dict[Fraction, Stated] = {}
        for each in self._distinct:
            for limit, cell in each.limits.items():
                value = self._edge(limit).number
                found.setdefault(value, Stated(value, cell, limit.figure, each.doubt))
        return found

    @cached_property
    def _sorted_thresholds(self) -> list[Fraction]:
        return sorted(self.thresholds)

    def threshold_near(self, step: float) -> Stated:
        values, wanted = self._sorted_thresholds, int(step) * self.quantity.step
        at = bisect_left(values, wanted)
        return self.thresholds[min(values[max(at - 1, 0) : at + 1], key=lambda v: abs(v - wanted))]

    def _edge(self, limit: Limit) -> Edge:
        return edge_of(limit, self.quantity.value(limit.figure, self.assumed))

    @cached_property
    def _lines(self) -> dict[Interval, list[int]]:
        """Each band, with the lines that it picks."""
        ladders: dict[Hashable, dict[_Written, list[int]]] = defaultdict(lambda: defaultdict(list))
        cases = self._cases()
        for position, listed in self._written.items():
            for written, line in product(listed, self.covered(position)):
                ladders[cases[line]][written].append(line)
        fit = cache(self._fit)
        lines: dict[Interval, list[int]] = defaultdict(list)
        for ladder in ladders.values():
            for written, steps in fit(tuple(ladder)).items():
                lines[steps] += ladder[written]
        return lines

    def _cases(self) -> list[tuple[str, ...]]:
        """For each line, its other keys. Bands meet only within one case."""
        own = self.lines[0].at
        keys = []
        for at in range(self.copy.length(turned(self.direction))):
            line = Line(self.direction, at)
            if line in self.lines or not (at < own or line in self.others):
                continue
            cells = self.copy.cells(line)
            texts = [cell.text for cell in carried_on(cells)]
            inside = [texts[position] for position in self._written]
            has_words = any(
                self.copy.read(cells[position]).kind == "words" for position in self._written
            )
            # A label that never repeats only names its band, as "Basic rate" does.
            if line in self.others or (has_words and len(set(inside)) < len(inside)):
                keys.append(texts)
        if self.direction == DOWN:
            titles = {r: c for r, c in self.copy.lone_cells.items() if r not in self._written}
            sections = carried_on(titles.get(c.row) or c._replace(text="") for c in self.cells)
            keys.append([cell.text for cell in sections])
        return list(zip(*keys, strict=True)) or [()] * len(self.cells)

    def _fit(self, ladder: Sequence[_Written]) -> dict[_Written, Interval]:
        bands = {}
        for each in ladder:
            edges = {limit.wording.end: self._edge(limit) for limit in each.limits}
            bands[each] = Band(
                next(iter(each.limits.values())), edges.get("lower"), edges.get("upper")
            )
        # An end that two bands share without saying whose it is may go to either.
        ways = [fitted(bands.values(), boundary, []) for boundary in ("below", "above")]
        found = {}
        for each, band in bands.items():
            steps = found[each] = Interval(-inf, inf, each.is_point)
            for way in ways:
                if lower := way[band].lower:
                    steps.ends["lower"].add(self.quantity.first_from(*lower[:2]))
                if upper := way[band].upper:
                    steps.ends["upper"].add(self.quantity.last_to(*upper[:2]))
            if not steps.is_point:
                self._add_ends_shared_with_other_cases(band, steps)
            steps.low = max(steps.ends["lower"], default=-inf)
            steps.high = min(steps.ends["upper"], default=inf)
            steps.top = band.upper
            if self.quantity.may_overlap and not band.upper:
                steps.ends["upper"].add(self.quantity.high)
            if self.quantity.may_overlap and not band.lower:
                steps.ends["lower"].add(self.quantity.low)
        for below, above in pairwise(sorted(ladder, key=lambda each: found[each].low)):
            if found[below].high < found[above].low and self._are_neighbours(below, above):
                found[below].ends["upper"].add(int(found[above].low) - 1)
                found[above].ends["lower"].add(int(found[below].high) + 1)
        return found

    def _add_ends_shared_with_other_cases(self, band: Band, steps: Interval) -> None:
        lower, upper = band.lower, band.upper
        if lower and not lower.is_explicit and (lower.number, UP_TO) in self._explicit:
            steps.ends["lower"].add(self.quantity.first_from(lower.number, False))
        if upper and not upper.is_explicit and (upper.number, AT_LEAST) in self._explicit:
            steps.ends["upper"].add(self.quantity.last_to(upper.number, False))

    @cached_property
    def _explicit(self) -> set[tuple[Fraction, Wording]]:
        explicit = (limit for limit in self._limits if limit.wording.is_explicit)
        return {(self._edge(limit).number, limit.wording) for limit in explicit}

    def _are_neighbours(self, first: _Written, second: _Written) -> bool:
        """A rule may give either band what lies between `1-5` and `6-10`, or between two points."""
        if first.is_point or second.is_point:
            return True
        (*_, last), (following, *_) = first.limits, second.limits
        if (last.wording.end, following.wording.end) != ("upper", "lower"):
            return False
        end, start = self._edge(last).number, self._edge(following).number
        one = following.figure._replace(number=Fraction(1))
        zero = one._replace(number=Fraction(0))
        unit = self.quantity.value(one, self.assumed) - self.quantity.value(zero, self.assumed)
        gap = (start - end) / unit
        # As from 1,949,000 to 1,950,000: the figures count in thousands.
        is_last_digit = gap > 0 and str(gap).strip("0") == "1" and (end / unit / gap) % 10 == 9
        return gap <= 1 or is_last_digit

    @cached_property
    def _index(self) -> tuple[list[Interval], list[float], list[float]]:
        bands = sorted(self._lines, key=lambda band: band.low)
        reach = list(accumulate((band.high for band in bands), max))
        return bands, [band.low for band in bands], reach

    @cached_property
    def ends(self) -> dict[End, set[int]]:
        """Where a row may start or stop, beside any band."""
        lows = {step for band in self._lines for step in band.ends["lower"]}
        highs = {step for band in self._lines for step in band.ends["upper"]}
        return {"lower": lows | {s + 1 for s in highs}, "upper": highs | {s - 1 for s in lows}}

    def meeting(self, low: int, high: int) -> list[Interval]:
        bands, lows, reach = self._index
        near = bands[bisect_left(reach, low) : bisect_right(lows, high)]
        return [band for band in near if band.high >= low]

    def _pick(self, test: Test) -> tuple[Mapping[int, Hashable], frozenset[int]]:
        named: dict[int, Hashable] = {}
        exact: set[int] = set()
        met: set[Interval] = set()
        for low, high in test.steps:
            for band in self.meeting(low, high):
                met.add(band)
                named |= dict.fromkeys(self._lines[band], band)
                if len(test.steps) == 1 and self._is_exactly(band, low, high):
                    exact.update(self._lines[band])
        if (
            met
            and self.rest
            and intsets.subtract(test.steps, intsets.union(map(self._widest, met)))
        ):
            named |= dict.fromkeys(self.rest)
        return named, frozenset(exact)

    def _widest(self, band: Interval) -> tuple[int, int]:
        low = min(() if band.is_point else band.ends["lower"], default=self.quantity.low)
        return low, max(band.ends["upper"], default=self.quantity.high)

    def _is_exactly(self, band: Interval, low: int, high: int) -> bool:
        starts = low in band.ends["lower"] or band.low <= low == self.quantity.low
        return starts and (high in band.ends["upper"] or band.high >= high == self.quantity.high)


def band_axes(
    copy: TableCopy, quantity: Quantity, is_anothers: Callable[[str], bool]
) -> Iterator[BandAxis]:
    """Every line that has figures of the right kind, in each notation that the copy may be in.

    `is_anothers` says that a cell's words name another input.
    """
    for line in copy.key_lines:
        for read in copy.readers:
            if (axis := BandAxis(copy, line, quantity, read, is_anothers)).stated:
                yield axis


def _with_upper_ends(copy: TableCopy, line: Line) -> list[Line]:
    """A "From" line with the "To" line beside it."""
    beside = Line(line.direction, line.at + 1)
    if beside.at < copy.length(turned(line.direction)):
        ends = [copy.heading(copy.cells(each)[-1], line.direction).end for each in (line, beside)]
        if ends == ["lower", "upper"]:
            return [line, beside]
    return [line]
