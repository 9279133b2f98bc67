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
