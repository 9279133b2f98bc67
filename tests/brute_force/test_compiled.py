"""The compiled rule answers every call as the evaluator does, and declines those that it fails."""

import pytest

from rulec.evaluate import Call, Evaluator
from rulec.evaluate.compiled import CompiledRule, Declined, StateValues
from rulec.evaluate.wire import read_input
from tests.brute_force.agreement import checked_by_rulec, reported, samples
from tests.brute_force.formula_rules import random_formula_rule
from tests.brute_force.quantities import random_tariff
from tests.brute_force.random_rules import random_rule


@pytest.mark.campaign
@pytest.mark.parametrize(
    ("make_rule", "count"), [(random_rule, 150), (random_tariff, 30), (random_formula_rule, 40)]
)
def test_every_call_of_a_random_rule(make_rule, count):
    answered = declined = 0
    for seed, written in samples(make_rule, count):
        checked = checked_by_rulec(written)
        rule, evaluator = checked.rule, checked.rule and Evaluator(checked.rule, checked.verdicts)
        if not (compiled := evaluator and CompiledRule.of(evaluator)):
            continue
        rows = [row for group in rule.sets() for row in group.row_ids()]
        with reported(seed, written):
            for sent in (written.to_wire(*call) for call in written.calls()):
                inputs = {given.name: read_input(rule, given, sent) for given in rule.inputs}
                outcome = evaluator.attempt(Call(inputs))
                state = [compiled.admitted(given, inputs[given.name]) for given in rule.inputs]
                if outcome.failures:
                    with pytest.raises(Declined):
                        compiled.run(state)
                    declined += 1
                    continue
                assert [rows[row] for row in compiled.run(state)] == outcome.trace
                assert StateValues(compiled.named, state) == outcome.values
                outputs = compiled.outputs.items()
                assert {
                    name: it.answer(it.compute(state)) for name, it in outputs
                } == outcome.outputs
                answered += 1
    assert answered and declined
