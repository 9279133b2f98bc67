"""Rows against the copies that they cite: E116, E119, W120 and W203."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import accumulate
from math import inf

from msgspec.structs import replace

from rulec.analyze.literals import is_word
from rulec.analyze.units import UNITS
from rulec.diagnostics.finding import Fix, Prose, Span, say
from rulec.model.tables import RowId
from rulec.sources.bands import Band, Bands, Threshold, band_of
from rulec.sources.copies import table_path
from rulec.sources.figures import in_base_unit
from rulec.sources.sides import Side
from rulec.sources.table_copy import ANY_UNIT, Key, Part, Shown, TableCopy, literal_keys
from rulec.syntax import tree
from rulec.syntax.faults import Fault, Findings
from rulec.syntax.lexer import Token
from rulec.syntax.suggestions import listed

_SIDES: dict[str, Side] = {"<=": "low", ">": "low", "<": "high", ">=": "high"}
_TOGGLED = {"<=": "<", "<": "<=", ">=": ">", ">": ">="}


@dataclass
class _Row:
    """A row of a table, or a clause, with the copies that it is held to."""

    table: tree.Table | tree.Clause
    number: int
    inputs: Sequence[tree.Cell]
    outputs: Sequence[tree.Cell]
    copies: Sequence[TableCopy]

    @cached_property
    def amounts(self) -> list[frozenset[Key]]:
        return [_keys(cell.values[0]) for cell in self.outputs]

    def cell_span(self, index: int) -> Span:
        if isinstance(self.table, tree.Table):
            return self.table.grid.rows[self.number - 1].cell_span(index)
        return [*self.inputs, *self.outputs][index].span


def compare_rows(file: tree.File, texts: Mapping[str, str], findings: Findings) -> None:
    """`texts` are the copies by path. A citation with a copy missing has been reported."""
    documents = {s.name.text: s.locator.unquoted for s in file.sources if s.kind == "file"}
    bases = _base_units(file) if texts else set()
    indexed = cache(lambda path: TableCopy(texts[path], bases))

    def copies(citation: tree.Citation | None) -> list[TableCopy]:
        if citation is None or (document := documents.get(citation.source.text)) is None:
            return []
        paths = [table_path(document, fragment) for fragment in citation.fragments]
        return [indexed(path) for path in paths] if all(path in texts for path in paths) else []

    rows = []
    for table in file.tables:
        inherited = copies(table.citation)
        if isinstance(table, tree.Clause):
            rows.append(_Row(table, 1, [c.cell for c in table.conditions], [table.then], inherited))
            continue
        width = len(table.grid.inputs)
        for number, written in enumerate(table.grid.rows, 1):
            own = copies(written.citation) if written.citation else inherited
            rows.append(_Row(table, number, written.cells[:width], written.cells[width:], own))
    citing = [row for row in rows if row.copies]
    for row, bands in zip(citing, _bands(citing), strict=True):
        for fault in (*_wrong_amounts(row, bands), *_flipped_bounds(row)):
            place = RowId(row.table.name.text, row.number)
            fault.finding = replace(fault.finding, table=place.table, row=place.row, rows=(place,))
            findings.report(fault)
    for table in file.tables:
        if isinstance(table, tree.Table) and table.citation:
            for fragment, copy in zip(
                table.citation.fragments, copies(table.citation), strict=False
            ):
                if unused := _unused(copy, list(_rows_beside(table, copy, rows))):
                    findings.report(_unused_values(table, fragment, unused))


def _base_units(file: tree.File) -> set[str]:
    cells: list[tree.Cell] = []
    for table in file.tables:
        if isinstance(table, tree.Clause):
            cells += [*(condition.cell for condition in table.conditions), table.then]
        else:
            cells += [cell for row in table.grid.rows for cell in row.cells]
    units = {token.unit for token in _tokens(cells) if token.type == "NUMBER"}
    return {UNITS[unit].base for unit in units & UNITS.keys()}


def _tokens(cells: Iterable[tree.Cell]) -> Iterator[Token]:
    return (t for cell in cells for t in (*cell.values, *(bound.value for bound in cell.bounds)))


def _keys(token: Token) -> frozenset[Key]:
    """Empty for anything but a number in a known unit."""
    if token.type != "NUMBER" or token.unit not in UNITS:
        return frozenset()
    return literal_keys(token.number, UNITS[token.unit])


def _amounts(rows: Iterable[_Row]) -> set[Key]:
    return {key for row in rows for keys in row.amounts for key in keys}


def _bands(rows: Sequence[_Row]) -> Iterator[dict[TableCopy, Band]]:
    """For each row, its band in each copy where it has one."""
    amounts = _amounts(rows)
    thresholds = [[_thresholds(cell, amounts) for cell in row.inputs] for row in rows]
    columns: dict[tuple[str, int], list[Threshold]] = defaultdict(list)
    for row, cells in zip(rows, thresholds, strict=True):
        for index, cell in enumerate(cells):
            columns[row.table.name.text, index] += cell
    bands = cache(lambda copy, table, index: Bands(copy, columns[table, index]))
    for row, cells in zip(rows, thresholds, strict=True):
        found = {}
        for copy in row.copies:
            bounded = [(bands(copy, row.table.name.text, i), c) for i, c in enumerate(cells) if c]
            if bounded and (band := band_of(bounded, _headings(row, copy))):
                found[copy] = band
        yield found


def _thresholds(cell: tree.Cell, amounts: set[Key]) -> list[Threshold]:
    # Where an exact value is also an amount, the copy's number may be either.
    if cell.single and (keys := _keys(cell.single)) and amounts.isdisjoint(keys):
        return [Threshold(keys, None)]
    return [
        Threshold(keys, "upper" if bound.op[0] == "<" else "lower")
        for bound in cell.bounds
        if (keys := _keys(bound.value))
    ]


def _headings(row: _Row, copy: TableCopy) -> list[Part]:
    words = (cell.single for cell in row.inputs if cell.single and is_word(cell.single))
    return [part for word in words if (part := copy.headed_by(word.text))]


def _wrong_amounts(row: _Row, bands: Mapping[TableCopy, Band]) -> Iterator[Fault]:
    words = [
        word.text
        for cell in row.inputs
        if cell.kind == "members"
        for word in cell.values
        if is_word(word) and any(copy.headed_by(word.text) for copy in row.copies)
    ]
    for index, keys in enumerate(row.amounts, len(row.inputs)):
        if not keys:
            continue
        if word := next((word for word in words if not _heads(word, keys, row.copies)), None):
            label = say("the copy does not show this amount under `{heading}`", heading=word)
        elif not (showing := [c for c in row.copies if not c.places.keys().isdisjoint(keys)]):
            label = say("the copy does not show this amount")
        else:
            if note := _what_the_band_shows(keys, [bands.get(copy) for copy in showing]):
                label = say("the copy shows this amount, but not in this row's band")
                yield Fault("W203", row.cell_span(index), label, note)
            continue
        yield Fault("E116", row.cell_span(index), label, _what_it_shows(row.copies, words))


def _what_the_band_shows(amount: frozenset[Key], bands: Sequence[Band | None]) -> Prose | None:
    """None unless every copy that has the amount shows another in the row's band."""
    for band in bands:
        if band is None or not (shown := band.bands.instead_of(amount, band)):
            return None
        wording = band.bands.wording(band.line)[:200]
    numbers = listed(dict.fromkeys(figure.text for figure in shown))
    return say("For `{band}` the copy shows {numbers}.", band=wording, numbers=numbers)


def _heads(word: str, keys: frozenset[Key], copies: Sequence[TableCopy]) -> bool:
    return any(
        key in copy.places and part.meets(copy.places[key])
        for copy in copies
        if (part := copy.headed_by(word))
        for key in keys
    )


def _what_it_shows(copies: Sequence[TableCopy], words: list[str]) -> Prose:
    shown: dict[str, None] = {}
    for copy in copies:
        figures = copy.figures
        for word in words:
            if part := copy.headed_by(word):
                figures = [f for f in figures if f.row in part.rows or f.column in part.columns]
        shown |= dict.fromkeys(figure.text for figure in figures)
    if not shown:
        return say("The copy shows no number for this row.")
    return say("For this row the copy shows {numbers}.", numbers=listed(shown))


def _flipped_bounds(row: _Row) -> Iterator[Fault]:
    for index, cell in enumerate(row.inputs):
        for bound in cell.bounds:
            wordings = {
                side: wording
                for copy in row.copies
                for key in sorted(_keys(bound.value))
                for side, wording in copy.wordings.get(key, {}).items()
            }
            if len(wordings) == 1 and _SIDES[bound.op] not in wordings:
                yield _flipped(row.cell_span(index), cell, bound, *wordings.values())


def _flipped(span: Span, cell: tree.Cell, bound: tree.Bound, wording: str) -> Fault:
    value = bound.value.text
    if "=" in bound.op:
        label = say("this row takes exactly {value}, and the copy's band does not", value=value)
    else:
        label = say(
            "this row leaves out exactly {value}, and the copy's band takes it", value=value
        )
    bounds = [(_TOGGLED[b.op] if b is bound else b.op) + b.value.text for b in cell.bounds]
    note = say("The copy says `{wording}`.", wording=wording[:200])
    return Fault("E119", span, label, note, fix=Fix("flip_bound", " ".join(bounds)))


def _rows_beside(table: tree.Table, copy: TableCopy, rows: Iterable[_Row]) -> Iterator[_Row]:
    """A table's rows, and those of its exceptions and main rule that cite the same copy."""
    output = table.outputs[0].name.text
    for row in rows:
        if row.table is table or (copy in row.copies and row.table.outputs[0].name.text == output):
            yield row


def _unused(copy: TableCopy, rows: Sequence[_Row]) -> list[Shown]:
    inputs = {cell.text: cell for row in rows for cell in row.inputs}.values()
    thresholds = {key for token in _tokens(inputs) for key in _keys(token)}
    amounts = _amounts(rows)
    numbers = [figure for figure in copy.figures if figure.is_whole_cell]
    others = [figure for figure in numbers if thresholds.isdisjoint(figure.keys)]
    left = [figure for figure in others if amounts.isdisjoint(figure.keys)]
    if not left:
        return []
    among_amounts = _among_amounts(numbers, [f for f in others if not amounts.isdisjoint(f.keys)])
    intervals = _Intervals(inputs)
    # A band of ages has no unit, but it does not account for an amount of money.
    return [
        figure
        for figure in left
        if among_amounts(figure)
        or not any(key[1] and intervals.hold(key) for key in figure.threshold_keys)
    ]


def _among_amounts(numbers: list[Shown], amounts: list[Shown]) -> Callable[[Shown], bool]:
    """A bare price of 800 lies inside `>60cm`, and only its column shows that it is no length."""
    in_column, amounts_in_column = (Counter(f.column for f in each) for each in (numbers, amounts))
    top = numbers[0].row
    # Thresholds may run along the top, above the amounts.
    has_thresholds_on_top = sum(f.row == top for f in numbers) > 1 and all(
        f.row != top for f in amounts
    )
    return lambda figure: (
        2 * amounts_in_column[figure.column] >= in_column[figure.column]
        and not (has_thresholds_on_top and figure.row == top)
    )


class _Intervals:
    """Comparison cells. Their ends can be taken as closed, since each is a literal anyway."""

    def __init__(self, cells: Iterable[tree.Cell]) -> None:
        ends: dict[str, list[tuple[Fraction | float, Fraction | float]]] = defaultdict(list)
        for cell in cells:
            if cell.bounds and all(_keys(bound.value) for bound in cell.bounds):
                low = max(self._values(cell, ">"), default=-inf)
                high = min(self._values(cell, "<"), default=inf)
                for base in (UNITS[cell.bounds[0].value.unit].base, ANY_UNIT):
                    ends[base].append((low, high))
        self._lows = {base: sorted(low for low, _ in pairs) for base, pairs in ends.items()}
        self._reach = {
            base: list(accumulate((high for _, high in sorted(pairs)), max))
            for base, pairs in ends.items()
        }

    @staticmethod
    def _values(cell: tree.Cell, direction: str) -> list[Fraction | float]:
        tokens = (bound.value for bound in cell.bounds if bound.op[0] == direction)
        return [in_base_unit(token.number, UNITS[token.unit]) for token in tokens]

    def hold(self, key: Key) -> bool:
        magnitude, base = key
        starting_below = bisect_right(self._lows.get(base, []), magnitude)
        return starting_below > 0 and magnitude <= self._reach[base][starting_below - 1]


def _unused_values(table: tree.Table, fragment: Token, unused: list[Shown]) -> Fault:
    values = listed(dict.fromkeys(figure.text for figure in unused))
    label = say("no row uses {values}", values=values)
    note = say("A row may be missing. If the table takes only part of the copy, cite it by row.")
    fault = Fault("W120", fragment.span, label, note)
    fault.finding = replace(fault.finding, table=table.name.text)
    return fault
