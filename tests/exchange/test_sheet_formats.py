"""Workbooks of several sheets, prices that were computed, and xls and ods files."""

import shutil
from pathlib import Path

import openpyxl
import pytest
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow
from odf.text import P

from rulec.check import check_file
from tests.exchange.support import answerer, codes, draft_text, imported, refusal, rows
from tests.sources.support import edit, write

TARIFF = [
    "Fast | <=2kg | 1234.50EUR | 7.5%",
    "Fast | >2kg <=5.5kg | 19.24EUR | 10%",
]


def workbook(sheets, number_format="General"):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, lines in sheets.items():
        sheet = book.create_sheet(title)
        for line in lines:
            sheet.append(line)
        for cell in sheet["B"]:
            cell.number_format = number_format
    book.save("book.xlsx")
    return "book.xlsx"


@pytest.mark.parametrize("title", ["Read me", "Sheet1"])
def test_a_first_sheet_of_notes_gets_a_list_of_the_sheets(rulec, title):
    prices = [["Zone", "Fee"], ["Near", "€4"]]
    book = workbook({title: [["Owner", "Sales"], ["Year", 2031]], "Road": prices, "By air": prices})
    assert "Give `--sheet Road`, `--sheet 'By air'` or" in refusal(rulec, book)


@pytest.mark.parametrize(
    ("stored", "number_format", "read"),
    [
        (19.235, '"€"#,##0.00', "19.24EUR"),
        (1 / 3, '0.00 "€"', "0.33EUR"),
        (0.035, '0.00 "€"', "0.035EUR"),
        (0.00035, '"€"0.00000', "0.00035EUR"),
        (4.5, '"€"0', "4.50EUR"),
        (0.025, "0%", "2.5%"),
    ],
)
def test_a_computed_price_is_what_the_sheet_shows(rulec, stored, number_format, read):
    checked = imported(rulec, workbook({"S": [["Zone", "Fee"], ["Near", stored]]}, number_format))
    assert (rows(checked), codes(checked)) == ([f"Near | {read}"], [])
    assert ("Rounded as the sheet shows: B2" in draft_text()) == (stored in (19.235, 1 / 3))


def test_a_postcode_keeps_the_zeros_that_its_format_shows(rulec):
    book = workbook(
        {"S": [["Land", "PLZ", "Fee"], ["DE", 1067, "€4"], ["DE", 80331, "€5"]]}, "00000"
    )
    answer = answerer(imported(rulec, book))
    fees = [answer({"land": "DE", "plz": code})["fee"] for code in ("01067", "80331", "10670")]
    assert fees == [400, 500, None]


def saved_as_ods():
    def cell(shown, kind="string", **attributes):
        made = TableCell(valuetype=kind, **attributes)
        made.addElement(P(text=shown))
        return made

    lines = [
        [cell(heading) for heading in ("Service", "Up to", "Fee", "Rate")],
        [
            cell("Fast", numberrowsspanned=2),
            cell("2,0 kg", "float", value=2),
            cell("1.234,50 €", "currency", value=1234.5, currency="EUR"),
            cell("8 %", "percentage", value=0.075),
            TableCell(numbercolumnsrepeated=16_000),
        ],
        [
            CoveredTableCell(),
            cell("5,5 kg", "float", value=5.5),
            cell("19,24 €", "currency", value=19.239, currency="EUR"),
            cell("10 %", "percentage", value=0.1),
        ],
    ]
    document, table = OpenDocumentSpreadsheet(), Table(name="Tariff")
    for line in lines:
        table.addElement(row := TableRow())
        for each in line:
            row.addElement(each)
    table.addElement(padding := TableRow(numberrowsrepeated=1_000_000))
    padding.addElement(TableCell(numbercolumnsrepeated=1024))
    document.spreadsheet.addElement(table)
    document.save("tariff.ods")
    return "tariff.ods"


def saved_as_xls():
    """It has the cells of the ods file, with number formats, and was written by xlwt."""
    return shutil.copy(Path(__file__).with_name("tariff.xls"), "tariff.xls")


@pytest.mark.parametrize("saved", [saved_as_ods, saved_as_xls])
def test_older_and_open_formats_keep_units_and_merges(rulec, saved):
    checked = imported(rulec, path := saved())
    assert (rows(checked), codes(checked)) == (TARIFF, [])
    assert rulec("source", "fetch", "draft.rule").status == 0
    assert codes(check_file(Path("draft.rule"))) == []
    edit("draft.rule", "19.24EUR", "19.25EUR")
    assert "E116" in codes(check_file(Path("draft.rule")))
    write(path, Path(path).read_bytes()[:600])
    assert "cannot be read as" in refusal(rulec, path)
