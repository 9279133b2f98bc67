"""Takes out of a version's items what bears on no answer, but would keep two versions apart."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from msgspec.structs import replace

from rulec.core.dataflow import Dataflow, names_bound, names_read, names_reported
from rulec.core.expressions import (
    Compare,
    Constant,
    Default,
    Expression,
    If,
    Literal,
    Number,
    Ref,
    Text,
    Truth,
)
from rulec.core.names import is_internal
from rulec.core.rule import Count, Definition, Extreme, Fold, Item, Reduction, Sum
from rulec.core.tables import DefinitionSet
from rulec.core.transform import map_operands
from rulec.core.types import Type
from rulec.evaluate import accepts
from rulec.origin.written import WrittenRule

_NUMBER, _BOOL = Type("number"), Type("bool")


def items_in_use(rule: WrittenRule) -> Iterator[tuple[str, Item]]:
    """Each with the list of its walk. Internal definitions that nothing reads are left out.

    A guarded value is not clamped to its range, so the items are right only if the guards pass.
    """
    unguarded = {it.value: it.unguarded for it in rule.origin.guards.values() if it.unguarded}
    items = [
        replace(item, expression=Ref(unguarded[item.name]))
        if isinstance(item, Definition) and item.name in unguarded
        else item
        for item in rule.items()
    ]
    wanted = [name for output in rule.outputs for name in names_reported(output)]
    wanted += (name for parts in rule.origin.quotients.values() for name in parts)
    for item in items:
        is_step = isinstance(item, Definition) and item.keyword not in ("constraint", "guard")
        if not (is_step and is_internal(item.name)):
            wanted += names_bound(item)
    used = Dataflow(items).upstream(wanted)
    items = _with_one_filler([it for it in items if names_bound(it)[0] in used], wanted)
    over = {names_bound(it)[0]: w.over for w in rule.walks() for it in (*w.each, *w.reductions)}
    return ((over.get(names_bound(item)[0], ""), item) for item in items)


def in_normal_form(
    item: Reduction, column: Type, name: Callable[[Expression, Type], Ref]
) -> Reduction:
    """The same reduction, reading only names, so that its figures and formulas are in no skeleton.

    A value that an element does not give is 0 for that element. `name` defines an expression.
    """

    def is_(case: Constant) -> Expression:
        return Compare("=", Ref(item.column), Literal(case, replace(column, optional=False)))

    def only_if(test: Expression, value: Expression) -> Ref:
        return name(If(test, value, Literal(Number(Fraction(0)), _NUMBER), _NUMBER), _NUMBER)

    match item:
        case Count(counted=counted) if (
            column.kind in ("bool", "enum") and counted.value is not None
        ):
            is_plain = counted == Truth(True) and not column.optional
            test = item.column if is_plain else name(is_(counted), _BOOL).name
            return replace(item, column=test, counted=Truth(True))
        case Count() | Sum():
            return item
        case Extreme():
            where = Ref(item.where) if item.where else name(Literal(Truth(True), _BOOL), _BOOL)
            value = only_if(where, Ref(item.column)).name
            return replace(item, column=value, where=where.name, empty=name(item.empty, _NUMBER))
        case Fold():
            is_number, arms = item.type.is_ordered and not item.type.optional, []
            for arm in sorted(item.arms, key=lambda arm: arm.case):
                taken = is_(Text(arm.case))
                given = only_if(taken, arm.value) if arm.value and is_number else arm.value
                arms.append(replace(arm, value=given, key=arm.key and only_if(taken, arm.key)))
            empty = name(item.empty, _NUMBER) if is_number else item.empty
            return replace(item, arms=tuple(arms), empty=empty)


def _with_one_filler(items: Sequence[Item], wanted: Sequence[str]) -> list[Item]:
    """A formula that only a row for a present value gives has some number for an absent one.

    That number follows the ranges of the inputs. Here it is always 0.
    """
    present = dict.fromkeys(wanted, frozenset[str]())  # the names that are wherever a value matters
    found = list(items)
    for at, item in reversed(list(enumerate(items))):
        known = present.get(item.name, frozenset()) if isinstance(item, Definition) else frozenset()
        for name, given in _reads(item):
            present[name] = present.get(name, known | given) & (known | given)
        if known and isinstance(item, Definition):
            found[at] = replace(item, expression=_filled(item.expression, known))
    return found


def _reads(item: Item) -> Iterator[tuple[str, frozenset[str]]]:
    """Each name, with those that are present wherever the item reads it there."""
    if not isinstance(item, DefinitionSet):
        yield from ((name, frozenset()) for name in names_read(item))
        return
    yield from ((name, frozenset()) for name in item.inputs)
    for table, row in item.tried():
        for copied in (cell for cell in row.outputs if isinstance(cell, Ref)):
            cells = zip(table.inputs, row.cells, strict=True)
            yield copied.name, frozenset(name for name, cell in cells if not accepts(cell, None))


def _filled(node: Expression, present: frozenset[str]) -> Expression:
    if not isinstance(node, Default):
        return map_operands(node, lambda operand: _filled(operand, present))
    if node.operand.name in present and isinstance(node.fallback.constant, Number):
        return replace(node, fallback=replace(node.fallback, constant=Number(Fraction(0))))
    return node
