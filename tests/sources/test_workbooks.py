"""Workbooks as other programs write them: formulas, part names and number formats."""

import io
import zipfile
from datetime import date
from pathlib import Path

import pytest
import xlsxwriter

from rulec.documents.formats.number_formats import formatted
from tests.sources.support import parcel, tsv, write
from tests.sources.test_documents import copy, refusal

BOOK, SHEET = "xl/workbook.xml", "xl/worksheets/sheet1.xml"
ASKS = ' fullCalcOnLoad="1"'


def written(fill):
    """`fill` gets the sheet, and a function from a number format to a style."""
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        fill(book.add_worksheet("Fees"), lambda code: book.add_format({"num_format": code}))
    return file.getvalue()


def fees(*values):
    def fill(sheet, style):
        sheet.write_column("A1", ["Size", "small", "large"])
        sheet.write("B1", "Fee")
        for row, value in enumerate(values, 1):
            sheet.write_formula(row, 1, f"={row}*2.5", style('0.00\\ "€"'), value)

    return written(fill)


def repacked(data, *changes, rename=lambda name: name):
    """Each change is the name of a part, a text in it and what replaces that."""
    with zipfile.ZipFile(io.BytesIO(data)) as old:
        parts = {name: old.read(name).decode() for name in old.namelist()}
    for name, before, after in changes:
        assert before in parts[name]
        parts[name] = parts[name].replace(before, after)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for name, text in parts.items():
            new.writestr(rename(name), text)
    return file.getvalue()


SHEET_ASKS = (SHEET, "</sheetData>", f"</sheetData><sheetCalcPr{ASKS}/>")
UNCALCULATED = {
    "no values": (fees(0, 0), "B2"),
    "one value": (fees(2.5, 0), "B3"),
    "blank": (fees("", ""), "B2"),
    "array": (written(lambda s, _: s.write_array_formula("A1:A2", "{={1;2}}", None, 1)), "A2"),
    "edited since": (repacked(fees(2.5, 5), (BOOK, "124519", "191029")), "B2"),
    "interrupted": (repacked(fees(2.5, 5), (BOOK, ASKS, ' calcCompleted="0"')), "B2"),
    "the sheet asks": (repacked(fees(2.5, 5), (BOOK, ASKS, ""), SHEET_ASKS), "B2"),
}


@pytest.mark.parametrize("case", UNCALCULATED)
def test_a_formula_that_was_not_calculated_is_named(case):
    data, cell = UNCALCULATED[case]
    message = refusal("a.xlsx", data)
    assert f"Fees!{cell} was saved without its value" in message and "recalculate" in message


def test_zeros_that_libreoffice_saved_again_are_not_believed():
    def resaved(data):
        return repacked(data, (BOOK, ASKS, ""), (BOOK, 'appName="xl"', 'appName="Calc"'))

    assert "Fees!B2 and all the others are 0" in refusal("a.xlsx", resaved(fees(0, 0)))
    assert copy("a.xlsx", resaved(fees(0, 5))) == tsv("Size|Fee / small|0 € / large|5 €")


def test_import_and_fetch_refuse_alike(rulec):
    write("a.xlsx", fees(0, 0))
    write("a.rule", parcel("a.xlsx"))
    for command in (["import", "xlsx", "a.xlsx"], ["source", "fetch", "a.rule"]):
        status, out, error = rulec(*command)
        assert (status, out) == (2, "") and "Fees!B2" in error
    assert not Path("a.xlsx.fragments").exists()


def test_calculated_values_are_read_and_so_is_a_true_zero():
    assert copy("a.xlsx", fees(2.5, 5)) == tsv("Size|Fee / small|2.5 € / large|5 €")
    calculated = repacked(fees(0, 5), (BOOK, ASKS, ""))
    assert copy("a.xlsx", calculated) == tsv("Size|Fee / small|0 € / large|5 €")
    assert copy("a.xlsx", written(lambda sheet, _: sheet.write("A1", 0))) == "0\n"


RELATIONSHIPS = "xl/_rels/workbook.xml.rels"


@pytest.mark.parametrize(
    ("part", "target", "name"),
    [
        ("styles.xml", "look/styles2.xml", "xl/look/styles2.xml"),
        ("styles.xml", "/styles.xml", "styles.xml"),
        ("sharedStrings.xml", "../text.xml", "text.xml"),
        ("sharedStrings.xml", "sharedStrings.xml", "xl/SharedStrings.xml"),
        ("worksheets/sheet1.xml", "my%20fees.xml", "xl/my fees.xml"),
        ("worksheets/sheet1.xml", "worksheets/sheet1.xml", "xl\\worksheets\\sheet1.xml"),
    ],
)
def test_a_part_is_found_by_its_relationship(part, target, name):
    moved = repacked(
        fees(2.5, 5),
        (RELATIONSHIPS, f'"{part}"', f'"{target}"'),
        rename=lambda old: name if old == f"xl/{part}" else old,
    )
    assert copy("a.xlsx", moved) == copy("a.xlsx", fees(2.5, 5))


def test_the_workbook_part_may_have_any_name():
    moved = repacked(
        fees(2.5, 5),
        ("_rels/.rels", BOOK, "book/main.xml"),
        rename=lambda old: old.replace("xl/", "book/").replace("workbook.xml", "main.xml"),
    )
    assert copy("a.xlsx", moved) == copy("a.xlsx", fees(2.5, 5))


@pytest.mark.parametrize("part", [SHEET, "xl/styles.xml", "xl/sharedStrings.xml"])
def test_a_missing_part_is_damage(part):
    lost = repacked(fees(2.5, 5), rename=lambda old: "lost" if old == part else old)
    assert "damaged" in refusal("a.xlsx", lost)


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (0.2, '[=0]"free";0%', "20%"),
        (0, '[=0]"free";0%', "0%"),
        (1234.5, '#\\ ##0.00\\ "€"', "1234.5 €"),
        (1234567, '#" "###" "##0" Kč"', "1234567 Kč"),
        (1234, '#\\.##0\\ "€"', "1234 €"),
        (1234, "[$CHF]\\ #\\'##0.00", "CHF 1234"),
        (150000, '[>=100000]"₹"##\\,##\\,##0;"₹"##,##0', "₹150000"),
        (2500000, '[>=1000000]0.0,,"M";[>=1000]0,"k";0', "2.5M"),
        (2500, '[>=1000000]0.0,,"M";[>=1000]0,"k";0', "2.5k"),
        (25, '[>=1000000]0.0,,"M";[>=1000]0,"k";0', "25"),
        (500, '[<1000]0" g";0.0," kg"', "500 g"),
        (1500, '[<1000]0" g";0.0," kg"', "1.5 kg"),
        (125000, '0"."0,"万円"', "12.5万円"),
        (120500, '0"万"0000"円"', "12万0500円"),
        (499, '0\\.00\\ "€"', "4.99 €"),
        (-5, '"£"#,##0_);[Red]\\("£"#,##0\\)', "-£5"),
        (-5, '#,##0"円";"▲"#,##0"円"', "-5円"),
        (-5, '0" €";[Red]0" €"', "-5 €"),
        (-5, '0" €";0\\-" €"', "-5 €"),
        (-5, '0" (net)";\\-0" (net)"', "-5 (net)"),
        (-0.05, "0;\\(0%\\)", "-5%"),
        (-5, '0" kg";;', "-5 kg"),
        (0.05, '"▲"0%', "▲5%"),
        (5, '0"%"', "5%"),
        (5, '0" a;b"', "5 a;b"),
        (1.5, '# ?/?" lb"', "1.5 lb"),
        (1.5, '# ?/8" lb"', "1.5 lb"),
        (1500, '0.0E+00" g"', "1500 g"),
        (1234567, "000\\-0000", "1234567"),
    ],
)
def test_a_format_keeps_its_unit_sign_and_scale(value, number_format, text):
    assert formatted(value, number_format) == text


def test_formats_as_a_file_holds_them():
    cells = [(4.5, 44), (4.5, "0.00 CHF"), ("2-5", '@" kg"'), (date(2030, 4, 1), '[=0]"";d mmm')]
    cells += [(0.5, "[h]:mm:ss.00")]

    def fill(sheet, style):
        for column, (value, code) in enumerate(cells):
            sheet.write(0, column, value, style(code))

    assert copy("a.xlsx", written(fill)) == tsv("$4.5|4.5 CHF|2-5 kg|2030-04-01|12:00:00")
