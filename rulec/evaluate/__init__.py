"""The reference evaluator: it runs the core in exact fractions, apart from lowering."""

from rulec.evaluate.calls import Call, MissingInput, NoRow, Outcome, Refusal
from rulec.evaluate.cells import accepts
from rulec.evaluate.evaluator import Evaluator

__all__ = ["Call", "Evaluator", "MissingInput", "NoRow", "Outcome", "Refusal", "accepts"]
