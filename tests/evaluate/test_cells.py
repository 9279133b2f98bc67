from fractions import Fraction
from operator import itemgetter
from random import Random

from rulec.core.expressions import Number
from rulec.core.tables import Anything, Bound, Bounds, DefinitionSet, Members, Row, Table
from rulec.evaluate import cells


def test_the_finder_gives_the_rows_that_match_across_blocks_and_tables(monkeypatch):
    monkeypatch.setattr(cells, "_LEAST_BLOCK", 16)
    monkeypatch.setattr(cells, "_MOST_BITS", 0)
    random = Random(1)
    marks = [Fraction(n, 2) for n in range(8)]
    bounds = [Bound(op, mark) for op in ("<", "<=", ">", ">=") for mark in marks]
    shared = [
        Anything(),
        *(Bounds(tuple(random.sample(bounds, count))) for count in (1, 2) * 6),
        *(Members((Number(mark),), negated) for mark in marks[:3] for negated in (False, True)),
    ]

    def table(name, *inputs):
        rows = (Row(n, tuple(random.choices(shared, k=len(inputs))), ()) for n in range(1, 26))
        return Table(name, inputs, tuple(rows))

    group = DefinitionSet((table("s", "a", "b", "a"), table("t"), table("u", "b")), ())
    finder = cells.RowFinder(group)
    first = finder.first({name: itemgetter(name) for name in "ab"})
    for values in ({"a": a, "b": b} for a in marks for b in marks):
        expected = [entry for entry in group.tried() if cells.matches(*entry, values)]
        assert list(finder.matching(values)) == expected
        assert group.tried()[first(values)] == expected[0]
