"""Reads a rule's interface from a published file, when its manifest entry has none.

Format 1 of the manifest held no interface, and a manifest can be lost. The file and its
replacement are then read by the same patterns, and compared line by line. That sees less than an
Interface does: nothing of a contract, no unit in NumPy's plan, no step of a list's field in Python.
"""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from rulec.descriptors import DESCRIPTORS
from rulec.targets.header import shared_in

_PATTERNS = {
    suffix: it for each in DESCRIPTORS.values() for suffix, it in each.declarations.items()
}
_INCIDENTAL = re.compile(r",? (?:from -?\d+ to -?\d+|any number|at most \d+.*)|[,;](?= //)")
_RULE = re.compile(r"Rule: \S+?(?: v(.*))?, meaning ([0-9a-f]+)")


def version_in(code: bytes) -> str | None:
    """The rule's version, which may be empty. None for a file without a header."""
    found = _RULE.search(_text(code))
    return (found[1] or "") if found else None


def changed_lines(path: str, old: bytes, new: bytes) -> tuple[str, str] | None:
    """The first declaration that the new code does not keep, and what stands in its place."""
    patterns = _PATTERNS.get(PurePosixPath(path).suffix)
    texts = _text(old), _text(new)
    meanings = {(found := _RULE.search(text)) and found[2] for text in texts}
    if patterns is None or (len(meanings) == 1 and not shared_in(new)):
        return None  # with one meaning, only the generator can have changed
    before, after = (_lines(patterns.ports, text) for text in texts)
    for was, now in zip([*before, ""], [*after, ""], strict=False):
        if was != now:
            return was, now
    before, after = (_lines(patterns.growing, text) for text in texts)
    rest = iter(after)
    return next(((line, "") for line in before if line not in rest), None)


def _text(code: bytes) -> str:
    return code.decode(errors="replace").replace("\r\n", "\n")


def _lines(patterns: Sequence[str], text: str) -> list[str]:
    """Without ranges, separators, or the padding that aligns a line with its neighbours."""
    found = "\n".join(re.findall("|".join(patterns), text, re.MULTILINE))
    return [
        " ".join(_INCIDENTAL.sub("", line).split()) for line in found.splitlines() if line.strip()
    ]
