"""Runs whose tests are in containers. The SQLite route stands in, on an image that has Python."""

import os
import signal
import tempfile
from pathlib import Path

import pytest

from rulec.toolchains import engine
from rulec.toolchains.container import SESSION_LABEL
from tests.build.projects import TIMEOUT
from tests.toolchains.support import eventually, in_image

pytestmark = pytest.mark.process

TESTS = ["test:door:sql", "test:fee:sql"]
IN_AN_IMAGE = """
from rulec.toolchains import catalogue
catalogue.TOOLCHAINS["sqlite"] = catalogue.TOOLCHAINS["postgres"]
"""


@pytest.fixture
def docked(built):
    built.append("dodo.py", IN_AN_IMAGE)
    built.configure(toolchains="docker", require_all=True)
    with tempfile.TemporaryDirectory() as scratch:
        built.environment["TMPDIR"] = scratch
        yield built


def containers(project):
    with engine.connect() as client:
        found = client.containers(all=True, filters={"label": SESSION_LABEL})
    scratch = Path(project.environment["TMPDIR"]).resolve()
    return [each for each in found if Path(each["Labels"][SESSION_LABEL]).is_relative_to(scratch)]


def without_the_image(project, build):
    """Docker seems to have no image, and building one runs this statement instead."""
    project.copy_rulec()
    project.append("dodo.py", "rulec.toolchains.engine.built_tags = frozenset\n")
    project.plant("toolchain", build)
    # The planted change makes every task stale. Only the tests of SQL are to be left.
    project.run("gen", "equivalence", "coverage", "doc", "test:*:python", "toolchains=host")


@pytest.mark.toolchain
@pytest.mark.parametrize("ending", ["finished", "ctrl-c"])
def test_a_run_shares_one_container_and_leaves_none(docked, ending):
    in_image("postgres")
    docked.copy_rulec()
    docked.append(
        "rulec/run/running.py",
        """
        def answer(route, alias, environment, lines, real=answer):
            stall = "touch ../here; until [ -e ../../go ]; do sleep 0.1; done"
            environment.run(["sh", "-c", stall])
            return real(route, alias, environment, lines)
        """,
    )
    docked.run("gen:*:sql", "vectors")  # the planted change has made them stale
    scratch = Path(docked.environment["TMPDIR"])
    with docked.start("-n", "2", *TESTS) as run:
        try:
            assert eventually(lambda: len(list(scratch.glob("rulec-*/*/here"))) == 2)
            assert len(containers(docked)) == 1
            if ending == "finished":
                (next(scratch.glob("rulec-*")) / "go").touch()
            else:
                run.send_signal(signal.SIGINT)
            output, _ = run.communicate(timeout=TIMEOUT)
        finally:
            run.kill()
    assert run.returncode == (0 if ending == "finished" else 130), output
    assert docked.report()["ran"] == (TESTS if ending == "finished" else [])
    assert containers(docked) == [] and os.listdir(scratch) == []


@pytest.mark.toolchain
def test_a_missing_image_is_built_once_before_its_tests(docked):
    in_image("postgres")
    without_the_image(docked, "return Result()")
    report = docked.run(*TESTS)
    started = [line[3:] for line in report["output"].splitlines() if line.startswith(".  ")]
    assert started == ["toolchain:postgres", *TESTS]
    assert docked.run(*TESTS)["ran"] == []  # a pass needs no image


def test_an_image_that_fails_to_build_blocks_only_its_tests(docked):
    without_the_image(docked, "return Result(ok=False, message='no mirror')")
    report = docked.run(status=1)
    assert (report["failed"], report["blocked"]) == (["toolchain:postgres"], TESTS)
    assert not (docked.build / "fee/test-sql.json").exists()
    assert (docked.build / "fee/test-python.json").exists()
