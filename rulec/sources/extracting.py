"""The tables that a rule cites, as its document has them now."""

from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import normalize

from rulec.documents.cells import quoted
from rulec.documents.errors import Refused
from rulec.documents.formats import extract, sheet_titles
from rulec.sources.copies import CitedSource


class Tables(NamedTuple):
    copies: dict[str, bytes]  # by their paths
    extractor: str  # what a `--via` command called itself


def cited_tables(source: CitedSource, document: bytes, via: Sequence[str] = ()) -> Tables:
    copies = source.copies.values()
    titles = sheet_titles(source.locator, document) if any(it.sheet for it in copies) else []
    numbers = {copy.path: copy.table or _number(copy.sheet, titles) for copy in copies}
    found = extract(source.locator, document, set(numbers.values()), via)
    return Tables({path: found.copies[n] for path, n in numbers.items()}, found.extractor)


def _number(sheet: str, titles: Sequence[str]) -> int:
    """Spreadsheet programs take titles that differ only in case for the same."""
    if sheet in titles:
        return titles.index(sheet) + 1
    folded = [normalize("NFC", title).casefold() for title in (sheet, *titles)]
    if folded.count(folded[0]) != 2:
        raise Refused(f"it has no sheet {quoted(sheet)}; it has {', '.join(map(quoted, titles))}")
    return folded.index(folded[0], 1)
