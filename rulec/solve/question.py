"""What the solver is asked, and what it may answer."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from rulec import intsets
from rulec.intsets import Box
from rulec.solve.linear import Fact, Point, Tree


class Question(NamedTuple):
    region: Box  # may have variables of its own, which the system lacks
    facts: Sequence[Fact] = ()
    hint: Mapping[str, int] = {}
    rivals: Mapping[str, int] = {}  # by fired-row variable: who must not match, if not all earlier
    enumerate_factors: bool = False  # decide a product by trying each value of a small factor
    needs_tree: bool = True  # if not, a refutation may come as an empty tree
    about: Sequence[str] = ()  # variables that take part even if nothing restricts them
    use_envelopes: bool = False  # bound products and quotients by the ends of their operands

    @property
    def variables(self) -> list[str]:
        return [*self.region, *(name for fact in self.facts for name, _ in fact.terms)]

    def also(self, region: Box, facts: Sequence[Fact] = ()) -> "Question":
        """The same question, with more that the point must meet."""
        narrowed = intsets.overlay(self.region, region)
        return self._replace(region=narrowed, facts=(*self.facts, *facts))

    def rivals_of(self, fired: str, row: int) -> int:
        """The rows that must not match if this one is to fire, as a bit mask."""
        return self.rivals.get(fired, (1 << row) - 1)


class Unknown(NamedTuple):
    """Neither a point nor a refutation."""

    candidate: Point | None = None  # a point that could be neither confirmed nor refuted
    over_budget: bool = False


Result: TypeAlias = Point | Tree | Unknown
