"""Builds the JSON Schema of a rule's calls and answers."""

from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

from rulec.core import refusals
from rulec.core.rule import Input, Output, Rule
from rulec.core.spelling import spell_type, spell_value
from rulec.core.types import Type, day_text
from rulec.origin.written import WrittenRule

Schema: TypeAlias = dict[str, Any]
Keys: TypeAlias = Literal["name", "alias"]

_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_JSON_TYPES = {"bool": "boolean", "string": "string", "enum": "string", "date": "string"}
# Most validators take `format` for a remark, so the pattern checks the layout at least.
_DATE = {"format": "date", "pattern": "^[0-9]{4}-[0-9]{2}-[0-9]{2}$"}


def rule_schema(rule: WrittenRule, keys: Keys = "name") -> Schema:
    """Of an object with `in` and `out`, such as a line of the vectors."""
    described = {"description": rule.origin.description} if rule.origin.description else {}
    return {
        "$schema": _DIALECT,
        "title": rule.name,
        **described,
        "type": "object",
        "properties": {"in": input_schema(rule, keys), "out": output_schema(rule, keys)},
        "required": ["in", "out"],
    }


def input_schema(rule: WrittenRule, keys: Keys = "name") -> Schema:
    first: Schema = {}
    if elements := rule.elements:
        listed: Schema = {"type": "array", "items": _object(rule, elements.fields, keys)}
        if (longest := rule.longest_list()) is not None:
            listed["maxItems"] = longest
        first = _property(elements.name, rule.origin.list_alias, listed, keys)
    schema = _object(rule, rule.inputs, keys, first)
    # JSON Schema can neither compare two values nor add any up.
    unsaid = [
        *map(refusals.broken_constraint, rule.constraints),
        *map(refusals.tally_out_of_range, rule.tallies()),
    ]
    return {**schema, "description": "; ".join(unsaid)} if unsaid else schema


def output_schema(rule: WrittenRule, keys: Keys = "name") -> Schema:
    return _object(rule, rule.outputs, keys)


def _object(
    rule: WrittenRule, values: Iterable[Input | Output], keys: Keys, first: Schema | None = None
) -> Schema:
    properties = dict(first or {})
    for value in values:
        properties |= _property(
            value.name, rule.origin.aliases[value.name], _value(rule, value), keys
        )
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _property(name: str, alias: str, schema: Schema, keys: Keys) -> Schema:
    return {alias: {"title": name, **schema}} if keys == "alias" else {name: schema}


def _value(rule: Rule, value: Input | Output) -> Schema:
    type_ = value.type
    json_type = _JSON_TYPES.get(type_.kind, "integer")
    schema: Schema = {
        "type": [json_type, "null"] if type_.optional else json_type,
        "description": _description(type_),
    }
    limits = value.range if isinstance(value, Input) else None
    if type_.kind == "enum":
        schema["enum"] = [*rule.enum_of(type_).names, *[None] * type_.optional]
    elif type_.kind == "date":
        schema |= _DATE
        if limits:
            low, high = day_text(int(limits.low)), day_text(int(limits.high))
            schema["description"] += f", from {low} to {high}"
    elif limits:
        step = type_.wire_step
        schema |= {"minimum": limits.low // step, "maximum": limits.high // step}
    return schema


def _description(type_: Type) -> str:
    spelled = spell_type(type_)
    if type_.step:
        return f"{spelled}, as a count of steps: 1 is {spell_value(type_.step, type_)}"
    if type_.unit:
        return f"{spelled}, as a whole number of {type_.unit}"
    return f"{spelled}, as YYYY-MM-DD" if type_.kind == "date" else spelled
