"""Random rules with lists, guards, claims and `apply`: verdicts and answers against brute force."""

import re
from collections import defaultdict
from functools import cache
from random import Random

import pytest

from rulec.diff import diff
from rulec.diff.json_form import diff_object
from rulec.versions.version import Version
from tests.brute_force.agreement import reported, samples
from tests.brute_force.composed import meaning
from tests.brute_force.composed.agreement import assert_composition_agrees, checked_by_rulec
from tests.brute_force.composed.edits import assert_diff_agrees, edit
from tests.brute_force.composed.rules import random_composed_rule
from tests.brute_force.composed.truth import Truth

pytestmark = pytest.mark.campaign

# Each is a pattern for the text of a rule.
CONSTRUCTS = {
    "an ordered enum in a cell": r"\| [<>]=?(low|fair|high|dire)",
    "an ordered enum in a comparison": r"\w [<>]=? (low|fair|high|dire)",
    "the least or greatest of an ordered enum": r"(min|max)\(.*(low|fair|high|dire)\)",
    "the range of an ordered enum": r"range >=(fair|high)",
    "a display name": r'= tin "',
    "a shared enum": "import enum",
    "a renamed enum": "import enum .* -> ",
    "a shared unit": r"import unit(.|\n)*quantity\[",
    "a pin": "sha256:",
    "latest": '" latest',
    "a nested apply": r"a\d+:a\d+:",
    "an apply to each element": r"\n  v\d+ = f\d+",
    "an apply with a list": r"\n  list\d+ = list",
    "a bound field": r"\n  g\d+ = f\d+",
    "a mapped enum": r"-> r\d+ : \w+ with",
    "a default": "with none",
    "two lists": r"elements(.|\n)*\nelements",
    "a later pass": r"\n(define|\|) (?=.*\bf\d)(?=.*\b[nsmw]\d)",
    "min": r"\nmin .* empty",
    "max": r"\nmax .* empty",
    "an extreme of some elements": r"\n(min|max) .* where",
    "a sum of some elements": r"\nsum .* where",
    "a signed sum": r"\nsum .* range >=-",
    "two folds": r"\nfold (.|\n)*\nfold",
    "an output for each element": r"\n  [dp]\d+ : \S+\[\]",
    "a spread": r"spread\(",
    "a guard": r"\ndefine .* range",
    "the range of an output": r"\) range",
    "a claim": r"\nclaim (?!.* never )",
    "a trend": "never falls",
    "a trend with a condition": "never rises .* when",
    "a date": ": date",
    "a quotient": r" / [a-z]",
    "several rows firing": "policy (sum|collect)",
    "bands": "policy graduated",
}
VERDICTS = {
    *("E101", "E102", "E105", "E117", "E132", "E150", "refused input", "refused contradiction"),
    *(f"{it} {kind} {verdict}" for kind in ("range", "claim", "trend")
      for it, verdict in (("true", "proved"), ("false", "broken"))),
}  # fmt: skip
# Between them these have all of the above. If the generator changes, the test finds new ones.
SEEDS = [1, 22, 39, 42, 46, 62, 63, 65, 70, 91, 96, 113, 127, 142, 145, 155, 188, 192]


@cache
def compared(seed):
    rule = random_composed_rule(Random(seed))
    with reported(seed, rule):
        labels = assert_composition_agrees(rule, checked := checked_by_rulec(rule))
    if "proved" in labels:
        labels |= {name for name, it in CONSTRUCTS.items() if re.search(it, rule.text())}
    return rule, checked, labels


def with_label(label):
    return next(compared(seed)[:2] for seed in SEEDS if label in compared(seed)[2])


def test_each_construct_is_proved_and_each_fault_is_found():
    missing = {*CONSTRUCTS, *VERDICTS}.difference(*(compared(seed)[2] for seed in SEEDS))
    found = defaultdict(list)
    for seed in range(600):
        if missing <= found.keys():
            break
        for label in missing & compared(seed)[2]:
            found[label].append(seed)
    assert not missing, f"no sample has {missing}; these seeds would do: {dict(found)}"


def test_random_composed_rules_agree_with_brute_force():
    for seed, _ in samples(lambda random: None, 8):
        assert compared(seed)[2]


def test_diff_against_an_edited_copy():
    seen = set()
    for seed, new in samples(random_composed_rule, 12):
        old, before, labels = compared(seed)
        if "proved" in labels:
            edit(new, Random(seed))
            if (after := checked_by_rulec(new)).ok:
                report = diff(*(Version(it.rule, it.verdicts) for it in (before, after)), 200_000)
                with reported(seed, old), reported(seed, new):
                    seen |= assert_diff_agrees(diff_object(report), old, new)
    assert seen >= {"same", "changes", "domain"}


def test_the_comparison_notices_a_wrong_share(monkeypatch):
    rule, checked = with_label("a spread")
    monkeypatch.setattr(meaning, "accumulate", lambda weights: [sum(weights)] * len(weights))
    with pytest.raises(AssertionError):
        assert_composition_agrees(rule, checked)


def test_the_comparison_notices_a_false_claim_that_was_proved(monkeypatch):
    rule, checked = with_label("true claim proved")
    monkeypatch.setattr(meaning.Claim, "is_broken_by", lambda claim, states: True)
    with pytest.raises(AssertionError, match="a false claim was proved"):
        assert_composition_agrees(rule, checked)


def test_the_comparison_notices_a_lost_gap():
    (faulty, _), (_, sound) = with_label("E101"), with_label("proved")
    assert "E101" in Truth(faulty).faults
    with pytest.raises(AssertionError, match="was missed"):
        assert_composition_agrees(faulty, sound)


def test_the_comparison_notices_a_change_that_diff_denies():
    rule, checked = with_label("the range of an output")
    version = Version(checked.rule, checked.verdicts)
    other = meaning.ComposedRule(**vars(rule) | {"outputs": rule.outputs[1:]})
    with pytest.raises(AssertionError, match="a false proof"):
        assert_diff_agrees(diff_object(diff(version, version, 200_000)), rule, other)
