"""Compares two lowered programs on every call, where the calls are few.

Strings are infinitely many, but a few of each kind stand for all. So are lists, but a list is made
longer only while it leaves the two programs in a pair of states that no shorter list did.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod
from typing import Any

from rulec.lower import Program
from rulec.lower import operations as op
from rulec.lower import statements as st
from rulec.lower.ports import Parameter
from tools.strength.running import Call, seen_and_state

_MOST_RUNS = 20_000


def strings(*programs: Program) -> list[str]:
    """For each constant, itself and as many continuations as a call can tell apart."""
    nodes = [node for program in programs for node in program.nodes]
    marks = {"", *(p for node in nodes if isinstance(node, op.StartsWith) for p in node.prefixes)}
    constants = [each for node in nodes for each in getattr(node, "members", [node])]
    marks |= {
        str(c.value) for c in constants if isinstance(c, op.Const) and c.type.kind == "string"
    }
    given = sum(port.type.kind == "string" for port in programs[0].inputs + programs[0].fields * 2)
    return sorted(mark + ending for mark in marks for ending in ["", *map(chr, range(given))])


def every_call(one: Program, other: Program) -> Iterator[tuple[Call, bool] | None]:
    """Each call, and whether the two agree on it. None comes last if some are left out."""
    texts, listed = strings(one, other), next(iter(one.lists), None)
    inputs, fields = ([_values(one, p, texts) for p in ports] for ports in (one.inputs, one.fields))
    runs = _MOST_RUNS
    loops = sum(isinstance(statement, st.ForEach) for statement in one.body)
    if max(loops, len(one.lists)) > 1 or prod(map(len, (*inputs, *fields))) > runs:
        yield None
        return
    for given in _named(one.inputs, inputs):
        calls: list[Call] = [given | {each.name: [] for each in one.lists}]
        seen = set()
        for call in calls:
            if (runs := runs - 1) < 0:
                yield None
                return
            ours, our_state = seen_and_state(one, call)
            theirs, their_state = seen_and_state(other, call)
            yield call, ours == theirs
            states, elements = (our_state, their_state), call[listed.name] if listed else []
            if listed and len(elements) != listed.longest and states not in seen:
                seen.add(states)
                longer = ([*elements, each] for each in _named(one.fields, fields))
                calls += (given | {listed.name: each} for each in longer)


def _named(ports: Sequence[Parameter], values: Sequence[Sequence[Any]]) -> Iterator[dict[str, Any]]:
    names = [port.name for port in ports]
    return (dict(zip(names, each, strict=True)) for each in product(*values))


def _values(program: Program, port: Parameter, texts: list[str]) -> Sequence[Any]:
    values: Sequence[Any]
    match "int" if port.declared.is_ordered else port.type.kind:
        case "int":
            values = range(port.low, min(port.high, port.low + _MOST_RUNS) + 1)
        case "bool":
            values = False, True
        case "string":
            values = texts
        case "enum":
            values = next(enum.names for enum in program.enums if enum.name == port.type.enum)
    return [*values, None] if port.type.optional else values
