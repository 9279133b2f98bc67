"""The working of an answer: the steps that led to it, in the terms of the rule's author.

A `Plan` has all that could be said of a rule, as templates with slots for values. `working_of`
fills it in from the evaluator's outcome, and keeps the steps whose values were shown on the way to
an output. The approver's page fills in the same plan, with review/web/working.js. So every
sentence is chosen here, and only the filling in is written twice.
"""

from rulec.working.filling import Step, Working, working_of
from rulec.working.plan import Plan

__all__ = ["Plan", "Step", "Working", "working_of"]
