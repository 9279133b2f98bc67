"""This repository's own tasks, with stand-ins for the programs that they run."""

import pytest

from tests.build.projects import REPOSITORY
from tests.toolchains.support import script

pytestmark = pytest.mark.process


def with_stand_ins(project, failing):
    project.write("dodo.py", (REPOSITORY / "dodo.py").read_text())
    project.append("dodo.py", f"sys.executable = {str(project.root / 'bin/python')!r}\n")
    for name in ("ruff", "mypy", "lint-imports", "pytest", "python"):
        script(project.root / "bin" / name, f'echo {name} "$@"; exit {int(name == failing)}')
    return project


def test_selftest_runs_every_check_and_fails_if_one_does(fresh):
    report = with_stand_ins(fresh, failing="mypy").run("selftest", status=1)
    assert report["failed"] == ["selftest:types"]
    others = ("format", "imports", "lint", "quick", "slow")
    assert report["ran"] == [f"selftest:{name}" for name in others]


def test_bench_takes_areas_that_are_also_task_names(fresh):
    report = with_stand_ins(fresh, failing="python").run("bench", "vectors", "check", status=1)
    assert "python -m tools.bench vectors check" in report["output"]
    assert (report["failed"], report["ran"]) == (["bench"], [])


def test_differential_passes_on_the_options_that_are_given(fresh):
    project = with_stand_ins(fresh, failing="python")
    report = project.run("differential", "--first=7", "--fuzz", "0", "--only=go,sql", status=1)
    assert "python -m tests.differential --first=7 --fuzz=0 --only=go,sql\n" in report["output"]
    assert report["failed"] == ["differential"]
