"""Lays a program out as a chain of SELECTs, each adding the columns that are ready to compute.

Every value is a column of a materialised SELECT. Both databases would otherwise paste a column's
expression into each use of it, which doubles the work with every rounding of a rounding.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import assert_never

from msgspec import Struct

from rulec.lower.operations import INT, Expr, ValueType, Variable, variables_in
from rulec.lower.ports import Port
from rulec.lower.program import Program
from rulec.lower.statements import Choose, Decide, Let, Refuse, expressions_of, straight_line
from rulec.targets.identifiers import Scope
from rulec.targets.sql.spelling import SqlSpelling, case_expression, cast, identifier
from rulec.targets.text import comment

ID, INPUT_ERROR, CONTRADICTION = "_id", "_input_error", "_contradiction"

_RESERVED = (
    *(ID, INPUT_ERROR, CONTRADICTION, "_answer"),  # the last is the function's own variable
    *("true", "false"),  # on SQLite such a column takes the place of TRUE or FALSE
    *("cmax", "cmin", "ctid", "tableoid", "xmax", "xmin"),  # no PostgreSQL table can have these
)
_ROWID_NAMES = ("rowid", "oid", "_rowid_")


class Columns:
    """Every name is a quoted column of one relation.

    SQLite ignores the case of even a quoted name, and PostgreSQL cuts one at 63 bytes.
    """

    def __init__(self, program: Program) -> None:
        self.scope = Scope(_RESERVED, ignores_case=True, max_bytes=63)
        ports = (*program.inputs, *program.outputs)
        tables = [member for decide in program.decisions for member in decide.members]
        names = self.scope.mint_all([p.alias for p in ports] + [f"{t.alias}_row" for t in tables])
        self.port: dict[Port, str] = dict(zip(ports, names, strict=False))
        self.row = dict(zip((table.name for table in tables), names[len(ports) :], strict=True))
        """By the table's name: the column with the number of its winning row."""
        self.variable: dict[Variable, str] = {p.variable: self.port[p] for p in program.inputs}
        inputs = (self.port[port] for port in program.inputs)
        self.like_rowid = [name for name in inputs if name.lower() in _ROWID_NAMES]
        """The input columns in whose absence SQLite would read a row's own number."""
        reported = {port.alias for port in program.outputs}
        for local in program.locals:
            stem = f"{local.alias}_value" if local.alias in reported else local.alias
            self.variable[local] = self.scope.mint(stem)


class Computed(Struct, frozen=True):
    name: str
    text: str
    reads: tuple[str, ...]
    note: str = ""


class Select(Struct):
    carried: list[str] = []
    computed: list[Computed] = []


class Query:
    """The parts of the query, as text. Names are kept bare here and quoted where they are used."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.columns = columns = Columns(program)
        self.spell = SqlSpelling(lambda variable: identifier(columns.variable[variable]))

    @property
    def width(self) -> int:
        """The most columns in any one SELECT."""
        result = len(self.columns.port) + len(self.columns.row) + 3
        return max([result, *(len(each.carried) + len(each.computed) for each in self.selects)])

    def typed(self, text: str, type_: ValueType) -> str:
        """PostgreSQL takes a small literal for 32 bits, and would go on to compute in those."""
        return cast(text, type_) if type_.kind == INT.kind else text

    def _reads(self, *expressions: Expr) -> tuple[str, ...]:
        return tuple(self.columns.variable[each] for each in variables_in(*expressions))

    def _column(self, target: Variable, text: str, reads: tuple[str, ...], note: str) -> Computed:
        return Computed(self.columns.variable[target], self.typed(text, target.type), reads, note)

    def _computed(self) -> Iterator[Computed]:
        spell, guards = self.spell, []
        for statement in straight_line(self.program.body):
            match statement:
                case Let(target, value, note):
                    yield self._column(target, spell(value), self._reads(value), note)
                case Choose(target, options, otherwise, note):
                    arms = [f"WHEN {spell(o.condition)} THEN {spell(o.value)}" for o in options]
                    text = case_expression([*arms, f"ELSE {spell(otherwise)}"])
                    yield self._column(target, text, self._reads(*expressions_of(statement)), note)
                case Decide():
                    yield from self._decision(statement)
                case Refuse():
                    guards.append(statement)
                case _:
                    assert_never(statement)
        if guards:
            text = case_expression(
                f"WHEN {spell(g.condition)} THEN {spell.string(g.what)}" for g in guards
            )
            yield Computed(CONTRADICTION, text, self._reads(*(g.condition for g in guards)))

    def _decision(self, decide: Decide) -> Iterator[Computed]:
        """One column picks the row. The values, and each member's row number, follow from it."""
        spell, cases, rows = self.spell, decide.cases, self.columns.row
        first, *others = decide.members
        if others:
            pick = self.columns.scope.mint(f"{first.alias}_pick")
            keys = list(range(1, len(cases) + 1))
        else:
            pick, keys = rows[first.name], [case.fired.row for case in cases]
        keyed = list(zip(keys, cases, strict=True))
        tests = (f"WHEN {spell(c.condition)} THEN {key}  -- {comment(c.note)}" for key, c in keyed)
        yield Computed(
            pick, case_expression(tests), self._reads(*(c.condition for c in cases)), decide.note
        )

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
        inputs = [ID, *(self.columns.port[port] for port in self.program.inputs)]
        level = dict.fromkeys(inputs, 0)
        selects: list[Select] = []
        for column in self._computed():
            level[column.name] = 1 + max((level[name] for name in column.reads), default=0)
            if level[column.name] > len(selects):
                selects.append(Select())
            selects[level[column.name] - 1].computed.append(column)

        results = self._reads(*(output.value for output in self.program.outputs))
        needed = {*inputs, *results, *self.columns.row.values(), CONTRADICTION} & level.keys()
        position = {name: index for index, name in enumerate(level)}
        for select in reversed(selects):
            needed -= {column.name for column in select.computed}
            select.carried = sorted(needed, key=position.__getitem__)
            needed.update(name for column in select.computed for name in column.reads)
        return selects
