"""Rows against the copies that they cite: E116, E119, E203, W120 and W204."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from msgspec.structs import replace

from rulec.core.tables import RowId
from rulec.documents.formats import has_sheets
from rulec.documents.units import Extras
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault, listed
from rulec.front.syntax.lexer import Token
from rulec.origin.written import WrittenRule
from rulec.report.finding import Fix, Prose, abridged, say
from rulec.sources.cited_rows import CitedRow, CitedTable, cited_sets
from rulec.sources.copies import table_path
from rulec.sources.outcomes import Outcome
from rulec.sources.placing import Placed, Placement
from rulec.sources.quantities import Quantity
from rulec.sources.table_copy import TableCopy
from rulec.sources.thresholds import TOGGLED


class Compared(NamedTuple):
    faults: list[Fault]
    agreed: int
    unplaced: int


def compare_rows(file: tree.File, rule: WrittenRule, texts: Mapping[str, str]) -> Compared:
    """`texts` are the copies by path. A citation with a copy missing has been reported."""
    documents = {s.name.text: s.locator.unquoted for s in file.sources if s.kind == "file"}
    known: dict[int, list[str]] = {}

    def paths(citation: tree.Citation | None) -> list[str]:
        if citation is None or (document := documents.get(citation.source.text)) is None:
            return []
        if (found := known.get(id(citation))) is None:
            found = [table_path(document, each.unquoted) for each in citation.fragments]
            found = known[id(citation)] = found if all(path in texts for path in found) else []
        return found

    tables = [table for group in cited_sets(file, rule) for table in group]
    citers: dict[str, list[CitedTable]] = defaultdict(list)
    for table in tables:
        for path in dict.fromkeys(path for row in table.rows for path in paths(row.citation)):
            citers[path].append(table)
    placements = {}
    for path, citing in citers.items():
        is_typed = not has_sheets(path.rpartition(".fragments/")[0])
        placements[path] = Placement(
            TableCopy(texts[path], is_typed, _extras(rule, citing)), citing
        )
    faults: list[Fault] = []
    verdicts: Counter[str] = Counter()
    for table in tables:
        citation = table.written.citation
        if isinstance(table.written, tree.Table) and citation:
            for fragment, path in zip(citation.fragments, paths(citation), strict=False):
                if path in placements and (unused := placements[path].unused()):
                    faults.append(_unused_values(table, fragment, [c.text for c in unused]))
        placed = [
            (row, at, index, outcome)
            for row in table.rows
            for (at, index), outcome in _nearest(
                [placements[p].rows[row] for p in paths(row.citation)]
            )
        ]
        faults += _faults(placed)
        verdicts.update(outcome.verdict for *_, outcome in placed)
    return Compared(faults, verdicts["agrees"], verdicts["unplaced"])


def _extras(rule: WrittenRule, tables: Sequence[CitedTable]) -> Extras:
    columns = [column for table in tables for column in (*table.inputs, *table.outputs)]
    formulas = (found for table in tables for row in table.rows for found in row.amounts.values())
    quantities = [column for column in columns if isinstance(column, Quantity)]
    quantities += (amount.quantity for amounts in formulas for amount in amounts)
    has_times = any(each.type.kind == "time" for each in quantities)
    return Extras(tuple(rule.origin.units), has_times, any(each.per for each in quantities))


def _nearest(placed: Sequence[Placed]) -> Iterator[tuple[tuple[int, int], Outcome]]:
    """Of several cited copies, the one that has most of the row's words and bounds counts."""
    if len(placed) == 1:
        yield from placed[0].outcomes.items()
        return
    for key in sorted({key for each in placed for key in each.outcomes}):
        found = [(each.matched, each.outcomes[key]) for each in placed if key in each.outcomes]
        _, outcome = max(
            found,
            key=lambda it: (it[1].is_firm, it[0], it[1].verdict in ("agrees", "unplaced")),
        )
        yield key, outcome


def _faults(placed: Sequence[tuple[CitedRow, int, int, Outcome]]) -> Iterator[Fault]:
    alike: dict[tuple[int, str], list[tuple[CitedRow, Prose]]] = defaultdict(list)
    for row, at, index, (verdict, why, _, amount) in placed:
        if why and verdict == "unplaced":
            alike[at, why.template].append((row, why))
        elif why and at >= len(row.table.inputs):
            yield _about([row], _other_answer(row, at, why, amount))
        elif why:
            yield _about([row], _other_threshold(row, at, index, verdict == "flipped", why))
    for (at, _), found in alike.items():
        yield _unplaced(at, found)


def _unplaced(at: int, found: Sequence[tuple[CitedRow, Prose]]) -> Fault:
    """One finding stands for all of a column's figures that have the same cause."""
    row, why = found[0]
    rows = list(dict.fromkeys(row for row, _ in found))
    advice = say(
        "Give the row the copy's words and bounds; or, if it is not copied from there, let it "
        "cite the document whole."
    )
    notes = [advice]
    if len(rows) > 1:
        others = abridged([str(each.model.number) for each in rows[1:]])
        notes.insert(0, say("The same holds for these rows: {rows}.", rows=others))
    return _about(
        rows, Fault("W204", row.written.cell_span(at), say("not compared: {why}", why=why), *notes)
    )


def _about(rows: Sequence[CitedRow], fault: Fault) -> Fault:
    ids = tuple(RowId(row.table.model.name, row.model.number) for row in rows)
    fault.finding = replace(fault.finding, table=ids[0].table, row=ids[0].row, rows=ids)
    return fault


def _other_answer(row: CitedRow, at: int, why: Prose, amount: Fraction | None) -> Fault:
    label = say("this is not what the copy has for this row")
    column, fix = row.table.outputs[at - len(row.table.inputs)], Fix()
    if amount is not None and isinstance(column, Quantity):
        literal = column.literal(amount, row.written.cells[at].single)
        fix = Fix("copy_amount", literal) if literal else fix
    return Fault("E116", row.written.cell_span(at), label, why, fix=fix)


def _other_threshold(row: CitedRow, at: int, index: int, is_flipped: bool, why: Prose) -> Fault:
    cell, span = row.written.cells[at], row.written.cell_span(at)
    is_literal = index < len(cell.bounds)
    value = cell.bounds[index].value.text if is_literal else cell.text
    if not (is_flipped and is_literal):
        return Fault("E203", span, say("{value} is not the copy's threshold", value=value), why)
    if "=" in (bound := cell.bounds[index]).op:
        label = say("this row takes exactly {value}, and the copy's band does not", value=value)
    else:
        label = say(
            "this row leaves out exactly {value}, and the copy's band takes it", value=value
        )
    bounds = [(TOGGLED[b.op] if b is bound else b.op) + b.value.text for b in cell.bounds]
    bounds += (limit.op + limit.formula.text for limit in cell.limits)
    return Fault("E119", span, label, why, fix=Fix("flip_bound", " ".join(bounds)))


def _unused_values(table: CitedTable, fragment: Token, unused: list[str]) -> Fault:
    label = say("no row uses {values}", values=listed(dict.fromkeys(unused)))
    note = say("A row may be missing. If the table takes only part of the copy, cite it by row.")
    fault = Fault("W120", fragment.span, label, note)
    fault.finding = replace(fault.finding, table=table.model.name)
    return fault
