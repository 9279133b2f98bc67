"""Reads a rule's vector files as lines to send, each with the line that must come back."""

import codecs
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple


class BadSuite(Exception):
    """The files cannot show that any code is right."""


class Exchange(NamedTuple):
    file: str
    line: int
    sent: bytes
    expected: bytes | None  # None: any refusal


class Suite(NamedTuple):
    vectors: list[Exchange]
    refused: list[Exchange]
    traces: list[Exchange]  # the machine's constants, then the calls

    @property
    def exchanges(self) -> list[Exchange]:
        return [*self.vectors, *self.refused, *self.traces]


def read_suite(folder: Path, alias: str) -> Suite:
    calls, answers = folder / f"{alias}.jsonl", folder / f"{alias}.expected.jsonl"
    if all(path.is_file() and not path.stat().st_size for path in (calls, answers)):
        raise BadSuite(
            f"the rule answers no call, so {calls.name} has none to test it with; "
            "look for ranges and constraints that no input can meet together"
        )
    vectors = _paired(calls, answers)
    refusals = folder / f"{alias}.refused.jsonl"
    # Any input can be left out, so only a rule that takes nothing has nothing to refuse.
    can_refuse = refusals.exists() or bool(_parsed(vectors[0]).get("in"))
    traces = folder / f"{alias}.traces.jsonl", folder / f"{alias}.traces.expected.jsonl"
    return Suite(
        vectors,
        list(_refusals(refusals)) if can_refuse else [],
        _paired(*traces) if any(path.exists() for path in traces) else [],
    )


def _numbered_lines(path: Path) -> list[tuple[int, bytes]]:
    try:
        data = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    except OSError as error:
        raise BadSuite(f"{path.name} cannot be read: {error.strerror}") from None
    lines = [(number, line) for number, line in enumerate(data.splitlines(), 1) if line.strip()]
    if not lines:
        raise BadSuite(f"{path.name} is empty")
    return lines


def _paired(calls: Path, answers: Path) -> list[Exchange]:
    sent, expected = _numbered_lines(calls), _numbered_lines(answers)
    if len(sent) != len(expected):
        raise BadSuite(f"{calls.name} has {len(sent)} lines but {answers.name} has {len(expected)}")
    return [
        Exchange(calls.name, number, line, answer)
        for (number, line), (_, answer) in zip(sent, expected, strict=True)
    ]


def _parsed(exchange: Exchange) -> dict[str, Any]:
    try:
        parsed = json.loads(exchange.sent)
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise BadSuite(f"line {exchange.line} of {exchange.file} is not a JSON object")
    return parsed


def _refusals(path: Path) -> Iterator[Exchange]:
    for number, line in _numbered_lines(path):
        exchange = Exchange(path.name, number, line, None)
        given = _parsed(exchange)
        if "refused" in given and "error" in given:
            refusal = {"refused": given["refused"], "error": given["error"]}
            text = json.dumps(refusal, ensure_ascii=False, separators=(",", ":"))
            exchange = exchange._replace(expected=text.encode(errors="replace"))
        yield exchange
