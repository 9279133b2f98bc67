"""Drops what no output, trace entry or refusal depends on, so that no compiler warns of it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from rulec.lower.operations import Expr, Variable, variables_in
from rulec.lower.statements import (
    Append,
    Assign,
    Branch,
    Break,
    Case,
    Choose,
    Decide,
    Fired,
    ForEach,
    If,
    Let,
    Refuse,
    Statement,
    Trace,
    Tree,
    Unmatched,
    expressions_of,
)

_Needs = defaultdict[Variable | None, list[Expr]]
"""What must be evaluated if a variable is read. Under None: what must be in any case."""


def pruned(body: Sequence[Statement], results: Iterable[Expr]) -> tuple[Statement, ...]:
    needs: _Needs = defaultdict(list, {None: list(results)})
    _collect(body, [], needs)
    live: set[Variable] = set()
    pending = variables_in(*needs[None])
    while pending:
        if (variable := pending.pop()) not in live:
            live.add(variable)
            pending += variables_in(*needs[variable])
    return _kept(body, live)


def looked_up_values(decide: Decide) -> tuple[Statement, ...]:
    """For a target that computes a column at a time: what gives a lookup's winner and values."""
    if not (lookup := decide.lookup):
        return ()
    answer = [each for each in lookup.answer if isinstance(each, Let | Choose)]
    return (*lookup.search, *pruned(answer, decide.destinations))


def _collect(block: Sequence[Statement], around: list[Expr], needs: _Needs) -> None:
    """`around` holds the conditions of the enclosing Ifs."""
    for statement in block:
        match statement:
            case Let(destination) | Choose(destination) | Assign(destination) | Append(destination):
                needs[destination] += [*around, *expressions_of(statement)]
            case Decide(lookup=lookup) if lookup:
                _collect(lookup.statements, around, needs)
            case Decide(destinations=destinations, cases=cases):
                tests = [*around, *(case.condition for case in cases)]
                for reason in (None,) if statement.traces else destinations:
                    needs[reason] += tests
                for index, destination in enumerate(destinations):
                    # A finder is passed all that its rows read.
                    for reason in destinations if statement.finders else (destination,):
                        needs[reason] += (case.values[index] for case in cases)
                _collect([each for case in cases for each in case.working], [], needs)
            case Refuse() | Break() | Trace() | Unmatched():
                needs[None] += [*around, *expressions_of(statement)]
            case If(condition, body):
                _collect(body, [*around, condition], needs)
            case ForEach(body=body):
                _collect(body, around, needs)


def _kept(block: Sequence[Statement], live: set[Variable]) -> tuple[Statement, ...]:
    kept: list[Statement] = []
    for statement in block:
        match statement:
            case Let(destination) | Choose(destination) | Assign(destination) | Append(destination):
                kept += [statement] * (destination in live)
            case Decide(lookup=lookup) if lookup:
                search, answer = _kept(lookup.search, live), _kept(lookup.answer, live)
                if search or answer:
                    kept.append(
                        replace(statement, lookup=replace(lookup, search=search, answer=answer))
                    )
            case Decide():
                if statement.traces or not live.isdisjoint(statement.destinations):
                    kept.append(_narrowed(statement, live))
            case If(body=body) | ForEach(body=body):
                if inner := _kept(body, live):
                    kept.append(replace(statement, body=inner))
            case Refuse() | Break() | Trace() | Unmatched():
                kept.append(statement)
    return tuple(kept)


def _narrowed(decide: Decide, live: set[Variable]) -> Decide:
    read = [index for index, destination in enumerate(decide.destinations) if destination in live]
    is_whole = len(read) == len(decide.destinations) and not any(it.working for it in decide.cases)
    if is_whole or decide.finders:
        return decide

    def narrowed(case: Case) -> Case:
        working = tuple(each for each in case.working if each.destination in live)
        return replace(case, values=tuple(case.values[index] for index in read), working=working)

    destinations = tuple(decide.destinations[index] for index in read)
    return replace(_with_cases(decide, narrowed), destinations=destinations)


def untraced(block: Sequence[Statement]) -> tuple[Statement, ...]:
    """A table that has a tree is written as that, since its finders return a trace entry too."""

    def silent(case: Case) -> Case:
        return replace(case, fired=Fired(case.fired.table, 0, ""))

    def without(statement: Statement) -> Statement:
        if isinstance(statement, If | ForEach):
            return replace(statement, body=untraced(statement.body))
        if not isinstance(statement, Decide):
            return statement
        if lookup := statement.lookup:
            return replace(statement, lookup=replace(lookup, answer=untraced(lookup.answer)))
        finders = () if statement.tree else statement.finders
        return replace(_with_cases(statement, silent), finders=finders, is_silent=True)

    return tuple(without(each) for each in block if not isinstance(each, Trace))


def _with_cases(decide: Decide, new: Callable[[Case], Case]) -> Decide:
    def inside(tree: Tree) -> Tree:
        if isinstance(tree, Branch):
            return Branch(tree.test, inside(tree.yes), inside(tree.no))
        return tuple(map(new, tree))

    tree = decide.tree and inside(decide.tree)
    return replace(decide, cases=tuple(map(new, decide.cases)), tree=tree)
