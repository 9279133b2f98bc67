"""A call as a key that is quick to hash and to change, and as the evaluator saw it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Any, TypeAlias, TypeVar

from rulec.core.types import Answer, Value
from rulec.evaluate import Call, Outcome, Refusal
from rulec.evaluate.compiled import State
from rulec.prove import Numbering, Space

Code: TypeAlias = int | str
"""A string is its own code, and any other value's is its ordinal."""

Key: TypeAlias = tuple[Any, ...]
"""The code of each input, and then each list, as a tuple of codes for each element."""

_K = TypeVar("_K")
_V = TypeVar("_V")


class Coding:
    """Turns a rule's calls into keys and back. A field's name means that of the first element."""

    def __init__(self, space: Space) -> None:
        rule = space.rule
        self.inputs = {given.name: at for at, given in enumerate(rule.inputs)}
        self.lists = {each.name: at for at, each in enumerate(rule.lists, len(rule.inputs))}
        self.fields_of = {each.name: [f.name for f in each.fields] for each in rule.lists}
        self.fields = {n: at for names in self.fields_of.values() for at, n in enumerate(names)}
        self.list_of = space.per_element
        self.numberings = {n: space.system.numbering(n) for n in (*self.inputs, *self.fields)}
        self._values = {n: cache(partial(_value, of)) for n, of in self.numberings.items()}
        self._places = self.inputs | self.lists

    def call(self, key: Key) -> Call:
        values = self._values
        inputs = {name: values[name](key[at]) for name, at in self.inputs.items()}
        lists = {}
        for over, at in self.lists.items():
            distinct = {
                codes: {n: values[n](c) for n, c in zip(self.fields_of[over], codes, strict=True)}
                for codes in dict.fromkeys(key[at])
            }
            lists[over] = tuple(map(distinct.__getitem__, key[at]))
        return Call(inputs, lists)

    def value(self, name: str, code: Code) -> Value:
        return self._values[name](code)

    def key(self, call: Call) -> Key:
        lists = (
            tuple(
                tuple(self.encode(n, each[n]) for n in names) for each in call.lists.get(over, ())
            )
            for over, names in self.fields_of.items()
        )
        return *(self.encode(name, call.inputs[name]) for name in self.inputs), *lists

    def encode(self, name: str, value: Value) -> Code:
        numbering = self.numberings[name]
        code = value if numbering.strings and isinstance(value, str) else numbering.ordinal(value)
        assert code is not None, (name, value)
        return code

    def example(self, name: str, ordinal: int) -> Code:
        """The code of a value that has this ordinal. A string goes on after its prefix."""
        strings = self.numberings[name].strings
        if strings is None or ordinal < 0:
            return ordinal
        longer = (strings.marks[ordinal] + ending for ending in "0x~")
        return next((s for s in longer if strings.ordinal(s) == ordinal), strings.example(ordinal))

    def code(self, key: Key, name: str) -> Any:
        """Of an input or a field; or a list's elements."""
        if name in self.fields:
            return key[self.lists[self.list_of[name]]][0][self.fields[name]]
        return key[self._places[name]]

    def has(self, key: Key, name: str) -> bool:
        """False for a value of the elements of an empty list."""
        return name not in self.list_of or bool(key[self.lists[self.list_of[name]]])

    def ordinal(self, key: Key, name: str) -> int:
        code, strings = self.code(key, name), self.numberings[name].strings
        return strings.ordinal(code) if strings and isinstance(code, str) else code

    def changed(self, key: Key, codes: Mapping[str, Any]) -> Key:
        """The same call but for these inputs and fields. An empty list has no field to change."""
        parts = list(key)
        for name, code in codes.items():
            if name not in self.fields:
                parts[self._places[name]] = code
            elif elements := parts[place := self.lists[self.list_of[name]]]:
                first, at = elements[0], self.fields[name]
                parts[place] = (*first[:at], code, *first[at + 1 :]), *elements[1:]
        return tuple(parts)

    def without(self, key: Key, name: str) -> Hashable:
        """What a call shares with each that is one input apart from it, by this input or field."""
        if name in self.fields:
            over = self.list_of[name]
            return name, self.changed(key, {over: self.code(key, over)[:1], name: None})
        at = self._places[name]
        return key[:at] + (None,) + key[at + 1 :]  # noqa: RUF005 - twice as fast as unpacking


def _value(numbering: Numbering, code: Code) -> Value:
    return code if isinstance(code, str) else numbering.value(code)


class Memo(dict[_K, _V]):
    """A function's results so far. Unlike `cache`, it can be read without a call."""

    def __init__(self, function: Callable[[_K], _V]) -> None:
        self._function = function

    def __missing__(self, key: _K) -> _V:
        result = self[key] = self._function(key)
        return result


class Vector(ABC):
    """A call and what the rule makes of it. Rows are numbered through the whole rule."""

    __slots__ = ("key", "refusal", "state", "trace", "winners")

    key: Key
    refusal: Refusal | None
    state: State | None  # if the compiled rule ran it
    trace: Sequence[int]
    winners: Sequence[int | None]  # for each set that was run, and its first element

    @property
    @abstractmethod
    def call(self) -> Call: ...

    @property
    @abstractmethod
    def outcome(self) -> Outcome: ...

    @property
    @abstractmethod
    def values(self) -> Mapping[str, Value]:
        """A per-element value is that of the first element."""

    @property
    @abstractmethod
    def outputs(self) -> Mapping[str, Answer]: ...


def answered(vectors: Iterable[Vector]) -> bool:
    return all(vector.refusal is None for vector in vectors)
