"""A table's rows as they were written, and their cells in words."""

from collections.abc import Iterator
from typing import NamedTuple

from rulec.core.expressions import Order, Ref
from rulec.core.tables import Bounds, Cell, Members, OutputCell, Table
from rulec.core.types import Type
from rulec.origin.formulas import Formula
from rulec.origin.unexpanded import answer_formula, limits
from rulec.origin.written import Origin
from rulec.report.finding import say
from rulec.report.inline import Text, joined
from rulec.review import phrases
from rulec.review.formulas import SUM, in_words


class Tested(NamedTuple):
    cell: Cell  # its literal tests
    text: str
    limits: tuple[tuple[Order, Formula], ...]


class Given(NamedTuple):
    cell: OutputCell
    text: str
    formula: Formula | None


class ShownRow(NamedTuple):
    number: int
    cells: tuple[Tested, ...]
    outputs: tuple[Given, ...]


def shown_rows(table: Table, origin: Origin) -> Iterator[ShownRow]:
    """Of a table of `Unexpanded.sets`."""
    text = origin.tables[table.name]
    for row in table.rows:
        written = text.rows[row.number]
        cells = zip(row.cells, written.cells, strict=True)
        outputs = zip(row.outputs, written.outputs, strict=True)
        yield ShownRow(
            row.number,
            tuple([Tested(cell, it, tuple(limits(text, it))) for cell, it in cells]),
            tuple([Given(cell, it, answer_formula(text, cell)) for cell, it in outputs]),
        )


def condition(tested: Tested, type_: Type, lexicon: phrases.Lexicon) -> Text:
    cell, text, compared = tested
    if not compared:
        return phrases.condition(cell, text, type_, lexicon)
    ends = [(op, in_words(formula, lexicon, SUM)) for op, formula in compared]
    if isinstance(cell, Bounds):
        ends += phrases.ends(cell, text, type_, lexicon)
    lowest_first = sorted(ends, key=lambda end: end[0][0] == "<")
    tests: list[Text] = [phrases.limit(op, end, type_) for op, end in lowest_first]
    if isinstance(cell, Members) and not cell.negated:
        tests.insert(0, joined(["(", phrases.run_of(cell, type_, lexicon), ")"]))
    return phrases.both(tests)


def answer(given: Given, type_: Type, lexicon: phrases.Lexicon) -> Text:
    cell, text, formula = given
    if isinstance(formula, Ref):
        return say("the value of `{name}`", name=formula.name)
    if formula:
        return in_words(formula, lexicon)
    assert not isinstance(cell, Ref)
    return phrases.output(cell.value, type_, lexicon, phrases.units_in(text, 1)[0])
