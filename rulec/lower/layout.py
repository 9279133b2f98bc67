"""Chooses how each table finds its row: by trying the rows in turn, by a tree, or in arrays."""

from collections.abc import Sequence

from msgspec.structs import replace

from rulec.lower import trees
from rulec.lower.boxes import Boxes, Enums
from rulec.lower.lookups import lookup_of
from rulec.lower.operations import Among, StartsWith, distinct_nodes, variables_in
from rulec.lower.splits import split
from rulec.lower.statements import Branch, Case, Decide, ForEach, Statement, Tree, tree_parts

MAX_IN_TURN = 16
"""A set with more rows gets a tree."""

MAX_WRITTEN_OUT = 1_000
"""A larger set is kept in arrays even if it has no grid."""

_LONG_LIST = 64


def laid_out(body: Sequence[Statement], enums: Enums) -> tuple[Statement, ...]:
    def planned(statement: Statement) -> Statement:
        if isinstance(statement, ForEach):
            return replace(statement, body=laid_out(statement.body, enums))
        return _decide(statement, enums) if isinstance(statement, Decide) else statement

    return tuple(map(planned, body))


def _decide(decide: Decide, enums: Enums) -> Decide:
    cases, size = decide.cases, _size(decide.cases)
    is_large = size > MAX_WRITTEN_OUT
    may_look_up = is_large or size > trees.MAX_BRANCHES
    if may_look_up and (lookup := lookup_of(decide, enums, size, is_large)):
        return replace(decide, lookup=lookup)
    is_long = len(cases) > trees.MAX_BRANCHES
    if len(cases) <= MAX_IN_TURN and not is_long:
        return decide
    # A short table has each row once, for its reader, and a row's variables are declared once.
    may_copy = is_long and not any(case.working for case in cases)
    table = Boxes([case.condition for case in cases], decide.ranges, enums)
    tree = trees.tree_of(split(table, 3 * len(cases) * may_copy), table, cases)
    parts = list(tree_parts(tree))
    if {part.source for part in parts if isinstance(part, Case)} != {it.source for it in cases}:
        tree = cases  # a row that never wins may be all that reads some variable
    finders = trees.finders_of(tree, cases) if is_long else ()
    return replace(decide, finders=finders, tree=tree if _can_nest(tree, cases) else None)


def _size(cases: Sequence[Case]) -> int:
    """Its rows, and the members of its long lists: ten zones may list 10,000 postcodes."""
    listed = 0
    for node in distinct_nodes(*(case.condition for case in cases[:MAX_WRITTEN_OUT])):
        if isinstance(node, Among | StartsWith):
            count = len(node.members if isinstance(node, Among) else node.prefixes)
            listed += count * (count > _LONG_LIST)
    return len(cases) + listed * (listed > 4 * _LONG_LIST)


def _can_nest(tree: Tree, cases: Sequence[Case]) -> bool:
    """Its chains must be short, and it must read every variable that the cases do."""

    def is_short(tree: Tree) -> bool:
        if isinstance(tree, Branch):
            return is_short(tree.yes) and is_short(tree.no)
        return len(tree) <= trees.MAX_BRANCHES

    if not isinstance(tree, Branch) or len(cases) > MAX_WRITTEN_OUT or not is_short(tree):
        return False
    tests = (it.test if isinstance(it, Branch) else it.condition for it in tree_parts(tree))
    return set(variables_in(*tests)) == set(variables_in(*(case.condition for case in cases)))
