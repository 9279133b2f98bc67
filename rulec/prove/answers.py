"""What a question about a rule's calls may come to."""

from typing import NamedTuple, TypeAlias

from rulec.evaluate import Call, Outcome
from rulec.solve import Tree, Unknown


class Found(NamedTuple):
    """A call that was run. `outcome.failures` says whether it has an answer.

    In `outcome.element_values`, the element that was asked about is moved to the front.
    """

    call: Call
    outcome: Outcome


class FoundPair(NamedTuple):
    first: Found
    second: Found


class Impossible(NamedTuple):
    tree: Tree  # only `ask` and `ask_at` are sure to give one


Answer: TypeAlias = Found | Impossible | Unknown
