"""The cone of a question: the variables that it depends on, and the constraints among them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

from rulec import intsets
from rulec.solve import engine, narrowing
from rulec.solve.budget import Budget
from rulec.solve.linear import NOTHING, Fact, Point, is_absurd
from rulec.solve.narrowing import Region
from rulec.solve.nonlinear import Nonlinear, Product, Quotient, Root
from rulec.solve.question import Question, Result
from rulec.solve.system import Choice, RowChoice, System, Variable


class Linear(NamedTuple):
    """Facts of the question, or given facts of the system, with their numbers."""

    facts: Sequence[Fact]
    numbers: Sequence[int]
    is_given: bool

    @property
    def variables(self) -> list[str]:
        return list({name: None for fact in self.facts for name, _ in fact.terms})


Constraint: TypeAlias = Linear | Choice | Nonlinear


class Cone:
    """Variables and constraints are in the order in which the rule computes them."""

    def __init__(self, system: System, question: Question) -> None:
        self.system, self.question = system, question
        asked = [Linear([fact], [at], False) for at, fact in enumerate(question.facts)]
        asked += (self._given([number]) for number in system.standing)
        names = [name for constraint in asked for name in constraint.variables]
        for name, runs in question.region.items():
            is_whole = name in system.variables and runs == system.variables[name].domain
            names += [name] if not is_whole or name in question.rivals else []
        names += question.about
        self.region: Region = {}
        self.free: list[str] = []  # those that nothing defines
        self.constraints: list[Constraint] = []
        self._add(names)
        self.constraints += asked
        self.scopes = [constraint.variables for constraint in self.constraints]
        self.costs = list(map(_cost, self.constraints, map(len, self.scopes)))

    def _add(self, names: list[str]) -> None:
        """Depth first, so that a definition comes after all that it reads."""
        stack: list[tuple[Iterator[str], Constraint | None]] = [(iter(names), None)]
        choices: set[Constraint] = set()
        while stack:
            name = next((name for name in stack[-1][0] if name not in self.region), None)
            if name is None:
                finished = stack.pop()[1]
                self.constraints += [finished] if finished else []
                continue
            variable = self.system.variables.get(name) or Variable(self.question.region[name])
            wanted = self.question.region.get(name, variable.domain)
            self.region[name] = intsets.intersect(variable.domain, wanted)
            definition = variable.choice or variable.nonlinear or self._given(variable.given)
            if not variable.is_defined:
                self.free.append(name)
            elif variable.choice not in choices:
                choices.update([variable.choice] if variable.choice else [])
                stack.append((iter(definition.variables), definition))

    def _given(self, numbers: Sequence[int]) -> Linear:
        return Linear([self.system.given[number] for number in numbers], numbers, True)

    @cached_property
    def tables(self) -> list[RowChoice]:
        return [each for each in self.constraints if isinstance(each, RowChoice)]

    @cached_property
    def divisions(self) -> int:
        """The roundings and remainders: choices in which a whole number is weighted."""
        return sum(
            any(
                abs(weight) > 1
                for fact, _ in each.alternatives[0].facts
                for _, weight in fact.terms
            )
            for each in self.constraints
            if isinstance(each, Choice) and each.alternatives
        )

    @cached_property
    def readers(self) -> dict[str, list[int]]:
        """By variable: the positions of the constraints that have it."""
        readers: dict[str, list[int]] = {name: [] for name in self.region}
        for at, scope in enumerate(self.scopes):
            for name in scope:
                readers[name].append(at)
        return readers

    def narrow(self, at: int, region: Region) -> bool:
        match constraint := self.constraints[at]:
            case Linear():
                return narrowing.by_facts(region, constraint.facts)
            case Choice():
                return narrowing.by_choice(region, constraint, self.question)
            case Product():
                return narrowing.by_product(region, constraint)
            case Quotient():
                return narrowing.by_quotient(region, constraint)
            case Root():
                return narrowing.by_root(region, constraint)

    def accepts(self, point: Point) -> bool:
        """Whether the point answers the question. Every finder's point is put to this."""
        if not all(intsets.contains(runs, point[name]) for name, runs in self.region.items()):
            return False
        regions = ({name: intsets.only(point[name]) for name in scope} for scope in self.scopes)
        return all(self.narrow(at, region) for at, region in enumerate(regions))

    def refute(self, at: int, region: Region, budget: Budget) -> Result:
        """A tree that shows that one constraint cannot hold in a region of its own variables.

        Facts keep their numbers, so that it is also a tree within the whole question's.
        """
        system = System({name: Variable(runs) for name, runs in region.items()}, self.system.given)
        path = [NOTHING] * len(self.question.facts)
        match constraint := self.constraints[at]:
            case Linear(known, numbers, is_given):
                for fact, number in zip(known, numbers, strict=True):
                    budget.spend(self.costs[at])
                    if is_absurd([(fact, 1)], region):
                        used = [(number, 1)]
                        return [("absurd", used, []) if is_given else ("absurd", [], used)]
                system.standing += numbers  # only an equation can need both of its facts
            case Choice():
                system.variables[constraint.variable].choice = constraint
            case Product() | Quotient() | Root():
                system.variables[constraint.variable].nonlinear = constraint
        alone = Question(
            {}, path, {}, self.question.rivals, enumerate_factors=True, about=[*region]
        )
        return engine.search(system, alone, budget)


def _cost(constraint: Constraint, variables: int) -> float:
    """The steps that it takes to narrow by it once."""
    match constraint:
        case Linear():
            return 0.7 + variables / 6
        case RowChoice():
            rows = len(constraint.boxes)
            return 5 + variables * (1 + min(rows, narrowing.MOST_ALTERNATIVES) / 8) + rows / 50
        case Choice():
            return 2 + variables / 3
        case Product():
            return 25
        case Quotient() | Root():
            return 40
