"""Gives the names, aliases and types of an applied rule as its caller knows them."""

from msgspec.structs import replace

from rulec.core.expressions import ACCUMULATOR
from rulec.core.rule import RESULT
from rulec.core.types import Type
from rulec.front.applying.callees import Callee
from rulec.front.context.scope import Scope
from rulec.front.resolve import Symbol
from rulec.front.syntax import tree
from rulec.origin.formulas import Formula, renamed_formula


class Prefixer:
    def __init__(self, scope: Scope, apply: tree.Apply, callee: Callee) -> None:
        self._scope, self._apply, self._rule = scope, apply.name, callee.rule
        self._enums = callee.names.enums
        first = callee.rule.outputs[0].name
        is_taken = first in callee.rule.types() or first in callee.rule.origin.quotients
        self._result = RESULT if is_taken else first

    def name(self, name: str) -> str:
        return f"{self._apply.text}:{name}"

    def inside(self, applied_by: str) -> str:
        """The `apply` that brings in what this one, if any, brought into the callee."""
        return self.name(applied_by) if applied_by else self._apply.text

    def value(self, name: str) -> str:
        owner, dot, rest = name.partition(".")
        return self.name((self._result if owner == RESULT else owner) + dot + rest)

    def formula(self, formula: Formula) -> Formula:
        return renamed_formula(
            formula, lambda name: name if name == ACCUMULATOR else self.value(name)
        )

    def value_alias(self, name: str) -> str:
        return self.alias("value", self._rule.origin.aliases[name])

    def alias(self, namespace: str, alias: str) -> str:
        return self._scope.unique_alias(namespace, f"{self._apply.alias}_{alias}")

    def type(self, type_: Type) -> Type:
        return replace(type_, enum=self.enum(self._enums[type_.enum])) if type_.enum else type_

    def enum(self, enum: Symbol) -> str:
        """Brings it in, unless it is here already: one declaration is one type."""
        scope = self._scope
        if known := next((name for name, each in scope.enum_symbols.items() if each is enum), None):
            return known
        name = scope.names.enum_name(enum)
        scope.add_enum(enum, name, self.alias("enum", enum.alias))
        return name
