"""A value that a model's tables read or give → its declaration, and its cells in a rule."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from fractions import Fraction

from rulec.core.spelling import spell_decimal
from rulec.core.units import UNITS
from rulec.documents.cells import quoted
from rulec.documents.errors import Refused
from rulec.exchange import names
from rulec.exchange.dmn.feel import ANYTHING, Constant, Test, shared_span
from rulec.exchange.dmn.reading import Column, Decision, about
from rulec.exchange.draft import Variable, comparisons
from rulec.exchange.numbers import counting
from rulec.report.finding import say

_KINDS = {Fraction: "number", str: "string", bool: "boolean", date: "date"}


@dataclass
class _Uses:
    """All that the model says about one value."""

    label: str
    kinds: set[str] = field(default_factory=set)
    allowed: dict[Test, None] = field(default_factory=dict)
    tests: dict[Test, None] = field(default_factory=dict)
    answers: dict[Constant, None] = field(default_factory=dict)
    meets_a_default: bool = False

    def add(self, column: Column, constants: Iterable[Constant]) -> None:
        listed = [constant for test in column.allowed for constant in test.constants]
        self.kinds |= {_KINDS[type(each)] for each in (*constants, *listed) if each is not None}
        self.kinds |= {column.kind} - {""}
        self.allowed |= dict.fromkeys(column.allowed)


def values_of(decisions: Sequence[Decision]) -> dict[str, "Value"]:
    uses: dict[str, _Uses] = {}
    for decision in decisions:
        has_default = any(column.default is not None for column in decision.outputs)
        for at, column in enumerate(decision.inputs):
            tests = [entry.tests[at] for entry in decision.entries]
            used = uses.setdefault(column.value, _Uses(column.label))
            used.add(column, (constant for test in tests for constant in test.constants))
            used.tests |= dict.fromkeys(tests)
            used.meets_a_default |= has_default
        for at, column in enumerate(decision.outputs):
            answers = [entry.answers[at] for entry in decision.entries]
            answers += [column.default] * (column.default is not None)
            used = uses.setdefault(column.value, _Uses(column.label))
            used.add(column, answers)
            used.answers |= dict.fromkeys(answers)
    spaces = names.Namespaces()
    values = {}
    for value, used in uses.items():
        with about(quoted(value)):
            values[value] = Value(used, spaces)
    return values


class Value:
    def __init__(self, uses: _Uses, spaces: names.Namespaces) -> None:
        if len(uses.kinds) > 1:
            raise Refused(f"it is used as a {' and as a '.join(sorted(uses.kinds))}")
        self._uses, self._kind = uses, next(iter(uses.kinds), "string")
        self.is_input = not uses.answers
        tested = [constant for test in uses.tests for constant in test.constants]
        listed = [constant for test in uses.allowed for constant in test.constants]
        constants = list(dict.fromkeys([*listed, *uses.answers, *tested]))
        self.counted = counting([c for c in constants if isinstance(c, Fraction)], UNITS[""])
        self.words: dict[str, str] = {}
        fallback = "input" if self.is_input else "answer"
        name = spaces.values.name(uses.label + self.counted.name_suffix, fallback)
        self.variable = Variable(name, "bool" if self._kind == "boolean" else self._kind)
        self.variable.is_optional = None in (constants if self.is_input else uses.answers)
        if name.alias.startswith(fallback):
            self.variable.guesses.append(names.alias_guess(name))
        self._refuse_unlisted()
        if self._kind == "string":
            self._declare_words([c for c in constants if isinstance(c, str)], spaces)
        elif self._kind != "boolean":
            self._declare_ordered()

    def _allows(self, constant: Constant) -> bool:
        return constant is None or all(test.accepts(constant) for test in self._uses.allowed)

    def _refuse_unlisted(self) -> None:
        named = (value for test in self._uses.tests for value in test.values)
        for constant in (*self._uses.answers, *named):
            if not self._allows(constant):
                shown = spell_decimal(constant) if isinstance(constant, Fraction) else constant
                raise Refused(f"a table has {quoted(str(shown))}, which is not an allowed value")

    def _declare_words(self, texts: Sequence[str], spaces: names.Namespaces) -> None:
        uses, variable, words = self._uses, self.variable, names.enum_values()
        if not texts:
            return
        self.words = words.words(filter(self._allows, texts), variable.name.text)
        variable.type = spaces.enum_name(variable.name.text)
        variable.values = list(self.words.values())
        variable.guesses += names.respellings(self.words)
        if not self.is_input or any(not test.is_negated for test in uses.allowed):
            return
        if uses.meets_a_default or any(test.is_negated for test in uses.tests):
            other = words.word("other", "other")
            variable.values = [*variable.values, other]
            variable.guesses.append(names.other_guess(other))
        else:
            variable.guesses.append(say("a text that the model does not name is refused."))

    def _declare_ordered(self) -> None:
        variable = self.variable
        if self.counted.scale > 1:
            variable.guesses.append(self.counted.scale_guess())
        elif self.is_input and self._kind == "number":
            variable.guesses.append(say("callers pass a whole number."))
        if self.is_input:
            variable.limits = comparisons(*shared_span(self._uses.allowed), self.literal)
            if any(len(test.spans()) > 1 for test in self._uses.allowed):
                variable.guesses.append(say("the model allows only some values of this range."))
        elif self._kind == "number":
            variable.rounding = "half_up(1)"

    def literal(self, constant: Constant) -> str:
        if isinstance(constant, Fraction):
            return self.counted.literal(constant)
        if isinstance(constant, str):
            return self.words[constant]
        return str(constant).lower()  # true, false, none or a date

    def cells(self, test: Test) -> list[str]:
        """More than one if a cell cannot say it, as for `<5, >9`. They never overlap."""
        if test == ANYTHING:
            return ["-"]
        # In FEEL a comparison with null is neither true nor false, so its negation fails too.
        takes_null = None in test.values and not test.is_negated
        if test.intervals:
            present = "not: none" if self.variable.is_optional else "-"
            spans = [comparisons(*span, self.literal) or present for span in test.spans()]
            return spans + ["none"] * (takes_null and self.variable.is_optional)
        values = [v for v in test.values if v is not None or self.variable.is_optional]
        listed = ", ".join(dict.fromkeys(map(self.literal, values)))
        if test.is_negated:
            return [f"not: {listed}" if listed else "-"]
        return [listed] if listed else []
