"""`rulec export xlsx`, and the import of its workbook."""

from pathlib import Path

import openpyxl
import pytest

from rulec.exchange.draft import formatted
from rulec.exchange.sheets.files import Document, import_xlsx
from rulec.exchange.sheets.options import Options
from rulec.exchange.sheets.round_trip import Merging, workbook_of
from tests.exchange.support import RULES, imported, refusal
from tests.sources.support import read, write

RULE = """\
# =HYPERLINK("x")
rule fee v1

enum zone = near | far

inputs
  to     : zone
  weight : mass[g]  range >=1g <=20kg

outputs
  fee  : money[EURc]  round up(1EURc)
  vat  : rate[step 0.1%]  round up(0.1%)
  memo : string

table tariff
     | to   | weight | -> fee  | vat  | memo    |
home | near | -      | 4.90EUR | 7.5% | "=1+1"  |  # agreed in May
# abroad
     | far  | <2kg   | 7.50EUR | 0%   | "@once" |
     | far  | >=2kg  | 990EURc | 0%   | "+x"    |
"""
WITH_TABLES = [path for path in sorted(RULES.rglob("*.rule")) if "\ntable " in read(path)]


@pytest.fixture
def book(rulec):
    write("fee.rule", formatted(RULE.encode()))
    assert rulec("export", "xlsx", "fee.rule")[:2] == (0, "fee.xlsx\n")
    return openpyxl.load_workbook("fee.xlsx")


def back(rulec, book):
    book.save("fee.xlsx")
    imported(rulec, "fee.xlsx")
    return read("draft.rule")


@pytest.mark.parametrize("path", WITH_TABLES, ids=lambda path: path.stem)
@pytest.mark.campaign
def test_every_rule_comes_back_as_it_was(path):
    rule = path.read_bytes()
    document, alone = Document(workbook_of(rule), "x.xlsx"), Merging(lambda _: None, {})
    assert import_xlsx(document, Options(), alone).rule == formatted(rule)


@pytest.mark.parametrize(
    ("cell", "value", "old", "new"),
    [
        ("C2", 5.2, "4.90EUR", "5.20EUR"),
        ("C2", "€5.20", "4.90EUR", "5.20EUR"),
        ("C4", 995, "990EURc", "995EURc"),
        ("D2", 0.085, "7.5%", "8.5%"),
        ("B3", "<3kg", "<2kg", "<3kg"),
    ],
)
def test_one_edit_changes_one_cell(rulec, book, cell, value, old, new):
    book["tariff"][cell] = value
    assert back(rulec, book) == read("fee.rule").replace(old, new)


def test_rows_are_added_and_deleted_and_others_keep_their_label_and_comment(rulec, book):
    sheet = book["tariff"]
    sheet.delete_rows(3)
    sheet.insert_rows(2)
    for column, value in enumerate(["far", "<1kg", "6EUR", "0%", '"new"'], 1):
        sheet.cell(2, column, value)
    assert [" ".join(line.split()) for line in back(rulec, book).splitlines()[-4:]] == [
        '| far | <1kg | 6EUR | 0% | "new" |',
        'home | near | - | 4.90EUR | 7.5% | "=1+1" | # agreed in May',
        "# abroad",
        '| far | >=2kg | 990EURc | 0% | "+x" |',
    ]


def test_text_is_never_a_formula_and_amounts_are_numbers(book):
    cells = [cell for sheet in book for row in sheet for cell in row if cell.value is not None]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert all(cell.quotePrefix for cell in cells if cell.data_type == "s")
    assert [cell.value for cell in book["tariff"][2]] == ["near", "-", 4.9, 0.075, '"=1+1"']


@pytest.mark.parametrize(
    ("cell", "value", "message"),
    [
        ("C2", None, "tariff!C2 is empty"),
        ("B3", "up to 2 kg", "tariff!B3: write it as in a rule"),
        ("A2", "near | far", "cannot hold `|`"),
        ("C1", "price", "must have just the columns"),
        ("F2", "a note", "must have just the columns"),
        ("C2", "£5", "tariff!C2 `£5`: in which unit?"),
    ],
)
def test_an_edit_that_is_not_a_cell_is_named(rulec, book, cell, value, message):
    book["tariff"][cell] = value
    book.save("fee.xlsx")
    assert message in refusal(rulec, "fee.xlsx")


def test_a_rule_with_a_fault_is_not_exported(rulec):
    write("fee.rule", RULE.replace(">=2kg", ">2kg"))
    assert rulec("export", "xlsx", "fee.rule").status == 1
    assert not Path("fee.xlsx").exists()
