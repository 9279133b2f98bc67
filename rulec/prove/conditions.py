"""The conditions that can be asked of a call.

Each is implemented twice, independently: as a restriction on the solver's model, and as a test of
what the evaluator computed.

A condition's `name` is a value's name, or `rounded(output)` for a numeric output that is not
optional. A name from the walk over a list speaks of the first element.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from rulec import intsets
from rulec.core.expressions import Relation, relates
from rulec.core.tables import Cell, RowId
from rulec.core.types import Value
from rulec.evaluate import accepts
from rulec.intsets import IntSet
from rulec.prove.encoding.model import Model
from rulec.solve import Fact, Form, facts


class Accepts(NamedTuple):
    name: str
    cell: Cell


class Equals(NamedTuple):
    name: str
    value: Value


class Fires(NamedTuple):
    row: RowId


class Congruent(NamedTuple):
    """The value is present, and is `remainder` more than a multiple of `modulus`.

    With a `width`, it is instead more than that, by less than the width.
    """

    name: str
    modulus: Fraction
    remainder: Fraction
    width: Fraction | None = None


class Relates(NamedTuple):
    """Two values of one ordered type, neither optional."""

    name: str
    relation: Relation
    other: str


Condition: TypeAlias = Accepts | Equals | Fires | Congruent | Relates


def holds(condition: Condition, values: Mapping[str, Value], fired: Collection[RowId]) -> bool:
    match condition:
        case Fires(row):
            return row in fired
        case _ if condition.name not in values:
            return False
        case Accepts(name, cell):
            return accepts(cell, values[name])
        case Equals(name, value):
            return values[name] == value
        case Congruent(name, modulus, remainder, width):
            if not isinstance(value := values[name], Fraction):
                return False
            rest = (value - remainder) % modulus
            return 0 < rest < width if width else rest == 0
        case Relates(name, relation, other):
            return other in values and relates(values[name], relation, values[other])


@dataclass
class Restriction:
    """Conditions, gathered as a region and facts."""

    system: Model
    region: dict[str, IntSet] = field(default_factory=dict)
    facts: list[Fact] = field(default_factory=list)

    def narrow(self, variable: str, runs: IntSet) -> None:
        self.region[variable] = intsets.intersect(self.region.get(variable, runs), runs)

    def add(
        self, condition: Accepts | Equals | Congruent | Relates, of: Callable[[str], str]
    ) -> None:
        """`of` gives a name's variable."""
        variable = of(condition.name)
        numbering, form = self.system.numbering(variable), self.system.form(variable)
        match condition:
            case Accepts(_, cell):
                self.narrow(variable, numbering.accepted(cell))
            case Equals(_, value):
                self.narrow(variable, numbering.equal_to(value))
            case Relates(_, relation, other):
                self.facts += facts(form, relation, self.system.form(of(other)))
            case Congruent(_, modulus, remainder, width):
                self.narrow(variable, numbering.present)
                low, high = numbering.domain[0][0], numbering.domain[-1][1]
                ends = ((end * numbering.step - remainder) // modulus for end in (low, high))
                quotient = f"#quotient{len(self.facts)}"
                self.region[quotient] = intsets.between(*ends)
                rest = form - Form.of(quotient, modulus)
                self.facts += facts(rest, ">" if width else "=", remainder)
                self.facts += facts(rest, "<", remainder + width) if width else ()
