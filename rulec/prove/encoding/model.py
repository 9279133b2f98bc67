"""The solver's system for a rule, in which each variable's integers stand for typed values."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from rulec.core.expressions import OPPOSITE
from rulec.core.rule import Constraint
from rulec.core.types import Value
from rulec.intsets import IntSet
from rulec.prove.encoding.numbering import Numbering
from rulec.solve import Fact, Form, System, facts


@dataclass
class Model(System):
    numberings: dict[str, Numbering] = field(default_factory=dict)
    conditions: dict[str, tuple[int, ...]] = field(default_factory=dict)  # their standing facts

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

    def without(self, conditions: Iterable[str]) -> System:
        """The system in which these `constraint` steps need not be true."""
        return self.waiving({number for name in conditions for number in self.conditions[name]})

    def breaking(self, constraint: Constraint) -> tuple[Fact, ...]:
        left, right = self.form(constraint.left), self.form(constraint.right)
        return facts(left, OPPOSITE[constraint.op], right)


def fired_row(set_name: str) -> str:
    """The variable that holds the index of the row that fires."""
    return f"@{set_name}"


def rounded(output: str) -> str:
    """The variable that holds an output after its rounding."""
    return f"{output}#out"
