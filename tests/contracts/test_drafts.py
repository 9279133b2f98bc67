"""Where drafts, or their validators, disagree, the reading allows what any of them does."""

import json

import jsonschema
import pytest

from tests.contracts.support import DIGIT, checked, codes_of, holding, said

N = ["n : number range >=0 <=9 from c.n"]
INTEGER = {"type": "integer", "minimum": 0}
OPENAPI = {"openapi": "3.0.3"}
BESIDE = holding(n={"$ref": "#/definitions/any", "maximum": 9})
DEFINED = {"definitions": {"any": INTEGER}}


def draft(number):
    return {"$schema": f"http://json-schema.org/draft-0{number}/schema#"}


def against(schema):
    return checked({"c.json": json.dumps(schema)}, N)


def at_most_9_unless(test):
    return holding(n=INTEGER | {"anyOf": [{"maximum": 9}, {"not": test}]})


@pytest.mark.parametrize(
    ("schema", "n"),
    [
        (holding(n={"enum": [5, 10], "minimum": 10, "exclusiveMinimum": True}), 10),
        (draft(4) | holding(n=DIGIT | {"maximum": 10, "exclusiveMaximum": True}), None),
        (draft(4) | holding(n={"enum": [1, 10], "not": {"type": "integer", "minimum": 2}}), 10.0),
        (
            draft(4) | holding(n={"enum": [10], "not": {"minimum": 10, "exclusiveMinimum": 10}}),
            10,
        ),
        ({"allOf": [draft(7) | BESIDE]} | DEFINED, 10),
    ],
)
def test_the_verdict_is_the_validators(schema, n):
    if n is not None:
        assert jsonschema.validators.validator_for(schema)(schema).is_valid({"n": n})
    assert codes_of(against(schema)) == (["E122"] if n else [])


@pytest.mark.parametrize(
    ("schema", "named"),
    [
        (OPENAPI | at_most_9_unless({"const": 3}), "const (of another draft)"),
        (
            draft(7) | DEFINED | at_most_9_unless({"$ref": "#/definitions/any", "maximum": 9}),
            "maximum (beside $ref)",
        ),
        ({"asyncapi": "2.6.0"} | DEFINED | BESIDE, "Put the `$ref` in an `allOf`"),
        (
            OPENAPI
            | holding(n=INTEGER)
            | {"oneOf": [holding(n=INTEGER), holding(n={"minimum": 10})], "discriminator": {}},
            "only one branch of oneOf",
        ),
        (
            OPENAPI
            | {"type": "object", "required": ["n"]}
            | {"allOf": [{"properties": {"n": DIGIT | {"readOnly": True}}}]},
            "a message without `c.n`",
        ),
    ],
)
def test_what_only_some_validators_enforce_never_narrows(schema, named):
    (finding,) = against(schema).findings
    assert finding.code == "E122"
    assert named in said(finding)


def test_draft_3_is_not_taken_for_the_latest():
    (finding,) = against(draft(3) | DEFINED | BESIDE).findings
    assert "is not one that is known" in said(finding)
