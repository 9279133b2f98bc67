"""The limit on the work that is done for one rule.

It counts steps and not time, so that verdicts are the same on every host. Each loop charges what it
was measured to cost, at about 5 microseconds to the step.
"""

import math

_RESERVE = 1 / 4  # of the whole, kept from hard questions for the easy ones that follow
_FROM_RESERVE = 1 / 100  # the most of the reserve that one question may take
_FROM_REST = 3 / 4


class OverBudget(Exception):
    pass


class Budget:
    def __init__(self, steps: float, whole: "Budget | None" = None) -> None:
        self.left, self._whole = steps, whole
        self._reserve = steps * _RESERVE

    def spend(self, steps: float = 1) -> None:
        """Raises OverBudget once this budget, or one that it is a part of, is used up."""
        self.left -= steps
        if self._whole:
            self._whole.spend(steps)
        if self.left < 0:
            raise OverBudget

    def part(self, most: float) -> "Budget":
        """At most so many steps, which are taken from this budget as they are spent."""
        return Budget(min(most, self.left), self)

    def share(self, most: float = math.inf) -> "Budget":
        """The part for one question of many. A hard one leaves something for the others."""
        rest = max(self.left - self._reserve, 0)
        return self.part(min(most, rest * _FROM_REST + self._reserve * _FROM_RESERVE))
