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


def run(rule, inputs, elements):
    scopes = []
    try:
        outputs, trace = rule.run(inputs, elements, lambda item, scope: scopes.append(scope))
    except Refused as refusal:
        return Ran(refusal.args[0], [], {})
    return Ran(outputs, trace, {name: value for scope in scopes for name, value in scope.items()})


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
        seen.add("everywhere" if change["everywhere"] else "somewhere")
        if not change["of_element"] and not any("else too" in text for text in change["unless"]):
            for pair in (pair for pair in common if _is_in(change, pair)):
                assert _differs(pair) or not change["everywhere"], (change, pair)
                assert _shifts_hold(change, pair, new), (change, pair)
    return seen | {label for label in ("same", "unknown") if report[label]}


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
    if "delta" in shift and not shift["delta"]["min"] <= new - old <= shift["delta"]["max"]:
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
