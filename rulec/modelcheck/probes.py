"""Makes a copy of the generated module that compares itself with the certificate as it runs.

A table's values are local variables, which no caller sees. So the copy gets a call after each
table, which only reads. Everything is added to existing lines or at the end, so that a panic names
its line in the module itself.
"""

import re
from collections.abc import Iterator, Mapping

from rulec.modelcheck.certified import Certified, CertifiedRow, CertifiedSet
from rulec.modelcheck.results import Broken
from rulec.targets.text import panic_message, quoted

_STRING = r'"(?:[^"\\]|\\.)*"'
_FIRED = re.compile(rf"\bfired\({_STRING}, \d+, {_STRING}\)")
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
    ordinals = {_fired(row): row.ordinal for each in certified.sets for row in each.rows}
    return _FIRED.sub(lambda call: f'fired("", {ordinals.get(call[0], 0)}, "")', module)


def _fired(it: CertifiedRow) -> str:
    table, label = quoted(it.table["name"]), quoted(it.row["label"])
    return f"fired({table}, {it.row['number']}, {label})"


def _statement(lines: list[str], comment: str, table: str) -> tuple[int, int]:
    """A table's statement runs from its comment to an empty line, or to the end of its block."""
    starts = [number for number, line in enumerate(lines) if line.strip() == comment]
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
