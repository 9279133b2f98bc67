"""Ties each of the author's comments to the part of the rule that it stands above or beside."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TypeAlias

from rulec.core.rule import RESULT
from rulec.front.syntax import tree

Anchor: TypeAlias = tuple[str | int, ...]
"""A kind of part, then what tells it from others of its kind."""

ELSEWHERE: Anchor = ("elsewhere",)

_HEADINGS = ("rule", "inputs", "outputs", "examples")


def comments_in(file: tree.File) -> dict[Anchor, list[str]]:
    """One that belongs to no part that the page shows is ELSEWHERE, and quotes its line."""
    anchors = dict(_anchors(file))
    found: dict[Anchor, list[str]] = defaultdict(list)
    waiting: list[str] = []
    for line in file.lines:
        if comment := line.comment.lstrip("#").strip():
            waiting.append(comment)
        if not (line.text and waiting):
            continue
        words = line.text.split()
        if anchor := anchors.get(line.number) or (words[0] in _HEADINGS and (words[0],)):
            found[anchor] += waiting
        else:
            found[ELSEWHERE].append(f"{' '.join(words)} — {' '.join(waiting)}")
        waiting = []
    found[ELSEWHERE] += waiting
    return dict(found)


def _anchors(file: tree.File) -> Iterator[tuple[int, Anchor]]:
    for given in (*file.inputs, *file.fields):
        yield given.name.span.line, ("value", given.name.text)
    for output in file.outputs:
        yield output.name.span.line, ("output", output.name.text)
    for item in file.items:
        if isinstance(item, tree.Table | tree.Clause):
            yield item.name.span.line, ("table", item.name.text)
        elif item.name and not isinstance(item, tree.Apply):
            yield item.name.span.line, ("value", item.name.text)
        if isinstance(item, tree.Table):
            for number, row in enumerate(item.grid.rows, 1):
                yield row.line.number, ("row", item.name.text, number)
    yield from ((result.output.span.line, ("value", RESULT)) for result in file.results)
    for fold in file.folds:  # without a name
        yield fold.column.span.line, ("value", file.outputs[0].name.text)
    yield from ((machine.name.span.line, ("machine",)) for machine in file.machines)
    for number, row in enumerate(row for grid in file.examples for row in grid.rows):
        yield row.line.number, ("example", number)
    for scenario in file.scenarios:
        for number, row in enumerate(scenario.grid.rows):
            yield row.line.number, ("call", scenario.name.text, number)
