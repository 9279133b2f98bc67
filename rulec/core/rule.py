"""A whole rule: its inputs, the items that compute its outputs, and its claims about them."""

import typing
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TypeAlias

from msgspec import field

from rulec.core.expressions import (
    ACCUMULATOR,
    Compare,
    Constant,
    Expression,
    Function,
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
    """An input, or a field of a list's elements."""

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


class EachOutput(Node, frozen=True):
    """Reports a value for each element of the list `over`, in order, and rounds each."""

    name: str
    type: Type
    over: str
    value: str
    rounding: Rounding | None = None


AnyOutput: TypeAlias = Output | ListOutput | EachOutput


class Constraint(Node, frozen=True):
    """Orders two inputs. Any other constraint is a Definition."""

    left: str
    op: Order
    right: str


class Definition(Node, frozen=True):
    """A name for an expression. A `binding` gives an applied rule one of its inputs.

    A `constraint` refuses the call unless it is true. Only definitions come before it.
    A `guard` refuses it likewise, but may stand anywhere, also in a walk.
    """

    keyword: typing.Literal["derive", "define", "result", "binding", "constraint", "guard"]
    name: str
    type: Type
    expression: Expression
    claim: Range | None = None  # a derive's range, or the callee's range for a binding
    refusal: str = ""  # the text with which a constraint or a guard refuses


class Spread(Node, frozen=True):
    """An element's share of `total`: floor(total × c / whole), less the shares before it.

    `c` adds up `weight` as far as this element, and `whole` is a Sum of `weight` from an earlier
    walk. By their extents, neither `weight` nor `total` is negative, and `total` has a scale of 1.
    If `whole` is 0 the shares are 0, and the walk starts by refusing any total but 0. So in a call
    that is answered, the shares add up to the total.
    """

    name: str
    type: Type
    total: str
    weight: str
    whole: str


class Count(Node, frozen=True):
    """The number of elements whose `column` is `counted`. A call that leaves `range` is refused."""

    name: str
    type: Type
    column: str
    range: Range
    counted: Constant


class Sum(Node, frozen=True):
    """The total of `column`. A call that leaves `range` is refused.

    A signed sum may leave it on the way, so a Count bounds the length of its list.
    """

    name: str
    type: Type
    column: str
    range: Range
    is_signed: bool = False  # the extent of its column goes below 0


class Extreme(Node, frozen=True):
    """The least or greatest `column` of the elements for which `where` is true, or else `empty`."""

    op: Function
    name: str
    type: Type
    column: str
    empty: Expression  # reads nothing of an element
    where: str = ""  # a bool; without one, every element counts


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
    """Takes, keeps or skips each element, as the arm for its value of `column` says."""

    name: str
    type: Type
    column: str
    arms: tuple[Arm, ...]
    empty: Expression
    exhausted: Expression  # may read ACCUMULATOR

    @property
    def accumulator(self) -> str:
        """Tells its ACCUMULATOR from that of any other fold."""
        return f"{self.name}#{ACCUMULATOR}"


Computation: TypeAlias = Definition | DefinitionSet
"""Binds names from the values above it."""

Tally: TypeAlias = Count | Sum
"""A total within a declared range."""

Reduction: TypeAlias = Tally | Extreme | Fold
"""Binds a name from all the elements of a list."""

Item: TypeAlias = Computation | Spread | Reduction


class Elements(Node, frozen=True):
    """A list that a caller passes. No two lists have a field of one name."""

    name: str
    fields: tuple[Input, ...]


class Walk(Node, frozen=True):
    """One pass over a list. For each element it runs `each`, and then feeds every reduction.

    An element keeps the values that earlier walks gave it. See also `Rule.may_end_early`.
    """

    over: str
    each: tuple[Computation | Spread, ...]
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


class Trend(Node, frozen=True):
    """A claim about any two answered calls that differ only in `input`, and both meet `when`.

    As the input rises, the rounded output never falls, or never rises. An enum or a bool is in
    the order of its values.
    """

    output: str
    input: str
    never: typing.Literal["falls", "rises"]
    when: str = ""  # a bool


class Example(Node, frozen=True):
    """One row of `examples` or of a scenario. It may leave inputs out."""

    inputs: dict[str, Constant]
    expected: dict[str, Constant | tuple[Constant, ...]]
    lists: dict[str, tuple[dict[str, Constant], ...]] = field(default_factory=dict)


class Scenario(Node, frozen=True):
    name: str
    calls: tuple[Example, ...]


class Rule(Node, frozen=True):
    name: str
    enums: tuple[Enum, ...] = ()
    inputs: tuple[Input, ...] = ()
    constraints: tuple[Constraint, ...] = ()
    lists: tuple[Elements, ...] = ()
    body: tuple[Computation | Walk, ...] = ()
    outputs: tuple[AnyOutput, ...] = ()
    trends: tuple[Trend, ...] = ()
    machine: Machine | None = None
    examples: tuple[Example, ...] = ()
    scenarios: tuple[Scenario, ...] = ()

    @property
    def fields(self) -> tuple[Input, ...]:
        """Of all the lists."""
        return tuple(given for elements in self.lists for given in elements.fields)

    def walks(self, over: str | None = None) -> list[Walk]:
        """All of them, or those over one list."""
        return [part for part in self.body if isinstance(part, Walk) and over in (None, part.over)]

    def may_end_early(self, walk: Walk) -> bool:
        """Whether it ends once all of its folds have stopped, as nothing else needs the rest."""
        return (
            {type(each) for each in walk.reductions} == {Fold}
            and len(self.walks(walk.over)) == 1
            and not any(isinstance(x, Definition) and x.keyword == "guard" for x in walk.each)
            and not any(isinstance(x, EachOutput) and x.over == walk.over for x in self.outputs)
        )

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

    def reductions(self, over: str | None = None) -> list[Reduction]:
        return [each for walk in self.walks(over) for each in walk.reductions]

    def tallies(self) -> list[Tally]:
        return [each for each in self.reductions() if isinstance(each, Tally)]

    def folds(self) -> list[Fold]:
        return [each for each in self.reductions() if isinstance(each, Fold)]

    def longest_list(self, over: str) -> int | None:
        """The most elements that a call may have in a list."""
        caps = [int(each.range.high) for each in self.reductions(over) if isinstance(each, Count)]
        return min(caps, default=None)

    def conditions(self) -> list[Definition]:
        """The constraints that are not in `constraints`."""
        return [x for x in self.body if isinstance(x, Definition) and x.keyword == "constraint"]

    def guards(self) -> list[Definition]:
        return [x for x in self.items() if isinstance(x, Definition) and x.keyword == "guard"]

    def sets(self) -> list[DefinitionSet]:
        return [item for item in self.items() if isinstance(item, DefinitionSet)]

    def types(self) -> dict[str, Type]:
        """The type of every value."""
        types = {given.name: given.type for given in (*self.inputs, *self.fields)}
        return types | {v.name: v.type for item in self.items() for v in values_bound(item)}

    def enum_of(self, type_: Type) -> Enum:
        return next(enum for enum in self.enums if enum.name == type_.enum)


def values_bound(item: Item) -> Sequence[Column | Definition | Spread | Reduction]:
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
