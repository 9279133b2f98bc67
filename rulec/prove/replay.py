"""Runs a call that a search suggests, to see whether it is what was asked for."""

from collections.abc import Iterator, Mapping
from functools import cache, cached_property

from msgspec.structs import replace

from rulec import intsets
from rulec.core import refusals
from rulec.core.dataflow import names_bound
from rulec.core.rule import Computation, Item, Output, Spread, Walk
from rulec.core.types import Value
from rulec.evaluate import Call, Evaluator, MissingInput, Outcome, Refusal
from rulec.evaluate.calls import Values
from rulec.prove.answers import Found
from rulec.prove.encoding.model import Model, Scope, fired_row, rounded
from rulec.prove.encoding.numbering import Vocabulary
from rulec.solve import Budget, Point, Question, System, search

_STEPS = 1000  # for the variables that a question has of its own


def values_of(outcome: Outcome, element: Mapping[str, int] | None = None) -> dict[str, Value]:
    """Every value that a question can name, with those of one element of each list: the first."""
    values: dict[str, Value] = {}
    for over, elements in outcome.element_values.items():
        values |= elements[(element or {}).get(over, 0)] if elements else {}
    outputs = {rounded(n): v for n, v in outcome.outputs.items() if not isinstance(v, tuple)}
    return {**values, **outcome.values, **outputs}


def is_refused(outcome: Outcome) -> bool:
    return any(isinstance(each, Refusal) and each.kind == "input" for each in outcome.failures)


class Replayer:
    def __init__(self, words: Vocabulary, system: Model, evaluator: Evaluator) -> None:
        self._words, self._system, self._evaluator = words, system, evaluator
        rule = words.rule
        self._sets = {fired_row(group.name): group for group in rule.sets()}
        # Where a variable is filed: a rounded output and a fired row go with their values.
        self.owners = {rounded(o.name): o.value for o in rule.outputs if isinstance(o, Output)}
        self.owners |= {fired: group.outputs[0].name for fired, group in self._sets.items()}
        self._shortened, self._indexes = cache(self._as_far_as), cache(self._indexes_of)

    def names_in(self, question: Question) -> list[str]:
        return [self.owners.get(name, name) for name in question.variables]

    def run(self, call: Call) -> Outcome:
        return self._evaluator.attempt(call)

    def refusing(self, outcome: Outcome) -> set[str]:
        """The guards, counts, sums and spreads that may have refused a call."""
        texts = {each.what for each in outcome.failures if isinstance(each, Refusal)}
        return {name for name, text in self._refusals.items() if text in texts} if texts else set()

    @cached_property
    def _refusals(self) -> dict[str, str]:
        rule = self._words.rule
        spreads = (item for item in rule.items() if isinstance(item, Spread))
        return (
            {guard.name: guard.refusal for guard in rule.guards()}
            | {tally.name: refusals.tally_out_of_range(tally) for tally in rule.tallies()}
            | {spread.name: refusals.nothing_to_spread_over(spread) for spread in spreads}
        )

    def admitted(self, call: Call, scope: Scope) -> Found | None:
        """None if it is refused too soon, as for two strings that the model takes to be equal."""
        outcome = self.run(call)
        return Found(call, outcome) if self._is_within(call, outcome, scope) else None

    def _is_within(self, call: Call, outcome: Outcome, scope: Scope) -> bool:
        if not is_refused(outcome):
            return True
        if scope == Scope(lists=scope.lists):
            return False
        lengths = ((len(x), self._words.rule.longest_list(n)) for n, x in call.lists.items())
        if any(longest is not None and length > longest for length, longest in lengths):
            return False
        return not is_refused(self._shortened(scope).attempt(call))

    def confirmed(
        self, call: Call, outcome: Outcome, question: Question, scope: Scope
    ) -> Found | None:
        """The call, if it is in the scope and answers the question."""
        if not self._is_within(call, outcome, scope):
            return None
        for element, point in self.points(outcome, question, scope):
            if self._answers(point, question):
                for over, at in element.items():
                    elements = outcome.element_values[over]
                    elements.insert(0, elements.pop(at))
                return Found(call, outcome)
        return None

    def points(
        self, outcome: Outcome, question: Question, scope: Scope
    ) -> Iterator[tuple[dict[str, int], Point]]:
        """The variables of the question, for each element of which it may speak."""
        if not all(outcome.element_values.get(over) for over in scope.lists):
            return
        elements: list[dict[str, int]] = [{}]
        if len(scope.lists) == 1 and not is_refused(outcome):  # else a later one may not be reached
            [over] = scope.lists
            last = len(outcome.element_values[over]) - 1
            elements += ({over: at} for at in range(last, max(last - 8, 0), -1))
        names = [n for n, runs in question.region.items() if self._is_asked(n, runs, question)]
        names += (n for fact in question.facts for n, _ in fact.terms if self._is_named(n))
        for element in elements:
            values = values_of(outcome, element)
            point = {name: self._ordinal(name, values) for name in names}
            if None not in point.values():
                yield element, {name: ordinal or 0 for name, ordinal in point.items()}

    def _is_named(self, variable: str) -> bool:
        return variable in self.owners or variable in self._words.types

    def _is_asked(self, variable: str, runs: intsets.IntSet, question: Question) -> bool:
        """Of two rows that conflict, the evaluator may fire the other."""
        if not self._is_named(variable) or variable in question.rivals:
            return False
        return runs != self._system.variables[variable].domain

    def _ordinal(self, variable: str, values: Mapping[str, Value]) -> int | None:
        if group := self._sets.get(variable):
            if self.owners[variable] not in values:
                return None
            try:
                _, row = next(iter(self._evaluator.finder(group).matching(Values(values))))
            except (MissingInput, StopIteration):
                return None
            return self._indexes(variable)[id(row)]
        numbering = self._system.numbering(variable)
        return numbering.ordinal(values[variable]) if variable in values else None

    def _indexes_of(self, fired: str) -> dict[int, int]:
        return {id(row): at for at, (_, row) in enumerate(self._sets[fired].tried())}

    def _answers(self, point: Point, question: Question) -> bool:
        region = question.region
        if not all(intsets.contains(region[name], point[name]) for name in point.keys() & region):
            return False
        if all(name in point for fact in question.facts for name, _ in fact.terms):
            return all(fact.holds(point) for fact in question.facts)
        rest = Question(
            {**region, **{n: intsets.only(v) for n, v in point.items()}}, question.facts
        )
        return isinstance(search(System(), rest, Budget(_STEPS)), dict)

    def _as_far_as(self, scope: Scope) -> Evaluator:
        """Runs only the items that the calls of a scope have come past."""
        rule, body = self._words.rule, list[Computation | Walk]()

        def is_passed(item: Item) -> bool:
            name = names_bound(item)[0]
            return scope.has_passed(name, self._words.positions[name])

        for part in rule.body:
            if isinstance(part, Walk):
                each, reductions = filter(is_passed, part.each), filter(is_passed, part.reductions)
                body.append(Walk(part.over, tuple(each), tuple(reductions)))
            elif is_passed(part):
                body.append(part)
        return Evaluator(replace(rule, body=tuple(body), outputs=()))
