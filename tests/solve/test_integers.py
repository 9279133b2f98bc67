"""Linear facts over the integers: every answer against enumeration, every tree replayed."""

import itertools
from random import Random

import pytest

from rulec import intsets
from rulec.solve import integers
from rulec.solve.budget import Budget
from rulec.solve.linear import Fact, Form, facts, is_absurd

NAMES = "wxyz"


def random_problem(chance, fact_count):
    region = {name: intsets.of(chance.sample(range(-4, 5), 6)) for name in NAMES}
    path = []
    while len(path) < fact_count:
        form = sum((Form.of(name) * chance.randint(-6, 6) for name in NAMES), Form())
        slack = chance.randint(-5, 2 * fact_count)
        path += facts(form, "=" if not path and chance.random() < 0.7 else "<=", slack)
    return integers.Problem({}, path, region)


def has_point(problem):
    points = itertools.product(*(intsets.members(problem.region[name]) for name in NAMES))
    named = (dict(zip(NAMES, point, strict=True)) for point in points)
    return any(all(fact.holds(point) for fact in problem.path) for point in named)


def refutes(nodes, path, region):
    match next(nodes):
        case "absurd", _, multipliers:
            return is_absurd([(path[at], weight) for at, weight in multipliers], region)
        case "split", name, inside:
            sides = intsets.intersect(region[name], inside), intsets.subtract(region[name], inside)
            return all(refutes(nodes, path, region | {name: side}) for side in sides)
        case "cut", terms, bound:
            cut = Fact(tuple(terms.items()), bound)
            return all(refutes(nodes, [*path, fact], region) for fact in (cut, cut.negated()))


def assert_decided_rightly(fact_count, count):
    verdicts = set()
    for seed in range(count):
        problem = random_problem(Random(seed), fact_count)
        answer = integers.solve(problem, {}, Budget(10**6))
        assert isinstance(answer, dict) == has_point(problem), seed
        if isinstance(answer, dict):
            assert integers.fits(answer, problem.path, problem.region), seed
        else:
            assert refutes(iter(answer), problem.path, problem.region), seed
        verdicts.add(type(answer))
    assert verdicts == {dict, list}


@pytest.mark.parametrize(("fact_count", "count"), [(5, 150), (26, 40)], ids=["few facts", "many"])
def test_random_problems(fact_count, count):
    assert_decided_rightly(fact_count, count)


def test_a_thin_slab_with_wide_ranges_is_refuted_in_a_few_steps():
    slab = facts(Form.of("x") * 6 - Form.of("y") * 6 + Form.of("z"), "=", 3)
    wide = intsets.between(-(10**15), 10**15)
    region = {"x": wide, "y": wide, "z": intsets.between(0, 1)}
    tree = integers.solve(integers.Problem({}, slab, region), {}, Budget(500))
    assert refutes(iter(tree), slab, region)


def test_branching_does_not_creep_along_a_thin_slab():
    b, c, d, u = map(Form.of, "bcdu")
    slab = facts(d * 10 - c * 3, ">=", 0) + facts(d * 10 - c * 3, "<=", 9)
    path = [*facts(d, "<=", b), *facts(u, "=", d * 10 - b * 3), *facts(d, "<=", 30_000), *slab]
    ends = {"b": (50_000, 100_000), "c": (0, 100_000), "d": (1, 100_000), "u": (10, 850_000)}
    region = {name: (run,) for name, run in ends.items()}
    point = integers.solve(integers.Problem({}, path, region), {}, Budget(2000))
    assert integers.fits(point, path, region)
