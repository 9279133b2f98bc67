"""Prepares what the page's form runs on: the generated JavaScript, and its inputs and outputs.

Integers travel as strings, because JSON.parse would round them. Prose stays Prose until the page
is written.
"""

from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

from msgspec.structs import replace

from rulec.certificate.excerpt import meaning_of
from rulec.check.examples import example_call
from rulec.core.rule import AnyOutput, Elements, Input, Rule
from rulec.core.spelling import spell_decimal
from rulec.core.tables import Verdicts
from rulec.evaluate import Call
from rulec.evaluate.spelling import shown_unit
from rulec.evaluate.wire import call_object
from rulec.lower import lower
from rulec.lower.ports import Port
from rulec.origin.written import WrittenRule
from rulec.report.finding import Prose, say
from rulec.report.writers.html import ROWS_PER_PART
from rulec.review import phrases
from rulec.review.claims import for_each_item
from rulec.review.context import Context
from rulec.review.sections.common import integers_as_text
from rulec.review.sections.interface import accepted
from rulec.review.web.working import plan_data
from rulec.targets.typescript.spelling import JavaScriptSpelling
from rulec.working.refusals import conditions, other_refusals

_Json = dict[str, Any]
_Port: TypeAlias = Input | AnyOutput


def form(context: Context) -> tuple[list[str], _Json]:
    """The generated module of each version, and the data that form.js reads."""
    rule, machine = context.rule, context.rule.machine
    versions = {"current": _module(rule, context.checked.verdicts, "current", rule)}
    if (diff := context.since) and _can_be_called(diff.old.rule, rule):
        versions["previous"] = _module(diff.old.rule, diff.old.verdicts, "previous", rule)
    data = {
        "inputs": [_input(context, given) for given in rule.inputs],
        "lists": [
            {"name": each.name, "fields": [_input(context, given) for given in each.fields]}
            for each in rule.lists
        ],
        "outputs": [_port(context, output) for output in rule.outputs],
        "versions": {role: calling for role, (_, calling) in versions.items()},
        "tables": list(context.table_numbers),
        "start": integers_as_text(_first_case(context)),
        "rows": integers_as_text(_row_cases(context)),
        "carry": machine and {"in": machine.carry_in, "out": machine.carry_out},
        "refusals": list(_refusals(context)),
        "working": plan_data(context.plan),
        "words": _words(),
    }
    return [module for module, _ in versions.values()], data


def _module(
    rule: WrittenRule, verdicts: Verdicts, role: str, shown: WrittenRule
) -> tuple[str, _Json]:
    """The target's own module, made known to the page, and how to call it from `shown`'s form."""
    program = lower(rule, verdicts)
    spell = JavaScriptSpelling(program)
    module = spell.page("module").decode()

    def keys(ours: Sequence[_Port], ports: Sequence[Port]) -> dict[Hashable, str]:
        return {_wire(it): spell.names.field[port] for it, port in zip(ours, ports, strict=True)}

    fields, outputs = keys(rule.fields, program.fields), keys(rule.outputs, program.outputs)
    positions = {given.name: at for at, given in enumerate(shown.inputs)}
    calling = {
        "inputs": [positions[given.name] for given in rule.inputs],
        "lists": [
            {"at": shown.lists.index(ours), "fields": [fields.get(_wire(it)) for it in ours.fields]}
            for each in rule.lists
            if (ours := _holding(each, shown))
        ],
        "outputs": [outputs.get(_wire(output)) for output in shown.outputs],
        "bare": len(rule.outputs) == 1,
        "rule": meaning_of(rule),
    }
    return f"{module}\nglobalThis.{role}Rule = {spell.names.traced};\n", calling


def _wire(port: _Port) -> Hashable:
    """Where two versions agree in this, a value means the same to both."""
    return port.name, replace(port.type, enum="", optional=False)


def _can_be_called(old: Rule, new: Rule) -> bool:
    has_inputs = set(map(_wire, old.inputs)) <= set(map(_wire, new.inputs))
    return has_inputs and all(_holding(each, new) for each in old.lists)


def _holding(elements: Elements, rule: Rule) -> Elements | None:
    """The rule's list that has all of these fields."""
    wanted = set(map(_wire, elements.fields))
    return next((each for each in rule.lists if wanted <= set(map(_wire, each.fields))), None)


def _port(context: Context, port: _Port) -> _Json:
    """A number is shown as its wire integer × `digits` ÷ 10^`decimals`."""
    type_ = port.type
    kind = "number" if type_.is_numeric else type_.kind
    described: _Json = {"name": port.name, "kind": kind, "optional": type_.optional}
    if type_.is_list:
        described["isList"] = True
    if kind == "digits":
        described["width"] = type_.width
    if kind == "enum":
        described["values"] = context.rule.enum_of(type_).names
        labels = context.lexicon.labels.items()
        described["labels"] = [
            [name, it] for (enum, name), it in labels if it and enum == type_.enum
        ]
    if kind == "number":
        unit, factor = shown_unit(type_)
        whole, _, decimals = spell_decimal(type_.wire_step * factor).partition(".")
        suffix = phrases.figure(Fraction(0), type_).lstrip("0.")
        described |= {"digits": whole + decimals, "decimals": len(decimals)}
        described |= {"unit": unit, "suffix": suffix}
    return described


def _input(context: Context, given: Input) -> _Json:
    described = _port(context, given)
    if given.type.enum:
        described["allowed"] = context.written.accepted_values(given.name, given.type)
    if limits := given.range:
        step = given.type.wire_step
        described |= {"low": str(limits.low // step), "high": str(limits.high // step)}
        described["accepted"] = accepted(context, given)
    return described


def _row_cases(context: Context) -> _Json:
    """The prover's own case for each row of a short table, by the row's anchor."""
    tables = context.rule.origin.tables
    return {
        context.row_anchor(row): reach.call
        for row, reach in context.reach()
        if reach.call and len(tables[row.table].rows) <= ROWS_PER_PART
    }


def _first_case(context: Context) -> _Json:
    """One that changed, or else an example. The form fills in what this leaves out."""
    rule, machine = context.rule, context.rule.machine
    if context.since and context.since.changes:
        return call_object(rule, context.since.changes[0].examples[0].calls["new"])
    found = (reach.call for _, reach in context.reach())
    case = dict(next(filter(None, found), {}))
    if machine:
        case |= call_object(rule, Call({machine.carry_in: machine.initial}))
    written = [*rule.examples, *(call for each in rule.scenarios for call in each.calls)]
    if example := next(
        (each for each in written if any(each.lists.values())), next(iter(written), None)
    ):
        case |= call_object(rule, example_call(example))
    return case


def _refusals(context: Context) -> Iterator[tuple[str, Prose]]:
    """The generated code's fixed texts, each with the page's words for it."""
    for refusal, formula, _ in conditions(context.rule):
        test = for_each_item(formula, context.written, context.lexicon)
        yield refusal, say("It must hold that {test}.", test=test)
    yield from other_refusals(context.rule, context.checked.verdicts, phrases.figure)


def _words() -> dict[str, Prose]:
    """The script fills in what stands between ‹ and ›."""
    return {
        "yes": say("yes"),
        "no": say("no"),
        "notGiven": say("not given"),
        "noValue": say("no value"),
        "noItems": say("no items"),
        "badDigits": say("Type exactly {count} digits.", count="‹width›"),
        "badNumber": say("Type a figure such as 1234.5, with a point for decimals."),
        "offStep": say("This is finer than the rule's steps."),
        "outside": say("This is outside what the rule accepts."),
        "missing": say("Fill this in."),
        "badInput": say("No answer: mend the marked input."),
        "refused": say("The rule refuses this case."),
        "working": say("Working"),
        "applied": say("Rows that applied"),
        "row": say("row {number} of `{table}`", number="‹row›", table="‹table›"),
        "tryRow": say("Try a case that this row decides"),
        "try": say("Try"),
        "before": say("before: {answer}", answer="‹answer›"),
        "unchanged": say("as before"),
        "refusedBefore": say("The earlier version refused this case."),
        "dashed": say("The dashed line is the earlier version."),
        "item": say("Item {number}", number="‹number›"),
        "add": say("Add an item"),
        "addTo": say("Add an item to {name}", name="‹name›"),
        "remove": say("Remove"),
        "nextCall": say("Go on from the new state"),
        "engine": say("Worked out in this page, by the JavaScript that rulec generates."),
        "plot": say("How the answer moves"),
        "plotted": say("Show"),
        "across": say("Across"),
        "wholeRange": say("All that is accepted"),
        "others": say(
            "The other inputs are as in the form, and the dot is its case. Refused cases are blank."
        ),
        "tooMany": say("The answer has too many steps to draw them all."),
    }
