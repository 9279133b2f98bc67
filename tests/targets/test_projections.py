"""The functions that take a caller's message, in each language that has them."""

import hashlib
import json
import re
from functools import cache
from pathlib import Path

import pytest

from rulec.check import check, files_beside
from rulec.evaluate.runner import answer_lines
from rulec.lower import lower, show
from rulec.run import ROUTES
from rulec.targets import types_paths
from rulec.targets.api import describe_api
from rulec.targets.typescript.routes import OPTIONS
from rulec.vectors import build_suite
from tests.build.projects import Project
from tests.targets.harness import (
    Prepared,
    assert_agrees,
    generate,
    generate_together,
    run_files,
    write_files,
)
from tests.targets.scripts import PHP, RUBY, printed
from tests.targets.test_python import mypy
from tests.targets.test_typescript import STRICTER

FOLDER = Path(__file__).parent / "messages"
CASES = ("parcel", "basket", "door", "crate", "visit")
ENDINGS = {"python": "py", "typescript": "ts", "javascript": "mjs", "ruby": "rb", "php": "php"}

each_target = pytest.mark.parametrize("target", ENDINGS)


@cache
def prepared(case):
    path = FOLDER / f"{case}.rule"
    result = check(path.read_bytes(), files_beside(path))
    assert result.ok, result.findings
    return Prepared(result.rule, result.verdicts, build_suite(result.rule, result.verdicts))


def files_of(case, target):
    return generate(prepared(case).rule, prepared(case).verdicts, target)


def parcel(own=1, **fields):
    line = {"in": {"own": own, "last": True}, "from": {"parcel": {"care": 1, **fields}}}
    return json.dumps(line).encode()


def basket(*elements, **fields):
    messages = {"かご": {"__proto__": 1, "明細": elements, **fields}, "客": {"tier": "gold"}}
    return json.dumps({"in": {"extras": []}, "from": messages}).encode()


def crate(*boxes, **fields):
    message = {"boxes": boxes or [{"cold": False, "size": 1} | fields]}
    return json.dumps({"in": {}, "from": {"crate": message}}).encode()


def visit(own="1", **fields):
    message = {"at": "09:30", "zip": "01234", "grade": "B+", "weight": 13} | fields
    return json.dumps({"in": {"own": own}, "from": {"booking": message}}).encode()


# A line, and either some inputs that it gives or the input whose refusal it gets.
READINGS = {
    "parcel": [
        (parcel(), {"care": "glass", "named": "CARE_GLASS", "orders": 0, "if_sent": None}),
        (parcel(items=None), {"items": 0, "unsaid": True, "gifts": False, "due": None}),
        (parcel(sentBy={}), {"orders": 0, "if_sent": 0, "maker": "", "member": False}),
        (parcel(sent_by={"__proto__": "7", "0": "m"}), {"orders": 7, "maker": "m"}),
        (parcel(sentBy={"past_orders": 7.0}), {"orders": 7}),
        (parcel(balance="-9223372036854775807"), {"balance": -(2**63) + 1}),
        (parcel(dueOn="2024-02-29"), {"due": "2024-02-29"}),
        (parcel(items=[{}, {"care": 2}, {"care": 77}, {"care": "CARE_NONE"}]), {"fragile": 2}),
        (parcel(items=[{"serialNumber": "9007199254740993"}]), {"wanted": True}),
        (parcel(items=[{"serialNumber": 9007199254740992}]), {"wanted": False}),
        (parcel(items=[{"g\"'${x}#{y}$z\\«*/?>»贈": True}]), {"gifts": True, "unsaid": False}),
        (parcel(items=[{"litres": 2.5, "label": "${x}!"}]), {"bulky": True, "local": True}),
        (parcel(items=[{"care": "PLAIN"}]), {"fragile": 0, "brittle": False}),
        *(
            (parcel(items=[{"care": sent}]), {"fragile": 1, "brittle": True})
            for sent in (1, "CARE_GLASS", "BRITTLE")
        ),
        (parcel(care="BRITTLE"), {"care": "glass", "named": "CARE_GLASS"}),
        (parcel(items=[{"pieces": str(2**64 - 1)}, {"pieces": 2.0}]), {"several": True}),
        (parcel(items=[{"pieces": 2.5}]), "several"),
        (parcel(items=[{"litres": "2.5"}]), "bulky"),
        (parcel(care="glass"), "care"),
        (parcel(care=True), "care"),
        (parcel(care="1"), "care"),
        (parcel(sentBy="x"), "orders"),
        (parcel(sentBy={"isMember": 1}), "member"),
        (parcel(balance="9223372036854775808"), "balance"),
        (parcel(balance=9007199254740993.0), "balance"),
        (parcel(balance="\uff17"), "balance"),
        (parcel(dueOn="2024-02-30"), "due"),
        (parcel(dueOn=19800), "due"),
        (parcel(items={}), "items"),
        (parcel(items=[None]), "fragile"),
        (parcel(items=[{"care": "CARE_GLAS"}]), "fragile"),
        (parcel(items=[{"serialNumber": 9007199254740993.0}]), "wanted"),
        (parcel(items=[{"is_gift": True}, {"is_gift": "true"}]), "unsaid"),
        (parcel(items=[{"label": 7}]), "local"),
        (parcel(items=[{"litres": "much"}]), "bulky"),
        # Of two faults, the earlier input's.
        (parcel(own="1", care=0), "care"),
        (parcel(own="1", sentBy="x"), "own"),
        (parcel(own=10, sentBy="x"), "own"),
        (parcel(sentBy={"past_orders": 10}, items=7), "orders"),
        (b'{"in":{"care":"glass","own":1},"from":null}', "care"),
    ],
    "basket": [
        (basket(), {"個数": 1, "段": "金", "旗": None, "重い": 0, "印": False, "無印": True}),
        (basket(toString={}), {"旗": None}),
        (basket(toString={"valueOf": False}), {"旗": False}),
        (basket({"重さ": 2.5}, {"重さ": 3}, {"重さ": 3.5}), {"重い": 2, "巨大": True}),
        (basket({"code": True}, {"code": "1"}, {"code": 7}), {"印": False, "無印": False}),
        (basket({"code": 1.0}), {"印": True, "無印": True}),
        (basket("this schema lets an element be anything"), {"印": True}),
        (basket({"重さ": 2**63}), "巨大"),
        (basket(__proto__=None), "個数"),
        (basket(__proto__="1"), "個数"),
        (basket(toString=7), "旗"),
        (basket({"重さ": "3"}), "重い"),
    ],
    "crate": [
        (crate(), {"chilled": False, "large": 0, "tagged": False}),
        (crate(cold=True, size=3.0, tag="a"), {"chilled": True, "large": 1, "tagged": True}),
        (crate(size=1e30, tag=7), {"large": 1, "tagged": False}),
        (crate(size=-(2**70), tag=None), {"large": 0}),
        (crate(cold="true"), "chilled"),
        (crate(cold=1), "chilled"),
        (crate(cold=None), "chilled"),
        (crate({"size": 1}), "chilled"),
        (crate({"cold": True, "size": 1}, "box"), "chilled"),
        (crate(size=2.5), "large"),
        (crate(size="3"), "large"),
        (crate(tag=True), "tagged"),
        (crate(tag={}), "tagged"),
    ],
    "visit": [
        (visit(), {"at": "09:30", "left": None, "zip": "01234", "gate": None, "weight": 13}),
        (visit(left="23:59", gate="00", grade="a\\b"), {"left": "23:59", "gate": "00"}),
        *((visit(at=sent), "at") for sent in ("24:00", "9:30", "09:30\n", "09:60", 570, None)),
        *((visit(zip=sent), "zip") for sent in ("1234", "01234\n", "90000", "０1234", 12345)),
        (visit(left=""), "left"),
        (visit(gate=10), "gate"),
        (visit(weight=1.3), "weight"),
        (visit(own="11", zip="x"), "own"),
    ],
}


def answers(case):
    rule, verdicts = prepared(case).rule, prepared(case).verdicts
    return list(answer_lines(rule, verdicts, [line for line, _ in READINGS.get(case, ())]))


@pytest.mark.process
@pytest.mark.parametrize("case", READINGS)
def test_the_evaluator_reads_messages_as_labelled(case):
    for (line, wanted), answer in zip(READINGS[case], map(json.loads, answers(case)), strict=True):
        if isinstance(wanted, str):
            assert answer.get("error", "").startswith(f"{wanted} must be"), line
        else:
            assert answer.get("in", {}).items() >= wanted.items(), line


@pytest.mark.toolchain
@each_target
@pytest.mark.parametrize("case", CASES)
def test_messages_are_answered_as_by_the_evaluator(session, target, case):
    vectors = dict(prepared(case).vectors)
    vectors[f"{case}.jsonl"] += b"".join(line + b"\n" for line, _ in READINGS.get(case, ()))
    vectors[f"{case}.expected.jsonl"] += "".join(f"{line}\n" for line in answers(case)).encode()
    assert_agrees(session, ROUTES[target], prepared(case)._replace(vectors=vectors))


@pytest.mark.process
@pytest.mark.parametrize("route", ["python-mcp", "numpy", "sql", "wasm"])
def test_a_route_without_projections_takes_the_inputs_of_the_same_lines(session, route):
    assert_agrees(session, ROUTES[route], prepared("door"))


def result_with_fault(session, target, case, old, new):
    files, name = files_of(case, target), f"{case}.{ENDINGS[target]}"
    direct, start, projecting = files[name].decode().partition(f"{case}_from(")
    if old not in projecting:  # it is in a helper that all rules share
        name, direct, start = types_paths(target)[0], "", ""
        projecting = files[name].decode()
    faulty, count = re.subn(re.escape(old) + r"(?!\d)", lambda _: new, projecting, count=1)
    assert count
    files[name] = (direct + start + faulty).encode()
    return run_files(session, ROUTES[target], prepared(case), files)


@pytest.mark.toolchain
@each_target
def test_a_fault_planted_in_a_filter_is_caught(session, target):
    result = result_with_fault(session, target, "parcel", "sent > 2", "sent >= 2")
    assert (result.ok, result.ran) == (False, True)
    assert '"bulky":true' in result.first_diff.generated
    assert ' from {"parcel":' in result.error


@pytest.mark.toolchain
@each_target
def test_a_fault_planted_in_the_function_itself_is_caught(session, target):
    old = "\n    " if target == "ruby" else "return "
    added = "1n" if "script" in target else "1"
    result = result_with_fault(session, target, "basket", old, f"{old}{added} + ")
    assert (result.ok, result.ran) == (False, True)


@pytest.mark.process
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (', "sentBy"', ""),
        ('["past_orders", "__proto__"], 0', '["past_orders", "__proto__"], 1'),
        ("2: Handling.GOLD", "2: Handling.GLASS"),
        ("False not in passed", "True in passed"),
        ("sent <= 7", "sent < 7"),
        ('re.fullmatch("-?', 're.match("-?'),
        (" and value.is_integer()", ""),
        ("if not _types.is_number(sent):", "if False:"),
        ("not isinstance(sent, list | tuple)", "not isinstance(sent, list | dict)"),
    ],
)
def test_the_vectors_catch_a_fault_in_each_kind_of_step(session, old, new):
    result = result_with_fault(session, "python", "parcel", old, new)
    assert (result.ok, result.ran) == (False, True)


@pytest.mark.process
def test_the_vectors_catch_a_filter_that_takes_any_type(session):
    old = "if not isinstance(sent, bool):"
    result = result_with_fault(session, "python", "crate", old, "if False:")
    assert (result.ok, result.ran) == (False, True)


def test_the_vectors_fill_in_what_each_filter_of_a_list_requires():
    lines = map(json.loads, prepared("crate").vectors["crate.jsonl"].splitlines())
    answered = map(json.loads, prepared("crate").vectors["crate.expected.jsonl"].splitlines())
    read = [
        answer["in"]
        for line, answer in zip(lines, answered, strict=True)
        if "from" in line and "in" in answer
    ]
    assert {each["large"] for each in read} >= {0, 1, 3}


@pytest.mark.process
def test_mypy_finds_nothing(tmp_path):
    for case in CASES:
        write_files(tmp_path, files_of(case, "python"))
    assert mypy(tmp_path, ".").startswith("Success")


@pytest.mark.toolchain
def test_tsc_finds_nothing_under_stricter_options(session):
    together = generate_together(map(prepared, CASES), "typescript")
    files = {f"{name}.ts": together[f"{name}.ts"] for name in (*CASES, "rulec_types")}
    options = OPTIONS | dict.fromkeys(STRICTER, True)
    files["tsconfig.json"] = json.dumps({"compilerOptions": options}).encode()
    assert printed(session, "typescript", files, ["tsc", "-p", "."]) == []


MESSAGE = '{"care": "CARE_GOLD", "sentBy": {"past_orders": 4}, "items": [{}, {"litres": 3}]}'
REFUSAL = "care must be a value of handling"
CALLERS = {
    "python": f"""
import json, types
from parcel import RuleInputError, parcel_from
print(parcel_from(json.loads('{MESSAGE}'), own=1, last=True))
print(parcel_from(types.MappingProxyType(json.loads('{MESSAGE}')), 1, True))
try:
    parcel_from('{MESSAGE}', 1, True)
except RuleInputError as error:
    print(error.what)
""",
    "javascript": f"""
import {{ parcel_from }} from "./parcel.mjs";
const message = JSON.parse('{MESSAGE}');
console.log(String(parcel_from(message, 1n, true)));
console.log(String(parcel_from(Object.assign(Object.create(null), message), 1n, true)));
try {{
  parcel_from(new Map(Object.entries(message)), 1n, true);
}} catch (error) {{
  console.log(error.value instanceof Map && error.what);
}}
""",
    "ruby": f"""
require "json"
require_relative "parcel"
puts Parcel.parcel_from(JSON.parse('{MESSAGE}'), 1, true)
puts Parcel.parcel_from(JSON.parse('{MESSAGE}', symbolize_names: true), 1, true)
begin
  Parcel.parcel_from('{MESSAGE}', 1, true)
rescue Parcel::RuleInputError => error
  puts error.what
end
""",
    "php": f"""<?php
require "parcel.php";
echo Parcel\\parcel_from(json_decode('{MESSAGE}', true), 1, true), "\\n";
echo Parcel\\parcel_from(json_decode('{MESSAGE}'), 1, true), "\\n";
try {{
    Parcel\\parcel_from('{MESSAGE}', 1, true);
}} catch (Parcel\\RuleInputError $error) {{
    echo $error->what, "\\n";
}}
try {{
    echo Parcel\\parcel_from(json_decode('{MESSAGE}'), 1.5, true);
}} catch (TypeError) {{
}}
""",
}


@pytest.mark.toolchain
@pytest.mark.parametrize("target", CALLERS)
def test_a_caller_passes_what_its_own_json_library_gives(session, target):
    command = {"python": ["python3"], "javascript": ["node"], "ruby": RUBY, "php": PHP}[target]
    name = f"caller.{ENDINGS[target]}"
    files = files_of("parcel", target) | {name: CALLERS[target].encode()}
    assert printed(session, ROUTES[target].toolchain, files, [*command, name]) == [
        "7",
        "7",
        REFUSAL,
    ]


@pytest.mark.process
def test_a_reader_as_it_is_lowered():
    text = show(lower(prepared("parcel").rule, prepared("parcel").verdicts))
    assert (
        "read if_sent from parcel\n"
        '  enter "sent_by" or "sentBy" else null\n'
        "  absent\n"
        '  enter "past_orders" or "__proto__" else 0\n'
        "  unquote\n"
        "read maker"
    ) in text


def test_api_names_the_functions_that_are_generated():
    rule, verdicts, _ = prepared("door")
    api = describe_api(lower(rule, verdicts), hashlib.sha256().hexdigest())
    shape = {"name": "reader", "alias": "reader", "kind": "jsonschema", "file": "door.json"}
    assert api["projection"] == {
        "shapes": [shape | {"message": "#"}],
        "inputs": [
            {"name": "valid", "shape": "reader", "from": "any reader.cards where level >=2"}
        ],
        "others": ["now"],
        "functions": dict.fromkeys(ENDINGS, "door_from"),
    }
    assert api["php"]["from_signature"] == "function door_from(mixed $reader, State $now): State"
    for target, ending in ENDINGS.items():
        code = files_of("door", target)[f"door.{ending}"].decode()
        assert api[target]["from_signature"] in code
        assert api[target]["arguments_signature"] in code


@pytest.mark.process
def test_a_contract_makes_code_stale_only_by_changing_a_projection(tmp_path):
    project = Project(tmp_path / "project").set_up(parcel=(FOLDER / "parcel.rule").read_text())
    project.write("rules/parcel.proto", (FOLDER / "parcel.proto").read_text())
    code_tasks = {"gen:parcel:python", "vectors:parcel", "test:parcel:python"}
    assert code_tasks <= set(project.run("test:parcel:python")["ran"])

    project.edit("rules/parcel.proto", "max_items = 5];", "max_items = 4];\n  string note = 9;")
    ran = set(project.run("test:parcel:python")["ran"])
    assert "prove:parcel" in ran and not ran & code_tasks

    project.edit("rules/parcel.proto", "sent_by = 2", 'sent_by = 2 [json_name = "shipper"]')
    assert code_tasks <= set(project.run("test:parcel:python")["ran"])
    assert '"shipper"' in (project.build / "parcel/python/parcel.py").read_text()
