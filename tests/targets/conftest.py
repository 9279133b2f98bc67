from functools import partial

import pytest

from rulec.toolchains import open_session
from tests.targets.harness import toolchain_or_skip


@pytest.fixture(scope="session")
def session():
    with open_session() as opened:
        yield opened


@pytest.fixture(scope="module")
def psql(session):
    with session.environment(toolchain_or_skip("postgres")) as environment:
        command = ["psql", "-XqAt", "--set=VERBOSITY=verbose", "--file=-"]
        run = partial(environment.run, command, env=environment.postgres())
        yield lambda script: run(stdin=script.encode())
