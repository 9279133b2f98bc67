"""Fixtures that tests in several folders use."""

import signal
import sys

import pytest

from rulec.toolchains import engine

_started = []


def _note_a_start(event, arguments):
    if event == "subprocess.Popen" or (event == "socket.connect" and "docker" in str(arguments[1])):
        _started.append(arguments[1])


sys.addaudithook(_note_a_start)


@pytest.fixture(autouse=True)
def _marked_if_it_starts_a_process(request):
    """Keeps `selftest:quick` quick."""
    _started.clear()
    yield
    marks = {mark.name for mark in request.node.iter_markers()}
    if _started and marks.isdisjoint({"toolchain", "process", "campaign"}):
        pytest.fail(f"it uses {_started[0]}, so mark it `process` or `toolchain`")


@pytest.fixture(autouse=True, scope="session")
def _interruptible_children():
    """A run started in the background ignores SIGINT, and its children would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def client():
    """The Docker engine's."""
    if engine.built_tags() is None:
        pytest.skip(engine.no_answer())
    with engine.connect() as connected:
        yield connected
