"""The results of model checking one rule. The fields are the keys of `modelcheck.json`."""

from typing import Any, Literal, NamedTuple

from msgspec import Struct

from rulec.run.results import RouteResult

Status = Literal["proved", "bounded", "undecided", "refuted", "no-harness"]


class Finding(NamedTuple):
    """What an engine says of one harness."""

    kind: Literal["holds", "fails", "vacuous", "undecided"]
    reason: str = ""
    drawn: tuple[int, ...] = ()
    """If it fails: the integers that it took, in order."""


class Broken(Exception):
    """The files could not be checked at all. The text says why."""


class Counterexample(Struct, frozen=True):
    call: dict[str, Any]
    """A line for a runner or for `rulec eval`."""
    evaluator: dict[str, Any]
    """The line that the reference evaluator answers with."""


class HarnessResult(Struct, frozen=True, omit_defaults=True):
    name: str
    status: Literal["proved", "bounded", "undecided", "refuted", "vacuous"]
    reason: str = ""
    counterexample: Counterexample | None = None


class Report(Struct, frozen=True):
    ok: bool
    engine: str
    status: Status
    reason: str = ""
    harnesses: tuple[HarnessResult, ...] = ()

    @property
    def undecided(self) -> int:
        return sum(harness.status == "undecided" for harness in self.harnesses)


class ProofResult(RouteResult, frozen=True):
    """A pass of `rulec test --proofs`. It is `ok` only if it is proved or bounded."""

    engine: str = ""
    status: Status = "undecided"
    reason: str = ""
    harnesses: tuple[HarnessResult, ...] = ()

    @property
    def is_undecided(self) -> bool:
        """Whether the engine ran and came to no verdict, which is no failure."""
        return self.ran and self.status == "undecided"
