"""A rename keeps every rule's meaning, or is refused."""

import re
from codecs import BOM_UTF8
from pathlib import Path
from random import Random

import pytest

from rulec.front.resolve import load
from rulec.front.syntax.pins import pin_of
from rulec.lsp import Refused, renaming
from rulec.lsp.edits import edited
from rulec.lsp.files import Buffer, Files
from rulec.lsp.index import occurrences
from tests.lsp.support import PARCEL, RETURNS, ZONES, checked, cursor, write
from tools.corpus import CORPUS


def renamed_texts(path, place, name, files=None):
    files = files or Files({}, [str(path.parent)])
    edits, _ = renaming.rename(files, str(path), place, name)
    return {Path(each): edited(files.as_saved(each), edits[each]) for each in edits}


def rename(path, marked, name):
    texts = renamed_texts(path, cursor(path.read_text("utf-8-sig"), marked), name)
    for each, data in texts.items():
        each.write_bytes(data)
    return {each.name: data.decode() for each, data in texts.items()}


@pytest.mark.process  # git lists the ignored files
class TestInAProject:
    def test_a_shared_value_reaches_every_importer_and_renews_the_pins(self, project):
        texts = rename(project / "zones.rule", "= ¦home", "at home")
        assert texts["parcel.rule"] == PARCEL.replace("home", '"at home"')
        assert pin_of(texts["parcel.rule"].encode()) in texts["returns.rule"]
        assert checked(project / "back/returns.rule").findings == ()
        assert rename(project / "zones.rule", '"at ¦home"', "home")["parcel.rule"] == PARCEL

    def test_a_stale_pin_stays_stale(self, project):
        write(project, {"parcel.rule": PARCEL + "# edited\n"})
        texts = rename(project / "parcel.rule", "-> ¦base", "net")
        assert texts["returns.rule"] == RETURNS.replace("sent:base", "sent:net")

    def test_a_pin_is_of_the_file_as_the_editor_will_save_it(self, project):
        stored = BOM_UTF8 + PARCEL.replace("\n", "\r\n").encode()
        caller = RETURNS.replace(pin_of(PARCEL.encode()), pin_of(stored))
        write(project, {"parcel.rule": stored, "back/returns.rule": caller})
        path = project / "parcel.rule"
        buffer = Buffer("", str(path), 1, stored.removeprefix(BOM_UTF8))
        files = Files({str(path): buffer}, [str(project)])
        texts = renamed_texts(path, cursor(PARCEL, "¦light"), "small", files)
        saved = stored.replace(b"light", b"small")
        assert pin_of(saved).encode() in texts[project / "back/returns.rule"]

    def test_an_input_keeps_its_old_name_as_its_alias(self, project):
        texts = rename(project / "parcel.rule", "¦weight : mass", "重さ")
        assert "重さ(weight) : mass" in texts["parcel.rule"]
        assert "重さ = load" in texts["returns.rule"]

    def test_a_unit(self, project):
        text = """rule freight\nimport unit pallet from "zones.rule"\ninputs
            load : quantity[pallet] range >=1pallet <=9pallet\noutputs
            fee : money[EUR] round up(1EUR)\nresult fee = load * 2EUR/pallet\n"""
        write(project, {"load.rule": text})
        texts = rename(project / "load.rule", "EUR/¦pallet", "crate")
        assert texts["load.rule"] == text.replace("pallet", "crate")
        assert texts["zones.rule"] == ZONES.replace("pallet", "crate")

    def test_values_that_an_apply_matches_by_spelling_go_together(self, project):
        own = RETURNS.replace('import enum zone from "../zones.rule"', "enum zone = home | far")
        write(project, {"back/returns.rule": own})
        assert "overseas" in rename(project / "parcel.rule", "| ¦far", "overseas")["returns.rule"]
        assert checked(project / "back/returns.rule").findings == ()

    def test_a_caller_that_does_not_parse(self, project):
        write(project, {"back/returns.rule": RETURNS.replace("weight = load", "weight = = load")})
        with pytest.raises(Refused, match=r"returns.rule:14"):
            rename(project / "parcel.rule", "¦weight : mass", "grams")
        assert "net" in rename(project / "parcel.rule", "-> ¦base", "net")["returns.rule"]


CAPTURES = """\
rule captures
import std/jp/prefectures
enum plan = free | paid
group cheap = free
inputs
  chosen : plan
  nights : number range >=1 <=9
  from_ : jp_prefecture
outputs
  fee : number round up(1)
  later : plan
  is_free : bool
define base : number = nights * 2
define is_free : bool = chosen = free
table next_plan
| chosen | from_      | -> later |
| cheap  | Tokyo      | paid     |
| cheap  | not: Tokyo | free     |
| paid   | -          | paid     |
result fee = base + 1
"""


@pytest.mark.process
@pytest.mark.parametrize(
    ("marked", "name", "reason"),
    [
        ("¦chosen :", "paid", "mean something else"),  # the cells `paid` would read the input
        ("= ¦free |", "chosen", "mean something else"),  # and `chosen = chosen` is always true
        ("define ¦base", "fee", "mean something else|would cause"),
        ("group ¦cheap", "free", "mean something else|would cause"),
        ("¦nights :", "base", "E034"),
        ("¦nights :", "table", "would cause"),
        ("¦nights :", "a + b", "cannot be a name"),
        ("¦nights :", "", "cannot be a name"),
        ("| ¦Tokyo", "Edo", "comes with rulec"),
        ("¦inputs", "x", "no name here"),
    ],
)
def test_a_refusal(tmp_path, marked, name, reason):
    write(tmp_path, {"a.rule": CAPTURES})
    assert checked(tmp_path / "a.rule").ok
    with pytest.raises(Refused, match=reason):
        rename(tmp_path / "a.rule", marked, name)


@pytest.mark.process
def test_a_use_that_the_index_missed_is_noticed(project, monkeypatch):
    complete = renaming.of_symbols
    monkeypatch.setattr(renaming, "of_symbols", lambda *given: complete(*given)[:-1])
    with pytest.raises(Refused):
        rename(project / "parcel.rule", "-> ¦base", "net")


@pytest.mark.campaign
@pytest.mark.parametrize("path", CORPUS[::3], ids=lambda path: path.stem)
def test_a_renamed_rule_of_the_corpus_still_checks(path):
    module = load(path.read_bytes(), Files({}).read, str(path))
    names = [each for each in occurrences(module) if not each.symbol.is_standard]
    for found in Random(path.stem).sample(names, 5):
        try:
            texts = renamed_texts(path, found.span, "a_new_name", Files({}))
        except Refused as refusal:
            assert re.search("E032|E11[69]|W1[12]", str(refusal))  # a contract or a source has it
            continue
        assert b"a_new_name" in texts[path]
        for each in texts:
            assert checked(each, lambda p, new=texts: new.get(p) or p.read_bytes()).ok
        return
    pytest.fail("every rename was refused")
