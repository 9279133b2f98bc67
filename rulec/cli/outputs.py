"""Recognises the vector files that rulec wrote by their keys, as they have no room for a header."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_ANSWERED = {"in", "out", "trace", "why"}
_REFUSED = {"in", "refused", "error", "why"}
_RECORD = {"in", "observed", "trace"}
_MACHINE = {"machine", "carry"}
_STATES = {"initial", "final"}


def content_of(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def with_absent_vectors(alias: str, suite: Mapping[str, bytes]) -> dict[str, bytes | None]:
    """With None for each file that the suite lacks, as an earlier version may have left one."""
    from rulec.vectors import ENDINGS

    return {(name := f"{alias}.{ending}"): suite.get(name) for ending in ENDINGS}


def is_vector_file(path: Path) -> bool:
    alias, _, ending = path.name.partition(".")
    lines = _lines(path)
    keys = [line.keys() - {"from"} for line in lines]
    match ending:
        case "jsonl":
            return all(each == _ANSWERED for each in keys)
        case "refused.jsonl":
            return all(each == _REFUSED for each in keys)
        case "traces.jsonl":
            return keys[:1] == [_MACHINE] and all(each >= {"in", "step"} for each in keys[1:])
        case "traces.expected.jsonl":
            return keys[:1] == [_STATES] and all(each == _RECORD for each in keys[1:])
    # A service's recorded answers have this very form, but they do not repeat the calls' answers.
    answers = [line.get("out") for line in _lines(path.with_name(f"{alias}.jsonl"))]
    observed = [line.get("observed") for line in lines]
    return all(each == _RECORD for each in keys) and observed in (answers, [])


def _lines(path: Path) -> list[dict[str, Any]]:
    """A line that is no JSON object has no keys."""
    return [_object(line) for line in content_of(path).splitlines() if line.strip()]


def _object(line: bytes) -> dict[str, Any]:
    try:
        parsed = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return parsed if isinstance(parsed, dict) else {}
