"""The reaper that starts and removes a run's containers. Its argument is the session's folder.

One reaper serves them all, because loading the `docker` package costs about as much as starting a
container does.
"""

import json
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingUnixStreamServer
from threading import Thread

from docker.errors import APIError, NotFound
from docker.types import Mount

from rulec.toolchains import engine, lifetime
from rulec.toolchains.errors import ToolchainError
from rulec.toolchains.postgres import NOBODY

SESSION_LABEL = "rulec.session"

# It lasts as long as its input, which the reaper holds open, so it goes even if the reaper is
# killed too. The shell stays as process 1 to reap what commands leave behind.
_IDLE = ["sh", "-c", "cat; exit"]
_POLL_SECONDS = 0.1


@contextmanager
def container_service(session_folder: Path) -> Iterator[str]:
    """A socket that answers a line with an image's tag by one with `[container id, problem]`.

    Leaving the block waits for the session to end, and for every container to be removed.
    """

    class Request(StreamRequestHandler):
        def handle(self) -> None:
            tag = self.rfile.readline().decode().strip()
            try:
                with running_container(tag, session_folder) as container:
                    self._answer(container, None)
                    lifetime.wait_for_end(session_folder)
            except ToolchainError as error:
                self._answer(None, str(error))

        def _answer(self, container: str | None, problem: str | None) -> None:
            with suppress(OSError):  # the asker has died; the rest of the run may still go on
                self.wfile.write(f"{json.dumps([container, problem])}\n".encode())

    # Not under TMPDIR: a socket's path is limited to about 100 bytes.
    with (
        tempfile.TemporaryDirectory(prefix="rulec-reaper-", dir="/tmp") as private,
        ThreadingUnixStreamServer(f"{private}/socket", Request) as server,
    ):
        Thread(target=server.serve_forever, args=[_POLL_SECONDS]).start()
        try:
            yield f"{private}/socket"
        finally:
            server.shutdown()


@contextmanager
def running_container(tag: str, session_folder: Path) -> Iterator[str]:
    """The id of a container with no network that sees the session's folder and runs as us."""
    with engine.explained(f"start a container of {tag}"), engine.connect() as client:
        container = client.create_container(
            tag,
            _IDLE,
            user=f"{os.getuid()}:{os.getgid()}",
            stdin_open=True,
            # Loopback stays. Setting up even the network "none" is a third of a container's cost.
            network_disabled=True,
            labels={SESSION_LABEL: str(session_folder)},
            # The proxies in Docker's settings are of no use here, and may hold a password.
            use_config_proxy=False,
            host_config=client.create_host_config(
                auto_remove=True,
                network_mode="none",
                security_opt=["no-new-privileges"],
                tmpfs={"/tmp": "exec,mode=1777"},
                mounts=_mounts(session_folder),
            ),
        )["Id"]
        try:
            with client.attach_socket(container, {"stdin": 1, "stream": 1}):
                client.start(container)
                yield container
        finally:
            # Docker refuses if it is already removing the container; then wait until it has.
            with suppress(APIError):
                client.remove_container(container, force=True)
            with suppress(NotFound):
                client.wait(container, condition="removed")


def _mounts(session_folder: Path) -> list[Mount]:
    # PostgreSQL, among others, refuses a user who has no entry.
    users = {"root": (0, 0), "nobody": (NOBODY, NOBODY), "caller": (os.getuid(), os.getgid())}
    with tempfile.NamedTemporaryFile("w", dir=session_folder, delete=False) as passwd:
        passwd.writelines(f"{name}:x:{u}:{g}::/tmp:/bin/sh\n" for name, (u, g) in users.items())
    os.chmod(passwd.name, 0o644)
    return [
        Mount(str(session_folder), str(session_folder), type="bind"),
        Mount("/etc/passwd", passwd.name, type="bind", read_only=True),
    ]


if __name__ == "__main__":
    lifetime.reap(Path(sys.argv[1]), container_service(Path(sys.argv[1])))
