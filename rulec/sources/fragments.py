"""What a fragment names: a table of a document, or an element of a law."""

import re
import unicodedata
from typing import NamedTuple

_KANJI = "一二三四五六七八九"
_NUMERAL = f"[1-9][0-9]{{0,3}}|[{_KANJI[1:]}]?十[{_KANJI}]?|[{_KANJI}]"
_TABLE = re.compile(r"(?:table|表)([1-9１-９][0-9０-９]{0,5})")
_ARTICLE = re.compile(
    rf"第({_NUMERAL})条((?:の(?:{_NUMERAL}))*)(?:第({_NUMERAL})項(?:第({_NUMERAL})号)?)?"
)
_APPENDED_TABLE = re.compile(f"別表第({_NUMERAL})")
_SUPPLEMENT = re.compile(r"附則(?:\((\w{1,60})\))?(.*)")
_SECTION = re.compile(r"(?:§ ?)?(\d+[a-z]?\.\d+[a-z]*(?:(?:\(\w+\))*-\d+[a-z]*)?)", re.A | re.I)


class Element(NamedTuple):
    """Part of a law. `label` tells appended tables, or amending laws' provisions, apart."""

    head: str
    label: str = ""
    tail: str = ""

    @property
    def file_name(self) -> str:
        return f"{self.head}{self.label and '_'}{self.label}{self.tail}.xml"


def table_number(fragment: str) -> int | None:
    found = _TABLE.fullmatch(fragment)
    return int(found[1]) if found else None


def law_element(database: str, fragment: str) -> Element | None:
    text = unicodedata.normalize("NFKC", fragment)
    if database == "ecfr":
        section = _SECTION.fullmatch(text)
        return Element(section[1]) if section else None
    if table := _APPENDED_TABLE.fullmatch(text):
        return Element("AppdxTable", str(_number(table[1])))
    if supplement := _SUPPLEMENT.fullmatch(text):
        amending_law, rest = supplement.groups("")
        tail = _article(rest) if rest else ""
        return None if tail is None else Element("SupplProvision", amending_law, tail)
    tail = _article(text)
    return None if tail is None else Element("MainProvision", tail=tail)


def _article(text: str) -> str | None:
    if (found := _ARTICLE.fullmatch(text)) is None:
        return None
    article, branches, paragraph, item = found.groups("")
    numbers = "_".join(str(_number(numeral)) for numeral in (article + branches).split("の"))
    finer = {"Paragraph": paragraph, "Item": item}
    return f"-Article_{numbers}" + "".join(f"-{k}_{_number(n)}" for k, n in finer.items() if n)


def _number(numeral: str) -> int:
    if numeral.isascii():
        return int(numeral)
    tens, ten, ones = numeral.rpartition("十")
    count = _KANJI.index(tens) + 1 if tens else len(ten)
    return 10 * count + (_KANJI.index(ones) + 1 if ones else 0)
