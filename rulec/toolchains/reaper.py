"""The reaper process: `python -m rulec.toolchains.reaper SESSION_FOLDER KIND ARGUMENT`.

It starts one thing, prints its name (or, on stderr, why it could not), and stays in the background
to remove it when the session's owner is gone. See lifetime.py.
"""

import os
import sys
from contextlib import AbstractContextManager
from pathlib import Path

from rulec.toolchains import lifetime
from rulec.toolchains.errors import ToolchainError


def _service(folder: Path, kind: str, argument: str) -> AbstractContextManager[str]:
    if kind == "containers":
        from rulec.toolchains.container import container_service

        return container_service(folder)
    from rulec.toolchains.postgres import host_server

    return host_server(Path(argument))


def _answer(name: str) -> None:
    """The caller reads our streams to their end, so they must end here."""
    print(name, flush=True)
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(nowhere, stream.fileno())


def keep(folder: Path, kind: str, argument: str) -> None:
    with lifetime.as_reaper(folder):
        if lifetime.is_open(folder):
            with _service(folder, kind, argument) as name:
                _answer(name)
                lifetime.wait_for_end(folder)


if __name__ == "__main__" and os.fork() == 0:
    try:
        keep(Path(sys.argv[1]), sys.argv[2], sys.argv[3])
    except (ToolchainError, OSError) as error:
        sys.exit(str(error))
