"""Lists a file's declarations, from as much of its tree as parsed."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lsprotocol import types as lsp

from rulec.front.syntax import tree
from rulec.front.syntax.lexer import Token
from rulec.lsp.document import Document
from rulec.lsp.index import written_at
from rulec.lsp.positions import Positions
from rulec.report.finding import Span

_Kind = lsp.SymbolKind


class _Entry(NamedTuple):
    name: tree.Name | Token
    kind: lsp.SymbolKind
    detail: str | tree.Type | None = None
    children: Iterable["_Entry"] = ()
    last_line: int = 0  # of a block; a child has none, and stands for its name alone


def outline(document: Document, at: Positions) -> list[lsp.DocumentSymbol]:
    def symbols(entries: Iterable[_Entry], are_lines: bool) -> list[lsp.DocumentSymbol]:
        named = (entry for entry in entries if entry.name.text.strip())
        in_order = sorted(named, key=lambda entry: (entry.name.span.line, entry.name.span.column))
        return [symbol(entry, are_lines) for entry in in_order]

    def symbol(entry: _Entry, is_line: bool) -> lsp.DocumentSymbol:
        span, detail, children = entry.name.span, entry.detail, list(entry.children)
        last = max(span.line, entry.last_line, *(child.name.span.line for child in children))
        ends: tuple[Span, ...] = document.line(span.line).span, document.line(last).span
        return lsp.DocumentSymbol(
            name=entry.name.text,
            kind=entry.kind,
            range=at.range(*ends) if is_line else at.range(span),
            selection_range=at.range(span),
            detail=written_at(document.module, detail.span)
            if isinstance(detail, tree.Type)
            else detail,
            children=symbols(children, are_lines=False) or None,
        )

    return symbols(_entries(document.file), are_lines=True)


def _entries(file: tree.File) -> Iterator[_Entry]:
    yield _Entry(file.name, _Kind.Module, file.version)
    for enum in file.enums:
        values = (_Entry(value.name, _Kind.EnumMember) for value in enum.values)
        yield _Entry(enum.name, _Kind.Enum, "enum", values)
    yield from (_Entry(each.name, _Kind.Enum, "group") for each in file.groups)
    yield from (_Entry(each.name, _Kind.TypeParameter, "unit") for each in file.units)
    yield from (_Entry(each.name, _Kind.File, "source") for each in file.sources)
    yield from (_Entry(each.name, _Kind.Interface, "shape") for each in file.shapes)
    yield from (_Entry(each.name, _Kind.Field, each.type) for each in file.inputs)
    for elements in file.elements:
        fields = (_Entry(each.name, _Kind.Field, each.type) for each in elements.fields)
        yield _Entry(elements.name, _Kind.Array, "elements", fields)
    yield from (_Entry(each.name, _Kind.Property, each.type) for each in file.outputs)
    yield from map(_item, file.items)
    yield from (_Entry(each.output, _Kind.Variable, "result") for each in file.results)
    yield from (_Entry(each.name, _Kind.Class, "machine") for each in file.machines)
    for keyword, grids in (("sequence", file.sequences), ("scenario", file.scenarios)):
        for each in grids:
            yield _Entry(each.name, _Kind.Array, keyword, last_line=each.grid.last_line)
    for grid in file.examples:
        heading = tree.Name("examples", grid.header.span)
        yield _Entry(heading, _Kind.Array, last_line=grid.last_line)


def _item(item: tree.Item) -> _Entry:
    match item:
        case tree.Definition():
            return _Entry(item.name, _Kind.Variable, item.type)
        case tree.Summary():
            return _Entry(item.name, _Kind.Variable, item.keyword)
        case tree.Fold():
            return _Entry(item.name or item.column, _Kind.Variable, "fold")
        case tree.Apply():
            outputs = (_Entry(each.name, _Kind.Variable, each.type) for each in item.renamings)
            return _Entry(item.name, _Kind.Namespace, item.path.unquoted, outputs)
        case tree.Tabular():
            parts = [_Entry(each.name, _Kind.Variable, each.type) for each in item.grid.outputs]
            parts += (_Entry(row.label, _Kind.Key) for row in item.grid.rows if row.label)
            keyword = "clause" if isinstance(item, tree.Clause) else "table"
            return _Entry(item.name, _Kind.Function, keyword, parts, item.grid.last_line)
