"""True certificates pass, and plain success is printed only when nothing is left to trust."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.recheck.support import (
    RULES,
    certificate_bytes,
    certified,
    run_on_bytes,
    step,
    text_of,
    verdict_on,
)
from tools import recheck

PROJECT_RULES = Path(__file__).parents[2] / "rules"
PATHS = sorted([*RULES.glob("*.rule"), *PROJECT_RULES.rglob("*.rule")])


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_a_true_certificate_passes(path):
    source = path.read_bytes()
    verdict = run_on_bytes(certificate_bytes(source, path.parent), source, "--strict")
    assert (verdict.status, verdict.err) == (0, ""), verdict


def test_plain_success_is_one_line():
    text = text_of("parcel")
    assert verdict_on(certified(text), text).out.splitlines() == [
        "ok parcel: every claim is proved, and matches the rule's text"
    ]


def test_without_the_rule_its_text_is_taken_on_trust():
    verdict = verdict_on(certified(text_of("parcel")), None, "--strict")
    assert verdict.status == 0
    assert not verdict.out.startswith("ok")
    assert "taken on trust: that the certificate describes your rule" in verdict.out


@pytest.mark.parametrize(
    ("name", "listed"),
    [
        ("caller", "taken on trust: what apply post brought in"),
        ("stacked", "never fires: bands row 5"),
    ],
)
def test_a_reservation_is_listed_in_place_of_success(name, listed):
    text = text_of(name)
    verdict = verdict_on(certified(text), text, "--strict")
    assert verdict.status == 0
    assert not verdict.out.startswith("ok")
    assert listed in verdict.out


def leave_row_unknown(certificate):
    step(certificate, "base")["reach"][1] = {"unknown": True}


def leave_pair_undecided(certificate):
    tree = step(certificate, "base")["tree"]
    tree[-1] = ["undecided", tree[-1][1], [[0, 1]]]


def leave_finish_undecided(certificate):
    certificate["machine"]["undecided"] = ["finish"]


@pytest.mark.parametrize(
    ("name", "weaken", "listed"),
    [
        ("parcel", leave_row_unknown, "whether any call fires base row 2"),
        ("parcel", leave_pair_undecided, "whether base row 1 and base row 2 overlap"),
        ("order", leave_finish_undecided, "the machine's claim 'finish'"),
    ],
)
def test_an_undecided_claim_is_listed_and_fails_strict(name, weaken, listed):
    text = text_of(name)
    certificate = certified(text)
    weaken(certificate)
    lenient, strict = verdict_on(certificate, text), verdict_on(certificate, text, "--strict")
    assert (lenient.status, strict.check) == (0, "strict")
    assert (
        lenient.out.splitlines()[1:] == strict.out.splitlines()[1:] == [f"  not proved: {listed}"]
    )


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("  ", "\u3000\t"),
        lambda text: text.rstrip("\n"),
    ],
    ids=["bom", "crlf", "wide spaces", "no last newline"],
)
def test_a_rule_is_read_however_it_was_saved(resave):
    text = resave(text_of("spellings"))
    assert verdict_on(certified(text), text).out.startswith("ok")


def test_it_runs_alone_on_standard_input():
    """-I and -S leave it nothing but the standard library."""
    path = RULES / "spellings.rule"
    done = subprocess.run(
        [sys.executable, "-I", "-S", recheck.__file__, "--rule", path],
        input=certificate_bytes(path.read_bytes()),
        capture_output=True,
    )
    assert (done.returncode, done.stdout[:3], done.stderr) == (0, b"ok ", b"")


def test_rows_are_found_in_every_block_of_the_index(monkeypatch):
    monkeypatch.setattr(recheck.RowIndex, "BLOCK", 2)
    text = text_of("parcel")
    assert verdict_on(certified(text), text).out.startswith("ok")
