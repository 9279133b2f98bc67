"""Presents a JSON Schema as a contract, or reads an enum from one."""

import json
from collections.abc import Callable
from typing import Any

from rulec.contracts.conditions import Condition
from rulec.contracts.contract import Contract, Field, Narrowing, Reading, Unreadable
from rulec.contracts.ordinals import Path
from rulec.contracts.schema.document import Document, Schema, child_of, listed_under, properties_of
from rulec.contracts.schema.loading import Loaded
from rulec.contracts.schema.reader import SchemaReader
from rulec.report.finding import Prose, say

_KINDS = {"boolean": "bool", "array": "list"}
_TYPES = {kind: name for name, kind in _KINDS.items()}
_KINDS_OF_VALUES = {bool: "bool", int: "integer", float: "number", str: "string"}


class SchemaContract(Contract):
    def __init__(self, name: str, pointer: str, load: Callable[[str], Loaded]) -> None:
        self._document, self._pointer = Document(name, load), pointer
        self._root, self.digests = self._document.schema_at(pointer), self._document.digests

    def names(self, path: Path) -> list[str]:
        parts = self._document.describing(self._root, path)
        return list(dict.fromkeys(name for part in parts for name in properties_of(part.contents)))

    def field(self, path: Path, name: str) -> Field:
        possible = self._document.describing(self._root, (*path, name))
        certain = self._document.describing(self._root, (*path, name), ("allOf",))
        enums = (part.contents.get("enum") for part in certain)
        listed = next((values for values in enums if isinstance(values, list)), None)
        named = (v for s, _ in possible for v in (*listed_under(s, "enum"), s.get("const")))
        return Field(
            (name,),
            _kinds([part.contents for part in possible]),
            words=None if listed is None else frozenset(v for v in listed if isinstance(v, str)),
            named=frozenset(value for value in named if isinstance(value, str)),
            formats=frozenset(str(s["format"]) for s, _ in certain if "format" in s),
            has_pattern=any("pattern" in part.contents for part in possible),
        )

    def allowed(self, reading: Reading) -> Condition:
        drafts = self._document.drafts
        while True:  # a file that is met on the way may bring another draft
            before = set(drafts.numbers), drafts.has_old_openapi
            condition = SchemaReader(self._document, self._root, reading).read()
            if before == (drafts.numbers, drafts.has_old_openapi):
                return condition

    def unfollowed(self) -> list[Prose]:
        return list(self._document.unfollowed.values())

    def notes_on_narrowing(self, path: Path) -> list[Prose]:
        if not (path and self._document.drafts.ignore_siblings_of_ref):
            return []
        owners = self._document.describing(self._root, path[:-1])
        written = (child_of(owner.contents, path[-1]) for owner in owners)
        if not any(isinstance(schema, dict) and "$ref" in schema for schema in written):
            return []
        return [say("This draft ignores keywords beside a `$ref`. Put the `$ref` in an `allOf`.")]

    def as_sent(self, message: Any) -> Any | None:
        return message if self._document.accepts(self._pointer, message) else None

    def narrowing(self, path: Path, wanted: Narrowing) -> str | None:
        keywords: dict[str, Any] = {}
        if wanted.required:
            keywords["required"] = [path[-1]]
        if wanted.kind:
            keywords["type"] = _TYPES.get(wanted.kind, wanted.kind)
        if wanted.numbers:
            keywords["minimum"], keywords["maximum"] = wanted.numbers
        if wanted.lengths:
            keywords["minItems"], keywords["maxItems"] = wanted.lengths
        if wanted.pattern:
            keywords["pattern"] = wanted.pattern
        if wanted.values:
            keywords["enum"] = wanted.values
        return json.dumps(keywords, ensure_ascii=False)[1:-1] or None


def _kinds(schemas: list[dict[str, Any]]) -> frozenset[str]:
    types = (schema["type"] for schema in schemas if "type" in schema)
    listed = (name for each in types for name in (each if isinstance(each, list) else [each]))
    names = [name for name in listed if isinstance(name, str)]
    values = (value for schema in schemas for value in listed_under(schema, "enum"))
    of_values = (_KINDS_OF_VALUES.get(type(value), "null") for value in values)
    return frozenset(_KINDS.get(name, name) for name in names or of_values) - {"null"}


def schema_enum(name: str, pointer: str, load: Callable[[str], Loaded]) -> list[str]:
    document = Document(name, load)
    listed = document.pointed_at(pointer)
    if isinstance(listed, dict):
        listed = _only_enum(document, document.schema_at(pointer))
    if not isinstance(listed, list):
        label = say("the pointer does not lead to one `enum`")
        raise Unreadable(label, *document.unfollowed.values())
    if not all(isinstance(value, str) for value in listed):
        raise Unreadable(say("the `enum` has a value that is not a string"))
    return listed


def _only_enum(document: Document, schema: Schema) -> Any:
    """An `enum` in one branch says nothing of the values that another branch lets through."""
    parts = [part.contents for part in document.describing(schema, (), ("allOf",))]
    enums = [part["enum"] for part in parts if "enum" in part]
    for branches in (part[k] for part in parts for k in ("anyOf", "oneOf") if k in part):
        if not enums and isinstance(branches, list):
            others = [branch for branch in branches if branch != {"type": "null"}]
            if len(others) == 1:  # how an optional enum is often written
                enums = [_only_enum(document, document.inner(schema, others[0]))]
    return enums[0] if len(enums) == 1 else None
