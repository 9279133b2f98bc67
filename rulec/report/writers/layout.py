"""Arranges a picture's boxes in layers, from the top down.

An arrow gets a waypoint in each layer that it crosses, so it never runs through a box. Its label
is one of those waypoints, so labels overlap nothing either.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import fmean
from typing import NamedTuple, TypeAlias

from msgspec import Struct

Size: TypeAlias = tuple[float, float]

_GAP_ACROSS = 16
_GAP_DOWN = 20
_MARGIN = 8
_SWEEPS = 4


class Node(Struct, eq=False):
    """A box, a label or a waypoint. `x` and `y` are its middle."""

    width: float
    height: float
    x: float = 0
    y: float = 0
    above: list["Node"] = []
    below: list["Node"] = []


class Route(NamedTuple):
    nodes: list[Node]  # from the top down, both boxes included
    label: Node
    upward: bool


class Layout(NamedTuple):
    width: float
    height: float
    boxes: list[Node]
    routes: list[Route]


def lay_out(sizes: Sequence[Size], arrows: Sequence[tuple[int, int, Size]]) -> Layout:
    """An arrow is its two boxes, which differ, and its label's size.

    It points down if it leads to a later box, so the boxes' order decides how cycles are drawn.
    """
    boxes = [Node(*size) for size in sizes]
    depths = _depths(len(boxes), [(min(a, b), max(a, b)) for a, b, _ in arrows])
    layers: list[list[Node]] = [[] for _ in range(max(depths, default=0) + 1)]
    for box, depth in zip(boxes, depths, strict=True):
        layers[depth].append(box)
    routes = []
    for start, end, label_size in arrows:
        top, bottom = sorted((start, end))
        nodes = [boxes[top]]
        for depth in range(depths[top] + 1, depths[bottom]):
            nodes.append(Node(*label_size) if len(nodes) == 1 else Node(0, 0))
            layers[depth].append(nodes[-1])
        nodes.append(boxes[bottom])
        for upper, lower in pairwise(nodes):
            upper.below.append(lower)
            lower.above.append(upper)
        routes.append(Route(nodes, nodes[1], upward=start > end))
    return Layout(_spread(layers), _stack(layers), boxes, routes)


def _depths(count: int, links: list[tuple[int, int]]) -> list[int]:
    """Each box's layer. All are even, which leaves the odd layers for labels."""
    depths = [0] * count
    for top, bottom in sorted(links):
        depths[bottom] = max(depths[bottom], depths[top] + 2)
    reached = {bottom for _, bottom in links}
    fed = defaultdict(list)
    for top, bottom in links:
        fed[top].append(depths[bottom])
    for top in fed.keys() - reached:  # an input stands just above its first use
        depths[top] = min(fed[top]) - 2
    return depths


def _spread(layers: list[list[Node]]) -> float:
    for layer in layers:
        _pack(layer, [0] * len(layer))
    for _ in range(_SWEEPS):
        for layer in layers[1:]:
            _follow(layer, [node.above for node in layer])
        for layer in reversed(layers[:-1]):
            _follow(layer, [node.below for node in layer])
    for layer in layers * _SWEEPS:
        _pack(layer, [fmean(n.x for n in p.above + p.below or [p]) for p in layer])
    nodes = [node for layer in layers for node in layer]
    left = min((node.x - node.width / 2 for node in nodes), default=0)
    for node in nodes:
        node.x += _MARGIN - left
    return max((node.x + node.width / 2 for node in nodes), default=0) + _MARGIN


def _follow(layer: list[Node], neighbours: list[list[Node]]) -> None:
    goal = {p: fmean(n.x for n in near or [p]) for p, near in zip(layer, neighbours, strict=True)}
    layer.sort(key=goal.__getitem__)
    _pack(layer, [goal[node] for node in layer])


def _pack(layer: list[Node], goals: Sequence[float]) -> None:
    """Keeps the order, as near to the goals as it can. Nodes that collide move as one."""
    gaps = ((a.width + b.width) / 2 + _GAP_ACROSS for a, b in pairwise(layer))
    offsets = list(accumulate(gaps, initial=0.0))
    clumps: list[list[float]] = []
    for goal, offset in zip(goals, offsets, strict=False):
        clumps.append([goal - offset])
        while len(clumps) > 1 and fmean(clumps[-2]) > fmean(clumps[-1]):
            clumps[-2:] = [clumps[-2] + clumps[-1]]
    shifts = (shift for clump in clumps for shift in [fmean(clump)] * len(clump))
    for node, shift, offset in zip(layer, shifts, offsets, strict=False):
        node.x = shift + offset


def _stack(layers: list[list[Node]]) -> float:
    top: float = _MARGIN
    for layer in layers:
        height = max((node.height for node in layer), default=0)
        for node in layer:
            node.y = top + height / 2
            if not node.width:
                node.height = height
        top += height + _GAP_DOWN
    return top - _GAP_DOWN + _MARGIN
