"""Kills, Ctrl-C, dead workers and two runs at once. Pipes tell each test when to act."""

import os
import signal

import pytest

from tests.build.projects import TIMEOUT, ids

pytestmark = pytest.mark.process


@pytest.fixture
def stalled(fresh):
    """Starts a run that stalls in `gen` until the pipe `go` is closed. Gives it and that worker."""
    fresh.copy_rulec()
    for name in ("here", "go"):
        os.mkfifo(fresh.root / name)
    fresh.plant(
        "gen",
        "if os.path.exists('go'): here = open('here', 'w'); "
        "print(os.getpid(), file=here, flush=True); open('go').read(); os.remove('go')",
    )
    with fresh.start("-n", "1") as run, open(fresh.root / "here") as here:
        yield run, int(here.readline()), here
        run.kill()


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_run_stopped_half_way(fresh, stalled, assert_clean, number):
    run, worker, here = stalled
    run.send_signal(number)
    output, _ = run.communicate(timeout=TIMEOUT)
    assert here.read() == ""  # returns when the worker has gone
    assert "Traceback" not in output
    if number != signal.SIGKILL:
        assert run.returncode == 130
        assert "stopped early" in output and not fresh.report()["complete"]
        with pytest.raises(ProcessLookupError):
            os.killpg(worker, 0)
    (fresh.root / "go").unlink()
    ran = fresh.run()["ran"]
    assert "gen:fee:python" in ran and "parse:door" not in ran
    assert_clean(fresh)


def test_a_dead_worker_fails_one_task(fresh, stalled, assert_clean):
    run, worker, _ = stalled
    (fresh.root / "go").unlink()
    os.kill(worker, signal.SIGKILL)
    output, _ = run.communicate(timeout=TIMEOUT)
    report = fresh.report()
    assert run.returncode == 1 and "The worker process died (Killed" in output
    assert len(report["failed"]) == 1 and report["complete"]
    assert ids(fresh.run()["ran"]) == ids(report["failed"])
    assert_clean(fresh)


def test_two_runs_at_once(fresh, stalled, assert_clean):
    first, _, _ = stalled
    with fresh.start() as second:
        assert "Waiting for another run" in second.stdout.readline()
        open(fresh.root / "go", "w").close()
        assert first.wait(TIMEOUT) == 0
        assert second.wait(TIMEOUT) == 0
    assert fresh.report()["ran"] == []
    assert_clean(fresh)


def test_edit_kill_and_revert(built, assert_clean):
    built.edit("rules/fee.rule", "700EURc", "800EURc")
    built.append(
        "dodo.py",
        """
        import os
        def task_die():
            return {"actions": [lambda: os.kill(os.getpid(), 9)], "task_dep": ["gen:fee:sql"]}
        """,
    )
    built.doit("die", status=-signal.SIGKILL)
    built.edit("rules/fee.rule", "800EURc", "700EURc")
    assert "gen:fee:sql" in built.run("rule")["ran"]
    assert_clean(built)
