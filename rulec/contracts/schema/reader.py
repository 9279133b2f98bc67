"""A schema to a condition on codes. Each keyword is read either as holding or as failing."""

import itertools
from collections.abc import Iterator
from typing import Any

from rulec.contracts import codes
from rulec.contracts.codes import Path
from rulec.contracts.conditions import ANYTHING, NOTHING, Condition, all_of, any_of, both, either
from rulec.contracts.contract import Reading
from rulec.contracts.schema.document import Document, Schema
from rulec.contracts.schema.samples import sample
from rulec.contracts.schema.scalars import scalar_outcomes
from rulec.prove import intsets

_MOST_PATHS = 200
_MOST_EXCLUSIVE = 12  # branches of a `oneOf`; a longer one is read as an `anyOf`
_DEEPEST_TEST = 3  # how far below an object of interest an `if` or a `not` is followed
_MISSING, _OBJECT = intsets.only(codes.MISSING), intsets.only(codes.OBJECT)


class SchemaReader:
    def __init__(self, document: Document, reading: Reading) -> None:
        self._document, self._reading = document, reading
        self._known: dict[tuple[int, Path, bool, int], Condition] = {}

    def read(self, schema: Schema, path: Path, holds: bool, reach: int = 0) -> Condition:
        """For a value that is there. Fields up to `reach` below it bear on those that matter."""
        key = id(schema.contents), path, holds, reach
        if key not in self._known:
            self._known[key] = ANYTHING  # for a schema that refers to itself at the same path
            self._known[key] = self._schema(schema, path, holds, reach)
        return self._known[key]

    def _schema(self, schema: Schema, path: Path, holds: bool, reach: int) -> Condition:
        contents = schema.contents
        if not isinstance(contents, dict):
            return NOTHING if contents is (not holds) else ANYTHING
        if holds and self._reading.for_request:
            self._reading.samples.setdefault(path, {}).update(sample(contents))
        alone = "$ref" in contents and self._document.ignores_siblings_of_ref
        keywords = ["$ref"] if alone else [k for k in contents if k in self._document.keywords]
        if not alone:  # what another dialect would enforce is named too
            for keyword in ("const", "if", "dependentRequired"):
                if keyword in contents and keyword not in keywords:
                    self._unread(keyword, path)
        parts = [self._keyword(keyword, schema, path, holds, reach) for keyword in keywords]
        if True in (contents.get("nullable"), contents.get("x-nullable")):
            # Validators differ on whether the other keywords still apply to null.
            null = self._reading.at(path, intsets.only(codes.NULL))
            return either(all_of(parts) if holds else any_of(parts), null)
        return all_of(parts) if holds else any_of(parts)

    def _keyword(
        self, keyword: str, schema: Schema, path: Path, holds: bool, reach: int
    ) -> Condition:
        value, is_open = schema.contents[keyword], path in self._reading.opened
        among = all_of if holds else any_of
        crossing, testing = max(reach, is_open), max(reach, is_open * _DEEPEST_TEST)

        def part(contents: Any, holds: bool = holds, reach: int = crossing) -> Condition:
            return self.read(self._document.inner(schema, contents), path, holds, reach)

        match keyword, value:
            case "$ref", str() if target := self._document.referred(schema.contents, schema):
                return self.read(target, path, holds, reach)
            case "allOf", list():
                return among([part(branch, reach=reach) for branch in value])
            case "anyOf", list():
                return (any_of if holds else all_of)([part(branch) for branch in value])
            case "oneOf", list():
                return self._one_of([(part(b, True), part(b, False)) for b in value], path, holds)
            case "not", _:
                return part(value, not holds, testing)
            case "if", _:
                then, otherwise = (part(schema.contents.get(k, True)) for k in ("then", "else"))
                met, unmet = part(value, True, testing), part(value, False, testing)
                return either(both(met, then), both(unmet, otherwise))
            case "properties", dict():
                return among(
                    [self._field(schema, s, (*path, n), holds, reach) for n, s in value.items()]
                )
            case "additionalProperties", _ if "patternProperties" not in schema.contents:
                named = schema.contents.get("properties", {})
                others = [
                    c
                    for c in self._reading.children(path)
                    if isinstance(c[-1], str) and c[-1] not in named
                ]
                fields = [self._field(schema, value, child, holds, 0) for child in others]
                return all_of(fields) if holds else ANYTHING
            case "required", list() if all(isinstance(name, str) for name in value):
                return self._required(schema, value, path, holds, reach)
            case "dependentRequired", dict() if all(isinstance(v, list) for v in value.values()):
                return among(list(self._dependents(schema, value, path, holds, crossing)))
            case "items", dict() | bool() if "prefixItems" not in schema.contents:
                elements = [c for c in self._reading.children(path) if isinstance(c[-1], int)]
                items = [self._field(schema, value, child, holds, 0) for child in elements]
                return all_of(items) if holds else ANYTHING
        outcomes = scalar_outcomes(keyword, schema.contents, self._reading.words)
        if outcomes is None or not outcomes.is_exact:
            self._unread(keyword, path)
        if outcomes is None:
            return ANYTHING
        return self._reading.at(path, outcomes.holding if holds else outcomes.failing)

    def _one_of(
        self, branches: list[tuple[Condition, Condition]], path: Path, holds: bool
    ) -> Condition:
        met, unmet = [branch[0] for branch in branches], [branch[1] for branch in branches]
        if len(branches) > _MOST_EXCLUSIVE:
            self._unread("oneOf", path)
            return any_of(met) if holds else ANYTHING
        if holds:
            return any_of(both(one, *unmet[:at], *unmet[at + 1 :]) for at, one in enumerate(met))
        return either(all_of(unmet), *itertools.starmap(both, itertools.combinations(met, 2)))

    def _field(
        self, outer: Schema, contents: Any, path: Path, holds: bool, reach: int
    ) -> Condition:
        if not self._matters(path, reach > 0):
            return ANYTHING
        inner = self.read(self._document.inner(outer, contents), path, holds, max(reach - 1, 0))
        if holds:
            return either(self._reading.at(path, _MISSING), inner)
        return both(self._reading.not_at(path, _MISSING), inner)

    def _required(
        self, schema: Schema, names: list[str], path: Path, holds: bool, reach: int
    ) -> Condition:
        reading, parts = self._reading, []
        for name in names:
            needed = reach > 0 or (reading.for_request and path in reading.opened)
            if not self._matters(child := (*path, name), needed) or self._is_exempt(schema, name):
                parts.append(ANYTHING)
            else:
                parts.append((reading.not_at if holds else reading.at)(child, _MISSING))
        if holds:
            return either(reading.not_at(path, _OBJECT), all_of(parts))
        return both(reading.at(path, _OBJECT), any_of(parts))

    def _is_exempt(self, schema: Schema, name: str) -> bool:
        """OpenAPI 3.0 does not ask a request for a `readOnly` property, even a required one."""
        if not self._document.is_old_openapi or self._reading.for_request:
            return False
        declared = schema.contents.get("properties")
        field = self._document.inner(
            schema, declared.get(name) if isinstance(declared, dict) else None
        )
        return any(p.contents.get("readOnly") for p in self._document.with_parts(field, set()))

    def _dependents(
        self, schema: Schema, needs: dict[str, list[Any]], path: Path, holds: bool, reach: int
    ) -> Iterator[Condition]:
        for name, others in needs.items():
            needed = self._required(schema, list(map(str, others)), path, holds, reach)
            trigger = self._required(schema, [name], path, not holds, reach)
            yield either(trigger, needed) if holds else both(trigger, needed)

    def _matters(self, path: Path, is_needed: bool) -> bool:
        if is_needed and path not in self._reading.paths:
            if len(self._reading.paths) < _MOST_PATHS:
                self._reading.want(path)
            else:
                self._unread("properties", path[:-1])
        return path in self._reading.paths

    def _unread(self, keyword: str, path: Path) -> None:
        self._reading.unread[f"{keyword} at {codes.variable(path)}"] = None
