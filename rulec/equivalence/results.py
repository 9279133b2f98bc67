"""The result of proving one rule's lowering. The fields are the keys of `equivalence.json`."""

from typing import Any, Literal

from msgspec import Struct, json
from msgspec.structs import asdict


class Counterexample(Struct, frozen=True):
    call: dict[str, Any]
    """A line for a runner or for `rulec eval`."""
    evaluator: dict[str, Any]
    """The line that the reference evaluator answers with."""
    program: dict[str, Any]
    """The lowered program's, or under `fault` the promise that it breaks."""


class Equivalence(Struct, frozen=True):
    status: Literal["proved", "undecided", "refuted"]
    reason: str = ""
    counterexample: Counterexample | None = None
    questions: int = 0  # that were put to Z3

    @property
    def explained(self) -> str:
        if self.counterexample is None:
            return f"{self.reason}. A larger `budget` may decide it" * (self.status == "undecided")
        lines = [f"{self.reason}. This is a fault in rulec, and not in the rule"]
        for label, line in asdict(self.counterexample).items():
            shown = {key: it for key, it in line.items() if key != "in" or label == "call"}
            lines.append(f"  {label:<10} {json.encode(shown).decode()}")
        return "\n".join(lines)
