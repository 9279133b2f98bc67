"""Checks `derive`, `define` and `result`."""

from msgspec.structs import replace

from rulec.core.expressions import RELATIONS, Expression
from rulec.core.rule import RESULT, Definition, Range
from rulec.core.spelling import spell_type
from rulec.core.types import Type
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault, second
from rulec.front.syntax.lexer import Token
from rulec.front.types.compatibility import check_fits, resolve_type
from rulec.front.types.conversion import is_scalar
from rulec.front.types.declarations import cited
from rulec.front.types.expressions import typed_as
from rulec.front.types.literals import read_limits
from rulec.front.types.scope import Scope
from rulec.report.finding import Prose, Span, say

_TESTABLE = ("input", "field", "derive", "count", "sum")
_WITHOUT_SUBTRACTION = ("date", "temperature", "sound", "enum")


def add_definition(scope: Scope, written: tree.Definition) -> None:
    name = written.name
    with scope.defining(name.text):
        # The name is taken only afterwards, so that the expression cannot read it.
        type_ = expression = claim = None
        with scope.defining(name.text):
            type_ = resolve_type(scope, written.type)
            expression = _body(scope, written, type_)
        value = scope.declare(name, written.keyword)
        value.type = type_
        if type_ and written.range:
            value.limits = read_limits(written.range, type_)
            claim = Range(value.limits.low, value.limits.high)
            scope.spans.claims[name.text] = written.range.span
        if type_ and expression:
            check_against_output(scope, name, type_, written.type.span)
            scope.spans.expressions[name.text] = written.expression.span
            scope.add_item(Definition(written.keyword, name.text, type_, expression, claim))
            if citation := cited(written.citation):
                scope.origin.citations[name.text] = citation


def check_against_output(scope: Scope, name: tree.Name, type_: Type, span: Span) -> None:
    """An item that is named after an output computes it."""
    if output := scope.outputs.get(name.text):
        check_fits(type_, output.type, span)


def _body(scope: Scope, written: tree.Definition, type_: Type) -> Expression:
    if written.keyword == "derive" and not (type_.is_ordered or written.range):
        label = say("a `derive` has a range, and `{type}` has no order", type=spell_type(type_))
        raise Fault("E103", written.type.span, label, say("Use `define`."))
    expression = _declared_as(scope, written.expression, type_)
    if type_.kind == "bool" and (note := _why_unsupported(scope, written.expression)):
        label = say("the proofs cannot follow this condition")
        raise Fault("E113", written.expression.span, label, note)
    return expression


def _declared_as(scope: Scope, written: tree.Expression, declared: Type) -> Expression:
    expression, found, _ = typed_as(scope, written, declared)
    if is_scalar(found) and is_scalar(declared):
        found = replace(found, kind=declared.kind)
    check_fits(found, declared, written.span)
    return expression


def _why_unsupported(scope: Scope, body: tree.Expression) -> Prose | None:
    if isinstance(body, Token) or body.operator.text not in RELATIONS:
        return say("A `bool` define is one comparison. Combine conditions in a table.")
    sides = [side for side in body.operands if isinstance(side, Token)]
    if len(sides) < 2:
        return say("Name the arithmetic with `derive`, and compare that name with a literal.")
    names = [side for side in sides if side.is_word]
    if not names or any(scope.values[name.text].kind not in _TESTABLE for name in names):
        return say("Only an input, a field, a `derive`, a count or a sum can be compared here.")
    if len(names) == 1 or (type_ := scope.read(names[0])).kind in _WITHOUT_SUBTRACTION:
        return None
    if type_.is_numeric:
        return say("Name the difference with `derive`, and compare that name with zero.")
    return say("Test these two values in the columns of a table.")


def add_result(scope: Scope) -> None:
    if not scope.file.results:
        return
    result, *others = scope.file.results
    for other in others:
        scope.findings.report(second("E016", "result", other.output.span, result.output.span))
    word = result.output
    if word.text != (first := next(iter(scope.outputs), word.text)):
        note = say("`result` computes `{name}`. Use `define` for the other outputs.", name=first)
        code = "E015" if word.text in scope.outputs else "E012"
        scope.findings.report(Fault(code, word.span, say("this is not the first output"), note))
    elif output := scope.outputs.get(first):
        with scope.findings.caught():
            expression = _declared_as(scope, result.expression, output.type)
            scope.spans.values[RESULT] = word.span
            scope.spans.expressions[RESULT] = result.expression.span
            scope.origin.aliases[RESULT] = RESULT
            scope.add_item(Definition("result", RESULT, output.core.type, expression))
