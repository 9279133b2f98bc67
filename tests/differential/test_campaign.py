"""A few seeds of the campaign, and proof that each of its layers notices a planted fault."""

import shlex
import subprocess
import sys

import pytest

from rulec.run import ROUTES
from rulec.targets import TARGETS
from rulec.toolchains import open_session
from tests.build.projects import REPOSITORY, Project
from tests.differential import campaign, fuzzing, rechecking, samples
from tests.differential.batches import ROUTE_IDS
from tests.differential.campaign import Log, passing_rules, run_fuzzers, take_route
from tests.recheck.support import Verdict
from tests.targets.harness import toolchain_or_skip
from tests.test_manual import block

SEEDS = range(len(samples.FAMILIES))


@pytest.fixture(scope="module")
def session():
    with open_session() as opened:
        yield opened


@pytest.fixture(scope="module")
def passed(session):
    found = passing_rules(SEEDS, session, None, log := Log())
    assert_no_fault(log)
    assert len(found) >= 4
    return found


def assert_no_fault(log):
    assert not log.faults, "\n".join(f"{f.name}\n{f.problem}\n{f.sample.text}" for f in log.faults)


def problems(log):
    return "\n".join(fault.problem for fault in log.faults)


def test_every_target_is_on_a_route():
    assert {ROUTES[route_id].target for route_id in ROUTE_IDS} == set(TARGETS)


@pytest.mark.toolchain
@pytest.mark.parametrize("route_id", ROUTE_IDS)
def test_random_rules_agree_in_a_target(route_id, passed, session):
    toolchain = toolchain_or_skip(ROUTES[route_id].toolchain)
    take_route(passed, session, route_id, toolchain, log := Log())
    assert_no_fault(log)
    assert log.counts[f"agreed in {route_id}"] >= 2


@pytest.mark.process
def test_lean_accepts_random_rules_and_gives_their_answers(session):
    found = passing_rules(SEEDS, session, toolchain_or_skip("lean"), log := Log())
    assert_no_fault(log)
    assert log.counts["accepted by the lean re-checker"] == len(found) > 0


@pytest.mark.process
@pytest.mark.parametrize("with_lean", [False, True])
def test_damage_gets_a_verdict(with_lean, session):
    lean = toolchain_or_skip("lean") if with_lean else None
    log = run_fuzzers(range(25, 50) if lean else range(25), session, lean)
    assert_no_fault(log)
    assert log.counts[f"damaged certificates read by the {'lean' if lean else 'python'} re-checker"]


@pytest.mark.toolchain
@pytest.mark.parametrize("route_id", ["python", "rust"])  # built alone, and in one batch
def test_wrong_code_is_laid_at_its_own_seed(route_id, passed, session, monkeypatch):
    toolchain = toolchain_or_skip(ROUTES[route_id].toolchain)
    two = dict(list(passed.items())[:2])
    seed, generate = max(two), campaign.generate

    def misspelling(rule, verdicts, target):
        files = generate(rule, verdicts, target)
        if rule is not two[seed][1].rule:
            return files
        (runner,) = (name for name in files if "_runner" in name)
        return files | {runner: files[runner].replace(b"refused", b"refuted")}

    monkeypatch.setattr(campaign, "generate", misspelling)
    take_route(two, session, route_id, toolchain, log := Log())
    assert [fault.name for fault in log.faults] == [f"rule-{seed}-{route_id}"]
    assert log.counts[f"agreed in {route_id}"] == 1


@pytest.mark.campaign
def test_a_refused_certificate_is_a_fault(passed, session, monkeypatch):
    monkeypatch.setattr(samples, "certify", lambda rule, evidence: b"{}")
    assert not passing_rules([min(passed)], session, None, log := Log())
    assert "the python re-checker refuses" in problems(log)


def test_the_fuzzer_notices_a_crash_of_the_parser(session, monkeypatch):
    monkeypatch.setattr(fuzzing, "parse", lambda data: data[len(data)])
    assert "IndexError" in problems(run_fuzzers([0], session, None))


@pytest.mark.campaign
def test_the_fuzzer_notices_a_rechecker_that_accepts_anything(session, monkeypatch):
    monkeypatch.setattr(rechecking, "run", lambda *arguments: Verdict(0, "ok ", ""))
    monkeypatch.setattr(campaign, "FUZZERS", [fuzzing.fuzz_forgery])
    assert "accepts a false claim" in problems(run_fuzzers(range(40), session, None))


@pytest.mark.process
def test_a_skipped_layer_fails_the_command(tmp_path):
    options = ["--rules=1", "--fuzz=0", "--toolchains=host", "--only=python,go"]
    done = subprocess.run(
        [sys.executable, "-m", "tests.differential", *options, "--out", tmp_path],
        cwd=REPOSITORY,
        env={"PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert "SKIPPED go" in done.stdout and "1 random rules" in done.stdout, done.stderr


@pytest.mark.process
def test_the_manuals_campaign(tmp_path):
    project = Project(tmp_path).set_up(fee="")
    project.write("dodo.py", (REPOSITORY / "dodo.py").read_text())
    project.environment["PYTHONPATH"] = str(REPOSITORY)
    printed = project.doit(*shlex.split(block("internals/testing.md", "sh"))[1:])
    assert "1 agreed in python" in printed and "0 faults from seed 0 on" in printed
