"""Random cells, and random ways of cutting a column into cells."""

from math import floor

from tests.brute_force.kinds import PREFIXES, STRING
from tests.brute_force.meaning import COMPARISONS, Cell

ANYTHING = Cell("-", lambda value: True)


def members(kind, values, negated=False):
    text = "not: " * negated + ", ".join(kind.spell(value) for value in values)
    return Cell(text, lambda value: (value in values) != negated)


def bounds(kind, *tests):
    """Each test is a (comparison, limit)."""
    return Cell(
        " ".join(op + kind.spell(limit) for op, limit in tests),
        lambda value: value is not None and all(COMPARISONS[op](value, at) for op, at in tests),
    )


def prefixes(chosen):
    text = "starts_with " + ", ".join(f'"{prefix}"' for prefix in chosen)
    return Cell(text, lambda value: value.startswith(tuple(chosen)))


def some(random, values, most):
    return random.sample(list(values), random.randint(1, min(most, len(values))))


def literals_near(kind, seen):
    """Values that a cell can name, at or just below those that the column has."""
    if not kind.is_ordered:
        return list(kind.values)
    near = {floor(value / kind.step) * kind.step for value in seen if value is not None}
    return sorted(near or kind.values)


def random_cell(random, kind, seen):
    if kind == STRING:
        return prefixes(some(random, PREFIXES, 2))
    literals = literals_near(kind, seen)
    if kind.is_ordered and random.random() < 0.7:
        low, high = sorted(random.choices(literals, k=2))
        tests = [(random.choice([">", ">="]), low), (random.choice(["<", "<="]), high + kind.step)]
        return bounds(kind, *some(random, tests, 2))
    return members(kind, some(random, kind.with_absent(literals), 2), random.random() < 0.3)


def partition(random, kind, seen):
    """Cells that share out a column, though neighbouring literals can leave a fraction between."""
    literals = literals_near(kind, seen)
    if kind.is_ordered and random.random() < 0.8:
        bands = _bands(random, kind, sorted(some(random, literals, 2)))
        return bands + [members(kind, [None])] * kind.optional
    values = list(kind.with_absent(literals))
    random.shuffle(values)
    cut = random.randint(1, min(2, len(values)))
    if kind.is_ordered or random.random() < 0.4:
        return [members(kind, values[:cut]), members(kind, values[:cut], negated=True)]
    return [members(kind, values[:cut]), *(members(kind, [value]) for value in values[cut:])]


def _bands(random, kind, cuts):
    cells, lower = [], []
    for cut in cuts:
        below, above = random.choice(
            [
                (("<=", cut), (">", cut)),
                (("<", cut + kind.step), (">=", cut + kind.step)),
                (("<=", cut), (">=", cut + kind.step)),
            ]
        )
        cells.append(bounds(kind, *lower, below))
        lower = [above]
    return [*cells, bounds(kind, *lower)]
