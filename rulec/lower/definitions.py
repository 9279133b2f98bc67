"""Lowers a definition to the statements that name its value, and a constraint to its refusal."""

import math

from msgspec.structs import replace

from rulec.core.expressions import Binary, Expression, Literal, Ref, Remap, number_of
from rulec.core.names import is_internal, written_name
from rulec.core.rule import Definition
from rulec.lower.block import MOST_OPERATORS, Block, value_type
from rulec.lower.expressions import lower_expression, lower_remap, named_value, summed_names
from rulec.lower.integers import Value
from rulec.lower.logic import negation
from rulec.lower.notes import Notes
from rulec.lower.operations import FALSE, Call, Expr, Variable, nodes, size
from rulec.lower.outlining import Outliner
from rulec.lower.statements import Choose, Let, Refuse
from rulec.lower.totals import total_from_arrays
from rulec.origin.written import WrittenRule


class Definitions:
    def __init__(self, rule: WrittenRule, outliner: Outliner) -> None:
        self._aliases, self.notes = dict(rule.origin.aliases), Notes(rule)
        self._unguarded = {it.value: it.unguarded for it in rule.origin.guards.values()}
        for name, inner in self._unguarded.items():
            if is_internal(inner) and written_name(inner) == name:
                self._aliases[inner] = self._aliases[name]
        self._outliner = outliner
        self.enums = {enum.name: enum.names for enum in rule.enums}

    def lower(self, block: Block, definition: Definition, inline: bool = False) -> None:
        """If `inline`, a small value gets no variable, and is written wherever it is read."""
        alias, type_ = self._aliases[definition.name], value_type(definition.type)
        if passed := self._past_its_guard(block, definition.name, definition.expression):
            block.values[definition.name] = passed
            return
        own = block.nested()
        if isinstance(definition.expression, Remap):
            value = lower_remap(own, alias, definition.expression, type_)
        else:
            total = self._total(block, own, alias, definition.expression)
            value = total or lower_expression(own, alias, definition.expression)
            value = own.stored(f"{alias}_given", value, type_, value.step)

        has_name = isinstance(value.expr, Variable) and value.expr.alias == alias
        is_plain = (
            (has_name or is_internal(definition.name))
            and not size(value.expr)
            and not own.statements
        )
        if definition.keyword in ("constraint", "guard"):
            if (broken := negation(value.expr)) != FALSE:
                own.emit(Refuse(broken, "input", definition.refusal))
        elif not is_plain and not (inline and _is_cheap(value.expr)):
            value = named_value(own, alias, value)
            if value.step != 1:
                _add_note(own, -1, f"in steps of {value.step}")
        if own.statements:
            _add_note(own, 0, self.notes.definition(definition))
        self._outliner.define(definition.name, definition.expression)
        block.values[definition.name] = value
        block.statements += own.statements

    def _total(self, above: Block, own: Block, alias: str, expression: Expression) -> Value | None:
        """If it adds up the bands of a table, and arrays can give that sum."""
        if not all(map(is_internal, names := summed_names(expression))):
            return None
        bands = [above.values[name] for name in names]
        return total_from_arrays(own, alias, bands, above.statements, self.enums)

    def _past_its_guard(self, block: Block, name: str, expression: Expression) -> Value | None:
        """The clamp after a guard changes no value that gets there, so it only narrows."""
        match expression:
            case Ref(inner) if inner == self._unguarded.get(name):
                return block.values[inner]
            case Binary("min" | "max" as op, rest, Literal() as end) if (
                value := self._past_its_guard(block, name, rest)
            ):
                steps = number_of(end) / value.step
                if op == "max":
                    return value.within(math.ceil(steps), value.high)
                return value.within(value.low, math.floor(steps))
            case _:
                return None


def _is_cheap(expr: Expr) -> bool:
    return size(expr) <= MOST_OPERATORS and not any(isinstance(it, Call) for it in nodes(expr))


def _add_note(own: Block, at: int, note: str) -> None:
    statement = own.statements[at]
    assert isinstance(statement, Let | Choose | Refuse)
    own.statements[at] = replace(statement, note=", ".join(filter(None, (note, statement.note))))
