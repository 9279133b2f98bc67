"""Spells the named form of a rule in Swift: its types, and its conversions to counts and back."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from rulec.lower.ports import ListParameter, Parameter, Port
from rulec.targets.conversions import Conversions
from rulec.targets.swift.spelling import SwiftSpelling


class NamedForm(Conversions[SwiftSpelling]):
    NATIVE: ClassVar = {"date": "CalendarDate", "time": "TimeOfDay", "rate": "Percent"}

    def __init__(self, spell: SwiftSpelling, scales: str) -> None:
        """`scales` is what stands before the name of a rate's scale."""
        super().__init__(spell)
        self._scales = scales

    def port_type(self, port: Port) -> str:
        if not self.converts(port):
            return self._spell.port_type(port)
        item = self._spell.type(port.type, self._native_type(port))
        return f"[{item}]" if port.is_list else item

    def signatures(self, room: int) -> list[str]:
        """Of the plain, the traced and the record function."""
        spell, names, program = self._spell, self._names, self._program
        first, *others = program.outputs
        answer = spell.QUALIFIER + names.named_output if others else self.port_type(first)
        types = [*map(self.port_type, program.inputs)]
        types += (spell.LIST.format(names.named_element[it]) for it in program.lists)
        given = list(map(spell.annotated, spell.arguments, types))
        answered = [pattern.format(answer) for pattern in spell.ANSWERED]
        plain, traced = (result.format(answer) for result in spell.RESULTS[:2])
        return [
            spell.signature(names.named, given, plain, room),
            spell.signature(names.named_traced, given, traced, room),
            spell.signature(names.named_record, given + answered, " throws -> String", room),
        ]

    def native(self, port: Port, value: str) -> str:
        """Code for the value as the named form has it."""
        if not self.converts(port):
            return value
        if port.declared.kind == "rate":
            return _mapped(port, value, f"{self._scale(port)}.percent({{}})".format)
        type_ = self._spell.QUALIFIER + self._native_type(port)
        return _mapped(port, value, f"try {type_}({_count(port)}: {{}})".format)

    def wire(self, port: Port, value: str) -> str:
        """The reverse of `native`."""
        if not self.converts(port):
            return value
        if port.declared.kind != "rate":
            return _mapped(port, value, f"{{}}.{_count(port)}".format)
        if isinstance(port, Parameter):
            limits = self._limits(port)
            return _mapped(port, value, lambda it: f"try {self._scale(port)}.admit({it}, {limits})")
        return _mapped(port, value, f"try {self._scale(port)}.rate({{}})".format)

    def arguments(self, values: Sequence[str], to_native: bool) -> list[str]:
        """The values of the inputs and then of the lists, converted and labelled."""
        program, convert = self._program, self.native if to_native else self.wire
        converted = list(map(convert, program.inputs, values))
        for over, items in zip(program.lists, values[len(program.inputs) :], strict=True):
            converted.append(self._elements(over, items, to_native))
        return list(map(self._spell.annotated, self._spell.arguments, converted))

    def answer(self, out: str, to_native: bool) -> str:
        convert = self.native if to_native else self.wire
        first, *others = outputs = self._program.outputs
        if not others or not self.converts(*outputs):
            return out if others else convert(first, out)
        name = self._names.named_output if to_native else "Output"
        return self._record(name, outputs, out, convert)

    def _elements(self, over: ListParameter, items: str, to_native: bool) -> str:
        if not self.converts(*over.fields):
            return items
        name = (self._names.named_element if to_native else self._names.element)[over]
        made = self._record(name, over.fields, "element", self.native if to_native else self.wire)
        can_throw = any(self._can_throw(port, to_native) for port in over.fields)
        body = made.replace("\n", "\n    ")
        return "try " * can_throw + f"{items}.map {{ element in\n    {body}\n}}"

    def _can_throw(self, port: Port, to_native: bool) -> bool:
        return (self.native if to_native else self.wire)(port, "").startswith("try ")

    def _record(
        self, name: str, ports: Sequence[Port], record: str, convert: Callable[[Port, str], str]
    ) -> str:
        spell = self._spell
        fields = (
            f"{self._names.field[it]}: {convert(it, spell.field(it, record))}" for it in ports
        )
        return spell.call(spell.QUALIFIER + name, fields)

    def _scale(self, port: Port) -> str:
        return self._scales + self._names.scale[port]


def _count(port: Port) -> str:
    return "days" if port.kind == "date" else "minutes"


def _mapped(port: Port, value: str, convert: Callable[[str], str]) -> str:
    """Converts a value, or what is in it if it is a list or an optional."""
    if not port.is_list and not port.type.optional:
        return convert(value)
    each = convert("$0")
    return "try " * each.startswith("try ") + f"{value}.map {{ {each} }}"
