"""Describes the cases in one region of a comparison, in the same words as a table's cells."""

from rulec.core.tables import Cell, Members
from rulec.core.types import Type
from rulec.diff.report import Scope, Test
from rulec.report.finding import say
from rulec.report.inline import Text, joined, named, stacked
from rulec.review import phrases


def cases(scope: Scope, everywhere: bool) -> Text:
    """`everywhere`: what is said of the scope is proved of each case in it."""
    lines = list(map(_test, scope.tests))
    if scope.of_element and lines:
        lines.insert(0, say("Some lists that have an item with"))
    elif not everywhere:
        lines.insert(0, say("Some cases with") if lines else say("Some cases"))
    elif not lines:
        lines.append(say("All cases"))
    return stacked([*lines, *(say("unless {this}", this=each) for each in scope.unless)])


def _test(test: Test) -> Text:
    name: Text = named(test.name)
    if test.side == "old":
        name = say("{name} as it was", name=name)
    elif test.side == "new":
        name = say("{name} as it is now", name=name)
    cells = [_cell(cell, test.type) for cell in test.cells]
    return joined([name, phrases.either(cells) if cells else test.text], ": ")


def _cell(cell: Cell, type_: Type) -> Text:
    if not isinstance(cell, Members):
        return phrases.condition(cell, "", type_)
    values = (phrases.value(member.value, type_) for member in cell.members)
    return phrases.anything_but(values) if cell.negated else phrases.either(values)
