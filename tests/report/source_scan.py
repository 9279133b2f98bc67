"""What rulec's own source says: the codes that it names and the sentences that it makes."""

import ast
import re
from functools import cache
from pathlib import Path

import rulec

PACKAGE = Path(rulec.__file__).parent
DOCS = PACKAGE.parent / "docs"


@cache
def _nodes(path):
    return list(ast.walk(ast.parse(path.read_bytes())))


def _is_text(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def codes_named(folder=PACKAGE):
    return {
        node.value
        for path in folder.rglob("*.py")
        for node in _nodes(path)
        if _is_text(node) and re.fullmatch(r"[EW]\d{3}", node.value)
    }


def _calls(function, folder):
    for path in sorted(folder.rglob("*.py")):
        for node in _nodes(path):
            called = node.func if isinstance(node, ast.Call) else None
            if function in (getattr(called, "id", None), getattr(called, "attr", None)):
                yield path, node


def fix_kinds_made():
    return {node.args[0].value for _, node in _calls("Fix", PACKAGE) if node.args}


def say_calls(folder=PACKAGE):
    """Each call's place, its template (None unless it is a literal) and its keywords."""
    for path, node in _calls("say", folder):
        template = node.args[0].value if _is_text(node.args[0]) else None
        yield f"{path}:{node.lineno}", template, {each.arg for each in node.keywords}
