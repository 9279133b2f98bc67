"""All that a rule's text says besides its meaning: aliases, labels, citations and written cells.

It is keyed by the names of the core. It holds no position, so the build stores it with the core,
and an edit to a comment leaves both as they were.
"""

from fractions import Fraction
from typing import Literal, TypeAlias

from msgspec import Struct

from rulec.core.expressions import Order
from rulec.core.names import written_name
from rulec.core.rule import Action, Enum, Range, Rule
from rulec.core.tables import DefinitionSet, RowId
from rulec.core.types import Node, Type
from rulec.core.units import Unit
from rulec.origin.formulas import Formula

Policy: TypeAlias = Literal["unique", "first", "sum", "min", "max", "collect", "graduated"]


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
    label: str = ""  # its display name, if it has one


class WrittenEnum(Node, frozen=True):
    name: str
    alias: str
    values: tuple[EnumValue, ...]
    is_ordered: bool = False
    shared: tuple[str, str] | None = None  # the name of the file that shares it, and its name there

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(value.name for value in self.values)

    @property
    def core(self) -> Enum:
        return Enum(self.name, self.names)


class SharedFile(Node, frozen=True):
    """A file that starts with `enums`. It is the same in every rule that reaches it."""

    name: str
    alias: str
    version: str
    description: str
    enums: tuple[WrittenEnum, ...]  # all that it declares
    groups: tuple["Group", ...]
    units: dict[str, "DeclaredUnit"]


class Group(Node, frozen=True):
    name: str
    enum: str
    members: tuple[str, ...]


class Application(Node, frozen=True):
    """An `apply`. The names that it brought in start with its own and a colon."""

    name: str
    path: str
    is_latest: bool = False  # it follows the file, and has no pin
    lists: tuple[tuple[str, str], ...] = ()  # each list of the applied rule, and ours for it


class WrittenRow(Node, frozen=True):
    """The cells are as written, but with variant symbols, digits and spacing normalised."""

    cells: tuple[str, ...]
    outputs: tuple[str, ...]
    label: str = ""
    citation: Citation | None = None

    @property
    def text(self) -> str:
        return f"{self.label} | {' | '.join((*self.cells, *self.outputs))} |".lstrip()


class WrittenTable(Struct, frozen=True, omit_defaults=True):
    """A table, or a clause, which the core has as a table of one row."""

    alias: str
    rows: dict[int, WrittenRow]  # by number
    is_clause: bool = False
    applied_by: str = ""  # the `apply` that brought it in
    citation: Citation | None = None
    # For each output column, a tax flag that its heading states and its type lacks.
    heading_flags: tuple[str, ...] = ()
    policy: Policy = "unique"
    graduated: str = ""  # the column that its bands slice
    as_read: DefinitionSet | None = None
    """Set if the core has only its expansion: this table alone, column for column as written.

    An output cell that holds a formula is a Ref to its text, and an input cell keeps only its
    literal tests. The columns of a graduated table have the type of a price.
    """
    formulas: dict[str, tuple[Formula, ...]] = {}  # in its cells, by the cell's text
    limits: dict[str, tuple[Order, ...]] = {}  # how an input cell compares with each of those


_UNWRITTEN = WrittenTable("", {})


class WrittenDefinition(Node, frozen=True):
    """A `define`, `derive` or `result`. One that divides by a value may not be in the core."""

    keyword: Literal["derive", "define", "result"]
    type: Type
    formula: Formula
    claim: Range | None = None  # of a `derive`; the range of a `define` is a WrittenGuard


class WrittenReduction(Struct, frozen=True, omit_defaults=True):
    """A `count`, `sum`, `min`, `max` or `fold`. The core may have it under an internal name."""

    keyword: Literal["count", "sum", "min", "max", "fold"]
    type: Type
    over: str
    column: str  # what it adds up, compares or folds; nothing for a count
    where: Formula | None = None  # a name, or its comparison with a value
    empty: Formula | None = None  # of `min` and `max`
    range: Range | None = None  # of a count or a sum
    # In a fold, by case: an arm's value and key. Also by "empty" and "exhausted", their answers.
    arms: dict[str, tuple[Formula, ...]] = {}
    actions: dict[str, Action] = {}  # in a fold, by case

    @property
    def formulas(self) -> list[Formula]:
        in_arms = (formula for arm in self.arms.values() for formula in arm)
        return [*filter(None, (self.where, self.empty)), *in_arms]


class Collected(Node, frozen=True):
    """The internal values that stand for the list of a `collect` table."""

    items: tuple[str, ...]  # each is absent unless its row fires
    size: str


class WrittenGuard(Node, frozen=True):
    """A `range` that the core has as a `guard`, or as a `constraint` if it is an input's."""

    value: str
    condition: Formula  # comparisons of that value with figures, joined by `and`
    # For an ordered value: the internal one that the guard tests. The core clamps that to the range
    # to give `value` its extent, which changes nothing in a call that passes.
    unguarded: str = ""


class Obligation(Node, frozen=True):
    """Why the core has an internal `derive`: it is 1 for a call that meets this error, else 0.

    The subject of E140 is an output's range, as a condition, and that of E210 is a `claim`. That of
    E117 is the condition that a `spread` needs. Any other is the constraint, date, derived value,
    divisor, radicand or graduated column.
    """

    code: Literal["E043", "E108", "E112", "E117", "E132", "E139", "E140", "E210", "E211"]
    subject: Formula

    @property
    def is_claim(self) -> bool:
        """If so, it speaks only of answered calls, and nothing else rests on it."""
        return self.code in ("E140", "E210")


class Allowance(Node, frozen=True):
    """An `allow` line."""

    code: str
    reason: str
    table: str = ""  # none at the top level


class DeclaredUnit(Node, frozen=True):
    base: str
    size: Fraction


class Origin(Struct, frozen=True, omit_defaults=True):
    alias: str
    version: str = ""
    description: str = ""
    aliases: dict[str, str] = {}  # of every input, field, value and output
    list_aliases: dict[str, str] = {}
    enums: dict[str, WrittenEnum] = {}
    shared: dict[str, SharedFile] = {}  # by name: those that some enum comes from
    groups: list[Group] = []
    tables: dict[str, WrittenTable] = {}
    applications: list[Application] = []  # nested ones too, as `a:b`
    applied_by: dict[str, str] = {}  # for a definition, the `apply` that brought it in
    citations: dict[str, Citation] = {}  # of definitions
    once_cells: list[str] = []  # one for each of the machine's `once` claims
    where_cells: dict[str, str] = {}  # by the input whose `from` has the `where`
    sources: tuple[Source, ...] = ()
    shapes: tuple[Shape, ...] = ()
    units: dict[str, DeclaredUnit] = {}
    constraints: list[Formula] = []  # first the rule's `constraints`, then its `conditions()`
    definitions: dict[str, WrittenDefinition] = {}  # not an `apply`'s bindings and outputs
    reductions: dict[str, WrittenReduction] = {}
    guards: dict[str, WrittenGuard] = {}  # by the name of the Definition that refuses
    trends: list[Formula | None] = []  # the `when` of each of the rule's
    items: list[tuple[Literal["value", "table"], str]] = []  # as written
    # For an exact quotient, the internal values whose ratio it is. If it is an output, the core
    # also has its name, for the rounded value.
    quotients: dict[str, tuple[str, str]] = {}
    collected: dict[str, Collected] = {}
    obligations: dict[str, Obligation] = {}
    allowances: list[Allowance] = []

    @property
    def declared_units(self) -> dict[str, Unit]:
        """As `find_unit` takes them."""
        return {name: Unit(name, "quantity", u.base, u.size) for name, u in self.units.items()}

    def table(self, name: str) -> WrittenTable:
        """The written table that a table of the core is, or is a part of.

        One that only passes on an absent value belongs to none, and gets an empty one.
        """
        return self.tables.get(written_name(name), _UNWRITTEN)

    def row(self, table: str, number: int) -> WrittenRow:
        """Not for an internal row."""
        return self.table(table).rows[number]

    def label(self, row: RowId) -> str:
        return self.row(row.table, row.row).label


class WrittenRule(Rule, frozen=True, kw_only=True):
    """A core rule that carries its origin. Code that takes a plain Rule cannot read that."""

    origin: Origin
