"""HTML and SVG elements. Whatever is not already `Markup` is escaped."""

from markupsafe import Markup, escape

_VOID = ("meta",)


def element(name: str, /, *children: str, **attributes: object) -> Markup:
    """`class_` is `class` and `data_row` is `data-row`. An attribute that is "" is left out."""
    given = ((key.strip("_").replace("_", "-"), it) for key, it in attributes.items() if it != "")
    start = f"<{name}" + "".join(f' {key}="{escape(it)}"' for key, it in given) + ">"
    # `escape` would copy what is `Markup` already, and that can be long.
    content = (child if isinstance(child, Markup) else escape(child) for child in children)
    return Markup(start if name in _VOID else "".join([start, *content, f"</{name}>"]))
