"""Rules with their plans, and calls to try them on."""

import json
import random
from functools import cache
from pathlib import Path

from rulec.answering.reply import Answerer
from rulec.check import check, files_beside
from rulec.check.examples import example_call
from rulec.evaluate.wire import read_call
from rulec.vectors import build_suite

TESTS = Path(__file__).parents[1]
HARD = [
    *sorted((TESTS / "composition").glob("*.rule")),
    TESTS / "review/mixed.rule",
    *sorted((TESTS / "working").glob("*.rule")),
]
"""Between them they have every kind of item, cell and policy."""


@cache
def loaded(path):
    """As the approver's page has it, without the file's name."""
    data, read = path.read_bytes(), files_beside(path)
    checked = check(data, read)
    assert checked.ok, checked.findings
    return checked, Answerer(checked, "", data, read)


def some_calls(path, count):
    """A sample of its vectors and examples that it answers."""
    checked, answerer = loaded(path)
    rule = checked.rule
    lines = build_suite(rule, checked.verdicts)[f"{rule.origin.alias}.expected.jsonl"]
    sent = [it["in"] for it in map(json.loads, lines.splitlines()) if "in" in it]
    calls = [read_call(rule, it) for it in random.Random(0).sample(sent, min(count, len(sent)))]
    calls += (
        it for it in map(example_call, rule.examples[:3]) if len(it.inputs) == len(rule.inputs)
    )
    return [call for call in calls if not answerer.evaluator.attempt(call).failures]
