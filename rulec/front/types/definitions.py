"""Checks `derive`, `define`, `result` and constraints."""

from msgspec.structs import replace

from rulec.core.expressions import Compare, Ref
from rulec.core.rule import RESULT, Constraint, Definition, Range
from rulec.core.spelling import spell_type
from rulec.core.types import Type
from rulec.front.context.compatibility import check_fits
from rulec.front.context.conversion import Typed, converts
from rulec.front.context.literals import BOOL, read_limits
from rulec.front.context.scope import Scope
from rulec.front.desugar import arithmetic
from rulec.front.desugar.expansion import Expansion
from rulec.front.desugar.values import bind
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault, second
from rulec.front.syntax.rewriting import result_as_define
from rulec.front.types.declarations import cited
from rulec.front.types.expressions import Typer
from rulec.front.types.ranges import RangeTest, bind_guarded
from rulec.front.types.written_types import resolve_type
from rulec.origin.formulas import spell_formula
from rulec.origin.written import WrittenDefinition
from rulec.report.finding import Span, say


def add_definition(scope: Scope, written: tree.Definition) -> None:
    name = written.name
    scope.spans.definition_lines.add(name.span.line)
    typer = Typer(Expansion(scope, name.text, name.alias, written.expression.span))
    with scope.defining(name.text):
        # The name is taken only afterwards, so that the expression cannot read it.
        type_ = found = claim = None
        with scope.defining(name.text):
            type_ = held_as(scope, name, resolve_type(scope, written.type))
            found = _body(typer, written, type_)
        value = scope.declare(name, written.keyword)
        value.type = type_
        if type_ and written.range and written.keyword == "derive":
            value.limits = read_limits(written.range, type_, scope.units, whole=False)
            claim = Range(value.limits.low, value.limits.high)
            scope.spans.claims[name.text] = written.range.span
        if type_ and found:
            check_against_output(scope, name, type_, written.type.span)
            _bind(typer.expansion, written, type_, found, claim)
            _note(
                scope,
                name.text,
                WrittenDefinition(written.keyword, type_, typer.formula(written.expression), claim),
            )
            if citation := cited(written.citation):
                scope.origin.citations[name.text] = citation


def _note(scope: Scope, name: str, written: WrittenDefinition) -> None:
    scope.origin.definitions[name] = written
    scope.origin.items.append(("value", name))


def held_as(scope: Scope, name: tree.Name, stated: Type) -> Type:
    """A value that is named after an output is held in the output's unit."""
    output = scope.outputs.get(name.text)
    if not (output and converts(stated, output.type, scope.units)):
        return stated
    held = replace(stated, kind=output.type.kind, unit=output.type.unit)
    return stated if held == stated else replace(held, step=None)


def check_against_output(scope: Scope, name: tree.Name, type_: Type, span: Span) -> None:
    """An item that is named after an output computes it."""
    if output := scope.outputs.get(name.text):
        check_fits(type_, output.type, span)


def _body(typer: Typer, written: tree.Definition, type_: Type) -> Typed:
    if written.keyword == "derive" and not type_.is_ordered and (type_.enum or not written.range):
        label = say("a `derive` has a range, and `{type}` has no order", type=spell_type(type_))
        raise Fault("E103", written.type.span, label, say("Use `define`."))
    return typer.typed_as(written.expression, type_)


def _bind(
    expansion: Expansion, written: tree.Definition, type_: Type, value: Typed, claim: Range | None
) -> None:
    name, limits = written.name.text, written.range
    if limits and written.keyword == "define":
        bind_guarded(expansion, name, type_, value, limits)
        return
    if limits and value.divisor:
        value, test = (
            arithmetic.settled(expansion, value),
            RangeTest(expansion.scope, limits, type_),
        )
        expansion.at(limits.span).oblige(test.of(expansion, value), "E112", Ref(name))
    bind(expansion, written.keyword, name, type_, value, claim)


def declare_constraints(scope: Scope) -> None:
    """They are checked in order, so all after the first general one are definitions too."""
    is_leading = True
    for written in scope.file.constraints:
        with scope.findings.caught():
            typer = Typer(
                Expansion(scope, "constraint", "constraint", written.span, names_products=True)
            )
            for token in tree.tokens_in(written):
                value = scope.values.get(token.text) if token.is_word else None
                if value and value.type and value.type.optional:
                    note = say("A constraint reads inputs that are always present.")
                    raise Fault(
                        "E018",
                        token.span,
                        say("this is `{type}`", type=spell_type(value.type)),
                        note,
                    )
            found = typer.typed(written)
            if found.type != BOOL:
                label = say("this is `{type}`", type=spell_type(found.type))
                raise Fault(
                    "E017", written.span, label, say("A constraint is a condition, as in `a <= b`.")
                )
            formula = typer.formula(written)
            scope.origin.constraints.append(formula)
            match found.expression:
                case Compare(op, Ref(left), Ref(right)) if (
                    is_leading and op != "=" and {left, right} <= scope.values.keys()
                ):
                    scope.constraints.append(bond := Constraint(left, op, right))
                    scope.spans.constraints[bond] = written.span
                case test:
                    is_leading, name = False, typer.expansion.new_name()
                    refusal = f"{spell_formula(formula)} must hold"
                    scope.add_item(Definition("constraint", name, BOOL, test, refusal=refusal))


def add_result(scope: Scope) -> None:
    if not scope.file.results:
        return
    result, *others = scope.file.results
    word = result.output
    first = next(iter(scope.outputs), word.text)
    note = say("`result` computes `{name}`. Use `define` for the other outputs.", name=first)
    for other in others:
        if other.output.text in (first, word.text):
            fault = second("E016", "result", other.output.span, word.span, note)
        else:
            label = say("a second `{word}` line", word="result")
            fault = result_as_define("E016", scope.file, other, label, note)
        scope.findings.report(fault)
    scope.spans.definition_lines.add(word.span.line)
    if word.text != first:
        code = "E015" if word.text in scope.outputs else "E012"
        label = say("this is not the first output")
        scope.findings.report(result_as_define(code, scope.file, result, label, note))
    elif output := scope.outputs.get(first):
        with scope.findings.caught():
            scope.spans.values[RESULT] = word.span
            scope.origin.aliases[RESULT] = RESULT
            typer = Typer(Expansion(scope, RESULT, RESULT, result.expression.span))
            found = typer.typed_as(result.expression, output.type)
            bind(typer.expansion, "result", RESULT, output.core.type, found)
            _note(
                scope,
                RESULT,
                WrittenDefinition("result", output.core.type, typer.formula(result.expression)),
            )
