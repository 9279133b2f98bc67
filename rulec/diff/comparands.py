"""Pairs a value of the old version with one of the new, and lists how the two can differ."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from msgspec.structs import replace

from rulec import intsets
from rulec.core.expressions import Absent, Constant
from rulec.core.rule import ListOutput, Rounding
from rulec.core.types import Answer, Type
from rulec.diff.list_outputs import without_shared_ends
from rulec.diff.product import SIDES, Product, Side
from rulec.diff.value_numbering import Key
from rulec.evaluate import Outcome
from rulec.evaluate.arithmetic import round_to
from rulec.intsets import Box
from rulec.prove import Model, rounded
from rulec.solve import Form, Question, facts
from rulec.versions.version import UNCHANGED, Conversion

_UNWRITABLE = "\n"  # no string in a rule holds it


class Operand(NamedTuple):
    """One version's side of a comparison."""

    variable: str
    type: Type
    rounding: Rounding | None = None
    output: str = ""  # in the product rule
    items: tuple[str, ...] = ()  # of a list, whose `variable` is its item at any one position
    over: str = ""  # for an output that has an item for each element; `variable` is any one's

    def form(self, system: Model) -> Form:
        moves = self.rounding and system.numbering(self.variable).step % self.rounding.grid
        return system.form(rounded(self.output) if moves else self.variable)

    def listed(self, keys: Mapping[str, Key]) -> list[Key]:
        """The items that may be present."""
        return [keys[item] for item in self.items if not isinstance(keys[item], Absent)]

    def is_constant(self, keys: Mapping[str, Key]) -> bool:
        names = self.items if self.type.is_list else (self.variable,)
        return all(isinstance(keys[name], Constant) for name in names)

    def constant(self, keys: Mapping[str, Key]) -> Answer:
        """Only if it `is_constant`."""
        if self.type.is_list:
            return tuple(key.value for key in self.listed(keys) if isinstance(key, Constant))
        key = keys[self.variable]
        assert isinstance(key, Constant)
        if self.rounding and isinstance(key.value, Fraction):
            return round_to(key.value, self.rounding.mode, self.rounding.grid)
        return key.value


class Comparand(NamedTuple):
    name: str
    old: Operand
    new: Operand
    conversion: Conversion = UNCHANGED

    @property
    def is_alike(self) -> bool:
        return self.old.rounding == self.new.rounding and self.conversion == UNCHANGED

    def constants(self, keys: Mapping[str, Key]) -> tuple[Answer, Answer] | None:
        """Both values, in the new unit, if each is the same throughout the region."""
        if not (self.old.is_constant(keys) and self.new.is_constant(keys)):
            return None
        return self.conversion.of(self.old.constant(keys)), self.new.constant(keys)

    def answers(self, outcomes: Mapping[Side, Outcome]) -> tuple[Answer, Answer]:
        """Both versions' values of this output, in the new unit."""
        old, new = (outcomes[side].outputs[self.name] for side in SIDES)
        return self.conversion.of(old), new

    def agrees(self, keys: Mapping[str, Key]) -> bool:
        if values := self.constants(keys):
            return values[0] == values[1]
        if self.new.type.is_list:
            return self.is_alike and self.old.listed(keys) == self.new.listed(keys)
        return self.is_alike and keys[self.old.variable] == keys[self.new.variable]

    def is_another_list(self, keys: Mapping[str, Key]) -> bool:
        """Whether they are lists that plainly differ on every call of the region."""
        old, new = without_shared_ends(self.old.listed(keys), self.new.listed(keys))
        return self.is_alike and old != new and all(isinstance(k, Constant) for k in (*old, *new))

    @property
    def of_one_element(self) -> "Comparand":
        old, new = (
            it._replace(type=replace(it.type, is_list=False)) for it in (self.old, self.new)
        )
        return self._replace(old=old, new=new)

    def label(self, sign: int) -> str:
        """The `direction` of one of its ways."""
        return ("up" if sign > 0 else "down") if sign and has_order(self.new.type) else "other"

    def rise(self, system: Model) -> Form:
        """New less old, where both are present."""
        factor, offset = self.conversion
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


def has_order(type_: Type) -> bool:
    """Whether a change in such an output goes up or down."""
    return type_.is_ordered and not type_.is_list


def direction(old: Answer, new: Answer) -> str:
    """Of a change between two different values."""
    if isinstance(old, Fraction) and isinstance(new, Fraction):
        return "up" if new > old else "down"
    return "other"


def compared_outputs(product: Product) -> list[Comparand]:
    """The outputs that both versions have, with types that can be compared."""
    old, new = (dict(_operands(product, side)) for side in SIDES)
    changes = {n: product.conversion(old[n].type, new[n].type) for n in new if n in old}
    return [Comparand(name, old[name], new[name], it) for name, it in changes.items() if it]


def _operands(product: Product, side: Side) -> Iterator[tuple[str, Operand]]:
    for own in product.rules[side].outputs:
        if ours := product.outputs[side].get(own.name):
            items = own.items if isinstance(own, ListOutput) else ()
            variables = tuple(product.variables[side][item] for item in items)
            over = product.elements_of(side, own.name)
            yield own.name, Operand(ours.value, own.type, ours.rounding, ours.name, variables, over)
