"""Turns a checked rule into a small typed program of int64 operations, which targets only spell."""

from rulec.lower.integers import LoweringError
from rulec.lower.lowering import lower, without_functions
from rulec.lower.printer import show
from rulec.lower.program import Program

__all__ = ["LoweringError", "Program", "lower", "show", "without_functions"]
