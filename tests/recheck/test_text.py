"""A certificate for one rule does not pass for another, even with the digest swapped."""

import hashlib
import re
from pathlib import Path

import pytest

from tests.recheck.support import certificate_bytes, certified, text_of, verdict_on

LINES = Path(__file__).with_name("edits.txt").read_text(encoding="utf-8").splitlines()
EDITS = [line.replace("\\n", "\n").split(" ~ ") for line in LINES if not line.startswith("#")]


@pytest.mark.parametrize(("name", "old", "new", "named"), EDITS)
def test_an_edited_rule_is_told_from_its_old_certificate(name, old, new, named):
    text = text_of(name)
    assert text.count(old) == 1
    verdict = verdict_on(certified(text), text.replace(old, new))
    assert verdict.check == "text"
    assert named in verdict.out


@pytest.mark.parametrize("bound", [f"<={2**63}", f">=-{2**63}"])
def test_a_range_past_int64_is_not_cut_to_fit(bound):
    text = text_of("squares").replace("inputs", "inputs\n  wide : number contract_only")
    verdict = verdict_on(certified(text), text.replace("contract_only", f"range {bound}"))
    assert (verdict.check, "wide" in verdict.out) == ("text", True)


@pytest.mark.process
def test_another_file_s_digest(rechecker):
    source = text_of("parcel").encode()
    assert rechecker.on_bytes(certificate_bytes(source), source + b"# a note").check == "digest"


@pytest.mark.process
@pytest.mark.parametrize(
    ("old", "new"),
    [("", ""), ("\n", "\r\n"), ("apply post = ", "  apply\u3000post=")],
)
def test_an_applied_file_must_be_the_one_pinned(rechecker, tmp_path, old, new):
    changed = tmp_path / "parcel.rule"
    changed.write_text(text_of("parcel") + "# a note", encoding="utf-8")
    text = text_of("caller").replace(old, new)
    assert rechecker.on(certified(text), text, beside=[changed]).check == "digest"


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("| 6  ", "| 8  ", "t:special row 2"),
        ("<=20", "<=19", "the range of total"),
        ("round up(1)", "round down(1)", "output points"),
        ("down(0.1%)", "down(0.5%)", "the type of t:share"),
        ("points + 1", "points + 2", "the expression of t:result"),
        ("modest = low, mid", "modest = low", "t:usual row 1"),
        ("overrides special:one", "overrides usual", "what t:capital overrides"),
        ("low | mid | high", "low | mid | high | more", "enum grade"),
    ],
)
def test_an_edited_applied_file_is_told_even_with_a_new_pin(tmp_path, old, new, named):
    terms, text = text_of("terms"), text_of("inlined")
    assert terms.count(old) == 1
    changed = tmp_path / "terms.rule"
    changed.write_bytes(terms.replace(old, new).encode())
    digest = hashlib.sha256(changed.read_bytes()).hexdigest()
    certificate = certified(text) | {"files": {"terms.rule": digest}}
    verdict = verdict_on(
        certificate, re.sub(r"(?<=sha256:)\w+", digest[:16], text), beside=[changed]
    )
    assert verdict.check == "text"
    assert named in verdict.out


@pytest.mark.process
def test_a_pin_in_a_comment_is_not_compared(rechecker):
    text = text_of("caller") + f'# apply old = "parcel.rule" sha256:{"0" * 16}\n'
    assert rechecker.on(certified(text), text).status == 0


@pytest.mark.process
def test_an_edited_comment_needs_only_a_new_digest(rechecker):
    text = text_of("parcel")
    assert rechecker.on(certified(text), text + "# a note").is_plain_success


CENTS = """rule cents
inputs
  gross : money[EUR, incl_tax] range >=0EUR <=9EUR
outputs
  total : money[EURc] round down(1EURc)
result total = FORMULA
"""


@pytest.mark.parametrize(
    ("written", "certified_as", "check"),
    [
        ("gross", "gross / 1EUR * 100EURc", None),
        ("gross * 2 + 1EUR", "100EURc + gross + gross", None),
        ("gross", "gross / 1EUR * 99EURc", "text"),
        ("gross + excl_tax(gross)", "gross + gross", "text"),
        ("gross + 1", "gross + 1EUR", "text"),
        ("gross * gross", "gross * gross / 1EUR", "text"),
        ("gross + 0EUR / (gross / 1EUR)", "gross", "text"),
        ("gross + 0 * allocate(gross, 2, 1)", "gross", "text"),
    ],
)
def test_formulas_agree_if_they_are_equal_well_typed_and_proved(written, certified_as, check):
    certificate = certified(CENTS.replace("FORMULA", certified_as))
    verdict = verdict_on(certificate, CENTS.replace("FORMULA", written))
    assert (verdict.check, verdict.is_plain_success) == (check, check is None)
