"""A whole rule, with every `apply` expanded and its items in the order in which they run."""

from fractions import Fraction
from typing import Literal, TypeAlias

from rulec.core.expressions import Constant, Expression, Mode, Order
from rulec.core.projections import Projection
from rulec.core.tables import Cell, Citation, DefinitionSet
from rulec.core.types import Node, Type

RESULT = "result"
"""The name of the Definition made from a `result` line. It is reserved, so nothing clashes."""


class EnumValue(Node, frozen=True):
    name: str
    alias: str


class Enum(Node, frozen=True):
    name: str
    alias: str
    values: tuple[EnumValue, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(value.name for value in self.values)


class Group(Node, frozen=True):
    name: str
    enum: str
    members: tuple[str, ...]


class Range(Node, frozen=True):
    """Both ends are included."""

    low: Fraction
    high: Fraction


class Input(Node, frozen=True):
    """An input, or a field of the list's elements."""

    name: str
    alias: str
    type: Type
    range: Range | None = None  # set for every ordered type, with ends on the type's step
    projection: Projection | None = None


class Rounding(Node, frozen=True):
    mode: Mode
    grid: Fraction


class Output(Node, frozen=True):
    name: str
    alias: str
    type: Type
    value: str  # the name of the value that it reports: its own, or RESULT
    rounding: Rounding | None = None


class Constraint(Node, frozen=True):
    left: str
    op: Order
    right: str


class Definition(Node, frozen=True):
    """A name for an expression. A `binding` gives an applied rule one of its inputs."""

    keyword: Literal["derive", "define", "result", "binding"]
    name: str
    alias: str
    type: Type
    expression: Expression
    claim: Range | None = None  # a derive's range, or the callee's range for a binding
    applied_by: str = ""
    citation: Citation | None = None


class Tally(Node, frozen=True):
    """A `count` of the elements whose `column` is `counted`, or else a `sum` of `column`."""

    name: str
    alias: str
    type: Type
    column: str
    range: Range
    counted: Constant | None = None


class Arm(Node, frozen=True):
    case: str  # a value of the fold's column
    action: Literal["next", "stop", "stop_with", "take_unique", "take_first", "keep_max"]
    value: Expression | None = None
    key: Expression | None = None


class Fold(Node, frozen=True):
    """Binds `name`, the first output's, to the answer of a walk over the list."""

    name: str
    type: Type
    column: str
    arms: tuple[Arm, ...]
    empty: Expression
    exhausted: Expression  # may read HELD


Computation: TypeAlias = Definition | DefinitionSet
Item: TypeAlias = Definition | DefinitionSet | Tally | Fold


class Elements(Node, frozen=True):
    """The list that a caller passes, and all that runs during and after the walk over it."""

    name: str
    alias: str
    fields: tuple[Input, ...]
    each: tuple[Computation, ...] = ()
    tallies: tuple[Tally, ...] = ()
    fold: Fold | None = None
    after: tuple[Computation, ...] = ()

    @property
    def longest(self) -> int | None:
        """The most elements that a call may have."""
        caps = [int(tally.range.high) for tally in self.tallies if tally.counted is not None]
        return min(caps, default=None)


class Application(Node, frozen=True):
    """An `apply`. Its constraints are the callee's, over its bindings, and must be proved."""

    name: str
    path: str
    constraints: tuple[Constraint, ...] = ()


class Never(Node, frozen=True):
    states: tuple[str, ...]
    after: tuple[str, ...]


class Once(Node, frozen=True):
    output: str
    cell: Cell


class Machine(Node, frozen=True):
    name: str
    table: str
    carry_in: str
    carry_out: str
    initial: str
    held: tuple[str, ...] = ()
    final: tuple[str, ...] = ()  # in the enum's order
    never: tuple[Never, ...] = ()
    once: tuple[Once, ...] = ()


class Example(Node, frozen=True):
    """One row of `examples` or of a scenario. It may leave inputs out."""

    inputs: dict[str, Constant]
    expected: dict[str, Constant]
    elements: tuple[dict[str, Constant], ...] = ()


class Scenario(Node, frozen=True):
    name: str
    calls: tuple[Example, ...]


class Source(Node, frozen=True):
    name: str
    kind: Literal["file", "egov", "ecfr"]
    locator: str  # a path, or a law's id
    asof: str = ""
    url: str = ""


class Shape(Node, frozen=True):
    """A message type from which some input is read."""

    name: str
    alias: str
    kind: Literal["jsonschema", "proto"]
    path: str
    message: str


class Rule(Node, frozen=True):
    name: str
    alias: str
    version: str = ""
    description: str = ""
    enums: tuple[Enum, ...] = ()
    groups: tuple[Group, ...] = ()
    inputs: tuple[Input, ...] = ()
    constraints: tuple[Constraint, ...] = ()
    body: tuple[
        Computation, ...
    ] = ()  # those that run before the list is walked: all, without a list
    elements: Elements | None = None
    outputs: tuple[Output, ...] = ()
    applications: tuple[Application, ...] = ()
    machine: Machine | None = None
    examples: tuple[Example, ...] = ()
    scenarios: tuple[Scenario, ...] = ()
    sources: tuple[Source, ...] = ()
    shapes: tuple[Shape, ...] = ()

    @property
    def fields(self) -> tuple[Input, ...]:
        return self.elements.fields if self.elements else ()

    def items(self) -> tuple[Item, ...]:
        """Everything that binds a name. Each step reads only inputs, fields and earlier steps."""
        if (walk := self.elements) is None:
            return self.body
        fold = (walk.fold,) if walk.fold else ()
        return (*self.body, *walk.each, *walk.tallies, *fold, *walk.after)

    def sets(self) -> list[DefinitionSet]:
        return [step for step in self.items() if isinstance(step, DefinitionSet)]

    def types(self) -> dict[str, Type]:
        """The type of every value."""
        types = {given.name: given.type for given in (*self.inputs, *self.fields)}
        for step in self.items():
            bound = step.outputs if isinstance(step, DefinitionSet) else (step,)
            types.update((value.name, value.type) for value in bound)
        return types

    def enum_of(self, type_: Type) -> Enum:
        return next(enum for enum in self.enums if enum.name == type_.enum)
