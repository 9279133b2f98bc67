"""`rulec import dmn`: a model's decisions → a draft rule that gives the same answers."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from rulec.documents.cells import quoted
from rulec.documents.errors import Refused
from rulec.exchange.dmn.declaring import Declarations, Options
from rulec.exchange.dmn.expressions import Key
from rulec.exchange.dmn.model import Formula, LeftOut, about, within
from rulec.exchange.dmn.outline import Item, Outline
from rulec.exchange.dmn.ranges import limit_inputs
from rulec.exchange.dmn.reading import Model
from rulec.exchange.dmn.tables import TableDrafter
from rulec.exchange.dmn.translating import Translator, ungrouped
from rulec.exchange.dmn.values import Value
from rulec.exchange.draft import formatted, reason_of
from rulec.exchange.names import rule_name
from rulec.report.finding import Prose, say

_FOUND_BY_PROOF = ("E101", "E102", "E105", "E108", "E109", "E128", "E132")


class Imported(NamedTuple):
    outline: Outline
    values: Mapping[Key, Value]
    notes: list[Prose]  # what the user must hear at once

    def text(self, lang: str = "en") -> bytes:
        return formatted(self.outline.text(lang))


def import_dmn(data: bytes, name: str, options: Options) -> Imported:
    """A decision that cannot be imported is left out, with those that read it."""
    model = Model(data, options.decision)
    guarded: set[str] = set()
    while model.decisions and model.wanted not in model.left_out:
        try:
            drafter = _Drafter(model, name, options, guarded)
            if not (divisors := drafter.divisors_of_zero() - guarded):
                return drafter.imported
            guarded |= divisors
        except LeftOut as refusal:
            model.leave_out(refusal)
    raise Refused(*(f"decision {quoted(name)}: {why}" for name, why in model.left_out.items()))


class _Drafter:
    def __init__(self, model: Model, name: str, options: Options, guarded: Collection[str]) -> None:
        decisions = list(model.decisions.values())
        declared = Declarations(decisions, options)
        _refuse_unknown_steps(options, declared)
        given = declared.inputs.values()
        whole = Outline(rule_name(name), [v for each in given for v in (each, each.clock) if v])
        translator = Translator(declared, whole, guarded)
        self._owners: dict[Item | Value | None, str] = {}
        read = {key for each in decisions for key in each.reads() if key.decision != each.name}
        outputs: list[Value] = []
        for decision in decisions:
            first = len(whole.items)
            with within(decision.name):
                for step in decision.steps:
                    if isinstance(step, Formula):
                        _add_formula(step, translator)
                    else:
                        TableDrafter(step, translator).add()
                results = [translator.values[key] for key in decision.results if key not in read]
                outputs += (v for each in results for v in (each, each.clock) if v)
            for item in whole.items[first:]:
                self._owners |= dict.fromkeys([item, *item.outputs], decision.name)
        outline = whole.needed_for(outputs)
        limit_inputs(outline)
        left_out = [
            say("the decision {name} is left out: {reason}", name=quoted(name), reason=reason)
            for name, reason in model.left_out.items()
        ]
        outline.remarks = [
            say("Drafted from a DMN model. Confirm each guess, then delete it."),
            *left_out,
        ]
        self.imported = Imported(outline, translator.values, [*left_out, *declared.notes])

    def divisors_of_zero(self) -> set[str]:
        """Their texts. A decision whose draft is malformed is left out."""
        outline = self.imported.outline
        lines = list(outline.lines())
        errors = outline.errors()
        for error in errors:
            if error.code not in _FOUND_BY_PROOF:
                reason = f"it does not make a rule: {reason_of(error)}"
                if owner := self._owners.get(lines[error.spans[0].line - 1][1]):
                    raise LeftOut(owner, reason)
                raise Refused(reason)
        labels = (error.spans[0].label for error in errors if error.code == "E132")
        return {ungrouped(str(label.values["divisor"])) for label in labels if label}


def _add_formula(step: Formula, translator: Translator) -> None:
    with about(quoted(str(step.key))):
        value = translator.declared.value(step.key.path[-1], translator.kinds.of(step.key))
        translator.values[step.key] = translator.define(value, translator.term(step.expression))


def _refuse_unknown_steps(options: Options, declared: Declarations) -> None:
    numbers = {str(k): v.name.text for k, v in declared.inputs.items() if v.sort.kind == "number"}
    if unknown := options.steps.keys() - {"", *numbers, *numbers.values()}:
        known = ", ".join(map(quoted, numbers.values())) or "none"
        raise Refused(
            f"`--step` names {quoted(min(unknown))}; the inputs that are numbers: {known}"
        )
