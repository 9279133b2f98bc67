"""Makes the slots for a rule's values, and the line for a rounding."""

from collections.abc import Iterable
from functools import cached_property

from msgspec.structs import replace

from rulec.core.dataflow import names_bound
from rulec.core.expressions import (
    Absent,
    Binary,
    Compare,
    Expression,
    If,
    Literal,
    Mode,
    Ref,
    Round,
)
from rulec.core.rule import RESULT, Rounding
from rulec.core.types import Type
from rulec.evaluate.spelling import spell_answer
from rulec.front.context.conversion import Typed, converted, plain
from rulec.front.context.literals import NUMBER
from rulec.front.context.terms import number
from rulec.origin.formulas import Figure, Formula, Term
from rulec.origin.spans import Spans
from rulec.origin.unexpanded import Unexpanded, answer_formula, names_in_formulas
from rulec.report.finding import Prose, say
from rulec.report.inline import Text, joined, listed
from rulec.working.templates import Choice, Line, Slot, When


def code(*parts: Text) -> Prose:
    """Text as a rule would write it."""
    return Prose("`{text}`", {"text": joined(parts)})


def slot(term: Term) -> Slot:
    return Slot(expressions=(term.expression,), type=plain(term.type))


def count(expression: Expression) -> Slot:
    return slot(Term(expression, NUMBER))


def is_absent(value: Expression) -> Expression:
    return Compare("=", value, Literal(Absent(), NUMBER))


def rounded_words(mode: Mode, grid: Text) -> Prose:
    match mode:
        case "up":
            return say("rounded up, away from zero, to a multiple of {grid}", grid=grid)
        case "down":
            return say("rounded down, towards zero, to a multiple of {grid}", grid=grid)
        case "half_up":
            return say("rounded to the nearest {grid}, a half away from zero", grid=grid)
        case "half_down":
            return say("rounded to the nearest {grid}, a half towards zero", grid=grid)
        case "half_even":
            return say("rounded to the nearest {grid}, a half to the even multiple", grid=grid)


class Values:
    """The written values of a rule."""

    def __init__(self, written: Unexpanded, spans: Spans) -> None:
        self.written, self.origin, self._terms = written, written.origin, spans.terms
        self.units, self.core_types = self.origin.declared_units, written.rule.types()
        self._unguarded = {it.value: it.unguarded for it in self.origin.guards.values()}
        self.core = {name: item for item in written.rule.items() for name in names_bound(item)}

    def shown_name(self, name: str) -> str:
        return self.written.rule.outputs[0].name if name == RESULT else name

    def term(self, name: str) -> Term:
        """Its exact value. Under its own name the core may have that rounded, or in its range."""
        type_ = self.written.types[name]
        if name not in self.origin.quotients:
            return Term(Ref(self._unguarded.get(name) or name), type_)
        dividend, divisor = map(Ref, self.origin.quotients[name])
        quotient = Binary("/", dividend, divisor)
        return Term(If(is_absent(dividend), dividend, quotient, plain(type_)), type_)

    def slot(self, name: str) -> Slot:
        if name in self.origin.collected:
            type_ = replace(self.written.types[name], is_list=True)
            return Slot(expressions=tuple(self._items(name)), type=type_, name=name)
        return replace(slot(self.term(name)), name=name)

    @cached_property
    def reported(self) -> set[str]:
        """The lists of `collect` tables that are outputs, here or in an applied rule."""
        passed_on = (it.formula for it in self.origin.definitions.values() if it.type.is_list)
        names = [*names_in_formulas(*passed_on), *(it.name for it in self.written.rule.outputs)]
        return self.origin.collected.keys() & names

    def _items(self, name: str) -> list[Expression]:
        """In a list that is only counted, the core has just the numerator of a quotient."""
        items: list[Expression] = [*map(Ref, self.origin.collected[name].items)]
        for group in () if name in self.reported else self.written.sets:
            for at in (at for at, column in enumerate(group.outputs) if column.name == name):
                (table,), type_ = group.tables, group.outputs[at].type
                for row in table.rows:
                    formula = answer_formula(self.origin.tables[table.name], row.outputs[at])
                    if formula and (term := self.formula_term(table.name, formula)):
                        item, exact = items[row.number - 1], self.in_unit(term, type_).expression
                        items[row.number - 1] = If(is_absent(item), item, exact, plain(type_))
        return items

    def formula_term(self, owner: str, formula: Formula) -> Term | None:
        if isinstance(formula, Figure):
            return Term(formula.literal, formula.literal.type)
        if isinstance(formula, Ref):
            return self.term(formula.name)
        return self._terms.get((owner, formula))

    def stated(self, name: str) -> Prose:
        return code(self.shown_name(name), " = ", self.slot(name))

    def all_stated(self, names: Iterable[str]) -> Prose:
        return listed(map(self.stated, names))

    def in_unit(self, term: Term, type_: Type) -> Term:
        expression, own, _ = converted(Typed(term.expression, plain(term.type)), type_, self.units)
        return Term(expression, own)

    def rounding(self, before: Term, after: Term, mode: Mode, grid: str, depth: int) -> When:
        """A line if the rounding changed anything."""
        start = self.in_unit(before, after.type).expression
        rise = slot(Term(Binary("-", after.expression, start), after.type))
        sign = Choice(test=Compare(">", after.expression, start), then="+", otherwise="")
        facts: dict[str, Text] = {"before": slot(before), "after": slot(after)}
        facts |= {"change": joined([sign, rise]), "mode": mode, "grid": grid}
        text = say(
            "{before}, {rounded}, is {after} ({change})",
            before=facts["before"],
            rounded=rounded_words(mode, grid),
            after=facts["after"],
            change=facts["change"],
        )
        return When(
            Compare("=", after.expression, start), [], [Line("rounding", depth, text, facts)]
        )

    def declared_rounding(
        self, before: Term, rounding: Rounding, type_: Type, depth: int
    ) -> tuple[Term, When]:
        """An output's `round`, whose grid is of `type_`: the rounded value, and its line."""
        exact, grid = self.in_unit(before, type_), number(rounding.grid, plain(type_))
        after = Term(Round(rounding.mode, exact.expression, grid), type_)
        line = self.rounding(exact, after, rounding.mode, spell_answer(rounding.grid, type_), depth)
        return after, When(is_absent(before.expression), [], [line])
