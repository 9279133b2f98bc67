"""The evaluator behind the line protocol that every generated runner speaks."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from rulec.core.refusals import BAD_LINE
from rulec.core.tables import Verdicts
from rulec.core.types import Answer
from rulec.evaluate.calls import Refusal
from rulec.evaluate.evaluator import Evaluator
from rulec.evaluate.projections import with_projected
from rulec.evaluate.wire import dump, read_call, record_line, refusal_line
from rulec.origin.written import WrittenRule


def answer_lines(rule: WrittenRule, verdicts: Verdicts, lines: Iterable[bytes]) -> Iterator[str]:
    """One answer for each line that is not blank."""
    evaluator, machine = Evaluator(rule, verdicts), rule.machine
    state: Answer = None
    for line in lines:
        if not line.strip():
            continue
        message = _message(line)
        if machine and "machine" in message:
            yield dump({"initial": machine.initial, "final": machine.final})
            continue
        try:
            sent = message.get("in")
            if not isinstance(sent, dict):
                raise Refusal("input", BAD_LINE)
            if machine and (position := message.get("step")) in ("start", "next"):
                sent[machine.carry_in] = message.get("state") if position == "start" else state
            if "from" in message:
                sent = with_projected(rule, sent, message["from"])
            call = read_call(rule, sent)
            outcome = evaluator.run(call)
        except Refusal as refusal:
            yield refusal_line(refusal)
            continue
        if machine:
            state = outcome.outputs[machine.carry_out]
        yield record_line(rule, call, outcome)


def _message(line: bytes) -> dict[str, Any]:
    try:
        message = json.loads(line.decode("utf-8-sig"), parse_constant=int)  # refuses NaN
    except (ValueError, RecursionError):
        return {}
    return message if isinstance(message, dict) else {}
