"""Searches a rule's input space for calls that meet given conditions.

A call that the solver finds is believed only after the evaluator has replayed it.
"""

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

from rulec import intsets
from rulec.core.dataflow import names_per_element
from rulec.core.rule import Definition, Output, Rule
from rulec.core.tables import RowId, Verdicts
from rulec.core.types import Value
from rulec.evaluate import Call, Evaluator, Outcome, Refusal
from rulec.prove.conditions import Condition, Equals, Fires, Restriction, holds
from rulec.prove.encoding.items import encode_rule
from rulec.prove.encoding.layouts import Layout, Layouts
from rulec.prove.encoding.model import Model, fired_row, rounded
from rulec.prove.encoding.weak import WeakEncoder
from rulec.solve import DEFAULT_BUDGET, Budget, Form, Point, Question, Tree, Unknown, facts, search

_ROWS_TO_A_BUDGET = 25_000
_STEPS_FOR_UNSHARED = 20_000


class Found(NamedTuple):
    """An admitted call. `outcome.failures` says whether it has an answer."""

    call: Call
    outcome: Outcome


class FoundPair(NamedTuple):
    first: Found
    second: Found


class Impossible(NamedTuple):
    tree: Tree  # only `ask` is sure to give one


Answer: TypeAlias = Found | Impossible | Unknown


def budget_for(rule: Rule, steps: int) -> Budget:
    """A long rule gets more, so that work in proportion to its size is never refused."""
    rows = sum(len(table.rows) for group in rule.sets() for table in group.tables)
    return Budget(steps * (1 + rows / _ROWS_TO_A_BUDGET))


class Space:
    def __init__(
        self, rule: Rule, verdicts: Verdicts | None = None, budget: int | Budget = DEFAULT_BUDGET
    ) -> None:
        """Every question draws on the one budget."""
        self.rule = rule
        self.budget = budget if isinstance(budget, Budget) else budget_for(rule, budget)
        self.evaluator = Evaluator(rule, verdicts)
        self._layouts = Layouts(rule)
        self.words, self.system = self._layouts.words, self._layouts.relaxed().system
        self.per_element, self._conditions = names_per_element(rule), rule.conditions()
        # Where a name's variable is filed: a rounded output and a fired row go with their values.
        self._owners = {rounded(o.name): o.value for o in rule.outputs if isinstance(o, Output)}
        self._owners |= {fired_row(group.name): group.outputs[0].name for group in rule.sets()}

    @cached_property
    def _rows(self) -> dict[RowId, tuple[str, int]]:
        return {
            row: (fired_row(group.name), index)
            for group in self.rule.sets()
            for index, row in enumerate(group.row_ids())
        }

    @cached_property
    def weak_system(self) -> Model:
        return encode_rule(WeakEncoder(self.words, Model()))

    def with_budget(self, steps: float) -> "Space":
        """A space whose questions together take at most this much of the budget."""
        other = copy.copy(self)
        other.budget = self.budget.part(steps)
        return other

    def find(
        self, conditions: Sequence[Condition], near: Mapping[str, Value] | None = None
    ) -> Answer:
        """A call that meets all the conditions. Inputs that they leave free stay near `near`."""
        answer = self._find([conditions], None, None, near or {})
        return answer[0] if isinstance(answer, list) else answer

    def find_pair(
        self,
        first: Sequence[Condition],
        second: Sequence[Condition],
        differing: str,
        unequal: str | None = None,
        near: Mapping[str, Value] | None = None,
    ) -> FoundPair | Impossible | Unknown:
        """Two calls that agree on every input but `differing`, which may name the list or a field.

        They are sure to differ only if the conditions say so, or `unequal` names a value that
        must differ between them.
        """
        answer = self._find([first, second], differing, unequal, near or {})
        return FoundPair(*answer) if isinstance(answer, list) else answer

    def find_list(
        self, column: str, values: Sequence[Value], near: Sequence[Mapping[str, Value]] = ()
    ) -> Answer:
        """A call with one element for each value, which a per-element column then has.

        `near` gives values to stay close to, element by element.
        """
        layout = self._layouts.with_elements(len(values))
        wanted = Restriction(layout.system)
        for at, value in enumerate(values):
            wanted.add(Equals(column, value), layout.encoder(element=at).variable)
        hint: Point = {}
        for at, start in zip(range(len(values) or 1), near, strict=False):
            hint |= _hint(layout, start, layout.encoder(element=at).variable)
        result = self._search(layout, _uncertified(wanted, hint))
        if not isinstance(result, dict):
            return Impossible([]) if isinstance(result, list) else result
        if (found := self._replay(layout.call(hint | result))) is None:
            return Unknown(result)
        over = self.rule.lists[0].name
        for element, value in zip(found.call.elements, values, strict=True):
            alone = self.evaluator.attempt(Call(found.call.inputs, {over: (element,)}))
            assert alone.element_values[over][0].get(column, value) == value, (column, found.call)
        return found

    def ask(
        self, question: Question, of_element: bool = False, waived: Sequence[Definition] = ()
    ) -> Answer:
        """`find`, over the variables of `system`. The caller confirms a call on its outcome.

        The call need not meet the `waived` constraints.
        """
        result = self._search(self._layouts.relaxed(), question, waived)
        if not isinstance(result, dict):
            return Impossible(result) if isinstance(result, list) else result
        for layout in self._layouts.concrete(of_element):
            point = result if self.rule.elements is None else self._search(layout, question, waived)
            if not isinstance(point, dict):
                continue
            call = layout.call(point)
            outcome = self.evaluator.attempt(call)
            # Of two conflicting rows the evaluator may fire the other, and so upset a count.
            if question.rivals and self.rule.elements and _refusal(outcome):
                break
            return self._admitted(call, outcome, waived) or Unknown(point)
        return Unknown(result)

    def insist(
        self, question: Question, of_element: bool = False, waived: Sequence[Definition] = ()
    ) -> Answer:
        """`ask`, where no answer is an error. It goes on to try each value of a small factor."""
        answer = self.ask(question, of_element, waived)
        if (
            isinstance(answer, Unknown)
            and not answer.over_budget
            and not question.enumerate_factors
        ):
            again = self.ask(question._replace(enumerate_factors=True), of_element, waived)
            return answer if isinstance(again, Unknown) else again
        return answer

    def values_of(self, outcome: Outcome) -> dict[str, Value]:
        """Every value that a condition can name."""
        first = {
            n: v for each in outcome.element_values.values() if each for n, v in each[0].items()
        }
        outputs = {rounded(n): v for n, v in outcome.outputs.items() if not isinstance(v, tuple)}
        return {**first, **outcome.values, **outputs}

    def _find(
        self,
        sides: Sequence[Sequence[Condition]],
        differing: str | None,
        unequal: str | None,
        near: Mapping[str, Value],
    ) -> list[Found] | Impossible | Unknown:
        def attempt(layout: Layout) -> Point | Tree | Unknown:
            refutations: list[Tree] = []
            undecided = None
            for question in self._questions(layout, sides, unequal, near):
                result = self._search(layout, question)
                if isinstance(result, dict):
                    return {**question.hint, **result}
                if isinstance(result, Unknown):
                    undecided = result
                else:
                    refutations.append(result)
            return undecided or (refutations[0] if differing is None else [])

        relaxed = attempt(self._layouts.relaxed(differing))
        if isinstance(relaxed, list):
            return Impossible(relaxed)
        names = [self._variable(condition) for side in sides for condition in side]
        of_element = any(self._owners.get(name, name) in self.per_element for name in names)
        refuted_all = True
        for layout in self._layouts.concrete(of_element or unequal in self.per_element, differing):
            result = relaxed if self.rule.elements is None else attempt(layout)
            if isinstance(result, dict):
                calls = (layout.call(result, side) for side in range(len(sides)))
                found = [each for each in map(self._replay, calls) if each]
                is_whole = len(found) == len(sides) and self._confirmed(found, sides, unequal)
                return found if is_whole else Unknown(result)
            refuted_all &= isinstance(result, list)
        if refuted_all and self._layouts.are_complete(differing):
            return Impossible([])
        # The patterns tried give every answer of a fold, but say little of two folds side by side.
        is_one_fold = len(self.rule.reductions()) == len(self.rule.folds()) == 1
        if is_one_fold and refuted_all and differing is None and not of_element:
            return Impossible([])
        return relaxed if isinstance(relaxed, Unknown) else Unknown(relaxed)

    def _questions(
        self,
        layout: Layout,
        sides: Sequence[Sequence[Condition]],
        unequal: str | None,
        near: Mapping[str, Value],
    ) -> Iterator[Question]:
        """One question, or for `unequal` one for each direction."""
        wanted, hint = Restriction(layout.system), Point()
        namers = [self._namer(layout, side) for side in range(len(sides))]
        for conditions, of in zip(sides, namers, strict=True):
            for condition in conditions:
                if isinstance(condition, Fires):
                    variable, index = self._rows[condition.row]
                    wanted.narrow(of(variable), intsets.only(index))
                else:
                    wanted.add(condition, of)
            hint |= _hint(layout, near, of)
        question = _uncertified(wanted, hint)
        if unequal is None:
            yield question
            return
        one, other = (Form.of(of(unequal)) for of in namers)
        for order in (facts(one, "<", other), facts(one, ">", other)):
            yield question.also({}, order)

    def _confirmed(
        self, found: Sequence[Found], sides: Sequence[Sequence[Condition]], unequal: str | None
    ) -> bool:
        values = [self.values_of(outcome) for _, outcome in found]
        return all(
            holds(condition, seen, outcome.rows)
            for conditions, seen, (_, outcome) in zip(sides, values, found, strict=True)
            for condition in conditions
        ) and (unequal is None or values[0].get(unequal) != values[1].get(unequal))

    def _replay(self, call: Call) -> Found | None:
        return self._admitted(call, self.evaluator.attempt(call))

    def _admitted(
        self, call: Call, outcome: Outcome, waived: Sequence[Definition] = ()
    ) -> Found | None:
        """None if it breaks a constraint on two strings that the model takes to be equal."""
        broken = [each for each in self._conditions if outcome.values.get(each.name) is False]
        if not broken and _refusal(outcome):
            return None
        return Found(call, outcome) if all(each in waived for each in broken) else None

    def _variable(self, condition: Condition) -> str:
        return self._rows[condition.row][0] if isinstance(condition, Fires) else condition.name

    def _namer(self, layout: Layout, side: int) -> Callable[[str], str]:
        return lambda name: name + layout.suffix(self._owners.get(name, name), side)

    def _search(
        self, layout: Layout, question: Question, waived: Sequence[Definition] = ()
    ) -> Point | Tree | Unknown:
        # Between two calls, what they share often cancels, and searching it would never end.
        if layout.unshared:
            alone = search(layout.unshared, question, self.budget.share(_STEPS_FOR_UNSHARED))
            if isinstance(alone, list):
                return alone
        system = layout.system.without(each.name for each in waived) if waived else layout.system
        return search(system, question, self.budget.share())


def _uncertified(wanted: Restriction, hint: Point) -> Question:
    return Question(wanted.region, wanted.facts, hint, enumerate_factors=True, needs_tree=False)


def _refusal(outcome: Outcome) -> Refusal | None:
    """Why the call is not admitted, if it is not."""
    refusals = (failure for failure in outcome.failures if isinstance(failure, Refusal))
    return next((refusal for refusal in refusals if refusal.kind == "input"), None)


def _hint(layout: Layout, near: Mapping[str, Value], of: Callable[[str], str]) -> Point:
    box = layout.system.only({of(name): value for name, value in near.items()})
    return {variable: runs[0][0] for variable, runs in box.items() if runs}
