"""Writes a program as a list of named values: the query's columns, or the function's variables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple, assert_never

from msgspec import Struct

from rulec.core.tables import RowId
from rulec.lower.liveness import looked_up_values
from rulec.lower.operations import (
    INT,
    STRING,
    Expr,
    Match,
    Position,
    ValueType,
    Variable,
    distinct_nodes,
)
from rulec.lower.ports import Result
from rulec.lower.program import Program
from rulec.lower.statements import (
    Branch,
    Case,
    Choose,
    Decide,
    Let,
    Lookup,
    Refuse,
    Statement,
    Tree,
    expressions_of,
    shared_working,
    straight_line,
    tree_parts,
)
from rulec.targets.sql.cases import by_key, by_range, case_expression
from rulec.targets.sql.columns import Columns
from rulec.targets.sql.spelling import SqlSpelling, cast, identifier
from rulec.targets.text import comment

_LONGEST_CHAIN = 64  # SQLite limits the depth of an expression
_DEEPEST_TREE = 7  # and its parser that of CASEs
_NO_ROW = "CAST(NULL AS INTEGER)"


class Computed(Struct, frozen=True):
    name: str
    type: ValueType
    text: str
    reads: tuple[str, ...]
    note: str = ""
    error: str = ""  # if it is the text of a refusal or NULL, the kind of that
    join: str = ""  # what it needs in the FROM clause


class _Entry(NamedTuple):
    """A comma and the number of a row if that fires, or else no text."""

    text: str
    reads: tuple[str, ...]


class Computation:
    """Names are kept bare here, and quoted where they are used."""

    def __init__(self, program: Program, spelling: type[SqlSpelling]) -> None:
        self.program = program
        self.columns = columns = Columns(program)
        enums = {enum.name: enum.names for enum in program.enums}
        self.spell = spelling(lambda variable: identifier(columns.variable[variable]), enums)
        self._entries = defaultdict[str, list[_Entry]](list)
        """For each table in which several rows fire."""

    @cached_property
    def values(self) -> list[Computed]:
        """Each comes after those that it reads."""
        values = list(self._block(self.program.body))
        for table, entries in self._entries.items():
            values += self._fired_rows(self.columns.row[table], entries)
        return values

    def result(self, port: Result) -> str:
        value = _typed(self.spell(port.value), port.value.type)
        if port.kind != "digits":
            return value
        return f"SUBSTR(CAST({10**port.declared.width} + {value} AS TEXT), 2)"

    def reads(self, expressions: Iterable[Expr]) -> tuple[str, ...]:
        names, joined = [], self.spell.joined
        for node in distinct_nodes(*expressions):
            if isinstance(node, Variable):
                names.append(self.columns.variable[node])
            elif isinstance(node, Position | Match):
                names += (joined[it] for it in self.spell.numberings(node) if it in joined)
        return tuple(names)

    def _block(self, block: Iterable[Statement]) -> Iterator[Computed]:
        body = straight_line(block)
        for error, run in groupby(body, lambda it: it.error if isinstance(it, Refuse) else ""):
            if error:
                yield self._refusal([each for each in run if isinstance(each, Refuse)])
                continue
            for each in run:
                match each:
                    case Let() | Choose():
                        reads = self.reads(expressions_of(each))
                        yield self._column(each.destination, self._value(each), reads, each.note)
                    case Decide(destinations=(), lookup=None) if each.members[0].fires_several:
                        self._only_traced(each)
                    case Decide(lookup=lookup):
                        yield from self._looked_up(each, lookup) if lookup else self._tried(each)
                    case Refuse():
                        raise AssertionError("a run of refusals is one column")
                    case _:
                        assert_never(each)

    def _column(self, of: Variable, text: str, reads: tuple[str, ...], note: str = "") -> Computed:
        return Computed(self.columns.variable[of], of.type, _typed(text, of.type), reads, note)

    def _value(self, statement: Let | Choose) -> str:
        spell = self.spell
        if isinstance(statement, Let):
            return spell(statement.value)
        arms = [f"WHEN {spell(o.condition)} THEN {spell(o.value)}" for o in statement.options]
        return case_expression([*arms, f"ELSE {spell(statement.otherwise)}"])

    def _refusal(self, checks: Sequence[Refuse]) -> Computed:
        spell, name = self.spell, self.columns.scope.mint("_broken")
        arms = (f"WHEN {spell(it.condition)} THEN {spell.string(it.what)}" for it in checks)
        reads = self.reads(check.condition for check in checks)
        return Computed(name, STRING, case_expression(arms), reads, error=checks[0].error)

    def _row_column(self, decide: Decide) -> str | None:
        """The column for the winning row's number, unless that may be one of several tables'."""
        first, *others = decide.members
        if decide.traces and first.fires_several:
            pick = self.columns.scope.mint(f"{first.alias}_pick")
            text = f"CASE WHEN {identifier(pick)} > 0 THEN ',' || {identifier(pick)} ELSE '' END"
            self._entries[first.name].append(_Entry(text, (pick,)))
            return pick
        return self.columns.row[first.name] if decide.always_traces and not others else None

    def _only_traced(self, decide: Decide) -> None:
        """A band whose total is read from arrays needs no column of its own."""
        spell, cases = self.spell, decide.cases
        texts = (spell.string(f",{case.fired.row}" * case.is_traced) for case in cases)
        arms = (f"WHEN {spell(c.condition)} THEN {it}" for c, it in zip(cases, texts, strict=True))
        if decide.traces:
            entry = _Entry(case_expression(arms), self.reads(case.condition for case in cases))
            self._entries[decide.members[0].name].append(entry)

    def _tried(self, decide: Decide) -> Iterator[Computed]:
        """One column picks the case. The values, and each member's row number, follow from it."""
        spell, cases, row_column = self.spell, decide.cases, self._row_column(decide)
        pick = row_column or self.columns.scope.mint(f"{decide.members[0].alias}_pick")
        keys = [(it.fired.row or -at) if row_column else at for at, it in enumerate(cases, 1)]
        keyed = {case.source: (key, case) for key, case in zip(keys, cases, strict=True)}
        text = self._search(decide.tree or cases, keyed, _DEEPEST_TREE)
        yield Computed(pick, INT, text, self.reads(it.condition for it in cases), decide.note)

        for group in shared_working(decide):
            steps = {keys[at]: self._value(it) for at, it in group.items()}
            reads = (pick, *self.reads(x for it in group.values() for x in expressions_of(it)))
            shared = next(iter(group.values())).destination
            yield self._column(shared, by_key(identifier(pick), steps), reads)
        for index, target in enumerate(decide.destinations):
            values = {key: spell(case.values[index]) for key, case in keyed.values()}
            reads = (pick, *self.reads(case.values[index] for case in cases))
            yield self._column(target, by_key(identifier(pick), values), reads)
        if not row_column:
            yield from self._members_rows(decide, pick)

    def _search(self, tree: Tree, keyed: Mapping[RowId, tuple[int, Case]], depth: int) -> str:
        arms = []
        while isinstance(tree, Branch) and depth:
            yes = self._search(tree.yes, keyed, depth - 1)
            arms.append(f"WHEN {self.spell(tree.test)} THEN {yes}")
            tree = tree.no
        if isinstance(tree, Branch):
            inside = {part.source for part in tree_parts(tree) if isinstance(part, Case)}
            tree = tuple(case for source, (_, case) in keyed.items() if source in inside)
        for case in tree:
            note = f"  -- {comment(case.note)}" * bool(case.note)
            arms.append(f"WHEN {self.spell(case.condition)} THEN {keyed[case.source][0]}{note}")
        return case_expression(arms) if arms else _NO_ROW

    def _looked_up(self, decide: Decide, lookup: Lookup) -> Iterator[Computed]:
        """The result has the rows' numbers, and needs nothing else of the trace."""
        yield from self._block(looked_up_values(decide))
        winner = self.columns.variable[lookup.winner]
        if row_column := self._row_column(decide):
            yield _renumbered(row_column, winner, [case.fired.row for case in decide.cases])
        else:
            yield from self._members_rows(decide, winner)

    def _members_rows(self, decide: Decide, winner: str) -> Iterator[Computed]:
        for name in (member.name for member in decide.members if decide.traces):
            rows = [case.fired.row * (case.fired.table == name) for case in decide.cases]
            yield _renumbered(self.columns.row[name], winner, rows)

    def _fired_rows(self, name: str, entries: Sequence[_Entry]) -> Iterator[Computed]:
        """Their numbers between commas. A long list grows from column to column."""
        so_far: list[str] = []
        for at in range(0, len(entries), _LONGEST_CHAIN):
            group, is_last = entries[at : at + _LONGEST_CHAIN], at + _LONGEST_CHAIN >= len(entries)
            text = "\n|| ".join([*map(identifier, so_far), *(it.text for it in group)])
            reads = (*so_far, *(column for it in group for column in it.reads))
            so_far = [name if is_last else self.columns.scope.mint("_fired")]
            yield Computed(so_far[0], STRING, f"SUBSTR({text}, 2)" if is_last else text, reads)


def _typed(text: str, type_: ValueType) -> str:
    """PostgreSQL takes a small literal for 32 bits, and would go on to compute in those."""
    return cast(text, type_) if type_.kind == INT.kind else text


def _renumbered(name: str, winner: str, rows: Sequence[int]) -> Computed:
    """The row of the case that won, which counts from 1. It is NULL where `rows` has 0."""
    subject, parts = identifier(winner), []
    for offset, run in groupby(enumerate(rows, 1), lambda it: it[1] - it[0] if it[1] else None):
        row = _NO_ROW if offset is None else subject + f" {offset:+}" * bool(offset)
        parts.append((next(run)[0], row))
    return Computed(name, INT, f"CAST({by_range(subject, parts)} AS INTEGER)", (winner,))
