"""A contract's entry, written out here so that each forgery alters one known thing."""

import hashlib
import json
import re

import pytest

from tests.recheck.forging import assert_refused
from tests.recheck.support import certified, verdict_on

pytestmark = pytest.mark.process

SCHEMA = json.dumps({"type": "object"}).encode()  # Only hashed: its reading is taken on trust.
PLAIN = """rule quote
enum zone = near | far
inputs
  cut  : rate[step 0.5%] range >=0% <=20% {cut}
  most : rate[step 1%] range >=0% <=20% {most}
  area : zone? {area}
  on   : date {on}
constraint cut <= most
outputs
  fee : number round up(1)
define fee : number = 1
{shape}
"""
FROM = {
    "cut": "from order.cut",
    "most": "from count order.lines where gift = true",
    "area": "from order.to.area",
    "on": "",
    "shape": 'shape order = jsonschema "order.json" "#"',
}


def reading(name, variable, **known):
    unknown = {"absent": [], "numbers": None, "values": [], "texts": []}
    return {"name": name, "variable": variable, **unknown, "tree": [["empty", variable]], **known}


def quote():
    certificate = certified(PLAIN.format(**dict.fromkeys(FROM, "")))
    for item in certificate["inputs"][:3]:
        item["from"] = "order"
    zones = [[0, ["text", "near"]], [1, ["text", "far"]]]
    entry = {
        "shape": "order",
        "file": "order.json",
        "sha256": hashlib.sha256(SCHEMA).hexdigest(),
        "imports": {},
        "unread": [],
        "variables": {"c": [[0, 99]], "m": [[100, 120]], "a": [[-1, 2]]},
        "always": {"box": {"c": [[0, 40]]}, "facts": [[{"c": 1, "m": -2}, -200]]},
        "choices": {"a": [{"box": {"a": [[code, code]]}, "facts": []} for code in (-1, 0, 1)]},
        "inputs": [
            reading("cut", "c", numbers=[0, 99, 0]),
            reading("most", "m", numbers=[100, 120, 100]),
            reading("area", "a", absent=[[-1, -1]], values=zones, tree=[["cases", "a", []]]),
        ],
        "constraints": [[0, [["absurd", [[0, 1]], [[0, 1]]]]]],
    }
    return certificate | {"contracts": [entry]}, entry


@pytest.fixture
def judge(tmp_path, rechecker):
    (tmp_path / "order.json").write_bytes(SCHEMA)

    def verdict(certificate, *options, **changed):
        text = PLAIN.format(**FROM | changed)
        return rechecker.on(certificate, text, *options, beside=[tmp_path / "order.json"])

    return verdict


def test_only_the_reading_is_taken_on_trust(judge):
    verdict = judge(quote()[0], "--strict")
    assert verdict.status == 0
    (trusted,) = verdict.reservations
    assert trusted.startswith("taken on trust: ") and "reading of" in trusted


def put(path, value):
    """Sets one place, given by keys from the certificate's top."""

    def forge(item):
        for key in path[:-1]:
            item = item[key]
        item[path[-1]] = value(item[path[-1]]) if callable(value) else value

    return forge


ENTRY = "contracts", 0
FORGERIES = {
    "entry is missing": (put(["contracts"], []), "contract"),
    "entry is repeated": (put(["contracts"], lambda entries: entries * 2), "contract"),
    "input is dropped": (put([*ENTRY, "inputs"], lambda inputs: inputs[:2]), "contract"),
    "constraint is dropped": (put([*ENTRY, "constraints"], []), "contract"),
    "range is narrowed": (put(["inputs", 0, "range", 1], "39/200"), "empty"),
    "input is not optional": (put(["inputs", 2, "type", "optional"], False), "cases"),
    "value is not the enum's": (put([*ENTRY, "inputs", 2, "values", 1, 1, 1], "abroad"), "cases"),
    "offset is wrong": (put([*ENTRY, "inputs", 1, "numbers", 2], 101), "empty"),
    "code has two readings": (put([*ENTRY, "inputs", 2, "absent"], [[-1, 0]]), "contract"),
    "number is sent as text": (
        put([*ENTRY, "inputs", 0], reading("cut", "c", texts=[[0, 99]])),
        "empty",
    ),
    "fact is too weak": (put([*ENTRY, "always", "facts", 0, 1], -199), "absurd"),
    "constraint is strict": (put(["constraints", 0, 1], "<"), "absurd"),
    "tree is cut": (put([*ENTRY, "constraints", 0, 1], []), "tree"),
    "tree covers": (put([*ENTRY, "inputs", 0, "tree"], [["covered", 0]]), "tree"),
    "tree uses the rule's model": (put([*ENTRY, "inputs", 0, "tree"], [["empty", "cut"]]), "scope"),
    "digest is wrong": (put([*ENTRY, "sha256"], "0" * 64), "digest"),
    "import's digest is wrong": (put([*ENTRY, "imports"], {"order.json": "0" * 64}), "digest"),
    "file is another": (put([*ENTRY, "file"], "other.json"), "text"),
}


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forgery_is_refused_by_its_check(rechecker, judge, name):
    (forge, check), (certificate, _) = FORGERIES[name], quote()
    forge(certificate)
    assert_refused(rechecker, judge(certificate), check)


@pytest.mark.parametrize(
    "changed", [{"on": "from order.on"}, {"cut": "from other.cut"}, {"cut": ""}, {"shape": ""}]
)
def test_where_an_input_comes_from_is_read_back(rechecker, judge, changed):
    assert_refused(rechecker, judge(quote()[0], **changed), "text")


def test_a_requirement_without_a_tree_fails_strict(judge):
    certificate, entry = quote()
    entry["inputs"][0]["tree"] = entry["constraints"][0][1] = None
    assert judge(certificate).status == 0
    verdict = judge(certificate, "--strict")
    assert verdict.check == "strict"
    first, second = (line for line in verdict.reservations if line.startswith("not proved"))
    assert re.search("shape order gives cut only what it admits|keeps cut to", first)
    assert re.search("shape order meets cut <= most|keeps constraint 1", second)


def test_what_was_not_checked_is_listed(judge):
    certificate, entry = quote()
    certificate["inputs"][3]["from"] = "order"
    entry["variables"]["d"] = [[0, 0]]
    entry["inputs"].append(reading("on", "d", texts=[[0, 0]]))
    entry |= {"unread": ["a pattern"], "imports": {"common.json": "0" * 64}}
    verdict = judge(certificate, on="from order.on")
    assert verdict.status == 0
    for listed in (" on .*date", "a pattern", "common.json, which is"):
        assert any(re.search(listed, line) for line in verdict.reservations)


def test_sources_and_citations_are_skipped(judge):
    sources = """source act = law ecfr "29 CFR 1926" asof 2026-01-01
      "§1926.652" sha256:088a630a1ae9a4d7
    source 表 = file "fees.md" url "https://example.org/#fees" sha256:bc45eedf7f908896
      table1 sha256:3c2fa10da7e3bf65
    """
    cited = {
        "on": '@act "§1926.652", "1.1400Z2(a)-1"',
        "cut": "from order.cut @表 table1・表2・別表第二の二・第一〇五条第2号の2ハ",
    }
    assert judge(quote()[0], shape=sources + FROM["shape"], **cited).status == 0


def test_a_constraint_that_is_a_formula_is_taken_on_trust(tmp_path):
    (tmp_path / "order.json").write_bytes(SCHEMA)
    plain = PLAIN.replace("cut <= most", "cut * 2 <= most")
    certificate, entry = certified(plain.format(**dict.fromkeys(FROM, ""))), quote()[1]
    for item in certificate["inputs"][:3]:
        item["from"] = "order"
    certificate["contracts"] = [entry | {"constraints": []}]
    verdict = verdict_on(certificate, plain.format(**FROM), beside=[tmp_path / "order.json"])
    trusted = "taken on trust: that shape order meets the constraint on cut, most"
    assert (verdict.status, trusted in verdict.reservations) == (0, True), verdict
