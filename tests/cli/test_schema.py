"""`rulec schema`, judged by a real validator."""

import json
import re

import pytest
from jsonschema import Draft202012Validator, validators

from tests.cli.support import SOUND, WITH_GAP
from tests.targets.harness import CASE_NAMES, CASES, prepared_case

# JSON Schema counts 1.0 as an integer, where the wire format does not.
_WRITTEN_AS_INTEGER = Draft202012Validator.TYPE_CHECKER.redefine(
    "integer", lambda _, value: type(value) is int
)
Validator = validators.extend(Draft202012Validator, type_checker=_WRITTEN_AS_INTEGER)


def schema_of(rulec, path, *flags):
    ran = rulec("schema", str(path), *flags)
    assert (ran.status, ran.err) == (0, "")
    schema = json.loads(ran.out)
    Draft202012Validator.check_schema(schema)
    return schema


def lines_of(prepared, ending):
    content = prepared.vectors.get(prepared.rule.origin.alias + ending, b"")
    return [json.loads(line) for line in content.splitlines()]


def beyond_a_schema(refused, schema):
    """A contradiction, a lone surrogate, or what the schema can only state in a description."""
    sent, error = json.dumps(refused["in"], ensure_ascii=False), refused["error"]
    text = re.fullmatch(r".* must be (?:a date|a time|\d+ digits) (from .+?)(, or null)?", error)
    return (
        refused["refused"] == "contradiction"
        or "\ud800" in sent
        or error in schema.get("description", "").split("; ")
        or bool(text and text[1] in json.dumps(schema) and outside(text[1], sent))
    )


def outside(limits, sent):
    _, low, _, high = limits.split()
    form = re.sub("[0-9]", "[0-9]", low)
    return any(not low <= text <= high for text in re.findall(f'"({form})"', sent))


@pytest.mark.campaign
@pytest.mark.parametrize("case", CASE_NAMES)
def test_admits_the_vectors_and_no_refused_call(rulec, case):
    prepared, schema = prepared_case(case), schema_of(rulec, CASES / f"{case}.rule")
    whole = Draft202012Validator(schema, format_checker=Draft202012Validator.FORMAT_CHECKER)
    for record in lines_of(prepared, ".expected.jsonl"):
        whole.validate({"in": record["in"], "out": record["observed"]})
    assert not whole.is_valid({"in": {**record["in"], "other": 1}, "out": record["observed"]})
    assert not whole.is_valid({"in": record["in"], "out": {}})

    calls = Validator(schema["properties"]["in"], format_checker=whole.format_checker)
    for refused in lines_of(prepared, ".refused.jsonl"):
        assert not calls.is_valid(refused["in"]) or beyond_a_schema(refused, calls.schema), refused


def test_units_and_steps_are_described(rulec):
    given = schema_of(rulec, CASES / "optionals.rule")["properties"]["in"]["properties"]
    assert given["share"] == {
        "type": ["integer", "null"],
        "description": "rate[step 0.5%]?, as a count of steps: 1 is 0.5%",
        "minimum": 0,
        "maximum": 10,
    }
    assert given["price"]["description"] == "money[EURc], as a whole number of EURc"
    assert given["since"]["description"].endswith("from 2024-01-01 to 2024-01-09")


def test_alias_keys_keep_declared_enum_values(rulec):
    given = schema_of(rulec, CASES / "machine.rule", "--keys", "alias")["properties"]["in"]
    assert given["required"] == ["happened", "now", "price"]
    assert given["properties"]["now"]["title"] == "現在"
    assert given["properties"]["now"]["enum"] == ["新規", "支払済", "完了", "取消"]


def test_needs_sound_declarations_but_no_complete_table(rulec, tmp_path):
    (tmp_path / "gap.rule").write_text(WITH_GAP)
    assert schema_of(rulec, "gap.rule")["title"] == "sizing"
    (tmp_path / "typo.rule").write_text(SOUND.replace("number", "numbr"))
    ran = rulec("schema", "typo.rule")
    assert (ran.status, ran.out) == (1, "")
    assert "numbr" in ran.err
