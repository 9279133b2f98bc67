"""A schema document: its dialect, its pointers and references, and the real validator for it."""

import hashlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote, unquote

import jsonschema
import referencing.exceptions
import referencing.jsonschema

from rulec.contracts.contract import Unreadable
from rulec.contracts.schema.loading import load
from rulec.diagnostics.finding import say

if TYPE_CHECKING:
    from referencing._core import Resolver

_HERE = "urn:rulec:contract"
_MOST_KEYS_SHOWN = 12


class Schema(NamedTuple):
    contents: Any
    resolver: "Resolver[Any]"


class Document:
    def __init__(self, name: str, data: bytes) -> None:
        self.digest, self._root = hashlib.sha256(data).hexdigest(), load(name, data)
        top = self._root if isinstance(self._root, dict) else {}
        self.is_old_openapi = "swagger" in top or str(top.get("openapi")).startswith("3.0")
        declared = str(top.get("$schema", top.get("jsonSchemaDialect", "")))
        self._validator: Any = _dialect(self.is_old_openapi, declared)
        self.keywords = set(self._validator.VALIDATORS)
        meta = self._validator.META_SCHEMA["$schema"]
        self.ignores_siblings_of_ref = "draft-0" in meta
        self._specification = referencing.jsonschema.specification_with(meta)
        resource = self._specification.create_resource(self._root)
        # With nothing to retrieve by, a reference to another document is never followed.
        self._registry = referencing.Registry().with_resource(_HERE, resource)

    def pointed_at(self, pointer: str) -> Any:
        """The leading `#` and `/` may be left out."""
        value = self._root
        for key in _keys(pointer):
            parts = (
                dict(zip(map(str, range(len(value))), value, strict=True))
                if isinstance(value, list)
                else value
            )
            if not isinstance(parts, dict) or key not in parts:
                there = list(parts)[:_MOST_KEYS_SHOWN] if isinstance(parts, dict) else []
                note = say("The keys there are: {keys}.", keys=", ".join(there) or "-")
                raise Unreadable(say("the pointer stops at `{key}`", key=key), note)
            value = parts[key]
        return value

    def schema_at(self, pointer: str) -> Schema:
        if not isinstance(self.pointed_at(pointer), dict | bool):
            raise Unreadable(say("the pointer does not lead to a schema"))
        top = Schema(self._root, self._registry.resolver(_HERE))
        found = self.referred({"$ref": _fragment(pointer)}, self.inner(top, self._root))
        if found is None:
            raise Unreadable(say("the pointer does not lead to a schema"))
        return found

    def inner(self, outer: Schema, contents: Any) -> Schema:
        """A schema written inside another. An `$id` in it changes what its references mean."""
        if isinstance(contents, dict) and isinstance(contents.get("$id", contents.get("id")), str):
            resource = self._specification.create_resource(contents)
            return Schema(contents, outer.resolver.in_subresource(resource))
        return Schema(contents, outer.resolver)

    def referred(self, contents: dict[str, Any], scope: Schema) -> Schema | None:
        try:
            found = scope.resolver.lookup(contents["$ref"])
        except (referencing.exceptions.Unresolvable, AttributeError, TypeError, ValueError):
            return None  # the library meets a malformed document with any of these
        return Schema(found.contents, found.resolver)

    def with_parts(self, schema: Schema, seen: set[int]) -> Iterator[Schema]:
        """It, and every schema that may describe the same value."""
        contents = schema.contents
        if not isinstance(contents, dict) or id(contents) in seen:
            return
        seen.add(id(contents))
        if "$ref" in contents:
            if target := self.referred(contents, schema):
                yield from self.with_parts(target, seen)
            if self.ignores_siblings_of_ref:
                return
        yield schema
        for keyword in "allOf", "anyOf", "oneOf", "if", "then", "else":
            parts = contents.get(keyword)
            for part in parts if isinstance(parts, list) else [parts]:
                yield from self.with_parts(self.inner(schema, part), seen)

    def accepts(self, pointer: str, message: Any) -> bool:
        validator = self._validator({"$ref": _HERE + _fragment(pointer)}, registry=self._registry)
        try:
            return bool(validator.is_valid(message))
        except Exception:  # a schema that the validator cannot run vouches for nothing
            return False


def _keys(pointer: str) -> list[str]:
    text = (unquote(pointer[1:]) if pointer.startswith("#") else pointer).removeprefix("/")
    return [key.replace("~1", "/").replace("~0", "~") for key in text.split("/")] if text else []


def _fragment(pointer: str) -> str:
    keys = (key.replace("~", "~0").replace("/", "~1") for key in _keys(pointer))
    return "#" + "".join(f"/{quote(key)}" for key in keys)


def _dialect(is_old_openapi: bool, declared: str) -> Any:
    if is_old_openapi:
        extend: Any = jsonschema.validators.extend
        return extend(jsonschema.Draft4Validator, {"type": _type_or_null})
    # People write the drafts' addresses with either scheme, and with or without the `#`.
    for mark, validator in {
        "draft-04": jsonschema.Draft4Validator,
        "draft-06": jsonschema.Draft6Validator,
        "draft-07": jsonschema.Draft7Validator,
        "2019-09": jsonschema.Draft201909Validator,
    }.items():
        if mark in declared:
            return validator
    if declared and not any(mark in declared for mark in ("2020-12", "/oas/3.", "/schema#")):
        raise Unreadable(say("its dialect, {dialect}, is not one that is known", dialect=declared))
    return jsonschema.Draft202012Validator


def _type_or_null(validator: Any, types: Any, instance: Any, schema: Any) -> Iterator[Any]:
    if instance is not None or True not in (schema.get("nullable"), schema.get("x-nullable")):
        yield from jsonschema.Draft4Validator.VALIDATORS["type"](validator, types, instance, schema)
