"""The solver's system for a rule, in which each variable's integers stand for typed values."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from rulec.core.expressions import OPPOSITE
from rulec.core.rule import Constraint
from rulec.core.types import Value
from rulec.intsets import IntSet
from rulec.prove.encoding.numbering import Numbering
from rulec.solve import Fact, Form, System, facts


class Assumption(NamedTuple):
    """Given facts that hold only once a call has come past an item, such as a guard."""

    item: str
    position: int  # of that item in `Rule.items`
    over: str  # if they are about one element, its list. They say nothing if that is empty
    numbers: tuple[int, ...]


class Scope(NamedTuple):
    """The calls that a question is about. By default, those that nothing refuses."""

    position: float = math.inf  # they have come past the items before this one
    lists: frozenset[str] = frozenset()  # those that have an element, of which the question speaks
    waived: frozenset[str] = frozenset()  # items that they need not have come past

    def waiving(self, items: Iterable[str]) -> "Scope":
        return self._replace(waived=self.waived.union(items))

    def has_passed(self, item: str, position: int) -> bool:
        return position < self.position and item not in self.waived

    def allows(self, assumption: Assumption) -> bool:
        item, position, over, _ = assumption
        return self.has_passed(item, position) and (not over or over in self.lists)


@dataclass
class Model(System):
    """Its standing facts are those of the default scope."""

    numberings: dict[str, Numbering] = field(default_factory=dict)
    assumptions: list[Assumption] = field(default_factory=list)

    def add(self, variable: str, numbering: Numbering) -> Form:
        """Declares a variable, and returns its value."""
        self.declare(variable, numbering.domain)
        self.numberings[variable] = numbering
        return self.form(variable)

    def numbering(self, variable: str) -> Numbering:
        return self.numberings[variable]

    def form(self, variable: str) -> Form:
        return Form.of(variable, self.numberings[variable].step)

    def only(self, values: Mapping[str, Value]) -> dict[str, IntSet]:
        """The box in which these variables have these values."""
        return {name: self.numberings[name].equal_to(value) for name, value in values.items()}

    def assume(self, item: str, position: int, over: str, new: tuple[Fact, ...]) -> None:
        numbers = self.add_given(new) if over else self.require(new)
        self.assumptions.append(Assumption(item, position, over, numbers))

    def within(self, scope: Scope) -> System:
        """With the facts that hold for the calls of this scope, and no others."""
        if not self.assumptions:
            return self
        assumed = {number for each in self.assumptions for number in each.numbers}
        standing = [number for number in self.standing if number not in assumed]
        standing += (n for each in self.assumptions if scope.allows(each) for n in each.numbers)
        return System(self.variables, self.given, sorted(standing), self.rows)

    def breaking(self, constraint: Constraint) -> tuple[Fact, ...]:
        left, right = self.form(constraint.left), self.form(constraint.right)
        return facts(left, OPPOSITE[constraint.op], right)


def fired_row(set_name: str) -> str:
    """The variable that holds the index of the row that fires."""
    return f"@{set_name}"


def rounded(output: str) -> str:
    """The variable that holds an output after its rounding."""
    return f"{output}#out"
