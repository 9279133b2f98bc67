"""From a seed to a rule that the prover, brute force and both re-checkers agree on."""

import io
import json
import re
from contextlib import redirect_stdout
from random import Random
from typing import NamedTuple

from rulec.certificate import certify
from rulec.check import check
from rulec.evaluate.runner import answer_lines
from rulec.vectors import build_suite
from tests.brute_force.agreement import assert_agreement, checked_by_rulec, with_code
from tests.brute_force.composed import agreement as composed
from tests.brute_force.composed.meaning import ComposedRule
from tests.brute_force.composed.rules import random_composed_rule
from tests.brute_force.conversions import random_metered_tariff
from tests.brute_force.formula_agreement import assert_formulas_agree
from tests.brute_force.formula_meaning import FormulaRule
from tests.brute_force.formula_rules import random_formula_rule
from tests.brute_force.lists import random_fold_rule, random_tally_rule
from tests.brute_force.machines import random_machine_rule
from tests.brute_force.quantities import random_regional_tariff, random_tariff
from tests.brute_force.random_rules import random_rule
from tests.brute_force.test_machines import MACHINE_CODES, assert_same_claims
from tests.differential import disguises
from tests.front.syntax.mutations import scrambled
from tests.targets.harness import prepare

FAMILIES = [
    *[random_rule, random_tariff] * 3,
    *[random_fold_rule, random_tally_rule, random_machine_rule, random_regional_tariff],
    random_metered_tariff,
    *[random_formula_rule] * 3,
    *[random_composed_rule] * 3,
]


class Sample(NamedTuple):
    text: str
    beside: dict  # the files that it names

    def checked(self):
        def read(path):
            if path not in self.beside:
                raise FileNotFoundError(path)
            return self.beside[path]

        return check(self.text.encode(), read)


def random_sample(seed, folder, log):
    """A rule that passes `check`, with what that gave. None for one that is rightly refused."""
    random = Random(seed)
    rule = FAMILIES[seed % len(FAMILIES)](random)
    log.counts["random rules"] += 1
    if isinstance(rule, ComposedRule):
        return _composed(f"sample{seed}", rule, random, log)
    log.subject = Sample(rule.text(), {})
    plain = checked_by_rulec(rule)
    if with_code(plain.findings, "E108"):
        log.counts["refused as too large for int64, which brute force cannot judge"] += 1
        return None
    with redirect_stdout(io.StringIO()):
        if isinstance(rule, FormulaRule):
            assert_formulas_agree(rule, plain, folder)
        else:
            assert_agreement(rule, plain, folder, MACHINE_CODES)
    if rule.machine and not with_code(plain.findings, "E101"):
        assert_same_claims(rule, plain.findings)
    log.counts["compared with brute force"] += 1
    return _disguised(f"sample{seed}", rule, plain, random, log) if plain.ok else None


def _composed(alias, rule, random, log):
    rule.name = alias
    log.subject = sample = Sample(rule.text(), rule.files())
    labels = composed.assert_composition_agrees(rule, checked := sample.checked())
    log.counts["compared with brute force"] += 1
    log.counts.update(f"with {label}" for label in labels if label.endswith("undecided"))
    if "proved" not in labels:
        return None
    log.words.update(re.findall(r"\w+", sample.text))
    calls = random.sample(calls := rule.calls(), min(len(calls), 60))
    return sample, checked, [rule.to_wire(*it) for it in (*calls, *composed.calls_outside(rule))]


def _disguised(alias, rule, plain, random, log):
    calls = list(rule.calls())
    calls = random.sample(calls, min(len(calls), 60))
    text, beside = rule.text().replace("rule sample", f"rule {alias}"), {}
    text = disguises.with_result(disguises.with_groups(text), rule)
    text = disguises.with_notes(text, random)
    if random.random() < 0.4 and Sample(wide := disguises.widened(text, random), {}).checked().ok:
        log.counts["widened past brute force"] += wide != text
        text = wide
    if disguises.can_be_applied(rule) and random.random() < 0.3:
        log.counts["applied by another rule"] += 1
        text, callee = disguises.applying(text, rule)
        beside = {disguises.CALLEE: callee.encode()}
    text = disguises.with_examples(text, rule, calls[:3])
    if rule.machine:
        text = disguises.with_scenario(text, rule, calls[:6])
    rename = str
    if not beside and random.random() < 0.6:
        rename = disguises.Renaming(text, random)
        text = rename.of_rule(text)
    log.subject = sample = Sample(
        scrambled(text, random) if random.random() < 0.2 else text, beside
    )
    checked = sample.checked()
    assert checked.ok, [finding for finding in checked.findings if finding.is_error]
    log.words.update(re.findall(r"\w+", text))

    lines = [json.dumps({"in": rule.to_wire(*call)}) for call in calls]
    for line in lines:
        before, after = _answer(plain, line), _answer(checked, rename(line))
        assert "refused" in before or json.loads(rename(before)) == json.loads(after), line
    return sample, checked, [json.loads(rename(line))["in"] for line in lines]


def _answer(checked, line):
    (answer,) = answer_lines(checked.rule, checked.verdicts, [line.encode()])
    return re.sub('"table":"inner:', '"table":"', answer)


def rechecked(sample, checked, calls, recheckers, log):
    """The rule with its vectors and probes, for the targets. The probes also look for a gap."""
    # A rule that answers no call has empty files, which Lean and the routes rightly refuse.
    files = build_suite(checked.rule, checked.verdicts)
    suite = {name: lines for name, lines in files.items() if lines}
    certificate = certify(checked.rule, checked.evidence)
    verdicts = recheckers.verdicts(sample.text.encode(), sample.beside, certificate, suite)
    for name, verdict in verdicts.items():
        assert verdict.status == 0, f"the {name} re-checker refuses: {verdict.out}{verdict.err}"
        log.counts[f"accepted by the {name} re-checker"] += 1
    return prepare(checked.rule, checked.verdicts, suite, calls)
