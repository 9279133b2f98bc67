"""Lowers a fold: variables before the loop, its arms inside it, and a conclusion after it."""

from fractions import Fraction

from rulec.core import refusals
from rulec.core.expressions import ACCUMULATOR, Expression, Text
from rulec.core.rule import Arm, Fold
from rulec.core.tables import Members
from rulec.core.types import INT64_MAX
from rulec.lower import integers
from rulec.lower.block import Block, spanning, value_type
from rulec.lower.expressions import lower_expression
from rulec.lower.integers import Value
from rulec.lower.logic import all_of, any_of, negation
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
from rulec.lower.statements import Assign, Break, Let, Refuse, Statement
from rulec.lower.tables import accepts
from rulec.lower.walks import Pass
from rulec.origin.written import Origin

_ZERO = Const(0, INT)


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

    def lower(self, walk: Pass, origin: Origin, is_only_fold: bool, may_break: bool) -> Expr:
        """Gives the condition under which it has stopped. If it `may_break`, it ends the loop."""
        before, loop, own = walk.before, walk.loop, "" if is_only_fold else f"{self.alias}_"
        empty = before.named(
            f"{own}if_empty", self._stored(before, self.fold.empty, self.slot_step)
        )
        # A slot is never read while unset, so any value of the right type can start it off.
        self.taken, self.kept, self.stopped = (
            _Slot(own + alias, empty.expr) for alias in ("taken", "kept", "final_answer")
        )
        self.kept_key = Variable(f"{own}kept_key", INT)
        for slot in (self.taken, self.kept, self.stopped):
            slot.declare(before)
        before.emit(Let(self.kept_key, _ZERO))

        has_stopped: Expr = FALSE
        self.stop: Statement = Break()
        if not may_break and any(arm.action in ("stop", "stop_with") for arm in self.fold.arms):
            has_stopped = flag = Variable(f"{own}has_stopped", BOOL)
            before.emit(Let(flag, FALSE))
            self.stop = Assign(flag, TRUE)

        keys = self._keys(loop)
        for arm in self.fold.arms:
            if arm.action != "next":
                inner = loop.nested()
                self._arm(inner, arm, keys.get(arm.case))
                chosen = accepts(Members((Text(arm.case),)), loop.values[self.fold.column])
                loop.emit_if(
                    all_of([negation(has_stopped), chosen]), inner, arm_note(self.fold, arm, origin)
                )
        self._conclude(walk, empty)
        self._record(walk, empty, has_stopped)
        return has_stopped

    def _record(self, walk: Pass, empty: Value, has_stopped: Expr) -> None:
        """Says which variable carries each part of the fold's state."""
        parts = {"key": Value(self.kept_key, -INT64_MAX, INT64_MAX, self.key_step)}
        if has_stopped != FALSE:
            parts["has_stopped"] = Value(has_stopped)
        for part, slot in ("taken", self.taken), ("kept", self.kept), ("answer", self.stopped):
            step = self.step if slot is self.stopped else self.slot_step
            parts[part] = spanning(slot.variable, [*slot.assigned, empty], step)
            parts[f"has_{part}"] = Value(slot.flag)
        walk.carried.update({(self.fold.name, part): value for part, value in parts.items()})

    def _stored(self, block: Block, expression: Expression, step: Fraction) -> Value:
        value = lower_expression(block, self.alias, expression)
        return block.stored(f"{self.alias}_given", value, self.type, step)

    def _keys(self, loop: Block) -> dict[str, Expr]:
        """The key of each `keep_max` arm. They share a slot, so they are counted in one step."""
        keys = {a.case: lower_expression(loop, "key", a.key) for a in self.fold.arms if a.key}
        step = self.key_step = integers.common_step(*keys.values())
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
                block.emit(self.stop)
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

    def _conclude(self, walk: Pass, empty: Value) -> None:
        block = walk.after
        slots = [self.taken.option(self.slot_step), self.kept.option(self.slot_step)]
        block.values[ACCUMULATOR] = block.choose("held", slots, empty)
        options = [
            (NoElements(walk.over.name), self._stored(block, self.fold.empty, self.step)),
            self.stopped.option(self.step),
        ]
        exhausted = self._stored(block, self.fold.exhausted, self.step)
        block.values[self.fold.name] = block.choose(self.alias, options, exhausted)
