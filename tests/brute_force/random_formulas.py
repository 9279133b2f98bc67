"""Random formulas of each type, over the names of a draft. They have no needless parentheses."""

import operator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from math import floor

from tests.brute_force import formula_meaning as meaning
from tests.brute_force.formula_kinds import (
    CODES,
    DAY,
    UNITS,
    WHOLE,
    Listed,
    decimal,
    dimension_of,
    is_decimal,
)
from tests.brute_force.kinds import Kind
from tests.brute_force.meaning import COMPARISONS, ROUNDS_AWAY, Term, rounded

IF, OR, AND, NOT, COMPARISON, SUM, PRODUCT, ATOM = range(8)
RELATIONS = COMPARISONS | {"=": operator.eq, "!=": operator.ne}
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": meaning.divide}


@dataclass(frozen=True)
class Formula(Term):
    level: int = ATOM  # how tightly its outermost operator binds
    kind: Kind | None = None  # if it is a bare name

    def within(self, level):
        return self.text if self.level >= level else f"({self.text})"


def fixed(text, value):
    return Formula(text, lambda scope: value)


def named(name):
    return Formula(name.text, operator.itemgetter(name.text), kind=name.kind)


def call(function, work, *parts, mode=None):
    text = ", ".join([*(part.text for part in parts), *([mode] if mode else ())])
    return Formula(f"{function}({text})", lambda s: work(*(part.value(s) for part in parts)))


def infix(left, op, right, work=None):
    level = COMPARISON if op in RELATIONS else SUM if op in "+-" else PRODUCT
    work = work or (RELATIONS | _ARITHMETIC)[op]
    text = f"{left.within(level + (level == COMPARISON))} {op} {right.within(level + 1)}"
    return Formula(text, lambda s: work(left.value(s), right.value(s)), level=level)


def choice(test, then, otherwise):
    text = f"if {test.within(OR)} then {then.within(OR)} else {otherwise.text}"
    return Formula(text, lambda s: (then if test.value(s) else otherwise).value(s), level=IF)


def both(a, b):
    text = f"{a.within(AND)} and {b.within(NOT)}"
    return Formula(text, lambda s: a.value(s) and b.value(s), level=AND)


def either(a, b):
    text = f"{a.within(OR)} or {b.within(AND)}"
    return Formula(text, lambda s: a.value(s) or b.value(s), level=OR)


def is_sound(formula, scopes):
    try:
        for scope in scopes:
            formula.value(scope)
    except meaning.Fault:
        return False
    return True


class Formulas:
    """`scopes` are those in which the formulas will be evaluated."""

    def __init__(self, random, names, scopes):
        self.random, self.names, self.scopes = random, names, scopes

    def of(self, dimension, depth=2):
        """One that reads a name, if there is one that it can read."""
        if dimension == "bool":
            return self.condition(depth)
        if depth > 0 and self.random.random() < 0.15:
            arms = (self.of(dimension, depth - 1) for _ in range(2))
            return choice(self.condition(depth - 1), *arms)
        if dimension in UNITS:
            return self.amount(dimension, depth)
        if dimension == "date" and depth > 0:
            return self.date(depth)
        return named(self.random.choice(self.having(dimension)))

    def having(self, dimension):
        plain = (name for name in self.names if not isinstance(name.kind, Listed))
        return [name for name in plain if dimension_of(name.kind) == dimension]

    def dimensions(self):
        return [dimension_of(name.kind) for name in self.names if not isinstance(name.kind, Listed)]

    def written(self, dimension, value):
        """In any of the units in which it is a decimal."""
        units = [each for each in UNITS[dimension].items() if is_decimal(Fraction(value) / each[1])]
        unit, size = self.random.choice(units)
        return fixed(decimal(Fraction(value) / size) + unit, Fraction(value))

    def constant(self, dimension, counts=("1", "2", "3", "0.5", "1.25", "-2")):
        size = self.random.choice([name.kind.step for name in self.having(dimension)] or [1])
        return self.written(dimension, size * Fraction(self.random.choice(counts)))

    def seen(self, formula):
        values = []
        for scope in self.random.sample(self.scopes, min(len(self.scopes), 5)):
            with suppress(meaning.Fault):
                values.append(formula.value(scope))
        return values

    def amount(self, dimension, depth):
        random, names = self.random, self.having(dimension)
        if depth <= 0:
            if names:
                return named(random.choice(names))
            return infix(self.whole(0), "*", self.constant(dimension))
        if dimension == "number" and random.random() < 0.45:
            return self.whole(depth)
        left = self.of(dimension, depth - 1)
        right = self.of(dimension, depth - 2) if random.random() < 0.6 else self.constant(dimension)
        forms = ["sum", "extreme", "scaled", "divided", "divided", "abs", "rounded", "own", "own"]
        match random.choice(forms):
            case "sum":
                return infix(left, random.choice("+-"), right)
            case "extreme":
                pick, more = random.choice([min, max]), [self.constant(dimension)]
                return call(pick.__name__, pick, left, right, *more * random.randint(0, 1))
            case "scaled":
                return infix(left, "*", self.of("number", depth - 2))
            case "divided":
                return self.divided(left, "number", depth, self.constant(dimension))
            case "abs":
                return call("abs", abs, infix(left, "-", right))
            case "rounded":
                return self.rounded(left, self.constant(dimension, ("1", "2", "0.5")))
        return self.across(dimension, depth) or left

    def rounded(self, value, grid):
        mode = self.random.choice(list(ROUNDS_AWAY))
        return call(mode, lambda number, by: rounded(mode, number, by), value, grid)

    def divided(self, dividend, dimension, depth, otherwise):
        """Mostly under a test that keeps the divisor from zero, if it needs one."""
        divisor = self.of(dimension, depth - 1)
        if self.random.random() < 0.2:
            divisor = self.constant(dimension)
        quotient = infix(dividend, "/", divisor)
        if is_sound(quotient, self.scopes) or self.random.random() < 0.15:
            return quotient
        op = self.random.choice(["!=", ">", "="])
        arms = (otherwise, quotient) if op == "=" else (quotient, otherwise)
        zero = fixed("0%", 0) if dimension == "number" else self.written(dimension, 0)
        return choice(infix(divisor, op, zero), *arms)

    def across(self, dimension, depth):
        """From values of other dimensions."""
        random = self.random
        measures = [each for each in self.dimensions() if f"money/{each}" in UNITS]
        moments = [each for each in self.dimensions() if each in ("date", "time")]
        if dimension == "number":
            if (amounts := measures + ["money"] * bool(self.having("money"))) and depth % 2:
                other = random.choice(amounts)
                return self.divided(
                    self.of(other, depth - 1), other, depth, fixed("1", Fraction(1))
                )
            return self.whole(depth)
        if dimension == "money" and measures:
            per = f"money/{(measure := random.choice(measures))}"
            price = self.of(per, 0) if self.having(per) else self.constant(per)
            return infix(self.of(measure, depth - 1), "*", price)
        if dimension == "duration" and moments:
            moment = random.choice(moments)
            size, ends = DAY if moment == "date" else 1, [self.of(moment, depth - 1) for _ in "ab"]
            if moment == "time" and random.random() < 0.3:
                ends[0] = fixed("24:00", Fraction(DAY))
            return infix(ends[0], "-", ends[1], lambda a, b: (a - b) * size)
        return None

    def whole(self, depth):
        random = self.random
        inputs = [name for name in self.names if name.kind == WHOLE and name.domain]
        if depth <= 0:
            return named(random.choice(inputs))
        lists = [name for name in self.names if isinstance(name.kind, Listed)]
        forms = ["mod", "isqrt", "rounded", *["calendar"] * 9 * bool(self.having("date"))]
        match random.choice(forms + ["size"] * 9 * bool(lists)):
            case "mod":
                operand = infix(self.whole(depth - 1), random.choice("+-*"), self.whole(0))
                modulus = random.randint(2, 5)
                return call("mod", operator.mod, operand, fixed(str(modulus), modulus))
            case "isqrt":
                root = call("isqrt", meaning.isqrt, operand := self.of("number", depth - 1))
                if is_sound(root, self.scopes) or random.random() < 0.15:
                    return root
                return choice(infix(operand, ">=", fixed("0%", 0)), root, self.whole(0))
            case "size":
                return call("size", lambda items: Fraction(len(items)), named(random.choice(lists)))
            case "calendar":
                return self.from_dates(depth)
        return self.rounded(self.of("number", depth - 1), fixed("1", 1))

    def from_dates(self, depth):
        start, mode = self.of("date", depth - 1), self.random.choice(["down", "up"])
        function = self.random.choice([*meaning.PARTS, *["months_between", "years_between"] * 2])
        if part := meaning.PARTS.get(function):
            return call(function, lambda day: Fraction(part(meaning.as_date(day))), start)
        months, end = 12 if function == "years_between" else 1, self.of("date", depth - 1)
        return call(
            function,
            lambda a, b: meaning.periods_between(a, b, months, mode),
            start,
            end,
            mode=mode,
        )

    def date(self, depth):
        random, start = self.random, self.of("date", depth - 1)
        count = random.choice([1, 12, -1, 30, 13, -12])
        count = random.choice([fixed(str(count), count), self.whole(0)])
        match function := random.choice(
            [*meaning.MONTH_ENDS, "+", "-", "add_months", "add_months"]
        ):
            case "+" | "-":

                def moved(day, minutes):
                    return meaning.as_days(
                        meaning.as_date(_ARITHMETIC[function](day, minutes / DAY))
                    )

                return infix(start, function, infix(count, "*", fixed("1d", Fraction(DAY))), moved)
            case "add_months":
                mode = random.choice(["down", "up"])
                return call(
                    function, lambda *x: meaning.add_months(*x, mode), start, count, mode=mode
                )
        end = meaning.MONTH_ENDS[function]
        return call(function, lambda day: meaning.as_days(end(meaning.as_date(day))), start)

    def condition(self, depth):
        random = self.random
        if depth > 0 and random.random() < 0.4:
            a, b = self.condition(depth - 1), self.condition(depth - 1)
            negated = Formula(f"not {a.within(NOT)}", lambda s: not a.value(s), level=NOT)
            return random.choice([both(a, b), either(a, b), both(negated, b), negated])
        dimension = random.choice(self.dimensions())
        kind = random.choice(self.having(dimension)).kind
        if dimension == "bool":
            return named(random.choice(self.having(dimension)))
        left = self.of(dimension, depth)
        if not kind.is_ordered:
            value = random.choice(CODES if dimension == "string" else kind.values)
            return infix(left, random.choice(["=", "!="]), fixed(kind.spell(value), value))
        right = self.of(dimension, depth - 1)
        if (seen := self.seen(left)) and (random.random() < 0.6 or right.text == left.text):
            kind = left.kind or kind
            value = floor(random.choice(seen) / kind.step) * kind.step
            is_amount = dimension in UNITS and kind.base != "rate"
            right = self.written(dimension, value) if is_amount else fixed(kind.spell(value), value)
        return infix(left, random.choice(list(RELATIONS)), right)
