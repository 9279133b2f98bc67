"""A model's item definitions, and the names that tools give to FEEL's own types."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from rulec.documents.cells import quoted
from rulec.documents.errors import Refused
from rulec.exchange.dmn.cells import ANYTHING, Test, literal_test
from rulec.exchange.dmn.expressions import Expression, Figure
from rulec.exchange.dmn.feel import Lexer, Parser
from rulec.exchange.dmn.model import Declared

_BUILT_IN = {
    **dict.fromkeys(("", "any", "<undefined>", "context"), Declared()),
    **dict.fromkeys(("number", "double", "decimal"), Declared("number")),
    **dict.fromkeys(("integer", "int", "long"), Declared("number", is_whole=True)),
    **dict.fromkeys(("datetime", "dateandtime"), Declared("date", has_time_of_day=True)),
    **dict.fromkeys(("daytimeduration", "daysandtimeduration"), Declared("duration")),
    **dict.fromkeys(("yearmonthduration", "yearsandmonthsduration"), Declared("months")),
    "string": Declared("string"),
    "boolean": Declared("boolean"),
    "date": Declared("date"),
    "time": Declared("time"),
}
_NO_NAMES = Lexer(())


def name_of(element: Element) -> str:
    return " ".join((element.get("name") or element.get("id") or "").split())


def text_of(element: Element | None) -> str:
    return "" if element is None else element.findtext("text", "").strip()


def type_of(element: Element) -> str:
    variable = element.find("variable")
    return "" if variable is None else variable.get("typeRef", "")


def listed_values(element: Element | None) -> tuple[Test, ...]:
    text, tested = text_of(element), Figure(None)

    def refuse(_: object) -> Expression:
        raise Refused(f"the allowed values {quoted(text)} are not literals")

    test = literal_test(Parser(text, _NO_NAMES, refuse, tested).tests(), tested)
    if test is None:
        refuse(test)
    return (test,) if test and test != ANYTHING else ()


class ItemTypes:
    def __init__(self, root: Element) -> None:
        self._items = {name_of(each): each for each in root.iterfind("itemDefinition")}

    def declared(
        self, name: str, fields: Sequence[str] = (), may_be_list: bool = False
    ) -> tuple[Declared, Sequence[str]]:
        """Of a type or of a field in it. Also gives the last fields, if they are properties of a
        plain value, as in `Born.year`.
        """
        allowed: tuple[Test, ...] = ()
        item = self._named(name)
        passed: set[tuple[Element, int]] = set()
        while item is not None:
            is_list = item.get("isCollection") == "true"
            if (is_list and not may_be_list) or (item, len(fields)) in passed:
                raise Refused(f"the list or circular type {quoted(name_of(item))} is not supported")
            passed.add((item, len(fields)))
            if parts := {name_of(part): part for part in item.iterfind("itemComponent")}:
                if not fields:
                    raise Refused(f"the structure {quoted(name_of(item))} is not supported here")
                item, fields, name = parts.get(fields[0]), fields[1:], ""
                continue
            allowed += listed_values(item.find("allowedValues"))
            allowed += () if is_list else listed_values(item.find("typeConstraint"))
            item = self._named(name := item.findtext("typeRef", "").strip())
        if (found := _BUILT_IN.get(re.sub(r"^.*[:}]| ", "", name).lower())) is None:
            raise Refused(f"the type {quoted(name)} is not supported")
        return found._replace(allowed=allowed), fields if found.kind else ()

    def _named(self, name: str) -> Element | None:
        """DMN 1.1 puts a prefix on it."""
        return self._items.get(name if name in self._items else re.sub(r"^.*[:}]", "", name))
