"""Makes the template of the step for each written value, and for each output's rounding."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import assert_never

from msgspec.structs import replace

from rulec.core.dataflow import names_per_element
from rulec.core.expressions import (
    Compare,
    Default,
    Remap,
    Round,
    names_in,
    number_of,
    subexpressions,
)
from rulec.core.rule import AnyOutput, Definition, EachOutput, ListOutput, Rounding
from rulec.core.tables import DefinitionSet
from rulec.front.resolve import Reader
from rulec.origin.formulas import Term
from rulec.origin.spans import Spans
from rulec.origin.unexpanded import (
    NamedFormula,
    NamedReduction,
    Unexpanded,
    WrittenItem,
    names_given,
)
from rulec.origin.written import WrittenRule
from rulec.report.finding import say
from rulec.report.inline import joined, listed
from rulec.working.formulas import Formulas
from rulec.working.lists import element, reduction_parts
from rulec.working.places import Place, Places, located
from rulec.working.tables import citation_line, table_parts
from rulec.working.templates import Line, Part, Slot, StepTemplate, When
from rulec.working.values import Values, code, is_absent, slot


class Plan:
    """`spans` are from a whole check of `data`, whose other files `read` gives."""

    def __init__(
        self, rule: WrittenRule, spans: Spans, path: str, data: bytes, read: Reader
    ) -> None:
        self.rule, self.written = rule, Unexpanded(rule)
        self.values = Values(self.written, spans)
        self.places = Places(rule.origin, spans, path, data, read)
        self.makers = {n: item for item in self.written.items for n in names_given(item)}
        self.lists, self._steps = names_per_element(rule), cache(self._new_steps)

    def step(self, name: str) -> StepTemplate | None:
        """That which gives a value. An input has none."""
        return self._steps(names_given(self.makers[name])[0])[name] if name in self.makers else None

    @cached_property
    def answers(self) -> list[StepTemplate]:
        """One for each output. It has lines only if rounding changes the value."""
        return [self._answer(output) for output in self.rule.outputs]

    def list_of(self, name: str) -> str:
        """The list for whose elements it has a value, if any."""
        read = (n for part in self.values.slot(name).expressions for n in names_in(part))
        return next(filter(None, map(self.lists.get, read)), "")

    def _new_steps(self, first: str) -> dict[str, StepTemplate]:
        """A table's columns share a step, unless only some are worked out for each element."""
        item = self.makers[first]
        names, columns = names_given(item), defaultdict(list)
        steps: dict[str, StepTemplate] = {}
        for at, name in enumerate(names):
            columns[self.list_of(name)].append(at)
        for over, among in columns.items():
            given = [names[at] for at in among]
            shown = {
                self.values.shown_name(n): replace(self.values.slot(n), name="") for n in given
            }
            place, parts = self._parts(item, among)
            cited = citation_line(place.citation, 1) if place else []
            step = StepTemplate(shown, over, [_heading(shown, over, place), *cited, *parts])
            if over and len(parts) == 1 and (source := self._namesake(item)):
                step = StepTemplate({}, over, [], source)
            steps |= dict.fromkeys(given, step)
        return steps

    def _namesake(self, item: WrittenItem) -> str:
        """The value that an `apply` passes on to an input of the same name, if this is that."""
        if not (isinstance(item, Definition) and item.keyword == "binding"):
            return ""
        own = item.name.rpartition(":")[2]
        return next((it for it in self.written.reads(item) if it.rpartition(":")[2] == own), "")

    def _parts(self, item: WrittenItem, columns: Sequence[int]) -> tuple[Place | None, list[Part]]:
        values, places = self.values, self.places
        match item:
            case DefinitionSet():
                return None, list(table_parts(values, places, item, columns))
            case NamedReduction():
                return places.of_value(item.name), list(reduction_parts(values, item))
            case NamedFormula() if not item.type.is_list:  # only an `apply` names a list anew
                return places.of_value(item.name), Formulas(values, item.name).lines(
                    item.formula, 1
                )
            case NamedFormula() | Definition():
                application = self.rule.origin.applied_by[item.name]
                return places.of_application(application), list(self._passed_on(item, application))
            case _:
                assert_never(item)

    def _passed_on(self, item: NamedFormula | Definition, application: str) -> Iterator[Part]:
        """What an `apply` gives its rule, or takes from it."""
        values, sources = self.values, self.written.reads(item)
        given = values.stated(sources[0]) if sources else code(values.slot(item.name))
        if isinstance(item, Definition) and item.keyword == "binding":
            text = say("given to `{rule}`, from {value}", rule=application, value=given)
        else:
            text = say("answered by `{rule}`, from {value}", rule=application, value=given)
        yield Line("applied", 1, text, {"application": application})
        if not sources:
            return
        nodes = [n for part in self.written.expansion(item.name) for n in subexpressions(part)]
        rounding = next((node for node in nodes if isinstance(node, Round)), None)
        theirs, ours = values.slot(sources[0]), values.slot(item.name)
        old, new = (replace(it.type, is_list=False) for it in (theirs, ours))
        for before, after in zip(theirs.expressions, ours.expressions, strict=True):
            source = Term(before, old)
            if rounding:
                declared = Rounding(rounding.mode, number_of(rounding.grid))
                yield values.declared_rounding(source, declared, rounding.grid.type, 1)[1]
            if any(isinstance(node, Remap | Default) for node in nodes):
                read = code(slot(source)), code(slot(Term(after, new)))
                text = say("{old} is read as {new}", old=read[0], new=read[1])
                is_same = Compare("=", is_absent(before), is_absent(after))
                is_same = Compare("=", before, after) if new.enum else is_same
                yield When(is_same, [], [Line("applied", 1, text, {"application": application})])

    def _answer(self, output: AnyOutput) -> StepTemplate:
        over = output.over if isinstance(output, EachOutput) else ""
        if isinstance(output, ListOutput):
            return StepTemplate({}, over, [], output.name)
        if not (output.rounding and output.type.is_numeric):
            return StepTemplate({}, over, [], output.value)
        exact = self.values.term(output.value)
        after, line = self.values.declared_rounding(exact, output.rounding, output.type, 1)
        shown = {output.name: slot(after)}
        is_same = Compare("=", after.expression, self.values.in_unit(exact, output.type).expression)
        changed = When(
            is_same, [], [_heading(shown, over, self.places.of_output(output.name)), line]
        )
        parts = [When(is_absent(exact.expression), [], [changed])]
        return StepTemplate(shown, over, parts, output.value)


def _heading(shown: dict[str, Slot], over: str, place: Place | None) -> Line:
    stated = [code(name, " = ", value) for name, value in shown.items()]
    text = joined(stated, "; ") if any(it.type.is_list for it in shown.values()) else listed(stated)
    if over:
        text = joined([element(over), text], ": ")
    if place is None:
        return Line("value", 0, text)
    text = joined([text, " (", located(place.file, str(place.line)), ")"])
    return Line("value", 0, text, {"file": place.file or None, "line": place.line})
