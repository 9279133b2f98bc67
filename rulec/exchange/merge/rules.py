"""A whole rule: the edits of each sheet go into its table, and all other text stays as it is."""

from codecs import BOM_UTF8
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from rulec.documents.cells import quoted
from rulec.documents.errors import Refused
from rulec.exchange.draft import formatted, reason_of
from rulec.exchange.merge.questions import Questions
from rulec.exchange.merge.sheet import EditedTable
from rulec.exchange.merge.tables import TableMerge, Version, Written, is_edited
from rulec.exchange.names import rule_name
from rulec.front.syntax import parse, tree
from rulec.front.syntax.lines import split_bars, split_comment


class Rule(NamedTuple):
    file: tree.File
    lines: Sequence[str]
    line_end: str
    has_bom: bool

    @property
    def tables(self) -> dict[str, Version]:
        tables = (each for each in self.file.tables if isinstance(each, tree.Table))
        return {table.name.text: Version(table, self.lines) for table in tables}


def read_rule(data: bytes, failure: str) -> Rule:
    parsed = parse(data)
    if (file := parsed.tree) is None:
        first = parsed.findings[0]
        raise Refused(f"{failure}: line {first.spans[0].line}: {reason_of(first)}")
    lines = [line.written for line in file.lines]
    line_end = "\r\n" if lines[0].endswith("\r") else "\n"
    return Rule(file, [line.rstrip("\r") for line in lines], line_end, data.startswith(BOM_UTF8))


def merged(
    exported: Rule,
    sheets: Mapping[str, EditedTable],
    current: Rule,
    name: str | None,
    answers: Mapping[str, str],
) -> bytes:
    """`sheets` are by the names of the exported tables."""
    questions = Questions(answers)
    is_value = stands_for_one_value(current.file)
    lines = [[Written(line)] for line in current.lines]
    for table, before in exported.tables.items():
        sheet = sheets[table]
        if not is_edited(before, sheet):
            continue
        if (now := _table_now(table, exported, current)) is None:
            question = (
                f"the sheet {quoted(sheet.title)} was edited, and the rule has lost its table. "
                "Put the table back, or drop those edits."
            )
            questions.ask(f"{sheet.title}:table.keep", question, ["rule"])
            continue
        header = now.table.grid.header.number
        last = max((row.line.number for row in now.rows), default=header)
        lines[header:last] = [[] for _ in range(header, last)]
        lines[header - 1] += TableMerge(before, sheet, now, is_value, questions).lines()
    questions.raise_open()
    questions.raise_unused()
    if name and name != current.file.name.text:
        at = current.file.name.span.line - 1
        comment = split_comment(current.lines[at])[1]
        lines[at] = [Written(f"rule {rule_name(name).declared} {current.file.version} {comment}")]
    rule = _checked([each for line in lines for each in line])
    return BOM_UTF8 * current.has_bom + rule.replace(b"\n", current.line_end.encode())


def stands_for_one_value(file: tree.File) -> Callable[[str], bool]:
    """A word that the file does not declare may be a group that came with another file's enum."""
    groups = {group.name.text for group in file.groups}
    own = {value.name.text for enum in file.enums for value in enum.values} | {
        "true",
        "false",
        "none",
    }
    return lambda word: word not in groups and (word in own or not file.named_paths)


def _table_now(name: str, exported: Rule, current: Rule) -> Version | None:
    """Under its name, or renamed: the one new table that has its columns."""
    before, now = exported.tables, current.tables
    if name in now:
        return now[name]
    columns = before[name].columns
    gone = [table for each, table in before.items() if each not in now and table.columns == columns]
    new = [table for each, table in now.items() if each not in before and table.columns == columns]
    return new[0] if len(gone) == len(new) == 1 else None


def _checked(written: Sequence[Written]) -> bytes:
    rule = "\n".join(line.text for line in written).encode()
    for finding in parse(rule).findings[:1]:
        span = finding.spans[0]
        text, addresses, _ = written[span.line - 1]
        before = text.encode()[: span.column - 1].decode(errors="ignore")
        candidates = [*addresses[max(len(split_bars(before)) - 2, 0) :], *addresses]
        if address := next(filter(None, candidates), None):
            raise Refused(
                f"{address}: write it as in a rule, such as `>2kg <=5kg` ({reason_of(finding)})"
            )
    return formatted(rule)
