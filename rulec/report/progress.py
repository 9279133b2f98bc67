"""Says on a terminal what rulec is working on, once that has taken a while."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

from rulec.report.display import harmless
from rulec.report.finding import Prose

_AFTER, _EVERY = 2.0, 0.25  # seconds
_ERASE = "\r\x1b[K"
_UNWRAPPED = "\x1b[?7l{}\x1b[?7h"  # a line that wrapped could not be erased

_terminal: tuple[TextIO, Callable[[], str]] | None = None
_work: list[Prose] = []  # outermost first


def show_on(stream: TextIO, language: Callable[[], str]) -> None:
    """Until this is called with a terminal, nothing is shown."""
    global _terminal
    _terminal = (stream, language) if stream.isatty() else None


@contextmanager
def working_on(what: Prose) -> Iterator[None]:
    """May be nested. Nothing else may print inside it."""
    done, painter = threading.Event(), None
    if _terminal and not _work:
        stream, language = _terminal
        painter = threading.Thread(target=_paint, args=(stream, language(), done), daemon=True)
        painter.start()
    _work.append(what)
    try:
        yield
    finally:
        _work.pop()
        done.set()
        if painter:
            painter.join()


def _paint(stream: TextIO, lang: str, done: threading.Event) -> None:
    started = time.monotonic()
    if done.wait(_AFTER):
        return
    from rulec.report.wording import word

    while not done.is_set():
        doing = ": ".join(harmless(word(each, lang)) for each in list(_work))
        line = f"{time.monotonic() - started:.0f} s  {doing}"
        print(_ERASE + _UNWRAPPED.format(line), end="", file=stream, flush=True)
        done.wait(_EVERY)
    print(_ERASE, end="", file=stream, flush=True)
