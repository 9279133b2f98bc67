"""Breaks nested groups of text into lines, after Wadler's "A prettier printer"."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from rulec.report.display import display_width as width

WIDTH = 80


class IfBroken(NamedTuple):
    """One text if its group is broken, and another if that is on one line."""

    broken: str
    flat: str = ""


class Group(NamedTuple):
    """On one line if it fits there, with what follows it up to the next place for a break."""

    content: "Doc"
    is_broken: bool = False


class Indent(NamedTuple):
    content: "Doc"


class Attempt(NamedTuple):
    """`first` if its first line fits, and else `otherwise`."""

    first: "Doc"
    otherwise: "Doc"


class Hanging(NamedTuple):
    """After a space if it fits up to its first place for a break, and else on the next line."""

    content: "Doc"


Doc: TypeAlias = str | IfBroken | Group | Indent | Attempt | Hanging | list["Doc"]

LINE, SOFT_LINE = IfBroken("\n", " "), IfBroken("\n")

_Pending: TypeAlias = tuple[int, bool, Doc]  # a margin, whether it is flat, and what to write


def laid_out(doc: Doc, margin: int) -> str:
    written, column = [" " * margin], margin
    pending: list[_Pending] = [(margin, False, doc)]
    while pending:
        margin, is_flat, doc = pending.pop()
        match doc:
            case str():
                written.append(doc)
                column += width(doc)
            case list():
                pending += [(margin, is_flat, part) for part in reversed(doc)]
            case IfBroken("\n") if not is_flat:
                written.append("\n" + " " * margin)
                column = margin
            case IfBroken(broken, flat):
                pending.append((margin, is_flat, flat if is_flat else broken))
            case Indent(content):
                pending.append((margin + 2, is_flat, content))
            case Group(content, is_broken):
                stays = not is_broken and (is_flat or _fits(content, pending, WIDTH - column))
                pending.append((margin, stays, content))
            case Attempt(first, otherwise):
                fits = _fits(first, pending, WIDTH - column)
                pending.append((margin, fits, first if fits else otherwise))
            case Hanging(content):
                fits = is_flat or _fits(" ", [*pending, (0, False, content)], WIDTH - column)
                placed: Doc = [" ", content] if fits else Indent([LINE, content])
                pending.append((margin, is_flat, placed))
    return "".join(written)


def _fits(doc: Doc, rest: Sequence[_Pending], room: int) -> bool:
    following = reversed(rest)
    pending: list[_Pending] = [(0, True, doc)]
    while room >= 0:
        _, is_flat, doc = pending.pop() if pending else next(following, (0, False, LINE))
        match doc:
            case str():
                room -= width(doc)
            case list():
                pending += [(0, is_flat, part) for part in reversed(doc)]
            case IfBroken("\n") if not is_flat:
                return True
            case IfBroken(broken, flat):
                room -= len(flat if is_flat else broken)
            case Indent(content):
                pending.append((0, is_flat, content))
            case Group(content, is_broken):
                pending.append((0, is_flat and not is_broken, content))
            case Attempt(first, otherwise):
                pending.append((0, is_flat, first if is_flat else otherwise))
            case Hanging(content):
                pending.append((0, is_flat, [LINE, content]))
    return False
