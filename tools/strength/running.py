"""What a test sees of a lowered program."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import product
from typing import Any, TypeAlias

from rulec.equivalence.interpreter import Fault, Run
from rulec.evaluate.wire import read_value
from rulec.lower import Program
from rulec.origin.written import WrittenRule

Call: TypeAlias = Mapping[str, Any]


def seen(program: Program, call: Call) -> object:
    """The outputs and the rows that fired, or the refusal, or the promise that is broken."""
    return seen_and_state(program, call)[0]


def seen_and_state(program: Program, call: Call) -> tuple[object, object]:
    """The state is all that the run over a longer list would take over from this one."""
    try:
        run = Run(program, call)
    except Fault as fault:
        return str(fault), str(fault)
    carried = (run.variables.get(each) for each in program.reassigned)
    values = tuple(tuple(it) if isinstance(it, list) else it for it in carried)
    state = values, run.has_stopped, any(run.lists.values()), run.refusal
    return run.refusal or (run.outputs, run.trace), state


def calls_of(rule: WrittenRule, suite: Mapping[str, bytes]) -> Iterator[Call]:
    """Those that are answered, and those that are refused though each value is of its kind."""
    for ending in ("jsonl", "refused.jsonl"):
        for line in suite.get(f"{rule.origin.alias}.{ending}", b"").splitlines():
            with suppress(KeyError, TypeError, ValueError):
                _check_kinds(rule, call := json.loads(line)["in"])
                yield call


def _check_kinds(rule: WrittenRule, call: Call) -> None:
    for given in rule.inputs:
        read_value(rule, given.type, call[given.name])
    for each in rule.lists:
        if not isinstance(elements := call[each.name], list):
            raise TypeError(each.name)
        for element, field in product(elements, each.fields):
            read_value(rule, field.type, element[field.name])
