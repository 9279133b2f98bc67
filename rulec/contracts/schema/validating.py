"""Runs the `jsonschema` validator, guarded against endless references and slow patterns."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import jsonschema

from rulec.contracts.schema.drafts import VALIDATORS
from rulec.contracts.strings import cannot_match

_SPARE_REFERENCES = 1_000  # to follow, beyond one for each character of the message


def is_valid(message: Any, url: str, registry: Any, draft: int, is_old_openapi: bool) -> bool:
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
