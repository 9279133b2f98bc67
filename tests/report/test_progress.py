"""What a terminal is told about long work."""

import io
import threading

import pytest

from rulec.report import progress
from rulec.report.finding import say


class Screen(io.StringIO):
    def __init__(self, is_terminal):
        super().__init__()
        self.isatty, self.named = lambda: is_terminal, threading.Event()

    def write(self, text):
        if "fees" in text:
            self.named.set()
        return super().write(text)


@pytest.fixture
def screen(monkeypatch):
    monkeypatch.setattr(progress, "_terminal", None)

    def attach(is_terminal, after):
        monkeypatch.setattr(progress, "_AFTER", after)
        progress.show_on(shown := Screen(is_terminal), lambda: "en")
        return shown

    return attach


def test_long_work_is_named_and_then_erased(screen):
    shown = screen(True, after=0)
    outer, inner = say("checking {path}", path="a\x1b.rule"), say("proving `{name}`", name="fees")
    with progress.working_on(outer), progress.working_on(inner):
        assert shown.named.wait(60)
    assert "checking a<U+001B>.rule: proving `fees`" in shown.getvalue()
    assert shown.getvalue().endswith("\r\x1b[K")


@pytest.mark.parametrize(("is_terminal", "after"), [(True, 600), (False, 0)])
def test_quick_work_and_pipes_get_nothing(screen, is_terminal, after):
    shown = screen(is_terminal, after)
    with progress.working_on(say("proving `{name}`", name="fees")):
        assert not shown.named.wait(0.05)
    assert not shown.getvalue()
