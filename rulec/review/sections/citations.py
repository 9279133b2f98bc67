"""Shows the documents that a rule cites, and their pinned copies."""

from collections.abc import Iterable, Iterator

from rulec.documents.errors import Refused
from rulec.origin.written import Citation
from rulec.report.display import display_width
from rulec.report.document import Block, Bullets, Cell, Heading, Paragraph, grid
from rulec.report.finding import say
from rulec.report.inline import Text, listed_names, named
from rulec.review.context import Context
from rulec.sources.copies import CitedSource, Copy

_LONGEST_REPEATED = 4_000  # bytes
_WIDEST_UNBROKEN = 16
_LAW_PARAGRAPHS = ("Paragraph", "Item", "TableRow", "ArticleCaption", "P", "FP", "HEAD", "TR")


class Copies:
    """Remembers which copies the page has shown, so that a long one appears once."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._shown: set[str] = set()
        self._by_fragment = {
            (source.name, copy.fragment.unquoted): (source, copy)
            for source in context.sources
            for copy in source.copies.values()
        }

    def beside(self, citations: Iterable[Citation | None]) -> Iterator[Block]:
        present = (citation for citation in citations if citation)
        for key in dict.fromkeys((c.source, part) for c in present for part in c.fragments):
            if key in self._by_fragment:
                yield from self._copy(*self._by_fragment[key])

    def section(self) -> Iterator[Block]:
        """Every source, with the copies that stood beside nothing."""
        for source in self._context.sources:
            yield Heading(named(source.name))
            yield Bullets([*provenance(source), *_pins(source)])
            for copy in source.copies.values():
                if copy.path not in self._shown:
                    yield from self._copy(source, copy)

    def _copy(self, source: CitedSource, copy: Copy) -> Iterator[Block]:
        data = self._context.copies[copy.path]
        title = say(
            "Stored copy of the source: {locator}, {fragment}",
            locator=source.locator,
            fragment=copy.fragment.unquoted,
        )
        yield Paragraph(title, "quiet")
        if copy.path in self._shown and len(data) > _LONGEST_REPEATED:
            yield Paragraph(say("It is shown further up."), "quiet")
        else:
            yield from _table(data) if source.is_file else _law(data)
        self._shown.add(copy.path)


def provenance(source: CitedSource) -> Iterator[Text]:
    if source.is_file:
        yield say("The file {path}", path=source.locator)
    else:
        yield say("The law {law}, as in force on {day}", law=source.locator, day=source.asof)
    if source.url:
        yield source.url


def _pins(source: CitedSource) -> Iterator[Text]:
    if source.written.digest:
        yield say("Its fingerprint: {digest}", digest=source.written.digest.text)
    else:
        for pin in (pin for copy in source.copies.values() if copy.sheet for pin in copy.pins):
            title, digest = pin.fragment.unquoted, pin.digest.text
            yield say("The fingerprint of its sheet {title}: {digest}", title=title, digest=digest)
    if names := dict.fromkeys(citer.part.name.text for citer in source.citers):
        yield say("Cited by {names}", names=listed_names(names))


def _table(data: bytes) -> Iterator[Block]:
    lines = data.decode("utf-8-sig").removesuffix("\n").split("\n")
    rows = [line.removesuffix("\r").split("\t") for line in lines]
    width = max(map(len, rows))
    yield grid([], (map(_cell, row + [""] * (width - len(row))) for row in rows))


def _cell(text: str) -> Cell:
    return Cell(text, "unbroken" if display_width(text) <= _WIDEST_UNBROKEN else "")


def _law(data: bytes) -> Iterator[Block]:
    from rulec.documents.safe_xml import parsed_xml

    try:
        root = parsed_xml(data)
    except Refused:
        yield Paragraph(say("The copy is not XML that can be shown."), "open")
        return
    for node in root.iter():
        # XML cannot hold a NUL, so it safely marks where a paragraph starts.
        node.text = ("\0" if node.tag in _LAW_PARAGRAPHS else "") + (node.text or "")
        if node.tag.endswith(("Title", "Num", "Column", "TD", "TH")):
            node.tail = f" {node.tail or ''}"
    texts = (" ".join(text.split()) for text in "".join(root.itertext()).split("\0"))
    yield from (Paragraph(text, "note") for text in texts if text)
