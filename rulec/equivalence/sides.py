"""What a proof and a search both start from: a call of variables, and how answers are compared."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from rulec.equivalence import terms as t
from rulec.equivalence.document import Certificate, Input, Output, Type
from rulec.equivalence.meaning import Wording
from rulec.equivalence.smt import Model, Solver
from rulec.equivalence.terms import Node, Term
from rulec.equivalence.values import Codes, Value, first_of, same
from rulec.lower.operations import Variable
from rulec.lower.ports import Parameter

Drawn: TypeAlias = dict[str, int | bool | str | None]
"""The inputs of a call, or the fields of an element. Whatever is ordered is a count of steps."""


class Witness(NamedTuple):
    inputs: Drawn
    lists: Mapping[str, Sequence[Drawn]]


class Problem(NamedTuple):
    certificate: Certificate
    wording: Wording
    codes: Codes
    solver: Solver

    def free(self, kind: str, enum: str, optional: bool, ends: tuple[int, int] | None) -> Value:
        """Any value of a type, which has `ends` if it is ordered."""
        term = t.variable(*(ends or (0, self.codes.count(kind, enum) - 1)))
        present = t.is_true(t.variable(0, 1)) if optional else 1
        return Value(t.is_true(term) if kind == "bool" else term, present)

    def admitted(self, declared: Iterable[Input]) -> dict[str, Value]:
        return {
            it.name: self.free(it.type.kind, it.type.enum, it.type.optional, ends_of(it))._replace(
                step=Fraction(it.type.step)
            )
            for it in declared
        }

    def drawn(self, declared: Iterable[Input], values: Mapping[str, Value], model: Model) -> Drawn:
        def number(term: Term) -> int:
            if isinstance(term, Node) and term.op == "in":
                return number(term.args[0])
            return term if isinstance(term, int) else model.get(term, term.low)

        def sent(given: Input) -> int | bool | str | None:
            kind, value = given.type.kind, values[given.name]
            code = number(value.term)
            if not number(value.present):
                return None
            if kind == "enum":
                return self.codes.enums[given.type.enum][code]
            return (
                self.codes.string(code)
                if kind == "string"
                else code > 0
                if kind == "bool"
                else code
            )

        return {given.name: sent(given) for given in declared}


def ends_of(given: Input) -> tuple[int, int] | None:
    """In steps."""
    if given.range is None:
        return None
    low, high = (Fraction(end) / Fraction(given.type.step) for end in given.range)
    return math.ceil(low), math.floor(high)


def as_sent(values: Mapping[str, Value], ports: Iterable[Parameter]) -> dict[Variable, Value]:
    """Each port's variable, with the integer that it gets."""
    return {it.variable: Value(values[it.name].term, values[it.name].present) for it in ports}


def same_answer(output: Output, ours: Sequence[Value], sent: Sequence[Value]) -> Iterator[Term]:
    """Claims that make the values that are present the same, in the same order."""
    theirs = [value._replace(step=Fraction(output.type.step)) for value in sent]
    ours, theirs = ([it for it in side if it.present != 0] for side in (ours, theirs))
    if len(ours) == len(theirs):
        yield from map(same, ours, theirs)
    else:
        for place in range(max(len(ours), len(theirs))):
            yield same(_present_at(ours, place), _present_at(theirs, place))


def _present_at(values: Sequence[Value], place: int) -> Value:
    before: Term = 0
    options = []
    for value in values:
        options.append((t.all_of(value.present, t.equal(before, place)), value))
        before = t.plus(before, value.present)
    return first_of(options, Value(0, 0))


def same_trace(ours: Iterable[Term], theirs: Iterable[Term]) -> Iterator[Term]:
    one, other = ([Value(it, t.less(0, it)) for it in side if it != 0] for side in (ours, theirs))
    shared = [a == b for a, b in zip(one, other, strict=False)]
    if len(one) != len(other):
        start = [*shared, False].index(False)
        one, other = one[start:], other[start:]
    return same_answer(_TRACE, one, other)


_TRACE = Output("trace", Type("number"), None)
