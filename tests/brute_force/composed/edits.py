"""One small edit to a composed rule, and what `diff` must say of it."""

from dataclasses import replace

from tests.brute_force.composed.meaning import (
    Application,
    Computed,
    NamedFold,
    Reduction,
    Spread,
    State,
)
from tests.brute_force.composed.truth import outcome
from tests.brute_force.lists import ACTIONS
from tests.brute_force.meaning import ROUNDS_AWAY, Definition
from tests.brute_force.random_formulas import call, fixed, infix

SIDES = ("old", "new")


def edit(rule, random):
    """In place, in the rule or in one that it applies. The result need not be sound."""
    settings = [(rule.outputs[0], "mode", random.choice([*ROUNDS_AWAY]))]
    settings += (each for step in rule.all_steps() for each in _settings(step, random))
    for each in (rule, *rule.applied()):
        each.claims = []  # they would mostly be broken
        for output in each.outputs:
            output.limits = None
    settings = [each for each in settings if getattr(*each[:2]) != each[2]] or settings
    setattr(*random.choice(settings))


def _doubled(term):
    return infix(term, "*", fixed("2", 2))


def _settings(step, random):
    """Each is an object, one of its attributes, and another value for it."""
    if (limits := getattr(step, "limits", None)) and limits.high not in (None, limits.low):
        yield limits, "high", limits.high - limits.kind.step
    match step:
        case Reduction():
            if step.keyword in ("min", "max"):
                yield step, "keyword", "min" if step.keyword == "max" else "max"
            if step.where:
                tested, _ = step.where
                other = tested, random.choice(tested.kind.values)
                yield step, "where", random.choice([None, other])
        case NamedFold(fold=fold):
            yield random.choice(list(fold.arms.values())), "action", random.choice(ACTIONS)
            yield fold, "empty", _doubled(fold.empty)
        case Spread():
            yield step, "weight", random.choice([fixed("1", 1), _doubled(step.weight)])
            yield step, "total", call("abs", abs, infix(step.total, "+", step.total))
        case Application():
            for each in (each for each in step.received if each.mapping):
                value = random.choice(list(each.mapping))
                yield each, "mapping", each.mapping | {value: each.name.kind.values[0]}
        case Computed(item=Definition() as item):
            if item.name.kind.is_numeric and not item.claim:
                yield step, "item", replace(item, term=_doubled(item.term))
        case Computed():
            row, other = random.choices(step.item.tables[0].rows, k=2)
            yield row, "outputs", other.outputs


def _answer(rule, call):
    found = outcome(rule, call)
    return rule.observed(found) if isinstance(found, State) else found


def assert_diff_agrees(report, old, new):
    """`report` is the JSON of `diff`. Returns labels for what it was held to."""
    rules = {"old": old, "new": new}
    pairs = [(_answer(old, call), _answer(new, call)) for call in old.calls()]
    changed = [pair for pair in pairs if pair[0] != pair[1] and "input" not in pair]
    assert not report["same"] or all(a == b for a, b in pairs), "a false proof"
    if report["total"]:
        assert report["changes"] or not changed, "a change is not listed"
    # A region that holds every call leaves none of which anything is said to be proved.
    is_all = any(not it["where"] and not any(it["rows"].values()) for it in report["changes"])
    if report["total"] and not is_all:
        for side, pair in ((side, pair) for side in (0, 1) for pair in pairs):
            if isinstance(pair[side], dict) and pair[1 - side] == "input":
                accepted = {change["accepted_by"] for change in report["domain"]}
                assert SIDES[side] in accepted, f"{SIDES[side]} alone accepts a call"
    answered = [pair for pair in changed if str not in map(type, pair)]
    effects = {each["effect"] for each in report["edits"]}
    assert not answered or effects != {"none"}, "no edit is blamed"
    if report["total"]:
        listed = {shift["name"] for change in report["changes"] for shift in change["outputs"]}
        moved = {name for a, b in answered for name in a if a[name] != b[name]}
        assert moved <= listed, f"{moved - listed} is not listed"
    examples = [example for change in report["changes"] for example in change["examples"]]
    for example in (*examples, *filter(None, (each["example"] for each in report["edits"]))):
        given = {s: _answer(rule, rule.from_wire(example["in"])) for s, rule in rules.items()}
        assert given == {side: example[side] or "contradiction" for side in SIDES}, example
        assert given["old"] != given["new"], example
    for change in (change for change in report["domain"] if change["in"]):
        call = old.from_wire(change["in"])
        accepting = [side for side, rule in rules.items() if _answer(rule, call) != "input"]
        assert accepting == [change["accepted_by"]], change
    return {label for label in ("same", "changes", "domain", "unknown") if report[label]}
