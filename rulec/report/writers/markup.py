"""HTML and SVG elements. Whatever is not already Markup is escaped."""

from collections.abc import Iterable
from html import escape


class Markup(str):
    __slots__ = ()


def together(parts: Iterable[str], separator: str = "") -> Markup:
    return Markup(separator.join(p if isinstance(p, Markup) else escape(p) for p in parts))


def opening(name: str, /, **attributes: object) -> Markup:
    """`class_` is `class` and `data_row` is `data-row`. An attribute that is "" is left out."""
    given = ((key.strip("_").replace("_", "-"), it) for key, it in attributes.items() if it != "")
    return Markup(f"<{name}" + "".join(f' {key}="{escape(str(it))}"' for key, it in given) + ">")


def element(name: str, /, *children: str, **attributes: object) -> Markup:
    return Markup(f"{opening(name, **attributes)}{together(children)}</{name}>")
