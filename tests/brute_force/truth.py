"""What is true of a rule's tables, found by making every call."""

from collections import defaultdict
from contextlib import suppress
from fractions import Fraction
from itertools import combinations

from tests.brute_force.meaning import Gap, Refused
from tests.brute_force.random_cells import literals_near


def scopes_by_item(rule, calls):
    """For the id of each item, the scopes that it reads in these calls."""
    seen = defaultdict(dict)

    def watch(item, scope):
        seen[id(item)].setdefault(tuple(scope.values()), dict(scope))

    for inputs, elements in calls:
        with suppress(Gap, Refused):
            rule.run(inputs, elements, watch)
    return defaultdict(list, {item: list(scopes.values()) for item, scopes in seen.items()})


def is_admitted(rule, call):
    """A count can refuse a call that the tables above it have already read."""
    try:
        with suppress(Gap):
            rule.run(*call, lambda item, scope: None)
    except Refused:
        return False
    return True


def claim_holds(definition, scopes):
    low, high = definition.claim
    return all(low <= definition.term.value(scope) <= high for scope in scopes)


class SetTruth:
    """Rows are (table, number), and a pair has the row that is tried first in front."""

    def __init__(self, table_set, scopes):
        self.tables = table_set.tables
        self.scopes = scopes
        self.rows = table_set.rows()
        self.beats = _precedence(self.tables)
        self.matches = matches = {tuple(table_set.matching(scope)) for scope in scopes}
        self.has_gap = () in matches
        self.meeting = {pair for match in matches for pair in combinations(match, 2)}
        self.conflicts = self.meeting - self.beats
        self.dead = set(self.rows) - {
            row
            for match in matches
            for row in match
            if not any((other, row) in self.beats for other in match)
        }

    def needless_policies(self):
        """The `first` tables in which no rows meet."""
        return {
            table.name
            for table in self.tables
            if table.policy == "first" and len(table.rows) > 1 and not self._meeting_in(table)
        }

    def idle_overrides(self):
        """A table's name once for each of its targets that it does not meet."""
        return [
            table.name
            for table in self.tables
            for target in table.overrides
            if not self.meeting & _overridden(table, *target)
        ]

    def shadows(self):
        """The pairs that must be reported as partial shadows, and those that may be.

        They differ only for computed columns: one cell can lie inside another on the values that
        the column takes, yet not on every value of its type.
        """
        must, may = set(), set()
        for table in (table for table in self.tables if table.policy == "first"):
            for pair in self._meeting_in(table):
                upper, lower = (self.rows[row] for row in pair)
                if [cell.text for cell in upper.outputs] == [cell.text for cell in lower.outputs]:
                    continue
                if _sticks_out(upper, lower, table.columns, self._values_taken):
                    must.add(pair)
                if _sticks_out(upper, lower, table.columns, self._values_of_type):
                    may.add(pair)
        return must, must | may

    def _meeting_in(self, table):
        return self.meeting & set(combinations(table.ids(), 2))

    def _values_taken(self, column):
        return column.domain or {scope[column.text] for scope in self.scopes}

    def _values_of_type(self, column):
        kind = column.kind
        if column.domain or not kind.is_ordered:
            return column.domain or kind.with_absent(kind.values)
        # Half steps around each literal that a cell may name.
        named = {*literals_near(kind, self._values_taken(column)), *kind.values}
        return kind.with_absent(
            at + kind.step * Fraction(n, 2) for at in named for n in range(-2, 5)
        )


def _sticks_out(upper, lower, columns, values_of):
    return any(
        upper.cells[column.text].accepts(value) and not lower.cells[column.text].accepts(value)
        for column in columns
        for value in values_of(column)
    )


def _overridden(table, target, number):
    beaten = [(target.name, number)] if number else target.ids()
    return {(winner, loser) for winner in table.ids() for loser in beaten}


def _precedence(tables):
    beats = set()
    for table in tables:
        if table.policy == "first":
            beats.update(combinations(table.ids(), 2))
        for target in table.overrides:
            beats |= _overridden(table, *target)
    while more := {(a, d) for a, b in beats for c, d in beats if b == c} - beats:
        beats |= more
    return beats
