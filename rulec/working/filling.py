"""Fills in a plan from the evaluator's outcome. review/web/working.js does the same in a page."""

from collections import ChainMap, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple, TypeAlias, assert_never

from rulec.core.expressions import Expression
from rulec.core.rule import Rule, Walk
from rulec.core.tables import DefinitionSet
from rulec.core.types import Answer, Type, Value
from rulec.evaluate import Outcome
from rulec.evaluate.arithmetic import number, value_of
from rulec.evaluate.spelling import spell_answer
from rulec.report.finding import Prose
from rulec.report.inline import Text
from rulec.working.plan import Plan
from rulec.working.templates import (
    ITEM,
    ROW,
    Choice,
    Each,
    FoldNames,
    Kind,
    Line,
    Part,
    Rows,
    Slot,
    StepTemplate,
    When,
)


class FilledLine(NamedTuple):
    kind: Kind
    depth: int
    text: Text
    facts: dict[str, Text | int | None]


class Step(NamedTuple):
    values: dict[str, tuple[Answer, Type]]
    over: str
    item: int  # of the list `over`, from 1; 0 if the step is taken once
    lines: list[FilledLine]


Working: TypeAlias = list[Step]
"""Each step comes after those whose values it shows."""


class Scope(NamedTuple):
    """Where a template is filled in: in the call as a whole, or at one element."""

    values: Mapping[str, Value]
    item: int
    fired: Mapping[str, list[int]]  # the numbers of the rows, by written table

    def holds(self, test: Expression) -> bool:
        return bool(value_of(test, self.values))

    def answer(self, slot: Slot) -> Answer:
        found = [value_of(expression, self.values) for expression in slot.expressions]
        return tuple(it for it in found if it is not None) if slot.type.is_list else found[0]


def working_of(plan: Plan, outcome: Outcome) -> Working:
    """Of a call that was answered."""
    filler = Filler(plan, outcome)
    return filler.steps((step, it) for step in plan.answers for it in filler.scopes(step.over))


class Filler:
    def __init__(self, plan: Plan, outcome: Outcome) -> None:
        self._plan, self._shown = plan, list[tuple[str, int]]()
        fired, outer = _fired(plan.rule, outcome), dict(outcome.values)
        for fold, (seen, chosen, *rest) in outcome.folds.items():
            parts = Fraction(seen), Fraction(chosen), *rest
            outer |= zip((name.name for name in FoldNames.of(fold)), parts, strict=True)
        self._scopes = {"": [Scope(outer, 0, _by_table(fired["", 0]))]}
        for over, elements in outcome.element_values.items():
            self._scopes[over] = [
                Scope(
                    ChainMap({ITEM.name: Fraction(item)}, dict(values), outer),
                    item,
                    _by_table(fired["", 0] + fired[over, item]),
                )
                for item, values in enumerate(elements, 1)
            ]

    def scopes(self, over: str) -> list[Scope]:
        """Those of a list's elements. Without a list, the one of the call."""
        return self._scopes.get(over, [])

    def steps(self, last: Iterable[tuple[StepTemplate, Scope]]) -> Working:
        """These steps, and all that they rest on. A chain of them may be too long to recurse on."""
        working: Working = []
        seen: set[tuple[int, int]] = set()
        waiting: list[Step | tuple[StepTemplate, Scope]] = [*reversed([*last])]
        while waiting:
            if isinstance(top := waiting.pop(), Step):
                working.append(top)
            elif (key := (id(top[0]), top[1].item)) not in seen:
                seen.add(key)
                waiting += [*self._with_sources(*top)][::-1]
        return working

    def _with_sources(
        self, template: StepTemplate, scope: Scope
    ) -> Iterator[Step | tuple[StepTemplate, Scope]]:
        self._shown = [(template.reads, scope.item)]
        lines = list(self._lines(template.parts, scope))
        for name, item in self._shown:
            if source := self._plan.step(name):
                yield source, self._scopes[source.over][item - 1 if source.over else 0]
        if lines:
            values = {name: (scope.answer(it), it.type) for name, it in template.values.items()}
            yield Step(values, template.over, scope.item, lines)

    def _lines(self, parts: Iterable[Part], scope: Scope) -> Iterator[FilledLine]:
        for part in parts:
            match part:
                case Line(kind, depth, text, facts):
                    filled = self.text(text, scope)
                    shown = len(self._shown)
                    found = {key: self._fact(fact, scope) for key, fact in facts.items()}
                    del self._shown[shown:]  # only the text brings in steps: a page has no facts
                    yield FilledLine(kind, depth, filled, found)
                case When(test, then, otherwise):
                    yield from self._lines(then if scope.holds(test) else otherwise, scope)
                case Rows(table, _, of_row):
                    for row in scope.fired.get(table, ()):
                        values = {**scope.values, ROW.name: Fraction(row)}
                        yield from self._lines(of_row(row), scope._replace(values=values))
                case Each(over, where, each, otherwise):
                    passing = [it for it in self.scopes(over) if it.holds(where)]
                    for inner in passing:
                        yield from self._lines(each, inner)
                    yield from self._lines(() if passing else otherwise, scope)
                case _:
                    assert_never(part)

    def text(self, text: Text, scope: Scope) -> Text:
        if isinstance(text, Slot):
            self._shown.append((text.name, scope.item))
            return spell_answer(scope.answer(text), text.type)
        if isinstance(text, Choice):
            return self.text(text.then if scope.holds(text.test) else text.otherwise, scope)
        if isinstance(text, Prose):
            return Prose(text.template, {k: self.text(v, scope) for k, v in text.values.items()})
        return text

    def _fact(self, fact: Text | Expression | int | None, scope: Scope) -> Text | int | None:
        if isinstance(fact, str | Prose):
            return self.text(fact, scope)
        if fact is None or isinstance(fact, int):
            return fact
        return int(number(value_of(fact, scope.values)))


def _fired(rule: Rule, outcome: Outcome) -> dict[tuple[str, int], list[tuple[str, int]]]:
    """The written rows of the trace, by the list and the element at which each fired."""
    trace, fired = deque(outcome.trace), defaultdict(list)
    for part in rule.body:
        over, items = (part.over, part.each) if isinstance(part, Walk) else ("", (part,))
        sets = [{t.name for t in it.tables} for it in items if isinstance(it, DefinitionSet)]
        for item in range(1, len(outcome.element_values.get(over, ())) + 1) if over else [0]:
            for tables in sets:
                if trace and trace[0].table in tables and not (row := trace.popleft()).is_internal:
                    fired[over, item].append((row.written.table, row.row))
    return fired


def _by_table(rows: Iterable[tuple[str, int]]) -> dict[str, list[int]]:
    found = defaultdict(list)
    for table, row in sorted(rows):
        found[table].append(row)
    return found
