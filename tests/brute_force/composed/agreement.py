"""Assertions that rulec says about a composed rule what brute force finds."""

import json

from rulec.check import check
from rulec.evaluate.runner import answer_lines
from tests.brute_force.agreement import with_code
from tests.brute_force.composed.meaning import Application, NamedFold, Output, State, Trend
from tests.brute_force.composed.truth import Truth, is_fault, outcome

FAULTS = {"E101", "E105", "E108", "E112", "E117", "E132", "E139", "E211"}
UNDECIDED = {"W114", "W210", "E109"}


def checked_by_rulec(rule):
    files = rule.files()

    def read(path):
        if path not in files:
            raise FileNotFoundError(path)
        return files[path]

    return check(rule.text().encode(), read)


def assert_composition_agrees(rule, checked):
    """Returns labels for what was compared, so that a test can see what its sample holds."""
    errors = [finding for finding in checked.findings if finding.is_error]
    codes = {finding.code for finding in errors}
    if "E044" in codes:
        return _assert_an_applied_rule_fails(rule)
    assert codes <= {*FAULTS, "E102", "E109", "E140", "E150", "E210"}, errors
    truth = Truth(rule)
    labels = {f"{each.code} undecided" for each in with_code(checked.findings, *UNDECIDED)}
    labels |= {_replayed(truth, finding) for finding in with_code(errors, *FAULTS)}
    if "E150" in codes:
        # A guard for each element lets an empty list through.
        filled = {name for state in truth.answered for name, each in state.lists.items() if each}
        assert not truth.answered or filled != set(rule.lists), "a call passes the guard"
        return labels | {"E150"}
    if truth.faults:
        reported = {finding.code.replace("W114", "E105") for finding in checked.findings}
        assert truth.faults & reported or "E109" in codes, f"{truth.faults} was missed: {errors}"
        return labels
    dead = {(each.table, each.row) for each in with_code(checked.findings, "E102", "W201")}
    fired = {row for state in truth.answered for row in state.trace}
    assert not dead & fired, "a live row was called dead"
    if codes & {*FAULTS, "E109"}:
        return labels
    if not rule.lists:  # the proofs know the results of a list only in part
        assert truth.answered, "a guard that refuses every call was missed"
        assert truth.unreached_rows() <= dead, "a dead row was missed"
    labels |= _assert_same_answers(truth, checked) | codes & {"E102"}
    if "E102" not in codes:
        labels |= _assert_same_claims(truth, checked)
    return labels | ({"proved"} if checked.ok and "W210 undecided" not in labels else set())


def _assert_an_applied_rule_fails(rule):
    """Each is sound, so rulec can have failed one only for what it could not decide."""
    for inner in rule.applied():
        if not (checked := checked_by_rulec(inner)).ok:
            return assert_composition_agrees(inner, checked) | {"E044"}
    raise AssertionError("every applied rule passes")


def _replayed(truth, finding):
    rule = truth.rule
    if not finding.witness.call:
        return f"{finding.code} without a call"
    call = rule.from_wire(finding.witness.call)
    if is_fault(outcome(rule, call)):
        return finding.code
    if (
        finding.code in ("E132", "E139")
        and finding.code in truth.faults
        and not all(call[1].values())
    ):
        return f"{finding.code} with no element"  # as in `price / n`, where only `n` is at fault
    # The range of a sum is tested after its pass, so a fault within the pass comes first.
    is_early = rule.lists and is_fault(outcome(rule, call, is_guarded=False))
    assert is_early, f"{finding.code}: {finding.witness.call} is sound"
    return f"{finding.code} before a refusal"


def _assert_same_claims(truth, checked):
    rule, labels = truth.rule, set()
    lines = rule.text().splitlines()
    about = with_code(checked.findings, "E140", "E210", "W210")
    for claim in truth.claims():
        kind = {Output: "range", Trend: "trend"}.get(type(claim), "claim")
        start = claim.line().partition(" : ")[0] + " : "
        own = [
            finding
            for finding in about
            if (line := lines[finding.spans[0].line - 1]) == claim.line() or line.startswith(start)
        ]
        is_false = claim.is_broken_by(truth.answered)
        assert own or not is_false, f"a false claim was proved: {claim.line()}"
        for finding in with_code(own, "E140", "E210"):
            assert is_false, f"a true claim was called false: {claim.line()}"
            assert finding.code == ("E140" if kind == "range" else "E210")
            _assert_breaks(truth, claim, finding.witness)
        verdict = "undecided" if with_code(own, "W210") else "broken" if own else "proved"
        labels.add(f"{'false' if is_false else 'true'} {kind} {verdict}")
    return labels


def _assert_breaks(truth, claim, witness):
    calls = [each.inputs for each in witness.trace] or [witness.call]
    states = [outcome(truth.rule, truth.rule.from_wire(call)) for call in calls]
    assert all(isinstance(state, State) for state in states), f"{calls} is not answered"
    assert claim.is_broken_by(states), f"{calls} does not break {claim.line()}"
    if isinstance(claim, Trend):
        pair = next(claim.neighbours(states))
        assert pair in claim.neighbours(truth.answered), f"there is a call between {calls}"


def calls_outside(rule):
    """A list that is too long, and each input and field just past each end of its range."""
    inputs, lists = rule.calls()[-1]

    def beyond(name):
        present = [value for value in name.domain if value is not None]
        ends = (min(present) - name.kind.step, max(present) + name.kind.step)
        return [end for end in ends if end in name.kind.values]

    def outside(names, values):
        return [values | {n.text: end} for n in names if n.kind.is_ordered for end in beyond(n)]

    yield from ((each, lists) for each in outside(rule.inputs, inputs))
    for name, (first, *others) in lists.items():
        yield inputs, lists | {name: (first, first, *others)}
        for element in outside(rule.lists[name].fields, first):
            yield inputs, lists | {name: (*others, element)}


def _assert_same_answers(truth, checked):
    rule, labels = truth.rule, set()
    outcomes = [*truth.outcomes, *((call, outcome(rule, call)) for call in calls_outside(rule))]
    lines = [json.dumps({"in": rule.to_wire(*call)}).encode() for call, _ in outcomes]
    answers = map(json.loads, answer_lines(checked.rule, checked.verdicts, lines))
    folds = [step.fold for step in rule.all_steps() if isinstance(step, NamedFold)]
    actions = {arm.action for fold in folds for arm in fold.arms.values()}
    exact = set(_exactly_traced(rule, may_stop=bool(actions & {"stop", "stop with"})))
    for line, answer, (_, expected) in zip(lines, answers, outcomes, strict=True):
        if isinstance(expected, str):
            # The manual does not say which refusal a call gets if it earns both.
            kinds = ("input", "contradiction") if "take_unique" in actions else (expected,)
            assert answer.get("refused") in kinds, f"{line}: {answer}, and not {expected}"
            labels.add(f"refused {answer['refused']}")
            continue
        observed = rule.observed(expected)
        assert answer.get("observed") == observed, f"{line}: {answer}, and not {observed}"
        trace = [(each["table"], each["row"]) for each in answer["trace"]]
        for table in exact:
            given, due = ([r for t, r in rows if t == table] for rows in (trace, expected.trace))
            assert given == due, f"{line}: {table} fires {given}, and not {due}"
        if all(expected.lists.values()):
            assert set(trace) <= set(expected.trace), f"{line}: {trace}, and not {expected.trace}"
    return labels


def _exactly_traced(rule, may_stop, prefix=""):
    """Tables whose rows the manual fixes. Another may fire once for a list, or stop with a fold."""
    for table, step in rule.tables():
        fields = rule.lists[step.over].fields if step.over else ()
        tested = (
            n for n in table.columns if n in fields and table.rows[0].cells[n.text].text != "-"
        )
        if not step.over or (table.policy in ("unique", "first") and any(tested) and not may_stop):
            yield prefix + table.name
    for step in rule.steps:
        if isinstance(step, Application) and not step.over:
            yield from _exactly_traced(step.rule, may_stop, f"{prefix}{step.name}:")
