"""Which copies a rule's citations need, and where each is kept. Paths are relative to it."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from rulec.documents.errors import Refused
from rulec.documents.formats import has_sheets
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault
from rulec.front.syntax.lexer import Token
from rulec.front.syntax.pins import pin_of
from rulec.front.syntax.tree import Citer
from rulec.paths import as_stored
from rulec.report.finding import Prose, Span, say
from rulec.sources.fragments import Element, law_element

_LAW_ID = re.compile(r"\w[\w ./-]{0,99}")
_TABLE = re.compile(r"(?:table|表)([1-9１-９][0-9０-９]{0,5})")
_NOT_IN_A_FILE_NAME = re.compile(r'[%<>:"/\\|?*]|^\.')
_NO_ELEMENT = Element("")


@dataclass
class Copy:
    path: str
    fragment: Token  # where it is first cited
    table: int = 0  # of a document, from 1
    sheet: str = ""  # the title of a workbook's sheet, in place of that number
    element: Element = _NO_ELEMENT  # of a law
    citers: list[Citer] = field(default_factory=list)
    pins: list[tree.Pin] = field(default_factory=list)

    def is_pinned_to(self, data: bytes) -> bool:
        return pin_of(data) in (pin.digest.text for pin in self.pins)


class CitedSource:
    def __init__(self, written: tree.Source, citers: list[Citer]) -> None:
        self.written, self.citers = written, citers
        self.name, self.locator = written.name.text, written.locator.unquoted
        self.is_file = written.kind == "file"
        self.asof = written.asof.text if written.asof else ""
        self.url = written.url.unquoted if written.url else ""
        self.copies: dict[str, Copy] = {}  # by path
        self.orphans: list[tree.Pin] = []
        self.malformed: list[Fault] = []

    @property
    def is_pinned_by_sheet(self) -> bool:
        """Whether only named sheets matter, so that the rest of the workbook is free to change.

        In a table that cites a sheet, citing the document whole only exempts rows from comparison.
        """
        if self.written.digest or not self.copies:
            return False
        citing = {id(citer.part) for citer in self.citers if citer.citation.fragments}
        is_cited_whole = any(id(citer.part) not in citing for citer in self.citers)
        return not is_cited_whole and all(copy.sheet for copy in self.copies.values())

    @property
    def folder(self) -> str:
        if self.is_file:
            return f"{self.locator}.fragments"
        return f"sources/law/{re.sub('[ /]', '-', self.locator)}@{self.asof}"

    @property
    def heading(self) -> Span:
        """The `source` line, without its comment."""
        written = self.written
        last = (written.digest or written.url or written.asof or written.locator).span
        return Span(last.line, 1, last.column + last.length - 1)


def cited_sources(file: tree.File) -> list[CitedSource]:
    by_name = defaultdict(list)
    for citer in file.citers():
        by_name[citer.citation.source.text].append(citer)
    sources = [CitedSource(each, by_name.pop(each.name.text, [])) for each in file.sources]
    for source in sources:
        if source.is_file or _LAW_ID.fullmatch(source.locator):
            _find_copies(source)
        else:
            label = say("a law's id is made of letters, digits, spaces, `.`, `/` and `-`")
            source.malformed.append(Fault("E037", source.written.locator.span, label))
    return sources


def _find_copies(source: CitedSource) -> None:
    for citer in source.citers:
        if not (source.is_file or citer.citation.fragments):
            label = say("a law is cited by fragment, not as a whole")
            source.malformed.append(
                Fault("E037", citer.citation.source.span, label, _forms(source))
            )
        for fragment in citer.citation.fragments:
            if copy := _copy(source, fragment):
                source.copies.setdefault(copy.path, copy).citers.append(citer)
    for pin in source.written.pins:
        if copy := _copy(source, pin.fragment):
            cited = source.copies.get(copy.path)
            (cited.pins if cited else source.orphans).append(pin)


def _copy(source: CitedSource, fragment: Token) -> Copy | None:
    """A copy's file name holds no separator, so its path cannot leave the folder."""
    if source.is_file:
        if found := _TABLE.fullmatch(fragment.unquoted):
            return Copy(table_path(source.locator, fragment.unquoted), fragment, int(found[1]))
        if has_sheets(source.locator) and _can_be_cited(title := fragment.unquoted):
            return Copy(table_path(source.locator, title), fragment, sheet=title)
    elif element := law_element(source.written.kind, fragment.unquoted):
        return Copy(f"{source.folder}/{element.file_name}", fragment, element=element)
    label = say("`{text}` is not a fragment of this source", text=fragment.unquoted)
    source.malformed.append(Fault("E037", fragment.span, label, _forms(source)))
    return None


def _can_be_cited(title: str) -> bool:
    is_text = title.strip() != "" and "".join(title.split()).isprintable()
    return is_text and not re.search(r'["\t-\r]', title) and not _TABLE.fullmatch(title)


def sheet_fragment(title: str) -> str | None:
    """How a rule cites the sheet with this title. None if it can only give its number."""
    return f'"{title}"' if _can_be_cited(title) else None


def table_path(document: str, fragment: str) -> str:
    """`fragment` is without its quotes."""
    name = _NOT_IN_A_FILE_NAME.sub(lambda found: f"%{ord(found[0]):02X}", fragment)
    return f"{document}.fragments/{name}.tsv"


def draft_name(rule: PurePath) -> str:
    """The last draft is kept beside the copies, to tell the sheet's edits from the author's."""
    return f"{rule.stem}.imported"


def _forms(source: CitedSource) -> Prose:
    if source.is_file and has_sheets(source.locator):
        return say("Cite a sheet by its title, in quotes, or by its number, as `table1`.")
    if source.is_file:
        return say("A document's tables are `table1`, `table2`, … or `表1`, `表2`, ….")
    if source.written.kind == "ecfr":
        return say('Cite a whole section, in quotes, as in `"§1910.95"`.')
    return say(
        "Write it as in `第5条の2第3項第4号`, `別表第二`, `附則第3条` or `附則（法律番号）`."
    )


def copy_destination(base: Path, relative: str) -> Path:
    """`relative` is made by rulec, and only a symbolic link could lead it elsewhere."""
    destination = Path(as_stored(Path(as_stored(base)).resolve() / relative))
    if destination.resolve() != destination:
        raise Refused(f"{relative} leads through a symbolic link, so it is not written")
    return destination
