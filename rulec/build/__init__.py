"""The incremental build: its graph of tasks, their keys and state, and what runs them."""

import sys

from rulec import RulecError


class ProjectError(RulecError):
    """The project cannot be built as it is set up. The message names the cause."""


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr, flush=True)
