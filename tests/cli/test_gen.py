import json
from pathlib import Path

import pytest

from rulec.targets import TARGETS
from tests.cli.support import SOUND, WITH_GAP
from tests.targets.harness import case_text

PYTHON = ("--target", "python")


@pytest.fixture(autouse=True)
def rule_file(rulec):
    Path("sizing.rule").write_text(SOUND)


def files(folder="generated"):
    found = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def test_every_target_and_the_vectors_are_written(rulec):
    ran = rulec("gen", "sizing.rule", "--format", "json")
    report = json.loads(ran.out)
    assert (ran.status, report["stale"], report["missing"]) == (0, [], [])
    assert sorted(report["written"]) == sorted(f"generated/{name}" for name in files())
    folders = dict.fromkeys(path.split("/")[1] for path in report["written"])
    assert list(folders) == [*TARGETS, "vectors"]


def test_comments_layout_and_line_ends_change_no_byte(rulec):
    rulec("gen", "sizing.rule")
    edited = "\ufeff# A note.\n\n" + SOUND.replace("| n   |", "|n|").replace("\n", "  # more\r\n")
    Path("other.rule").write_bytes(edited.encode())
    assert rulec("gen", "other.rule", "--out", "again").status == 0
    assert files("again") == files()


def test_filters(rulec):
    rulec("gen", "sizing.rule", *PYTHON, "--target", "sql", "--extra", "mcp")
    assert sorted(files()) == [
        *("python/rulec_types.py", "python/sizing.py", "python/sizing_mcp.py"),
        *("sql/sizing.sql", "sql/sizing_function.sql"),
    ]


def test_check_names_stale_and_missing_files_and_writes_nothing(rulec):
    rulec("gen", "sizing.rule", *PYTHON)
    assert rulec("gen", "sizing.rule", *PYTHON, "--check").status == 0
    Path("generated/python/sizing.py").write_text("edited")
    Path("generated/vectors/sizing.jsonl").unlink()
    before = files()
    ran = rulec("gen", "sizing.rule", *PYTHON, "--check", "--format", "json")
    assert (ran.status, files()) == (1, before)
    assert json.loads(ran.out) == {
        "written": [],
        "stale": ["generated/python/sizing.py"],
        "missing": ["generated/vectors/sizing.jsonl"],
    }


def test_a_current_file_is_not_touched(rulec):
    rulec("gen", "sizing.rule", *PYTHON)
    before = Path("generated/python/sizing.py").stat().st_ino
    rulec("gen", "sizing.rule", *PYTHON)
    assert Path("generated/python/sizing.py").stat().st_ino == before


def test_one_rule_with_an_error_stops_them_all(rulec):
    Path("with_gap.rule").write_text(WITH_GAP.replace("sizing", "with_gap"))
    ran = rulec("gen", ".")
    assert (ran.status, "E101" in ran.err, files()) == (1, True, {})


@pytest.mark.parametrize(
    ("alias", "message"),
    [("Sizing", "both have the alias"), ("sizing_runner", "both write python/sizing_runner.py")],
)
def test_rules_that_would_overwrite_each_other_are_refused(rulec, alias, message):
    Path("twin.rule").write_text(SOUND.replace("sizing", alias))
    ran = rulec("gen", ".", *PYTHON)
    assert (ran.status, message in ran.err, files()) == (2, True, {})


def test_what_the_rule_no_longer_has_is_stale_and_then_deleted(rulec):
    targets = ("--target", "sql", "--target", "numpy")
    Path("order.rule").write_text(case_text("machine"), "utf-8")
    rulec("gen", ".", *targets)
    Path("order.rule").write_text(case_text("fold_of_enums").replace("fold_of_enums", "order"))
    stale = json.loads(rulec("gen", ".", *targets, "--check", "--format", "json").out)["stale"]
    assert {"generated/sql/order.sql", "generated/vectors/order.traces.jsonl"} <= set(stale)
    ran = rulec("gen", ".", *targets)
    assert (ran.status, "no sql for order" in ran.err) == (0, True)
    rulec("gen", ".", *targets, "--out", "clean")
    assert files() == files("clean")


def test_a_folder_that_cannot_be_written_is_an_error(rulec):
    Path("generated").mkdir()
    Path("generated/python").touch()
    ran = rulec("gen", "sizing.rule", *PYTHON)
    assert (ran.status, ran.err.startswith("error: generated/python")) == (2, True)


@pytest.mark.process
def test_a_large_rule_gives_the_same_files_from_its_workers(rulec, monkeypatch):
    assert rulec("gen", "sizing.rule", "--out", "together")[0] == 0
    monkeypatch.setattr("rulec.cli.gen_command._LARGE_MODEL", 0)
    assert rulec("gen", "sizing.rule", "--out", "together", "--check")[0] == 0
