"""The data that a comparison over every call gives. docs/json.md has its JSON form."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rulec.core.intervals import Interval
from rulec.core.tables import Cell, RowId
from rulec.core.types import Answer, Type
from rulec.diff.edits import Edit
from rulec.diff.product import Side
from rulec.evaluate import Call, Outcome
from rulec.report.finding import Prose
from rulec.versions.version import Version


class Example(NamedTuple):
    """A call that both versions admit, and what the evaluator made of it."""

    product: Call
    calls: dict[Side, Call]  # in each version's own form
    outcomes: dict[Side, Outcome]
    changed: dict[str, str]  # by output: `up`, `down`, or `other` for what has no order

    def fired(self, side: Side) -> list[RowId]:
        """The written rows."""
        return self.outcomes[side].written_rows

    @property
    def differs(self) -> bool:
        old, new = (bool(outcome.failures) for outcome in self.outcomes.values())
        return old != new or bool(self.changed)


class Test(NamedTuple):
    name: str
    type: Type
    text: str
    cells: tuple[Cell, ...]  # one of them accepts it; none for strings that no cell describes
    side: Side | None = None  # for a value that the versions compute differently


@dataclass
class Scope:
    """The calls that pass every test and fire these rows. It may hold others only if `unless`."""

    tests: list[Test] = field(default_factory=list)
    rows: dict[Side, list[RowId]] = field(default_factory=lambda: {"old": [], "new": []})
    unless: list[Prose] = field(default_factory=list)
    of_element: bool = False  # it speaks of some element of the list


@dataclass
class Shift:
    """How one output changes in one scope. Numbers are in the new version's unit."""

    name: str
    type: Type
    direction: str  # `up` or `down` if proved to go no other way; else `mixed`; `other`: no order
    values: tuple[Answer, Answer] | None = None  # old and new, if each is the same throughout
    limits: Interval | None = None  # proved to hold new less old, wherever that is not zero
    is_exact: bool = False  # some call reaches each of the limits
    seen: frozenset[str] = frozenset()  # the directions that its examples show
    moves: tuple[tuple[Answer, Answer], ...] = ()  # proved: it changes from and to nothing else

    @property
    def shown(self) -> bool:
        """If not, no example shows it to change, but that was not ruled out."""
        return bool(self.seen)


@dataclass
class Change:
    scope: Scope
    shifts: list[Shift]
    examples: list[Example]
    everywhere: bool  # proved: every call in the scope changes
    is_summary: bool = False  # it stands for regions that the budget was too small to list


class Effect(NamedTuple):
    """What happens to the calls that *reach* an edit.

    Those are the calls on which a value that it defines differs, and for a row, that row fires.
    """

    edit: Edit
    shifts: list[Shift]  # the outputs that depend on it and may change
    example: Example | None = None
    is_idle: bool = False  # proved: none of those outputs changes
    over_budget: bool = False  # that is why it has no example, and is not idle
    is_shared: bool = False  # the example reaches another table's or formula's edit too
    is_apart: bool = False  # the shifts leave out calls that reach another table's edited row


class Undecided(NamedTuple):
    scope: Scope
    why: Prose
    over_budget: bool = False


class DomainChange(NamedTuple):
    kind: str  # range, constraint, or that of a difference in the interface
    name: str
    what: Prose
    accepted_by: Side | None = None
    call: Call | None = None  # in that version's form; the other refuses it


@dataclass
class MachineChange:
    declared: list[Prose]  # changes to where a run starts or ends, and to what it carries
    run: list[Example]  # from `initial`; the versions first differ on its last call


@dataclass
class Diff:
    old: Version
    new: Version
    effects: list[Effect] = field(default_factory=list)
    domain: list[DomainChange] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    unknown: list[Undecided] = field(default_factory=list)
    machine: MachineChange | None = None

    @property
    def over_budget(self) -> bool:
        return any(entry.over_budget for entry in self.unknown)

    @property
    def total(self) -> bool:
        """Whether it is proved that no answer changes outside `changes`."""
        return not self.unknown

    @property
    def same(self) -> bool:
        redeclared = self.machine and self.machine.declared
        return self.total and not (self.domain or self.changes or redeclared)

    def version(self, side: Side) -> Version:
        return self.old if side == "old" else self.new
