"""Adds the internal values that the expansion of one written part needs."""

from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, count
from typing import Any

from rulec.core.expressions import ACCUMULATOR, Expression, If, Literal, Ref, names_in
from rulec.core.names import written_name
from rulec.core.rule import Definition, Range
from rulec.core.types import Type
from rulec.front.context.literals import BOOL, NUMBER
from rulec.front.context.scope import Scope
from rulec.front.context.terms import TRUE, both, choose, joined
from rulec.origin.formulas import Formula
from rulec.origin.written import Obligation
from rulec.report.finding import Span

CLAIM = "always"
"""The owner of what only claims need. It is reserved, so nothing clashes."""

NO_BREACH = Range(Fraction(0), Fraction(0))


class HeldNeedsName(Exception):
    """A fold's accumulator is in a part that must have a name, and no item can read it."""


@dataclass
class Premise:
    """A condition without which a part is not evaluated."""

    test: Expression
    is_used: bool = False
    is_arm: bool = False  # of a fold


@dataclass(frozen=True)
class Expansion:
    scope: Scope
    owner: str  # the written name that internal names start with
    alias: str  # the owner's
    span: Span
    premises: tuple[Premise, ...] = ()
    names_products: bool = False  # the prover knows little of one, unless it has a name to share

    def under(self, premise: Premise) -> "Expansion":
        return replace(self, premises=(*self.premises, premise))

    def at(self, span: Span) -> "Expansion":
        """A span in a cell counts from 0, so the whole cell stands for it."""
        return replace(self, span=span) if span.line else self

    def new_name(self, hint: str = "", owner: str = "") -> str:
        scope, owner = self.scope, written_name(owner or self.owner)
        while True:
            scope.internal[stem := f"{owner}.{hint}"] += 1
            n = scope.internal[stem]
            name = stem if hint and n == 1 else f"{stem}{'_' * bool(hint)}{n}"
            if name not in scope.spans.values:  # an applied rule may have brought it in
                break
        alias = scope.origin.aliases.get(owner) or (self.alias if owner == self.owner else owner)
        suffix = name.partition(".")[2]
        scope.origin.aliases[name] = scope.unique_alias("value", f"{alias}_{suffix}")
        scope.spans.values[name] = scope.spans.expressions[name] = self.span
        return name

    def new_table(self, table: str, hint: str) -> str:
        stem = f"{written_name(table)}.{hint}"
        names = chain([stem], (f"{stem}_{n}" for n in count(2)))
        return next(name for name in names if name not in self.scope.spans.tables)

    def define(self, expression: Expression, type_: Type, hint: str = "", owner: str = "") -> Ref:
        name = self.new_name(hint, owner)
        self.scope.add_item(Definition("define", name, type_, expression))
        return Ref(name)

    def name(
        self, expression: Expression, type_: Type = NUMBER, hint: str = "", owner: str = ""
    ) -> Ref:
        """Equal expressions share one name."""
        if isinstance(expression, Ref) and expression.name != ACCUMULATOR:
            return expression
        self._check_not_held(expression)
        shared = self.scope.shared
        if (expression, type_) not in shared:
            shared[expression, type_] = self.define(expression, type_, hint, owner)
        return shared[expression, type_]

    def once(
        self, expression: Expression, type_: Type = NUMBER, hint: str = "", owner: str = ""
    ) -> Expression:
        """For what is used several times, so that it is worked out once."""
        if isinstance(expression, Literal) or ACCUMULATOR in names_in(expression):
            return expression
        return self.name(expression, type_, hint, owner)

    def product(self, product: Expression, type_: Type) -> Expression:
        if self.names_products:
            return self.name(product, type_)
        return self.scope.shared.get((product, type_), product)

    def premise(self, with_arms: bool = True) -> Expression | None:
        premises = [premise for premise in self.premises if with_arms or not premise.is_arm]
        for premise in premises:
            premise.is_used = True
        return joined([premise.test for premise in premises], both) if premises else None

    def oblige(
        self, holds: Expression, code: Any, subject: Formula, is_evident: bool = False
    ) -> None:
        """Has the prover show that a condition holds wherever this part is evaluated.

        One that the intervals show needs no premise.
        """
        if not is_evident and (premise := self.premise()):
            holds = If(premise, holds, TRUE, BOOL)
        self._check_not_held(holds)
        if (key := (choose(holds, 0, 1), BOOL)) not in self.scope.shared:
            self.scope.shared[key] = self.claim(holds, Obligation(code, subject))
        self.scope.obliged.setdefault(self.scope.shared[key].name, set()).add(self.owner)

    def claim(self, holds: Expression, obligation: Obligation) -> Ref:
        """Has the prover show that a condition always holds."""
        name = self.new_name("check")
        self.scope.spans.claims[name] = self.span
        self.scope.origin.obligations[name] = obligation
        self.scope.add_item(Definition("derive", name, NUMBER, choose(holds, 0, 1), NO_BREACH))
        return Ref(name)

    def _check_not_held(self, expression: Expression) -> None:
        if ACCUMULATOR in names_in(expression):
            raise HeldNeedsName
