"""Writes calls and their outcomes as a rule would, for messages."""

from collections.abc import Mapping

from rulec.core.rule import Rule
from rulec.core.spelling import spell_value
from rulec.core.types import Answer, Type
from rulec.evaluate.calls import Call, Outcome
from rulec.origin.written import Origin


def spell_values(values: Mapping[str, Answer], types: Mapping[str, Type]) -> str:
    return ", ".join(f"{name} = {spell_value(v, types[name])}" for name, v in values.items())


def spell_call(rule: Rule, call: Call) -> str:
    types = {given.name: given.type for given in (*rule.inputs, *rule.fields)}
    parts = [spell_values(call.inputs, types)] if call.inputs else []
    for name in (declared.name for declared in rule.lists):
        elements = call.lists.get(name, ())
        shown = [f"({spell_values(element, types)})" for element in elements[:4]]
        more = [f"… ×{len(elements)}"] if len(elements) > len(shown) else []
        parts.append(f"{name} = [{', '.join(shown + more)}]")
    return ", ".join(parts)


def spell_fired(origin: Origin, outcome: Outcome) -> str:
    """Each row once, as `table:label` or `table:number`."""
    fired = dict.fromkeys(outcome.written_rows)
    return ", ".join(f"`{row.table}:{origin.label(row) or row.row}`" for row in fired)
