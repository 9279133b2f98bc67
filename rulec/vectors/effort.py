"""The one budget of a suite: for the prover's questions, and for every run of the rule."""

from collections.abc import Iterator
from contextlib import contextmanager

from rulec.core.rule import Rule
from rulec.prove import budget_for

# Steps that the prover cannot take, so that hard questions leave enough to run the easy calls.
_FOR_RUNS, _FOR_A_CELL = 500_000, 40


class Effort:
    """A run is charged once it is made. No search begins after the budget is spent."""

    def __init__(self, rule: Rule, steps: int) -> None:
        tables = (table for group in rule.sets() for table in group.tables)
        cells = sum(len(table.rows) * len(table.inputs) for table in tables)
        self.prover = budget_for(rule, steps)
        self._for_runs: float = _FOR_RUNS + _FOR_A_CELL * cells

    @property
    def is_spent(self) -> bool:
        return self._for_runs <= 0 and self.prover.left <= 0

    def spend(self, steps: float) -> None:
        """Runs take from their own steps first, and then from the prover's."""
        self._for_runs -= steps
        if self._for_runs < 0:
            self.prover.left += self._for_runs
            self._for_runs = 0

    @contextmanager
    def free(self) -> Iterator[None]:
        """For runs of calls that were given, and not searched for."""
        before = self._for_runs, self.prover.left
        yield
        self._for_runs, self.prover.left = before
