"""Random metered tariffs, which mix units and decimals. A term's value is in base units."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from tests.brute_force.kinds import NUMBER, RATE, Kind, fractions
from tests.brute_force.meaning import ROUNDS_AWAY, Term, reference, rounded
from tests.brute_force.random_rules import Draft
from tests.brute_force.random_terms import combined, infix

SIZES = {
    "money": {"EUR": 100, "EURc": 1},
    "mass": {"lb": 16, "oz": 1},
    "duration": {"d": 24, "h": 1, "min": Fraction(1, 60)},
}


@dataclass(frozen=True)
class Decimals(Kind):
    """A computed value, whose cells need not be whole."""

    def spell(self, value):
        if value is None:
            return "none"
        return f"{Decimal(value.numerator) / value.denominator:f}{self.unit}"


def _kind(dimension, unit, make=Kind, step=Fraction(1)):
    return make(f"{dimension}[{unit}]", fractions(-2, 6, step), step, unit=unit)


class _Terms:
    def __init__(self, draft):
        self.draft, self.random = draft, draft.random

    def amount(self, dimension, numbers):
        unit, size = self.random.choice(list(SIZES[dimension].items()))
        number = self.random.choice(numbers)
        return Term(f"{number}{unit}", lambda scope: Fraction(number) * size)

    def name(self, dimension):
        sizes = SIZES[dimension]
        name = self.random.choice([it for it in self.draft.names if it.kind.unit in sizes])
        return combined("{}", lambda value: value * sizes[name.kind.unit], reference(name))

    def factor(self):
        number = self.random.choice(["0.5", "1.25", "2", "1"])
        term = Term(number, lambda scope: Fraction(number))
        names = [it for it in self.draft.names if it.kind.base in ("number", "rate")]
        for name in self.random.sample(names, self.random.randint(0, len(names))):
            term = infix(term, self.random.choice("+-"), reference(name), exact=False)
        return term

    def quantity(self, dimension, other, depth=2):
        random = self.random
        if depth == 0:
            return self.name(dimension)
        left, right = (self.quantity(dimension, other, random.randrange(depth)) for _ in range(2))
        written = self.amount(dimension, ["1", "3", "0.5", "2.25", "-1.5"])
        match random.choice(["sum", "sum", "extreme", "factor", "per unit", "rounding"]):
            case "sum":
                first, second = random.sample([left, right, written], 2)
                return infix(first, random.choice("+-"), second)
            case "extreme":
                pick, parts = random.choice([min, max]), random.sample([left, right, written], 3)
                return combined(pick.__name__ + "({}, {}, {})", pick, *parts)
            case "factor":
                return infix(left, "*", self.factor())
            case "per unit":
                count = infix(self.name(other), "/", self.amount(other, ["1", "2", "8"]))
                return infix(left, "+", infix(count, "*", written))
        mode, grid = random.choice(list(ROUNDS_AWAY)), self.amount(dimension, ["1", "0.5", "2"])
        return combined(f"{mode}({{}}, {{}})", lambda v, by: rounded(mode, v, by), left, grid)

    def define(self, dimension, other, is_output=False):
        unit, size = self.random.choice(list(SIZES[dimension].items()))
        term = combined("{}", lambda value: value / size, self.quantity(dimension, other))
        kind = _kind(dimension, unit, *(() if is_output else (Decimals, Fraction(1, 4))))
        self.draft.rule.items.append(self.draft.define(kind, term))
        return self.draft.names[-1]


def random_metered_tariff(random):
    draft, measure = Draft(random), random.choice(["mass", "duration"])
    for dimension in "money", measure:
        draft.add_input(_kind(dimension, random.choice(list(SIZES[dimension]))))
    draft.add_input(random.choice([NUMBER, RATE]))
    terms = _Terms(draft)
    columns = [terms.define(measure, "money"), terms.define("money", measure)]
    prices = [_kind("money", "EUR", Decimals, Fraction(1, 40))]
    draft.rule.items.append(draft.table_set(prices, random.sample(columns, 1), spoil_chance=0.1))
    draft.output(terms.define("money", measure, is_output=True))
    return draft.rule
