"""What doit's commands say and do."""

import json
import os
import pty
from contextlib import suppress

import pytest

from tests.build.projects import DODO, Project, rule, stages, tasks_of

pytestmark = pytest.mark.process


def test_list_shows_the_stages(fresh):
    names = [line.split()[0] for line in fresh.doit("list").splitlines()]
    assert names == [
        *("certificate", "coverage", "doc", "equivalence", "gen", "modelcheck", "nightly"),
        *("parse", "prove", "recheck", "rule", "test", "toolchain", "vectors"),
    ]
    assert fresh.doit("list", "gen:f*").split() == ["gen:fee:python", "gen:fee:sql"]
    assert not fresh.build.exists()


def test_status_and_info_see_through_a_stale_task(built):
    built.edit("rules/fee.rule", "700EURc", "800EURc")
    statuses = built.statuses()
    assert {statuses[name] for name in [*tasks_of("fee"), "rule:fee", "rule", "gen"]} == {"R"}
    assert {statuses[name] for name in tasks_of("door")} <= {"U", "S"}
    assert statuses["test:door:python"] == "U"
    info = built.doit("info", "prove:door")
    assert "up-to-date" in info and "build/door/evidence.json" in info
    assert "file rules/fee.rule has changed" in built.doit("info", "parse:fee", status=1)
    assert "it needs parse:fee" in built.doit("info", "prove:fee", status=1)
    (built.build / "door/coverage.json").unlink()
    assert "build/door/coverage.json is missing" in built.doit("info", "rule:door", status=1)


@pytest.mark.parametrize(
    "arguments",
    [
        ["prov"],
        ["prove:fe"],
        ["prove:fee", "test:*:cobol"],
        ["info", "prove:fe"],
        ["list", "prove:x*"],
        ["clean", "gen:x*"],
        ["forget", "prov"],
    ],
    ids=" ".join,
)
def test_an_unknown_task_or_an_empty_wildcard_is_an_error(fresh, arguments):
    assert arguments[-1] in fresh.doit(*arguments, status=3)
    assert not (fresh.build / "fee/model.json").exists()


def test_a_stage_or_a_wildcard_runs_only_what_it_needs(fresh):
    assert fresh.run("parse")["ran"] == ["parse:door", "parse:fee"]
    report = fresh.run("prove:d*")
    assert (report["ran"], report["up_to_date"]) == (["prove:door"], 1)
    assert fresh.run("--always-execute", "prove:door")["ran"] == ["parse:door", "prove:door"]


def test_forget(built):
    built.doit("forget", "coverage:fee", "certificate")
    assert built.run()["ran"] == ["certificate:door", "certificate:fee", "coverage:fee"]
    built.doit("forget", "rule:door")
    assert built.statuses()["parse:door"] == "R"
    built.doit("forget")
    assert built.statuses()["parse:fee"] == "R"


def test_clean(built):
    before = built.outputs()
    assert "would remove build/fee/python" in built.doit("clean", "--dry-run")
    assert built.outputs() == before
    assert built.doit("clean", "gen:fee:sql") == "removing build/fee/sql\n"
    assert built.run()["ran"] == ["gen:fee:sql"]
    assert built.outputs() == before
    built.write("build/fee/notes.txt", "mine")
    (built.root / "rules/door.rule").unlink()
    built.doit("clean")
    assert built.outputs() == {"fee": False, "fee/notes.txt": b"mine"}


def test_warnings_are_counted_when_up_to_date(fresh):
    fresh.edit("rules/fee.rule", "inputs\n", "inputs\n  unused : bool\n")
    first, second = fresh.run("prove"), fresh.run("prove")
    assert "W111" in first["output"] and second["ran"] == []
    assert "warnings (1): rules/fee.rule" in second["output"]


def test_a_skip_is_named_never_remembered_and_fails_under_require_all(built):
    built.append(
        "dodo.py",
        """
        from rulec.toolchains import catalogue
        catalogue.TOOLCHAINS["sqlite"] = catalogue.TOOLCHAINS["ruby"]
        """,
    )
    report = built.run("test")
    assert [skip["task"] for skip in report["skipped"]] == ["test:door:sql", "test:fee:sql"]
    assert f"skipped (2): {report['skipped'][0]['reason']}\n  test:door:sql" in report["output"]
    assert not (built.build / "fee/test-sql.json").exists()
    assert built.statuses()["test:fee:sql"] == "S"
    strict = built.run("test", "require_all=1", status=1)
    assert strict["failed"] == ["test:door:sql", "test:fee:sql"]
    built.write("dodo.py", DODO)
    assert built.run()["ran"] == ["test:door:sql", "test:fee:sql"]


def test_a_target_that_declines_is_neither_a_skip_nor_a_failure(built):
    built.copy_rulec()
    built.plant("gen", "if job.variant == 'sql': return Result(outcome=Outcome(declined='no'))")
    for report in (built.run("test:fee:*", "require_all=1") for _ in range(2)):
        assert report["skipped"] == report["failed"] == []
        assert report["declined"] == [{"task": "gen:fee:sql", "reason": "no"}]
    assert report["ran"] == []
    assert built.run("test:fee:sql", status=1)["failed"] == ["test:fee:sql"]
    assert not list(built.build.glob("fee/*sql*"))


def test_a_wrong_answer_fails_its_test_every_time(built):
    built.copy_rulec()
    built.plant("gen", "job.files['model.json'] = job.files['model.json'].replace(b'700', b'701')")
    for _ in range(2):
        report = built.run("test:fee:python", status=1)
        assert report["failed"] == ["test:fee:python"]
        assert "701" in report["output"] and "700" in report["output"]
    result = (built.build / "fee/test-python.json").read_text()
    assert json.loads(result)["ok"] is False


def test_a_false_certificate_stops_gen(built):
    built.copy_rulec()
    built.plant(
        "certificate",
        "job.files['model.json'] = job.files['model.json'].replace(b'700', b'701')",
    )
    report = built.run("rule:fee", status=1)
    assert report["failed"] == ["recheck:fee:python"]
    assert stages(report["blocked"]) == {"equivalence", "gen", "test", "doc"}
    assert not (built.build / "fee/python").exists()


def test_a_users_tasks_live_beside_ours(built):
    built.append(
        "dodo.py",
        """
        from doit import get_var
        from doit.tools import result_dep

        def task_by_file():
            return {"actions": ["echo > out"], "file_dep": ["build/fee/certificate.json"]}

        def task_by_result():
            action = f"echo {get_var('target', '')}"
            return {"actions": [action], "uptodate": [result_dep("gen:fee:sql")]}
        """,
    )
    assert built.run("target=theirs")["ran"] == ["by_file", "by_result"]
    assert built.run()["ran"] == []
    built.append("rules/fee.rule", "# a comment\n")
    assert built.statuses()["by_file"] == "R"
    assert stages(built.run("by_file", "by_result")["ran"]) & {"by_file", "by_result"} == {
        "by_file"
    }
    built.edit("rules/fee.rule", "700EURc", "800EURc")
    assert "by_result" in built.run("by_result")["ran"]
    built.edit("rules/fee.rule", "| >2000g", "| >2001g")
    assert "by_file" in built.run("by_file", status=1)["blocked"]
    written = set(os.listdir(built.root)) - {"__pycache__"}
    assert written == {"build", "dodo.py", "out", "pyproject.toml", "rules"}


def test_ids_that_doit_would_misread(tmp_path):
    names = {"送料 表": "送料 表", "a:b": "a:b", "x[1]": "x[1]", "k=v": "k%3Dv", "a*": "a%2A"}
    project = Project(tmp_path).set_up(**dict.fromkeys(names, rule("door")))
    project.environment["PYTHONIOENCODING"] = "ascii"
    assert project.run("parse:x[*")["ran"] == ["parse:x[1]"]
    assert "%3D" in project.doit("prove:k=v", status=3)
    tasks = sorted(f"gen:{label}:sql" for label in names.values())
    report = project.run(*tasks)
    assert [name for name in report["ran"] if name.startswith("gen")] == tasks
    assert "gen:送料 表:sql" in report["output"]
    assert all((project.build / name / "sql").is_dir() for name in names)


def test_doit_works_from_a_subfolder(built):
    inner = Project(built.root / "rules")
    assert "0 ran" in inner.doit("--seek-file")
    assert not inner.build.exists()


def test_a_terminal_gets_a_bar_instead_of_lines(fresh):
    fresh.environment.pop("CI", None)
    fresh.environment["TERM"] = "xterm"
    ours, theirs = pty.openpty()
    shown = b""
    with fresh.start("parse", stdout=theirs) as run:
        os.close(theirs)
        with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
            while chunk := terminal.read(4096):
                shown += chunk
    assert run.returncode == 0
    assert "━".encode() in shown and b".  parse" not in shown and b"2 ran" in shown
    assert ".  prove:fee\n" in fresh.run("prove:fee")["output"]


def test_a_long_run_prints_its_progress_and_not_each_task(fresh):
    text = (fresh.root / "rules/fee.rule").read_text()
    for number in range(200):
        (fresh.root / f"rules/copy_{number}.rule").write_text(text)
    lines = fresh.run("parse")["output"].splitlines()
    assert len(lines) == 10 and lines[4] == "101 of 202 tasks done"
    assert fresh.run("-a", "-v", "2", "parse")["output"].count(".  parse:") == 202


def test_early_stages_and_slow_tests_start_first(built):
    built.append(
        "dodo.py",
        """
        from rulec.build import graph
        graph.start_rank = lambda name, rank=graph.start_rank: rank(name.replace("sqlite", "swift"))
        """,
    )
    built.doit("forget", "test:fee:*", "gen:fee:*")
    assert built.run()["output"].split()[1:8:2] == [
        *("gen:fee:python", "gen:fee:sql"),
        *("test:fee:sql", "test:fee:python"),
    ]


def test_no_continue_starts_nothing_after_a_failure(fresh):
    fresh.write("rules/door.rule", "not a rule")
    report = fresh.run("--no-continue", "parse", status=1)
    assert (report["failed"], report["ran"], report["complete"]) == (["parse:door"], [], False)
