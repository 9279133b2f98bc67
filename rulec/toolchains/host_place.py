"""Commands run directly on this machine."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

from rulec.toolchains.place import Command, Place

# The shell reports a missing program just as it does in a container.
_LAUNCH = ("/bin/sh", "-c", 'exec "$@"', "sh")


class HostPlace(Place):
    def _start(self, command: Command) -> "_Process":
        programs = {"python3": sys.executable, **dict(self.toolchain.programs)}
        program, *arguments = command.argv
        with (
            open(command.streams / "stdin", "rb") as stdin,
            open(command.streams / "stdout", "wb") as stdout,
            open(command.streams / "stderr", "wb") as stderr,
        ):
            process = subprocess.Popen(
                [*_LAUNCH, programs.get(program, program), *arguments],
                cwd=command.cwd,
                env={**self._inherited_environment(), **command.environment},
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                user=command.user,
                group=command.user,
                extra_groups=None if command.user is None else (),
                start_new_session=True,
            )
        return _Process(process)

    def _inherited_environment(self) -> dict[str, str]:
        # PGHOSTADDR or PGSERVICE would send a runner to one of the user's real databases.
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
        # Tools call one another by name: tsc runs node, and the SQL runner psql.
        folders = dict.fromkeys(os.path.dirname(path) for _, path in self.toolchain.programs)
        return {**inherited, "PATH": os.pathsep.join([*folders, *os.get_exec_path()])}


class _Process:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process = process

    def has_ended(self, within: float) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(within)
        return self._process.returncode is not None

    def finish(self) -> int:
        # macOS refuses permission for a group that holds only the dead.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        status = self._process.wait()
        return status if status >= 0 else 128 - status
