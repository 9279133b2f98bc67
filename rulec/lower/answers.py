"""Reads the winning row's values and its entry in the trace from arrays.

Each form of the rows' cells is written once, and the constants in it are read from arrays.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from typing import Any, NamedTuple

from rulec.lower import integers
from rulec.lower.block import Block
from rulec.lower.boxes import Enums
from rulec.lower.forms import Form, form_of, is_data, with_constants, without_constants
from rulec.lower.integers import Value, integer
from rulec.lower.logic import all_of, equal
from rulec.lower.operations import (
    INT,
    STRING,
    TRUE,
    Array,
    Const,
    Expr,
    Item,
    Pick,
    Texts,
    ValueType,
    Variable,
    variables_in,
)
from rulec.lower.statements import (
    Case,
    Choose,
    Decide,
    If,
    Let,
    Option,
    Statement,
    Trace,
    Unmatched,
    expressions_of,
    flattened,
)

MOST_FORMS = 64
MOST_NAMINGS = 16


class _Naming(NamedTuple):
    """A run of cases that the trace names alike."""

    table: str
    label: str
    offset: int  # from a case's number to its row
    first: int
    last: int


def answer_of(
    decide: Decide, winner: Value, enums: Enums, needs_arrays: bool
) -> tuple[Statement, ...] | None:
    """None if there are too many forms, or many labels in a table that can do without arrays."""
    namings = list(_namings(decide.cases))
    if len(namings) > MOST_NAMINGS and not needs_arrays:
        return None
    answer = _Answer(decide, winner, enums)
    columns = range(len(decide.destinations))
    share_working = any(case.working for case in decide.cases)
    if not all(map(answer.read, [columns] if share_working else ([at] for at in columns))):
        return None
    if len(namings) > MOST_NAMINGS:
        answer.trace_from_arrays()
    else:
        answer.trace(namings)
    statements = tuple(answer.block.statements)
    read = variables_in(*(expr for each in flattened(statements) for expr in expressions_of(each)))
    if winner.low > 0 and winner.expr in read:
        return statements
    return (If(equal(winner.expr, Const(0, INT)), (Unmatched(decide.unmatched),)), *statements)


class _Answer:
    def __init__(self, decide: Decide, winner: Value, enums: Enums) -> None:
        assert isinstance(winner.expr, Variable)
        self.block, self._decide, self._enums = Block({}), decide, enums
        self._winner, self._table = winner.expr, decide.members[0].alias
        self._number = winner.within(1, winner.high)

    def read(self, columns: Sequence[int]) -> bool:
        """Declares those destinations, unless they have too many forms."""
        cases, destinations = self._decide.cases, [self._decide.destinations[c] for c in columns]
        forms: dict[object, tuple[Form, dict[int, list[Const]]]] = {}
        for at, case in enumerate(cases):
            form = form_of(case, columns)
            key, constants = without_constants(form)
            forms.setdefault(key, (form, {}))[1][at] = constants
            if len(forms) > MOST_FORMS:
                return False
        alias = destinations[0].alias
        wins = self._has_won(f"{alias}_form", [list(rows) for _, rows in forms.values()])
        filled = self._filled(alias, list(forms.values()))
        tests = [all_of([won, *form.guards]) for won, form in zip(wins, filled, strict=True)]
        for test, form in zip(tests, filled, strict=True):
            for each in form.working:
                self._declare(each.destination, [(all_of([test, c]), v) for c, v in _arms(each)])
        tests[-1] = tests[-1] if filled[-1].guards else TRUE
        for at, destination in enumerate(destinations):
            values = (form.values[at] for form in filled)
            self._declare(destination, list(zip(tests, values, strict=True)))
        return True

    def _has_won(self, alias: str, groups: Sequence[Sequence[int]]) -> list[Expr]:
        """For each group of positions, which rise, whether the winner is at one of them."""
        if all(group[-1] - group[0] < len(group) for group in groups):
            return [self._is_between(group[0] + 1, group[-1] + 1) for group in groups]
        codes = dict.fromkeys(range(len(self._decide.cases)), len(groups))
        codes |= {at: code for code, group in enumerate(groups) for at in group}
        code = self._named(alias, INT, codes)
        return [equal(code, Const(at, INT)) for at in range(len(groups))]

    def _is_between(self, first: int, last: int) -> Expr:
        return integers.bounded(self._number, [(">=", Fraction(first)), ("<=", Fraction(last))])

    def _filled(
        self, alias: str, forms: Sequence[tuple[Form, dict[int, list[Const]]]]
    ) -> list[Form]:
        """With a variable for each constant that varies. Forms share the arrays of those."""
        slots = defaultdict[tuple[ValueType, int], dict[int, Any]](dict)
        holes: list[list[Const | tuple[ValueType, int]]] = []
        for _, rows in forms:
            holes.append([])
            taken = defaultdict[ValueType, dict[tuple[Const, ...], int]](dict)
            for column in zip(*rows.values(), strict=True):
                if len({constant.value for constant in column}) == 1:
                    holes[-1].append(column[0])
                    continue
                own = taken[type_ := column[0].type]
                holes[-1].append(slot := (type_, own.setdefault(column, len(own))))
                slots[slot].update(zip(rows, (constant.value for constant in column), strict=True))
        is_plain = not forms[1:] and is_data(forms[0][0].values[0]) and len(holes[0]) == 1
        reader = self._of_winner if is_plain else self._named
        read = {slot: reader(f"{alias}_value", slot[0], slots[slot]) for slot in slots}
        return [
            with_constants(form, (it if isinstance(it, Const) else read[it] for it in own))
            for (form, _), own in zip(forms, holes, strict=True)
        ]

    def _named(self, alias: str, type_: ValueType, given: dict[int, Any]) -> Expr:
        return self.block.named(alias, Value(self._of_winner(alias, type_, given))).expr

    def _of_winner(self, alias: str, type_: ValueType, given: dict[int, Any]) -> Expr:
        """What is given for the winner's position. For another row it is any of those values."""
        distinct = list(dict.fromkeys(given.values()))
        if not distinct[1:]:
            return Const(distinct[0], type_)
        name = f"{self._table}_{alias}s"
        if type_ == INT:
            items = tuple(given.get(at, 0) for at in range(-1, len(self._decide.cases)))
            array = Array(name, items, f"each row's {alias}, from row 1")
            return Item(array, self._winner)
        listed = tuple(self._enums.get(type_.enum, distinct))
        codes = {text: code for code, text in enumerate(listed)}
        code = self._of_winner(f"{alias}_code", INT, {at: codes[it] for at, it in given.items()})
        index = self.block.variable(f"{alias}_code", Value(code))
        texts = Texts(name, type_, listed, f"the {alias} that each code stands for")
        return Pick(texts, index)

    def _declare(self, variable: Variable, arms: list[tuple[Expr, Expr]]) -> None:
        """Where no arm holds, nothing reads the variable."""
        otherwise = arms.pop()[1] if arms[-1][0] == TRUE else self._any(variable.type)
        options = tuple(Option(*arm) for arm in arms)
        self.block.emit(Choose(variable, options, otherwise) if arms else Let(variable, otherwise))

    def _any(self, type_: ValueType) -> Const:
        if type_.optional:
            return Const(None, type_)
        values: dict[str, int | bool | str] = {"int": 0, "bool": False, "string": ""}
        return Const(self._enums[type_.enum][0] if type_.enum else values[type_.kind], type_)

    def trace(self, namings: Sequence[_Naming]) -> None:
        for table, label, offset, first, last in namings:
            inner = self.block.nested()
            row = integers.add(self._number.within(first, last), integer(offset))
            inner.emit(Trace(table, inner.named("fired_row", row).expr, label))
            self._emit_if(self._is_between(first, last), inner)

    def trace_from_arrays(self) -> None:
        traced = {at: case.fired for at, case in enumerate(self._decide.cases) if case.is_traced}
        by_table = defaultdict[str, list[int]](list)
        for at, fired in traced.items():
            by_table[fired.table].append(at)
        row = self._named("fired_row", INT, {at: it.row for at, it in traced.items()})
        read = self._named("fired_label", STRING, {at: it.label for at, it in traced.items()})
        label = read if isinstance(read, Variable) else traced[min(traced)].label
        wins = self._has_won("fired_table", list(by_table.values()))
        for table, won in zip(by_table, wins, strict=True):
            self._emit_if(won, Block({}, [Trace(table, row, label)]))

    def _emit_if(self, condition: Expr, inner: Block) -> None:
        if condition == TRUE:
            self.block.statements += inner.statements
        else:
            self.block.emit_if(condition, inner)


def _arms(statement: Let | Choose) -> list[tuple[Expr, Expr]]:
    if isinstance(statement, Let):
        return [(TRUE, statement.value)]
    return [*((it.condition, it.value) for it in statement.options), (TRUE, statement.otherwise)]


def _namings(cases: Sequence[Case]) -> Iterator[_Naming]:
    numbered = ((at, case.fired) for at, case in enumerate(cases, 1) if case.is_traced)
    for naming, run in groupby(numbered, lambda it: (it[1].table, it[1].label, it[1].row - it[0])):
        numbers = [number for number, _ in run]
        yield _Naming(*naming, numbers[0], numbers[-1])
