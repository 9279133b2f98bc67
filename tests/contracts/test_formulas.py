"""Times, digits, steps, quoted enum values and constraints that are formulas, against contracts."""

import itertools
import json
import random
import re

import pytest

from rulec.check import check
from rulec.contracts import fixed_forms
from rulec.core.types import as_text
from rulec.evaluate import Evaluator, Refusal
from rulec.evaluate.wire import read_call
from rulec.report.wording import word
from tests.contracts.support import (
    ALWAYS,
    DIGIT,
    PROTO_HEAD,
    SHAPES,
    checked,
    codes_of,
    holding,
    is_admitted,
    reader,
    rule_text,
    said,
)

ZIP = "zip : digits[5] from c.zip"
AT = "at : time from c.at"
MINUTE = "^([01][0-9]|2[0-3]):[0-5][0-9]$"
A_AND_B = ["a : number range >=0 <=9 from c.a", "b : number range >=0 <=9 from c.b"]


def schema(**fields):
    return {"c.json": json.dumps(holding(**fields))}


def text(**keywords):
    return {"type": "string", **keywords}


def proto(body):
    return {"c.proto": f"{PROTO_HEAD}message M {{\n{body}\n}}\n"}


def cel(expression):
    return f'option (buf.validate.message).cel = {{id: "x", expression: "{expression}"}};\n'


def remarks_of(result):
    return " ".join(map(word, result.remarks))


def constrained(files, inputs, *constraints):
    return checked(files, inputs, "".join(f"constraint {it}\n" for it in constraints) + ALWAYS)


@pytest.mark.parametrize(
    ("line", "field"),
    [(ZIP, text(pattern="^[0-9]{5}$")), (AT, text(pattern=MINUTE)), (AT, text(format="hh:mm"))],
)
def test_a_fitting_pattern_or_an_own_format_is_trusted_and_said_to_be(line, field):
    result = checked(schema(zip=field, at=field), [line])
    assert codes_of(result) == []
    assert "only text that it takes" in remarks_of(result)


@pytest.mark.parametrize(
    ("line", "field"),
    [
        (ZIP, text()),
        (ZIP, text(pattern="^[0-9]{4,5}$")),
        (ZIP, text(pattern="[0-9]{5}")),
        (ZIP, text(minLength=5, maxLength=5)),
        (ZIP, text(enum=["01234", "2024-01-01"])),
        ("zip : digits[5] range >=01000 <=87999 from c.zip", text(pattern="^[0-9]{5}$")),
        (AT, text(pattern="^[0-9]{2}:[0-9]{2}$")),
        ("at : time range >=06:30 <=22:00 from c.at", text(pattern=MINUTE)),
    ],
)
def test_a_lax_string_is_shown_by_a_request_and_its_fix_helps(line, field):
    name = line.split()[0]
    result = checked(schema(**{name: field}), [line])
    (finding,) = result.findings
    assert finding.code == "E122"
    fixed = text() | json.loads(f"{{{finding.fix.text}}}")
    narrowed = checked(schema(**{name: fixed}), [line])
    assert codes_of(narrowed) == []
    assert not is_admitted(narrowed.rule, finding.witness.request)


def test_listed_digits_are_checked_and_reach_rows():
    table = "table t\n| zip | -> ok |\n| <50000 | true |\n| >=50000 | false |"
    result = checked(schema(zip=text(enum=["01234", "04000"])), [ZIP], table)
    assert codes_of(result) == ["W123"]
    assert "not checked" not in remarks_of(result)
    assert codes_of(checked(schema(zip=text(pattern="^[0-9]{5}$")), [ZIP], table)) == []


@pytest.mark.parametrize("field", [text(format="time"), DIGIT])
def test_a_time_with_seconds_or_a_number_does_not_suit(field):
    assert codes_of(checked(schema(at=field), [AT])) == ["E120"]


@pytest.mark.process
def test_a_proto_string_needs_a_pattern():
    (finding,) = checked(proto("string zip = 1;"), [ZIP]).findings
    assert finding.code == "E122"
    assert codes_of(checked(proto(f"string zip = 1 {finding.fix.text};"), [ZIP])) == []


@pytest.mark.parametrize("type_", ["time", "digits[1]", "digits[3]"])
def test_a_suggested_pattern_takes_just_the_range(type_):
    rng, width = random.Random(type_), int(type_[-2]) if "[" in type_ else 0
    whole = checked(schema(x=text(format="own")), [f"x : {type_} from c.x"]).rule.inputs[0]
    numbers = range(10**width if width else 24 * 60)
    texts = ["".join(each) for each in itertools.product("0123456789", repeat=width or 4)]
    texts = texts if width else [f"{each[:2]}:{each[2:]}" for each in texts]
    for _ in range(20):
        low, high = sorted(rng.choices(numbers, k=2))
        given = type(whole)(whole.name, whole.type, type(whole.range)(low, high))
        matched = list(filter(re.compile(fixed_forms.pattern(given)).search, texts))
        assert matched == [as_text(n, whole.type) for n in range(low, high + 1)]


def test_a_stepped_input_receives_a_count_of_steps():
    line = "w : mass[kg, step 0.1] range >=0kg <={}kg from c.w"
    assert codes_of(checked(schema(w=DIGIT), [line.format("0.9")])) == []
    assert codes_of(checked(schema(w=DIGIT), [line.format("0.8")])) == ["E122"]


@pytest.mark.parametrize(
    ("listed", "codes"), [(["B+", "1st", "B"], []), (["B+", "B"], ["E032"]), (["B-"], ["E032"])]
)
def test_quoted_enum_values_are_imported_as_their_text(listed, codes):
    rule = f"""rule demo
shape c = jsonschema "c.json" "#"
import jsonschema "c.json" "#/properties/g" -> grade
enum grade = "B+" default | "1st" default | B default
inputs
  g : grade contract_only from c.g
outputs
  ok : bool
{ALWAYS}
"""
    result = check(rule.encode(), reader(schema(g=text(enum=listed))))
    assert codes_of(result)[:1] == codes
    assert "B_plus" not in " ".join(map(said, result.findings))


@pytest.mark.process
def test_a_constraint_is_proved_from_cel():
    fields = "".join(
        f"int32 {name} = {at} [(buf.validate.field).int32 = {{gte: 0, lte: 9}}];\n"
        for at, name in enumerate("ab", 1)
    )
    files = proto(cel("this.a + this.b <= 12") + fields)
    assert codes_of(constrained(files, A_AND_B, "a + b <= 12")) == []
    (finding,) = constrained(files, A_AND_B, "a + b < 12").findings
    assert finding.code == "E123"
    assert sum(finding.witness.request.values()) == 12
    assert "a + b < 12 must hold" in said(finding)


CONSTRAINTS = [
    "a + b <= 18", "a + b <= 17", "a = b", "a != 4", "a - b != 10", "max(a, b) * 2 <= 18",
    "min(a, b) < 9", "abs(a - b) <= 9", "abs(a - b) <= 8", "not (a > 8 and b > 9)", "a / 2 < 4.5",
    "(if on then a else 0) <= 9", "on or a < 9", "on = (a > 3) or a >= 0", "on = (a > 3)",
    "k = small or k = large", "k = small", "k != j", "k = j or k != j", "a * b <= 80",
    "a * b <= 81", "mod(a, 2) = 0", "mod(a, 2) < 2",
]  # fmt: skip


@pytest.mark.parametrize("constraint", CONSTRAINTS)
def test_the_verdict_on_a_constraint_agrees_with_every_message(constraint):
    size = text(enum=["small", "large"])
    files = schema(a=DIGIT, b=DIGIT, on={"type": "boolean"}, k=size, j=size)
    inputs = [*A_AND_B, "on : bool from c.on", "k : size from c.k", "j : size from c.j"]
    lax = constrained({"c.json": "{}"}, [line.split(" from ")[0] for line in inputs], constraint)
    assert lax.ok, list(map(said, lax.findings))
    evaluator = Evaluator(lax.rule)

    def is_answered(message):
        try:
            return bool(evaluator.run(read_call(lax.rule, message)))
        except Refusal:
            return False

    values = itertools.product(range(10), range(10), (True, False), *[size["enum"]] * 2)
    holds = all(is_answered(dict(zip(("a", "b", "on", "k", "j"), v, strict=True))) for v in values)
    findings = constrained(files, inputs, constraint).findings
    is_followed = not re.search(r"mod|a \* b", constraint)
    if not is_followed and [finding.code for finding in findings] == ["W202"]:
        return
    assert [finding.code for finding in findings] == ["E123"] * (not holds)
    assert holds or not is_answered(findings[0].witness.request)


@pytest.mark.process
@pytest.mark.parametrize("constraint", ["opens <= closes", "closes - opens >= 30min"])
def test_an_order_of_times_is_never_proved_for_want_of_numbers(constraint):
    inputs = ["opens : time from c.opens", "closes : time from c.closes"]
    files = schema(opens=text(pattern=MINUTE), closes=text(pattern=MINUTE))
    (finding,) = constrained(files, inputs, constraint).findings
    assert finding.code == "E123"
    listed = schema(opens=text(enum=["08:00", "09:00"]), closes=text(const="17:00"))
    assert codes_of(constrained(listed, inputs, constraint)) == []
    string = f'[(buf.validate.field).string.pattern = "{MINUTE}"]'
    fields = f"string opens = 1 {string};\nstring closes = 2 {string};"
    rule = rule_text(SHAPES["c.proto"], inputs, f"constraint {constraint}\n{ALWAYS}")
    ordered = check(rule.encode(), reader(proto(cel("this.opens < this.closes") + fields)))
    assert codes_of(ordered) == ["W202"]


def test_a_constraint_with_an_input_from_elsewhere_is_said_to_be_unchecked():
    inputs = [A_AND_B[0], "b : number range >=0 <=9"]
    result = constrained(schema(a=DIGIT), inputs, "a + b <= 12")
    assert codes_of(result) == []
    assert "not checked: that calls meet `a + b <= 12`" in remarks_of(result)


@pytest.mark.parametrize("cell", [">=a", ">=1 <a + 1"])
def test_a_filter_takes_no_formula(cell):
    files = schema(a=DIGIT, xs={"type": "array", "items": holding(n=DIGIT)})
    result = checked(files, [A_AND_B[0], f"some : bool from any c.xs where n {cell}"])
    assert codes_of(result) == ["E120"]


@pytest.mark.parametrize(
    ("policy", "cell"), [("sum", "1"), ("max", "1"), ("graduated a", "2"), ("unique", "a / 2")]
)
def test_an_unreached_row_is_named_once_and_as_written(policy, cell):
    rows = f"| <=20 | {cell} |\n| >20 <=50 | {cell} |\n| >50 | {cell} |\n"
    rest = f"table t\npolicy {policy}\n| a | -> n : number |\n{rows}define ok : bool = n > 0"
    result = checked(schema(a=DIGIT), ["a : number range >=0 <=99 from c.a"], rest)
    assert [(f.code, f.table, f.row) for f in result.findings] == [("W123", "t", n) for n in (2, 3)]


@pytest.mark.parametrize("mark", ["", "?"])
def test_the_range_of_an_ordered_enum_is_held_against_the_contract(mark):
    def codes(*values):
        line = f"level : risk{mark} range <high from c.level"
        source = rule_text(SHAPES["c.json"], [line]).replace(
            "inputs\n", "enum risk = low < mid < high\ninputs\n", 1
        )
        found = check(source.encode(), reader(schema(level=text(enum=list(values)))))
        return [code for code in codes_of(found) if code not in ("W111", "W121")]

    assert codes("low", "mid") == []
    assert codes("low", "high") == ["E123"]
