"""CSV, with the commas, semicolons or tabs that spreadsheets write."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

from rulec.documents.errors import Refused
from rulec.documents.formats.grids import Grid, check_size, decoded

_DELIMITERS = "\t;|,"  # on a tie the first wins, since commas are also found inside numbers
_DECLARED = re.compile(rf"sep=([{_DELIMITERS}])\r?\n")
_SAMPLE_ROWS = 200


def tables(data: bytes, wanted: set[int]) -> list[Grid]:
    text = decoded(data)
    if declared := _DECLARED.match(text):
        delimiter, text = declared[1], text[declared.end() :]
    else:
        delimiter = max(_DELIMITERS, key=lambda each: _evenly_split_rows(text, each))
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    grid: Grid = []
    cells = 0
    try:
        for row in reader:
            grid.append(row)
            check_size(len(grid), cells := cells + len(row))
    except csv.Error as error:
        raise Refused(
            f"row {len(grid) + 1} has a quote that is not closed at the end of its cell ({error})"
        ) from None
    return [grid]


def _evenly_split_rows(text: str, delimiter: str) -> float:
    """`csv.Sniffer` needs nearly all rows alike, which a title or a footnote spoils."""
    widths: Counter[int] = Counter()
    lines = io.StringIO(text, newline="")
    with suppress(csv.Error):
        for row in islice(csv.reader(lines, delimiter=delimiter), _SAMPLE_ROWS):
            widths[len(row)] += len(row) > 1
    return max(widths.values(), default=0) or (0.5 if delimiter == "," else 0)
