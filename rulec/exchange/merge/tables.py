"""One table: what changed in its sheet, applied to the lines that the rule has now."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Protocol, TypeAlias

from rulec.documents.cells import quoted
from rulec.documents.errors import Refused
from rulec.exchange.merge.matching import Cells, Matching
from rulec.exchange.merge.questions import SIDES, Questions, shell_word
from rulec.exchange.merge.sheet import comparable_cell
from rulec.front.syntax import tree
from rulec.front.syntax.lines import split_bars, split_comment
from rulec.report.display import display_width

_DELETED = "deleted"
_ORDER_MATTERS = {
    "first": "the first row that matches wins",
    "collect": "the list is in the order of the rows",
}


class Version(NamedTuple):
    """A table in the text of its rule."""

    table: tree.Table
    lines: Sequence[str]

    @property
    def rows(self) -> Sequence[tree.Row]:
        return self.table.grid.rows

    @property
    def columns(self) -> list[str]:
        return [each.name.text for each in self.table.grid.columns]

    def is_tested(self, column: int) -> bool:
        return column < len(self.table.grid.inputs)

    def distinct(self, column: int) -> set[str]:
        return set(map(comparable_cell, self.table.grid.distinct_cells(column))) - {"-"}

    def text(self, row: int) -> tuple[list[str], str]:
        """The row's line as `split_bars` splits it, and its comment."""
        code, comment = split_comment(self.lines[self.rows[row].line.number - 1])
        return split_bars(code), comment

    def notes(self, row: int) -> str:
        """The row's label, citation and comment, which its sheet does not show."""
        (label, *_, citation), comment = self.text(row)
        return " ".join(f"{label} {citation} {comment}".split())

    def cells(self, columns: Sequence[int | None], tested: int) -> list[Cells]:
        """Of these columns. One that the table lacks accepts every value."""
        rows = []
        for row in self.rows:
            values = tuple("-" if at is None else comparable_cell(row.cells[at]) for at in columns)
            label = row.label.text if row.label else ""
            rows.append(Cells(values[:tested], values[tested:], label))
        return rows


class Sheet(Protocol):
    """The side whose changes are taken: an edited export, or a new draft. Rows count from 0."""

    title: str
    rows: list[Cells]
    numbers: list[int]  # by which a question names each row
    first_number: int  # that of the first row of the earlier version

    def address(self, row: int, column: int) -> str:
        """The cell, in an `--answer`."""

    def place(self, row: int, column: int) -> str:
        """The cell, in a message."""

    def origin(self, earlier: int) -> str:
        """Where a row of the earlier version went, or came from."""

    def spelled(self, row: int, column: int, was: tree.Cell | None) -> str: ...

    def ending(self, row: int) -> str:
        """What follows the last bar, if the row is new."""

    def is_annotated(self, notes: str, earlier_notes: str) -> bool:
        """Whether a row has a label, citation or comment that only the rule could give it."""


class Written(NamedTuple):
    text: str
    addresses: Sequence[str] = ()  # of the sheet's cells that it holds, for a message
    replaces: int = 0  # the number of a row's line in the rule


def is_edited(exported: Version, sheet: Sheet) -> bool:
    return _values(sheet.rows) != _values(exported.cells(range(len(exported.columns)), 0))


def _values(rows: Sequence[Cells]) -> list[tuple[str, ...]]:
    return [row.values for row in rows]


@dataclass(eq=False)
class _Row:
    """A row of the result, with its index in each version that has it."""

    exported: int | None
    sheet: int | None
    rule: int | None


_Runs: TypeAlias = dict[_Row | None, list[_Row]]
"""In one side's order: the rows that both have, each with the side's own rows that follow it."""


class TableMerge:
    def __init__(
        self,
        exported: Version,
        sheet: Sheet,
        rule: Version,
        is_value: Callable[[str], bool],
        questions: Questions,
    ) -> None:
        self._exported, self._sheet, self._rule = exported, sheet, rule
        self._is_value, self._questions = is_value, questions
        self._columns = columns_in(rule, exported)
        tested = len(exported.table.grid.inputs)
        self._old = exported.cells(range(len(self._columns)), tested)
        self._heading = split_bars(rule.table.grid.header.text)
        self._now = rule.cells(self._columns, tested)
        self.tally: Counter[str] = Counter()  # of rows: changed, added, removed, and own

    def lines(self) -> list[Written]:
        """Those from the one below the heading to the last row."""
        if _values(self._sheet.rows) == _values(self._now):  # imported before
            return list(self._written([_Row(None, None, at) for at in range(len(self._now))]))
        rows = list(self._kept(*self._matched()))
        self.tally["removed"] = len(self._now) - sum(row.rule is not None for row in rows)
        self.tally["own"] = len(self._sheet.rows) - sum(row.sheet is not None for row in rows)
        self.tally["own"] += sum(row.sheet is None for row in rows)
        return list(self._written(self._ordered(rows)))

    def _name(self, row: int) -> str:
        number = row + self._sheet.first_number
        return f"{self._sheet.title}:{self._old[row].label or f'row.{number}'}"

    def _place(self, in_sheet: int, column: int = 0) -> str:
        return self._sheet.place(in_sheet, column)

    def _described(self, row: int) -> str:
        was = self._exported.rows[row]
        cells = quoted(f"{self._old[row].label} | {' | '.join(was.written())} |".strip())
        return f"the row {cells}, {self._sheet.origin(row)},"

    def _matched(self) -> tuple[dict[int, int], dict[int, int]]:
        """Where each exported row is in the sheet and in the rule. Asks where a guess matters."""
        lines = [row.line.number for row in self._rule.rows]
        unmoved, hint = {}, ""
        if len(self._sheet.rows) == len(self._old):
            key = f"{self._sheet.title}:rows.moved"
            hint = f" (If no row was added or moved, give just `--answer {shell_word(key)}=no`.)"
            if self._questions.answer_to(key) == "no":
                unmoved = {o: o for o in range(len(self._old))}
        in_sheet = self._matching(self._sheet.rows, self._sheet.numbers, "", unmoved)
        in_rule = self._matching(self._now, lines, ".line", {})
        for o in range(len(self._old)):
            is_at_stake = in_rule.has_changed(o) or self._sheet.is_annotated(
                self._rule.notes(in_rule.pairs[o]), self._exported.notes(o)
            )
            if is_at_stake and (rows := in_sheet.candidates(o)):
                cells = " or ".join(map(self._place, rows))
                self._questions.ask(
                    self._name(o),
                    f"{cells}: {self._described(o)} has a label, a comment, a citation or an edit "
                    f"in the rule. Which row of the sheet is it now?{hint}",
                    [*(str(self._sheet.numbers[n]) for n in rows), _DELETED],
                )
            if in_sheet.has_changed(o) and (rows := in_rule.candidates(o)):
                self._questions.ask(
                    f"{self._name(o)}.line",
                    f"{self._described(o)} was changed in the workbook and in the rule. "
                    "On which line of the rule is it now?",
                    [*(str(lines[n]) for n in rows), _DELETED],
                )
        self._questions.raise_open()
        return in_sheet.pairs, in_rule.pairs

    def _matching(
        self, rows: Sequence[Cells], numbers: Sequence[int], suffix: str, known: Mapping[int, int]
    ) -> Matching:
        free = {str(number): at for at, number in enumerate(numbers) if at not in known}
        given: dict[int, int | None] = dict(known)
        for o in range(len(self._old)):
            answer = self._questions.answer_to(key := self._name(o) + suffix)
            if answer and answer != _DELETED and answer not in free:
                raise Refused(f"--answer {key}: {quoted(answer)} is no row, or is taken")
            if answer:
                given[o] = free.pop(answer, None)
        return Matching(self._old, rows, given)

    def _kept(self, in_sheet: dict[int, int], in_rule: dict[int, int]) -> Iterator[_Row]:
        for o in range(len(self._old)):
            row = _Row(o, in_sheet.get(o), in_rule.get(o))
            if None not in (row.sheet, row.rule) or self._survives_deletion(o, row):
                yield row
        added_to_rule = defaultdict(list)
        for at in sorted(set(range(len(self._now))) - set(in_rule.values())):
            added_to_rule[self._now[at].tests].append(at)
        for at in sorted(set(range(len(self._sheet.rows))) - set(in_sheet.values())):
            same = added_to_rule[self._sheet.rows[at].tests]
            yield _Row(None, at, same.pop(0) if same else None)
        yield from (_Row(None, None, at) for rows in added_to_rule.values() for at in rows)

    def _survives_deletion(self, o: int, row: _Row) -> bool:
        """Only if the other side changed it, and the user says so."""
        if row.sheet is not None and self._sheet.rows[row.sheet].values != self._old[o].values:
            changer, deleter = SIDES
            address = f"{self._place(row.sheet)}: "
        elif row.rule is not None and self._has_changed_in_rule(o, row.rule):
            deleter, changer = SIDES
            address = ""
        else:
            return False
        question = (
            f"{address}{self._described(o)} was changed in the {changer} and deleted in the "
            f"{deleter}. Which holds?"
        )
        return self._questions.ask(f"{self._name(o)}.keep", question, SIDES) == changer

    def _has_changed_in_rule(self, o: int, now: int) -> bool:
        cells = zip(self._columns, self._old[o].values, self._now[now].values, strict=True)
        is_changed = any(at is not None and was != value for at, was, value in cells)
        return is_changed or self._rule.notes(now) != self._exported.notes(o)

    def _ordered(self, rows: Sequence[_Row]) -> list[_Row]:
        """In the order of the side that moved rows. The other's new rows follow their neighbour."""
        sheet, rule = _runs(rows, lambda row: row.sheet), _runs(rows, lambda row: row.rule)
        by_sheet, by_rule = (
            [row.exported for row in side if row and row.exported is not None]
            for side in (sheet, rule)
        )
        was = sorted(by_sheet)
        policy = self._rule.table.policy.text if self._rule.table.policy else ""
        leader = "workbook" if by_sheet != was else "rule"
        if was != by_sheet != by_rule != was:
            leader = self._ask_order("rows were moved in the workbook and in the rule") or leader
        elif policy in _ORDER_MATTERS and (row := self._without_a_position(sheet, rule)):
            assert row.sheet is not None
            why = (
                f"both sides added or moved rows next to {self._sheet.address(row.sheet, 0)}, "
                f"and {_ORDER_MATTERS[policy]}"
            )
            leader = self._ask_order(why) or leader
        leading, other = (sheet, rule) if leader == "workbook" else (rule, sheet)
        result = []
        for anchor, run in leading.items():
            result += [*filter(None, [anchor]), *run, *other[anchor]]
        return result

    def _ask_order(self, why: str) -> str | None:
        title = self._sheet.title
        question = f"the sheet {quoted(title)}: {why}. Whose order holds, with its new rows first?"
        return self._questions.ask(f"{title}:rows.order", question, SIDES)

    def _without_a_position(self, sheet: _Runs, rule: _Runs) -> _Row | None:
        """A row of the sheet beside which the two sides disagree about what comes next."""
        rule_next = dict(pairwise([*rule, None]))
        for anchor, following in pairwise([*sheet, None]):
            ours, theirs = sheet[anchor], rule[anchor]
            if (ours or theirs) and following is not rule_next[anchor]:
                return ours[0] if ours else anchor or following
            for row in ours:
                if not all(self._are_disjoint(row, other) for other in theirs):
                    return row
        return None

    def _are_disjoint(self, of_sheet: _Row, of_rule: _Row) -> bool:
        """Whether they test one column for two different words, so that their order is idle."""
        assert of_sheet.sheet is not None and of_rule.rule is not None
        ours, theirs = self._sheet.rows[of_sheet.sheet], self._now[of_rule.rule]
        return any(
            a != b and all(word.isidentifier() and self._is_value(word) for word in (a, b))
            for a, b in zip(ours.tests, theirs.tests, strict=True)
        )

    def _written(self, rows: Sequence[_Row]) -> Iterator[Written]:
        """A comment on a line of its own goes with the next row that is kept."""
        kept = {row.rule for row in rows}
        above: dict[int | None, list[str]] = {}
        waiting: list[str] = []
        previous = self._rule.table.grid.header.number
        for at, each in enumerate(self._rule.rows):
            waiting += self._rule.lines[previous : each.line.number - 1]
            previous = each.line.number
            if at in kept:
                above[at], waiting = waiting, []
        for row in rows:
            yield from map(Written, above.get(row.rule, []))
            yield self._line(row)
        yield from map(Written, waiting)

    def _line(self, row: _Row) -> Written:
        addresses = [""] * len(self._rule.columns)
        if row.rule is not None:
            pieces, comment = self._rule.text(row.rule)
        elif row.exported is not None:  # the rule deleted it, and it comes back
            (label, *_, citation), comment = self._exported.text(row.exported)
            pieces = [label, *addresses, citation]
        else:
            assert row.sheet is not None
            pieces, comment = ["", *addresses, self._sheet.ending(row.sheet)], ""
        if row.rule is None:  # it is laid out like the heading
            pieces[0] = _padded(pieces[0], self._heading[0])
        if row.sheet is not None:
            for column, at in enumerate(self._columns):
                if self._takes_cell(row, row.sheet, column) and at is not None:
                    cell = f" {self._spelled(row, row.sheet, column)} "
                    pieces[at + 1] = _padded(cell, pieces[at + 1] or self._heading[at + 1])
                    addresses[at] = self._place(row.sheet, column)
            self._count(row, row.sheet, addresses)
            if "" in pieces[1:-1]:
                missing = self._rule.columns[pieces.index("", 1) - 1]
                raise Refused(
                    f"{self._place(row.sheet)}: this row has no "
                    f"cell for the rule's new column {quoted(missing)}. Add the row to the rule"
                )
        replaces = 0 if row.rule is None else self._rule.rows[row.rule].line.number
        return Written("|".join(pieces) + comment, addresses, replaces)

    def _count(self, row: _Row, in_sheet: int, taken: Sequence[str]) -> None:
        if row.rule is None:
            self.tally["added"] += 1
            return
        cells = zip(
            self._columns,
            self._sheet.rows[in_sheet].values,
            self._now[row.rule].values,
            strict=True,
        )
        self.tally["changed"] += any(taken)
        self.tally["own"] += any(at is not None and a != b and not taken[at] for at, a, b in cells)

    def _spelled(self, row: _Row, in_sheet: int, column: int) -> str:
        was = None if row.exported is None else self._exported.rows[row.exported].cells[column]
        return self._sheet.spelled(in_sheet, column, was)

    def _takes_cell(self, row: _Row, in_sheet: int, column: int) -> bool:
        """Whether the sheet's cell goes into the rule."""
        value, at = self._sheet.rows[in_sheet].values[column], self._columns[column]
        was = None if row.exported is None else self._old[row.exported].values[column]
        if row.rule is None and at is not None:
            return True
        now = "-" if row.rule is None else self._now[row.rule].values[column]
        if value in (was, now):
            return False
        if now == was and at is not None:
            return True
        title, address = self._sheet.title, self._sheet.address(in_sheet, column)
        if at is None or row.rule is None:
            problem, choices = "the rule no longer has its column", ["rule"]
        else:
            other = self._rule.rows[row.rule]
            problem = f"line {other.line.number} of the rule now has {quoted(other.written()[at])}"
            choices = list(SIDES)
        for_all = self._questions.answer_to(f"{title}:cells.all")
        if for_all in choices and not self._questions.answer_to(f"{title}:{address}"):
            return for_all == "workbook"
        shown = quoted(self._spelled(row, in_sheet, column))
        question = f"{self._place(in_sheet, column)} is {shown}, and {problem}. Which holds?"
        return self._questions.ask(f"{title}:{address}", question, choices) == "workbook"


def _padded(piece: str, like: str) -> str:
    return piece + " " * (display_width(like) - display_width(piece))


def columns_in(now: Version, exported: Version) -> list[int | None]:
    """Where each exported column is now: by its name, else by its cells, else by its place."""
    free = dict(enumerate(now.columns))
    found: list[int | None] = []
    for name in exported.columns:
        found.append(at := next((at for at, each in free.items() if each == name), None))
        if at is not None:
            del free[at]
    for was in [was for was, at in enumerate(found) if at is None]:
        cells = exported.distinct(was)
        alike = [at for at in free if 2 * len(cells & now.distinct(at)) > len(cells)]
        if len(alike) == 1 and now.is_tested(alike[0]) == exported.is_tested(was):
            found[was] = alike[0]
            del free[alike[0]]
    is_renamed = len(now.columns) == len(exported.columns)
    return [
        was if at is None and is_renamed and was in free else at for was, at in enumerate(found)
    ]


def _runs(rows: Sequence[_Row], index: Callable[[_Row], int | None]) -> _Runs:
    placed = {at: row for row in rows if (at := index(row)) is not None}
    run: list[_Row] = []
    runs: _Runs = {None: run}
    for _, row in sorted(placed.items()):
        if None in (row.sheet, row.rule):
            run.append(row)
        else:
            runs[row] = run = []
    return runs
