"""What a published file itself says of its interface, for a rule whose manifest entry has none.

Format 1 of the manifest held no interface, and a manifest can be lost. The file and its
replacement are then read by the same patterns, and compared line by line. That sees less than an
Interface does: nothing of a contract, no unit in NumPy's plan, no step of a list's field in Python.
"""

import re
from pathlib import PurePosixPath
from typing import NamedTuple


class _Patterns(NamedTuple):
    ports: str  # the inputs, fields and outputs, to which nothing may be added
    growing: str = ""  # enums and each `from`, to which more may be


_FROM = r"^\s*(?:#|//) from .*"
_SCRIPT_ENUMS = rf'^export const \S+ = Object.freeze\(\{{$|^  \S+: ".*",$|{_FROM}'
_PATTERNS = {
    ".py": _Patterns(
        r'"""The rule\'s answer\.\n(?s:.*?)"""|^class Element\(NamedTuple\):\n(?:    .+\n)+'
        r"|\w+: Sequence\[Element\]",
        rf'^class \w+\(Enum\):\n(?:    \w+ = ".*"\n)+|{_FROM}',
    ),
    ".json": _Patterns(r'"name": ?".*?",\s*"kind": ?"\w+"'),
    ".ts": _Patterns(
        r"^ \* @(?:param|returns) .*|^  /\*\* .* \*/\n  readonly .*|\w+: readonly Element\[\]",
        _SCRIPT_ENUMS,
    ),
    ".mjs": _Patterns(r"^ \* @(?:param|property|returns) .*", _SCRIPT_ENUMS),
    ".rs": _Patterns(
        r"^/// - .*|^    /// `.*`: `.*`\n    pub .*", r'^pub enum .*|^ +Self::\w+ => ".*",$'
    ),
    ".rb": _Patterns(
        r"^  # @(?:param|return) .*|^    :\S+, # .*",
        rf'^  module \S+\n(?:    \S+ = ".*"\n)+|{_FROM}',
    ),
    ".php": _Patterns(
        r"^ \* The rule's answer\.\n(?: \*(?: .*)?\n)*|^ +public .*[,;] // .*",
        rf'^enum .*|^    case \S+ = ".*";$|{_FROM}',
    ),
    ".go": _Patterns(
        r"^type (?:Input|Element|Output) struct \{\n(?:\t.*\n)*"
        r"|^// \S+ returns the rule's answer.*",
        r'^\tcase \w+:\n\t\treturn ".*"$',
    ),
    ".swift": _Patterns(
        r"^/// - (?:Parameter|Returns).*|^ +/// .*\n +public var .*|\w+: \[\w+\.Element\]",
        r'^    public enum .*CaseIterable.*|^        case [^ (]+(?: = ".*")?$',
    ),
    ".java": _Patterns(
        r"^     \* @(?:param|return) .*", r'^    public enum .*|^        \S+\(".*"\)(?=[,;]$)'
    ),
    ".sql": _Patterns(r'^--   "(?!_)[^"]*": (?!the row of).*'),
    ".wit": _Patterns(
        r"^    /// - .*|^    record (?:element|output) \{\n(?:        .*\n)*",
        r"^    enum .*\n(?:        .*\n)*",
    ),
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
    if patterns is None or len({(found := _RULE.search(t)) and found[2] for t in texts}) == 1:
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


def _lines(pattern: str, text: str) -> list[str]:
    """Without ranges, separators, or the padding that aligns a line with its neighbours."""
    found = "\n".join(re.findall(pattern, text, re.MULTILINE))
    return [
        " ".join(_INCIDENTAL.sub("", line).split()) for line in found.splitlines() if line.strip()
    ]
