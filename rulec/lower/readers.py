"""The lowered form of `from`: instructions that take an input out of a caller's message.

A reader has one variable, which starts as the message and ends as the input. Each instruction
replaces it or refuses the call, always with the input's one text. A message is parsed JSON, so a
value has no known type until an IsKind has tested it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Literal, TypeAlias

from rulec.lower.operations import Const, Expr, nodes
from rulec.lower.ports import Parameter
from rulec.origin.written import Shape


@dataclass(frozen=True)
class Enter:
    """Takes the first key that is there and not null, else the default. Refuses what is no object.

    A float that is whole, and below 2^53 in size, becomes that integer.
    """

    keys: tuple[str, ...]
    default: Const | Literal["object", "list"]  # the two words stand for an empty one
    kind: ClassVar = "enter"


@dataclass(frozen=True)
class Plain:
    """An instruction with no operands.

    `or_empty` puts an empty object for what is no object. `absent` answers null for null.
    `unquote` reads a string of 1 to 20 digits, with or without a minus, and keeps any other value.
    `days` reads a date, and refuses any other value.
    """

    kind: Literal["or_empty", "absent", "unquote", "days"]


@dataclass(frozen=True)
class Translate:
    """Replaces a word or an integer by its meaning, and refuses one that has none."""

    meanings: tuple[tuple[Const, Const], ...]
    only_if: Expr | None = None
    kind: ClassVar = "translate"


@dataclass(frozen=True)
class Reject:
    condition: Expr
    kind: ClassVar = "reject"


@dataclass(frozen=True, eq=False)
class Where:
    """The instructions from one element to its field, and whether that passes."""

    instructions: tuple["Instruction", ...]
    passes: Expr


@dataclass(frozen=True)
class Gather:
    """Refuses what is no list. Every element is tested, so that none can hide a fault."""

    form: Literal["any", "all", "count"]
    where: Where | None  # only a count may have none
    kind: ClassVar = "gather"


Instruction: TypeAlias = Enter | Plain | Translate | Reject | Gather


@dataclass(frozen=True, eq=False)
class Reader:
    port: Parameter
    shape: Shape
    text: str  # what follows `from` in the rule
    instructions: tuple[Instruction, ...]

    @property
    def where(self) -> Where | None:
        return last.where if isinstance(last := self.instructions[-1], Gather) else None

    @property
    def checked(self) -> Parameter | None:
        """What the value must be after the instructions, unless they leave no doubt of it."""
        if isinstance(self.instructions[-1], Gather) and self.port.type.kind == "bool":
            return None
        if self.port.type.kind == "enum":
            return None
        return replace(self.port, type=self.port.type.required)


@dataclass(frozen=True, eq=False)
class Reading:
    """The function that takes a message for each shape, then `others`, then the list."""

    shapes: tuple[Shape, ...]
    readers: dict[Parameter, Reader]
    others: tuple[Parameter, ...]
    in_order: tuple[Parameter, ...]
    """The inputs up to the last with a reader. Each is read or checked in turn, so that of several
    faults the same one is refused as in a direct call."""

    @cached_property
    def instructions(self) -> list[Instruction]:
        """All of them, those of filters included."""
        inner = (instruction for where in self._filters for instruction in where.instructions)
        return [
            *(
                instruction
                for reader in self.readers.values()
                for instruction in reader.instructions
            ),
            *inner,
        ]

    @cached_property
    def operations(self) -> frozenset[str]:
        """The kinds of instruction, and the operators, classes and tested kinds in them."""
        found = list(nodes(*self._conditions()))
        named = {getattr(node, key, "") for node in found for key in ("op", "kind")}
        classes = {type(node).__name__ for node in found}
        return frozenset({instruction.kind for instruction in self.instructions} | named | classes)

    @property
    def _filters(self) -> list[Where]:
        return [reader.where for reader in self.readers.values() if reader.where]

    def _conditions(self) -> Iterator[Expr]:
        yield from (where.passes for where in self._filters)
        for instruction in self.instructions:
            if isinstance(instruction, Reject):
                yield instruction.condition
            elif isinstance(instruction, Translate) and instruction.only_if:
                yield instruction.only_if
