"""`rulec watch`."""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import pytest

from tests.build.projects import ALWAYS_FORKS, FINE_CLOCK, TIMEOUT, ids, rule, tasks_of

SAVES_ONCE = """
def task_save():
    def save(path=__import__("pathlib").Path("rules/fee.rule")):
        if "700" in (text := path.read_text()):
            path.write_text(text.replace("700", "750"))

    return {"actions": [save], "task_dep": ["prove"]}
"""


TELLS_IF_WARM = "import sys\nprint('warm' if 'jinja2' in sys.modules else 'cold')\n"

pytestmark = pytest.mark.process


@contextmanager
def watching(project, *arguments, folder="."):
    """Gives a function that waits for the next run, and returns what that printed."""
    command = [sys.executable, "-m", "rulec", "watch", "-n", "1", *arguments]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    process = subprocess.Popen(
        command, cwd=project.root / folder, env=project.environment, **options
    )
    watchdog = threading.Timer(TIMEOUT, process.kill)
    watchdog.start()

    def next_run():
        printed = ""
        while not (line := process.stdout.readline()).startswith("Watching"):
            assert line, printed
            printed += line
        assert "Traceback" not in printed, printed
        return printed

    try:
        yield next_run
    finally:
        process.send_signal(signal.SIGTERM)
        rest, _ = process.communicate()
        watchdog.cancel()
    assert (process.returncode, rest) == (130, "")


def save(project, path, old, new):
    """In one step, so that it starts one run, and with the time that the file had."""
    target, draft = project.root / path, project.root / "draft"
    assert old in target.read_text()
    draft.write_text(target.read_text().replace(old, new))
    shutil.copystat(target, draft)
    draft.replace(target)


def test_each_save_starts_one_run(built):
    built.append("dodo.py", SAVES_ONCE)

    def proved():
        return ids(name for name in built.report()["ran"] if name != "save")

    with watching(built, "prove", "save", folder="rules") as next_run:
        next_run()
        assert ".  prove:fee" in next_run()  # for the save during the first run
        built.write("rules/new/tier.rule", rule("tier"))
        assert "FAILED parse:new/tier" in next_run()
        built.write("rules/new/tier.json", '{"enum": ["basic", "gold"]}')
        assert "0 failed" in next_run() and proved() == {"new/tier"}
        built.write("rules/new/tier.json", '{"enum": ["basic", "gold", "black"]}')
        assert "1 failed" in next_run()
        built.append("pyproject.toml", "rule = 1\n")
        assert "did you mean 'rules'" in next_run()
        built.append("pyproject.toml", "[")
        assert "ERROR: pyproject.toml" in next_run()
        built.configure(rules=["rules/*.rule"])
        assert "0 failed" in next_run() and proved() == set()


def test_every_run_ends_as_a_clean_build(built, assert_clean):
    pin = hashlib.sha256(rule("fee").encode()).hexdigest()[:16]
    built.write("rules/caller.rule", rule("caller").replace("DIGEST", pin))
    built.append("dodo.py", FINE_CLOCK + ALWAYS_FORKS + TELLS_IF_WARM)

    def ran():
        assert ("warm" in next_run()) == (sys.platform == "linux")
        assert_clean(built)
        return built.report()["ran"]

    with watching(built) as next_run:
        assert ids(ran()) == {"caller"}
        (built.root / "rules/door.rule").touch()
        assert ran() == []
        save(built, "build/door/python/door_code.py", "member", "mEmber")
        (built.build / "caller/coverage.json").unlink()
        (built.root / "rules/fee.rule").touch()
        assert ran() == ["coverage:caller", "gen:door:python"]
        save(built, "rules/fee.rule", "700EURc", "800EURc")
        assert set(ran()) == tasks_of("fee") and built.report()["failed"] == ["parse:caller"]
        save(built, "pyproject.toml", ', "sql"', "")
        assert ran() == [] and not (built.build / "door/sql").exists()


def test_a_changed_compiler_is_the_one_that_runs(built):
    built.copy_rulec()
    built.append("dodo.py", TELLS_IF_WARM)
    with watching(built) as next_run:
        assert ("warm" in next_run()) == (sys.platform == "linux")
        built.append("rulec/targets/sql/file.sql.jinja", "-- changed\n")
        (built.root / "rules/fee.rule").touch()
        assert "cold" in next_run() and "gen:door:sql" in built.report()["ran"]
        assert "-- changed" in (built.build / "door/sql/door_code.sql").read_text()
    assert built.run()["ran"] == []


def test_workers_have_the_variables_of_dodo_and_none_of_its_code(built):
    built.copy_rulec()
    tell = "print('worker has', os.environ.get('MARK'), hasattr(os, 'mark'), flush=True)"
    built.plant("coverage", tell)
    built.append("dodo.py", "import os\nos.mark = 1\n# variables\n")
    with watching(built, "-a", "coverage:fee") as next_run:
        assert "worker has None False" in next_run()
        save(built, "dodo.py", "# variables", "os.environ['MARK'] = 'set'")
        assert "worker has set False" in next_run()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_the_run_that_stands_by_ends_with_the_watcher(built, number):
    """The output ends only when the last process that has it does."""
    command = [sys.executable, "-m", "rulec", "watch"]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(
        command, cwd=built.root, env=built.environment, start_new_session=True, **options
    ) as process:
        assert any(line.startswith("Watching") for line in process.stdout)
        time.sleep(0.2)  # for the forks; it must also hold before they are made
        (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
        assert process.communicate(timeout=TIMEOUT)[0].strip() == ""


def test_a_rule_added_with_an_edit_is_built_and_then_watched(built):
    with watching(built, "parse") as next_run:
        next_run()
        built.write("rules/new/copy.rule", rule("fee"))  # in a folder that sends no events yet
        save(built, "rules/fee.rule", "700EURc", "800EURc")
        printed = ""
        while "parse:fee" not in printed or "parse:new/copy" not in printed:
            printed += next_run()
        save(built, "rules/new/copy.rule", "700EURc", "900EURc")
        while "parse:new/copy" not in next_run():
            pass


def test_a_plugin_installed_while_a_run_stands_by_is_found(built):
    (built.root / "site").mkdir()
    built.environment["PYTHONPATH"] = str(built.root / "site")
    with watching(built, "parse") as next_run:
        next_run()
        time.sleep(0.2)  # for the search of the next run; it must also hold before that
        built.write("site/extra.py", "print('plug-in loaded')\nclass Reporter: desc = ''\n")
        built.write(
            "site/extra-1.dist-info/entry_points.txt", "[doit.REPORTER]\nx = extra:Reporter"
        )
        (built.root / "rules/fee.rule").touch()
        assert "plug-in loaded" in next_run()
