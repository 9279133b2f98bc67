"""The format of `A_proof.json`, which tells the model checker about `A.rs` and `A_proof.rs`."""

from fractions import Fraction

from msgspec import Struct

from rulec.origin.written import WrittenRule

PLAN_FORMAT = 3


class Holder(Struct, frozen=True):
    """Where the module keeps a declared name."""

    code: str
    """Rust of the type `Option<i64>` or `Option<&str>`. An enum value is its position.

    Empty if the module never computes the value, as no answer depends on it.
    """
    step: Fraction
    """The integer stands for itself times this."""
    low: int
    high: int


class ProofPlan(Struct, frozen=True):
    format: int
    header: list[str]
    rule: WrittenRule
    no_harness: str = ""
    """Why the rule has none."""
    answers: str = ""
    """The harness that calls the rule's function."""
    rows: list[str] = []
    """The harnesses that count matching rows. They make no list."""
    list_bound: int = 0
    """The longest list that `answers` makes."""
    halvings: int = 0
    """The most steps that a search of one of the module's arrays takes."""
    longest_fixed: int = 0
    """The most digits of an input, or rows of a list output."""
    bounded: bool = False
    """Whether the rule admits a longer one."""
    comments: dict[str, str] = {}
    """By a set's first table: the comment line above its statement in the module."""
    holders: dict[str, Holder] = {}
    formulas: dict[str, dict[int, dict[str, str]]] = {}
    """By table, row and column: a copy of what a row works out for itself, like a Holder's code.

    It may panic unless that row fires.
    """
