"""Makes a copy of the generated module that compares itself with the certificate as it runs.

A table's values are local variables, which no caller sees. So the copy gets a call after each
table, which only reads. Everything is added to existing lines or at the end, so that a panic names
its line in the module itself.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from rulec.core.names import written_name
from rulec.modelcheck.certified import Certified, CertifiedSet
from rulec.modelcheck.results import Broken
from rulec.targets.text import panic_message, quoted

_NO_SUCH_ROW = 2**32 - 1
_STRING = r'"(?:[^"\\]|\\.)*"'
_FIRED = re.compile(
    rf"\bfired\((?P<table>{_STRING}), (?P<row>\d+|\w+ as u32), (?P<label>{_STRING}|\w+)\)"
)
_BRANCH = re.compile(
    r"^ *(?:let [^=\n]*= |\} else )?if (?P<condition>(?:.|\n *&&)*?)\s+\{\n"
    r'(?: *//.*\n)? *trace\.push\(fired\("", (?P<ordinal>\d+), ""\)\);',
    re.MULTILINE,
)
_LAST_ROW = """
pub struct LastRow(pub u32);
impl LastRow {
    pub fn push(&mut self, fired: super::Fired) {
        self.0 = fired.row;
    }
}"""
_WITHIN = """
pub fn within(low: i64, high: i64) -> i64 {
    let value: i64 = kani::any();
    kani::assume(low <= value && value <= high);
    value
}"""


def probed(module: str, certified: Certified, comments: Mapping[str, str]) -> str:
    lines = _with_row_ordinals(module, certified).split("\n")
    functions = [_LAST_ROW, _WITHIN]
    places = _statements(lines, certified.sets, comments)
    for index, (each, (start, end)) in enumerate(zip(certified.sets, places, strict=True)):
        arguments = ["trace.0", *certified.arguments(each)]
        overlaps = " ".join(_overlap_checks("\n".join(lines[start:end]), each))
        # It takes the place of the caller's trace, and stays 0 if the table adds no row.
        lines[start] = f"let mut trace = probes::LastRow(0); {lines[start]}"
        lines[end] = f"{overlaps} probes::set_{index}({', '.join(arguments)}); {lines[end]}"
        functions += certified.function(f"set_{index}", each)
    return "\n".join([*lines, "mod probes {", *functions, "}", ""])


def _with_row_ordinals(module: str, certified: Certified) -> str:
    """One integer stands for a row's table, number and label."""
    by_naming = defaultdict[tuple[str, str], dict[int, int]](dict)
    for ordinal, table, row in (row for each in certified.sets for row in each.rows):
        if ordinal:
            naming = quoted(written_name(table["name"])), quoted(row["label"])
            by_naming[naming][row["number"]] = ordinal

    def replaced(call: re.Match[str]) -> str:
        table, row, label = call.group("table", "row", "label")
        if not label.startswith('"'):  # it is looked up as the module runs
            arms = (
                f"{number} if {label} == {text} => {ordinal},"
                for (name, text), ordinals in by_naming.items()
                if name == table
                for number, ordinal in ordinals.items()
            )
            return f'fired("", match {row} {{ {" ".join(arms)} _ => {_NO_SUCH_ROW} }}, "")'
        ordinals = by_naming[table, label]
        if not row.isdigit():
            return f'fired("", {_ordinal_of(row, ordinals)}, "")'
        ordinal = int(row) and ordinals.get(int(row), _NO_SUCH_ROW)
        return f'fired("", {ordinal}, "")'

    return _FIRED.sub(replaced, module)


def _ordinal_of(row: str, ordinals: Mapping[int, int]) -> str:
    """Rust for the ordinal of a row whose number is looked up as the module runs."""
    arms = []
    for _, run in groupby(enumerate(ordinals), lambda it: (it[1] - it[0], ordinals[it[1]] - it[0])):
        numbers = [number for _, number in run]
        first, last = numbers[0], numbers[-1]
        arms.append(f"row @ {first}..={last} => row - {first} + {ordinals[first]},")
    return f"match {row} {{ {' '.join(arms)} _ => {_NO_SUCH_ROW} }}"


def _statements(
    lines: Sequence[str], sets: Sequence[CertifiedSet], comments: Mapping[str, str]
) -> list[tuple[int, int]]:
    """A set's statement runs from its comment to an empty line, or to the end of its block."""
    starts = defaultdict[str, list[int]](list)
    for number, line in enumerate(lines):
        # A long table has the same comment above its functions, where it is not indented.
        if line.startswith(" "):
            starts[line.strip()].append(number)
    expected = Counter(comments[each.name] for each in sets)
    for each in sets:
        if len(starts[comments[each.name]]) != expected[comments[each.name]]:
            table = written_name(each.name)
            raise Broken(
                f"the module does not have the table {table} as generated; generate it again"
            )
    places = []
    for each in sets:
        start = starts[comments[each.name]].pop(0)
        margin, rest = lines[start].partition("//")[0], range(start, len(lines))
        places.append(
            (start, next((n for n in rest if not lines[n].startswith(margin)), len(lines) - 1))
        )
    return places


def _overlap_checks(statement: str, certified: CertifiedSet) -> Iterator[str]:
    """An `else if` hides an overlap, so the module's own conditions are tested one by one."""
    unique = {
        it.ordinal: written_name(it.table["name"])
        for it in certified.rows
        if it.ordinal and it.table["policy"] == "unique"
    }
    conditions: dict[str, list[str]] = {}
    for branch in _BRANCH.finditer(statement):
        if table := unique.get(int(branch["ordinal"])):
            condition = branch["condition"].replace("\n", " ")
            conditions.setdefault(table, []).append(f"u32::from({condition})")
    for table, counts in conditions.items():
        yield f"assert!({' + '.join(counts)} <= 1, {panic_message(f'two rows of {table} match')});"
