"""Mistakes of copying, planted one at a time in every place of a rule that cites a table.

Each keeps the rule well typed and free of gaps where it can, so that only its source gives it away.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from rulec.check import check, files_beside
from rulec.front.driver import analyze
from rulec.front.resolve import load
from rulec.front.syntax import parse, tree
from rulec.report.finding import Span
from rulec.sources import check_sources

Edits = list[tuple[Span, str]]
_CURRENCIES = {"円": "CNY", "GBP": "EUR", "EUR": "CHF", "USD": "GBP"}
_CURRENCY = re.compile(rf"(?:(?<=[\d万億兆])|(?<=money\[))(?:{'|'.join(_CURRENCIES)})")
_DIGIT = re.compile(r"(?<![a-z])\d")
_TOGGLED = {"<=": "<", "<": "<=", ">=": ">", ">": ">="}


class Written(NamedTuple):
    span: Span
    cell: tree.Cell


class Grid(NamedTuple):
    """The rows of a table that cite a copy."""

    inputs: list[list[Written]]  # column by column
    outputs: list[list[Written]]


def cited_rules(folder: Path) -> list[Path]:
    cites = re.compile(r"^(?:table|clause) .*@\S+ (table|表)\d", re.MULTILINE)
    return [p for p in sorted(folder.rglob("*.rule")) if cites.search(p.read_text("utf-8"))]


def _grids(file: tree.File) -> Iterator[Grid]:
    for table in file.tables:
        if isinstance(table, tree.Clause):
            if table.citation:
                then = table.grid.rows[0].cells[-1]
                yield Grid([], [[Written(then.span, then)]])
            continue
        rows = [r for r in table.grid.rows if (c := r.citation or table.citation) and c.fragments]
        columns = [
            [Written(row.cell_span(at), row.cells[at]) for row in rows]
            for at in range(len(table.grid.rows[0].cells))
        ]
        yield Grid(columns[: len(table.grid.inputs)], columns[len(table.grid.inputs) :])


def _is_an_amount(written: Written) -> bool:
    return bool(written.cell.single and written.cell.single.type == "NUMBER")


def _amounts(grid: Grid) -> list[Written]:
    return [written for column in grid.outputs for written in column if _is_an_amount(written)]


def _typos(text: str) -> Iterator[str]:
    for digit in _DIGIT.finditer(text):
        yield f"{text[: digit.start()]}{int(digit[0]) % 9 + 1}{text[digit.end() :]}"


def mistyped_digits(grid: Grid) -> Iterator[Edits]:
    formulas = [written for column in grid.outputs for written in column if written.cell.formula]
    for span, cell in (*_amounts(grid), *formulas):
        yield from ([(span, typo)] for typo in _typos(cell.text))


def lost_signs(grid: Grid) -> Iterator[Edits]:
    """An amount that has no sign to lose gains one."""
    for span, cell in _amounts(grid):
        if cell.values[0].number:
            yield [(span, cell.text[1:] if cell.text[0] == "-" else f"-{cell.text}")]


def moved_thresholds(grid: Grid) -> Iterator[Edits]:
    """In every row that has it: each digit mistyped, or a date moved by a day or by two months."""
    for column in grid.inputs:
        for value in {b.value.text: b.value for _, cell in column for b in cell.bounds}.values():
            others: Iterable[str] = _typos(value.text)
            if value.type == "DATE":
                day = date.fromisoformat(value.text)
                others = (str(day + timedelta(days)) for days in (-1, 61))
            for other in others:
                yield _rewritten(column, value.text, {}, other)


def flipped_boundaries(grid: Grid) -> Iterator[Edits]:
    for column in grid.inputs:
        for text in {bound.value.text for _, cell in column for bound in cell.bounds}:
            yield _rewritten(column, text, _TOGGLED, text)


def _rewritten(column: list[Written], old: str, ops: dict[str, str], new: str) -> Edits:
    def spelled(bound: tree.Bound) -> str:
        if bound.value.text == old:
            return ops.get(bound.op, bound.op) + new
        return bound.op + bound.value.text

    sharing = [each for each in column if any(b.value.text == old for b in each.cell.bounds)]
    return [(span, " ".join(map(spelled, cell.bounds))) for span, cell in sharing]


def _swap(pairs: Iterable[tuple[Written, Written]]) -> Edits:
    unequal = [(one, other) for one, other in pairs if one.cell.text != other.cell.text]
    return [edit for a, b in unequal for edit in ((a.span, b.cell.text), (b.span, a.cell.text))]


def swapped_rows(grid: Grid) -> Iterator[Edits]:
    """The answers of every two rows."""
    for one, other in combinations(zip(*grid.outputs, strict=True), 2):
        yield _swap(zip(one, other, strict=True))


def swapped_columns(grid: Grid) -> Iterator[Edits]:
    """Two columns of the rule in one unit; and two words or periods that head the copy's."""
    for one, other in combinations([*grid.inputs, *grid.outputs], 2):
        if _units(one) == _units(other) != set():
            yield _swap(zip(one, other, strict=True))
    for column in grid.inputs:
        cases = (
            {} if _units(column) else {cell.text: None for _, cell in column if cell.text != "-"}
        )
        for first, second in combinations(cases, 2):
            turned = {first: second, second: first}
            yield [(span, turned[cell.text]) for span, cell in column if cell.text in turned]


def _units(column: list[Written]) -> set[str]:
    tokens = (t for _, cell in column for t in (*cell.values, *(b.value for b in cell.bounds)))
    return {token.unit for token in tokens if token.type == "NUMBER"}


FAULTS: dict[str, Callable[[Grid], Iterator[Edits]]] = {
    "a mistyped digit": mistyped_digits,
    "a moved threshold": moved_thresholds,
    "a flipped boundary": flipped_boundaries,
    "two rows swapped": swapped_rows,
    "two columns swapped": swapped_columns,
    "a lost sign": lost_signs,
}
OTHER_CURRENCY = "another currency"


def planted(source: bytes) -> Iterator[tuple[str, bytes]]:
    """Each kind of fault, with the rule that has it."""
    file = parse(source).tree
    assert file
    for grid in _grids(file):
        for kind, faults in FAULTS.items():
            yield from ((kind, _edited(source, edits)) for edits in faults(grid) if edits)
    # In one cell alone it is a type error, so the whole rule changes.
    yield OTHER_CURRENCY, _CURRENCY.sub(lambda old: _CURRENCIES[old[0]], source.decode()).encode()


def _edited(source: bytes, edits: Edits) -> bytes:
    lines = source.split(b"\n")
    for span, text in sorted(edits, key=lambda edit: -edit[0].column):
        line, start = lines[span.line - 1], span.column - 1
        lines[span.line - 1] = line[:start] + text.encode() + line[start + span.length :]
    return b"\n".join(lines)


def caught_by(source: bytes, path: Path) -> str:
    """`source` for the comparison, `other` for any check but the examples, or nothing."""
    source = re.split(rb"\nexamples\b", source)[0]
    read, file = files_beside(path), parse(source).tree
    analysis = analyze(load(source)) if file else None
    if file and analysis and not any(finding.is_error for finding in analysis.findings):
        cited = check_sources(file, analysis.rule, read)
        if any(finding.is_error for finding in cited.findings):
            return "source"
    return "" if check(source, read).ok else "other"


def census(paths: Iterable[Path]) -> Counter[tuple[str, str, str]]:
    """By the kind of fault, the rule, and what caught it."""
    return Counter(
        (kind, path.stem, caught_by(source, path))
        for path in paths
        for kind, source in planted(path.read_bytes())
    )
