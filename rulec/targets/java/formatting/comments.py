"""Wraps line comments, and fills Javadoc."""

import re

from rulec.targets.java.formatting.breaks import CONTINUATION, WIDTH, length

_READ_BACK = re.compile("// (?:Imports|Unit|Rule): ")  # lines of the header
_MARKS = re.compile(r"^/\*\*|\*/$|^\*(?!/)", re.MULTILINE)


def line_comment(text: str, margin: str) -> list[str]:
    lines = []
    while length(margin + text) > WIDTH and not _READ_BACK.match(text):
        spaces = (it.start() for it in re.finditer(r"(?<=\S)\s", text[: WIDTH + 1]))
        cuts = [at for at in spaces if at > len("//") and length(margin + text[:at]) <= WIDTH]
        if not cuts:
            break
        lines.append(margin + text[: cuts[-1]])
        text = f"// {text[cuts[-1] :].lstrip()}"
    return [*lines, margin + text]


def javadoc(text: str, margin: str) -> list[str]:
    """It has one paragraph, and may then have tags."""
    summary, *tags = re.split(r"\n *(?=@)", _MARKS.sub("", text))
    room = WIDTH - len(margin) - len(" * ")
    lines = _filled(summary, room, 0) + [""] * bool(tags)
    lines += (line for tag in tags for line in _filled(tag, room, CONTINUATION))
    if not lines[1:] and length(short := f"{margin}/** {lines[0]} */") <= WIDTH:
        return [short]
    return [f"{margin}/**", *(f"{margin} * {line}".rstrip(" ") for line in lines), f"{margin} */"]


def _filled(text: str, room: int, hanging: int) -> list[str]:
    first, *words = re.findall("[^ \n]+", text)
    lines = [first]
    for word in words:
        if length(longer := f"{lines[-1]} {word}") <= room:
            lines[-1] = longer
        else:
            lines.append(" " * hanging + word)
    return lines
