"""Builds JSON values from the events of a YAML parser.

PyYAML's own loader follows YAML 1.1, in which NO is false and 2030-01-05 is no string. It also
takes a repeated key, overflows its stack on deep nesting, and copies merged mappings without limit.
"""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from rulec.contracts.schema.values import DEEPEST, MOST_VALUES, PaddedInteger, TooLarge

_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(["", "~", "null", "Null", "NULL"]),
    **dict.fromkeys(["true", "True", "TRUE"], True),
    **dict.fromkeys(["false", "False", "FALSE"], False),
}
_NUMBER = re.compile(
    r"(?P<padded>[-+]?0[0-7]+)|(?P<decimal>[-+]?[0-9]+)|(?P<based>0o[0-7]+|0x[0-9a-fA-F]+)"
    r"|[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?"
)
_TAG = re.compile("tag:yaml.org,2002:(null|bool|int|float|str|seq|map)")


def yaml_values(data: bytes) -> Any:
    """Raises ValueError, TooLarge or, for deep nesting, RecursionError."""
    try:
        return _Builder(yaml.parse(data, yaml.CSafeLoader)).document()
    except yaml.MarkedYAMLError as error:
        raise _fault(error.problem_mark, f"{error.problem} {error.context or ''}") from None
    except yaml.reader.ReaderError as error:
        raise ValueError(f"byte {error.position}: {error.reason}") from None


def _fault(mark: Any, problem: str) -> ValueError:
    return ValueError(f"line {mark.line + 1}, column {mark.column + 1}: {problem}")


class _Builder:
    def __init__(self, events: Iterator[Any]) -> None:
        self._events, self._made = events, 0
        self._anchors: dict[str, Any] = {}

    def document(self) -> Any:
        found = []
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                found.append(self._value(event, 0))
                if any(value is not None for value in found[1:]):
                    raise _fault(event.start_mark, "a second document starts here")
        return found[0] if found else None

    def _value(self, event: Any, depth: int) -> Any:
        self._count(1)
        if depth > DEEPEST:
            raise RecursionError
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise _fault(event.start_mark, f"*{event.anchor} names no finished value")
            return self._anchors[event.anchor]
        if event.tag and not _TAG.fullmatch(event.tag):
            raise _fault(event.start_mark, f"JSON has no {event.tag}")
        self._anchors.pop(event.anchor, None)
        if isinstance(event, yaml.ScalarEvent):
            is_text = event.tag.endswith(":str") if event.tag else not event.implicit[0]
            value = event.value if is_text else _plain(event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, depth + 1) for item in self._inside()]
        else:
            value = self._mapping(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _mapping(self, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key in self._inside():
            if not isinstance(key, yaml.ScalarEvent):
                raise _fault(key.start_mark, "a key must be written out as text")
            if key.value in own:
                raise _fault(key.start_mark, f"the key {key.value!r} is repeated")
            self._value(key, depth)  # it may have an anchor
            own[key.value] = value = self._value(next(self._events), depth)
            if key.value == "<<":
                for mapping in reversed(value) if isinstance(value, list) else [value]:
                    if not isinstance(mapping, dict):
                        raise _fault(key.start_mark, "only mappings can be merged")
                    self._count(len(mapping))
                    merged |= mapping
        own.pop("<<", None)
        return merged | own

    def _inside(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _count(self, values: int) -> None:
        self._made += values
        if self._made > MOST_VALUES:
            raise TooLarge


def _plain(text: str) -> Any:
    if not (number := _NUMBER.fullmatch(text)):
        return _WORDS.get(text, text)
    if number["padded"]:
        return PaddedInteger(text)
    if number["decimal"] or number["based"]:
        return int(text, 0 if number["based"] else 10)
    return float(text)
