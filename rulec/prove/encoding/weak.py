"""Encodes a rule without its arithmetic. A row that is dead even so is E102, and else W201.

Each computed number is any real of its interval, and constraints and definitions link nothing. What
is left is which earlier rows must fire to write bool and enum values.
"""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction

from rulec import intsets
from rulec.core.expressions import Compare, Constant, Default, Expression, If, Literal, Ref, relates
from rulec.core.extents import extent_of
from rulec.core.rule import AnyOutput, Definition
from rulec.core.tables import Column, numbers_in
from rulec.core.types import Type
from rulec.prove.encoding.items import Encoder
from rulec.rationals import gcd


class WeakEncoder(Encoder):
    def add_constraints(self) -> None:
        pass

    def add_outputs(self, outputs: Iterable[AnyOutput]) -> None:
        pass

    def ties(self, column: Column) -> bool:
        return not column.type.is_ordered

    def add_column(self, column: Column, written: list[Constant | Ref]) -> None:
        if column.type.is_ordered:
            self._add_real(column.name, column.type)
        else:
            super().add_column(column, written)

    def add_definition(self, item: Definition) -> None:
        if item.type.is_ordered:
            self._add_real(item.name, item.type)
            return
        numbering, node = self.words.numbering(item.name, item.type, Fraction(1)), item.expression
        if isinstance(node, Ref):
            numbering = replace(numbering, present=self._numbering(node.name).present)
        elif isinstance(node, Literal):
            numbering = replace(numbering, present=numbering.equal_to(node.constant.value))
        elif isinstance(node, Compare):
            numbering = replace(numbering, present=intsets.of(self._truths(node)))
        self.system.add(self.variable(item.name), numbering)

    def _truths(self, node: Compare) -> list[int]:
        """What a comparison can come to, judging by each side's interval alone."""
        sides = (node.left, node.right)
        if not all(map(self._is_ordered, sides)):
            return [0, 1]
        a, b = (extent_of(side, self.words.extents) for side in sides)
        least, most = a.low - b.high, a.high - b.low
        differences = (least, most, min(max(least, Fraction(0)), most))
        return [int(relates(difference, node.op, 0)) for difference in differences]

    def _is_ordered(self, node: Expression) -> bool:
        match node:
            case Ref(name) | Default(Ref(name)):
                return self.words.types[name].is_ordered
            case Literal() | If():
                return node.type.is_ordered
            case _:
                return not isinstance(node, Compare)

    def _add_real(self, name: str, type_: Type) -> None:
        """A step so fine that there is a value between any two that the rule mentions."""
        low, high, _ = self.words.extents[name]
        step = gcd([low, high, *self._literals(name)]) / 2 if type_.is_numeric else Fraction(1)
        self.declare(name, type_, step)

    def _literals(self, name: str) -> Iterable[Fraction]:
        tables = (table for group in self.words.rule.sets() for table in group.tables)
        for table in tables:
            tested = [at for at, column in enumerate(table.inputs) if column == name]
            for cell in (row.cells[at] for at in tested for row in table.rows):
                yield from numbers_in(cell)
