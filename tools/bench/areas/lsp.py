"""`rulec lsp`: the time from an edit to its findings, and to an answer about the edited text."""

import asyncio
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

from tools.bench.measure import Result, WrongVerdict, rulec, scaled
from tools.bench.tables import rule_text, split_space

_EDITS = 9


def run(folder: Path) -> Iterator[Result]:
    yield from asyncio.run(_session(folder))


class _Editor:
    def __init__(self, path: Path) -> None:
        self.client = LanguageClient("bench", "1")
        self.document = lsp.TextDocumentIdentifier(path.as_uri())
        self._version = 0
        self._published = asyncio.Queue[lsp.PublishDiagnosticsParams]()

        @self.client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def _(params: lsp.PublishDiagnosticsParams) -> None:
            self._published.put_nowait(params)

    def type(self, text: str) -> float:
        """Gives the time of the edit."""
        self._version += 1
        started = time.perf_counter()
        document = lsp.VersionedTextDocumentIdentifier(self._version, self.document.uri)
        change = lsp.TextDocumentContentChangeWholeDocument(f"{text}# {self._version}\n")
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))
        return started

    async def expect(self, codes: list[str]) -> None:
        while (published := await self._published.get()).version != self._version:
            pass
        if [each.code for each in published.diagnostics] != codes:
            raise WrongVerdict(f"expected {codes}, and got {published.diagnostics}")


async def _session(folder: Path) -> list[Result]:
    editor = _Editor(folder / "edited.rule")
    client = editor.client
    await client.start_io(*map(str, rulec("lsp")))
    try:
        await client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities()))
        item = lsp.TextDocumentItem(editor.document.uri, "rule", 0, "")
        client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        return [*await _edits(editor, 40, goal=100), *await _edits(editor, 1_500, goal=500)]
    finally:
        await client.shutdown_async(None)
        client.exit(None)
        await client.stop()  # type: ignore[no-untyped-call]


async def _edits(editor: _Editor, rows: int, goal: float) -> list[Result]:
    boxes = split_space(rows)
    sound, gap = rule_text("edited", boxes), rule_text("edited", boxes[1:])
    cell = lsp.Position(sound[: sound.index("| column_0")].count("\n"), 3)
    times: dict[str, list[float]] = {"gap": [], "typing": [], "hover": []}
    for _ in range(_EDITS):
        started = editor.type(gap)
        await editor.expect(["E101"])
        times["gap"].append(time.perf_counter() - started)

        editor.type(gap)
        await asyncio.sleep(0.003)
        started = editor.type(sound)
        await editor.expect([])
        times["typing"].append(time.perf_counter() - started)

        started = editor.type(sound)
        if not await editor.client.text_document_hover_async(
            lsp.HoverParams(editor.document, cell)
        ):
            raise WrongVerdict("there is no hover on a heading")
        times["hover"].append(time.perf_counter() - started)
        await editor.expect([])
    ms = {name: 1e3 * median(each) for name, each in times.items()}
    return [
        Result(
            f"`rulec lsp`, {rows:,} rows: from an edit to its gap", ms["gap"], "ms", scaled(goal)
        ),
        Result("… to its findings, if it outdates a check", ms["typing"], "ms", scaled(goal)),
        Result("… to a hover", ms["hover"], "ms"),
    ]
