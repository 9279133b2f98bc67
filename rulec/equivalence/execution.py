"""The program's side: runs statements on terms, and gathers their refusals and their trace."""

from collections.abc import Iterable
from typing import assert_never

from msgspec import Struct
from msgspec.structs import replace

from rulec.equivalence import terms as t
from rulec.equivalence.forms import Form, Forms
from rulec.equivalence.operations import Operations
from rulec.equivalence.terms import Items, Term
from rulec.equivalence.values import Codes, Undecided, Value, first_of, picked
from rulec.lower import Program
from rulec.lower import operations as op
from rulec.lower import statements as st


class Column(Struct):
    """A list that the program makes. A loop that is run on one element gives it that one's item."""

    over: str
    items: list[Value] = []


class Execution(Operations):
    """A subclass says what a refusal and a loop mean to it."""

    def __init__(self, program: Program, codes: Codes, is_traced: bool) -> None:
        super().__init__(program, codes)
        self.is_traced = is_traced
        self.traces: list[Term] = []  # codes, of which 0 adds nothing
        self.columns: dict[op.Variable, Column] = {}
        self.running: Term = 1  # no Break has ended the loop at hand

    def refuse(self, condition: Term, words: tuple[str, str]) -> None:
        raise NotImplementedError

    def loop(self, loop: st.ForEach) -> None:
        raise NotImplementedError

    def block(self, statements: Iterable[st.Statement], path: Term = 1) -> None:
        for statement in statements:
            if (reached := t.all_of(path, self.running)) != 0:
                self._statement(statement, reached)

    def scoped(self, statements: Iterable[st.Statement], path: Term = 1) -> None:
        outer = list(self.variables)
        self.block(statements, path)
        self.variables = {each: self.variables[each] for each in outer}

    def _statement(self, statement: st.Statement, path: Term) -> None:
        match statement:
            case st.Let(destination, op.EmptyList(_, over)):
                self.columns[destination] = Column(over)
            case st.Let() | st.Choose():
                self.declare(statement, path)
            case st.Decide(lookup=st.Lookup(search=(), answer=answer)) if not self.is_traced:
                self.block(answer, path)  # all its rows give the same
            case st.Decide(lookup=st.Lookup(answer=answer)) if not self.is_traced:
                # It may have dropped a column that only the trace needed.
                kept = {it for each in answer for it in st.declared_by(each)}
                columns = tuple(it for it in statement.destinations if it in kept)
                self.decide(replace(statement, destinations=columns), path)
            case st.Decide():
                self.decide(statement, path)
            case st.Refuse(condition, error, what):
                self.refuse(t.all_of(path, self.term(condition, path)), (error, what))
            case st.Assign(destination, value):
                before = self.value(destination, path)
                self.variables[destination] = first_of([(path, self.value(value, path))], before)
            case st.Append(destination, value):
                self.promise(1, path, f"{destination.alias} gets an item for each element")
                self.columns[destination].items.append(self.value(value, path))
            case st.If(condition, body):
                self.scoped(body, t.all_of(path, self.term(condition, path)))
            case st.ForEach():
                if path != 1:
                    raise Undecided("a loop runs only under a condition")
                self.loop(statement)
            case st.Break():
                self.running = t.all_of(self.running, t.negation(path))
            case st.Trace() | st.Unmatched():
                raise Undecided(f"a statement of the kind {statement.kind} is outside a lookup")
            case _:
                assert_never(statement)

    def decide(self, decide: st.Decide, path: Term) -> None:
        *_, form = Forms(self, decide).each(path, is_traced=False)
        self.promise_of(decide, form, path)
        self.take(decide, form, path)

    def promise_of(self, decide: st.Decide, form: Form, path: Term) -> None:
        has_row = t.between(form.number, 1, len(form.outcomes))
        self.promise(path, has_row, f"some row of {decide.members[0].name} matches")
        for number, outcome in enumerate(form.outcomes, 1):
            for condition, what in outcome.promises:
                self.promise(t.all_of(path, t.equal(form.number, number)), condition, what)

    def take(self, decide: st.Decide, form: Form, path: Term) -> None:
        outcomes = [form.outcomes[0], *form.outcomes]
        for at, destination in enumerate(decide.destinations):
            self.variables[destination] = picked([it.values[at] for it in outcomes], form.number)
        codes = Items(self.codes.of_outcome(it.entries) for it in outcomes)
        self.traces.append(t.either(path, t.item(codes, form.number), 0))
