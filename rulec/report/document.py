"""The blocks that every report is made of, in no particular language or format.

A document is a sequence of blocks, most often one `Section`. `rulec.report.writers` writes it.
"""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct

from rulec.report.inline import Text

Tone: TypeAlias = Literal[
    "", "quiet", "strong", "figure", "note", "unbroken", "changed",
    "good", "fair", "open", "warning", "bad", "signature",
]  # fmt: skip
"""How a paragraph or a cell stands out. In HTML it is a class of `writers/page.css`."""

GridKind: TypeAlias = Literal["", "claims", "changes", "statuses"]

MOST_BOXES = 80
MOST_ARROWS = 200


class Cell(NamedTuple):
    text: Text
    tone: Tone = ""
    link: str = ""  # to this anchor of the same document


class Line(NamedTuple):
    cells: Sequence[Cell]
    anchor: str = ""
    case: str = ""  # for the page's scripts


class Grid(Struct, frozen=True):
    headings: Sequence[Cell]  # none for a copy of a source, whose first row may be anything
    lines: Sequence[Line]
    first_answer: int | None = None  # the column at which conditions end
    kind: GridKind = ""


def cells(*texts: Text | Cell) -> list[Cell]:
    return [text if isinstance(text, Cell) else Cell(text) for text in texts]


def grid(
    headings: Iterable[Text | Cell], rows: Iterable[Iterable[Text | Cell]], kind: GridKind = ""
) -> Grid:
    return Grid(cells(*headings), [Line(cells(*row)) for row in rows], kind=kind)


class Section(Struct, frozen=True):
    """Its headings and sections are one level below its title."""

    title: Text
    blocks: Sequence["Block"]
    anchor: str = ""


def section(title: Text, blocks: Iterable["Block"], anchor: str = "") -> list[Section]:
    """Nothing, if there is nothing under the title."""
    present = [block for block in blocks if block != Bullets([])]
    return [Section(title, present, anchor)] if present else []


class Heading(Struct, frozen=True):
    text: Text


class Paragraph(Struct, frozen=True):
    text: Text
    tone: Tone = ""


class Bullets(Struct, frozen=True):
    items: Sequence[Text]


class Outline(Struct, frozen=True):
    """A list within a list. Each line has its depth, at most one more than that of the last."""

    lines: Sequence[tuple[int, Text]]


class Listing(Struct, frozen=True):
    """A file or a program's output, line for line."""

    text: str
    language: str = ""


class Beside(Struct, frozen=True):
    """A part of the rule, and the source that it cites."""

    ours: Sequence["Block"]
    theirs: Sequence["Block"]


class Box(NamedTuple):
    lines: Sequence[Text]
    kind: Literal["input", "item", "output", "state", "initial", "final"]


class Arrow(NamedTuple):
    start: int
    end: int
    lines: Sequence[Text] = ()
    doubtful: bool = False


class Picture(Struct, frozen=True):
    title: Text
    boxes: Sequence[Box]
    arrows: Sequence[Arrow]

    @property
    def is_drawable(self) -> bool:
        return len(self.boxes) <= MOST_BOXES and len(self.arrows) <= MOST_ARROWS


Block: TypeAlias = (
    Section | Heading | Paragraph | Bullets | Outline | Listing | Grid | Beside | Picture
)
