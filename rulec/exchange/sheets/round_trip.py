"""A rule as a workbook to edit, and the edited workbook as that rule again.

Each table gets a sheet. The last sheet keeps the rule's text, so that an import changes only the
cells that were changed: types, formulas, examples, comments and spellings all stay.
"""

import io
import re
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cache
from typing import Any

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font, PatternFill

from rulec.diagnostics.display import display_width
from rulec.exchange.draft import formatted, reason_of
from rulec.exchange.errors import Refused, quoted
from rulec.exchange.names import rule_name
from rulec.exchange.numbers import with_places
from rulec.exchange.sheets.cells import Cell, letters
from rulec.model.spelling import spell_decimal
from rulec.sources.documents.number_formats import formatted as shown_number
from rulec.sources.documents.workbook import Sheet
from rulec.sources.figures import SIGNS, figures_in, normalised
from rulec.syntax import parse, tree
from rulec.syntax.lexer import decimal_places
from rulec.syntax.lines import decode, split_bars, split_comment

RULE_SHEET = "rulec"
_FORMAT = "rulec workbook 1: edit the other sheets, then run `rulec import xlsx`. Leave this one."
_LONGEST_TITLE = 31
_LONGEST_TEXT = 32_000  # a cell holds 32,767 characters
_MOST_DIGITS = 15
_BARE = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")


def workbook_of(rule: bytes) -> bytes:
    file = _parsed(rule)
    if not (tables := _tables(file)):
        raise Refused("it has no table to put in a workbook")
    if ILLEGAL_CHARACTERS_RE.search(text := decode(rule)):
        raise Refused("it has a control character, which a workbook cannot hold")
    book = Workbook()
    book.remove(book.worksheets[0])
    for title, table in tables.items():
        _write_table(book.create_sheet(title), table.grid)
    kept = book.create_sheet(RULE_SHEET)
    for row, line in enumerate([_FORMAT, *text.replace("\r\n", "\n").split("\n")], 1):
        for column, start in enumerate(range(0, len(line), _LONGEST_TEXT), 1):
            _write_text(kept.cell(row, column), line[start : start + _LONGEST_TEXT])
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def _parsed(rule: bytes) -> tree.File:
    file, findings = parse(rule)
    if file is None:
        raise Refused(f"the rule in the sheet `{RULE_SHEET}` is damaged: {reason_of(findings[0])}")
    return file


def _tables(file: tree.File) -> dict[str, tree.Table]:
    """By the title of the sheet. Titles are short, and compared without case."""
    tables: dict[str, tree.Table] = {}
    taken = {RULE_SHEET, "history"}  # Excel keeps the second for itself
    for number, table in enumerate((t for t in file.tables if isinstance(t, tree.Table)), 1):
        title = re.sub(r"[\\']", "_", table.name.text)
        if len(title.encode("utf-16-le")) > 2 * _LONGEST_TITLE or title.casefold() in taken:
            title = f"{title[:12]} {number}"
        taken.add(title.casefold())
        tables[title] = table
    return tables


def _write_table(sheet: Any, grid: tree.Grid) -> None:
    for at, column in enumerate((*grid.inputs, *grid.outputs)):
        top = sheet.cell(1, at + 1)
        _write_text(top, column.name.text)
        top.font = Font(bold=True)
        top.fill = PatternFill("solid", fgColor="E7E6E6" if at < len(grid.inputs) else "FFF2CC")
        texts = {column.name.text, *(row.cells[at].text for row in grid.rows)}
        sheet.column_dimensions[letters(at)].width = min(max(map(display_width, texts)) + 4, 60)
    for number, row in enumerate(grid.rows, 2):
        for at, cell in enumerate(row.cells, 1):
            place = sheet.cell(number, at)
            if amount := _as_number(cell):
                place.value, place.number_format = amount
            else:
                _write_text(place, cell.text)
    sheet.freeze_panes = "A2"


def _write_text(place: Any, text: str) -> None:
    """Text stays text, also when someone edits the cell: `-`, `=x` and `1, 2` look like more."""
    if len(text) > _LONGEST_TEXT:
        raise Refused(f"the cell {quoted(text)} is too long for a workbook")
    place.value = text
    place.data_type, place.number_format, place.quotePrefix = "s", "@", True


def _as_number(cell: tree.Cell) -> tuple[float, str] | None:
    """The value and its format, for a number that a spreadsheet holds exactly."""
    token = cell.single
    if token is None or token.type != "NUMBER":
        return None
    if len(Decimal(spell_decimal(token.number)).as_tuple().digits) > _MOST_DIGITS:
        return None
    digits = f"0.{'0' * decimal_places(token)}" if decimal_places(token) else "General"
    if token.unit == "%":
        return float(token.number / 100), f"0.{'0' * max(decimal_places(token), 2)}%"
    return float(token.number), digits + f'" {token.unit}"' * bool(token.unit)


def edited_rule(sheets: Mapping[str, Sheet], name: str | None) -> bytes:
    kept = ["".join(row) for row in sheets[RULE_SHEET].grid]
    if kept[:1] != [_FORMAT]:
        raise Refused(
            f"the sheet `{RULE_SHEET}` is not from this version of `rulec export`; give `--sheet`"
        )
    lines = kept[1:]
    file = _parsed("\n".join(lines).encode())
    origins: dict[int, str] = {}  # for a message about a row: by its index in `written`
    replaced: dict[int, list[tuple[str, str]]] = {}
    for title, table in _tables(file).items():
        if title not in sheets:
            raise Refused(f"the sheet {quoted(title)} is missing; it may have been renamed")
        replaced |= _Table(title, table.grid, lines).edited(sheets[title])
    if name and name != file.name.text:
        replaced[file.name.span.line] = [(f"rule {rule_name(name).declared} {file.version}", "")]
    written = []
    for number, line in enumerate(lines, 1):
        for text, origin in replaced.get(number, [(line, "")]):
            written.append(text)
            origins[len(written)] = origin
    rule = "\n".join(written).encode()
    for finding in parse(rule).findings[:1]:
        span = finding.spans[0]
        before = written[span.line - 1].encode()[: span.column - 1].decode(errors="ignore")
        place = origins[span.line].replace("\0", letters(max(before.count("|") - 1, 0)))
        raise Refused(
            f"{place}: write it as in a rule, such as `>2kg <=5kg` ({reason_of(finding)})"
        )
    return formatted(rule)


class _Table:
    def __init__(self, title: str, grid: tree.Grid, lines: Sequence[str]) -> None:
        self._title, self._grid, self._lines = title, grid, lines
        self._columns = [column.name.text for column in (*grid.inputs, *grid.outputs)]
        by_text = {cell.text: cell for row in grid.rows for cell in row.cells}
        self._shown = {text: _shown(cell) for text, cell in by_text.items()}
        self._units = cache(self._units_in)

    def edited(self, sheet: Sheet) -> dict[int, list[tuple[str, str]]]:
        """For lines of the rule, those that replace them, each with its place in the sheet."""
        old, rows = self._grid.rows, self._rows(sheet)
        replaced: dict[int, list[tuple[str, str]]] = {row.line.number: [] for row in old}
        header = self._grid.header.number
        replaced[header] = [(self._lines[header - 1], "")]
        at = header  # comments between rows stay below the rows that they followed
        for cells, row in zip(rows, self._matched(rows), strict=True):
            at = max(at, row.line.number) if row else at
            replaced[at].append((self._line(cells, row), f"{self._title}!\0{cells[0].row + 1}"))
        return replaced

    def _rows(self, sheet: Sheet) -> list[list[Cell]]:
        if sheet.merges:
            raise Refused(
                f"{self._title}!{sheet.merges[0].coord} is merged; give each cell its value"
            )
        width = len(self._columns)
        header, *rows = [
            [Cell(text.strip(), r, c) for c, text in enumerate(texts)]
            for r, texts in enumerate(sheet.grid)
            if any(text.strip() for text in texts)
        ] or [[]]
        if [cell.text for cell in header] != self._columns:
            raise Refused(
                f"the sheet {quoted(self._title)} must have just the columns "
                f"{', '.join(self._columns)}, headed in its first row; change those in the rule"
            )
        for cell in (cell for row in rows for cell in row[:width]):
            if not cell.text:
                raise Refused(f"{self._title}!{cell} is empty; `-` accepts every value")
            if len(split_bars(cell.text)) > 1 or split_comment(cell.text)[1] or "\n" in cell.text:
                raise Refused(f"{self._title}!{cell}: a cell cannot hold `|`, `#` or a line break")
        return rows

    def _matched(self, rows: Sequence[Sequence[Cell]]) -> list[tree.Row | None]:
        """Each row's earlier self: one with its tests, else the one after its neighbour's."""
        old, tested = self._grid.rows, len(self._grid.inputs)
        alike: dict[tuple[str, ...], deque[int]] = defaultdict(deque)
        for index, row in enumerate(old):
            alike[tuple(self._shown[cell.text] for cell in row.cells[:tested])].append(index)
        queues = (alike[tuple(cell.text for cell in cells[:tested])] for cells in rows)
        found = [queue.popleft() if queue else None for queue in queues]
        left = set(range(len(old))).difference(found)
        following = 0
        for position, known in enumerate(found):
            if known is None and following in left:
                left.remove(following)
                found[position] = known = following
            following = following if known is None else known + 1
        return [None if index is None else old[index] for index in found]

    def _line(self, cells: Sequence[Cell], row: tree.Row | None) -> str:
        if row is None:
            return f"| {' | '.join(self._spelled(cell, None) for cell in cells)} |"
        code, comment = split_comment(self._lines[row.line.number - 1])
        pieces = split_bars(code)
        for at, (cell, was) in enumerate(zip(cells, row.cells, strict=True), 1):
            if cell.text != self._shown[was.text]:
                pieces[at] = f" {self._spelled(cell, was)} "
        return "|".join(pieces) + comment

    def _spelled(self, cell: Cell, was: tree.Cell | None) -> str:
        if cell.text in ("TRUE", "FALSE"):
            return cell.text.lower()
        text = normalised(cell.text)
        figures = figures_in(text)
        if len(figures) != 1 or figures[0].end - figures[0].start != len(text) or "," in text:
            return cell.text
        token = was.single if was and was.single and was.single.type == "NUMBER" else None
        figure = figures[0]
        units = self._units(cell.column)
        if figure.sign:
            units = {
                name for name in SIGNS[figure.sign] if not units.isdisjoint({name, f"{name}c"})
            }
        elif not _BARE.fullmatch(text):
            units = {token.unit if token and token.unit == "JPY" else figure.unit.name}
        elif token:
            units = {token.unit}
        if len(units) > 1 or (figure.sign and not units) or (units == {"%"} and "%" not in text):
            raise Refused(f"{self._title}!{cell}: in which unit? Write it after the number")
        places = decimal_places(token) if token else 0
        return with_places(figure.number, places) + "".join(units)

    def _units_in(self, column: int) -> set[str]:
        cells = [row.cells[column] for row in self._grid.rows]
        tokens = (t for c in cells for t in (*c.values, *(bound.value for bound in c.bounds)))
        return {token.unit for token in tokens if token.type == "NUMBER"}


def _shown(cell: tree.Cell) -> str:
    """What reading the cell back gives, if nobody changed it."""
    amount = _as_number(cell)
    return shown_number(*amount) if amount else cell.text
