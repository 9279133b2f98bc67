"""The interface that JSON Schema and proto contracts share, and the state of reading one."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from rulec import intsets
from rulec.contracts import ordinals
from rulec.contracts.conditions import ANYTHING, Condition, all_of, any_of, within
from rulec.contracts.ordinals import ONLY_MISSING, ONLY_OBJECT, Path, Words
from rulec.intsets import IntSet
from rulec.report.finding import Prose
from rulec.solve import Form, facts

MOST_PATHS = 200
"""With this many in a reading, a schema's further fields are left unread."""

_WORD_STARTS = re.compile("(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


class Unreadable(Exception):
    """The file, or the part of it that a rule names, cannot be used (E013)."""

    def __init__(self, label: Prose, *notes: Prose) -> None:
        super().__init__(label.template)
        self.label, self.notes = label, notes


class Field(NamedTuple):
    """A field as it is declared."""

    keys: tuple[str, ...]  # how a message may spell it; paths use the first
    kinds: frozenset[str]  # of integer, number, string, bool, enum, bytes, list and object
    default: int | str | bool | None = None  # what a proto field that is left out reads as
    may_be_unset: bool = True  # whether leaving it out differs from sending its default
    enum: tuple[tuple[int, str], ...] = ()  # in proto, as declared: a number may have several names
    enum_name: str = ""
    words: frozenset[str] | None = None  # the only strings that a schema lets it hold, if it says
    named: frozenset[str] = frozenset()  # the strings that some branch of its schema lists
    formats: frozenset[str] = frozenset()  # that its schema gives a string
    has_pattern: bool = False


def short_name(enum: str, value: str) -> str:
    """MEMBER_TIER_GOLD of MemberTier is `gold`, but SIZE_60 of Size is `size_60`."""
    rest = value.removeprefix(f"{_WORD_STARTS.sub('_', enum).upper()}_")
    return (rest if rest[:1].isalpha() else value).lower()


class Reading:
    """What a contract says of some paths. Whatever else it says is left out, so it allows more.

    A reader adds the paths and words that turn out to matter, and is run until it adds none.
    """

    def __init__(self, paths: Iterable[Path]) -> None:
        self.paths: dict[Path, None] = {(): None}
        self.opened: set[Path] = set()  # the objects and lists whose parts matter
        self.words = Words()
        self.unread: dict[str, Path] = {}
        self.samples: dict[Path, Any] = {}  # for a request: a value that the ordinals cannot give
        self.for_request = False
        self.ties: dict[str, Condition] = {}  # variables of our own, and what defines them
        for path in paths:
            self.want(path)
            self.opened.update(path[:length] for length in range(len(path)))
        self.given = frozenset(self.paths)  # those that inputs are read from, or through

    def passes(self) -> Iterator[None]:
        """Yields again for as long as the last pass added something."""
        size = None
        while size != (size := (len(self.paths), len(self.opened), len(self.words.known))):
            yield

    def want(self, path: Path) -> None:
        self.paths |= dict.fromkeys(path[:length] for length in range(1, len(path) + 1))

    def leave_unread(self, path: Path, *parts: str) -> Condition:
        """Notes these parts of the contract, and gives what they are taken to say."""
        self.unread |= {f"{part} at {ordinals.variable(path)}": path for part in parts}
        return ANYTHING

    def children(self, path: Path) -> list[Path]:
        return [child for child in self.paths if child and child[:-1] == path]

    def at(self, path: Path, allowed: IntSet) -> Condition:
        return within(ordinals.variable(path), allowed)

    def not_at(self, path: Path, refused: IntSet) -> Condition:
        return self.at(path, self.words.other_than(refused))

    def or_default(self, path: Path, default: int) -> str:
        """A variable that holds the value at the path, or this ordinal where there is none."""
        raw = ordinals.variable(path)
        name = f"{raw}/~d"
        same = Condition(facts=facts(Form.of(name), "=", Form.of(raw)))
        unset = self.at(path, ONLY_MISSING) & within(name, intsets.only(default))
        self.ties[name] = unset | (self.not_at(path, ONLY_MISSING) & same)
        return name

    def reached(self, path: Path) -> str:
        """A variable that holds the value at the path, or OBJECT if the way there is blocked.

        It keeps a field under a string or a number from passing for an absent one.
        """
        raw = ordinals.variable(path)
        name, passable = f"{raw}/~r", ordinals.joined(ONLY_OBJECT, ordinals.ABSENT)
        way = [(path[:length], passable if length else ONLY_OBJECT) for length in range(len(path))]
        same = Condition(facts=facts(Form.of(name), "=", Form.of(raw)))
        blocked = (self.not_at(*each) & within(name, ONLY_OBJECT) for each in way)
        self.ties[name] = any_of([all_of(self.at(*each) for each in way) & same, *blocked])
        return name

    def nesting(self) -> Condition:
        """Only an object has fields, and only a list elements."""
        parts = [self.not_at((), ONLY_MISSING)]
        for path in self.paths:
            absent = {child: self.at(child, ONLY_MISSING) for child in self.children(path)}
            element = (*path, 0)
            if fields := [absent[child] for child in absent if child != element]:
                parts.append(self.at(path, ONLY_OBJECT) | all_of(fields))
            if element in absent:
                filled = self.at(path, ordinals.lengths(1)) & self.not_at(element, ONLY_MISSING)
                empty = self.not_at(path, ordinals.lengths(1)) & absent[element]
                parts.append(filled | empty)
        return all_of(parts)


class Contract(ABC):
    """One message type."""

    digests: dict[str, str]
    """Of each file that was read, the one that the rule names first."""
    has_defaults = False
    """Whether it is proto, in which a field that is left out has a value."""

    @abstractmethod
    def names(self, path: Path) -> list[str]:
        """Of the fields of the object at the path, each name that a rule may use."""

    @abstractmethod
    def field(self, path: Path, name: str) -> Field:
        """By one of those names."""

    @abstractmethod
    def allowed(self, reading: Reading) -> Condition:
        """Holds for every message that the contract allows, and perhaps for more."""

    @abstractmethod
    def as_sent(self, message: Any) -> Any | None:
        """The message as a caller would send it, or None if the real validator refuses it."""

    @abstractmethod
    def narrowing(self, path: Path, wanted: "Narrowing") -> str | None:
        """What to add to the contract's field, if it can say this."""

    def unfollowed(self) -> list[Prose]:
        """A sentence for each reference that was met so far and led nowhere."""
        return []

    def notes_on_narrowing(self, path: Path) -> list[Prose]:
        """What else one must know for an addition to this field to take effect."""
        return []

    def ordering(self, left: Path, relation: str, right: Path) -> str | None:
        """What to add to the contract for it to keep two values in order, if it can."""
        return None


class Narrowing(NamedTuple):
    """What a contract should require of a field."""

    required: bool = False
    numbers: tuple[int, int] | None = None
    lengths: tuple[int, int] | None = None
    dates: tuple[str, str] | None = None
    pattern: str = ""
    values: tuple[str | int, ...] | None = None
    kind: str = ""
