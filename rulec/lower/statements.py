"""The statements of a lowered program. Templates tell them apart by `kind`.

A rule without a list has only Let, Choose, Decide and Refuse, and assigns no variable twice, so it
can also be run a column at a time. A variable is visible to the end of the block that declares it.
"""

from collections.abc import Iterable, Iterator
from typing import ClassVar, Literal, TypeAlias, assert_never

from msgspec import Struct

from rulec.lower.operations import TRUE, Expr, Variable


class Let(Struct, frozen=True):
    """Declares `destination`."""

    destination: Variable
    value: Expr
    note: str = ""  # the user's text, for a comment
    kind: ClassVar[str] = "let"


class Option(Struct, frozen=True):
    condition: Expr
    value: Expr


class Choose(Struct, frozen=True):
    """Declares `destination` as the value of the first option that holds. There is at least one."""

    destination: Variable
    options: tuple[Option, ...]
    otherwise: Expr
    note: str = ""
    kind: ClassVar[str] = "choose"


class Fired(Struct, frozen=True):
    """An entry of the trace."""

    table: str
    row: int
    label: str


class Case(Struct, frozen=True):
    """A row. In any sequence of cases only the last can be unconditional."""

    condition: Expr
    values: tuple[Expr, ...]  # one for each destination of the Decide
    fired: Fired
    note: str

    @property
    def unconditional(self) -> bool:
        return self.condition == TRUE


class Member(Struct, frozen=True):
    """A table or a clause. If it is `disjoint`, no call matches two of its rows."""

    name: str
    alias: str
    disjoint: bool


class Rows(Struct, frozen=True, eq=False):
    """A function that returns the hit of the first case that holds, or nothing."""

    parameters: tuple[Variable, ...]
    cases: tuple[Case, ...]
    kind: ClassVar[str] = "rows"


class Fork(Struct, frozen=True, eq=False):
    """A function that returns what `yes` does if the test holds, and else what `no` does."""

    parameters: tuple[Variable, ...]
    test: Expr
    yes: "Finder"
    no: "Finder"
    kind: ClassVar[str] = "fork"


class Chain(Struct, frozen=True, eq=False):
    """A function that calls two or more parts in turn and returns the first hit, or nothing."""

    parameters: tuple[Variable, ...]
    parts: tuple["Finder", ...]
    kind: ClassVar[str] = "chain"


Finder: TypeAlias = Rows | Fork | Chain
"""A small function that looks for the winning row. A hit is that row's values and its Fired.

It uses every parameter, and its caller passes the variables of the same names.
"""


class Decide(Struct, frozen=True, eq=False):
    """Declares `destinations` as the values of the first case that holds, and adds it to the trace.

    `destinations` leaves out columns that nothing reads, so it can be empty. A long table also has
    `finders`, the first of which finds the same case as a scan of `cases` would.
    """

    members: tuple[Member, ...]  # in written order
    destinations: tuple[Variable, ...]
    cases: tuple[Case, ...]  # in the order in which they are tried; never empty
    note: str
    finders: tuple[Finder, ...] = ()
    kind: ClassVar[str] = "decide"

    @property
    def unmatched(self) -> str:
        """The text for when no case holds, which the proof of completeness rules out."""
        return f"no row of {self.members[0].name} matches"


class Refuse(Struct, frozen=True):
    """Ends the call with an error if the condition holds."""

    condition: Expr
    error: Literal["input", "contradiction"]
    what: str
    kind: ClassVar[str] = "refuse"


class Assign(Struct, frozen=True):
    """Changes a variable that a Let declared."""

    destination: Variable
    value: Expr
    kind: ClassVar[str] = "assign"


class If(Struct, frozen=True):
    condition: Expr
    body: tuple["Statement", ...]
    note: str = ""
    kind: ClassVar[str] = "if"


class ForEach(Struct, frozen=True):
    """Runs the body for each element, with `fields` declared as that element's. Never nested."""

    fields: tuple[Variable, ...]  # only those that the body reads
    body: tuple["Statement", ...]
    kind: ClassVar[str] = "for_each"


class Break(Struct, frozen=True):
    kind: ClassVar[str] = "break"


Statement: TypeAlias = Let | Choose | Decide | Refuse | Assign | If | ForEach | Break


def flattened(block: Iterable[Statement]) -> Iterator[Statement]:
    """Every statement, nested ones included, in order."""
    for statement in block:
        yield statement
        if isinstance(statement, If | ForEach):
            yield from flattened(statement.body)


def straight_line(block: Iterable[Statement]) -> Iterator[Let | Choose | Decide | Refuse]:
    """For a target that computes a column at a time, and so declines a rule with a list."""
    for statement in block:
        match statement:
            case Let() | Choose() | Decide() | Refuse():
                yield statement
            case Assign() | If() | ForEach() | Break():
                raise NotImplementedError(f"a column cannot do {type(statement).__name__}")
            case _:
                assert_never(statement)


def declared_by(statement: Statement) -> tuple[Variable, ...]:
    match statement:
        case Let() | Choose():
            return (statement.destination,)
        case Decide():
            return statement.destinations
        case Refuse() | Assign() | If() | ForEach() | Break():
            return ()


def expressions_of(statement: Statement) -> list[Expr]:
    """What the statement itself evaluates, without the statements inside it."""
    match statement:
        case Let(value=value) | Assign(value=value):
            return [value]
        case Choose(_, options, otherwise):
            return [*(part for o in options for part in (o.condition, o.value)), otherwise]
        case Decide(cases=cases):
            return [part for case in cases for part in (case.condition, *case.values)]
        case Refuse(condition=condition) | If(condition=condition):
            return [condition]
        case ForEach() | Break():
            return []
