"""`rulec import dmn`: a model's decision tables → a draft rule that gives the same answers.

A rule has the policies `unique` and `first`. ANY, PRIORITY and a default become `first`, which
would hide an overlap that the model forbids, so such an overlap is refused here.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod

from rulec.documents.cells import quoted
from rulec.documents.errors import Refused
from rulec.exchange.dmn.reading import Decision, Entry, about, read_decisions
from rulec.exchange.dmn.values import Value, values_of
from rulec.exchange.draft import Draft, Row, Table, reason_of, rule_text
from rulec.exchange.names import Name, Namespace, rule_name
from rulec.front.driver import analyze
from rulec.front.resolve import load
from rulec.front.syntax.limits import MAX_ROWS
from rulec.intsets import positions
from rulec.prove import Reacher, Space, Subject, cover
from rulec.report.finding import say
from rulec.solve import OverBudget

_TOO_HARD = "its table is too tangled to be examined"


def import_dmn(data: bytes, name: str, wanted: str | None, no_answer: bool) -> Draft:
    decisions = read_decisions(data, wanted)
    values = values_of(decisions)
    table_names = Namespace()
    tables: list[Table] = []
    for decision in decisions:
        with about(f"decision {quoted(decision.name)}"):
            table_name = table_names.word(decision.name, "decision")
            tables.append(_table(decision, table_name, values, no_answer, tables))
    read = {variable for table in tables for variable in table.inputs}
    inputs = [value.variable for value in values.values() if value.is_input]
    outputs = [output for table in tables for output in table.outputs if output not in read]
    remarks = [say("Drafted from a DMN model. Confirm each guess, then delete it.")]
    return Draft(rule_name(name), inputs, outputs, tables, remarks=remarks)


class _Geometry:
    """What the prover finds in a drafted table. Rows count from 0, and the topmost match wins."""

    def __init__(self, table: Table, earlier: Sequence[Table]) -> None:
        tables, inputs = [table], dict.fromkeys(table.inputs)
        for other in reversed(earlier):
            if any(output in inputs for output in other.outputs):
                tables.insert(0, other)
                inputs = dict.fromkeys(
                    v for v in (*inputs, *other.inputs) if v not in other.outputs
                )
        ordered = [replace(each, is_first_match=True) for each in tables]
        text = rule_text(Draft(Name("part"), list(inputs), table.outputs, ordered))
        analysis = analyze(load(text))
        if not (rule := analysis.rule):
            error = next(finding for finding in analysis.findings if finding.is_error)
            raise Refused(f"it does not make a rule: {reason_of(error)}")
        self._rows = table.rows
        self._subject = Subject(Space(rule), rule.sets()[-1])
        self._reacher = Reacher(self._subject)

    def overlaps(self, must_disagree: bool = False) -> Iterator[tuple[int, int]]:
        alike: dict[tuple[str, ...], int] = defaultdict(int)
        for at, row in enumerate(self._rows if must_disagree else ()):
            alike[tuple(row.outputs)] |= 1 << at
        for upper, row in enumerate(self._rows):
            for lower in positions(self._subject.meeting_below(upper) & ~alike[tuple(row.outputs)]):
                yield upper, lower

    def has_gap(self) -> bool:
        covered = cover(self._subject, undecided=None)
        if covered.over_budget and not covered.gaps:
            raise Refused(_TOO_HARD)
        return bool(covered.gaps)

    def can_fire(self, row: int) -> bool:
        try:
            return self._reacher.reach(row).dead is None
        except OverBudget:
            raise Refused(_TOO_HARD) from None


def _table(
    decision: Decision,
    name: str,
    values: Mapping[str, Value],
    no_answer: bool,
    earlier: Sequence[Table],
) -> Table:
    inputs = [values[column.value] for column in decision.inputs]
    outputs = [values[column.value] for column in decision.outputs]
    table = Table(name, [v.variable for v in inputs], [v.variable for v in outputs], [])
    entries = _by_priority(decision, table) if decision.policy == "PRIORITY" else decision.entries
    numbers = _add_rows(table, entries, inputs, outputs)
    defaults = [column.default for column in decision.outputs]
    has_default = any(default is not None for default in defaults)
    if decision.policy == "UNIQUE" and not (has_default or no_answer):
        return table
    geometry = _Geometry(table, earlier)
    falls_back = (has_default or no_answer) and geometry.has_gap()
    if decision.policy == "UNIQUE" and not falls_back:
        return table
    if decision.policy in ("UNIQUE", "ANY"):
        _refuse_overlap(decision.policy, geometry, numbers)
    table.is_first_match = falls_back or any(geometry.overlaps())
    if decision.policy in ("ANY", "PRIORITY") and table.is_first_match:
        _drop_dead_rows(table, geometry, numbers)
    if falls_back:
        for output, default in zip(outputs, defaults, strict=True):
            output.variable.is_optional |= default is None
        answers = [output.literal(each) for output, each in zip(outputs, defaults, strict=True)]
        remark = say("the default") if has_default else say("no answer")
        table.rows.append(Row(["-"] * len(inputs), answers, remark=remark))
    return table


def _add_rows(
    table: Table, entries: Sequence[Entry], inputs: Sequence[Value], outputs: Sequence[Value]
) -> list[int]:
    """Gives the number of the model's rule for each row."""
    numbers: list[int] = []
    for entry in entries:
        choices = [value.cells(test) for value, test in zip(inputs, entry.tests, strict=True)]
        if len(numbers) + prod(map(len, choices)) > MAX_ROWS:
            raise Refused(f"its table would have over {MAX_ROWS:,} rows")
        if not all(choices):
            table.guesses.append(say("rule {rule} matches nothing.", rule=entry.number))
        answers = [value.literal(each) for value, each in zip(outputs, entry.answers, strict=True)]
        remark = say("rule {rule}{note}", rule=entry.number, note=entry.note and f": {entry.note}")
        table.rows += (Row(cells, answers, remark=remark) for cells in product(*choices))
        numbers += [entry.number] * (len(table.rows) - len(numbers))
    if not table.rows:
        raise Refused("none of its rules can match")
    return numbers


def _by_priority(decision: Decision, table: Table) -> list[Entry]:
    """By the order of each output's listed values, from the left."""
    ranks = {
        at: {value: rank for rank, value in enumerate(column.allowed[0].values)}
        for at, column in enumerate(decision.outputs)
        if column.allowed and not (column.allowed[0].intervals or column.allowed[0].is_negated)
    }
    if not ranks:
        raise Refused("the hit policy PRIORITY needs an output that lists its values")

    def priority(entry: Entry) -> tuple[int, ...]:
        return tuple(rank.get(entry.answers[at], len(rank)) for at, rank in ranks.items())

    entries = decision.entries
    if len(set(map(priority, entries))) < len({tuple(entry.answers) for entry in entries}):
        table.guesses.append(say("of two rules with the same priority, the earlier wins."))
    return sorted(entries, key=priority)


def _refuse_overlap(policy: str, geometry: _Geometry, numbers: Sequence[int]) -> None:
    for upper, lower in geometry.overlaps(must_disagree=policy == "ANY"):
        fault = "match together and answer differently" if policy == "ANY" else "match together"
        raise Refused(
            f"rules {numbers[upper]} and {numbers[lower]} can {fault}, which the hit policy "
            f"{policy} forbids. Mend the model"
        )


def _drop_dead_rows(table: Table, geometry: _Geometry, numbers: Sequence[int]) -> None:
    live = [at for at in range(len(table.rows)) if geometry.can_fire(at)]
    for number in sorted(set(numbers) - {numbers[at] for at in live}):
        table.guesses.append(say("rule {rule} never decides, and is left out.", rule=number))
    table.rows = [table.rows[at] for at in live]
