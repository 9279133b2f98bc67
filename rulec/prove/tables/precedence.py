"""Works out which rows of a definition set beat which.

Rows are indexed in the order in which they are tried, and sets of rows are bit masks. A row only
ever beats rows that are tried after it.
"""

from itertools import pairwise

from rulec.core.tables import DefinitionSet, Override, Table


class Precedence:
    def __init__(self, group: DefinitionSet) -> None:
        self._tables = {table.name: table for table in group.tables}
        self._start: dict[str, int] = {}
        self._owner: list[Table] = []
        for table in reversed(group.tables):
            self._start[table.name] = len(self._owner)
            self._owner += [table] * len(table.rows)
        self._rows = {t.name: (1 << len(t.rows)) - 1 << self._start[t.name] for t in group.tables}
        self._overridden: dict[str, int] = {}  # by table: other tables' rows that all its rows beat
        for table in group.tables:
            self._overridden[table.name] = 0
            for override in table.overrides:
                named = self.named_by(override)
                for_first = self.beaten_by((named & -named).bit_length() - 1) if named else 0
                self._overridden[table.name] |= named | for_first

    def rows_of(self, table: Table) -> int:
        return self._rows[table.name]

    def named_by(self, override: Override) -> int:
        table = self._tables[override.table]
        if override.row is None:
            return self.rows_of(table)
        numbers = [row.number for row in table.rows]
        return 1 << self._start[table.name] + numbers.index(override.row)

    def beaten_by(self, row: int) -> int:
        table = self._owner[row]
        below = self.rows_of(table) >> row + 1 << row + 1 if table.policy == "first" else 0
        return below | self._overridden[table.name]

    def beating(self, row: int) -> int:
        table = self._owner[row]
        rows = self.rows_of(table) & (1 << row) - 1 if table.policy == "first" else 0
        for name, overridden in self._overridden.items():
            if overridden >> row & 1:
                rows |= self.rows_of(self._tables[name])
        return rows

    def beats(self, earlier: int, later: int) -> bool:
        table = self._owner[earlier]
        if table is self._owner[later]:
            return table.policy == "first"
        return bool(self._overridden[table.name] >> later & 1)

    def is_chain(self, rows: list[int]) -> bool:
        """Whether, of any two of these ascending rows, one beats the other."""
        return all(self.beats(earlier, later) for earlier, later in pairwise(rows))
