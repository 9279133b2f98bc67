"""A DMN model, as the steps that compute each decision."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from rulec.documents.errors import Refused
from rulec.exchange.dmn.cells import Test
from rulec.exchange.dmn.expressions import Expression, Key, Kind, keys_in

ONE_RULE_DECIDES = ("UNIQUE", "FIRST", "ANY", "PRIORITY")
LISTS = ("COLLECT", "RULE ORDER", "OUTPUT ORDER")
AGGREGATORS = ("SUM", "MIN", "MAX", "COUNT")


class Declared(NamedTuple):
    """What a type says of a value."""

    kind: Kind = ""
    is_whole: bool = False
    has_time_of_day: bool = False
    allowed: tuple[Test, ...] = ()


class Formula(NamedTuple):
    key: Key
    expression: Expression


class Column(NamedTuple):
    expression: Expression | None  # None if its cells are conditions of their own
    label: str


class Output(NamedTuple):
    key: Key
    label: str
    ranking: Test | None  # its listed values
    default: Expression | None


class Entry(NamedTuple):
    """What DMN calls a rule."""

    number: int
    conditions: Sequence[Expression | None]  # None is `-`
    answers: Sequence[Expression]
    note: str


class Table(NamedTuple):
    name: str
    policy: str  # a hit policy, or the aggregator of COLLECT
    inputs: Sequence[Column]
    outputs: Sequence[Output]
    entries: Sequence[Entry]
    is_for_kie: bool

    @property
    def has_default(self) -> bool:
        return any(output.default for output in self.outputs)


Step: TypeAlias = Formula | Table


@dataclass
class Decision:
    name: str
    steps: list[Step] = field(default_factory=list)
    results: list[Key] = field(default_factory=list)  # one, or the fields of a structure
    types: list[tuple[Expression, Declared]] = field(default_factory=list)

    def reads(self) -> list[Key]:
        read: list[Expression | None] = []
        for step in self.steps:
            if isinstance(step, Formula):
                read.append(step.expression)
                continue
            read += (column.expression for column in step.inputs)
            read += (each for e in step.entries for each in (*e.conditions, *e.answers))
            read += (output.default for output in step.outputs)
        return list(dict.fromkeys(keys_in(*filter(None, read))))


class LeftOut(Exception):
    """One decision cannot be imported."""

    def __init__(self, decision: str, reason: str) -> None:
        self.decision, self.reason = decision, reason


@contextmanager
def about(location: str) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        raise Refused(f"{location}: {refusal}") from None


@contextmanager
def within(decision: str) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        raise LeftOut(decision, str(refusal)) from None
    except RecursionError:
        raise LeftOut(decision, "it is nested too deeply") from None
