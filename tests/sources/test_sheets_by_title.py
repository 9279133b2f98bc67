"""A sheet that is cited by its title is watched cell by cell, and the other sheets are not."""

from pathlib import Path

import openpyxl
import pytest

from tests.sources.support import COPY, codes, edit, parcel, pin, read, workbook, write

RULE = "parcel.rule"


def change(action):
    book = openpyxl.load_workbook("tariff.xlsx")
    action(book)
    book.save("tariff.xlsx")


def start(rulec, title="Rates 2030", more=""):
    book = workbook()
    book.active.title = title
    book.create_sheet("Notes", 0)["A1"] = "Ask Kim"
    book.save("tariff.xlsx")
    write(RULE, parcel("tariff.xlsx", fragments=f'"{title}"') + more)
    assert rulec("source", "fetch", RULE).status == rulec("source", "pin", RULE).status == 0
    assert codes(RULE) == []


def test_only_the_sheet_is_pinned(rulec):
    start(rulec)
    assert f'file "tariff.xlsx"\n  "Rates 2030" {pin(COPY)}\n' in read(RULE)
    assert read("tariff.xlsx.fragments/Rates 2030.tsv") == COPY


@pytest.mark.parametrize(
    "action",
    [
        lambda book: book.create_sheet("Cover", 0).append(["Size", 1, 2]),
        lambda book: book["Notes"].append(["Ask Lee"]),
        lambda book: book.remove(book["Notes"]),
        lambda book: book.move_sheet("Notes", 1),
    ],
)
def test_the_other_sheets_are_free_to_change(rulec, action):
    start(rulec)
    change(action)
    assert codes(RULE) == []
    assert rulec("source", "fetch", RULE).out == rulec("source", "pin", RULE).out == ""


@pytest.mark.parametrize("address", ["A1", "B1", "A2", "B2", "C3", "A4", "F9"])
def test_an_edit_to_any_cell_of_the_sheet_is_seen(rulec, address):
    start(rulec)
    change(lambda book: book["Rates 2030"].__setitem__(address, "£8"))
    assert codes(RULE) == ["E038"]
    assert "run `rulec source fetch` first" in rulec("source", "pin", RULE).err
    assert codes(RULE) == ["E038"]


def test_a_copy_and_pin_that_agree_only_with_each_other_do_not_pass(rulec):
    start(rulec)
    forged = COPY.replace("7.50", "7.60")
    write("tariff.xlsx.fragments/Rates 2030.tsv", forged)
    edit(RULE, pin(COPY), pin(forged))
    edit(RULE, "7.50", "7.60")
    assert codes(RULE) == ["E038"]


def test_a_renamed_sheet_or_a_damaged_workbook_is_named(rulec):
    start(rulec)
    change(lambda book: setattr(book["Rates 2030"], "title", "Rates 2031"))
    assert codes(RULE) == ["E039"]
    assert "`Notes`, `Rates 2031`" in rulec("check", RULE).out
    write("tariff.xlsx", "not a workbook")
    assert codes(RULE) == ["E039"]


def test_what_cites_only_the_whole_workbook_pins_all_of_it(rulec):
    start(rulec, more="claim price > floor\ndefine floor : money[GBPc] = 1GBP  @tariff\n")
    change(lambda book: book["Notes"].append(["Ask Lee"]))
    assert codes(RULE) == ["E038"]


@pytest.mark.parametrize(
    "title, name", [("料金表", "料金表"), ("..", "%2E."), ("<5% | #1", "%3C5%25 %7C #1")]
)
def test_any_title_makes_a_file_name_in_the_folder(rulec, title, name):
    start(rulec, title)
    assert [path.name for path in Path("tariff.xlsx.fragments").iterdir()] == [f"{name}.tsv"]
