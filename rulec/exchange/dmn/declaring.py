"""Chooses the draft's names, and the types of its inputs."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from rulec.core.spelling import spell_decimal
from rulec.documents.cells import quoted
from rulec.documents.errors import Refused
from rulec.exchange import names
from rulec.exchange.dmn import model
from rulec.exchange.dmn.cells import literal_test, shared_span
from rulec.exchange.dmn.expressions import Call, Expression, Figure, Key, Ref
from rulec.exchange.dmn.holes import holes_in
from rulec.exchange.dmn.kinds import NOW, TODAY, Family, Kinds
from rulec.exchange.dmn.model import Decision, Table
from rulec.exchange.dmn.temporal import SECOND
from rulec.exchange.dmn.values import Enum, Sort, Value, places_of
from rulec.exchange.numbers import with_places
from rulec.report.finding import Prose, say

_FEWEST_PLACES = 2


class Options(NamedTuple):
    decision: str | None = None
    no_answer: bool = False
    steps: Mapping[str, Fraction] = {}  # by an input's name; under no name, for all the others


class Declarations:
    def __init__(self, decisions: Sequence[Decision], options: Options) -> None:
        self.kinds, self._options = Kinds(decisions), options
        self.notes: list[Prose] = []  # on the numbers that the model leaves out
        self._spaces = names.Namespaces()
        self._sorts: dict[Family, Sort] = {}
        self._holes: dict[Key, tuple[Fraction, Fraction]] = {}
        self._taken_as_closed: set[Key] = set()
        tables = [(d.name, step) for d in decisions for step in d.steps if isinstance(step, Table)]
        self._find_holes([table for _, table in tables])
        for name, table in tables:
            with model.within(name):
                self._refuse_unlisted(table)
        keys = [key for decision in decisions for key in decision.reads() if not key.decision]
        keys += [key for key in (TODAY, NOW) if self.kinds.of(key).kind]
        self._open = {self.kinds.of(key) for key in keys if not self._is_closed(key)}
        self.inputs = {key: self._input(key) for key in dict.fromkeys(keys)}

    def value(self, label: str, family: Family, fallback: str = "answer") -> Value:
        name = self._spaces.values.name(label, fallback)
        value = Value(name, self.sort(family, name.text))
        if name.alias.startswith(fallback):
            value.guesses.append(names.alias_guess(name))
        if value.sort.enum:
            value.guesses += names.respellings(value.sort.enum.words)
        return value

    def sort(self, family: Family, label: str = "kind") -> Sort:
        if family not in self._sorts:
            texts = [each for each in family.constants if isinstance(each, str)]
            is_enum = texts and family not in self._open and "prefix" not in family.marks
            enum = Enum(self._spaces.enum_name(label), texts) if is_enum else None
            self._sorts[family] = Sort(family.kind, enum)
        return self._sorts[family]

    def must_answer(self, table: Table) -> bool:
        """Whether a call that no rule matches is meant. It is if a decision tests for its null."""
        is_tested = any(each.key in self.kinds.compared_with_null for each in table.outputs)
        return self._options.no_answer or table.has_default or is_tested

    def _find_holes(self, tables: Sequence[Table]) -> None:
        open_ended = set()
        for table in tables:
            for at, (tested, _) in enumerate(table.inputs):
                tests = (literal_test(entry.conditions[at], tested) for entry in table.entries)
                if isinstance(tested, Ref) and any(t and t.is_negated and t.values for t in tests):
                    open_ended.add(tested.key)
            may_have_gaps = table.policy in (*model.ONE_RULE_DECIDES, "MIN", "MAX")
            if may_have_gaps and not self.must_answer(table):
                for tested, between in holes_in(table):
                    if between:
                        self._take_hole(tested, between)
                    elif isinstance(tested, Ref):
                        self._taken_as_closed.add(tested.key)
        self._taken_as_closed -= open_ended

    def _take_hole(self, tested: Expression, between: tuple[Fraction, Fraction]) -> None:
        """Only a hole of one unit in the last place of the model's own limits shows a step."""
        family = self.kinds.of(tested)
        last_place = Fraction(1, 10 ** (places_of(family.numbers) or 0))
        if family.kind == "number" and between[1] - between[0] == last_place:
            for key in _summands(tested):
                self._holes.setdefault(key, between)

    def _refuse_unlisted(self, table: Table) -> None:
        named: list[tuple[Key, object]] = []
        for entry in table.entries:
            for (tested, _), condition in zip(table.inputs, entry.conditions, strict=True):
                if isinstance(tested, Ref) and (test := literal_test(condition, tested)):
                    named += ((tested.key, value) for value in test.values)
            if table.policy not in ("SUM", "COUNT"):
                given = zip(table.outputs, entry.answers, strict=True)
                named += ((o.key, it.value) for o, it in given if isinstance(it, Figure))
        for key, value in dict.fromkeys(named):
            if isinstance(value, str | Fraction) and not self._allows(key, value):
                shown = spell_decimal(value) if isinstance(value, Fraction) else value
                raise Refused(
                    f"{quoted(str(key))} has {quoted(shown)}, which is not an allowed value"
                )

    def _allows(self, key: Key, value: str | Fraction) -> bool:
        return all(test.accepts(value) for test in self.kinds.allowed.get(key, ()))

    def _is_listed(self, key: Key) -> bool:
        return any(not test.is_negated for test in self.kinds.allowed.get(key, ()))

    def _is_closed(self, key: Key) -> bool:
        return self._is_listed(key) or key in self._taken_as_closed

    def _input(self, key: Key) -> Value:
        family, allowed = self.kinds.of(key), self.kinds.allowed.get(key, [])
        value = self.value(str(key).removesuffix("()"), family, "input")
        value.is_optional = key in self.kinds.compared_with_null
        value.is_optional |= any(None in test.values and not test.is_negated for test in allowed)
        if key in (TODAY, NOW):
            value.guesses.append(say("callers pass this, as a rule reads no clock."))
        if value.sort.enum and not self._is_listed(key):
            value.guesses.append(say("a text that the model does not name is refused."))
        if family.kind not in ("string", "boolean"):
            value.limits = shared_span(allowed)
            if any(len(test.spans()) > 1 for test in allowed):
                value.guesses.append(say("the model allows only some values of this range."))
        if family.zones - {""}:
            value.guesses.append(
                say("callers pass this in the zone {zone}.", zone=min(family.zones))
            )
        self._refine(key, value, family)
        return value

    def _refine(self, key: Key, value: Value, family: Family) -> None:
        match family.kind:
            case "number":
                value.step = self._step(key, value, family)
                value.places = places_of([value.step])
            case "months":
                value.step = Fraction(1)
                value.guesses.append(say("this is a number of months."))
            case "duration":
                value.step = SECOND if any(each % 1 for each in family.numbers) else Fraction(1)
                value.places = places_of([value.step])
                value.guesses += [say("callers pass whole days.")] * (value.step == 1)
            case "date" if family.has_clock and key != TODAY:
                value.clock = self.value(f"{value.name.text} time", Family("time"), "input")
                value.clock.guesses.append(say("callers pass the time of day apart, in minutes."))
            case "date" if "moment" in family.marks:
                value.guesses.append(say("callers pass a day, which stands for its first moment."))

    def _step(self, key: Key, value: Value, family: Family) -> Fraction:
        steps, name = self._options.steps, value.name.text
        if chosen := steps.get(str(key)) or steps.get(name):
            return chosen
        listed = [t for t in self.kinds.allowed.get(key, ()) if not (t.intervals or t.is_negated)]
        if key in self.kinds.whole:
            return Fraction(1)
        if listed:
            return Fraction(1, 10 ** (places_of(family.numbers) or 0))
        if chosen := steps.get(""):
            return chosen
        if between := self._holes.get(key):
            step = between[1] - between[0]
            low, high = (with_places(each, places_of([step]) or 0) for each in between)
            note = say(
                "the model has no answer between {low} and {high}, so `{name}` takes only "
                "multiples of {step}. With a finer `--step`, `check` shows the gap.",
                low=low,
                high=high,
                name=name,
                step=spell_decimal(step),
            )
            self.notes.append(note)
            value.guesses.append(note)
            return step
        step = Fraction(1, 10 ** max(_FEWEST_PLACES, (places_of(family.numbers) or 0) + 1))
        value.guesses.append(
            say(
                "this is a decimal, which callers send as a count of {step}. For a whole number, "
                "import with `--step {name}=1`.",
                step=spell_decimal(step),
                name=name,
            )
        )
        return step


def _summands(expression: Expression) -> Iterator[Key]:
    match expression:
        case Ref(key):
            yield key
        case Call("+" | "-", operands):
            yield from (key for each in operands for key in _summands(each))
