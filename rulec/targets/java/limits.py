"""Keeps a program within what a class file can hold.

A method has at most 64 KB of code, and a class 65,535 constants. Sizes are estimated here from
above, in *terms*: a term takes at most 10 bytes of code and 2 constants.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulec.lower import Program
from rulec.lower.finders import scan_of
from rulec.lower.operations import Among, Between, Expr, StartsWith, nodes
from rulec.lower.statements import (
    Case,
    Decide,
    Finder,
    ForEach,
    Fork,
    Rows,
    Statement,
    expressions_of,
)

_METHOD_TERMS = 6_000
_CLASS_TERMS = 24_000
_TERMS_OF_A_ROW = 4  # its Fired, and the call that takes it


def in_small_methods(program: Program) -> Program:
    """The program with tables moved out of the rule's method, and split, where they are too big."""
    inline = [s for s in program.statements if not (isinstance(s, Decide) and s.finders)]
    crowded = sum(map(_statement_terms, inline)) > _METHOD_TERMS

    def planned(statement: Statement) -> Statement:
        if isinstance(statement, ForEach):
            return replace(statement, body=tuple(map(planned, statement.body)))
        if not isinstance(statement, Decide):
            return statement
        too_big = any(_finder_terms(finder) > _METHOD_TERMS for finder in statement.finders)
        if too_big or (crowded and not statement.finders):
            return replace(statement, finders=scan_of(_runs(statement.cases)))
        return statement

    return replace(program, body=tuple(map(planned, program.body)))


def _runs(cases: Sequence[Case]) -> Iterator[tuple[Case, ...]]:
    start = terms = 0
    for index, case in enumerate(cases):
        if terms + _case_terms(case) > _METHOD_TERMS and index > start:
            yield tuple(cases[start:index])
            start, terms = index, 0
        terms += _case_terms(case)
    yield tuple(cases[start:])


def holder_classes(program: Program) -> dict[Finder, str]:
    """The nested class of each finder, since each class has constants of its own.

    It is empty if they all fit in the outer class. No other type has an underscore in mid-name.
    """
    holders, number, terms = {}, 1, 0
    for decide in program.decisions:
        for finder in decide.finders:
            if (terms := terms + _finder_terms(finder)) > _CLASS_TERMS:
                number, terms = number + 1, _finder_terms(finder)
            holders[finder] = f"Rows_{number}"
    return holders if number > 1 or terms > _CLASS_TERMS // 2 else {}


def _terms(*roots: Expr) -> int:
    def weight(node: Expr) -> int:
        match node:
            case Among(members=members):
                return 2 + 2 * len(members)
            case StartsWith(prefixes=prefixes):
                return 2 * len(prefixes)
        return 2 if isinstance(node, Between) else 1

    return sum(map(weight, nodes(*roots)))


def _case_terms(case: Case) -> int:
    return _terms(case.condition, *case.values) + _TERMS_OF_A_ROW


def _statement_terms(statement: Statement) -> int:
    if isinstance(statement, Decide):
        return sum(map(_case_terms, statement.cases))
    return _terms(*expressions_of(statement)) + 2


def _finder_terms(finder: Finder) -> int:
    if isinstance(finder, Rows):
        return sum(map(_case_terms, finder.cases))
    return _terms(finder.test) + 8 if isinstance(finder, Fork) else 4 * len(finder.parts)
