"""Running `rulec` in this process, in a folder of the test's own."""

from typing import NamedTuple

import pytest

from rulec.cli import main


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def rulec(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RULEC_LANG", raising=False)
    monkeypatch.delenv("RULEC_TRACEBACK", raising=False)
    return lambda *arguments: Ran(main(arguments), *capsys.readouterr())
