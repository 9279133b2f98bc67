"""Reads cells, and the literals and enum values in them, against the type of their column."""

from fractions import Fraction

from msgspec.structs import replace

from rulec.core.expressions import Absent, Constant, Number, Ref, Text, relates
from rulec.core.rule import Rounding
from rulec.core.spelling import spell_type, spell_value
from rulec.core.tables import Anything, Bound, Bounds, Cell, Members, OutputCell, Prefixes
from rulec.core.types import Type, from_text
from rulec.front.context import literals
from rulec.front.context.compatibility import check_fits, fits, flags_clash
from rulec.front.context.conversion import Typed, converted
from rulec.front.context.scope import Scope
from rulec.front.resolve.items import formula_in
from rulec.front.resolve.unknown import alias_notes
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Abandoned, Fault, listed, nearest
from rulec.front.syntax.lexer import Token
from rulec.rationals import is_multiple
from rulec.report.finding import Fix, Span, say

_ANYTHING = ("otherwise", "else", "any", "all", "other", "others", "default", "_")


def constant(scope: Scope, token: Token, type_: Type, whole: bool = True) -> Constant:
    """One value: a literal, an enum value or `none`."""
    if token.type == "NONE":
        if not type_.optional:
            note = say("Only an optional type, written with `?`, can be absent.")
            raise literals.not_of_type(token, type_, note)
        return Absent()
    if token.is_word or (token.type == "STRING" and type_.kind == "enum"):
        return Text(enum_value(scope, token, type_))
    value = literals.converted(token, type_, whole, scope.units)
    if whole and isinstance(value, Number):
        literals.check_on_step(token, value.value, type_)
    return value


def input_cell(scope: Scope, type_: Type, cell: tree.Cell, whole: bool = True) -> Cell:
    """Without its comparisons with formulas. Several prefixes of digits are still to expand."""
    if cell.kind == "anything":
        return Anything()
    if cell.kind == "bounds":
        return _bounds(scope, cell, type_, whole)
    if cell.kind == "prefixes":
        return _prefixes(cell, type_)
    if cell.kind == "members" and type_.is_ordered:
        word, *others = cell.values
        if word.is_word and word.text in scope.values and not others:
            fix = Fix("rewrite_literal", f">={word.text} <={word.text}")
            raise _not_a_value(scope, word, type_).fixed_by(fix)
    members = [member for token in cell.values for member in _members(scope, token, type_, whole)]
    return Members(tuple(dict.fromkeys(members)), cell.kind == "excluded")


def _prefixes(cell: tree.Cell, type_: Type) -> Cell:
    prefixes = tuple(dict.fromkeys(token.unquoted for token in cell.values))
    if type_.kind == "string":
        return Prefixes(prefixes)
    if type_.kind != "digits":
        label = say("`starts_with` tests a `string`, not `{type}`", type=spell_type(type_))
        raise Fault("E103", cell.span, label)
    for token in cell.values:
        if from_text(token.unquoted.ljust(type_.width, "0"), type_) is None:
            label = say("no value of `{type}` starts so", type=spell_type(type_))
            raise Fault("E103", token.span, label)
    if len(prefixes) > 1:
        return Prefixes(prefixes)
    low, high = (Fraction(prefixes[0].ljust(type_.width, digit)) for digit in "09")
    return Bounds((Bound(">=", low), Bound("<=", high)))


def _members(scope: Scope, token: Token, type_: Type, whole: bool) -> list[Constant]:
    """The values that a token of an input cell stands for: one, or those of a group."""
    if not token.is_word:
        return [constant(scope, token, type_, whole)]
    if type_.kind == "string" and token.text not in scope.values:
        quoted = f'"{token.text}"'
        fix = Fix("rewrite_literal", quoted)
        raise Fault("E110", token.span, say("a string is written in quotes"), fix=fix)
    word, enum = token.text, scope.enum_symbols.get(type_.enum)
    group = scope.names.namespaces["group"].get(word)
    if group and not group.owner and not (enum and word in enum.members):
        raise Abandoned
    if values := scope.names.tested(word, enum):
        return [Text(value.name) for value in values]
    raise _not_a_value(scope, token, type_)


def _bounds(scope: Scope, cell: tree.Cell, type_: Type, whole: bool) -> Cell:
    if not scope.has_order(type_):
        raise no_order(cell.span, type_, "E110" if type_.kind == "string" else "E103")
    if type_.enum:
        return _between(scope, cell, type_)
    bounds = []
    for bound in cell.bounds:
        value = literals.amount(bound.value, type_, whole, scope.units)
        if whole:
            literals.check_on_step(bound.value, value, type_)
        bounds.append(Bound(bound.op, value))
    return Bounds(tuple(bounds)) if bounds else any_present(type_)


def no_order(span: Span, type_: Type, code: str = "E103") -> Fault:
    label = say("`{type}` has no order to compare by", type=spell_type(type_))
    if type_.enum:
        return Fault("E069", span, label, say("Join its values with `<` to give it one."))
    return Fault(code, span, label)


def _between(scope: Scope, cell: tree.Cell, type_: Type) -> Cell:
    """The values of an ordered enum that pass the cell's comparisons with its values."""
    scope.ranked.add(type_.enum)
    names, computed = scope.enums[type_.enum].names, computed_limits(scope, type_, cell)
    ends = [(bound.op, bound.value) for bound in cell.bounds]
    ends += [
        (x.op, x.formula) for x in cell.limits if isinstance(x.formula, Token) and x not in computed
    ]
    ranks = [(op, names.index(enum_value(scope, word, type_))) for op, word in ends]
    kept = (x for at, x in enumerate(names) if all(relates(at, op, end) for op, end in ranks))
    return Members(tuple(map(Text, kept))) if ends else any_present(type_)


def computed_limits(scope: Scope, type_: Type, cell: tree.Cell) -> tuple[tree.Limit, ...]:
    """The comparisons with a name or a formula. A lone word is an enum's value if it can be."""
    if not (enum := scope.enum_symbols.get(type_.enum)):
        return cell.limits

    def is_computed(end: tree.Expression) -> bool:
        return not isinstance(end, Token) or (
            end.text in scope.values and end.text not in enum.members
        )

    return tuple(limit for limit in cell.limits if is_computed(limit.formula))


def any_present(type_: Type) -> Cell:
    return Members((Absent(),), negated=True) if type_.optional else Anything()


def output_cell(
    scope: Scope, heading: Span, type_: Type, rounding: Rounding | None, cell: tree.Cell
) -> OutputCell:
    """A formula stands as a Ref to its text. `rounding` is that of the column's output."""
    if formula_in(scope.names, cell):
        return Ref(cell.text)
    token = cell.values[0]
    if token.is_word and scope.names_a_value(token, heading):
        found = replace(scope.read_exact(token, heading), optional=False)  # the row decides that
        if not flags_clash(found, type_):
            found = converted(Typed(Ref(token.text), found), type_, scope.units).type
        check_fits(found, type_, token.span)
        return Ref(token.text)
    if token.type == "NUMBER" and token.unit.rpartition("/")[2] in scope.values:
        check_one_reading(scope, token)
    value = constant(scope, token, type_, whole=rounding is not None)
    if rounding and isinstance(value, Number) and not is_multiple(value.value, rounding.grid):
        grid = spell_value(rounding.grid, type_)
        label = say("not a multiple of the output's grid, {grid}", grid=grid)
        note = say("Rounding would change it, so the rule would not answer what its table says.")
        raise Fault("E106", token.span, label, note)
    return value


def is_direct(scope: Scope, text: str, type_: Type) -> bool:
    """Whether an output cell is a name that the core can copy into a column of this type."""
    value = scope.values.get(text)
    return bool(value and value.type and not value.quotient and fits(value.type, type_))


def is_expanded(scope: Scope, type_: Type, cell: tree.Cell) -> bool:
    """Whether an input cell needs an internal column."""
    has_prefixes = type_.kind == "digits" and cell.kind == "prefixes"
    return bool(computed_limits(scope, type_, cell)) or (
        has_prefixes and len({x.text for x in cell.values}) > 1
    )


def check_one_reading(scope: Scope, token: Token) -> None:
    """Where a formula may stand, `9EUR/h` could also divide by a value named `h`."""
    amount, slash, unit = token.text.rpartition("/")
    if slash and token.type == "NUMBER" and unit in scope.values:
        as_unit = f"({amount} / 1{unit})"
        note = say(
            "Write `{amount} / {unit}` to divide by the value, or `{as_unit}` for the unit.",
            amount=amount,
            unit=unit,
            as_unit=as_unit,
        )
        label = say("`{name}` is both a unit and a value", name=unit)
        raise Fault("E103", token.span, label, note, fix=Fix("rewrite_literal", as_unit))


def enum_value(scope: Scope, word: Token, type_: Type) -> str:
    """The declared name of the value of `type_` that a word means."""
    word = word.as_word()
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
        note = say(
            "To test for the same value as `{name}`, add `define same : bool = COLUMN = {name}` "
            "above, and test `same`.",
            name=name,
        )
        if type_.is_ordered:
            note = say(
                "A cell reads `{name}` only after a comparison, as in `>={name}`. "
                "For equality, write `>={name} <={name}`.",
                name=name,
            )
        return Fault("E012", word.span, label, note)
    if name.casefold() in _ANYTHING:
        note = say("`-` accepts every value. As the last row of `policy first`, it takes the rest.")
        return Fault("E012", word.span, label, note, fix=Fix("rewrite_literal", "-"))
    if type_.kind != "enum":
        truths = ("true", "false") if type_.kind == "bool" else ()
        values_are = [say("Its values are {values}.", values=listed(truths))] if truths else []
        return Fault("E012", word.span, label, *(nearest(name, truths) or values_are))
    values = scope.enum_symbols[type_.enum].members
    groups = [group.name for group in scope.origin.groups if group.enum == type_.enum]
    notes = (
        alias_notes(name, values.values())
        or nearest(name, [*values, *groups])
        or (say("Its values are {values}.", values=listed(scope.enums[type_.enum].names)),)
    )
    return Fault("E012", word.span, label, *notes)
