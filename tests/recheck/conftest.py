import pytest

from rulec.toolchains import Resolver, Skip, open_session
from rulec.toolchains.proofs import PROGRAM, built_proofs
from tests.recheck.support import PYTHON, Rechecker, Verdict


@pytest.fixture(scope="session")
def lean_place():
    toolchain = Resolver("auto").resolve("lean")
    if isinstance(toolchain, Skip):
        pytest.skip(toolchain.reason)
    with open_session() as session, session.place(toolchain) as place:
        yield place


@pytest.fixture(scope="session")
def lean(lean_place):
    program = built_proofs(lean_place) / PROGRAM

    def run(*arguments):
        done = lean_place.run([program, *arguments])
        return Verdict(done.status, done.stdout.decode(), done.stderr.decode())

    return Rechecker("lean", run, lean_place.folder)


@pytest.fixture(params=["python", "lean"])
def rechecker(request):
    return PYTHON if request.param == "python" else request.getfixturevalue("lean")
