"""Fixtures that tests in several folders use."""

import signal

import pytest

from rulec.toolchains import engine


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
