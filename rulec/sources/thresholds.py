"""Each threshold of a row against the end of the band in which the row lies."""

from collections.abc import Iterator
from fractions import Fraction
from math import inf

from rulec import intsets
from rulec.core.expressions import Order
from rulec.core.tables import Bound, Bounds, Prefixes, numbers_in
from rulec.documents.bands import Edge
from rulec.documents.wording import End
from rulec.report.finding import say
from rulec.sources.band_axes import BandAxis, Interval, Stated
from rulec.sources.cited_rows import CitedRow
from rulec.sources.codes import having_any
from rulec.sources.layout import Region
from rulec.sources.outcomes import AGREES, Outcome, unplaced
from rulec.sources.quantities import Fit

TOGGLED: dict[Order, Order] = {"<=": "<", "<": "<=", ">=": ">", ">": ">="}


def _bands_of(region: Region, at: int) -> list[Interval]:
    """Those of one input in which a row lies, lowest first."""
    axis, picked = region.picks[at]
    found = {picked.named.get(line) for line in region.lines[axis.direction] & picked.lines}
    return sorted((band for band in found if isinstance(band, Interval)), key=lambda band: band.low)


def threshold_outcomes(
    row: CitedRow, at: int, region: Region, is_shared: bool
) -> Iterator[Outcome]:
    """One for each number in an input cell. `is_shared`: another row is in the same place."""
    cell = row.model.cells[at]
    axis = region.picks[at][0] if at in region.picks else None
    numbers, bounds = ([], cell.bounds) if isinstance(cell, Bounds) else (numbers_in(cell), ())
    runs = (
        having_any(cell.prefixes, row.table.inputs[at].type.width)
        if isinstance(cell, Prefixes)
        else ()
    )
    if not isinstance(axis, BandAxis):
        why = say("no column or row of the copy states `{name}`", name=row.table.model.inputs[at])
        yield from [unplaced(why)] * (len(numbers) + len(bounds) + len(runs))
        return
    bands = _bands_of(region, at)
    for number in numbers:
        step = number // axis.quantity.step
        if stated := axis.thresholds.get(number):
            yield _as_stated(axis, stated)
        elif any(band.low <= step <= band.high for band in bands):
            yield AGREES
        else:
            yield unplaced(say("the copy has no band for this value"))
    yield from (_of_codes(axis, run) for run in runs)
    for bound in bounds:
        if at == row.table.sliced:
            yield _of_a_slice(axis, bound, bands, is_shared)
        else:
            yield _outcome(axis, bound, row.tests[at].steps, bands, is_shared)


def _of_codes(axis: BandAxis, run: tuple[int, int]) -> Outcome:
    """Those that start with one prefix, or with several that follow each other."""
    if not (met := axis.meeting(*run)):
        return unplaced(say("the copy has no band for this value"))
    stated = axis.threshold_near(max(met[0].low, run[0]))
    if run[0] in axis.ends["lower"] and run[1] in axis.ends["upper"]:
        return _as_stated(axis, stated)
    return Outcome("differs", say("The copy says {cell}.", cell=stated.cell))


def _of_a_slice(axis: BandAxis, bound: Bound, bands: list[Interval], is_shared: bool) -> Outcome:
    """In a graduated table it is all one which band takes a limit, but not where the limit is.

    So `under £100` is `<=100GBP`, and not `<=99GBP`. Only things that are counted are each in one
    band. A lower bound only repeats the limit below it.
    """
    outcome = _outcome(axis, bound, None, bands, is_shared)
    top = max((band.top for band in bands if band.top), default=None)
    stated = axis.thresholds.get(bound.value)
    is_a_count = axis.quantity.type.kind == "number" and axis.quantity.step == 1
    if stated and outcome.verdict in ("differs", "flipped"):
        turned = _outcome(axis, Bound(TOGGLED[bound.op], bound.value), None, bands, is_shared)
        is_a_limit = bound.op != "<=" or (_may_end_at(stated, top) and not (top and is_a_count))
        if is_a_limit and turned.verdict != "flipped":
            return turned
        return Outcome("differs", outcome.why)
    step = bound.value // axis.quantity.step
    if outcome is AGREES and bound.op == "<=" and not stated and step < axis.quantity.high:
        start = axis.threshold_near(step)
        is_before_it = not top and _roundness(bound.value) >= _roundness(start.value)
        if not (is_before_it or is_a_count):
            return Outcome("differs", say("The copy says {cell}.", cell=start.cell))
    return outcome


def _may_end_at(start: Stated, top: Edge | None) -> bool:
    """At the start of the band above: `0–9,999` may at 10,000, but `0–500` not at 501."""
    if top:
        return top.number == start.value or _roundness(start.value) > _roundness(top.number)
    return start.figure.number % 10 != 1 or start.figure.number == 1


def _roundness(number: Fraction) -> int:
    """The greatest power of ten that divides it."""
    return next((n for n in range(20, -20, -1) if number % Fraction(10) ** n == 0), -20)


def _outcome(
    axis: BandAxis,
    bound: Bound,
    steps: intsets.IntSet | None,
    bands: list[Interval],
    is_shared: bool,
) -> Outcome:
    """`steps` are those that are left to the row, if other rows or bounds may take some."""
    quantity = axis.quantity
    end: End = "lower" if bound.op[0] == ">" else "upper"
    if end == "lower":
        step, limit = quantity.first_from(bound.value, "=" in bound.op), quantity.low
        is_idle = step <= limit
        is_in_force = steps is None or (bool(steps) and steps[0][0] == max(step, limit))
    else:
        step, limit = quantity.last_to(bound.value, "=" in bound.op), quantity.high
        is_idle = step >= limit
        is_in_force = steps is None or (bool(steps) and steps[-1][1] == min(step, limit))
    same = axis.thresholds.get(bound.value)
    no_such = unplaced(say("the copy has no such threshold"))
    if not (bands and is_in_force):
        if step in axis.ends[end]:
            return _as_stated(axis, same or axis.threshold_near(step))
        if is_idle:
            return AGREES
        return _flipped(same) if same else no_such
    band = bands[0] if end == "lower" else max(bands, key=lambda each: each.high)
    edge = band.low if end == "lower" else band.high
    is_open = edge in (-inf, inf)
    if step in band.ends[end] or (is_open and step in axis.ends[end]):
        return _as_stated(axis, same or axis.threshold_near(step))
    if is_idle and (is_open or band.is_point or (end == "lower" and edge == 0)):
        return AGREES  # it only repeats the input's range
    is_at_an_end = min(abs(step - band.low), abs(step - band.high)) <= 1
    stated = axis.threshold_near(step if is_open or is_at_an_end or len(bands) > 1 else edge)
    if stated.value == bound.value:
        return _flipped(stated)
    if stated.doubt:
        return unplaced(stated.doubt)
    into_the_month = bound.value - quantity.value(stated.figure, axis.assumed)
    if stated.figure.days > 1 and 0 <= into_the_month < stated.figure.days:
        return unplaced(say("{cell} names no day", cell=stated.cell))
    is_inside = band.low <= step <= band.high
    if is_inside and (step == limit or (len(bands) == 1 and (is_open or is_shared))):
        return no_such
    return Outcome("differs", say("The copy says {cell}.", cell=stated.cell))


def _flipped(stated: Stated) -> Outcome:
    return Outcome("flipped", say("The copy says {cell}.", cell=stated.cell))


def _as_stated(axis: BandAxis, stated: Stated) -> Outcome:
    if axis.quantity.fit(stated.figure) == Fit.OTHER_CURRENCY:
        return Outcome("differs", say("{cell} is in another currency.", cell=stated.cell))
    return unplaced(stated.doubt) if stated.doubt else AGREES
