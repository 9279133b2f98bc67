"""Tables, their cells, and the definition sets that they form.

Every literal is in the unit of its column.
"""

from fractions import Fraction
from typing import Literal, TypeAlias

from rulec.core.expressions import Constant, Number, Order, Ref
from rulec.core.names import FALLBACK_ROW, INTERNAL_ROWS, written_name
from rulec.core.types import Node, Type


class Anything(Node, frozen=True):
    pass


class Members(Node, frozen=True):
    """`none` is the member Absent."""

    members: tuple[Constant, ...]
    negated: bool = False


class Bound(Node, frozen=True):
    op: Order
    value: Fraction


class Bounds(Node, frozen=True):
    bounds: tuple[Bound, ...]


class Prefixes(Node, frozen=True):
    prefixes: tuple[str, ...]


Cell: TypeAlias = Anything | Members | Bounds | Prefixes


OutputCell: TypeAlias = Constant | Ref


def numbers_in(cell: Cell) -> list[Fraction]:
    match cell:
        case Bounds(bounds):
            return [bound.value for bound in bounds]
        case Members(members):
            return [member.value for member in members if isinstance(member, Number)]
        case Anything() | Prefixes():
            return []


class Row(Node, frozen=True):
    number: int  # from 1, as written; `except` can leave holes. See `names` for internal rows
    cells: tuple[Cell, ...]  # one for each of its table's `inputs`
    outputs: tuple[OutputCell, ...]  # one for each of its set's `outputs`


class Override(Node, frozen=True):
    table: str
    row: int | None = None  # None: every row


class Table(Node, frozen=True):
    name: str
    inputs: tuple[str, ...]  # a name may head two columns; both cells must then accept it
    rows: tuple[Row, ...]
    policy: Literal["unique", "first"] = "unique"
    overrides: tuple[Override, ...] = ()


class Column(Node, frozen=True):
    name: str
    type: Type


class RowId(Node, frozen=True, order=True):
    table: str
    row: int

    @property
    def is_internal(self) -> bool:
        """If so, it is in no trace, and need not be able to fire."""
        return self.row >= INTERNAL_ROWS

    @property
    def written(self) -> "RowId":
        """The written row that this one is or repeats. Its number is 0 if there is none."""
        return RowId(written_name(self.table), self.row % INTERNAL_ROWS * (self.row < FALLBACK_ROW))


class Verdicts(Node, frozen=True):
    """What the proofs found of rows that later stages need, without evidence or positions."""

    undecided_pairs: tuple[tuple[RowId, RowId], ...] = ()  # W114, the row tried first in front
    dead_rows: tuple[RowId, ...] = ()  # proved never to fire


class DefinitionSet(Node, frozen=True):
    """The tables that define the same names, in written order."""

    tables: tuple[Table, ...]
    outputs: tuple[Column, ...]

    @property
    def name(self) -> str:
        return self.tables[0].name

    @property
    def inputs(self) -> tuple[str, ...]:
        """Every column that some member tests, each once."""
        return tuple(dict.fromkeys(name for table in self.tables for name in table.inputs))

    def column(self, at: int) -> list[OutputCell]:
        """What each row writes to an output column, in the order in which rows are tried."""
        return [row.outputs[at] for _, row in self.tried()]

    def tried(self) -> list[tuple[Table, Row]]:
        """All rows in the order of evaluation: last member first, each from the top."""
        return [(table, row) for table in reversed(self.tables) for row in table.rows]

    def row_ids(self) -> list[RowId]:
        """In the order of `tried`."""
        return [RowId(table.name, row.number) for table, row in self.tried()]
