"""The Python module as its callers use it."""

import json
import pickle
import subprocess
import sys

import pytest

from tests.targets.harness import (
    CASE_NAMES,
    COMPOSED,
    case_text,
    checked,
    checked_composed,
    generate,
    generate_together,
    generated,
    imported,
    write_files,
)
from tests.targets.large_rules import long_table, pinwheels, price_grid


def mypy(folder, *files):
    command = [sys.executable, "-m", "mypy", "--strict", "--config-file=", *files]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def every_case(tmp_path_factory):
    folder = tmp_path_factory.mktemp("python")
    large = (long_table(150), pinwheels(14), price_grid(28))
    texts = (*map(case_text, CASE_NAMES), *(text for text, _ in large))
    results = [*map(checked, texts), *map(checked_composed, COMPOSED)]
    return write_files(folder, generate_together(results, "python"))


@pytest.mark.process
def test_mypy_finds_nothing_but_a_callers_mix_of_units(every_case):
    (every_case / "caller.py").write_text(
        "from precedence import Day, EURc, Kind, precedence\n"
        "fine: EURc = precedence(Kind.BOOK, Day(3), 0, True)\n"
        "precedence(Kind.BOOK, fine, 0, True)\n"
    )
    *faults, summary = mypy(every_case, ".").splitlines()
    assert len(faults) == 1, faults
    assert faults[0].startswith('caller.py:3: error: Argument 2 to "precedence" has incompatible')
    assert summary.startswith("Found 1 error in 1 file")


@pytest.mark.process
def test_many_rules_live_in_one_program(every_case):
    modules = [path.stem for path in every_case.glob("*.py") if path.stem != "caller"]
    program = (
        f"import {', '.join(modules)}\n"
        "print(roundings.roundings(-25).banker, no_inputs.no_inputs(), order.INITIAL.name)"
    )
    printed = subprocess.check_output([sys.executable, "-SB", "-c", program], cwd=every_case)
    assert printed == b"-20 42 NEW\n"


def test_the_three_functions(tmp_path):
    rule = imported(generated("precedence", "python", tmp_path) / "precedence.py")
    call = rule.Kind.BOOK, rule.Day(7), 0, False
    assert rule.precedence(item=rule.Kind("book"), late=8, unused=0, spare=False) == 70
    out, trace = rule.precedence_traced(*call)
    assert (out, trace[-1]) == (0, rule.Fired(table="charge", row=1, label="grace"))
    assert rule.precedence_record(*call, out, trace[-1:], tag="o\n7") == (
        '{"tag":"o\\u000a7","in":{"item":"book","late":7,"unused":0,"spare":false},'
        '"observed":{"fine":0},"trace":[{"table":"charge","row":1,"label":"grace"}],'
        f'"rule":{{"name":"precedence","version":"1","digest":"{rule.RULE_DIGEST}"}}}}'
    )
    assert "tag" not in json.loads(rule.precedence_record(*call, out, trace))


@pytest.mark.parametrize("late", [41, -1, True, 7.0, "7", None])
def test_an_input_error_holds_the_value_and_pickles(late, tmp_path, monkeypatch):
    rule = imported(generated("precedence", "python", tmp_path) / "precedence.py")
    monkeypatch.setitem(sys.modules, "rulec_types", rule._types)
    with pytest.raises(ValueError, match="late must be an integer from 0 to 40") as raised:
        rule.precedence(rule.Kind.BOOK, late, 0, False)
    error = pickle.loads(pickle.dumps(raised.value))
    assert (type(error), error.value) == (rule.RuleInputError, late)


def test_inputs_may_hide_the_builtins_that_check_them(tmp_path):
    inputs = "inputs\n  isinstance : string\n  type : digits[2]\n"
    define = 'define hit : bool = isinstance = "a" and type = 07\n'
    result = checked(f"rule hiding\n{inputs}outputs\n  hit : bool\n{define}")
    files = generate(result.rule, result.verdicts, "python")
    assert imported(write_files(tmp_path, files) / "hiding.py").hiding("a", "07")


def test_an_enums_name_is_not_its_member(tmp_path):
    rule = imported(generated("precedence", "python", tmp_path) / "precedence.py")
    with pytest.raises(rule.RuleInputError, match="item must be a value of kind: 'book'"):
        rule.precedence("book", 1, 0, False)


@pytest.mark.parametrize("alias", ["json", "class", "re"])
def test_a_module_never_takes_a_name_that_python_has(alias):
    result = checked(case_text("no_inputs").replace("no_inputs", alias))
    assert f"{alias}_.py" in generate(result.rule, result.verdicts, "python")
