"""The parts of an xlsx file, found by their relationships, and the cell styles among them.

openpyxl's loader looks for styles under one name, and skips a sheet that it does not find.
"""

import posixpath
from typing import IO, NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree  # `office_file` has refused any DOCTYPE
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from openpyxl.styles.numbers import BUILTIN_FORMATS

_BUILT_IN_FORMATS = {
    **BUILTIN_FORMATS,
    44: r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)',  # openpyxl's lacks the `;`
    # East Asian dates, such as 2030年4月1日. Files give only their ids.
    **dict.fromkeys((*range(27, 37), *range(50, 59)), "yyyy-mm-dd"),
}


class Relationship(NamedTuple):
    kind: str  # the last word of its type, such as `styles`
    part: str


class Style(NamedTuple):
    number_format: str = "General"
    is_struck: bool = False
    is_raised: bool = False


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._names = {_comparable(name): name for name in archive.namelist()}

    def open(self, part: str) -> IO[bytes]:
        return self._archive.open(self._names.get(_comparable(part), part))

    def xml(self, part: str) -> Element:
        with self.open(part) as stream:
            return ElementTree.parse(stream).getroot()

    def relationships(self, part: str) -> dict[str, Relationship]:
        """By their ids. Those of the part `""` are the package's own."""
        folder, name = posixpath.split(part)
        return {
            each.attrib["Id"]: Relationship(
                each.attrib["Type"].rpartition("/")[2],
                posixpath.join(folder, each.attrib["Target"].replace("\\", "/")),
            )
            for each in self.xml(posixpath.join(folder, "_rels", f"{name}.rels"))
        }

    def related(self, part: str, kind: str) -> str | None:
        """Some programs declare no relationship, and leave the part under its usual name."""
        declared = (each.part for each in self.relationships(part).values() if each.kind == kind)
        found = next(declared, posixpath.join(posixpath.dirname(part), f"{kind}.xml"))
        return found if _comparable(found) in self._names else None


def _comparable(part: str) -> str:
    """Part names are URIs, and compared without case."""
    return posixpath.normpath(unquote(part).replace("\\", "/")).lstrip("/").lower()


def is_true(attribute: str | None) -> bool:
    return attribute in ("1", "true")


def styles_in(stylesheet: Element) -> list[Style]:
    """In the order by which cells refer to them."""
    formats = _BUILT_IN_FORMATS | {
        int(each.attrib["numFmtId"]): each.get("formatCode") or "General"
        for each in stylesheet.iterfind("{*}numFmts/{*}numFmt")
    }
    # A font may be wrapped in a choice between an extension and its fallback.
    fonts = stylesheet.findall("{*}fonts/*") or [Element("font")]
    styles = []
    for each in stylesheet.iterfind("{*}cellXfs/*"):
        style = next(each.iterfind(".//{*}xf"), each)
        font = fonts[int(style.get("fontId", 0))]
        is_struck = any(is_true(mark.get("val", "1")) for mark in font.iterfind(".//{*}strike"))
        is_raised = font.find(".//{*}vertAlign[@val='superscript']") is not None
        number_format = formats.get(int(style.get("numFmtId", 0)), "General")
        styles.append(Style(number_format, is_struck, is_raised))
    return styles
