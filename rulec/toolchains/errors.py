"""The one exception that this package raises."""

from rulec import RulecError


class ToolchainError(RulecError):
    """An image, a container or a server could not be made to work."""
