"""Integer variables, with the linear facts, choices and products that define them.

internals/certificate.md specifies the same under "The integer model".
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from rulec import intsets
from rulec.intsets import Box, IntSet, positions
from rulec.solve.linear import Fact, Form
from rulec.solve.nonlinear import Nonlinear, Product
from rulec.solve.row_index import RowIndex


class PathFact(NamedTuple):
    fact: Fact
    defines: str | None = None  # it says nothing about the others until this variable matters


class Alternative(NamedTuple):
    box: Box
    facts: tuple[PathFact, ...] = ()

    @staticmethod
    def of(box: Box, *groups: tuple[Fact, ...]) -> "Alternative":
        return Alternative(box, tuple(PathFact(fact) for group in groups for fact in group))

    @staticmethod
    def defining(variable: str, equation: tuple[Fact, ...]) -> "Alternative":
        """Facts that the search may ignore until the variable matters."""
        return Alternative({}, tuple(PathFact(fact, variable) for fact in equation))


class Choice:
    """Alternatives of which every call meets at least one."""

    def __init__(self, variable: str, alternatives: Sequence[Alternative]) -> None:
        self.variable = variable
        self.alternatives = alternatives

    def alternative(self, index: int) -> Alternative:
        return self.alternatives[index]

    @cached_property
    def variables(self) -> list[str]:
        """All that its alternatives speak of."""
        return _spoken_of(self.alternatives, [self.variable])

    def live(self, region: Box) -> list[int]:
        """The alternatives whose boxes meet the region."""
        return [at for at, (box, _) in enumerate(self.alternatives) if _meets(box, region)]


class RowChoice(Choice):
    """Which of some boxes, called rows, is the first to hold. Each row then writes variables."""

    def __init__(
        self,
        variable: str,
        domains: Box,
        boxes: Sequence[Box],
        writes: Callable[[int], Alternative],
        output_domains: Box,
    ) -> None:
        super().__init__(variable, ())
        self.domains = domains  # of the tested columns
        self.boxes = boxes  # what each row's cells accept, less the cells that accept everything
        self._writes = writes
        self._output_domains = output_domains

    @cached_property
    def index(self) -> RowIndex:
        return RowIndex(self.boxes, self.domains)

    @cached_property
    def columns(self) -> dict[str, list[IntSet]]:
        return {n: [box.get(n, whole) for box in self.boxes] for n, whole in self.domains.items()}

    @cached_property
    def _written(self) -> RowIndex:
        boxes = [self._writes(row).box for row in range(len(self.boxes))]
        return RowIndex(boxes, self._output_domains)

    @cached_property
    def variables(self) -> list[str]:
        writes = map(self._writes, range(len(self.boxes)))
        return _spoken_of(writes, [self.variable, *self.domains, *self._output_domains])

    def alternative(self, index: int) -> Alternative:
        written, equations = self._writes(index)
        box = {**self.boxes[index], **written, self.variable: intsets.only(index)}
        return Alternative(box, equations)

    def live(self, region: Box) -> list[int]:
        rows = region.get(self.variable)
        if rows and intsets.is_single(rows):
            return [rows[0][0]] if _meets(self.alternative(rows[0][0]).box, region) else []
        mask = self.index.meeting(region) & self._written.meeting(region)
        allowed = sum((2 << high) - (1 << low) for low, high in rows) if rows is not None else -1
        return list(positions(mask & allowed))


def _spoken_of(alternatives: Iterable[Alternative], known: list[str]) -> list[str]:
    names = dict.fromkeys(known)
    for box, brought in alternatives:
        names |= dict.fromkeys(box) | {name: None for fact, _ in brought for name, _ in fact.terms}
    return list(names)


def _meets(box: Box, region: Box) -> bool:
    return all(intsets.intersect(runs, region.get(name, runs)) for name, runs in box.items())


@dataclass
class Variable:
    domain: IntSet
    given: tuple[int, ...] = ()  # the given facts that define it
    choice: Choice | None = None
    nonlinear: Nonlinear | None = None

    @property
    def is_defined(self) -> bool:
        return bool(self.given or self.choice or self.nonlinear)


@dataclass
class System:
    """A variable is declared, and may then be defined in one of several ways."""

    variables: dict[str, Variable] = field(default_factory=dict)
    given: list[Fact] = field(default_factory=list)
    standing: list[int] = field(default_factory=list)  # given facts that bear on every question
    rows: dict[str, RowChoice] = field(default_factory=dict)  # by the variable of the fired row

    def declare(self, variable: str, domain: IntSet) -> None:
        self.variables[variable] = Variable(domain)

    def require(self, new: Sequence[Fact]) -> tuple[int, ...]:
        """Every solution must meet these facts. Returns their numbers."""
        self.standing += (numbers := self.add_given(new))
        return numbers

    def define_by_facts(self, variable: str, equation: Sequence[Fact]) -> None:
        self.variables[variable].given = self.add_given(equation)

    def define_by_cases(
        self, variable: str, alternatives: Sequence[Alternative], helpers: Sequence[str] = ()
    ) -> None:
        """The alternatives define the `helpers` too."""
        choice = Choice(variable, alternatives)
        for name in (variable, *helpers):
            self.variables[name].choice = choice

    def define_by_rows(self, written: Iterable[str], choice: RowChoice) -> None:
        self.rows[choice.variable] = choice
        for variable in (choice.variable, *written):
            self.variables[variable].choice = choice

    def define_by_product(
        self, variable: str, value: Form, factors: tuple[Form, Form], divisor: Form | None = None
    ) -> None:
        self.define_by(Product(variable, value, factors, divisor))

    def define_by(self, node: Nonlinear) -> None:
        self.variables[node.variable].nonlinear = node

    def freeing(self, names: Collection[str]) -> "System":
        """Without these variables' definitions. What refutes a question there refutes it here."""
        variables = {n: Variable(v.domain) if n in names else v for n, v in self.variables.items()}
        return System(variables, self.given, self.standing, self.rows)

    def add_given(self, new: Sequence[Fact]) -> tuple[int, ...]:
        """Numbers these facts, which bear on nothing as yet."""
        self.given += new
        return tuple(range(len(self.given) - len(new), len(self.given)))
