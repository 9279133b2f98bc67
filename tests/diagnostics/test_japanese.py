import tomllib
from string import Formatter

from rulec.diagnostics import ledger
from rulec.diagnostics.finding import say
from rulec.diagnostics.wording import CATALOGUE, japanese, word
from tests.diagnostics.source_scan import say_calls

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


def test_every_template_is_translated():
    missing = {template: place for place, template, _ in CALLS if template not in japanese()}
    assert missing == {}, f"add these to a file in {CATALOGUE}"


def test_every_translation_is_used_and_given_once():
    parts = [tomllib.loads(path.read_text("utf-8")) for path in CATALOGUE.iterdir()]
    assert set(japanese()) - TEMPLATES == set()
    assert sum(map(len, parts)) == len(japanese())


def test_a_translation_has_the_placeholders_of_its_template():
    assert [en for en, ja in japanese().items() if placeholders(en) != placeholders(ja)] == []


def test_the_scan_sees_joined_literals_and_tells_them_from_computed_ones(tmp_path):
    (tmp_path / "stage.py").write_text('say("a " "{b}", b=1)\nsay(f"a {b}")')
    assert [call[1:] for call in say_calls(tmp_path)] == [("a {b}", {"b"}), (None, set())]


def test_prose_inside_prose_is_translated_and_users_text_is_not():
    prose = say("{path}: {remark}", path="error", remark=say("error"))
    assert word(prose, "ja") == "error: エラー"


def test_the_ledger_is_in_japanese_too():
    for entry in ledger.entries().values():
        assert not entry.title.ja.isascii()
        assert not entry.explanation.ja.isascii()
