"""`diff` on random pairs of rules, against trying every call. RULEC_SEEDS chooses other seeds."""

import os
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import islice

import pytest

from rulec.check import check
from rulec.diff import diff
from rulec.diff.json_form import diff_object
from rulec.solve import DEFAULT_BUDGET
from rulec.versions.version import Version
from tests.brute_force.lists import random_fold_rule, random_tally_rule
from tests.brute_force.random_rules import random_rule
from tests.diff import composed_pairs
from tests.diff.claims import assert_claims
from tests.diff.formula_pairs import assert_true, formula_pairs
from tests.diff.random_pairs import random_chains, random_pairs


def reports(make_pairs, usual_count, steps=DEFAULT_BUDGET):
    bounds = os.environ.get("RULEC_SEEDS", str(usual_count)).split(":")
    for seed in range(*map(int, bounds)):
        for old, new, *versions in make_pairs(seed):
            yield seed, diff_object(diff(*versions, steps)), old, new


def held_to_the_truth(found):
    seen = Counter()
    for seed, report, old, new in found:
        try:
            seen.update(assert_claims(report, old, new))
        except AssertionError as failure:
            failure.add_note(f"seed {seed}:\n{old.text()}\n{new.text()}\n{report}")
            raise
        seen["pairs"] += 1
    print(seen)
    return seen


@pytest.mark.campaign
@pytest.mark.parametrize(
    ("make_rule", "count"), [(random_rule, 120), (random_fold_rule, 15), (random_tally_rule, 15)]
)
def test_every_claim_holds_on_random_pairs(make_rule, count):
    seen = held_to_the_truth(reports(partial(random_pairs, make_rule), count))
    assert seen["same"] and seen["somewhere"] and seen["edit changes"] and seen["edit none"]
    if make_rule is random_rule:
        assert seen["everywhere"] and seen["domain"]
        assert seen["unknown"] < seen["pairs"] / 10


@pytest.mark.campaign
def test_every_claim_holds_on_chains_of_formulas():
    seen = held_to_the_truth(reports(random_chains, 40))
    assert seen["same"] and seen["edit up"] and seen["edit down"] and seen["edit apart"]
    assert not seen["unknown"]


@pytest.mark.campaign
@pytest.mark.parametrize("steps", [400, 2000, 20_000])
@pytest.mark.parametrize("make_pairs", [random_chains, partial(random_pairs, random_rule)])
def test_every_claim_holds_when_the_budget_is_short(make_pairs, steps):
    """The structure then answers for what the solver would have refuted."""
    assert held_to_the_truth(reports(make_pairs, 15, steps))["edit changes"]


@pytest.mark.campaign
@pytest.mark.parametrize("listing", [0, 0.15])
def test_every_claim_holds_with_the_shortcuts_for_long_tables(monkeypatch, listing):
    """A row gets one region for all its switches, and one region sums up those not listed."""
    monkeypatch.setattr("rulec.diff.regions._MOST_FOR_ONE_ROW", 1)
    monkeypatch.setattr("rulec.diff.differences._FOR_LISTING", (listing, listing))
    seen = held_to_the_truth(reports(partial(random_pairs, random_rule), 40))
    assert seen["same"] and bool(seen["summary"]) == (listing == 0)


def test_bounds_leave_out_lists_whose_elements_change_too():
    """The seed changes a rounding and a verdict: together they move an answer further."""
    exceptions = []
    for old, new, *versions in random_pairs(random_fold_rule, 1405):
        report = diff_object(diff(*versions))
        assert_claims(report, old, new)
        exceptions += [text for change in report["changes"] for text in change["unless"]]
        for examples in (change["examples"] for change in report["changes"]):
            assert len(set(map(repr, examples))) == len(examples)
    assert "an element of the list gives something else too" in exceptions


def test_the_comparison_notices_a_lost_change_and_a_false_proof():
    _, report, old, new = next(
        entry
        for entry in reports(partial(random_pairs, random_rule), 100)
        if entry[1]["changes"] and entry[1]["total"]
    )
    with pytest.raises(AssertionError, match="not listed"):
        assert_claims(report | {"changes": []}, old, new)
    with pytest.raises(AssertionError):
        assert_claims(report | {"same": True}, old, new)


@pytest.mark.campaign
@pytest.mark.parametrize(("steps", "usual_count"), [(DEFAULT_BUDGET, 20), (3000, 10)])
def test_every_claim_holds_on_formulas_and_policies(steps, usual_count):
    seen = Counter()
    for seed in range(*map(int, os.environ.get("RULEC_SEEDS", str(usual_count)).split(":"))):
        for texts, versions in formula_pairs(seed):
            try:
                seen.update({"pairs", *assert_true(diff(*versions, steps))})
            except AssertionError as failure:
                failure.add_note("\n".join([f"seed {seed}:", *texts]))
                raise
    assert seen["same"] and seen["changes"]
    if steps == DEFAULT_BUDGET:
        assert seen["lists"] and seen["domain"] and seen["unknown"] <= seen["pairs"] / 20


def test_the_comparison_of_formulas_notices_a_lost_change_and_a_lost_refusal():
    for part in ("changes", "domain"):
        diffs = (diff(*versions) for seed in range(100) for _, versions in formula_pairs(seed))
        found = next(each for each in diffs if each.total and getattr(each, part))
        assert_true(found)
        with pytest.raises(AssertionError):
            assert_true(replace(found, **{part: []}))


@pytest.mark.campaign
def test_every_verdict_holds_on_lists_guards_and_ordered_enums():
    seen = Counter()
    for seed in range(*map(int, os.environ.get("RULEC_SEEDS", "6").split(":"))):
        for texts, versions in composed_pairs.composed_pairs(seed):
            try:
                labels = composed_pairs.assert_true(diff(*versions))
                assert "same" in labels or texts[0] != texts[1]
            except AssertionError as failure:
                failure.add_note("\n".join([f"seed {seed}:", *texts]))
                raise
            seen.update({"pairs", *labels})
    assert seen["same"] and seen["changes"] and seen["unknown"] <= seen["pairs"] / 4


def test_the_comparison_of_lists_notices_a_lost_change_and_a_lost_refusal():
    _, ((text, _), (old, changed)) = islice(composed_pairs.composed_pairs(1), 2)
    guarded = check(
        text.replace("result", "define g : number = x range <=1\nresult").encode(), None
    )
    for part, new in ("changes", changed), ("domain", Version(guarded.rule, guarded.verdicts)):
        composed_pairs.assert_true(found := diff(old, new))
        with pytest.raises(AssertionError, match="a lost"):
            composed_pairs.assert_true(replace(found, **{part: []}))
