import pytest

from rulec.toolchains import Resolver, Skip, open_session
from rulec.toolchains.proofs import PROGRAM, built_proofs
from tests.recheck.support import PYTHON, Rechecker, Verdict


@pytest.fixture(scope="session")
def lean_environment():
    toolchain = Resolver("auto").resolve("lean")
    if isinstance(toolchain, Skip):
        pytest.skip(toolchain.reason)
    with open_session() as session, session.environment(toolchain) as environment:
        yield environment


@pytest.fixture(scope="session")
def lean(lean_environment):
    program = built_proofs(lean_environment) / PROGRAM

    def run(*arguments):
        done = lean_environment.run([program, *arguments])
        return Verdict(done.status, done.stdout.decode(), done.stderr.decode())

    return Rechecker("lean", run, lean_environment.folder)


@pytest.fixture(params=["python", "lean"])
def rechecker(request):
    return PYTHON if request.param == "python" else request.getfixturevalue("lean")
