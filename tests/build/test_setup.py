"""Settings, ids, the build folder's ownership, and `rulec init`."""

import os
import shutil
import subprocess
import sys
import tomllib

import pytest
from hatchling.builders.wheel import WheelBuilder

from rulec.build import ProjectError, project, settings
from rulec.cli import main
from tests.build.projects import REPOSITORY, Project, rule

pytestmark = pytest.mark.process


@pytest.fixture
def load(fresh, monkeypatch):
    monkeypatch.chdir(fresh.root)
    return lambda table: project.Project(settings.load(table, {}))


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"target": ["sql"]}, "no setting 'target'; did you mean 'targets'"),
        ({"require-all": True}, "did you mean 'require_all'"),
        ({"targets": ["Python"]}, "cannot be 'Python'; did you mean 'python'"),
        ({"targets": "python"}, "must be a list"),
        ({"rules": [1]}, "must be a list"),
        ({"toolchains": "podman"}, "choose from auto, host, docker"),
        ({"require_all": "yes"}, "must be true or false"),
        ({"cache": True}, "must be a text"),
        ({"build": "."}, "holds the project"),
        ({"build": "rules/../.."}, "holds the project"),
        ({"build": ""}, "must name a folder"),
        ({"build": "dodo.py"}, "is a file"),
        ({"build": "rules"}, "holds the rule rules/door.rule"),
    ],
)
def test_a_bad_setting_is_named(load, table, cause):
    with pytest.raises(ProjectError, match=cause):
        load(table)


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("fee.rule", "fee.rule and rules/fee.rule both have the id fee"),
        ("rules/fee/python.rule", "inside 'python', an output of rules/fee.rule"),
        ("rules/fee/Vectors/x.rule", "inside 'Vectors'"),
        ("rules/two\nlines.rule", "cannot name a task"),
        ("../outside.rule", "outside the project"),
    ],
)
def test_an_id_that_cannot_work_is_refused(fresh, load, path, cause):
    fresh.write(path, rule("door"))
    with pytest.raises(ProjectError, match=cause):
        load({"rules": ["rules", path]})


def test_rules_are_found_by_folder_and_by_glob_each_once(fresh, load):
    for path in ("svc/a/rules/x.rule", "rules/LOUD.RULE", "rules/.#fee.rule", "rules/fee.rule~"):
        fresh.write(path, "")
    (fresh.root / "rules/loop").symlink_to(".")
    graph = load({"rules": ["./rules/", "svc/*/rules", "svc/**/*.rule"]}).graph
    assert list(graph.rules) == ["LOUD", "door", "fee", "svc/a/rules/x"]


@pytest.mark.parametrize(
    ("variable", "cause"),
    [
        ("requireall=1", "did you mean 'require_all'"),
        ("require_all=maybe", "true or false"),
        ("targets=python,sqll", "did you mean 'sql'"),
        ("rules=rules,rulez", "no .rule file was found in 'rulez'"),
    ],
)
def test_a_bad_variable_is_an_error(fresh, variable, cause):
    assert cause in fresh.doit(variable, status=3)


def test_no_rule_is_an_error_and_prunes_nothing(built):
    before = built.outputs()
    (built.root / "rules").rename(built.root / "moved")
    assert "no .rule file was found in 'rules'" in built.doit(status=3)
    assert built.outputs() == before


@pytest.mark.parametrize("theirs", ["src/fee/python/mine.py", "src/report.json"])
def test_a_build_folder_with_a_users_files_in_the_way(fresh, theirs):
    fresh.configure(build="src")
    fresh.write(theirs, "mine")
    for _ in range(2):
        assert "rulec did not write src/" in fresh.doit(status=3)
        fresh.start("clean").communicate()
    assert (fresh.root / theirs).read_text() == "mine"


def test_a_folder_named_like_a_target_that_we_never_wrote_is_kept(fresh):
    fresh.configure(targets=["sql"])
    fresh.write("build/fee/python/mine.py", "mine")
    fresh.write("rules/fee.rule", "\0 not a rule")
    assert fresh.run("parse", status=1)["failed"] == ["parse:fee"]
    (fresh.root / "rules/fee.rule").unlink()
    fresh.run("parse")
    fresh.doit("clean")
    assert fresh.outputs() == {"fee": False, "fee/python": False, "fee/python/mine.py": b"mine"}


def test_a_rule_that_cannot_be_read_fails_alone(fresh):
    (fresh.root / "rules/gone.rule").symlink_to("nowhere")
    os.mkfifo(fresh.root / "rules/pipe.rule")
    report = fresh.run("parse", status=1)
    assert report["failed"] == ["parse:gone", "parse:pipe"] and len(report["ran"]) == 2
    assert "rules/gone.rule: No such file" in report["output"]


def test_init_then_doit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["init"]) == 0
    made = Project(tmp_path)
    before = made.inputs()
    assert main(["init"]) == 0
    assert made.inputs() == before
    report = made.run("test:shipping:python", "coverage")
    assert "test:shipping:python" in report["ran"] and report["warnings"] == 0


def test_a_wheel_carries_all_that_a_new_project_needs(tmp_path):
    (wheel,) = WheelBuilder(str(REPOSITORY)).build(directory=str(tmp_path), versions=["standard"])
    shutil.unpack_archive(wheel, tmp_path / "site", "zip")
    made = Project(tmp_path / "project")
    made.root.mkdir()
    made.environment["PYTHONPATH"] = str(tmp_path / "site")
    init = [sys.executable, "-m", "rulec", "init"]
    subprocess.run(init, cwd=made.root, env=made.environment, check=True, capture_output=True)
    assert "recheck:shipping:python" in made.run("test:shipping:python")["ran"]
    made.append(tmp_path / "site/rulec/_tools/recheck.py", "# changed\n")
    assert made.run("test:shipping:python")["ran"] == ["recheck:shipping:python"]
    assert (tmp_path / "site/rulec/_toolchains/base/Dockerfile").exists()
    proofs = tmp_path / "site/rulec/_proofs"
    assert (proofs / "lakefile.toml").exists() and not (proofs / ".lake").exists()


def test_init_keeps_what_is_there(fresh, monkeypatch, capsys):
    monkeypatch.chdir(fresh.root)
    mine = "def task_test():\n    return {'actions': []}\n"
    fresh.write("dodo.py", mine)
    (fresh.root / "pyproject.toml").write_bytes(b'[project]\r\nname = "mine"')
    assert main(["init"]) == 0
    advice = capsys.readouterr().out
    assert "rulec.pipeline.install()" in advice and "Rename its task `test`" in advice
    assert (fresh.root / "dodo.py").read_text() == mine
    assert sorted(os.listdir("rules")) == ["door.rule", "fee.rule"]
    document = tomllib.loads((fresh.root / "pyproject.toml").read_text())
    assert document == {"project": {"name": "mine"}, "tool": {"rulec": {"rules": ["rules"]}}}


def test_a_users_task_keeps_a_name_that_rulec_has_since_taken(built):
    for name in "doc", "equivalence", "modelcheck", "nightly":
        built.append("dodo.py", f"def task_{name}(): return {{'actions': [lambda: True]}}\n")
    assert built.run("doc", "modelcheck", "nightly")["ran"] == ["doc", "modelcheck", "nightly"]
    built.doit("forget", "doc:*")
    assert built.run("doc:*")["ran"] == ["doc:door", "doc:fee"]
    assert built.statuses()["doc:fee"] == "U"
    built.doit("clean")
    assert {"doc", "doc:fee"} <= set(built.run()["ran"])


def test_a_users_file_with_the_name_of_the_nightly_summary_is_left(built):
    built.write("build/nightly.md", "Our own notes.\n")
    assert "rulec did not write build/nightly.md" in built.doit("clean", status=3)
    assert (built.build / "nightly.md").read_text() == "Our own notes.\n"
