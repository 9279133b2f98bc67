"""Real servers for a test, each listening on loopback only."""

import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

from tests.toolchains.support import eventually

LOOPBACK = "127.0.0.1"


def free_ports(count):
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


@contextmanager
def serving(command, folder, port=None, **options):
    """Runs the command in the folder, with its output in `log` there, until the block ends."""
    if shutil.which(command[0]) is None:
        pytest.skip(f"{command[0]} is not on PATH")
    folder.mkdir(exist_ok=True)
    with (
        open(folder / "log", "wb") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, **options) as process,
    ):
        try:
            assert eventually(lambda: not port or is_listening(port) or process.poll() is not None)
            assert process.poll() is None, (folder / "log").read_text()
            yield process
        finally:
            process.kill()
