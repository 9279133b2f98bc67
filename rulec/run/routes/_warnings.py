"""For interpreters that warn and carry on."""

from rulec.toolchains import Completed


def without_warnings(done: Completed) -> Completed:
    """A command that succeeded but wrote to stderr has failed."""
    return done._replace(stopped="gave a warning") if done.ok and done.stderr else done
