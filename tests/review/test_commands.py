"""`rulec doc` as Markdown, and `rulec graph`."""

import json
import re
from pathlib import Path

import pytest
from defusedxml import ElementTree
from markdown_it import MarkdownIt

from rulec.report import ledger
from tests.front.taxed import rule_with
from tests.versions.support import FEE, write
from tools.corpus import CORPUS

RULES = Path(__file__).parents[2] / "rules"


@pytest.mark.process
def test_every_corpus_rule_has_a_page_for_customers(rulec):
    """The pipeline writes the approver's pages of them all."""
    ran = rulec("doc", str(RULES), "--audience", "customer", "--out", "pages")
    assert (ran.status, ran.err) == (0, "")
    assert len(list(Path("pages").glob("*.customer.md"))) == len(CORPUS)


def test_the_page_says_what_was_not_checked(rulec):
    page = rulec("doc", write("fee.rule", FEE)).out
    assert "Proved: the tables have no gap" in page
    assert "It has no examples" in page and "No row was compared with one" in page


def test_an_open_claim_is_never_shown_as_proved(rulec):
    page = rulec("doc", write("demo.rule", ledger.entries()["W114"].rule)).out
    assert "Left open" in page and "Proved: the tables" not in page


def test_a_rule_with_a_gap_gets_a_graph_but_no_page(rulec):
    rule = write("fee.rule", FEE.replace(">=2000g", ">2000g"))
    ran = rulec("doc", rule, "--out", "pages")
    assert ran.status == 1 and "E101" in ran.err and not Path("pages").exists()
    edges = json.loads(rulec("graph", rule).out)["edges"]
    assert {(edge["from"], edge["to"]) for edge in edges} == {
        ("to", "base"),
        ("weight", "base"),
        ("base", "fee"),
        ("value", "fee"),
    }


def test_a_table_stands_beside_its_source(rulec):
    page = rulec("doc", str(RULES / "utilities/jp_water_chikugo.rule")).out
    copy = RULES / "utilities/sources/jp_water_chikugo.md.fragments/表1.tsv"
    cells = {cell for line in copy.read_text("utf-8").splitlines()[1:] for cell in line.split("\t")}
    assert all(cell in MarkdownIt().enable("table").render(page) for cell in cells)


def test_markdown_obeys_none_of_a_rules_text(rulec):
    hostile = "<b>x</b> [a](http://example.com) *c* `d` | e"
    text = FEE.replace("enum", f'description "{hostile}"\nenum').replace(
        "4EUR |", f"4EUR | # {hostile}"
    )
    page = MarkdownIt().enable("table").render(rulec("doc", write("fee.rule", text)).out)
    assert page.count("&lt;b&gt;x&lt;/b&gt; [a](http://example.com) *c* `d` | e") == 2


def test_a_customer_sees_no_comment(rulec):
    rule = write("fee.rule", FEE.replace("4EUR |", "4EUR | # our margin is thin"))
    assert "margin" in rulec("doc", rule).out
    assert "margin" not in rulec("doc", rule, "--audience", "customer").out


@pytest.mark.parametrize("name", ["pricing/cart_delivery", "tax/jp_income_tax"])
def test_the_picture_names_every_input(rulec, name):
    path = str(RULES / f"{name}.rule")
    nodes = json.loads(rulec("graph", path).out)["nodes"]
    drawn = "".join(ElementTree.fromstring(rulec("graph", path, "--format", "svg").out).itertext())
    mermaid = rulec("graph", path, "--format", "mermaid").out
    inputs = [node["name"] for node in nodes if node["kind"] == "input"]
    assert inputs and all(name in drawn and name in mermaid for name in inputs)


@pytest.mark.parametrize("form", ["markdown", "html"])
@pytest.mark.parametrize(
    ("lang", "words"), [("en", "drops the tax flag"), ("ja", "区別が外れます")]
)
def test_the_page_says_where_a_tax_flag_is_dropped(rulec, form, lang, words):
    def lines_on_flags(body):
        ran = rulec("doc", write("a.rule", rule_with(body)), "--format", form, "--lang", lang)
        assert ran.status == 0
        return [line for line in re.split("\n|<tr", ran.out) if words in line]

    [line] = lines_on_flags("define bare : money[EUR] = min(5EUR, gross)\nresult total = bare")
    assert "bare" in line and "incl_tax" in line
    assert lines_on_flags("result total = plain") == []


def test_the_page_lists_what_was_edited(rulec):
    old = (
        "rule fee v1\ninputs\n  x : number  range >=0 <=9\noutputs\n  fee : number  round up(1)\n"
        "define gone : number = x\n"
        "table t\npolicy first\n| x | -> base : number |\n| 1 | 5 |\n| 2 | 6 |\n| - | 7 |\n"
        "result fee = base + gone\n"
    )
    new = old.replace("gone", "fresh").replace("up(1)", "up(2)").replace("| 7 |", "| 8 |")
    new = new.replace("| 1 | 5 |\n| 2 | 6 |", "| 2 | 6 |\n| 1 | 5 |")
    page = rulec("doc", write("new.rule", new), "--since", write("old.rule", old)).out
    listed = page.partition("What was edited")[2].partition("This list is a guide")[0]
    rounding = "rounded up, away from zero, to a multiple of"
    assert listed.strip().splitlines() == [
        "- Rows of `t` that are changed, new or removed: 1. They are marked below.",
        "- The rows of `t` are in another order.",
        "- `fresh` is new.",
        "- `gone` was removed.",
        "- `fee`: `base` + `fresh` (was `base` + `gone`)",
        f"- `fee`: {rounding} 2 (was {rounding} 1)",
    ]
