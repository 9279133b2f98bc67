"""The statements of a lowered program. Templates tell them apart by `kind`.

The body of a rule without a list has only Let, Choose, Decide and Refuse, and assigns no variable
twice, so it can also be run a column at a time. A variable is visible to the end of the block that
declares it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import ClassVar, Literal, TypeAlias, assert_never

from msgspec import Struct
from msgspec.structs import replace

from rulec.core.tables import RowId
from rulec.lower.operations import TRUE, Expr, Signature, ValueType, Variable, variables_in
from rulec.lower.ports import ListParameter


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


class Function(Struct, frozen=True, eq=False):
    """It reads only its parameters, has no effect, and calls only the functions before it.

    No operation in it leaves int64 for the arguments of any Call in the program.
    """

    signature: Signature
    body: tuple[Let | Choose, ...]
    result: Expr
    note: str

    @property
    def variables(self) -> tuple[Variable, ...]:
        return (*self.signature.parameters, *(each.destination for each in self.body))

    @property
    def expressions(self) -> list[Expr]:
        return [*(expr for each in self.body for expr in expressions_of(each)), self.result]


class Fired(Struct, frozen=True):
    """An entry of the trace, unless its row is 0. That stands for a row which nobody wrote."""

    table: str
    row: int
    label: str


class Case(Struct, frozen=True):
    """A row. In any sequence of cases only the last can be unconditional."""

    condition: Expr
    values: tuple[Expr, ...]  # one for each destination of the Decide
    fired: Fired
    note: str
    source: RowId  # in the core
    has_formulas: bool = False  # whether it works out values that have no variable outside it
    working: tuple[Let | Choose, ...] = ()
    """What comes before `values`. Like them it may overflow or fail unless the condition holds."""

    @property
    def is_traced(self) -> bool:
        return self.fired.row > 0

    @property
    def reads(self) -> list[Variable]:
        """The variables that it needs from outside."""
        inner = [expr for each in self.working for expr in expressions_of(each)]
        own = [each.destination for each in self.working]
        return [it for it in variables_in(self.condition, *inner, *self.values) if it not in own]

    @property
    def unconditional(self) -> bool:
        return self.condition == TRUE


class Member(Struct, frozen=True):
    """A written table or clause. If `disjoint`, no call matches two of its rows with conditions.

    If it `fires_several` rows, it is a member of several Decides, and alone in each.
    """

    name: str
    alias: str
    disjoint: bool
    fires_several: bool = False


class Branch(Struct, frozen=True):
    test: Expr
    yes: "Tree"
    no: "Tree"


Tree: TypeAlias = Branch | tuple[Case, ...]
"""A leaf has cases to try in turn, without the tests that the way to it has settled."""


def tree_parts(tree: Tree) -> Iterator[Branch | Case]:
    pending = [tree]
    while pending:
        if isinstance(part := pending.pop(), Branch):
            yield part
            pending += [part.no, part.yes]
        else:
            yield from part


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


class Lookup(Struct, frozen=True):
    """Statements that do what a Decide does, with its rows in arrays."""

    search: tuple["Statement", ...]  # only Let and Choose
    winner: Variable  # after `search`: the number of the case that holds, from 1, or 0 for none
    answer: tuple["Statement", ...]  # declares the destinations, and adds to the trace
    is_quoted: bool = False  # whether the rows are few enough to stand in a comment

    @property
    def statements(self) -> tuple["Statement", ...]:
        return self.search + self.answer


class Trace(Struct, frozen=True):
    """In a Lookup: adds an entry to the trace."""

    table: str
    row: Expr  # a variable or a constant
    label: str | Variable
    kind: ClassVar[str] = "trace"


class Unmatched(Struct, frozen=True):
    """No case of a Decide holds, which the proof of completeness rules out."""

    unmatched: str
    kind: ClassVar[str] = "unmatched"


class Decide(Struct, frozen=True, eq=False):
    """Declares `destinations` as the values of the first case that holds, and adds it to the trace.

    `destinations` leaves out columns that nothing reads, so it can be empty. A longer table may
    have a `tree`, and one that is too long for a function has `finders`. The tree and the first
    finder each find the same case as a scan of `cases` would. A table may have a `lookup` instead,
    and walks over a program then go into that, and not into `cases`.
    """

    name: str  # of its set in the core
    members: tuple[Member, ...]  # in written order
    destinations: tuple[Variable, ...]
    cases: tuple[Case, ...]  # in the order in which they are tried; never empty
    note: str
    ranges: Mapping[Variable, tuple[int, int]] = {}  # of the integers that its cells test
    tree: Tree | None = None
    finders: tuple[Finder, ...] = ()
    lookup: Lookup | None = None
    is_silent: bool = False  # whether it is in a body that has no trace
    kind: ClassVar[str] = "decide"

    def leaf(self, cases: tuple[Case, ...]) -> "Decide":
        """What is left to do at a leaf of its tree."""
        return replace(self, cases=cases, tree=None)

    @property
    def traces(self) -> bool:
        return any(case.is_traced for case in self.cases)

    @property
    def always_traces(self) -> bool:
        return all(case.is_traced for case in self.cases)

    @property
    def unmatched(self) -> str:
        """The text for when no case holds, which the proof of completeness rules out."""
        return f"no row of {self.members[0].name} matches"


class Refuse(Struct, frozen=True):
    """Ends the call with an error if the condition holds."""

    condition: Expr
    error: Literal["input", "contradiction"]
    what: str
    note: str = ""
    kind: ClassVar[str] = "refuse"


class Assign(Struct, frozen=True):
    """Changes a variable that a Let declared."""

    destination: Variable
    value: Expr
    note: str = ""
    kind: ClassVar[str] = "assign"


class Append(Struct, frozen=True):
    """Adds the element's item to a list. It runs once for each element, in a loop with no Break."""

    destination: Variable
    value: Expr  # a variable or a constant
    kind: ClassVar[str] = "append"


class If(Struct, frozen=True):
    condition: Expr
    body: tuple["Statement", ...]
    note: str = ""
    kind: ClassVar[str] = "if"


class ForEach(Struct, frozen=True):
    """Runs the body for each element, with `fields` declared as that element's. Never nested.

    A later loop over the same list may declare one of its variables again, from a ListItem.
    """

    fields: tuple[Variable, ...]  # only those that the body reads
    body: tuple["Statement", ...]
    over: ListParameter
    source: int = 0  # the index of its walk in the core; past them if it only fills an output
    kind: ClassVar[str] = "for_each"


class Break(Struct, frozen=True):
    kind: ClassVar[str] = "break"


Statement: TypeAlias = (
    Let | Choose | Decide | Refuse | Assign | Append | If | ForEach | Break | Trace | Unmatched
)


def flattened(block: Iterable[Statement]) -> Iterator[Statement]:
    """Every statement, nested ones included, in order."""
    for statement in block:
        yield statement
        if isinstance(statement, If | ForEach):
            yield from flattened(statement.body)
        elif isinstance(statement, Decide) and statement.lookup:
            yield from flattened(statement.lookup.statements)
        elif isinstance(statement, Decide):
            yield from (each for case in statement.cases for each in case.working)


def straight_line(block: Iterable[Statement]) -> Iterator[Let | Choose | Decide | Refuse]:
    """For a target that computes a column at a time, and so declines a rule with a list."""
    for statement in block:
        match statement:
            case Let() | Choose() | Decide() | Refuse():
                yield statement
            case Assign() | Append() | If() | ForEach() | Break() | Trace() | Unmatched():
                raise NotImplementedError(f"a column cannot do {type(statement).__name__}")
            case _:
                assert_never(statement)


def declarations(block: Iterable[Statement]) -> Iterator[Let | Choose]:
    """For a block that only works out values."""
    for statement in block:
        assert isinstance(statement, Let | Choose)
        yield statement


def shared_working(decide: Decide) -> list[dict[int, Let | Choose]]:
    """For such a target: the cases' working, in order, in groups that can share a column.

    A group has one type, and at most one statement of each case, by the case's position.
    """
    groups = defaultdict[tuple[int, ValueType], dict[int, Let | Choose]](dict)
    for position, case in enumerate(decide.cases):
        for index, each in enumerate(case.working):
            groups[index, each.destination.type][position] = each
    return [groups[key] for key in sorted(groups, key=lambda key: key[0])]


def declared_by(statement: Statement) -> tuple[Variable, ...]:
    match statement:
        case Let() | Choose():
            return (statement.destination,)
        case Decide():
            return () if statement.lookup else statement.destinations
        case Refuse() | Assign() | Append() | If() | ForEach() | Break() | Trace() | Unmatched():
            return ()


def expressions_of(statement: Statement) -> list[Expr]:
    """What the statement itself evaluates, without the statements inside it."""
    match statement:
        case Let(value=value) | Assign(value=value):
            return [value]
        case Trace(_, row, label):
            return [row] if isinstance(label, str) else [row, label]
        case Append(destination, value):
            return [destination, value]
        case Choose(_, options, otherwise):
            return [*(part for o in options for part in (o.condition, o.value)), otherwise]
        case Decide(cases=cases, lookup=None):
            return [part for case in cases for part in (case.condition, *case.values)]
        case Refuse(condition=condition) | If(condition=condition):
            return [condition]
        case Decide() | ForEach() | Break() | Unmatched():
            return []
