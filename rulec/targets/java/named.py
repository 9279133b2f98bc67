"""Spells the named form, which takes and gives *native* values in place of bare integers."""

from typing import NamedTuple

from rulec.lower.ports import ListParameter, Parameter, Port
from rulec.targets.braces import BracesSpelling
from rulec.targets.inventory import Inventory
from rulec.targets.java.words import JavaNames
from rulec.targets.scales import named_refusal

_BOXES = {"long": "Long", "boolean": "Boolean"}


class _Native(NamedTuple):
    type: str
    made: str  # from the integer {}
    integer: str  # of the native `value`
    fault: str = ""  # the condition under which that has none


class Setting(NamedTuple):
    """What a builder's method does with its `value`."""

    fault: str  # the condition under which it is refused, if there is one
    refusal: str
    plain: str


class NamedSpelling(BracesSpelling):
    """`outside` is what stands before the name of one of the rule's own types and constants."""

    names: JavaNames
    takes_call: bool

    @property
    def _hides_local_time(self) -> bool:
        return "LocalTime" in (self.module, *self.names.enum.values())

    @property
    def local_time_import(self) -> str:
        return "" if self._hides_local_time else "import java.time.LocalTime;\n"

    def _native(self, port: Port, outside: str = "") -> _Native | None:
        match port.declared.kind:
            case "date":
                return _Native("LocalDate", "LocalDate.ofEpochDay({})", "value.toEpochDay()")
            case "time":
                type_ = "java.time." * self._hides_local_time + "LocalTime"
                minutes = "RulecTypes.minutes(value)"
                return _Native(type_, "RulecTypes.timeOfDay({})", minutes, f"{minutes} == null")
            case "rate":
                scale = outside + self.names.scale[port]
                made, steps = f"{scale}.percent({{}})", f"{scale}.steps(value)"
                return _Native("RulecTypes.Percent", made, steps, self._rate_fault(port, scale))
        if unit := self.names.shared_unit_of[port]:
            return _Native(f"RulecTypes.{unit}", f"new RulecTypes.{unit}({{}})", "value.value()")
        return None

    def _rate_fault(self, port: Port, scale: str) -> str:
        """The builder also refuses what is out of range, so that it can say so in percent.

        If the rule's functions take the builder, it leaves that to them: runners give their words.
        """
        if not isinstance(port, Parameter) or self.takes_call:
            return f"{scale}.steps(value) == null"
        return f"!{scale}.isWithin(value, {self.integer(port.low)}, {self.integer(port.high)})"

    def native_type(self, port: Port | ListParameter) -> str:
        if isinstance(port, ListParameter):
            return f"List<{self.names.named_element[port]}>"
        if native := self._native(port):
            return f"List<{native.type}>" if port.is_list else native.type
        return self.port_type(port)

    def described(self, port: Port, alias: str) -> Inventory:
        return super().described(port, alias) | {"named_type": self.native_type(port)}

    def to_native(self, port: Port, value: str, outside: str = "") -> str:
        if not (native := self._native(port, outside)):
            return value
        if port.is_list:
            return f"RulecTypes.mapped({value}, element -> {native.made.format('element')})"
        return f"{value} == null ? null : " * port.type.optional + native.made.format(value)

    def from_native(self, port: Parameter | ListParameter) -> Setting:
        if isinstance(port, ListParameter):
            plain = "RulecTypes.mapped(value, element -> element.plain())"
            return Setting("value == null || RulecTypes.hasNull(value)", port.not_a_list, plain)
        if not (native := self._native(port)):
            return Setting("", port.refusal, "value")
        fails, refusal = native.fault, named_refusal(port)
        if port.type.optional:
            plain = f"value == null ? null : {native.integer}"
            return Setting(fails and f"value != null && {fails}", refusal, plain)
        return Setting("value == null" + (fails and f" || {fails}"), refusal, native.integer)

    def native_answer(self, boxed: bool = False) -> str:
        first, *others = outputs = self.program.outputs
        if others:
            return self.names.named_output if any(map(self._native, outputs)) else "Output"
        type_ = self.native_type(first)
        return _BOXES.get(type_, type_) if boxed else type_

    def native_output(self, outside: str = "") -> str:
        """The native answer for the plain one in `out`."""
        if self.native_answer() == "Output":
            return "out"
        values = [self.to_native(it, self.access(it), outside) for it in self.program.outputs]
        made = f"new {outside}{self.names.named_output}({', '.join(values)})"
        return made if values[1:] else values[0]

    def kept_as(self, port: Parameter | ListParameter) -> str:
        """The name of its field in a builder, and of its parameter."""
        return self.names.list[port] if isinstance(port, ListParameter) else self(port.variable)
