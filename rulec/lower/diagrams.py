"""Writes a split table as the array of nodes that a Descend follows."""

from collections.abc import Sequence

from rulec.lower.boxes import Spans, meet, outside
from rulec.lower.splits import Leaf, Node


def nodes_of(root: Node) -> tuple[int, ...]:
    """They lead to the number of the first box that holds, from 1, or to 0."""
    diagram = _Diagram()
    start = diagram.entry(root)
    if start < 0 or start != len(diagram.nodes) - 1:
        diagram.nodes.append((0, 0, start, start))
    last = len(diagram.nodes) - 1
    items: list[int] = []
    for column, limit, *ways in reversed(diagram.nodes):
        items += [column, limit, *(way if way < 0 else 4 * (last - way) for way in ways)]
    return tuple(items)


class _Diagram:
    """It is built from the end. A way is a node's position here, or -1 less a box's number."""

    def __init__(self) -> None:
        self.nodes: list[tuple[int, int, int, int]] = []

    def entry(self, node: Node) -> int:
        if not isinstance(node, Leaf):
            no, yes = self.entry(node.no), self.entry(node.yes)
            return self._test(node.column, (node.yes_values, yes), (node.no_values, no))
        otherwise = -1
        for box in reversed(node.boxes):
            way = -2 - box.at
            # The cell that accepts the least of its column is tested first.
            cells = enumerate(zip(box.cells, node.known, strict=True))
            tested = [(_width(c) / _width(known), at, c) for at, (c, known) in cells if c != known]
            for _, at, cell in sorted(tested, reverse=True):
                way = self._test(at, (cell, way), (meet(node.known[at], outside(cell)), otherwise))
            otherwise = way
        return otherwise

    def _test(self, column: int, *sides: tuple[Spans, int]) -> int:
        parts = sorted((start, way) for spans, way in sides for start, _ in spans)
        changes = [it for at, it in enumerate(parts) if not at or it[1] != parts[at - 1][1]]
        return self._search(column, changes)

    def _search(self, column: int, parts: Sequence[tuple[int, int]]) -> int:
        """Each part has its least value and its way."""
        if not (half := len(parts) // 2):
            return parts[0][1]
        above, below = self._search(column, parts[half:]), self._search(column, parts[:half])
        self.nodes.append((column, parts[half][0], below, above))
        return len(self.nodes) - 1


def _width(spans: Spans) -> int:
    return sum(end - start for start, end in spans)
