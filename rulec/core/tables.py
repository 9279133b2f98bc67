"""Tables, clauses, and the definition sets that they form.

Every `text` is the cell as written, with variant symbols, digits and spacing normalised.
Literals are already converted to the column's unit.
"""

from fractions import Fraction
from typing import Literal, TypeAlias

from rulec.core.expressions import Constant, Order, Ref
from rulec.core.types import Node, Type


class Anything(Node, frozen=True):
    text: str = "-"


class Members(Node, frozen=True):
    """Groups are expanded, and `none` is the member Absent."""

    text: str
    members: tuple[Constant, ...]
    negated: bool = False


class Bound(Node, frozen=True):
    op: Order
    value: Fraction


class Bounds(Node, frozen=True):
    text: str
    bounds: tuple[Bound, ...]


class Prefixes(Node, frozen=True):
    text: str
    prefixes: tuple[str, ...]


Cell: TypeAlias = Anything | Members | Bounds | Prefixes


class Written(Node, frozen=True):
    """An output cell."""

    text: str
    value: Constant | Ref


class Citation(Node, frozen=True):
    source: str
    fragments: tuple[str, ...] = ()


class Row(Node, frozen=True):
    number: int  # from 1, as written; `except` can leave holes
    cells: tuple[Cell, ...]  # one for each of its table's `inputs`
    outputs: tuple[Written, ...]  # one for each of its set's `outputs`
    label: str = ""
    citation: Citation | None = None


class Override(Node, frozen=True):
    table: str
    row: int | None = None  # None: every row


class Table(Node, frozen=True):
    """A table, or a clause, which is a table of one row."""

    name: str
    alias: str
    inputs: tuple[str, ...]  # a name may head two columns; both cells must then accept it
    rows: tuple[Row, ...]
    policy: Literal["unique", "first"] = "unique"
    overrides: tuple[Override, ...] = ()
    is_clause: bool = False
    applied_by: str = ""  # the `apply` that brought it in
    citation: Citation | None = None
    # For each output column, a tax flag that its heading states and its type lacks. Or empty.
    heading_flags: tuple[str, ...] = ()


class Column(Node, frozen=True):
    name: str
    alias: str
    type: Type


class RowId(Node, frozen=True, order=True):
    table: str
    row: int


class DefinitionSet(Node, frozen=True):
    """The tables and clauses that define the same names, in source order."""

    tables: tuple[Table, ...]
    outputs: tuple[Column, ...]

    @property
    def name(self) -> str:
        return self.tables[0].name

    @property
    def inputs(self) -> tuple[str, ...]:
        """Every column that some member tests, each once."""
        return tuple(dict.fromkeys(name for table in self.tables for name in table.inputs))

    def tried(self) -> list[tuple[Table, Row]]:
        """All rows in the order of evaluation: last member first, each from the top."""
        return [(table, row) for table in reversed(self.tables) for row in table.rows]
