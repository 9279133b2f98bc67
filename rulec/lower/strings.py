"""Turns a table's tests of strings into tests of integers, which a Match gives."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from rulec.lower.block import Block
from rulec.lower.boxes import union
from rulec.lower.integers import Value, integer
from rulec.lower.logic import all_of, any_of, negation, opened
from rulec.lower.operations import (
    STRING,
    All,
    Among,
    AnyOf,
    Between,
    Compare,
    Const,
    Expr,
    IsPresent,
    Match,
    Not,
    StartsWith,
    Texts,
    Variable,
    distinct_nodes,
    variables_in,
)


class Numbering:
    """A string has one number for the texts that it may equal, and one for its prefixes.

    Both are -1 if it is absent.
    """

    def __init__(self, block: Block, conditions: Sequence[Expr], table: str) -> None:
        self.ranges: dict[Variable, tuple[int, int]] = {}
        self._numbers: dict[tuple[Variable, bool], tuple[Variable, Sequence[str]]] = {}
        self.rewritten = cache(self._rewritten)
        listed = defaultdict[tuple[Variable, bool], set[str]](set)
        for node in distinct_nodes(*conditions):
            if texts := _texts(node):
                listed[variables_in(node)[0], isinstance(node, StartsWith)].update(texts)
        for (column, by_prefix), found in listed.items():
            kind, items = "prefixes" if by_prefix else "texts", tuple(sorted(found))
            note = f"the {kind} that {column.alias} is tested against"
            keys = Texts(f"{table}_{column.alias}_{kind}", STRING, items, note)
            present, text = opened(column)
            alias, matched = f"{column.alias}_match", Match(keys, text, by_prefix)
            value = block.choose(alias, [(present, Value(matched, 0, len(items)))], integer(-1))
            number = block.variable(alias, value)
            self._numbers[column, by_prefix] = number, items
            self.ranges[number] = value.low, value.high
        self._block, self._is_present = block, cache(self._presence)

    def _presence(self, column: Variable) -> Expr:
        if numbered := self._numbers.get((column, False)) or self._numbers.get((column, True)):
            return Compare(">=", numbered[0], integer(0).expr)
        return self._block.variable(f"{column.alias}_given", Value(IsPresent(column)))

    def _rewritten(self, test: Expr) -> Expr:
        match test:
            case All(parts):
                return all_of(map(self.rewritten, parts))
            case AnyOf(parts):
                return any_of(map(self.rewritten, parts))
            case Not(operand):
                return negation(self.rewritten(operand))
            case IsPresent(column, negated) if column.type.kind == "string":
                present = self._is_present(column)
                return negation(present) if negated else present
        if not (texts := _texts(test)):
            return test
        by_prefix = isinstance(test, StartsWith)
        number, items = self._numbers[variables_in(test)[0], by_prefix]
        spans = union(_numbers_of(text, items, by_prefix) for text in texts)
        holds = any_of(Between(number, start, end - 1) for start, end in spans)
        is_negated = test.negated if isinstance(test, Among) else getattr(test, "op", "") == "!="
        return negation(holds) if is_negated else holds


def _numbers_of(text: str, items: Sequence[str], by_prefix: bool) -> tuple[int, int]:
    """The span of its own number, and of those of the prefixes that extend it."""
    start = bisect_left(items, text)
    if not by_prefix:
        return start + 1, start + 2
    return start + 1, 1 + bisect_left(items, True, start, key=lambda it: not it.startswith(text))


def _texts(test: Expr) -> Sequence[str]:
    """What a string is tested against. It is empty for any other expression."""
    match test:
        case StartsWith(operand, prefixes) if variables_in(operand):
            return prefixes
        case Among(operand, members) if operand.type == STRING:
            return [str(member.value) for member in members]
        case Compare(_, operand, Const(str(text))) if operand.type == STRING:
            return [text]
    return ()
