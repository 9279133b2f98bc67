"""The typed operands of one written operation, and the checks that many operations share."""

from collections.abc import Callable
from dataclasses import dataclass

from rulec.core.spelling import spell_type
from rulec.core.types import Type
from rulec.front.context.compatibility import alike, why_unlike
from rulec.front.context.conversion import Typed, in_one_unit
from rulec.front.desugar.expansion import Expansion
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault
from rulec.front.syntax.lexer import Token
from rulec.origin.formulas import Formula
from rulec.report.finding import Prose, say

_ONLY_COMPARED = ("temperature", "sound", "digits")


@dataclass(frozen=True)
class Operands:
    expansion: Expansion
    written: tree.Operation
    values: list[Typed]
    formula: Callable[[tree.Expression], Formula]

    def agreed(self, a: Typed, b: Typed) -> tuple[Typed, Typed]:
        """In one unit."""
        one, other = in_one_unit(a, b, self.expansion.scope.units)
        if not alike(one.type, other.type):
            raise self.clash(a.type, b.type)
        return one, other

    def check_arithmetic(self) -> None:
        for operand, value in zip(self.written.operands, self.values, strict=True):
            label = say("`{type}` has no arithmetic", type=spell_type(value.type))
            if value.type.kind in _ONLY_COMPARED:
                raise Fault("E048", operand.span, label, say("It can only be compared."))
            if value.type.is_ordered and not value.type.is_numeric:
                note = say("Subtract another from it first, which gives a duration.")
                raise Fault("E048", operand.span, label, note)
        if not all(value.type.is_numeric for value in self.values):
            raise self.clash(self.values[0].type, self.values[-1].type)

    def is_whole(self, value: Typed) -> bool:
        """As far as is known yet. `extents.check_whole` has the last word."""
        extent = self.expansion.scope.extent(value.expression)
        return value.divisor is None and (extent is None or extent.scale == 1)

    def expected(self, index: int, wanted: str, code: str = "E103") -> Fault:
        found = spell_type(self.values[index].type)
        label = say("expected `{wanted}`, found `{found}`", wanted=wanted, found=found)
        return Fault(code, self.written.operands[index].span, label)

    def _lacks_unit(self, a: Type, b: Type) -> list[Prose]:
        tokens = (each for each in self.written.operands if isinstance(each, Token))
        bare = [token.text for token in tokens if token.type == "NUMBER" and not token.unit]
        if not bare or bool(a.unit) == bool(b.unit):
            return []
        return [say("Write the unit, as in `{text}`.", text=bare[0] + (a.unit or b.unit))]

    def clash(self, a: Type, b: Type, *notes: Prose) -> Fault:
        """Two operands do not go together."""
        op, span = self.written.operator.text, self.written.operator.span
        label = say(
            "`{op}` does not apply to `{a}` and `{b}`", op=op, a=spell_type(a), b=spell_type(b)
        )
        fault = Fault("E103", span, label, *(notes or why_unlike(a, b) or self._lacks_unit(a, b)))
        parts = self.written.operands[op == "if" :]
        for operand, value in zip(parts, self.values, strict=False):
            if value.type in (a, b):
                fault.also(operand.span, say("this is `{type}`", type=spell_type(value.type)))
        return fault
