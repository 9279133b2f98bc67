"""Runs commands in the run's container for an image."""

import json
import os
import socket
import time
from contextlib import ExitStack, suppress
from functools import partial
from multiprocessing.connection import wait
from pathlib import Path

from rulec.toolchains import engine, postgres
from rulec.toolchains.building import build_image
from rulec.toolchains.environment import Command, Environment
from rulec.toolchains.errors import ToolchainError
from rulec.toolchains.lifetime import start_reaper
from rulec.toolchains.resolve import Toolchain

# Docker cannot kill what it has executed. So this script gives the command a process group, and
# kills the group when the command ends or when the script's own input does: that is, when we hang
# up or die. `env` undoes the shell's habit of making background commands ignore interrupts.
_SUPERVISE = """
streams=$1; shift
exec 3<&0 2>/dev/null
setsid env --default-signal sh -c 'exec "$@"' sh "$@" \
  <"$streams/stdin" >"$streams/stdout" 2>"$streams/stderr" 3<&- &
command=$!
{ read -r _ <&3; kill -KILL $command -$command; } >/dev/null &
wait $command
status=$?
kill -KILL $! -$command
exit $status
"""
_SERVER_FOLDER = "/tmp/postgres"
_UNPACK_CLUSTER = ["tar", "--extract", "--file=/opt/cluster.tar", "--directory=/tmp"]
_KILL_TIMEOUT = 60


class ContainerEnvironment(Environment):
    def __init__(self, toolchain: Toolchain, session_folder: Path, on_close: ExitStack) -> None:
        super().__init__(toolchain, session_folder, on_close)
        self._container = self.once(str(toolchain.image), self._start_container)
        self._client = on_close.enter_context(engine.connect())

    def _start_container(self) -> str:
        if self.toolchain.needs_build:
            build_image(str(self.toolchain.image))
        reaper = self.once("containers", partial(start_reaper, self.session_folder, "container"))
        try:
            with socket.socket(socket.AF_UNIX) as line, line.makefile("rb") as answer:
                line.connect(reaper)
                line.sendall(f"{self.toolchain.tag}\n".encode())
                container, problem = json.loads(answer.readline())
        except (OSError, ValueError):
            raise ToolchainError("the process that keeps the run's containers has ended") from None
        if problem:
            raise ToolchainError(problem)
        return str(container)

    def _execute(self, command: Command) -> tuple[int, str | None]:
        attempt = f"run {command.argv[0]} in its container"
        with engine.explained(attempt):
            execution = self._client.exec_create(
                self._container,
                ["sh", "-c", _SUPERVISE, "sh", str(command.streams), *command.argv],
                stdin=True,
                environment=dict(command.variables),
                workdir=str(command.cwd),
            )
            stream = self._client.exec_start(execution, socket=True)
            # The library would leave these two open until the garbage collector came by.
            with stream._sock as theirs, stream._response:
                connection = theirs.dup()
            # The script prints nothing, so there is something to read only at its end.
            has_ended = partial(wait, [connection])
            try:
                stopped = self._watch(command, has_ended)
            finally:
                with connection, suppress(OSError):
                    connection.shutdown(socket.SHUT_WR)
                    has_ended(_KILL_TIMEOUT)
            deadline = time.monotonic() + _KILL_TIMEOUT
            while (status := self._client.exec_inspect(execution)["ExitCode"]) is None:
                if time.monotonic() > deadline:
                    raise ToolchainError(f"could not {attempt}: it would not end")
                time.sleep(0.01)
        return status, stopped

    def _start_postgres(self) -> str:
        nobody = [f"--reuid={postgres.NOBODY}", f"--regid={postgres.NOBODY}", "--clear-groups"]
        prefix = ["setpriv", *nobody] if os.getuid() == 0 else []
        for argv in (_UNPACK_CLUSTER, postgres.start_command(_SERVER_FOLDER)):
            done = self.run([*prefix, *argv], cwd="/")
            if not done.ok:
                raise ToolchainError(f"could not start PostgreSQL: {done.describe()}")
        return _SERVER_FOLDER
