"""Finds the rows that no allowed message can reach (W123, W124)."""

from collections.abc import Iterator
from functools import cache

from rulec import intsets
from rulec.contracts.encoded import EncodedShape
from rulec.core.tables import Anything, Cell, RowId
from rulec.intsets import IntSet
from rulec.origin.spans import Spans
from rulec.origin.written import WrittenRule
from rulec.report.finding import Finding, say


def rows_outside(
    rule: WrittenRule, encoded: EncodedShape, spans: Spans, budget: int
) -> Iterator[Finding]:
    @cache
    def is_excluded(*tests: tuple[str, Cell]) -> bool:
        region: dict[str, IntSet] = {}
        for name, cell in tests:
            read = encoded.received[name]
            region = intsets.overlay(region, {read.variable: read.accepted(cell)})
        # Cells that accept nothing at all make a dead row, which the table's own proofs report.
        return all(region.values()) and encoded.model.refutes(region, budget)

    for table in (table for group in rule.sets() for table in group.tables):
        for row in table.rows:
            cells = list(zip(table.inputs, row.cells, strict=True))
            tests = [
                (n, c) for n, c in cells if n in encoded.inputs and not isinstance(c, Anything)
            ]
            if alone := next(filter(is_excluded, tests), None):
                code, name = "W123", alone[0]
                text = rule.origin.row(table.name, row.number).cells[cells.index(alone)]
                label = say("no request gives {name} a value in `{cell}`", name=name, cell=text)
            elif len(tests) > 1 and is_excluded(*tests):
                code, names = "W124", ", ".join(name for name, _ in tests)
                label = say("no request gives {names} these values together", names=names)
            else:
                continue
            span = spans.tables[table.name].rows[row.number].labelled(label)
            note = say("Either the row or the contract may be out of date.")
            id_ = RowId(table.name, row.number)
            yield Finding(code, (span,), (note,), id_.table, id_.row, rows=(id_,))
