"""Checks `claim` lines and the ranges of outputs. They come last, and change no answer."""

from msgspec.structs import replace

from rulec.core.expressions import Expression, Ref
from rulec.core.rule import Trend
from rulec.core.spelling import spell_type
from rulec.core.types import Type
from rulec.front.context.conversion import Typed
from rulec.front.context.literals import BOOL
from rulec.front.context.scope import DeclaredOutput, Scope
from rulec.front.context.terms import TRUE, both, joined
from rulec.front.desugar.expansion import CLAIM, Expansion
from rulec.front.desugar.optionals import if_present
from rulec.front.desugar.values import rounded_as
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Abandoned, Fault
from rulec.front.syntax.lexer import Token
from rulec.front.types.cells import no_order
from rulec.front.types.expressions import Typer
from rulec.front.types.ranges import RangeTest
from rulec.origin.formulas import Formula
from rulec.origin.written import Obligation
from rulec.report.finding import Span, say


def add_claims(scope: Scope) -> tuple[Trend, ...]:
    """A condition or a range becomes an obligation. The trends are for the core to hold."""
    for output in scope.file.outputs:
        if output.range and (declared := scope.outputs[output.name.text]):
            scope.attempt((), _add_range, scope, declared, output.range)
    trends = []
    for claim in scope.file.claims:
        if isinstance(claim, tree.Trend):
            trends.append(scope.attempt((), _trend, scope, claim))
        else:
            with scope.findings.caught():
                expansion = _expansion(scope, claim.condition.span)
                holds, formula = _condition(expansion, claim.condition)
                _own_obligations(scope, expansion.claim(holds, Obligation("E210", formula)).name)
    return tuple(filter(None, trends))


def _expansion(scope: Scope, span: Span) -> Expansion:
    scope.spans.definition_lines.add(span.line)
    return Expansion(scope, CLAIM, "claim", span)


def _own_obligations(scope: Scope, name: str) -> None:
    """Claims share one written name, but only some run for each element."""
    for owners in scope.obliged.values():
        if CLAIM in owners:
            owners.remove(CLAIM)
            owners.add(name)


def _answer(expansion: Expansion, output: DeclaredOutput) -> Typed:
    """As callers get it. For a list with an item for each element, that item."""
    exact, rounding = Typed(Ref(output.core.value), output.type), output.core.rounding
    if not rounding:
        return exact
    is_optional = expansion.scope.is_optional(output.core.value)
    exact = exact._replace(type=replace(output.type, optional=is_optional))
    return if_present(expansion, exact, lambda value: rounded_as(value, rounding))


def _add_range(scope: Scope, output: DeclaredOutput, written: tree.Range) -> None:
    name, expansion = output.core.name, _expansion(scope, written.span)
    test = RangeTest(scope, written, output.type, output.core.rounding)
    if collected := scope.origin.collected.get(name):
        type_ = replace(output.type, is_list=False, optional=True)
        values = [Typed(Ref(item), type_) for item in collected.items]
    else:
        values = [_answer(expansion, output)]
    holds = joined([test.of(expansion, value) for value in values] or [TRUE], both)
    expansion.claim(holds, Obligation("E140", test.formula(name)))


def _condition(expansion: Expansion, written: tree.Expression) -> tuple[Expression, Formula]:
    scope = expansion.scope
    words = {token.text for token in tree.tokens_in(scope.names.divided(written))}
    answers = {
        name: _answer(expansion, output)
        for name, output in scope.outputs.items()
        if output and name in words and name not in scope.origin.collected
    }
    typer = Typer(expansion, given=answers)
    if (found := typer.typed(written)).type != BOOL:
        label = say("this is `{type}`", type=spell_type(found.type))
        raise Fault("E103", written.span, label, say("A claim is a condition, as in `a <= b`."))
    return found.expression, typer.formula(written)


def _trend(scope: Scope, written: tree.Trend) -> Trend:
    expansion = _expansion(scope, written.span)
    scope.names.symbol(written.output)
    if (output := scope.outputs[written.output.text]) is None:
        raise Abandoned
    _check_rises(scope, written.output, replace(output.type, is_list=output.is_list))
    _check_rises(scope, written.input, scope.read(written.input))
    when, formula = "", None
    if written.when:
        holds, formula = _condition(expansion, written.when)
        when = expansion.define(holds, BOOL, "when").name
        _own_obligations(scope, when)
        label = say("this differs from element to element")
        scope.only_once[when] = Fault("E031", written.when.span, label)
    scope.origin.trends.append(formula)
    scope.spans.trends.append(written.span)
    return Trend(written.output.text, written.input.text, written.never, when)


def _check_rises(scope: Scope, word: Token, type_: Type) -> None:
    if type_.is_list:
        raise Fault("E103", word.span, say("this is a list"))
    if not (scope.has_order(type_) or type_.kind == "bool"):
        raise no_order(word.span, type_)
    scope.ranked.add(type_.enum)
