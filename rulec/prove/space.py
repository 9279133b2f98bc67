"""Searches a rule's input space for calls that meet given conditions.

A call that the solver finds is believed only after the evaluator has replayed it.
"""

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from rulec import intsets
from rulec.core.dataflow import names_bound
from rulec.core.rule import Definition, Item, Reduction, Rule
from rulec.core.tables import RowId, Verdicts
from rulec.core.types import Value
from rulec.evaluate import Call, Evaluator, Outcome
from rulec.prove.answers import Answer, Found, FoundPair, Impossible
from rulec.prove.conditions import Condition, Equals, Fires, Restriction, holds
from rulec.prove.encoding.items import encode_rule
from rulec.prove.encoding.layouts import Layout, Layouts
from rulec.prove.encoding.model import Model, Scope, fired_row
from rulec.prove.encoding.patterns import plan
from rulec.prove.encoding.weak import WeakEncoder
from rulec.prove.relaxation import GLANCE, Relaxation
from rulec.prove.replay import Replayer, is_refused, values_of
from rulec.prove.totals import rules_out
from rulec.prove.witnesses import Witnesses
from rulec.solve import DEFAULT_BUDGET, Budget, Form, Point, Question, Tree, Unknown, facts, search

_ROWS_TO_A_BUDGET = 25_000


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
        self.per_element = self.words.per_element
        self._replayer = Replayer(self.words, self.system, self.evaluator)
        self._owners = self._replayer.owners
        self._witnesses = Witnesses(self._layouts, self._replayer)
        self.calls_by_row: dict[RowId, Call] = {}  # answered calls that were found for other rows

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
        self,
        conditions: Sequence[Condition],
        near: Mapping[str, Value] | None = None,
        scope: Scope | None = None,
    ) -> Answer:
        """A call that meets all the conditions. Inputs that they leave free stay near `near`."""
        answer = self._find([conditions], None, None, near or {}, scope or Scope())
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
        answer = self._find([first, second], differing, unequal, near or {}, Scope())
        one, other = (self._lists_of(map(self._variable, side)) for side in (first, second))
        if isinstance(answer, Impossible) and differing in one ^ other:
            return Unknown()  # both lists were taken to have an element, and one need not
        return FoundPair(*answer) if isinstance(answer, list) else answer

    def find_list(
        self, column: str, values: Sequence[Value], near: Sequence[Mapping[str, Value]] = ()
    ) -> Answer:
        """A call with one element for each value, which a per-element column then has.

        `near` gives values to stay close to, element by element.
        """
        over = self.per_element[column]
        scope = Scope(waived=frozenset(fold.name for fold in self.rule.folds()))
        chosen = plan(self.words, scope, [column], given={over: (1,) * len(values)})
        undecided = None if chosen.is_complete else Unknown()
        for layout in self._layouts.planned(chosen):
            wanted, hint = Restriction(layout.system), Point()
            for at, value in enumerate(values):
                wanted.add(Equals(column, value), layout.encoder(element=at).variable)
            for at, start in zip(range(len(values) or 1), near, strict=False):
                mine = {n: v for n, v in start.items() if self.per_element.get(n, over) == over}
                hint |= _hint(layout, mine, layout.encoder(element=at).variable)
            result = self._search(layout, _uncertified(wanted, hint), scope)
            if isinstance(result, dict):
                found = self._replayer.admitted(layout.call(hint | result), Scope())
                if found and _has_values(found.outcome, over, column, values):
                    return found
            if not isinstance(result, list):
                undecided = Unknown(result) if isinstance(result, dict) else result
        return undecided or Impossible([])

    def ask(
        self, question: Question, of_element: bool = False, waived: Sequence[Definition] = ()
    ) -> Answer:
        """`find`, over the variables of `system`. The call need not meet the `waived` constraints.

        With `of_element`, the lists whose variables the question names have an element.
        """
        lists = self._lists_of(self._replayer.names_in(question)) if of_element else frozenset()
        scope = Scope(lists=lists, waived=frozenset(each.name for each in waived))
        return self._witnesses.ask(question, scope, scope, self.budget)

    def scope_of(self, item: Item) -> Scope:
        """The calls that come as far as the item."""
        name = names_bound(item)[0]
        over = self.per_element.get(item.column if isinstance(item, Reduction) else name)
        return Scope(self.words.positions[name], frozenset([over] if over else []))

    def ask_at(self, scope: Scope, question: Question, is_whole: bool = False) -> Answer:
        """A tree may serve in a certificate at that place. Nothing refuses a call that `is_whole`.

        Any other call is refused later only if no better one is readily found.
        """
        whole = Scope(lists=scope.lists)
        answer = self._witnesses.ask(question, scope, whole if is_whole else scope, self.budget)
        if isinstance(answer, Found) and is_refused(answer.outcome):
            better = self._witnesses.ask(question, whole, whole, self.budget.part(GLANCE))
            return better if isinstance(better, Found) else answer
        return answer

    def insist(self, scope: Scope, question: Question, is_whole: bool = False) -> Answer:
        """`ask_at`, where no answer is an error. It goes on to work harder at products."""
        answer = self.ask_at(scope, question, is_whole=is_whole)
        enumerating = question._replace(enumerate_factors=True)
        for harder in enumerating, enumerating._replace(use_envelopes=True):
            if isinstance(answer, Unknown) and not answer.over_budget and harder != question:
                again = self.ask_at(scope, question := harder, is_whole=is_whole)
                answer = answer if isinstance(again, Unknown) else again
        return answer

    @property
    def relaxation(self) -> Relaxation:
        return Relaxation(self.words, self.system, self.budget)

    def values_of(self, outcome: Outcome) -> dict[str, Value]:
        """Every value that a condition can name."""
        return values_of(outcome)

    def _lists_of(self, variables: Iterable[str]) -> frozenset[str]:
        names = (self._owners.get(variable, variable) for variable in variables)
        return frozenset(self.per_element[name] for name in names if name in self.per_element)

    def _find(
        self,
        sides: Sequence[Sequence[Condition]],
        differing: str | None,
        unequal: str | None,
        near: Mapping[str, Value],
        scope: Scope,
    ) -> list[Found] | Impossible | Unknown:
        names = [self._variable(condition) for side in sides for condition in side]
        names += [unequal] if unequal else []
        scope = scope._replace(lists=scope.lists | self._lists_of(names))

        def attempt(layout: Layout) -> Point | Tree | Unknown:
            refutations: list[Tree] = []
            undecided = None
            for question in self._questions(layout, sides, unequal, near):
                result = self._search(layout, question, scope)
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
        about = None if differing else [self._owners.get(name, name) for name in names]
        chosen, refuted_all = plan(self.words, scope, about, differing), True
        for layout in self._layouts.planned(chosen, differing):
            result = attempt(layout) if self.rule.lists else relaxed
            if isinstance(result, dict):
                calls = (layout.call(result, side) for side in range(len(sides)))
                found = [x for call in calls if (x := self._replayer.admitted(call, scope))]
                if len(found) == len(sides) and self._confirmed(found, sides, unequal):
                    return found
            refuted_all &= isinstance(result, list)
        if refuted_all and chosen.is_complete:
            return Impossible([])
        if self.rule.lists and about is not None:
            [question] = self._questions(self._layouts.relaxed(), sides, None, {})
            if rules_out(self.relaxation.with_budget(2 * GLANCE), scope, question, about):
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

    def _variable(self, condition: Condition) -> str:
        return self._rows[condition.row][0] if isinstance(condition, Fires) else condition.name

    def _namer(self, layout: Layout, side: int) -> Callable[[str], str]:
        return lambda name: name + layout.suffix(self._owners.get(name, name), side)

    def _search(self, layout: Layout, question: Question, scope: Scope) -> Point | Tree | Unknown:
        system = layout.system.within(scope)
        # Between two calls, what they share often cancels, and searching it would never end.
        if layout.shared:
            alone = search(system.freeing(layout.shared), question, self.budget.share(GLANCE))
            if isinstance(alone, list):
                return alone
        return search(system, question, self.budget.share())


def _has_values(outcome: Outcome, over: str, column: str, values: Sequence[Value]) -> bool:
    """A walk that ends early does not look at the last elements."""
    pairs = zip(outcome.element_values[over], values, strict=False)
    return all(element.get(column, value) == value for element, value in pairs)


def _uncertified(wanted: Restriction, hint: Point) -> Question:
    return Question(wanted.region, wanted.facts, hint, enumerate_factors=True, needs_tree=False)


def _hint(layout: Layout, near: Mapping[str, Value], of: Callable[[str], str]) -> Point:
    box = layout.system.only({of(name): value for name, value in near.items()})
    return {variable: runs[0][0] for variable, runs in box.items() if runs}
