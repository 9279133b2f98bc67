"""`rulec watch`."""

import signal
import subprocess
import sys
import threading

import pytest

from tests.build.projects import TIMEOUT, ids, rule

SAVES_ONCE = """
def task_save():
    def save(path=__import__("pathlib").Path("rules/fee.rule")):
        if "700" in (text := path.read_text()):
            path.write_text(text.replace("700", "750"))

    return {"actions": [save], "task_dep": ["prove"]}
"""


@pytest.mark.process
def test_each_save_starts_one_run(built):
    built.append("dodo.py", SAVES_ONCE)
    command = [sys.executable, "-m", "rulec", "watch", "-n", "1", "prove", "save"]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    process = subprocess.Popen(command, cwd=built.root / "rules", env=built.environment, **options)
    watchdog = threading.Timer(TIMEOUT, process.kill)
    watchdog.start()

    def next_run():
        printed = ""
        while not (line := process.stdout.readline()).startswith("Watching"):
            assert line, printed
            printed += line
        return printed

    def proved():
        return ids(name for name in built.report()["ran"] if name != "save")

    try:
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
        built.configure(rules=["rules/*.rule"])
        assert "0 failed" in next_run() and proved() == set()
    finally:
        process.send_signal(signal.SIGTERM)
        rest, _ = process.communicate()
        watchdog.cancel()
    assert (process.returncode, rest) == (130, "")
