"""Spells the named form of a Python rule, which converts its arguments and calls the plain one."""

from collections.abc import Callable, Iterator, Sequence

from rulec.core.types import FIRST_DAY, INT64_MAX, LAST_DAY, MINUTES_IN_A_DAY
from rulec.lower.ports import ListParameter, Parameter, Port
from rulec.targets.scales import named_refusal
from rulec.targets.spelling import Spelling

_NATIVE = {"date": "date", "time": "time", "rate": "Percent"}
"""By the declared kind. The types module converts with `from_` or `to_` and this in lower case."""
_LIMITS = {
    "date": (FIRST_DAY, LAST_DAY),
    "time": (0, MINUTES_IN_A_DAY),
    "rate": (-INT64_MAX, INT64_MAX),
}


class NamedForm:
    def __init__(self, spell: Spelling) -> None:
        self._spell, self._program, self._names = spell, spell.program, spell.names
        self.converted = {port for port in self._program.ports if port.declared.kind in _NATIVE}
        functions = {self._names.function: "_plain", self._names.record: "_record"}
        self.hidden = {name: it for name, it in functions.items() if name in spell.arguments}
        """Another name for each function that has a parameter's."""
        self._several = len(self._program.outputs) > 1

    @property
    def records(self) -> Iterator[tuple[str, str, Sequence[Port]]]:
        """Each record type's name, that of the plain function's, and its fields."""
        for each in self._program.lists:
            yield self._names.named_element[each], self._names.element[each], each.fields
        if self._several:
            yield self._names.named_output, "Output", self._program.outputs

    def type(self, port: Port) -> str:
        if port not in self.converted:
            return self._spell.port_type(port)
        item = self._spell.type(port.type, self._names.added[_NATIVE[port.declared.kind]])
        return f"list[{item}]" if port.is_list else item

    def signatures(self) -> list[str]:
        """Of the plain, the traced and the record function."""
        program, names = self._program, self._names
        given = [f"{self._spell(port.variable)}: {self.type(port)}" for port in program.inputs]
        given += (f"{names.list[it]}: Sequence[{names.named_element[it]}]" for it in program.lists)
        answer = names.named_output if self._several else self.type(program.outputs[0])
        answered = [pattern.format(answer) for pattern in self._spell.ANSWERED]
        functions = (
            (names.named, given, answer),
            (names.named_traced, given, f"tuple[{answer}, list[Fired]]"),
            (names.named_record, given + answered, "str"),
        )
        return [
            f"def {name}({', '.join(['*', *parameters] if parameters else [])}) -> {result}"
            for name, parameters, result in functions
        ]

    def call(self, function: str, *more: str) -> str:
        """Of one of the plain functions."""
        function = self.hidden.get(function, function)
        given = [self._to_plain(port, self._spell(port.variable)) for port in self._program.inputs]
        return (
            f"{function}({', '.join([*given, *map(self._elements, self._program.lists), *more])})"
        )

    def _elements(self, over: ListParameter) -> str:
        names, what = self._names, self._spell.string(over.not_a_list)
        if self.converted.isdisjoint(over.fields):
            return names.list[over]
        element = self._record(names.element[over], over.fields, "element", self._to_plain)
        checked = f"_types.checked_list({names.list[over]}, {names.named_element[over]}, {what})"
        return f"[{element} for element in {checked}]"

    @property
    def answer(self) -> str:
        """Code that converts `out`, the plain function's answer."""
        return self._answer(self._names.named_output, self._to_native)

    @property
    def plain_answer(self) -> str:
        """The reverse."""
        return self._answer("Output", self._to_plain)

    def _answer(self, record: str, convert: Callable[[Port, str], str]) -> str:
        outputs = self._program.outputs
        if self._several and not self.converted.isdisjoint(outputs):
            return self._record(record, outputs, "out", convert)
        return convert(outputs[0], "out")

    def _record(
        self, type_: str, ports: Sequence[Port], source: str, convert: Callable[[Port, str], str]
    ) -> str:
        fields = ((self._names.field[port], port) for port in ports)
        given = (f"{name}={convert(port, f'{source}.{name}')}" for name, port in fields)
        return f"{type_}({', '.join(given)})"

    def _to_plain(self, port: Port, value: str) -> str:
        if port not in self.converted:
            return value
        if isinstance(port, Parameter):
            limits, what = (port.low, port.high), named_refusal(port)
        else:
            limits, what = _LIMITS[port.declared.kind], f"{port.name} must be as it was answered"
        checks = [*map(self._spell.integer, limits), self._spell.string(what)]
        return self._converted("from", port, value, *checks)

    def _to_native(self, port: Port, value: str) -> str:
        return self._converted("to", port, value) if port in self.converted else value

    def _converted(self, way: str, port: Port, value: str, *more: str) -> str:
        item = "element" if port.is_list else value
        scale = [self._names.scale[port]] if port in self._names.scale else []
        function = f"_types.{way}_{_NATIVE[port.declared.kind].lower()}"
        code = f"{function}({', '.join([item, *scale, *more])})"
        if port.type.optional:
            code = f"None if {item} is None else {code}"
        return f"[{code} for element in {value}]" if port.is_list else code
