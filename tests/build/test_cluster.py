"""A real Dask scheduler, and worker processes that start in empty folders."""

import os
import shutil
import signal
import sys
from contextlib import ExitStack

import pytest

from tests.build.projects import TIMEOUT, Project, tasks_of
from tests.build.servers import LOOPBACK, free_ports, serving
from tests.toolchains.support import eventually

pytestmark = pytest.mark.process

pytest.importorskip("distributed")

DASK = [sys.executable, "-m", "dask"]
QUIET = ["--host", LOOPBACK, "--no-dashboard", "--dashboard-address", f"{LOOPBACK}:0"]
# Each worker notes its jobs in its own folder, and one with a file `stall` there finishes none.
NOTE_AND_STALL = (
    "import time; print(os.getppid(), file=open('jobs', 'a'), flush=True); "
    "time.sleep(600 * os.path.exists('stall'))"
)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    (port,) = free_ports(1)
    command = [*DASK, "scheduler", *QUIET, "--port", str(port)]
    with serving(command, tmp_path_factory.mktemp("scheduler"), port):
        yield f"tcp://{LOOPBACK}:{port}"


@pytest.fixture
def start_worker(address, tmp_path):
    """Gives a worker its own copy of the project's rulec, and nothing else of the project."""

    def start(name, project, prepare=lambda worker: None):
        worker = Project(tmp_path / name)
        for part in ("rulec", "tools", "toolchains", "proofs"):
            shutil.copytree(project.root / part, worker.root / part)
        prepare(worker)
        command = [*DASK, "worker", address, *QUIET, "--no-nanny", "--nthreads=1"]
        command.append(f"--local-directory={worker.root}")
        worker.process = running.enter_context(serving(command, worker.root))
        assert eventually(lambda: "Registered to" in (worker.root / "log").read_text())
        return worker

    with ExitStack() as running:
        yield start


def test_a_worker_killed_mid_run_changes_no_output(fresh, address, start_worker, assert_clean):
    fresh.copy_rulec()
    for stage in ("parse", "test"):
        fresh.plant(stage, NOTE_AND_STALL)
    doomed = start_worker("doomed", fresh, lambda worker: worker.write("stall", ""))
    survivor = start_worker("survivor", fresh)
    with fresh.start(f"cluster={address}") as run:
        assert eventually((doomed.root / "jobs").exists)
        os.kill(doomed.process.pid, signal.SIGKILL)
        output, _ = run.communicate(timeout=TIMEOUT)
    assert run.returncode == 0, output
    assert set(fresh.report()["ran"]) == tasks_of("fee") | tasks_of("door")
    assert (survivor.root / "jobs").read_text().split() == [str(survivor.process.pid)] * 6
    assert not (fresh.root / "jobs").exists()
    assert_clean(fresh)

    # A toolchain that the worker does not have is used here.
    fresh.append("dodo.py", "import sqlite3\nsqlite3.sqlite_version = '9.9.9'\n")
    assert fresh.run("test:fee:sql", f"cluster={address}")["ran"] == ["test:fee:sql"]
    assert (fresh.root / "jobs").exists()


def test_a_worker_with_another_rulec_is_refused(fresh, address, start_worker):
    fresh.copy_rulec()
    start_worker("older", fresh, lambda w: w.append("rulec/__init__.py", '__version__ = "0.0.1"'))
    start_worker("patched", fresh, lambda w: w.append("rulec/prove/__init__.py", "# changed\n"))
    output = fresh.doit("parse", f"cluster={address}", status=3)
    assert "is refused: it has rulec 0.0.1" in output
    assert "is refused: its rulec, Python or libraries are not the same" in output
    assert "every worker was refused" in output and fresh.report()["ran"] == []

    start_worker("same", fresh)
    report = fresh.run("parse", f"cluster={address}")
    assert report["ran"] == ["parse:door", "parse:fee"] and report["output"].count("refused") == 2


def test_a_scheduler_is_needed_only_when_there_is_work(built):
    nowhere = f"cluster=tcp://{LOOPBACK}:{free_ports(1)[0]}"
    assert built.run(nowhere)["ran"] == []
    built.append("dodo.py", "from rulec.build.cluster import client\nclient.PATIENCE_SECONDS = 1")
    assert "cannot be used" in built.doit("run", "-a", "parse", nowhere, status=3)
