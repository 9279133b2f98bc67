"""Builds the JSON Schema of a rule's calls and answers."""

from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

from msgspec.structs import replace

from rulec.core import refusals
from rulec.core.names import written_name
from rulec.core.rule import AnyOutput, Input, Output, Rule, Tally
from rulec.core.spelling import spell_type, spell_value
from rulec.core.types import Type, as_text
from rulec.origin.written import WrittenRule

Schema: TypeAlias = dict[str, Any]
Keys: TypeAlias = Literal["name", "alias"]
_Declared: TypeAlias = Input | AnyOutput

_DIALECT = "https://json-schema.org/draft/2020-12/schema"
# Most validators take `format` for a remark, so the pattern checks the layout at least.
_DATE = {"format": "date", "pattern": "^[0-9]{4}-[0-9]{2}-[0-9]{2}$"}
_MINUTE = "([01][0-9]|2[0-3]):[0-5][0-9]"
_FORMS = {"date": "YYYY-MM-DD", "time": "HH:MM", "digits": "text with its leading zeros"}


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
    for elements in rule.lists:
        listed: Schema = {"type": "array", "items": _object(rule, elements.fields, keys)}
        if (longest := rule.longest_list(elements.name)) is not None:
            listed["maxItems"] = longest
        first |= _property(elements.name, rule.origin.list_aliases[elements.name], listed, keys)
    schema = _object(rule, rule.inputs, keys, first)
    # JSON Schema can neither compare two values nor add any up.
    unsaid = [
        *map(refusals.broken_constraint, rule.constraints),
        *(each.refusal for each in rule.conditions()),
        *(each.refusal for each in rule.guards()),
        *map(refusals.tally_out_of_range, written_tallies(rule)),
    ]
    return {**schema, "description": "; ".join(unsaid)} if unsaid else schema


def written_tallies(rule: WrittenRule) -> list[Tally]:
    """Without the sum that a `spread` may add, which refuses nothing that these do not."""
    return [each for each in rule.tallies() if written_name(each.name) in rule.origin.reductions]


def output_schema(rule: WrittenRule, keys: Keys = "name") -> Schema:
    return _object(rule, rule.outputs, keys)


def _object(
    rule: WrittenRule, values: Iterable[_Declared], keys: Keys, first: Schema | None = None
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


def _value(rule: Rule, value: _Declared) -> Schema:
    type_ = value.type
    if type_.is_list:
        item = _value(rule, Output(value.name, replace(type_, is_list=False), value.name))
        return {"type": "array", "description": _description(type_), "items": item}
    json_type = "integer" if type_.is_numeric else "boolean" if type_.kind == "bool" else "string"
    schema: Schema = {
        "type": [json_type, "null"] if type_.optional else json_type,
        "description": _description(type_),
    }
    limits = value.range if isinstance(value, Input) else None
    if type_.kind == "enum":
        schema["enum"] = [*rule.enum_of(type_).names, *[None] * type_.optional]
    elif type_.kind in _FORMS:
        schema |= _layout(type_, is_input=isinstance(value, Input))
        if limits:
            low, high = (as_text(int(end), type_) for end in (limits.low, limits.high))
            schema["description"] += f", from {low} to {high}"
    elif limits:
        step = type_.wire_step
        schema |= {"minimum": limits.low // step, "maximum": limits.high // step}
    return schema


def _layout(type_: Type, is_input: bool) -> Schema:
    """The length is stated too, as some validators let `$` match before a last line end."""
    if type_.kind == "date":
        return _DATE
    if type_.kind == "time":
        return {"pattern": f"^{_MINUTE}$" if is_input else f"^({_MINUTE}|24:00)$", "maxLength": 5}
    return {"pattern": f"^[0-9]{{{type_.width}}}$", "maxLength": type_.width}


def _description(type_: Type) -> str:
    spelled = spell_type(type_)
    if type_.step:
        return f"{spelled}, as a count of steps: 1 is {spell_value(type_.step, type_)}"
    if type_.unit:
        return f"{spelled}, as a whole number of {type_.unit}"
    return f"{spelled}, as {_FORMS[type_.kind]}" if type_.kind in _FORMS else spelled
