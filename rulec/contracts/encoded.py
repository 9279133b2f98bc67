"""Encodes one shape, with the inputs that are read from it, as a system for the solver."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rulec import intsets
from rulec.contracts import filter_notes, fixed_forms, ordinals
from rulec.contracts.conditions import Condition
from rulec.contracts.contract import Contract, Reading
from rulec.contracts.model import Model
from rulec.contracts.ordinals import Path
from rulec.contracts.projections import Projected
from rulec.contracts.received import Received, received_by
from rulec.report.finding import Prose, abridged, say
from rulec.solve import Budget, Tree

_DATE_BUDGET = 100_000
_MOST_PARTS_SHOWN = 20


class EncodedShape:
    def __init__(
        self,
        contract: Contract,
        inputs: Sequence[Projected],
        reading: Reading | None = None,
        only: Callable[[Mapping[str, Received]], Condition] | None = None,
    ) -> None:
        """With `only`, the model has just those of the contract's messages that meet it."""
        self.contract, self.only = contract, only
        self.inputs = {projected.given.name: projected for projected in inputs}
        self.reading = reading = reading or Reading(projected.path for projected in inputs)
        for _ in reading.passes():
            allowed = contract.allowed(reading)
            self.received = {name: received_by(p, reading) for name, p in self.inputs.items()}
        self.model = Model(allowed, reading)
        for read in self._sent_as_text("date", *fixed_forms.KINDS):
            self._limit_trust(read)
        if only:
            self.model = Model(allowed & only(self.received), reading)

    def unread_notes(self, on_way_to: Sequence[Path] = ()) -> list[Prose]:
        """What the reading left out: everywhere, or on the way to these fields."""
        parts = [
            part
            for part, at in self.reading.unread.items()
            if not on_way_to or any(path[: len(at)] == at for path in on_way_to)
        ]
        file = next(iter(self.contract.digests))
        shown = abridged(parts, _MOST_PARTS_SHOWN, "; ")
        note = say("{file}: taken as always true: {parts}", file=file, parts=shown)
        has_reference = any(part.startswith("$ref at") for part in parts)
        return [note] * bool(parts) + self.contract.unfollowed() * has_reference

    def trust_notes(self) -> list[Prose]:
        dates = [
            say("not checked: that the contract sends {name} only dates in its range", name=name)
            for name in (read.given.name for read in self._sent_as_text("date") if read.texts)
        ]
        forms = [
            say("not checked: that the contract sends {name} only text that it takes", name=name)
            for name, read in self.received.items()
            if read.given.type.kind in fixed_forms.KINDS and read.texts != intsets.of(read.words)
        ]
        filters = ((name, projected.projection.where) for name, projected in self.inputs.items())
        of_filters = (note for name, how in filters if how for note in filter_notes(name, how))
        return [*dates, *forms, *of_filters]

    def certified(
        self, shape: str, inputs: Mapping[str, Tree | None], constraints: Mapping[int, Tree | None]
    ) -> dict[str, Any]:
        """With these proofs, in the form that a certificate has."""
        (file, digest), *imports = self.contract.digests.items()
        return {
            "shape": shape,
            "file": file,
            "sha256": digest,
            "imports": dict(imports),
            **self.model.certified(),
            "inputs": [self.received[name].certified() | {"tree": t} for name, t in inputs.items()],
            "constraints": list(constraints.items()),
            "unread": list(self.reading.unread),
        }

    def _sent_as_text(self, *kinds: str) -> list[Received]:
        return [read for read in self.received.values() if read.given.type.kind in kinds]

    def _limit_trust(self, read: Received) -> None:
        """Where a contract lists the strings, or bounds them as dates, they are checked."""

        def is_excluded(ordinal: int) -> bool:
            return self.model.refutes({read.variable: intsets.only(ordinal)}, Budget(_DATE_BUDGET))

        if is_excluded(ordinals.OTHER_TEXT):
            read.texts = intsets.of(read.words)
        elif any(map(is_excluded, ordinals.DATES[0])):
            read.texts = intsets.subtract(read.texts, ordinals.DATES)
