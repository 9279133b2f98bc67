"""Spells the named form of a rule in Rust: its types, and its conversions to counts and back."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from rulec.core.spelling import spell_type
from rulec.lower.ports import ListParameter, Parameter, Port
from rulec.targets.conversions import Conversions
from rulec.targets.rust.spelling import RustSpelling
from rulec.targets.text import listed
from rulec.targets.units import describe


class NamedForm(Conversions[RustSpelling]):
    NATIVE: ClassVar = {"date": "Date", "time": "Time", "rate": "Percent"}

    def __init__(self, spell: RustSpelling, path: str = "") -> None:
        """`path` leads to the rule's module."""
        super().__init__(spell)
        self._path = path

    def declared(self, port: Port) -> str:
        return spell_type(port.declared) if self.converts(port) else describe(port.declared)

    def item_type(self, port: Port) -> str:
        if not self.converts(port):
            return self._spell.item_type(port).replace("&", "&'a ")
        return self._spell.type(port.type, self._native_type(port))

    def port_type(self, port: Port) -> str:
        return f"Vec<{self.item_type(port)}>" if port.is_list else self.item_type(port)

    @property
    def borrows(self) -> bool:
        """Whether the struct of inputs has a lifetime."""
        program = self._program
        return bool(program.lists) or any(port.type.kind == "string" for port in program.inputs)

    def signatures(self, room: int) -> list[str]:
        """Of the plain, the traced and the record function."""
        spell, names = self._spell, self._names
        first, *others = self._program.outputs
        answer = names.named_output if others else self.port_type(first)
        if others or first.is_list:
            taken = f"&{answer}" if others else f"&[{self.item_type(first)}]"
        else:
            taken = answer if self.converts(first) else spell.answer_parameter
        given = [f"input: {names.added['Input']}" + "<'_>" * self.borrows]
        answered = [pattern.format(taken) for pattern in spell.ANSWERED]
        plain, traced = (result.format(answer) for result in spell.RESULTS[:2])
        record = spell.RESULTS[0].format("String")
        return [
            spell.signature(names.named, given, plain, room),
            spell.signature(names.named_traced, given, traced, room),
            spell.signature(names.named_record, given + answered, record, room),
        ]

    def native(self, port: Port, value: str) -> str:
        """Code for the value as the named form has it. It may return an error."""
        if port.declared.kind == "rate":
            return _mapped(port, value, f"{self._names.scale[port]}.percent({{}})".format, False)
        if not self.converts(port):
            return value
        maker = "from_days" if port.kind == "date" else "from_minutes"
        return _mapped(port, value, f"{self._native_type(port)}::{maker}({{}})".format, True)

    def wire(self, port: Port, value: str) -> str:
        """The reverse of `native`."""
        if port.declared.kind != "rate":
            getter = "{}.days()" if port.kind == "date" else "{}.minutes()"
            return _mapped(port, value, getter.format, False) if self.converts(port) else value
        scale = self._names.scale[port]
        if isinstance(port, Parameter):
            limits = self._limits(port)
            return _mapped(port, value, lambda it: f"{scale}.admit({it}, {limits})", True)
        return _mapped(port, value, f"{scale}.rate({{}})".format, True)

    def answer(self, to_native: bool) -> str:
        """Code that converts `out`."""
        convert = self.native if to_native else self.wire
        first, *others = outputs = self._program.outputs
        if not others or not self.converts(*outputs):
            return "out" if others else convert(first, "out")
        name = self._names.named_output if to_native else "Output"
        return self._record(name, outputs, "out", convert)

    def elements(self, over: ListParameter, items: str, to_native: bool) -> str:
        """Code for a Vec of the converted elements."""
        name = (self._names.named_element if to_native else self._names.element)[over]
        made = self._record(name, over.fields, "element", self.native if to_native else self.wire)
        return f"{items}.iter().map(|element| Ok({made})).collect::<Result<Vec<_>, RuleError>>()?"

    def _record(
        self, name: str, ports: Sequence[Port], record: str, convert: Callable[[Port, str], str]
    ) -> str:
        fields = []
        for port in ports:
            field = self._names.field[port]
            is_cloned = not self.converts(port) and (port.is_list or port.type.kind == "string")
            fields.append(f"{field}: {convert(port, f'{record}.{field}')}" + ".clone()" * is_cloned)
        return listed(fields, f"{self._path}{name} {{", "}", room=0)

    def _native_type(self, port: Port) -> str:
        return self._path + super()._native_type(port)


def _mapped(port: Port, value: str, convert: Callable[[str], str], can_fail: bool) -> str:
    """Converts a value, or what is in it if it is a list or an optional."""
    if port.is_list:
        items = "Result<Vec<_>, _>" if can_fail else "Vec<_>"
        code = f"{value}.iter().map(|&value| {convert('value')}).collect::<{items}>()"
    elif port.type.optional:
        code = f"{value}.map(|value| {convert('value')})" + ".transpose()" * can_fail
    else:
        code = convert(value)
    return code + "?" * can_fail
