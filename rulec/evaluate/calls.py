"""What goes into the evaluator and what comes out."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from msgspec import Struct

from rulec.core.tables import RowId
from rulec.core.types import Answer, Value


class Call(NamedTuple):
    inputs: dict[str, Value]
    lists: Mapping[str, tuple[dict[str, Value], ...]] = {}  # one that is missing is empty


class Refusal(Exception):
    """The rule gives this call no answer."""

    def __init__(self, kind: Literal["input", "contradiction"], what: str) -> None:
        super().__init__(what)
        self.kind = kind
        self.what = what


class NoRow(Exception):
    """The call fell into a gap, which a proved rule does not have."""

    def __init__(self, table: str) -> None:
        super().__init__(table)
        self.table = table


class MissingInput(Exception):
    """The call needs a value that an example left out."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name


class Values(dict[str, Value]):
    def __missing__(self, name: str) -> Value:
        raise MissingInput(name)


class Folded(NamedTuple):
    """How a fold came by its answer. Elements count from 1."""

    seen: int  # the elements that it read before it stopped
    chosen: int  # the element that answered, or was taken or kept; 0 if there is none
    held: Value
    is_answered: bool  # by `stop with`


class Outcome(Struct):
    values: Values  # by name, before any output's rounding
    element_values: dict[str, list[Values]] = {}  # by list: `values` as each element last saw them
    outputs: dict[str, Answer] = {}
    trace: list[RowId] = []  # in the core's terms, so with internal rows
    failures: list[Refusal | NoRow | MissingInput] = []
    folds: dict[str, Folded] = {}

    @property
    def rows(self) -> tuple[RowId, ...]:
        return tuple(self.trace)

    @property
    def written_rows(self) -> list[RowId]:
        """The trace as the author and callers know it."""
        return [row.written for row in self.trace if not row.is_internal]
