"""A schema as a contract, and as the source of an enum."""

import json
from typing import Any

from rulec.contracts.codes import Path
from rulec.contracts.conditions import Condition
from rulec.contracts.contract import Contract, Field, Narrowing, Reading, Unreadable
from rulec.contracts.schema.document import Document, Schema
from rulec.contracts.schema.reader import SchemaReader
from rulec.diagnostics.finding import say

_KINDS = {"boolean": "bool", "array": "list"}
_KINDS_OF_VALUES = {bool: "bool", int: "integer", float: "number", str: "string"}


class SchemaContract(Contract):
    def __init__(self, name: str, document: Document, pointer: str) -> None:
        self._document, self._pointer = document, pointer
        self._root = document.schema_at(pointer)
        self.digests = {name: document.digest}

    def fields(self, path: Path) -> dict[str, Field]:
        declared = (part.contents.get("properties") for part in self._describing(path))
        names = dict.fromkeys(
            name for named in declared if isinstance(named, dict) for name in named
        )
        return {name: Field((name,), self._kinds((*path, name))) for name in names}

    def allowed(self, reading: Reading) -> Condition:
        return SchemaReader(self._document, reading).read(self._root, (), holds=True)

    def as_sent(self, message: Any) -> Any | None:
        return message if self._document.accepts(self._pointer, message) else None

    def narrowing(self, path: Path, wanted: Narrowing) -> str | None:
        keywords: dict[str, Any] = {}
        if wanted.required:
            keywords["required"] = [path[-1]]
        if wanted.kind:
            keywords["type"] = {kind: name for name, kind in _KINDS.items()}.get(
                wanted.kind, wanted.kind
            )
        if wanted.numbers:
            keywords["minimum"], keywords["maximum"] = wanted.numbers
        if wanted.lengths:
            keywords["minItems"], keywords["maxItems"] = wanted.lengths
        if wanted.values:
            keywords["enum"] = wanted.values
        return json.dumps(keywords, ensure_ascii=False)[1:-1] or None

    def _describing(self, path: Path) -> list[Schema]:
        schemas = [self._root]
        for step in path:
            inner = ((part, _child(part.contents, step)) for part in self._with_parts(schemas))
            schemas = [self._document.inner(part, child) for part, child in inner]
        return self._with_parts(schemas)

    def _with_parts(self, schemas: list[Schema]) -> list[Schema]:
        seen: set[int] = set()
        return [part for schema in schemas for part in self._document.with_parts(schema, seen)]

    def _kinds(self, path: Path) -> frozenset[str]:
        schemas = [part.contents for part in self._describing(path)]
        types = (schema["type"] for schema in schemas if "type" in schema)
        names = [
            str(n) for listed in types for n in (listed if isinstance(listed, list) else [listed])
        ]
        enums = (schema["enum"] for schema in schemas if isinstance(schema.get("enum"), list))
        of_values = (_KINDS_OF_VALUES.get(type(v), "null") for values in enums for v in values)
        return frozenset(_KINDS.get(name, name) for name in names or of_values) - {"null"}


def _child(schema: dict[str, Any], step: str | int) -> Any:
    if isinstance(step, int):
        return schema.get("items")
    declared = schema.get("properties")
    return declared.get(step) if isinstance(declared, dict) else None


def schema_enum(document: Document, pointer: str) -> list[str]:
    listed = document.pointed_at(pointer)
    if isinstance(listed, dict):
        parts = document.with_parts(document.schema_at(pointer), set())
        enums = [part.contents["enum"] for part in parts if "enum" in part.contents]
        listed = enums[0] if len(enums) == 1 else None
    if not isinstance(listed, list):
        raise Unreadable(say("the pointer does not lead to one `enum`"))
    if not all(isinstance(value, str) for value in listed):
        raise Unreadable(say("the `enum` has a value that is not a string"))
    return listed
