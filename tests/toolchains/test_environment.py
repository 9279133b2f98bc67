"""What an environment promises, checked alike on the host and in a container."""

import fcntl
import gc
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

from rulec.toolchains import Completed, ToolchainError, engine, open_session
from rulec.toolchains import environment as environment_module
from rulec.toolchains.container import running_container
from tests.toolchains.support import containers_of, eventually, in_image, on_host

pytestmark = pytest.mark.process

# A background child that holds a lock in the folder for as long as it lives.
CHILD = (
    """python3 -c 'import fcntl, time; f = open("lock", "w"); fcntl.flock(f, fcntl.LOCK_EX); """
    """open("ready", "w"); time.sleep(600)' & until [ -e ready ]; do sleep 0.05; done"""
)


@pytest.fixture(params=["host", "container"])
def environment(request, session):
    # The postgres image is the one with a Python.
    toolchain = on_host("python") if request.param == "host" else in_image("postgres")
    with session.environment(toolchain) as opened:
        yield opened


def child_is_gone(environment):
    with open(environment.folder / "lock") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


@pytest.mark.toolchain
def test_streams_and_status_come_back_apart(environment):
    data = bytes(range(256)) * 4096
    done = environment.run(["sh", "-c", "cat; echo trouble >&2; exit 3"], stdin=data)
    assert (done.status, done.stdout, done.stderr, done.ok) == (3, data, b"trouble\n", False)


@pytest.mark.toolchain
def test_arguments_and_environment_stay_text(environment):
    words = ["a b", "$(id)", "'\"\\", "", "*", "運賃\n"]
    done = environment.run(
        ["sh", "-c", 'printf "%s|" "$V" "$@"', "sh", *words], env={"V": "`id` 円"}
    )
    assert done.stdout.decode() == "|".join(["`id` 円", *words, ""])


@pytest.mark.toolchain
def test_the_folder_is_shared_and_its_files_are_the_callers(environment):
    (environment.folder / "sub").mkdir()
    (environment.folder / "sub" / "given").write_text("x")
    assert environment.run(["cp", "given", environment.folder / "made"], cwd="sub").ok
    assert (environment.folder / "made").stat().st_uid == os.getuid()


@pytest.mark.toolchain
def test_a_missing_program_is_named(environment):
    done = environment.run(["no-such-compiler"])
    assert done.status == 127
    assert b"no-such-compiler" in done.stderr


@pytest.mark.toolchain
def test_a_crash_is_a_failure(environment):
    done = environment.run(["sh", "-c", "kill -TERM $$"])
    assert (done.status, done.stopped, done.ok) == (143, None, False)


@pytest.mark.toolchain
def test_a_hung_command_times_out_with_its_output(environment):
    done = environment.run(
        ["sh", "-c", "trap '' TERM; echo so far; echo oh >&2; sleep 600"], timeout=2
    )
    assert not done.ok
    assert done.describe().endswith("timed out after 2 s\nso far\noh")


@pytest.mark.toolchain
def test_a_hung_command_takes_its_children_along(environment, monkeypatch):
    # Stopped by its output, not by the clock, so that the child is sure to have started.
    monkeypatch.setattr(environment_module, "MAX_OUTPUT_BYTES", 3)
    done = environment.run(["sh", "-c", f"{CHILD}; echo too much; sleep 600"])
    assert done.stopped == "was stopped after printing over 3 bytes"
    assert eventually(lambda: child_is_gone(environment))


@pytest.mark.toolchain
def test_no_child_outlives_a_command_that_ends(environment):
    assert environment.run(["sh", "-c", CHILD]).ok
    assert eventually(lambda: child_is_gone(environment))


def test_long_output_is_shown_by_its_two_ends():
    text = Completed(("cc",), 1, b"first" + b"." * 99999 + b"last\xff", b"").describe()
    assert text.startswith("`cc` exited with status 1\nfirst")
    assert text.endswith("last\ufffd")
    assert len(text) < 5000


def test_python3_on_the_host_is_this_interpreter(session):
    with session.environment(on_host("python")) as environment:
        done = environment.run(["python3", "-c", "import sys; print(sys.prefix)"])
    assert done.stdout.decode().strip() == sys.prefix
    assert not environment.folder.exists()


@pytest.mark.toolchain
def test_a_container_has_only_loopback_and_runs_as_the_caller(session):
    with session.environment(in_image("php")) as environment:
        assert environment.run(["cat", "/proc/net/route"]).stdout.splitlines()[1:] == []
        assert environment.run(["id", "-u"]).stdout == f"{os.getuid()}\n".encode()
    modes = {entry["HostConfig"]["NetworkMode"] for entry in containers_of(session.folder)}
    assert modes == {"none"}


@pytest.mark.toolchain
def test_a_caller_unknown_to_the_image_gets_a_name(tmp_path, monkeypatch):
    tag = in_image("php").tag
    monkeypatch.setattr(os, "getuid", lambda: 4321)
    with running_container(tag, tmp_path) as container, engine.connect() as client:
        identity = client.exec_start(client.exec_create(container, ["id"]))
    assert identity.startswith(b"uid=4321(caller)")


def host_name(session, toolchain):
    with session.environment(toolchain) as environment:
        return environment.run(["uname", "-n"]).stdout


@pytest.mark.toolchain
def test_workers_share_one_container_started_on_demand():
    toolchains = [in_image("node"), in_image("typescript")] * 2
    with open_session() as session:
        assert containers_of(session.folder) == []
        with ProcessPoolExecutor(2, get_context("fork")) as pool:
            names = set(pool.map(host_name, [session] * 4, toolchains))
        assert names == {host_name(session, toolchains[0])}
        assert len(containers_of(session.folder)) == 1
    assert containers_of(session.folder) == []
    assert not session.folder.exists()


def test_a_closed_session_starts_nothing():
    with open_session() as session:
        pass
    with pytest.raises(ToolchainError, match="the run has ended"):
        host_name(session, on_host("python"))


@pytest.mark.toolchain
def test_an_image_removed_since_resolving_is_an_error():
    gone = in_image("php")._replace(tag="rulec-toolchain-php:gone")
    with open_session() as session, pytest.raises(ToolchainError, match="No such image"):
        host_name(session, gone)


@pytest.mark.toolchain
def test_commands_in_a_container_leave_no_descriptor_open(session):
    def open_after_a_environment():
        with session.environment(in_image("php")) as environment:
            assert environment.run(["true"]).ok and environment.run(["true"]).ok
        return len(os.listdir("/dev/fd"))

    gc.disable()  # as it nearly is in a worker
    try:
        assert len({open_after_a_environment() for _ in range(3)}) == 1
    finally:
        gc.enable()
