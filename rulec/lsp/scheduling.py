"""Keeps one check for each open buffer, and starts it again when a file that it read changes."""

import asyncio
from collections.abc import Callable, Iterable
from functools import partial

from rulec import RulecError
from rulec.lsp.checking import Report, check_buffer
from rulec.lsp.files import Buffer, Files, Stamp
from rulec.lsp.workers import Workers
from rulec.report.finding import say


class _Check:
    def __init__(self, buffer: Buffer, stamps: dict[str, Stamp]) -> None:
        self.buffer = buffer
        self.stamps = stamps  # until it ends, of the files that the check before it read
        self.task: asyncio.Task[Report]


class Checks:
    def __init__(
        self,
        workers: Workers,
        budget: int | None,
        files_now: Callable[[], Files],
        on_start: Callable[[Buffer, asyncio.Task[Report]], None],
        on_report: Callable[[Buffer, Report], None],
    ) -> None:
        self._workers, self._budget, self._files_now = workers, budget, files_now
        self._on_start, self._on_report = on_start, on_report
        self._checks: dict[str, _Check] = {}  # by URI

    def refresh(self, buffers: Iterable[Buffer]) -> None:
        """Starts, in this order, the checks that are out of date."""
        files = self._files_now()
        for buffer in buffers:
            check = self._checks.get(buffer.uri)
            if not (check and check.buffer == buffer and files.are_current(check.stamps)):
                self._start(buffer)

    def drop(self, uri: str) -> None:
        if check := self._checks.pop(uri, None):
            check.task.cancel()

    def finished(self, uri: str) -> Report | None:
        """That of the present text, if it is ready."""
        check = self._checks.get(uri)
        return check.task.result() if check and check.task.done() else None

    async def report(self, buffer: Buffer) -> Report | None:
        """Waits for it. None if the buffer is edited or closed meanwhile."""
        while (check := self._checks.get(buffer.uri)) and check.buffer == buffer:
            if check.task.done():
                return check.task.result()
            await asyncio.wait([check.task])
        return None

    def _start(self, buffer: Buffer) -> None:
        files, earlier = self._files_now(), self._checks.get(buffer.uri)
        for path in earlier.stamps if earlier else [buffer.path]:
            files.watch(path)
        self.drop(buffer.uri)
        check = self._checks[buffer.uri] = _Check(buffer, files.stamps)
        check.task = asyncio.create_task(self._run(check))
        self._on_start(buffer, check.task)

    async def _run(self, check: _Check) -> Report:
        while True:
            job = partial(check_buffer, self._files_now(), check.buffer.path, self._budget)
            try:
                report = await self._workers.run(job)
            except RulecError as error:
                trouble = say(
                    "The check did not finish, so nothing is proved: {reason}. "
                    "`rulec check` may say more.",
                    reason=error,
                )
                report = Report(check.stamps, troubles=(trouble,))
                break
            # A file that it read for the first time may have changed meanwhile.
            if self._files_now().are_current(report.stamps):
                break
        check.stamps = report.stamps
        self._on_report(check.buffer, report)
        return report
