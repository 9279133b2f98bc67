"""The two databases of laws: Japan's e-Gov and the United States' eCFR."""

import re
import unicodedata
from datetime import date
from http import HTTPStatus
from typing import NamedTuple, TypeAlias
from urllib.parse import quote
from xml.etree.ElementTree import Element as XmlElement

from msgspec import Struct

from rulec.documents.errors import Refused
from rulec.documents.safe_xml import parsed_xml
from rulec.sources.fragments import Element, titled_table
from rulec.sources.web import HttpError, Web, base_url

_NO_SUCH_ELEMENT = "400021"  # e-Gov's code, which comes with the status 400
_ABOUT_THE_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}|\bdate\b")


class NotFound(Refused):
    """The service itself says that the law has no such element on that day."""


class Provision(NamedTuple):
    xml: bytes
    revision: str = ""


def wording_of(xml: bytes) -> str:
    """Without markup or white space, which the services change while the law stays the same."""
    return "".join("".join(parsed_xml(xml).itertext()).split())


def other_title(element: Element, xml: bytes) -> str | None:
    """The title in `xml`, if an appended table is wanted and that is not it."""
    if element.head != "AppdxTable":
        return None
    title = _title_of(parsed_xml(xml))
    return None if titled_table(title) == element else title


def _title_of(table: XmlElement) -> str:
    """A law's only table may have none."""
    title = next(table.iter("AppdxTableTitle"), None)
    return ("" if title is None else "".join(title.itertext()).strip()) or "別表"


class _RevisionInfo(Struct):
    law_revision_id: str


class _LawData(Struct):
    law_full_text: bytes  # msgspec decodes the base64
    revision_info: _RevisionInfo


class _Revision(Struct):
    amendment_enforcement_date: date | None = None  # none until the day is fixed


class _Revisions(Struct):
    revisions: list[_Revision]


class _Egov:
    def __init__(self, identifier: str, web: Web) -> None:
        self._id, self._web = quote(identifier, safe=""), web
        self._base = base_url("RULEC_EGOV_URL")

    def provision(self, element: Element, day: str) -> Provision:
        """As in force on that day. Raises NotFound if the law then has no such element."""
        index = element.label
        if index and element.head == "SupplProvision":
            index = str(self._supplement_position(index, day))
        elif element.head == "AppdxTable":
            index = str(self._table_position(element, day))
        path = f"{element.head}{index and f'[{index}]'}{element.tail}"
        data = self._law_data(day, elm=path)
        if title := other_title(element, data.law_full_text):
            raise Refused(f"on {day} the reply for {path} is another table: {title}")
        return Provision(data.law_full_text, data.revision_info.law_revision_id)

    def revision_days(self, element: Element) -> list[date]:
        """Those on which the element may have changed."""
        reply = self._web.json(f"{self._base}/law_revisions/{self._id}", {}, _Revisions)
        return [day for each in reply.revisions if (day := each.amendment_enforcement_date)]

    def _law_data(self, day: str, **part: str) -> _LawData:
        query = {"asof": day, **part, "law_full_text_format": "xml"}
        try:
            return self._web.json(f"{self._base}/law_data/{self._id}", query, _LawData)
        except HttpError as error:
            if error.code == _NO_SUCH_ELEMENT or error.reply.status == HTTPStatus.NOT_FOUND:
                raise NotFound(str(error)) from None
            raise

    def _table_position(self, element: Element, day: str) -> int:
        """`AppdxTable[3]` is the third table, whatever its title, as after a 別表第一の二."""
        law = parsed_xml(self._law_data(day).law_full_text)
        titles = list(map(_title_of, next(law.iter("LawBody"), law).iterfind("AppdxTable")))
        found = [at for at, title in enumerate(titles, 1) if titled_table(title) == element]
        if len(found) > 1:
            both = "、".join(titles[at - 1] for at in found)
            raise Refused(f"on {day} several tables have the cited title: {both}")
        if not found:
            known = "、".join(title.split()[0] for title in titles) or "none"
            raise NotFound(f"on {day} no table has the cited title; the law has {known}")
        return found[0]

    def _supplement_position(self, amending_law: str, day: str) -> int:
        supplements = parsed_xml(self._law_data(day).law_full_text).iter("SupplProvision")
        for position, supplement in enumerate(supplements, 1):
            if unicodedata.normalize("NFKC", supplement.get("AmendLawNum", "")) == amending_law:
                return position
        raise NotFound(f"on {day} no 附則 has the AmendLawNum {amending_law}")


class _Version(Struct):
    amendment_date: date
    substantive: bool


class _Versions(Struct):
    content_versions: list[_Version]


class _Ecfr:
    def __init__(self, identifier: str, web: Web) -> None:
        if (found := re.fullmatch(r"(\d+) CFR (\d[\w-]*)", identifier, re.ASCII)) is None:
            raise Refused('an eCFR id is a title and a part, as in "29 CFR 1910"')
        self._title, self._part = found.groups()
        self._web, self._base = web, base_url("RULEC_ECFR_URL")

    def provision(self, element: Element, day: str) -> Provision:
        url = f"{self._base}/full/{day}/title-{self._title}.xml"
        reply = self._web.get(url, self._section(element))
        try:
            xml = reply.content()
        except HttpError as error:
            # A date past the title's last issue is a 404 too, which says nothing of the section.
            is_absent = reply.status == HTTPStatus.NOT_FOUND and not reply.is_web_page
            if is_absent and not _ABOUT_THE_DATE.search(error.reason):
                raise NotFound(str(error)) from None
            raise
        if reply.is_web_page:
            raise Refused(f"{reply.url}: the reply is a web page, not the section")
        return Provision(xml)

    def revision_days(self, element: Element) -> list[date]:
        url = f"{self._base}/versions/title-{self._title}.json"
        versions = self._web.json(url, self._section(element), _Versions).content_versions
        return [version.amendment_date for version in versions if version.substantive]

    def _section(self, element: Element) -> dict[str, str]:
        return {"part": self._part, "section": element.head}


Law: TypeAlias = _Egov | _Ecfr


def law_in(database: str, identifier: str, web: Web) -> Law:
    return _Ecfr(identifier, web) if database == "ecfr" else _Egov(identifier, web)
