"""HTML and SVG elements. Whatever is not already `Markup` is escaped."""

from markupsafe import Markup, escape

_VOID = ("meta",)


def element(name: str, /, *children: str, **attributes: object) -> Markup:
    """`class_` is `class` and `data_row` is `data-row`. An attribute that is "" is left out."""
    start = f"<{name}"
    for key, value in attributes.items():
        if value != "":
            start += f' {key.strip("_").replace("_", "-")}="{escape(value)}"'
    start += ">"
    # `escape` would copy what is `Markup` already, and that can be long.
    content = [child if isinstance(child, Markup) else escape(child) for child in children]
    return Markup(start if name in _VOID else "".join([start, *content, f"</{name}>"]))
