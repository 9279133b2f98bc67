"""A whole rule: its inputs, the items that compute its outputs, and its claims about them."""

import typing
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TypeAlias

from rulec.core.expressions import (
    Compare,
    Constant,
    Expression,
    Literal,
    Mode,
    Order,
    Ref,
    number_of,
)
from rulec.core.projections import Projection
from rulec.core.tables import Cell, Column, DefinitionSet
from rulec.core.types import Node, Type

RESULT = "result"
"""The name of the Definition made from a `result` line. It is reserved, so nothing clashes."""


class Enum(Node, frozen=True):
    name: str
    names: tuple[str, ...]  # of its values


class Range(Node, frozen=True):
    """Both ends are included."""

    low: Fraction
    high: Fraction


class Input(Node, frozen=True):
    """An input, or a field of the list's elements."""

    name: str
    type: Type
    range: Range | None = None  # set for every ordered type, with ends on the type's step
    projection: Projection | None = None


class Rounding(Node, frozen=True):
    mode: Mode
    grid: Fraction


class Output(Node, frozen=True):
    name: str
    type: Type
    value: str  # the name of the value that it reports: its own, or RESULT
    rounding: Rounding | None = None


class ListOutput(Node, frozen=True):
    """Reports, in order, those of some optional values that are present."""

    name: str
    type: Type
    items: tuple[str, ...]
    rounding: Rounding | None = None  # the items are rounded so already


class Constraint(Node, frozen=True):
    """Orders two inputs. Any other constraint is a Definition."""

    left: str
    op: Order
    right: str


class Definition(Node, frozen=True):
    """A name for an expression. A `binding` gives an applied rule one of its inputs.

    A `constraint` refuses the call unless it is true. Only definitions come before it.
    """

    keyword: typing.Literal["derive", "define", "result", "binding", "constraint"]
    name: str
    type: Type
    expression: Expression
    claim: Range | None = None  # a derive's range, or the callee's range for a binding
    refusal: str = ""  # the text with which a constraint refuses


class Count(Node, frozen=True):
    """The number of elements whose `column` is `counted`. A call that leaves `range` is refused."""

    name: str
    type: Type
    column: str
    range: Range
    counted: Constant


class Sum(Node, frozen=True):
    """The total of `column`, which is never negative. A call that leaves `range` is refused."""

    name: str
    type: Type
    column: str
    range: Range


Action: TypeAlias = typing.Literal[
    "next", "stop", "stop_with", "take_unique", "take_first", "keep_max"
]


class Arm(Node, frozen=True):
    case: str  # a value of the fold's column
    action: Action
    value: Expression | None = None
    key: Expression | None = None

    @property
    def answers(self) -> bool:
        """Whether its value is the fold's answer. Any other value goes to the accumulator."""
        match self.action:
            case "stop_with":
                return True
            case "next" | "stop" | "take_unique" | "take_first" | "keep_max":
                return False


class Fold(Node, frozen=True):
    """Binds `name`, the first output's, to the answer of a walk over the list."""

    name: str
    type: Type
    column: str
    arms: tuple[Arm, ...]
    empty: Expression
    exhausted: Expression  # may read ACCUMULATOR


Computation: TypeAlias = Definition | DefinitionSet
"""Binds names from the values above it."""

Tally: TypeAlias = Count | Sum
"""A total that only grows, within a declared range."""

Reduction: TypeAlias = Tally | Fold
"""Binds a name from all the elements of a list."""

Item: TypeAlias = Computation | Reduction


class Elements(Node, frozen=True):
    """The list that a caller passes."""

    name: str
    fields: tuple[Input, ...]


class Walk(Node, frozen=True):
    """One pass over the list. For each element it runs `each`, and then feeds every reduction.

    It ends early if all of its reductions have stopped.
    """

    each: tuple[Computation, ...]
    reductions: tuple[Reduction, ...]


Phase: TypeAlias = typing.Literal["before", "each", "walk", "after"]
"""When an item runs: before any walk, for each element, as a reduction, or after a walk."""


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
    expected: dict[str, Constant | tuple[Constant, ...]]
    elements: tuple[dict[str, Constant], ...] = ()


class Scenario(Node, frozen=True):
    name: str
    calls: tuple[Example, ...]


class Rule(Node, frozen=True):
    name: str
    enums: tuple[Enum, ...] = ()
    inputs: tuple[Input, ...] = ()
    constraints: tuple[Constraint, ...] = ()
    elements: Elements | None = None
    body: tuple[Computation | Walk, ...] = ()
    outputs: tuple[Output | ListOutput, ...] = ()
    machine: Machine | None = None
    examples: tuple[Example, ...] = ()
    scenarios: tuple[Scenario, ...] = ()

    @property
    def fields(self) -> tuple[Input, ...]:
        return self.elements.fields if self.elements else ()

    def phases(self) -> Iterator[tuple[Phase, Item]]:
        phase: Phase = "before"
        for part in self.body:
            if isinstance(part, Walk):
                yield from (("each", item) for item in part.each)
                yield from (("walk", item) for item in part.reductions)
                phase = "after"
            else:
                yield phase, part

    def items(self) -> list[Item]:
        """Everything that binds a name. Each reads only inputs, fields and earlier items."""
        return [item for _, item in self.phases()]

    def reductions(self) -> list[Reduction]:
        return [each for part in self.body if isinstance(part, Walk) for each in part.reductions]

    def tallies(self) -> list[Tally]:
        return [each for each in self.reductions() if isinstance(each, Tally)]

    def folds(self) -> list[Fold]:
        return [each for each in self.reductions() if isinstance(each, Fold)]

    def longest_list(self) -> int | None:
        """The most elements that a call may have."""
        caps = [int(each.range.high) for each in self.reductions() if isinstance(each, Count)]
        return min(caps, default=None)

    def conditions(self) -> list[Definition]:
        """The constraints that are not in `constraints`."""
        return [x for x in self.body if isinstance(x, Definition) and x.keyword == "constraint"]

    def sets(self) -> list[DefinitionSet]:
        return [item for item in self.items() if isinstance(item, DefinitionSet)]

    def types(self) -> dict[str, Type]:
        """The type of every value."""
        types = {given.name: given.type for given in (*self.inputs, *self.fields)}
        return types | {v.name: v.type for item in self.items() for v in values_bound(item)}

    def enum_of(self, type_: Type) -> Enum:
        return next(enum for enum in self.enums if enum.name == type_.enum)


def values_bound(item: Item) -> Sequence[Column | Definition | Reduction]:
    """Each has a name and a type."""
    return item.outputs if isinstance(item, DefinitionSet) else (item,)


def thresholds(rule: Rule) -> dict[str, tuple[str, Fraction]]:
    """For each definition that compares a value with a number, those two."""
    found = {}
    for item in rule.items():
        if isinstance(item, Definition) and isinstance(test := item.expression, Compare):
            for name, limit in (test.left, test.right), (test.right, test.left):
                if isinstance(name, Ref) and isinstance(limit, Literal) and limit.type.is_ordered:
                    found[item.name] = name.name, number_of(limit)
    return found
