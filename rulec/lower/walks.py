"""Lowers the parts of a walk that carry a running value: counts, sums, extremes and spreads."""

import math
from fractions import Fraction
from typing import NamedTuple

from msgspec.structs import replace

from rulec.core import refusals
from rulec.core.rule import Count, Extreme, Spread, Sum, Tally
from rulec.core.tables import Members
from rulec.lower import integers
from rulec.lower.block import Block
from rulec.lower.expressions import allocated, first_of, lower_expression, named_value
from rulec.lower.integers import Value, integer
from rulec.lower.logic import all_of, negation, opened
from rulec.lower.operations import BOOL, FALSE, INT, TRUE, Expr, NoElements, Variable
from rulec.lower.ports import ListParameter
from rulec.lower.statements import Assign, Let, Refuse
from rulec.lower.tables import accepts


class Pass(NamedTuple):
    """One loop over a list, and what stands around it."""

    over: ListParameter
    before: Block
    loop: Block
    after: Block
    carried: dict[tuple[str, str], Value]  # see Program

    def running(self, alias: str, start: int, note: str = "") -> Variable:
        variable = Variable(alias, INT)
        self.before.emit(Let(variable, integer(start).expr, note))
        return variable

    def where(self, condition: Expr, inner: Block) -> None:
        if condition == TRUE:
            self.loop.statements.extend(inner.statements)
        elif inner.statements:
            self.loop.emit_if(condition, inner)


def lower_tally(tally: Tally, alias: str, walk: Pass, note: str) -> None:
    column, inner = walk.loop.values[tally.column], walk.loop.nested()
    step = column.step if isinstance(tally, Sum) else Fraction(1)
    variable = walk.running(alias, 0, note)
    least, most = math.ceil(tally.range.low / step), math.floor(tally.range.high / step)
    total = Value(variable, 0, max(most, 0), step)

    match tally:
        case Count():
            # The list is no longer than any count's upper end, so a count cannot pass it.
            applies = accepts(Members((tally.counted,)), column)
            grown = integers.add(Value(variable, 0, max(most - 1, 1)), integer(1))
        case Sum(is_signed=True):
            assert walk.over.longest is not None
            applies, amount = opened(column.expr)
            others = max(walk.over.longest - 1, 0)
            earlier = Value(variable, min(column.low, 0) * others, max(column.high, 0) * others)
            grown = integers.add(earlier, replace(column, expr=amount))
            total = Value(variable, min(grown.low, 0), max(grown.high, 0), step)
        case Sum():
            applies, amount = opened(column.expr)
            grown = integers.add(total, replace(column, expr=amount).within(0, column.high))
    if grown.expr != variable:
        inner.emit(Assign(variable, grown.expr))
    if isinstance(tally, Sum) and not tally.is_signed:
        so_far = Value(variable, 0, grown.high, step)
        _refuse(inner, tally, integers.bounded(so_far, [(">", tally.range.high)]))
    walk.where(applies, inner)
    walk.carried[tally.name, "total"] = total

    _refuse(walk.after, tally, integers.bounded(total, [("<", tally.range.low)]))
    _refuse(walk.after, tally, integers.bounded(total, [(">", tally.range.high)]))
    walk.after.values[tally.name] = total.within(least, most)


def _refuse(block: Block, tally: Tally, outside: Expr) -> None:
    if outside != FALSE:
        block.emit(Refuse(outside, "input", refusals.tally_out_of_range(tally)))


def lower_extreme(extreme: Extreme, alias: str, walk: Pass, note: str) -> None:
    """The running value starts at the column's other end, which any element then replaces."""
    column, inner, after = walk.loop.values[extreme.column], walk.loop.nested(), walk.after
    start = integer(column.high if extreme.op == "min" else column.low).in_steps(column.step)
    empty = after.shallow(f"{alias}_if_empty", lower_expression(after, alias, extreme.empty))
    starts_empty = empty.low == empty.high and empty.low * empty.step == start.low * start.step
    variable = walk.running(alias if starts_empty else f"{alias}_so_far", start.low, note)
    best = walk.carried[extreme.name, "best"] = replace(column, expr=variable)
    if column.low < column.high:
        inner.emit(Assign(variable, integers.extreme(extreme.op, best, column).expr))

    counts = walk.loop.values[extreme.where].expr if extreme.where else TRUE
    if not starts_empty:
        if counts == TRUE:
            is_empty: Expr = NoElements(walk.over.name)
        else:
            walk.before.emit(Let(found := Variable(f"has_{alias}", BOOL), FALSE))
            inner.emit(Assign(found, TRUE))
            is_empty = negation(found)
        walk.carried[extreme.name, "has_best"] = Value(negation(is_empty))
        best = named_value(after, alias, first_of(after, alias, [(is_empty, empty)], best))
    walk.where(counts, inner)
    after.values[extreme.name] = best


def lower_spread(spread: Spread, alias: str, walk: Pass, note: str) -> None:
    before, loop, zero = walk.before, walk.loop, integer(0)
    total, whole, weight = (loop.values[it] for it in (spread.total, spread.whole, spread.weight))
    stranded = all_of([integers.compare("=", whole, zero), integers.compare(">", total, zero)])
    if stranded != FALSE:
        before.emit(Refuse(stranded, "input", refusals.nothing_to_spread_over(spread)))

    divisor = integers.extreme("max", whole, integer(1)).in_steps(whole.step)
    divisor = before.named(f"{alias}_divisor", divisor)
    # These are the weights that `whole` has added up, in the same step.
    weighed = Value(walk.running(f"{alias}_weighed", 0), 0, whole.high, weight.step)
    given = walk.running(f"{alias}_given", 0)
    if (grown := integers.add(weighed, weight.within(0, whole.high))).expr != weighed.expr:
        assert isinstance(weighed.expr, Variable)
        loop.emit(Assign(weighed.expr, grown.expr, note))
    due = loop.let(f"{alias}_due", allocated(total, weighed, divisor))
    share = loop.let(alias, integers.subtract(due, Value(given, 0, due.high)))
    loop.emit(Assign(given, due.expr))
    walk.carried[spread.name, "weighed"] = weighed
    walk.carried[spread.name, "given"] = Value(given, 0, due.high)
    loop.values[spread.name] = share.within(0, due.high)
