"""Reads and writes calls, records and refusals as JSON lines."""

import json
import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from rulec.core import refusals
from rulec.core.rule import Elements, Input, Rule
from rulec.core.spelling import spell_decimal
from rulec.core.types import Answer, Type, Value, as_text, from_text
from rulec.evaluate.admission import check_constraints, check_length, check_range
from rulec.evaluate.calls import Call, Outcome, Refusal
from rulec.origin.written import Origin, WrittenRule

_SHORT_ESCAPE = re.compile(r"\\(.)")
_LONG_ESCAPES = {"b": r"\u0008", "t": r"\u0009", "n": r"\u000a", "f": r"\u000c", "r": r"\u000d"}
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def dump(message: object) -> str:
    """Compact JSON with every control character as \\u00xx, as each target writes it."""
    text = _ENCODER.encode(message)
    if "\\" not in text:
        return text
    return _SHORT_ESCAPE.sub(lambda escape: _LONG_ESCAPES.get(escape[1], escape[0]), text)


def wire_value(value: Answer, type_: Type) -> Any:
    """A computed value that lies between two wire integers becomes a string."""
    if not isinstance(value, Fraction):
        return [wire_value(item, type_) for item in value] if isinstance(value, tuple) else value
    if not type_.is_numeric:
        return as_text(int(value), type_)
    steps = value / type_.step if type_.step else value
    return steps.numerator if steps.denominator == 1 else spell_decimal(steps)


def call_object(rule: Rule, call: Call) -> dict[str, Any]:
    """What a line holds under `in`."""
    lists: dict[str, Any] = {
        each.name: [_object(each.fields, element) for element in call.lists.get(each.name, ())]
        for each in rule.lists
    }
    return lists | _object(rule.inputs, call.inputs)


def _object(declared: tuple[Input, ...], values: Mapping[str, Value]) -> dict[str, Any]:
    return {d.name: wire_value(values[d.name], d.type) for d in declared if d.name in values}


def outputs_object(rule: Rule, outputs: Mapping[str, Answer]) -> dict[str, Any]:
    return {o.name: wire_value(outputs[o.name], o.type) for o in rule.outputs if o.name in outputs}


class Fired(NamedTuple):
    """An entry of the trace, as generated code reports it."""

    table: str
    row: int
    label: str


def labelled_trace(origin: Origin, outcome: Outcome) -> list[Fired]:
    return [Fired(row.table, row.row, origin.label(row)) for row in outcome.written_rows]


def record_line(rule: WrittenRule, call: Call, outcome: Outcome) -> str:
    trace = [
        {"table": table, "row": row} | ({"label": label} if label else {})
        for table, row, label in labelled_trace(rule.origin, outcome)
    ]
    observed = outputs_object(rule, outcome.outputs)
    return dump({"in": call_object(rule, call), "observed": observed, "trace": trace})


def refusal_line(refusal: Refusal) -> str:
    return dump({"refused": refusal.kind, "error": refusal.what})


def read_call(rule: Rule, message: Mapping[str, Any]) -> Call:
    """An admitted call from the object under `in`. Raises a Refusal for its first fault."""
    inputs = {given.name: read_input(rule, given, message) for given in rule.inputs}
    check_constraints(rule, inputs)
    return Call(inputs, {each.name: _read_list(rule, each, message) for each in rule.lists})


def _read_list(
    rule: Rule, declared: Elements, message: Mapping[str, Any]
) -> tuple[dict[str, Value], ...]:
    listed = message.get(declared.name)
    if not isinstance(listed, list) or not all(isinstance(entry, dict) for entry in listed):
        raise Refusal("input", refusals.not_a_list(declared))
    check_length(rule, declared, len(listed))
    return tuple({f.name: read_input(rule, f, entry) for f in declared.fields} for entry in listed)


def read_input(rule: Rule, given: Input, message: Mapping[str, Any]) -> Value:
    try:
        value = read_value(rule, given.type, message[given.name])
    except (KeyError, ValueError):
        raise Refusal("input", refusals.bad_input(rule, given)) from None
    check_range(rule, given, value)
    return value


def read_value(rule: Rule, type_: Type, sent: object) -> Value:
    """Raises ValueError."""
    match type_.kind, sent:
        case _, None if type_.optional:
            return None
        case "bool", bool(truth):
            return truth
        case "string", str(text):
            text.encode()  # raises ValueError for a lone surrogate
            return text
        case "enum", str(word) if word in rule.enum_of(type_).names:
            return word
        case "date" | "time" | "digits", str(text) if (
            number := from_text(text, type_)
        ) is not None:
            return Fraction(number)
        case _, int(count) if type_.is_numeric and not isinstance(count, bool):
            return count * type_.wire_step
        case _:
            raise ValueError(sent)
