"""Checks `elements`, and the `count`, `sum` and `fold` that walk the list."""

from fractions import Fraction

from msgspec.structs import replace

from rulec.core.expressions import (
    ACCUMULATOR,
    Compare,
    Constant,
    Expression,
    Literal,
    Ref,
    Text,
    Truth,
)
from rulec.core.rule import Arm, Count, Fold, Input, Range, Sum
from rulec.core.spelling import spell_range, spell_type
from rulec.core.types import Type
from rulec.front.context import literals
from rulec.front.context.compatibility import check_fits, flagged
from rulec.front.context.conversion import Typed, converted, plain
from rulec.front.context.literals import NUMBER, Limits
from rulec.front.context.scope import Scope, Value, only_once, unrounded
from rulec.front.desugar.expansion import Expansion, Guard
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Abandoned, Fault, second
from rulec.front.syntax.lexer import Token
from rulec.front.types.cells import constant, enum_value
from rulec.front.types.declarations import declare_inputs
from rulec.front.types.definitions import check_against_output, held_as
from rulec.front.types.expressions import Typer
from rulec.origin.formulas import Formula
from rulec.report.finding import Fix, say

_PLACEHOLDER_HIGH = Fraction(1_000_000)


def declare_list(scope: Scope) -> tuple[Input, ...]:
    """The fields of the list's elements."""
    file = scope.file
    lists = [elements.name for elements in file.elements]
    for name in lists[1:]:
        scope.findings.report(second("E020", "elements", name.span, lists[0].span))
    if lists:
        scope.attempt((), scope.names.symbol, lists[0])
    return declare_inputs(scope, file.fields, "field")


def add_tally(scope: Scope, written: tree.Tally) -> None:
    name = written.name
    names = (name.text,)
    scope.attempt(names, scope.names.symbol, written.over)
    column = scope.attempt(names, _tallied_column, scope, written)
    with scope.defining(*names):
        value = scope.declare(name, written.keyword)
        value.type = type_ = (
            NUMBER if written.keyword == "count" else column and held_as(scope, name, column)
        )
        if scope.file.folds:
            note = say("The list is walked once: use either the `fold`, or counts and sums.")
            raise Fault("E031", name.span, say("this rule also has a `fold`"), note)
        if type_ is None:
            raise Abandoned
        counted = None
        if column and written.keyword == "count":
            counted = scope.attempt(names, _counted, scope, written, column)
        value.limits, admitted = _tally_range(scope, written, type_)
        check_against_output(scope, name, type_, name.span)
        tallied = Ref(written.column.text)
        if column and written.keyword == "sum":
            found = converted(Typed(tallied, column), type_, scope.units)
            expansion = Expansion(scope, name.text, name.alias, written.column.span)
            tallied = expansion.name(found.expression, plain(found.type), owner=tallied.name)
        common = name.text, type_, tallied.name, admitted
        scope.origin.items.append(("value", name.text))
        scope.add_item(Count(*common, counted) if counted else Sum(*common))


def _tallied_column(scope: Scope, written: tree.Tally) -> Type:
    word = written.column
    type_ = scope.read(word)
    label = say("this is `{type}`", type=spell_type(type_))
    if written.keyword == "count" and type_.kind not in ("bool", "enum"):
        raise Fault("E029", word.span, label, say("`count` tests a `bool` or an enum."))
    if written.keyword == "sum" and (not type_.is_numeric or type_.optional):
        raise Fault("E029", word.span, label, say("`sum` adds numbers that are always present."))
    if written.keyword == "sum" and type_.kind in ("temperature", "sound"):
        raise Fault("E048", word.span, say("`{type}` has no arithmetic", type=spell_type(type_)))
    return type_


def _counted(scope: Scope, written: tree.Tally, column: Type) -> Constant:
    if written.value is None:
        if column.kind == "bool":
            return Truth(True)
        note = say("Say which value to count, with `= VALUE`.")
        label = say("this is `{type}`", type=spell_type(column))
        raise Fault("E029", written.column.span, label, note)
    try:
        return constant(scope, written.value, column)
    except Fault as fault:
        raise fault.recoded("E029") from None


def _tally_range(scope: Scope, written: tree.Tally, type_: Type) -> tuple[Limits, Range]:
    limits = None
    if written.range and any(bound.op.startswith("<") for bound in written.range.bounds):
        limits = literals.read_limits(
            written.range,
            type_,
            scope.units,
            written.keyword == "count",
            Limits(Fraction(0), Fraction(0)),
        )
    if not written.range or not limits or limits.low < 0:
        high = limits.high if limits and limits.high > 0 else _PLACEHOLDER_HIGH
        raise Fault(
            "E030",
            (written.range or written.name).span,
            say("this needs a range with an upper bound, and no lower bound below zero"),
            say("The tables are proved over that range, and a call that leaves it is refused."),
            fix=Fix("add_range", f"range {spell_range(Range(Fraction(0), high), type_)}"),
        )
    if written.keyword == "sum":  # its step is known only once all of the items are
        return limits, Range(limits.low, limits.high)
    return limits, literals.wire_range(limits, type_, written.range.span)


def declare_fold_answer(scope: Scope) -> None:
    """The answer takes the first output's name, and any item may read it."""
    folds = scope.file.folds
    for other in folds[1:]:
        scope.findings.report(second("E020", "fold", other.column.span, folds[0].column.span))
    if folds and scope.outputs:
        name, output = next(iter(scope.outputs.items()))
        if name not in scope.values:
            scope.values[name] = Value("fold", output and output.type)
            scope.spans.values[name] = folds[0].column.span


def read_fold(scope: Scope) -> Fold | None:
    """Each line is checked whatever became of the others."""
    if not scope.file.folds or not (output := next(iter(scope.outputs.values()), None)):
        return None
    written, names = scope.file.folds[0], (output.core.name,)
    scope.attempt(names, scope.names.symbol, written.over)
    column = scope.attempt(names, _case_column, scope, written.column)
    keys: list[Type] = []
    arms = [scope.attempt(names, _arm, scope, a, column, output.type, keys) for a in written.arms]
    empty = scope.attempt(names, _ending, scope, written, "empty", output.type)
    exhausted = scope.attempt(names, _exhausted, scope, written, output.type)
    if not (empty and exhausted) or names[0] in scope.broken:
        return None
    kept = tuple(filter(None, arms))
    return Fold(names[0], output.core.type, written.column.text, kept, empty, exhausted)


def _case_column(scope: Scope, word: Token) -> Type:
    type_ = scope.read(word)
    if type_.kind != "enum" or type_.optional or scope.values[word.text].kind != "column":
        note = say("A `fold` reads an enum column that a table writes for each element.")
        raise Fault("E021", word.span, say("a `fold` cannot read this"), note)
    return type_


def _arm(
    scope: Scope, written: tree.Arm, column: Type | None, answer: Type, keys: list[Type]
) -> Arm:
    members = scope.enum_symbols[column.enum].members if column else {}
    guards = []
    if column and written.case.text in members:
        literal = Literal(Text(members[written.case.text].name), plain(column))
        guards.append(
            Guard(Compare("=", Ref(scope.file.folds[0].column.text), literal), is_arm=True)
        )
    value = _answer(scope, written.value, answer, *guards) if written.value else None
    key = _key(_typer(scope, written.key, *guards), written.key, keys) if written.key else None
    if column is None:
        raise Abandoned
    case = enum_value(scope, written.case, column)
    only_once(replace(written.case, text=case), scope.spans.arms, "E021")
    scope.origin.arms[case] = tuple(part[1] for part in (value, key) if part)
    return Arm(case, written.action, value[0] if value else None, key[0] if key else None)


def _typer(scope: Scope, written: tree.Expression, *guards: Guard) -> Typer:
    name = scope.file.outputs[0].name
    return Typer(Expansion(scope, name.text, name.alias, written.span, guards))


def _key(typer: Typer, written: tree.Expression, earlier: list[Type]) -> tuple[Expression, Formula]:
    """Every `keep_max` shares one slot, so each key is compared with those of the other arms."""
    found = typer.typed(written)
    key, type_, divisor = converted(found, earlier[0], typer.scope.units) if earlier else found
    if divisor:
        raise unrounded(written.span)
    if not type_.is_ordered or type_.optional:
        label = say("`{type}` has no order to compare by", type=spell_type(type_))
        raise Fault("E103", written.span, label)
    for other in earlier:
        check_fits(type_, other, written.span)
    if type_ not in earlier:
        earlier.append(type_)
    return key, typer.formula(written)


def _exhausted(scope: Scope, fold: tree.Fold, answer: Type) -> Expression:
    """The accumulator keeps the tax flag of its value, so the line must suit each possible flag."""
    kept = [arm.value for arm in fold.arms if arm.value and arm.action != "stop_with"]
    kept += [ending.answer for ending in fold.endings if ending.keyword.text == "empty"]
    known = (scope.answer_types.get(written.span) for written in kept if answer.kind == "money")
    types = [answer, *(flagged(answer, type_) for type_ in known if type_)]
    try:
        for type_ in dict.fromkeys(types):
            scope.values[ACCUMULATOR] = Value("fold", type_)
            expression = _ending(scope, fold, "exhausted", answer)
    finally:
        del scope.values[ACCUMULATOR]
    return expression


def _ending(scope: Scope, fold: tree.Fold, word: str, answer: Type) -> Expression:
    endings = [ending for ending in fold.endings if ending.keyword.text == word]
    if len(endings) > 1:
        raise second("E021", word, endings[1].keyword.span, endings[0].keyword.span)
    if endings:
        expression, formula = _answer(scope, endings[0].answer, answer)
        scope.origin.arms[word] = (formula,)
        return expression
    label = say("this has no `{word}` line", word=word)
    if word == "empty":
        note = say("Add `empty -> ANSWER`, for a list without elements.")
        raise Fault("E022", fold.column.span, label, note)
    note = say("Add `exhausted -> held`, or another answer for the end of the walk.")
    raise Fault("E023", fold.column.span, label, note)


def _answer(
    scope: Scope, written: tree.Expression, answer: Type, *guards: Guard
) -> tuple[Expression, Formula]:
    typer = _typer(scope, written, *guards)
    found = typer.typed_as(written, answer)
    if found.divisor:
        raise unrounded(written.span)
    scope.answer_types[written.span] = found.type
    return found.expression, typer.formula(written)
