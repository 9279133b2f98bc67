"""The working of every rule at hand, against the evaluator."""

import re
from contextlib import suppress
from fractions import Fraction
from random import Random

import pytest
from msgspec.structs import replace

from rulec.check import check_file
from rulec.core.dataflow import names_bound
from rulec.core.names import is_internal
from rulec.core.rule import EachOutput
from rulec.core.tables import RowId
from rulec.evaluate import Refusal
from rulec.evaluate.arithmetic import round_to
from rulec.evaluate.spelling import spell_answer
from rulec.evaluate.wire import read_call
from rulec.front.context.literals import amount, literal
from rulec.front.syntax.lexer import tokenize
from rulec.report.inline import plain
from rulec.working import working_of
from rulec.working.why_not import why_not
from tests.brute_force.composed.rules import random_composed_rule
from tests.brute_force.formula_rules import random_formula_rule
from tests.brute_force.lists import random_fold_rule
from tests.working.support import HARD, TESTS, loaded, some_calls
from tools.corpus import CORPUS

pytestmark = pytest.mark.campaign

CLOSE = Fraction(1, 1000)


def figure(text, type_, rule):
    """Reads a figure of the working back, with the front end."""
    (token,) = tokenize(plain(text, "en").replace("…", ""))
    return amount(token, type_, False, rule.origin.declared_units)


def check_names(rule, steps):
    names = [n for item in rule.items() for n in names_bound(item)]
    names += (table.name for group in rule.sets() for table in group.tables)
    internal = "|".join(re.escape(name) for name in names if is_internal(name)) or "#row"
    for line in (line for step in steps for line in step.lines):
        for text in plain(line.text, "en"), plain(line.text, "ja"):
            assert not re.search(
                rf"{internal}|#(row|item|seen|held)|\{{p\d|`|\b[12]000\d\d\d\b of", text
            )


def check_figures(rule, outcome, steps):
    """The last step for each output has its answer, and the parts of a total add up to it."""
    last = {(name, step.item): value for step in steps for name, (value, _) in step.values.items()}
    for output in rule.outputs:
        answer = outcome.outputs[output.name]
        if isinstance(output, EachOutput):
            found = [
                last.get((output.name, at), last.get((output.name, 0)))
                for at in range(1, len(answer) + 1)
            ]
            assert tuple(found) == answer
        else:
            assert last[output.name, 0] == answer
    for step in steps:
        policy = next((it.facts["policy"] for it in step.lines if "policy" in it.facts), "")
        for name, (value, type_) in step.values.items():
            stated = plain(f"{name} = {spell_answer(value, type_)}", "en")
            assert stated in plain(step.lines[0].text, "en")
            if policy in ("graduated", "sum"):
                parts = [it for it in step.lines if it.kind in ("slice", "gives")]
                total = sum(
                    figure(it.facts["value"], type_, rule)
                    for it in parts
                    if it.facts["name"] == name
                )
                assert abs(total - value) < CLOSE
        for line in (it for it in step.lines if it.kind == "rounding"):
            check_rounding(rule, line.facts)


def check_rounding(rule, facts):
    if "…" not in facts["before"]:
        type_ = literal(tokenize(facts["grid"])[0], rule.origin.declared_units).type
        before, after, grid = (
            figure(facts[key], type_, rule) for key in ("before", "after", "grid")
        )
        assert before != after == round_to(before, facts["mode"], grid)


def check_rows(checked, path, outcome, steps):
    """Each row that is shown fired, and stands on the line that is named."""
    rows = [line.facts for step in steps for line in step.lines if line.kind == "row"]
    assert {RowId(it["table"], it["row"]) for it in rows} <= set(outcome.written_rows)
    for facts in rows:
        text = (path.parent / (facts["file"] or path.name)).read_text("utf-8").splitlines()
        is_clause = checked.rule.origin.tables[facts["table"]].is_clause
        assert ("when" if is_clause else "|") in text[facts["line"] - 1]


def check_why_not(answerer, outcome):
    """A row matches, by its own cells, only if it fired or one that comes first did."""
    for name, table in answerer.rule.origin.tables.items():
        for number in list(table.rows)[:: 1 + len(table.rows) // 4]:
            steps = why_not(answerer.plan, outcome, row := RowId(name, number))
            check_names(answerer.rule, steps)
            verdicts = {step.lines[0].facts["verdict"] for step in steps}
            assert ("fired" in verdicts) == (row in outcome.written_rows) or verdicts == {
                "not_tried"
            }
            (group,) = (
                it for it in answerer.plan.written.sets if name in [t.name for t in it.tables]
            )
            assert "beaten" not in verdicts or table.policy == "first" or len(group.tables) > 1


def check_call(path, call):
    checked, answerer = loaded(path)
    outcome = answerer.evaluator.run(call)
    steps = working_of(answerer.plan, outcome)
    check_names(checked.rule, steps)
    check_figures(checked.rule, outcome, steps)
    check_rows(checked, path, outcome, steps)
    check_why_not(answerer, outcome)


@pytest.mark.parametrize("path", [*HARD, *CORPUS], ids=lambda path: path.stem)
def test_the_working_agrees_with_the_evaluator_and_shows_no_internal_name(path):
    calls = some_calls(path, 25 if path in HARD else 4)
    assert calls
    for call in calls:
        check_call(path, call)


@pytest.mark.parametrize("seed", range(24))
def test_random_rules_too(tmp_path, seed):
    random = Random(seed)
    rule = (random_formula_rule, random_composed_rule, random_fold_rule)[seed % 3](random)
    files = rule.files() if seed % 3 == 1 else {}
    for name, data in (files | {"sample.rule": rule.text().encode()}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    if (checked := check_file(path := tmp_path / "sample.rule")).ok:
        for call in random.choices(list(rule.calls()), k=8):
            with suppress(Refusal):
                check_call(path, read_call(checked.rule, rule.to_wire(*call)))


def test_the_checks_see_planted_faults():
    path = TESTS / "review/mixed.rule"
    checked, answerer = loaded(path)
    outcome = answerer.evaluator.run(some_calls(path, 1)[0])
    steps = working_of(answerer.plan, outcome)
    with pytest.raises(AssertionError):
        check_figures(
            checked.rule, replace(outcome, outputs=outcome.outputs | {"total": -1}), steps
        )
    with pytest.raises(AssertionError):
        check_rows(checked, path, replace(outcome, trace=[]), steps)
    leaked = next(name for name in outcome.values if is_internal(name))
    with pytest.raises(AssertionError):
        check_names(
            checked.rule, [steps[0]._replace(lines=[steps[0].lines[0]._replace(text=leaked)])]
        )
