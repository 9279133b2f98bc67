"""However a run ends, it leaves no container, server, command or folder."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from tests.toolchains.support import containers_of, eventually, in_image, on_host

pytestmark = pytest.mark.process

ENDINGS = pytest.mark.parametrize(
    ("send", "number"),
    [(os.killpg, signal.SIGINT), (os.kill, signal.SIGKILL), (os.killpg, signal.SIGKILL)],
    ids=["ctrl-c", "owner killed", "owner and workers killed"],
)


@contextmanager
def hanging_run(mode):
    with subprocess.Popen(
        [sys.executable, Path(__file__).with_name("owner.py"), mode],
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as owner:
        try:
            session, environment, server = map(Path, owner.stdout.readline().split())
            assert eventually((environment / "hanging").exists)
            yield owner, session, server, int((environment / "hanging").read_text())
        finally:
            with suppress(ProcessLookupError):
                os.killpg(owner.pid, signal.SIGKILL)


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.toolchain
@ENDINGS
def test_no_container_is_left(send, number):
    in_image("postgres")
    with hanging_run("docker") as (owner, session, _, _):
        assert len(containers_of(session)) == 1
        send(owner.pid, number)
        assert eventually(lambda: containers_of(session) == [] and not session.exists())


@ENDINGS
def test_no_server_or_command_is_left_on_the_host(send, number):
    on_host("postgres")
    with hanging_run("host") as (owner, session, server, command):
        postmaster = int((server / "postmaster.pid").read_text().split()[0])
        assert is_running(postmaster) and is_running(command)
        send(owner.pid, number)
        assert eventually(lambda: not (is_running(postmaster) or is_running(command)))
        assert eventually(lambda: not (server.exists() or session.exists()))
