"""Decides what each name in a syntax tree means, across the files that a rule draws on.

The resolver reports nothing itself. It keeps the fault of each name that is unknown or declared
twice, and raises it when a later stage asks for that name. So it can go through a whole partial
tree, while the type checker still reports one mistake once.
"""

from rulec.front.resolve.modules import Module, Reader, load
from rulec.front.resolve.symbols import Names, Symbol

__all__ = ["Module", "Names", "Reader", "Symbol", "load"]
