"""Spells names and expressions in the SQL that PostgreSQL and SQLite share."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from rulec.lower.notation import Binds, Code, Notation
from rulec.lower.operations import (
    INT,
    Among,
    Array,
    Descend,
    Expr,
    IsPresent,
    Item,
    Match,
    Pick,
    Position,
    StartsWith,
    ValueType,
    Variable,
)
from rulec.targets.sql.cases import MOST_ARMS, by_key, by_range, case_expression

_TYPES = {"int": "BIGINT", "bool": "BOOLEAN", "string": "TEXT", "enum": "TEXT"}
_MOST_UNPACKED = 64
_PACKED_WIDTH = 200  # both databases count their way through a string to a position in it


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def sql_type(type_: ValueType) -> str:
    return _TYPES[type_.kind]


def cast(text: str, type_: ValueType) -> str:
    return f"CAST({text} AS {sql_type(type_)})"


class Numbering(NamedTuple):
    """Finds the number of a text among many. It is NULL for a text that has none."""

    operand: Expr
    length: int | None  # if only so many characters from its start are sought
    numbers: tuple[tuple[str, int], ...]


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
        self.joined: dict[Numbering, str] = {}
        """The column that holds the result of each that is left to a join."""

    def _spelled(self, expr: Expr) -> Code:
        if isinstance(expr, Item):
            return Code(self.item(expr.array.items, self(expr.operand)))
        if isinstance(expr, Pick):
            return Code(self.pick(expr.texts.items, self(expr.operand)))
        if isinstance(expr, Descend):
            return Code(self._descend(expr))
        if not isinstance(expr, Position | Match):
            return super()._spelled(expr)
        found = list(map(self.number, self.numberings(expr)))
        while len(found) > MOST_ARMS:  # SQLite limits a function's arguments
            groups = (found[at : at + MOST_ARMS] for at in range(0, len(found), MOST_ARMS))
            found = [f"COALESCE({', '.join(group)}, NULL)" for group in groups]
        return Code(cast(f"COALESCE({', '.join(found)}, 0)", INT))

    def numberings(self, expr: Position | Match) -> list[Numbering]:
        """The first of them that finds a number gives the value."""
        if isinstance(expr, Position):
            names = self._enums[expr.operand.type.enum]
            return [Numbering(expr.operand, None, tuple((it, at) for at, it in enumerate(names)))]
        by_length = defaultdict[int, list[tuple[str, int]]](list)
        for number, text in enumerate(expr.texts.items, 1):
            by_length[len(text) * expr.by_prefix].append((text, number))
        return [
            Numbering(expr.operand, length or None, tuple(by_length[length]))
            for length in sorted(by_length, reverse=True)
        ]

    def sought(self, numbering: Numbering) -> str:
        text, length = self(numbering.operand), numbering.length
        return f"SUBSTR({text}, 1, {length})" if length else text

    def number(self, numbering: Numbering) -> str:
        if numbering in self.joined:
            return identifier(self.joined[numbering])
        arms = " ".join(f"WHEN {self.string(text)} THEN {at}" for text, at in numbering.numbers)
        return f"CASE {self.sought(numbering)} {arms} END"

    def item(self, items: Sequence[int], index: str) -> str:
        """The databases have no array in common, so many numbers are fields of short strings."""
        if len(items) <= _MOST_UNPACKED:
            return cast(by_key(index, dict(enumerate(map(str, items)))), INT)
        width = 1 + max(len(str(min(items))), len(str(max(items))))
        count = _PACKED_WIDTH // width
        packed = [
            (at, self.string("".join(f"{it:{width}}" for it in items[at : at + count])))
            for at in range(0, len(items), count)
        ]
        field = f"{index} % {count}" if packed[1:] else index
        start = f"CAST({field} AS INTEGER) * {width} + 1"
        return cast(f"SUBSTR({by_range(index, packed)}, {start}, {width})", INT)

    def pick(self, items: Sequence[str], index: str) -> str:
        return by_key(index, dict(enumerate(map(self.string, items))))

    def rank(self, array: Array, operand: Expr) -> str:
        parts = [(start, str(at)) for at, start in enumerate((0, *array.items))]
        return cast(by_range(self(operand, Binds.SUM), parts), INT)

    def _descend(self, expr: Descend) -> str:
        """The names have a space, as no column's does."""
        node, items = '"at node"', expr.array.items
        column, limit = (self.item(items[at::4], node) for at in (0, 1))
        below, above = (
            self.item([way if way < 0 else way // 4 for way in items[at::4]], node) for at in (2, 3)
        )
        arms = (f"WHEN {at} THEN {self(it)}" for at, it in enumerate(expr.point))
        way = [f"WHEN {case_expression(arms, column)} < {limit} THEN {below}", f"ELSE {above}"]
        return (
            f'(WITH RECURSIVE "the way" ({node}) AS (\n'
            f"SELECT {cast('0', INT)}\nUNION ALL\n"
            f'SELECT {case_expression(way)}\nFROM "the way" WHERE {node} >= 0\n'
            f') SELECT -1 - {node} FROM "the way" WHERE {node} < 0)'
        )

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


class PostgresSpelling(SqlSpelling):
    """For the function, whose data are constants that PostgreSQL reads once and can search."""

    def item(self, items: Sequence[int], index: str) -> str:
        return f"({self._array(items)})[{index} + 1]"

    def rank(self, array: Array, operand: Expr) -> str:
        return cast(f"width_bucket({cast(self(operand), INT)}, {self._array(array.items)})", INT)

    def pick(self, items: Sequence[str], index: str) -> str:
        return f"({self._json(items)} ->> CAST({index} AS INTEGER))"

    def number(self, numbering: Numbering) -> str:
        return cast(f"{self._json(dict(numbering.numbers))} ->> {self.sought(numbering)}", INT)

    def _array(self, items: Sequence[int]) -> str:
        lines = (",".join(map(str, items[at : at + 20])) for at in range(0, len(items), 20))
        return "CAST('{" + ",\n".join(lines) + "}' AS BIGINT[])"

    def _json(self, value: object) -> str:
        text = json.dumps(value, ensure_ascii=False, indent=0)
        return f"CAST({self.string(text)} AS JSONB)"
