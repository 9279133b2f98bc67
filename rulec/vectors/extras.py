"""Finds calls that no criterion asks for, but that catch faults in generated code."""

import itertools
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from rulec.core.dataflow import names_bound, names_read
from rulec.core.expressions import Compare, Ref, Round, number_of, subexpressions
from rulec.core.rule import Definition, Rule
from rulec.core.tables import Anything, Bound, Bounds, Cell, RowId
from rulec.core.types import Value
from rulec.evaluate import Call
from rulec.prove import Accepts, Condition, Congruent, Equals, Fires, Found, Relates
from rulec.vectors.boundaries import steps_out
from rulec.vectors.candidates import candidates
from rulec.vectors.finder import Finder
from rulec.vectors.rows import cell_conditions
from rulec.vectors.vector import Vector

_PAIRED_VALUES = 4  # of each input, in every combination with those of each other input
_LONGEST_LIST = 5
_MOST_ROW_PAIRS = 100
_MOST_FALLING = 30  # rows: each may have to be tried with every later one
_BUDGET = 15_000  # steps: a call that is hard to find is not worth the wait


def combinations(finder: Finder) -> Iterator[Vector]:
    """Every candidate of every input, and the leading candidates of each two inputs together."""
    chance = random.Random(0)
    values = {name: candidates(finder.space, given) for name, given in finder.given.items()}
    longest = max(map(len, values.values()), default=1)
    each = [
        {n: v[at] if at < len(v) else chance.choice(v) for n, v in values.items()}
        for at in range(longest)
    ]
    rows = [*each, *_pairwise({n: v[:_PAIRED_VALUES] for n, v in values.items()}, chance)]
    inputs, fields = ([g.name for g in part] for part in (finder.rule.inputs, finder.rule.fields))
    for row in rows:
        others = chance.choices(rows, k=chance.randrange(_LONGEST_LIST))
        elements = tuple({n: r[n] for n in fields} for r in (row, *others) if finder.rule.elements)
        vector = finder.vector(Call({name: row[name] for name in inputs}, elements))
        if vector.refusal is None or vector.refusal.kind == "contradiction":
            yield vector
        else:
            yield from _found(finder, [], row)


def _pairwise(values: dict[str, list[Value]], chance: random.Random) -> Iterator[dict[str, Value]]:
    """Greedy: each row starts from a pair that is still missing, and adds as many as it can."""
    choices = [(name, value) for name, listed in values.items() for value in listed]
    missing = dict.fromkeys((a, b) for a, b in itertools.permutations(choices, 2) if a[0] != b[0])
    while missing:
        row = dict(next(iter(missing)))
        for name, listed in values.items():
            if name not in row:
                gains = [
                    sum(((name, v), other) in missing for other in row.items()) for v in listed
                ]
                best = [v for v, gain in zip(listed, gains, strict=True) if gain == max(gains)]
                row[name] = chance.choice(best)
        for pair in itertools.permutations(row.items(), 2):
            missing.pop(pair, None)
        yield row


def corners(finder: Finder) -> Iterator[Vector]:
    """Both sides of each comparison, and halves of either sign and parity before each rounding."""
    for conditions in (*_comparisons(finder), *_halves(finder.rule)):
        yield from _found(finder, conditions, finder.scattered(conditions[0]))


def cell_ends(finder: Finder, chosen: Sequence[Vector]) -> Iterator[Vector]:
    """A boundary pair may be won by another row, or not exist, and then shows no moved bound."""
    won_by: dict[RowId, list[Vector]] = defaultdict(list)
    for vector in chosen:
        for fired in vector.outcome.rows:
            won_by[fired].append(vector)
    for group in finder.rule.sets():
        tried = group.tried()
        for at, row in finder.live_rows(group).items():
            for column, cell in cell_conditions(*tried[at]):
                for name, end in _ends(finder, column, cell):
                    if not any(vector.values.get(name) == end for vector in won_by[row]):
                        wanted = Fires(row), Equals(name, end)
                        yield from _found(finder, wanted, finder.scattered(wanted))


def _ends(finder: Finder, column: str, cell: Cell) -> Iterator[tuple[str, Value]]:
    """For a column that says how a value compares with a limit, they are that value's."""
    numbering = finder.space.system.numbering
    yield from ((column, end) for end, _ in steps_out(numbering(column), cell))
    if not isinstance(cell, Anything) and (compared := finder.thresholds.get(column)):
        name, limit = compared
        yield from ((name, limit + n * numbering(name).step) for n in (-1, 0, 1))


def near_misses(finder: Finder) -> Iterator[Vector]:
    """Calls that fall through to a later row only because they are a step outside one cell."""
    for group in finder.rule.sets():
        tried, rows = group.tried(), finder.live_rows(group)
        if len(rows) > _MOST_FALLING or all(table.policy == "unique" for table in group.tables):
            continue
        for at in rows:
            cells = cell_conditions(*tried[at])
            for tested in cells:
                others = [cell for cell in cells if cell is not tested]
                for _, beyond in steps_out(finder.space.system.numbering(tested.name), tested.cell):
                    missed: list[Condition] = [*others, Equals(tested.name, beyond)]
                    later = ([*missed, Fires(row)] for other, row in rows.items() if other > at)
                    found = (v for wanted in later for v in _found(finder, wanted, {}))
                    yield from itertools.islice(found, 1)


def row_pairs(finder: Finder, chosen: Sequence[Vector]) -> Iterator[Vector]:
    """Each row with each row of a table that reads it, which may pass on only one of its values."""
    fired = (dict.fromkeys(vector.outcome.rows) for vector in chosen)
    seen = {pair for rows in fired for pair in itertools.combinations(rows, 2)}
    for earlier, later in itertools.combinations(finder.rule.sets(), 2):
        rows = [finder.live_rows(group).values() for group in (earlier, later)]
        is_read = not set(names_bound(earlier)).isdisjoint(names_read(later))
        if is_read and len(rows[0]) * len(rows[1]) <= _MOST_ROW_PAIRS:
            for pair in itertools.product(*rows):
                if pair not in seen:
                    yield from _found(finder, list(map(Fires, pair)), finder.scattered(pair))


def _comparisons(finder: Finder) -> Iterator[Sequence[Condition]]:
    types = finder.space.words.types
    for item in finder.rule.items():
        if isinstance(item, Definition) and isinstance(test := item.expression, Compare):
            yield from ([Equals(item.name, truth)] for truth in (False, True))
            if isinstance(test.left, Ref) and isinstance(test.right, Ref):
                yield [Relates(test.left.name, "=", test.right.name)]
    for name in types:
        for limit in (limit for tested, limit in finder.thresholds.values() if tested == name):
            step = finder.space.system.numbering(name).step
            yield from ([Equals(name, limit + n * step)] for n in (-1, 0, 1))


def _halves(rule: Rule) -> Iterator[Sequence[Condition]]:
    grids = [(output.value, output.rounding.grid) for output in rule.outputs if output.rounding]
    for item in rule.items():
        for node in subexpressions(item.expression) if isinstance(item, Definition) else ():
            if isinstance(node, Round) and isinstance(node.operand, Ref):
                grids.append((node.operand.name, number_of(node.grid)))
    for name, grid in dict.fromkeys(grids):
        for sign, halves in itertools.product((Bound(">", 0 * grid), Bound("<", 0 * grid)), (1, 3)):
            yield [Congruent(name, 2 * grid, halves * grid / 2), Accepts(name, Bounds((sign,)))]


def _found(
    finder: Finder, conditions: Sequence[Condition], near: dict[str, Value]
) -> Iterator[Vector]:
    if isinstance(answer := finder.space.with_budget(_BUDGET).find(conditions, near), Found):
        yield finder.vector(answer.call)
