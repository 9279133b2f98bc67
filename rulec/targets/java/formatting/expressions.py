"""Puts the groups and breaks of google-java-format into an expression.

An expression is a list of *terms*: tokens, and brackets with the terms inside them.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from rulec.targets.java.formatting.breaks import CONTINUATION, Statement, length

STRING = r'"(?:[^"\\]|\\.)*"'
_TYPE_ARGUMENTS = r"<[\w.,<>? \[\]]*?>+(?![,\w]*>)"
_TOKEN = re.compile(
    rf"{STRING}|'(?:[^'\\]|\\.)+'| (?:[-+*/%<>=!&|?:]+|instanceof) |, |::|\.\.\."
    rf"|\w+(?:{_TYPE_ARGUMENTS})?(?:\[\])*|."
)
_BINARY = [
    [f" {each} " for each in level.split()]
    for level in ("||", "&&", "|", "&", "== !=", "< <= > >=", "<< >> >>>", "+ -", "* / %")
]
_SHORT = 10  # items that are all shorter fill their lines
_FORMAT = re.compile(rf"{STRING}(?: \+ {STRING})*")


class Brackets(NamedTuple):
    opening: str
    inside: list["Term"]

    def __str__(self) -> str:
        return self.opening + joined(self.inside) + {"(": ")", "[": "]"}[self.opening]


Term: TypeAlias = str | Brackets
Terms: TypeAlias = Sequence[Term]


def terms_of(text: str) -> list[Term]:
    def read(tokens: Iterator[str]) -> list[Term]:
        terms: list[Term] = []
        while (token := next(tokens, ")")) not in ")]":
            terms.append(Brackets(token, read(tokens)) if token in "([" else token)
        return terms

    return read(iter(_TOKEN.findall(text)))


def joined(terms: Terms) -> str:
    return "".join(map(str, terms))


def split(terms: Terms, *separators: str) -> list[Terms]:
    """Each part but the first starts with its separator."""
    cuts = [at for at, term in enumerate(terms) if term in separators]
    return [terms[start:end] for start, end in pairwise([0, *cuts, len(terms)])]


def items_of(terms: Terms, separator: str = ", ") -> list[Terms]:
    first, *others = split(terms, separator)
    return [first, *(each[1:] for each in others)]


def expression(out: Statement, terms: Terms) -> None:
    if sign := next((it for it in (" -> ", " += ", " = ") if it in terms), ""):
        _right_of(out, terms, sign)
    elif " ? " in terms:
        at, colon = terms.index(" ? "), terms.index(" : ")
        _operations(out, [terms[:at], terms[at:colon], terms[colon:]], fills=False)
    elif parts := next((it for level in _BINARY if (it := split(terms, *level))[1:]), None):
        _operations(out, parts, _are_short([parts[0], *(it[1:] for it in parts[1:])]))
    else:
        _operand(out, terms)


def _operand(out: Statement, terms: Terms) -> None:
    match terms:
        case [("!" | "-") as sign, *operand]:
            out.text(str(sign))
            expression(out, operand)
        case [Brackets("(", _) as cast, " ", *operand]:
            with out.group():
                out.text(str(cast))
                out.may_break()
                expression(out, operand)
        case [*owner, "::", name]:
            with out.group():
                expression(out, owner)
                out.may_break("")
                out.text(f"::{name}")
        case [str(name), *_] if name != "new" and name[0] != '"':
            _links(out, items_of(terms, "."), continues=False)
        case _:
            _primary(out, terms)


def _are_short(items: Sequence[Terms]) -> bool:
    return all(length(joined(item)) < _SHORT for item in items)


def _right_of(out: Statement, terms: Terms, operator: str) -> None:
    at = terms.index(operator)
    with out.group():
        out.text(joined(terms[:at]) + operator.rstrip())
        out.may_break()
        expression(out, terms[at + 1 :])


def _operations(out: Statement, parts: Sequence[Terms], fills: bool) -> None:
    with out.group():
        expression(out, parts[0])
        for operator, *operand in parts[1:]:
            out.may_break(fills=fills)
            out.text(str(operator).lstrip())
            expression(out, operand)


def _arguments(out: Statement, terms: Terms) -> None:
    """A first argument that looks like a format has a line to itself."""
    items = items_of(terms)
    first = joined(items[0])
    with out.group(0):
        if items[1:] and _FORMAT.fullmatch(first) and re.search(r"%|\{\d\}", first):
            expression(out, items[0])
            out.text(",")
            out.may_break()
            items = items[1:]
        fills = _are_short(items)
        with out.group(0):
            for at, item in enumerate(items):
                if at:
                    out.text(",")
                    out.may_break(fills=fills)
                expression(out, item)


def _suffixes(out: Statement, terms: Terms) -> None:
    """A name, and any arguments and indexes after it. It goes in a group that indents those."""
    for term in terms:
        if isinstance(term, str) or not term.inside:
            out.text(str(term))
        else:
            out.text(term.opening)
            with out.group(0):
                out.may_break("", fills=term.opening == "[")
                _arguments(out, term.inside)
            out.text(")" if term.opening == "(" else "]")


def _primary(out: Statement, terms: Terms) -> None:
    """A new object, a string or what is in parentheses, and any links after it."""
    end = 1
    while terms[0] == "new" and not isinstance(terms[end - 1], Brackets):
        end += 1
    with out.group(CONTINUATION * (end < len(terms))):
        if isinstance(terms[0], Brackets):
            out.text("(")
            expression(out, terms[0].inside)
            out.text(")")
        else:
            with out.group():
                _suffixes(out, terms[:end])
        if end < len(terms):
            out.may_break("")
            out.text(".")
            _links(out, items_of(terms[end + 1 :], "."), continues=True)


def _links(out: Statement, links: Sequence[Terms], continues: bool) -> None:
    """Names and calls, with dots between them.

    A *prefix* stays on one line: a type and its member, or all that leads to the only call.
    """
    calls = [at for at, link in enumerate(links) if _is_call(link)]
    types = [at + 1 for at, link in enumerate(links[:-1]) if _is_type(link)]
    streams = [at for at in calls if links[at][0] == "stream"]
    only_call = calls[:1] if len(calls) == 1 and calls[0] else []
    prefixes = sorted({*types[-1:], *only_call, *streams} if not continues else ())
    is_last = prefixes[-1:] == [len(links) - 1] or (len(links) == 1 and not continues)
    out.open(0 if continues else CONTINUATION)
    for _ in prefixes:
        out.open(0)
    has_prefix, before, so_far = bool(prefixes), None, 0
    for at, link in enumerate(links):
        if at and (has_prefix or continues or so_far > CONTINUATION):
            before = out.may_break("", fills=bool(prefixes) and not streams)
        out.text("." * bool(at) + str(link[0]))
        if prefixes[:1] == [at]:
            out.close()
            prefixes.pop(0)
        with out.group(0 if is_last else CONTINUATION, before):
            _suffixes(out, link[1:])
        so_far += length(joined(link)) + bool(at)
    out.close()


def _is_call(link: Terms) -> bool:
    return len(link) > 1 and isinstance(link[1], Brackets) and link[1].opening == "("


def _is_type(link: Terms) -> bool:
    name = joined(link)
    return len(link) == 1 and name[0].isupper() and not name.isupper()
