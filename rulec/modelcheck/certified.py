"""Writes the certificate's tables as Rust, from its JSON and from nothing that lowering made.

Every value is an `Option<i64>` or an `Option<&str>`. Of the generated module this side knows only
the step that each integer is counted in.
"""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

import msgspec

from rulec.core.types import INT64_MAX
from rulec.targets.rust.proof_plan import Holder
from rulec.targets.text import panic_message, quoted

Json = Any


class CertifiedRow(NamedTuple):
    ordinal: int
    """From 1, and different for each row of the rule."""
    table: Json
    row: Json


class CertifiedSet(NamedTuple):
    name: str
    outputs: list[str]
    rows: list[CertifiedRow]
    """In the order in which they are tried."""


class Certified:
    def __init__(self, excerpt: bytes, holders: Mapping[str, Holder]) -> None:
        document = msgspec.json.decode(excerpt)
        self._holders = holders
        self.enums: dict[str, list[str]] = document["enums"]
        self.inputs: list[Json] = document["inputs"]
        self.elements: Json = document["elements"]
        fields = self.elements["fields"] if self.elements else []
        columns = [column for each in document["sets"] for column in each["outputs"]]
        self._types = document["types"] | {
            it["name"]: it["type"] for it in (*self.inputs, *fields, *columns)
        }
        self.sets: list[CertifiedSet] = []
        for each in document["sets"]:
            tried = [(table, row) for table in reversed(each["tables"]) for row in table["rows"]]
            first = 1 + sum(len(earlier.rows) for earlier in self.sets)
            rows = [CertifiedRow(ordinal, *pair) for ordinal, pair in enumerate(tried, first)]
            outputs = [column["name"] for column in each["outputs"]]
            self.sets.append(CertifiedSet(each["tables"][0]["name"], outputs, rows))
        self._locals = {name: f"v{index}" for index, name in enumerate(self._types)}

    def arguments(self, certified: CertifiedSet) -> list[str]:
        """What the module passes to the set's function, after the row that it fired."""
        return [self._holders[name].code or self._any(name) for name in self._reads(certified)]

    def function(self, name: str, certified: CertifiedSet) -> Iterator[str]:
        """A function that panics unless the row and its values are the certificate's."""
        parameters = [f"{self._locals[it]}: {self._type(it)}" for it in self._reads(certified)]
        yield "#[inline(always)]"
        yield f"pub fn {name}(fired: u32, {', '.join(parameters)}) {{"
        for ordinal, table, row in certified.rows:
            where = f"row {row['number']} of {table['name']}"
            tests = map(self._accepts, table["inputs"], row["cells"])
            yield f"if {' && '.join(['true', *tests])} {{"
            other_row = f"the certificate fires {where}, and the Rust another row"
            yield f"assert!(fired == {ordinal}, {panic_message(other_row)});"
            for column, cell in zip(certified.outputs, row["outputs"], strict=True):
                if self._holders[column].code:
                    other_value = f"{where} gives another {column} than in the certificate"
                    yield f"assert!({self._equals(column, cell)}, {panic_message(other_value)});"
            yield "return; }"
        no_row = f"no row of {certified.name} matches in the certificate"
        yield f"panic!({panic_message(no_row)}) }}"

    def _reads(self, certified: CertifiedSet) -> list[str]:
        columns = [name for it in certified.rows for name in it.table["inputs"]]
        named = [c[1] for it in certified.rows for c in it.row["outputs"] if c[0] == "name"]
        kept = [name for name in certified.outputs if self._holders[name].code]
        return list(dict.fromkeys([*columns, *named, *kept]))

    def _type(self, name: str) -> str:
        return "Option<&str>" if self._types[name]["kind"] == "string" else "Option<i64>"

    def _any(self, name: str) -> str:
        """For a value that the module does without, so that any one must give the same row."""
        type_, holder = self._types[name], self._holders[name]
        if type_["kind"] == "string":
            value = '""'
        elif type_["kind"] == "enum":
            value = f"probes::within(0, {len(self.enums[type_['enum']]) - 1})"
        elif type_["kind"] == "bool":
            value = "probes::within(0, 1)"
        else:
            value = f"probes::within({holder.low}, {holder.high})"
        present = "probes::within(0, 1) == 1" if type_.get("optional") else "true"
        return f"({present}).then_some({value})"

    def _accepts(self, name: str, cell: Json) -> str:
        local = self._locals[name]
        match cell:
            case ["any"]:
                return "true"
            case ["in", values]:
                return self._among(name, values)
            case ["not", values]:
                return f"!{self._among(name, values)}"
            case ["bounds", bounds]:
                low, high = _integers_within(bounds, self._holders[name].step)
                return f"matches!({local}, Some({low}..={high}))" if low <= high else "false"
            case ["starts_with", prefixes]:
                tests = " || ".join(f"text.starts_with({quoted(it)})" for it in prefixes)
                return f"{local}.is_some_and(|text| {tests})"
        raise ValueError(f"not a cell: {cell}")

    def _among(self, name: str, values: list[Json]) -> str:
        patterns = [pattern for value in values if (pattern := self._pattern(name, value))]
        return f"matches!({self._locals[name]}, {' | '.join(patterns)})" if patterns else "false"

    def _pattern(self, name: str, value: Json) -> str:
        """Empty for a number that the module cannot hold."""
        match value:
            case ["none"]:
                return "None"
            case ["bool", truth]:
                return f"Some({int(truth)})"
            case ["text", text] if enum := self._types[name].get("enum"):
                return f"Some({self.enums[enum].index(text)})"
            case ["text", text]:
                return f"Some({quoted(text)})"
        steps = Fraction(value[1]) / self._holders[name].step
        return f"Some({steps})" if steps.denominator == 1 and abs(steps) <= INT64_MAX else ""

    def _equals(self, column: str, cell: Json) -> str:
        if cell[0] != "name":
            return self._among(column, [cell])
        ratio = self._holders[cell[1]].step / self._holders[column].step
        return (
            f"{self._times(column, ratio.denominator)} == {self._times(cell[1], ratio.numerator)}"
        )

    def _times(self, name: str, factor: int) -> str:
        local = self._locals[name]
        return local if factor == 1 else f"{local}.map(|value| value * {factor})"


def _integers_within(bounds: list[Json], step: Fraction) -> tuple[int, int]:
    low, high = -INT64_MAX - 1, INT64_MAX
    for op, bound in bounds:
        steps = Fraction(bound) / step
        if op in (">", ">="):
            low = max(low, math.floor(steps) + 1 if op == ">" else math.ceil(steps))
        else:
            high = min(high, math.ceil(steps) - 1 if op == "<" else math.floor(steps))
    return low, high
