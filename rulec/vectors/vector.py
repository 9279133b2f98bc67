"""A call as the evaluator saw it, and what it means for two calls to be one input apart."""

from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property

from rulec.core.tables import DefinitionSet
from rulec.evaluate import Call, Refusal
from rulec.evaluate.wire import call_object
from rulec.prove import Space


class Vector:
    """A list counts as one input. A per-element value is that of the first element."""

    def __init__(self, space: Space, call: Call) -> None:
        self._space, self.call = space, call
        self.outcome = space.evaluator.attempt(call)
        self.values = space.values_of(self.outcome)
        self.sent = call_object(space.rule, call)
        self._matching: dict[str, int] = {}

    @property
    def refusal(self) -> Refusal | None:
        failure = self.outcome.failures[0] if self.outcome.failures else None
        assert failure is None or isinstance(failure, Refusal), (failure, self.call)
        return failure

    @cached_property
    def key(self) -> tuple[Hashable, ...]:
        """Its inputs, in the order of `sent`."""
        return tuple(
            tuple(tuple(element.values()) for element in sent) if isinstance(sent, list) else sent
            for sent in self.sent.values()
        )

    def without(self, name: str) -> tuple[Hashable, ...]:
        """What it shares with every vector that differs from it in this input alone."""
        at = list(self.sent).index(name)
        return name, *self.key[:at], *self.key[at + 1 :]

    def matching(self, group: DefinitionSet) -> int:
        """A bit for each row whose cells all hold, in the order in which rows are tried."""
        if group.name not in self._matching:
            ran = group.outputs[0].name in self.values
            mask = self._space.evaluator.finder(group).mask(self.values) if ran else 0
            self._matching[group.name] = mask
        return self._matching[group.name]


def differing(one: Mapping[str, object], other: Mapping[str, object]) -> list[str]:
    return [name for name, value in one.items() if other[name] != value]


def answered(vectors: Iterable[Vector]) -> bool:
    return all(vector.refusal is None for vector in vectors)
