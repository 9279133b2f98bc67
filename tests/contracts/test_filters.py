"""`where`: the types that it refuses, and what a check says that it left unchecked."""

import json
from collections import Counter

import pytest

from rulec.evaluate.projections import project
from rulec.report.wording import word
from tests.brute_force.agreement import samples
from tests.contracts.support import PROTO_HEAD, checked, codes_of, holding, is_admitted, said
from tests.contracts.test_random_schemas import DIALECTS, VALUES, combined, scalar

BOOL, TEXT = {"type": "boolean"}, {"type": "string"}


def against(items, cell="none", listed={}, top={}):  # noqa: B006
    schema = holding(xs={"type": "array", "items": items} | listed) | top
    return checked({"c.json": json.dumps(schema)}, [f"b : bool from any c.xs where f {cell}"])


def against_proto(field, cell, head=PROTO_HEAD):
    text = f"{head}message M {{ message I {{ {field} }} repeated I xs = 1; }}"
    return checked({"c.proto": text}, [f"b : bool from any c.xs where f {cell}"])


def guaranteed(result):
    where = result.rule.inputs[0].projection.where
    return " ".join(where.kinds), where.needs_object


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        (holding(f=BOOL), ("bool", True)),
        ({"properties": {"f": BOOL}}, ("bool null", False)),
        ({"properties": {"f": BOOL}, "required": ["f"]}, ("bool null", False)),
        (holding(f=BOOL | {"nullable": True}), ("bool null", True)),
        (holding(f={"enum": [1, "a"]}), ("integer string", True)),
        (holding(f={"type": "number"}), ("number", True)),
        (holding(f={"allOf": [{"type": "number"}, {"type": "integer"}]}), ("integer", True)),
        ({"oneOf": [holding(f=BOOL), holding(f=TEXT)]}, ("bool string", True)),
        ({"anyOf": [holding(f=BOOL), holding(g=BOOL)]}, ("", True)),
        ({"if": holding(g=BOOL), "then": holding(f=BOOL)}, ("", False)),
        (holding(f={}), ("", True)),
    ],
)
def test_the_kinds_that_a_schema_guarantees(items, expected):
    assert guaranteed(against(items)) == expected


def test_items_says_nothing_of_the_elements_of_a_prefix():
    assert guaranteed(against(holding(f=BOOL), listed={"prefixItems": [TEXT]})) == ("", False)


def test_old_openapi_lets_a_read_only_field_be_left_out():
    result = against(holding(f=BOOL | {"readOnly": True}), top={"openapi": "3.0.3"})
    assert guaranteed(result) == ("bool null", True)


def random_items(chance):
    def typed(chance):
        types = chance.sample(["boolean", "integer", "number", "string", "null"], 2)
        return (
            {"type": chance.choice([types, types[0]])} if chance.random() < 0.8 else scalar(chance)
        )

    def element(chance):
        whole = holding(f=combined(chance, typed, 1))
        return {keyword: value for keyword, value in whole.items() if chance.random() < 0.8}

    return {"properties": {"f": {}}, "allOf": [combined(chance, element, 1)]}, chance.choice(
        [*DIALECTS]
    )


def test_no_element_that_the_validator_accepts_is_refused():
    seen = Counter()
    for seed, (items, dialect) in samples(random_items, 100):
        if not (result := against(items, top={"$schema": dialect})).ok:
            continue
        for element in (*VALUES, *({"f": value} for value in (*VALUES, 1e30, 2**70))):
            is_valid = DIALECTS[dialect](items).is_valid(element)
            is_taken = is_admitted(result.rule, {"xs": [element]})
            assert is_taken or not is_valid, (seed, items, element)
            seen[is_valid, is_taken] += 1
    assert min(seen[True, True], seen[False, False]) > 500


@pytest.mark.process
@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("= OLD", True),
        ("= NEW", True),
        ("not: OLD", False),
        ('starts_with "O"', True),
        ("= NO", False),
    ],
)
def test_every_name_of_an_enum_number_is_the_same_value(cell, expected):
    field = "enum E { option allow_alias = true; NO = 0; NEW = 1; OLD = 1; } E f = 1;"
    (given,) = against_proto(field, cell).rule.inputs
    assert [project(given, {"xs": [{"f": sent}]}) for sent in (1, "NEW", "OLD")] == [expected] * 3


@pytest.mark.parametrize(("prefix", "expected"), [("fro", []), ("wet", ["E120"])])
def test_a_prefix_must_start_some_value_of_an_enum(prefix, expected):
    result = against(holding(f={"enum": ["dry", "frozen"]}), f'starts_with "{prefix}"')
    assert codes_of(result) == expected


@pytest.mark.process
def test_a_default_that_a_filter_cannot_hold_is_refused():
    result = against_proto("optional double f = 1 [default = 2.5];", ">2", 'syntax = "proto2";')
    assert codes_of(result) == ["E120"]
    assert "default is no integer" in said(result.findings[0])


@pytest.mark.process
@pytest.mark.parametrize(
    ("check", "field", "cell", "expected"),
    [
        (against, holding(f={"type": "number"}), ">2", []),
        (against, holding(f={}), ">2", ["the type of `f`"]),
        (against, holding(f={"type": "integer"}), f"<{2**53 - 1}", []),
        (against, holding(f={"type": "integer"}), f"<{2**53}", ["may have rounded"]),
        (against_proto, "int64 f = 1;", ">2", []),
        (against_proto, "float f = 1;", ">2", ['"NaN"']),
        (against_proto, "double f = 1;", f"= {2**53}", ['"NaN"', "may have rounded"]),
    ],
)
def test_what_is_not_checked_is_named(check, field, cell, expected):
    result = check(field, cell)
    assert result.ok
    for remark, part in zip(map(word, result.remarks), expected, strict=True):
        assert remark.startswith("not checked: ") and part in remark
