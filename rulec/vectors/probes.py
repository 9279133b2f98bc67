"""Gives any part of a written formula as an expression of the core, so that it can be asked about.

The core does not say which of its nodes stands for which part. So the part is expanded again, by
the front end's own functions, and mostly comes out as a node that the core has.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache, cached_property, partial
from typing import Literal, cast, get_args

from rulec.core import expressions as ex
from rulec.core.extents import Extent, extent_of
from rulec.core.names import is_internal
from rulec.core.rule import Definition, Spread
from rulec.core.transform import map_operands
from rulec.core.types import Type
from rulec.evaluate.arithmetic import number, value_of
from rulec.front.context import terms
from rulec.front.context.conversion import Typed, converted, in_one_unit, is_scalar, plain
from rulec.front.context.literals import BOOL, DATE, NUMBER
from rulec.front.context.scope import Scope
from rulec.front.desugar import arithmetic
from rulec.front.desugar.calendar import Date
from rulec.front.desugar.enums import ranked
from rulec.front.desugar.expansion import Expansion
from rulec.front.desugar.optionals import present
from rulec.front.syntax.words import DATE_PARTS
from rulec.front.types import dates
from rulec.origin.formulas import Figure, Formula, Operation
from rulec.origin.written import WrittenRule
from rulec.prove import Space
from rulec.report.finding import Span

COMPARISONS = (*ex.RELATIONS, "!=")
_DAYS, _MINUTES = Type("duration", "d"), Type("duration", "min")


class Opaque(Exception):
    """The part has no value that a question can name: it reads `held`, or calls `allocate`."""


class _Checked(Scope):
    """The scope of a rule that has been checked. It has only what an expansion reads."""

    def __init__(self, rule: WrittenRule, space: Space) -> None:
        self.units, self.enums = rule.origin.declared_units, rule.origin.enums
        self.ranked = set()
        self._known = space.words.extents
        items = (item for item in reversed(rule.items()) if isinstance(item, Definition))
        self.shared = {
            (it.expression, it.type): ex.Ref(it.name) for it in items if is_internal(it.name)
        }

    def extent(self, expression: ex.Expression) -> Extent:
        return extent_of(expression, self._known)


class _Repeated(Expansion):
    """An expansion that finds the names that the rule has, and adds nothing to it."""

    def once(
        self, expression: ex.Expression, type_: Type = NUMBER, hint: str = "", owner: str = ""
    ) -> ex.Expression:
        if isinstance(expression, ex.Literal | ex.Ref):
            return expression
        return self.scope.shared.get((expression, type_), expression)

    def oblige(
        self, holds: ex.Expression, code: str, subject: Formula, is_evident: bool = False
    ) -> None:
        """The rule has been proved."""


def ordered_enums(rule: WrittenRule) -> set[str]:
    return {name for name, enum in rule.origin.enums.items() if enum.is_ordered}


def _layers(node: ex.Expression) -> Iterator[ex.Expression]:
    """The node, and what is inside each `max` or rounding that may have been put around it."""
    yield node
    match node:
        case ex.Binary("max", inner, _) | ex.Round("down", inner, _):
            yield from _layers(inner)


def _unscaled(node: ex.Expression) -> tuple[ex.Expression, Fraction]:
    if isinstance(node, ex.Convert):
        inner, factor = _unscaled(node.operand)
        return inner, factor * node.factor
    return node, Fraction(1)


class Probes:
    def __init__(self, rule: WrittenRule, space: Space) -> None:
        self._rule, self._types = rule, space.words.types
        self._expansion = _Repeated(_Checked(rule, space), "", "", Span(0, 0, 0))
        self._units = rule.origin.declared_units
        self._ordered_enums = ordered_enums(rule)
        self.of = cache(self._typed)

    def test(self, formula: Formula) -> ex.Expression:
        return self.of(formula).expression

    def has_order(self, formula: Formula) -> bool:
        type_ = self.of(formula).type
        return type_.is_ordered or (type_.enum in self._ordered_enums)

    def excess(self, a: Typed, b: Typed) -> ex.Expression:
        """A number with the sign of the first less the second."""
        a, b = (ranked(self._expansion.scope, each) for each in self._of_one_enum(a, b))
        return self._added(a, "-", b).expression

    def extreme(self, op: ex.Function, values: list[Typed]) -> Typed:
        def join(a: Typed, b: Typed) -> Typed:
            return arithmetic.extreme(
                self._expansion, op, *in_one_unit(*self._of_one_enum(a, b), self._units)
            )

        return terms.joined(values, join)

    def _added(self, a: Typed, op: Literal["+", "-"], b: Typed) -> Typed:
        a, b = in_one_unit(a, b, self._units)
        return arithmetic.added(self._expansion, a, op, b)

    def _typed(self, formula: Formula) -> Typed:
        if isinstance(formula, Figure):
            return Typed(formula.literal, formula.literal.type)
        if isinstance(formula, ex.Ref):
            return self._named(formula.name)
        op, operands = formula.operator, formula.operands
        if op == "size" and isinstance(listed := operands[0], ex.Ref):
            return self._named(self._rule.origin.collected[listed.name].size)
        values = [*map(self.of, operands)]
        if op in ("if", "and", "or", "not", *COMPARISONS):
            return self._condition(op, values)
        if op in (*DATE_PARTS, *dates.WITH_MODE):
            return self._calendar(formula, values)
        if op in ("+", "-") and {"date", "time"} & {value.type.kind for value in values}:
            return self._days(op, *values)
        if op in ("+", "-", "*", "/"):
            return self._arithmetic(formula, *values)
        return self._function(op, values)

    def _named(self, name: str) -> Typed:
        if name == ex.ACCUMULATOR:
            raise Opaque
        top, bottom = self._rule.origin.quotients.get(name, (name, ""))
        value = Typed(ex.Ref(top), self._types[top], ex.Ref(bottom) if bottom else None)
        return present(self._expansion.scope, value)

    def _condition(self, op: str, values: list[Typed]) -> Typed:
        tests = [value.expression for value in values]
        if op == "not":
            return Typed(terms.negated(*tests), BOOL)
        if op in ("and", "or"):
            return Typed((terms.both if op == "and" else terms.either)(*tests), BOOL)
        a, b = in_one_unit(*self._of_one_enum(*values[-2:]), self._units)
        if op == "if":
            return arithmetic.chosen(self._expansion, tests[0], a, b)
        test = arithmetic.compared(self._expansion, a, cast(ex.Relation, op.lstrip("!")), b)
        return Typed(terms.negated(test) if op == "!=" else test, BOOL)

    def _of_one_enum(self, a: Typed, b: Typed) -> tuple[Typed, Typed]:
        """A value in an applied rule's formula still has the enum's name in that rule."""
        if a.type.kind != "enum":
            return a, b
        if not (named := [x for x in (a, b) if not isinstance(x.expression, ex.Literal)]):
            raise Opaque
        type_ = plain(named[0].type)
        first, second = (
            Typed(ex.Literal(x.constant, type_) if isinstance(x, ex.Literal) else x, type_)
            for x in (a.expression, b.expression)
        )
        return first, second

    def _arithmetic(self, formula: Operation, a: Typed, b: Typed) -> Typed:
        op, expansion = formula.operator, self._expansion
        if op in ("+", "-"):
            return self._added(a, "+" if op == "+" else "-", b)
        if op == "*":
            return arithmetic.multiplied(expansion, a, b)
        if b.divisor or ex.names_in(b.expression):
            return arithmetic.divided(expansion, a, b, formula.operands[1])
        return arithmetic.divided_by_constant(expansion, a, b, number(value_of(b.expression, {})))

    def _function(self, op: str, values: list[Typed]) -> Typed:
        value, last = values[0], values[-1].expression
        if op in ("min", "max"):
            return self.extreme(cast(ex.Function, op), values)
        if op in get_args(ex.Mode) and isinstance(last, ex.Literal):
            if not is_scalar(value.type) and value.type.kind != "temperature":
                value = converted(value, last.type, self._units)
            return arithmetic.rounded(value, cast(ex.Mode, op), last)
        if op == "abs":
            return arithmetic.magnitude(self._expansion, value)
        if op == "mod":
            return Typed(ex.Remainder(value.bare, int(self._constant(last))), NUMBER)
        if op == "isqrt":
            value = value._replace(expression=self._expansion.once(last, plain(value.type)))
            whole = arithmetic.rounded(value, "down", terms.number(1)) if value.divisor else value
            return Typed(ex.Root(whole.expression), NUMBER)
        if op in ("incl_tax", "excl_tax"):
            return value
        if op == "spread":
            return self._share(*values)
        if op == "allocate":
            raise Opaque
        raise NotImplementedError(f"coverage has no expansion of `{op}`")

    def _share(self, total: Typed, weight: Typed) -> Typed:
        """That of the Spread which has these operands. It shares out a count of grains."""
        amount, factor = _unscaled(self._unfolded(total.expression))
        for item in (item for item in self._rule.items() if isinstance(item, Spread)):
            if self._unfolded(weight.expression) in _layers(self._unfolded(ex.Ref(item.weight))):
                for count, scale in map(_unscaled, _layers(self._unfolded(ex.Ref(item.total)))):
                    if count == amount:
                        share = terms.scaled(ex.Ref(item.name), factor / scale, plain(total.type))
                        return Typed(share, total.type)
        raise Opaque

    def _unfolded(self, node: ex.Expression) -> ex.Expression:
        """With what each internal name stands for."""
        if isinstance(node, ex.Ref):
            return self._unfolded(self._internal[node]) if node in self._internal else node
        is_of_names = isinstance(node, ex.Allocate | ex.Default | ex.Remap)
        return node if is_of_names else map_operands(node, self._unfolded)

    @cached_property
    def _internal(self) -> dict[ex.Ref, ex.Expression]:
        items = (it for it in self._rule.items() if isinstance(it, Definition))
        return {ex.Ref(it.name): it.expression for it in items if is_internal(it.name)}

    def _constant(self, node: ex.Expression) -> Fraction:
        """Of a modulus, which may be a definition's name."""
        named = (it for it in self._rule.items() if isinstance(it, Definition))
        node = next((it.expression for it in named if ex.Ref(it.name) == node), node)
        return number(value_of(node, {}))

    def _days(self, op: str, a: Typed, b: Typed) -> Typed:
        if a.type.kind == b.type.kind:
            type_ = _DAYS if a.type.kind == "date" else _MINUTES
            return Typed(terms.scaled(terms.minus(a.bare, b.bare), 1, type_), type_)
        date, days = (a, b) if a.type.kind == "date" else (b, a)
        move = partial(terms.plus if op == "+" else terms.minus, date.bare)
        return self._date(move(converted(days, _DAYS, self._units).bare))

    def _calendar(self, formula: Operation, values: list[Typed]) -> Typed:
        op, mode = formula.operator, cast(ex.Mode, formula.mode)
        start = Date(self._expansion, values[0].bare)
        if op in DATE_PARTS:
            part = start.part(op)
            return Typed(terms.scaled(part, 1, DATE), DATE) if "_" in op else Typed(part, NUMBER)
        if op == "add_months":
            return self._date(start.add_months(values[1].expression, mode))
        between = start.months_to if op == "months_between" else start.years_to
        return Typed(between(Date(self._expansion, values[1].bare), mode), NUMBER)

    def _date(self, days: ex.Expression) -> Typed:
        return Typed(terms.scaled(self._expansion.once(days), 1, DATE), DATE)
