"""Pairs a value of the old version with one of the new, and lists how the two can differ."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from rulec import intsets
from rulec.core.expressions import Constant
from rulec.core.rule import Rounding
from rulec.core.types import Type, Value
from rulec.diff.product import SIDES, Product, Side
from rulec.diff.value_numbering import Key
from rulec.evaluate import Outcome
from rulec.evaluate.arithmetic import round_to
from rulec.intsets import Box
from rulec.prove import Model, rounded
from rulec.solve import Form, Question, facts
from rulec.versions.version import comparable, conversion, converted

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
    def is_alike(self) -> bool:
        return (self.old.rounding, self.old.type.unit) == (self.new.rounding, self.new.type.unit)

    def constants(self, keys: Mapping[str, Key]) -> tuple[Value, Value] | None:
        """Both values, in the new unit, if each is the same throughout the region."""
        old, new = keys[self.old.variable], keys[self.new.variable]
        if not (isinstance(old, Constant) and isinstance(new, Constant)):
            return None
        before = converted(self.old.final(old.value), self.old.type, self.new.type)
        return before, self.new.final(new.value)

    def answers(self, outcomes: Mapping[Side, Outcome]) -> tuple[Value, Value]:
        """Both versions' values of this output, in the new unit."""
        old, new = (outcomes[side].outputs[self.name] for side in SIDES)
        return converted(old, self.old.type, self.new.type), new

    def agrees(self, keys: Mapping[str, Key]) -> bool:
        if values := self.constants(keys):
            return values[0] == values[1]
        return self.is_alike and keys[self.old.variable] == keys[self.new.variable]

    def label(self, sign: int) -> str:
        """The `direction` of one of its ways."""
        return ("up" if sign > 0 else "down") if sign and self.new.type.is_ordered else "other"

    def rise(self, system: Model) -> Form:
        """New less old, where both are present."""
        factor, offset = conversion(self.old.type, self.new.type)
        return self.new.form(system) - (self.old.form(system) * factor + offset)

    def present(self, system: Model) -> Box:
        return {e.variable: system.numbering(e.variable).present for e in (self.old, self.new)}

    def ways(self, system: Model) -> Iterator[tuple[int, Question]]:
        """Each with the sign of its rise, or 0. Every call on which the two differ is in one."""
        rise, present = self.rise(system), self.present(system)
        # One rounding keeps order. Saying so spares the solver the thin slabs that it makes.
        bare = self._replace(
            old=self.old._replace(rounding=None), new=self.new._replace(rounding=None)
        )
        rises = [rise, bare.rise(system)] if self.is_alike and self.new.rounding else [rise]
        for sign in (1, -1):
            moved = [fact for each in rises for fact in facts(each * sign, ">", 0)]
            yield sign, Question(present, moved)
        for one, other in ((self.old, self.new), (self.new, self.old)):
            if absent := system.numbering(one.variable).equal_to(None):
                only_other = Question({one.variable: absent})
                yield 0, only_other.also({other.variable: present[other.variable]})
        if strings := system.numbering(self.new.variable).strings:
            # Two strings with one ordinal can still differ, unless it stands for a single string.
            many = intsets.of(strings.ordinal(mark + _UNWRITABLE) for mark in strings.marks)
            box = intsets.overlay(present, {self.new.variable: many})
            yield 0, Question(box, facts(rise, "=", 0))


def direction(old: Value, new: Value) -> str:
    """Of a change between two different values."""
    if isinstance(old, Fraction) and isinstance(new, Fraction):
        return "up" if new > old else "down"
    return "other"


def compared_outputs(product: Product) -> list[Comparand]:
    """The outputs that both versions have, with types that can be compared."""
    old, new = (
        {
            own.name: Operand(ours.value, own.type, own.rounding, ours.name)
            for own, ours in zip(rule.outputs, product.outputs[side], strict=True)
        }
        for side, rule in product.rules.items()
    )
    shared = (name for name in new if name in old and comparable(old[name].type, new[name].type))
    return [Comparand(name, old[name], new[name]) for name in shared]
