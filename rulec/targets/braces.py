"""The base class of the spellings of Go, Java and Swift."""

from typing import TypeAlias

from rulec.core.spelling import spell_type, spell_value
from rulec.lower.notation import Code
from rulec.lower.operations import (
    All,
    Among,
    AnyOf,
    Between,
    Compare,
    Const,
    Expr,
)
from rulec.lower.ports import Parameter, Port
from rulec.lower.statements import Decide, Finder, ForEach, Statement
from rulec.targets.spelling import Spelling
from rulec.targets.text import comment
from rulec.targets.units import describe

_Join: TypeAlias = type[All] | type[AnyOf]

LONGEST_CHAIN = 3
"""A larger set is tested by one call, not by a comparison with each member."""


class BracesSpelling(Spelling):
    """Writes ranges and small sets as comparisons, and calls a finder on one line."""

    ADDS_IN_PLACE = True

    def as_comparisons(self, expr: Expr) -> Expr:
        """A range or a small set as a chain. Anything else is returned as it is."""
        match expr:
            case Between(operand, low, high):
                least, most = Const(low, operand.type), Const(high, operand.type)
                return All((Compare(">=", operand, least), Compare("<=", operand, most)))
            case Among(operand, members, negated) if len(members) <= LONGEST_CHAIN:
                tests = tuple(Compare("!=" if negated else "==", operand, each) for each in members)
                return All(tests) if negated else AnyOf(tests)
        return expr

    def among(self, expr: Among) -> Code:
        chain = self.as_comparisons(expr)
        return super().among(expr) if chain is expr else self.code(chain)

    def parts(self, expr: Expr, join: _Join = All) -> list[Expr]:
        """The distinct operands of a chain of `&&`, or of `||`, as they will be written."""
        if not isinstance(chain := self.as_comparisons(expr), join):
            return [expr]
        return list(dict.fromkeys(part for each in chain.parts for part in self.parts(each, join)))

    def starts_paragraph(self, statement: Statement, previous: Statement) -> bool:
        has_note = bool(getattr(statement, "note", ""))
        return has_note or isinstance(statement, ForEach) or isinstance(previous, Decide | ForEach)

    def find(self, finder: Finder) -> str:
        return f"{self.names.finder[finder]}({', '.join(map(self, finder.parameters))})"

    def about(self, port: Port) -> str:
        """What a caller must know of a value, for a comment."""
        text = describe(port.declared)
        if isinstance(port, Parameter) and port.type.kind == "int":
            text += f", from {port.low} to {port.high}"
        return _named(port, text)

    def about_native(self, port: Port) -> str:
        """The same for the named form, whose types say how a value is held."""
        text = spell_type(port.declared)
        if isinstance(port, Parameter) and port.type.kind == "int":
            step = port.declared.wire_step
            low, high = (spell_value(end * step, port.declared) for end in (port.low, port.high))
            text += f", from {low} to {high}"
        return _named(port, text)


def _named(port: Port, text: str) -> str:
    return comment(text if port.name == port.alias else f"{port.name}: {text}")
