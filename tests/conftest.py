"""Fixtures that tests in several folders use."""

import pytest

from rulec.toolchains import engine


@pytest.fixture
def client():
    """The Docker engine's."""
    if engine.built_tags() is None:
        pytest.skip(engine.no_answer())
    with engine.connect() as connected:
        yield connected
