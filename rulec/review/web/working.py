"""Writes the plan of a rule's working as the data that working.js fills in."""

from collections.abc import Iterable
from typing import Any, assert_never

import msgspec

from rulec.certificate.document import expression_of
from rulec.core.expressions import Compare, Expression, If, Literal, Rank, Text
from rulec.core.names import is_word, written_name
from rulec.core.tables import RowId
from rulec.core.transform import map_operands
from rulec.core.types import Type
from rulec.evaluate.spelling import SHOWN_DECIMALS, shown_unit
from rulec.front.context.literals import NUMBER, STRING
from rulec.front.context.terms import number
from rulec.report import inline
from rulec.report.display import UNSAFE, harmless
from rulec.report.finding import Prose
from rulec.working import Plan
from rulec.working.templates import Choice, Each, Line, Part, Rows, Slot, StepTemplate, When


def plan_data(plan: Plan) -> dict[str, Any]:
    pool, rule = _Pool(), plan.rule
    tables = (table for group in rule.sets() for table in group.tables)
    return {
        "steps": [[name, pool.step(step)] for name in plan.makers if (step := plan.step(name))],
        "answers": [pool.step(step) for step in plan.answers],
        "pool": pool.entries,
        # For each table of the core: the written one, and the number of each row that is its own.
        "rows": [
            [
                table.name,
                written_name(table.name),
                [
                    row.number * (not RowId(table.name, row.number).is_internal)
                    for row in table.rows
                ],
            ]
            for table in tables
        ],
        "quoted": [name for enum in rule.enums for name in enum.names if not is_word(name)],
        "unsafe": UNSAFE,
        "decimals": SHOWN_DECIMALS,
    }


class _Pool:
    """Holds each step, part and slot once. Others refer to it by its position."""

    def __init__(self) -> None:
        self.entries: list[Any] = []
        self._positions: dict[int, int] = {}
        self._kept: list[object] = []  # so that no id is given out again
        self._slots: dict[object, int] = {}

    def _add(self, original: object, entry: Any) -> None:
        self._positions[id(original)] = len(self.entries)
        self._kept.append(original)
        self.entries.append(entry)

    def step(self, step: StepTemplate) -> int:
        if id(step) not in self._positions:
            self._add(
                step, {"over": step.over, "parts": self._parts(step.parts), "reads": step.reads}
            )
        return self._positions[id(step)]

    def _parts(self, parts: Iterable[Part]) -> list[int]:
        positions = []
        for part in parts:
            if id(part) not in self._positions:
                self._add(part, self._part(part))
            positions.append(self._positions[id(part)])
        return positions

    def _part(self, part: Part) -> list[Any]:
        match part:
            case Line(_, depth, text):
                return ["line", depth, self._text(text)]
            case When(test, then, otherwise):
                return ["when", _notation(test), self._parts(then), self._parts(otherwise)]
            case Rows(table, numbers, of_row):
                return ["rows", table, {row: self._parts(of_row(row)) for row in numbers}]
            case Each(over, where, parts, otherwise):
                return ["each", over, _notation(where), self._parts(parts), self._parts(otherwise)]
            case _:
                assert_never(part)

    def _text(self, text: inline.Text) -> Any:
        """A string or Prose; the position of a slot; or a list that starts with its kind."""
        if isinstance(text, str):
            return harmless(text)
        if isinstance(text, Slot):
            key = text.expressions, text.type, text.name
            if key not in self._slots:
                self._slots[key] = len(self.entries)
                expressions = list(map(_notation, text.expressions))
                self.entries.append(
                    {"expressions": expressions, "name": text.name, **_format(text.type)}
                )
            return self._slots[key]
        if isinstance(text, Choice):
            return ["if", _notation(text.test), self._text(text.then), self._text(text.otherwise)]
        values = {key: self._text(value) for key, value in text.values.items()}
        if all(isinstance(value, str | Prose) for value in values.values()):
            return text
        return ["say", Prose(text.template, {key: f"‹{key}›" for key in values}), values]


def _format(type_: Type) -> dict[str, Any]:
    """What `spell_answer` needs of a type."""
    unit, factor = shown_unit(type_)
    described = {"kind": type_.kind, "width": type_.width, "unit": unit, "factor": str(factor)}
    return {key: it for key, it in (described | {"isList": type_.is_list}).items() if it}


def _notation(expression: Expression) -> Any:
    return msgspec.to_builtins(expression_of(_without_ranks(expression)), enc_hook=str)


def _without_ranks(node: Expression) -> Expression:
    """The notation finds an order by the enum's name, which may be an applied rule's own here."""
    node = map_operands(node, _without_ranks)
    if not isinstance(node, Rank):
        return node
    rank: Expression = number(0)
    for at, name in enumerate(node.names[1:], 1):
        rank = If(Compare("=", node.operand, Literal(Text(name), STRING)), number(at), rank, NUMBER)
    return rank
