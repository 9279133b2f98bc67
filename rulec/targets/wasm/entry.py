"""Writes the exported function, which checks its arguments, runs the body and stores the answer."""

from collections.abc import Iterator

from rulec.lower.operations import Between, Not, Unwrap
from rulec.lower.ports import Parameter
from rulec.targets.wasm import abi
from rulec.targets.wasm.spelling import WatSpelling, form, i32
from rulec.targets.wasm.statements import Statements, when


class Entry:
    def __init__(self, spell: WatSpelling) -> None:
        self.spell, self.write = spell, Statements(spell)
        self.program = program = spell.interface.program
        given = [slot for port in program.inputs for slot in spell.slots(port.variable)]
        self._given = given + spell.list_slots()
        self._in_memory = len(self._given) > abi.MAX_FLAT_PARAMETERS
        self.parameters = [("$all-arguments", "i32")] if self._in_memory else self._given

    def locals(self) -> list[tuple[str, str]]:
        program = self.program
        variables = [*(port.variable for port in program.fields), *program.locals]
        own = ["$trace-start"] + ["$this-element", "$elements-left"] * bool(program.elements)
        return [
            *(self._given if self._in_memory else []),
            *(slot for variable in variables for slot in self.spell.slots(variable)),
            *((name, "i32") for name in own),
        ]

    def checks(self) -> Iterator[str]:
        program = self.program
        if self._in_memory:
            layouts = [self.spell.layout(port.type) for port in program.inputs]
            arguments = abi.record(layouts + [abi.SPAN] * bool(program.elements))
            for (name, _), slot in zip(self._given, arguments.slots, strict=True):
                yield f"(local.set {name} ({slot.load} (local.get $all-arguments)))"
        for port in program.inputs:
            yield from self._check(port)
        yield from self.write.block(program.constraints)
        if (elements := program.elements) and elements.longest is not None:
            length = f"(i64.extend_i32_u (local.get {self.spell.list_slots()[1][0]}))"
            too_long = form("i64.gt_u", length, f"(i64.const {elements.longest})")
            yield from self.write.refusal(too_long, elements.too_long, "$refuse-value", length)
        if checks := [line for port in program.fields for line in self._check(port)]:
            yield from self.write.for_each([port.variable for port in program.fields], checks)

    def _check(self, port: Parameter) -> list[str]:
        """A component's host cannot pass a bad enum, bool or flag, but a core module's can."""
        type_, spell = port.type, self.spell
        value = Unwrap(port.variable) if type_.optional else port.variable
        if type_.kind == "int":
            outside = spell.test(Not(Between(value, port.low, port.high)))
            check = self.write.refusal(outside, port.refusal, "$refuse-value", *spell(value))
        elif type_.kind == "string":
            check = []
        else:
            check = self._below(spell.enum_sizes.get(type_.enum, 2), spell(value)[0], port)
        if not type_.optional:
            return check
        flag = spell(port.variable)[0]
        return [when(flag, *self._below(2, flag, port), *check)]

    def _below(self, limit: int, text: str, port: Parameter) -> list[str]:
        return self.write.refusal(form("i32.ge_u", text, i32(limit)), port.refusal)

    def stores(self) -> Iterator[str]:
        values = [text for port in self.program.outputs for text in self.spell(port.value)]
        values += ["(local.get $trace-start)", "(call $fired-since (local.get $trace-start))"]
        for slot, text in zip(self.spell.answer.slots, values, strict=True):
            yield form(slot.store, "(global.get $result-payload)", text)
