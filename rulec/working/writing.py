"""Writes steps as a block of a document, and as JSON."""

from collections.abc import Iterable
from typing import Any

from rulec.evaluate.spelling import spell_answer
from rulec.evaluate.wire import wire_value
from rulec.report.document import Outline
from rulec.report.finding import Prose
from rulec.report.inline import plain
from rulec.working.filling import FilledLine, Step


def outline(steps: Iterable[Step]) -> Outline:
    return Outline([(line.depth, line.text) for step in steps for line in step.lines])


def step_object(step: Step, lang: str) -> dict[str, Any]:
    values = [
        {"name": name, "value": spell_answer(*value), "wire": wire_value(*value)}
        for name, value in step.values.items()
    ]
    lines = [_line_object(line, lang) for line in step.lines]
    return {"values": values, "list": step.over or None, "item": step.item or None, "lines": lines}


def _line_object(line: FilledLine, lang: str) -> dict[str, Any]:
    facts = {k: plain(it, lang) if isinstance(it, Prose) else it for k, it in line.facts.items()}
    return {"kind": line.kind, "depth": line.depth, "text": plain(line.text, lang), **facts}
