"""The meaning of cells, and finding the rows of a set that match."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import TypeVar

from rulec import intsets
from rulec.core.expressions import relates
from rulec.core.tables import Anything, Bounds, Cell, DefinitionSet, Members, Prefixes, Row, Table
from rulec.core.types import Value

# Each distinct cell takes a mask. Where that would be too many bits, the rows are taken in blocks.
_MOST_BITS, _LEAST_BLOCK = 2**27, 1024
_MOST_REMEMBERED = 1024  # masks of one column
_State = TypeVar("_State")


def accepts(cell: Cell, value: Value) -> bool:
    match cell:
        case Anything():
            return True
        case Members(members, negated):
            return any(member.value == value for member in members) != negated
        case Bounds(bounds):
            return value is not None and all(relates(value, b.op, b.value) for b in bounds)
        case Prefixes(prefixes):
            return isinstance(value, str) and value.startswith(prefixes)


def matches(table: Table, row: Row, values: Mapping[str, Value]) -> bool:
    """Reads a value that an example left out only if the answer depends on it."""
    tests = sorted(zip(table.inputs, row.cells, strict=True), key=lambda t: t[0] not in values)
    return all(isinstance(cell, Anything) or accepts(cell, values[name]) for name, cell in tests)


class RowFinder:
    """`matches` for every row of a set at once, fast enough for thousands of calls."""

    def __init__(self, group: DefinitionSet) -> None:
        self._rows, self._names = group.tried(), group.inputs
        cells = len({id(cell) for _, row in self._rows for cell in row.cells})
        size = max(_MOST_BITS // (cells + 1), _LEAST_BLOCK)
        blocks = {at: self._rows[at : at + size] for at in range(0, len(self._rows), size)}
        # A block's first row is its highest bit, which is the quickest to find.
        self._blocks = [
            (at + len(rows), (1 << len(rows)) - 1, _columns(rows[::-1]))
            for at, rows in blocks.items()
        ]

    def matching(self, values: Mapping[str, Value]) -> Iterator[tuple[Table, Row]]:
        """The rows that match, in the order in which they are tried."""
        if not all(name in values for name in self._names):
            yield from (entry for entry in self._rows if matches(*entry, values))
            return
        keys = {name: _quick(values[name]) for name in self._names}
        for end, mask, columns in self._blocks:
            for name, column in columns:
                mask &= column.accepting(keys[name])
                if not mask:
                    break
            while mask:
                yield self._rows[end - mask.bit_length()]
                mask ^= 1 << mask.bit_length() - 1

    def first(
        self, readers: Mapping[str, Callable[[_State], Value | int]]
    ) -> Callable[[_State], int | None]:
        """A function for the place of the first row that matches, given how to read each column."""
        remembered = lru_cache(_MOST_REMEMBERED // len(self._blocks or [0]))
        blocks = [
            (end, every, [(readers[name], remembered(each.accepting)) for name, each in columns])
            for end, every, columns in self._blocks
        ]

        def place(state: _State) -> int | None:
            for end, every, columns in blocks:
                mask = every
                for read, accepting in columns:
                    accepted = accepting(read(state))
                    mask = accepted if mask is every else mask & accepted
                    if not mask:
                        break
                else:
                    return end - mask.bit_length()
            return None

        return place


def _columns(rows: Sequence[tuple[Table, Row]]) -> list[tuple[str, "_Column"]]:
    """A name that heads two columns of a table has two. A row that does not test it has `-`."""
    cells: dict[tuple[str, int], list[Cell]] = defaultdict(lambda: [Anything()] * len(rows))
    start = 0
    for table, of_table in groupby(rows, itemgetter(0)):
        tests = [row.cells for _, row in of_table]
        for at, column in enumerate(zip(*tests, strict=True)):
            name = table.inputs[at]
            cells[name, table.inputs[:at].count(name)][start : start + len(tests)] = column
        start += len(tests)
    return [(name, _Column(column)) for (name, _), column in cells.items()]


def _quick(value: Value) -> Value | int:
    # Whole numbers hash and compare many times faster as int.
    return value.numerator if isinstance(value, Fraction) and value.denominator == 1 else value


class _Column:
    """Which rows accept a value, as a bit mask."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        self._unless_listed = 0  # `-` and `not:` cells
        self._listing: dict[Value | int, int] = defaultdict(int)
        self._starting: dict[str, int] = defaultdict(int)
        ranges: list[tuple[Bounds, int]] = []
        rows_with = defaultdict(list)  # by id: rows share their equal cells
        for position, cell in enumerate(cells):
            rows_with[id(cell)].append(position)
        for key, cell in dict(zip(map(id, cells), cells, strict=True)).items():
            mask = intsets.mask_of(rows_with[key])
            match cell:
                case Anything():
                    self._unless_listed |= mask
                case Bounds():
                    ranges.append((cell, mask))
                case Prefixes(prefixes):
                    for prefix in prefixes:
                        self._starting[prefix] |= mask
                case Members(members, negated):
                    self._unless_listed |= mask if negated else 0
                    for member in members:
                        self._listing[_quick(member.value)] |= mask
        self._prefix_lengths = set(map(len, self._starting))
        self._marks, self._within = _zones(ranges)

    def accepting(self, value: Value | int) -> int:
        mask = self._unless_listed ^ self._listing.get(value, 0)
        if isinstance(value, str):
            for length in self._prefix_lengths:
                mask |= self._starting.get(value[:length], 0)
        elif value is not None and self._marks:
            at = bisect_left(self._marks, value)
            on_mark = at < len(self._marks) and self._marks[at] == value
            mask |= self._within[2 * at + on_mark]
        return mask


def _zones(ranges: Sequence[tuple[Bounds, int]]) -> tuple[list[Fraction | int], list[int]]:
    """The bounds in order, and the rows accepting each zone: 2i is below mark i, 2i+1 is on it."""
    limits = [
        [(b.op, b.value.numerator if b.value.denominator == 1 else b.value) for b in cell.bounds]
        for cell, _ in ranges
    ]
    marks = sorted({mark for bounds in limits for _, mark in bounds})
    zone_of = {mark: 2 * at + 1 for at, mark in enumerate(marks)}
    zones = [0] * (2 * len(marks) + 2)
    for bounds, (_, mask) in zip(limits, ranges, strict=True):
        start, end = 0, len(zones) - 1
        for op, mark in bounds:
            if op[0] == ">":
                start = max(start, zone_of[mark] + (op == ">"))
            else:
                end = min(end, zone_of[mark] + (op == "<="))
        if start < end:
            zones[start] ^= mask
            zones[end] ^= mask
    for at in range(1, len(zones)):
        # Neighbours with the same rows share one mask, which halves the memory.
        zones[at] = zones[at - 1] ^ zones[at] if zones[at] else zones[at - 1]
    return marks, zones
