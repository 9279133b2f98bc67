"""A certificate for one rule does not pass for another, even with the digest swapped."""

from pathlib import Path

import pytest

from tests.recheck.support import certificate_bytes, certified, run_on_bytes, text_of, verdict_on

LINES = Path(__file__).with_name("edits.txt").read_text(encoding="utf-8").splitlines()
EDITS = [line.replace("\\n", "\n").split(" ~ ") for line in LINES if not line.startswith("#")]


@pytest.mark.parametrize(("name", "old", "new", "named"), EDITS)
def test_an_edited_rule_is_told_from_its_old_certificate(name, old, new, named):
    text = text_of(name)
    assert text.count(old) == 1
    verdict = verdict_on(certified(text), text.replace(old, new))
    assert verdict.check == "text"
    assert named in verdict.out


def test_another_file_s_digest():
    source = text_of("parcel").encode()
    assert run_on_bytes(certificate_bytes(source), source + b"# a note").check == "digest"


def test_an_edited_comment_needs_only_a_new_digest():
    text = text_of("parcel")
    assert verdict_on(certified(text), text + "# a note").out.startswith("ok")
