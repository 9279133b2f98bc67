"""The state of one editor's connection: its buffers, their checks, and what it is told unasked."""

import asyncio
import os
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from operator import attrgetter
from typing import TypeVar
from urllib.parse import quote

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path

from rulec import __version__
from rulec.lsp.checking import Report
from rulec.lsp.diagnostics import diagnostics
from rulec.lsp.document import Document
from rulec.lsp.files import Buffer, Files, real_path
from rulec.lsp.positions import Positions
from rulec.lsp.scheduling import Checks
from rulec.lsp.workers import Workers
from rulec.report.finding import Span, say
from rulec.report.wording import word

_POLL_SECONDS = 0.5  # not every editor reports changes on disk, and none those outside its folders
_SLOW_SECONDS = 1.0

_Result = TypeVar("_Result")


class Session(LanguageServer):
    def __init__(self, lang: str, budget: int | None) -> None:
        # Whole texts, because pygls misplaces a partial change after a form feed or U+2028.
        super().__init__("rulec", __version__, lsp.TextDocumentSyncKind.Full)
        self.lang, self.workers = lang, Workers()
        self.checks = Checks(self.workers, budget, self.files, self._on_start, self._on_report)
        self._buffers: dict[str, Buffer] = {}  # by URI, the last to be edited last
        self._real_paths: dict[str, str] = {}
        self._documents: dict[str, Document] = {}  # only the reader touches these
        self._reader = ThreadPoolExecutor(1)  # so that parsing a long file delays no edit
        self._published: dict[str, Buffer] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def put(self, uri: str) -> None:
        """Takes the text that pygls now has."""
        document = self.workspace.get_text_document(uri)
        path = to_fs_path(uri) or os.path.join(os.sep, quote(uri, safe=""), "unsaved.rule")
        text = document.source.encode(errors="surrogatepass")
        self._buffers.pop(uri, None)
        self._buffers[uri] = Buffer(uri, path, document.version or 0, text)
        self._real_paths[uri] = real_path(path)
        self.refresh()

    def close(self, uri: str) -> None:
        for kept in (self._buffers, self._real_paths, self._published):
            kept.pop(uri, None)
        self._reader.submit(self._documents.pop, uri, None)
        self.checks.drop(uri)
        self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))
        self.refresh()

    def refresh(self) -> None:
        self.checks.refresh(reversed(self._buffers.values()))

    def watch_the_disk(self) -> None:
        self.refresh()
        asyncio.get_running_loop().call_later(_POLL_SECONDS, self.watch_the_disk)

    def files(self) -> Files:
        uris = [folder.uri for folder in self.workspace.folders.values()] or [
            self.workspace.root_uri
        ]
        folders = [path for uri in uris if uri and (path := to_fs_path(uri))]
        return Files({self._real_paths[uri]: each for uri, each in self._buffers.items()}, folders)

    def buffer(self, uri: str) -> Buffer:
        if uri not in self._buffers:
            raise JsonRpcInvalidParams(f"{uri} is not open")
        return self._buffers[uri]

    def positions(self, shown: bytes) -> Positions:
        encoding = self.workspace.position_encoding or "utf-16"
        return Positions(shown, lsp.PositionEncodingKind(encoding).value)

    async def reading(self, uri: str, work: Callable[[Document, Positions], _Result]) -> _Result:
        """Answers from the buffer as it is now, and waits for no check."""
        buffer, files = self.buffer(uri), self.files()

        def read() -> _Result:
            if uri not in self._documents or not files.are_current(self._documents[uri].stamps):
                self._documents[uri] = Document(files, buffer.path)
            return work(self._documents[uri], self.positions(buffer.text))

        return await asyncio.wrap_future(self._reader.submit(read))

    def uri_of(self, files: Files, path: str) -> str:
        buffer = files.buffer(path)
        is_plain = real_path(plain := os.path.normpath(path)) == real_path(path)
        return buffer.uri if buffer else str(from_fs_path(plain if is_plain else real_path(path)))

    def locations(self, files: Files, spans: list[Span]) -> list[lsp.Location]:
        places = {
            path: (self.uri_of(files, path), self.positions(files.as_shown(path)))
            for path in {span.file for span in spans}
        }
        return [lsp.Location(places[s.file][0], places[s.file][1].range(s)) for s in spans]

    def _can(self, capability: str) -> bool:
        with suppress(AttributeError):  # a part of the path is None
            return bool(attrgetter(capability)(self.client_capabilities))
        return False

    def _on_report(self, buffer: Buffer, report: Report) -> None:
        found = list(diagnostics(report, buffer.uri, self.positions(buffer.text), self.lang))
        params = lsp.PublishDiagnosticsParams(buffer.uri, found, buffer.version)
        self.text_document_publish_diagnostics(params)
        if self._published.get(buffer.uri) == buffer:  # another file changed, unseen by the editor
            if self._can("workspace.inlay_hint.refresh_support"):
                self.workspace_inlay_hint_refresh(None)
            if self._can("workspace.semantic_tokens.refresh_support"):
                self.workspace_semantic_tokens_refresh(None)
        self._published[buffer.uri] = buffer

    def _on_start(self, buffer: Buffer, check: asyncio.Task[Report]) -> None:
        if self._can("window.work_done_progress"):
            self._tasks.add(task := asyncio.create_task(self._show_if_slow(buffer, check)))
            task.add_done_callback(self._tasks.discard)

    async def _show_if_slow(self, buffer: Buffer, check: asyncio.Task[Report]) -> None:
        """Or a rule that is still being proved would look like one that has passed."""
        await asyncio.wait([check], timeout=_SLOW_SECONDS)
        if check.done():
            return
        title = word(say("checking {path}", path=os.path.basename(buffer.path)), self.lang)
        progress, token = self.work_done_progress, str(uuid.uuid4())
        with suppress(JsonRpcException):
            await progress.create_async(token)
            progress.begin(token, lsp.WorkDoneProgressBegin(title))
            await asyncio.wait([check])
            progress.end(token, lsp.WorkDoneProgressEnd())
