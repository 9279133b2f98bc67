"""Reads values for the inputs that records lack, from a manifest and from `--fill`."""

import codecs
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec

from rulec.core.rule import Rule
from rulec.evaluate import Refusal
from rulec.evaluate.wire import read_input
from rulec.origin.written import WrittenRule
from rulec.replay.forms import CannotCompare
from rulec.replay.reading import decode_exactly, exact_number


class _Manifest(msgspec.Struct, forbid_unknown_fields=True):
    fills: dict[str, Any]
    rule: str | None = None


def fills_of(
    rules: Sequence[WrittenRule], manifest: bytes | None, flags: Sequence[str]
) -> dict[str, Any]:
    """A fill is written as a record would have it: for the first of `rules` with that input."""
    given = {} if manifest is None else _in_manifest(rules, manifest)
    readings = {name: [value] for name, value in given.items()}
    names = [flag.partition("=")[0] for flag in flags]
    for flag in flags:
        name, equals, text = flag.partition("=")
        if not equals:
            raise CannotCompare(f"--fill {flag}: write NAME=VALUE")
        if names.count(name) > 1:
            raise CannotCompare(f"--fill gives {name} more than once")
        readings[name] = [text]
        with suppress(msgspec.DecodeError, UnicodeError):
            readings[name].insert(0, decode_exactly(text))
    return {name: _first_admitted(rules, name, values) for name, values in readings.items()}


def _in_manifest(rules: Sequence[WrittenRule], text: bytes) -> dict[str, Any]:
    decoder = msgspec.json.Decoder(_Manifest, float_hook=exact_number)
    try:
        manifest = decoder.decode(text.removeprefix(codecs.BOM_UTF8))
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise CannotCompare(
            f'the manifest must be {{"rule":…,"fills":{{…}}}} in UTF-8: {error}'
        ) from None
    if manifest.rule and not any(manifest.rule in (rule.name, rule.origin.alias) for rule in rules):
        raise CannotCompare(f"the manifest is for {manifest.rule}, not for {rules[-1].name}")
    return manifest.fills


def _first_admitted(rules: Sequence[Rule], name: str, readings: Sequence[Any]) -> Any:
    declared = {g.name: (rule, g) for rule in reversed(rules) for g in (*rule.inputs, *rule.fields)}
    if name not in declared:
        raise CannotCompare(f"cannot fill {name}: the inputs are {', '.join(declared)}")
    for value in readings:
        try:
            read_input(*declared[name], {name: value})
        except Refusal as refusal:
            why = refusal.what
        else:
            return value
    raise CannotCompare(f"cannot fill {name}: {why}")
