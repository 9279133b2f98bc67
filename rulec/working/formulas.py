"""Makes the lines that work through a formula."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, get_args

from msgspec.structs import replace

from rulec.core.expressions import (
    ACCUMULATOR,
    Binary,
    Convert,
    Expression,
    Mode,
    Ref,
    names_in,
)
from rulec.core.rule import Spread
from rulec.core.transform import map_operands
from rulec.core.types import Type
from rulec.evaluate.spelling import spell_answer
from rulec.origin.formulas import (
    Figure,
    Formula,
    Operation,
    Term,
    is_function,
    operations,
    spell_formula,
)
from rulec.origin.unexpanded import names_in_formulas
from rulec.report.finding import Prose, say
from rulec.report.inline import Text, joined, named
from rulec.working.repeats import without_repeats
from rulec.working.templates import Choice, Line, Part, When
from rulec.working.values import Values, code, slot

_OPERAND, _CONDITION = 7, 3  # contexts of `spell_formula`: in any operator, and in `and` or `or`
_TESTS = ("and", "or", "not", "<", "<=", ">", ">=", "=", "!=")


def _grouped(formula: Formula) -> Formula:
    """With parentheses around `and` inside `or`, as few readers know which binds tighter."""
    if not isinstance(formula, Operation):
        return formula
    operands = tuple(
        Ref(spell_formula(it, _CONDITION))
        if formula.operator == "or" and isinstance(it, Operation) and it.operator == "and"
        else it
        for it in map(_grouped, formula.operands)
    )
    return replace(formula, operands=operands)


class Formulas:
    """Those of one value or table. `held` is the accumulator, if it is a fold."""

    def __init__(self, values: Values, owner: str, held: Term | None = None) -> None:
        self._values, self._owner, self._held = values, owner, held

    def term(self, formula: Formula) -> Term | None:
        if formula == Ref(ACCUMULATOR):
            return self._held
        term = self._values.formula_term(self._owner, formula)
        return term and Term(self._with_held(term.expression), term.type)

    def _with_held(self, node: Expression) -> Expression:
        if self._held and node == Ref(ACCUMULATOR):
            return self._held.expression
        return map_operands(node, self._with_held) if self._held else node

    def value(self, formula: Formula) -> Text:
        """What it comes to, or else the formula with its numbers."""
        term = self.term(formula) if isinstance(formula, Operation) else None
        return slot(term) if term else self.numbers(formula)

    def lines(self, formula: Formula, depth: int, name: str = "") -> list[Part]:
        """To stand under its value, or to give that of `name`. A figure needs none."""
        if isinstance(formula, Figure):
            return []
        written, numbers = spell_formula(_grouped(formula)), self.numbers(formula)
        facts: dict[str, Text] = {"formula": written, "numbers": numbers}
        if isinstance(formula, Ref):
            text = say("taken from {value}", value=self._values.stated(formula.name))
            return [
                Line("formula", depth, joined([named(name), text], ": ") if name else text, facts)
            ]
        first = Line("formula", depth, code(f"{name} = {written}".lstrip()), facts)
        filled = code("= ", numbers)
        if formula.operator in _TESTS:  # after `=`, it would read as a chain of equations
            filled = say("here: {numbers}", numbers=code(numbers))
        second = [Line("numbers", depth, filled)] if names_in_formulas(formula) else []
        details = self._distinct_details(formula, depth + 1)
        if any(it.operator == "if" for it in operations(formula)):  # the numbers show only one arm
            return [first, *details, *second]
        return [first, *second, *details]

    def equation(self, formula: Formula, depth: int) -> list[Part]:
        """Likewise on one line, which ends with its value."""
        if isinstance(formula, Figure):
            return []
        facts: dict[str, Text] = {
            "formula": spell_formula(_grouped(formula)),
            "numbers": self.numbers(formula),
        }
        if isinstance(formula, Operation) and (term := self.term(formula)):
            facts["value"] = slot(term)
        line = Line("formula", depth, code(joined(facts.values(), " = ")), facts)
        return [line, *self._distinct_details(formula, depth + 1)]

    def numbers(self, formula: Formula, context: int = 0) -> Prose:
        """The formula with values for its names, without the parts that were not evaluated."""
        parts: dict[str, Text] = {}

        def placeholder(text: Text) -> Ref:
            parts[key := f"p{len(parts)}"] = text
            return Ref(f"{{{key}}}")

        def shape(node: Formula, context: int) -> Formula:
            if not isinstance(node, Operation):
                return placeholder(self._leaf(node))
            first, *others = node.operands
            if (test := self._test(node)) is None:
                inner = 0 if is_function(node) else _OPERAND
                return replace(node, operands=tuple(shape(it, inner) for it in node.operands))
            if node.operator == "if":
                then, otherwise = (self.numbers(arm, context) for arm in others)
                return placeholder(Choice(test=test, then=then, otherwise=otherwise))
            second = self.numbers(others[0], _CONDITION)
            arms: tuple[Text, Text] = (second, "…") if node.operator == "and" else ("…", second)
            rest = placeholder(Choice(test=test, then=arms[0], otherwise=arms[1]))
            return replace(node, operands=(shape(first, _CONDITION), rest))

        return Prose(spell_formula(_grouped(shape(formula, context)), context), parts)

    def _leaf(self, leaf: Figure | Ref) -> Text:
        if isinstance(leaf, Figure):
            return leaf.text
        if self._held and leaf.name == ACCUMULATOR:
            return slot(self._held)
        return self._values.slot(leaf.name)

    def _test(self, operation: Operation) -> Expression | None:
        """The condition on which it depends whether the other operands are evaluated."""
        is_lazy = operation.operator in ("if", "and", "or")
        term = self.term(operation.operands[0]) if is_lazy else None
        return term.expression if term else None

    def _distinct_details(self, formula: Formula, depth: int) -> list[Part]:
        return without_repeats(self._details(formula, depth, is_whole=True))

    def _details(self, formula: Formula, depth: int, is_whole: bool = False) -> Iterator[Part]:
        """The conditions, functions and roundings in it, as they are evaluated."""
        if not isinstance(formula, Operation):
            return
        op, operands = formula.operator, formula.operands
        first, *others = ([*self._details(operand, depth)] for operand in operands)
        yield from first
        if op not in ("if", "and", "or"):
            yield from (part for parts in others for part in parts)
        elif test := self._test(formula):
            if op == "if":
                yield self._condition(operands[0], test, depth)
            yield When(test, [], others[0]) if op == "or" else When(test, *others)
        if op in ("+", "-"):
            yield from self._conversions(formula, depth)
        if not (is_function(formula) and (term := self.term(formula))):
            return
        if op in get_args(Mode) and (before := self.term(operands[0])):
            mode: Any = op
            yield self._values.rounding(before, term, mode, spell_formula(operands[1]), depth)
        elif op == "spread":
            yield self._share(formula, term, depth)
        elif op == "allocate":
            yield from self._allocated(formula, term, depth)
        elif not is_whole:
            given = joined([*map(self.value, operands), *filter(None, [formula.mode])], ", ")
            facts: dict[str, Text] = {"formula": spell_formula(formula), "value": slot(term)}
            yield Line("function", depth, code(op, "(", given, ") = ", slot(term)), facts)

    def _conversions(self, formula: Operation, depth: int) -> Iterator[Line]:
        """Of values that are not in the unit of their sum. Money is always shown in one unit."""
        whole = self.term(formula)
        if whole is None or whole.type.kind == "money":
            return
        for operand in formula.operands:
            term = None if isinstance(operand, Figure) else self.term(operand)
            if term and term.type.kind == whole.type.kind and term.type.unit != whole.type.unit:
                after = slot(self._values.in_unit(term, whole.type))
                facts: dict[str, Text] = {"formula": spell_formula(operand), "value": after}
                yield Line("function", depth, code(slot(term), " = ", after), facts)

    def _condition(self, condition: Formula, test: Expression, depth: int) -> Line:
        written, numbers = spell_formula(_grouped(condition)), self.numbers(condition)
        holds = say("{test} holds: {numbers}", test=named(written), numbers=code(numbers))
        fails = say("{test} does not hold: {numbers}", test=named(written), numbers=code(numbers))
        facts: dict[str, Text] = {
            "formula": written,
            "numbers": numbers,
            "value": slot(Term(test, Type("bool"))),
        }
        text: Text = Choice(test=test, then=holds, otherwise=fails)
        if isinstance(condition, Ref):
            text = code(written, " = ", numbers)
        return Line("condition", depth, text, facts)

    def _allocated(self, formula: Operation, term: Term, depth: int) -> Iterator[Part]:
        """The core counts grains, and converts the share back if a grain is not 1."""
        total, part, whole = map(self.term, formula.operands)
        if total and part and whole:
            ratio = Binary("/", part.expression, self._values.in_unit(whole, part.type).expression)
            exact = Term(Binary("*", total.expression, ratio), total.type)
            grain = term.expression.factor if isinstance(term.expression, Convert) else Fraction(1)
            yield self._values.rounding(exact, term, "down", spell_answer(grain, term.type), depth)

    def _share(self, formula: Operation, term: Term, depth: int) -> Line:
        values, (total, weight) = self._values, map(self.value, formula.operands)
        spread = values.core[names_in(term.expression)[0]]
        assert isinstance(spread, Spread)
        text = say(
            "{share} is the share of {total} for a weight of {weight} in {whole}",
            share=slot(term),
            total=total,
            weight=weight,
            whole=slot(Term(Ref(spread.whole), values.core_types[spread.whole])),
        )
        return Line(
            "function", depth, text, {"formula": spell_formula(formula), "value": slot(term)}
        )
