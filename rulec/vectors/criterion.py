"""What the coverage criteria have in common.

A criterion derives its obligations from the rule alone. It is shown vectors, and judges them by
what the evaluator computed. The suite is built by searching once for whatever is unmet; the audit
runs the same search, but only to tell an obligation that no call can meet from one that is missing.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import ClassVar, NamedTuple, TypeAlias

from rulec.prove import Impossible, Unknown
from rulec.report.finding import Prose
from rulec.vectors.vector import Vector

Witnesses: TypeAlias = list[Vector] | Impossible | Unknown
"""An empty list says that the vectors already seen turn out to meet the obligation."""


class Obligation(NamedTuple):
    what: Prose
    search: Callable[[], Witnesses]


class Criterion(ABC):
    name: ClassVar[str]
    size: int
    """How many obligations it has, counting those that no call can meet."""

    @abstractmethod
    def observe(self, vector: Vector) -> None:
        """Takes note of an admitted call that has an answer."""

    def observe_contradiction(self, vector: Vector) -> None:  # noqa: B027 - most ignore these
        """Takes note of an admitted call that has none."""

    def extras(self) -> Iterator[Vector]:
        """More calls of its kind, which are worth having but are not owed."""
        return iter(())

    @abstractmethod
    def unmet(self) -> Iterator[Obligation]:
        """Lazy: an obligation that was met since the last one was yielded is passed over."""
