"""Brings one table of a rule, and the declarations of its columns, up to date with a new draft."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from rulec.documents.cells import quoted
from rulec.documents.errors import Refused
from rulec.exchange.merge.questions import Questions
from rulec.exchange.merge.rules import Rule, read_rule, stands_for_one_value
from rulec.exchange.merge.tables import TableMerge, Version, columns_in
from rulec.exchange.update import rows
from rulec.exchange.update.declarations import Declarations, EnumMerge, declared
from rulec.exchange.update.text import Editor
from rulec.front.syntax import tree
from rulec.front.syntax.lexer import tokenize
from rulec.front.syntax.lines import split_bars
from rulec.report.finding import Prose


class Merged(NamedTuple):
    rule: bytes
    tally: Counter[str]  # as `TableMerge` counts rows
    notes: list[Prose]


class Citing(NamedTuple):
    """How the rule cites its sheet."""

    source: str
    fragment: str  # as it is written; empty if the rule cites only the whole document


def only_table(draft: Rule) -> Version:
    return next(iter(draft.tables.values()))


def imported_table(rule: Rule, source: str, draft: Version) -> Version:
    """The table that has the draft's name, or else the one that cites the source."""
    if same := rule.tables.get(draft.table.name.text):
        return same
    citing = {it.part.name.text for it in rule.file.citers() if it.citation.source.text == source}
    found = [table for name, table in rule.tables.items() if name in citing]
    if len(found) > 1:
        found = [table for table in found if None not in columns_in(table, draft)]
    if len(found) != 1:
        raise Refused(
            f"it is not clear which table holds the sheet's rows; call it "
            f"{quoted(draft.table.name.text)} again"
        )
    return found[0]


class Merge:
    def __init__(self, rule: Rule, table: Version, citing: Citing, questions: Questions) -> None:
        self._rule, self._table, self._citing = rule, table, citing
        self._questions, self._editor = questions, Editor(rule)

    def since(self, earlier: Rule, new: Rule) -> Merged:
        """Takes what changed between the two drafts."""
        base, sheet = only_table(earlier), only_table(new)
        if base.columns != sheet.columns or len(base.table.grid.inputs) != len(
            sheet.table.grid.inputs
        ):
            raise _other_columns(sheet, base)
        renames = rows.renamed_values(base, self._table, columns_in(self._table, base))
        base = rows.reworded(base, renames, self._cited)
        return self._merged(base, earlier, new, renames)

    def without_earlier(self, confirmed: Collection[int], new: Rule) -> Merged:
        """`confirmed` are the rule's rows, from 1, that are known to be as the sheet had them.

        They stand in for the earlier draft. Any other row is taken for the author's own.
        """
        sheet, table = only_table(new), self._table
        columns = [at for at in columns_in(table, sheet) if at is not None]
        if len(columns) < len(sheet.columns):
            raise _other_columns(sheet, table)
        renames = [rows.respelled_values(sheet, table, *pair) for pair in enumerate(columns)]
        known = {
            at: {renames[column].get(word, word) for word in rows.words_in(sheet, column)}
            for column, at in enumerate(columns)
        }
        earlier = (
            rows.DraftRow([row.written()[at] for at in columns], self._ending(row))
            for number, row in enumerate(table.rows, 1)
            if number in confirmed and all(rows.has_only(row, at, known[at]) for at in columns)
        )
        return self._merged(rows.table_of(sheet, earlier), None, new, renames)

    def _ending(self, row: tree.Row) -> str:
        return self._cited(row.citation or self._table.table.citation)

    def _cited(self, drafted: tree.Citation | None) -> str:
        """What a row must say to cite as its draft does. Often its table says that for it."""
        source, fragment = self._citing
        wanted = [source, *[fragment] * bool(fragment and drafted and drafted.fragments)]
        above = self._table.table.citation
        if above and wanted == [token.text for token in (above.source, *above.fragments)]:
            return ""
        return f"@{' '.join(wanted)}"

    def _merged(
        self, base: Version, earlier: Rule | None, new: Rule, renames: Sequence[Mapping[str, str]]
    ) -> Merged:
        table, questions = self._table, self._questions
        name, header = table.table.name.text, table.table.grid.header.number
        sheet = rows.DraftedTable(name, rows.reworded(only_table(new), renames, self._cited))
        declarations, enums = Declarations(self._editor, questions), dict[str, EnumMerge]()
        for column, at, renamed in zip(base.columns, columns_in(table, base), renames, strict=True):
            was = declared(earlier, column) if earlier else None
            needed = declared(new, column)
            now = declared(self._rule, table.columns[at]) if at is not None else None
            if needed and now:
                declarations.merge(was, needed, now)
                if needed.enum and (enum := now.enum):
                    merge = enums.setdefault(enum.name.text, EnumMerge(self._rule, enum))
                    merge.add_column(was.enum if was else None, needed.enum, renamed)
        self._compare_policies(only_table(earlier) if earlier else table, only_table(new))
        merge_of_rows = TableMerge(
            base, sheet, table, stands_for_one_value(self._rule.file), questions
        )
        lines = merge_of_rows.lines()
        questions.raise_open()
        questions.raise_unused()
        self._editor.replace_lines(header, table.table.grid.last_line, lines)
        uses = _words_in_use(read_rule(self._editor.data(), "the new rows do not make a rule"))
        notes = [note for each in enums.values() for note in each.apply(self._editor, uses)]
        return Merged(self._editor.data(), merge_of_rows.tally, notes + declarations.notes)

    def _compare_policies(self, earlier: Version, new: Version) -> None:
        """It decides what every row means, so the author changes it."""
        was, needed, own = (_policy(each.table) for each in (earlier, new, self._table))
        if needed not in (was, own):
            question = (
                f"the sheet now reads as `policy {needed}`, and the table has `policy {own}`. "
                "Write the new policy in the rule, or keep the old."
            )
            self._questions.ask(f"{self._table.table.name.text}:policy", question, ["rule"])


def _policy(table: tree.Table) -> str:
    return table.policy.text if table.policy else "unique"


def _other_columns(sheet: Version, other: Version) -> Refused:
    return Refused(
        f"the sheet now gives the columns {quoted(', '.join(sheet.columns))}, which do not match "
        f"{quoted(', '.join(other.columns))}. Correct the `# import:` lines, or import it anew"
    )


def _words_in_use(rule: Rule) -> set[str]:
    declaring = {enum.name.span.line for enum in rule.file.enums}
    texts = (line.text for line in rule.file.lines if line.number not in declaring)
    pieces = {piece for text in texts for piece in split_bars(text)}
    return {token.as_word().text for piece in pieces for token in tokenize(piece)}
