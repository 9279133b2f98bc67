"""A full disk, a machine without file locks, and settings as Windows saves them."""

import codecs
import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from tests.build.projects import TIMEOUT, Project, rule

pytestmark = pytest.mark.process

FEE = "rules/fee.rule"
NO_FCNTL = """
import os, sys
sys.modules["fcntl"] = None
del os.fork, os.register_at_fork
from rulec.cli import main
sys.exit(main())
"""


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path).set_up(fee=rule("fee"))
    made.configure(targets=["python"])
    return made


def python(project, *arguments, most_bytes=resource.RLIM_INFINITY, **streams):
    """Gives the status and what was printed. No file can grow past `most_bytes`."""
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=project.root,
        env=project.environment | {"PYTHONDONTWRITEBYTECODE": "1"},  # Python would keep half a .pyc
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes)),
        text=True,
        timeout=TIMEOUT,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams},
    )
    printed = (done.stdout or "") + (done.stderr or "")
    assert not any(sign in printed for sign in ("Traceback", "bug in rulec", "Exception")), printed
    return done.returncode, printed


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
def test_output_to_a_full_disk(project):
    with open("/dev/full", "w") as full:
        for command in (["rulec", "check", FEE], ["doit", "list"], ["doit", "parse"]):
            status, printed = python(project, "-m", *command, stdout=full)
            assert status == (2 if command[0] == "rulec" else 3)
            assert "No space left on device" in printed
        assert python(project, "-m", "rulec", "check", FEE, stdout=full, stderr=full)[0] == 2


@pytest.mark.parametrize(
    ("command", "most_bytes"),
    [(["gen", FEE, "--target=python"], 5000), (["doc", FEE, "--out=pages"], 100), (["init"], 20)],
)
def test_a_command_that_runs_out_of_room_changes_nothing(project, command, most_bytes):
    python(project, "-m", "rulec", "gen", FEE, "--target=python")
    project.edit(FEE, "700", "750")
    before = contents(project.root)
    status, printed = python(project, "-m", "rulec", *command, most_bytes=most_bytes)
    assert (status, contents(project.root)) == (2, before) and "File too large" in printed


def test_a_run_that_runs_out_of_room_leaves_nothing_that_counts_as_good(project, tmp_path_factory):
    for most_bytes in (300, 3000, 7000):
        status, printed = python(project, "-m", "doit", "-n1", most_bytes=most_bytes)
        assert status in (1, 3) and "File too large" in printed
    project.run()
    clean = Project(tmp_path_factory.mktemp("clean")).set_up(fee=rule("fee"))
    clean.configure(targets=["python"])
    clean.run()
    assert project.outputs() == clean.outputs()


def test_a_worker_without_room_says_so(project):
    project.copy_rulec()
    project.plant("parse", "raise OSError(28, os.strerror(28))")
    printed = project.run("parse", status=1)["output"]
    assert "No space left on device" in printed and "bug" not in printed


def test_only_running_code_needs_file_locks(project):
    for command in (["init"], ["check", "rules"], ["gen", FEE], ["doc", FEE], ["--help"]):
        assert python(project, "-c", NO_FCNTL, *command)[0] == 0
    status, printed = python(project, "-c", NO_FCNTL, "test", "generated", "--toolchains=host")
    assert status == 2 and "use Linux, macOS or WSL" in printed


@pytest.mark.parametrize("doit", [["-m", "doit"], [Path(sys.executable).with_name("doit")]])
@pytest.mark.parametrize(
    ("encoding", "ending", "cause"),
    [("utf-8-sig", "", "(BOM)"), ("utf-16", "", "(BOM)"), ("utf-8", "x = [", "end of document")],
)
def test_doit_names_what_is_wrong_with_the_settings(project, doit, encoding, ending, cause):
    settings = project.root / "pyproject.toml"
    settings.write_text(settings.read_text() + ending, encoding)
    status, printed = python(project, *doit)
    assert status == 3 and printed.startswith("ERROR: pyproject.toml: ") and cause in printed


def test_init_removes_a_byte_order_mark_and_keeps_the_rest(project):
    settings, theirs = project.root / "pyproject.toml", b'[project]\r\nname = "shop"\r\n'
    settings.write_bytes(codecs.BOM_UTF8 + theirs)
    assert "byte order mark" in python(project, "-m", "rulec", "init")[1]
    assert settings.read_bytes().startswith(theirs)
    assert project.run("parse")["ran"] == ["parse:fee"]
