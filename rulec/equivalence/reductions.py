"""The meaning of reductions and spreads, as a state that takes in one element at a time."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from rulec.equivalence import terms as t
from rulec.equivalence.document import Arm, Certificate, Expression, Step
from rulec.equivalence.formulas import Formulas, added, holds, number, related, share
from rulec.equivalence.terms import Term
from rulec.equivalence.values import Value, first_of

State: TypeAlias = dict[str, Value]
"""By part. A part X with a flag `has_X` means nothing until that is set."""

FLAGS = {"best": "has_best", "answer": "has_answer", "taken": "has_taken"}
FLAGS |= {"kept": "has_kept", "key": "has_kept"}
_PARTS_SET = {
    "next": (),
    "stop": ("has_stopped",),
    "stop_with": ("has_stopped", "has_answer", "answer"),
    "take_unique": ("has_taken", "taken"),
    "take_first": ("has_taken", "taken"),
    "keep_max": ("has_kept", "kept", "key"),
}
_ZERO = Value(0)


class Advance(NamedTuple):
    state: State
    refused: Term = 0


def start(step: Step) -> State:
    parts = {
        "spread": ["weighed", "given"],
        "min": ["has_best", "best"],
        "max": ["has_best", "best"],
        "fold": [part for arm in step.arms for part in _PARTS_SET[arm.action]],
    }
    return dict.fromkeys(parts.get(step.kind, ["total"]), _ZERO)


def flag(state: State, name: str) -> Term:
    return holds(state.get(name, _ZERO))


class Reductions:
    def __init__(
        self, certificate: Certificate, formulas: Formulas, named: Callable[[str], Value]
    ) -> None:
        self._types, self._formulas, self._named = certificate.types, formulas, named

    def advance(self, step: Step, state: State, is_signed: bool) -> Advance:
        """A sum that `is_signed` may leave its range on the way."""
        named = self._named
        if step.kind == "fold":
            return self._fold(step, state)
        if step.kind == "spread":
            weighed = added(state["weighed"], named(step.weight))
            due = share(named(step.total), weighed, named(step.whole))
            return Advance({"weighed": weighed, "given": due})
        column = named(step.column)
        if step.kind in ("min", "max"):
            counts = holds(named(step.where)) if step.where else 1
            better = related(column, "<" if step.kind == "min" else ">", state["best"])
            replaces = t.all_of(counts, t.implies(flag(state, "has_best"), better))
            best = first_of([(replaces, column)], state["best"])
            has_best = Value(t.any_of(flag(state, "has_best"), counts))
            return Advance({"has_best": has_best, "best": best})
        if step.kind == "count":
            column = Value(self._is(step, step.counted))
        total = added(state["total"], column)
        too_much = 0 if is_signed else related(total, ">", number(step.range[1]))
        return Advance({"total": total}, too_much)

    def result(self, step: Step, state: State, is_empty: Term) -> Value:
        if step.kind in ("count", "sum"):
            return state["total"]
        empty = self._formulas.value(step.empty, self._named)

        def slots(*parts: str) -> list[tuple[Term, Value]]:
            return [(flag(state, FLAGS[part]), state[part]) for part in parts if part in state]

        if step.kind != "fold":
            return first_of(slots("best"), empty)
        held = first_of(slots("taken", "kept"), empty)
        exhausted = self._formulas.value(
            step.exhausted, lambda name: held if name == "held" else self._named(name)
        )
        return first_of([(is_empty, empty), *slots("answer")], exhausted)

    def _is(self, step: Step, value: Expression) -> Term:
        enum = self._types[step.column].enum
        return self._formulas.accepts(["in", [value]], self._named(step.column), enum)

    def _fold(self, step: Step, state: State) -> Advance:
        after, refusals = dict(state), []
        for arm in step.arms:
            is_running = t.negation(flag(state, "has_stopped"))
            applies = t.all_of(is_running, self._is(step, ["text", arm.verdict]))
            if arm.action == "take_unique":
                refusals.append(t.all_of(applies, flag(state, "has_taken")))
            elif arm.action == "take_first":
                applies = t.all_of(applies, t.negation(flag(state, "has_taken")))
            elif arm.action == "keep_max":
                is_greater = related(self._set_by(arm, "key"), ">", state["key"])
                applies = t.all_of(applies, t.implies(flag(state, "has_kept"), is_greater))
            for part in _PARTS_SET[arm.action]:
                after[part] = first_of([(applies, self._set_by(arm, part))], after[part])
        return Advance(after, t.any_of(*refusals))

    def _set_by(self, arm: Arm, part: str) -> Value:
        expression = arm.key if part == "key" else arm.value if part in FLAGS else None
        return self._formulas.value(expression, self._named) if expression else Value(1)
