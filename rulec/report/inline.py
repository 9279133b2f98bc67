"""The running text of a document: users' strings, and sentences of ours that quote them.

Backticks mark a name only in a template. A `str` is always plain text, which each writer escapes.
"""

from collections.abc import Iterable, Iterator
from string import Formatter
from typing import TypeAlias

from rulec.report.display import harmless
from rulec.report.finding import Prose, say
from rulec.report.wording import filled, template_in

Text: TypeAlias = str | Prose

LINE_BREAK = "\N{LINE SEPARATOR}"
"""As a piece it is always ours, since `harmless` spells out one in a user's text."""

_ALREADY_TRANSLATED = "{en} / {ja}"


def named(name: str) -> Prose:
    """A name or a value as it is written in a rule."""
    return Prose("`{name}`", {"name": name})


def in_both(english: str, japanese: str) -> Prose:
    """Text of rulec's own that is not in the catalogue. Backticks in it mark names."""
    en, ja = (Prose(text.replace("{", "{{").replace("}", "}}")) for text in (english, japanese))
    return Prose(_ALREADY_TRANSLATED, {"en": en, "ja": ja})


def joined(parts: Iterable[Text], separator: Text = "") -> Prose:
    values = {f"p{at}": part for at, part in enumerate(parts)}
    return Prose("{by}".join(f"{{{key}}}" for key in values), values | {"by": separator})


def listed(parts: Iterable[Text]) -> Prose:
    return joined(parts, say(", "))


def listed_names(names: Iterable[str]) -> Prose:
    return listed(map(named, names))


def sentences(parts: Iterable[Text]) -> Prose:
    return joined(parts, in_both(" ", ""))


def stacked(lines: Iterable[Text]) -> Prose:
    return joined(lines, Prose(LINE_BREAK))


def becomes(old: Text, new: Text) -> Prose:
    return joined([old, new], " → ")


def more(count: int, shown: int, command: str) -> list[Prose]:
    """The end of a list that shows only the first of its items; nothing if it shows them all."""
    rest = say("… and {count} more, which `{command}` lists.", count=count - shown, command=command)
    return [rest] if count > shown else []


def plain(text: Text, lang: str) -> str:
    return "".join(piece for piece, _ in pieces(text, lang))


def pieces(text: Text, lang: str) -> Iterator[tuple[str, bool]]:
    """The text in order, and for each piece whether it is a name."""
    if isinstance(text, str):
        yield harmless(text), False
        return
    if text.template == _ALREADY_TRANSLATED:
        yield from pieces(text.values[lang], lang)
        return
    for at, stretch in enumerate(template_in(text, lang).split("`")):
        if at % 2:
            yield harmless(filled(stretch, text.values, lang)), True
            continue
        for literal, key, _, _ in Formatter().parse(stretch):
            if literal:
                yield literal, False
            if key:
                yield from pieces(text.values[key], lang)
