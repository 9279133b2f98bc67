"""The format of `A_proof.json`, which tells the model checker about `A.rs` and `A_proof.rs`."""

from fractions import Fraction

from msgspec import Struct

from rulec.core.tables import Verdicts
from rulec.origin.written import WrittenRule

PLAN_FORMAT = 4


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
    list_bounds: dict[str, int] = {}
    """By list: the most elements that `answers` makes."""
    string_bound: int = 0
    """The most bytes of a string."""
    longest_text: int = 0
    """The most bytes of a text that the module may compare a string with."""
    longest_loop: int = 0
    """The most elements, digits, rows of a list output, or steps of a search of an array."""
    bound: str = ""
    """In words, the calls that `answers` is limited to. Empty if it takes every admitted one."""
    bound_of_rows: str = ""
    comments: dict[str, str] = {}
    """By a set's first table: the comment line above its statement in the module."""
    holders: dict[str, Holder] = {}
    out_of_scope: dict[str, list[str]] = {}
    """By a set's first table: the names whose holders belong to another pass."""
    formulas: dict[str, dict[int, dict[str, str]]] = {}
    """By table, row and column: a copy of what a row works out for itself, like a Holder's code.

    It may panic unless that row fires.
    """
    verdicts: Verdicts | None = None
    """With `rule`, what the program was lowered from. `rulec test --proofs` proves that program."""
