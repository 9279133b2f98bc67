"""The element of a law that a fragment names."""

import re
import unicodedata
from typing import NamedTuple

_KANJI = "一二三四五六七八九"
_POWERS = {"千": 1000, "百": 100, "十": 10}
_IROHA = (
    "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセス"
)
_COUNTED = "".join(f"(?:[{_KANJI[1:]}]?{power})?" for power in _POWERS) + f"[{_KANJI}]?"
_NUMERAL = f"(?:[1-9][0-9]{{0,3}}|[{_KANJI}][〇{_KANJI}]{{1,3}}|(?=[{_KANJI}十百千]){_COUNTED})"
_BRANCHES = f"(?:の{_NUMERAL})*"
_PROVISION = re.compile(
    f"(?:第({_NUMERAL}条{_BRANCHES}))?(?:第({_NUMERAL})項)?"
    f"(?:第({_NUMERAL}号{_BRANCHES})([{_IROHA}])?)?"
)
_APPENDED_TABLE = re.compile(f"別表(?:第?({_NUMERAL}号?{_BRANCHES}))?")
_TITLE = re.compile(rf"[\s(〔]*(別\s*表(?:\s*第|(?!\s))[0-9〇{_KANJI}十百千号の]*|別\s*表)")
_SUPPLEMENT = re.compile(r"附則(?:\((\w{1,60})\))?(.*)")
# Parentheses that no hyphen follows name a paragraph, but for the `(T)` of a temporary section.
_SECTION = re.compile(
    r"""(?:§\ ?)?( \d+[a-z]?(?:-\d+[a-z]?)? \. \d[a-z\d]*
    (?: (?:\(\w+\))* -\d[a-z\d]* (?-i:\(T\))? )* )""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_DASHES = str.maketrans("‐–−", "---")


class Element(NamedTuple):
    """Part of a law. `label` tells appended tables, or amending laws' provisions, apart."""

    head: str
    label: str = ""
    tail: str = ""

    @property
    def file_name(self) -> str:
        return f"{self.head}{self.label and '_'}{self.label}{self.tail}.xml"


def law_element(database: str, fragment: str) -> Element | None:
    text = unicodedata.normalize("NFKC", fragment)
    if database == "ecfr":
        section = _SECTION.fullmatch(text.translate(_DASHES))
        return Element(section[1]) if section else None
    if table := _APPENDED_TABLE.fullmatch(text):
        return Element("AppdxTable", _numbers(table[1]) if table[1] else "")
    if supplement := _SUPPLEMENT.fullmatch(text):
        amending_law, rest = supplement.groups("")
        tail = _provision(rest) if rest else ""
        return None if tail is None else Element("SupplProvision", amending_law, tail)
    tail = _provision(text)
    return Element("MainProvision", tail=tail) if tail else None


def titled_table(title: str) -> Element | None:
    """The appended table that a title such as `別表第二の二　税率表（第五条関係）` heads."""
    found = _TITLE.match(unicodedata.normalize("NFKC", title))
    return law_element("egov", "".join(found[1].split())) if found else None


def _provision(text: str) -> str | None:
    if (found := _PROVISION.fullmatch(text)) is None:
        return None
    article, paragraph, item, subitem = found.groups("")
    parts = {
        "Article": article,
        "Paragraph": paragraph or (item and "1"),  # an only paragraph is not named in a citation
        "Item": item,
        "Subitem1": subitem and str(_IROHA.index(subitem) + 1),
    }
    return "".join(f"-{kind}_{_numbers(numerals)}" for kind, numerals in parts.items() if numerals)


def _numbers(numerals: str) -> str:
    """As e-Gov spells a number with branches: `五条の二` is `5_2`."""
    return "_".join(str(_number(each.rstrip("条号"))) for each in numerals.split("の"))


def _number(numeral: str) -> int:
    total = digits = 0
    for character in numeral:
        if character in _POWERS:
            total, digits = total + (digits or 1) * _POWERS[character], 0
        else:
            digits = 10 * digits + int(unicodedata.numeric(character))
    return total + digits
