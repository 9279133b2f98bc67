"""The lowered form of `from`: instructions that take an input out of a caller's message.

A reader has one variable, which starts as the message and ends as the input. Each instruction
replaces it or refuses the call, always with the input's one text. A message is parsed JSON, so a
value has no known type until an IsKind has tested it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from rulec.lower.operations import Const, Expr, nodes
from rulec.lower.ports import Parameter
from rulec.origin.written import Shape


class Enter(Struct, frozen=True):
    """Takes the first key that is there and not null, else the default. Refuses what is no object.

    A float that is whole, and below 2^53 in size, becomes that integer.
    """

    keys: tuple[str, ...]
    default: Const | Literal["object", "list"]  # the two words stand for an empty one
    kind: ClassVar = "enter"


class Plain(Struct, frozen=True):
    """An instruction with no operands.

    `or_empty` puts an empty object for what is no object. `absent` answers null for null.
    `unquote` reads a string of 1 to 20 digits, with or without a minus, and keeps any other value.
    `days` reads a date and `minutes` a time, and each refuses any other value.
    """

    kind: Literal["or_empty", "absent", "unquote", "days", "minutes"]


class Translate(Struct, frozen=True):
    """Replaces a word or an integer by its meaning, and refuses one that has none."""

    meanings: tuple[tuple[Const, Const], ...]
    only_if: Expr | None = None
    kind: ClassVar = "translate"


class Reject(Struct, frozen=True):
    condition: Expr
    kind: ClassVar = "reject"


class Where(Struct, frozen=True, eq=False):
    """The instructions from one element to its field, and whether that passes."""

    instructions: tuple["Instruction", ...]
    passes: Expr


class Gather(Struct, frozen=True):
    """Refuses what is no list. Every element is tested, so that none can hide a fault."""

    form: Literal["any", "all", "count"]
    where: Where | None  # only a count may have none
    kind: ClassVar = "gather"


Instruction: TypeAlias = Enter | Plain | Translate | Reject | Gather


class Reader(Struct, frozen=True, eq=False):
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
    def operations(self) -> frozenset[str]:
        """The kinds of instruction, and the operators, classes and tested kinds in them."""
        filters = [reader.where for reader in self.readers.values() if reader.where]
        instructions = [it for reader in self.readers.values() for it in reader.instructions]
        instructions += (it for where in filters for it in where.instructions)
        conditions = [where.passes for where in filters]
        for it in instructions:
            if isinstance(it, Reject):
                conditions.append(it.condition)
            elif isinstance(it, Translate) and it.only_if:
                conditions.append(it.only_if)
        found = [*instructions, *nodes(*conditions)]
        named = {getattr(each, key, "") for each in found for key in ("op", "kind")}
        return frozenset(named | {type(each).__name__ for each in found})
