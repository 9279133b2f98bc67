"""How steps, units, times, digits and lists appear to a caller, and in what describes a rule."""

from functools import cache

import pytest

from rulec.lower import lower
from rulec.targets import declines
from rulec.targets.api import describe_api
from rulec.targets.mcp import server_context
from rulec.targets.schema import rule_schema
from tests.targets.harness import case_text, checked, generated, imported

SEATS = """rule seats
inputs
  adults   : number range >=0 <=9
  children : number range >=0 <=9
constraint children <= adults
constraint (adults + children) * 2 <= 20
outputs
  total : number round down(1)
result total = adults + children
"""


@cache
def program_of(text):
    result = checked(text)
    return lower(result.rule, result.verdicts)


def values_in(case, target):
    inventory = describe_api(program_of(case_text(case)), "")[target]
    return {value["name"]: value for value in (*inventory["params"], *inventory["outputs"])}


@pytest.mark.parametrize("target", ["python", "typescript", "rust", "go", "swift"])
def test_a_type_names_its_unit_and_step_and_no_two_are_one(target):
    values = values_in("steps_and_units", target)
    assert len({value["type"] for value in values.values()}) == len(values)
    assert values["fine"]["type"].endswith("KilogramStep0Point01")
    assert values["whole"]["type"].endswith("Kilogram")
    assert values["price"]["type"].endswith("EURPerKilogramStep0Point001")
    assert (values["fine"]["step"], values["fine"]["range"]) == ("0.01", {"min": 0, "max": 500})
    assert values["cost"]["rounding"] == {"mode": "up", "grid": 5}


def test_a_caller_passes_minutes_and_a_string_of_digits(tmp_path):
    rule = imported(generated("times_and_digits", "python", tmp_path) / "times_and_digits.py")
    out = rule.times_and_digits(720, 400, None, "01000", "01000", None, "0")
    assert (out.until, out.region) == (24 * 60, "01000")
    with pytest.raises(rule.RuleInputError, match="code must be 5 digits from 00100 to 90000"):
        rule.times_and_digits(720, 400, None, 1000, "01000", None, "0")
    code = values_in("times_and_digits", "sql")["code"]
    assert (code["type"], code["digits"], code["range"]["min"]) == ("TEXT", 5, "00100")


def test_a_list_output_is_a_list_and_only_columns_decline_it():
    program = program_of(case_text("one_list"))
    assert list(declines(program)) == ["numpy", "sql"]
    api, item = describe_api(program, ""), "GramStep0Point5"
    assert [api[target]["returns"] for target in ("python", "rust", "java", "wasm")] == [
        f"list[{item}]", f"Vec<{item}>", "List<Long>", "list<s64>",
    ]  # fmt: skip
    schema = rule_schema(program.rule)["properties"]["out"]["properties"]["parts"]
    assert (schema["type"], schema["items"]["type"]) == ("array", "integer")


def test_a_constraint_is_described_in_its_authors_words():
    program, written = program_of(SEATS), "(adults + children) * 2 <= 20"
    assert describe_api(program, "")["preconditions"] == [
        {"kind": "constraint", "left": "children", "op": "<=", "right": "adults"},
        {"kind": "condition", "text": written, "error": f"{written} must hold"},
    ]
    assert written in rule_schema(program.rule)["properties"]["in"]["description"]
    assert written in server_context(program)["tool"]["description"]
