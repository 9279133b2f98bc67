"""Presents a proto message as a contract, or reads the values of a proto enum."""

import json
from contextlib import suppress
from functools import cache
from typing import Any

import protovalidate
from google.protobuf import json_format, message_factory

from rulec.contracts.conditions import Condition
from rulec.contracts.contract import Contract, Field, Narrowing, Reading, Unreadable, short_name
from rulec.contracts.ordinals import Path, Words
from rulec.contracts.proto import fields
from rulec.contracts.proto.compiling import ProtoFile
from rulec.contracts.proto.reader import ProtoReader
from rulec.report.finding import say

_REFUSALS = (
    json_format.Error,
    protovalidate.CompilationError,
    protovalidate.EvaluationError,
    ValueError,  # for descriptors that protoc takes and the validator does not
)


class ProtoContract(Contract):
    has_defaults = True

    def __init__(self, file: ProtoFile, name: str) -> None:
        self._file, self.digests = file, file.digests
        self._fields = cache(self._read_fields)
        self._message: Any = file.named(file.pool.FindMessageTypeByName, name)
        if self._message is None:
            raise Unreadable(say("it has no message named {name}", name=name))

    def names(self, path: Path) -> list[str]:
        return list(self._fields(path))

    def field(self, path: Path, name: str) -> Field:
        return self._fields(path)[name]

    def allowed(self, reading: Reading) -> Condition:
        return ProtoReader(self._file, reading).read(self._message)

    def as_sent(self, message: Any) -> Any | None:
        parsed = message_factory.GetMessageClass(self._message)()
        with suppress(*_REFUSALS):
            json_format.ParseDict(message, parsed, descriptor_pool=self._file.pool)
            if not protovalidate.Validator().collect_violations(parsed):
                return json_format.MessageToDict(parsed, descriptor_pool=self._file.pool)
        return None

    def narrowing(self, path: Path, wanted: Narrowing) -> str | None:
        field, options = self._field(path), ["required = true"] * wanted.required
        if wanted.numbers:
            possible = fields.values(field, Words())
            low = max(wanted.numbers[0], possible[0][0])
            high = min(wanted.numbers[1], possible[-1][1])
            options += [f"{fields.type_name(field)} = {{gte: {low}, lte: {high}}}"] * (low <= high)
        if wanted.lengths:
            options.append("repeated = {{min_items: {}, max_items: {}}}".format(*wanted.lengths))
        if wanted.values:
            listed = ", ".join(json.dumps(v, ensure_ascii=False) for v in wanted.values)
            options.append(f"{fields.type_name(field)} = {{in: [{listed}]}}")
        elif wanted.pattern:
            options.append(f'string.pattern = "{wanted.pattern}"')
        elif wanted.dates:
            test = "this >= '{}' && this <= '{}'".format(*wanted.dates)
            options.append(f'cel = {{id: "{field.name}_range", expression: "{test}"}}')
        elif wanted.kind == "string":
            options.append("string.min_len = 1")
        return f"[{', '.join(f'(buf.validate.field).{o}' for o in options)}]" if options else None

    def ordering(self, left: Path, relation: str, right: Path) -> str | None:
        def value(path: Path) -> str:
            name = ".".join(["this", *map(str, path)])
            return f"size({name})" if self._field(path).is_repeated else name

        test = f"{value(left)} {relation} {value(right)}"
        rule = f'id: "{left[-1]}_and_{right[-1]}", expression: "{test}"'
        return f"option (buf.validate.message).cel = {{{rule}}};"

    def _read_fields(self, path: Path) -> dict[str, Field]:
        message = self._field(path).message_type if path else self._message
        named: dict[str, Field] = {}
        for field in map(fields.declared, fields.members(message).values()):
            for key in field.keys:
                if named.setdefault(key, field) is not field:
                    raise Unreadable(say("two fields may both be sent as {name}", name=key))
        return named

    def _field(self, path: Path) -> Any:
        message, field = self._message, None
        for name in (key for key in path if isinstance(key, str)):
            field = fields.members(message)[name]
            message = field.message_type
        return field


def proto_enum(file: ProtoFile, name: str) -> list[str]:
    if (enum := file.named(file.pool.FindEnumTypeByName, name)) is None:
        raise Unreadable(say("it has no enum named {name}", name=name))
    named = (v for v in enum.values if v.number or not v.name.endswith("_UNSPECIFIED"))
    return [short_name(enum.name, value.name) for value in named]
