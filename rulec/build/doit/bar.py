"""Draws the progress bar."""

from collections.abc import Iterable
from typing import TextIO

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Column


class Bar:
    """Drawn only when asked, so no thread writes while a task or a finding does."""

    def __init__(self, stream: TextIO) -> None:
        rest_of_line = Column(ratio=1, no_wrap=True, overflow="ellipsis")
        self._progress = Progress(
            BarColumn(bar_width=24),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False, table_column=rest_of_line),
            console=Console(file=stream),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
            expand=True,
        )
        self._line = self._progress.add_task("")

    def draw(self, done: int, total: int, running: Iterable[str]) -> None:
        self._progress.update(
            self._line, completed=done, total=total, description="  ".join(running)
        )
        self._progress.start()
        self._progress.refresh()

    def erase(self) -> None:
        if self._progress.live.is_started:
            self._progress.stop()
