"""What the type checker knows so far about one file: its values' types, and the core built so far.

A declaration with a fault still takes its name, so that its uses are not reported as unknown.
What can still be checked about them is checked; otherwise they raise Abandoned.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple, TypeVar

from msgspec import Struct

from rulec.core.dataflow import names_bound
from rulec.core.expressions import Expression, Ref
from rulec.core.extents import Extent, add_extents, extent_of
from rulec.core.rule import Constraint, Fold, Input, Item, Output, values_bound
from rulec.core.types import Type
from rulec.core.units import Unit
from rulec.front.context.compatibility import may_be_absent
from rulec.front.context.literals import Limits
from rulec.front.resolve import Names, Symbol
from rulec.front.resolve.symbols import Kind, Word
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Abandoned, Fault, Findings, duplicate
from rulec.origin.spans import Spans
from rulec.origin.written import EnumValue, Origin, WrittenEnum
from rulec.report.finding import Span, say

T = TypeVar("T")


class Ratio(NamedTuple):
    dividend: Ref
    divisor: Ref
    may_be_absent: bool  # if so, it is absent when its dividend is


class Value(Struct):
    kind: Kind
    type: Type | None = None  # as declared; None if that was not understood
    limits: Limits | None = None  # the written range
    has_low_end: bool = True  # of a sum: its range says where it starts
    has_siblings: bool = False  # for a column: its table has other output columns
    stands_alone: bool = False  # for a column: several rows of its table can fire
    quotient: Ratio | None = None  # if it is exact only as the ratio of two values


class DeclaredOutput(NamedTuple):
    """Unless a `collect` table of this file gives it, a list has the types of one item."""

    core: Output
    type: Type  # without the step that a rate takes from its grid, which cells need not be on
    is_list: bool = False


class Scope:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.file = file = names.file
        self.findings = Findings()
        self.example_findings = Findings()
        self.spans = Spans()
        self.origin = Origin(
            file.name.alias,
            file.version,
            " ".join(file.descriptions),
            list_aliases={each.name.text: each.name.alias for each in file.elements},
        )
        self.enums = self.origin.enums
        self.enum_symbols: dict[str, Symbol] = {}  # the declaration of each, by the same name
        self.values: dict[str, Value] = {}
        self.outputs: dict[str, DeclaredOutput | None] = {}
        self.tables: dict[str, tuple[str, ...]] = {}  # the output columns of each
        self.constraints: list[Constraint] = []
        self.items: dict[str, Item] = {}  # by the first name that each binds, as they are written
        self.broken: set[str] = set()  # values that are left out of the core
        self.units: dict[str, Unit] = {}  # those that are declared
        self.ranked: set[str] = set()  # the enums whose order something reads
        # What the schedule cannot tell from the names that an item reads.
        self.over: dict[str, str] = {}  # the list that it walks, or for whose elements it runs
        self.obliged: dict[str, set[str]] = {}  # by obligation: the written items that bring it
        self.follows: dict[str, list[str]] = {}  # it runs for each element if one of these does
        self.only_once: dict[str, Fault] = {}  # its fault, should it run for each element
        self.unbounded: set[str] = set()  # internal sums, whose range a count is yet to give
        self.bounding: set[str] = (
            set()
        )  # the counts and sums that are of use as a bound, even if unread
        self.shared: dict[tuple[Expression, Type], Ref] = {}  # internal values, by their meaning
        self.internal = Counter[str]()  # how often each internal name has been asked for
        self._extents: dict[str, Extent] = {}
        self._unmeasured: list[Input | Item] = []
        # Generated code keeps values, tables and enums apart, so each has its own aliases.
        self.aliases = {
            "value": {name.alias for name in file.value_names()},
            "table": {table.name.alias for table in file.tables},
            "enum": {enum.alias for enum in names.namespaces["enum"].values()}
            | {line.name.alias for line in file.shared_imports},
        }

    def add_enum(self, symbol: Symbol, name: str, alias: str) -> None:
        """An applied rule's enum has another name here than in its own file."""
        values = {EnumValue(v.name, v.alias, v.label): None for v in symbol.members.values()}
        shared = (symbol.shared_by, symbol.name) if symbol.shared_by else None
        self.enums[name] = WrittenEnum(name, alias, tuple(values), symbol.is_ordered, shared)
        self.enum_symbols[name] = symbol

    def has_order(self, type_: Type) -> bool:
        """Whether its values can be compared: it is an ordered type, or an ordered enum."""
        return self.enums[type_.enum].is_ordered if type_.enum else type_.is_ordered

    def declare(self, name: tree.Name, kind: Kind) -> Value:
        """Raises the resolver's fault if the name is taken."""
        self.names.symbol(name)
        return self.bind(name.text, name.alias, name.span, Value(kind))

    def bind(self, name: str, alias: str, span: Span, value: Value) -> Value:
        self.values[name], self.spans.values[name] = value, span
        self.origin.aliases.setdefault(name, alias)  # an output's comes first
        return value

    @contextmanager
    def defining(self, *names: str) -> Iterator[None]:
        """Reports a fault in the block, and then keeps these values out of the core."""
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

    @contextmanager
    def undone_on(self, failure: type[Exception]) -> Iterator[None]:
        """Takes back the items that the block added, if it ends so."""
        before = set(self.items)
        try:
            yield
        except failure:
            for name in self.items.keys() - before:
                del self.items[name]
                self.origin.obligations.pop(name, None)
            self.shared = {key: ref for key, ref in self.shared.items() if ref.name in before}
            raise

    def add_item(self, item: Item) -> None:
        """A definition set is added again with each member, which moves it to the last one."""
        name = names_bound(item)[0]
        self.items.pop(name, None)
        self.items[name] = item
        if not isinstance(item, Fold):
            self._unmeasured.append(item)

    def add_input(self, given: Input) -> Input:
        self._unmeasured.append(given)
        return given

    def extent(self, expression: Expression) -> Extent | None:
        """None if it depends on a fold, or on something that has a fault.

        A rule that applies this one can widen it, so what rests on it must also be proved.
        """
        for part in self._unmeasured:
            with suppress(KeyError):
                add_extents(part, self._extents)
        self._unmeasured.clear()
        with suppress(KeyError):
            return extent_of(expression, self._extents)
        return None

    def unique_alias(self, namespace: str, wanted: str) -> str:
        taken, alias, count = self.aliases[namespace], wanted, 1
        while alias in taken:
            count += 1
            alias = f"{wanted}_{count}"
        taken.add(alias)
        return alias

    def names_a_value(self, word: Word, heading: Span | None = None) -> bool:
        """Whether a word is a value to read, rather than a literal or an enum's value."""
        symbol = self.names.meaning(word, heading)
        return symbol is not None and symbol.kind != "enum value"

    def is_optional(self, name: str) -> bool:
        """Whether the core's value of this name, if it has one, is of an optional type."""
        bound = (value for item in self.items.values() for value in values_bound(item))
        return any(value.name == name and value.type.optional for value in bound)

    def is_whole(self, name: str) -> bool:
        """Whether a literal that it is tested against must be whole, as nothing computes it."""
        return name in self.values and self.values[name].kind in ("input", "field", "count")

    def read(self, word: Word, heading: Span | None = None) -> Type:
        """The type of the value that a word names, which the core must hold under that name."""
        type_ = self.read_exact(word, heading)
        if self.values[word.text].quotient:
            raise unrounded(word.span)
        return type_

    def read_exact(self, word: Word, heading: Span | None = None) -> Type:
        """Likewise, but it may be a quotient."""
        self.names.symbol(word, heading)
        if (value := self.values.get(word.text)) is None or value.type is None:
            raise Abandoned
        if value.type.is_list:
            note = say("A rule can only count a list, with `size({name})`.", name=word.text)
            raise Fault("E103", word.span, say("this is a list"), note)
        return value.type


def unrounded(span: Span) -> Fault:
    note = say("Round it first, as in `half_up(total / n, 1EURc)`.")
    return Fault("E115", span, say("this is an exact quotient by a value"), note)


def absent_quotient(span: Span) -> Fault:
    return Fault("E103", span, say("this quotient may be absent"), may_be_absent())


def only_once(word: Word, seen: dict[str, Span], code: str = "E034") -> None:
    """For a word that a list may not repeat."""
    if word.text in seen:
        raise duplicate(word.text, word.span, seen[word.text], code)
    seen[word.text] = word.span
