"""The one budget of a suite: for the prover's questions, and for every run of the rule."""

from collections.abc import Iterator
from contextlib import contextmanager

from rulec.core.rule import Rule
from rulec.prove import budget_for
from rulec.solve import Budget

# Steps that the prover cannot take, so that hard questions leave enough to run the easy calls.
_FOR_RUNS, _FOR_A_CELL = 500_000, 40


class Effort:
    """A run is charged once it is made. No search begins after the budget is spent."""

    def __init__(self, rule: Rule, steps: int) -> None:
        tables = (table for group in rule.sets() for table in group.tables)
        cells = sum(len(table.rows) * len(table.inputs) for table in tables)
        for_prover = budget_for(rule, steps).left
        self._whole = Budget(for_prover + _FOR_RUNS + _FOR_A_CELL * cells)
        self.prover = self._whole.part(for_prover)

    @property
    def is_spent(self) -> bool:
        return self._whole.left < 0

    def spend(self, steps: float) -> None:
        self._whole.left -= steps

    @contextmanager
    def free(self) -> Iterator[None]:
        """For runs of calls that were given, and not searched for."""
        left = self._whole.left
        yield
        self._whole.left = left
