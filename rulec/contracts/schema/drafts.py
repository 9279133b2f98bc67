"""The drafts of JSON Schema: which a file follows, what each enforces, and its validator."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import jsonschema

from rulec.contracts.contract import Unreadable
from rulec.contracts.schema.loading import Loaded
from rulec.contracts.strings import cannot_match
from rulec.report.finding import say

VALIDATORS: dict[int, Any] = {
    4: jsonschema.Draft4Validator,
    6: jsonschema.Draft6Validator,
    7: jsonschema.Draft7Validator,
    2019: jsonschema.Draft201909Validator,
    2020: jsonschema.Draft202012Validator,
}
LATEST = 2020
KEYWORDS = frozenset(keyword for each in VALIDATORS.values() for keyword in each.VALIDATORS)
"""Those that can fail in some draft. Any other key is an annotation."""
_SPARE_REFERENCES = 1_000  # to follow, beyond one for each character of the message

# People write the drafts' addresses with either scheme, and with or without the `#`.
_MARKS = {
    "draft-04": 4,
    "draft-06": 6,
    "draft-07": 7,
    "2019-09": 2019,
    "2020-12": 2020,
    "/oas/3.": 2020,
    "json-schema.org/schema": LATEST,
}


class Drafts:
    """All that a contract's files name. Where they disagree, the one that allows more wins."""

    def __init__(self) -> None:
        self.numbers: set[int] = set()
        self.has_old_openapi = False

    def add(self, file: Loaded, default: int) -> int:
        """Gives the draft of the file as a whole."""
        top = file.root if isinstance(file.root, dict) else {}
        declared = top.get("$schema", top.get("jsonSchemaDialect"))
        if "swagger" in top or str(top.get("openapi")).startswith("3.0"):
            own, self.has_old_openapi = 4, True
        elif declared is None:
            own = 2020 if "openapi" in top else 7 if "asyncapi" in top else default
        elif not (own := _named(str(declared))):
            label = say("its dialect, {dialect}, is not one that is known", dialect=str(declared))
            raise Unreadable(label)
        inner = set(map(_named, file.dialects))
        self.numbers |= {own, *(VALIDATORS if 0 in inner else inner)}
        return own

    def enforce(self, keyword: str) -> bool:
        return all(keyword in VALIDATORS[number].VALIDATORS for number in self.numbers)

    @property
    def ignore_siblings_of_ref(self) -> bool:
        return min(self.numbers) < 2019


def _named(dialect: str) -> int:
    return next((number for mark, number in _MARKS.items() if mark in dialect), 0)


def is_valid(message: Any, url: str, registry: Any, draft: int, is_old_openapi: bool) -> bool:
    """By `jsonschema`, guarded against endless references and slow patterns."""
    keywords, followed = VALIDATORS[draft].VALIDATORS, itertools.count()
    most = _SPARE_REFERENCES + len(repr(message))

    def reference(*arguments: Any) -> Iterator[Any]:
        if next(followed) > most:
            raise RecursionError
        yield from keywords["$ref"](*arguments)

    def pattern(validator: Any, regex: Any, value: Any, schema: Any) -> Iterator[Any]:
        if isinstance(value, str) and cannot_match(regex, value):  # `re` would backtrack
            yield jsonschema.ValidationError("no match")
        else:
            yield from keywords["pattern"](validator, regex, value, schema)

    def type_or_null(validator: Any, types: Any, value: Any, schema: Any) -> Iterator[Any]:
        if not (value is None and is_old_openapi and is_nullable(schema)):
            yield from keywords["type"](validator, types, value, schema)

    extend: Any = jsonschema.validators.extend
    ours = {"$ref": reference, "pattern": pattern, "type": type_or_null}
    validator = extend(VALIDATORS[draft], ours)({"$ref": url}, registry=registry)
    with suppress(Exception):  # a schema that the validator cannot run vouches for nothing
        return bool(validator.is_valid(message))
    return False


def is_nullable(schema: dict[str, Any]) -> bool:
    """Anything but false counts: many YAML loaders read `yes` and `on` as true."""
    return bool(schema.get("nullable") or schema.get("x-nullable"))
