"""Chooses the WIT names and types of the component's interface."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rulec.lower import Program, without_functions
from rulec.lower.operations import ValueType
from rulec.lower.ports import ListParameter, Port
from rulec.targets.identifiers import Scope, public_stem, snake

INTERFACE = "rule"
_FIXED_TYPES = ("element", "output", "fired", "traced-output", "input-error", "rule-error")
_KEYWORDS = """
    as async bool borrow char constructor enum error-context export f32 f64 flags float32 float64
    from func future import include interface list map option own package record resource result
    s16 s32 s64 s8 static stream string tuple type u16 u32 u64 u8 use variant with world
""".split()  # noqa: SIM905
# Runtimes refuse to load a component that has more.
_MOST_PARAMETERS = 1_000
MOST_MEMBERS = 10_000
_PLAIN_TYPES = {"int": "s64", "bool": "bool", "string": "string"}


def kebab(stem: str) -> str:
    """Older parsers want a letter at the start of each word, so digits join the word before."""
    return re.sub(r"_(?![a-z])", "", snake(stem)).replace("_", "-")


def escaped(name: str) -> str:
    """As a WIT file has it. The `%` is no part of the name."""
    return f"%{name}" if name in _KEYWORDS else name


class _Labels(Scope):
    """Bindings drop the hyphens, so names must differ by more than those."""

    def _key(self, name: str) -> str:
        return name.replace("-", "")


def _labels(aliases: Sequence[str], reserved: Sequence[str] = ()) -> list[str]:
    scope = _Labels(reserved, escape="the-{}".format)
    return scope.mint_all([public_stem(alias) for alias in aliases], kebab)


class Function(NamedTuple):
    name: str
    is_traced: bool
    takes_record: bool  # whose fields the canonical ABI passes just as it does parameters


class Interface:
    def __init__(self, program: Program) -> None:
        self.program = program = without_functions(program)
        alias, enums = program.alias, program.enums
        (self.package,) = _labels([alias])
        (self.world,) = _labels([alias], [INTERFACE])
        self.export = f"rulec:{self.package}/{INTERFACE}"

        # Functions and types share one namespace.
        wanted = [alias, f"{alias}_traced", *(enum.alias for enum in enums)]
        wanted += [f"{each.alias}_element" for each in program.lists if program.lists[1:]]
        labelled = program.labelled_enums
        names = _labels(wanted + [f"{enum.alias}_label" for enum in labelled], _FIXED_TYPES)
        self.function, self.traced, *types = names[: len(wanted)]
        self.label_functions = dict(
            zip((it.name for it in labelled), names[len(wanted) :], strict=True)
        )
        """By the declared name of an enum that has display names: the function that gives them."""
        self.enum = dict(zip((enum.name for enum in enums), types, strict=False))
        self.element = dict(zip(program.lists, types[len(enums) :] or ["element"], strict=False))
        """The record of each list's elements."""
        self.members = {
            enum.name: dict(zip(enum.names, _labels([v.alias for v in enum.values]), strict=True))
            for enum in enums
        }
        """By the declared names of the enum and then of the value."""

        self.numbered = {
            enum.name: "u16" if len(enum.values) <= 1 << 16 else "u32"
            for enum in enums
            if len(enum.values) > MOST_MEMBERS
        }
        """The integer type of each enum that is too long for WIT. A value is its position."""

        about = {"name": program.name, "version": program.rule.origin.version or ""}
        about["digest"] = program.digest
        added = [
            "input",
            f"{alias}_named",
            f"{alias}_named_traced",
            *(f"rule_{it}" for it in about),
        ]
        self.input, named, named_traced, *constants = _labels(added, [*_FIXED_TYPES, *names])
        self.constants = dict(zip(constants, about.values(), strict=True))
        given: list[Port | ListParameter] = [*program.inputs, *program.lists]
        self.arguments, is_wide = given, len(given) > _MOST_PARAMETERS
        self.functions = [
            Function(self.function, False, is_wide),
            Function(self.traced, True, is_wide),
        ]
        if given and not is_wide:
            self.functions += [Function(named, False, True), Function(named_traced, True, True)]

        self.label = dict(zip(given, _labels([each.alias for each in given]), strict=True))
        for ports in (*(each.fields for each in program.lists), program.outputs):
            self.label.update(zip(ports, _labels([port.alias for port in ports]), strict=True))

    def _type(self, type_: ValueType, named: Callable[[str], str], option: str) -> str:
        name = named(self.enum[type_.enum]) if type_.enum else _PLAIN_TYPES[type_.kind]
        return option.format(name) if type_.optional else name

    def wit_type(self, port: Port) -> str:
        item = self._type(port.type, escaped, "option<{}>")
        return f"list<{item}>" if port.is_list else item

    def wat_type(self, port: Port) -> str:
        item = self._type(port.type, "${}".format, "(option {})")
        return f"(list {item})" if port.is_list else item

    @property
    def wit_answer(self) -> str:
        first, *others = self.program.outputs
        return "output" if others else self.wit_type(first)

    def wit_parameters(self) -> list[str]:
        inputs = [f"{escaped(self.label[p])}: {self.wit_type(p)}" for p in self.program.inputs]
        return inputs + [f"{escaped(self.label[it])}: list<{t}>" for it, t in self.element.items()]

    @property
    def records(self) -> list[tuple[str, Sequence[Port]]]:
        found: list[tuple[str, Sequence[Port]]] = [(t, it.fields) for it, t in self.element.items()]
        return found + [("output", self.program.outputs)] * bool(self.program.outputs[1:])

    def signature(self, function: Function) -> tuple[list[str], str, str]:
        """Its parameters, and what stands before and after them."""
        given = [f"input: {self.input}"] if function.takes_record else self.wit_parameters()
        answer = "traced-output" if function.is_traced else self.wit_answer
        return given, f"{escaped(function.name)}: func(", f") -> result<{answer}, rule-error>"
