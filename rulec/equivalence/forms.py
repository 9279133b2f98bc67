"""The program's side: each form in which targets write a table, as a choice among outcomes."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, assert_never

from rulec.equivalence import terms as t
from rulec.equivalence.operations import Operations
from rulec.equivalence.terms import Term
from rulec.equivalence.values import Entries, Undecided, Value
from rulec.lower import statements as st


class Outcome(NamedTuple):
    """What a case does if it is chosen."""

    case: st.Case
    premise: Callable[[], Term]  # something that holds whenever it is
    values: list[Value]
    entries: Entries
    promises: list[tuple[Term, str]]


class Form(NamedTuple):
    name: str
    number: Term  # of the outcome that is chosen, from 1; it is 0 if there is none
    outcomes: list[Outcome]


class Forms:
    def __init__(self, operations: Operations, decide: st.Decide) -> None:
        self._run, self._decide = operations, decide
        self._outcomes: list[Outcome] = []

    def each(self, path: Term, is_traced: bool) -> Iterator[Form]:
        """The interpreter takes the last. A plain body has its rows only if it has no other."""
        decide = self._decide
        if is_traced or not (decide.tree or decide.finders or decide.lookup):
            yield self._form("plain", self._scan(decide.cases, path, 0))
        if decide.tree:
            yield self._form("tree", self._branch(decide.tree, path))
        if decide.finders:
            yield self._form("search", self._find(decide.finders[0], path, 0))
        if decide.lookup:
            yield self._form("lookup", self._look_up(decide.lookup, path))

    def _form(self, name: str, number: Term) -> Form:
        outcomes, self._outcomes = self._outcomes, []
        return Form(name, number, outcomes)

    def _scan(self, cases: Sequence[st.Case], path: Term, otherwise: Term) -> Term:
        run, options = self._run, []
        for case in cases:
            holds = run.term(case.condition, path)
            outer, run.promises = run.promises, []
            for statement in case.working:
                Operations.declare(run, statement, 1)
            values = [run.value(each, 1) for each in case.values]
            for statement in case.working:
                del run.variables[statement.destination]
            fired = case.fired
            entries = ((fired.table, fired.row, fired.label),) * case.is_traced
            entries = () if self._decide.is_silent else entries
            premise = partial(t.all_of, path, holds)
            self._outcomes.append(Outcome(case, premise, values, entries, run.promises))
            run.promises = outer
            options.append((holds, len(self._outcomes)))
        return t.first(options, otherwise)

    def _branch(self, tree: st.Tree, path: Term) -> Term:
        if not isinstance(tree, st.Branch):
            return self._scan(tree, path, 0)
        holds = self._run.term(tree.test, path)
        yes = self._branch(tree.yes, t.all_of(path, holds))
        return t.either(holds, yes, self._branch(tree.no, t.all_of(path, t.negation(holds))))

    def _find(self, finder: st.Finder, path: Term, otherwise: Term) -> Term:
        run = self._run
        outer = run.variables
        run.variables = {each: run.value(each, path) for each in finder.parameters}
        match finder:
            case st.Rows():
                found = self._scan(finder.cases, path, otherwise)
            case st.Fork():
                holds = run.term(finder.test, path)
                yes = self._find(finder.yes, t.all_of(path, holds), otherwise)
                no = self._find(finder.no, t.all_of(path, t.negation(holds)), otherwise)
                found = t.either(holds, yes, no)
            case st.Chain():
                found = otherwise
                for part in reversed(finder.parts):
                    found = self._find(part, path, found)
            case _:
                assert_never(finder)
        run.variables = outer
        return found

    def _look_up(self, lookup: st.Lookup, path: Term) -> Term:
        """The answer is run once for each number that the search may give."""
        run = self._run
        outer, run.variables = run.variables, dict(run.variables)
        self._answer(lookup.search, path, [])
        number, promises = run.term(lookup.winner, path), run.promises
        for at, case in enumerate(self._decide.cases, 1):
            run.variables[lookup.winner], run.promises = Value(at), []
            entries: list[tuple[str, int, str]] = []
            self._answer(lookup.answer, 1, entries)
            values = [run.value(each, 1) for each in self._decide.destinations]
            premise = partial(t.equal, number, at)
            self._outcomes.append(Outcome(case, premise, values, tuple(entries), run.promises))
        run.variables, run.promises = outer, promises
        return number

    def _answer(
        self, block: Sequence[st.Statement], path: Term, entries: list[tuple[str, int, str]]
    ) -> None:
        run = self._run
        for statement in block:
            if isinstance(statement, st.Let | st.Choose):
                Operations.declare(run, statement, path)
            elif isinstance(statement, st.If):
                if self._constant(run.term(statement.condition, path)):
                    self._answer(statement.body, path, entries)
            elif isinstance(statement, st.Trace):
                row = self._constant(run.term(statement.row, path))
                if not isinstance(label := statement.label, str):
                    label = run.codes.string(self._constant(run.term(label, path)))
                entries.append((statement.table, row, label))
            elif isinstance(statement, st.Unmatched):
                run.promise(path, 0, f"some row of {self._decide.members[0].name} matches")
            else:
                raise Undecided(f"a lookup has a statement of the kind {statement.kind}")

    def _constant(self, term: Term) -> int:
        if not isinstance(term, int):
            raise Undecided("a lookup's trace depends on more than its row")
        return term
