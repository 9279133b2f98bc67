import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from rulec.run import ROUTES
from tests.cli.support import SOUND
from tests.targets.harness import case_text
from tests.toolchains.support import containers_of, eventually, in_image
from tools.bench.shapes import SHAPES

pytestmark = pytest.mark.process

WITHOUT_MCP = ("--extra", "runner", "--extra", "vectors")
RUNNER, VECTORS = Path("generated/python/sizing_runner.py"), Path("generated/vectors")


@pytest.fixture
def gen(rulec):
    def run(text=SOUND, target="python"):
        Path("any.rule").write_text(text, "utf-8")
        assert rulec("gen", "any.rule", "--target", target, *WITHOUT_MCP).status == 0

    return run


def edit(path, old, new):
    text = Path(path).read_text("utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new), "utf-8")


def only_result(rulec):
    ran = rulec("test", "generated", "--format", "json")
    (result,) = json.loads(ran.out)["results"]
    assert ran.status == (0 if result["ok"] else 1)
    return result


def test_a_result_counts_what_was_sent(rulec, gen):
    gen(case_text("machine"))
    lines = {path.name: len(path.read_bytes().splitlines()) for path in VECTORS.iterdir()}
    before = sorted(Path("generated").rglob("*"))
    assert only_result(rulec) == {
        "rule": "order",
        "lang": "python",
        "via": "runner",
        "vectors": lines["order.jsonl"],
        "refused": lines["order.refused.jsonl"],
        "calls": lines["order.traces.jsonl"] - 1,
        "ok": True,
        "ran": True,
        "first_diff": None,
        "left_out": 0,
        "error": None,
    }
    assert sorted(Path("generated").rglob("*")) == before


def test_each_route_that_did_not_run_is_a_skip_which_require_all_fails(rulec, gen):
    gen()
    ran = rulec("test", "generated", "--format", "json")
    skipped = {reason.partition(":")[0] for reason in json.loads(ran.out)["skipped"]}
    assert (ran.status, skipped) == (0, ROUTES.keys() - {"python"})
    assert rulec("test", "generated", "--require-all").status == 1


def test_a_declined_rule_is_no_skip(rulec, gen):
    gen(case_text("fold_of_enums"))
    out = rulec("test", "generated").out
    assert "note  sql: the sql target declines fold_of_enums" in out
    assert "skip  sql" not in out and "skip  numpy" not in out


def test_deleted_code_is_not_taken_for_declined(rulec, gen):
    gen(case_text("no_inputs"), "numpy")
    gen()
    assert "skip  numpy: there is no numpy code for sizing" in rulec("test", "generated").out


def test_a_wrong_answer_is_shown_with_its_input_and_rows(rulec, gen):
    gen()
    edit("generated/python/sizing.py", "if n < 5:", "if n < 6:")
    ran = rulec("test", "generated")
    assert ran.status == 1
    assert (
        '      input:     {"n":5}\n'
        '      expected:  {"big":true} by size row 2\n'
        '      generated: {"big":false} by size row 1\n'
    ) in ran.out


@pytest.mark.parametrize(
    ("path", "old", "new", "ran", "error"),
    [
        ("generated/python/sizing.py", "n > 9", "n > 10", True, "sizing.refused.jsonl"),
        ("generated/python/rulec_types.py", '(",", ":")', '(", ", ":")', True, "differs"),
        (RUNNER, "    main()", "    pass", True, "was not answered"),
        (RUNNER, "    main()", "    main(); print('bye')", True, "more output"),
        (RUNNER, "    main()", "    main(); sys.exit(3)", True, "exited with status 3"),
        (RUNNER, "{line}\\n", "{line}\\r\\n", True, "differs"),
        (RUNNER, "def main", "deaf main", False, "SyntaxError"),
        (VECTORS / "sizing.expected.jsonl", "\n", "\n{}\n", False, "lines but"),
        (VECTORS / "sizing.refused.jsonl", '{"in"', '"in"', False, "not a JSON object"),
    ],
)
def test_faults_fail(rulec, gen, path, old, new, ran, error):
    gen()
    edit(path, old, new)
    result = only_result(rulec)
    assert (result["ok"], result["ran"], error in result["error"]) == (False, ran, True)


@pytest.mark.parametrize("ending", ["jsonl", "expected.jsonl", "refused.jsonl"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("\n")])
def test_a_missing_or_empty_vector_file_fails(rulec, gen, ending, damage):
    gen()
    damage(VECTORS / f"sizing.{ending}")
    assert f"sizing.{ending}" in only_result(rulec)["error"]


def test_vectors_as_windows_checks_them_out(rulec, gen):
    gen()
    for path in VECTORS.iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert only_result(rulec)["ok"]


def test_nothing_to_test_is_never_a_pass(rulec, gen):
    assert rulec("test", ".").status == 2
    gen()
    shutil.rmtree("generated/python")
    ran = rulec("test", "generated")
    assert (ran.status, ran.err) == (1, "error: nothing was tested\n")


@pytest.mark.toolchain
def test_ctrl_c_ends_a_hung_runner_and_leaves_no_container(gen, tmp_path):
    in_image("postgres")
    gen(target="sql")
    hang = "    Path('hung').touch(); __import__('time').sleep(600)"
    edit("generated/sql/sizing_function_runner.py", "    main()", hang)
    (scratch := tmp_path / "scratch").mkdir()
    with subprocess.Popen(
        [sys.executable, "-m", "rulec", "test", "generated", "--toolchains", "docker"],
        env=os.environ | {"TMPDIR": str(scratch)},
    ) as run:
        try:
            assert eventually(lambda: any(scratch.glob("*/postgres-*/work/hung")))
            (session,) = scratch.iterdir()
            assert len(containers_of(session)) == 1
            run.send_signal(signal.SIGINT)
            assert run.wait(60) == 130
        finally:
            run.kill()
    assert (containers_of(session), session.exists()) == ([], False)


def test_one_rule_that_no_route_tests_fails_the_run(rulec, gen):
    gen(target="sql")
    gen(case_text("fold_of_enums"), "sql")
    ran = rulec("test", "generated", "--toolchains", "host")
    assert "ok    sizing  sql" in ran.out
    assert (ran.status, ran.err) == (1, "error: no route tested fold_of_enums\n")


def test_a_rule_that_answers_no_call_is_named_as_the_cause(rulec, gen):
    impossible = "  m : number  range >=10 <=19\nconstraint m <= n\n"
    declarations = SOUND.partition("table")[0].replace("outputs", f"{impossible}outputs")
    gen(f"{declarations}define big : bool = n >= 5\n")
    assert "the rule answers no call" in only_result(rulec)["error"]


@pytest.mark.process
def test_an_mcp_route_takes_a_sample_of_a_large_suite_and_says_so(rulec, monkeypatch):
    Path("desks.rule").write_text(SHAPES["machine"](4, 1))
    rulec("gen", "desks.rule", "--out", "sampled", "--target", "python")
    monkeypatch.setattr("rulec.run.running._MOST_FOR_MCP", 20)
    status, out, _ = rulec("test", "sampled", "--toolchains", "host", "--format", "json")
    by_route = {result["via"]: result for result in json.loads(out)["results"]}
    whole, sample = by_route["runner"], by_route["mcp"]
    assert (status, whole["left_out"], sample["refused"]) == (0, 0, whole["refused"])
    assert 0 < sample["vectors"] <= 20 and 0 < sample["calls"] < whole["calls"]
    assert sample["left_out"] == sum(whole[key] - sample[key] for key in ("vectors", "calls"))
    assert "more were left out" in rulec("test", "sampled", "--toolchains", "host")[1]
