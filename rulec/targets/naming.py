"""Chooses every identifier of one generated module, before any template runs."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rulec.core.types import Type
from rulec.lower.operations import Array, Signature, Texts, Variable
from rulec.lower.ports import ListParameter, Port
from rulec.lower.program import Program
from rulec.lower.projections import SENT
from rulec.lower.readers import Reader
from rulec.lower.statements import Decide, Finder
from rulec.origin.written import Shape, WrittenEnum
from rulec.targets import shared_stem
from rulec.targets.identifiers import (
    LetterCase,
    Scope,
    as_written,
    pascal,
    private_stem,
    public_stem,
)
from rulec.targets.units import counted, owns_its_name, unit_name, unit_of, unit_text


@dataclass(frozen=True)
class Conventions:
    """How a language names things, and which names it or its templates have taken."""

    reserved: frozenset[str]
    """Barred everywhere: keywords, and every builtin, helper and local that a function uses."""
    reserved_at_top: frozenset[str] = frozenset()
    """Also barred for functions and types, such as imports and fixed declarations."""
    reserved_variables: frozenset[str] = frozenset()
    reserved_fields: frozenset[str] = frozenset()
    reserved_members: frozenset[str] = frozenset()
    reserved_in_types: frozenset[str] = frozenset()
    """The fixed names of the types module, which no unit's type may take there."""
    added: tuple[str, ...] = ()
    """Top-level names that give way to those that a rule declares, as `Names.added` says."""
    types: LetterCase = pascal
    functions: LetterCase = as_written
    finders: LetterCase = as_written
    variables: LetterCase = as_written
    fields: LetterCase = as_written
    members: LetterCase = str.upper
    constants: LetterCase = str.upper
    scales: LetterCase = str.upper  # these constants are public
    members_at_top: bool = False
    """Enum members are top-level names that begin with their enum's, as in Go."""
    enum_functions: tuple[str, ...] = ()
    """Top-level functions that each enum has, such as "parse{}" with its type name for {}."""
    japanese: bool = False
    """Whether kana and kanji may stand in identifiers."""
    unit_types: bool = True
    """Whether units have types of their own."""
    fields_hide_types: bool = True
    """Whether a record's field would hide a type of the same name."""

    def shared_name(self, unit: Type) -> str:
        """Of a unit's type in the types module. It depends on no other unit, and is unique."""
        name = self.types(unit_name(unit, self.japanese))
        taken = self.reserved | self.reserved_at_top | self.reserved_in_types | {"Rate"}
        if unit.kind == "rate" or (owns_its_name(unit) and name not in taken):
            return name
        return f"{name}X{hashlib.sha256(unit_text(unit).encode()).hexdigest()[:8]}"


class EnumNames:
    """What a module of shared enums calls them."""

    def __init__(self, enums: Sequence[WrittenEnum], conventions: Conventions, outer: str) -> None:
        self.conventions = conventions
        self._name_enums(enums, self._scope([*conventions.reserved_at_top, outer]))

    def _scope(self, also_reserved: Iterable[str]) -> Scope:
        return Scope(self.conventions.reserved.union(also_reserved))

    def _public(self, alias: str) -> str:
        return public_stem(alias, self.conventions.japanese)

    def _name_enums(self, enums: Sequence[WrittenEnum], top: Scope) -> None:
        rules = self.conventions
        types = top.mint_all([self._public(enum.alias) for enum in enums], rules.types)
        self.enum: dict[str, str] = dict(zip((enum.name for enum in enums), types, strict=True))
        self.member: dict[tuple[str, str], str] = {}
        """By the declared names of the enum and the value."""
        self.enum_function: dict[tuple[str, str], str] = {}
        """By the enum's declared name and the pattern."""
        for enum, type_name in zip(enums, types, strict=True):
            stems = [self._public(value.alias) for value in enum.values]
            if rules.members_at_top:
                members = top.mint_all([f"{type_name}_{stem}" for stem in stems], rules.members)
            else:
                members = self._scope(rules.reserved_members).mint_all(stems, rules.members)
            self.member.update(zip(((enum.name, n) for n in enum.names), members, strict=True))
            for pattern in rules.enum_functions:
                self.enum_function[enum.name, pattern] = top.mint(pattern.format(type_name))
        self.label: dict[str, str] = {
            enum.name: top.mint(f"{self._public(enum.alias)}_label", rules.functions)
            for enum in enums
            if any(value.label for value in enum.values)
        }
        """By the declared name of an enum that has display names: the function that gives them."""


class Names(EnumNames):
    """What a template may call things. No variable hides a top-level name that a body needs."""

    def __init__(self, program: Program, conventions: Conventions, outer: str = "") -> None:
        """`outer` is the type that holds the module's others, none of which may have its name."""
        self.conventions = rules = conventions
        modules = [shared_stem(file.alias) for file in program.rule.origin.shared.values()]
        top = self._scope([*rules.reserved_at_top, outer, *modules, *map(pascal, modules)])
        stem = self._public(program.alias)

        wanted = dict.fromkeys(unit_of(port.declared) for port in program.ports)
        units = [unit for unit in wanted if unit and rules.unit_types]
        stems = [unit_name(unit, rules.japanese) for unit in units]
        minted = dict(zip(units, top.mint_all(stems, rules.types), strict=True))
        self.units: dict[str, str] = {name: counted(unit) for unit, name in minted.items()}
        """For each unit's type, what an integer of it is."""
        self.unit: dict[Port, str] = {
            port: minted.get(unit, "") if (unit := unit_of(port.declared)) else ""
            for port in program.ports
        }
        """Empty for a port without a unit."""
        self.shared_unit = {name: rules.shared_name(unit) for unit, name in minted.items()}
        """For each unit's type, its name in the types module."""
        self.shared_unit_of: dict[Port, str] = {
            port: rules.shared_name(unit) if (unit := unit_of(port.declared)) else ""
            for port in program.ports
        }

        self.function, self.traced, self.record = top.mint_all(
            [stem, f"{stem}_traced", f"{stem}_record"], rules.functions
        )
        self._name_enums(program.enums, top)
        self._name_elements(program, top)
        self._name_finders(program, top)
        self._name_readers(program, top)
        self._name_arrays(program, top)
        self._name_helpers(program, top)

        types = [*self.units, *self.enum.values()]
        self.field: dict[Port, str] = {}
        """In a record of inputs, of an element or of outputs."""
        for ports in (program.inputs, *(each.fields for each in program.lists), program.outputs):
            scope = self._scope([*rules.reserved_fields, *types * rules.fields_hide_types])
            stems = [self._public(port.alias) for port in ports]
            self.field.update(zip(ports, scope.mint_all(stems, rules.fields), strict=True))

        in_bodies = [
            self.traced,
            *types,
            *self.element.values(),
            *self.finder.values(),
            *self.hit.values(),
        ]
        in_bodies += [
            *self.array.values(),
            *self.search.values(),
            *self.positions.values(),
            *self.helper.values(),
        ]
        in_bodies += [self.arguments, *self.reader.values()] * bool(self.reader)
        self._name_variables(program, in_bodies + [*self.member.values()] * rules.members_at_top)
        self._name_named_form(program, top)
        self._name_functions(program, top)

    def _private(self, alias: str, role: str) -> str:
        return private_stem(alias, role, self.conventions.japanese)

    def _name_elements(self, program: Program, top: Scope) -> None:
        self.element: dict[ListParameter, str] = dict.fromkeys(program.lists, "Element")
        """The type of each list's elements."""
        for each in program.lists if program.lists[1:] else ():
            self.element[each] = top.mint(
                f"{self._public(each.alias)}_element", self.conventions.types
            )

    def _name_finders(self, program: Program, top: Scope) -> None:
        rules = self.conventions
        self.finder: dict[Finder, str] = {}
        self.hit: dict[Decide, str] = {}
        """The type that a long table's finders return."""
        for decide in program.decisions:
            if decide.finders:
                stem = self._private(decide.members[0].alias, "table")
                self.hit[decide] = top.mint(f"{stem}_hit", rules.types)
                for finder in decide.finders:
                    self.finder[finder] = top.mint(f"find_{stem}", rules.finders)

    def _name_arrays(self, program: Program, top: Scope) -> None:
        rules = self.conventions
        self.array: dict[Array | Texts, str] = {
            array: top.mint(private_stem(array.alias, "table"), rules.constants)
            for array in program.data
        }
        searched: list[Array | Texts] = [it.array for it in program.descents]
        searched += (it.texts for it in program.matches)
        self.search: dict[Array | Texts, str] = {
            data: top.mint(f"search_{private_stem(data.alias, 'table')}", rules.finders)
            for data in searched
        }
        """The function that each Descend or Match calls."""
        self.positions: dict[str, str] = {
            enum.name: top.mint(f"{private_stem(enum.alias, 'enum')}_positions", rules.constants)
            for enum in program.numbered_enums
        }
        """By the enum's declared name: what gives the position of each of its values."""

    def _name_helpers(self, program: Program, top: Scope) -> None:
        """A helper has a name only in a rule that may need it, so it takes none from another."""
        received = {port.kind for port in (*program.inputs, *program.fields)}
        widths = sorted({port.declared.width for port in program.outputs} - {0})
        stems = ["count_at_most", "parse_integers"] * bool(program.arrays)
        stems += ["time_text", "sent_minutes"] * any(it.kind == "time" for it in program.ports)
        stems += ["are_digits", "digits_number"] * ("digits" in received)
        stems += [f"digits_{width}" for width in widths]
        stems += ["present", "mapped"] * any(port.is_list for port in program.outputs)
        self.helper = {stem: top.mint(stem, self.conventions.finders) for stem in stems}

    def _mint_late(self, top: Scope, stem: str, case: LetterCase = as_written) -> str:
        """A top-level name that none of the rule's variables and fields hides."""
        while (name := top.mint(stem, case)) in self._in_rule:
            pass
        return name

    def _name_named_form(self, program: Program, top: Scope) -> None:
        """These give way to the names that come straight from the rule."""
        rules, stem = self.conventions, self._public(program.alias)
        self._in_rule = {*self.variable.values(), *self.list.values(), *self.message.values()}
        self._in_rule.update(self.field.values())
        self.added = {name: self._mint_late(top, name) for name in rules.added}
        self.named, self.named_traced, self.named_record = (
            self._mint_late(top, f"{stem}_named{ending}", rules.functions)
            for ending in ("", "_traced", "_record")
        )
        self.named_output = self._mint_late(top, "named_output", rules.types)
        self.named_element = {
            each: self._mint_late(top, f"named_{name}", rules.types)
            for each, name in self.element.items()
        }
        self.scale: dict[Port, str] = {
            port: self._mint_late(top, f"{self._public(port.alias)}_scale", rules.scales)
            for port in program.ports
            if port.declared.kind == "rate"
        }
        """The constant that turns a percentage into a rate's count of steps."""

    def _name_functions(self, program: Program, top: Scope) -> None:
        """They are named last, so that none of them changes a name that a caller sees."""
        rules = self.conventions
        self.called: dict[Signature, str] = {
            function.signature: self._mint_late(top, function.signature.alias, rules.finders)
            for function in program.functions
        }
        for function in program.functions:
            scope = self._scope([*self.called.values(), *rules.reserved_variables])
            for variable in function.variables:
                self.variable[variable] = scope.mint(variable.alias, rules.variables)

    def _name_readers(self, program: Program, top: Scope) -> None:
        rules, stem = self.conventions, self._public(program.alias)
        self.projected = self.arguments = ""
        """The functions that take messages: for the answer, and for the plain one's arguments."""
        self.reader: dict[Reader, str] = {}
        self.filter: dict[Reader, str] = {}
        if program.reading is None:
            return
        stems = [f"{stem}_from", f"{stem}_arguments"]
        self.projected, self.arguments = top.mint_all(stems, rules.functions)
        for port, reader in program.reading.readers.items():
            stem = self._private(port.alias, "input")
            self.reader[reader] = top.mint(f"read_{stem}", rules.finders)
            if reader.where:
                self.filter[reader] = top.mint(f"passes_{stem}", rules.finders)

    def _name_variables(self, program: Program, top_level: Sequence[str]) -> None:
        rules = self.conventions
        scope, case = self._scope([*top_level, *rules.reserved_variables]), rules.variables
        aliases = [port.alias for port in program.inputs]
        aliases += [each.alias for each in program.lists]
        parameters = scope.mint_all([self._public(alias) for alias in aliases], case)
        self.list = dict(zip(program.lists, parameters[len(program.inputs) :], strict=True))
        """The parameter that holds each list."""
        self.variable: dict[Variable, str] = {
            port.variable: name for port, name in zip(program.inputs, parameters, strict=False)
        }
        for variable in (*(port.variable for port in program.fields), *program.spelled_locals):
            self.variable[variable] = scope.mint(self._private(variable.alias, "value"), case)
        self.variable |= {variable: variable.alias for variable in SENT}
        shapes = program.reading.shapes if program.reading else ()
        messages = scope.mint_all([self._public(shape.alias) for shape in shapes], case)
        self.message: dict[Shape, str] = dict(zip(shapes, messages, strict=True))
        """The parameter that holds each shape's message."""
        self.item = dict.fromkeys(program.lists, "element")
        """The variable of a loop over each list. Python gives a name one type in a function."""
        for each in program.lists if program.lists[1:] else ():
            self.item[each] = scope.mint(f"{self._private(each.alias, 'list')}_element", case)
