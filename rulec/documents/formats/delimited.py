"""CSV, with the commas, semicolons or tabs that spreadsheets write."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

from rulec.documents.errors import Refused
from rulec.documents.formats.grids import Grid, check_size, decoded

_DELIMITERS = "\t;|,"  # on a tie the first wins, since commas are also found inside numbers
_DECLARED = re.compile(rf"sep=([{_DELIMITERS}])\r?\n")
_SAMPLE_ROWS = 200


class Record(NamedTuple):
    cells: list[str]
    text: str  # as written, with its line end


class Delimited:
    def __init__(self, data: bytes) -> None:
        text = decoded(data)
        declared = _DECLARED.match(text)
        self.declaration = declared[0] if declared else ""
        self._text = text = text[len(self.declaration) :]
        self.delimiter = (
            declared[1] if declared else max(_DELIMITERS, key=partial(_evenly_split_rows, text))
        )

    def records(self) -> Iterator[Record]:
        lines, start, count = io.StringIO(self._text, newline=""), 0, 0
        try:
            for cells in csv.reader(
                lines, delimiter=self.delimiter, skipinitialspace=True, strict=True
            ):
                yield Record(cells, self._text[start : (end := lines.tell())])
                start, count = end, count + 1
        except csv.Error as error:
            raise Refused(
                f"row {count + 1} has a quote that is not closed at the end of its cell ({error})"
            ) from None


def tables(data: bytes, wanted: set[int]) -> list[Grid]:
    grid: Grid = []
    cells = 0
    for row, _ in Delimited(data).records():
        grid.append(row)
        check_size(len(grid), cells := cells + len(row))
    return [grid]


def _evenly_split_rows(text: str, delimiter: str) -> float:
    """`csv.Sniffer` needs nearly all rows alike, which a title or a footnote spoils."""
    widths: Counter[int] = Counter()
    lines = io.StringIO(text, newline="")
    with suppress(csv.Error):
        for row in islice(csv.reader(lines, delimiter=delimiter), _SAMPLE_ROWS):
            widths[len(row)] += len(row) > 1
    return max(widths.values(), default=0) or (0.5 if delimiter == "," else 0)
