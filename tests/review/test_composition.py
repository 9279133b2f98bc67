"""Lists, guards, claims, shared enums and nested rules, on the page and in the graph."""

import dataclasses
import json
import re
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from rulec.check import check, files_beside
from rulec.core.expressions import Ref
from rulec.front.types.functions import _FUNCTIONS
from rulec.origin.formulas import Operation
from rulec.report.inline import plain
from rulec.report.writers.markdown import write_markdown
from rulec.review.context import gather
from rulec.review.formulas import in_words
from rulec.review.pages import approvers_page
from rulec.review.phrases import lexicon_of
from tests.sources.support import edit, read, write

COMPOSED = Path(__file__).parents[1] / "composition"
NAMES = sorted(path.name for path in COMPOSED.glob("*.rule"))
PARCEL = """\
rule parcel v1
enum service = post "By post" | van "Our own van"
inputs
  weight : mass[g]  range >=1g <=20kg
  by_way : service
outputs
  fee : money[EUR]  round up(1EUR)  range <=9EUR
table tariff
| by_way | weight | -> fee |
| post   | <2kg   | 4EUR   |
| post   | >=2kg  | 9EUR   |
| van    | -      | 7EUR   |
claim by_way = post or fee = 7EUR
claim fee never falls as weight rises when by_way = post
"""


@pytest.fixture
def composed(rulec):
    shutil.copytree(COMPOSED, "new")
    return rulec


def page_of(rulec, *arguments):
    ran = rulec("doc", *arguments)
    assert (ran.status, ran.err) == (0, "")
    return ran.out.replace("\\", "").replace("\xa0", " ")


@pytest.mark.parametrize("name", _FUNCTIONS)
def test_every_function_has_a_phrase(name):
    count = _FUNCTIONS[name][0]
    with_mode = name == "add_months" or name.endswith("_between")
    operands = tuple(Ref(f"operand{at}") for at in range(count - with_mode))
    words = in_words(Operation(name, operands, "up" * with_mode), lexicon_of())
    assert all(each.name in plain(words, lang) for each in operands for lang in ("en", "ja"))
    assert plain(words, "en") != plain(words, "ja")


def test_a_folder_gets_a_page_for_each_rule_and_no_page_has_an_internal_name(composed):
    ran = composed("doc", "new", "--out", "pages", "--lang", "ja")
    written = {Path(line).stem for line in ran.out.split()}
    assert ran.status == 0 and "common" not in written
    assert {Path(name).stem for name in NAMES} < written
    for page in Path("pages").iterdir():
        assert not re.findall(r"`[^\W\d][\w:]*\.\w+`", page.read_text("utf-8")), page


@pytest.mark.parametrize("command", ["doc", "graph", "export dmn", "export xlsx"])
def test_a_shared_file_is_no_rule(composed, command):
    ran = composed(*command.split(), "new/lib/common.rule")
    assert (ran.status, ran.out) == (2, "") and "holds shared enums" in ran.err


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("ledger", [
            "`entries` = the number of the items of `postings`",
            "the total of `amount` over the items of `postings` in which `kind` = `credit`",
            "the least `amount` among the items of `postings`; if there are none, `floor`",
            "The case is refused unless `lowest` ≥ −500.00 EUR.",
            "- `postings` has at most 100 items",
            "a list with one item for each of `postings`, in the same order",
            "in proportion to ([`amount`, without any minus sign] + 0.01 EUR)]",
        ]),
        ("guarded", ["- `area` > 0 and `area` ≤ 10,000\n- `ratio` < 0.5"]),
        ("per_line", [
            "- `vat:due` ≤ 1,000.00 EUR, for each item of `lines`",
            "| Proved | It always holds that `tax` ≤ `price`, for each item of `lines`. |",
            "| Proved | It always holds that `nets` + `taxes` = `gross`. |",
        ]),
        ("two_folds", ["### `best`\n\nGo through `bids`", "| `poor` | Look at no more items. |"]),
        ("ordered", [
            "| `own` | one of: `Low`, `medium`, `High risk` |",
            "Low (`low`) < `medium` < High risk (`high`) < `severe`",
            "| 3 | any | `High risk` or `severe` |",
            "if there are none, `Low`",
            "| `Low` | `severe` | `High risk` | `hazard` = `medium`",
        ]),
        ("nested", [
            "This is `tier` of the shared file lib/common.rule",
            "| `remote` | `Web shop`, `phone` |",
            "`now:status:` come from another rule, lib/tier_of.rule. It is not pinned",
            "`now:earned` = `earned`; if that is not given, 0 kpt",
            "- lib/tier_of.rule: `",
        ]),
        ("applied_list", ["Its list `items` is `fees` here.", "`fees` is a list."]),
        ("applied_collect", [
            "`audit:notes`, read as: `late` → `overdue`",
            "`penalty` = [`audit:penalty`, rounded up, away from zero, to a multiple of 0.10 EUR]",
        ]),
    ],
)  # fmt: skip
def test_each_construct_is_in_words(composed, name, phrases):
    page = page_of(composed, f"new/{name}.rule")
    assert [each for each in phrases if each not in page] == []


def claims_shown(evidence_of):
    data, beside = PARCEL.encode(), files_beside(Path("parcel.rule"))
    checked = check(data, beside)
    context = gather(data, beside, checked)
    context = dataclasses.replace(context, evidence=evidence_of(checked.evidence))
    page = write_markdown([approvers_page(context)], "en").replace("\xa0", " ")
    return page, re.findall(r"(?m)^\| (.*) \| (It always holds.*|`fee` never.*) \|$", page)


def test_a_claim_is_called_proved_only_with_its_evidence():
    page, shown = claims_shown(lambda evidence: evidence)
    assert shown == [
        ("Proved", "It always holds that `fee` ≤ 9 EUR."),
        ("Proved", "It always holds that `by_way` = `By post` or `fee` = 7 EUR."),
        (
            "Proved",
            "`fee` never falls as `weight` rises, the other inputs being equal. "
            "This is claimed only among cases in which `by_way` = `By post`.",
        ),
    ]
    assert "Each claim that the rule makes is proved (3 in all)" in page
    page, shown = claims_shown(lambda evidence: replace(evidence, definitions={}, trends=[False]))
    assert [standing for standing, _ in shown[1:]] == ["**Left open**"] * 2
    assert "Claims left open: " in page and "Each claim that" not in page


@pytest.mark.parametrize(
    ("name", "file", "old", "new", "words"),
    [
        ("nested", "lib/common", '"Web shop"', '"Online"', "`web`: “Online” (was “Web shop”)"),
        ("nested", "lib/common", "= web, phone", "= phone, web", "common.rule, which this"),
        ("nested", "lib/tier_of", "10000pt", "9000pt", "9,000 pt (was at least 10,000 pt)"),
        ("nested", "lib/tier_of", "10000pt", "9000pt", "`Plus ★` → `The 'Elite' <club> & co`"),
        ("guarded", "guarded", "range <0.5", "range <0.6", "`ratio` < 0.6 (was `ratio` < 0.5)"),
        ("ordered", "ordered", "claim worst >= own\n", "", "no longer claimed: It always holds"),
        ("ordered", "ordered", "range <=high", "range >=medium", "(was `hazard` ≤ `High risk`)"),
        ("two_folds", "two_folds", "take_first price", "take_first 2 * price", "Take 2 × `price`"),
        ("ledger", "ledger", "day where kind = debit", "day", "(was the greatest `day` among"),
    ],
)  # fmt: skip
def test_since_shows_each_kind_of_edit(composed, name, file, old, new, words):
    write(f"new/{name}.rule", re.split("\n(?:sequence|examples)", read(f"new/{name}.rule"))[0])
    shutil.copytree("new", "old")
    edit(f"new/{file}.rule", old, new)
    assert words in page_of(composed, f"new/{name}.rule", "--since", f"old/{name}.rule")


def graph_of(rulec, name):
    graph = json.loads(rulec("graph", f"new/{name}.rule").out)
    nodes = {node["name"]: node for node in graph["nodes"]}
    edges = {(edge["from"], edge["to"]): edge["kind"] for edge in graph["edges"]}
    assert {end for edge in edges for end in edge} <= nodes.keys()
    return nodes, edges


@pytest.mark.parametrize("name", NAMES)
def test_the_graph_has_only_written_names(composed, name):
    nodes, _ = graph_of(composed, name.removesuffix(".rule"))
    assert not [each for each in nodes if "." in each]
    assert composed("graph", f"new/{name}", "--format", "svg").out.startswith("<svg")


def test_the_graph_follows_lists_and_applied_rules(composed):
    nodes, edges = graph_of(composed, "ledger")
    assert (edges["postings", "entries"], edges["amount", "lowest"]) == ("walk", "walk")
    assert edges["floor", "lowest"] == "reads" and nodes["lowest"]["guard"] == "lowest >= -500EUR"
    assert nodes["latest"]["by"] == [{"kind": "max", "name": "latest"}]
    assert (nodes["extra"]["over"], nodes["extra"]["output"]) == ("postings", True)
    nodes, _ = graph_of(composed, "applied_list")
    assert (nodes["less"]["over"], nodes["waived"]["over"]) == ("goods", "fees")
    assert ("audit:penalty", "penalty") in graph_of(composed, "applied_collect")[1]
