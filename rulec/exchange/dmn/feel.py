"""Parses FEEL. A name may hold spaces and signs, so the lexer is told the model's names.

The tests of a cell become one condition on the value that the cell tests.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple, NoReturn

from rulec.documents.cells import quoted
from rulec.documents.errors import Refused
from rulec.exchange.dmn.expressions import ORDERS, Call, Expression, Figure, call
from rulec.exchange.dmn.temporal import read_temporal

Resolver = Callable[[tuple[str, ...]], Expression]

_KEYWORD = (
    r"(?:and|or|not|if|then|else|in|between|instance|true|false|null|for|some|every|function"
    r"|return|satisfies)\b"
)
_SPACE = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*", re.DOTALL)
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]{{1,30}}(?:\.[0-9]{{1,30}})?|\.[0-9]{{1,30}})(?:[eE][+-]?[0-9])?)
      | (?P<string>"(?:[^"\\]|\\.)*")
      | `(?P<quoted>[^`]+)`
      | (?P<sign>{_KEYWORD}|\.\.|\*\*|[<>!]=|[-+*/<>=()\[\]{{}},.:@?])
      | (?P<name>[^\W\d]\w*(?:\s+(?!{_KEYWORD})\w+)*)""",
    re.VERBOSE,
)
_NAMES_WITH_KEYWORDS = ("date and time", "years and months duration", "get or else")
_WORDS = ("true", "false", "null")
_TEMPORAL = {"date": ["date"], "date and time": ["date"], "time": ["time"]}
_TEMPORAL["duration"] = ["duration", "months"]
_JUEL = {"==": "=", "&&": " and ", "||": " or ", "eq": "=", "ne": "!="}
_JUEL |= {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}


class _Token(NamedTuple):
    kind: str
    text: str
    start: int


class Lexer:
    def __init__(self, names: Iterable[str]) -> None:
        odd = {n for n in (*names, *_NAMES_WITH_KEYWORDS) if re.match(r"[^\W\d].*\W", n)}
        spelled = (re.escape(n).replace(r"\ ", r"\s+") for n in sorted(odd, key=len, reverse=True))
        self._known = re.compile(rf"(?:{'|'.join(spelled)})(?!\w)")

    def tokens(self, text: str) -> Iterator[_Token]:
        at = 0
        while (space := _SPACE.match(text, at)) and (at := space.end()) < len(text):
            if not (found := _TOKEN.match(text, at)):
                raise Refused(f"{quoted(text)} cannot be read as FEEL at {quoted(text[at:])}")
            kind = found.lastgroup or ""
            if (known := self._known.match(text, at)) and known.end() > found.end():
                found, kind = known, "name"
            if kind in ("name", "quoted"):
                yield _Token("name", " ".join(found[0].strip("`").split()), at)
            else:
                yield _Token(kind, found[0], at)
            at = found.end()
        yield _Token("end", "", len(text))


def from_juel(text: str) -> str:
    """Camunda 7's other language, as far as it differs from FEEL only in spelling."""

    def respelled(found: re.Match[str]) -> str:
        return f'"{found[1]}"' if found[1] is not None else _JUEL.get(found[0], found[0])

    bare = re.sub(r"^[$#]\{(.*)\}$", r"\1", text, flags=re.DOTALL)
    return re.sub(r"""'([^'"\\]*)'|"(?:[^"\\]|\\.)*"|==|&&|\|\||[\w.]+""", respelled, bare)


class Parser:
    def __init__(
        self, text: str, lexer: Lexer, resolve: Resolver, tested: Expression | None = None
    ) -> None:
        self._text, self._resolve, self._tested = text, resolve, tested
        self._tokens, self._at = list(lexer.tokens(text)), 0
        self._reads_tested = False

    def expression(self) -> Expression:
        return Figure(None) if self._is_blank else self._whole(self._or())

    def tests(self) -> Expression | None:
        """None if it accepts anything."""
        if self._is_blank:
            return None
        if self._next.text == "not" and self._closing(1) == len(self._tokens) - 2:
            self._at += 2
            negated = call("not", self._tests(self._tested))
            self._expect(")")
            return self._whole(negated)
        return self._whole(self._tests(self._tested))

    def entries(self) -> Iterator[tuple[str, Expression]]:
        """Of a context. Each is resolved only once the one before it has been taken."""
        self._expect("{")
        while True:
            name = self._next
            if name.kind not in ("name", "string"):
                self._fail()
            self._at += 1
            self._expect(":")
            yield _string(name.text) if name.kind == "string" else name.text, self._or()
            if not self._take(","):
                break
        self._expect("}")
        self._whole(Figure(None))

    @property
    def _is_blank(self) -> bool:
        return [token.text for token in self._tokens[:3]] in ([""], ["-", ""])

    @property
    def _next(self) -> _Token:
        return self._tokens[self._at]

    def _take(self, *signs: str) -> str:
        if self._next.kind != "sign" or self._next.text not in signs:
            return ""
        self._at += 1
        return self._tokens[self._at - 1].text

    def _expect(self, *signs: str) -> str:
        return self._take(*signs) or self._fail()

    def _fail(self) -> NoReturn:
        place = f"at {quoted(self._text[self._next.start :])}" if self._next.text else "as it ends"
        raise Refused(f"{quoted(self._text)} is not supported, {place}")

    def _whole(self, expression: Expression) -> Expression:
        return expression if self._next.kind == "end" else self._fail()

    def _closing(self, start: int) -> int:
        """Where the bracket at `start` closes. A range's brackets may face either way."""
        depth, open_ranges = 0, []
        for at, token in enumerate(self._tokens[start:], start):
            if token.text == "..":
                open_ranges.append(depth)
            elif token.text in ("(", "[", ")", "]"):
                before = self._tokens[at - 1]
                follows_a_value = before.kind != "sign" or before.text in (")", "]", "?", *_WORDS)
                if open_ranges[-1:] == [depth] and token.text != "(" and follows_a_value:
                    open_ranges.pop()
                    depth -= 1
                else:
                    opens = token.text in "([" or (token.text == "]" and before.text in "(,")
                    depth += 1 if opens else -1
            if depth == 0:
                return at
        return -1

    def _tests(self, tested: Expression | None) -> Expression:
        tests = [self._test(tested)]
        while self._take(","):
            tests.append(self._test(tested))
        return Call("or", tuple(tests)) if tests[1:] else tests[0]

    def _test(self, tested: Expression | None, is_operand: bool = False) -> Expression:
        if op := self._take(*ORDERS, "=", "!="):
            return call(op, self._subject(tested), self._sum())
        start = self._at
        if opening := self._take("[", "(", "]"):
            if self._is_range(start):
                low = self._sum()
                self._expect("..")
                high, closing = self._sum(), self._expect("]", ")", "[")
                above = call(">=" if opening == "[" else ">", self._subject(tested), low)
                below = call("<=" if closing == "]" else "<", self._subject(tested), high)
                return call("and", above, below)
            if opening == "[" or is_operand:
                listed = self._tests(tested)
                self._expect("]" if opening == "[" else ")")
                return listed
            self._at = start
        read_before, self._reads_tested = self._reads_tested, False
        value = self._sum() if is_operand else self._or()
        is_condition = tested is None or (self._reads_tested and tested is self._tested)
        self._reads_tested |= read_before
        return value if is_condition else call("matches", self._subject(tested), value)

    def _is_range(self, start: int) -> bool:
        depth = 0
        for token in self._tokens[start + 1 :]:
            depth += (token.text in ("(", "[")) - (token.text in (")", "]"))
            if depth < 0 or (depth == 0 and token.text in ("..", ",")):
                return token.text == ".."
        return False

    def _subject(self, tested: Expression | None) -> Expression:
        if tested is None:
            raise Refused(f"{quoted(self._text)} tests a value, and there is none here")
        return tested

    def _or(self) -> Expression:
        return self._chain("or", lambda: self._chain("and", self._comparison))

    def _chain(self, op: str, operand: Callable[[], Expression]) -> Expression:
        operands = [operand()]
        while self._take(op):
            operands.append(operand())
        return Call(op, tuple(operands)) if operands[1:] else operands[0]

    def _comparison(self) -> Expression:
        left = self._sum()
        if op := self._take(*ORDERS, "=", "!="):
            return call(op, left, self._sum())
        if self._take("between"):
            low = self._sum()
            self._expect("and")
            return call("and", call(">=", left, low), call("<=", left, self._sum()))
        return self._test(left, is_operand=True) if self._take("in") else left

    def _sum(self) -> Expression:
        return self._infix(("+", "-"), lambda: self._infix(("*", "/"), self._power))

    def _power(self) -> Expression:
        return self._infix(("**",), self._signed)

    def _infix(self, ops: tuple[str, ...], operand: Callable[[], Expression]) -> Expression:
        left = operand()
        while op := self._take(*ops):
            left = call(op, left, operand())
        return left

    def _signed(self) -> Expression:
        if not self._take("-"):
            value = self._primary()
            while self._take("."):
                value = call(f".{self._name()}", value)
            return value
        value = self._signed()
        if isinstance(value, Figure) and value.kind == "number":
            assert isinstance(value.value, Fraction)
            return Figure(-value.value, "number")
        return call("*", Figure(Fraction(-1), "number"), value)

    def _name(self) -> str:
        if self._next.kind != "name":
            self._fail()
        self._at += 1
        return self._tokens[self._at - 1].text

    def _primary(self) -> Expression:
        token = self._next
        if token.kind in ("number", "string"):
            self._at += 1
            is_text = token.kind == "string"
            value = _string(token.text) if is_text else Fraction(token.text)
            return Figure(value, "string" if is_text else "number")
        if token.kind == "name":
            return self._named()
        if token.text == "@" and self._tokens[self._at + 1].kind == "string":
            self._at += 2
            return read_temporal(_string(self._tokens[self._at - 1].text))
        match sign := self._expect("(", "[", "?", "if", "not", *_WORDS):
            case "(":
                inner = self._or()
                self._expect(")")
                return inner
            case "[":
                return call("list", *self._operands("]"))
            case "?":
                self._reads_tested = True
                return self._subject(self._tested)
            case "if":
                condition = self._or()
                self._expect("then")
                then = self._or()
                self._expect("else")
                return call("if", condition, then, self._or())
            case "not":
                self._expect("(")
                return call("not", *self._operands(")"))
        return Figure(None) if sign == "null" else Figure(sign == "true", "boolean")

    def _named(self) -> Expression:
        path = [self._name()]
        if self._take("("):
            return _applied(path[0], self._operands(")"))
        while self._take("."):
            path.append(self._name())
        if self._next.text == "(":
            self._fail()
        value = root = self._resolve(tuple(path))
        while isinstance(root, Call) and root is not self._tested and root.operands:
            root = root.operands[0]
        self._reads_tested |= root is self._tested
        return value

    def _operands(self, closing: str) -> list[Expression]:
        operands: list[Expression] = []
        while not self._take(closing):
            if operands:
                self._expect(",")
            operands.append(self._or())
        return operands


def _applied(function: str, operands: list[Expression]) -> Expression:
    """A function that only spells a literal or another operator gives that."""
    null = Figure(None)
    match function, operands:
        case _, [Figure(str(text))] if function in _TEMPORAL:
            figure = read_temporal(text)
            has_extra_time = function == "date" and figure.zone is not None
            if figure.kind not in _TEMPORAL[function] or has_extra_time:
                raise Refused(f"{quoted(text)} is not a {function}")
            return figure
        case "date", [Figure(Fraction() as y), Figure(Fraction() as m), Figure(Fraction() as d)]:
            return read_temporal(f"{y!s:0>4}-{m!s:0>2}-{d!s:0>2}")
        case "min" | "max" | "sum" | "mean", [Call("list", items)]:
            return Call(function, items)
        case "list contains", [Call("list", items), item] if items:
            return Call("or", tuple(call("=", item, each) for each in items))
        case "is defined", [value]:
            return call("!=", value, null)
        case "get or else", [value, otherwise]:
            return call("if", call("=", value, null), otherwise, value)
    return Call(function, tuple(operands))


def _string(text: str) -> str:
    """FEEL's escapes are JSON's, but for `\\'`."""
    as_json = re.sub(r"\\(.)", lambda escape: "'" if escape[1] == "'" else escape[0], text)
    try:
        return str(json.loads(as_json, strict=False)).encode().decode()
    except ValueError:
        raise Refused(f"{quoted(text)} has an escape that is not supported") from None
