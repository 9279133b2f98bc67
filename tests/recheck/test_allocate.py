"""`allocate` is proved inside a fold too, and its products fit int64 as lowering computes them."""

import pytest

from rulec.check import check, files_beside
from rulec.lower import lower
from rulec.prove.space import Space, Unknown
from tests.recheck.forging import forgery
from tests.recheck.support import RULES, certified, step, text_of

pytestmark = pytest.mark.process


def checked(text):
    return check(text.encode(), files_beside(RULES / "any.rule"))


def proofs(certificate):
    return step(certificate, "saving")["proofs"]


def test_each_allocate_in_a_fold_is_proved(rechecker):
    text = text_of("shares")
    certificate = certified(text)
    assert len(proofs(certificate)) == 5 * 4
    assert rechecker.on(certificate, text, "--strict").is_plain_success


def test_a_fold_without_allocate_has_no_proofs():
    assert "proofs" not in step(certified(text_of("offers")), "saving")


def test_conditions_that_the_prover_cannot_show_are_an_error(monkeypatch):
    monkeypatch.setattr(Space, "ask_at", lambda *_, **__: Unknown(None))
    assert "E117" in [finding.code for finding in checked(text_of("shares")).findings]


@pytest.mark.parametrize("key", ["1:total", "2:part", "3:whole", "4:share", "5:total"])
def test_no_proof_of_a_fold_can_be_left_out(rechecker, key):
    certificate = certified(text_of("shares"))
    del proofs(certificate)[f"allocate:{key}"]
    assert rechecker.on(certificate).check == "claim"


@forgery("shares", "claim")
def test_all_proofs_are_left_out(c):
    proofs(c).clear()


@forgery("shares", "absurd")
def test_whole_can_be_zero(c):
    c["inputs"][2]["range"][0] = "0"


@forgery("shares", "absurd")
def test_total_of_an_element_can_be_negative(c):
    c["elements"]["fields"][0]["range"][0] = "-1"


@forgery("shares", "absurd")
def test_part_can_pass_the_whole(c):
    c["constraints"][0][1] = ">="


@forgery("shares", "scope")
def test_a_proof_rests_on_the_fold_s_own_answer(c):
    proofs(c)["allocate:1:share"] = [["empty", "saving"]]


@forgery("shares", "types")
def test_held_is_an_argument(c):
    step(c, "saving")["exhausted"][2][1] = ["name", "held"]


@pytest.mark.parametrize(
    "forge",
    [
        lambda c: c["inputs"][2].update(range=["0", "30"]),
        lambda c: c["elements"]["fields"][0].update(range=["-1", "100"]),
        lambda c: c.update(constraints=[]) or c["inputs"][2].update(range=["1", "29"]),
    ],
    ids=["zero whole", "negative total", "part above whole"],
)
def test_false_conditions_are_refused_without_proofs_too(rechecker, forge):
    certificate = certified(text_of("shares"))
    del step(certificate, "saving")["proofs"]
    forge(certificate)
    assert rechecker.on(certificate).check == "claim"


FINER_WHOLE = """rule finer_whole
inputs
  total : number          range >=0 <={most}
  part  : rate[step 1%]   range >=0% <=100%
  whole : rate[step 0.1%] range >=0.1% <=100%
constraint part <= whole
outputs
  share : number round down(1)
result share = allocate(total, part, whole)
"""
MOST = (2**63 - 1) // 1000  # The count of `part` is at most 100, and the multiplier is 10.


def test_the_largest_total_passes_everywhere(rechecker):
    text = FINER_WHOLE.format(most=MOST)
    result = checked(text)
    lower(result.rule, result.verdicts)  # It raises if an operation can leave int64.
    assert rechecker.on(certified(text), text).is_plain_success


def test_one_more_overflows_only_by_the_multiplier(rechecker):
    findings = checked(FINER_WHOLE.format(most=MOST + 1)).findings
    assert [finding.code for finding in findings] == ["E108"]
    certificate = certified(FINER_WHOLE.format(most=MOST))
    certificate["inputs"][0]["range"][1] = step(certificate, "result")["extent"][1] = str(MOST + 1)
    assert rechecker.on(certificate).check == "int64"
