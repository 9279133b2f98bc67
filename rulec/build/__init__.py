"""The incremental build: its graph of tasks, their keys and state, and what runs them."""

from rulec import RulecError


class ProjectError(RulecError):
    """The project cannot be built as it is set up. The message names the cause."""
