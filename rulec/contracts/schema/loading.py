"""A document's bytes to plain values, refusing what could be read in two ways."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from rulec.contracts.contract import Unreadable
from rulec.diagnostics.finding import say

_DEEPEST = 200
_MOST_VALUES = 2_000_000  # with YAML's aliases written out

# PyYAML follows YAML 1.1, in which NO is false, 010 is 8 and 2030-01-05 is no string.
_YAML_1_2 = {
    "null": "~|null|Null|NULL|",
    "bool": "true|True|TRUE|false|False|FALSE",
    "int": "[-+]?[0-9]+|0o[0-7]+|0x[0-9a-fA-F]+",
    "float": r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?",
    "merge": "<<",
}


def load(name: str, data: bytes) -> Any:
    try:
        document = _yaml(data) if name.lower().endswith((".yaml", ".yml")) else _json(data)
        too_large = _size(document, {}, 0) > _MOST_VALUES
    except RecursionError:
        raise Unreadable(say("it is nested more than {depth} deep", depth=_DEEPEST)) from None
    except ValueError as error:
        raise Unreadable(
            say("it does not parse: {why}", why=" ".join(str(error).split()))
        ) from None
    if too_large:
        raise Unreadable(say("it holds more than {count} values", count=_MOST_VALUES))
    return document


def _json(data: bytes) -> Any:
    def refuse(word: str) -> None:
        raise ValueError(f"{word} is not JSON")

    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        _refuse_repeats(key for key, _ in pairs)
        return dict(pairs)

    return json.loads(data, object_pairs_hook=mapping, parse_constant=refuse)


def _refuse_repeats(keys: Iterable[str]) -> None:
    for key, count in Counter(keys).items():
        if count > 1:
            raise ValueError(f"the key {key!r} is repeated")


def _yaml(data: bytes) -> Any:
    import yaml

    class Loader(yaml.CSafeLoader):
        yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012 - PyYAML's own table

    def mapping(loader: Loader, node: yaml.MappingNode) -> dict[str, Any]:
        _refuse_repeats(str(key.value) for key, _ in node.value)
        loader.flatten_mapping(node)
        return {str(key.value): loader.construct_object(v, deep=True) for key, v in node.value}

    def integer(_: Loader, node: yaml.ScalarNode) -> int:
        return int(node.value, 0 if node.value[:2] in ("0o", "0x") else 10)

    for kind, pattern in _YAML_1_2.items():
        resolver = f"tag:yaml.org,2002:{kind}", re.compile(f"(?:{pattern})$"), None
        Loader.add_implicit_resolver(*resolver)
    Loader.add_constructor("tag:yaml.org,2002:map", mapping)
    Loader.add_constructor("tag:yaml.org,2002:int", integer)
    try:
        depth = 0  # the C loader would overflow its stack
        for event in yaml.parse(data, Loader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > _DEEPEST:
                raise RecursionError
        return yaml.load(data, Loader)
    except yaml.YAMLError as error:
        raise ValueError(error) from None


def _size(value: Any, known: dict[int, int], depth: int) -> int:
    if not isinstance(value, dict | list):
        return 1
    if depth > _DEEPEST:
        raise RecursionError
    if id(value) not in known:
        parts = value.values() if isinstance(value, dict) else value
        known[id(value)] = 1 + sum(_size(part, known, depth + 1) for part in parts)
    return known[id(value)]
