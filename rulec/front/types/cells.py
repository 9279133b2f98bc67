"""Reads cells, and the literals and enum values in them, against the type of their column."""

from rulec.core.expressions import Absent, Constant, Number, Ref, Text
from rulec.core.rule import Rounding
from rulec.core.spelling import spell_type, spell_value
from rulec.core.tables import Anything, Bound, Bounds, Cell, Members, OutputCell, Prefixes
from rulec.core.types import Type
from rulec.front.resolve.unknown import alias_notes
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Abandoned, Fault, listed, nearest
from rulec.front.syntax.lexer import Token
from rulec.front.types import literals
from rulec.front.types.compatibility import check_fits
from rulec.front.types.scope import Scope
from rulec.rationals import is_multiple
from rulec.report.finding import Span, say


def constant(scope: Scope, token: Token, type_: Type, whole: bool = True) -> Constant:
    """One value: a literal, an enum value or `none`."""
    if token.type == "NONE":
        if not type_.optional:
            note = say("Only an optional type, written with `?`, can be absent.")
            raise literals.not_of_type(token, type_, note)
        return Absent()
    if token.is_word:
        return Text(enum_value(scope, token, type_))
    value = literals.converted(token, type_, whole)
    if isinstance(value, Number):
        literals.check_on_step(token, value.value, type_)
    return value


def input_cell(scope: Scope, type_: Type, cell: tree.Cell, whole: bool = True) -> Cell:
    if cell.kind == "anything":
        return Anything()
    if cell.kind == "bounds":
        return _bounds(cell, type_, whole)
    if cell.kind == "prefixes":
        if type_.kind != "string":
            label = say("`starts_with` tests a `string`, not `{type}`", type=spell_type(type_))
            raise Fault("E103", cell.span, label)
        return Prefixes(tuple(dict.fromkeys(token.unquoted for token in cell.values)))
    members = [member for token in cell.values for member in _members(scope, token, type_, whole)]
    return Members(tuple(dict.fromkeys(members)), cell.kind == "excluded")


def _members(scope: Scope, token: Token, type_: Type, whole: bool) -> list[Constant]:
    """The values that a token of an input cell stands for: one, or those of a group."""
    if not token.is_word:
        return [constant(scope, token, type_, whole)]
    if type_.kind == "string":
        return [Text(token.text)]  # the table proofs refuse any members of a string column
    word, enum = token.text, scope.enum_symbols.get(type_.enum)
    group = scope.names.namespaces["group"].get(word)
    if group and not group.owner and not (enum and word in enum.members):
        raise Abandoned
    if values := scope.names.tested(word, enum):
        return [Text(value.name) for value in values]
    raise _not_a_value(scope, token, type_)


def _bounds(cell: tree.Cell, type_: Type, whole: bool) -> Bounds:
    if not type_.is_ordered:
        label = say("`{type}` has no order to compare by", type=spell_type(type_))
        raise Fault("E110" if type_.kind == "string" else "E103", cell.span, label)
    bounds = []
    for bound in cell.bounds:
        value = literals.amount(bound.value, type_, whole)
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
    value = constant(scope, token, type_, whole=rounding is not None)
    if rounding and isinstance(value, Number) and not is_multiple(value.value, rounding.grid):
        grid = spell_value(rounding.grid, type_)
        label = say("not a multiple of the output's grid, {grid}", grid=grid)
        note = say("Rounding would change it, so the rule would not answer what its table says.")
        raise Fault("E106", token.span, label, note)
    return value


def enum_value(scope: Scope, word: Token, type_: Type) -> str:
    """The declared name of the value of `type_` that a word means."""
    if (enum := scope.enum_symbols.get(type_.enum)) and word.text in enum.members:
        return enum.members[word.text].name
    raise _not_a_value(scope, word, type_)


def _not_a_value(scope: Scope, word: Token, type_: Type) -> Fault:
    name = word.text
    label = say("`{text}` is not a value of `{type}`", text=name, type=spell_type(type_))
    if group := next((group for group in scope.origin.groups if group.name == name), None):
        note = say("It is a group of values of `{enum}`.", enum=group.enum)
        return Fault("E103", word.span, label, note)
    for other, enum in scope.enum_symbols.items():
        if name in enum.members:
            return Fault("E103", word.span, label, say("It is a value of `{enum}`.", enum=other))
    if name in scope.values:
        note = say("A word here is never a variable. Compare two values in a `derive` or `define`.")
        return Fault("E012", word.span, label, note)
    if type_.kind != "enum":
        truths = ("true", "false") if type_.kind == "bool" else ()
        return Fault("E012", word.span, label, *nearest(name, truths))
    values = scope.enum_symbols[type_.enum].members
    groups = [group.name for group in scope.origin.groups if group.enum == type_.enum]
    notes = (
        alias_notes(name, values.values())
        or nearest(name, [*values, *groups])
        or (say("Its values are {values}.", values=listed(scope.enums[type_.enum].names)),)
    )
    return Fault("E012", word.span, label, *notes)
