"""Random JSON Schemas against the `jsonschema` validator."""

import json
from collections import Counter

import jsonschema
import pytest

from rulec.contracts import ordinals
from tests.brute_force.agreement import samples
from tests.contracts.support import checked, codes_of, encoded_shape, is_admitted, is_inside

INPUTS = [
    "n : number range >=0 <=4 from c.n",
    "s : size? from c.inner.s",
    "k : number range >=0 <=2 from count c.xs",
]
VALUES = [None, True, False, -1, 0, 1, 2, 4, 5, 2.5, 3.0, "", "small", "large", "huge", {}, [], [1]]
DIALECTS = {
    "https://json-schema.org/draft/2020-12/schema": jsonschema.Draft202012Validator,
    "http://json-schema.org/draft-07/schema#": jsonschema.Draft7Validator,
}


def scalar(chance):
    keywords = {
        **dict.fromkeys(["minimum", "exclusiveMinimum", "maximum"], chance.choice([0, 1, 3, 2.5])),
        "exclusiveMaximum": chance.randint(1, 6),
        "enum": chance.sample(VALUES, 4),
        "const": chance.choice(VALUES),
        "minItems": chance.randint(0, 2),
        "maxItems": chance.randint(0, 3),
        "minLength": 5,
        "multipleOf": 2,
        "pattern": "^s",
    }
    return dict(chance.sample(list(keywords.items()), chance.randint(1, 2)))


def combined(chance, part, depth):
    if depth == 0 or chance.random() < 0.3:
        return part(chance)
    inner = [combined(chance, part, depth - 1) for _ in range(3)]
    return chance.choice(
        [
            *({keyword: inner[:2]} for keyword in ("allOf", "anyOf", "oneOf")),
            {"not": inner[0]},
            dict(zip(["if", "then", "else"][: chance.randint(2, 3)], inner, strict=False)),
        ]
    )


def about_fields(chance):
    name = chance.choice(["n", "xs", "flag", "inner"])
    held = combined(chance, scalar, 1)
    if name == "inner":
        held = chance.choice([{"properties": {"s": held}}, {"required": ["s"]}])
    return chance.choice(
        [
            *[{"properties": {name: held}}] * 3,
            {"properties": {name: held}, "required": [name]},
            {"required": [name]},
            {"dependentRequired": {"flag": [name]}},
            {"$ref": "#/$defs/short", "required": [name]},
        ]
    )


def random_schema(chance):
    def usually(keywords):
        return {k: v for k, v in keywords.items() if chance.random() < 0.85}

    inner = {"properties": {"s": usually({"enum": ["small", "large"]})}}
    return {
        "$schema": chance.choice(list(DIALECTS)),
        "$defs": {"short": {"properties": {"xs": {"maxItems": 1}}}},
        "type": "object",
        "required": [name for name in ("n", "xs") if chance.random() < 0.9],
        "properties": {
            "n": usually({"type": "integer", "minimum": 0, "maximum": 4}),
            "inner": inner | usually({"type": "object"}),
            "xs": usually({"type": "array", "maxItems": 2}),
        },
        "allOf": [combined(chance, about_fields, 2)],
    }, chance


def random_message(chance):
    def usually(*likely):
        return chance.choice(likely if chance.random() < 0.8 else VALUES)

    fields = {
        "n": usually(*range(5)),
        "inner": usually({}, {"s": usually("small", "large")}),
        "xs": usually([], [1], [1, 2], [1, 2, 3]),
        "flag": usually(True, False),
    }
    return {name: value for name, value in fields.items() if chance.random() < 0.85}


def assert_agreement(schema, chance):
    files, validator = {"c.json": json.dumps(schema)}, DIALECTS[schema["$schema"]](schema)
    result = checked(files, INPUTS)
    if "E120" in codes_of(result):
        return ["misfit"]
    rule, held = encoded_shape(files, INPUTS)
    valid = [m for m in (random_message(chance) for _ in range(60)) if validator.is_valid(m)]
    for message in valid:
        assert is_inside(held, message), (message, "is valid, but outside the reading")
        assert not result.ok or is_admitted(rule, message), (message, "is refused")
    for request in (f.witness.request for f in result.findings if f.witness.request is not None):
        assert validator.is_valid(request), request
        assert not is_admitted(rule, request), request
    shown = [f.witness.request is not None for f in result.findings if f.code == "E122"]
    return ["fits"] * (result.ok and bool(valid)) + [f"shown {truth}" for truth in shown]


@pytest.mark.campaign
def test_whatever_the_validator_accepts_is_inside_the_reading():
    seen = Counter()
    for seed, (schema, chance) in samples(random_schema, 120):
        try:
            seen.update(assert_agreement(schema, chance))
        except Exception as failure:
            failure.add_note(f"seed {seed}: {json.dumps(schema)}")
            raise
    assert seen["fits"] > 10
    assert seen["shown True"] > 9 * seen["shown False"]


def test_a_reading_that_is_too_narrow_is_noticed(monkeypatch):
    right = ordinals.compared
    monkeypatch.setattr(ordinals, "compared", lambda relation, limit: right(relation[0], limit))
    with pytest.raises(AssertionError, match="outside the reading"):
        for _, (schema, chance) in samples(random_schema, 20):
            assert_agreement(schema, chance)
