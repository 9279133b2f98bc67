"""Random definition sets: built to be right on the scopes that reach them, then perhaps spoilt.

Rows that no scope reaches are left out, so a set is often complete only because of what
constraints, expressions and earlier tables rule out.
"""

from tests.brute_force.kinds import STRING
from tests.brute_force.meaning import Row, Table, literal, reference
from tests.brute_force.random_cells import ANYTHING, partition, random_cell, some


class TableMaker:
    def __init__(self, random, scopes, names, output_kinds):
        self.random = random
        self.scopes = scopes
        self.names = names
        self.output_kinds = output_kinds

    def tables(self, name, columns):
        """A table, and the tables and clauses that override it."""
        tables = [self.table(name, columns)]
        while len(self.output_kinds) == 1 and len(tables) < 3 and self.random.random() < 0.3:
            tables.append(self._exception(f"{name}_{len(tables)}", tables))
        return tables

    def table(self, name, columns):
        has_string = any(column.kind == STRING for column in columns)
        if not has_string and self.random.random() < 0.6:
            return Table(name, columns, self._disjoint_rows(columns))
        if not has_string and self.random.random() < 0.15:
            return Table(name, columns, self._disjoint_rows(columns), "first")
        return Table(name, columns, self._ordered_rows(columns), "first")

    def spoil(self, table):
        """One small edit, which may or may not break anything."""
        random, rows = self.random, table.rows
        if not rows or not table.columns:
            return
        row, column = random.choice(rows), random.choice(table.columns)
        edits = ["cell", "cell", "widen"] + ["drop", "add", "move"] * (len(rows) > 1)
        match random.choice(edits):
            case "cell":
                row.cells[column.text] = self._cell(column)
            case "widen":
                row.cells[column.text] = ANYTHING
            case "drop":
                rows.remove(row)
            case "add":
                rows.insert(random.randint(0, len(rows)), self._random_row(table.columns))
            case "move":
                rows.remove(row)
                rows.insert(0, row)

    def _disjoint_rows(self, columns):
        boxes = self._boxes(self.random.sample(columns, len(columns)), self.scopes)
        rows = [self._row(columns, box) for box in boxes]
        self.random.shuffle(rows)
        return rows

    def _boxes(self, columns, scopes):
        if not columns:
            yield {}
            return
        column, *rest = columns
        seen = [scope[column.text] for scope in scopes]
        for cell in partition(self.random, column.kind, seen):
            inside = [scope for scope in scopes if cell.accepts(scope[column.text])]
            if inside:
                boxes = self._boxes(rest, inside) if self.random.random() < 0.75 else [{}]
                yield from ({column.text: cell} | box for box in boxes)

    def _ordered_rows(self, columns):
        rows, left = [], self.scopes
        candidates = [self._random_row(columns) for _ in range(self.random.randint(2, 6))]
        for row in [*candidates, self._row(columns, {})]:
            unmatched = [scope for scope in left if not row.matches(scope)]
            if len(unmatched) < len(left):
                rows.append(row)
                left = unmatched
        return rows

    def _exception(self, name, earlier):
        random = self.random
        columns = some(random, self.names, 2)
        is_clause = random.random() < 0.5
        rows = [self._random_row(columns) for _ in range(1 if is_clause else random.randint(1, 2))]
        policy = "first" if len(rows) > 1 and random.random() < 0.7 else "unique"
        overrides = []
        for table in earlier:
            if not table.is_clause and random.random() < 0.35:
                overrides += [(table, number) for number in self._rows_met(table, rows)]
            elif random.random() < 0.9:
                overrides.append((table, None))
        return Table(name, columns, rows, policy, overrides, is_clause)

    def _rows_met(self, table, rows):
        """The numbers of the table's rows that meet these rows, and now and then of another."""
        reached = [scope for scope in self.scopes if any(row.matches(scope) for row in rows)]
        return [
            number
            for number, row in enumerate(table.rows, 1)
            if any(map(row.matches, reached)) != (self.random.random() < 0.15)
        ]

    def _cell(self, column):
        return random_cell(self.random, column.kind, [scope[column.text] for scope in self.scopes])

    def _random_row(self, columns):
        tested = some(self.random, columns, len(columns))
        return self._row(columns, {column.text: self._cell(column) for column in tested})

    def _row(self, columns, box):
        cells = {column.text: box.get(column.text, ANYTHING) for column in columns}
        return Row(cells, [self._output_cell(kind) for kind in self.output_kinds])

    def _output_cell(self, kind):
        alike = [name for name in self.names if name.kind == kind]
        if alike and self.random.random() < 0.3:
            return reference(self.random.choice(alike))
        return literal(kind, self.random.choice(kind.with_absent(kind.values)))
