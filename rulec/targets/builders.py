"""Names the builders through which Go and Java callers name their arguments.

A builder has a type for each *stage*, whose one method gives the next argument. So a call that
leaves one out does not compile.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from rulec.lower.ports import ListParameter, Parameter
from rulec.lower.program import Program
from rulec.targets.identifiers import Scope
from rulec.targets.inventory import Inventory
from rulec.targets.naming import Names

_MOST_BYTES = 60  # of an alias in a stage's name, which is also that of a class file


class Stage(NamedTuple):
    type: str
    method: str
    gives: Parameter | ListParameter
    then: str  # the type that the method returns


class Builder(NamedTuple):
    type: str  # once every argument is given
    start: str  # a function
    stages: list[Stage]

    @property
    def first(self) -> str:
        """The type that `start` returns."""
        return self.stages[0].type if self.stages else self.type

    def described(self, methods: Mapping[str, str]) -> Inventory:
        """For `rulec api`. `methods` has those of the finished builder, by their keys there."""
        setters = [stage.method for stage in self.stages]
        return {**methods, "builder": {"type": self.type, "start": self.start, "methods": setters}}


class BuilderNames(Names):
    TAKEN_METHODS: Collection[str] = ()

    def _name_named_form(self, program: Program, top: Scope) -> None:
        super()._name_named_form(program, top)
        rules = self.conventions
        fields = self._scope([*rules.reserved_fields, *(self.field[it] for it in program.inputs)])
        self.list_field = {
            each: fields.mint(self._public(each.alias), rules.fields) for each in program.lists
        }
        """What stands for each list beside the `field` of each input."""

        given = {port: self.field[port] for port in program.inputs} | self.list_field
        self.call = self._builder(top, self._mint_late(top, "Call"), "call", "needs", given)
        self.element_builder = {
            each: self._builder(
                top,
                self.named_element[each],
                name,
                f"{name}_needs",
                {port: self.field[port] for port in each.fields},
            )
            for each, name in self.element.items()
        }

    def _short(self, alias: str) -> str:
        return self._public(alias).encode()[:_MOST_BYTES].decode(errors="ignore")

    def _builder(
        self,
        top: Scope,
        type_: str,
        noun: str,
        needs: str,
        given: Mapping[Parameter | ListParameter, str] | Mapping[Parameter, str],
    ) -> Builder:
        rules = self.conventions
        stems = (f"{needs}_{self._short(each.alias)}" for each in given)
        types = [*(self._mint_late(top, stem, rules.types) for stem in stems), type_]
        methods = Scope(self.TAKEN_METHODS).mint_all(list(given.values()))
        start = self._mint_late(top, f"new_{noun}", rules.functions)
        return Builder(type_, start, list(map(Stage, types, methods, given, types[1:])))
