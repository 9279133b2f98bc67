"""Runs commands directly on the host."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from multiprocessing.process import BaseProcess

from rulec.toolchains.environment import Command, Environment
from rulec.toolchains.forking import forked
from rulec.toolchains.lifetime import start_reaper

# The command has a process group of its own, so that it can be killed with its children. A signal
# to our group then misses it, so a watcher kills it when the script's input ends: when we die.
_LAUNCH = """
exec 3<&0
({ read -r _ <&3; kill -KILL 0; } &)
input=$1; shift
exec "$@" <"$input" 3<&-
"""


def _shell_status(status: int) -> int:
    return status if status >= 0 else 128 - status


class HostEnvironment(Environment):
    def _execute(self, command: Command) -> tuple[int, str | None]:
        variables = {**self._inherited_variables(), **command.variables}
        if fork := forked(command, variables):
            return self._await_fork(command, fork)
        programs = {"python3": sys.executable, **dict(self.toolchain.programs)}
        program, *arguments = command.argv
        launch = ["/bin/sh", "-c", _LAUNCH, "sh", str(command.streams / "stdin")]
        with (
            open(command.streams / "stdout", "wb") as stdout,
            open(command.streams / "stderr", "wb") as stderr,
        ):
            process = subprocess.Popen(
                [*launch, programs.get(program, program), *arguments],
                cwd=command.cwd,
                env=variables,
                stdin=subprocess.PIPE,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )

        # With a time limit, Popen's own `wait` polls, and notices the end up to 50 ms late.
        waiting = threading.Thread(target=process.wait, daemon=True)

        def has_ended(within: float) -> bool:
            waiting.join(within)
            return process.returncode is not None

        try:
            waiting.start()
            stopped = self._watch(command, has_ended)
        finally:
            # macOS refuses permission for a group that holds only the dead.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.communicate()
        return _shell_status(process.returncode), stopped

    def _await_fork(self, command: Command, fork: BaseProcess) -> tuple[int, str | None]:
        def has_ended(within: float) -> bool:
            fork.join(within)
            return fork.exitcode is not None

        assert fork.pid
        try:
            stopped = self._watch(command, has_ended)
        finally:
            fork.kill()  # it may not have its own group yet
            with suppress(ProcessLookupError):
                os.killpg(fork.pid, signal.SIGKILL)
            fork.join()
        assert fork.exitcode is not None
        return _shell_status(fork.exitcode), stopped

    def _start_postgres(self) -> str:
        programs = os.path.dirname(dict(self.toolchain.programs)["initdb"])
        return start_reaper(self.session_folder, "postgres", programs)

    def _inherited_variables(self) -> dict[str, str]:
        # PGHOSTADDR or PGSERVICE would send a runner to one of the user's real databases.
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
        # Tools call one another by name: tsc runs node, and the SQL runner psql.
        folders = dict.fromkeys(os.path.dirname(path) for _, path in self.toolchain.programs)
        return {**inherited, "PATH": os.pathsep.join([*folders, *os.get_exec_path()])}
