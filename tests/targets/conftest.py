import pytest

from rulec.toolchains import open_session


@pytest.fixture(scope="session")
def session():
    with open_session() as opened:
        yield opened
