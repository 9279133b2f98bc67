"""The page and the graph speak of what the author wrote, and never of its expansion."""

import hashlib
import json
import re
from pathlib import Path

import pytest

from tests.versions.support import write

RULE = Path(__file__).with_name("mixed.rule").read_text("utf-8")
INTERNAL = re.compile(r"`[^`\s]*[^\W\d]\.\w+`|\b[12]00000\d\b")


def page_of(rulec, text, *flags):
    ran = rulec("doc", write("mixed.rule", text), *flags)
    assert (ran.status, ran.err) == (0, "")
    assert not INTERNAL.search(ran.out)
    return re.sub(r"\\(\W)", r"\1", ran.out).replace("\xa0", " ")


def test_each_construct_is_in_words(rulec):
    page = page_of(rulec, RULE)
    wanted = [
        "a code of 5 digits, from 01000 to 99999",
        "a time of day, from 00:00 to 23:59",
        "from 0.1 kg to 9 kg, in steps of 0.1 kg",
        "from 0.00 EUR/h to 90.00 EUR/h",
        "`weight` + `limit` ≤ 17 kg or `mark` = `B`",
        "1 TB = 1,000 GB",
        "a list, which may be empty. Each item is one of: `heavy`, `late`",
        "if `guests` ≠ 0, then [`gross` ÷ 119%, counted as before tax] ÷ `guests`; otherwise 0 EUR",
        "`traffic` is cut into slices",
        "over 100 GB and at most 10 TB",
        "3.50 EUR/TB",
        "the full years from `born` to 2030-06-30; where a month lacks the day, the first of the",
        "their values are added up",
        "`B+` or `1st class`",
        "starts with “25”",
        "starts with “18” or “27”",
        "over `limit` and at most 8 kg",
        "(`weight` − `limit`) × 0.50 EUR/kg",
        "adds its value to a list",
        "at or after 22:00",
        "(W105), for this reason: The young come",
        "the remainder of `guests` ÷ 4",
        "the number of items in `why`",
        "`heavy`; `late`",
        "In `extras`, `faults` no row need fit",
        "`share` drops the tax flag `excl_tax`",
        "Whether (`gross` ÷ 119%) is truly before tax",
        "divides by `guests`, that is not zero",
        "the root of [`age`, without any minus sign] is taken",
        "within the years 1 to 9999",
    ]
    places = [page.find(each) for each in wanted]
    assert [each for each, at in zip(wanted, places, strict=True) if at < 0] == []
    headings = re.findall(r"^### `(\w+)`", page, re.MULTILINE)
    assert headings == ["share", "tiers", "age", "extras", "faults", "rebates", "ends", "total"]


def test_japanese_and_the_customers_article(rulec):
    assert "超過累進" in page_of(rulec, RULE, "--lang", "ja")
    article = page_of(rulec, RULE, "--audience", "customer")
    assert "cut into slices" in article and "The young" not in article


def test_and_and_or_never_mix_without_parentheses(rulec):
    text = (
        "rule r\ninputs\n  a : bool\n  b : bool\n  n : number range >=0 <=9\noutputs\n  c : bool\n"
    )
    page = page_of(rulec, text + "define c : bool = a and not b or not n - (n - 1) > 4 and b\n")
    assert (
        "yes if (`a` = yes and `b` = no) or "
        "(it is not so that [`n` − (`n` − 1) > 4] and `b` = yes), and otherwise no"
    ) in page


def test_the_graph_has_the_written_names(rulec):
    graph = json.loads(rulec("graph", write("mixed.rule", RULE)).out)
    values = {node["name"]: node for node in graph["nodes"] if node["kind"] == "value"}
    assert list(values) == ["share", "metered", "age", "extra", "why", "rebate", "ends", "total"]
    assert (values["why"]["type"], values["why"]["output"]) == ("reason[]", True)
    assert values["metered"]["type"] == "money[EUR]"
    into = {name: {e["from"] for e in graph["edges"] if e["to"] == name} for name in values}
    assert into["extra"] == {"mark", "postcode", "weight", "limit", "hourly"}
    assert into["total"] == {"metered", "extra", "rebate", "why"}
    assert into["rebate"] == {"age", "share"}


INNER = """\
rule inner v1
inputs
  load : mass[g]  range >=0g <=9kg
  free : mass[g]  range >=0g <=9kg
constraint load + free <= 18kg
outputs
  cost : money[EURc]  round up(10EURc)
table prices
| load   | -> cost                  |
| <=free | 0EUR                     |
| >free  | (load - free) * 2EUR/kg  |
"""
OUTER = f"""\
rule outer v1
enum verdict = good | bad
inputs
  weight : mass[kg]  range >=0kg <=9kg
elements bids
  price : money[EURc]  range >=1EURc <=90EUR
outputs
  pay : money[EURc]  round up(1EURc)
apply post = "inner.rule" sha256:{hashlib.sha256(INNER.encode()).hexdigest()[:16]}
  load = weight
  free = 500g
define markup : rate = cost / price
table judged
| markup | -> is_good : verdict |
| <=10%  | good                 |
| >10%   | bad                  |
fold is_good over bids
  good -> keep_max price + cost by abs(price - 5EUR)
  bad -> next
  empty -> 0EUR
  exhausted -> if held > 9EUR then 9EUR else held
"""


def test_an_applied_rule_and_a_fold(rulec):
    write("inner.rule", INNER)
    page = page_of(rulec, OUTER)
    for words in (
        "`post:load` = `weight`",
        "over `post:free`",
        "(`post:load` − `post:free`) × 2 EUR/kg",
        "`markup` = `cost` ÷ `price`\n\nThis is done for each item of `bids`",
        "Keep `price` + `cost` if its [`price` − 5 EUR, without any minus sign] is the greatest",
        "if the amount held > 9 EUR, then 9 EUR; otherwise the amount held",
        "always holds: `post:load` + `post:free` ≤ 18 kg",
    ):
        assert words in page


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("3.50EUR/TB ", "3.60EUR/TB ", "3.60 EUR/TB (was 3.50 EUR/TB)"),
        (">limit * 2", ">limit * 3", "over `limit` × 3 (was over `limit` × 2)"),
        (">50EUR", ">60EUR", "Rows now: row 3 of `rebates`"),  # and so not every share over 50
    ],
)
def test_an_edited_cell_is_marked(rulec, old, new, words):
    text = RULE.partition("examples")[0]
    assert words in page_of(rulec, text.replace(old, new), "--since", write("old.rule", text))
