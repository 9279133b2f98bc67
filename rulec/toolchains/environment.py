"""Runs a toolchain's commands in a scratch folder, under a time limit.

A command's three streams are files, not pipes. So nothing can block on a full pipe or on a child
that keeps one open, a killed command's output is already saved, and a container needs no more than
the folder that it shares with us.
"""

import os
import shlex
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from rulec.toolchains.errors import ToolchainError
from rulec.toolchains.lifetime import is_open, once
from rulec.toolchains.resolve import Toolchain

DEFAULT_TIMEOUT = 300.0
MAX_OUTPUT_BYTES = 1 << 30
_OUTPUTS = ("stdout", "stderr")
_WATCH_INTERVAL = 0.1
_SHOWN_CHARACTERS = 4000


class Completed(NamedTuple):
    """What a command did."""

    argv: tuple[str, ...]
    status: int
    """As a shell gives it: 127 for no such program, 128 + N after signal N."""
    stdout: bytes
    stderr: bytes
    stopped: str | None = None
    """Why we killed it, if we did, such as "timed out after 60 s"."""

    @property
    def ok(self) -> bool:
        return self.status == 0 and self.stopped is None

    def describe(self) -> str:
        """The command, how it ended and what it printed (cut in the middle if long)."""
        ending = self.stopped or f"exited with status {self.status}"
        printed = [_abridged(stream) for stream in (self.stdout, self.stderr) if stream.strip()]
        return "\n".join([f"`{shlex.join(self.argv)}` {ending}", *printed])


def _abridged(stream: bytes) -> str:
    text = stream.decode(errors="replace").rstrip()
    if len(text) <= _SHOWN_CHARACTERS:
        return text
    half = _SHOWN_CHARACTERS // 2
    return f"{text[:half]}\n[…]\n{text[-half:]}"


class Command(NamedTuple):
    """What an environment is asked to run."""

    argv: tuple[str, ...]
    cwd: Path
    variables: Mapping[str, str]
    streams: Path
    """A folder that holds the files `stdin`, `stdout` and `stderr`."""
    timeout: float


class Environment(ABC):
    """Runs one toolchain's commands. Get one from `Session.environment`."""

    def __init__(self, toolchain: Toolchain, session_folder: Path, on_close: ExitStack) -> None:
        import tempfile

        scratch = tempfile.TemporaryDirectory(
            prefix=f"{toolchain.name}-", dir=session_folder, ignore_cleanup_errors=True
        )
        self._private = Path(on_close.enter_context(scratch))
        self._on_close = on_close
        self.toolchain = toolchain
        self.folder = self._private / "work"
        """Empty at first. Commands see it by this same path."""
        self.session_folder = session_folder
        """Commands see this too. It lasts as long as the run."""
        self.folder.mkdir()

    def run(
        self,
        argv: Sequence[str | Path],
        *,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        cwd: str | Path = ".",
        timeout: float = DEFAULT_TIMEOUT,
    ) -> Completed:
        """Run a command in `folder`, or in `cwd` below it. No child of it outlives the call.

        Name programs plainly (`rustc`, `gofmt`, `./runner`). On the host `python3` is this
        interpreter. `env` adds to its variables. A command that fails or hangs is a
        result; ToolchainError means that the environment itself is broken.
        """
        import tempfile

        words = tuple(map(str, argv))
        variables = {**dict(self.toolchain.variables), **(env or {})}
        with tempfile.TemporaryDirectory(dir=self._private) as name:
            streams = Path(name)
            outputs = [streams / output for output in _OUTPUTS]
            (streams / "stdin").write_bytes(stdin)
            for output in outputs:
                output.touch()
            command = Command(words, self.folder / cwd, variables, streams, timeout)
            status, stopped = self._execute(command)
            # On a full disk, this raises. What the command printed would be cut short and mislead.
            (streams / "room").write_bytes(b"\0")
            stdout, stderr = (output.read_bytes() for output in outputs)
        return Completed(words, status, stdout, stderr, stopped)

    def once(self, name: str, make: Callable[[], str]) -> str:
        """What `make` gave at the run's first call with this name, in any of its environments."""
        return once(self.session_folder, name, make)

    def postgres(self) -> dict[str, str]:
        """libpq's variables, to pass as `env`, for an empty database that is dropped on closing.

        Only for the `postgres` toolchain. The run has one server, which listens on a unix socket
        only, starts at the first call and stops with the session.
        """
        from rulec.toolchains.postgres import client_variables

        name = f"server-{self.toolchain.image or 'host'}"
        server = self.once(name, self._start_postgres)
        database = f"scratch_{os.urandom(8).hex()}"

        def administer(statement: str) -> Completed:
            return self.run(["psql", "-X", "-c", statement], env=client_variables(server))

        if not (done := administer(f"CREATE DATABASE {database}")).ok:
            raise ToolchainError(f"could not make a database: {done.describe()}")
        # Each takes 8 MB, which a run over many rules would feel.
        self._on_close.callback(administer, f"DROP DATABASE {database} WITH (FORCE)")
        return client_variables(server, database)

    def _watch(self, command: Command, has_ended: Callable[[float], object]) -> str | None:
        """Wait for the command's end, or give the reason to stop waiting.

        `has_ended` waits for it, at most the given number of seconds.
        """
        deadline = time.monotonic() + command.timeout
        while not has_ended(_WATCH_INTERVAL):
            if not is_open(self.session_folder):
                raise ToolchainError("the run has ended")
            if time.monotonic() >= deadline:
                return f"timed out after {command.timeout:g} s"
            if sum((command.streams / name).stat().st_size for name in _OUTPUTS) > MAX_OUTPUT_BYTES:
                return f"was stopped after printing over {MAX_OUTPUT_BYTES:,} bytes"
        return None

    @abstractmethod
    def _execute(self, command: Command) -> tuple[int, str | None]:
        """Start, watch, then kill what is left. Gives the exit status and `_watch`'s answer."""

    @abstractmethod
    def _start_postgres(self) -> str:
        """Start a server that ends with the session, and give its socket's folder."""
