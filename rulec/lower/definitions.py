"""Lowers a definition to the statements that name its value, and a constraint to its refusal."""

from msgspec.structs import replace

from rulec.core.expressions import Remap
from rulec.core.names import is_internal
from rulec.core.rule import Definition
from rulec.lower.block import MOST_OPERATORS, Block, value_type
from rulec.lower.expressions import lower_expression, lower_remap
from rulec.lower.integers import Value
from rulec.lower.logic import negation
from rulec.lower.notes import Notes
from rulec.lower.operations import FALSE, Variable, size
from rulec.lower.statements import Choose, Let, Refuse
from rulec.origin.written import WrittenRule


class Definitions:
    def __init__(self, rule: WrittenRule) -> None:
        self._aliases, self.notes = rule.origin.aliases, Notes(rule)

    def lower(self, block: Block, definition: Definition, inline: bool = False) -> None:
        """If `inline`, a small value gets no variable, and is written wherever it is read."""
        alias, type_ = self._aliases[definition.name], value_type(definition.type)
        own = block.nested()
        if isinstance(definition.expression, Remap):
            value = lower_remap(own, alias, definition.expression, type_)
        else:
            value = lower_expression(own, alias, definition.expression)
            value = own.stored(f"{alias}_given", value, type_, value.step)

        is_plain = is_internal(definition.name) and not size(value.expr) and not own.statements
        if definition.keyword == "constraint":
            if (broken := negation(value.expr)) != FALSE:
                own.emit(Refuse(broken, "input", definition.refusal))
        elif not is_plain and not (inline and size(value.expr) <= MOST_OPERATORS):
            value = _named(own, alias, value)
            if value.step != 1:
                _add_note(own, -1, f"in steps of {value.step}")
        if own.statements:
            _add_note(own, 0, self.notes.definition(definition))
        block.values[definition.name] = value
        block.statements += own.statements


def _add_note(own: Block, at: int, note: str) -> None:
    statement = own.statements[at]
    assert isinstance(statement, Let | Choose | Refuse)
    own.statements[at] = replace(statement, note=", ".join(filter(None, (note, statement.note))))


def _named(own: Block, alias: str, value: Value) -> Value:
    """If the value is what the last statement declares, that one takes the name."""
    last = own.statements[-1] if own.statements else None
    if not isinstance(last, Let | Choose) or last.destination is not value.expr:
        return own.let(alias, value)
    variable = Variable(alias, value.expr.type)
    own.statements[-1] = replace(last, destination=variable)
    return replace(value, expr=variable)
