"""The solver through its exported names, on systems that come from no rule."""

import itertools

import pytest
from ortools.sat.python import cp_model

from rulec import intsets
from rulec.solve import Alternative, Budget, Form, Question, System, Unknown, cp_sat, facts, search
from rulec.solve.cone import Cone

X, Y, GAP, AREA = map(Form.of, ["x", "y", "gap", "area"])
PAIRS = [(x, y) for x, y in itertools.product(range(7), repeat=2) if x + y <= 8]


def rectangles():
    system = System()
    for name, most in {"x": 6, "y": 6, "gap": 6, "area": 36}.items():
        system.declare(name, intsets.between(0, most))
    system.require(facts(X + Y, "<=", 8))
    system.define_by_cases("gap", [Alternative.of({}, facts(GAP, "=", d)) for d in (X - Y, Y - X)])
    system.define_by_product("area", AREA, (X, Y))
    return system


@pytest.mark.parametrize("gap", range(7))
def test_a_point_is_found_exactly_when_there_is_one(gap):
    for area in range(20):
        question = Question({"gap": intsets.only(gap)}, enumerate_factors=True)
        answer = search(rectangles(), question.also({"area": intsets.only(area)}), Budget(10_000))
        if solutions := [(x, y) for x, y in PAIRS if (abs(x - y), x * y) == (gap, area)]:
            assert (answer["x"], answer["y"]) in solutions
        else:
            assert isinstance(answer, list) and answer


def test_a_search_past_its_budget_decides_nothing():
    question = Question({"gap": intsets.only(2)})
    assert search(rectangles(), question, Budget(1)) == Unknown(over_budget=True)


@pytest.mark.parametrize("claimed", [0, 1, 2, 3])
def test_a_point_from_a_solver_that_lies_is_not_believed(monkeypatch, claimed):
    monkeypatch.setattr(cp_model.CpSolver, "value", lambda *_: claimed)
    cone = Cone(
        rectangles(), Question({"gap": intsets.between(1, 3), "area": intsets.between(1, 9)})
    )
    assert cp_sat.find_point(cone, Budget(10**6)) == Unknown()


def test_hard_questions_leave_steps_for_an_easy_one_and_stay_within_the_whole():
    system, weights = System(), [pow(7, 30 + n, 10**13 + 37) for n in range(40)]
    for n in range(40):
        system.declare(f"x{n}", intsets.between(0, 1))
    total = sum((Form.of(f"x{n}") * weight for n, weight in enumerate(weights)), Form())
    whole = Budget(40_000)
    for goal in range(10**14, 10**14 + 20):
        hard = Question({}, facts(total, "=", goal))
        assert search(system, hard, whole.share()) == Unknown(over_budget=True)
    assert search(system, Question({"x0": intsets.only(1)}), whole.share())["x0"] == 1
    assert whole.left > 0
