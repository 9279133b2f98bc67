"""Reads cells against the type of their column."""

from rulec.core.expressions import Absent, Constant, Number, Ref, Text
from rulec.core.rule import Rounding
from rulec.core.spelling import spell_type, spell_value
from rulec.core.tables import Anything, Bound, Bounds, Cell, Members, OutputCell, Prefixes
from rulec.core.types import Type
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault
from rulec.front.syntax.lexer import Token
from rulec.front.types import literals
from rulec.front.types.compatibility import check_fits
from rulec.front.types.enums import enum_members, enum_value
from rulec.front.types.scope import Scope
from rulec.rationals import is_multiple
from rulec.report.finding import Span, say


def constant(scope: Scope, token: Token, type_: Type) -> Constant:
    """One value: a literal, an enum value or `none`."""
    if token.type == "NONE":
        if not type_.optional:
            note = say("Only an optional type, written with `?`, can be absent.")
            raise literals.not_of_type(token, type_, note)
        return Absent()
    if token.is_word:
        return Text(enum_value(scope, token, type_))
    value = literals.converted(token, type_)
    if isinstance(value, Number):
        literals.check_on_step(token, value.value, type_)
    return value


def input_cell(scope: Scope, type_: Type, cell: tree.Cell) -> Cell:
    if cell.kind == "anything":
        return Anything()
    if cell.kind == "bounds":
        return _bounds(cell, type_)
    if cell.kind == "prefixes":
        if type_.kind != "string":
            label = say("`starts_with` tests a `string`, not `{type}`", type=spell_type(type_))
            raise Fault("E103", cell.span, label)
        return Prefixes(tuple(dict.fromkeys(token.unquoted for token in cell.values)))
    members = [member for token in cell.values for member in _members(scope, token, type_)]
    return Members(tuple(dict.fromkeys(members)), cell.kind == "excluded")


def _members(scope: Scope, token: Token, type_: Type) -> list[Constant]:
    if not token.is_word:
        return [constant(scope, token, type_)]
    if type_.kind == "string":
        return [Text(token.text)]  # the table proofs refuse any members of a string column
    return [Text(name) for name in enum_members(scope, token, type_)]


def _bounds(cell: tree.Cell, type_: Type) -> Bounds:
    if not type_.is_ordered:
        label = say("`{type}` has no order to compare by", type=spell_type(type_))
        raise Fault("E110" if type_.kind == "string" else "E103", cell.span, label)
    bounds = []
    for bound in cell.bounds:
        value = literals.amount(bound.value, type_)
        literals.check_on_step(bound.value, value, type_)
        bounds.append(Bound(bound.op, value))
    return Bounds(tuple(bounds))


def output_cell(
    scope: Scope, heading: Span, type_: Type, rounding: Rounding | None, cell: tree.Cell
) -> OutputCell:
    """`rounding` is that of the output that the column is named after."""
    token = cell.values[0]
    if token.is_word and scope.names_a_value(token, heading):
        check_fits(scope.read(token, heading), type_, token.span)
        return Ref(token.text)
    value = constant(scope, token, type_)
    if rounding and isinstance(value, Number) and not is_multiple(value.value, rounding.grid):
        grid = spell_value(rounding.grid, type_)
        label = say("not a multiple of the output's grid, {grid}", grid=grid)
        note = say("Rounding would change it, so the rule would not answer what its table says.")
        raise Fault("E106", token.span, label, note)
    return value
