"""Makes a copy of the generated module that compares itself with the certificate as it runs.

A table's values are local variables, which no caller sees. So the copy gets a call after each
table, which only reads. Everything is added to existing lines or at the end, so that a panic names
its line in the module itself.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby

from rulec.modelcheck.certified import Certified, CertifiedSet
from rulec.modelcheck.results import Broken
from rulec.targets.text import panic_message, quoted

_STRING = r'"(?:[^"\\]|\\.)*"'
_FIRED = re.compile(
    rf"\bfired\((?P<table>{_STRING}), (?P<row>\d+|\w+ as u32), (?P<label>{_STRING})\)"
)
_BRANCH = re.compile(
    r"^ *(?:let [^=\n]*= |\} else )?if (?P<condition>(?:.|\n *&&)*?)\s+\{\n"
    r'(?: *//.*\n)? *trace\.push\(fired\("", (?P<ordinal>\d+), ""\)\);',
    re.MULTILINE,
)
_WITHIN = """
pub fn within(low: i64, high: i64) -> i64 {
    let value: i64 = kani::any();
    kani::assume(low <= value && value <= high);
    value
}"""


def probed(module: str, certified: Certified, comments: Mapping[str, str]) -> str:
    lines = _with_row_ordinals(module, certified).split("\n")
    functions = [_WITHIN]
    for index, each in enumerate(certified.sets):
        start, end = _statement(lines, comments[each.name], each.name)
        arguments = ["trace.last().map_or(0, |last: &Fired| last.row)", *certified.arguments(each)]
        overlaps = " ".join(_overlap_checks("\n".join(lines[start:end]), each))
        lines[end] = f"{overlaps} probes::set_{index}({', '.join(arguments)}); {lines[end]}"
        functions += certified.function(f"set_{index}", each)
    return "\n".join([*lines, "mod probes {", *functions, "}", ""])


def _with_row_ordinals(module: str, certified: Certified) -> str:
    """One integer stands for a row's table, number and label; 0 for no certified row."""
    by_naming = defaultdict[tuple[str, str], dict[int, int]](dict)
    for ordinal, table, row in (row for each in certified.sets for row in each.rows):
        by_naming[quoted(table["name"]), quoted(row["label"])][row["number"]] = ordinal

    def replaced(call: re.Match[str]) -> str:
        ordinals, row = by_naming[call["table"], call["label"]], call["row"]
        ordinal = ordinals.get(int(row), 0) if row.isdigit() else _ordinal_of(row, ordinals)
        return f'fired("", {ordinal}, "")'

    return _FIRED.sub(replaced, module)


def _ordinal_of(row: str, ordinals: Mapping[int, int]) -> str:
    """Rust for the ordinal of a row whose number is looked up as the module runs."""
    arms = []
    for _, run in groupby(enumerate(ordinals), lambda it: (it[1] - it[0], ordinals[it[1]] - it[0])):
        numbers = [number for _, number in run]
        first, last = numbers[0], numbers[-1]
        arms.append(f"row @ {first}..={last} => row - {first} + {ordinals[first]},")
    return f"match {row} {{ {' '.join(arms)} _ => 0 }}"


def _statement(lines: list[str], comment: str, table: str) -> tuple[int, int]:
    """A table's statement runs from its comment to an empty line, or to the end of its block."""
    # A long table has the same comment above its functions, where it is not indented.
    starts = [n for n, line in enumerate(lines) if line != comment and line.strip() == comment]
    if len(starts) != 1:
        raise Broken(f"the module does not have the table {table} as generated; generate it again")
    margin = lines[starts[0]].partition("//")[0]
    rest = range(starts[0], len(lines))
    return starts[0], next((n for n in rest if not lines[n].startswith(margin)), len(lines) - 1)


def _overlap_checks(statement: str, certified: CertifiedSet) -> Iterator[str]:
    """An `else if` hides an overlap, so the module's own conditions are tested one by one."""
    unique = {
        it.ordinal: it.table["name"] for it in certified.rows if it.table["policy"] == "unique"
    }
    conditions: dict[str, list[str]] = {}
    for branch in _BRANCH.finditer(statement):
        if table := unique.get(int(branch["ordinal"])):
            condition = branch["condition"].replace("\n", " ")
            conditions.setdefault(table, []).append(f"u32::from({condition})")
    for table, counts in conditions.items():
        yield f"assert!({' + '.join(counts)} <= 1, {panic_message(f'two rows of {table} match')});"
