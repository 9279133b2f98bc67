"""A compiler and build pipeline for table-shaped business rules."""

__version__ = "0.1.0"

DEFAULT_BUDGET = 2_000_000
"""Steps of work for one rule; see solve/budget.py. It is here to be quick to import."""


class RulecError(Exception):
    """rulec cannot do its work. The message is for the user, and names the cause."""
