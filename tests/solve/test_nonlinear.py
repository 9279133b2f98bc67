"""Quotients and roots: each method of search against the evaluator's rounding."""

import itertools
import math
import typing
from fractions import Fraction
from functools import partial

import pytest

from rulec import intsets
from rulec.core.expressions import Mode
from rulec.evaluate.arithmetic import round_to
from rulec.prove.encoding.expressions import _limit
from rulec.solve import Budget, Form, OverBudget, Question, Quotient, Root, System, engine, facts
from rulec.solve.climbing import climb
from rulec.solve.cone import Cone
from rulec.solve.cp_sat import find_point
from rulec.solve.intervals import bisect

A, B = Form.of("a"), Form.of("b")
METHODS = {
    "engine": lambda cone, budget: engine.search(cone.system, cone.question, budget),
    "bisection": bisect,
    "cp-sat": find_point,
    "climbing": climb,
}
REFUTING = ("engine", "bisection")


def quotient(mode, a, b):
    return round_to(Fraction(a, 2) / b, mode, Fraction(1)) if b > 0 else 0


NODES = {
    mode: (Quotient("v", A * Fraction(1, 2), B, partial(_limit, mode)), partial(quotient, mode))
    for mode in typing.get_args(Mode)
}
NODES["root"] = Root("v", A + B), lambda a, b: math.isqrt(max(a + b, 0))


def assert_agreement(method, node, meaning):
    system = System()
    for name, ends in {"a": (-7, 7), "b": (-1, 3), "v": (-4, 4)}.items():
        system.declare(name, intsets.between(*ends))
    system.define_by(node)
    for value, total in itertools.product(range(-2, 3), (-4, -1, 2, 4, 7)):
        question = Question({"v": intsets.only(value)}, facts(A + B, "=", total))
        pairs = [(total - b, b) for b in range(-1, 4) if abs(total - b) <= 7]
        solutions = [pair for pair in pairs if meaning(*pair) == value]
        try:
            answer = METHODS[method](Cone(system, question), Budget(20_000 if solutions else 3000))
        except OverBudget:
            answer = None
        if isinstance(answer, dict):
            assert (answer["a"], answer["b"]) in solutions
        elif solutions:
            assert not isinstance(answer, list)
            assert method == "cp-sat" and node is NODES["half_even"][0]  # it may miss a tie
        else:
            assert isinstance(answer, list) == (method in REFUTING)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", NODES)
def test_a_method_finds_a_point_just_if_there_is_one(method, name):
    assert_agreement(method, *NODES[name])


def test_a_tie_that_goes_the_wrong_way_is_noticed():
    with pytest.raises(AssertionError):
        assert_agreement("engine", NODES["half_up"][0], NODES["half_down"][1])
