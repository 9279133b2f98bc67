"""A draft's rows in the words of the rule, as one side of a merge."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from rulec.documents.cells import quoted
from rulec.exchange.merge.rules import read_rule
from rulec.exchange.merge.sheet import comparable_cell
from rulec.exchange.merge.tables import Version
from rulec.front.syntax import tree
from rulec.front.syntax.lexer import Token


class DraftRow(NamedTuple):
    cells: Sequence[str]
    ending: str = ""  # its citation and comment


class DraftedTable:
    first_number = 1

    def __init__(self, title: str, version: Version) -> None:
        self.title, self._version = title, version
        self.rows = version.cells(range(len(version.columns)), len(version.table.grid.inputs))
        self.numbers = list(range(1, len(self.rows) + 1))

    def address(self, row: int, column: int) -> str:
        return f"{row + 1}.{self._version.columns[column]}"

    def place(self, row: int, column: int) -> str:
        cells = self._version.rows[row].written()
        tested = len(self._version.table.grid.inputs)
        if column < tested:
            return f"the sheet's case {row + 1}, {quoted(' | '.join(cells))}"
        case = quoted(" | ".join(cells[:tested]))
        return f"the sheet's {quoted(self._version.columns[column])} for {case}"

    def origin(self, earlier: int) -> str:
        return "as it was imported"

    def spelled(self, row: int, column: int, was: tree.Cell | None) -> str:
        return self._version.rows[row].written()[column]

    def ending(self, row: int) -> str:
        pieces, comment = self._version.text(row)
        return pieces[-1] + comment

    def is_annotated(self, notes: str, earlier_notes: str) -> bool:
        return notes not in ("", earlier_notes)


def table_of(like: Version, rows: Iterable[DraftRow]) -> Version:
    """With the columns of `like`."""
    lines = (f"| {' | '.join(row.cells)} |{row.ending}" for row in rows)
    text = "\n".join(["rule draft", "table cases", like.table.grid.header.text, *lines])
    return read_rule(text.encode(), "the sheet does not make a table").tables["cases"]


def reworded(
    draft: Version,
    renames: Sequence[Mapping[str, str]],
    cited: Callable[[tree.Citation | None], str],
) -> Version:
    """`renames` are of each column's values, and `cited` spells a row's citation."""
    rows = []
    for row in draft.rows:
        cells = list(map(_renamed, row.cells, row.written(), renames))
        notes = (cited(row.citation or draft.table.citation), row.line.comment)
        rows.append(DraftRow(cells, "".join(f"  {note}" for note in notes if note)))
    return table_of(draft, rows)


def _renamed(cell: tree.Cell, written: str, renames: Mapping[str, str]) -> str:
    if not any(token.text in renames for token in _words(cell)):
        return written
    words = (renames.get(token.text, token.text) for token in cell.values)
    return "not: " * (cell.kind == "excluded") + ", ".join(words)


def _words(cell: tree.Cell) -> list[Token]:
    """The values that it lists, which a rule could have given other names."""
    values = cell.values if cell.kind in ("members", "excluded") else ()
    words = (token for token in values if token.is_word or token.type == "STRING")
    return [token for token in words if token.text not in ("true", "false", "none")]


def words_in(table: Version, column: int) -> list[str]:
    cells = table.table.grid.distinct_cells(column)
    return list(dict.fromkeys(token.text for cell in cells for token in _words(cell)))


def has_only(row: tree.Row, column: int, words: set[str]) -> bool:
    return all(token.text in words for token in _words(row.cells[column]))


def renamed_values(
    earlier: Version, now: Version, columns: Sequence[int | None]
) -> list[dict[str, str]]:
    """For each column. A value that the rule lost was renamed if a new one has most of its rows."""
    pairs = {was: at for was, at in enumerate(columns) if at is not None}
    lost = {was: _missing(words_in(earlier, was), words_in(now, at)) for was, at in pairs.items()}
    renames: list[dict[str, str]] = [{} for _ in columns]
    for was, at in pairs.items():
        if lost[was] and (gained := _missing(words_in(now, at), words_in(earlier, was))):
            steady = [column for column in pairs if not lost[column]]
            old_rows = _rows_by_word(earlier, was, steady)
            new_rows = _rows_by_word(now, at, [pairs[column] for column in steady])
            for word in lost[was]:
                shared = {other: len(old_rows[word] & new_rows[other]) for other in gained}
                best = max(shared, key=shared.__getitem__, default=None)  # the first, in a tie
                if best and 2 * shared[best] >= len(old_rows[word]):
                    renames[was][word] = best
                    gained.remove(best)
    return renames


def _missing(words: Sequence[str], among: Iterable[str]) -> list[str]:
    known = set(among)
    return [word for word in words if word not in known]


def _rows_by_word(
    table: Version, column: int, others: Sequence[int]
) -> dict[str, set[tuple[str, ...]]]:
    found = defaultdict(set)
    for row in table.rows:
        for token in _words(row.cells[column]):
            found[token.text].add(tuple(comparable_cell(row.cells[at]) for at in others))
    return found


def respelled_values(new: Version, now: Version, column: int, at: int) -> dict[str, str]:
    """Without the earlier draft, a value is known only by its letters and digits."""
    own = words_in(now, at)
    words, by_letters = words_in(new, column), defaultdict(list)
    for word in set(own).difference(words):
        by_letters[_letters(word)].append(word)
    found = ((word, by_letters[_letters(word)]) for word in set(words).difference(own))
    return {word: alike[0] for word, alike in found if len(alike) == 1}


def _letters(word: str) -> str:
    return "".join(filter(str.isalnum, word.casefold()))
