"""A finding: one fault in one rule, as data. Titles and explanations live in the ledger."""

from collections.abc import Collection
from itertools import islice
from typing import Any, Literal, TypeAlias

from msgspec import Struct

from rulec.core.tables import RowId


class Prose(Struct, frozen=True, omit_defaults=True):
    """A sentence kept as its English template, so that it can be shown in any language."""

    template: str
    values: "dict[str, str | Prose]" = {}


def say(template: str, /, **values: object) -> Prose:
    """`template` must be a string literal: it is the key into the translations."""
    return Prose(template, {k: v if isinstance(v, Prose) else str(v) for k, v in values.items()})


class Span(Struct, frozen=True, omit_defaults=True, gc=False):
    """Part of one line. Lines and columns count from 1; columns and lengths are UTF-8 bytes.

    A leading byte-order mark is not part of line 1. `file` is the path that the file was parsed
    under: a check gives its own rule none, and an applied file its path from the rule's folder.
    """

    line: int
    column: int
    length: int
    file: str = ""
    label: Prose | None = None

    def labelled(self, label: Prose) -> "Span":
        return Span(self.line, self.column, self.length, self.file, label)

    def part(self, offset: int, length: int) -> "Span":
        """The span that starts `offset` bytes after this one starts."""
        return Span(self.line, self.column + offset, length, self.file)


FixKind: TypeAlias = Literal[
    "none", "add_row", "remove_row", "add_rounding", "add_range", "widen_range", "add_alias",
    "mark_default", "mark_contract_only", "change_policy", "add_expected", "pin_source",
    "flip_bound", "copy_amount", "narrow_contract", "rewrite_literal", "round_earlier",
]  # fmt: skip


class Fix(Struct, frozen=True, omit_defaults=True):
    kind: FixKind = "none"
    text: str | None = None  # a rule's text to paste, never prose


class TracedCall(Struct, frozen=True):
    inputs: dict[str, Any]
    outputs: dict[str, Any]
    rows: tuple[RowId, ...]


class Witness(Struct, frozen=True, omit_defaults=True):
    """Values by name, in wire form."""

    inputs: dict[str, Any] | None = None  # in a table proof: by column, computed ones included
    call: dict[str, Any] | None = None  # a whole admitted call
    outputs: dict[str, Any] | None = None
    expected: dict[str, Any] | None = None
    trace: tuple[TracedCall, ...] = ()
    request: Any = None  # a message that passes a contract's validator


class Finding(Struct, frozen=True, omit_defaults=True):
    code: str
    spans: tuple[Span, ...] = ()
    notes: tuple[Prose, ...] = ()  # all that a reader of the text form needs, the witness included
    table: str | None = None
    row: int | None = None
    witness: Witness = Witness()
    rows: tuple[RowId, ...] = ()
    fix: Fix = Fix()
    key: str | None = None  # identifies the finding across revisions

    @property
    def is_error(self) -> bool:
        return self.code.startswith("E")


def abridged(items: Collection[str], most: int = 12, separator: str = ", ") -> str:
    """The first few of a list, for a message."""
    shown = separator.join(islice(items, most))
    return f"{shown}{separator}…" if len(items) > most else shown
