"""The values at the boundary of a lowered program: its inputs, its lists and its outputs."""

from msgspec import Struct

from rulec.core.rule import Rounding
from rulec.core.types import Type, as_text
from rulec.lower.operations import Expr, ValueType, Variable


class Port(Struct, frozen=True, eq=False):
    """A value at the boundary.

    A number is its wire integer, a date its days since 1970-01-01, and a time its minutes since
    midnight. `digits` are a string here, and a number everywhere inside the program.
    """

    name: str  # the key in JSON
    alias: str
    declared: Type
    type: ValueType  # of an item, if it is a list

    @property
    def kind(self) -> str:
        """That of its type, unless it is one of those that JSON holds as text in a fixed form."""
        declared = self.declared.kind
        return declared if declared in ("date", "time", "digits") else self.type.kind

    @property
    def is_list(self) -> bool:
        return self.declared.is_list


class Parameter(Port, frozen=True, eq=False):
    """An input or an element's field. `refusal` is the one text for all that can be wrong."""

    variable: Variable
    refusal: str
    low: int  # both ends are included; they mean nothing unless the declared type is ordered
    high: int

    @property
    def ends_as_text(self) -> tuple[str, str]:
        return as_text(self.low, self.declared), as_text(self.high, self.declared)


class Result(Port, frozen=True, eq=False):
    values: tuple[Expr, ...]
    """One value, or the optionals of which a list holds those that are present, or a `column`."""
    rounding: Rounding | None = None  # as declared; the values are already rounded

    @property
    def value(self) -> Expr:
        assert not self.is_list
        return self.values[0]

    @property
    def column(self) -> Expr | None:
        """If it has an item for each element: the variable that holds them."""
        return self.values[0] if self.values and self.values[0].type.is_list else None


class ListParameter(Struct, frozen=True, eq=False):
    name: str
    alias: str
    fields: tuple[Parameter, ...]
    not_a_list: str
    longest: int | None
    too_long: str
