"""Runs the checks that need to know which values a finished item can take."""

from fractions import Fraction

from msgspec.structs import replace

from rulec.core.dataflow import expressions_in
from rulec.core.expressions import Convert, Ref, Remainder, Text, subexpressions
from rulec.core.extents import Extent, extent_of, extents, within
from rulec.core.names import written_name
from rulec.core.rule import Count, Definition, Item, Range, Rule, Spread, Sum, values_bound
from rulec.core.spelling import spell_value
from rulec.core.tables import DefinitionSet, Row, Table
from rulec.evaluate import accepts
from rulec.front.context.literals import Limits, empty_range
from rulec.front.context.scope import Scope
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault
from rulec.report.finding import Fix, Prose, say

_Possible = dict[str, set[str]]


def narrow_ranges(scope: Scope, rule: Rule, items: list[Item]) -> list[Item]:
    """A `derive` or a `sum` can be fractional, so the value next to a bound that its range excludes
    is known only from its scale. Whether a sum is signed is known only now too.
    """
    if not any(isinstance(item, Sum) or _excludes_an_end(scope, item) for item in items):
        return items
    known = extents(rule)
    lists = {each.name: walk.over for walk in rule.walks() for each in walk.reductions}
    narrowed = []
    for item in items:
        with scope.findings.caught():
            if isinstance(item, Sum):
                item = _settled(scope, rule, item, known[item.column], lists[item.name])
            elif isinstance(item, Definition) and _excludes_an_end(scope, item):
                item = replace(item, claim=_inside(scope, item.name, known[item.name].scale))
            elif isinstance(item, Spread):
                _check_spread(scope, item, known[item.total], known[item.weight])
        narrowed.append(item)
    return narrowed


def _settled(scope: Scope, rule: Rule, item: Sum, column: Extent, over: str) -> Sum:
    name, span, longest = item.name, scope.spans.values[item.name], rule.longest_list(over)
    if name in scope.unbounded or column.low < 0:
        scope.bounding.update(x.name for x in rule.reductions(over) if isinstance(x, Count))
    advice = say(
        "Bound the length of the list, as in `count n over {list} range >=0 <=1000`.", list=over
    )
    if name in scope.unbounded:
        if longest is None:
            label = say("nothing bounds the sum of these weights")
            raise Fault(
                "E030", span, label, say("Add them up above, in a `sum` without `where`."), advice
            )
        return replace(item, range=Range(Fraction(0), longest * column.high))
    value = scope.values.get(name)
    lacks_low_end = value is not None and not value.has_low_end
    if column.low < 0 and (longest is None or lacks_low_end):
        raise _may_fall(scope, rule, item, column, advice if longest is None else None)
    limits = value.limits if value and value.limits else Limits(item.range.low, item.range.high)
    inside = _inside(scope, name, column.scale, limits)
    if written := scope.origin.reductions.get(name):
        scope.origin.reductions[name] = replace(written, range=inside)
    return replace(item, range=inside, is_signed=column.low < 0)


def _may_fall(scope: Scope, rule: Rule, item: Sum, column: Extent, bound: Prose | None) -> Fault:
    """Names every step at once. `bound` is the advice for a list that has no longest length.

    An extent is an interval, so its lower end need not be a value that any call gives.
    """
    summaries = (each for each in scope.file.items if isinstance(each, tree.Summary))
    written = next((each for each in summaries if each.name.text == item.name), None)
    name = written.column.text if written and written.column else written_name(item.column)
    low, zero = (spell_value(end, item.type) for end in (column.low, Fraction(0)))
    label = say("rulec cannot rule out that `{name}` is as low as {low}", name=name, low=low)
    notes, span, fix = [bound] if bound else [], scope.spans.values[item.name], Fix()
    if written and written.range and not scope.values[item.name].has_low_end:
        ends = " ".join(end.op + end.value.text for end in written.range.bounds)
        span, fix = written.range.span, Fix("widen_range", f"range >={zero} {ends}")
        notes.append(
            say("Give its range a lower end too. A call that leaves the range is refused.")
        )
    if all(field.name != name for field in rule.fields):
        notes.append(
            say(
                "Or, if `{name}` is never negative, just compute it as `max(FORMULA, {zero})`.",
                name=name,
                zero=zero,
            )
        )
    return Fault("E029" if bound else "E030", span, label, *notes, fix=fix)


def _inside(scope: Scope, name: str, scale: int, limits: Limits | None = None) -> Range:
    limits = limits or scope.values[name].limits
    assert limits
    inside = limits.on_step(Fraction(1, scale))
    if inside.low > inside.high:
        raise empty_range(scope.spans.values[name])
    return inside


def _check_spread(scope: Scope, item: Spread, total: Extent, weight: Extent) -> None:
    """A table that joins an applied rule's can widen what that rule took to be settled."""
    if min(total.low, weight.low) < 0 or total.scale > 1:
        label = say("this may spread a total, or by weights, that its own rule does not allow")
        raise Fault("E117", scope.spans.values[item.name], label)


def _excludes_an_end(scope: Scope, item: Item) -> bool:
    value = scope.values.get(item.name) if isinstance(item, Definition) and item.claim else None
    limits = value.limits if value else None
    return limits is not None and (limits.low_excluded or limits.high_excluded)


def check_whole(scope: Scope, rule: Rule) -> None:
    """The scale of a fold's answer, or of a column that joins an applied rule's, is known last."""
    if scope.findings.errors or not (rule.folds() or scope.file.applies):
        return
    known = extents(rule)
    for item in rule.items():
        nodes = [node for whole in expressions_in(item) for node in subexpressions(whole)]
        counted = [node.operand for node in nodes if isinstance(node, Remainder)]
        counted += [n for n in nodes if isinstance(n, Convert) and not n.type.is_numeric]
        if any(extent_of(node, within(item, known)).scale > 1 for node in counted):
            span = scope.spans.values[values_bound(item)[0].name]
            scope.findings.report(Fault("E048", span, say("this may not be whole")))
            return


def check_arms(scope: Scope, rule: Rule) -> None:
    """Every case that a row writes needs an arm."""
    for fold in {written_name(each.name): each for each in rule.folds()}.values():
        written = _possible_values(rule)[fold.column] - {arm.case for arm in fold.arms}
        for case in rule.enum_of(rule.types()[fold.column]).names:
            if case in written:
                label = say("this can be `{verdict}`, which has no arm", verdict=case)
                note = say("Add a line such as `{verdict} -> next`.", verdict=case)
                scope.findings.report(Fault("E024", scope.spans.values[fold.name], label, note))


def _possible_values(rule: Rule) -> _Possible:
    """For each enum value of the rule: what it can be, as far as the cells alone tell."""
    types = rule.types()
    possible = {name: set(rule.enum_of(t).names) for name, t in types.items() if t.kind == "enum"}
    for item in rule.items():
        if isinstance(item, Definition) and isinstance(item.expression, Ref):
            if item.name in possible:
                possible[item.name] = possible[item.expression.name]
        elif isinstance(item, DefinitionSet):
            for index, column in enumerate(item.outputs):
                if column.name in possible:
                    each = (_written(table, row, index, possible) for table, row in item.tried())
                    possible[column.name] = set().union(*each)
    return possible


def _written(table: Table, row: Row, index: int, possible: _Possible) -> set[str]:
    value = row.outputs[index]
    if not isinstance(value, Ref):
        return {value.value} if isinstance(value, Text) else set()
    tests = [cell for name, cell in zip(table.inputs, row.cells, strict=True) if name == value.name]
    return {name for name in possible[value.name] if all(accepts(cell, name) for cell in tests)}
