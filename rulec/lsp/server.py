"""Routes each of the editor's messages to the module that answers it."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from rulec import RulecError
from rulec.front.syntax.formatter import Unformattable, format_rule
from rulec.lsp import Refused, highlighting
from rulec.lsp.completion import completions
from rulec.lsp.diagnostics import diagnostic, hints, place_of
from rulec.lsp.document import Document
from rulec.lsp.edits import differing_lines
from rulec.lsp.fixes import quick_fix
from rulec.lsp.hover import hover
from rulec.lsp.index import definition_at, written_at
from rulec.lsp.outline import outline
from rulec.lsp.positions import Positions
from rulec.lsp.references import references
from rulec.lsp.renaming import renamable, rename
from rulec.lsp.session import Session
from rulec.report.finding import say
from rulec.report.wording import word

_Handler = TypeVar("_Handler", bound=Callable[..., Any])
_HANDLERS: list[tuple[str, object, Callable[..., Any]]] = []
_LEGEND = lsp.SemanticTokensLegend(highlighting.TOKEN_TYPES, highlighting.MODIFIERS)


def serve(lang: str, budget: int | None) -> None:
    """Until the editor says `exit`, or closes stdin."""
    # Whatever else prints, here or in a worker, must not end up between the messages.
    messages = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_unexpected)
    session = Session(lang, budget)
    for method, options, handler in _HANDLERS:
        session.feature(method, options)(handler)
    session.start_io(sys.stdin.buffer, messages)


def _on(method: str, options: object = None) -> Callable[[_Handler], _Handler]:
    def register(handler: _Handler) -> _Handler:
        _HANDLERS.append((method, options, handler))
        return handler

    return register


@contextmanager
def _refusals(ls: Session) -> Iterator[None]:
    try:
        yield
    except RulecError as error:
        message = word(error.reason, ls.lang) if isinstance(error, Refused) else str(error)
        raise JsonRpcException(message, lsp.LSPErrorCodes.RequestFailed.value) from None


def _is_unexpected(record: logging.LogRecord) -> bool:
    """pygls would log a traceback for each refusal."""
    return not (record.exc_info and isinstance(record.exc_info[1], JsonRpcException))


def _lines(shown: lsp.Range) -> range:
    return range(shown.start.line + 1, shown.end.line + 2)


@_on(lsp.INITIALIZED)
def _initialized(ls: Session, params: lsp.InitializedParams) -> None:
    ls.watch_the_disk()


@_on(lsp.TEXT_DOCUMENT_DID_OPEN)
def _opened(ls: Session, params: lsp.DidOpenTextDocumentParams) -> None:
    ls.put(params.text_document.uri)


@_on(lsp.TEXT_DOCUMENT_DID_CHANGE)
def _changed(ls: Session, params: lsp.DidChangeTextDocumentParams) -> None:
    ls.put(params.text_document.uri)


@_on(lsp.TEXT_DOCUMENT_DID_CLOSE)
def _closed(ls: Session, params: lsp.DidCloseTextDocumentParams) -> None:
    ls.close(params.text_document.uri)


@_on(lsp.TEXT_DOCUMENT_DID_SAVE)
def _saved(ls: Session, params: lsp.DidSaveTextDocumentParams) -> None:
    ls.refresh()


@_on(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _changed_on_disk(ls: Session, params: lsp.DidChangeWatchedFilesParams) -> None:
    ls.refresh()


@_on(lsp.TEXT_DOCUMENT_HOVER)
async def _hover(ls: Session, params: lsp.HoverParams) -> lsp.Hover | None:
    def answer(document: Document, at: Positions) -> lsp.Hover | None:
        found = hover(document, at.cursor(params.position), report, ls.lang)
        if found is None:
            return None
        return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, found[1]), at.range(found[0]))

    ls.refresh()
    report = ls.checks.finished(params.text_document.uri)
    return await ls.reading(params.text_document.uri, answer)


@_on(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=["[", "@"]))
async def _completion(ls: Session, params: lsp.CompletionParams) -> lsp.CompletionList:
    def answer(document: Document, at: Positions) -> lsp.CompletionList:
        return lsp.CompletionList(False, completions(document, at.cursor(params.position), at))

    return await ls.reading(params.text_document.uri, answer)


@_on(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
async def _outline(ls: Session, params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol]:
    return await ls.reading(params.text_document.uri, outline)


@_on(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, _LEGEND)
async def _all_tokens(ls: Session, params: lsp.SemanticTokensParams) -> lsp.SemanticTokens:
    work = partial(highlighting.semantic_tokens, lines=range(1, sys.maxsize))
    return lsp.SemanticTokens(await ls.reading(params.text_document.uri, work))


@_on(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, _LEGEND)
async def _some_tokens(ls: Session, params: lsp.SemanticTokensRangeParams) -> lsp.SemanticTokens:
    work = partial(highlighting.semantic_tokens, lines=_lines(params.range))
    return lsp.SemanticTokens(await ls.reading(params.text_document.uri, work))


@_on(lsp.TEXT_DOCUMENT_FORMATTING)
async def _format(ls: Session, params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit] | None:
    def answer(_: Document, at: Positions) -> list[lsp.TextEdit] | None:
        try:
            return list(map(at.edit, differing_lines(text, format_rule(text))))
        except Unformattable:  # the findings say why
            return None

    text = ls.buffer(params.text_document.uri).text
    return await ls.reading(params.text_document.uri, answer)


@_on(lsp.TEXT_DOCUMENT_DEFINITION)
async def _definition(ls: Session, params: lsp.DefinitionParams) -> list[lsp.Location] | None:
    span = await ls.reading(
        params.text_document.uri,
        lambda document, at: definition_at(document.module, at.cursor(params.position)),
    )
    return ls.locations(ls.files(), [span]) if span else None


@_on(lsp.TEXT_DOCUMENT_REFERENCES)
async def _references(ls: Session, params: lsp.ReferenceParams) -> list[lsp.Location]:
    buffer, files = ls.buffer(params.text_document.uri), ls.files()
    cursor = ls.positions(buffer.text).cursor(params.position)
    job = partial(references, files, buffer.path, cursor, params.context.include_declaration)
    with _refusals(ls):
        return ls.locations(files, await ls.workers.run(job))


@_on(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
async def _prepare_rename(ls: Session, params: lsp.PrepareRenameParams) -> lsp.PrepareRenameResult:
    def answer(document: Document, at: Positions) -> lsp.PrepareRenamePlaceholder:
        span = renamable(document.module, at.cursor(params.position)).span
        return lsp.PrepareRenamePlaceholder(at.range(span), written_at(document.module, span))

    with _refusals(ls):
        return await ls.reading(params.text_document.uri, answer)


@_on(lsp.TEXT_DOCUMENT_RENAME)
async def _rename(ls: Session, params: lsp.RenameParams) -> lsp.WorkspaceEdit:
    buffer, files = ls.buffer(params.text_document.uri), ls.files()
    cursor = ls.positions(buffer.text).cursor(params.position)
    job = partial(rename, files, buffer.path, cursor, params.new_name)
    with _refusals(ls):
        edits, stamps = await ls.workers.run(job)
        if not ls.files().are_current(stamps):
            raise Refused(say("A file changed during the rename. Try again."))
    changes = {
        ls.uri_of(files, path): list(map(ls.positions(files.as_shown(path)).edit, each))
        for path, each in edits.items()
    }
    return lsp.WorkspaceEdit(changes)


@_on(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix]))
async def _quick_fixes(ls: Session, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    def answer(document: Document, at: Positions) -> list[lsp.CodeAction]:
        return [
            lsp.CodeAction(
                word(fix.title, ls.lang),
                lsp.CodeActionKind.QuickFix,
                [diagnostic(finding, uri, at, ls.lang)],
                edit=lsp.WorkspaceEdit({uri: list(map(at.edit, fix.edits))}),
            )
            for finding in findings
            if place_of(finding).line in _lines(params.range)
            and (fix := quick_fix(document, finding, ls.lang))
        ]

    buffer = ls.buffer(uri := params.text_document.uri)
    report = await ls.checks.report(buffer)
    findings = report.findings if report else ()
    return await ls.reading(uri, answer) if findings else []


@_on(lsp.TEXT_DOCUMENT_INLAY_HINT)
async def _answers(ls: Session, params: lsp.InlayHintParams) -> list[lsp.InlayHint]:
    buffer = ls.buffer(params.text_document.uri)
    report = await ls.checks.report(buffer)
    at = ls.positions(buffer.text)
    return list(hints(report, _lines(params.range), at, ls.lang)) if report else []
