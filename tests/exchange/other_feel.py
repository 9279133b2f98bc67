"""FEEL as pySFeel evaluates it.

That has no `if` and no variables, and computes in floats. It binds `and` too tightly, and cannot
subtract from `.days`. The text is rewritten around those faults.
"""

import re
from datetime import date, time
from decimal import Decimal

import pySFeel

_PARSER = pySFeel.SFeelParser()
_DAYS = re.compile(r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\.days(?= -)")
_STRING_OR_NAME = re.compile(r'"[^"]*"|(?<![.\w])[^\W\d]\w*(?![\w(])|\?')


def _spelled(value):
    if isinstance(value, date | time):
        return f'{type(value).__name__}("{value.isoformat()}")'
    if isinstance(value, str):
        return f'"{value}"'
    if isinstance(value, list):
        return f"[{', '.join(map(_spelled, value))}]"
    if isinstance(value, Decimal):
        return f"({value:f})" if value < 0 else f"{value:f}"
    return {None: "null", True: "true", False: "false"}[value]


def _grouped(text):
    """With each operand of an outermost `and` or `or` in parentheses."""
    parts, depth = [""], 0
    for piece in re.split(r'("[^"]*"|[()]| and | or )', text):
        depth += (piece == "(") - (piece == ")")
        if depth == 0 and piece in (" and ", " or ") and not re.search("between|years$", parts[-1]):
            parts += [f"){piece}(", ""]
        else:
            parts[-1] += piece
    return f"({''.join(parts)})" if parts[1:] else text


def _run(text):
    text = _DAYS.sub(lambda it: _spelled(_run(it[0])), text)
    status, value = _PARSER.sFeelParse(_grouped(text))
    assert not status, (text, status)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Decimal(f"{value:.9f}")
    return value


def _without_choices(text):
    """The last `if` holds no other, so it is replaced by the branch that it takes."""
    while found := re.fullmatch(r"(.*)\bif (.*?) then (.*?) else (.*)", text):
        before, condition, then, rest = found.groups()
        depth, end = 0, len(rest)
        for mark in re.finditer(r"[(),]| then | else ", rest):
            if depth == 0 and mark[0] != "(":
                end = mark.start()
                break
            depth += (mark[0] == "(") - (mark[0] == ")")
        taken = then if _run(condition) is True else rest[:end]
        text = f"{before}{_spelled(_run(taken))}{rest[end:]}"
    return text


def evaluate(text, scope, start="choice"):
    if start == "tests" and text == "-":
        return True
    if start == "tests" and "?" not in text:
        listed = text if ".." in text else f"({text})"
        text = f"not(? in {text[3:]})" if text.startswith("not(") else f"? in {listed}"
    spelled = _STRING_OR_NAME.sub(
        lambda it: _spelled(scope[it[0]]) if it[0] in scope else it[0], text
    )
    return _run(_without_choices(spelled))
