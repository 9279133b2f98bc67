"""Reads the winning row's values and its entry in the trace from arrays.

Cells that differ only in their constants have one *form*, which is written once, with the
constants read from arrays. A plain amount is the simplest form.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from typing import Any, NamedTuple, TypeGuard

from msgspec import Struct
from msgspec.structs import astuple, replace

from rulec.lower import integers
from rulec.lower.block import Block
from rulec.lower.boxes import Enums
from rulec.lower.integers import Value, integer
from rulec.lower.logic import all_of, conjuncts, equal
from rulec.lower.operations import (
    BOOL,
    INT,
    STRING,
    TRUE,
    Among,
    Array,
    Const,
    Expr,
    IsPresent,
    Item,
    Pick,
    Signature,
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


class _Form(NamedTuple):
    guards: tuple[Expr, ...]  # the tests of the row that let it read an optional
    working: tuple[Let | Choose, ...]
    values: tuple[Expr, ...]


def answer_of(
    decide: Decide, winner: Value, enums: Enums, is_large: bool
) -> tuple[Statement, ...] | None:
    """None if there are too many forms, or if a table that is not large has many labels."""
    namings = list(_namings(decide.cases))
    if len(namings) > MOST_NAMINGS and not is_large:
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
        forms: dict[object, tuple[_Form, dict[int, list[Const]]]] = {}
        for at, case in enumerate(cases):
            form = _form(case, columns)
            key, constants = _without_constants(form)
            forms.setdefault(key, (form, {}))[1][at] = constants
            if len(forms) > MOST_FORMS:
                return False
        alias = destinations[0].alias
        codes = {at: code for code, (_, rows) in enumerate(forms.values()) for at in rows}
        code = self._named(f"{alias}_form", INT, codes)
        filled = self._filled(alias, list(forms.values()))
        tests = [all_of([equal(code, Const(at, INT)), *it.guards]) for at, it in enumerate(filled)]
        for test, form in zip(tests, filled, strict=True):
            for each in form.working:
                self._declare(each.destination, [(all_of([test, c]), v) for c, v in _arms(each)])
        tests[-1] = tests[-1] if filled[-1].guards else TRUE
        for at, destination in enumerate(destinations):
            values = (form.values[at] for form in filled)
            self._declare(destination, list(zip(tests, values, strict=True)))
        return True

    def _filled(
        self, alias: str, forms: Sequence[tuple[_Form, dict[int, list[Const]]]]
    ) -> list[_Form]:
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
        is_plain = not forms[1:] and _is_data(forms[0][0].values[0]) and len(holes[0]) == 1
        reader = self._of_winner if is_plain else self._named
        read = {slot: reader(f"{alias}_value", slot[0], slots[slot]) for slot in slots}
        return [
            _with_constants(form, (it if isinstance(it, Const) else read[it] for it in own))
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

    def trace(self, namings: Sequence[tuple[str, str, int, int, int]]) -> None:
        for table, label, offset, first, last in namings:
            within = integers.bounded(
                self._number, [(">=", Fraction(first)), ("<=", Fraction(last))]
            )
            inner = self.block if within == TRUE else self.block.nested()
            row = integers.add(self._number.within(first, last), integer(offset))
            inner.emit(Trace(table, inner.named("fired_row", row).expr, label))
            if inner is not self.block:
                self.block.emit_if(within, inner)

    def trace_from_arrays(self) -> None:
        fired = dict(enumerate(case.fired for case in self._decide.cases))
        traced = {at: it for at, it in fired.items() if it.row}
        codes = {
            name: at for at, name in enumerate(dict.fromkeys(it.table for it in traced.values()))
        }
        tables = {at: codes[it.table] if it.row else -1 for at, it in fired.items()}
        code = self._named("fired_table", INT, tables)
        row = self._named("fired_row", INT, {at: it.row for at, it in traced.items()})
        label = self._named("fired_label", STRING, {at: it.label for at, it in traced.items()})
        for table, number in codes.items():
            entry = Trace(
                table, row, label if isinstance(label, Variable) else traced[min(traced)].label
            )
            if (is_own := equal(code, Const(number, INT))) == TRUE:
                self.block.emit(entry)
            else:
                self.block.emit_if(is_own, Block({}, [entry]))


def _form(case: Case, columns: Sequence[int]) -> _Form:
    values = tuple(case.values[at] for at in columns)
    if not case.has_formulas:
        return _Form((), (), values)
    read = replace(case, condition=TRUE, values=values).reads
    tests = conjuncts(case.condition)
    guards = tuple(IsPresent(variable) for variable in read if IsPresent(variable) in tests)
    return _Form(guards, tuple(replace(each, note="") for each in case.working), values)


def _without_constants(form: _Form) -> tuple[object, list[Const]]:
    """What the forms that are like it share, and its constants in order."""
    if not form.working and _is_data(first := form.values[0]) and not form.values[1:]:
        return first.type, [first]  # as most are
    own = {each.destination: (at, each.destination.type) for at, each in enumerate(form.working)}
    constants: list[Const] = []

    def blanked(leaf: Variable | Const) -> object:
        if isinstance(leaf, Variable):
            return own.get(leaf, leaf)
        if _is_data(leaf):
            constants.append(leaf)
            return leaf.type
        return leaf

    return _rebuilt(tuple(form), blanked), constants


def _with_constants(form: _Form, values: Iterator[Expr]) -> _Form:
    return _Form(*_rebuilt(tuple(form), lambda leaf: next(values) if _is_data(leaf) else leaf))


def _is_data(expr: Expr) -> TypeGuard[Const]:
    return isinstance(expr, Const) and expr.value is not None and expr.type != BOOL


def _rebuilt(node: Any, new: Callable[[Variable | Const], object]) -> Any:
    """With each variable and constant replaced, in order. The members of a set stay."""
    if isinstance(node, Variable | Const):
        return new(node)
    if isinstance(node, Among):
        return replace(node, operand=_rebuilt(node.operand, new))
    if isinstance(node, tuple):
        return tuple(_rebuilt(part, new) for part in node)
    if isinstance(node, Struct) and not isinstance(node, Signature):
        return type(node)(*_rebuilt(astuple(node), new))
    return node


def _arms(statement: Let | Choose) -> list[tuple[Expr, Expr]]:
    if isinstance(statement, Let):
        return [(TRUE, statement.value)]
    return [*((it.condition, it.value) for it in statement.options), (TRUE, statement.otherwise)]


def _namings(cases: Sequence[Case]) -> Iterator[tuple[str, str, int, int, int]]:
    """Runs of cases that the trace names alike.

    Each is its table, its label, what to add to a case's number for its row, and its two ends.
    """
    numbered = ((at, case.fired) for at, case in enumerate(cases, 1) if case.is_traced)
    for naming, run in groupby(numbered, lambda it: (it[1].table, it[1].label, it[1].row - it[0])):
        numbers = [number for number, _ in run]
        yield *naming, numbers[0], numbers[-1]
