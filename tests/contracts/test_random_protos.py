"""Random messages with Protovalidate rules and CEL, against the `protovalidate` validator."""

import json
from collections import Counter
from functools import cache

import protovalidate
import pytest
from google.protobuf import json_format, message_factory

from rulec.contracts.proto import compiling
from tests.brute_force.agreement import samples
from tests.contracts.support import (
    PROTO_HEAD,
    checked,
    encoded_shape,
    is_admitted,
    is_inside,
    reader,
)

pytestmark = pytest.mark.process

INPUTS = [
    "a : number range >=0 <=4 from c.a",
    "b : number? range >=0 <=4 from c.b",
    "d : number range >=0 <=4 from c.inner.d",
    "s : size from c.s",
    "e : size from c.e",
    "k : number range >=0 <=2 from count c.xs",
]
NUMBERS = ["this.a", "this.b", "this.inner.d", "this.p", "size(this.xs)", "this.e", "1", "3"]
IGNORE = ["ignore: IGNORE_IF_ZERO_VALUE", "ignore: IGNORE_ALWAYS", "required: true"]


def number(chance):
    a, b, c = (chance.choice(NUMBERS) for _ in range(3))
    return chance.choice([a, a, f"{a} + {b}", f"2 * {a} - {c}", f"{a} * {b}", f"-({a})"])


def cel_test(chance, depth=2):
    if depth and chance.random() < 0.6:
        a, b, c = (cel_test(chance, depth - 1) for _ in range(3))
        return chance.choice(
            [f"({a} || {b})", f"({a} && {b})", f"!({a})", f"({a} ? {b} : {c})", f"({a}) == ({b})"]
        )
    return chance.choice(
        [
            *[f"{number(chance)} {chance.choice(['<', '<=', '==', '!=', '>'])} {number(chance)}"]
            * 4,
            f"has(this.{chance.choice(['a', 'b', 'inner', 'inner.d', 'xs', 'q', 's'])})",
            f"(this.flag ? this.a : 2) in [0, 2, {chance.choice(NUMBERS)}]",
            chance.choice(["this.s == 'small'", "this.s != this.q", "this.s in ['', 'large']"]),
            chance.choice(["this.flag", "this.s.startsWith('s')", "this.s < 'm'"]),
        ]
    )


def options(chance, usual, *others):
    chosen = [usual if chance.random() < 0.8 else chance.choice(others)]
    chosen += chance.sample(IGNORE, chance.choice([0] * 6 + [1, 1]))
    return f"[(buf.validate.field) = {{{', '.join(filter(None, dict.fromkeys(chosen)))}}}]"


def integer(chance, name):
    others = "gt: 3, lt: 1", "in: [1, 4, 7]", "gte: 1, not_in: [2]", "const: 2", "gt: 0, lte: 4"
    cel = "cel: {id: \"f\", expression: \"this >= 0 && this < 5 ? '' : 'bad'\"}"
    return options(
        chance, f"{name}: {{gte: 0, lte: 4}}", cel, *(f"{name}: {{{o}}}" for o in others)
    )


def random_proto(chance):
    rules = [
        f'cel: {{id: "r{n}", expression: "{cel_test(chance)}"}}'
        for n in range(chance.randint(0, 2))
    ]
    if chance.random() < 0.25:
        required = json.dumps(chance.random() < 0.5)
        rules.append(f'oneof: {{fields: ["a", "flag", "b"], required: {required}}}')
    words = options(chance, 'string: {in: ["small", "large"]}', "string: {min_len: 1}")
    sizes = options(chance, "enum: {defined_only: true, not_in: [0]}", "enum: {defined_only: true}")
    text = f"""{PROTO_HEAD}
enum Size {{ SIZE_UNSPECIFIED = 0; SIZE_SMALL = 1; SIZE_LARGE = 2; }}
message Inner {{ int32 d = 1 {integer(chance, "int32")}; }}
message M {{
  option (buf.validate.message) = {{{", ".join(rules)}}};
  int64 a = 1 {integer(chance, "int64")};
  optional sint32 b = 2 {integer(chance, "sint32")};
  Inner inner = 3 {options(chance, "", "required: true")};
  string s = 4 {words};
  Size e = 5 {sizes};
  repeated bool xs = 6 {options(chance, "repeated: {max_items: 2}", "repeated: {min_items: 1}")};
  bool flag = 7;
  oneof choice {{
    option (buf.validate.oneof).required = {json.dumps(chance.random() < 0.3)};
    int32 p = 8;
    string q = 9;
  }}
}}"""
    return text, chance


def random_message(chance):
    def small():
        return chance.choice([0, 0, 1, 2, 3, 4, 4, 5, -1, 7])

    fields = {
        "a": small(),
        "b": small(),
        "inner": {"d": small()},
        "s": chance.choice(["small", "large"] * 3 + ["", "other"]),
        "e": chance.choice([1, 2] * 3 + [0, 9]),
        "xs": [True] * chance.randint(0, 3),
        "flag": chance.random() < 0.5,
        **chance.choice([{"p": small()}, {"q": chance.choice(["", "small", "x"])}]),
    }
    return {name: value for name, value in fields.items() if chance.random() < 0.9}


def is_valid(validator, message):
    try:
        return not validator.collect_violations(message)
    except protovalidate.EvaluationError:
        return False


def assert_agreement(text, chance):
    files = {"c.proto": text}
    result, (rule, held) = checked(files, INPUTS), encoded_shape(files, INPUTS)
    descriptor = compiling.ProtoFile("c.proto", reader(files)).pool.FindMessageTypeByName("shop.M")
    make, validator = message_factory.GetMessageClass(descriptor), protovalidate.Validator()
    defaults = {"a": 0, "s": "", "e": 0, "xs": [], "flag": False}
    valid = 0
    for message in (random_message(chance) for _ in range(400)):
        if is_valid(validator, parsed := json_format.ParseDict(message, make())) and valid < 25:
            valid += 1
            assert is_inside(held, defaults | message), (message, "is outside the reading")
            assert not result.ok or is_admitted(rule, json_format.MessageToDict(parsed)), message
    for request in (f.witness.request for f in result.findings if f.witness.request is not None):
        assert is_valid(validator, json_format.ParseDict(request, make())), request
        assert not is_admitted(rule, request), request
    shown = [f.witness.request is not None for f in result.findings if f.code == "E122"]
    assert all(shown) or held.reading.unread, "all was read, and yet no request was found"
    return ["fits"] * (result.ok and valid > 0) + [f"shown {truth}" for truth in shown]


@pytest.fixture(autouse=True)
def compile_each_text_once(monkeypatch):
    once = cache(lambda items, compiled=compiling._compiled: compiled(dict(items)))
    monkeypatch.setattr(compiling, "_compiled", lambda sources: once(tuple(sources.items())))


def test_whatever_the_validator_accepts_is_inside_the_reading():
    seen = Counter()
    for seed, (text, chance) in samples(random_proto, 30):
        try:
            seen.update(assert_agreement(text, chance))
        except Exception as failure:
            failure.add_note(f"seed {seed}: {text}")
            raise
    assert seen["fits"] > 0
    assert seen["shown True"] > seen["shown False"]


def test_a_reading_that_forgets_ignore_is_noticed(monkeypatch):
    right = compiling.ProtoFile.rules

    def without_ignore(*arguments, **named):
        return {k: rule for k, rule in right(*arguments, **named).items() if k != "ignore"}

    monkeypatch.setattr(compiling.ProtoFile, "rules", without_ignore)
    with pytest.raises(AssertionError, match="outside the reading"):
        for _, (text, chance) in samples(random_proto, 30):
            assert_agreement(text, chance)
