"""Translates a message type and its Protovalidate rules into a condition on ordinals.

A field that tracks presence is MISSING while it is unset. Any other field holds its default then,
and is MISSING only when the message around it is.
"""

import itertools
from collections.abc import Iterator
from typing import Any

from rulec import intsets
from rulec.contracts import ordinals
from rulec.contracts.conditions import ANYTHING, Condition, all_of, any_of
from rulec.contracts.contract import Reading
from rulec.contracts.ordinals import ONLY_MISSING, ONLY_OBJECT, Path
from rulec.contracts.proto import fields, rules
from rulec.contracts.proto.compiling import ProtoFile

_WELL_KNOWN_SAMPLES = {"Timestamp": "2030-01-01T00:00:00Z", "Duration": "1s", "FieldMask": "a"}


class ProtoReader:
    def __init__(self, file: ProtoFile, reading: Reading) -> None:
        self._file, self._reading = file, reading

    def read(self, message: Any) -> Condition:
        is_there = self._reading.at((), ONLY_OBJECT)
        return is_there & self._structure(message, ()) & self._rules(message, ())

    def _inside(self, message: Any, path: Path) -> Iterator[tuple[Any, Path]]:
        """The fields that matter."""
        for name, field in fields.members(message).items():
            if (child := (*path, name)) in self._reading.paths:
                yield field, child

    def _structure(self, message: Any, path: Path) -> Condition:
        """What any message of the type is like, valid or not."""
        reading, parts = self._reading, []
        for field, child in self._inside(message, path):
            one = fields.values(field, reading.words)
            possible = ordinals.LISTS if field.is_repeated else one
            parts.append(reading.at(child, ordinals.joined(possible, ONLY_MISSING)))
            # Protovalidate and some parsers overlook proto2's `required`. A request keeps to it
            # where that is beside the point.
            is_filled = field.is_required and reading.for_request and child not in reading.given
            if is_filled or not field.has_presence:
                parts.append(reading.at(path, ONLY_MISSING) | reading.at(child, possible))
            for inner in reading.children(child) if field.is_repeated else [child]:
                parts += (
                    reading.at(inner, ordinals.joined(one, ONLY_MISSING)),
                    self._structure(field.message_type, inner),
                )
        for oneof in message.oneofs if fields.members(message) else ():
            present = [
                (f, c) for f, c in self._inside(message, path) if f.containing_oneof == oneof
            ]
            parts.append(self._at_most_one(present))
        return all_of(parts)

    def _rules(self, message: Any, path: Path) -> Condition:
        """What a valid message is like, if there is one at the path."""
        if path not in self._reading.opened or not fields.members(message):
            return ANYTHING
        own = self._file.rules(message, "message")
        groups = [
            (group.get("fields", []), group.get("required")) for group in own.get("oneof", [])
        ]
        parts = [self._cel(own, path, None, message)]
        for oneof in message.oneofs:
            if self._file.rules(oneof, "oneof").get("required"):
                parts.append(self._one_of(message, path, [f.name for f in oneof.fields], True))
        parts += [self._one_of(message, path, *group) for group in groups]
        for name, field in fields.members(message).items():
            if self._reading.for_request and (
                field.is_required or self._file.rules(field, "field")
            ):
                self._reading.want((*path, name))
        grouped = {name for names, _ in groups for name in names}
        parts += [
            self._field(f, c, f.name in grouped) for f, c in list(self._inside(message, path))
        ]
        return self._reading.at(path, ONLY_MISSING) | all_of(parts)

    def _field(self, field: Any, path: Path, is_grouped: bool) -> Condition:
        own = self._file.rules(field, "field")
        if field.is_required and not own.get("required"):
            self._reading.leave_unread(path, "proto2's required")
        if self._file.rules(field, "rules", package="validate"):
            self._reading.leave_unread(path, "protoc-gen-validate's rules")
        ignore = own.get("ignore", "IGNORE_IF_ZERO_VALUE" if is_grouped else "")
        if ignore == "IGNORE_ALWAYS":
            return ANYTHING
        if field.is_repeated:
            checked = self._list(field, path, own)
        else:
            checked = self._value(field, path, own)
        if own.get("required"):
            return self._is_set(field, path, True) & checked
        if field.has_presence or ignore == "IGNORE_IF_ZERO_VALUE":
            return self._is_set(field, path, False) | checked
        return checked

    def _list(self, field: Any, path: Path, own: dict[str, Any]) -> Condition:
        counts = own.get("repeated", {})
        least, most = int(counts.get("min_items", 0)), int(counts.get("max_items", 2**32))
        valid = self._reading.at(path, ordinals.lengths(least, most)) & self._cel(own, path, field)
        others = (rule for rule in counts if rule not in ("min_items", "max_items", "items"))
        self._reading.leave_unread(path, *others)
        for element in self._reading.children(path):
            checked = self._value(field, element, counts.get("items", {}))
            valid &= self._reading.at(element, ONLY_MISSING) | checked
        return valid

    def _value(self, field: Any, path: Path, own: dict[str, Any]) -> Condition:
        reading, type_name = self._reading, fields.type_name(field)
        allowed, unread = rules.passing(field, own.get(type_name, {}), reading.words)
        others = own.keys() - {type_name, "required", "ignore", "cel", "cel_expression"}
        reading.leave_unread(path, *unread, *sorted(others))
        if reading.for_request:
            reading.samples[path] = (
                {str: "AAAA"} if type_name == "bytes" else rules.sample(own.get(type_name, {}))
            )
            if type_name == "message" and field.message_type.file.package == "google.protobuf":
                reading.samples[path][dict] = _WELL_KNOWN_SAMPLES.get(field.message_type.name, {})
        message = field.message_type
        valid = reading.at(path, allowed) & self._cel(own, path, field, message)
        return valid & self._rules(message, path)

    def _cel(self, own: dict[str, Any], path: Path, field: Any, message: Any = None) -> Condition:
        expressions = [rule.get("expression", "") for rule in own.get("cel", [])]
        parts = []
        for expression in expressions + own.get("cel_expression", []):
            from rulec.contracts.proto.cel import CelReader, Member  # its parser is slow to load

            reader = CelReader(self._reading, Member(path, field, message), self._is_set)
            parts.append(reader.passes(expression))
            if not reader.is_exact:
                self._reading.leave_unread(path, f"part of CEL `{expression}`")
        return all_of(parts)

    def _one_of(self, message: Any, path: Path, names: list[str], is_required: bool) -> Condition:
        known = fields.members(message)
        listed = [(known[name], (*path, name)) for name in names if name in known]
        for _, child in listed:
            self._reading.want(child)
        some = any_of(self._is_set(*member, True) for member in listed)
        if len(listed) < len(names):
            some = self._reading.leave_unread(path, "oneof")
        return self._at_most_one(listed) & (some if is_required else ANYTHING)

    def _at_most_one(self, listed: list[tuple[Any, Path]]) -> Condition:
        if len(listed) < 2:
            return ANYTHING
        unset = [self._is_set(*member, False) for member in listed]
        return any_of(map(all_of, itertools.combinations(unset, len(unset) - 1)))

    def _is_set(self, field: Any, path: Path, wanted: bool) -> Condition:
        if field is None:
            return ANYTHING
        default = [] if field.has_presence else [fields.default_ordinal(field, self._reading.words)]
        unset = intsets.of([ordinals.MISSING, *default])
        return (self._reading.not_at if wanted else self._reading.at)(path, unset)
