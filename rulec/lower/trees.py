"""Writes a split table as code: as nested tests, and as functions that suit every compiler."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from msgspec.structs import replace

from rulec.core.tables import RowId
from rulec.lower.boxes import Boxes, Column, Spans, values_in
from rulec.lower.logic import all_of, among, negation, opened
from rulec.lower.operations import INT, Compare, Const, Expr, Variable, variables_in
from rulec.lower.splits import Leaf, Node
from rulec.lower.statements import Branch, Case, Chain, Finder, Fork, Rows, Tree, tree_parts

MAX_BRANCHES = 64
"""The most rows that a set may have and stay inline, and the most branches in one function."""

LEAF_ROWS = 8

T = TypeVar("T")


def tree_of(node: Node, table: Boxes, cases: Sequence[Case]) -> Tree:
    if isinstance(node, Leaf):
        return tuple(_narrowed(node, table, cases))
    column, sides = table.columns[node.column], [node.yes, node.no]
    test, is_for_yes = _test(column, node.yes_values, node.no_values)
    return Branch(test, *(tree_of(it, table, cases) for it in sides[:: 1 if is_for_yes else -1]))


def _test(column: Column, yes: Spans, no: Spans) -> tuple[Expr, bool]:
    """What tells the two sides apart, and whether it holds on the first."""
    present, value = opened(column.variable)
    absent = ((column.least, column.low),)
    if absent in (yes, no):
        return (negation(present), True) if yes == absent else (present, True)
    if column.is_ordered:
        cut = yes[-1][1]
        if column.variable.type.optional:
            return all_of([present, Compare(">=", value, Const(cut, INT))]), False
        return Compare("<=", value, Const(cut - 1, INT)), True
    sides = (values_in(side) for side in (yes, no) if side[0][0] >= column.low)
    listed = min(sides, key=len)
    members = (column.names[at] if column.names else bool(at) for at in listed)
    return all_of([present, among(value, members)]), listed[0] == yes[0][0]


def _narrowed(leaf: Leaf, table: Boxes, cases: Sequence[Case]) -> Iterator[Case]:
    """Without the cells that the way to the leaf has settled. A formula keeps its guards."""
    for box in leaf.boxes:
        case, cells = cases[box.at], zip(table.columns, box.cells, leaf.known, strict=True)
        settled = {
            column.variable
            for column, cell, known in cells
            if cell == known and not (case.has_formulas and column.variable.type.optional)
        }
        tests = (test for test, column in table.tests(box) if column not in settled)
        yield replace(case, condition=all_of(tests))


def finders_of(tree: Tree, cases: Sequence[Case]) -> tuple[Finder, ...]:
    """Each comes before those that it calls. Their rows test all their cells."""
    place = {case.source: at for at, case in enumerate(cases)}
    return tuple(_callers_first(_finder(tree, cases, place)))


def _finder(tree: Tree, cases: Sequence[Case], place: Mapping[RowId, int]) -> Finder:
    rows: set[int] = set()
    for part in tree_parts(tree):
        if isinstance(part, Case):
            rows.add(place[part.source])
        if isinstance(tree, Branch) and len(rows) > LEAF_ROWS:
            yes, no = _finder(tree.yes, cases, place), _finder(tree.no, cases, place)
            read = _union(variables_in(tree.test), yes.parameters, no.parameters)
            return Fork(read, tree.test, yes, no)
    parts: list[Finder] = list(map(_rows, _batches([cases[at] for at in sorted(rows)])))
    while len(parts) > 1:
        parts = [
            Chain(_union(*(part.parameters for part in batch)), batch) if batch[1:] else batch[0]
            for batch in _batches(parts)
        ]
    return parts[0]


def _rows(cases: tuple[Case, ...]) -> Rows:
    return Rows(_union(*(case.reads for case in cases)), cases)


def _batches(items: list[T]) -> list[tuple[T, ...]]:
    return [tuple(items[at : at + MAX_BRANCHES]) for at in range(0, len(items), MAX_BRANCHES)]


def _union(*groups: Sequence[Variable]) -> tuple[Variable, ...]:
    return tuple(dict.fromkeys(variable for group in groups for variable in group))


def _callers_first(root: Finder) -> Iterator[Finder]:
    pending = [root]
    while pending:
        yield (finder := pending.pop())
        match finder:
            case Fork():
                pending += [finder.no, finder.yes]
            case Chain():
                pending += reversed(finder.parts)
            case Rows():
                pass
