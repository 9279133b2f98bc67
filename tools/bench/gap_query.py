"""The baseline for a gap: one CP-SAT query for a point that is outside every row.

`python -m tools.bench.gap_query FILE` reads pickled boxes, and prints the point if there is one.
"""

import pickle
import sys
from functools import cache
from pathlib import Path

from ortools.sat.python import cp_model

from tools.bench.tables import ENUM_VALUES, INTEGERS, Box, Cell, whole_space


def find_gap(boxes: list[Box]) -> list[int] | None:
    model = cp_model.CpModel()
    point = [model.new_int_var(0, len(cell) - 1, "") for cell in whole_space(len(boxes[0]))]

    @cache
    def outside(column: int, cell: Cell) -> cp_model.IntVar:
        if isinstance(cell, range):
            inside = cp_model.Domain(cell[0], cell[-1])
        else:
            inside = cp_model.Domain.from_values([ENUM_VALUES.index(value) for value in cell])
        misses = model.new_bool_var("")
        model.add_linear_expression_in_domain(point[column], inside.complement()).only_enforce_if(
            misses
        )
        return misses

    for box in boxes:
        tested = [(n, cell) for n, cell in enumerate(box) if cell not in (INTEGERS, ENUM_VALUES)]
        model.add_bool_or(outside(*test) for test in tested)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 2
    if solver.solve(model) != cp_model.OPTIMAL:
        return None
    return [solver.value(variable) for variable in point]


if __name__ == "__main__":
    print(find_gap(pickle.loads(Path(sys.argv[1]).read_bytes())))
