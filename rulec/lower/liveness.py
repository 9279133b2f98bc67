"""Drops what no output, trace entry or refusal depends on, so that no compiler warns of it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from rulec.lower.operations import Expr, Variable, variables_in
from rulec.lower.statements import (
    Append,
    Assign,
    Break,
    Choose,
    Decide,
    ForEach,
    If,
    Let,
    Refuse,
    Statement,
    Trace,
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


def _collect(block: Sequence[Statement], around: list[Expr], needs: _Needs) -> None:
    """`around` holds the conditions of the enclosing Ifs."""
    for statement in block:
        match statement:
            case Let(destination) | Choose(destination) | Assign(destination) | Append(destination):
                needs[destination] += [*around, *expressions_of(statement)]
            case Decide(destinations=destinations, cases=cases):
                tests = [*around, *(case.condition for case in cases)]
                for reason in (None,) if statement.traces else destinations:
                    needs[reason] += tests
                for index, destination in enumerate(destinations):
                    needs[destination] += (case.values[index] for case in cases)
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
    if len(read) == len(decide.destinations) and not any(case.working for case in decide.cases):
        return decide
    cases = tuple(
        replace(
            case,
            values=tuple(case.values[index] for index in read),
            working=tuple(each for each in case.working if each.destination in live),
        )
        for case in decide.cases
    )
    return replace(decide, destinations=tuple(decide.destinations[i] for i in read), cases=cases)
