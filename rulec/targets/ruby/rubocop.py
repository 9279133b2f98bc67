"""Gives a module those points of RuboCop's layout that a template cannot see to."""

import re

from rulec.report.display import display_width

_LONGEST = 120
_LONG_LINE = re.compile(rf"^(?! *#).{{{_LONGEST + 1},}}", re.MULTILINE)
_TEST = re.compile(r" *(?:if|elsif|unless) ")
_STRING = r'"(?:[^"\\]|\\.)*"'
_TOKEN = re.compile(rf"{_STRING}|#.*|(?:&&|\|\||,) |.")
_ITEM = re.compile(rf'(?:{_STRING}|[^,"])*,?')
_GUARD = re.compile(
    r"^ *(?:raise|return|break)\b.*(?:\n *end| unless \w+)\n(?! *(?:end|else|elsif .*)?$)",
    re.MULTILINE,
)


def formatted(code: str) -> str:
    """Long lines are broken, and an empty line follows a guard clause."""
    return _GUARD.sub(r"\g<0>\n", _LONG_LINE.sub(lambda line: _broken(line[0]), code))


def _broken(line: str) -> str:
    """A test gets a line for each operand. An item that has no room goes below the first."""
    test, lines = _TEST.match(line), [""]
    margins: list[int] = []  # of each open bracket; 0 for a block or a hash, which stays whole
    for found in _TOKEN.finditer(line):
        lines[-1] += (token := found[0])
        margin = 0
        if token in "([{":
            margins.append(display_width(lines[-1]) * (token != "{"))
        elif token in ")]}":
            del margins[-1:]
        elif token in ("&& ", "|| ") and test and not margins:
            margin = test.end()
        elif token == ", " and margins and (item := _ITEM.match(line, found.end())):
            margin = margins[-1] * (len(lines[-1] + item[0]) > _LONGEST)
        if margin:
            lines[-1:] = [lines[-1].rstrip(), " " * margin]
    return "\n".join(lines)
