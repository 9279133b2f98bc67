"""Runs one call of a rule: it admits the call, runs the body in order, and rounds the outputs."""

from rulec.core import refusals
from rulec.core.expressions import Ref
from rulec.core.rule import (
    AnyOutput,
    Computation,
    Definition,
    EachOutput,
    ListOutput,
    Output,
    Rounding,
    Rule,
    Spread,
    Walk,
)
from rulec.core.tables import DefinitionSet, Row, RowId, Table, Verdicts
from rulec.core.types import Answer, Value
from rulec.evaluate.admission import admit
from rulec.evaluate.arithmetic import number, round_to, value_of
from rulec.evaluate.calls import Call, MissingInput, NoRow, Outcome, Refusal, Values
from rulec.evaluate.cells import RowFinder, matches
from rulec.evaluate.reductions import Folding, Spreading, reducer

_Failure = (Refusal, NoRow, MissingInput)


class Evaluator:
    def __init__(self, rule: Rule, verdicts: Verdicts | None = None) -> None:
        self.rule = rule
        self._finders: dict[str, RowFinder] = {}
        self.guard(verdicts or Verdicts())

    def guard(self, verdicts: Verdicts) -> None:
        """From now on, refuse a call on which the rows of an undecided pair disagree."""
        self.verdicts, pairs = verdicts, verdicts.undecided_pairs
        self._guards = {group.name: _guards(group, pairs) for group in self.rule.sets()}

    @property
    def has_guards(self) -> bool:
        return any(self._guards.values())

    def run(self, call: Call) -> Outcome:
        """Raises Refusal; also NoRow for an unproved rule and MissingInput for a partial call."""
        outcome = self.attempt(call)
        if outcome.failures:
            raise outcome.failures[0]
        return outcome

    def attempt(self, call: Call) -> Outcome:
        """As `run`, but records failures and still works out all that does not depend on them.

        That lets a witness for one table be confirmed while another table has a gap.
        """
        outcome = Outcome(Values(call.inputs))
        try:
            admit(self.rule, call)
            for name in (declared.name for declared in self.rule.lists):
                outcome.element_values[name] = list(map(Values, call.lists.get(name, ())))
            for part in self.rule.body:
                if isinstance(part, Walk):
                    self._walk(part, outcome)
                else:
                    self._compute(part, outcome.values, outcome)
            for output in self.rule.outputs:
                outcome.outputs[output.name] = _answer(output, outcome)
        except _Failure as failure:
            outcome.failures.append(failure)
        return outcome

    def finder(self, group: DefinitionSet) -> RowFinder:
        if group.name not in self._finders:
            self._finders[group.name] = RowFinder(group)
        return self._finders[group.name]

    def _compute(self, item: Computation, values: Values, outcome: Outcome) -> None:
        try:
            if isinstance(item, Definition):
                values[item.name] = value_of(item.expression, values)
                if item.keyword in ("constraint", "guard") and not values[item.name]:
                    raise Refusal("input", item.refusal)
            else:
                self._fire(item, values, outcome)
        except _Failure as failure:
            outcome.failures.append(failure)

    def _fire(self, group: DefinitionSet, values: Values, outcome: Outcome) -> None:
        for first, second in self._guards[group.name]:
            both_match = matches(*first, values) and matches(*second, values)
            if both_match and _written(first[1], values) != _written(second[1], values):
                ids = (RowId(table.name, row.number) for table, row in (first, second))
                raise Refusal("contradiction", refusals.rows_conflict(*ids))
        for table, row in self.finder(group).matching(values):
            for column, value in zip(group.outputs, _written(row, values), strict=True):
                values[column.name] = value
            outcome.trace.append(RowId(table.name, row.number))
            return
        raise NoRow(group.name)

    def _walk(self, walk: Walk, outcome: Outcome) -> None:
        outer, elements = outcome.values, outcome.element_values[walk.over]
        shares = {x.name: Spreading(x, outer) for x in walk.each if isinstance(x, Spread)}
        reducers = {each.name: reducer(each) for each in walk.reductions}
        running = list(reducers.values())
        for count, values in enumerate(elements, 1):
            values.update(outer)
            for item in walk.each:
                if isinstance(item, Spread):
                    values[item.name] = shares[item.name].take(values)
                else:
                    self._compute(item, values, outcome)
            for each in running:
                each.take(values)
            running = [each for each in running if not each.has_stopped]
            if reducers and not running and self.rule.may_end_early(walk):
                del elements[count:]
                break
        outer.update({name: each.result(outer) for name, each in reducers.items()})
        for name, each in reducers.items():
            if isinstance(each, Folding):
                outcome.folds[name] = each.folded(outer)


def _answer(output: AnyOutput, outcome: Outcome) -> Answer:
    values = outcome.values
    match output:
        case Output():
            return _rounded(values[output.value], output.rounding)
        case ListOutput():
            return tuple(values[name] for name in output.items if values[name] is not None)
        case EachOutput():
            elements = outcome.element_values[output.over]
            return tuple(_rounded(each[output.value], output.rounding) for each in elements)


def _rounded(value: Value, rounding: Rounding | None) -> Value:
    if rounding and value is not None:
        return round_to(number(value), rounding.mode, rounding.grid)
    return value


def _guards(
    group: DefinitionSet, pairs: tuple[tuple[RowId, RowId], ...]
) -> list[tuple[tuple[Table, Row], tuple[Table, Row]]]:
    rows = {RowId(t.name, row.number): (t, row) for t, row in group.tried()} if pairs else {}
    return [(rows[first], rows[second]) for first, second in pairs if first in rows]


def _written(row: Row, values: Values) -> list[Value]:
    return [values[cell.name] if isinstance(cell, Ref) else cell.value for cell in row.outputs]
