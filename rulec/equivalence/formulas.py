"""The meaning of the certificate's expressions and cells, in exact arithmetic."""

import math
from collections.abc import Callable
from fractions import Fraction

from rulec.equivalence import terms as t
from rulec.equivalence.document import Certificate, Expression
from rulec.equivalence.runs import joined
from rulec.equivalence.terms import Items, Term
from rulec.equivalence.values import ABSENT, Codes, Value, aligned, first_of

_MODES = ("down", "up", "half_up", "half_down", "half_even")


def number(text: str) -> Value:
    top, _, bottom = text.partition("/")
    return Value(int(top), 1, Fraction(1, int(bottom))) if bottom else Value(int(top))


def holds(value: Value) -> Term:
    return t.all_of(value.present, t.is_true(value.code))


def related(a: Value, relation: str, b: Value) -> Term:
    (x, y), _ = aligned([a, b])
    x, y = (y, x) if ">" in relation else (x, y)
    return (
        t.equal(x, y) if relation == "=" else t.at_most(x, y) if "=" in relation else t.less(x, y)
    )


def added(a: Value, b: Value, sign: int = 1) -> Value:
    (x, y), step = aligned([a, b])
    return Value(t.weighted((1, x), (sign, y)), 1, step)


def _ratio(a: Value, b: Value) -> tuple[Term, Term]:
    """Two integers whose quotient is that of the values."""
    ratio = a.step / b.step
    return t.times(ratio.numerator, a.term), t.times(ratio.denominator, b.term)


def share(total: Value, part: Value, whole: Value) -> Value:
    """The floor of total × part ÷ whole, or 0 unless `whole` is positive."""
    product = Value(t.product(total.term, part.term), 1, total.step * part.step)
    dividend, divisor = _ratio(product, whole)
    return Value(t.div(dividend, divisor))


def rounded(mode: str, value: Value, grid: Fraction, divisor: Value | None = None) -> Value:
    """Of value ÷ divisor, which is 0 unless that is positive. Every mode works on the magnitude."""
    divisor = divisor or Value(1)
    above, below = _ratio(value, Value(t.maximum(divisor.term, 1), 1, divisor.step * grid))
    size = _rounded_size(mode, t.magnitude(above), below)
    steps = t.either(t.less(above, 0), t.times(-1, size), size) if below != 1 else above
    return Value(t.either(t.less(0, divisor.term), steps, 0), value.present, grid)


def _rounded_size(mode: str, above: Term, below: Term) -> Term:
    """tests/equivalence/test_terms.py has Z3 prove these against the certificate's bounds."""
    if mode == "half_even":
        whole, twice_rest = t.div(above, below), t.times(2, t.mod(above, below))
        is_odd_tie = t.all_of(t.equal(twice_rest, below), t.equal(t.mod(whole, 2), 1))
        return t.plus(whole, t.any_of(t.less(below, twice_rest), is_odd_tie))
    less = t.minus(below, 1)
    lifts = {"down": 0, "up": less, "half_up": t.div(below, 2), "half_down": t.div(less, 2)}
    return t.div(t.plus(above, lifts[mode]), below)


class Formulas:
    def __init__(self, certificate: Certificate, codes: Codes) -> None:
        self._types, self._codes = certificate.types, codes

    def constant(self, written: Expression, enum: str) -> Value:
        match written:
            case ["number", text]:
                return number(text)
            case ["bool", truth]:
                return Value(int(truth))
            case ["text", text]:
                return Value(self._codes.of_text(text, enum))
            case ["none"]:
                return ABSENT
        raise AssertionError(f"the certificate has an unknown value: {written}")

    def value(self, expression: Expression, named: Callable[[str], Value], enum: str = "") -> Value:
        """`enum` is the one that a remap gives."""

        def of(inner: Expression) -> Value:
            return self.value(inner, named)

        match expression:
            case ["name", name]:
                return named(name)
            case ["literal", written, type_, _]:
                return self.constant(written, type_.get("enum", ""))
            case ["+" | "-" as sign, left, right]:
                return added(of(left), of(right), 1 if sign == "+" else -1)
            case ["*", left, right]:
                a, b = of(left), of(right)
                return Value(t.product(a.term, b.term), 1, a.step * b.step)
            case ["/", left, ["literal", ["number", divisor], *_]]:
                return (a := of(left))._replace(step=a.step / Fraction(divisor))
            case ["min" | "max" as which, left, right]:
                (x, y), step = aligned([of(left), of(right)])
                return Value((t.minimum if which == "min" else t.maximum)(x, y), 1, step)
            case ["<" | "<=" | ">" | ">=" | "=" as relation, left, right]:
                return Value(related(of(left), relation, of(right)))
            case [mode, operand, ["literal", ["number", grid], *_]] if mode in _MODES:
                return rounded(mode, of(operand), Fraction(grid))
            case ["quotient", mode, dividend, divisor, ["literal", ["number", grid], *_]]:
                return rounded(mode, of(dividend), Fraction(grid), of(divisor))
            case ["allocate", total, part, whole]:
                return share(of(total), of(part), of(whole))
            case ["remap", ["name", name], pairs]:
                images, source = dict(pairs), self._codes.enums[self._types[name].enum]
                codes = Items(self._codes.of_text(images[each], enum) for each in source)
                return Value(t.item(codes, named(name).code), named(name).present)
            case ["if", test, then, otherwise]:
                return first_of([(holds(of(test)), of(then))], of(otherwise))
            case ["convert", operand, factor, _]:
                return (a := of(operand))._replace(step=a.step * Fraction(factor))
            case ["mod", operand, modulus]:
                (x, y), step = aligned([of(operand), Value(modulus)])
                return Value(t.mod(x, y), 1, step)
            case ["isqrt", operand]:
                a = of(operand)
                whole = t.div(*_ratio(a._replace(term=t.maximum(a.term, 0)), Value(1)))
                return Value(t.minimum(t.root(t.maximum(whole, 1)), whole))  # the root of 0 is 0
            case ["default", operand, fallback]:
                a = of(operand)
                return first_of([(a.present, a._replace(present=1))], of(fallback))
            case ["rank", operand]:
                return of(operand)
        raise AssertionError(f"the certificate has an unknown expression: {expression}")

    def accepts(self, cell: Expression, value: Value, enum: str) -> Term:
        match cell:
            case ["any"]:
                return 1
            case ["in", members]:
                given = (self.constant(each, enum) for each in members if each != ["none"])
                counts = (each.term * each.step / value.step for each in given)  # type: ignore[operator]
                runs = joined((math.ceil(count), math.floor(count)) for count in counts)
                if ["none"] in members:
                    return t.implies(value.present, t.within(value.term, runs))
                return t.all_of(value.present, t.within(value.term, runs))
            case ["not", members] if ["none"] in members:
                listed = self.accepts(["in", members], value._replace(present=1), enum)
                return t.all_of(value.present, t.negation(listed))
            case ["not", members]:
                return t.negation(self.accepts(["in", members], value, enum))
            case ["bounds", bounds]:
                tests = (related(value, relation, number(end)) for relation, end in bounds)
                return t.all_of(value.present, *tests)
            case ["starts_with", prefixes]:
                return t.all_of(value.present, self._codes.starts_with(value.code, prefixes))
        raise AssertionError(f"the certificate has an unknown cell: {cell}")
