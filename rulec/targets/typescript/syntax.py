"""Parses the expressions that the templates write, so that a long line can be broken."""

import re
from typing import Literal, NamedTuple

PRECEDENCE = {
    operator: level
    for level, operators in enumerate(["?? ||", "&&", "=== !==", "< <= > >= as", "+ -", "* / %"])
    for operator in operators.split()
}
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_TOKEN = re.compile(
    r""" "(?:[^"\\]|\\.)*" | '(?:[^'\\]|\\.)*'
    | (?<=\ as\ ) (?:readonly\ )? (?:\([^()]*\)|[\w.]+) (?:\[\])? (?:\ \|\ null)?  # a type
    | [\w$]+ (?:<[^<>]*>(?=\())?
    | \.\.\. | [=!]== | [<>]= | && | \|\| | \?\? | \S""",
    re.VERBOSE,
)

Kind = Literal[
    "atom", "parentheses", "array", "object", "property", "prefix", "postfix", "binary", "ternary",
    "call", "index", "member",
]  # fmt: skip


class Node(NamedTuple):
    kind: Kind
    text: str = ""  # an atom, an operator, a key or a member's name
    parts: tuple["Node", ...] = ()


def parse(text: str) -> Node | None:
    """None for syntax that only the fixed parts of a template have, such as an arrow function."""
    parser = _Parser(text)
    try:
        node = parser.expression()
    except SyntaxError:
        return None
    return node if parser.take("") else None


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens = ["", *reversed(_TOKEN.findall(text))]

    def take(self, token: str) -> bool:
        if found := self._tokens[-1] == token:
            self._tokens.pop()
        return found

    def _expect(self, token: str) -> None:
        if not self.take(token):
            raise SyntaxError(token)

    def _word(self) -> str:
        if not re.match(r"""[\w$"']""", self._tokens[-1]):
            raise SyntaxError(self._tokens[-1])
        return self._tokens.pop()

    def expression(self) -> Node:
        test = self._binary(0)
        if not self.take("?"):
            return test
        yes = self.expression()
        self._expect(":")
        return Node("ternary", parts=(test, yes, self.expression()))

    def _binary(self, least: int) -> Node:
        left = self._prefixed()
        while PRECEDENCE.get(self._tokens[-1], -1) >= least:
            if (operator := self._tokens.pop()) == "as":
                left = Node("postfix", f" as {self._tokens.pop()}", (left,))
            else:
                left = Node("binary", operator, (left, self._binary(PRECEDENCE[operator] + 1)))
        return left

    def _prefixed(self) -> Node:
        for prefix in ("!", "-", "...", "typeof ", "new "):
            if self.take(prefix.strip()):
                return Node("prefix", prefix, (self._prefixed(),))
        node = self._primary()
        while True:
            if self.take("."):
                node = Node("member", self._word(), (node,))
            elif self.take("!"):
                node = Node("postfix", "!", (node,))
            elif self.take("("):
                node = Node("call", parts=(node, *self._items("(")))
            elif self.take("["):
                node = Node("index", parts=(node, *self._items("[")))
            else:
                return node

    def _primary(self) -> Node:
        if self.take("("):
            return Node("parentheses", parts=self._items("("))
        if self.take("["):
            return Node("array", parts=self._items("["))
        if self.take("{"):
            return Node("object", parts=self._items("{"))
        return Node("atom", self._word())

    def _items(self, opening: str) -> tuple[Node, ...]:
        items: list[Node] = []
        while not self.take(_CLOSING[opening]):
            if items:
                self._expect(",")
            item = self.expression()
            if opening == "{" and self.take(":"):
                item = Node("property", item.text, (self.expression(),))
            items.append(item)
        return tuple(items)
