"""Spells names and expressions in the SQL that PostgreSQL and SQLite share."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import ClassVar

from rulec.lower.notation import Binds, Code, Notation
from rulec.lower.operations import (
    Among,
    Array,
    Expr,
    IsPresent,
    Item,
    Position,
    StartsWith,
    ValueType,
    Variable,
)

_TYPES = {"int": "BIGINT", "bool": "BOOLEAN", "string": "TEXT", "enum": "TEXT"}


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def sql_type(type_: ValueType) -> str:
    return _TYPES[type_.kind]


def cast(text: str, type_: ValueType) -> str:
    return f"CAST({text} AS {sql_type(type_)})"


def case_expression(branches: Iterable[str], subject: str = "") -> str:
    lines = [f"CASE {subject}".rstrip(), *(f"  {branch}" for branch in branches), "END"]
    return "\n".join(lines)


class SqlSpelling(Notation):
    """No condition is ever NULL: lowering guards each use of an optional's value."""

    AND, OR, NOT = "AND", "OR", Code("NOT ", Binds.COMPARISON)
    TRUE, FALSE = "TRUE", "FALSE"
    MIN, MAX, ABS = "LEAST({}, {})", "GREATEST({}, {})", "ABS({})"
    BETWEEN = Code("{0} BETWEEN {low} AND {high}", Binds.COMPARISON)
    DIGITS = Code("CAST({0} AS BIGINT)")
    OPERATORS: ClassVar = {"==": "=", "!=": "<>"}

    def __init__(
        self, name_of: Callable[[Variable], str], enums: Mapping[str, Sequence[str]] | None = None
    ) -> None:
        super().__init__(name_of)
        self._enums = enums or {}

    def code(self, expr: Expr) -> Code:
        if isinstance(expr, Item):
            arms = " ".join(f"WHEN {at} THEN {item}" for at, item in enumerate(expr.array.items))
            return Code(cast(f"CASE {self(expr.operand)} {arms} END", expr.type))
        if not isinstance(expr, Position):
            return super().code(expr)
        names = enumerate(map(self.string, self._enums[expr.operand.type.enum]))
        arms = " ".join(f"WHEN {name} THEN {at}" for at, name in names)
        return Code(f"CASE {self(expr.operand)} {arms} END")

    def rank(self, array: Array, operand: Expr) -> str:
        arms = (f"WHEN {self(operand)} < {cut} THEN {at}" for at, cut in enumerate(array.items))
        return f"CASE {' '.join(arms)} ELSE {len(array.items)} END"

    def absent(self, type_: ValueType) -> str:
        return cast("NULL", type_)

    def string(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def member(self, enum: str, value: str) -> str:
        return self.string(value)

    def among(self, expr: Among) -> Code:
        members = [self(member) for member in expr.members]
        return self.one_of(self(expr.operand, Binds.SUM), members, expr.negated)

    def one_of(self, operand: str, members: list[str], negated: bool = False) -> Code:
        if len(members) == 1:
            return Code(f"{operand} {'<>' if negated else '='} {members[0]}", Binds.COMPARISON)
        op = "NOT IN" if negated else "IN"
        return Code(f"{operand} {op} ({', '.join(members)})", Binds.COMPARISON)

    def starts_with(self, expr: StartsWith) -> Code:
        """Not LIKE, which has wildcards and on SQLite ignores case."""
        by_length = defaultdict(list)
        for prefix in expr.prefixes:
            by_length[len(prefix)].append(self.string(prefix))
        text = self(expr.operand)
        return self.any([self.one_of(f"SUBSTR({text}, 1, {n})", p) for n, p in by_length.items()])

    def is_present(self, expr: IsPresent) -> Code:
        op = "IS NULL" if expr.negated else "IS NOT NULL"
        return Code(f"{self(expr.operand)} {op}", Binds.COMPARISON)
