"""Compares a rule with the messages that a contract allows: it must admit each of them (E122, E123,
W202), and each of its rows should be reached by one (W123, W124).
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from rulec import intsets
from rulec.contracts import fixed_forms, ordinals
from rulec.contracts.breaches import Breach
from rulec.contracts.conditions import Condition
from rulec.contracts.contract import Narrowing
from rulec.contracts.encoded import EncodedShape
from rulec.contracts.ordinals import Path
from rulec.contracts.projections import Projected
from rulec.contracts.received import Received
from rulec.contracts.requests import Asking, find_request, preferred
from rulec.core import refusals
from rulec.core.dataflow import Dataflow
from rulec.core.expressions import OPPOSITE, Compare, Expression, Ref, names_in, relates
from rulec.core.names import INTERNAL_ROWS, written_name
from rulec.core.rule import Constraint, Definition, Rule
from rulec.core.tables import Anything, Cell, RowId
from rulec.core.types import day_text
from rulec.evaluate import Refusal
from rulec.evaluate.arithmetic import value_of
from rulec.evaluate.calls import Values
from rulec.evaluate.projections import project
from rulec.evaluate.wire import read_input
from rulec.intsets import Box, IntSet
from rulec.origin.spans import Spans
from rulec.origin.written import WrittenRule
from rulec.report.finding import Finding, Fix, Prose, Span, Witness, say
from rulec.solve import Budget, Fact, Point, Tree, Unknown, facts

_LONGEST_SHOWN = 400  # characters of a request


class _AtFault(NamedTuple):
    """The first field on an input's path that holds no object, or else the last."""

    path: Path
    ordinal: int
    name: str


@dataclass
class Requirements:
    rule: WrittenRule
    encoded: EncodedShape
    budget: Budget
    findings: list[Finding] = field(default_factory=list)

    def admits(self, name: str) -> Tree | None:
        """The proof that the input takes whatever it is given, or None after a finding."""
        projected, read = self.encoded.inputs[name], self.encoded.received[name]

        def asking(encoded: EncodedShape) -> tuple[Box, Sequence[Fact]]:
            ours = encoded.received[name]
            return {ours.variable: encoded.reading.words.other_than(ours.admitted)}, ()

        def is_refused(received: dict[str, Any]) -> bool:
            try:
                read_input(self.rule, projected.given, received)
            except Refusal:
                return True
            return False

        answer = self._ask(asking, projected.span, self.encoded)
        if not isinstance(answer, dict):
            return answer
        ordinal, fault = answer[read.variable], _at_fault(projected, answer)
        refusal = refusals.bad_input(self.rule, projected.given)
        request = find_request(self.encoded, asking, is_refused)
        notes = self._on_absence(fault) + self._on_request(request, projected.path)
        wanted = _narrowing(self.encoded, projected, fault)
        fix = self.encoded.contract.narrowing(fault.path, wanted) if wanted else None
        if fix and fault.ordinal != ordinals.MISSING:
            notes += self.encoded.contract.notes_on_narrowing(fault.path)
        is_vague = ordinal in (ordinals.OTHER_TEXT, ordinals.OBJECT)
        witness = Witness(
            None if is_vague else {name: _wire(self.encoded, read, ordinal)}, request=request
        )
        value = self._described(projected, ordinal, fault)
        self.findings.append(_finding("E122", projected.span, value, refusal, notes, witness, fix))
        return None

    def keeps(self, constraint: Constraint, span: Span) -> Tree | None:
        left, op, right = constraint.left, constraint.op, constraint.right
        refusal = refusals.broken_constraint(constraint)
        is_text = self.encoded.inputs[left].given.type.kind in fixed_forms.KINDS
        if is_text and not self.meets(Compare(op, Ref(left), Ref(right)), refusal, span):
            return None

        def asking(encoded: EncodedShape) -> tuple[Box, Sequence[Fact]]:
            one, other = encoded.received[left], encoded.received[right]
            region = intsets.overlay({one.variable: one.in_range}, {other.variable: other.in_range})
            return region, facts(one.value, OPPOSITE[op], other.value)

        def is_broken(received: dict[str, Any]) -> bool:
            given = [self.encoded.inputs[name].given for name in (left, right)]
            try:
                sides = [read_input(self.rule, g, received) for g in given]
                return not relates(sides[0], op, sides[1])
            except Refusal:
                return False

        answer = self._ask(asking, span, self.encoded)
        if not isinstance(answer, dict):
            return answer
        sides = {name: self.encoded.received[name] for name in (left, right)}
        shown = {
            name: _wire(self.encoded, read, answer[read.variable]) for name, read in sides.items()
        }
        values = ", ".join(f"{name} = {value}" for name, value in shown.items())
        one, other = (self.encoded.inputs[name] for name in (left, right))
        is_plain = not (one.projection.where or other.projection.where)
        is_plain &= one.given.type.wire_step == other.given.type.wire_step
        fix = self.encoded.contract.ordering(one.path, op, other.path) if is_plain else None
        request = find_request(self.encoded, asking, is_broken)
        notes = self._on_request(request, one.path, other.path)
        witness = Witness(shown, request=request)
        self.findings.append(_finding("E123", span, values, refusal, notes, witness, fix))
        return None

    def meets(self, test: Expression, refusal: str, span: Span) -> bool:
        """Whether every message does. It is false after a finding, and leaves no evidence."""
        rule, encoded = self.rule, self.encoded
        names, definitions = behind(rule, test)
        breaches: list[Breach] = []

        def breaking(received: Mapping[str, Received]) -> Condition:
            breaches.append(Breach(rule, received))
            return breaches[-1].of(test, names)

        def is_broken(received: dict[str, Any]) -> bool:
            try:
                values = Values(
                    {n: read_input(rule, encoded.inputs[n].given, received) for n in names}
                )
            except Refusal:
                return False
            for definition in definitions:
                values[definition.name] = value_of(definition.expression, values)
            return not value_of(test, values)

        broken = EncodedShape(encoded.contract, [*encoded.inputs.values()], only=breaking)
        answer = self._ask(lambda _: ({}, ()), span, broken)
        if not isinstance(answer, dict):
            return answer is not None
        request = find_request(broken, lambda _: ({}, ()), is_broken)
        if request is not None:
            shown = {name: project(encoded.inputs[name].given, request) for name in names}
        elif breaches[0].is_exact:
            reads = ((name, broken.received[name]) for name in names)
            shown = {name: _wire(broken, read, answer[read.variable]) for name, read in reads}
        else:
            why = say(
                "Only sums, multiples, `min`, `max` and comparisons are followed, and not the "
                "order of times or digits. Generated code still refuses a bad call."
            )
            self._undecided(span, why)
            return False
        values = ", ".join(f"{name} = {value}" for name, value in shown.items())
        notes = self._on_request(request, *(encoded.inputs[name].path for name in names))
        witness = Witness(shown, request=request)
        self.findings.append(_finding("E123", span, values, refusal, notes, witness, None))
        return False

    def reaches_rows(self, spans: Spans) -> None:
        rule, encoded = self.rule, self.encoded

        @cache
        def is_excluded(*tests: tuple[str, Cell]) -> bool:
            region: dict[str, IntSet] = {}
            for name, cell in tests:
                read = encoded.received[name]
                region = intsets.overlay(region, {read.variable: read.accepted(cell)})
            # Cells that accept nothing at all make a dead row, which the table's own proofs report.
            return all(region.values()) and encoded.model.refutes(region, self.budget.share())

        for table in (table for group in rule.sets() for table in group.tables):
            for row in (row for row in table.rows if row.number < INTERNAL_ROWS):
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
                span = spans.tables[written_name(table.name)].rows[row.number].labelled(label)
                note = say("Either the row or the contract may be out of date.")
                id_ = RowId(written_name(table.name), row.number)
                self.findings.append(
                    Finding(code, (span,), (note,), id_.table, id_.row, rows=(id_,))
                )

    def _ask(self, asking: Asking, span: Span, encoded: EncodedShape) -> Point | Tree | None:
        region, path_facts = asking(encoded)
        answer = encoded.model.ask(region, self.budget.share(), path_facts, preferred(encoded))
        if not isinstance(answer, Unknown):
            return answer
        note = say("Its conditions have too many cases. Generated code still refuses a bad call.")
        self._undecided(span, note)
        return None

    def _undecided(self, span: Span, why: Prose) -> None:
        label = say("neither proved nor refuted: that the contract keeps to this")
        self.findings.append(Finding("W202", (span.labelled(label),), (why,)))

    def _on_request(self, request: Any | None, *paths: Path) -> list[Prose]:
        unread = self.encoded.unread_notes(paths)
        if request is None:
            none = say("No whole request was found that shows it and passes the validator.")
            return [none, *(unread or self.encoded.unread_notes())]
        text = json.dumps(request, ensure_ascii=False)
        shown = text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}…"
        return [say("This request passes the validator: {request}", request=shown), *unread]

    def _on_absence(self, fault: _AtFault) -> list[Prose]:
        path, ordinal, field = fault
        if ordinal not in (ordinals.MISSING, ordinals.NULL) or not path:
            return []
        if self.encoded.contract.has_defaults:
            return [say("`{field}` may be left unset, and then escapes its rules.", field=field)]
        notes = [say("Make the input optional with `?`, if it may be absent.")]
        if ordinal == ordinals.NULL:
            notes.append(say("If not, take `nullable` or `null` out of `{field}`.", field=field))
        return notes

    def _described(self, projected: Projected, ordinal: int, fault: _AtFault) -> Prose | str:
        read = self.encoded.received[projected.given.name]
        if not self.encoded.contract.has_defaults:
            if fault.ordinal == ordinals.MISSING:
                return say("a message without `{field}`", field=fault.name)
            if fault.path != projected.path:
                return say("a `{field}` that is no object", field=fault.name)
        if projected.projection.form == "count" and intsets.contains(read.numbers, ordinal):
            return say("a count of {count}", count=ordinal - read.offset)
        if intsets.contains(ordinals.LISTS, ordinal):
            return say("a list")
        if ordinal == ordinals.OTHER_TEXT:
            return say("any string")
        if ordinal == ordinals.OBJECT:
            return say("a value of another kind")
        if ordinal == ordinals.FRACTION:
            return say("a number that may have a fraction")
        named = dict(reversed(projected.fields[-1].enum)).get(ordinal)
        return named or json.dumps(_wire(self.encoded, read, ordinal), ensure_ascii=False)


def behind(rule: Rule, test: Expression) -> tuple[list[str], list[Definition]]:
    """The inputs and the definitions that a constraint reads, directly or not, each in order."""
    definitions = [part for part in rule.body if isinstance(part, Definition)]
    read = Dataflow(definitions).upstream(names_in(test))
    inputs = [given.name for given in rule.inputs if given.name in read]
    return inputs, [each for each in definitions if each.name in read]


def _wire(encoded: EncodedShape, read: Received, ordinal: int) -> Any:
    if intsets.contains(read.numbers, ordinal):
        number = ordinal - read.offset
        return day_text(number) if read.given.type.kind == "date" else number
    return "0.5" if ordinal == ordinals.FRACTION else encoded.reading.words.value(ordinal)


def _finding(
    code: str,
    span: Span,
    value: Prose | str,
    refusal: str,
    notes: list[Prose],
    witness: Witness,
    fix: str | None,
) -> Finding:
    label = say("the contract lets through {value}", value=value)
    why = say("The rule would refuse that call: {reason}.", reason=refusal)
    remedy = Fix("narrow_contract", fix) if fix else Fix()
    return Finding(code, (span.labelled(label),), (why, *notes), witness=witness, fix=remedy)


def _at_fault(projected: Projected, point: Point) -> _AtFault:
    path: Path = ()
    while point[ordinals.variable(path)] == ordinals.OBJECT and path != projected.path:
        path = projected.path[: len(path) + 1]
    name = ".".join([projected.projection.shape, *map(str, path)])
    return _AtFault(path, point[ordinals.variable(path)], name)


def _narrowing(encoded: EncodedShape, projected: Projected, fault: _AtFault) -> Narrowing | None:
    """What the contract should require, so that it no longer lets the bad value through."""
    if (ordinal := fault.ordinal) == ordinals.MISSING and not projected.given.type.optional:
        return Narrowing(required=True)
    if fault.path != projected.path:
        return Narrowing(kind="object")
    type_, how, leaf = projected.given.type, projected.projection, projected.fields[-1]
    read, words = encoded.received[projected.given.name], encoded.reading.words
    ends = next(((low - read.offset, high - read.offset) for low, high in read.in_range), None)

    def typed(kind: str, band: intsets.IntSet) -> str:
        return "" if leaf.kinds and intsets.contains(band, ordinal) else kind

    if how.form != "field":
        if how.where and ends and ends[0] > 0 and intsets.contains(ordinals.LISTS, ordinal):
            return None  # no bound on a list promises that enough elements pass the filter
        return Narrowing(lengths=ends, kind=typed("list", ordinals.LISTS))
    if leaf.enum:
        return Narrowing(values=tuple(word for word, _ in how.words if isinstance(word, int)))
    if how.words:
        # The contract keeps its own spelling, be it the names or the aliases.
        kept = tuple(word for word, _ in how.words if word in (leaf.words or ()))
        return Narrowing(values=kept or tuple(dict.fromkeys(name for _, name in how.words)))
    if type_.is_numeric:
        return Narrowing(numbers=ends, kind=typed("integer", ordinals.INTEGERS))
    if type_.kind in fixed_forms.KINDS:
        return Narrowing(
            pattern=fixed_forms.pattern(projected.given), kind=typed("string", words.texts)
        )
    is_default = encoded.contract.has_defaults and words.text(ordinal) == ""
    if type_.kind == "date" and ends and intsets.contains(words.texts, ordinal) and not is_default:
        return Narrowing(dates=(day_text(ends[0]), day_text(ends[1])))
    return Narrowing(kind="bool" if type_.kind == "bool" else "string")
