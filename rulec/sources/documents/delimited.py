"""CSV, with the commas, semicolons or tabs that spreadsheets write."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

from rulec.sources.documents.grids import Grid, check_size, decoded
from rulec.sources.errors import SourceError

_DELIMITERS = "\t;|,"  # on a tie the first wins, since commas are also found inside numbers
_DECLARED = re.compile(r"sep=(.)\r?\n")
_SAMPLE_ROWS = 200


def tables(data: bytes, wanted: set[int]) -> list[Grid]:
    text = decoded(data)
    if declared := _DECLARED.match(text):
        delimiter, text = declared[1], text[declared.end() :]
    else:
        delimiter = max(_DELIMITERS, key=lambda each: _evenly_split_rows(text, each))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    grid: Grid = []
    cells = 0
    try:
        for row in reader:
            grid.append(row)
            check_size(len(grid), cells := cells + len(row))
    except csv.Error as error:
        raise SourceError(f"line {reader.line_num}: {error}") from None
    if grid and grid[-1] and grid[-1][-1].endswith("\n") and text.count('"') % 2:
        raise SourceError(f"row {len(grid)} opens a quote that is never closed")
    return [grid]


def _evenly_split_rows(text: str, delimiter: str) -> float:
    """`csv.Sniffer` needs nearly all rows alike, which a title or a footnote spoils."""
    widths: Counter[int] = Counter()
    lines = io.StringIO(text, newline="")
    with suppress(csv.Error):
        for row in islice(csv.reader(lines, delimiter=delimiter), _SAMPLE_ROWS):
            widths[len(row)] += len(row) > 1
    return max(widths.values(), default=0) or (0.5 if delimiter == "," else 0)
