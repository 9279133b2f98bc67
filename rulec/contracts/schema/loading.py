"""Loads a JSON or YAML file as plain values, refusing what could be read in two ways."""

import hashlib
import itertools
import json
from collections import Counter
from typing import Any, NamedTuple

from rulec.contracts.contract import Unreadable
from rulec.contracts.schema.values import DEEPEST, MOST_VALUES, TooLarge, mappings_in
from rulec.report.finding import say

# YAML is read far more slowly than JSON, so counting its values would be too slow a refusal.
_MOST_YAML_BYTES = 4_000_000


class Loaded(NamedTuple):
    root: Any
    digest: str
    dialects: frozenset[str]  # every `$schema` in it, at any depth


def load(name: str, data: bytes) -> Loaded:
    try:
        root = _yaml(data) if name.lower().endswith((".yaml", ".yml")) else _json(data)
        declared = (mapping.get("$schema") for mapping in mappings_in(root))
        dialects = frozenset(dialect for dialect in declared if isinstance(dialect, str))
    except RecursionError:
        raise Unreadable(say("it is nested more than {depth} deep", depth=DEEPEST)) from None
    except TooLarge:
        raise Unreadable(say("it holds more than {count} values", count=MOST_VALUES)) from None
    except ValueError as error:
        why = " ".join(str(error).split())
        raise Unreadable(say("it does not parse: {why}", why=why)) from None
    return Loaded(root, hashlib.sha256(data).hexdigest(), dialects)


def _json(data: bytes) -> Any:
    mappings = itertools.count()

    def refuse(word: str) -> None:
        raise ValueError(f"{word} is not JSON")

    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if next(mappings) > MOST_VALUES:
            raise TooLarge
        if len(unique := dict(pairs)) < len(pairs):
            ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
            raise ValueError(f"the key {key!r} is repeated")
        return unique

    return json.loads(data, object_pairs_hook=mapping, parse_constant=refuse)


def _yaml(data: bytes) -> Any:
    if len(data) > _MOST_YAML_BYTES:
        label = say("it is over {count} bytes of YAML", count=_MOST_YAML_BYTES)
        raise Unreadable(label, say("Save it as JSON, which may be larger."))
    from rulec.contracts.schema.yaml_values import yaml_values  # JSON need not load PyYAML

    return yaml_values(data)
