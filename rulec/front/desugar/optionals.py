"""Computes with values that may be absent."""

from collections.abc import Callable

from msgspec.structs import replace

from rulec.core.expressions import Absent, Default, Literal, Ref, constant
from rulec.core.names import FALLBACK_ROW
from rulec.core.tables import Column, DefinitionSet, Members, Row, Table
from rulec.core.types import Value
from rulec.front.context.conversion import Typed, plain
from rulec.front.context.scope import Scope
from rulec.front.context.terms import number
from rulec.front.desugar.expansion import Expansion
from rulec.origin.spans import TableSpans


def present(scope: Scope, value: Typed) -> Typed:
    """An optional value, for where it is known to be present."""
    if not (value.type.optional and isinstance(value.expression, Ref)):
        return value
    type_ = plain(value.type)
    if type_.is_ordered:  # a value that it can have, so that no interval grows
        extent = scope.extent(value.expression)
        fallback = number(extent.low if extent else 0, type_)
    else:
        first: Value = scope.enums[type_.enum].names[0] if type_.enum else ""
        fallback = Literal(constant(first if type_.kind != "bool" else False), type_)
    return Typed(Default(value.expression, fallback), type_, value.divisor)


def if_present(expansion: Expansion, value: Typed, change: Callable[[Typed], Typed]) -> Typed:
    """The changed value, which is absent if the value is. Only a table can give `none`."""
    if not (value.type.optional and isinstance(value.expression, Ref)):
        return change(value)
    scope, span, tested = expansion.scope, expansion.span, value.expression.name
    changed = change(present(scope, value))
    answer = expansion.name(changed.expression, plain(changed.type))
    column = Column(expansion.new_name("present"), replace(changed.type, optional=True))
    rows = (
        Row(FALLBACK_ROW, (Members((Absent(),)),), (Absent(),)),
        Row(FALLBACK_ROW + 1, (Members((Absent(),), negated=True),), (answer,)),
    )
    table = Table(expansion.new_table(expansion.owner, "present"), (tested,), rows)
    scope.spans.tables[table.name] = TableSpans(span, {row.number: span for row in rows})
    scope.add_item(DefinitionSet((table,), (column,)))
    return Typed(Ref(column.name), column.type)
