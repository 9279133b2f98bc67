"""Lowers the reductions of a walk: counts, sums and folds.

Each has three parts: variables declared before the loop, an update inside it, and a conclusion.
"""

import math
from fractions import Fraction

from msgspec.structs import replace

from rulec.core import refusals
from rulec.core.expressions import ACCUMULATOR, Expression, Text
from rulec.core.rule import Arm, Count, Fold, Sum, Tally
from rulec.core.tables import Members
from rulec.lower import integers
from rulec.lower.block import Block, spanning, value_type
from rulec.lower.expressions import lower_expression
from rulec.lower.integers import Value
from rulec.lower.logic import any_of, negation, opened
from rulec.lower.notes import arm_note
from rulec.lower.operations import (
    BOOL,
    FALSE,
    INT,
    TRUE,
    Compare,
    Const,
    Expr,
    NoElements,
    Variable,
)
from rulec.lower.statements import Assign, Break, Let, Refuse
from rulec.lower.tables import accepts
from rulec.origin.written import Origin

_ZERO = Const(0, INT)


def lower_tally(tally: Tally, alias: str, before: Block, loop: Block, after: Block) -> None:
    column = loop.values[tally.column]
    step = column.step if isinstance(tally, Sum) else Fraction(1)
    total = Variable(alias, INT)
    most = math.floor(tally.range.high / step)
    before.emit(Let(total, _ZERO))

    match tally:
        case Count():
            # The list is no longer than any count's upper end, so a count cannot pass it.
            applies = accepts(Members((tally.counted,)), column)
            grown = integers.add(Value(total, 0, max(most - 1, 1)), integers.integer(1))
        case Sum():
            applies, amount = opened(column.expr)
            element = replace(column, expr=amount).within(0, column.high)
            grown = integers.add(Value(total, 0, most), element)
    inner = loop if applies == TRUE else loop.nested()
    if grown.expr != total:
        inner.emit(Assign(total, grown.expr))
    if isinstance(tally, Sum):
        _refuse_tally(inner, tally, Value(total, 0, grown.high, step), too_large=True)
    if inner is not loop:
        loop.emit_if(applies, inner)

    _refuse_tally(after, tally, Value(total, 0, most, step), too_large=False)
    after.values[tally.name] = Value(total, 0, most, step).within(
        min(most, math.ceil(tally.range.low / step)), most
    )


def _refuse_tally(block: Block, tally: Tally, total: Value, too_large: bool) -> None:
    limits = tally.range
    outside = integers.bounded(total, [(">", limits.high) if too_large else ("<", limits.low)])
    if outside != FALSE:
        block.emit(Refuse(outside, "input", refusals.tally_out_of_range(tally)))


class _Slot:
    """A value that an arm may set, and a flag that says whether one has."""

    def __init__(self, alias: str, blank: Expr) -> None:
        self.flag = Variable(f"has_{alias}", BOOL)
        self.variable = Variable(alias, blank.type)
        self.blank = blank
        self.assigned: list[Value] = []

    def set(self, block: Block, value: Value) -> None:
        self.assigned.append(value)
        block.emit(Assign(self.flag, TRUE))
        block.emit(Assign(self.variable, value.expr))

    def declare(self, block: Block) -> None:
        block.emit(Let(self.flag, FALSE))
        block.emit(Let(self.variable, self.blank))

    def option(self, step: Fraction) -> tuple[Expr, Value]:
        """Whether it is set, and its value if so."""
        return self.flag if self.assigned else FALSE, spanning(self.variable, self.assigned, step)


class FoldLowering:
    """`slot_step` and `step` are those in which the slots and the answer are counted."""

    def __init__(self, fold: Fold, alias: str, slot_step: Fraction, step: Fraction) -> None:
        self.fold, self.alias, self.slot_step, self.step = fold, alias, slot_step, step
        self.type = value_type(fold.type)

    def lower(self, before: Block, loop: Block, after: Block, origin: Origin) -> None:
        empty = before.named("if_empty", self._stored(before, self.fold.empty, self.slot_step))
        # A slot is never read while unset, so any value of the right type can start it off.
        self.taken, self.kept, self.stopped = (
            _Slot(alias, empty.expr) for alias in ("taken", "kept", "final_answer")
        )
        self.kept_key = Variable("kept_key", INT)
        for slot in (self.taken, self.kept, self.stopped):
            slot.declare(before)
        before.emit(Let(self.kept_key, _ZERO))

        keys = self._keys(loop)
        for arm in self.fold.arms:
            if arm.action != "next":
                inner = loop.nested()
                self._arm(inner, arm, keys.get(arm.case))
                chosen = accepts(Members((Text(arm.case),)), loop.values[self.fold.column])
                loop.emit_if(chosen, inner, arm_note(self.fold, arm, origin))
        self._conclude(after, empty)

    def _stored(self, block: Block, expression: Expression, step: Fraction) -> Value:
        value = lower_expression(block, self.alias, expression)
        return block.stored(f"{self.alias}_given", value, self.type, step)

    def _keys(self, loop: Block) -> dict[str, Expr]:
        """The key of each `keep_max` arm. They share a slot, so they are counted in one step."""
        keys = {a.case: lower_expression(loop, "key", a.key) for a in self.fold.arms if a.key}
        step = integers.common_step(*keys.values())
        return {case: loop.named("key", integers.at_step(k, step)).expr for case, k in keys.items()}

    def _arm(self, block: Block, arm: Arm, key: Expr | None) -> None:
        def store(block: Block, slot: _Slot, step: Fraction) -> None:
            if arm.value:
                slot.set(block, self._stored(block, arm.value, step))

        inner = block.nested()
        match arm.action:
            case "next":
                pass
            case "stop" | "stop_with":
                store(block, self.stopped, self.step)
                block.emit(Break())
            case "take_unique":
                twice = refusals.taken_twice(self.fold)
                block.emit(Refuse(self.taken.flag, "contradiction", twice))
                store(block, self.taken, self.slot_step)
            case "take_first":
                store(inner, self.taken, self.slot_step)
                block.emit_if(negation(self.taken.flag), inner)
            case "keep_max":
                assert key
                store(inner, self.kept, self.slot_step)
                inner.emit(Assign(self.kept_key, key))
                is_greater = Compare(">", key, self.kept_key)
                block.emit_if(any_of([negation(self.kept.flag), is_greater]), inner)

    def _conclude(self, block: Block, empty: Value) -> None:
        slots = [self.taken.option(self.slot_step), self.kept.option(self.slot_step)]
        block.values[ACCUMULATOR] = block.choose("held", slots, empty)
        options = [
            (NoElements(), self._stored(block, self.fold.empty, self.step)),
            self.stopped.option(self.step),
        ]
        exhausted = self._stored(block, self.fold.exhausted, self.step)
        block.values[self.fold.name] = block.choose(self.alias, options, exhausted)
