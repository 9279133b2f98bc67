"""A compiler and build pipeline for table-shaped business rules."""

__version__ = "0.1.0"


class RulecError(Exception):
    """rulec cannot do its work. The message is for the user, and names the cause."""
