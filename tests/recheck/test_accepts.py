"""True certificates pass, and plain success is printed only when nothing is left to trust."""

import hashlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.recheck.support import (
    RULES,
    certificate_bytes,
    certified,
    run,
    step,
    text_of,
    verdict_on,
)
from tools import recheck
from tools.bench.shapes import SHAPES
from tools.corpus import CORPUS

PROJECT_RULES = Path(__file__).parents[2] / "rules"
COPYING = "table copying\n| choice | -> copy : verdict |\n| - | choice |\n"
PATHS = sorted([*RULES.glob("*.rule"), *CORPUS])


@pytest.mark.process
@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_a_true_certificate_passes(path, tmp_path):
    certificate = tmp_path / "certificate.json"
    certificate.write_bytes(certificate_bytes(path.read_bytes(), path.parent))
    verdict = run("--strict", "--rule", path, certificate)
    assert (verdict.status, verdict.err) == (0, ""), verdict
    assert "is missing" not in verdict.out


@pytest.mark.toolchain
def test_a_unit_may_have_a_full_width_digit(rechecker):
    text = (
        "rule plot v1\n\ninputs\n  size : area[m2] range >=１m２ <=9m2\n\n"
        "outputs\n  large : bool\n\n"
        "table sizes\n| size | -> large |\n| <５m２ | false |\n| >=5m2 | true |\n"
    )
    verdict = rechecker.on(certified(text), text, "--strict")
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
        ("caller", "never fires: post:base row 5"),
        ("stacked", "never fires: bands row 5"),
    ],
)
def test_a_reservation_is_listed_in_place_of_success(name, listed):
    text = text_of(name)
    verdict = verdict_on(certified(text), text, "--strict")
    assert verdict.status == 0
    assert not verdict.out.startswith("ok")
    assert listed in verdict.out


@pytest.mark.parametrize("name", ["caller", "inlined"])
def test_an_applied_file_that_is_missing_is_taken_on_trust(name):
    text = text_of(name)
    verdict = verdict_on(certified(text), text, "--strict", beside=())
    assert verdict.status == 0
    assert re.search(r"taken on trust: what apply \w+ brought in .*rule is missing", verdict.out)


def test_an_applied_file_that_is_read_leaves_nothing_on_trust():
    text = text_of("inlined")
    assert verdict_on(certified(text), text).out.startswith("ok")


def test_the_constraint_of_an_applied_rule_is_proved():
    pin = hashlib.sha256((RULES / "refund.rule").read_bytes()).hexdigest()[:16]
    text = f"""rule fixed
        inputs
          days : number range >=0 <=30
        outputs
          back : money[EUR, incl_tax] round down(1EUR)
        apply r = "refund.rule" sha256:{pin}
          paid = 90EUR
          used = days
          total = 30
          cut = 1%
    """
    verdict = verdict_on(certified(text), text, beside=[RULES / "refund.rule"])
    assert verdict.out.startswith("ok ")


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


@pytest.mark.process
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
def test_a_rule_is_read_however_it_was_saved(rechecker, resave):
    text = resave(text_of("spellings"))
    assert rechecker.on(certified(text), text).is_plain_success


@pytest.mark.process
def test_it_runs_alone_on_standard_input():
    """-I and -S leave it nothing but the standard library."""
    path = RULES / "spellings.rule"
    done = subprocess.run(
        [sys.executable, "-I", "-S", recheck.__file__, "--rule", path],
        input=certificate_bytes(path.read_bytes()),
        capture_output=True,
    )
    assert (done.returncode, done.stdout[:3], done.stderr) == (0, b"ok ", b"")


@pytest.mark.process
def test_a_verdict_that_a_copied_name_cannot_be_needs_no_arm(rechecker):
    text = text_of("offers").replace("halt -> stop with 0EUR", "#").replace("| halt ", "| skip ")
    text = text.replace("fold choice", COPYING + "fold copy")
    assert rechecker.on(certified(text), text).is_plain_success


@pytest.mark.process
def test_the_deepest_expression_is_read(rechecker):
    deep = "min(9, " * 190 + "a" + ")" * 190
    text = text_of("squares") + f"define deep : number = {deep}"
    assert rechecker.on(certified(text), text).is_plain_success


def test_a_tree_may_be_deeper_than_the_stack():
    text = text_of("parcel")
    certificate = certified(text)
    needless = [["split", "weight", []], ["empty", "weight"]]
    step(certificate, "base")["tree"][:0] = needless * 2 * sys.getrecursionlimit()
    assert verdict_on(certificate, text).out.startswith("ok")


def test_rows_are_found_in_every_block_of_the_index(monkeypatch):
    monkeypatch.setattr(recheck.RowIndex, "BLOCK", 2)
    text = text_of("parcel")
    assert verdict_on(certified(text), text).out.startswith("ok")


def nested_prefixes():
    """Prefixes of many lengths, which begin one another."""
    prefixes = sorted((f"{n:b}" for n in range(1, 200)), key=len, reverse=True)
    rows = "".join(
        f'| starts_with "{prefix}x", "{prefix}0y" | {len(prefix)} |\n' for prefix in prefixes
    )
    rows += "".join(f'| starts_with "{prefix}" | 0 |\n' for prefix in prefixes)
    return (
        "rule nested v1\ninputs\n  code : string\noutputs\n  depth : number round down(1)\n"
        f"table depths\npolicy first\n| code | -> depth |\n{rows}| - | 9 |\n"
    )


LONG = {
    "prefixes": nested_prefixes(),
    "enum": SHAPES["country"](3, 1),
    "one class": SHAPES["machine"](20, 1),
    "many classes": SHAPES["machine"](20, 1).replace("| - | - | refused |", "| - | - | at |"),
}


@pytest.mark.process
@pytest.mark.parametrize("name", LONG)
def test_a_long_table_is_accepted_only_with_each_row_s_own_call(rechecker, name):
    certificate = certified(text := LONG[name])
    assert rechecker.on(certificate, text, "--strict").is_plain_success
    reach = certificate["steps"][0]["reach"]
    reach[70] = reach[71]
    assert rechecker.on(certificate, text).check == "reach"


@pytest.mark.process
def test_a_table_may_leave_every_call_to_a_clause(rechecker):
    text = """rule bare
inputs
  member : bool
outputs
  fee : number round down(1)
table usual
| member | -> fee |
clause flat -> fee
  when member true, false
  then 3
"""
    assert rechecker.on(certified(text), text, "--strict").status == 0
