"""Pins and cited copies, in rules that apply one another and that share enums."""

from pathlib import Path

from rulec.check import check_file
from tests.sources.support import COPY, PARCEL, codes, edit, findings, read, write


def applying(name, path, how=""):
    return (
        f"""\
rule {name}
inputs
  size : length[cm]  range >=1cm <=160cm
outputs
  price : money[GBPc]  round up(1GBPc)
apply inner = "{path}" {how}
  size = size
"""
        + "  to = near\n" * path.endswith("parcel.rule")
    )


def chain(copy=COPY):
    """By name, each comes before the rule that it applies."""
    write("lib/tariff.csv", copy.replace("\t", ","))
    write("lib/parcel.rule", PARCEL)
    write("a.rule", applying("a", "b.rule"))
    write("b.rule", applying("b", "c.rule", "latest"))
    write("c.rule", applying("c", "d/d.rule"))
    write("d/d.rule", applying("d", "../lib/parcel.rule"))


def test_one_run_settles_a_folder(rulec):
    chain()
    assert rulec("source", "fetch", ".").status == rulec("source", "pin", ".").status == 0
    assert rulec("check", ".").status == 0 and "sha256" not in read("b.rule")
    assert rulec("source", "pin", ".") == (0, "", "")
    edit("lib/parcel.rule", "inputs", "# Checked in May.\ninputs")
    assert codes("a.rule") == ["E044"]
    assert rulec("source", "pin", ".").out.split() == ["d/d.rule", "c.rule"]
    assert codes("a.rule") == []


def test_rules_that_pin_each_other_are_refused_and_the_rest_are_pinned(rulec):
    write("a.rule", applying("a", "b.rule"))
    write("b.rule", applying("b", "a.rule"))
    write("c.rule", applying("c", "a.rule"))
    ran = rulec("source", "pin", ".")
    assert (ran.status, ran.out) == (2, "c.rule\n") and "a.rule → b.rule" in ran.err


def test_a_source_that_is_reached_twice_counts_and_warns_once(rulec):
    chain(COPY.replace("Near\tFar", "Zone 1\tZone 2"))
    write("a.rule", read("a.rule") + 'apply again = "d/d.rule"\n  size = size\n  price -> same\n')
    assert rulec("source", "fetch", ".").status == rulec("source", "pin", ".").status == 0
    inner, outer = (check_file(Path(path)) for path in ("lib/parcel.rule", "a.rule"))
    assert [(it.cited.agreed, it.cited.unplaced) for it in (inner, outer)] == [(4, 4)] * 2
    assert codes(outer.findings).count("W204") == 1


GRADED = """\
rule cover
source tariff = file "tariff.csv"
enum grade = tpl "Third party" < ft "Fire and theft" < full "Comprehensive"
inputs
  cover : grade
outputs
  fee : money[GBP]  round up(1GBP)
table fees @tariff table1
| cover | -> fee |
| tpl   | 5GBP   |
| >tpl  | 9GBP   |
"""


def test_a_copy_is_read_by_display_names_and_a_comparison_covers_each_value():
    copy = "Cover\tFee\nThird party\t£5\nFire and theft\t£9\nComprehensive\t£9\n"
    assert codes(findings(GRADED, copy)) == []
    for wrong in (copy.replace("£5", "£6"), copy.replace("sive\t£9", "sive\t£12")):
        assert any(each.is_error for each in findings(GRADED, wrong))
