"""`$ref` to other files, to what cannot be followed, and to excess."""

import json

import pytest

from rulec.check import check
from rulec.report.wording import word
from tests.contracts.support import DIGIT, checked, codes_of, holding, reader, rule_text, said

N = ["n : number range >=0 <=9 from c.n"]


def against(documents, inputs=N):
    files = {
        name: text if isinstance(text, str) else json.dumps(text)
        for name, text in documents.items()
    }
    return checked(files, inputs, shape=f'jsonschema "{next(iter(files))}" "#"')


def test_files_are_followed_from_the_file_that_names_them_and_are_digested():
    documents = {
        "../api/c.json": holding(to={"$ref": "parts/to%20whom.yaml"}, other={"$ref": "other.json"}),
        "../api/parts/to whom.yaml": holding(n={"$ref": "../../numbers.json#/digit"}),
        "../numbers.json": {"digit": {"$ref": "#/small"}, "small": DIGIT},
        "../api/other.json": {"type": "boolean"},
    }
    inputs = ["n : number range >=0 <=9 from c.to.n"]
    (contract,) = against(documents, inputs).evidence.contracts
    assert list(contract["imports"]) == ["../api/parts/to whom.yaml", "../numbers.json"]
    documents["../numbers.json"]["small"] = DIGIT | {"maximum": 10}
    (finding,) = against(documents, inputs).findings
    assert finding.witness.request == {"to": {"n": 10}, "other": False}


def test_files_may_refer_to_each_other():
    documents = {
        "c.json": holding(n=DIGIT) | {"allOf": [{"$ref": "d.json"}]},
        "d.json": {"allOf": [{"$ref": "c.json"}, {"$ref": "d.json"}]},
    }
    assert against(documents).ok


def test_a_file_keeps_its_own_draft():
    other = {"n": {"$ref": "#/any", "maximum": 9}, "any": {"type": "integer", "minimum": 0}}
    documents = {"c.json": holding(n={"$ref": "d.json#/n"}), "d.json": other}
    assert against(documents).ok
    other["$schema"] = "http://json-schema.org/draft-07/schema#"
    assert codes_of(against(documents)) == ["E122"]


@pytest.mark.parametrize(
    ("own", "expected"), [("https://example.com/s/d.json", []), ("urn:other", ["E122"])]
)
def test_under_an_id_a_neighbour_must_bear_the_address(own, expected):
    root = holding(n={"$ref": "d.json"}) | {"$id": "https://example.com/s/c.json"}
    assert codes_of(against({"c.json": root, "d.json": DIGIT | {"$id": own}})) == expected


@pytest.mark.parametrize(
    ("reference", "why"),
    [
        ("https://example.invalid/d.json", "nothing is fetched"),
        ("/d.json", "only relative paths"),
        ("file:///d.json", "only relative paths"),
        ("gone.json", "gone.json cannot be read: No such file"),
        ("broken.json", "it does not parse"),
        ("#/$defs/gone", "there is no schema there"),
        ("#/type", "there is no schema there"),
    ],
)
def test_a_reference_that_is_not_followed_is_named(reference, why):
    others = {"d.json": DIGIT, "/d.json": DIGIT, "broken.json": "{"}
    documents = {"c.json": holding(n={"$ref": reference})} | others
    for inputs, code in (N, "E122"), ([N[0] + ".m"], "E121"):
        (finding,) = against(documents, inputs).findings
        assert finding.code == code
        assert f"`$ref: {reference}` was not followed" in said(finding)
        assert why in said(finding)
    fitting = against(documents | {"c.json": holding(n=DIGIT | {"$ref": reference})})
    assert fitting.ok
    assert why in word(fitting.remarks[-1])


@pytest.mark.parametrize("inputs", [N, [N[0] + ".m"]])
def test_a_long_chain_of_references_is_refused(inputs):
    chain = {f"a{n}": {"$ref": f"#/a{n + 1}"} for n in range(3000)}
    (finding,) = against({"c.json": holding(n={"$ref": "#/a0"}) | chain}, inputs).findings
    assert said(finding) == "its references nest too deeply"


def test_references_that_double_at_each_step_do_not_hold_up_the_validator():
    chain = {f"a{n}": {"allOf": [{"$ref": f"#/a{n + 1}"}] * 2} for n in range(40)}
    root = holding(n={"$ref": "#/a0"}) | chain | {"a40": DIGIT | {"maximum": 10}}
    root["$schema"] = "https://json-schema.org/draft/2020-12/schema"
    text = rule_text('jsonschema "c.json" "#"', N)
    assert codes_of(check(text.encode(), reader({"c.json": json.dumps(root)}))) == ["E122"]


def test_a_request_ends_a_recursive_type_with_null():
    tree = holding(**{side: {"anyOf": [{"$ref": "#/tree"}, {"type": "null"}]} for side in "abc"})
    root = holding(n=DIGIT | {"maximum": 10}, t={"$ref": "#/tree"}) | {"tree": tree}
    (finding,) = against({"c.json": root}).findings
    assert finding.witness.request == {"n": 10, "t": {"a": None, "b": None, "c": None}}
