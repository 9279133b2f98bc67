"""Copying mistakes, planted one at a time in every row of the example rules that cite a table."""

import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest

from rulec.check import check, files_beside
from rulec.sources import hold_to_sources
from rulec.syntax import parse

RULES = [
    path
    for path in sorted((Path(__file__).parents[2] / "rules").rglob("*.rule"))
    if re.search(r"^table .*@\S+ (table|表)\d", path.read_text("utf-8"), re.MULTILINE)
]
TOGGLED = {"<=": "<", "<": "<=", ">=": ">", ">": ">="}


def columns(file):
    """Each column's cells, with their places. A row that cites for itself reads a dash as 0."""
    for grid in (table.grid for table in file.tables if hasattr(table, "grid") and table.citation):
        for index in range(len(grid.rows[0].cells)):
            is_output = index >= len(grid.inputs)
            rows = [row for row in grid.rows if not (is_output and row.citation)]
            yield is_output, [(row.cell_span(index), row.cells[index]) for row in rows]


def amount_columns(file):
    for is_output, cells in columns(file):
        if is_output:
            yield [(at, c.text) for at, c in cells if c.single and c.single.type == "NUMBER"]


def mistyped_digits(file):
    for at, amount in (each for column in amount_columns(file) for each in column):
        for digit in re.finditer(r"(?<!m)\d", amount):
            typo = str(int(digit[0]) % 9 + 1)
            yield [(at, amount[: digit.start()] + typo + amount[digit.end() :])]


def amounts_from_the_next_row(file):
    for column in amount_columns(file):
        yield from ([(at, b)] for (at, a), (_, b) in pairwise(column) if a != b)


def swapped_neighbours(file):
    for column in amount_columns(file):
        yield from ([(up, b), (down, a)] for (up, a), (down, b) in pairwise(column) if a != b)


def flipped_boundaries(file):
    """Every row that shares the threshold is flipped, so that no gap or overlap gives it away."""
    for _, cells in columns(file):
        values = {b.value.text for _, c in cells for b in c.bounds if b.value.type == "NUMBER"}
        for value in sorted(values):
            sharing = [(at, c) for at, c in cells if value in (b.value.text for b in c.bounds)]
            yield [(at, flipped(cell, value)) for at, cell in sharing]


def flipped(cell, value):
    return " ".join(
        (TOGGLED[b.op] if b.value.text == value else b.op) + b.value.text for b in cell.bounds
    )


def is_noticed(path, edits):
    """At a row: W120 alone says only that something in the table is wrong."""
    lines = path.read_bytes().split(b"\n")
    for span, text in edits:
        line, start = lines[span.line - 1], span.column - 1
        lines[span.line - 1] = line[:start] + text.encode() + line[start + span.length :]
    data, read = b"\n".join(lines), files_beside(path)
    if any(finding.row for finding in hold_to_sources(parse(data).tree, read)):
        return True
    # Flipping one end of `300.01 to 500`, which has no boundary word, opens a gap.
    return "E101" in {finding.code for finding in check(data, read).findings}


@pytest.mark.parametrize(
    ("faults", "unnoticed"),
    [
        # These draw W120 alone: each is another date's amount in the same band, an age or a bound.
        (mistyped_digits, {"jp_automobile_tax": 6, "uk_minimum_wage": 1, "jp_stamp_tax": 1}),
        # Two of its rows start above 1500 km, and the copy's last band is "any other".
        (amounts_from_the_next_row, {"eu_flight_compensation": 1}),
        (swapped_neighbours, {"eu_flight_compensation": 1}),
        # "between 1500 and 3500 kilometres" does not say where 3500 belongs.
        (flipped_boundaries, {"eu_flight_compensation": 1}),
    ],
)
def test_planted_faults_are_noticed(faults, unnoticed):
    assert len(RULES) >= 10
    missed = Counter()
    for path in RULES:
        file = parse(path.read_bytes()).tree
        assert hold_to_sources(file, files_beside(path)) == []
        planted = faults(file)
        missed.update(path.stem for edits in planted if not is_noticed(path, edits))
    assert missed == unnoticed
