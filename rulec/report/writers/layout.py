"""Places a picture's boxes in layers, from the top down.

An arrow gets a waypoint in each layer that it crosses, so it never runs through a box. Its label
is one of those waypoints, so labels overlap nothing either.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from statistics import fmean
from typing import NamedTuple, TypeAlias

Size: TypeAlias = tuple[float, float]

_GAP_ACROSS = 16
_GAP_DOWN = 20
_MARGIN = 8
_SWEEPS = 4


@dataclass(eq=False)
class Place:
    """`x` and `y` are its middle."""

    width: float
    height: float
    x: float = 0
    y: float = 0
    above: list["Place"] = field(default_factory=list)
    below: list["Place"] = field(default_factory=list)


class Route(NamedTuple):
    places: list[Place]  # from the top down, both boxes included
    label: Place
    upward: bool


class Layout(NamedTuple):
    width: float
    height: float
    boxes: list[Place]
    routes: list[Route]


def lay_out(sizes: Sequence[Size], arrows: Sequence[tuple[int, int, Size]]) -> Layout:
    """An arrow is its two boxes, which differ, and its label's size.

    It points down if it leads to a later box, so the boxes' order decides how cycles are drawn.
    """
    boxes = [Place(*size) for size in sizes]
    depths = _depths(len(boxes), [(min(a, b), max(a, b)) for a, b, _ in arrows])
    layers: list[list[Place]] = [[] for _ in range(max(depths, default=0) + 1)]
    for box, depth in zip(boxes, depths, strict=True):
        layers[depth].append(box)
    routes = []
    for start, end, label_size in arrows:
        top, bottom = sorted((start, end))
        places = [boxes[top]]
        for depth in range(depths[top] + 1, depths[bottom]):
            places.append(Place(*label_size) if len(places) == 1 else Place(0, 0))
            layers[depth].append(places[-1])
        places.append(boxes[bottom])
        for upper, lower in pairwise(places):
            upper.below.append(lower)
            lower.above.append(upper)
        routes.append(Route(places, places[1], upward=start > end))
    return Layout(_spread(layers), _stack(layers), boxes, routes)


def _depths(count: int, links: list[tuple[int, int]]) -> list[int]:
    """Even, which leaves a layer for labels between any two of boxes."""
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


def _spread(layers: list[list[Place]]) -> float:
    for layer in layers:
        _pack(layer, [0] * len(layer))
    for _ in range(_SWEEPS):
        for layer in layers[1:]:
            _follow(layer, [place.above for place in layer])
        for layer in reversed(layers[:-1]):
            _follow(layer, [place.below for place in layer])
    for layer in layers * _SWEEPS:
        _pack(layer, [fmean(n.x for n in p.above + p.below or [p]) for p in layer])
    places = [place for layer in layers for place in layer]
    left = min((place.x - place.width / 2 for place in places), default=0)
    for place in places:
        place.x += _MARGIN - left
    return max((place.x + place.width / 2 for place in places), default=0) + _MARGIN


def _follow(layer: list[Place], neighbours: list[list[Place]]) -> None:
    wish = {p: fmean(n.x for n in near or [p]) for p, near in zip(layer, neighbours, strict=True)}
    layer.sort(key=wish.__getitem__)
    _pack(layer, [wish[place] for place in layer])


def _pack(layer: list[Place], wishes: Sequence[float]) -> None:
    """Keeps the order, as near to the wishes as it can. Places that collide move as one."""
    gaps = ((a.width + b.width) / 2 + _GAP_ACROSS for a, b in pairwise(layer))
    offsets = list(accumulate(gaps, initial=0.0))
    clumps: list[list[float]] = []
    for wish, offset in zip(wishes, offsets, strict=False):
        clumps.append([wish - offset])
        while len(clumps) > 1 and fmean(clumps[-2]) > fmean(clumps[-1]):
            clumps[-2:] = [clumps[-2] + clumps[-1]]
    shifts = (shift for clump in clumps for shift in [fmean(clump)] * len(clump))
    for place, shift, offset in zip(layer, shifts, offsets, strict=False):
        place.x = shift + offset


def _stack(layers: list[list[Place]]) -> float:
    top: float = _MARGIN
    for layer in layers:
        height = max((place.height for place in layer), default=0)
        for place in layer:
            place.y = top + height / 2
            if not place.width:
                place.height = height
        top += height + _GAP_DOWN
    return top - _GAP_DOWN + _MARGIN
