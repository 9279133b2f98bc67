"""One table: what changed in its sheet, applied to the lines that the rule has now."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from rulec.documents.cells import quoted
from rulec.documents.errors import Refused
from rulec.exchange.merge.matching import Cells, Matching
from rulec.exchange.merge.questions import Questions, shell_word
from rulec.exchange.merge.sheet import EditedTable, comparable_cell
from rulec.front.syntax import tree
from rulec.front.syntax.lines import split_bars, split_comment

_SIDES = ("workbook", "rule")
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


class Written(NamedTuple):
    text: str
    addresses: Sequence[str] = ()  # of the sheet's cells that it holds, for a message


def is_edited(exported: Version, sheet: EditedTable) -> bool:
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
        sheet: EditedTable,
        rule: Version,
        is_value: Callable[[str], bool],
        questions: Questions,
    ) -> None:
        self._exported, self._sheet, self._rule = exported, sheet, rule
        self._is_value, self._questions = is_value, questions
        self._columns = _columns_in(rule.columns, exported.columns)
        tested = len(exported.table.grid.inputs)
        self._old = exported.cells(range(len(self._columns)), tested)
        self._now = rule.cells(self._columns, tested)

    def lines(self) -> list[Written]:
        """Those from the one below the heading to the last row."""
        if _values(self._sheet.rows) == _values(self._now):  # imported before
            return list(self._written([_Row(None, None, at) for at in range(len(self._now))]))
        rows = list(self._kept(*self._matched()))
        return list(self._written(self._ordered(rows)))

    def _name(self, row: int) -> str:
        return f"{self._sheet.title}:{self._old[row].label or f'row.{row + 2}'}"

    def _place(self, in_sheet: int, column: int = 0) -> str:
        return f"{self._sheet.title}!{self._sheet.address(in_sheet, column)}"

    def _described(self, row: int) -> str:
        was = self._exported.rows[row]
        cells = quoted(f"{self._old[row].label} | {' | '.join(was.written())} |".strip())
        return f"the row {cells}, exported to {self._sheet.title}!A{row + 2},"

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
            is_at_stake = in_rule.has_changed(o) or self._rule.notes(in_rule.pairs[o])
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
            changer, deleter = _SIDES
            address = f"{self._place(row.sheet)}: "
        elif row.rule is not None and self._has_changed_in_rule(o, row.rule):
            deleter, changer = _SIDES
            address = ""
        else:
            return False
        question = (
            f"{address}{self._described(o)} was changed in the {changer} and deleted in the "
            f"{deleter}. Which holds?"
        )
        return self._questions.ask(f"{self._name(o)}.keep", question, _SIDES) == changer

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
        return self._questions.ask(f"{title}:rows.order", question, _SIDES)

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
            pieces, comment = ["", *addresses, ""], ""
        if row.sheet is not None:
            for column, at in enumerate(self._columns):
                if self._takes_cell(row, row.sheet, column) and at is not None:
                    pieces[at + 1] = f" {self._spelled(row, row.sheet, column)} "
                    addresses[at] = self._place(row.sheet, column)
            if "" in pieces[1:-1]:
                missing = self._rule.columns[pieces.index("", 1) - 1]
                raise Refused(
                    f"{self._place(row.sheet)}: this row has no "
                    f"cell for the rule's new column {quoted(missing)}. Add the row to the rule"
                )
        return Written("|".join(pieces) + comment, addresses)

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
            choices = list(_SIDES)
        shown = quoted(self._spelled(row, in_sheet, column))
        question = f"{title}!{address} is {shown}, and {problem}. Which holds?"
        return self._questions.ask(f"{title}:{address}", question, choices) == "workbook"


def _columns_in(now: Sequence[str], exported: Sequence[str]) -> list[int | None]:
    """Where each exported column is now: under its name, or renamed in its place."""
    free = dict(enumerate(now))
    found: list[int | None] = []
    for name in exported:
        found.append(at := next((at for at, each in free.items() if each == name), None))
        if at is not None:
            del free[at]
    is_renamed = len(now) == len(exported)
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
