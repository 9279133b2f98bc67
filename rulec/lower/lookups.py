"""Turns a very long table into arrays, and the few statements that look a call up in them.

As branches, 50,000 rows are 20 MB of code in each language. A table is left as branches if it has
no grid, or if arrays would not be much shorter.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import groupby, pairwise

from rulec.lower import integers
from rulec.lower.block import Block
from rulec.lower.grids import Axis, Grid, grid_of
from rulec.lower.integers import Value, integer
from rulec.lower.logic import all_of, equal, opened
from rulec.lower.operations import INT, TRUE, Array, Const, Expr, Item, Position, Rank, Variable
from rulec.lower.statements import Choose, Decide, Let, Lookup, Option, Trace, Unmatched

MOST_OPTIONS = 64
"""Of the values of a column that are not all integers, and of the ways to name a row."""
_ITEMS_FOR_A_ROW = 8


def lookup_of(decide: Decide, enums: Mapping[str, Sequence[str]]) -> Lookup | None:
    cases, table = decide.cases, decide.members[0].alias
    columns = list(zip(*(case.values for case in cases), strict=True))
    choices = [len(set(column)) for column in columns if not all(map(_is_integer, column))]
    if max([len(list(_namings(decide))), *choices]) > MOST_OPTIONS:
        return None
    if any(case.working for case in cases):
        return None
    grid = grid_of([case.condition for case in cases], enums)
    if grid is None or len(grid.run_starts) > _ITEMS_FOR_A_ROW * len(cases):
        return None

    search, answer = Block({}), Block({})
    winner = Variable(f"{table}_row", INT)
    search.emit(Let(winner, _winner(search, grid, table)))
    number = Value(winner, min(grid.run_winners), len(cases))
    unmatched = Block({}, [Unmatched(decide.unmatched)])
    answer.emit_if(integers.compare("=", number, integer(0)), unmatched)
    for destination, column in zip(decide.destinations, columns, strict=True):
        _read(answer, destination, column, winner, table)
    _trace(answer, decide, number.within(1, len(cases)))
    return Lookup(tuple(search.statements), winner, tuple(answer.statements))


def _is_integer(value: Expr) -> bool:
    return isinstance(value, Const) and value.type == INT


def _winner(block: Block, grid: Grid, table: str) -> Expr:
    point = integer(0)
    for axis in grid.axes:
        higher = integers.times(block.shallow(f"{table}_point", point), len(axis.starts))
        point = integers.add(higher, _class_of(block, axis, table))
    if grid.run_winners == list(range(1, grid.points + 1)):
        return integers.add(block.shallow(f"{table}_point", point), integer(1)).expr
    at = Variable(f"{table}_point", INT)
    block.emit(Let(at, point.expr))
    if grid.points <= _ITEMS_FOR_A_ROW * len(grid.run_starts):
        runs = zip(grid.run_winners, pairwise([*grid.run_starts, grid.points]), strict=True)
        winners = tuple(winner for winner, ends in runs for _ in range(*ends))
        note = "the row that wins at each point of the grid"
        return Item(Array(f"{table}_winners", winners, note), at)
    starts = Array(
        f"{table}_runs", tuple(grid.run_starts), "the first point of each run of one row"
    )
    run = Variable(f"{table}_run", INT)
    block.emit(Let(run, Rank(starts, at)))
    note = "the row that wins in each run, from 1"
    return Item(Array(f"{table}_winners", (0, *grid.run_winners), note), run)


def _class_of(block: Block, axis: Axis, table: str) -> Value:
    """From 0, which is for an absent value if the column is optional."""
    column, alias = axis.column, f"{axis.column.alias}_class"
    present, value = opened(column)
    first, last = int(column.type.optional), len(axis.starts) - 1
    if column.type.kind == "bool":
        options = [(all_of([present, value]), integer(last)), (present, integer(first))]
        return block.choose(alias, options, integer(0))
    if column.type.enum:
        # Never a constant, even for an enum of one value, as the column must still be read.
        index = Value(Position(value), 0, max(last - first, 1))
    elif axis.cuts:
        note = f"where each band of {column.alias} starts, but for the first"
        cuts = Array(f"{table}_{column.alias}_cuts", axis.cuts, note)
        index = Value(Rank(cuts, value), 0, last - first)
    else:
        index = integer(0)
    shifted = integers.add(index, integer(first))
    return block.named(alias, block.choose(alias, [(present, shifted)], integer(0)))


def _read(
    block: Block, destination: Variable, column: Sequence[Expr], winner: Variable, table: str
) -> None:
    """Declares the destination as the winner's value."""
    alias, note = f"{table}_{destination.alias}", f"each row's {destination.alias}, from row 1"
    if all(map(_is_integer, column)):
        amounts = (int(value.value or 0) for value in column if isinstance(value, Const))
        block.emit(Let(destination, Item(Array(f"{alias}_values", (0, *amounts), note), winner)))
        return
    numbers = {value: number for number, value in enumerate(dict.fromkeys(column))}
    *others, last = numbers
    if not others:
        block.emit(Let(destination, last))
        return
    codes = Array(f"{alias}_codes", (0, *map(numbers.__getitem__, column)), f"a code for {note}")
    block.emit(Let(code := Variable(f"{destination.alias}_code", INT), Item(codes, winner)))
    options = (Option(equal(code, Const(numbers[value], INT)), value) for value in others)
    block.emit(Choose(destination, tuple(options), last))


def _namings(decide: Decide) -> Iterator[tuple[str, str, int, int, int]]:
    """Runs of cases that the trace names alike.

    Each is its table, its label, what to add to a case's number for its row, and its two ends.
    """
    numbered = ((at, case.fired) for at, case in enumerate(decide.cases, 1) if case.is_traced)
    for naming, run in groupby(numbered, lambda it: (it[1].table, it[1].label, it[1].row - it[0])):
        numbers = [number for number, _ in run]
        yield *naming, numbers[0], numbers[-1]


def _trace(block: Block, decide: Decide, winner: Value) -> None:
    for table, label, offset, first, last in _namings(decide):
        within = integers.bounded(winner, [(">=", Fraction(first)), ("<=", Fraction(last))])
        inner = block if within == TRUE else block.nested()
        shift = integers.add if offset > 0 else integers.subtract
        row = inner.named("fired_row", shift(winner.within(first, last), integer(abs(offset))))
        inner.emit(Trace(table, row.expr, label))
        if inner is not block:
            block.emit_if(within, inner)
