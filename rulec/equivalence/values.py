"""Values of every type, as terms."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from rulec.equivalence import terms as t
from rulec.equivalence.runs import joined
from rulec.equivalence.terms import Items, Term

ONE = Fraction(1)
_LIKE_STRINGS = 1 << 20
"""How many strings there are for each known one to begin: more than any question has variables."""


class Undecided(Exception):
    """The two sides cannot be lined up. The text says why."""


class Value(NamedTuple):
    """A number is `term` × `step`. A truth value is 1 or 0, and any other term a code."""

    term: Term
    present: Term = 1  # if not, the term means nothing
    step: Fraction = ONE

    @property
    def code(self) -> Term:
        """Of what is no number. Only a hint can have given that a step."""
        if self.step != 1:
            raise Undecided("a hint takes a truth value, an enum or a string for a number")
        return self.term


ABSENT = Value(0, 0)

Entries: TypeAlias = tuple[tuple[str, int, str], ...]
"""What a row adds to the trace: each entry's table, row and label."""


def aligned(values: Sequence[Value]) -> tuple[list[Term], Fraction]:
    """Their terms, counted in one step."""
    steps = {(it.step.numerator, it.step.denominator) for it in values}
    if len(steps) == 1:
        return [it.term for it in values], values[0].step
    top, bottom = math.gcd(*(n for n, _ in steps)), math.lcm(*(d for _, d in steps))
    factors = (it.step.numerator // top * (bottom // it.step.denominator) for it in values)
    terms = [t.times(factor, it.term) for factor, it in zip(factors, values, strict=True)]
    return terms, Fraction(top, bottom)


def same(a: Value, b: Value) -> Term:
    if a == b:
        return 1
    alike = t.equal(*aligned([a, b])[0])
    return t.all_of(t.equal(a.present, b.present), t.implies(a.present, alike))


def first_of(options: Sequence[tuple[Term, Value]], otherwise: Value) -> Value:
    conditions, values = [it for it, _ in options], [*(it for _, it in options), otherwise]
    terms, step = aligned(values)
    present = t.first(((it, value.present) for it, value in options), otherwise.present)
    return Value(t.first(zip(conditions, terms, strict=False), terms[-1]), t.is_true(present), step)


def picked(values: Sequence[Value], index: Term) -> Value:
    terms, step = aligned(values)
    present = t.item(Items(it.present for it in values), index)
    return Value(t.item(Items(terms), index), t.is_true(present), step)


class Codes:
    """Numbers for what is no number. An enum value is its position.

    Each string that either side mentions has a block of codes, in sorted order. The first is its
    own, and the others are for the strings of which it is the longest known prefix.
    """

    def __init__(self, enums: Mapping[str, Sequence[str]], strings: Iterable[str]) -> None:
        self.enums = enums
        self._positions = {name: {it: at for at, it in enumerate(enums[name])} for name in enums}
        self._strings = sorted({"", *strings})
        self._outcomes: dict[object, int] = {(): 0}

    def count(self, kind: str, enum: str) -> int:
        """How many codes a type has that is not ordered."""
        if kind == "string":
            return len(self._strings) * _LIKE_STRINGS
        return len(self.enums[enum]) if kind == "enum" else 2

    def of_text(self, text: str, enum: str) -> int:
        if enum:
            return self._positions[enum][text]
        at = bisect_left(self._strings, text)
        assert self._strings[at] == text
        return at * _LIKE_STRINGS

    def string(self, code: int) -> str:
        at, other = divmod(code, _LIKE_STRINGS)
        if not other:
            return self._strings[at]
        known, later = self._strings[at], self._strings[at + 1 :]
        taken = {each[len(known)] for each in later if each.startswith(known)}
        unused = next(it for it in map(chr, range(ord("a"), 0xD800)) if it not in taken)
        return f"{known}{unused}{other}"

    def starts_with(self, code: Term, prefixes: Iterable[str]) -> Term:
        def block(prefix: str) -> tuple[int, int]:
            start = self.of_text(prefix, "")
            after = bisect_left(
                self._strings, True, start // _LIKE_STRINGS, key=lambda s: not s.startswith(prefix)
            )
            return start, after * _LIKE_STRINGS - 1

        return t.within(code, joined(map(block, prefixes)))

    def matched(self, code: Term, texts: Sequence[str], by_prefix: bool) -> Term:
        """The number, from 1, of the text that is the string, or is its longest prefix; or 0."""
        numbers = {text: number for number, text in enumerate(texts, 1)}
        changes: dict[int, int] = {}
        for at, known in enumerate(self._strings):
            if by_prefix:
                found = (numbers.get(known[:length]) for length in range(len(known), 0, -1))
                changes[at * _LIKE_STRINGS] = next(filter(None, found), 0)
            elif known in numbers:
                changes |= {at * _LIKE_STRINGS: numbers[known], at * _LIKE_STRINGS + 1: 0}
        return t.item(Items([0, *changes.values()]), t.rank(Items(changes), code))

    def of_outcome(self, outcome: Entries | tuple[str, str]) -> int:
        """Of entries of the trace, which is 0 for none, or of a refusal's kind and text."""
        return self._outcomes.setdefault(outcome, len(self._outcomes))
