"""The rule's side: the value of each name, worked out from the certificate when it is asked for."""

from collections.abc import Callable, Container, Iterator, Mapping
from fractions import Fraction
from functools import cache, partial
from typing import NamedTuple

import msgspec
from msgspec import Struct

from rulec.equivalence import terms as t
from rulec.equivalence.document import INTERNAL_ROWS, REDUCTIONS, Certificate, Output, Step
from rulec.equivalence.formulas import Formulas, added, holds, number, related, rounded
from rulec.equivalence.reductions import Advance, Reductions, State, flag
from rulec.equivalence.terms import Items, Term
from rulec.equivalence.values import Codes, Value, picked, same

RowName = tuple[str, int]


class Wording(NamedTuple):
    """What a certificate leaves out: the kind and the text of each refusal."""

    of_inputs: list[str]  # and then of the fields
    of_lists: Mapping[str, tuple[str, str]]  # for what is no list, and for one that is too long
    of_constraints: list[tuple[str, str]]
    of_steps: Mapping[str, tuple[str, str]]
    of_pairs: Mapping[tuple[RowName, RowName], tuple[str, str]]  # rows that may overlap (W114)
    signed: Container[str]  # the sums whose column's interval goes below 0


class Refusal(NamedTuple):
    position: int  # it comes before all the steps that are past this one
    words: tuple[str, str]
    condition: Callable[[], Term]


class Choice(NamedTuple):
    """Which row of a set fires: `rows[number]` is its index. The number is 0 only in a gap."""

    number: Term
    rows: list[int]


class Scope(Struct):
    """What is known of the call, or of one element."""

    values: dict[str, Value] = {}
    choices: dict[Step, Choice] = {}
    advances: dict[Step, Advance] = {}


class Meaning:
    def __init__(self, certificate: Certificate, wording: Wording, codes: Codes) -> None:
        self.certificate, self.wording, self._codes = certificate, wording, codes
        self.scopes: dict[str, Scope] = {}
        """By list, that of the element at hand. The call's own is under ""."""
        self.states: dict[Step, State] = {}  # before that element
        self.link: Callable[[str, Value], Value] = lambda _, value: value
        """May put a value in place of one that it has proved equal."""
        self.walk: Callable[[int], None] = lambda _: None
        """Must `conclude` a pass whose result is asked for."""
        self._formulas = Formulas(certificate, codes)
        self._reductions = Reductions(certificate, self._formulas, self.value)
        self._results: dict[Step, Callable[[], Value]] = {}
        self._read = cache(self._read_cell)
        self._answers = cache(self._answer_rows)

    def scope(self, name: str) -> Scope:
        return self.scopes[self.certificate.owners.get(name, "")]

    def value(self, name: str) -> Value:
        pending = [name]  # a chain of definitions may be too long for recursion
        while pending:
            if (last := pending[-1]) in (values := self.scope(last).values):
                pending.pop()
            elif unknown := [it for it in self._needs(last) if it not in self.scope(it).values]:
                pending += unknown
            else:
                values[last] = self.link(last, self._worked_out(last))
        return self.scope(name).values[name]

    def is_ready(self, name: str, waiting: Container[str]) -> bool:
        """Whether it can be worked out now, without any of these names."""
        pending, seen = [name], {name}
        while pending:
            if (last := pending.pop()) not in self.scope(last).values:
                step = self.certificate.step_of[last]
                if last in waiting or (step.kind in REDUCTIONS and step not in self._results):
                    return False
                pending += (new := [it for it in self._needs(last) if it not in seen])
                seen.update(new)
        return True

    def _needs(self, name: str) -> list[str]:
        step = self.certificate.step_of[name]
        return [] if step.kind in REDUCTIONS else step.reads

    def _worked_out(self, name: str) -> Value:
        step = self.certificate.step_of[name]
        if step.kind == "set":
            choice = self.choice(step)
            return picked([self.cell(step, row, name) for row in choice.rows], choice.number)
        if step.kind == "spread":
            return added(self.advance(step).state["given"], self.states[step]["given"], -1)
        if step.kind not in REDUCTIONS:
            return self._formulas.value(step.expression, self.value, step.type.enum)
        if step not in self._results:
            self.walk(step.walk or 0)
        return self._results[step]()

    def conditions(self, step: Step) -> list[tuple[Term, ...]]:
        """For each row of a set, whether each of its cells accepts."""

        @cache
        def accepts(name: str, cell: bytes) -> Term:
            enum = self.certificate.types[name].enum
            return self._formulas.accepts(msgspec.json.decode(cell), self.value(name), enum)

        return [
            tuple(map(accepts, table.inputs, map(bytes, row.cells))) for table, row in step.rows
        ]

    def choice(self, step: Step) -> Choice:
        if step not in (choices := self.scope(step.name).choices):
            rows = ((t.all_of(*cells), at) for at, cells in enumerate(self.conditions(step), 1))
            choices[step] = Choice(t.first(rows, 0), [0, *range(len(step.rows))])
        return choices[step]

    def decides(self, step: Step, name: str) -> bool:
        """Whether the name is a column of the set, or of a table that only looks one up."""
        other = self.certificate.step_of.get(name)
        return other is step or (other is not None and self._answers(step, other) is not None)

    def cell(self, step: Step, row: int, name: str) -> Value:
        """The value of a name that the set `decides`, if that row fires."""
        if (own := self.certificate.step_of[name]) is not step:
            row = (self._answers(step, own) or [])[row]
        at = next(at for at, column in enumerate(own.outputs) if column.name == name)
        cell = self._read(bytes(own.rows[row][1].outputs[at]), own.outputs[at].type.enum)
        return self.value(cell) if isinstance(cell, str) else cell

    def _read_cell(self, cell: bytes, enum: str) -> Value | str:
        written = msgspec.json.decode(cell)
        return written[1] if written[0] == "name" else self._formulas.constant(written, enum)

    def _answer_rows(self, step: Step, other: Step) -> list[int] | None:
        """For each row of the set, the row of the other that lists the constant which it gives."""
        columns = [[column.name] for column in step.outputs]
        if len(other.tables) != 1 or other.tables[0].inputs not in columns:
            return None
        listing: dict[bytes, int] = {}
        for index, (_, row) in enumerate(other.rows):
            kind, *members = msgspec.json.decode(row.cells[0])
            if kind != "in":
                return None
            for member in members[0]:
                listing.setdefault(msgspec.json.encode(member), index)
        at = columns.index(other.tables[0].inputs)
        given = [bytes(row.outputs[at]) for _, row in step.rows]
        return [listing[cell] for cell in given] if listing.keys() >= set(given) else None

    def entry(self, step: Step, index: int) -> int:
        """The code of what a row adds to the trace."""
        table, row = step.rows[index]
        entry = table.name.partition(".")[0], row.number, row.label
        return self._codes.of_outcome((entry,) if row.number < INTERNAL_ROWS else ())

    def trace(self, step: Step) -> Term:
        if all(row.number >= INTERNAL_ROWS for _, row in step.rows):
            return 0
        choice = self.choice(step)
        return t.item(Items(self.entry(step, row) for row in choice.rows), choice.number)

    def advance(self, step: Step) -> Advance:
        """What the element at hand makes of a reduction or a spread."""
        advances = self.scopes[self.certificate.passes[step.walk or 0]].advances
        if step not in advances:
            is_signed = step.name in self.wording.signed
            advances[step] = self._reductions.advance(step, self.states[step], is_signed)
        return advances[step]

    def has_ended(self, walk: int, states: Mapping[Step, State]) -> Term:
        if not states or not self.certificate.may_end_early(walk):
            return 0
        return t.all_of(*(flag(state, "has_stopped") for state in states.values()))

    def conclude(self, states: Mapping[Step, State], is_empty: Term) -> None:
        """Gives the states at the end of a pass."""
        for step, state in states.items():
            self._results[step] = partial(self._reductions.result, step, state, is_empty)

    def output(self, output: Output) -> list[Value]:
        """Its value, or the items of its list, absent ones included."""
        if output.items is not None:
            return list(map(self.value, output.items))
        value, rounding = self.value(output.source), output.round
        return [rounded(rounding[0], value, Fraction(rounding[1])) if rounding else value]

    def of_constraints(self) -> Iterator[Refusal]:
        def is_broken(left: str, relation: str, right: str) -> Term:
            return t.negation(related(self.value(left), relation, self.value(right)))

        worded = zip(self.certificate.constraints, self.wording.of_constraints, strict=True)
        return (Refusal(-1, words, partial(is_broken, *each)) for each, words in worded)

    def refusals(self, step: Step) -> Iterator[Refusal]:
        """Those that it makes when it runs: once, or for the element at hand."""
        position = self.certificate.position[step]
        if step.kind in ("constraint", "guard"):
            yield self._refusal(step, lambda: t.negation(holds(self.value(step.name))), position)
        elif step.kind in REDUCTIONS and step.name in self.wording.of_steps:
            yield self._refusal(step, lambda: self.advance(step).refused, position)
        for pair, words in self.wording.of_pairs.items():
            if any(table.name == pair[0][0] for table in step.tables):
                yield Refusal(position, words, partial(self._conflict, step, pair))

    def refusals_before(self, walk: int) -> Iterator[Refusal]:
        def is_stranded(step: Step) -> Term:
            total, whole = self.value(step.total), self.value(step.whole)
            return t.all_of(t.equal(whole.term, 0), t.negation(t.equal(total.term, 0)))

        steps = self.certificate.in_pass(walk)
        for step in (step for step in steps if step.kind == "spread"):
            yield self._refusal(
                step, partial(is_stranded, step), self.certificate.position[steps[0]] - 1
            )

    def refusals_after(self, walk: int) -> Iterator[Refusal]:
        def is_outside(step: Step) -> Term:
            total, (low, high) = self.value(step.name), map(number, step.range)
            return t.any_of(related(total, "<", low), related(total, ">", high))

        steps = self.certificate.in_pass(walk)
        for step in (step for step in steps if step.kind in ("count", "sum")):
            yield self._refusal(
                step, partial(is_outside, step), self.certificate.position[steps[-1]]
            )

    def _refusal(self, step: Step, condition: Callable[[], Term], position: int) -> Refusal:
        return Refusal(position, self.wording.of_steps[step.name], condition)

    def _conflict(self, step: Step, pair: tuple[RowName, RowName]) -> Term:
        names = [(table.name, row.number) for table, row in step.rows]
        one, other = map(names.index, pair)
        cells = (
            same(self.cell(step, one, column.name), self.cell(step, other, column.name))
            for column in step.outputs
        )
        conditions = self.conditions(step)
        return t.all_of(*conditions[one], *conditions[other], t.negation(t.all_of(*cells)))
