"""How rulec joins doit: other projects see stock doit, and private names stay in one file."""

import ast
import inspect
import subprocess
import sys
from pathlib import Path

import doit
import pytest
from doit import doit_cmd
from doit.control import TaskDispatcher
from doit.dependency import Dependency, JSONCodec
from doit.exceptions import TaskFailed
from doit.reporter import ZeroReporter
from doit.task import Task, result_dep

from rulec.build.doit import private
from tests.build.projects import REPOSITORY, TIMEOUT, Project

WITHOUT_PLUGINS = """
import sys, doit.plugin
doit.plugin.entry_points_impl = lambda: lambda group: []
from doit.doit_cmd import DoitMain
DoitMain.BIN_NAME = "-m"
sys.exit(DoitMain().run(sys.argv[1:]))
"""
OTHER_PROJECT = """
import gc, sys
from doit import get_var
print("loaded", gc.get_threshold(), get_var("strcit"), "msgspec" in sys.modules)
def task_test():
    "Makes a file."
    return {"actions": ["echo a > a"], "targets": ["a"], "file_dep": ["dodo.py"], "clean": True}
def task_broken():
    return {"actions": ["false"], "task_dep": ["test"]}
"""
OWN_RUN = """
from doit.cmd_run import Run
class Mine(Run):
    def execute(self, params, args):
        print("mine")
        return super().execute(params, args)
"""


def python(folder, *arguments):
    command = [sys.executable, *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=TIMEOUT)
    return done.returncode, (done.stdout + done.stderr).replace(str(folder), "")


@pytest.mark.process
def test_a_project_that_never_installs_has_stock_doit(tmp_path):
    commands = ["strcit=1", "list --status", "info test", "forget test", "ignore broken"]
    commands += ["-n 2", "reset-dep", "clean", "help", "help run", "-f sub/dodo.py list"]
    seen = {}
    for name, program in {"ours": ["-m", "doit"], "stock": ["-c", WITHOUT_PLUGINS]}.items():
        project = Project(tmp_path / name)
        project.write("dodo.py", OTHER_PROJECT)
        project.write("sub/dodo.py", OTHER_PROJECT)
        project.write("below/notes.txt", "")
        seen[name] = [python(project.root, *program, *command.split()) for command in commands]
        seen[name] += [
            python(project.root / "below", *program),
            sorted(p.name for p in project.root.iterdir()),
        ]
    assert seen["ours"] == seen["stock"]
    assert seen["ours"][0][0] == 1 and ".  test" in seen["ours"][0][1]


@pytest.mark.process
def test_a_projects_own_run_command_wins_but_cannot_hide_the_rules(fresh):
    fresh.write("mine.py", OWN_RUN)
    fresh.append("pyproject.toml", '[tool.doit.plugins.command]\nrun = "mine:Mine"\n')
    assert "remove your own plug-in" in fresh.doit(status=3)
    fresh.write("dodo.py", "def task_a(): return {'actions': []}")
    assert fresh.doit().startswith("mine")


@pytest.mark.process
def test_without_the_entry_points_a_run_fails_rather_than_check_nothing(fresh):
    hidden = "import importlib.metadata as m; m.entry_points = lambda **_: []"
    status, printed = python(fresh.root, "-c", hidden + WITHOUT_PLUGINS)
    assert status == 3 and "install rulec with pip" in printed


@pytest.mark.process
@pytest.mark.parametrize("has_settings", [True, False])
def test_a_plain_doit_finds_the_project_above(fresh, has_settings):
    if has_settings:
        (fresh.root / "rules").rename(fresh.root / "tariffs")
        fresh.configure(rules=["tariffs"])
    else:
        (fresh.root / "pyproject.toml").unlink()
    fresh.write("below/notes.txt", "")
    assert Project(fresh.root / "below").doit("list", "parse:*fee").split()[0].endswith("fee")


@pytest.mark.process
def test_beside_own_tasks_only_a_near_miss_of_a_setting_is_refused(fresh):
    fresh.append("dodo.py", "def task_mine(): return {'actions': []}\n")
    fresh.doit("list", "target=arm", "toolchain=gcc", "district=north", "build_type=debug")
    for variable in ("stirct=1", "Require-All=on", "toolchain=docker", "target=sql"):
        assert "there is no setting" in fresh.doit("list", variable, status=3)


def test_only_one_file_uses_private_names_of_doit():
    def names(path):
        nodes = ast.walk(ast.parse(path.read_text()))
        found = (
            getattr(node, "attr", None) or getattr(node, "name", None) or getattr(node, "id", "")
            for node in nodes
        )
        return {name for name in found if name.startswith("_") and not name.startswith("__")}

    theirs = set().union(*map(names, Path(doit.__file__).parent.glob("*.py"))) - {"_"}
    used = {path.name: names(path) & theirs for path in REPOSITORY.glob("rulec/build/doit/*.py")}
    assert {name: found for name, found in used.items() if found} == {
        "private.py": {
            *("_CMDLINE_VARS", "_execute", "_load", "_db", "_stop_running", "_handle_task_error"),
            *("_check_dep_names", "_get_wild_tasks", "_process_filter"),
        }
    }


def test_variables_are_those_of_the_command_line(monkeypatch):
    monkeypatch.setattr(doit_cmd, "_CMDLINE_VARS", None)
    doit_cmd.DoitMain(config_filenames=()).process_args(["a=b=c", "task"])
    assert private.variables() == {"a": "b=c"}


def test_a_command_asks_for_its_work():
    class Mine(private.Command):
        def work(self, stock):
            return lambda pos_args: pos_args

    assert list(inspect.signature(Mine.__new__(Mine)._execute).parameters) == ["pos_args"]
    assert "self._execute(" in inspect.getsource(private.DoitCmdBase.execute)


def test_selection_goes_through_the_controls_hooks():
    class Mine(private.Control):
        def widened(self, tasks):
            return {**tasks, "late": Task("late", None)}

        def matching(self, pattern):
            return [*super().matching(pattern), "late"]

        def names_in(self, words):
            return super().names_in(words)[::-1]

    control = Mine([Task("first", None, task_dep=["late"])])
    control.process(["f*"])
    assert control.selected_tasks == ["late", "first"]


def test_the_state_the_dispatcher_and_the_runner(tmp_path):
    (path := tmp_path / "state.json").write_text("[damaged")
    state = Dependency(private.AtomicJsonDB, str(path), codec_cls=JSONCodec)
    tasks = {"a": Task("a", [lambda: TaskFailed("no")]), "b": Task("b", None, task_dep=["a"])}
    state.ignore(tasks["b"])
    private.save_result(state, "a", "digest")
    unchanged = result_dep("a")
    unchanged.setup(state, tasks)
    assert unchanged(tasks["b"], {"_result:a": "digest"})
    state.close()
    state = Dependency(private.AtomicJsonDB, str(path), codec_cls=JSONCodec)
    assert [private.is_ignored(state, name) for name in tasks] == [False, True]

    dispatched = TaskDispatcher(tasks, {}, ["b"]).generator
    node = next(dispatched)
    assert next(dispatched) == private.NOTHING_READY

    failed = []

    class Mine(private.BaseRunner):
        def fail(self, node, failure):
            failed.append(node.task.name)
            super().fail(node, failure)

    runner = Mine(state, ZeroReporter(sys.stdout, {}))
    runner.process_task_result(node, TaskFailed("no"))
    assert failed == ["a"] and runner.is_stopping
