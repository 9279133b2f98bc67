"""Lays out generated Java as google-java-format does, which then finds nothing to change.

A template may indent and wrap as it likes, but puts one space round each binary operator, and ends
a line after each `;`, `{` and `}` that stands outside parentheses.
"""

import re
from collections.abc import Iterator

from rulec.targets.java.formatting.breaks import WIDTH, length
from rulec.targets.java.formatting.comments import javadoc, line_comment
from rulec.targets.java.formatting.statements import wrapped

_LITERAL = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)+'""")
_NOT_CODE = re.compile(rf"{_LITERAL.pattern}|//.*|/\*\*(?s:.*?)\*/")
_IMPORT = re.compile(r"^import [\w.]+\.(\w+);\n", re.MULTILINE)


def formatted(source: str) -> str:
    lines: list[str] = []
    depth, is_opening, is_apart = 0, True, False
    for text in _logical_lines(_without_unused_imports(source)):
        if not text:
            is_apart = True
            continue
        is_closing = text.startswith("}")
        depth -= is_closing
        margin = "  " * depth
        if is_apart and not is_opening and not is_closing:
            lines.append("")
        if text.startswith("//"):
            lines += line_comment(text, margin)
        elif text.startswith("/**"):
            lines += javadoc(text, margin)
        elif length(margin + text) > WIDTH:
            lines += wrapped(text, len(margin))
        elif is_opening and text == "}":
            lines[-1] += text
        else:
            lines.append(margin + text)
        is_opening, is_apart = text.endswith("{") and not text.startswith("//"), False
        depth += is_opening
    return "\n".join([*lines, ""])


def _without_unused_imports(source: str) -> str:
    code = _NOT_CODE.sub("", _IMPORT.sub("", source))
    return _IMPORT.sub(lambda it: it[0] * bool(re.search(rf"(?<![\w.]){it[1]}\b", code)), source)


def _logical_lines(source: str) -> Iterator[str]:
    """Each statement, heading or comment as one text without its margin. Empty lines stay."""
    lines = (line.strip(" ") for line in source.split("\n"))
    for text in lines:
        if text.startswith("/**"):
            while not text.endswith("*/"):
                text += f"\n{next(lines)}"
        elif text and not text.startswith(("//", "@")):
            while not _is_whole(text):
                more = next(lines)
                text += " " * (text[-1] != "(" and more[:1] not in ".)") + more
        yield text


def _is_whole(text: str) -> bool:
    """Only an enum's constant ends with a comma outside parentheses."""
    code = _LITERAL.sub("", text)
    return text[-1] in ";{}," and code.count("(") == code.count(")")
