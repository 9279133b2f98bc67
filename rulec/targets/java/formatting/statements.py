"""Wraps a statement or a heading that is too long for its line."""

import re
from collections.abc import Iterator

from rulec.targets.java.formatting.breaks import CONTINUATION, WIDTH, Statement, length
from rulec.targets.java.formatting.expressions import (
    STRING,
    Brackets,
    Terms,
    expression,
    items_of,
    joined,
    split,
    terms_of,
)

_MODIFIERS = re.compile(r"(?:(?:public|private|abstract|static|final) )*(?:<\w+> )?")
_KEYWORD = re.compile(r"(?:return|throw) |(?:\} else )?(?:if|while) ")
_ENDING = re.compile(r"(?:[;,]| \{\}?)$")
_LAST_STRING = re.compile(rf"( +(?:[+?:] )?)({STRING})([),;{{ ]*)")
_WORD = re.compile(r"(?:\s|\\t)?(?:\\[^t]|[^\s\\])*")


def wrapped(text: str, margin: int) -> list[str]:
    """A string that then still overflows its line is made a sum of shorter ones."""
    lines = _statement(text).lines(margin)
    found = (_LAST_STRING.fullmatch(line) for line in lines if length(line) > WIDTH)
    shorter = text
    for before, string, after in dict.fromkeys(it.groups() for it in found if it):
        room = WIDTH - len(before) - CONTINUATION - len(f'+ ""{after}')
        shorter = shorter.replace(string, " + ".join(_pieces(string[1:-1], room)))
    return lines if shorter == text else _statement(shorter).lines(margin)


def _pieces(text: str, room: int) -> Iterator[str]:
    piece = ""
    for word in _WORD.findall(text):
        if piece and word and length(piece + word) > room:
            yield f'"{piece}"'
            piece = ""
        piece += word
    yield f'"{piece}"'


def _statement(text: str) -> Statement:
    out, ending = Statement(), _ENDING.search(text)
    lead = _KEYWORD.match(text) or _MODIFIERS.match(text)
    assert ending and lead, text
    terms = terms_of(text[lead.end() : ending.start()])
    out.text(lead[0])
    match terms:
        case _ if lead.re is _KEYWORD:
            expression(out, terms)
        case ["for", " ", Brackets(_, inside)]:
            out.text("for (")
            _variable(out, inside, " : " if " : " in inside else " = ")
            out.text(")")
        case ["class" | "record" | "interface" | "enum", " ", *_]:
            _type(out, terms)
        case _ if " = " in terms and " " in terms[: terms.index(" = ")]:
            _variable(out, terms, " = ")
        case [*head, Brackets(_, inside)] if " " in head and not {" = ", " -> "} & {
            *map(str, head)
        }:
            _method(out, head, inside)
        case _:
            expression(out, terms)
    out.text(ending[0])
    return out


def _variable(out: Statement, terms: Terms, sign: str = "") -> None:
    """A type, a name, and perhaps a sign and a value."""
    at = terms.index(sign) if sign else len(terms)
    type_, _, name = joined(terms[:at]).rpartition(" ")
    with out.group():
        with out.group(0):
            out.text(type_)
            before_name = out.may_break(fills=True)
            out.text(name + sign.rstrip())
        if sign:
            with out.group(0, before_name):
                out.may_break(fills=True)
                expression(out, terms[at + 1 :])


def _parameters(out: Statement, terms: Terms) -> None:
    if terms:
        out.may_break("", fills=True)
        with out.group(0):
            for at, item in enumerate(items_of(terms)):
                if at:
                    out.text(",")
                    out.may_break()
                _variable(out, item)
    out.text(")")


def _method(out: Statement, head: Terms, parameters: Terms) -> None:
    type_, _, name = joined(head).rpartition(" ")
    with out.group():
        with out.group(0):
            out.text(type_)
            before_name = out.may_break(fills=True)
            out.text(f"{name}(")
        with out.group(0, before_name):
            _parameters(out, parameters)


def _type(out: Statement, terms: Terms) -> None:
    head, *clauses = split(terms, "extends", "implements")
    head = head[: len(head) - bool(clauses)]
    with out.group():
        if isinstance(head[-1], Brackets):
            out.text(f"{joined(head[:-1])}(")
            with out.group(0):
                _parameters(out, head[-1].inside)
        else:
            out.text(joined(head))
        for keyword, _, *types in clauses:
            out.may_break(fills=True)
            first, *others = (joined(each).rstrip() for each in items_of(types))
            with out.group():
                out.text(f"{keyword} {first}")
                for other in others:
                    out.text(",")
                    out.may_break()
                    out.text(other)
