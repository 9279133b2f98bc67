"""JSON Schema and OpenAPI: dialects, YAML, paths, findings with their requests, and their fixes."""

import json

import jsonschema
import pytest

from rulec.check import check
from rulec.contracts import requests
from rulec.report.wording import word
from tests.contracts.support import ALWAYS, DIGIT, checked, codes_of, holding, reader, said

N = ["n : number range >=0 <=9 from c.n"]
DRAFT_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}


def against(schema, inputs=N, rest=""):
    return checked({"c.json": json.dumps(schema)}, inputs, rest)


LINES = {"type": "array", "items": holding(cold={"type": "boolean"}, grams=DIGIT)}
KINDS = {"type": "array", "items": holding(kind={"enum": ["dry", "frozen"]})}
DATE = {"type": "string", "format": "date"}
SHORT = {"$defs": {"any": {"type": "integer", "minimum": 0}}}


@pytest.mark.parametrize(
    ("schema", "inputs", "expected"),
    [
        (holding(n=DIGIT), N, []),
        (holding(n=DIGIT | {"maximum": 9.5}), N, []),
        (holding(n=DIGIT | {"maximum": 1e308}), N, ["E122"]),
        (holding(n=DIGIT | {"type": ["integer", "null"]}), N, ["E122"]),
        (
            holding(n=DIGIT | {"type": ["integer", "null"]}),
            ["n : number? range >=0 <=9 from c.n"],
            [],
        ),
        (holding(n=DIGIT | {"type": "number"}), N, ["E120"]),
        (holding(n={"minimum": 0, "maximum": 9}), N, ["E122"]),  # nothing says that it is a number
        (holding(n={"$ref": "#/$defs/any", "maximum": 9}) | SHORT, N, []),
        (holding(n={"$ref": "#/$defs/any", "maximum": 9}) | SHORT | DRAFT_7, N, ["E122"]),
        (holding(n={"$ref": "other.json#/n"}), N, ["E122"]),
        (holding(n=DIGIT, next={"$ref": "#"}) | {"required": ["n"]}, N, []),
        (
            holding(n=DIGIT, next={"$ref": "#"}) | {"required": ["n"]},
            ["n : number from c.next.next.n"],
            ["E122"],
        ),
        (holding(n=DIGIT) | {"allOf": [{"$ref": "#"}]}, N, []),
        (holding(n=DIGIT) | {"not": {"required": ["n"]}}, N, ["E013"]),
        (holding(n=DIGIT), ["n : number from d.n"], ["W122", "E121"]),
        (holding(n=DIGIT), ["n : number from c.n.m"], ["E121"]),
        (holding(n=DIGIT), ["n : number from c"], ["E120"]),
        (holding(s={"enum": ["small"]}), ["s : size from c.s"], []),
        (holding(s={"enum": ["small", "Large"]}), ["s : size from c.s"], ["E122"]),
        (holding(s={"type": "string"}), ["s : string from c.s", "d : date from c.s"], []),
        (holding(s={"enum": ["soon"]}), ["d : date from c.s"], ["E122"]),
        (holding(s={"enum": [""]}), ["d : date from c.s"], ["E122"]),
        (holding(s={"anyOf": [DATE, {"const": "soon"}]}), ["d : date from c.s"], ["E122"]),
        (holding(s=DATE | {"format": "date-time"}), ["d : date from c.s"], ["E120"]),
        # One field's words are no reason to doubt another field's dates.
        (holding(s={"enum": ["small"]}, d=DATE), ["s : size from c.s", "d : date from c.d"], []),
        (holding(xs=KINDS), ['b : bool from any c.xs where kind = "frozen"'], []),
        (holding(xs=KINDS), ['b : bool from any c.xs where kind = "frozn"'], ["E120"]),
        (holding(n=DIGIT) | {"allOf": [{"properties": 3, "additionalProperties": {}}]}, N, []),
        (holding(n=DIGIT | {"$id": "http://["}), N, []),
        (holding(xs=LINES), ["b : bool from all c.xs where grams >3"], []),
        (holding(xs=LINES), ["b : bool from all c.xs where grams >3g"], ["E120"]),
        (holding(xs=LINES), ['b : bool from any c.xs where cold = "yes"'], ["E120"]),
        (holding(xs=LINES), ["b : bool from any c.xs where warm = true"], ["E121"]),
        (holding(xs=LINES), ["b : bool from c.xs.cold"], ["E121"]),
        (holding(n=DIGIT), ["k : number from count c.n"], ["E120"]),
        (holding(n=DIGIT | {"minimum": "0", "enum": 3, "$ref": 5}), N, ["E122"]),
    ],
)
def test_verdicts(schema, inputs, expected):
    assert codes_of(against(schema, inputs)) == expected


def test_a_request_is_whole_and_passes_the_validator():
    address = holding(
        mail={"type": "string", "format": "email"},
        code={"type": "string", "pattern": "^[0-9]{3}$", "examples": ["123"]},
        share={"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
    )
    schema = holding(to=address, xs=LINES | {"minItems": 1, "maxItems": 4})
    (finding,) = against(
        schema, ["k : number range >=0 <=3 from count c.xs where cold = true"]
    ).findings
    request = finding.witness.request
    jsonschema.validate(request, schema, format_checker=jsonschema.FormatChecker())
    assert [line["cold"] for line in request["xs"]] == [True] * 4
    assert finding.witness.inputs == {"k": 4}


def test_what_is_not_read_is_named_and_no_request_is_made_up():
    (finding,) = against(holding(n=DIGIT | {"maximum": 11, "multipleOf": 3})).findings
    assert finding.witness.request is None
    assert "multipleOf at $/n" in said(finding)
    (remark,) = against(holding(n=DIGIT | {"multipleOf": 3})).remarks
    assert word(remark) == "c.json: taken as always true: multipleOf at $/n"


@pytest.mark.parametrize(
    ("field", "declared"),
    [
        ({"type": "integer"}, "number range >=1 <=5 from c.n"),
        ({}, "rate[step 1%] from c.n"),
        ({}, "bool from c.n"),
        ({"type": "string"}, "size from c.n"),
        ({"type": "array"}, "number range >=1 <=5 from count c.n"),
        ({}, "bool from any c.n where m = 1"),
    ],
)
def test_pasting_the_fixes_makes_the_contract_fit(field, declared):
    field = field | {"items": holding(m=DIGIT)}
    schema = {"type": "object", "properties": {"n": field}}
    for _ in range(3):
        for finding in (result := against(schema, [f"n : {declared}"])).findings:
            keywords = json.loads(f"{{{finding.fix.text}}}")
            (schema if "required" in keywords else field).update(keywords)
    assert codes_of(result) == []
    assert "required" in schema


def test_a_constraint_needs_a_contract_that_keeps_it():
    inputs = [*N, "m : number range >=0 <=99 from c.m"]
    rest = "constraint n <= m\nclause any -> ok\nwhen always\nthen true"
    (finding,) = against(holding(n=DIGIT, m=DIGIT), inputs, rest).findings
    assert (finding.code, finding.fix.kind) == ("E123", "none")
    assert finding.witness.request["n"] > finding.witness.request["m"]
    assert against(holding(n=DIGIT, m=DIGIT | {"minimum": 9}), inputs, rest).ok


OPENAPI = """\
openapi: 3.0.3
paths: {/orders: {post: {responses: {200: {description: done}}}}}
components:
  schemas:
    Digit: &digit {type: integer, minimum: 0, maximum: 010, exclusiveMaximum: true}
    Order:
      type: object
      required: [n, country]
      properties:
        n: {<<: *digit, description: 2030-01-01}
        country: {type: string, enum: [NO, SE]}
"""


def against_openapi(text, name="api.yaml"):
    inputs = [*N, "country : land from c.country"]
    rest = "enum land = NO default | SE default\nclause any -> ok\nwhen always\nthen true"
    return checked({name: text}, inputs, rest, f'jsonschema "{name}" "components/schemas/Order"')


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("", "", []),
        ("\n", "\r\n", []),
        ("openapi", "\ufeffopenapi", []),
        ("true}", "false}", ["E122"]),
        ("description: 2030", "nullable: true, description: 2030", ["E122"]),
        ("description: 2030", "readOnly: true, description: 2030", ["E122"]),
        ("enum: [NO, SE]", "const: NO", ["E122"]),  # not a keyword of OpenAPI 3.0
        ("type: object", "type: object\n      type: array", ["E013"]),
        ("Order:", "Orders:", ["E013"]),
        ("[NO, SE]", "[NO, SE", ["E013"]),
        ("[NO, SE]", "[" * 100_000, ["E013"]),
        ("[NO, SE]", "&self [*self]", ["E013"]),
        ("[NO, SE]", "!!set {NO, SE}", ["E013"]),
        ("[NO, SE]", "[!!str NO, 'SE']", []),
        ("[NO, SE]", "[NO, SE], example: !!bool perhaps", []),
        ("*digit", "{type: integer, type: string}", ["E013"]),
        ("*digit", "[*digit, {maximum: 99}]", []),
        ("*digit", "[{maximum: 99}, *digit]", ["E122"]),
        ("010", "1e1", []),
        ("010", "1e3", ["E122"]),
        ("description: 2030", "nullable: yes, description: 2030", ["E122"]),
        ("openapi", "---\nopenapi", []),
        ("components", "---\ncomponents", ["E013"]),
        ("[NO, SE]", "!!python/name:os.system", ["E013"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_openapi_in_yaml(old, new, expected):
    assert codes_of(against_openapi(OPENAPI.replace(old, new))) == expected


def test_a_null_request_for_a_nullable_field_is_shown():
    (finding,) = against_openapi(
        OPENAPI.replace("description: 2030", "nullable: true, x: 2030")
    ).findings
    assert finding.witness.request["n"] is None


def test_a_padded_bound_may_be_octal():
    text = (
        "{type: object, required: [n], properties: {n: {type: integer, minimum: 010, maximum: 20}}}"
    )

    def verdict(least):
        inputs = [f"n : number range >={least} <=20 from c.n"]
        return codes_of(checked({"c.yml": text}, inputs, shape='jsonschema "c.yml" "#"'))

    assert (verdict(10), verdict(8)) == (["E122"], [])


def test_a_fault_in_yaml_is_placed():
    (finding,) = against_openapi(OPENAPI.replace("    Order:", "    Digit:")).findings
    assert "line 6, column 5: the key 'Digit' is repeated" in said(finding)


def test_merges_of_merges_do_not_multiply():
    levels = "".join(f"a{n + 1}: &a{n + 1} {{<<: [{f'*a{n},' * 9}]}}\n" for n in range(30))
    assert against_openapi(f"a0: &a0 {{x: 1}}\n{levels}{OPENAPI}").ok


def test_yaml_past_its_size_is_refused_before_it_is_parsed():
    largest = OPENAPI.ljust(4_000_000, "\n")
    assert against_openapi(largest).ok
    (finding,) = against_openapi(largest + "]").findings
    assert said(finding).startswith("it is over 4000000 bytes of YAML")


def test_an_alias_bomb_is_refused():
    levels = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))
    (finding,) = against_openapi(f"a0: &a0 [x]\n{levels}{OPENAPI}").findings
    assert "more than 2000000 values" in said(finding)


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\xff\x00",
        b"[" * 100_000,
        b'{"a": NaN}',
        b'{"a": 1, "a": 2}',
        b"3",
        b'{"$schema": "x"}',
    ],
    ids=lambda content: repr(content[:12]),
)
def test_a_file_that_is_no_schema_is_named(content):
    assert codes_of(checked({"c.json": content}, N)) == ["E013"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_as_editors_save_it(encoding):
    assert checked({"c.json": json.dumps(holding(n=DIGIT)).encode(encoding)}, N).ok


def test_many_optional_fields_and_branches_do_not_multiply():
    fields = {f"f{n}": {"type": "integer", "minimum": n} for n in range(40)}
    branches = [holding(kind={"const": f"k{n}"}, n=DIGIT) for n in range(10)]
    schema = {"oneOf": [b | {"properties": b["properties"] | fields} for b in branches]}
    assert codes_of(against(schema)) == []


@pytest.mark.parametrize(
    ("last", "expected"), [("2030-12-31", []), ("2031-01-01", ["E122"])], ids=["in", "out"]
)
def test_listed_dates_are_held_to_the_range(last, expected):
    schema = holding(d={"enum": ["2030-01-01", last]})
    result = against(schema, ["d : date range >=2030-01-01 <=2030-12-31 from c.d"])
    assert (codes_of(result), result.remarks) == (expected, ())
    assert [f.witness.request for f in result.findings] == [{"d": last}] * len(expected)


def test_other_dates_are_said_to_be_unchecked():
    result = against(holding(d=DATE), ["d : date range >=2030-01-01 <=2030-12-31 from c.d"])
    assert word(result.remarks[-1]).startswith("not checked: that the contract sends d only dates")


@pytest.mark.parametrize(
    "other",
    [
        {"type": "string", "pattern": r"^[A-Z]{2}\d{3,}(-[^a-z\W]+|x)?$"},
        {"type": "string", "pattern": "^(ab|c)[ぁ-ん]+$", "minLength": 6},
        {"type": "string", "pattern": "^([a-z]+)+@$", "minLength": 40},
        {"type": "integer", "minimum": 1, "multipleOf": 25},
        LINES | {"minItems": 3, "uniqueItems": True},
    ],
)
def test_a_request_fills_in_the_other_fields(other):
    schema = holding(n=DIGIT | {"maximum": 10}, other=other)
    (finding,) = against(schema).findings
    jsonschema.validate(finding.witness.request, schema)


ITSELF = {"$ref": "#"}


@pytest.mark.parametrize(
    "fields",
    [
        {"a": ITSELF},
        {"a": ITSELF, "b": ITSELF},
        dict.fromkeys("abcdefgh", ITSELF),
        {"a": {"type": "array", "minItems": 1, "items": ITSELF}},
    ],
)
def test_a_schema_that_requires_itself_is_given_up_in_a_few_readings(fields, monkeypatch):
    readings, read = [], requests.EncodedShape
    monkeypatch.setattr(requests, "EncodedShape", lambda *how: readings.append(how) or read(*how))
    (finding,) = against(holding(n={"type": "integer"}, **fields)).findings
    assert (finding.code, finding.witness.request) == ("E122", None)
    assert len(readings) <= 12


def test_a_schema_that_may_hold_itself_has_a_request():
    schema = holding(n={"type": "integer"}, a={"anyOf": [ITSELF, {"type": "null"}]})
    jsonschema.validate(against(schema).findings[0].witness.request, schema)


def test_a_pattern_that_backtracks_does_not_hold_up_the_check():
    other = {"type": "string", "pattern": "^(a+)+$", "example": "a" * 60 + "!"}
    assert codes_of(against(holding(n=DIGIT | {"maximum": 10}, other=other))) == ["E122"]


@pytest.mark.parametrize(
    ("schema", "label"),
    [
        ({"type": "object", "properties": {"to": holding(n=DIGIT)}}, "a message without `c.to`"),
        (holding(to=holding(n=DIGIT) | {"type": ["object", "null"]}), "a `c.to` that is no object"),
    ],
)
def test_the_step_at_fault_is_named(schema, label):
    (finding,) = against(schema, ["n : number range >=0 <=9 from c.to.n"]).findings
    assert label in said(finding)
    assert "Make the input optional" in said(finding)


def test_the_fix_keeps_the_contracts_spelling_of_an_enum():
    rest = f"enum tier = 並(basic) default | 金(gold) default\n{ALWAYS}"
    schema = holding(t={"enum": ["basic", "gold", "staff"]})
    (finding,) = against(schema, ["t : tier from c.t"], rest).findings
    assert finding.fix.text == '"enum": ["basic", "gold"]'


@pytest.mark.parametrize(
    ("other", "expected"), [({"type": "null"}, []), ({"type": "string"}, ["E013"])]
)
def test_an_enum_in_one_branch_is_not_the_whole_set(other, expected):
    head = 'rule demo\nimport jsonschema "c.json" "#" -> e\nenum e = a default\n'
    text = f"{head}outputs\n  ok : bool\n{ALWAYS}"
    files = {"c.json": json.dumps({"anyOf": [{"enum": ["a"]}, other]})}
    assert codes_of(check(text.encode(), reader(files))) == expected


def test_a_quoted_bound_is_named_as_malformed():
    (finding,) = against(holding(n=DIGIT | {"maximum": "9"})).findings
    assert "maximum (malformed) at $/n" in said(finding)
