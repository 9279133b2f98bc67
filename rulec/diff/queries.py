"""Asks the solver about the product of two versions, and runs each call that it finds in both."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from rulec import intsets
from rulec.core.types import Type
from rulec.diff.product import SIDES, Product, Side
from rulec.evaluate import Call, Evaluator, Outcome, Refusal
from rulec.intsets import Box
from rulec.prove import Layout, ListPattern, Numbering, Vocabulary, list_patterns
from rulec.solve import Budget, Fact, Open, OverBudget, Point, Question, search
from rulec.versions.version import Version, comparable, converted

_CELLS_PER_QUESTION = 20
_NODES_TO_DECIDE = 200_000
_NODES_TO_DESCRIBE = 400


class Ask(NamedTuple):
    box: Box
    facts: Sequence[Fact] = ()

    def also(self, other: "Ask") -> "Ask":
        return Ask(intsets.overlay(self.box, other.box), (*self.facts, *other.facts))


class Replayed(NamedTuple):
    """A call that both versions admit."""

    product: Call
    calls: dict[Side, Call]
    outcomes: dict[Side, Outcome]
    changed: dict[str, str]  # by output: `up`, `down`, or `other` for what has no order

    @property
    def differs(self) -> bool:
        old, new = (bool(self.outcomes[side].failures) for side in SIDES)
        return old != new or bool(self.changed)


class _JointWords(Vocabulary):
    """Numbers all enum values alike, so that ordinals can be compared across versions."""

    def __init__(self, product: Product) -> None:
        super().__init__(product.rule)
        self._members = product.members
        enums = (enum for side in reversed(SIDES) for enum in product.rules[side].enums)
        self._labels = tuple(dict.fromkeys(name for enum in enums for name in enum.names))
        self._ordinals = {label: ordinal for ordinal, label in enumerate(self._labels)}

    def numbering(self, name: str, type_: Type, step: Fraction) -> Numbering:
        if type_.kind != "enum":
            return super().numbering(name, type_, step)
        present = intsets.of(
            self._ordinals[label] for label in self._members.get(name, self._labels)
        )
        return Numbering(present, -1 if type_.optional else None, labels=self._labels)


class Queries:
    """`system` leaves what a walk over a list computes free: right for refuting, but no list."""

    def __init__(self, old: Version, new: Version, cells: int) -> None:
        self.product = Product(old.rule, new.rule)
        self.words = _JointWords(self.product)
        self.layout = Layout(self.words, None)
        self.system = self.layout.system
        self.evaluators: dict[Side, Evaluator] = {
            "old": Evaluator(old.rule, old.verdicts),
            "new": Evaluator(new.rule, new.verdicts),
        }
        self._cells = cells
        self._with_lists: dict[ListPattern, Layout] = {}
        before = {output.name: output.type for output in old.rule.outputs}
        self.outputs = {
            output.name: (before[output.name], output.type)
            for output in new.rule.outputs
            if output.name in before and comparable(before[output.name], output.type)
        }

    def spend(self, cells: int = 1) -> None:
        self._cells -= cells
        if self._cells < 0:
            raise OverBudget

    def decide(self, ask: Ask, layout: Layout | None = None) -> Point | Open | None:
        """None if it is proved that there is no such point."""
        self.spend(_CELLS_PER_QUESTION)
        question = Question(ask.box, ask.facts, enumerate_factors=True)
        result = search((layout or self.layout).system, question, Budget(_NODES_TO_DECIDE))
        return None if isinstance(result, list) else result

    def glance(self, ask: Ask) -> Point | Open | None:
        """As `decide`, but soon gives up. For what only prunes or describes."""
        result = search(self.system, Question(ask.box, ask.facts), Budget(_NODES_TO_DESCRIBE))
        return None if isinstance(result, list) else result

    def layouts_with_lists(self, needs_element: bool) -> Iterator[Layout]:
        """Those whose points are whole calls. The engine has none for two folds side by side."""
        rule = self.product.rule
        if rule.elements and not rule.folds():
            for pattern in list_patterns(rule, needs_element):
                if pattern not in self._with_lists:
                    self._with_lists[pattern] = Layout(self.words, (pattern,))
                yield self._with_lists[pattern]

    def replay(self, call: Call) -> Replayed | None:
        """None if a version does not admit the call."""
        calls = {side: self.product.call(side, call) for side in SIDES}
        outcomes = {side: self.evaluators[side].attempt(calls[side]) for side in SIDES}
        failures = [outcome.failures[0] for outcome in outcomes.values() if outcome.failures]
        for failure in failures:
            assert isinstance(failure, Refusal), (failure, call)
            if failure.kind == "input":
                return None
        changed = {}
        for name, types in () if failures else self.outputs.items():
            old, new = (
                converted(outcomes["old"].outputs[name], *types),
                outcomes["new"].outputs[name],
            )
            if isinstance(old, Fraction) and isinstance(new, Fraction) and old != new:
                changed[name] = "up" if new > old else "down"
            elif old != new:
                changed[name] = "other"
        return Replayed(call, calls, outcomes, changed)
