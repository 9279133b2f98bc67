"""Reads a rule's vector files as lines to send, each with the line that must come back."""

import codecs
import json
from collections.abc import Iterator, Mapping
from math import ceil
from typing import Any, NamedTuple, TypeAlias

Files: TypeAlias = Mapping[str, bytes]
"""A folder's files, by their paths in it."""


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

    def sample(self, most: int) -> "Suite":
        """About so many of the vectors, evenly spread, and as many calls in whole traces."""
        traces, runs = self.traces[:1], list[list[Exchange]]()
        for exchange in self.traces[1:]:
            if not runs or _parsed(exchange).get("step") == "start":
                runs.append([])
            runs[-1].append(exchange)
        traces += (each for run in runs[:: ceil(len(self.traces) / most) or 1] for each in run)
        return Suite(self.vectors[:: ceil(len(self.vectors) / most)], self.refused, traces)


def read_suite(files: Files, alias: str) -> Suite:
    calls, answers = f"{alias}.jsonl", f"{alias}.expected.jsonl"
    if files.get(calls) == files.get(answers) == b"":
        raise BadSuite(
            f"the rule answers no call, so {calls} has none to test it with; "
            "look for ranges and constraints that no input can meet together"
        )
    vectors = _paired(files, calls, answers)
    refusals = f"{alias}.refused.jsonl"
    # Any input can be left out, so only a rule that takes nothing has nothing to refuse.
    can_refuse = refusals in files or bool(_parsed(vectors[0]).get("in"))
    traces = f"{alias}.traces.jsonl", f"{alias}.traces.expected.jsonl"
    return Suite(
        vectors,
        list(_refusals(files, refusals)) if can_refuse else [],
        _paired(files, *traces) if any(name in files for name in traces) else [],
    )


def _numbered_lines(files: Files, name: str) -> list[tuple[int, bytes]]:
    if name not in files:
        raise BadSuite(f"{name} is missing")
    numbered = enumerate(files[name].removeprefix(codecs.BOM_UTF8).splitlines(), 1)
    if not (lines := [(number, line) for number, line in numbered if line.strip()]):
        raise BadSuite(f"{name} is empty")
    return lines


def _paired(files: Files, calls: str, answers: str) -> list[Exchange]:
    sent, expected = _numbered_lines(files, calls), _numbered_lines(files, answers)
    if len(sent) != len(expected):
        raise BadSuite(f"{calls} has {len(sent)} lines but {answers} has {len(expected)}")
    return [
        Exchange(calls, number, line, answer)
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


def _refusals(files: Files, name: str) -> Iterator[Exchange]:
    for number, line in _numbered_lines(files, name):
        exchange = Exchange(name, number, line, None)
        match _parsed(exchange):
            case {"refused": kind, "error": what}:
                exchange = exchange._replace(expected=compact({"refused": kind, "error": what}))
        yield exchange


def compact(value: object) -> bytes:
    """JSON as the runners print it. A lone surrogate keeps its escape."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace")
