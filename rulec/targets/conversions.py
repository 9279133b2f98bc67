"""What the named forms of Rust and Swift have in common: which ports they convert, and how."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Generic, TypeVar

from rulec.lower.ports import Parameter, Port
from rulec.targets.scales import named_refusal
from rulec.targets.spelling import Spelling

S = TypeVar("S", bound=Spelling)


class Conversions(Generic[S]):
    NATIVE: ClassVar[Mapping[str, str]]
    """The type of the types module for a date, a time and a rate."""

    def __init__(self, spell: S) -> None:
        self._spell, self._names, self._program = spell, spell.names, spell.program

    def converts(self, *ports: Port) -> bool:
        return any(port.declared.kind in self.NATIVE for port in ports)

    @property
    def native_types(self) -> Sequence[str]:
        """Those that the rule needs."""
        kinds = {port.declared.kind for port in self._program.ports}
        return [name for kind, name in self.NATIVE.items() if kind in kinds]

    def _native_type(self, port: Port) -> str:
        return self._names.added[self.NATIVE[port.declared.kind]]

    def _limits(self, port: Parameter) -> str:
        """The arguments that admit a rate."""
        spell = self._spell
        ends = ", ".join(map(spell.integer, (port.low, port.high)))
        return f"{ends}, {spell.string(named_refusal(port))}"
