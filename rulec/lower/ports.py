"""The values at the boundary of a lowered program: its inputs, its list and its outputs."""

from msgspec import Struct

from rulec.core.rule import Rounding
from rulec.core.types import Type
from rulec.lower.operations import Expr, ValueType, Variable


class Port(Struct, frozen=True, eq=False):
    """A value at the boundary. A number is its wire integer, a date its days since 1970-01-01."""

    name: str  # the key in JSON
    alias: str
    declared: Type
    type: ValueType

    @property
    def is_date(self) -> bool:
        return self.declared.kind == "date"


class Parameter(Port, frozen=True, eq=False):
    """An input or an element's field. `refusal` is the one text for all that can be wrong."""

    variable: Variable
    refusal: str
    low: int  # both ends are included; they mean nothing unless the type is int
    high: int


class Result(Port, frozen=True, eq=False):
    value: Expr
    rounding: Rounding | None = None  # as declared; `value` is already rounded


class ListParameter(Struct, frozen=True):
    name: str
    alias: str
    fields: tuple[Parameter, ...]
    not_a_list: str
    longest: int | None
    too_long: str
