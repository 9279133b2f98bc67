"""Lays a program out as a chain of SELECTs, each adding the columns that are ready to compute.

Every value is a column of a materialised SELECT. Both databases would otherwise paste a column's
expression into each use of it, which doubles the work with every rounding of a rounding.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import assert_never

from msgspec import Struct

from rulec.lower.operations import INT, Expr, ValueType, Variable, variables_in
from rulec.lower.ports import Port, Result
from rulec.lower.program import Program
from rulec.lower.statements import (
    Choose,
    Decide,
    Fired,
    Let,
    Refuse,
    expressions_of,
    shared_working,
    straight_line,
)
from rulec.targets.identifiers import Scope
from rulec.targets.sql.spelling import SqlSpelling, case_expression, cast, identifier
from rulec.targets.text import comment

ID, INPUT_ERROR, CONTRADICTION = "_id", "_input_error", "_contradiction"

_RESERVED = (
    *(ID, INPUT_ERROR, CONTRADICTION, "_answer"),  # the last is the function's own variable
    *("true", "false"),  # on SQLite such a column takes the place of TRUE or FALSE
    *("cmax", "cmin", "ctid", "tableoid", "xmax", "xmin"),  # no PostgreSQL table can have these
)
_LONGEST_CHAIN = 64
_ROWID_NAMES = ("rowid", "oid", "_rowid_")


class Columns:
    """Every name is a quoted column of one relation.

    SQLite ignores the case of even a quoted name, and PostgreSQL cuts one at 63 bytes.
    """

    def __init__(self, program: Program) -> None:
        self.scope = Scope(_RESERVED, ignores_case=True, max_bytes=63)
        ports = (*program.inputs, *program.outputs)
        traced = (it for it in program.decisions if it.traces)
        self.tables = tables = {it.name: it for decide in traced for it in decide.members}
        """By name, in the order of the trace."""
        stems = [f"{it.alias}_row{'s' * it.fires_several}" for it in tables.values()]
        names = self.scope.mint_all([port.alias for port in ports] + stems)
        self.port: dict[Port, str] = dict(zip(ports, names, strict=False))
        self.row = dict(zip(tables, names[len(ports) :], strict=True))
        """By the table's name: the column with its winning row, or its fired rows as in `1,3`."""
        self.variable: dict[Variable, str] = {p.variable: self.port[p] for p in program.inputs}
        inputs = (self.port[port] for port in program.inputs)
        self.like_rowid = [name for name in inputs if name.lower() in _ROWID_NAMES]
        """The input columns in whose absence SQLite would read a row's own number."""
        reported = {port.alias for port in program.outputs}
        groups = (group for decide in program.decisions for group in shared_working(decide))
        leads = {
            each.destination: next(iter(group.values())).destination
            for group in groups
            for each in group.values()
        }
        for local in program.spelled_locals:
            stem = f"{local.alias}_value" if local.alias in reported else local.alias
            self.variable[local] = self.variable.get(leads.get(local, local)) or self.scope.mint(
                stem
            )

    def row_type(self, table: str) -> str:
        return "TEXT" if self.tables[table].fires_several else "INTEGER"


class Computed(Struct, frozen=True):
    name: str
    text: str
    reads: tuple[str, ...]
    note: str = ""
    error: str = ""  # if it is the text of a refusal or NULL, the kind of that


class Select(Struct):
    carried: list[str] = []
    computed: list[Computed] = []
    refusal: Computed | None = None
    """The computed column that refuses rows. The next SELECT leaves those out."""


class Query:
    """The parts of the query, as text. Names are kept bare here and quoted where they are used."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.columns = columns = Columns(program)
        enums = {enum.name: enum.names for enum in program.enums}
        self.spell = SqlSpelling(lambda variable: identifier(columns.variable[variable]), enums)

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

    def typed(self, text: str, type_: ValueType) -> str:
        """PostgreSQL takes a small literal for 32 bits, and would go on to compute in those."""
        return cast(text, type_) if type_.kind == INT.kind else text

    def result(self, port: Result) -> str:
        value = self.typed(self.spell(port.value), port.value.type)
        if port.kind != "digits":
            return value
        return f"SUBSTR(CAST({10**port.declared.width} + {value} AS TEXT), 2)"

    def _reads(self, *expressions: Expr) -> tuple[str, ...]:
        return tuple(self.columns.variable[each] for each in variables_in(*expressions))

    def _column(self, target: Variable, text: str, reads: tuple[str, ...], note: str) -> Computed:
        return Computed(self.columns.variable[target], self.typed(text, target.type), reads, note)

    def _value(self, statement: Let | Choose) -> str:
        spell = self.spell
        if isinstance(statement, Let):
            return spell(statement.value)
        arms = [f"WHEN {spell(o.condition)} THEN {spell(o.value)}" for o in statement.options]
        return case_expression([*arms, f"ELSE {spell(statement.otherwise)}"])

    def _computed(self) -> Iterator[Computed]:
        picks = defaultdict[str, list[str]](list)
        body = straight_line(self.program.body)
        for error, run in groupby(body, lambda it: it.error if isinstance(it, Refuse) else ""):
            if error:
                checks = [each for each in run if isinstance(each, Refuse)]
                yield self._refusal(self.columns.scope.mint("_broken"), checks)
                continue
            for statement in run:
                match statement:
                    case Let() | Choose():
                        reads, text = (
                            self._reads(*expressions_of(statement)),
                            self._value(statement),
                        )
                        yield self._column(statement.destination, text, reads, statement.note)
                    case Decide():
                        yield from self._decision(statement, picks)
                    case Refuse():
                        raise AssertionError("a run of refusals is one column")
                    case _:
                        assert_never(statement)
        for table, columns in picks.items():
            entries = (
                f"CASE WHEN {it} > 0 THEN ',' || {it} ELSE '' END"
                for it in map(identifier, columns)
            )
            yield Computed(
                self.columns.row[table], f"SUBSTR({_joined(list(entries))}, 2)", tuple(columns)
            )

    def _refusal(self, name: str, checks: Sequence[Refuse]) -> Computed:
        spell = self.spell
        text = case_expression(
            f"WHEN {spell(c.condition)} THEN {spell.string(c.what)}" for c in checks
        )
        reads = self._reads(*(check.condition for check in checks))
        return Computed(name, text, reads, error=checks[0].error)

    def _decision(self, decide: Decide, picks: dict[str, list[str]]) -> Iterator[Computed]:
        """One column picks the row. The values, and each member's row number, follow from it.

        `picks` gathers those columns for each table in which several rows fire.
        """
        spell, cases, rows = self.spell, decide.cases, self.columns.row
        first, *others = decide.members
        is_row_column = decide.always_traces and not others and not first.fires_several
        pick = rows[first.name] if is_row_column else self.columns.scope.mint(f"{first.alias}_pick")
        if first.fires_several and decide.traces:
            picks[first.name].append(pick)
        keys = [at if others else case.fired.row or -at for at, case in enumerate(cases, 1)]
        keyed = list(zip(keys, cases, strict=True))
        tests = (
            f"WHEN {spell(c.condition)} THEN {key}" + f"  -- {comment(c.note)}" * bool(c.note)
            for key, c in keyed
        )
        yield Computed(
            pick, case_expression(tests), self._reads(*(c.condition for c in cases)), decide.note
        )

        for group in shared_working(decide):
            steps = (f"WHEN {keys[at]} THEN {self._value(it)}" for at, it in group.items())
            reads = (pick, *self._reads(*(x for it in group.values() for x in expressions_of(it))))
            shared = next(iter(group.values())).destination
            yield self._column(shared, case_expression(steps, identifier(pick)), reads, "")
        for index, target in enumerate(decide.destinations):
            arms = (f"WHEN {key} THEN {spell(case.values[index])}" for key, case in keyed)
            reads = (pick, *self._reads(*(case.values[index] for case in cases)))
            yield self._column(target, case_expression(arms, identifier(pick)), reads, "")
        if others:
            own: dict[str, list[str]] = {member.name: [] for member in decide.members}
            for key, case in keyed:
                own[case.fired.table].append(f"WHEN {key} THEN {case.fired.row}")
            for table, numbers in own.items():
                text = case_expression(numbers, identifier(pick))
                yield Computed(rows[table], text if numbers else "CAST(NULL AS INTEGER)", (pick,))

    @cached_property
    def selects(self) -> list[Select]:
        """What follows a refusal is computed only for the rows that pass it."""
        inputs = [ID, *(self.columns.port[port] for port in self.program.inputs)]
        level = dict.fromkeys(inputs, 0)
        selects: list[Select] = []
        admitted = 0  # the level of the last refusal so far
        for column in self._computed():
            level[column.name] = at = 1 + max([admitted, *(level[name] for name in column.reads)])
            if at > len(selects):
                selects.append(Select())
            selects[at - 1].computed.append(column)
            if column.error:
                selects[at - 1].refusal, admitted = column, at

        results = self._reads(*self.program.reported)
        needed = {*inputs, *results, *self.columns.row.values()} & level.keys()
        position = {name: index for index, name in enumerate(level)}
        for select in reversed(selects):
            needed -= {column.name for column in select.computed}
            select.carried = sorted(needed, key=position.__getitem__)
            needed.update(name for column in select.computed for name in column.reads)
        return selects


def _joined(texts: Sequence[str]) -> str:
    """In groups, as SQLite limits the depth of an expression."""
    if len(texts) <= _LONGEST_CHAIN:
        return "\n  || ".join(texts)
    starts = range(0, len(texts), _LONGEST_CHAIN)
    return _joined([f"({_joined(texts[at : at + _LONGEST_CHAIN])})" for at in starts])
