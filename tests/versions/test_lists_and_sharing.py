"""Which changes to lists, outputs for each element and enums break a rule's callers."""

import msgspec
import pytest

from rulec.check import check
from rulec.targets import TARGETS
from rulec.versions.interface import Interface, differences, interface_of
from tests.versions.support import as_json, write

SIZES = 'enum size = small "Small" < large\n'
RULE = f"""\
rule order v1
{SIZES}inputs
  box : size
elements goods
  cost : number  range >=0 <=9
elements fees
  fee : number  range >=0 <=9
outputs
  each : number[]  round down(1)
  big  : bool
count many over goods range >=0 <=9
count some over fees range >=0 <=9
define each : number = cost
define big : bool = box = large
"""
IMPORTING = RULE.replace(SIZES, 'import enum size from "sizes.rule"\n')
FILES = {"sizes.rule": f"enums sizes v1\n{SIZES}", "other.rule": f"enums other v1\n{SIZES}"}


def interface(text):
    checked = check(text.encode(), lambda path: FILES[path].encode())
    assert checked.ok, checked.findings
    stored = msgspec.json.encode(interface_of(checked.rule))  # as the manifest has it
    return msgspec.json.decode(stored, type=Interface)


def changes(old, new):
    assert old != new
    found = differences(interface(old), interface(new))
    return [(each.kind, each.name, set(each.targets) if each.remedy else set()) for each in found]


FEES = "elements fees\n  fee : number  range >=0 <=9\n"


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (RULE.replace("fees", "dues"), [("list", "fees"), ("list", "dues")]),
        (RULE.replace("fee :", "fee(due) :"), [("alias", "fee")]),
        (RULE.replace("fee : number  range >=0 <=9", "fee : bool"), [("type", "fee")]),
        (RULE.replace(FEES, "").replace("elements", FEES + "elements"), [("order", "fees")]),
        (RULE.replace("= cost", "= fee"), [("type", "each")]),
        (RULE.replace(" < ", " | "), [("enum", "size")]),
        (RULE.replace(' "Small"', ""), [("enum", "size")]),
        (RULE.replace('"Small"', '"Little"'), []),
        (RULE.replace("box : size", "box : size range >small"), []),
    ],
)
def test_what_breaks_every_caller(new, expected):
    assert changes(RULE, new) == [(*each, set(TARGETS)) for each in expected]


def test_a_field_that_moves_to_another_list_breaks_callers():
    extra = "  gift : bool\n"
    old, new = (
        RULE.replace(f"elements {it}\n", f"elements {it}\n{extra}") for it in ("goods", "fees")
    )
    assert [each[:2] for each in changes(old, new)] == [("input", "gift")] * 2


def test_sharing_an_enum_breaks_only_callers_who_must_know_of_its_module():
    assert changes(RULE, IMPORTING) == [("enum", "size", {"go", "java", "rust", "swift"})]
    for new in (RULE, IMPORTING.replace("sizes.rule", "other.rule")):
        ((_, _, targets),) = changes(IMPORTING, new)
        assert "python" in targets and "sql" not in targets


def test_diff_lists_the_calls_that_a_new_range_of_an_enum_refuses(rulec):
    write("new.rule", RULE.replace("box : size", "box : size range >small"))
    report = as_json(rulec, "diff", write("old.rule", RULE), "new.rule", status=1)
    assert [each["in"]["box"] for each in report["domain"]] == ["small"]
