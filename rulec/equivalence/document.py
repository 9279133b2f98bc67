"""Reads the rule from its certificate, less the evidence. See internals/certificate.md."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, TypeAlias

import msgspec
from msgspec import Raw, Struct, field

Expression: TypeAlias = list[Any]
INTERNAL_ROWS = 1_000_000
REDUCTIONS = ("count", "sum", "min", "max", "fold")


class Type(Struct, frozen=True):
    kind: str
    step: str = "1"
    width: int = 0
    enum: str = ""
    optional: bool = False


class Column(Struct):
    name: str
    type: Type


class Input(Column):
    range: tuple[str, str] | None = None


class Elements(Struct):
    name: str
    fields: list[Input]


class Row(Struct, gc=False):
    """A long table repeats its cells, so they are left as JSON, and each is read once."""

    number: int
    label: str
    cells: list[Raw]
    outputs: list[Raw]


class Table(Struct):
    name: str
    policy: Literal["unique", "first"]
    inputs: list[str]
    rows: list[Row]


class Arm(Struct):
    verdict: str
    action: Literal["next", "stop", "stop_with", "take_unique", "take_first", "keep_max"]
    value: Expression | None
    key: Expression | None


class Step(Struct, dict=True, eq=False):
    """It has the keys of every kind of step. A set goes by the name of its first table."""

    kind: Literal[
        "derive", "define", "result", "binding", "constraint", "guard",
        "set", "count", "sum", "min", "max", "spread", "fold",
    ] = field(name="step")  # fmt: skip
    phase: Literal["before", "each", "walk", "after"] = "before"
    walk: int | None = field(name="pass", default=None)
    name: str = ""
    type: Type = Type("bool")
    expression: Expression = []
    outputs: list[Column] = []
    tables: list[Table] = []
    column: str = ""
    range: tuple[str, str] = ("0", "0")
    counted: Expression = []
    where: str | None = None
    total: str = ""
    weight: str = ""
    whole: str = ""
    arms: list[Arm] = []
    empty: Expression = []
    exhausted: Expression = []

    def __post_init__(self) -> None:
        self.name = f"@{self.tables[0].name}" if self.tables else self.name

    @property
    def carries(self) -> bool:
        """Whether it keeps a state from one element to the next."""
        return self.phase == "walk" or self.kind == "spread"

    @cached_property
    def rows(self) -> list[tuple[Table, Row]]:
        """In the order in which they are tried."""
        return [(table, row) for table in reversed(self.tables) for row in table.rows]

    @cached_property
    def parts(self) -> list[Expression]:
        """Its expressions, and its distinct cells, with all that is inside them."""
        cells = dict.fromkeys(bytes(it) for _, row in self.rows for it in row.cells + row.outputs)
        arms = [it for arm in self.arms for it in (arm.value, arm.key) if it]
        own = [self.expression, self.counted, self.empty, self.exhausted]
        return list(inside([*own, *arms, *map(msgspec.json.decode, cells)]))

    @cached_property
    def reads(self) -> list[str]:
        names = [part[1] for part in self.parts if part[0] == "name" and part[1] != "held"]
        names += (name for table in self.tables for name in table.inputs)
        own = self.column, self.where, self.total, self.weight, self.whole
        return list(dict.fromkeys([*names, *filter(None, own)]))


def inside(pending: list[Any]) -> Iterator[Expression]:
    """These expressions and cells, and all that is inside them."""
    while pending:
        if isinstance(part := pending.pop(), list) and part:
            if isinstance(part[0], str):
                yield part
            if part[0] not in ("starts_with", "remap"):  # these hold users' words, not operations
                pending += part
            elif part[0] == "remap":
                yield part[1]


class Output(Column):
    round: tuple[str, str] | None
    source: str = ""
    items: list[str] | None = None
    over: str = ""


class Certificate(Struct, dict=True):
    version: Literal[1]
    enums: dict[str, list[str]]
    inputs: list[Input]
    elements: Elements | list[Elements] | None
    passes: list[str]
    constraints: list[tuple[str, str, str]]
    steps: list[Step]
    outputs: list[Output]

    @cached_property
    def lists(self) -> dict[str, list[Input]]:
        every = [self.elements] if isinstance(self.elements, Elements) else self.elements or []
        return {each.name: each.fields for each in every}

    @cached_property
    def step_of(self) -> dict[str, Step]:
        """By each name that it binds, and by its own."""
        columns = {column.name: step for step in self.steps for column in step.outputs}
        return {step.name: step for step in self.steps} | columns

    @cached_property
    def position(self) -> dict[Step, int]:
        return {step: at for at, step in enumerate(self.steps)}

    @cached_property
    def types(self) -> dict[str, Type]:
        fields = (each for fields in self.lists.values() for each in fields)
        columns = (column for step in self.steps for column in step.outputs)
        named: list[Column | Step] = [*self.inputs, *fields, *columns, *self.steps]
        return {each.name: each.type for each in named}

    @cached_property
    def owners(self) -> dict[str, str]:
        """For each value of a list's elements, that list."""
        each = {name: step for name, step in self.step_of.items() if step.phase == "each"}
        owners = {name: self.passes[step.walk or 0] for name, step in each.items()}
        return owners | {it.name: over for over, fields in self.lists.items() for it in fields}

    @cached_property
    def agenda(self) -> list[Step | int]:
        """In order, the steps that run once and the index of each pass."""
        return list(dict.fromkeys(step if step.walk is None else step.walk for step in self.steps))

    def strings(self) -> Iterator[str]:
        """Enum values are among them, which does no harm."""
        for part in (part for step in self.steps for part in step.parts):
            yield from [part[1]] if part[0] == "text" else ()
            yield from part[1] if part[0] == "starts_with" else ()

    def in_pass(self, walk: int) -> list[Step]:
        return [step for step in self.steps if step.walk == walk]

    def longest(self, over: str) -> int | None:
        """The most elements that the list may have."""
        counts = (it for it in self.steps if it.kind == "count")
        ends = (Fraction(it.range[1]) for it in counts if self.passes[it.walk or 0] == over)
        return min(map(int, ends), default=None)

    def may_end_early(self, walk: int) -> bool:
        steps = self.in_pass(walk)
        return (
            {step.kind for step in steps if step.phase == "walk"} == {"fold"}
            and self.passes.count(self.passes[walk]) == 1
            and all(step.kind != "guard" for step in steps)
            and all(output.over != self.passes[walk] for output in self.outputs)
        )


def read_certificate(content: bytes) -> Certificate:
    return msgspec.json.decode(content, type=Certificate)
