"""How an import or an export gives up."""

_LONGEST_QUOTE = 60


class Refused(Exception):
    """Names what cannot be carried over, or can be read in two ways, and says what to do.

    Each argument is a message.
    """


def quoted(text: str) -> str:
    """Users' text, short enough for a message or a comment."""
    return f"`{text[:_LONGEST_QUOTE]}{'…' * (len(text) > _LONGEST_QUOTE)}`"
