"""Turns JSON lines into typed calls of a Wasm component, and its answers into records.

Only what WIT's types cannot carry is refused here: a value that is missing or of the wrong kind,
an unknown enum word, an integer past 64 bits. Ranges, constraints and lengths are the component's
to refuse. Its custom section `rulec:wire` supplies the names.
"""

import json
import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import Any, TypeAlias

_Object: TypeAlias = dict[str, Any]

_EPOCH = date(1970, 1, 1)
_MISSING = object()
_LONG_ESCAPES = {json.dumps(control)[1:-1]: f"\\u{ord(control):04x}" for control in "\b\t\n\f\r"}


class Refused(Exception):
    def __init__(self, kind: str, what: str) -> None:
        self.kind, self.what = kind, what


class Caller:
    """`call` returns the traced answer or raises Refused. `new_record` makes an empty record."""

    def __init__(
        self, wire: _Object, call: Callable[[list[Any]], Any], new_record: Callable[[], object]
    ) -> None:
        self._wire, self._call, self._new_record = wire, call, new_record
        self._state: object = None
        self._fault: str | None = None

    def answer(self, line: bytes) -> str:
        try:
            reply = self._reply(_parsed(line))
        except Refused as refusal:
            reply = {"refused": refusal.kind, "error": refusal.what}
        text = json.dumps(reply, ensure_ascii=False, separators=(",", ":"))
        return re.sub(r"\\.", lambda escape: _LONG_ESCAPES.get(escape[0], escape[0]), text)

    def _reply(self, message: _Object) -> _Object:
        machine, given = self._wire["machine"], message.get("in")
        if machine and "machine" in message:
            return {"initial": machine["initial"], "final": machine["final"]}
        if not isinstance(given, dict):
            raise Refused("input", self._wire["bad_line"])
        if machine and (step := message.get("step")) in ("start", "next"):
            given[machine["in"]] = message.get("state") if step == "start" else self._state
        record = self._record(*self._called(given))
        if machine:
            self._state = record["observed"][machine["out"]]
        return record

    def _called(self, given: _Object) -> tuple[list[Any], Any]:
        """The arguments and the answer.

        A value that cannot be passed is refused only if the component finds no earlier one out of
        range. So it is called all the same, with stand-ins from that value on.
        """
        self._fault = None
        arguments = [self._take(port, given) for port in self._wire["inputs"]]
        earlier = self._wire["entry_refusals"][: len(arguments) if self._fault else None]
        arguments += (self._elements(listed, given) for listed in self._wire["lists"])
        try:
            answer = self._call(arguments)
        except Refused as refusal:
            if self._fault is None or refusal.what in earlier:
                raise
        if self._fault is not None:
            raise Refused("input", self._fault)
        return arguments, answer

    def _take(self, port: _Object, record: _Object) -> object:
        if self._fault is None:
            try:
                return _typed(port, record.get(port["name"], _MISSING))
            except ValueError:
                self._fault = port["refusal"]
        first_member = next(iter(port["members"].values()), "")
        return {"bool": False, "string": "", "enum": first_member}.get(port["kind"], port["low"])

    def _elements(self, listed: _Object, given: _Object) -> list[object]:
        items = None if self._fault else given.get(listed["name"])
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            self._fault = self._fault or listed["refusal"]
            return []
        records = [self._new_record() for _ in items]
        for record, item in zip(records, items, strict=True):
            fields = {port["label"]: self._take(port, item) for port in listed["fields"]}
            vars(record).update(fields or {"unused": False})
        return records

    def _record(self, arguments: list[Any], answer: Any) -> _Object:
        wire = self._wire
        given: _Object = {}
        for listed, items in zip(wire["lists"], arguments[len(wire["inputs"]) :], strict=True):
            given[listed["name"]] = [_object(listed["fields"], item) for item in items]
        for port, argument in zip(wire["inputs"], arguments, strict=False):
            given[port["name"]] = _on_wire(port, argument)
        only, *others = wire["outputs"]
        observed = (
            _object(wire["outputs"], answer.value)
            if others
            else {only["name"]: _on_wire(only, answer.value)}
        )
        trace = [{key: part for key, part in vars(row).items() if part} for row in answer.trace]
        return {"in": given, "observed": observed, "trace": trace}


def _parsed(line: bytes) -> _Object:
    try:
        # NaN and Infinity are not JSON, and int() refuses them.
        message = json.loads(line.decode("utf-8-sig"), parse_constant=int)
    except (ValueError, RecursionError):
        return {}
    return message if isinstance(message, dict) else {}


def _typed(port: _Object, sent: object) -> object:
    """Raises ValueError for what the port's WIT type cannot hold."""
    match port["kind"], sent:
        case _, None if port["optional"]:
            return None
        case "bool", bool():
            return sent
        # The binding would wrap a larger integer without a word.
        case "int", int(number) if type(number) is int and -(2**63) <= number < 2**63:
            return number
        case "date", str(text) if re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text):
            return (date.fromisoformat(text) - _EPOCH).days
        case "time", str(text) if re.fullmatch("[0-9]{2}:[0-5][0-9]", text):
            return 60 * int(text[:2]) + int(text[3:])
        case "enum", str(name) if name in port["members"]:
            return port["members"][name]
        case "string" | "digits", str(text):
            return text.encode().decode()  # a lone surrogate has no UTF-8 form
    raise ValueError(sent)


def _on_wire(port: _Object, typed: Any) -> object:
    if isinstance(typed, list):
        return [_on_wire(port, item) for item in typed]
    if typed is not None and port["kind"] == "time":
        return f"{typed // 60:02}:{typed % 60:02}"
    if typed is not None and port["kind"] == "date":
        return (_EPOCH + timedelta(typed)).isoformat()
    return next((name for name, label in port["members"].items() if label == typed), typed)


def _object(ports: list[_Object], record: object) -> _Object:
    return {port["name"]: _on_wire(port, vars(record)[port["label"]]) for port in ports}
