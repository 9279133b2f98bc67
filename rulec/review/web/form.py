"""What the page's form runs on: the generated JavaScript, and a description of its boundary.

Integers travel as strings, because JSON.parse would round them. Prose stays Prose until the page
is written.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from rulec.check.examples import example_call
from rulec.diagnostics.finding import Prose, say
from rulec.evaluate import Call
from rulec.evaluate.wire import call_object
from rulec.lower import lower
from rulec.model import refusals
from rulec.model.expressions import Number
from rulec.model.rule import Input, Output, Rule
from rulec.model.spelling import spell_decimal
from rulec.model.tables import Bounds, Members
from rulec.model.verdicts import Verdicts
from rulec.review import phrases
from rulec.review.dossier import Dossier
from rulec.review.sections.boundary import accepted
from rulec.review.web.writer import ROWS_PER_FOLD
from rulec.targets.typescript.spelling import JavaScriptSpelling
from rulec.targets.typescript.target import spelled_files

_Json = dict[str, Any]


class Trial(NamedTuple):
    modules: list[str]
    data: _Json
    tables: list[str]  # a row's id in the page has its table's place here


def trial(dossier: Dossier) -> Trial:
    rule, machine = dossier.rule, dossier.rule.machine
    tables = [table.name for group in rule.sets() for table in group.tables]
    module, keys = _module(rule, dossier.checked.verdicts, "current")
    rows = _row_cases(dossier, tables)
    data = {
        "inputs": [_input(rule, given) | _landmarks(rule, given) for given in rule.inputs],
        "list": rule.elements
        and {"name": rule.elements.name, "fields": [_input(rule, f) for f in rule.fields]},
        "outputs": [_port(rule, output) for output in rule.outputs],
        "keys": {"current": keys},
        "tables": tables,
        "start": _as_text(_first_case(dossier)),
        "rows": _as_text(rows),
        "carry": machine and {"in": machine.carry_in, "out": machine.carry_out},
        "refusals": list(_refusals(dossier)),
        "words": _words(),
    }
    return Trial([module], data, tables)


def _module(rule: Rule, verdicts: Verdicts, role: str) -> tuple[str, _Json]:
    """The target's own module, made known to the page, and its names for records' fields."""
    program = lower(rule, verdicts)
    spell = JavaScriptSpelling(program)
    code = spelled_files(spell)[0].content.decode()
    keys = {
        "fields": [spell.names.field[port] for port in program.fields],
        "outputs": [spell.names.field[port] for port in program.outputs],
    }
    return f"{code}\nglobalThis.{role}Rule = {spell.names.traced};\n", keys


def _port(rule: Rule, port: Input | Output) -> _Json:
    """A number is shown as its wire integer × `digits` ÷ 10^`places`."""
    type_ = port.type
    kind = "number" if type_.is_numeric else type_.kind
    described: _Json = {"name": port.name, "kind": kind, "optional": type_.optional}
    if kind == "enum":
        described["values"] = rule.enum_of(type_).names
    if kind == "number":
        unit, factor = phrases.shown_unit(type_)
        whole, _, decimals = spell_decimal(type_.wire_step * factor).partition(".")
        suffix = phrases.figure(Fraction(0), type_).lstrip("0.")
        described |= {"digits": whole + decimals, "places": len(decimals)}
        described |= {"unit": unit, "suffix": suffix}
    return described


def _input(rule: Rule, given: Input) -> _Json:
    described = _port(rule, given)
    if limits := given.range:
        step = given.type.wire_step
        described |= {"low": str(limits.low // step), "high": str(limits.high // step)}
        described["accepted"] = accepted(rule, given)
    return described


def _landmarks(rule: Rule, given: Input) -> _Json:
    """The span of the thresholds and examples on an input, which is where a plot first looks."""
    if given.range is None:
        return {}
    cells = {
        row.cells[at]
        for group in rule.sets()
        for table in group.tables
        for at, name in enumerate(table.inputs)
        if name == given.name
        for row in table.rows
    }
    thresholds = {b.value for cell in cells if isinstance(cell, Bounds) for b in cell.bounds}
    members = [m for cell in cells if isinstance(cell, Members) for m in cell.members]
    thresholds.update(member.value for member in members if isinstance(member, Number))
    shown = (example.inputs.get(given.name) for example in rule.examples)
    points = [*thresholds, *(each.value for each in shown if isinstance(each, Number))]
    ends = [min(points), max(points)] if points else [given.range.low, given.range.high]
    return {"thresholds": len(thresholds), "span": [str(e // given.type.wire_step) for e in ends]}


def _row_cases(dossier: Dossier, tables: list[str]) -> _Json:
    """The prover's own case for each row of a short table, by the row's id in the page."""
    places = {name: at for at, name in enumerate(tables)}
    return {
        f"row-{places[table.name]}-{row.number}": reach.call
        for group in dossier.rule.sets()
        for (table, row), reach in zip(
            group.tried(), dossier.evidence.sets[group.name].reach, strict=True
        )
        if reach.call and len(table.rows) <= ROWS_PER_FOLD
    }


def _first_case(dossier: Dossier) -> _Json:
    """An example if there is one. The form fills in what this leaves out."""
    rule, machine = dossier.rule, dossier.rule.machine
    found = (reach.call for proof in dossier.evidence.sets.values() for reach in proof.reach)
    case = dict(next(filter(None, found), {}))
    if machine:
        case |= call_object(rule, Call({machine.carry_in: machine.initial}))
    written = [*rule.examples, *(call for each in rule.scenarios for call in each.calls)]
    if example := next((each for each in written if each.elements), next(iter(written), None)):
        case |= call_object(rule, example_call(example))
    return case


def _as_text(wire: Any) -> Any:
    if isinstance(wire, dict):
        return {key: _as_text(it) for key, it in wire.items()}
    if isinstance(wire, list):
        return list(map(_as_text, wire))
    return str(wire) if type(wire) is int else wire


def _refusals(dossier: Dossier) -> Iterator[tuple[str, Prose]]:
    """The generated code's fixed texts, each with the page's words for it."""
    rule = dossier.rule
    for each in rule.constraints:
        test = f"{each.left} {phrases.SIGNS[each.op]} {each.right}"
        yield refusals.broken_constraint(each), say("It must hold that {test}.", test=test)
    for pair in dossier.checked.verdicts.undecided_pairs:
        one, other = map(phrases.row_name, pair)
        yield (
            refusals.rows_conflict(*pair),
            say("{one} and {other} disagree.", one=one, other=other),
        )
    if (elements := rule.elements) is None:
        return
    yield refusals.list_too_long(elements), say("The list has too many items.")
    for tally in elements.tallies:
        limits = phrases.between(tally.range, tally.type)
        text = say("`{name}` must come to a figure {limits}.", name=tally.name, limits=limits)
        yield refusals.tally_out_of_range(tally), text
    if elements.fold:
        yield refusals.taken_twice(elements.fold), say("Two items were taken, and only one may be.")


def _words() -> dict[str, Prose]:
    """The script fills in what stands between ‹ and ›."""
    return {
        "yes": say("yes"),
        "no": say("no"),
        "notGiven": say("not given"),
        "noValue": say("no value"),
        "badNumber": say("Type a figure such as 1234.5, with a point for decimals."),
        "offStep": say("This is finer than the rule's steps."),
        "outside": say("This is outside what the rule accepts."),
        "missing": say("Fill this in."),
        "mend": say("No answer: mend the marked input."),
        "refused": say("The rule refuses this case."),
        "applied": say("Rows that applied"),
        "row": say("row {number} of `{table}`", number="‹row›", table="‹table›"),
        "tryRow": say("Try a case that this row decides"),
        "item": say("Item {number}", number="‹number›"),
        "add": say("Add an item"),
        "remove": say("Remove"),
        "step": say("Go on from the new state"),
        "engine": say("Worked out in this page, by the JavaScript that rulec generates."),
        "plot": say("How the answer moves"),
        "plotted": say("Show"),
        "across": say("Across"),
        "wholeRange": say("All that is accepted"),
        "sampled": say(
            "The other inputs are as in the form, and the dot is its case. "
            "The line joins sample points, so it can miss a narrow step. Refused cases are blank."
        ),
    }
