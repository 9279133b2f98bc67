"""Estimates a program's size against the limits of a Java class file.

A method has at most 64 KB of code and 255 slots for parameters. A class has 65,535 constants, and
a string constant as many bytes. Sizes are estimated here from above, in *terms*: a term takes at
most 10 bytes of code and 3 constants.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import TypeVar

from rulec.lower import Program
from rulec.lower.operations import All, Among, Between, Expr, Item, Rank, StartsWith, operands
from rulec.lower.statements import (
    Branch,
    Case,
    Decide,
    Finder,
    ForEach,
    Fork,
    Rows,
    Statement,
    Trace,
    expressions_of,
    tree_parts,
)

METHOD_TERMS = 6_000
CLASS_TERMS = 20_000
LONGEST_STRING = 10_000  # characters, each of which takes up to 6 bytes
MOST_PARAMETERS = 125  # a long takes two slots, and a record line needs 5 more
LONGEST_ENUM = 2_500  # one method makes all its values
_LONGEST_LIST = 64
_LISTS_IN_A_CLASS = 1_000
_TERMS_OF_A_ROW = 4  # the call that adds it to the trace
TERMS_OF_A_CHECK = 8

T = TypeVar("T")


def runs(items: Iterable[T], size_of: Callable[[T], int], limit: int) -> Iterator[list[T]]:
    """The items in order, in runs of at most that size. An item that is larger stands alone."""
    run: list[T] = []
    total = 0
    for item in items:
        size = size_of(item)
        if run and total + size > limit:
            yield run
            run, total = [], 0
        run.append(item)
        total += size
    if run:
        yield run


def listed_values(node: Expr) -> tuple[object, ...]:
    """What a set or a test of prefixes lists. It is empty for any other node."""
    if isinstance(node, Among):
        return tuple(member.value for member in node.members)
    return node.prefixes if isinstance(node, StartsWith) else ()


def stored_lists(program: Program) -> list[list[tuple[object, ...]]]:
    """The lists of values that are kept as text, which takes no code, for each class."""
    lists = dict.fromkeys(map(listed_values, program.nodes))
    long = (values for values in lists if len(values) > _LONGEST_LIST)
    return list(runs(long, lambda _: 1, _LISTS_IN_A_CLASS))


def holder_classes(program: Program) -> dict[Finder, str]:
    """The nested class of each finder, since each class has constants of its own.

    It is empty if they all fit in the outer class. No other type has an underscore in mid-name.
    """
    finders = [finder for decide in program.decisions for finder in decide.finders]
    if sum(map(_finder_terms, finders)) <= CLASS_TERMS // 2:
        return {}
    classes = enumerate(runs(finders, _finder_terms, CLASS_TERMS), 1)
    return {finder: f"Rows_{number}" for number, run in classes for finder in run}


def takes_call(program: Program) -> bool:
    """Whether it has too many arguments for a method, which then takes a finished builder."""
    return len(program.inputs) + len(program.lists[1:]) > MOST_PARAMETERS


def finders_fit(decide: Decide) -> bool:
    return all(
        len(finder.parameters) <= MOST_PARAMETERS and _finder_terms(finder) <= METHOD_TERMS
        for finder in decide.finders
    )


def terms(*roots: Expr) -> int:
    return sum(1 + terms(*it.parts) if isinstance(it, All) else _weight(it) for it in roots)


@lru_cache(4096)  # a long table repeats its tests
def _weight(node: Expr) -> int:
    count = len(listed_values(node))
    own = 2 + 2 * (count if count <= _LONGEST_LIST else 1) if count else 1
    return own + isinstance(node, Between | Item | Rank) + terms(*operands(node))


def statement_terms(statement: Statement) -> int:
    """Without the statements inside it."""
    match statement:
        case Decide(destinations=targets, finders=(first, *_)):
            return 8 + len(first.parameters) + 2 * len(targets)
        case Decide(cases=cases, tree=tree, lookup=None):
            parts = tree_parts(tree or cases)
            return 2 + sum(
                terms(it.test) if isinstance(it, Branch) else _case_terms(it) for it in parts
            )
        case Trace():
            return 1 + _TERMS_OF_A_ROW
        case ForEach(fields):
            return 4 + 2 * len(fields)
    return 2 + terms(*expressions_of(statement))


def boundary_terms(program: Program) -> int:
    """Of checking the inputs and making the answer."""
    checked = len(program.inputs) + len(program.fields) + 2 * len(program.lists[1:])
    return 20 + TERMS_OF_A_CHECK * checked + terms(*program.reported)


def _case_terms(case: Case) -> int:
    own = terms(case.condition, *case.values) + len(case.values) + _TERMS_OF_A_ROW
    return own + sum(map(statement_terms, case.working))


def _finder_terms(finder: Finder) -> int:
    if isinstance(finder, Rows):
        return sum(map(_case_terms, finder.cases))
    if isinstance(finder, Fork):
        return terms(finder.test) + 8 + len(finder.parameters)
    return sum(4 + len(part.parameters) // 2 for part in finder.parts)
