"""A script in a fork behaves as it does in a new interpreter."""

import subprocess
import sys

import pytest

pytestmark = [pytest.mark.process, pytest.mark.skipif(sys.platform != "linux", reason="no forks")]

# In a process of its own, as this one has threads.
DRIVER = """
import sys
from rulec.toolchains import Resolver, open_session
from rulec.toolchains.forking import allow_forks

forks, script, *options = sys.argv[1:]
if forks == "yes":
    allow_forks()
with open_session() as session, session.environment(Resolver("host").resolve("python")) as here:
    (here.folder / "script.py").write_text(script)
    (here.folder / "beside.py").write_text("WORD = 'beside'")
    command = ["python3", *options, "script.py", "a b"]
    done = here.run(command, stdin="円".encode(), env={"V": "set"}, timeout=3)
    print(done.status, done.stopped, done.stdout, done.stderr.splitlines()[-1:])
"""
SCRIPTS = {
    "surroundings": "import beside, os, sys\n"
    "print(beside.WORD, sys.argv, __name__, os.environ['V'], sys.stdin.buffer.read())",
    "status": "import sys; print('so far'); sys.exit(3)",
    "message": "import sys; sys.exit('trouble')",
    "exception": "import missing_module",
    "warning": "import warnings; warnings.warn('overflow', RuntimeWarning); print('passed')",
    "crash": "import os; os.abort()",
    "hang": "while True: pass",
}


def outcome(forks, script, *options):
    command = [sys.executable, "-c", DRIVER, forks, script, *options]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)
def test_a_fork_ends_as_an_interpreter_does(script):
    options = "-B", "-Werror::RuntimeWarning"
    assert outcome("yes", script, *options) == outcome("no", script, *options)


@pytest.mark.parametrize(("option", "is_forked"), [("-B", True), ("-ESB", False)])
def test_a_script_without_installed_packages_is_never_forked(option, is_forked):
    assert f"b'{is_forked}" in outcome("yes", "import sys; print('rulec' in sys.modules)", option)
