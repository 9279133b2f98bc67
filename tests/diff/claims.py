"""Holds every claim in the JSON of a diff to what trying each call shows."""

import re
from datetime import date
from fractions import Fraction
from typing import NamedTuple

from tests.brute_force.kinds import EPOCH
from tests.brute_force.meaning import COMPARISONS, Refused

SIDES = ("old", "new")


class Ran(NamedTuple):
    outputs: dict | str  # or the kind of refusal
    trace: list
    values: dict
    repeats: bool = False  # some item ran for several elements, and `values` has the last


def run(rule, inputs, elements):
    scopes = []
    try:
        outputs, trace = rule.run(inputs, elements, lambda item, scope: scopes.append(scope))
    except Refused as refusal:
        return Ran(refusal.args[0], [], {})
    values = {name: value for scope in scopes for name, value in scope.items()}
    return Ran(outputs, trace, values, len(elements) > 1)


def assert_claims(report, old, new):
    """Returns labels for what was held to the truth, so that a test can see what its sample has."""
    rules, seen = {"old": old, "new": new}, set()
    calls = {repr(call): call for rule in rules.values() for call in rule.calls()}
    runs = [{side: run(rule, *call) for side, rule in rules.items()} for call in calls.values()]
    for side, other in (SIDES, SIDES[::-1]):
        if any(r[side].outputs != "input" == r[other].outputs for r in runs):
            listed = any(change["accepted_by"] == side for change in report["domain"])
            elementwise = any(change["of_element"] for change in report["changes"])
            assert listed or elementwise or not report["total"], f"{side} alone accepts a call"
            assert not report["same"]
    for change in report["domain"]:
        if change["in"]:
            call = rules[change["accepted_by"]].from_wire(change["in"])
            accepting = [s for s in SIDES if run(rules[s], *call).outputs != "input"]
            assert accepting == [change["accepted_by"]], change
            seen.add("domain")
    common = [r for r in runs if "input" not in (r["old"].outputs, r["new"].outputs)]
    for pair in filter(_differs, common):
        assert not report["same"], "a false proof"
        assert _is_accounted_for(report, pair, new), f"a change is not listed: {pair}"
    for change in report["changes"]:
        _assert_examples(change, rules)
        seen |= {"summary"} if change["summary"] else set()
        seen.add("everywhere" if change["everywhere"] else "somewhere")
        if not change["of_element"] and not any("else too" in text for text in change["unless"]):
            for pair in (pair for pair in common if _is_in(change, pair)):
                assert _differs(pair) or not change["everywhere"], (change, pair)
                assert _shifts_hold(change, pair, new), (change, pair)
            _assert_exact(change, [pair for pair in common if _is_in(change, pair)], new)
    answered = [pair for pair in common if all(isinstance(r.outputs, dict) for r in pair.values())]
    for edit in report["edits"]:
        seen |= _assert_edit(edit, report["edits"], rules, answered)
    for pair in filter(_differs, answered):
        assert any(_reaches(pair, it, rules) is not False for it in report["edits"]), pair
    return seen | {label for label in ("same", "unknown") if report[label]}


def _assert_exact(change, pairs, rule):
    """Some call reaches each end of a `delta`. Lists here are too short to be sure of that."""
    for shift in change["outputs"] if not rule.walk else ():
        answers = ([pair[side].outputs for side in SIDES] for pair in pairs)
        values = (
            [it[shift["name"]] for it in both] for both in answers if str not in map(type, both)
        )
        if "delta" in shift:
            rises = {new - old for old, new in values if None not in (old, new)}
            assert set(shift["delta"].values()) <= rises, change


def _defined_by(edit, rule):
    """The names that the edited table or formula defines in this version."""
    for item in rule.all_items():
        tables = [table.name for table in getattr(item, "tables", ())]
        if edit["name"] in (tables if edit["kind"] != "formula" else [n.text for n in item.names]):
            return {name.text for name in item.names}
    return {edit["name"]} if edit["kind"] == "formula" else set()  # a count, a sum or a fold


def _reaches(pair, edit, rules):
    """None if `values` does not tell."""
    if edit["kind"] == "rounding":
        return True
    if pair["old"].repeats:
        return None
    rows = [(side, edit[side]["row"]) for side in SIDES if edit[side] and edit[side]["row"]]
    if rows and not any((edit["name"], row) in pair[side].trace for side, row in rows):
        return False
    names = set.union(*(_defined_by(edit, rule) for rule in rules.values()))
    old, new = (pair[side].values | _folded(pair[side], rules[side]) for side in SIDES)
    return edit["kind"] != "order" and any(old.get(n, ...) != new.get(n, ...) for n in names)


def _folded(ran, rule):
    return {name: value for name, value in ran.outputs.items() if name not in ran.values}


def _assert_edit(edit, edits, rules, answered):
    def is_apart(pair):
        names = _defined_by(edit, rules["new"]) | _defined_by(edit, rules["old"])
        others = (it for it in edits if it["kind"] == "row")
        others = (it for it in others if not names & _defined_by(it, rules["new"]))
        return not (edit["apart"] and any(_reaches(pair, other, rules) for other in others))

    shifts = {shift["name"]: shift for shift in edit["outputs"]}
    reaching = [pair for pair in answered if _reaches(pair, edit, rules) and is_apart(pair)]
    for output in rules["new"].outputs:
        name, kind = output.name.text, output.name.kind
        for pair in reaching:
            old, new = (pair[side].outputs[name] for side in SIDES)
            if old != new and name in shifts:
                assert _shift_holds(shifts[name], kind, old, new), (edit, pair)
            elif old != new:  # then another edit is the cause
                assert any(_reaches(pair, it, rules) for it in edits if it is not edit), (
                    edit,
                    pair,
                )
    if example := edit["example"]:
        _assert_examples({"examples": [example]}, rules)
        pair = {side: run(rule, *rule.from_wire(example["in"])) for side, rule in rules.items()}
        if example["old"] and example["new"]:
            assert _reaches(pair, edit, rules) is not False, edit
    assert (edit["effect"] == "changes") == bool(example)
    proved = {shift["direction"] for shift in shifts.values()} & {"up", "down"}
    return {f"edit {it}" for it in (edit["effect"], *proved, *["apart"] * edit["apart"])}


def _differs(pair):
    return pair["old"].outputs != pair["new"].outputs


def _is_accounted_for(report, pair, rule):
    if "contradiction" in (pair["old"].outputs, pair["new"].outputs):
        return report["changes"] or report["unknown"]
    return any(_is_in(place, pair) for place in report["unknown"]) or any(
        _is_in(change, pair) and (change["of_element"] or _shifts_hold(change, pair, rule))
        for change in report["changes"]
    )


def _is_in(place, pair):
    fired = all((r["table"], r["row"]) in pair[s].trace for s in SIDES for r in place["rows"][s])
    if place["of_element"]:
        return fired or any(ran.trace == [] for ran in pair.values()) or _stopped(pair)
    return fired and all(_passes(test, pair) for test in place["where"])


def _stopped(pair):
    """A walk that ends early in one version fires no row there for the later elements."""
    return len(pair["old"].trace) != len(pair["new"].trace)


def _passes(test, pair):
    values = pair[test["side"]].values if test["side"] else pair["old"].values | pair["new"].values
    return test["name"] not in values or accepts(test["cell"], values[test["name"]])


def accepts(cell, value):
    if " or " in cell:
        return any(accepts(part, value) for part in cell.split(" or "))
    if cell.startswith("not: "):
        return not accepts(cell.removeprefix("not: "), value)
    if cell.startswith(("starts_with", "longest prefix")):
        return value is not None and value.startswith(tuple(re.findall('"(.*?)"', cell)))
    if bounds := re.findall(r"([<>]=?)(\S+)", cell):
        return value is not None and all(COMPARISONS[op](value, _literal(n)) for op, n in bounds)
    return value in map(_literal, cell.split(", "))


def _literal(text):
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return (date.fromisoformat(text) - EPOCH).days
    if text[0] in "-0123456789":
        return Fraction(text.rstrip("%")) / (100 if text.endswith("%") else 1)
    return {"true": True, "false": False, "none": None}.get(text, text)


def _shifts_hold(change, pair, rule):
    if "contradiction" in (pair["old"].outputs, pair["new"].outputs):
        return True
    shifts = {shift["name"]: shift for shift in change["outputs"]}
    for output in rule.outputs:
        name, kind = output.name.text, output.name.kind
        old, new = (pair[side].outputs[name] for side in SIDES)
        if old != new and not (name in shifts and _shift_holds(shifts[name], kind, old, new)):
            return False
    return True


def _shift_holds(shift, kind, old, new):
    if "old" in shift and (shift["old"], shift["new"]) != (kind.to_wire(old), kind.to_wire(new)):
        return False
    if (
        "moves" in shift
        and {"old": kind.to_wire(old), "new": kind.to_wire(new)} not in shift["moves"]
    ):
        return False
    for limits in filter(None, map(shift.get, ("delta", "within"))):
        if not limits["min"] <= new - old <= limits["max"]:
            return False
    return shift["direction"] not in ("up", "down") or (new > old) == (shift["direction"] == "up")


def _assert_examples(change, rules):
    assert change["examples"]
    for example in change["examples"]:
        pair = {side: run(rule, *rule.from_wire(example["in"])) for side, rule in rules.items()}
        for side, rule in rules.items():
            outputs = pair[side].outputs
            assert outputs != "input", example
            if outputs == "contradiction":
                assert example[side] is None
            elif example[side] is not None:  # brute force knows nothing of W114
                kinds = {output.name.text: output.name.kind for output in rule.outputs}
                assert example[side] == {n: kinds[n].to_wire(v) for n, v in outputs.items()}
        assert example["old"] != example["new"]
