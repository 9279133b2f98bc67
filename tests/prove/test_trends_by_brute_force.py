"""Trends of random rules, against trying every call. RULEC_SEEDS chooses other seeds."""

import os
from collections import Counter, defaultdict
from itertools import pairwise
from random import Random

import pytest
from msgspec.structs import replace

from rulec import intsets
from rulec.check import check
from rulec.core.intervals import NoCall
from rulec.core.rule import Output, Trend
from rulec.prove import Impossible, Space
from rulec.prove.trends import Broken, Trends, deciding
from rulec.prove.trends.cancelling import keeps_to
from rulec.prove.trends.graph import Graph
from rulec.prove.trends.pieces import Pairs, Piece
from rulec.prove.trends.tabulating import tabulated
from rulec.solve import Budget
from tests.brute_force.formula_rules import random_formula_rule
from tests.prove.random_trends import every_call, random_rule_text


def no_file(path):
    raise FileNotFoundError(path)


def sound_rules(make_text, usual_count):
    """Each with the outcome of every call that it answers. Its trends are not yet checked."""
    for seed in range(*map(int, os.environ.get("RULEC_SEEDS", str(usual_count)).split(":"))):
        text = make_text(Random(seed))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("rulec.check.stages.check_trends", lambda *_: ([], []))
            checked = check(text.encode(), no_file)
        if checked.ok:
            space = Space(checked.rule, checked.verdicts)
            ran = ((call, space.evaluator.attempt(call)) for call in every_call(checked.rule))
            yield f"seed {seed}:\n{text}", space, [it for it in ran if not it[1].failures]


def lines_of(space, answered, given, when=""):
    """The calls that differ only in the input, in its order."""
    lines, place = defaultdict(list), space.system.numbering(given).ordinal
    for call, outcome in answered:
        if not when or outcome.values[when]:
            others = repr((call.inputs | {given: None}, sorted(call.lists.items())))
            lines[others].append((place(call.inputs[given]), call, outcome))
    return [sorted(line, key=lambda it: it[0]) for line in lines.values()]


def breaches(space, answered, trend):
    output = next(it for it in space.rule.outputs if it.name == trend.output)
    order = space.rule.enum_of(output.type).names.index if output.type.enum else lambda it: it
    for line in lines_of(space, answered, trend.input, trend.when):
        for (_, first, before), (_, second, after) in pairwise(line):
            old, new = (order(it.outputs[trend.output]) for it in (before, after))
            if new < old if trend.never == "falls" else new > old:
                yield first, second


def verdicts(rules, steps=500_000):
    seen = Counter()
    for label, space, answered in rules:
        trends = Trends(space)
        for at, trend in enumerate(space.rule.trends):
            verdict = trends.decide(at, Budget(steps))
            found = list(breaches(space, answered, trend))
            if isinstance(verdict, Impossible):
                assert not found, f"{trend} is falsely proved\n{label}"
            elif isinstance(verdict, Broken):
                assert verdict.are_neighbours, label
                assert (verdict.first.call, verdict.second.call) in found, f"{trend}\n{label}"
            elif os.environ.get("RULEC_SEEDS"):
                print("undecided", bool(found), trend, label)
            seen[type(verdict).__name__] += 1
    print(seen)
    return seen


@pytest.mark.campaign
def test_each_verdict_is_that_of_trying_every_call():
    seen = verdicts(sound_rules(random_rule_text, 25))
    assert min(seen["Impossible"], seen["Broken"]) > seen.total() / 5
    assert seen["Unknown"] <= seen.total() / 50


@pytest.mark.campaign
def test_a_short_budget_gives_no_false_verdict():
    assert verdicts(sound_rules(random_rule_text, 5), steps=600)["Unknown"]


def with_every_trend(rules):
    def can_rise(each):
        return not each.type.optional and each.type.kind != "string"

    for label, space, answered in rules:
        rule = space.rule
        trends = tuple(
            Trend(output.name, given.name, never)
            for output in rule.outputs
            for given in rule.inputs
            if isinstance(output, Output) and can_rise(output) and can_rise(given)
            for never in ("falls", "rises")
        )
        yield label, Space(replace(rule, trends=trends)), answered


@pytest.mark.campaign
def test_verdicts_on_dates_units_strings_and_optional_values():
    rules = sound_rules(lambda random: random_formula_rule(random).text(), 8)
    seen = verdicts(with_every_trend(rules), steps=50_000)
    assert seen["Impossible"] and seen["Broken"] and seen["Unknown"] <= seen.total() / 20


def test_the_comparison_notices_a_proof_that_forgets_holes(monkeypatch):
    monkeypatch.setattr(deciding, "stretches", lambda *_: ())
    monkeypatch.delenv("RULEC_SEEDS", raising=False)
    with pytest.raises(AssertionError, match="falsely proved"):
        verdicts(sound_rules(random_rule_text, 200))


@pytest.mark.campaign
@pytest.mark.parametrize("make_text", [random_rule_text, lambda r: random_formula_rule(r).text()])
def test_a_piece_holds_the_values_of_each_pair_in_it(make_text):
    """A verdict shows a wrong bound only where that decides it."""
    random, compared = Random(0), 0
    for label, space, answered in sound_rules(make_text, 12):
        graph, numbering = (
            Graph(space.words, space.system, space.words.types),
            space.system.numbering,
        )
        named = [it for it in graph.nodes.values() if it.name in space.words.types and not it.over]
        for given in (graph.nodes[it.name] for it in space.rule.inputs if it.range):
            lines = [line for line in lines_of(space, answered, given.name) if len(line) > 1]
            pairs = pairs_for(given, graph)
            for line in random.choices(lines, k=15) if lines else ():
                start = random.randrange(len(line) - 1)
                calls = line[start], line[random.choice([start + 1, -1])]
                places = {
                    node: [numbering(node.name).ordinal(it.values[node.name]) for *_, it in calls]
                    for node in named
                }
                pairs.rises[given] = (calls[1][0] - calls[0][0],) * 2
                try:
                    compared += assert_held(piece_around(places, pairs, random), places)
                except (AssertionError, NoCall) as failure:
                    failure.add_note(f"{calls}\n{label}")
                    raise
    assert compared > 500


def pairs_for(given, graph):
    moving, budget = {given}, Budget(1e9)
    for node in graph.nodes.values():
        moving |= {node} if moving.intersection(node.operands) else set()
    return Pairs(
        given, frozenset(moving), {}, tabulated(given, graph.nodes.values(), budget), budget
    )


def piece_around(places, pairs, random):
    piece = Piece(pairs, {})
    for node in random.choices(list(places), k=random.randint(0, 5)):
        for each in places:
            piece.motion(each)
        near = (
            (at - random.choice([0, 0, 2]), at + random.choice([0, 0, 2])) for at in places[node]
        )
        piece = piece.where(node, *((run,) for run in near))
        piece = piece.tightened() or piece
    return piece


def assert_held(piece, places):
    for node, (old, new) in places.items():
        before, after, (low, high) = piece.motion(node)
        assert intsets.contains(before, old) and intsets.contains(after, new), node.name
        assert low <= new - old <= high, node.name
        assert old == new or not keeps_to(piece, node, 1 if new < old else -1), node.name
    return len(places)
