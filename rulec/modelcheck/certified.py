"""Writes the certificate's tables as Rust, from its JSON and from nothing that lowering made.

Every value is an `Option<i64>` or an `Option<&str>`. Of the generated module this side knows only
the step that each integer is counted in, and the code of each value that a table reads.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import count
from typing import Any, NamedTuple

import msgspec

from rulec.core.names import INTERNAL_ROWS, written_name
from rulec.core.types import INT64_MAX
from rulec.modelcheck.results import Broken
from rulec.targets.rust.proof_plan import ProofPlan
from rulec.targets.text import panic_message, quoted

Json = Any


class CertifiedRow(NamedTuple):
    ordinal: int
    """From 1, and different for each written row of the rule. It is 0 for an internal row."""
    table: Json
    row: Json


class CertifiedSet(NamedTuple):
    name: str
    outputs: list[str]
    rows: list[CertifiedRow]
    """In the order in which they are tried."""


class Certified:
    def __init__(self, excerpt: bytes, plan: ProofPlan) -> None:
        document = msgspec.json.decode(excerpt)
        self._holders, self._formulas = plan.holders, plan.formulas
        self._out_of_scope = plan.out_of_scope
        self.enums: dict[str, list[str]] = document["enums"]
        lists = document["elements"] or []
        lists = lists if isinstance(lists, list) else [lists]
        fields = [field for each in lists for field in each["fields"]]
        columns = [column for each in document["sets"] for column in each["outputs"]]
        self._types = document["types"] | {
            it["name"]: it["type"] for it in (*document["inputs"], *fields, *columns)
        }
        self.sets: list[CertifiedSet] = []
        ordinals = count(1)
        for each in _with_answers(document["sets"], plan):
            rows = [
                CertifiedRow(next(ordinals) if row["number"] < INTERNAL_ROWS else 0, table, row)
                for table in reversed(each["tables"])
                for row in table["rows"]
            ]
            name, outputs = each["tables"][0]["name"], [it["name"] for it in each["outputs"]]
            if name in plan.comments:
                self.sets.append(CertifiedSet(name, outputs, rows))
            elif any(row.ordinal for row in rows) or self._kept(outputs):
                raise Broken(f"the module lacks the table {written_name(name)}; generate it again")
        self._locals = {name: f"v{index}" for index, name in enumerate(self._types)}

    def arguments(self, certified: CertifiedSet) -> list[str]:
        """What the module passes to the set's function, after the row that it fired."""
        hidden = self._out_of_scope.get(certified.name, ())
        values = [
            (name not in hidden and self._holders[name].code) or self._any(name, certified)
            for name in self._reads(certified)
        ]
        return values + [f"|| {code}" for code in self._closures(certified).values()]

    def function(self, name: str, certified: CertifiedSet) -> Iterator[str]:
        """A function that panics unless the row and its values are the certificate's."""
        parameters = [f"{self._locals[it]}: {self._type(it)}" for it in self._reads(certified)]
        closures = {key: f"f{index}" for index, key in enumerate(self._closures(certified))}
        parameters += (f"{f}: impl Fn() -> {self._type(key[1])}" for key, f in closures.items())
        kept, whole = self._kept(certified.outputs), written_name(certified.name)
        yield "#[inline(always)]"
        yield f"pub fn {name}<'a>(fired: u32, {', '.join(parameters)}) {{"
        for at, (ordinal, table, row) in enumerate(certified.rows):
            where = f"row {row['number']}" if ordinal else "no further row"
            where += f" of {written_name(table['name'])}"
            tests = map(self._accepts, table["inputs"], row["cells"])
            yield f"if {' && '.join(['true', *tests])} {{"
            other_row = f"the certificate fires {where}, and the Rust another row"
            yield f"assert!(fired == {ordinal}, {panic_message(other_row)});"
            for column, cell in zip(certified.outputs, row["outputs"], strict=True):
                if column not in kept:
                    continue
                if not self._is_formula(cell):
                    same = self._equals(column, cell)
                elif closure := closures.get((at, column)):
                    same = f"{self._locals[column]} == {closure}()"
                else:
                    same = "false"  # the module left the row out, as one that cannot fire
                giver = where if ordinal else whole
                other_value = (
                    f"{giver} gives another {written_name(column)} than in the certificate"
                )
                yield f"assert!({same}, {panic_message(other_value)});"
            yield "return; }"
        yield f"panic!({panic_message(f'no row of {whole} matches in the certificate')}) }}"

    def _kept(self, columns: list[str]) -> list[str]:
        """Those that the module computes."""
        return [name for name in columns if name in self._holders and self._holders[name].code]

    def _is_formula(self, cell: Json) -> bool:
        """Whether the cell names a value that exists only inside its row."""
        return bool(cell[0] == "name" and cell[1] not in self._holders)

    def _closures(self, certified: CertifiedSet) -> dict[tuple[int, str], str]:
        """The code of each such cell, by its row's position and its column."""
        found = {}
        for at, (ordinal, table, row) in enumerate(certified.rows):
            rows, last = self._formulas.get(table["name"], {}), table["rows"][-1]
            # Internal rows that agree with the last are one branch with it.
            is_merged = not ordinal and row["outputs"] == last["outputs"]
            own = rows.get(row["number"]) or (rows.get(last["number"], {}) if is_merged else {})
            for column, cell in zip(certified.outputs, row["outputs"], strict=True):
                if column in own and self._is_formula(cell):
                    found[at, column] = own[column]
        return found

    def _reads(self, certified: CertifiedSet) -> list[str]:
        columns = [name for it in certified.rows for name in it.table["inputs"]]
        cells = (cell for it in certified.rows for cell in it.row["outputs"])
        named = [cell[1] for cell in cells if cell[0] == "name" and not self._is_formula(cell)]
        return list(dict.fromkeys([*columns, *named, *self._kept(certified.outputs)]))

    def _type(self, name: str) -> str:
        return "Option<&'a str>" if self._types[name]["kind"] == "string" else "Option<i64>"

    def _any(self, name: str, certified: CertifiedSet) -> str:
        """For a value that the module does without, so that any one must give the same row."""
        type_, holder = self._types[name], self._holders[name]
        if type_["kind"] == "string":
            texts = [quoted(text) for text in _of_each_kind(name, certified)]
            value = f"[{', '.join(texts)}][probes::within(0, {len(texts) - 1}) as usize]"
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


def _of_each_kind(name: str, certified: CertifiedSet) -> list[str]:
    """A string for each way in which the set's cells can take that column."""
    named = {""}
    for _, table, row in certified.rows:
        for column, cell in zip(table["inputs"], row["cells"], strict=True):
            if column == name and cell[0] == "starts_with":
                named.update(cell[1])
            elif column == name and cell[0] in ("in", "not"):
                named.update(value[1] for value in cell[1] if value[0] == "text")
    # No text in a rule has a line end.
    return [text + ending for text in sorted(named) for ending in ("", "\n")]


def _with_answers(sets: list[Json], plan: ProofPlan) -> Iterator[Json]:
    """Joins a set that gives case numbers, where the module has none, with what answers those."""
    numbers = {it["name"] for each in sets for it in each["outputs"]} - plan.holders.keys()
    answers = {
        name: each for each in sets for name in each["tables"][0]["inputs"] if name in numbers
    }
    for each in sets:
        names = [column["name"] for column in each["outputs"]]
        if names[0] in answers:
            yield _joined(each, [answers[name] for name in names])
        elif not any(each is answer for answer in answers.values()):
            yield each


def _joined(cases: Json, answers: list[Json]) -> Json:
    by_case = [
        {
            tuple(case): row["outputs"]
            for row in each["tables"][0]["rows"]
            for case in row["cells"][0][1]
        }
        for each in answers
    ]

    def answered(row: Json) -> Json:
        pairs = zip(by_case, row["outputs"], strict=True)
        return row | {"outputs": [cell for known, case in pairs for cell in known[tuple(case)]]}

    return {
        "outputs": [column for each in answers for column in each["outputs"]],
        "tables": [
            table | {"rows": list(map(answered, table["rows"]))} for table in cases["tables"]
        ],
    }


def _integers_within(bounds: list[Json], step: Fraction) -> tuple[int, int]:
    low, high = -INT64_MAX - 1, INT64_MAX
    for op, bound in bounds:
        steps = Fraction(bound) / step
        if op in (">", ">="):
            low = max(low, math.floor(steps) + 1 if op == ">" else math.ceil(steps))
        else:
            high = min(high, math.ceil(steps) - 1 if op == "<" else math.floor(steps))
    return low, high
