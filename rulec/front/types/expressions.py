"""Gives each expression its type, and builds it in the core."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, get_args

import msgspec

from rulec.core.expressions import (
    RELATIONS,
    Expression,
    Literal,
    Mode,
    Ref,
    Text,
    names_in,
    operands,
)
from rulec.core.types import Type
from rulec.evaluate.arithmetic import number as as_number
from rulec.evaluate.arithmetic import value_of
from rulec.front.context import literals
from rulec.front.context.compatibility import check_fits, flags_clash, may_be_absent
from rulec.front.context.conversion import Typed, converted, plain
from rulec.front.context.literals import BOOL
from rulec.front.context.scope import Scope
from rulec.front.context.terms import both, either, negated, number
from rulec.front.desugar import arithmetic
from rulec.front.desugar.expansion import Expansion, Premise
from rulec.front.desugar.optionals import present
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault, listed
from rulec.front.syntax.lexer import Token
from rulec.front.syntax.limits import check_depth
from rulec.front.types import dates, functions
from rulec.front.types.cells import check_one_reading, enum_value, no_order
from rulec.front.types.operands import Operands
from rulec.origin.formulas import Figure, Formula, Operation, Term
from rulec.report.finding import Span, say


def value_named(scope: Scope, name: str) -> Typed:
    value = scope.values[name]
    assert value.type
    if ratio := value.quotient:
        type_ = msgspec.structs.replace(value.type, optional=ratio.may_be_absent)
        return Typed(ratio.dividend, type_, ratio.divisor)
    return Typed(Ref(name), value.type)


@dataclass(frozen=True)
class Typer:
    """Reads the formulas of one written part."""

    expansion: Expansion
    heading: Span | None = None  # under which the words of a cell are looked up
    present: frozenset[str] = frozenset()  # optional values that cannot be absent here
    given: Mapping[str, Typed] = field(default_factory=dict)  # names with a meaning of their own
    leaves: dict[Span, Figure | Ref] = field(default_factory=dict)
    terms: dict[Span, Term] = field(default_factory=dict)  # of the operations typed so far

    @property
    def scope(self) -> Scope:
        return self.expansion.scope

    def typed(self, written: tree.Expression, wanted: Type | None = None) -> Typed:
        """`wanted` only says how to read a word or a literal that could be of several types."""
        found = self._typed(self.scope.names.divided(written), wanted)
        level, depth = [found.expression], -1
        while level:
            level, depth = [each for node in level for each in operands(node)], depth + 1
        check_depth(depth, written.span)
        return found

    def typed_as(self, written: tree.Expression, wanted: Type) -> Typed:
        """In the unit of `wanted`, which it must fit."""
        found = self.typed(written, wanted)
        if not flags_clash(found.type, wanted):
            found = converted(found, wanted, self.scope.units)
        check_fits(found.type, wanted, written.span)
        return found

    def formula(self, written: tree.Expression) -> Formula:
        """Of an expression that has been typed."""
        return self._formula(self.scope.names.divided(written))

    def _formula(self, written: tree.Expression) -> Formula:
        if isinstance(written, Token):
            return self.leaves[written.span]
        parts, mode = written.operands, ""
        if written.operator.text in dates.WITH_MODE:
            parts, mode = parts[:-1], parts[-1].text
        operation = Operation(written.operator.text, tuple(map(self._formula, parts)), mode)
        key, known = (self.expansion.owner, operation), self.scope.spans.terms
        if (term := self.terms.get(written.span)) and known.setdefault(key, term) != term:
            known[key] = None
        return operation

    def _typed(self, written: tree.Expression, wanted: Type | None = None) -> Typed:
        if isinstance(written, Token):
            return self._leaf(written, wanted)
        found = self._operation(written, wanted)
        self.terms[written.span] = Term.of(*found)
        return found

    def _operation(self, written: tree.Operation, wanted: Type | None) -> Typed:
        op, parts = written.operator.text, written.operands
        if written.operator.is_word:
            functions.check_call(written)
            if op == "size":
                self.leaves[parts[0].span] = Ref(parts[0].text)
                return functions.size(self.scope, parts[0], self.heading)
            if op == "spread" and (self.expansion.premises or self.present):
                # It is worked out for the whole list, whichever elements read it.
                bare = replace(self.expansion, premises=())
                return replace(self, expansion=bare, present=frozenset())._typed(written)
            parts = parts[:-1] if op in dates.WITH_MODE else parts
        elif op in ("if", "and", "or", "not"):
            return self._conditional(written, wanted)
        shared = wanted if op in ("min", "max") else None
        values = self._operands([(self, part) for part in parts], shared)
        given = Operands(self.expansion.at(written.span), written, values, self._formula)
        if written.operator.is_word:
            return functions.call(given)
        return self._comparison(given) if op in (*RELATIONS, "!=") else _arithmetic(given)

    def _leaf(self, token: Token, wanted: Type | None) -> Typed:
        scope = self.scope
        if token.is_word and scope.names_a_value(token, self.heading):
            self.leaves[token.span] = Ref(token.text)
            if token.text in self.given:
                return self.given[token.text]
            scope.read_exact(token, self.heading)
            value = value_named(scope, token.text)
            return present(scope, value) if token.text in self.present else value
        if token.is_word or (token.type == "STRING" and wanted and wanted.kind == "enum"):
            type_ = plain(wanted) if wanted else self._enum_with(token)
            literal = Literal(Text(enum_value(scope, token, type_)), type_)
        elif wanted and wanted.kind == "digits":
            literal = number(literals.amount(token, wanted), plain(wanted))
        else:
            check_one_reading(scope, token)
            literal = literals.literal(token, scope.units)
        self.leaves[token.span] = Figure(token.text, literal)
        return Typed(literal, literal.type)

    def _enum_with(self, word: Token) -> Type:
        enums = [
            name for name, enum in self.scope.enum_symbols.items() if word.text in enum.members
        ]
        if word.text in get_args(Mode) and not enums:
            raise Fault("E118", word.span, say("a rounding mode is not a value"))
        if len(enums) != 1:
            label = say("this may be a value of {enums}", enums=listed(enums))
            raise Fault("E103", word.span, label, say("Compare it with a value of one enum."))
        return Type("enum", enum=enums[0])

    def _operands(
        self, parts: list[tuple["Typer", tree.Expression]], wanted: Type | None
    ) -> list[Typed]:
        """Literals and enum values come last, and are read as the type of the others."""

        def is_open(part: tree.Expression) -> bool:
            if not isinstance(part, Token):
                return False
            return not (part.is_word and self.scope.names_a_value(part, self.heading))

        found: dict[int, Typed] = {}
        for index in sorted(range(len(parts)), key=lambda index: is_open(parts[index][1])):
            typer, part = parts[index]
            found[index] = value = typer._typed(part, wanted)
            if value.type.optional:
                label = say("an optional value cannot be an operand")
                raise Fault("E103", part.span, label, may_be_absent())
            if not is_open(part):
                wanted = value.type
        return [found[index] for index in range(len(parts))]

    def _test(self, written: tree.Expression) -> Expression:
        found = self._typed(written)
        check_fits(found.type, BOOL, written.span)
        return found.expression

    def _under(self, test: Expression) -> "Typer":
        return replace(self, expansion=self.expansion.under(Premise(test)))

    def _conditional(self, written: tree.Operation, wanted: Type | None) -> Typed:
        op, (first, *others) = written.operator.text, written.operands
        test = self._test(first)
        if op == "not":
            return Typed(negated(test), BOOL)
        if op == "and":
            return Typed(both(test, self._under(test)._test(others[0])), BOOL)
        otherwise = self._under(negated(test))
        if op == "or":
            return Typed(either(test, otherwise._test(others[0])), BOOL)
        arms = self._operands([(self._under(test), others[0]), (otherwise, others[1])], wanted)
        given = Operands(self.expansion.at(written.span), written, arms, self._formula)
        return arithmetic.chosen(given.expansion, test, *given.agreed(*arms))

    def _comparison(self, given: Operands) -> Typed:
        op: Any = given.written.operator.text
        a, b = given.agreed(*given.values)
        if not self.scope.has_order(a.type) and op not in ("=", "!="):
            span = given.written.operator.span
            raise no_order(span, a.type) if a.type.enum else given.clash(a.type, b.type)
        for side, token in zip(given.values, reversed(given.written.operands), strict=True):
            self._check_tested(side, token)
        test = arithmetic.compared(given.expansion, a, op.lstrip("!"), b)
        return Typed(negated(test) if op == "!=" else test, BOOL)

    def _check_tested(self, side: Typed, token: tree.Expression) -> None:
        """A literal that an input is compared with must be one of its values."""
        name = side.expression.name if isinstance(side.expression, Ref) else ""
        if not (isinstance(token, Token) and token.type == "NUMBER" and self.scope.is_whole(name)):
            return
        if side.type.kind != "rate" and token.unit != "%":
            value = literals.amount(token, side.type, True, self.scope.units)
            literals.check_on_step(token, value, side.type)


def _arithmetic(given: Operands) -> Typed:
    op: Any = given.written.operator.text
    expansion, (a, b) = given.expansion, given.values
    if op in "+-" and {a.type.kind, b.type.kind} & {"date", "time"}:
        return dates.sum_or_difference(given)
    given.check_arithmetic()
    if op in "+-":
        a, b = given.agreed(a, b)
        return arithmetic.added(expansion, a, op, b)
    if flags_clash(a.type, b.type):
        raise given.clash(a.type, b.type)
    if op == "*":
        return arithmetic.multiplied(expansion, a, b)
    if b.divisor or names_in(b.expression):
        divisor = given.written.operands[1]
        return arithmetic.divided(expansion.at(divisor.span), a, b, given.formula(divisor))
    if (value := as_number(value_of(b.expression, {}))) == 0:
        raise Fault("E132", given.written.operands[1].span, say("this is zero"))
    return arithmetic.divided_by_constant(expansion, a, b, value)
