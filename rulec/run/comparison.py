"""Compares a runner's output with what was expected, byte for byte, and words the first fault."""

import json
import re
from typing import NamedTuple

from rulec.run.results import Difference
from rulec.run.suite import Exchange, compact

_ANY_REFUSAL = re.compile(rb'\{"refused":"(input|contradiction)","error":"([^"\\]|\\.)*"\}')


class Fault(NamedTuple):
    error: str
    difference: Difference | None = None


def first_fault(exchanges: list[Exchange], output: bytes) -> Fault | None:
    *lines, unfinished = output.split(b"\n")
    for exchange, line in zip(exchanges, lines, strict=False):
        expected = exchange.expected
        if not (_ANY_REFUSAL.fullmatch(line) if expected is None else line == expected):
            return _mismatch(exchange, line, "differs")
    if len(lines) < len(exchanges):
        problem = "has no line end" if unfinished else "was not answered"
        return _mismatch(exchanges[len(lines)], unfinished, problem)
    if extra := b"\n".join([*lines[len(exchanges) :], unfinished]):
        return Fault(f"there is more output after the last answer: {_text(extra[:200])!r}")
    return None


def _text(line: bytes) -> str:
    return line.decode(errors="backslashreplace")


def _mismatch(exchange: Exchange, line: bytes, problem: str) -> Fault:
    expected = "any refusal" if exchange.expected is None else _text(exchange.expected)
    generated = _text(line)
    wanted, got = _summary(expected), _summary(generated) or "nothing"
    if wanted == got:  # the fault is in the bytes or in the echo of the input
        wanted, got = expected, generated
    error = (
        f"line {exchange.line} of {exchange.file} {problem}\n"
        f"input:     {_input(_text(exchange.sent))}\n"
        f"expected:  {wanted}\n"
        f"generated: {got}"
    )
    return Fault(error, Difference(exchange.line, generated, expected))


def _compact(value: object) -> str:
    return _text(compact(value))


def _input(sent: str) -> str:
    try:
        call = json.loads(sent)
        if "step" in call or "refused" in call:
            return sent
        return _compact(call["in"]) + (f" from {_compact(call['from'])}" if "from" in call else "")
    except (ValueError, TypeError, KeyError, RecursionError):
        return sent


def _summary(line: str) -> str:
    """A record's outputs and rows. Any other line stands as it is."""
    try:
        record = json.loads(line)
        rows = ", ".join(f"{fired['table']} row {fired['row']}" for fired in record["trace"])
        return _compact(record["observed"]) + (f" by {rows}" if rows else "")
    except (ValueError, TypeError, KeyError, RecursionError):
        return line
