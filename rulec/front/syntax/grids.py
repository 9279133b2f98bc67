"""Reads the header and rows of a table, a sequence, a scenario or examples."""

import re
from typing import Any, Literal, TypeAlias

from rulec.front.syntax import tree
from rulec.front.syntax.builder import numeric_cell
from rulec.front.syntax.faults import Fault
from rulec.front.syntax.grammar import parse_tokens
from rulec.front.syntax.lexer import byte_length, tokenize
from rulec.front.syntax.limits import MAX_COLUMNS, MAX_ROWS, over_limit
from rulec.front.syntax.lines import Line, split_bars
from rulec.front.syntax.reader import Reader
from rulec.front.syntax.words import DATE_PARTS, TABLE_KEYWORDS
from rulec.report.finding import Span, say

GridKind: TypeAlias = Literal["table", "sequence", "scenario", "examples"]


def _refuse_formula(heading: str, span: Span) -> None:
    """A call such as `month(due)` would otherwise be read as a name and its alias."""
    called = heading.partition("(")[0].strip() if "(" in heading else ""
    has_operator = re.match(r"[\w(][^:]*([+*/<>=,]| - )[^:]*$", heading) and "->" not in heading
    if called in DATE_PARTS or has_operator:
        type_ = "number" if called in ("year", "month", "day") and not has_operator else "TYPE"
        note = say(
            "Add `define NAME : {type} = {formula}` above the table, and head the column `NAME`.",
            type="bool" if re.search("[<>=]", heading) else type_,
            formula=heading,
        )
        raise Fault("E063", span, say("an input column is headed by a name alone"), note)


def read_grid(reader: Reader, kind: GridKind, heading: Line) -> tree.Grid:
    lines = reader.take_rows()
    if not lines:
        reader.findings.report(_no_header(reader, kind, heading))
        return tree.Grid(heading, (), ())
    return _GridReader(reader, kind, lines[0]).read(lines[1:])


def ragged_row(row: Line, width: int) -> Fault:
    _, *cells, rest = split_bars(row.text)
    if rest.strip() and not rest.lstrip().startswith("@"):
        span = row.piece_span(len(cells) + 1)
        return Fault("E064", span, say("text after the last bar"), say("End each row with `|`."))
    label = say("cells in this row: {count}; in the header: {width}", count=len(cells), width=width)
    return Fault(
        "E064",
        row.bars_span(),
        label,
        say("Give the row one cell for each column. `-` accepts every value."),
    )


def _no_header(reader: Reader, kind: GridKind, heading: Line) -> Fault:
    # The grid most likely follows a blank or mistyped line; its rows are not further mistakes.
    reader.skip_blank_lines()
    reader.take_block(*TABLE_KEYWORDS)
    code = {"sequence": "E026", "scenario": "E055"}.get(kind, "E058")
    note = say("A header such as `| size | -> fee |` comes next, with no blank line before it.")
    return Fault(code, heading.span, say("no header follows"), note)


class _GridReader:
    def __init__(self, reader: Reader, kind: GridKind, header: Line) -> None:
        self._findings = reader.findings
        self._kind = kind
        self._header = header
        self._muted = False
        self._inputs, self._outputs = self._read_header()
        # For each column, the cells parsed so far by their text. Those of one side are shared.
        tests, answers = dict[str, tree.Cell](), dict[str, tree.Cell]()
        self._known = [tests] * len(self._inputs) + [answers] * len(self._outputs)

    def read(self, lines: list[Line]) -> tree.Grid:
        earlier = len(self._findings)
        rows = tuple(map(self._read_row, lines[:MAX_ROWS]))
        if len(lines) > MAX_ROWS:
            limit = say("A table may have at most {limit} rows.", limit=MAX_ROWS)
            self._report(over_limit(lines[MAX_ROWS].span, limit))
        return tree.Grid(
            self._header, self._inputs, self._outputs, rows, len(self._findings) > earlier
        )

    def _report(self, fault: Fault) -> None:
        if not self._muted:
            self._findings.report(fault)

    def _read_header(self) -> tuple[tuple[tree.Column, ...], tuple[tree.Column, ...]]:
        cells = split_bars(self._header.text)[1:-1][:MAX_COLUMNS]
        arrows = (i for i, cell in enumerate(cells) if "->" in cell or "→" in cell)
        first_output = next(arrows, len(cells))
        try:
            self._check_bars()
            self._check_arrow(first_output, len(cells))
        except Fault as fault:
            self._report(fault)
            self._muted = True  # under a wrong header, the other faults most likely follow from it
        columns = [self._heading(i, cell, i >= first_output) for i, cell in enumerate(cells)]
        return tuple(columns[:first_output]), tuple(columns[first_output:])

    def _check_bars(self) -> None:
        header = self._header
        before, *cells, after = split_bars(header.text)
        if len(cells) > MAX_COLUMNS:
            limit = say("A table may have at most {limit} columns.", limit=MAX_COLUMNS)
            raise over_limit(header.piece_span(MAX_COLUMNS + 1), limit)
        header.tokens()  # an open quote hides bars, so a lexical fault comes before any other
        if before.strip() or after.strip() or not cells:
            span = header.piece_span(0 if before.strip() else len(cells) + 1)
            code = "E058" if before.strip() else "E064"
            raise Fault(code, span, say("a header starts and ends with `|`"))

    def _check_arrow(self, first_output: int, width: int) -> None:
        if self._kind == "sequence" and first_output < width:
            span = self._header.piece_span(first_output + 1)
            raise Fault("E026", span, say("a sequence has no outputs, so it takes no `->`"))
        if self._kind == "table" and first_output == width:
            note = say("Put `->` before the first output column, as in `| size | -> fee |`.")
            raise Fault("E058", self._header.span, say("no output column"), note)

    def _heading(self, index: int, text: str, is_output: bool) -> tree.Column:
        span = self._header.piece_span(index + 1)
        column = tree.Column(tree.Name("", span))
        try:
            if self._kind == "table" and not is_output:
                _refuse_formula(text.strip(), span)
            if text.strip():
                column = self._parse_piece("heading_cell", self._header, index + 1)[1]
            elif self._kind != "examples":
                raise Fault("E008", span, say("this heading is blank"))
            if not is_output and (column.type or column.name.written_alias):
                note = say("Only a column after `->` declares an alias or a type.")
                raise Fault("E063", span, say("an input column is headed by a name alone"), note)
        except Fault as fault:
            self._report(fault)
        return column

    def _read_row(self, line: Line) -> tree.Row:
        before, *pieces, after = split_bars(line.text)
        ragged = len(pieces) != len(self._known) or not (after == "" or after.lstrip()[0] == "@")
        is_divider = "--" in line.text and not line.text.strip("|-: ")
        # A row that is wrong as a whole has one finding, and keeps the cells that parse.
        muted, self._muted = self._muted, self._muted or ragged or is_divider
        cells: list[tree.Cell] = []
        for known, piece in zip(self._known, pieces, strict=False):
            cells.append(known.get(piece) or self._new_cell(piece, line, len(cells)))
        label = citation = None
        try:
            label = self._margin("label_cell", line, 0) if before.strip() else None
            citation = self._margin("citation_cell", line, len(pieces) + 1) if after else None
        except Fault as fault:
            self._report(fault)
        self._muted = muted
        if is_divider:
            note = say("Unlike Markdown, a table has no line under its header. Delete it.")
            self._report(Fault("E063", line.span, say("this is not a row"), note))
        elif ragged:
            self._report_ragged(line)
        return tree.Row(line, tuple(cells), label, citation, ragged)

    def _report_ragged(self, line: Line) -> None:
        try:
            line.tokens()  # an open quote hides bars
            if self._kind != "examples":
                raise ragged_row(line, len(self._known))
        except Fault as fault:
            self._report(fault)

    def _new_cell(self, piece: str, line: Line, index: int) -> tree.Cell:
        start = "output_cell" if self._kind == "table" else "expected_cell"
        start = "input_cell" if index < len(self._inputs) else start
        try:
            if not (text := piece.strip()):
                span, note = Span(0, 0, len(piece.encode())), say("`-` accepts every value.")
                raise Fault("E008", span, say("this cell is blank"), note)
            tokens = tokenize(text)
            cell = numeric_cell(tokens, start == "input_cell") or parse_tokens(start, tokens)
        except Fault as fault:
            self._report(fault.within(line.piece_span(index + 1)))
            return tree.Cell("invalid", text, Span(0, 0, byte_length(text)))
        self._known[index][piece] = cell
        return cell

    def _margin(self, start: str, line: Line, index: int) -> Any:
        """A label or a citation."""
        if self._kind != "table":
            label = say("only a table's rows take a label or a citation")
            raise Fault("E064", line.piece_span(index), label)
        return self._parse_piece(start, line, index)

    @staticmethod
    def _parse_piece(start: str, line: Line, index: int) -> Any:
        text = split_bars(line.text)[index].strip()
        column = line.piece_span(index).column
        return parse_tokens(start, tokenize(text, line.number, column, line.file))
