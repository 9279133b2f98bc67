"""What a page is made of. A `str` is always plain text: each format escapes it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from string import Formatter
from typing import Literal, NamedTuple, TypeAlias

from rulec.core.tables import RowId
from rulec.report.display import harmless
from rulec.report.finding import Prose, say
from rulec.report.wording import japanese, word

Text: TypeAlias = str | Prose
Tone: TypeAlias = Literal["", "quiet", "figure", "note", "unbroken", "good", "open", "changed"]

LINE_BREAK = "\n"
"""As a piece it is always ours, since `pieces` spells out one in a user's text."""

_ALREADY_TRANSLATED = "{en} / {ja}"


class Cell(NamedTuple):
    text: Text
    tone: Tone = ""


class Line(NamedTuple):
    cells: Sequence[Cell]
    row: RowId | None = None  # the row of the rule that this shows
    case: Mapping[str, object] | None = None  # in wire form, for the form to try


@dataclass(frozen=True)
class Grid:
    headings: Sequence[Cell]  # none for a copy of a source, whose first row may be anything
    lines: Sequence[Line]
    first_answer: int | None = None  # the column at which conditions end
    kind: Literal["", "claims", "changes"] = ""


@dataclass(frozen=True)
class Heading:
    text: Text


@dataclass(frozen=True)
class Paragraph:
    text: Text
    tone: Tone = ""


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text]


@dataclass(frozen=True)
class Beside:
    """A part of the rule, and the source that it cites."""

    ours: Sequence["Block"]
    theirs: Sequence["Block"]


class Box(NamedTuple):
    lines: Sequence[Text]
    kind: Literal["input", "step", "output", "state", "initial", "final"]


class Arrow(NamedTuple):
    start: int
    end: int
    lines: Sequence[Text] = ()
    doubtful: bool = False


@dataclass(frozen=True)
class Picture:
    title: Text
    boxes: Sequence[Box]
    arrows: Sequence[Arrow]


Block: TypeAlias = Heading | Paragraph | Bullets | Grid | Beside | Picture


class Section(NamedTuple):
    key: str
    title: Text
    blocks: Sequence[Block]


class Page(NamedTuple):
    title: Text
    opening: Sequence[Block]
    sections: Sequence[Section]


def named(name: str) -> Prose:
    return Prose("`{name}`", {"name": name})


def in_both(english: str, in_japanese: str) -> Prose:
    """Text of rulec's own that is translated elsewhere. Backticks in it mark names."""
    return Prose(_ALREADY_TRANSLATED, {"en": Prose(english), "ja": Prose(in_japanese)})


def joined(parts: Iterable[Text], separator: Text = "") -> Prose:
    values = {f"p{at}": part for at, part in enumerate(parts)}
    return Prose("{by}".join(f"{{{key}}}" for key in values), values | {"by": separator})


def listed(parts: Iterable[Text]) -> Prose:
    return joined(parts, say(", "))


def sentences(parts: Iterable[Text]) -> Prose:
    return joined(parts, in_both(" ", ""))


def stacked(parts: Iterable[Text]) -> Prose:
    return joined(parts, Prose(LINE_BREAK))


def plain(text: Text, lang: str) -> str:
    return "".join(piece for piece, _ in pieces(text, lang))


def pieces(text: Text, lang: str) -> Iterator[tuple[str, bool]]:
    """The text in order, and for each piece whether it is a name.

    Backticks mark a name only in a template, so those in a user's text stay what they are.
    """
    if isinstance(text, str):
        yield harmless(text), False
        return
    if text.template == _ALREADY_TRANSLATED:
        yield from pieces(text.values[lang], lang)
        return
    template = japanese().get(text.template, text.template) if lang == "ja" else text.template
    for at, stretch in enumerate(template.split("`")):
        if at % 2:
            yield harmless(word(Prose(stretch, text.values), lang)), True
            continue
        for literal, key, _, _ in Formatter().parse(stretch):
            if literal:
                yield literal, False
            if key:
                yield from pieces(text.values[key], lang)
