"""The limit on one search. It counts work, not time, so that verdicts are repeatable."""

DEFAULT_BUDGET = 50_000_000

# Evidence larger than this could not be stored or re-checked, whatever the budget.
_MOST_NODES = 2_000_000
# A linear program costs as much as a hundred splits.
_MOST_LINEAR_PROGRAMS = 50_000


class OverBudget(Exception):
    pass


class Budget:
    def __init__(self, nodes: int) -> None:
        self._nodes = min(nodes, _MOST_NODES)
        self._linear_programs = _MOST_LINEAR_PROGRAMS

    def visit_node(self) -> None:
        self._nodes -= 1
        if self._nodes < 0:
            raise OverBudget

    def solve_linear_program(self) -> None:
        self._linear_programs -= 1
        if self._linear_programs < 0:
            raise OverBudget
