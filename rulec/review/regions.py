"""Describes the cases in one region of a comparison, in the same words as a table's cells."""

from collections.abc import Iterator, Set

from rulec.core.tables import Cell, Members
from rulec.core.types import Type
from rulec.diff.product import SIDES
from rulec.diff.report import Diff, Scope, Test
from rulec.origin.unexpanded import Unexpanded
from rulec.report.finding import say
from rulec.report.inline import Text, joined, listed, named, stacked
from rulec.review import phrases
from rulec.review.phrases import Lexicon


def cases(
    scope: Scope, lexicon: Lexicon, everywhere: bool, named_tables: Set[str] = frozenset()
) -> Text:
    """`everywhere`: what is said of the scope is proved of each case in it.

    It also says which rows of `named_tables` apply.
    """
    lines = [*(_test(each, lexicon) for each in scope.tests), *rows_of(scope, named_tables)]
    if scope.of_element and lines:
        lines.insert(0, say("Some lists that have an item with"))
    elif not everywhere:
        lines.insert(0, say("Some cases with") if lines else say("Some cases"))
    elif not lines:
        lines.append(say("All cases"))
    return stacked([*lines, *(say("unless {this}", this=each) for each in scope.unless)])


def rows_of(scope: Scope, tables: Set[str] | None = None) -> Iterator[Text]:
    for side in SIDES:
        if rows := [row for row in scope.rows[side] if tables is None or row.table in tables]:
            names = listed(map(phrases.row_name, rows))
            if side == "old":
                yield say("Rows before: {rows}", rows=names)
            else:
                yield say("Rows now: {rows}", rows=names)


def tables_to_name(diff: Diff) -> set[str]:
    """Those in which a formula may decide which row wins. A scope's tests leave that out."""
    names: set[str] = set()
    for rule in (diff.old.rule, diff.new.rule):
        for group in Unexpanded(rule).sets:
            written = [rule.origin.tables[table.name] for table in group.tables]
            has_precedence = len(written) > 1 or written[0].policy == "first"
            if has_precedence and any(table.as_read for table in written):
                names.update(table.name for table in group.tables)
    return names


def _test(test: Test, lexicon: Lexicon) -> Text:
    name: Text = named(test.name)
    if test.side == "old":
        name = say("{name} as it was", name=name)
    elif test.side == "new":
        name = say("{name} as it is now", name=name)
    cells = [_cell(cell, test.type, lexicon) for cell in test.cells]
    return joined([name, phrases.either(cells) if cells else test.text], ": ")


def _cell(cell: Cell, type_: Type, lexicon: Lexicon) -> Text:
    if not isinstance(cell, Members):
        return phrases.condition(cell, "", type_, lexicon)
    values = (phrases.value(member.value, type_, lexicon) for member in cell.members)
    return phrases.anything_but(values) if cell.negated else phrases.either(values)
