"""Breaks long lines where Prettier's defaults would, so that formatting a module changes nothing.

A template writes each statement on one line, with Prettier's spaces and parentheses. Only line
breaks, trailing commas and the parentheses of a long `return` are added here.
"""

import re
from collections.abc import Iterable
from typing import Literal

from rulec.report.display import display_width as width
from rulec.targets.typescript.lines import (
    LINE,
    SOFT_LINE,
    WIDTH,
    Attempt,
    Doc,
    Group,
    Hanging,
    IfBroken,
    Indent,
    laid_out,
)
from rulec.targets.typescript.syntax import PRECEDENCE, Node, parse

_LOGICAL = ("&&", "||", "??")
_SIGNATURE = re.compile(r"((?:export )?(?:declare )?function [^(]+)\((.*)\)(:.*?)?( \{|;)")
_TYPE = re.compile(r"((?:export )?type \S+ =) (?:(.*<)(.*)>|(.*));")
_TEST = re.compile(r"((?:\} else )?if )\((.*)\) \{")
_RETURN = re.compile(r"(return |throw )(.*);")
_ASSIGNMENT = re.compile(r"((?:export )?(?:const |let )?)([^=(\"]+) = (.*);")
_PROPERTY = re.compile(r"([\w$]+): (.*),")
_OUTER_COMMA = re.compile(r", (?![^(]*\)|[^[]*\])")


def formatted(code: str) -> str:
    return "\n".join(map(_line, code.split("\n")))


def _line(line: str) -> str:
    text = line.lstrip(" ")
    if (width(line) <= WIDTH and "[[" not in text) or text.startswith(("/", "*")):
        return line
    doc = _statement(text)
    return laid_out(doc, len(line) - len(text)) if doc else line


def _statement(text: str) -> Doc | None:
    if found := _SIGNATURE.fullmatch(text):
        head, parameters, result, end = found.groups("")
        listed = _bracketed("(", _OUTER_COMMA.split(parameters), ")") if parameters else "()"
        if result.startswith(": ["):
            items = result[3:-1].split(", ")
            return Group([head, listed, ": ", Group(_bracketed("[", items, "]")), end])
        return Group([head, listed, result, end])
    if found := _TYPE.fullmatch(text):
        return [found[1], Hanging(found[4] or Group(_enclosed(found[2], found[3], ">"))), ";"]
    if found := _TEST.fullmatch(text):
        node = parse(found[2])
        return node and [found[1], Group(_enclosed("(", _doc(node, "test"), ")")), " {"]
    if found := _RETURN.fullmatch(text):
        if (node := parse(found[2])) and node.kind == "binary":
            return [
                found[1],
                Group(_enclosed(IfBroken("("), _doc(node, "own"), IfBroken(")"))),
                ";",
            ]
        return node and [found[1], _doc(node), ";"]
    if found := _ASSIGNMENT.fullmatch(text):
        keyword, left, node = found[1], found[2], parse(found[3])
        target = _doc(names) if left[0] in "[{" and (names := parse(left)) else left
        return node and [keyword, _assigned(target, " =", node), ";"]
    if found := _PROPERTY.fullmatch(text):
        node = parse(found[2])
        return node and [_doc(Node("property", found[1], (node,))), ","]
    node = parse(text[:-1]) if text[-1] in ",;" else None
    return node and [_doc(node, "argument"), text[-1]]


def _enclosed(opening: Doc, content: Doc, closing: Doc, padding: Doc = SOFT_LINE) -> Doc:
    return [opening, Indent([padding, content]), padding, closing]


def _bracketed(opening: str, items: Iterable[Doc], closing: str) -> Doc:
    joined = [part for item in items for part in (",", LINE, item)][2:]
    padding = LINE if opening == "{" else SOFT_LINE
    return _enclosed(opening, [*joined, IfBroken(",")], closing, padding)


_Place = Literal["test", "own", "operand", "argument"]
"""Where an expression stands. In its `own`, something else indents the lines after the first."""


def _doc(node: Node, place: _Place = "operand") -> Doc:
    kind, text, parts = node
    match kind:
        case "atom":
            return text
        case "parentheses":
            return ["(", _doc(parts[0]), ")"]
        case "array" | "object":
            return _collection(node, _is_always_broken(node))
        case "property":
            return _assigned(text, ":", parts[0], has_short_key=width(text) < 5)
        case "prefix" if parts[0].kind == "parentheses" and parts[0].parts[0].kind == "binary":
            return [text, Group(_enclosed("(", _doc(parts[0].parts[0], "test"), ")"))]
        case "prefix":
            return [text, _doc(parts[0])]
        case "postfix":
            return [_doc(parts[0]), text]
        case "binary":
            first, *others = _operands(node, place != "test" or text not in _LOGICAL)
            if place == "test":
                return [first, *others]
            return Group([first, others if place == "own" else Indent(others)])
        case "ternary":
            test, yes, no = (_doc(it, "operand" if place == "argument" else "own") for it in parts)
            return Group([test, Indent([LINE, "? ", Indent(yes), LINE, ": ", Indent(no)])])
        case "call":
            return [_doc(parts[0]), _arguments(parts[1:])]
        case "index" if parts[1].text.isdigit():
            return [_doc(parts[0]), f"[{parts[1].text}]"]
        case "index":
            return [_doc(parts[0]), Group(_enclosed("[", _doc(parts[1]), "]"))]
        case "member":
            return [_doc(parts[0]), f".{text}"]


def _collection(node: Node, is_broken: bool) -> Doc:
    opening, closing = ("[", "]") if node.kind == "array" else ("{", "}")
    if not node.parts:
        return opening + closing
    return Group(_bracketed(opening, map(_doc, node.parts), closing), is_broken)


def _is_always_broken(node: Node) -> bool:
    """A matrix is, and so is whatever holds one."""
    rows = node.parts if node.kind == "array" and node.parts[1:] else (node,)
    is_matrix = rows[1:] and all(row.kind == "array" and row.parts[1:] for row in rows)
    return bool(is_matrix) or any(map(_is_always_broken, node.parts))


def _arguments(nodes: tuple[Node, ...]) -> Doc:
    """A collection that comes last may break alone, between the parentheses."""
    if not nodes:
        return "()"
    docs = [_doc(node, "argument") for node in nodes]
    *others, last = nodes
    is_collection = last.kind in ("array", "object") and bool(last.parts)
    hugs = is_collection and not any(it.kind == last.kind for it in others[-1:])
    if not hugs or any(map(_is_always_broken, others)):
        return Group(_bracketed("(", docs, ")"), any(map(_is_always_broken, nodes)))
    start: Doc = ["(", *([doc, ", "] for doc in docs[:-1])]
    broken = Attempt([start, _collection(last, True), ")"], Group(_bracketed("(", docs, ")"), True))
    return Attempt([start, docs[-1], ")"], broken)


def _operands(node: Node, may_stay: bool) -> list[Doc]:
    """A run of operators of one precedence: the first operand, and then each with its own.

    If the operator is alone of its kind, and `may_stay`, it breaks only if its own operand must.
    """
    left, right = node.parts
    is_run = left.kind == "binary" and PRECEDENCE[left.text] == PRECEDENCE[node.text]
    start = _operands(left, False) if is_run else [Group(_doc(left))]
    rest: Doc = [f" {node.text}", LINE, _doc(right)]
    inner = (it.parts[0] if it.kind == "parentheses" else it for it in node.parts)
    kinds = {it.text in _LOGICAL for it in inner if it.kind == "binary"}
    return [*start, Group(rest) if may_stay and (node.text in _LOGICAL) not in kinds else rest]


def _assigned(left: Doc, operator: str, right: Node, has_short_key: bool = False) -> Doc:
    tested = right.parts[0] if right.kind == "ternary" else right
    if tested.kind == "binary" or (not has_short_key and _has_no_good_break(right)):
        return [left, operator, Group(Indent([LINE, _doc(right, "own")]))]
    if has_short_key or right.text in ("true", "false"):
        return [left, operator, " ", _doc(right)]
    return [left, operator, Hanging(_doc(right))]


def _has_no_good_break(node: Node, is_inner: bool = False) -> bool:
    """A string, or a chain of members and of calls that have at most one short argument."""
    if node.kind == "atom":
        return node.text[0] in "\"'" or (is_inner and not node.text[0].isdigit())
    if node.text in ("!", "-"):
        return node.kind != "binary" and _has_no_good_break(node.parts[0], is_inner)
    given = node.parts[1:] if node.kind == "call" else ()
    if given[1:] or any(it.kind != "atom" or len(it.text) > WIDTH // 4 for it in given):
        return False
    return node.kind in ("call", "member", "index") and _has_no_good_break(node.parts[0], True)
