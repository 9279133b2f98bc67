"""Finds the headings of a CSV file, and turns its cells into values as a rule writes them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from rulec import RulecError
from rulec.answering.entries import BadEntries, Entries, Fields, Problem
from rulec.core.rule import Elements, Input
from rulec.core.units import UNITS
from rulec.documents.cells import letters, normalised
from rulec.documents.formats.delimited import Delimited
from rulec.report.finding import say

_WITH_UNIT = re.compile(r"(.*?) ?[(\[] ?([^()\[\]]*?) ?[)\]]")
_UNITS_BY_CASE = {name.casefold(): name for name in UNITS}
_FIGURE = re.compile(r"[-−+]?\d(?:[\d.,]| (?=\d{3}(?!\d)))*")
_MAY_BE_GROUPED = re.compile(r"[-−+]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = {
    ".": re.compile(r"[-−+]?[1-9]\d{0,2}(?:([, ])\d{3})+(?:\.\d+)?"),
    ",": re.compile(r"[-−+]?[1-9]\d{0,2}(?:([. ])\d{3})+(?:,\d+)?"),
}
# As spreadsheets save them. A date that starts with its day or its month is never guessed at.
_DATE = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_TIME = re.compile(r"(\d\d?):(\d\d)(?::00)?")
_MOST_ABOVE = 50  # rows above the headings


class Column(NamedTuple):
    at: int
    unit: str  # of its bare numbers


class Layout(NamedTuple):
    heading: int  # the row
    width: int
    columns: dict[str, Column]  # by the declared name
    decimal_mark: str
    is_mark_sure: bool

    def entry(self, declared: Input, cell: str) -> str:
        if not declared.type.is_ordered:
            return cell
        cell = normalised(cell)
        if date := _DATE.fullmatch(cell):
            return "{}-{:0>2}-{:0>2}".format(*date.groups())
        if time := _TIME.fullmatch(cell):
            return "{:0>2}:{}".format(*time.groups())
        if not (declared.type.is_numeric and (figure := _FIGURE.match(cell))):
            return cell
        digits, unit = figure[0], cell[figure.end() :] or self.columns[declared.name].unit
        if not self.is_mark_sure and _MAY_BE_GROUPED.fullmatch(digits):
            fault = say("In this file, `{text}` may have decimals or thousands.", text=digits)
            advice = say(
                "Write it without a mark for thousands, or with another count of decimals."
            )
            raise BadEntries([Problem(declared.name, fault, advice)])
        if grouped := _GROUPED[self.decimal_mark].fullmatch(digits):
            digits = digits.replace(grouped[1], "")
        return digits.replace(self.decimal_mark, ".") + _as_written(unit)


def _as_written(unit: str) -> str:
    """Normalising has split the signs for degrees."""
    return unit.replace("°C", "℃").replace("°F", "℉")


def is_blank(cells: Sequence[str]) -> bool:
    return not any(map(str.strip, cells))


def layout_of(
    entries: Entries,
    declared: Sequence[Input | Elements],
    rows: Sequence[Sequence[str]],
    delimiter: str,
) -> Layout:
    """The headings are the first row that names as many of the declared as any."""
    known, own_units = entries.by_name(declared), entries.rule.origin.units
    known = {_key(name): it for name, it in known.items()} | known
    filled = (at for at, row in enumerate(rows) if not is_blank(row))
    found = {at: list(_named(rows[at], known)) for at in islice(filled, _MOST_ABOVE)}
    if not found:
        raise RulecError("the CSV file is empty")
    heading = max(found, key=lambda at: len({it.name for it, _ in found[at]}))
    columns: dict[str, Column] = {}
    for named, (at, unit) in found[heading]:
        unit = unit if unit in own_units else _UNITS_BY_CASE.get(unit.casefold(), unit)
        if (first := columns.setdefault(named.name, Column(at, unit)).at) != at:
            both = f"{letters(first)} and {letters(at)}"
            raise RulecError(f"the columns {both} are both headed {named.name}")
    numeric = [c.at for it, c in found[heading] if isinstance(it, Input) and it.type.is_numeric]
    cells = {row[at] for row in rows[heading + 1 :] for at in numeric if at < len(row)}
    return Layout(heading, len(rows[heading]), columns, *_decimal_mark(cells, delimiter))


def _key(heading: str) -> str:
    return normalised(heading).casefold().replace(" ", "_")


def _named(
    row: Sequence[str], known: Mapping[str, Input | Elements]
) -> Iterator[tuple[Input | Elements, Column]]:
    for at, cell in enumerate(map(normalised, row)):
        name, unit = split.groups() if (split := _WITH_UNIT.fullmatch(cell)) else (cell, "")
        if declared := known.get(name) or known.get(_key(name)):
            yield declared, Column(at, unit)


def _decimal_mark(cells: set[str], delimiter: str) -> tuple[str, bool]:
    """The mark, and whether it is sure. A figure such as `1,250` shows nothing."""
    marks: set[str] = set()
    for figure in map(_FIGURE.match, map(normalised, cells)):
        if figure and not _MAY_BE_GROUPED.fullmatch(figure[0]):
            found = re.findall("[.,]", figure[0])
            marks.update(found[-1:] if found and found.count(found[-1]) == 1 else ())
    if len(marks) == 1:
        (mark,) = marks
        return mark, mark != delimiter
    # Spreadsheets put semicolons between cells where a comma marks decimals.
    return "," if delimiter == ";" else ".", delimiter == "," and not marks


def elements_in(entries: Entries, declared: Elements, data: bytes) -> list[Fields]:
    """The fields of a list's elements, from a file with a row for each."""
    file = Delimited(data)
    rows = [record.cells for record in file.records()]
    layout = layout_of(entries, declared.fields, rows, file.delimiter)
    if absent := [it.name for it in declared.fields if it.name not in layout.columns]:
        raise RulecError(f"no column is headed {', '.join(absent)}")
    elements: list[Fields] = []
    for number, row in enumerate(rows[layout.heading + 1 :], layout.heading + 2):
        if not is_blank(row[layout.width :]):
            raise RulecError(f"row {number} has more cells than there are headings")
        if not is_blank(row):
            cells = ((it, layout.columns[it.name].at) for it in declared.fields)
            elements.append(
                [(it.name, layout.entry(it, row[at])) for it, at in cells if at < len(row)]
            )
    return elements
