"""The checks that need to know which values a finished step can take."""

from fractions import Fraction

from msgspec.structs import replace

from rulec.core.expressions import Ref, Text
from rulec.core.extents import extents
from rulec.core.rule import Definition, Fold, Item, Rule, Sum, Tally
from rulec.core.spelling import spell_value
from rulec.core.tables import Cell, DefinitionSet, Members, Row, Table
from rulec.front.syntax.faults import Fault
from rulec.front.types.literals import empty_range
from rulec.front.types.scope import Scope
from rulec.report.finding import say

_Possible = dict[str, set[str]]


def settle_ranges(scope: Scope, rule: Rule, steps: list[Item]) -> list[Item]:
    """A `derive` or a `sum` can be fractional, so the value next to a bound that its range excludes
    is known only from its scale. A sum also needs a column that is never negative.
    """
    if not any(isinstance(step, Sum) or _excludes_an_end(scope, step) for step in steps):
        return steps
    known = extents(rule)
    settled = []
    for step in steps:
        if isinstance(step, Sum) and (low := known[step.column].low) < 0:
            label = say("`{name}` can be {low}", name=step.column, low=spell_value(low, step.type))
            note = say("A sum only grows, so its column needs a lower bound of zero or more.")
            scope.findings.report(Fault("E029", scope.spans.values[step.name], label, note))
        if isinstance(step, Definition | Tally) and (
            isinstance(step, Sum) or _excludes_an_end(scope, step)
        ):
            limits = scope.values[step.name].limits
            assert limits
            inside = limits.on_step(Fraction(1, known[step.name].scale))
            if inside.low > inside.high:
                scope.findings.report(empty_range(scope.spans.values[step.name]))
            else:
                step = replace(step, **{"range" if isinstance(step, Tally) else "claim": inside})
        settled.append(step)
    return settled


def _excludes_an_end(scope: Scope, step: Item) -> bool:
    value = scope.values.get(step.name) if isinstance(step, Definition) else None
    limits = value.limits if value else None
    return limits is not None and (limits.low_excluded or limits.high_excluded)


def check_arms(scope: Scope, rule: Rule, fold: Fold) -> None:
    """Every verdict that a row writes needs an arm."""
    written = _possible_values(rule)[fold.column] - {arm.case for arm in fold.arms}
    for verdict in rule.enum_of(rule.types()[fold.column]).names:
        if verdict in written:
            label = say("this can be `{verdict}`, which has no arm", verdict=verdict)
            note = say("Add a line such as `{verdict} -> next`.", verdict=verdict)
            scope.findings.report(Fault("E024", scope.spans.values[fold.name], label, note))


def _possible_values(rule: Rule) -> _Possible:
    """For each enum value of the rule: what it can be, as far as the cells alone tell."""
    types = rule.types()
    possible = {name: set(rule.enum_of(t).names) for name, t in types.items() if t.kind == "enum"}
    for step in rule.items():
        if isinstance(step, Definition) and isinstance(step.expression, Ref):
            if step.name in possible:
                possible[step.name] = possible[step.expression.name]
        elif isinstance(step, DefinitionSet):
            for index, column in enumerate(step.outputs):
                if column.name in possible:
                    each = (_written(table, row, index, possible) for table, row in step.tried())
                    possible[column.name] = set().union(*each)
    return possible


def _written(table: Table, row: Row, index: int, possible: _Possible) -> set[str]:
    value = row.outputs[index]
    if not isinstance(value, Ref):
        return {value.value} if isinstance(value, Text) else set()
    tests = [cell for name, cell in zip(table.inputs, row.cells, strict=True) if name == value.name]
    return {name for name in possible[value.name] if all(_accepts(cell, name) for cell in tests)}


def _accepts(cell: Cell, name: str) -> bool:
    return not isinstance(cell, Members) or (Text(name) in cell.members) != cell.negated
