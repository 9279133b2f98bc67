"""Encodes one shape, with the inputs that are read from it, as a system for the solver."""

from collections.abc import Mapping, Sequence
from typing import Any

from rulec import intsets
from rulec.contracts import filter_notes, ordinals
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
        self, contract: Contract, inputs: Sequence[Projected], reading: Reading | None = None
    ) -> None:
        self.contract = contract
        self.inputs = {projected.given.name: projected for projected in inputs}
        self.reading = reading = reading or Reading(projected.path for projected in inputs)
        for _ in reading.passes():
            allowed = contract.allowed(reading)
            self.received = {name: received_by(p, reading) for name, p in self.inputs.items()}
        self.model = Model(allowed, reading)
        for read in self._dates():
            self._limit_trust(read)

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
            for name in (read.given.name for read in self._dates() if read.texts)
        ]
        filters = ((name, projected.projection.where) for name, projected in self.inputs.items())
        return dates + [note for name, how in filters if how for note in filter_notes(name, how)]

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

    def _dates(self) -> list[Received]:
        return [read for read in self.received.values() if read.given.type.kind == "date"]

    def _limit_trust(self, read: Received) -> None:
        """Few contracts can bound a date. Where one lists or bounds them, they are checked."""

        def is_excluded(ordinal: int) -> bool:
            return self.model.refutes({read.variable: intsets.only(ordinal)}, Budget(_DATE_BUDGET))

        if is_excluded(ordinals.OTHER_TEXT):
            read.texts = ()
        elif any(map(is_excluded, ordinals.DATES[0])):
            read.texts = intsets.subtract(read.texts, ordinals.DATES)
