"""The Lean re-checker on lists, guards, lemmas, claims and other files: true and forged."""

import json
import shutil
import tempfile
from pathlib import Path

import pytest

from rulec.certificate import certify
from rulec.check import check, files_beside
from rulec.vectors import build_suite
from tests.recheck.composed import FOLDER, certified, edited, text_of
from tests.recheck.support import step

pytestmark = pytest.mark.toolchain

HEAD = """rule forged
inputs
  d : number range >=0 <=5
elements xs
  x : number range >=1 <=5
elements ys
  y : number range >=1 <=5
outputs
  out : number round down(1)
result out = 1
"""


@pytest.fixture
def folder(lean):
    """A copy of the files that the rules read, where a container sees it."""
    with tempfile.TemporaryDirectory(dir=lean.scratch) as scratch:
        shutil.copytree(FOLDER / "lib", Path(scratch, "lib"))
        yield Path(scratch)


def in_folder(lean, folder, text, certificate, *options):
    (folder / "a.rule").write_bytes(text.encode())
    (folder / "a.json").write_text(json.dumps(certificate), encoding="utf-8")
    return lean.run("--strict", "--rule", folder / "a.rule", *options, folder / "a.json")


def with_vectors(lean, folder, text, suite=None):
    checked = check(text.encode(), files_beside(folder / "a.rule"))
    for name, content in (suite or build_suite(checked.rule, checked.verdicts)).items():
        (folder / name).write_bytes(content)
    certificate = json.loads(certify(checked.rule, checked.evidence))
    return in_folder(lean, folder, text, certificate, "--vectors", folder)


def move(certificate, name, phase, **more):
    """Puts the step last."""
    moved = step(certificate, name)
    certificate["steps"].remove(moved)
    moved.pop("pass", None)
    certificate["steps"].append(moved | {"phase": phase} | more)


# ---- The meaning


@pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.rule")))
def test_it_accepts_each_rule_and_gives_our_answers(lean, folder, name):
    verdict = with_vectors(lean, folder, text_of(name))
    assert (verdict.status, verdict.err) == (0, ""), verdict
    assert "agrees on" in verdict.out and "agrees on 0 answers" not in verdict.out


def test_a_planted_wrong_share_is_told(lean, folder):
    text = edited(edited(HEAD, "result out = 1", ""), "out : number", "out : number[]")
    text += "count n over xs range <=9\ndefine out : number = spread(d, x)\n"
    call = {"d": 4, "xs": [{"x": 1}] * 3, "ys": []}
    for shares, check_ in ([1, 1, 2], None), ([2, 1, 1], "vectors"):
        line = json.dumps({"in": call, "observed": {"out": shares}, "trace": []})
        verdict = with_vectors(lean, folder, text, {"a.expected.jsonl": line.encode()})
        assert verdict.check == check_ and verdict.status == bool(check_), verdict


REASONS = """rule reasons
enum action = take | skip
elements xs
  x : number range >=0 <=100
  a : action
outputs
  out : number round down(1)
define g : number = x range <=90
sum s over xs of x range <=120
table t
| a | -> w : action |
| - | a |
fold w over xs
  take -> take_unique g
  skip -> next
  empty -> 0
  exhausted -> held
"""


@pytest.mark.parametrize(
    ("elements", "first", "other"),
    [
        ("1 take, 1 take, 95 skip", "contradiction", "input"),
        ("1 take, 95 take", "input", "contradiction"),
        ("1 take, 1 take, 80 skip, 80 skip", "contradiction", "input"),
        ("80 skip, 80 skip, 1 take, 1 take", "input", "contradiction"),
    ],
)
def test_the_first_reason_to_refuse_is_the_one_given(lean, folder, elements, first, other):
    xs = [{"x": int(x), "a": a} for x, a in map(str.split, elements.split(","))]
    for refusal, status in (first, 0), (other, 1):
        line = json.dumps({"in": {"xs": xs}, "refused": refusal})
        verdict = with_vectors(lean, folder, REASONS, {"a.refused.jsonl": line.encode()})
        assert verdict.status == status, verdict


# ---- What is known of an element says nothing once the list may be empty

OF_ELEMENTS = {
    "guard": ("d", "define g : number = d - x range >=0\n"),
    "sum": ("s", "sum s over xs of x range <=9\ndefine later : number = s - x\n"),
    "max": ("s", "max s over xs of x empty 0\ndefine later : number = s - x\n"),
}
# A hidden variable is out of scope, and a hidden fact is 0 <= 0, which refutes nothing.
OUT_OF_SCOPE = ("scope", "absurd")


def positive_for_each(lean, kind):
    """A true certificate that a value which runs once is positive, as each element sees it."""
    name, above = OF_ELEMENTS[kind]
    certificate = certified(f"{HEAD}{above}derive h : number = {name} + 0 * x range >=1 <=9\n")
    step(certificate, "h")["expression"] = ["name", name]
    assert step(certificate, "h")["proofs"]["below"] and lean.on(certificate).status == 0
    return certificate


@pytest.mark.parametrize("kind", OF_ELEMENTS)
def test_a_step_that_runs_once_cannot_use_it(lean, kind):
    certificate = positive_for_each(lean, kind)
    move(certificate, "h", "after")
    assert lean.on(certificate).check in OUT_OF_SCOPE


@pytest.mark.parametrize("kind", OF_ELEMENTS)
def test_a_pass_over_another_list_cannot_use_it(lean, kind):
    certificate = positive_for_each(lean, kind)
    move(certificate, "h", "each", **{"pass": len(certificate["passes"])})
    certificate["passes"].append("ys")
    assert lean.on(certificate).check in OUT_OF_SCOPE


def test_a_signed_sum_bounds_no_element(lean):
    text = f"{HEAD}count n over xs range <=9\nsum s over xs of x range >=0 <=9\n"
    certificate = certified(text + "derive h : number = s - x range >=0 <=99\n")
    certificate["elements"][0]["fields"][0]["range"][0] = "-1"
    step(certificate, "h")["extent"][1] = "10"
    assert lean.on(certificate).check == "absurd"


def test_a_max_of_some_elements_bounds_none(lean):
    text = f"{HEAD}define big : bool = x > 2\nmax s over xs of x empty 0\n"
    certificate = certified(text + "derive h : number = s - x range >=0 <=9\n")
    step(certificate, "s")["where"] = "big"
    assert lean.on(certificate).check == "absurd"


def test_the_empty_answer_of_a_fold_cannot_use_a_guard_of_elements(lean):
    text = edited(REASONS, "elements xs", "inputs\n  d : number range >=0 <=5\nelements xs")
    text = edited(text, "= x range <=90", "= d - x range >=1")
    certificate = certified(edited(text, "take_unique g", "take_first allocate(d, d, d)"))
    assert lean.on(certificate).status == 0
    fold = step(certificate, "out")
    fold["empty"], fold["arms"][0]["value"] = fold["arms"][0]["value"], fold["empty"]
    assert lean.on(certificate).check in OUT_OF_SCOPE


def test_an_earlier_step_cannot_use_a_guard(lean):
    text = f"{HEAD}define g : number = d range >=1\nderive h : number = d range >=1 <=5\n"
    certificate = certified(text)
    assert lean.on(certificate).status == 0
    move(certificate, "g.range", "before")
    assert lean.on(certificate).check in OUT_OF_SCOPE


# ---- Machines

DOOR = """rule door
enum state = open | shut
inputs
  now  : state
  size : number range >=0 <=9
outputs
  later : state
table moves
| now | -> later |
| -   | shut     |
machine m over moves
  carry now -> later
  held size
  initial open
  final shut
"""


@pytest.mark.parametrize("by_strategy", [False, True])
def test_a_run_does_not_finish_where_a_guard_refuses(lean, by_strategy):
    certificate = certified(DOOR)
    if by_strategy:
        strategy = {"next": "shut", "call": {"now": "open", "size": 0}, "formulas": {}}
        strategy["proofs"] = {"next": [["empty", "later"]]}
        certificate["machine"]["classes"][0] |= {"finish": {}, "strategies": {"open": strategy}}
    assert lean.on(certificate).status == 0
    guarded = certified(edited(DOOR, "table", "define g : number = size range <=8\ntable"))
    certificate["steps"].append(step(guarded, "g.range"))
    assert lean.on(certificate).check == "finish"


# ---- Lemmas

TOTALS = HEAD + (
    "define twice : number = x * 2\nsum one over xs of x range <=50\n"
    "sum two over xs of twice range <=100\nsum other over ys of y range <=50\n"
    "max top over xs of x empty 0\nclaim one <= two\n"
)


@pytest.mark.parametrize(
    ("change", "refused_by"),
    [
        ({}, None),
        ({"weights": {"one": "3", "two": "-1"}}, "absurd"),
        ({"weights": {"one": "-1", "two": "1"}}, "absurd"),
        ({"weights": {"one": "1", "other": "-1"}}, "lemma"),
        ({"weights": {"one": "1", "top": "-1"}}, "lemma"),
        ({"weights": {}}, "lemma"),
        ({"over": "ys"}, "lemma"),
        ({"tree": []}, "tree"),
    ],
)
def test_a_wrong_lemma(lean, change, refused_by):
    certificate = certified(TOTALS)
    step(certificate, "always.check")["lemmas"][0] |= change
    assert lean.on(certificate).check == refused_by


@pytest.mark.parametrize("name", ["result", "twice"])
def test_a_lemma_comes_after_its_totals_and_outside_a_pass(lean, name):
    certificate = certified(TOTALS)
    step(certificate, name)["lemmas"] = step(certificate, "always.check")["lemmas"]
    assert lean.on(certificate).check == "lemma"


def test_wrong_signs(lean):
    certificate = certified(text_of("rates"))
    trees = [tree for it in certificate["steps"] for tree in it["proofs"].values()]
    node = next(node for tree in trees for node in tree if node[0] == "signs")
    node[2:4] = [-node[2], -node[3]]
    assert lean.on(certificate).check == "absurd"


# ---- Passes, spreads and reductions


@pytest.mark.parametrize("passes", [["ys", "xs"], ["xs"], ["xs", "zs"], ["xs", "ys", "xs"]])
def test_passes_that_do_not_fit_the_steps(lean, passes):
    assert lean.on(certified(TOTALS) | {"passes": passes}).check == "phase"


@pytest.mark.parametrize(
    ("name", "change", "refused_by"),
    [
        ("extra.weights", {"range": ["0", str(2**62)]}, "int64"),
        ("extra.share", {"whole": "balance"}, "phase"),
        ("extra.share", {"total": "floor"}, "types"),
        ("extra.share", {"total": "extra.2"}, "phase"),
        ("lowest.found", {"empty": ["name", "amount"]}, "phase"),
        ("latest", {"where": "day"}, "types"),
        ("entries", {"range": ["0", str(2**62)]}, "int64"),
    ],
)
def test_a_forged_step(lean, name, change, refused_by):
    certificate = certified(text_of("ledger"))
    step(certificate, name).update(change)
    assert lean.on(certificate).check == refused_by


def test_a_signed_sum_needs_a_count(lean):
    certificate = certified(text_of("ledger"))
    counted = step(certificate, "entries.every")
    counted |= {"expression": ["literal", ["number", "1"], {"kind": "number"}, 1]}
    counted |= {"type": {"kind": "number"}, "extent": ["1", "1", 1]}
    step(certificate, "entries")["step"] = "sum"
    assert lean.on(certificate).check == "types"


def test_a_rank_is_of_an_enum(lean):
    certificate = certified(text_of("ordered"))
    step(certificate, "hazard.1")["expression"] = ["rank", ["name", "active"]]
    assert lean.on(certificate).check == "types"


def test_an_output_over_another_list(lean):
    certificate = certified(text_of("applied_list"))
    certificate["outputs"][1]["over"] = "fees"
    assert lean.on(certificate).check == "phase"


# ---- Claims and files


def test_an_undecided_claim_is_listed_and_tried(lean):
    certificate = certified(f"{HEAD}claim d < 9\n")
    claim = step(certificate, "always.check")
    claim["proofs"] = {}
    assert "not proved: a claim" in lean.on(certificate).out
    assert lean.on(certificate, None, "--strict").check == "strict"
    claim["expression"] = json.loads(edited(json.dumps(claim["expression"]), '"9"', '"2"'))
    assert lean.on(certificate).check == "claim"


def test_only_a_claim_may_be_undecided(lean):
    certificate = certified(f"{HEAD}define q : number = 1 / (d + 1)\n")
    step(certificate, "q.check")["proofs"] = {}
    assert lean.on(certificate).check == "claim"


def test_a_trend_fails_strict_only_if_it_is_undecided(lean):
    certificate = certified(text_of("ordered"))
    verdict = lean.on(certificate, None, "--strict")
    assert verdict.status == 0 and "not re-checked: that accepted never falls" in verdict.out
    certificate["trends"][0]["proved"] = False
    assert lean.on(certificate, None, "--strict").check == "strict"


@pytest.mark.parametrize("file", ["lib/common.rule", "lib/rebate.rule", "lib/tier_of.rule"])
def test_each_file_that_is_read_has_its_digest(lean, folder, file):
    certificate = certified(text := text_of("nested"))
    others = {path: digest for path, digest in certificate["files"].items() if path != file}
    assert in_folder(lean, folder, text, certificate | {"files": others}).check == "digest"
    (folder / file).write_bytes((folder / file).read_bytes() + b"\n")
    assert in_folder(lean, folder, text, certificate).check == "digest"
    (folder / file).unlink()
    assert in_folder(lean, folder, text, certificate).check == "digest"
