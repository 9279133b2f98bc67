"""What is known so far about one file: its names, and the model built from what was understood.

A declaration with a fault still takes its name, so that its uses are not reported as unknown.
What can still be checked about them is checked; otherwise they raise Abandoned.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias, TypeVar

from rulec.core.dataflow import names_bound
from rulec.core.rule import Constraint, Item, Output
from rulec.core.types import Type
from rulec.front.desugar.prefectures import spellings_of
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Abandoned, Fault, Findings
from rulec.front.syntax.lexer import Token
from rulec.front.syntax.suggestions import nearest
from rulec.front.types.literals import Limits
from rulec.origin.spans import Spans
from rulec.origin.written import Application, Group, Origin, WrittenEnum
from rulec.report.finding import Prose, Span, say

T = TypeVar("T")

ValueKind: TypeAlias = Literal[
    "input", "field", "derive", "define", "count", "sum", "column", "fold"
]


@dataclass
class Value:
    kind: ValueKind
    type: Type | None = None  # as declared; None if that was not understood
    limits: Limits | None = None  # the written range
    siblings: int = 0  # for a column: how many other output columns its table has


class DeclaredOutput(NamedTuple):
    model: Output
    type: Type  # without the step that a rate takes from its grid, which cells are not held to


class TableNames(NamedTuple):
    """What an `overrides` line needs to know about a table."""

    outputs: tuple[str, ...]
    labels: dict[str, int]


class Scope:
    def __init__(self, file: tree.File) -> None:
        self.file = file
        self.findings = Findings()
        self.example_findings = Findings()
        self.spans = Spans()
        self.origin = Origin(
            file.name.alias,
            file.version,
            " ".join(file.descriptions),
            list_alias=file.elements[0].name.alias if file.elements else "",
        )
        self.enums = self.origin.enums
        self.spellings: dict[str, dict[str, str]] = {}  # by enum: written word → declared name
        self.groups: dict[str, Group | None] = {}
        self.values: dict[str, Value] = {}
        self.outputs: dict[str, DeclaredOutput | None] = {}
        self.tables: dict[str, TableNames] = {}
        self.constraints: list[Constraint] = []
        self.assertions: list[Constraint] = []
        self.applications: list[Application] = []
        self.steps: dict[str, Item] = {}  # by the first name that each binds, in source order
        self.broken: set[str] = set()  # values that have no place in the model
        # For each name, how many of the tables and clauses that define it are still to come.
        self.members_to_come = Counter(c.name.text for table in file.tables for c in table.outputs)
        self.inlined_aliases: defaultdict[str, set[str]] = defaultdict(set)  # by namespace
        self.used_groups: set[str] = set()
        self.used_enum_values: set[tuple[str, str]] = set()

    def add_enum(self, enum: WrittenEnum, spellings: dict[str, str] | None = None) -> None:
        self.enums[enum.name] = enum
        self.spellings[enum.name] = spellings or spellings_of(enum)

    def declare(self, name: tree.Name, kind: ValueKind) -> Value:
        """Takes a name in the namespace of values."""
        if (earlier := self.values.get(name.text)) and earlier.kind == "fold":
            fault = Fault("E021", name.span, say("only the `fold` may define the first output"))
            raise fault.also(self.spans.values[name.text], say("the `fold` is here"))
        if earlier:
            raise duplicate(name.text, name.span, self.spans.values[name.text])
        self.values[name.text] = value = Value(kind)
        self.spans.values[name.text] = name.span
        self.origin.aliases.setdefault(name.text, name.alias)  # an output's comes first
        return value

    @contextmanager
    def defining(self, *names: str) -> Iterator[None]:
        """Reports a fault in the block, and then keeps these values out of the model."""
        with self.findings.caught():
            try:
                yield
            except (Fault, Abandoned):
                self.broken.update(names)
                raise

    def attempt(
        self, names: tuple[str, ...], part: Callable[..., T], *arguments: object
    ) -> T | None:
        """One part of the definition of these values, or None after a fault in it."""
        with self.defining(*names):
            return part(*arguments)
        return None

    def add_step(self, step: Item) -> None:
        """A definition set is added again with each member, which moves it to the last one."""
        name = names_bound(step)[0]
        self.steps.pop(name, None)
        self.steps[name] = step

    def is_readable(self, name: str) -> bool:
        value = self.values.get(name)
        return value is not None and not (value.kind == "column" and self.members_to_come[name])

    def read(self, word: Token | tree.Name) -> Type:
        """The type of a value that may be read at this point of the file."""
        if not self.is_readable(word.text):
            raise self.unknown_value(word)
        if (type_ := self.values[word.text].type) is None:
            raise Abandoned
        return type_

    def unknown_value(self, word: Token | tree.Name, code: str = "E012") -> Fault:
        name = word.text
        if name in self.values:
            note = say("A value can be read only below the last table or clause that defines it.")
            return Fault(code, word.span, say("`{name}` is not complete yet", name=name), note)
        label = say("no value named `{name}` is declared above", name=name)
        return Fault(code, word.span, label, *self._why_unknown(name))

    def _why_unknown(self, name: str) -> tuple[Prose, ...]:
        for declared in value_names(self.file):
            if declared.text == name:
                return (say("An item reads only the inputs and what the items above it compute."),)
            if declared.alias == name:
                return (alias_note(declared.text),)
        if any(name in spellings for spellings in self.spellings.values()):
            return (say("`{name}` is an enum value. Test for it in a table's cell.", name=name),)
        return nearest(name, self.values)


def alias_note(name: str) -> Prose:
    return say("That is an alias, which only generated code uses. Write `{name}`.", name=name)


def duplicate(name: str, span: Span, first: Span, code: str = "E034") -> Fault:
    fault = Fault(code, span, say("`{name}` is declared again here", name=name))
    return fault.also(first, say("the first is here"))


def value_names(file: tree.File) -> Iterator[tree.Name]:
    """Every place where the file gives a name to a value."""
    yield from (declared.name for declared in file.inputs + file.fields)
    yield from (output.name for output in file.outputs)
    for item in file.items:
        if isinstance(item, tree.Table | tree.Clause):
            yield from (column.name for column in item.outputs)
        elif isinstance(item, tree.Apply):
            yield from (renaming.name for renaming in item.renamings)
        else:
            yield item.name
