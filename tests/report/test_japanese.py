import json
import re
import tomllib
from collections import Counter
from itertools import chain
from string import Formatter

import pytest

from rulec.report import ledger
from rulec.report.finding import say
from rulec.report.wording import CATALOGUE, japanese, word
from tests.report.source_scan import say_calls
from tests.report.support import reproduce

CALLS = list(say_calls())
TEMPLATES = {template for _, template, _ in CALLS}


def placeholders(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name is not None}


def test_every_template_is_a_literal_and_is_given_its_values():
    assert [
        place
        for place, template, given in CALLS
        if template is None or (None not in given and placeholders(template) != given)
    ] == []


def fail_with(advice, lines):
    if lines:
        pytest.fail("\n".join([advice, *lines]), pytrace=False)


def toml_key(template):
    return json.dumps(template, ensure_ascii=False)


def test_every_template_is_translated():
    missing = {text: place for place, text, _ in CALLS if not japanese().get(text)}
    lines = [f'{toml_key(text)} = ""  # {place}' for text, place in missing.items()]
    fail_with(f"Fill these in, in the package's file in {CATALOGUE}:", lines)


def test_every_translation_is_used():
    orphans = sorted(set(japanese()) - TEMPLATES)
    fail_with(f"Remove these from {CATALOGUE}:", list(map(toml_key, orphans)))


def test_no_template_is_translated_twice():
    parts = [tomllib.loads(path.read_text("utf-8")) for path in CATALOGUE.iterdir()]
    assert [text for text, times in Counter(chain(*parts)).items() if times > 1] == []


def test_a_translation_has_the_placeholders_of_its_template():
    assert [en for en, ja in japanese().items() if placeholders(en) != placeholders(ja)] == []


def test_the_scan_sees_joined_literals_and_tells_them_from_computed_ones(tmp_path):
    (tmp_path / "stage.py").write_text('say("a " "{b}", b=1)\nsay(f"a {b}")')
    assert [call[1:] for call in say_calls(tmp_path)] == [("a {b}", {"b"}), (None, set())]


def test_prose_inside_prose_is_translated_and_users_text_is_not():
    prose = say("{path}: {remark}", path="error", remark=say("error"))
    assert word(prose, "ja") == "error: エラー"


@pytest.mark.parametrize("code", ledger.entries())
def test_no_sentence_of_a_report_stays_in_english(code):
    _, findings = reproduce(ledger.entries()[code])
    for finding in findings:
        for prose in (*finding.notes, *(span.label for span in finding.spans)):
            assert re.search("[ぁ-ん一-龥]", word(prose, "ja"))


def test_the_ledger_is_in_japanese_too():
    for entry in ledger.entries().values():
        assert not entry.title.ja.isascii()
        assert not entry.explanation.ja.isascii()
