"""Decides whether a rule's lowered programs are equal to it."""

import dataclasses
from collections.abc import Iterable, Iterator
from contextlib import suppress

from msgspec.structs import replace

from rulec import DEFAULT_BUDGET
from rulec.certificate.excerpt import without_evidence
from rulec.core import refusals
from rulec.core.rule import Definition, Reduction, Spread, Sum
from rulec.core.tables import Verdicts
from rulec.equivalence import boundary, search
from rulec.equivalence.document import read_certificate
from rulec.equivalence.meaning import Wording
from rulec.equivalence.proof import Proof
from rulec.equivalence.replay import Refuted, Replay
from rulec.equivalence.results import Equivalence
from rulec.equivalence.sampling import samples
from rulec.equivalence.sides import Problem
from rulec.equivalence.smt import Solver
from rulec.equivalence.validation import Validation
from rulec.equivalence.values import Codes, Undecided
from rulec.lower import Program, without_functions
from rulec.lower import operations as op
from rulec.origin.written import WrittenRule

_MOST_REASONS = 3


def prove_lowering(program: Program, budget: int = DEFAULT_BUDGET) -> Equivalence:
    """Of every body that targets write for the rule."""
    checker = Checker(program.rule, program.verdicts, budget)
    results = []
    for each in [program, without_functions(program)] if program.functions else [program]:
        results.append(checker.check(each))
        if each.plain_body != each.body:
            plain = dataclasses.replace(each, body=each.plain_body)
            results.append(checker.check(plain, is_traced=False))
    worst = max(results, key=lambda it: ("proved", "undecided", "refuted").index(it.status))
    return replace(worst, questions=sum(each.questions for each in results))


class Checker:
    """For any number of programs of one rule."""

    def __init__(self, rule: WrittenRule, verdicts: Verdicts, budget: int = DEFAULT_BUDGET) -> None:
        self._certificate = read_certificate(without_evidence(rule))
        self._rule, self._wording, self._budget = rule, _wording(rule, verdicts), budget

    def check(self, program: Program, is_traced: bool = True) -> Equivalence:
        if (validation := Validation(program)).faults:
            return _undecided(validation.faults, 0)
        certificate, solver = self._certificate, Solver(self._budget)
        codes = Codes(certificate.enums, [*certificate.strings(), *_strings(validation.nodes)])
        problem = Problem(certificate, self._wording, codes, solver)
        replay = Replay(self._rule, program, is_traced)
        try:
            open_claims = _open_claims(problem, program, is_traced, replay)
        except Refuted as refuted:
            reason = "the lowered program and the rule answer a call differently"
            return Equivalence("refuted", reason, refuted.counterexample, solver.questions)
        finally:
            solver.close()
        if open_claims:
            return _undecided(open_claims, solver.questions)
        return Equivalence("proved", questions=solver.questions)


def _undecided(open_claims: Iterable[str], questions: int) -> Equivalence:
    claims = list(dict.fromkeys(open_claims))
    listed = "; ".join(claims[:_MOST_REASONS])
    more = f" ({len(claims) - _MOST_REASONS} more)" * (len(claims) > _MOST_REASONS)
    return Equivalence("undecided", f"not proved: {listed}{more}", None, questions)


def _open_claims(problem: Problem, program: Program, is_traced: bool, replay: Replay) -> list[str]:
    """Raises Refuted."""
    if claims := list(boundary.mismatches(problem, program)):
        for witness in boundary.edges(problem, program):
            replay.with_repeats(witness)
        return claims
    try:
        claims = Proof(problem, program, is_traced, replay.with_repeats).open_claims()
    except Undecided as undecided:
        claims = [f"that the two are equal, as {undecided}"]
    for witness in samples(problem, replay.suspects) if claims else ():
        replay(witness)
    for spelling in replay.spellings if claims else ():
        with suppress(Undecided):
            for witness in search.witnesses(problem, spelling, is_traced):
                replay.with_repeats(witness)
    return claims


def _strings(nodes: Iterable[op.Expr]) -> Iterator[str]:
    """All that a program may compare a string with, or give as one."""
    for node in nodes:
        if isinstance(node, op.StartsWith):
            yield from node.prefixes
        elif isinstance(node, op.Pick | op.Match):
            yield from node.texts.items
        for each in node.members if isinstance(node, op.Among) else [node]:
            if isinstance(each, op.Const) and isinstance(each.value, str):
                yield each.value


def _wording(rule: WrittenRule, verdicts: Verdicts) -> Wording:
    steps: dict[str, tuple[str, str]] = {}
    for item in rule.items():
        if isinstance(item, Definition):
            steps[item.name] = "input", item.refusal
        elif isinstance(item, Spread):
            steps[item.name] = "input", refusals.nothing_to_spread_over(item)
        elif isinstance(item, Reduction) and (words := refusals.of_reduction(item)):
            steps[item.name] = words
    return Wording(
        [refusals.bad_input(rule, given) for given in (*rule.inputs, *rule.fields)],
        {
            it.name: (
                refusals.not_a_list(it),
                refusals.list_too_long(it, rule.longest_list(it.name)),
            )
            for it in rule.lists
        },
        [("input", refusals.broken_constraint(each)) for each in rule.constraints],
        steps,
        {
            ((a.table, a.row), (b.table, b.row)): ("contradiction", refusals.rows_conflict(a, b))
            for a, b in verdicts.undecided_pairs
        },
        {each.name for each in rule.tallies() if isinstance(each, Sum) and each.is_signed},
    )
