"""A pair of values to compare, and the ways in which they can differ."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from rulec import intsets
from rulec.core.expressions import Constant
from rulec.core.rule import Rounding
from rulec.core.types import Type, Value
from rulec.diff.queries import Ask, Queries
from rulec.diff.value_numbering import Key
from rulec.evaluate.arithmetic import round_to
from rulec.prove import Model, rounded
from rulec.solve import Form, facts
from rulec.versions.version import converted

_UNWRITABLE = "\n"  # no string in a rule holds it


class Operand(NamedTuple):
    """One version's side of a comparison."""

    variable: str
    type: Type
    rounding: Rounding | None = None
    output: str = ""  # in the product rule

    def form(self, system: Model) -> Form:
        moves = self.rounding and system.numbering(self.variable).step % self.rounding.grid
        return system.form(rounded(self.output) if moves else self.variable)

    def final(self, value: Value) -> Value:
        if self.rounding and isinstance(value, Fraction):
            return round_to(value, self.rounding.mode, self.rounding.grid)
        return value


class Comparand(NamedTuple):
    name: str
    old: Operand
    new: Operand

    @property
    def _alike(self) -> bool:
        return (self.old.rounding, self.old.type.unit) == (self.new.rounding, self.new.type.unit)

    def constants(self, keys: Mapping[str, Key]) -> tuple[Value, Value] | None:
        """Both values, in the new unit, if each is the same throughout the region."""
        old, new = keys[self.old.variable], keys[self.new.variable]
        if not (isinstance(old, Constant) and isinstance(new, Constant)):
            return None
        before = converted(self.old.final(old.value), self.old.type, self.new.type)
        return before, self.new.final(new.value)

    def agrees(self, keys: Mapping[str, Key]) -> bool:
        if values := self.constants(keys):
            return values[0] == values[1]
        return self._alike and keys[self.old.variable] == keys[self.new.variable]

    def rise(self, system: Model) -> Form:
        """New less old, where both are present."""
        zero, one = (converted(Fraction(n), self.old.type, self.new.type) for n in (0, 1))
        assert isinstance(zero, Fraction) and isinstance(one, Fraction)
        return self.new.form(system) - (self.old.form(system) * (one - zero) + zero)

    def present(self, system: Model) -> Ask:
        return Ask({e.variable: system.numbering(e.variable).present for e in (self.old, self.new)})

    def ways(self, system: Model) -> Iterator[tuple[str, Ask]]:
        """Each with its direction. Every call on which the two differ is in one of them."""
        rise, present = self.rise(system), self.present(system).box
        ordered = self.new.type.is_ordered
        # One rounding keeps order. Saying so spares the engine the thin slabs that it makes.
        bare = self._replace(
            old=self.old._replace(rounding=None), new=self.new._replace(rounding=None)
        )
        rises = [rise, bare.rise(system)] if self._alike and self.new.rounding else [rise]
        for direction, sign in (("up", 1), ("down", -1)):
            moved = [fact for each in rises for fact in facts(each * sign, ">", 0)]
            yield direction if ordered else "other", Ask(present, moved)
        for one, other in ((self.old, self.new), (self.new, self.old)):
            if absent := system.numbering(one.variable).equal_to(None):
                box = intsets.overlay(
                    {one.variable: absent}, {other.variable: present[other.variable]}
                )
                yield "other", Ask(box)
        if strings := system.numbering(self.new.variable).strings:
            # Two strings with one ordinal can still differ, unless it stands for a single string.
            many = intsets.of(strings.ordinal(mark + _UNWRITABLE) for mark in strings.marks)
            box = intsets.overlay(present, {self.new.variable: many})
            yield "other", Ask(box, facts(rise, "=", 0))


def compared_outputs(queries: Queries) -> list[Comparand]:
    product, comparands = queries.product, []
    for name in queries.outputs:
        old, new = (
            Operand(product.variables[side][o.value], o.type, o.rounding, f"{name}@{side}")
            for side, rule in product.rules.items()
            for o in rule.outputs
            if o.name == name
        )
        comparands.append(Comparand(name, old, new))
    return comparands
