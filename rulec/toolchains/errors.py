"""The one exception that this package raises."""


class ToolchainError(Exception):
    """An image, a container or a server could not be made to work. The text is for the user."""
