"""The Java target as its callers meet it. test_routes.py compares its answers."""

import json

import pytest

from rulec.check import read_rule
from rulec.core.tables import RowId, Verdicts
from rulec.run import ROUTES
from rulec.targets.java import limits, parts
from tests.targets.callers import (
    BOX_FEE,
    BOX_FEE_ENDING,
    BOX_FEE_RECORD,
    generated,
    printed,
    renamed,
)
from tests.targets.harness import (
    COMPOSED,
    assert_agrees,
    case_text,
    generate,
    prepare,
    prepared_case,
    prepared_composed,
    run_files,
)
from tests.targets.services import assert_answers, long_enum, wide_rule

pytestmark = pytest.mark.toolchain

AWKWARD = ["string", "list", "system", "reader", "fired", "box_size", "wait", "to_string", "main"]
AWKWARD += ["call", "new_call", "decide", "local_time", "big_decimal", "percent", "evaluate"]

CALLER = """public class Caller {
    static void refused(Runnable call) {
        try {
            call.run();
        } catch (IllegalArgumentException error) {
            System.out.println(error.getMessage());
        }
    }

    public static void main(String[] args) {
        BoxFee.BoxSize big = BoxFee.BoxSize.from("big");
        BoxFee.Traced traced = BoxFee.boxFeeTraced(big, 900);
        String line = BoxFee.boxFeeRecord(big, 900, traced.value(), traced.trace(), "order:7");
        System.out.println(line.replace(BoxFee.RULE_DIGEST, ""));
        System.out.println(BoxFee.boxFee(BoxFee.BoxSize.BIG, 900));
        refused(() -> BoxFee.boxFee(big, 30_001));
        refused(() -> BoxFee.boxFee(null, 900));
        refused(() -> BoxFee.BoxSize.from("BIG"));
        refused(() -> HostileText.hostileText(null, HostileText.Mark.PLAIN));
        refused(() -> Tallies.tallies(true, java.util.Collections.singletonList(null)));
        System.out.println(Order.INITIAL + " " + Order.FINAL + " " + Order.isFinal(Order.INITIAL));
        try {
            BoxFee.newCall().size(big).weight(null);
        } catch (BoxFee.RuleInputError error) {
            BoxFee.Fired first = traced.trace().get(0);
            System.out.println(error.what() + " " + first);
        }
        System.out.println(String_.string(String_.BoxSize.SMALL, 1));
        System.out.println(BoxSize.boxSize(BoxSize.BoxSize_.BIG, 1));
    }
}
"""


def test_many_rules_in_one_program(session):
    others = map(case_text, ["hostile_text", "machine", "tallies"])
    files = generated("java", BOX_FEE, *others, *map(renamed, AWKWARD), runners=True)
    files["Caller.java"] = CALLER.encode()
    strict = ["--release", "17", "-encoding", "UTF-8", "-Xlint:all", "-Werror"]
    javac = ["javac", "-J-XX:TieredStopAtLevel=1", *strict, *files]
    assert printed(session, "java", files, javac, ["java", "-cp", ".", "Caller"]) == [
        BOX_FEE_RECORD[:-1] + BOX_FEE_ENDING,
        "500",
        "weight must be an integer from 1 to 30000: 30001",
        "size must be a value of box_size",
        "not a value of box_size: BIG",
        "text must be a string",
        "lines must be a list of objects",
        "NEW [DONE, CANCELLED] false",
        "weight must be an integer from 1 to 30000 Fired[table=base, row=2, label=heavy]",
        "300",
        "400",
    ]


def tables_of_sets(tables, rows, members):
    """Every row lists numbers of its own, and each number is a constant of the class."""
    lines = ["rule sets", "inputs", "  n : number range >=0 <=9999999", "outputs"]
    lines += [f"  fee{table} : number round down(1)" for table in range(tables)]
    numbers = iter(range(100_000, 10_000_000, 2))
    for table in range(tables):
        lines += [f"table t{table}", "policy first", f"| n | -> fee{table} |"]
        for row in range(rows):
            lines.append(f"| {', '.join(str(next(numbers)) for _ in range(members))} | {row} |")
        lines.append("| - | n |")
    return "\n".join(lines), [{"n": n} for n in range(100_000, next(numbers), 2 * members + 1)]


@pytest.mark.parametrize(
    "shape",
    [(30, 60, 2), (1, 1000, 35)],
    ids=["too_many_tables_for_a_method", "too_many_constants_for_a_class"],
)
def test_a_rule_that_overfills_a_class_file_is_spread_out(session, shape):
    text, calls = tables_of_sets(*shape)
    # A table that ends in a catch-all needs no proof, which would be most of this test's time.
    prepared = prepare(read_rule(text.encode(), None).rule, Verdicts(), {}, calls[::9])
    assert_agrees(session, ROUTES["java"], prepared)


def long_lists():
    numbers = ", ".join(str(n) for n in range(-30_000, 30_000, 3))
    prefixes = ", ".join(f'"{n},;😀"' for n in range(9000))
    words = [f"w{n}" for n in range(2500)]
    text = f"""rule set
enum list = {" | ".join(words)}
inputs
  n : number? range >=-99999 <=99999
  code : string
  word : list
outputs
  text : string
table t
policy first
| n | code | word | -> text |
| {numbers} | starts_with {prefixes} | - | "{"😀é" * 20_000}" |
| not: {numbers} | - | {", ".join(words[::2])} | "even" |
| - | - | - | "other" |
"""
    return text, [{"n": n, "code": "8999,;😀!", "word": "w2498"} for n in (-3, 1, 29_997, None)]


def many_values():
    lines = ["rule many", "inputs", "  v0 : number range >=0 <=9", "outputs"]
    lines.append("  total : number round down(1)")
    lines += [f"define v{n + 1} : number = max(v{n}, {n}) + v0 + 2 - 2" for n in range(3000)]
    lines += ["table t", "policy first", "| v3000 | -> total |"]
    lines += [f"| <={3000 + 2 * row} | {row} |" for row in range(70)]
    return "\n".join([*lines, "| - | v3000 |"]), []


def many_parameters():
    """Each row gives a value of its own, which a method that searches the rows would be passed."""
    lines = ["rule passed", "inputs", "  n : number range >=0 <=199", "outputs"]
    lines.append("  total : number round down(1)")
    lines += [f"define v{row} : number = n * {row + 2}" for row in range(200)]
    lines += ["table t", "| n | -> total |", *(f"| {row} | v{row} |" for row in range(200))]
    return "\n".join(lines), []


@pytest.mark.parametrize("make", [long_lists, many_values, many_parameters])
def test_each_limit_of_a_class_file_is_kept(session, make, monkeypatch):
    monkeypatch.setattr("tests.targets.probes.CALLS", 20)
    text, calls = make()
    prepared = prepare(read_rule(text.encode(), None).rule, Verdicts(), {}, calls)
    assert_agrees(session, ROUTES["java"], prepared)


def test_the_guard_of_two_wide_rows_is_split(
    session,
):
    """No list is long, but each row has many, and the guard tests both rows at once."""
    names = [f"n{column}" for column in range(63)]
    lines = ["rule tested", "inputs", *(f"  {name} : number range >=0 <=1000999" for name in names)]
    lines += ["outputs", "  total : number round down(1)", "table t"]
    lines.append(f"| {' | '.join(names)} | -> total |")
    for row in (1, 2):
        listed = ", ".join(str(1_000_000 + 2 * (row + n)) for n in range(64))
        lines.append(f"| {' | '.join([listed] * 63)} | {row} |")
    both = dict.fromkeys(names, 1_000_100)
    calls = [both, both | {"n0": 1_000_002}, both | {"n62": 1_000_130}]
    rule = read_rule("\n".join(lines).encode(), None).rule
    verdicts = Verdicts(undecided_pairs=((RowId("t", 1), RowId("t", 2)),))
    files = generate(rule, verdicts, "java")
    files["calls"] = "\n".join(json.dumps({"in": call}) for call in calls).encode()
    build, run = ["javac", "TestedRunner.java"], ["sh", "-c", "java TestedRunner < calls"]
    replies = map(json.loads, printed(session, "java", files, build, run))
    outcomes = [reply.get("refused") or reply["observed"]["total"] for reply in replies]
    assert outcomes == ["contradiction", 1, 2]


@pytest.mark.parametrize(
    "case", ["fold", "hostile_text", "precedence", "tallies", "undecided", "passes"]
)
def test_any_rule_answers_the_same_in_parts(session, monkeypatch, case):
    monkeypatch.setattr(limits, "_LONGEST_LIST", 1)
    small = {"_WHOLE_TERMS": 0, "CLASS_TERMS": 60, "_PART_TERMS": 8}
    for name, value in small.items():
        monkeypatch.setattr(parts, name, value)
    prepared = prepared_composed if case in COMPOSED else prepared_case
    assert_agrees(session, ROUTES["java"], prepared(case))


@pytest.mark.parametrize("count", [125, 260], ids=["the_most_for_a_method", "more"])
def test_a_wide_row(session, count):
    assert_answers(session, "java", *wide_rule(count))


def test_an_enum_may_be_longer_than_one_of_javas(session):
    assert_answers(session, "java", *long_enum(10_000))


def test_a_lint_warning_fails_the_route(session):
    prepared = prepared_case("no_inputs")
    files = generate(prepared.rule, prepared.verdicts, "java")
    files["NoInputs.java"] += b"class Careless { List raw; }\n"
    result = run_files(session, ROUTES["java"], prepared, files)
    assert not result.ok
    assert "[rawtypes]" in result.error
