"""Lowers a definition to the statements that name its value, and a constraint to its refusal."""

from msgspec.structs import replace

from rulec.core.expressions import Remap
from rulec.core.names import is_internal
from rulec.core.rule import Definition
from rulec.lower.block import MAX_DEPTH, Block, value_type
from rulec.lower.expressions import lower_expression, lower_remap
from rulec.lower.integers import Value
from rulec.lower.logic import negation
from rulec.lower.notes import Notes
from rulec.lower.operations import FALSE, Variable, depth
from rulec.lower.statements import Choose, Let, Refuse
from rulec.origin.written import WrittenRule


class Definitions:
    def __init__(self, rule: WrittenRule) -> None:
        self._aliases, self.notes = rule.origin.aliases, Notes(rule)

    def lower(self, block: Block, definition: Definition, inline: bool = False) -> None:
        """If `inline`, a shallow value gets no variable, and is written wherever it is read."""
        alias, note = self._aliases[definition.name], self.notes.definition(definition)
        type_, own = value_type(definition.type), block.nested()
        if isinstance(definition.expression, Remap):
            value = lower_remap(own, alias, definition.expression, type_)
        else:
            value = lower_expression(own, alias, definition.expression)
            value = own.stored(f"{alias}_given", value, type_, value.step)

        if definition.keyword == "constraint":
            if (broken := negation(value.expr)) != FALSE:
                own.emit(Refuse(broken, "input", definition.refusal))
        else:
            is_bare = is_internal(definition.name) and not note and not depth(value.expr)
            if own.statements or not is_bare:
                value = value if inline and _fits_inline(value) else _named(own, alias, value)
            if value.step != 1 and note:
                note += f", in steps of {value.step}"
        block.values[definition.name] = value

        # The comment goes above all that the formula needs.
        if note and own.statements:
            first = own.statements[0]
            assert isinstance(first, Let | Choose | Refuse)
            own.statements[0] = replace(first, note="; ".join(filter(None, (note, first.note))))
        block.statements += own.statements


def _fits_inline(value: Value) -> bool:
    return depth(value.expr) <= MAX_DEPTH


def _named(own: Block, alias: str, value: Value) -> Value:
    """If the value is what the last statement declares, that one takes the name."""
    last = own.statements[-1] if own.statements else None
    if not isinstance(last, Let | Choose) or last.destination is not value.expr:
        return own.let(alias, value)
    variable = Variable(alias, value.expr.type)
    own.statements[-1] = replace(last, destination=variable)
    return replace(value, expr=variable)
