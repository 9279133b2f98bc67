"""Seeded tables of any size. Even columns are integers and odd ones are enums."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from random import Random

INTEGERS = range(100_000)
ENUM_VALUES = tuple(f"kind_{n}" for n in range(8))

Cell = range | tuple[str, ...]
Box = tuple[Cell, ...]


def whole_space(columns: int) -> Box:
    return tuple(ENUM_VALUES if column % 2 else INTEGERS for column in range(columns))


def split_space(rows: int, columns: int = 7, seed: int = 1) -> list[Box]:
    """Boxes that cover the space without overlap: a random box is cut in two, again and again."""
    random = Random(seed)
    boxes = [whole_space(columns)]
    while len(boxes) < rows:
        index, column = random.randrange(len(boxes)), random.randrange(columns)
        box = boxes[index]
        cell = box[column]
        if len(cell) > 1:
            if isinstance(cell, tuple):
                cell = tuple(random.sample(cell, len(cell)))
            cut = random.randrange(1, len(cell))
            boxes[index] = (*box[:column], cell[:cut], *box[column + 1 :])
            boxes.append((*box[:column], cell[cut:], *box[column + 1 :]))
    random.shuffle(boxes)
    return boxes


def narrow_boxes(rows: int, columns: int, width: int) -> list[Box]:
    """Boxes placed at random, each with `width` integers or two enum values in a column."""
    random = Random(1)

    def narrowed(cell: Cell) -> Cell:
        if isinstance(cell, tuple):
            return tuple(random.sample(cell, 2))
        start = random.randrange(len(cell) - width)
        return cell[start : start + width]

    return [tuple(map(narrowed, whole_space(columns))) for _ in range(rows)]


def overlapping_pairs(boxes: Sequence[Box]) -> int:
    return sum(all(map(_cells_meet, one, other)) for one, other in combinations(boxes, 2))


def _cells_meet(one: Cell, other: Cell) -> bool:
    if isinstance(one, range) and isinstance(other, range):
        return one.start < other.stop and other.start < one.stop
    return not set(one).isdisjoint(other)


def write_rule(path: Path, boxes: Sequence[Box], policy: str = "unique") -> Path:
    """The rule is named after its file."""
    path.write_text(rule_text(path.stem, boxes, policy))
    return path


def rule_text(name: str, boxes: Sequence[Box], policy: str = "unique") -> str:
    """Each row gives a different fee."""
    space = whole_space(len(boxes[0]))
    names = [f"column_{n}" for n in range(len(space))]
    integer = f"number range >={INTEGERS[0]} <={INTEGERS[-1]}"
    types = ["category" if isinstance(cell, tuple) else integer for cell in space]
    lines = [
        f"rule {name} v1",
        f"enum category = {' | '.join(f'{value} default' for value in ENUM_VALUES)}",
        "\ninputs",
        *(f"  {each} : {type_}" for each, type_ in zip(names, types, strict=True)),
        "\noutputs\n  fee : money[EUR] round down(1EUR)",
        f"\ntable fees\npolicy {policy}",
        f"| {' | '.join(names)} | -> fee |",
        *(f"| {' | '.join(map(_cell_text, box))} | {fee}EUR |" for fee, box in enumerate(boxes)),
    ]
    return "\n".join(lines) + "\n"


def _cell_text(cell: Cell) -> str:
    if isinstance(cell, tuple):
        return "-" if len(cell) == len(ENUM_VALUES) else ", ".join(sorted(cell))
    low = f">={cell[0]}" if cell[0] > INTEGERS[0] else ""
    high = f"<={cell[-1]}" if cell[-1] < INTEGERS[-1] else ""
    return f"{low} {high}".strip() or "-"
