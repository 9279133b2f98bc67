"""How an import or an export gives up."""


class Refused(Exception):
    """Names what cannot be carried over, or can be read in two ways, and says what to do.

    Each argument is a message.
    """
