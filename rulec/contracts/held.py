"""One shape and the inputs that are read from it, ready for questions."""

from collections.abc import Sequence

from rulec.contracts import codes
from rulec.contracts.conditions import all_of
from rulec.contracts.contract import Contract, Reading
from rulec.contracts.model import Model
from rulec.contracts.projections import Projected
from rulec.contracts.yields import yield_of


class HeldShape:
    def __init__(
        self, contract: Contract, inputs: Sequence[Projected], reading: Reading | None = None
    ) -> None:
        self.contract = contract
        self.inputs = {projected.given.name: projected for projected in inputs}
        self.reading = reading = reading or Reading(projected.path for projected in inputs)
        size = None
        while size != (size := (len(reading.paths), len(reading.words.known))):
            allowed = contract.allowed(reading)
            self.yields = {name: yield_of(p, reading) for name, p in self.inputs.items()}
        self.condition = all_of([allowed, reading.nesting(), *reading.ties.values()])
        names = [*map(codes.variable, reading.paths), *reading.ties]
        self.model = Model(self.condition, names, reading.words.everything)
