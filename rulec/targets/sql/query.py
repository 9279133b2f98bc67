"""Lays a program out as a chain of SELECTs, each adding the columns that are ready to compute.

Every SELECT but the last is materialised. Both databases would otherwise paste a column's
expression into each use of it, which doubles the work with every rounding of a rounding.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from graphlib import TopologicalSorter

from msgspec import Struct
from msgspec.structs import replace

from rulec.lower.operations import INT, STRING, Match, Position
from rulec.lower.program import Program
from rulec.lower.statements import Fired, Refuse
from rulec.targets.sql.cases import MOST_ARMS
from rulec.targets.sql.columns import ID
from rulec.targets.sql.computation import Computation, Computed
from rulec.targets.sql.spelling import SqlSpelling, cast, identifier

_MOST_AT_ONCE = 200
"""After so many columns, what reads them is computed before any more. That keeps SELECTs narrow."""
_MOST_JOINS = 32  # SQLite allows 63


class Select(Struct):
    carried: list[str] = []
    computed: list[Computed] = []


class Query(Computation):
    def __init__(self, program: Program) -> None:
        super().__init__(program, SqlSpelling)
        self._joins = list(self._joined())
        self._broken: tuple[str, ...] = ()
        """The last column so far that holds the text of a row's first refusal, if there is one."""
        self._computed = [*self._joins, *map(self._after_refusals, self.values)]

    def _after_refusals(self, column: Computed) -> Computed:
        """What follows a refusal may overflow for the rows that it refuses."""
        text, reads = self.unless_refused(column.text), (*column.reads, *self._broken)
        if column.error:
            text = f"COALESCE({self.broken}, {column.text})" if self._broken else column.text
            self._broken = (column.name,)
        return replace(column, text=text, reads=reads)

    @property
    def broken(self) -> str:
        return identifier(*self._broken) if self._broken else cast("NULL", STRING)

    def unless_refused(self, text: str) -> str:
        return f"CASE WHEN {self.broken} IS NULL THEN {text} END" if self._broken else text

    def refusal(self, is_contradiction: bool) -> str:
        """The result's column for one kind of refusal."""
        checks = (each for each in self.program.statements if isinstance(each, Refuse))
        texts = [self.spell.string(it.what) for it in checks if it.error == "contradiction"]
        if not texts:
            return self.broken
        is_own = self.spell.one_of(self.broken, texts, negated=not is_contradiction)
        return f"CASE WHEN {is_own.text} THEN {self.broken} END"

    def _joined(self) -> Iterator[Computed]:
        """A text is found among many by a join, as the databases put texts in different orders."""
        spell = self.spell
        searches = (node for node in self.program.nodes if isinstance(node, Position | Match))
        for it in dict.fromkeys(each for node in searches for each in spell.numberings(node)):
            if len(it.numbers) <= MOST_ARMS:
                continue
            reads = self.reads([it.operand])
            name = spell.joined[it] = self.columns.scope.mint(f"{reads[0]}_found")
            table = identifier(f"texts {len(spell.joined)}")
            rows = ",\n".join(f"    ({spell.string(text)}, {at})" for text, at in it.numbers)
            columns = 'column1 AS "the text", column2 AS "its number"'
            listed = f'SELECT {columns} FROM (VALUES\n{rows}\n  ) AS "listed"'
            # SQLite indexes the list only if the other side has no affinity, which `||` sees to.
            is_same = f'{table}."the text" = {spell.sought(it)} || {spell.string("")}'
            join = f"LEFT JOIN (\n  {listed}\n) AS {table} ON {is_same}"
            yield Computed(name, INT, f'{table}."its number"', reads, join=join)

    @property
    def width(self) -> int:
        """The most columns in any one SELECT."""
        result = len(self.columns.port) + len(self.columns.row) + 3
        return max([result, *(len(each.carried) + len(each.computed) for each in self.selects)])

    def labelled(self, table: str) -> list[Fired]:
        """The table's rows that have a label."""
        decisions = (it for it in self.program.decisions if table in (m.name for m in it.members))
        entries = (case.fired for decide in decisions for case in decide.cases)
        return [fired for fired in entries if fired.label and fired.table == table]

    @cached_property
    def selects(self) -> list[Select]:
        inputs = [ID, *(self.columns.port[port] for port in self.program.inputs)]
        values = self._computed
        level = _levels(inputs, values)
        selects = [Select() for _ in range(max(level.values()))]
        for column in values:
            selects[level[column.name] - 1].computed.append(column)

        needed = {*inputs, *self.reads(self.program.reported), *self.columns.row.values()}
        needed.update(self._broken)
        position = {name: at for at, name in enumerate([*inputs, *(it.name for it in values)])}
        for select in reversed(selects):
            needed -= {column.name for column in select.computed}
            select.carried = sorted(needed, key=position.__getitem__)
            needed.update(name for column in select.computed for name in column.reads)
        return selects


def _levels(inputs: Sequence[str], values: Sequence[Computed]) -> dict[str, int]:
    """The SELECT of each, from 1."""
    after = {column.name: column.reads for column in values}
    joins = {column.name for column in values if column.join}
    level, floor, room = dict.fromkeys(inputs, 0), 1, _MOST_AT_ONCE
    for name in _readers_first(after):
        if room <= 0:
            floor, room = 1 + max(level.values()), _MOST_AT_ONCE
        level[name] = max([floor, *(1 + level[each] for each in after[name])])
        room -= _MOST_AT_ONCE // _MOST_JOINS if name in joins else 1
    return level


def _readers_first(after: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """In their order, but each as soon as all that it comes after is there."""
    place = {name: at for at, name in enumerate(after)}
    graph = TopologicalSorter({name: [it for it in after[name] if it in place] for name in after})
    graph.prepare()
    ready: list[str] = []
    while graph.is_active():
        ready += sorted(graph.get_ready(), key=place.__getitem__, reverse=True)
        yield (name := ready.pop())
        graph.done(name)
