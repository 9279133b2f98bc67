"""Changes to what callers depend on: `diff` lists each, and each is breaking or not."""

import json
from pathlib import Path

import pytest

from rulec.check import check, check_file
from rulec.targets import TARGETS
from rulec.versions.interface import differences, interface_of
from tests.versions.support import FEE, as_json, lines, record, write

RULE = """\
rule quote v1
enum plan = basic | plus | spare default
enum grade = low | high | top default
enum unseen = on | off
shape cart = jsonschema "cart.json" "#"
shape user = jsonschema "cart.json" "#"
inputs
  tier : plan
  index : rate[step 1%] range >=0% <=40%
  note : bool contract_only
  net : money[EURc, excl_tax] range >=0EUR <=9EUR from cart.net
  cold : bool from any user.lines where heat < 5
elements parcels
  width : length[cm] range >=0m <=1m
  depth : length[cm] range >=0m <=1m contract_only
outputs
  fee : money[EURc, excl_tax] round up(1EURc)
  band : grade
table bands
| tier       | cold  | -> band | flag : unseen |
| basic      | -     | low     | on  |
| not: basic | false | low     | off |
| not: basic | true  | high    | off |
sum span over parcels of width range >=0m <=9m
table bases
| flag | span | -> base : money[EURc, excl_tax] |
| on   | <1m  | 1EUR |
| on   | >=1m | 3EUR |
| off  | -    | 2EUR |
result fee = base + net * index
"""
AMOUNT = {"type": "integer", "minimum": 0, "maximum": 900}
ITEMS = {"properties": {"heat": {"type": "integer"}, "size": {"type": "integer"}}}
CART = {
    "type": "object",
    "required": ["net", "gross", "lines"],
    "properties": {"net": AMOUNT, "gross": AMOUNT, "lines": {"type": "array", "items": ITEMS}},
}
ALL, NUMBERING, WRAPPING = set(TARGETS), {"go", "wasm"}, {"go", "rust", "wasm"}


def swapped(first):
    """The line that starts so, and the next."""
    one, other, _ = RULE[RULE.index(first) :].split("\n", 2)
    return f"{one}\n{other}", f"{other}\n{one}"


def broken(old, new):
    """The targets whose callers the change breaks."""
    found = differences(*(interface_of(check_file(Path(name)).rule) for name in (old, new)))
    return {target for each in found if each.remedy for target in each.targets}


def versions(old, new):
    assert old in RULE
    write("cart.json", json.dumps(CART))
    return write("old.rule", RULE), write("new.rule", RULE.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new", "kind", "targets"),
    [
        (*swapped("  tier :"), "order", ALL),
        (*swapped("  width :"), "order", ALL),
        (*swapped("shape cart"), "order", ALL),
        ("basic | plus", "plus | basic", "order", ALL),
        ("low | high |", "high | low |", "order", ALL),
        ("rule quote", "rule quote(offer)", "alias", ALL),
        ("  tier :", "  tier(level) :", "alias", ALL),
        ("  width :", "  width(w) :", "alias", ALL),
        ("elements parcels", "elements parcels(boxes)", "alias", ALL),
        ("  band :", "  band(class) :", "alias", ALL),
        ("enum grade", "enum grade(mark)", "alias", ALL),
        ("= basic", "= basic(free)", "alias", ALL),
        ("shape cart", "shape cart(basket)", "alias", ALL),
        ("step 1%", "step 0.5%", "type", ALL),
        ("depth : length[cm]", "depth : length[mm]", "type", ALL),
        ("excl_tax", "incl_tax", "type", ALL),
        ("note : bool", "note : bool?", "optional", WRAPPING),
        ("band : grade", "band : grade?", "optional", ALL),
        (" | top default", "", "enum", ALL),
        ("top default", "top default | peak default", "enum", set()),
        ("= low |", "= nil default | low |", "enum", NUMBERING),
        ("= low |", "= LOW default | low |", "enum", ALL),
        ("cart.net", "cart.gross", "from", ALL),
        (" from cart.net", "", "from", ALL),
        ("any user", "all user", "from", ALL),
        ("heat < 5", "heat < 6", "from", ALL),
        ("heat < 5", "size < 5", "from", ALL),
        ("  note : bool contract_only\n", "", "input", ALL),
    ],
)
def test_each_change_is_listed_and_judged(rulec, old, new, kind, targets):
    files = versions(old, new)
    report = as_json(rulec, "diff", *files, status=1)
    assert not report["same"] and kind in [change["kind"] for change in report["domain"]]
    assert broken(*files) == targets


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("quote v1", "quote v2"),
        ("on | off\n", "off(no) | on(yes)\n"),
        ("table bands", "table grades"),
        ("heat < 5", "heat <5"),
        ("plan\n", "plan  # the customer's\n"),
    ],
)
def test_what_no_caller_depends_on_is_no_change(rulec, old, new):
    assert as_json(rulec, "diff", *versions(old, new), status=0)["same"]


def test_the_order_of_outputs_counts(rulec):
    text = "rule two\ninputs\n  n : bool\noutputs\n  {}\n  {}\n"
    text += "table t\n| n | -> a | b |\n| true | true | false |\n| false | false | true |\n"
    old = write("old.rule", text.format("a : bool", "b : bool"))
    new = write("new.rule", text.format("b : bool", "a : bool"))
    assert [c["kind"] for c in as_json(rulec, "diff", old, new, status=1)["domain"]] == ["order"]


PROTO = """\
syntax = "proto3";
enum Tier { TIER_UNSPECIFIED = 0; TIER_GOLD = 1; TIER_IRON = 2; }
message Line { Tier tier = 1; }
message Cart { repeated Line cart_lines = 1; optional bool gift = 2; }
"""
READER = """\
rule gold v1
shape cart = proto "cart.proto" Cart
inputs
  has : bool from any cart.cart_lines where tier = TIER_GOLD
  gift : bool? contract_only from cart.gift
outputs
  ok : bool
table t
| has   | -> ok |
| true  | true  |
| false | false |
"""


@pytest.mark.process
@pytest.mark.parametrize(
    ("old", "new", "targets"),
    [
        ("GOLD = 1; TIER_IRON = 2", "GOLD = 2; TIER_IRON = 1", ALL),
        ("cart_lines = 1", 'cart_lines = 1 [json_name = "rows"]', ALL),
        ("optional bool", "bool", ALL),
        ("IRON = 2;", "IRON = 2; TIER_TIN = 3;", set()),
    ],
)
def test_a_change_in_the_contract_alone_counts(rulec, old, new, targets):
    for folder, proto in ("a", PROTO), ("b", PROTO.replace(old, new)):
        Path(folder).mkdir()
        write(f"{folder}/cart.proto", proto)
        write(f"{folder}/gold.rule", READER)
    (change,) = as_json(rulec, "diff", "a/gold.rule", "b/gold.rule", status=1)["domain"]
    assert change["kind"] == "from" and broken("a/gold.rule", "b/gold.rule") == targets


def test_every_report_names_the_change(rulec):
    old, new = versions("cart.net", "cart.gross")
    for command in (
        ["diff", old, new],
        ["diff", old, new, "--format", "markdown"],
        ["doc", new, "--since", old],
    ):
        printed = rulec(*command).out
        assert "from cart.gross" in printed and "no answer changes" not in printed.lower()


def test_records_cannot_vouch_for_a_change_that_they_do_not_show(rulec):
    old, records = write("old.rule", FEE), write("r.jsonl", lines(record("far", 2000, 0, 900)))
    command = "diff", old, write("new.rule", FEE.replace("near | far", "far | near"))
    report = as_json(rulec, *command, "--fixtures", records, status=1)
    assert (report["matched"], report["rate"], report["interface"][0]["kind"]) == (1, None, "order")
    assert "100%" not in rulec(*command, "--fixtures", records).out
    write("new.rule", FEE.replace("mass[g]  range >=1g", "mass[kg]  range >=1kg"))
    assert as_json(rulec, *command, "--fixtures", records, status=0)["rate"] == 1


STORE = """\
rule store v1
unit box
unit crate = 12box
unit pallet = 40crate
enum note = "too heavy" | fine
inputs
  load : quantity[crate]  range >=0crate <=99crate
  code : digits[3]  contract_only
outputs
  notes : note[]
table checks
policy collect
| load     | -> notes    |
| >1pallet | "too heavy" |
| <5crate  | fine        |
"""


@pytest.mark.parametrize(
    ("edits", "kind", "targets"),
    [
        ([("12box", "10box")], "unit", ALL),
        ([("40crate", "48crate")], None, set()),
        ([("[crate]", "[crate, step 1]")], None, set()),
        ([("digits[3]", "digits[4]")], "type", ALL),
        ([("[crate]", "[crate, step 0.5]")], "type", ALL),
        ([('"too heavy"', '"too  heavy"')], "enum", ALL),
        ([("| fine\n", "| fine | other default\n")], "enum", set()),
        ([("note[]", "note"), ("collect", "first"), ("<5crate", "-")], "type", ALL),
    ],
)
def test_lists_digits_steps_and_declared_units(edits, kind, targets):
    new = STORE
    for before, after in edits:
        new = new.replace(before, after)
    old, new = (interface_of(check(it.encode(), read=None).rule) for it in (STORE, new))
    found = list(differences(old, new))
    assert {each.kind for each in found} == {kind} - {None}
    assert {target for each in found if each.remedy for target in each.targets} == targets
