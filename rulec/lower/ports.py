"""The values at the boundary of a lowered program: its inputs, its list and its outputs."""

from dataclasses import dataclass

from rulec.core.rule import Rounding
from rulec.core.types import Type
from rulec.lower.operations import Expr, ValueType, Variable


@dataclass(frozen=True, eq=False)
class Port:
    """A value at the boundary. A number is its wire integer, a date its days since 1970-01-01."""

    name: str  # the key in JSON
    alias: str
    declared: Type
    type: ValueType

    @property
    def is_date(self) -> bool:
        return self.declared.kind == "date"


@dataclass(frozen=True, eq=False)
class Parameter(Port):
    """An input or an element's field. `refusal` is the one text for all that can be wrong."""

    variable: Variable
    refusal: str
    low: int  # both ends are included; they mean nothing unless the type is int
    high: int


@dataclass(frozen=True, eq=False)
class Result(Port):
    value: Expr
    rounding: Rounding | None = None  # as declared; `value` is already rounded


@dataclass(frozen=True)
class ListParameter:
    name: str
    alias: str
    fields: tuple[Parameter, ...]
    not_a_list: str
    longest: int | None
    too_long: str
