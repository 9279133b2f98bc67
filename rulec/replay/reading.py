"""Reads each line of a fixtures file as a record, or as a problem.

A decoder made for the form accepts a line in one pass. Only a line that it rejects is read again,
to say why. Whether an input's value is admitted is left to the rule.
"""

import codecs
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Meta, Raw, Struct
from msgspec.structs import astuple, replace

from rulec.core.spelling import spell_value
from rulec.core.types import Type, as_text
from rulec.replay.forms import Form, Slot, Values
from rulec.report.finding import Prose, say

MOST_LINE_BYTES = 16 << 20
_MOST_DIGITS = 1_000  # `1e999999999` would take minutes to write out
_KEYS = ("in", "observed", "tag", "trace", "ts", "by", "rule")
_SCALAR = int | float | str | bool | None
_UNREADABLE = (msgspec.DecodeError, UnicodeError, RecursionError)


class TraceEntry(Struct, gc=False, forbid_unknown_fields=True):
    table: str
    row: int | Annotated[float, Meta(multiple_of=1)]
    label: str = ""


class Recorder(Struct, frozen=True, gc=False):
    """The rule that answered a record, as its generated code names it."""

    name: str
    version: str | None = None
    digest: str = ""


class Record(Struct, gc=False):
    line: int
    tag: str
    call: Values
    observed: Values = ()
    trace: list[TraceEntry] | None = None
    filled: tuple[str, ...] = ()
    recorder: Recorder | None = None


class Problem(Struct, gc=False):
    line: int
    tag: str
    kind: str  # not_json, unknown_key, missing, bad_value or other_rule
    what: Prose


def exact_number(text: str) -> int | Fraction | float:
    """Spreadsheets write 900 as `900.0` or `9e2`. An enormous one is NaN, which no slot takes."""
    try:
        number = Decimal(text)
    except InvalidOperation:
        return math.nan
    if max(len(text), abs(number.adjusted())) > _MOST_DIGITS:
        return math.nan
    numerator, denominator = number.as_integer_ratio()
    return numerator if denominator == 1 else Fraction(numerator, denominator)


decode_exactly = msgspec.json.Decoder(float_hook=exact_number).decode


def lines_of(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """A line that is too long comes cut short, though still too long."""
    rest = b""
    for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        rest = rest[: MOST_LINE_BYTES + 1]
        yield from lines
    yield rest


class RecordReader:
    def __init__(
        self, inputs: Form, outputs: Form | None, fills: Mapping[str, Any], names: Collection[str]
    ) -> None:
        """Without `outputs`, what a record observed is not read. `names` are those of the rule."""
        self.inputs, self.outputs, self.fills, self._names = inputs, outputs, fills, names
        observed = _struct(outputs or (), {}, _output_type)
        fields: list[Any] = [
            ("given", _struct(inputs, fills, _input_type)),
            ("observed", Raw, None) if outputs is None else ("observed", observed),
            ("tag", str | int | None, None),
            ("trace", list[TraceEntry] | None, None),
            ("ts", Raw, None),
            ("by", Raw, None),
            ("rule", Recorder | None, None),
        ]
        line = msgspec.defstruct(
            "Line", fields, rename={"given": "in"}, forbid_unknown_fields=True, gc=False
        )
        decoder = msgspec.json.Decoder(line, float_hook=exact_number)
        self._decode: Callable[[bytes], Any] = decoder.decode
        self._amounts = [
            (at, slot.type)
            for at, slot in enumerate(outputs or ())
            if slot.type and slot.type.is_numeric
        ]

    def records(self, lines: Iterable[bytes]) -> Iterator[Record | Problem]:
        """One for each line that is not blank."""
        decode, reads_observed = self._decode, self.outputs is not None
        is_flat = not self.fills and all(slot.type for slot in self.inputs)
        for number, line in enumerate(lines, 1):
            if len(line) > MOST_LINE_BYTES:
                what = say("the line is longer than {size} MiB", size=MOST_LINE_BYTES >> 20)
                yield Problem(number, "", "not_json", what)
                continue
            line = line.removeprefix(codecs.BOM_UTF8)
            try:
                read = decode(line)
                observed = astuple(read.observed) if reads_observed else ()
                for at, type_ in self._amounts:
                    if type(observed[at]) is not int:
                        _check_output(observed[at], type_)
            except _UNREADABLE as error:
                if line.strip():
                    yield self._problem(number, line, error)
                continue
            tag = "" if read.tag is None else str(read.tag)
            if read.rule and read.rule.name not in self._names:
                yield Problem(number, tag, *_other_rule(read.rule.name))
            elif is_flat:
                yield Record(number, tag, astuple(read.given), observed, read.trace, (), read.rule)
            else:
                filled: dict[str, None] = {}
                call = self._unpacked(self.inputs, read.given, filled)
                yield Record(number, tag, call, observed, read.trace, tuple(filled), read.rule)

    def _unpacked(self, form: Form, given: Struct, filled: dict[str, None]) -> Values:
        values = list(astuple(given))
        for at, slot in enumerate(form):
            if values[at] is UNSET:
                values[at], filled[slot.name] = self.fills[slot.name], None
            elif slot.type is None and slot.needed:
                values[at] = [self._unpacked(slot.fields, each, filled) for each in values[at]]
        return values

    def _problem(self, number: int, line: bytes, error: Exception) -> Problem:
        try:
            message = decode_exactly(line)
        except _UNREADABLE:
            message = None
        if not isinstance(message, dict):
            what = say("a line must be one whole JSON object, in UTF-8")
            return Problem(number, "", "not_json", what)
        other = "bad_value", say("`{why}`", why=error)
        tag = message.get("tag")
        tag = str(tag) if isinstance(tag, str | int) else ""
        return Problem(number, tag, *next(self._faults(message), other))

    def _faults(self, message: dict[str, Any]) -> Iterator[tuple[str, Prose]]:
        try:
            recorder = msgspec.convert(message.get("rule"), Recorder | None)
            if recorder and recorder.name not in self._names:
                yield _other_rule(recorder.name)
        except msgspec.ValidationError:
            yield "bad_value", say("`rule` must be an object of `name`, `version` and `digest`")
        for key in message:
            if key not in _KEYS:
                yield _unknown(key, _KEYS)
        yield from _object_faults("in", message, self.inputs, self.fills, _check_input)
        if self.outputs is not None:
            yield from _object_faults("observed", message, self.outputs, {}, _check_output)


def _input_type(type_: Type) -> Any:
    """Only where the type is Any does the decoder leave a number to `exact_number`."""
    return Any if type_.is_numeric else _SCALAR


def _output_type(type_: Type) -> Any:
    kind: Any = Any if type_.is_numeric else bool if type_.kind == "bool" else str
    if type_.is_list:
        return tuple[kind, ...]
    return kind | None if type_.optional and kind is not Any else kind


def _check_input(value: Any, type_: Type) -> None:
    msgspec.convert(value, _input_type(type_))


def _check_output(value: Any, type_: Type) -> None:
    """A fraction is let through, since an answer that was not rounded is worth comparing."""
    if type_.is_list:
        for item in msgspec.convert(value, tuple[Any, ...]):
            _check_output(item, replace(type_, is_list=False, optional=False))
    elif not type_.is_numeric:
        msgspec.convert(value, _output_type(type_))
    elif not isinstance(value, Fraction):
        msgspec.convert(value, int | None if type_.optional else int)


def _struct(form: Form, fills: Mapping[str, Any], type_of: Callable[[Type], Any]) -> type[Struct]:
    def declared(slot: Slot) -> tuple[Any, ...]:
        if not slot.needed:
            return Any, None
        if slot.type is None:
            return (list[_struct(slot.fields, fills, type_of)],)  # type: ignore[misc]
        if slot.name in fills:
            return type_of(slot.type), UNSET
        return (type_of(slot.type),)

    fields: list[Any] = [(f"slot_{at}", *declared(slot)) for at, slot in enumerate(form)]
    return msgspec.defstruct(
        "Object",
        fields,
        rename={f"slot_{at}": slot.name for at, slot in enumerate(form)},
        kw_only=True,
        forbid_unknown_fields=True,
    )


def _object_faults(
    key: str,
    parent: Mapping[str, Any],
    form: Form,
    fills: Mapping[str, Any],
    check: Callable[[Any, Type], None],
) -> Iterator[tuple[str, Prose]]:
    if not isinstance(given := parent.get(key), dict):
        yield "bad_value" if key in parent else "missing", say("`{key}` must be an object", key=key)
        return
    names = [slot.name for slot in form]
    yield from (_unknown(f"{key}.{name}", names) for name in given if name not in names)
    for slot in (slot for slot in form if slot.needed):
        path = f"{key}.{slot.name}"
        if slot.name not in given:
            if slot.name not in fills:
                yield "missing", say("`{key}` is missing", key=path)
        elif slot.type:
            try:
                check(given[slot.name], slot.type)
            except msgspec.ValidationError:
                yield "bad_value", say("`{key}` must be {kind}", key=path, kind=wanted(slot.type))
        elif isinstance(given[slot.name], list):
            for each in given[slot.name]:
                element = f"{path}[]"
                yield from _object_faults(element, {element: each}, slot.fields, fills, check)
        else:
            yield "bad_value", say("`{key}` must be a list of objects", key=path)


def _other_rule(name: str) -> tuple[str, Prose]:
    return "other_rule", say("the record is of another rule, `{name}`", name=name)


def _unknown(key: str, known: Iterable[str]) -> tuple[str, Prose]:
    what = say("`{key}` is unknown; the keys there are `{keys}`", key=key, keys=", ".join(known))
    return "unknown_key", what


def wanted(type_: Type) -> Prose:
    if type_.is_list:
        return say(
            "an array, in which each item is {kind}", kind=wanted(replace(type_, is_list=False))
        )
    if type_.step and type_.step != 1:
        return say("an integer that counts steps of `{step}`", step=spell_value(type_.step, type_))
    if type_.kind == "time":
        return say('a time such as `"09:30"`')
    if type_.kind == "digits":
        return say(
            '{width} digits in quotes, such as `"{example}"`',
            width=type_.width,
            example=as_text(1, type_),
        )
    if type_.is_numeric:
        return say("an integer, without quotes")
    if type_.kind == "enum":
        return say("a value of `{enum}`, in quotes", enum=type_.enum)
    if type_.kind == "date":
        return say('a date such as `"2031-04-01"`')
    return say("`true` or `false`") if type_.kind == "bool" else say("text, in quotes")
