"""Runs `verify`: sends the vectors to a program that speaks protocol `adapter/1`."""

import os
import signal
import subprocess
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import msgspec

from rulec import DEFAULT_BUDGET
from rulec.evaluate.wire import dump
from rulec.replay.answering import Answer
from rulec.replay.comparing import Judge
from rulec.replay.forms import CannotCompare, inputs_form, named, outputs_form
from rulec.replay.reading import MOST_LINE_BYTES, Problem, Record, RecordReader, exact_number
from rulec.replay.report import Comparison
from rulec.report.finding import say
from rulec.vectors import build_suite
from rulec.versions.version import Version

Ask = Callable[[dict[str, Any], str], dict[str, Any]]
"""Given a message and a name for it, gives the reply."""


def _whole_or_as_written(text: str) -> int | msgspec.Raw:
    """An answer is encoded again for the reader of records, and must lose no digit on the way."""
    number = exact_number(text)
    return number if isinstance(number, int) else msgspec.Raw(text)


_REPLIES = msgspec.json.Decoder(dict[str, Any], float_hook=_whole_or_as_written)


def verify(
    version: Version,
    command: Sequence[str],
    seconds: float,
    budget: int = DEFAULT_BUDGET,
    watched: Callable[[Sequence[bytes]], Iterable[bytes]] = iter,
    warn: Callable[[str], None] = lambda _: None,
) -> Comparison:
    """`seconds` limits each reply. Raises CannotCompare if the program breaks the protocol."""
    rule = version.rule
    inputs, outputs = inputs_form(rule), outputs_form(rule)
    suite = build_suite(rule, version.verdicts, budget, warn)
    vectors = suite.get(f"{rule.origin.alias}.expected.jsonl", b"")
    reader = RecordReader(inputs, outputs, {}, ())
    with _talking_to(command, seconds) as ask:
        names = [slot.name for slot in sorted(inputs, key=lambda slot: slot.type is not None)]
        hello = {"rulec": "adapter/1", "rule": rule.name, "in": names}
        reply = ask(hello | {"out": [slot.name for slot in outputs]}, "the greeting")
        if reply.get("ok") is not True or not reply.get("impl"):
            raise CannotCompare(f'the adapter must first say {{"ok":true,"impl":…}}: {_cut(reply)}')
        judge = Judge(version, str(reply["impl"]), inputs, outputs)
        for vector in judge.sound(reader.records(watched(vectors.splitlines()))):
            vector.trace, call = None, named(inputs, vector.call)
            reply = ask({"id": vector.line, "in": call}, f"call {vector.line}, {_cut(call)}")
            if reply.get("id") != vector.line or ("out" in reply) == ("err" in reply):
                raise CannotCompare(
                    f"the reply to call {vector.line} must have its id, and either out or err: "
                    + _cut(reply)
                )
            if "err" in reply:
                what = say("`{why}`", why=_cut(reply["err"]))
                judge.found.unanswered.add(Problem(vector.line, "", "unanswered", what))
            else:
                judge.compare(vector, _answer(reader, call, reply["out"]))
    return judge.finish()


def _answer(reader: RecordReader, call: dict[str, Any], out: Any) -> Answer:
    """One that cannot be read is a wrong answer, and so a mismatch."""
    (read,) = reader.records([msgspec.json.encode({"in": call, "observed": out})])
    return Answer(read.observed) if isinstance(read, Record) else Answer(None, why_not=_cut(out))


def _cut(value: object) -> str:
    text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
    return text if len(text) <= 200 else f"{text[:200]}…"


@contextmanager
def _talking_to(command: Sequence[str], seconds: float) -> Iterator[Ask]:
    try:
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
    except OSError as error:
        raise CannotCompare(f"cannot start {command[0]}: {error.strerror}") from None
    requests, replies, late = process.stdin, process.stdout, threading.Event()
    assert requests and replies

    def stop() -> None:
        """With its children, which would hold the pipe open."""
        late.set()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)

    def ask(message: dict[str, Any], what: str) -> dict[str, Any]:
        timer = threading.Timer(seconds, stop)
        timer.start()
        try:
            with suppress(BrokenPipeError):
                requests.write(f"{dump(message)}\n".encode())
                requests.flush()
            while (line := replies.readline(MOST_LINE_BYTES)).isspace():
                pass
        finally:
            timer.cancel()
        if late.is_set():
            raise CannotCompare(
                f"the adapter gave no reply in {seconds:g} s to {what}; it must flush each line"
            )
        if not line:
            raise CannotCompare(f"the adapter ended without a reply to {what}")
        try:
            return _REPLIES.decode(line.decode("utf-8-sig"))
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            printed = _cut(line.decode(errors="replace").strip())
            raise CannotCompare(
                f"the adapter's reply to {what} is not a JSON object in UTF-8: {printed}"
            ) from None

    try:
        yield ask
        requests.close()
        with suppress(subprocess.TimeoutExpired):
            process.wait(min(seconds, 5))  # it may have something to put away
    finally:
        stop()
        with suppress(BrokenPipeError):
            requests.close()
        replies.close()
        process.wait()
