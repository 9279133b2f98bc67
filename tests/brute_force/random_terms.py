"""Random expressions."""

import operator
from fractions import Fraction
from math import floor

from tests.brute_force.kinds import NUMBER
from tests.brute_force.meaning import COMPARISONS, ROUNDS_AWAY, Term, literal, reference, rounded

_OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "=": operator.eq,
    **COMPARISONS,
}


def combined(text, function, *parts, exact=True):
    return Term(
        text.format(*(part.text for part in parts)),
        lambda scope: function(*(part.value(scope) for part in parts)),
        exact and all(part.exact for part in parts),
    )


def infix(left, op, right, exact=True):
    return combined(f"({{}} {op} {{}})", _OPERATORS[op], left, right, exact=exact)


def comparison(random, left, right):
    op = random.choice([*COMPARISONS, "="])
    return combined(f"{{}} {op} {{}}", _OPERATORS[op], *random.sample([left, right], 2))


def constant(value):
    return literal(NUMBER, Fraction(value))


def allocation(total, part, whole):
    parts = map(reference, (total, part, whole))
    return combined(
        "allocate({}, {}, {})", lambda t, c, s: Fraction(floor(t * c / s)), *parts, exact=False
    )


def random_term(random, names, depth=2):
    """A `number` expression that reads at least one of `names`."""
    if depth == 0:
        return reference(random.choice(names))
    left, right = (random_term(random, names, random.randrange(depth)) for _ in range(2))
    other = right if random.random() < 0.75 else constant(random.randint(-3, 4))
    forms = {"sum": 6, "factor": 2, "divisor": 3, "extreme": 2, "rounding": 3, "product": 1}
    match random.choices(list(forms), list(forms.values()))[0]:
        case "sum":
            return infix(left, random.choice("+-"), other)
        case "factor":
            return infix(left, "*", constant(random.choice([-2, -1, 2, 3])))
        case "divisor":
            return infix(left, "/", constant(random.randint(2, 4)))
        case "extreme":
            pick = random.choice([min, max])
            return combined(pick.__name__ + "({}, {})", pick, left, other)
        case "rounding":
            mode, grid = random.choice(list(ROUNDS_AWAY)), random.randint(1, 4)
            operand = infix(left, "/", constant(2)) if grid % 2 else left  # so that ties occur
            return combined(f"{mode}({{}}, {grid})", lambda v: rounded(mode, v, grid), operand)
    return infix(left, "*", right, exact=False)
