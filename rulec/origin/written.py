"""All that a rule's text says besides its meaning: aliases, labels, citations and written cells.

It is keyed by the names of the core. It holds no position, so the build stores it with the core,
and an edit to a comment leaves both as they were.
"""

from typing import Literal

from msgspec import Struct

from rulec.core.rule import Enum, Rule
from rulec.core.tables import RowId
from rulec.core.types import Node


class Source(Node, frozen=True):
    name: str
    kind: Literal["file", "egov", "ecfr"]
    locator: str  # a path, or a law's id
    asof: str = ""
    url: str = ""


class Citation(Node, frozen=True):
    source: str
    fragments: tuple[str, ...] = ()


class Shape(Node, frozen=True):
    """A message type from which some input is read."""

    name: str
    alias: str
    kind: Literal["jsonschema", "proto"]
    path: str
    message: str


class EnumValue(Node, frozen=True):
    name: str
    alias: str


class WrittenEnum(Node, frozen=True):
    name: str
    alias: str
    values: tuple[EnumValue, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(value.name for value in self.values)

    @property
    def core(self) -> Enum:
        return Enum(self.name, self.names)


class Group(Node, frozen=True):
    name: str
    enum: str
    members: tuple[str, ...]


class Application(Node, frozen=True):
    """An `apply`. The names that it brought in start with its own and a colon."""

    name: str
    path: str


class WrittenRow(Node, frozen=True):
    """The cells are as written, but with variant symbols, digits and spacing normalised."""

    cells: tuple[str, ...]
    outputs: tuple[str, ...]
    label: str = ""
    citation: Citation | None = None

    @property
    def text(self) -> str:
        return f"{self.label} | {' | '.join((*self.cells, *self.outputs))} |".lstrip()


class WrittenTable(Node, frozen=True):
    """A table, or a clause, which the core has as a table of one row."""

    alias: str
    rows: dict[int, WrittenRow]  # by number
    is_clause: bool = False
    applied_by: str = ""  # the `apply` that brought it in
    citation: Citation | None = None
    # For each output column, a tax flag that its heading states and its type lacks.
    heading_flags: tuple[str, ...] = ()


class Origin(Struct, frozen=True, omit_defaults=True):
    alias: str
    version: str = ""
    description: str = ""
    aliases: dict[str, str] = {}  # of every input, field, value and output
    list_alias: str = ""
    enums: dict[str, WrittenEnum] = {}
    groups: list[Group] = []
    tables: dict[str, WrittenTable] = {}
    applications: list[Application] = []
    applied_by: dict[str, str] = {}  # for a definition, the `apply` that brought it in
    citations: dict[str, Citation] = {}  # of definitions
    once_cells: list[str] = []  # one for each of the machine's `once` claims
    where_cells: dict[str, str] = {}  # by the input whose `from` has the `where`
    sources: tuple[Source, ...] = ()
    shapes: tuple[Shape, ...] = ()

    def row(self, table: str, number: int) -> WrittenRow:
        return self.tables[table].rows[number]

    def label(self, row: RowId) -> str:
        return self.row(row.table, row.row).label


class WrittenRule(Rule, frozen=True, kw_only=True):
    """A core rule that carries its origin. Code that takes a plain Rule cannot read that."""

    origin: Origin
