"""The program's side: the meaning of a lowered expression, and what it promises of its operands."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from itertools import pairwise
from typing import assert_never

from rulec.equivalence import terms as t
from rulec.equivalence.diagrams import descended
from rulec.equivalence.roots import newton_step
from rulec.equivalence.runs import joined
from rulec.equivalence.terms import Items, Term
from rulec.equivalence.values import ABSENT, Codes, Undecided, Value, first_of
from rulec.lower import Program
from rulec.lower import operations as op
from rulec.lower import statements as st

INT64_MAX = 2**63 - 1
_ARITHMETIC = {
    "+": t.plus, "-": t.minus, "*": t.product, "/": t.div, "%": t.mod,
    "min": t.minimum, "max": t.maximum,
}  # fmt: skip


def _of_type(term: Term, type_: op.ValueType) -> Term:
    """A choice among truth values is a number, and is read as a condition."""
    return t.is_true(term) if type_.kind == "bool" else term


class Operations:
    """A `path` is the condition under which something is evaluated."""

    def __init__(self, program: Program, codes: Codes) -> None:
        self.codes = codes
        self.variables: dict[op.Variable, Value] = {}
        self.lengths: Mapping[str, Term] = {}
        self.promises: list[tuple[Term, str]] = []  # each must hold, and says what it is
        self._functions = {each.signature: each for each in program.outlined}
        self._ratios: dict[Term, Fraction] = {}
        self._items = cache(lambda array: Items(array.items))
        self._texts = cache(lambda it: Items(codes.of_text(x, it.type.enum) for x in it.items))
        self._rises = cache(lambda array: all(a < b for a, b in pairwise(array.items)))

    def promise(self, path: Term, condition: Term, what: str) -> None:
        if condition != 1 and path != 0:
            self.promises.append((t.implies(path, condition), what))

    def declare(self, statement: st.Let | st.Choose, path: Term) -> None:
        if isinstance(statement, st.Let):
            self.variables[statement.destination] = self.value(statement.value, path)
            return
        options = []
        for option in statement.options:
            if (holds := self.term(option.condition, path)) != 0:
                options.append((holds, self.value(option.value, t.all_of(path, holds))))
                path = t.all_of(path, t.negation(holds))
            if holds == 1:
                break
        otherwise = options.pop()[1] if holds == 1 else self.value(statement.otherwise, path)
        self.variables[statement.destination] = first_of(options, otherwise)

    def list_item(self, expr: op.ListItem, path: Term) -> Value:
        raise NotImplementedError

    def value(self, expr: op.Expr, path: Term) -> Value:
        if isinstance(expr, op.Variable):
            if expr not in self.variables:
                raise Undecided(f"{expr.alias} is read where it is not declared")
            return self.variables[expr]
        if isinstance(expr, op.ListItem):
            return self.list_item(expr, path)
        is_absent = isinstance(expr, op.Const) and expr.value is None
        return ABSENT if is_absent else Value(self.term(expr, path))

    def term(self, expr: op.Expr, path: Term) -> Term:
        match expr:
            case op.Variable() | op.ListItem():
                return _of_type(self.value(expr, path).term, expr.type)
            case op.Const():
                given = expr.value or 0
                if isinstance(expr.value, str):
                    return self.codes.of_text(expr.value, expr.type.enum)
                return self._fitting(int(given), path)
            case op.Arithmetic():
                return self._arithmetic(expr, path)
            case op.Compare(relation, left, right):
                a, b = self.term(left, path), self.term(right, path)
                a, b = (b, a) if ">" in relation else (a, b)
                if relation in ("==", "!="):
                    return t.equal(a, b) if relation == "==" else t.negation(t.equal(a, b))
                return t.at_most(a, b) if "=" in relation else t.less(a, b)
            case op.Item(array, operand):
                return self._item(self._items(array), self.term(operand, path), path)
            case op.All(parts) | op.AnyOf(parts):
                return self._joined(parts, isinstance(expr, op.All), path)
            case op.Between(operand, low, high):
                self._fitting(max(-low, high), path)
                return t.between(self.term(operand, path), low, high)
            case op.Among(operand, members, negated):
                codes = (t.low(self.term(member, path)) for member in members)
                listed = t.within(self.term(operand, path), joined((it, it) for it in codes))
                return t.negation(listed) if negated else listed
            case op.StartsWith(operand, prefixes):
                return self.codes.starts_with(self.term(operand, path), prefixes)
            case op.Not(operand):
                return t.negation(self.term(operand, path))
            case op.IsPresent(operand, negated):
                present = self.value(operand, path).present
                return t.negation(present) if negated else present
            case op.Unwrap(operand):
                value = self.value(operand, path)
                self.promise(path, value.present, f"{operand.alias} is present where it is read")
                return _of_type(value.term, expr.type)
            case op.Wrap(operand) | op.Position(operand) | op.Digits(operand):
                return self.term(operand, path)
            case op.Negate(operand):
                return self._fitting(t.times(-1, self.term(operand, path)), path)
            case op.Magnitude(operand):
                return self._fitting(t.magnitude(self.term(operand, path)), path)
            case op.Rank(array, operand):
                self.promise(path, int(self._rises(array)), f"{array.alias} rises")
                return t.rank(self._items(array), self.term(operand, path))
            case op.Pick(texts, operand):
                return self._item(self._texts(texts), self.term(operand, path), path)
            case op.Match(texts, operand, by_prefix):
                self.promise(path, int(self._rises(texts)), f"{texts.alias} is sorted")
                return self.codes.matched(self.term(operand, path), texts.items, by_prefix)
            case op.Descend(array, point):
                return descended(array.items, [self.term(each, path) for each in point])
            case op.NoElements(over):
                return t.equal(self.lengths[over], 0)
            case op.Call():
                return self._called(expr, path)
            case op.EmptyList() | op.IsKind():
                raise Undecided(f"{type(expr).__name__} stands where it has no meaning")
            case _:
                assert_never(expr)

    def _fitting(self, term: Term, path: Term) -> Term:
        self.promise(path, t.between(term, -INT64_MAX, INT64_MAX), "an operation stays in int64")
        return term

    def _item(self, items: Items, index: Term, path: Term) -> Term:
        self.promise(path, t.between(index, 0, len(items.terms) - 1), "an index is in its array")
        return self._fitting(t.item(items, index), path)

    def _arithmetic(self, expr: op.Arithmetic, path: Term) -> Term:
        a, b = self.term(expr.left, path), self.term(expr.right, path)
        if expr.op in ("/", "%"):
            signs = t.all_of(t.at_most(0, a), t.less(0, b))
            self.promise(path, signs, "a dividend is not negative, and its divisor is positive")
        result = _ARITHMETIC[expr.op](a, b)
        match expr:
            case op.Arithmetic(
                "/", op.Arithmetic("+", estimate, op.Arithmetic("/", square, again)), op.Const(2)
            ) if estimate == again:
                newton_step(self.term(square, 0), self.term(estimate, 0), self._ratios)
            case _:
                pass
        return self._fitting(result, path)

    def _joined(self, parts: tuple[op.Expr, ...], is_all: bool, path: Term) -> Term:
        """A part is evaluated only if those before it leave the answer open."""
        passed: list[Term] = []
        for part in parts:
            before = len(self.promises)
            holds = self.term(part, path)
            if made := self.promises[before:]:
                del self.promises[before:]
                for condition, what in made:
                    self.promise(t.all_of(*passed), condition, what)
            passed.append(holds if is_all else t.negation(holds))
        return t.all_of(*passed) if is_all else t.negation(t.all_of(*passed))

    def _called(self, call: op.Call, path: Term) -> Term:
        """The body is run anew for each call, so its promises are kept for those very arguments."""
        function, outer = self._functions[call.function], self.variables
        arguments = [self.value(each, path) for each in call.arguments]
        self.variables = dict(zip(call.function.parameters, arguments, strict=True))
        for statement in function.body:
            Operations.declare(self, statement, path)
        result, self.variables = self.term(function.result, path), outer
        return result
