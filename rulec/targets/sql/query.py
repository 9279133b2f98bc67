"""Lays a program out as a chain of SELECTs, each adding the columns that are ready to compute.

Every SELECT but the last is fenced off from the next. Both databases would otherwise paste a
column's expression into each use of it, which doubles the work with every rounding of a rounding.
A refused row goes down the chain too, and nothing is computed for it.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from graphlib import TopologicalSorter

from msgspec import Struct
from msgspec.structs import replace

from rulec.lower.ports import Parameter
from rulec.lower.program import Program
from rulec.lower.statements import Fired, Refuse
from rulec.targets.sql.admission import TEXT_KINDS
from rulec.targets.sql.columns import ID, INPUT_ERROR
from rulec.targets.sql.computation import Computation, Computed
from rulec.targets.sql.joins import with_joins
from rulec.targets.sql.spelling import SqlSpelling, cast, identifier

_MOST_AT_ONCE = 200
"""After so many columns, what reads them is computed before any more. That keeps SELECTs narrow."""
_MOST_JOINS = 32  # SQLite allows 63
_MOST_STREAMED = 32
"""A longer chain is materialised, as PostgreSQL plans streamed SELECTs one inside another."""


class Select(Struct):
    carried: list[str] = []
    computed: list[Computed] = []


class Query(Computation):
    def __init__(self, program: Program) -> None:
        super().__init__(program, SqlSpelling)
        self.given = {port: self._given_name(port) for port in program.inputs}
        """The column of each input as it came."""
        self._broken = INPUT_ERROR
        """The last column so far that holds the text of a row's first refusal."""
        joined, values = with_joins(self)
        self._computed = [*map(self._after_refusals, self._casts()), *joined]
        self._computed += map(self._after_refusals, values)

    def _given_name(self, port: Parameter) -> str:
        """Text is cast as it is read. Any other value can be cast only once it is admitted."""
        name = self.columns.port[port]
        return name if port.type.kind in TEXT_KINDS else self.columns.scope.mint(f"{name}_given")

    def _casts(self) -> Iterator[Computed]:
        read = {name for column in self.values for name in column.reads}
        read.update(self.reads(self.program.reported))
        for port, given in self.given.items():
            if (name := self.columns.port[port]) != given and name in read:
                yield Computed(name, port.type, cast(identifier(given), port.type), (given,))

    def echo(self, port: Parameter) -> str:
        """The input as the result has it."""
        given = identifier(self.given[port])
        if port.type.kind in TEXT_KINDS:
            return given
        admitted = f"WHEN {identifier(INPUT_ERROR)} IS NULL THEN {cast(given, port.type)}"
        return f"CASE {admitted} ELSE {given} END"

    def _after_refusals(self, column: Computed) -> Computed:
        """What follows a refusal may overflow for the rows that it refuses."""
        text, reads = self.unless_refused(column.text), (*column.reads, self._broken)
        if column.error:
            text = f"COALESCE({self.broken}, {column.text})"
            self._broken = column.name
        return replace(column, text=text, reads=reads)

    @property
    def broken(self) -> str:
        return identifier(self._broken)

    def unless_refused(self, text: str) -> str:
        return f"CASE WHEN {self.broken} IS NULL THEN {text} END"

    def refusal(self, is_contradiction: bool) -> str:
        """The result's column for one kind of refusal."""
        checks = (each for each in self.program.statements if isinstance(each, Refuse))
        texts = [self.spell.string(it.what) for it in checks if it.error == "contradiction"]
        if not texts:
            return self.broken
        is_own = self.spell.one_of(self.broken, texts, negated=not is_contradiction)
        return f"CASE WHEN {is_own.text} THEN {self.broken} END"

    @property
    def is_streamed(self) -> bool:
        return len(self.selects) <= _MOST_STREAMED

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
        inputs = [ID, *self.given.values(), INPUT_ERROR]
        values = self._computed
        level = _levels(inputs, values)
        level |= dict.fromkeys(self._deferred(), max(level.values()))
        selects = [Select() for _ in range(max(level.values()))]
        for column in values:
            selects[level[column.name] - 1].computed.append(column)

        needed = {*inputs, *self.reads(self.program.reported), *self.columns.row.values()}
        needed.add(self._broken)
        position = {name: at for at, name in enumerate([*inputs, *(it.name for it in values)])}
        for select in reversed(selects):
            needed -= {column.name for column in select.computed}
            select.carried = sorted(needed, key=position.__getitem__)
            needed.update(name for column in select.computed for name in column.reads)
        return selects

    def _deferred(self) -> Iterator[str]:
        """Lists of fired rows that are left to the last SELECT, as they read only inputs.

        There, a database skips them for a caller who does not select them.
        """
        columns = self.columns
        lists = {name for it, name in columns.row.items() if columns.tables[it].fires_several}
        kept = {self._broken, *(columns.port[port] for port in self.program.inputs)}
        return (it.name for it in self._computed if it.name in lists and kept.issuperset(it.reads))


def _levels(inputs: Sequence[str], values: Sequence[Computed]) -> dict[str, int]:
    """The SELECT of each, from 1. The columns of one join have the same."""
    after = {column.name: column.reads for column in values}
    joins = {column.name: column.join for column in values if column.join}
    of_join: dict[str, int] = {}
    level, floor, room = dict.fromkeys(inputs, 0), 1, _MOST_AT_ONCE
    for name in _readers_first(after):
        if room <= 0:
            floor, room = 1 + max(level.values()), _MOST_AT_ONCE
        level[name] = max([floor, *(1 + level[each] for each in after[name])])
        if name in joins:
            level[name] = of_join.setdefault(joins[name], level[name])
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
