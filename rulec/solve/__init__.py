"""Finds an integer point that meets a system of facts and choices, or proves that none does.

Build a `System`, then `search` it with a `Question`. The answer is a `Point`, `Unknown` or a `Tree`
that refutes the question and can be checked without this package. Other packages use only the names
that this module exports.

    portfolio   takes a question through the methods below, the cheap ones first
    intervals   runs the question's `cone` on intervals, by `narrowing`, and bisects
    engine      opens the choices one at a time, and at each node calls
    integers    branch and bound, over `equations`, `simplex` and `lattice`
    products    repairs a point so that it respects the `nonlinear` definitions too
    envelopes   bounds a product or a quotient by linear facts
    climbing    changes one input at a time, and runs the definitions forwards
    summands    bounds apart the independent parts of a long sum
    cp_sat      suggests points, which are checked in exact arithmetic
    splitting   picks the split that best separates some boxes, which `row_index` looks up
    projection  generalises one point to formulas in some of its variables
"""

from rulec import DEFAULT_BUDGET
from rulec.solve.budget import Budget, OverBudget
from rulec.solve.linear import Fact, Form, Point, Tree, facts
from rulec.solve.nonlinear import Quotient, Root
from rulec.solve.portfolio import search
from rulec.solve.projection import projections
from rulec.solve.question import Question, Unknown
from rulec.solve.row_index import RowIndex
from rulec.solve.splitting import Descent, choose_split
from rulec.solve.system import Alternative, RowChoice, System

__all__ = [
    "DEFAULT_BUDGET", "Alternative", "Budget", "Descent", "Fact", "Form", "OverBudget", "Point",
    "Question", "Quotient", "Root", "RowChoice", "RowIndex", "System", "Tree", "Unknown",
    "choose_split", "facts", "projections", "search",
]  # fmt: skip
