"""Draws a picture as SVG that needs no style sheet."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from markupsafe import Markup

from rulec.report.display import display_width
from rulec.report.document import Picture
from rulec.report.inline import Text, plain
from rulec.report.writers.layout import Node, Route, Size, lay_out
from rulec.report.writers.markup import element

_INK, _QUIET, _LINE, _ACCENT = "#1d2733", "#55606e", "#7d8896", "#1f4e8c"
_FILLS = {"output": _ACCENT, "final": _ACCENT, "input": "#eef2f7", "initial": "#eef2f7"}
_CELL_WIDTH = 7.6  # of a narrow character; no font is at hand to measure
_LINE_HEIGHT = 17
_LONGEST_LINE = 34
_HEAD = 7
_WIDEST_SHRUNK = 520  # a wider one scrolls on a phone, where it would shrink past reading


def draw(picture: Picture, lang: str) -> Markup:
    captions = [_wrapped(box.lines, lang) for box in picture.boxes]
    labels = [_wrapped(arrow.lines, lang) for arrow in picture.arrows]
    arrows = list(zip(picture.arrows, labels, strict=True))
    layout = lay_out(
        [_size(lines, 24, 14) for lines in captions],
        [(arrow.start, arrow.end, _size(lines, 0, 2)) for arrow, lines in arrows],
    )
    parts = [element("title", plain(picture.title, lang))]
    for (arrow, _), route in zip(arrows, layout.routes, strict=True):
        parts += _arrow(route, arrow.doubtful)
    for lines, route in zip(labels, layout.routes, strict=True):
        if lines:
            parts.append(_rectangle(route.label, fill="#fff"))
            parts += _text(route.label, lines, _QUIET, headed=False)
    for box, lines, node in zip(picture.boxes, captions, layout.boxes, strict=True):
        fill = _FILLS.get(box.kind, "#fff")
        corner = 6 if box.kind in ("item", "output") else 15
        parts.append(_rectangle(node, fill=fill, stroke=_LINE, rx=corner))
        parts += _text(node, lines, "#fff" if fill == _ACCENT else _INK, headed=True)
    width, height = round(layout.width), round(layout.height)
    return element(
        "svg",
        *parts,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width} {height}",
        width=width,
        height=height,
        class_="fits" * (width <= _WIDEST_SHRUNK),
        role="img",
        font_family="system-ui, sans-serif",
        text_anchor="middle",
    )


def _wrapped(lines: Sequence[Text], lang: str) -> list[tuple[str, bool]]:
    """Each line, and whether it is part of the first. No word is ever cut."""
    wrapped = []
    for at, text in enumerate(lines):
        line = ""
        for word in plain(text, lang).replace("、", "、\n").replace(" ", " \n").split("\n"):
            if line and display_width(line + word) > _LONGEST_LINE:
                wrapped.append((line.rstrip(), at == 0))
                line = ""
            line += word
        wrapped.append((line, at == 0))
    return wrapped


def _size(lines: list[tuple[str, bool]], across: int, down: int) -> Size:
    if not lines:
        return 0, 0
    widest = max(display_width(line) * (1 if first else 0.88) for line, first in lines)
    return widest * _CELL_WIDTH + across, len(lines) * _LINE_HEIGHT + down


def _rectangle(node: Node, **style: object) -> Markup:
    left, top = round(node.x - node.width / 2), round(node.y - node.height / 2)
    size = {"width": round(node.width), "height": round(node.height)}
    return element("rect", x=left, y=top, **size, **style)


def _text(node: Node, lines: list[tuple[str, bool]], colour: str, headed: bool) -> Iterator[Markup]:
    for at, (line, first) in enumerate(lines):
        y = round(node.y + (at - (len(lines) - 1) / 2) * _LINE_HEIGHT + 4)
        size, weight = (13, 600) if headed and first else (11.5, "")
        yield element(
            "text", line, x=round(node.x), y=y, fill=colour, font_size=size, font_weight=weight
        )


def _arrow(route: Route, doubtful: bool) -> list[Markup]:
    top, *waypoints, bottom = route.nodes
    points = [(_port(top, top.below, waypoints[0]), top.y + top.height / 2 + _HEAD * route.upward)]
    for node in waypoints:
        points += [(node.x, node.y - node.height / 2), (node.x, node.y + node.height / 2)]
    end = bottom.y - bottom.height / 2 - _HEAD * (not route.upward)
    points.append((_port(bottom, bottom.above, waypoints[-1]), end))
    if len(waypoints) == 1 and not waypoints[0].height:
        del points[1:-1]  # nothing is in the way, and one bend looks better than two
    path = "M{:.0f} {:.0f}".format(*points[0])
    for (x0, y0), (x1, y1) in pairwise(points):
        middle = (y0 + y1) / 2
        path += f"C{x0:.0f} {middle:.0f} {x1:.0f} {middle:.0f} {x1:.0f} {y1:.0f}"
    (x, y), tip = (points[0], -_HEAD) if route.upward else (points[-1], _HEAD)
    return [
        element("path", d=path, fill="none", stroke=_LINE, stroke_dasharray="4 3" * doubtful),
        element("path", d=f"M{x - 4:.0f} {y:.0f}h8l-4 {tip}z", fill=_LINE),
    ]


def _port(box: Node, neighbours: list[Node], this: Node) -> float:
    """Arrows meet a box side by side, in the order in which they arrive."""
    order = sorted(neighbours, key=lambda node: node.x)
    return box.x + ((order.index(this) + 1) / (len(order) + 1) - 0.5) * (box.width - 12)
