"""Translates a CEL rule into a condition. Each test is read either as true or as false.

An error, such as an overflow, fails the rule unless `||` or `&&` makes it irrelevant. So reading
the arithmetic as exact loses no message that passes.
"""

import itertools
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple, TypeAlias, cast

from celpy.celparser import CELParseError, CELParser
from lark import Token, Tree

from rulec import intsets
from rulec.contracts import ordinals
from rulec.contracts.conditions import ANYTHING, NOTHING, Condition, all_of, any_of, within
from rulec.contracts.contract import Reading
from rulec.contracts.ordinals import Path
from rulec.contracts.proto import fields
from rulec.core.expressions import Relation, relates
from rulec.solve import Form, facts

_RELATIONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=", "ne": "!="}
_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}
_TRUTHS = {True: ordinals.TRUE, False: ordinals.FALSE}
_MOST_CASES = 32
_LONGEST_INTEGER = 22  # characters: 64 bits, a sign and a `u`
_DEEPEST_OPENED = 2  # a message may hold its own type, whose rules would name a deeper one
_parser = cache(CELParser)
_Node: TypeAlias = Tree[Token]


class Member(NamedTuple):
    """Part of the message. The root has no field."""

    path: Path
    field: Any
    message: Any


class _Value(NamedTuple):
    kind: str  # integer, string, bool or list
    ordinal: Form
    when: Condition = ANYTHING
    text: str | None = None  # of a string literal


class _Unread(Exception):
    pass


class CelReader:
    def __init__(
        self, reading: Reading, this: Member, is_set: Callable[[Any, Path, bool], Condition]
    ) -> None:
        self._reading, self._this, self._is_set = reading, this, is_set
        self.is_exact = True
        self._truths: dict[tuple[int, bool], Condition] = {}  # or nested tests take 2^depth

    def passes(self, expression: str) -> Condition:
        try:
            return self._passes(_parser().parse(expression))
        except (CELParseError, RecursionError):
            self.is_exact = False
            return ANYTHING

    def _passes(self, node: _Node) -> Condition:
        """A rule passes by giving true or the empty string."""
        match _parts(node):
            case "expr", [test, then, otherwise]:
                return self._choice(test, self._passes(then), self._passes(otherwise))
            case "literal", [Token(type="STRING_LIT") as text]:
                return NOTHING if text.lstrip("rR")[1:-1] else ANYTHING
        return self._truth(node, True)

    def _choice(self, test: _Node, then: Condition, otherwise: Condition) -> Condition:
        return (self._truth(test, True) & then) | (self._truth(test, False) & otherwise)

    def _truth(self, node: _Node, wanted: bool) -> Condition:
        if (key := (id(node), wanted)) not in self._truths:
            try:
                self._truths[key] = self._test(node, wanted)
            except _Unread:
                self._truths[key], self.is_exact = ANYTHING, False
        return self._truths[key]

    def _test(self, node: _Node, wanted: bool) -> Condition:
        match _parts(node):
            case "expr", [test, then, otherwise]:
                return self._choice(test, self._truth(then, wanted), self._truth(otherwise, wanted))
            case ("conditionalor" | "conditionaland") as name, sides:
                join = any_of if (name == "conditionalor") == wanted else all_of
                return join([self._truth(side, wanted) for side in sides])
            case "unary", [Tree(data="unary_not"), operand]:
                return self._truth(operand, not wanted)
            case "ident_arg", ["has", Tree(children=[operand])]:
                member = self._member(operand)
                return self._is_set(member.field, member.path, wanted)
            case "relation", [Tree(data="relation_in", children=[left]), right]:
                name, inside = _parts(right)
                if name != "list_lit":
                    raise _Unread
                listed = inside[0].children if inside else []
                tests = [self._related(left, "=" if wanted else "!=", item) for item in listed]
                return any_of(tests) if wanted else all_of(tests)
            case "relation", [Tree(data=name, children=[left]), right]:
                relation = _RELATIONS[name.removeprefix("relation_")]
                return self._related(left, relation if wanted else _NEGATED[relation], right)
            case "literal" | "ident" | "member_dot", _:
                (value,) = self._values(node)
                if value.kind == "bool":
                    return self._linear(value.ordinal, "=", _TRUTHS[wanted])
        raise _Unread

    def _related(self, left: _Node, relation: str, right: _Node) -> Condition:
        pairs = _pairs(self._values(left), self._values(right))
        return any_of(a.when & b.when & self._compared(a, relation, b) for a, b in pairs)

    def _compared(self, left: _Value, relation: str, right: _Value) -> Condition:
        if left.kind != right.kind or left.kind == "list":
            raise _Unread
        exact = self._linear(left.ordinal - right.ordinal, relation, 0)
        if left.kind != "string" or relation == "=":
            return exact
        if relation == "!=":  # two strings that share an ordinal may still differ
            return exact | self._linear(left.ordinal, "=", ordinals.OTHER_TEXT)
        # Dates sort as their text does, and a known word can be compared with a literal.
        self.is_exact = False
        ends = ("<", ordinals.DATES[0][0]), (">", ordinals.DATES[0][1])
        undated = (self._linear(side.ordinal, *end) for side in (left, right) for end in ends)
        return any_of([exact, *undated]) & self._words_in_order(left, relation, right)

    def _words_in_order(self, left: _Value, relation: str, right: _Value) -> Condition:
        if (left.text is None) == (right.text is None):
            return ANYTHING
        (name,) = left.ordinal.terms or right.ordinal.terms

        def is_in_order(word: str) -> bool:
            one, other = (word if side.text is None else side.text for side in (left, right))
            return relates(one, cast(Relation, relation), other)

        return within(name, self._reading.words.passing(is_in_order))

    def _linear(self, form: Form, relation: str, limit: int) -> Condition:
        if relation == "!=":
            return self._linear(form, "<", limit) | self._linear(form, ">", limit)
        parts = []
        for fact in facts(form, cast(Relation, relation), limit):
            if len(fact.terms) == 1:
                ((name, sign),) = fact.terms
                ends = (-ordinals.FAR, fact.bound) if sign > 0 else (-fact.bound, ordinals.FRACTION)
                allowed = intsets.intersect(intsets.between(*ends), self._reading.words.everything)
                parts.append(within(name, allowed))
            elif fact.terms or fact.bound < 0:
                parts.append(Condition(facts=(fact,)) if fact.terms else NOTHING)
        return all_of(parts)

    def _values(self, node: _Node) -> list[_Value]:
        """One for each way that its `? :` can go."""
        match _parts(node):
            case "expr", [test, then, otherwise]:
                sides = (then, self._truth(test, True)), (otherwise, self._truth(test, False))
                return [
                    v._replace(when=v.when & c) for side, c in sides for v in self._values(side)
                ]
            case "literal", [token]:
                return [self._literal(token)]
            case "ident" | "member_dot", _:
                return [self._value_at(self._member(node))]
            case ("ident_arg", ["size", Tree(children=[operand])]) | (
                "member_dot_arg",
                [operand, "size"],
            ):
                lists = _of_kind("list", self._values(operand))
                return [_Value("integer", v.ordinal - ordinals.EMPTY_LIST, v.when) for v in lists]
            case "unary", [Tree(data="unary_neg"), operand]:
                integers = _of_kind("integer", self._values(operand))
                return [v._replace(ordinal=v.ordinal * -1) for v in integers]
            case "addition" | "multiplication", [Tree(data=name, children=[left]), right]:
                operands = (_of_kind("integer", self._values(side)) for side in (left, right))
                return [
                    _Value("integer", _arithmetic(name, a.ordinal, b.ordinal), a.when & b.when)
                    for a, b in _pairs(*operands)
                ]
            case ("conditionalor" | "conditionaland" | "relation" | "unary", _) | (
                "ident_arg",
                ["has", _],
            ):
                return [_Value("bool", Form() + _TRUTHS[t], self._truth(node, t)) for t in _TRUTHS]
        raise _Unread

    def _literal(self, token: Token) -> _Value:
        if token.type in ("INT_LIT", "UINT_LIT") and len(token) <= _LONGEST_INTEGER:
            return _Value("integer", Form() + int(token.rstrip("uU"), 16 if "x" in token else 10))
        if token.type == "BOOL_LIT":
            return _Value("bool", Form() + _TRUTHS[token == "true"])
        if token.type == "STRING_LIT" and "\\" not in token:
            text = token.lstrip("rR")[1:-1]
            return _Value("string", Form() + self._reading.words.ordinal(text), text=text)
        raise _Unread

    def _member(self, node: _Node) -> Member:
        match _parts(node):
            case "ident", ["this"]:
                return self._this
            case "member_dot", [owner, name]:
                outer = self._member(owner)
                if field := fields.members(outer.message).get(str(name)):
                    self._reading.want(path := (*outer.path, field.name))
                    if len(outer.path) <= _DEEPEST_OPENED:  # so that the field's own rules count
                        self._reading.opened.add(outer.path)
                    return Member(path, field, None if field.is_repeated else field.message_type)
        raise _Unread

    def _value_at(self, member: Member) -> _Value:
        field, is_element = member.field, isinstance(member.path[-1] if member.path else "", int)
        if field is None:
            raise _Unread
        kind = "list" if field.is_repeated and not is_element else fields.kind(field)
        is_wrapped = fields.unwrapped(field) is not field  # null while it is unset
        if kind in ("object", "bytes", "number") or (is_wrapped and member != self._this):
            raise _Unread
        name = ordinals.variable(member.path)
        if member != self._this and (field.has_presence or member.path[:-1] != self._this.path):
            name = self._reading.or_default(
                member.path, fields.default_ordinal(field, self._reading.words)
            )
        return _Value("integer" if kind == "enum" else kind, Form.of(name))


def _parts(node: _Node) -> tuple[str, list[Any]]:
    """Passes through the levels of the grammar that add nothing."""
    while True:
        parts: list[Any] = [child for child in node.children if child is not None]
        if (
            len(parts) != 1
            or isinstance(parts[0], Token)
            or node.data in ("list_lit", "map_lit", "member_object")
        ):
            return str(node.data), parts
        node = parts[0]


def _of_kind(kind: str, values: list[_Value]) -> list[_Value]:
    if any(value.kind != kind for value in values):
        raise _Unread
    return values


def _pairs(left: list[_Value], right: list[_Value]) -> Iterator[tuple[_Value, _Value]]:
    if len(left) * len(right) > _MOST_CASES:
        raise _Unread
    return itertools.product(left, right)


def _arithmetic(name: str, left: Form, right: Form) -> Form:
    if name.startswith("addition"):
        return left + right * Fraction(1 if name == "addition_add" else -1)
    if name != "multiplication_mul" or (left.terms and right.terms):
        raise _Unread
    return left * right.constant if left.terms else right * left.constant
