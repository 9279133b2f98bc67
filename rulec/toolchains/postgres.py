"""Starts a throw-away PostgreSQL server. As a program, this is the reaper of one on the host.

It has no TCP port. Its socket lies in its data folder, which only its owner may enter, so it needs
no password.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rulec.toolchains.errors import ToolchainError
from rulec.toolchains.lifetime import reap

NOBODY = 65534
"""Whom the server runs as when the caller is root, which PostgreSQL refuses."""

_ROLE = "rulec"


def _initdb_command(folder: str) -> list[str]:
    """The image's Dockerfile repeats these options for its own cluster."""
    cluster = ["--no-sync", "--auth=trust", f"--username={_ROLE}", "--encoding=UTF8", "--locale=C"]
    return ["initdb", "--pgdata", folder, *cluster]


def start_command(folder: str) -> list[str]:
    """Starts the folder's cluster as a daemon."""
    # -F turns off fsync; JIT compilation of a large table's query takes longer than running it.
    server = f"-F -h '' -k {folder} -c jit=off -c dynamic_shared_memory_type=mmap"
    return ["pg_ctl", "start", "--pgdata", folder, "--wait", "--log", f"{folder}/log", "-o", server]


def client_variables(folder: str, database: str = "postgres") -> dict[str, str]:
    return {"PGHOST": folder, "PGUSER": _ROLE, "PGDATABASE": database, "PGCLIENTENCODING": "UTF8"}


@contextmanager
def host_server(programs: Path) -> Iterator[str]:
    """Run a server from the folder of PostgreSQL's programs, and give its socket's folder."""
    # Not under TMPDIR: a socket's path is limited to about 100 bytes, and nobody must reach it.
    folder = tempfile.mkdtemp(prefix="rulec-postgres-", dir="/tmp")
    try:
        if os.getuid() == 0:
            os.chown(folder, NOBODY, NOBODY)
        for argv in (_initdb_command(folder), start_command(folder)):
            done = _as_server_user(programs, argv)
            if done.returncode:
                raise ToolchainError(f"could not start PostgreSQL: {done.stderr.strip()}")
        yield folder
    finally:
        _as_server_user(programs, ["pg_ctl", "stop", "--pgdata", folder, "--mode=immediate"])
        shutil.rmtree(folder)


def _as_server_user(programs: Path, argv: list[str]) -> subprocess.CompletedProcess[str]:
    user = NOBODY if os.getuid() == 0 else None
    return subprocess.run(
        [programs / argv[0], *argv[1:]],
        cwd="/",
        # None of ours: PGPORT would move the socket, and macOS's postmaster needs a locale.
        env={"PATH": os.defpath, "LC_ALL": "C"},
        user=user,
        group=user,
        extra_groups=None if user is None else (),
        capture_output=True,
        errors="replace",
    )


if __name__ == "__main__":
    reap(Path(sys.argv[1]), host_server(Path(sys.argv[2])))
