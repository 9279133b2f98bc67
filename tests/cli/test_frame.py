import os
import subprocess
import sys
from pathlib import Path

import pytest

from rulec import __version__
from tests.cli.support import SOUND

PROCESS = [sys.executable, "-m", "rulec"]


@pytest.mark.parametrize("flag", ["--version", "-V"])
def test_version(rulec, flag):
    assert rulec(flag) == (0, f"rulec {__version__}\n", "")


def test_help_in_each_of_its_forms(rulec):
    overview = rulec("--help")
    assert overview.status == 0
    assert "explain" in overview.out
    assert rulec("-h") == rulec("help") == overview
    assert rulec() == (2, "", overview.out)
    assert rulec("help", "check") == rulec("check", "--help") == rulec("check", "-h")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("chekc a.rule", "chekc"),
        ("help chekc", "chekc"),
        ("check --fast a.rule", "--fast"),
        ("check", "FILES"),
        ("check a.rule --budget", "--budget"),
        ("check a.rule --budget 0", "--budget"),
        ("check a.rule --format xml", "xml"),
        ("check a.rule --lang fr", "fr"),
        ("check a.rule --budget 5 --budget=5", "--budget is given more than once"),
        ("check --terse a.rule --terse", "--terse is given more than once"),
        ("--lang ja check a.rule --lang ja", "--lang is given more than once"),
        ("check a.rule --terse --format json", "--terse"),
        ("check missing.rule --format json", "missing.rule: No such file"),
        ("check empty", "no .rule file"),
        ("explain E999", "E999"),
        ("explain", "CODE"),
        ("explain E101 --all", "CODE"),
    ],
)
def test_a_bad_command_line_names_its_cause(rulec, line, cause):
    Path("a.rule").write_text(SOUND)
    Path("empty").mkdir()
    ran = rulec(*line.split())
    assert (ran.status, ran.out) == (2, "")
    assert ran.err.startswith("error: ")
    assert cause in ran.err.splitlines()[0]


def test_the_language_comes_from_a_flag_anywhere_then_the_environment(rulec, monkeypatch):
    english, japanese = rulec("explain", "E101"), rulec("--lang", "ja", "explain", "E101")
    assert english != japanese == rulec("explain", "E101", "--lang=ja")
    monkeypatch.setenv("RULEC_LANG", "ja")
    assert rulec("explain", "E101") == japanese
    assert rulec("explain", "--lang", "en", "E101") == english
    monkeypatch.setenv("RULEC_LANG", "jp")
    assert rulec("explain", "E101") == (2, "", "error: RULEC_LANG is 'jp'; it must be en or ja\n")


def test_an_internal_failure_is_one_line_and_status_2(rulec, monkeypatch):
    monkeypatch.setattr("rulec.report.ledger.entries", lambda: 1 / 0)
    ran = rulec("explain", "E101")
    assert ran.status == 2
    assert ran.err.startswith("error: internal failure: ZeroDivisionError")
    assert ran.err.count("\n") == 1


@pytest.mark.process
def test_output_is_utf8_whatever_the_locale():
    environment = {**os.environ, "LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    out = subprocess.check_output([*PROCESS, "explain", "E101", "--lang", "ja"], env=environment)
    assert "入力".encode() in out


@pytest.mark.process
def test_a_closed_pipe_ends_the_command_quietly_and_is_no_pass():
    reading, writing = os.pipe()
    os.close(reading)
    ran = subprocess.run([*PROCESS, "explain", "E101"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (ran.returncode, ran.stderr) == (2, b"")


@pytest.mark.process
@pytest.mark.parametrize("name", ["check", "doc"])
def test_a_command_on_a_plain_table_imports_nothing_heavy(tmp_path, name):
    (tmp_path / "a.rule").write_text(SOUND)
    command = [sys.executable, "-X", "importtime", "-m", "rulec", name, tmp_path]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "click" in imported
    assert not imported & {"rulec.diff", "rulec.lower"}
    assert not imported & {"docker", "doit", "jinja2", "ortools", "rich", "wasmtime", "wcwidth"}
