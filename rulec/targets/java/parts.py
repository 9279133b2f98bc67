"""Splits a rule that is too large for one method into *parts*: methods that share fields.

A part returns true to leave the loop or the table that it belongs to. The parts are spread over a
chain of subclasses, since each class has constants of its own.
"""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar, NamedTuple, TypeAlias, assert_never

from msgspec import Struct
from msgspec.structs import replace

from rulec.lower import Program
from rulec.lower.logic import all_of
from rulec.lower.operations import All, Expr, Variable, variables_in
from rulec.lower.ports import ListParameter, Parameter
from rulec.lower.statements import (
    Append,
    Assign,
    Break,
    Choose,
    Decide,
    Fired,
    ForEach,
    If,
    Let,
    Refuse,
    Statement,
    Trace,
    Unmatched,
    declared_by,
    expressions_of,
)
from rulec.targets.java.limits import (
    CLASS_TERMS,
    TERMS_OF_A_CHECK,
    boundary_terms,
    finders_fit,
    runs,
    statement_terms,
    takes_call,
    terms,
)

# HotSpot only interprets a method of over 8,000 bytes. A term seldom takes over 4 of them, unless
# its variable is a field.
_WHOLE_TERMS, _PART_TERMS = 2_000, 800
_TERMS_OF_A_STEP = 4  # for each of the kinds that are declared here


class When(Struct, frozen=True):
    condition: Expr
    body: tuple["Action", ...]
    note: str = ""
    kind: ClassVar[str] = "if"


class Loop(Struct, frozen=True):
    """Calls a part for each element, until it returns true."""

    fields: tuple[Variable, ...]
    part: str
    over: ListParameter
    kind: ClassVar[str] = "loop_part"


class Check(Struct, frozen=True):
    """Refuses a value that is not admitted, or a list as a whole."""

    port: Parameter | ListParameter
    kind: ClassVar[str] = "check_part"


class Invoke(Struct, frozen=True):
    """Calls a part. If that `may_leave` and does, so does the caller."""

    part: str
    may_leave: bool = False
    note: str = ""
    kind: ClassVar[str] = "invoke"


class Leave(Struct, frozen=True):
    """Returns true. For a row that has won, it first adds to the trace."""

    fired: Fired | None = None
    kind: ClassVar[str] = "leave"


Action: TypeAlias = (
    Let
    | Choose
    | Decide
    | Refuse
    | Assign
    | Append
    | Trace
    | When
    | Loop
    | Check
    | Invoke
    | Leave
    | Unmatched
)


class Part(NamedTuple):
    name: str
    body: tuple[Action, ...]


class PartsClass(NamedTuple):
    name: str
    fields: list[Variable]
    parts: list[Part]


def needs_parts(program: Program) -> bool:
    size = boundary_terms(program) + sum(map(statement_terms, program.statements))
    searched = (decide for decide in program.decisions if decide.finders)
    return size > _WHOLE_TERMS or takes_call(program) or not all(map(finders_fit, searched))


class Parts:
    def __init__(self, program: Program) -> None:
        self._parts: list[Part] = []  # each comes before those that call it
        actions: list[Action] = [*map(Check, program.inputs), *self._block(program.constraints)]
        for over in program.lists:
            checks = self._part(self._fitted([*map(Check, over.fields)]))
            actions += Check(over), Loop(tuple(port.variable for port in over.fields), checks, over)
        self.body = self._fitted([*actions, *self._block(program.body)])
        """It starts with the checks of the call."""
        self.classes = list(self._classes(program))

    def _classes(self, program: Program) -> Iterator[PartsClass]:
        """A field is declared by the first class that needs it. The last also runs the whole."""
        batches = list(runs(self._parts, lambda part: _size(*part.body), CLASS_TERMS // 2)) or [[]]
        declared: set[Variable] = set()
        for number, parts in enumerate(batches, 1):
            needed = [port.variable for port in program.inputs]
            needed += _variables(action for part in parts for action in part.body)
            if number == len(batches):
                needed += _variables(self.body)
            fields = [variable for variable in dict.fromkeys(needed) if variable not in declared]
            declared.update(fields)
            yield PartsClass(f"Parts_{number}", fields, parts)

    def _block(self, statements: Iterable[Statement]) -> tuple[Action, ...]:
        return self._fitted([action for each in statements for action in self._actions(each)])

    def _fitted(self, actions: Sequence[Action]) -> tuple[Action, ...]:
        while _size(*actions) > _PART_TERMS:
            batches = runs(actions, _size, _PART_TERMS)
            actions = [Invoke(self._part(batch), _may_leave(batch)) for batch in batches]
        return tuple(actions)

    def _part(self, body: Sequence[Action]) -> str:
        self._parts.append(Part(f"part_{len(self._parts) + 1}", tuple(body)))
        return self._parts[-1].name

    def _actions(self, statement: Statement) -> list[Action]:
        match statement:
            case Break():
                return [Leave()]
            case If(condition, body, note):
                return [self._when(condition, self._block(body), note)]
            case ForEach(fields, body, over):
                return [Loop(fields, self._part(self._block(body)), over)]
            case Refuse(All(parts)) if terms(*parts) > _PART_TERMS:
                last = self._block([replace(statement, condition=parts[-1])])
                return [self._when(all_of(parts[:-1]), last)]
            case Decide(lookup=lookup, note=note) if lookup:
                return [Invoke(self._part(self._block(lookup.statements)), note=note)]
            case Decide() if not _fits(statement):
                return [self._row_by_row(statement)]
            case Let() | Assign() | Append() | Choose() | Decide():
                return [statement]
            case Refuse() | Trace() | Unmatched():
                return [statement]
            case _:
                assert_never(statement)

    def _when(self, condition: Expr, body: tuple[Action, ...], note: str = "") -> When:
        """A long conjunction becomes nested tests."""
        conjuncts = condition.parts if isinstance(condition, All) else (condition,)
        first, *later = runs(conjuncts, terms, _PART_TERMS)
        for batch in reversed(later):
            body = self._fitted([When(all_of(batch), body)])
        return When(all_of(first), body, note)

    def _row_by_row(self, decide: Decide) -> Invoke:
        rows: list[Action] = []
        for case in decide.cases:
            stores = map(Assign, decide.destinations, case.values)
            won = self._fitted(
                [*case.working, *stores, Leave(case.fired if case.is_traced else None)]
            )
            rows.append(self._when(case.condition, won, case.note))
        body = self._fitted([*rows, Unmatched(decide.unmatched)])
        return Invoke(self._part(body), note=decide.note)


def with_usable_finders(program: Program) -> Program:
    """Without the finders of each table that must be tried row by row."""

    def planned(statement: Statement) -> Statement:
        if isinstance(statement, ForEach):
            return replace(statement, body=tuple(map(planned, statement.body)))
        if isinstance(statement, Decide) and not _fits(statement):
            return replace(statement, finders=())
        return statement

    return dataclasses.replace(program, body=tuple(map(planned, program.body)))


def _fits(decide: Decide) -> bool:
    return finders_fit(decide) if decide.finders else statement_terms(decide) <= _PART_TERMS


def _flattened(actions: Iterable[Action]) -> Iterator[Action]:
    for action in actions:
        yield action
        if isinstance(action, When):
            yield from _flattened(action.body)


def _may_leave(actions: Iterable[Action]) -> bool:
    return any(
        isinstance(action, Leave) or (isinstance(action, Invoke) and action.may_leave)
        for action in _flattened(actions)
    )


def _size(*actions: Action) -> int:
    def own(action: Action) -> int:
        match action:
            case When(condition):
                return _TERMS_OF_A_STEP + terms(condition)
            case Loop(fields):
                return _TERMS_OF_A_STEP + 2 * len(fields)
            case Check():
                return TERMS_OF_A_CHECK
            case Invoke() | Leave() | Unmatched():
                return _TERMS_OF_A_STEP
        return statement_terms(action)

    return sum(map(own, _flattened(actions)))


def _variables(actions: Iterable[Action]) -> Iterator[Variable]:
    for action in _flattened(actions):
        if isinstance(action, When):
            yield from variables_in(action.condition)
        elif isinstance(action, Loop):
            yield from action.fields
        elif isinstance(action, Check):
            yield from (action.port.variable,) if isinstance(action.port, Parameter) else ()
        elif isinstance(action, Decide):
            yield from action.destinations
            if action.finders:
                yield from action.finders[0].parameters
            else:
                yield from _variables(each for case in action.cases for each in case.working)
                yield from variables_in(*expressions_of(action))
        elif not isinstance(action, Invoke | Leave | Unmatched):
            yield from (action.destination,) if isinstance(action, Assign) else declared_by(action)
            yield from variables_in(*expressions_of(action))
