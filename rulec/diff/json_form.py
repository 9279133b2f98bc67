"""Writes a Diff as one JSON object. Values are in the wire format."""

from typing import Any

from rulec.diff.product import SIDES
from rulec.diff.report import Change, Diff, DomainChange, Effect, Example, Scope, Shift
from rulec.evaluate.wire import call_object, outputs_object, wire_value
from rulec.report.wording import word


def diff_object(diff: Diff, lang: str = "en") -> dict[str, Any]:
    machine = diff.machine and {
        "declared": [word(line, lang) for line in diff.machine.declared],
        "run": [_example(diff, call) for call in diff.machine.run],
    }
    return {
        "old": diff.old.label,
        "new": diff.new.label,
        "same": diff.same,
        "total": diff.total,
        "over_budget": diff.over_budget,
        "edits": [_effect(diff, effect) for effect in diff.effects],
        "domain": [_domain(diff, change, lang) for change in diff.domain],
        "changes": [_change(diff, change, lang) for change in diff.changes],
        "unknown": [_place(it.scope, lang) | {"why": word(it.why, lang)} for it in diff.unknown],
        "machine": machine,
    }


def _effect(diff: Diff, effect: Effect) -> dict[str, Any]:
    edit, example = effect.edit, effect.example
    return {
        "kind": edit.kind,
        "name": edit.name,
        "old": {"row": edit.old_row, "text": edit.old} if edit.old else None,
        "new": {"row": edit.new_row, "text": edit.new} if edit.new else None,
        "effect": "changes" if example else "none" if effect.is_idle else "undecided",
        "outputs": [_shift(shift) for shift in effect.shifts],
        "apart": effect.is_apart,
        "example": example and _example(diff, example) | {"other_edits": effect.is_shared},
    }


def _domain(diff: Diff, change: DomainChange, lang: str) -> dict[str, Any]:
    side, call = change.accepted_by, change.call
    return {
        "kind": change.kind,
        "name": change.name,
        "what": word(change.what, lang),
        "accepted_by": side,
        "in": call_object(diff.version(side).rule, call) if side and call else None,
    }


def _change(diff: Diff, change: Change, lang: str) -> dict[str, Any]:
    return _place(change.scope, lang) | {
        "everywhere": change.everywhere,
        "summary": change.is_summary,
        "outputs": [_shift(shift) for shift in change.shifts],
        "examples": [_example(diff, example) for example in change.examples],
    }


def _place(scope: Scope, lang: str) -> dict[str, Any]:
    return {
        "where": [{"name": it.name, "cell": it.text, "side": it.side} for it in scope.tests],
        "of_element": scope.of_element,
        "unless": [word(exception, lang) for exception in scope.unless],
        "rows": {s: [{"table": r.table, "row": r.row} for r in scope.rows[s]] for s in SIDES},
    }


def _shift(shift: Shift) -> dict[str, Any]:
    found: dict[str, Any] = {"name": shift.name, "direction": shift.direction, "shown": shift.shown}
    found["seen"] = sorted(shift.seen)
    moves = [[wire_value(value, shift.type) for value in move] for move in shift.moves]
    if shift.values:
        found["old"], found["new"] = moves[0]
    elif moves:
        found["moves"] = [{"old": old, "new": new} for old, new in moves]
    if shift.limits:
        low, high = (wire_value(end, shift.type) for end in shift.limits)
        found["within"] = {"min": low, "max": high}
    if shift.is_exact:
        found["delta"] = found["within"]
    return found


def _example(diff: Diff, example: Example) -> dict[str, Any]:
    sent: dict[str, Any] = {}
    answers: dict[str, Any] = {}
    for side in SIDES:
        rule, outcome = diff.version(side).rule, example.outcomes[side]
        sent[side] = call_object(rule, example.calls[side])
        answers[side] = None if outcome.failures else outputs_object(rule, outcome.outputs)
    before = {} if sent["old"] == sent["new"] else {"old_in": sent["old"]}
    return {"in": sent["new"], **before, **answers}
