"""Lays out Go as gofmt does where a template cannot: columns, and spaces round operators."""

import re
from collections import deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

_PRECEDENCE = {
    "||": 1, "&&": 2, "==": 3, "!=": 3, "<": 3, "<=": 3, ">": 3, ">=": 3,
    "+": 4, "-": 4, "*": 5, "/": 5, "%": 5,
}  # fmt: skip
_SUM, _PRODUCT = 4, 5
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"| [-+*/%<>=!&|]+ |, |[-!*()]|[^-!*()", ]+')
_ARITHMETIC = re.compile(r" [-+*/%] ")


def in_columns(rows: Iterable[Sequence[str]]) -> list[str]:
    rows = list(rows)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [" ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def respaced(expression: str) -> str:
    """Takes an expression with a space on each side of every binary operator.

    gofmt drops those round arithmetic that is nested in something else: `min(a*2, b) + c*3`.
    """
    if not _ARITHMETIC.search(expression):
        return expression
    return _printed(_parsed(deque(_TOKEN.findall(expression))), depth=1)


class _Binary(NamedTuple):
    op: str
    left: "_Node"
    right: "_Node"


class _Prefixed(NamedTuple):
    op: str
    operand: "_Node"


class _Bracketed(NamedTuple):
    function: str  # empty for plain parentheses
    inside: list["_Node"]


_Node: TypeAlias = str | _Binary | _Prefixed | _Bracketed


def _parsed(tokens: deque[str], above: int = 0) -> _Node:
    node = _operand(tokens)
    while tokens and (precedence := _PRECEDENCE.get(tokens[0].strip(), 0)) > above:
        node = _Binary(tokens.popleft().strip(), node, _parsed(tokens, precedence))
    return node


def _operand(tokens: deque[str]) -> _Node:
    if tokens[0] in ("-", "!", "*"):
        return _Prefixed(tokens.popleft(), _operand(tokens))
    word = "" if tokens[0] == "(" else tokens.popleft()
    if not tokens or tokens[0] != "(":
        return word
    inside = []
    while tokens.popleft() != ")":
        inside.append(_parsed(tokens))
    return _Bracketed(word, inside)


def _printed(node: _Node, depth: int) -> str:
    match node:
        case _Prefixed(op, operand):
            return op + _printed(operand, depth)
        case _Bracketed(function, inside):
            depth = depth + (len(inside) > 1) if function else max(depth - 1, 1)
            return f"{function}({', '.join(_printed(each, depth) for each in inside)})"
        case _Binary(op, left, right):
            precedence = _PRECEDENCE[op]
            continues = isinstance(left, _Binary) and _PRECEDENCE[left.op] == precedence
            space = " " * (precedence < _tight_from(node, depth))
            before, after = _printed(left, depth + (not continues)), _printed(right, depth + 1)
            apart = " " if op + after[0] == "--" else space
            return f"{before}{space}{op}{apart}{after}"
    return node


def _tight_from(node: _Binary, depth: int) -> int:
    """The lowest precedence that is written without spaces."""
    chain = _chain(node)
    joints = {each.op + each.right.op for each in chain if isinstance(each.right, _Prefixed)}
    # Without their spaces these would be other tokens.
    if "/*" in joints:
        return _PRODUCT + 1
    if "--" in joints:
        return _PRODUCT
    if depth > 1:
        return _SUM
    mixed = {_SUM, _PRODUCT} <= {_PRECEDENCE[each.op] for each in chain}
    return _PRODUCT if mixed else _PRODUCT + 1


def _chain(node: _Node) -> list[_Binary]:
    """The binary operations that are reached without entering brackets."""
    return [node, *_chain(node.left), *_chain(node.right)] if isinstance(node, _Binary) else []
