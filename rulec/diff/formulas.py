"""Writes the difference of two values of the product in a form in which what they share cancels.

An *atom* is a variable that is not a sum of others: an input, a table's column, a total, or one
operation such as `min`, a rounding or a product.
"""

import itertools
from collections import defaultdict
from collections.abc import Hashable
from fractions import Fraction
from typing import Literal as Exactly
from typing import NamedTuple, TypeAlias

from rulec.core.expressions import (
    Allocate,
    Binary,
    Compare,
    Convert,
    Default,
    Expression,
    If,
    Literal,
    Number,
    Operator,
    Quotient,
    Rank,
    Ref,
    Relation,
    Remainder,
    Remap,
    Root,
    Round,
    number_of,
    operands,
)
from rulec.core.rule import Definition, Rounding
from rulec.diff.comparands import Comparand
from rulec.diff.queries import Queries
from rulec.solve import Form

_MOST_MONOMIALS = 64
_HIGHEST_DEGREE = 16

_Polynomial: TypeAlias = dict[tuple[str, ...], Fraction]  # weights, by the atoms that they multiply


class Operation(NamedTuple):
    operator: Operator | Relation | Exactly["round", "quotient", "allocate", "if", "mod", "isqrt"]
    operands: tuple[Form, ...]
    rounding: Rounding | None = None


class Difference(NamedTuple):
    """A new value less an old one: `rest`, plus each weight times a new atom less an old one."""

    written: Form
    expanded: Form  # over atoms
    pairs: list[tuple[Fraction, str, str]]
    rest: Form
    step: Fraction

    @property
    def direction(self) -> tuple[Hashable, Fraction]:
        """What it has in common with its multiples, and which multiple it is."""
        terms = sorted(self.expanded.terms.items())
        unit = terms[0][1] if terms else Fraction(1)
        return tuple((name, weight / unit) for name, weight in terms), unit


class Formulas:
    """The product's definitions. Those with a string or an optional value are left as atoms."""

    def __init__(self, queries: Queries) -> None:
        product, self._system, self._words = queries.product, queries.system, queries.words
        self.definitions: dict[str, Form | Operation] = {}  # in the order in which they run
        self.expanded: dict[str, Form] = {}  # the linear ones, over atoms
        self._products: dict[str, _Polynomial] = {}
        for item in product.rule.items():
            if isinstance(item, Definition) and self.is_plain(item.name):
                if (form := self._linear(item.expression)) is not None:
                    self.definitions[item.name] = form
                    self.expanded[item.name] = self._expand(form)
                elif operation := self._operation(item.expression):
                    self.definitions[item.name] = operation
                    if operation.operator == "*":
                        self._multiply_out(item.name, operation)
        old, new = product.variables.values()
        self.earlier = {new[name]: old[name] for name in new if name in old}
        self._between: dict[tuple[str, str, Fraction], Difference] = {}
        self._operands: dict[tuple[str, str], list[tuple[Form, Form, Difference]]] = {}

    def is_plain(self, variable: str) -> bool:
        """Whether its ordinal is a number that says all about its value."""
        numbering = self._system.numbering(variable)
        return numbering.absent is None and numbering.strings is None

    def between(self, old: str, new: str, factor: Fraction = Fraction(1)) -> Difference:
        """`factor` takes the old variable to the new one's unit."""
        if (key := (old, new, factor)) not in self._between:
            form = self._system.form
            self._between[key] = self.difference(form(old) * factor, form(new))
        return self._between[key]

    def of_answers(self, compared: Comparand) -> Difference:
        """After the roundings, and in the new unit."""
        factor, offset = compared.conversion
        old, new = (end.form(self._system) for end in (compared.old, compared.new))
        return self.difference(old * factor + offset, new)

    def operands(self, old: str, new: str) -> list[tuple[Form, Form, Difference]]:
        """Of two operations of one kind, side by side."""
        if (old, new) not in self._operands:
            one, other = self.definitions[old], self.definitions[new]
            assert isinstance(one, Operation) and isinstance(other, Operation)
            commutes = one.operator in ("min", "max", "*")
            options = [
                [(a, b, self.difference(a, b)) for a, b in zip(one.operands, order, strict=True)]
                for order in [other.operands, other.operands[::-1]][: 1 + commutes]
            ]
            self._operands[old, new] = min(
                options, key=lambda sides: sum(len(d.rest.terms) for *_, d in sides)
            )
        return self._operands[old, new]

    def difference(self, old: Form, new: Form) -> Difference:
        before, after = self._expand(old), self._expand(new)
        rest = expanded = after - before
        if (polynomial := self._polynomial(expanded)).keys() <= {()}:
            constant = Form(constant=polynomial.get((), Fraction(0)))
            return Difference(new - old, constant, [], constant, constant.step)
        olds = [name for name in before.terms if name not in after.terms]
        news = [name for name in after.terms if name not in before.terms]
        partners = {b: a for b in news if (a := self.earlier.get(b, "")) in olds}
        # Operations that have no name are paired in order; any pairing would be sound.
        for b in (name for name in news if name not in partners):
            alike = (a for a in olds if a not in partners.values() and self.are_alike(a, b))
            if partner := next(alike, None):
                partners[b] = partner
        pairs = []
        for b, a in partners.items():
            weight = after.terms[b] / self._system.numbering(b).step
            pairs.append((weight, a, b))
            rest -= (self._system.form(b) - self._system.form(a)) * weight
        return Difference(new - old, expanded, pairs, rest, expanded.step)

    def are_alike(self, old: str, new: str) -> bool:
        """Whether they are the same operation, however each may round."""
        one, other = self.definitions.get(old), self.definitions.get(new)
        if not (isinstance(one, Operation) and isinstance(other, Operation)):
            return False
        return one.operator == other.operator

    def _polynomial(self, form: Form) -> _Polynomial:
        """A form over atoms with its products multiplied out, so that order does not count."""
        total: _Polynomial = defaultdict(Fraction, {(): form.constant})
        for name, weight in form.terms.items():
            scale = weight / self._system.numbering(name).step
            for factors, each in self._products.get(name, {(name,): 1}).items():
                total[factors] += each * scale
        return {factors: weight for factors, weight in total.items() if weight}

    def _multiply_out(self, name: str, operation: Operation) -> None:
        left, right = (self._polynomial(self._expand(it)) for it in operation.operands)
        degree = max(map(len, (*left, *right)), default=0)
        if len(left) * len(right) <= _MOST_MONOMIALS and degree < _HIGHEST_DEGREE:
            self._products[name] = defaultdict(Fraction)
            for (a, x), (b, y) in itertools.product(left.items(), right.items()):
                self._products[name][tuple(sorted(a + b))] += x * y

    def _expand(self, form: Form) -> Form:
        atoms = {name: weight for name, weight in form.terms.items() if name not in self.expanded}
        total = Form(atoms, form.constant)
        for name in (name for name in form.terms if name not in atoms):
            total += self.expanded[name] * (form.terms[name] / self._system.numbering(name).step)
        return total

    def _linear(self, node: Expression) -> Form | None:
        match node:
            case Literal(Number(value)):
                return Form(constant=value)
            case Literal(constant, type_):
                numbering = self._words.numbering("", type_, Fraction(1))
                ordinal = None if numbering.strings else numbering.ordinal(constant.value)
                return None if ordinal is None else Form(constant=Fraction(ordinal))
            case Convert(operand, factor):
                return None if (form := self._linear(operand)) is None else form * factor
            case Ref(name):
                return self._system.form(name) if self.is_plain(name) else None
            case Binary(op, left, right):
                a, b = self._linear(left), self._linear(right)
                return None if a is None or b is None else _combined(op, a, b)
            case Compare() | Round() | Allocate() | Remap() | If() | Default():
                return None
            case Quotient() | Remainder() | Root() | Rank():
                return None

    def _operation(self, node: Expression) -> Operation | None:
        forms = tuple(form for part in operands(node) if (form := self._linear(part)) is not None)
        if len(forms) < len(operands(node)):
            return None
        match node:
            case Binary(op) | Compare(op):
                return Operation(op, forms)
            case Round(mode, _, grid):
                return Operation("round", forms, Rounding(mode, number_of(grid)))
            case Quotient(mode, grid=grid):
                return Operation("quotient", forms, Rounding(mode, number_of(grid)))
            case Allocate():
                return Operation("allocate", forms)
            case If():
                return Operation("if", forms)
            case Remainder(_, modulus):
                return Operation("mod", (*forms, Form(constant=Fraction(modulus))))
            case Root():
                return Operation("isqrt", forms)
            case Literal() | Ref() | Remap() | Convert() | Default() | Rank():
                return None


def _combined(op: Operator, a: Form, b: Form) -> Form | None:
    """None if it is not linear."""
    match op:
        case "+":
            return a + b
        case "-":
            return a - b
        case "*":
            return a * b.constant if not b.terms else None if a.terms else b * a.constant
        case "/":
            return None if b.terms else a * (1 / b.constant)
        case "min" | "max":
            return None
