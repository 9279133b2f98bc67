"""`rulec import csv` and `rulec import xlsx`."""

import csv
import random
import re
import tomllib
from datetime import date
from itertools import pairwise
from pathlib import Path

import openpyxl
import pytest
from openpyxl.styles import Font

from rulec.check import check_file
from rulec.exchange.draft import rule_text
from rulec.exchange.sheets.files import Document, draft_sheet
from rulec.exchange.sheets.options import recorded
from tests.exchange.support import answerer, codes, draft_text, imported, refusal, rows
from tests.sources.support import edit, write

CASES = tomllib.loads(Path(__file__).with_name("sheets.toml").read_text("utf-8"))
ZONES = "Zone,Price\nNear,€4\nFar,€5.50\n"
ZONE_ROWS = ["Near | 4EUR", "Far | 5.50EUR"]


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_a_sheet_gives_its_rows_or_a_question(rulec, case):
    write("sheet.csv", case["sheet"])
    flags = case.get("flags", [])
    if "asks" in case:
        assert case["asks"] in refusal(rulec, "sheet.csv", *flags)
        return
    checked = imported(rulec, "sheet.csv", *flags)
    assert (written_rows(), codes(checked)) == (case["rows"], case.get("findings", []))
    assert [part for part in case.get("says", []) if part not in draft_text()] == []
    text = Path("draft.rule").read_text("utf-8")
    again = draft_sheet(Document(Path("sheet.csv").read_bytes(), "sheet.csv"), recorded(text))
    assert code_of(rule_text(again.draft).decode()) == code_of(text)


def written_rows():
    lines = [line for line in Path("draft.rule").read_text("utf-8").splitlines() if line[:1] == "|"]
    return [" ".join(line[1 : line.rindex("|")].split()) for line in lines[1:]]


def code_of(rule):
    """With the record of how the sheet was read, and without other comments."""
    return [line.split() for line in rule.splitlines() if not re.match(" *#(?! import:)", line)]


@pytest.mark.parametrize(
    "saved",
    [
        ZONES.replace("\n", "\r\n").encode("utf-8-sig"),
        ZONES.replace(",", "\t").encode("utf-16"),
        ("sep=;\n" + ZONES.replace(",", ";")).encode(),
        (",,\n" + "".join(f",{line},\n" for line in ZONES.splitlines()) + ",,,\n").encode(),
    ],
)
def test_how_a_file_was_saved_does_not_matter(rulec, saved):
    write("sheet.csv", saved)
    checked = imported(rulec, "sheet.csv")
    assert (rows(checked), codes(checked)) == (ZONE_ROWS, [])


def test_another_encoding_is_named_and_never_guessed(rulec):
    write("sheet.csv", "区分,料金\n大,500円\n小,300円\n".encode("cp932"))
    assert "--encoding" in refusal(rulec, "sheet.csv")
    assert "not a known text encoding" in refusal(rulec, "sheet.csv", "--encoding", "sjs")
    checked = imported(rulec, "sheet.csv", "--encoding", "cp932", "--lang", "ja")
    assert (rows(checked), codes(checked)) == (["大 | 500円", "小 | 300円"], [])
    assert "推測:" in draft_text()


def test_the_draft_is_held_to_its_sheet(rulec):
    write("sheets/zones.csv", ZONES)
    rule = Path("rules/zones.rule")
    assert rulec("import", "csv", "sheets/zones.csv", "--out", str(rule)).status == 0
    assert codes(check_file(rule)) == []
    edit(rule, "5.50EUR", "5.60EUR")
    assert "E116" in codes(check_file(rule))
    edit("sheets/zones.csv", "5.50", "5.60")
    assert "E038" in codes(check_file(rule))


def test_a_printed_draft_needs_only_its_copy(rulec):
    write("zones.csv", ZONES)
    write("zones.rule", rulec("import", "csv", "zones.csv").out)
    assert rulec("source", "fetch", "zones.rule").status == 0
    assert codes(check_file(Path("zones.rule"))) == []


def test_an_edited_rule_is_not_replaced_unasked(rulec):
    write("zones.csv", ZONES)
    write("zones.rule", "mine")
    assert rulec("import", "csv", "zones.csv", "--out", "zones.rule").status == 2
    assert Path("zones.rule").read_text() == "mine"


def saved(lines, formats=(), change=lambda sheet: None):
    book = openpyxl.Workbook()
    for line in lines:
        book.active.append(line)
    for column, number_format in formats:
        for cell in book.active[column]:
            cell.number_format = number_format
    change(book.active)
    book.save("book.xlsx")
    return "book.xlsx"


def test_formats_give_units(rulec):
    lines = [
        ["From", "Up to", "Fee", "Rate"],
        [date(2030, 4, 1), 2, 1234.5, 0.075],
        [date(2030, 4, 1), 2.5, 1.125 * 8, 0.1],
    ]
    formats = [("B", '0.0" kg"'), ("C", "#,##0.00 [$€-407]"), ("D", "0%")]
    checked = imported(rulec, saved(lines, formats))
    assert codes(checked) == []
    assert rows(checked) == [
        ">=2030-04-01 | <=2kg | 1234.50EUR | 7.5%",
        ">=2030-04-01 | >2kg <=2.5kg | 9EUR | 10%",
    ]


def test_merged_cells_stand_for_all_that_they_cover(rulec):
    lines = [
        ["Tariff"],
        ["Service", "Weight", "Zone"],
        [None, None, "Near", "Far"],
        ["Fast", "up to 1 kg", "£4", "£6"],
        [None, "over 1 kg", "£7", None],
        ["Slow", "any", "£2", "£3"],
    ]

    def merge(sheet):
        for cells in ("A1:D1", "A2:A3", "B2:B3", "C2:D2", "A4:A5", "C5:D5"):
            sheet.merge_cells(cells)

    checked = imported(rulec, saved(lines, change=merge))
    assert codes(checked) == []
    assert [given.name for given in checked.rule.inputs] == ["service", "weight", "zone"]
    assert rows(checked)[2:5] == [
        "Fast | >1kg | Near | 7GBP",
        "Fast | >1kg | Far | 7GBP",
        "Slow | - | Near | 2GBP",
    ]


def test_what_is_struck_out_or_hidden_is_named(rulec):
    def change(sheet):
        for cell in sheet[3]:
            cell.font = Font(strike=True)
        sheet.row_dimensions[4].hidden = True

    lines = [["Zone", "Price"], ["Near", "€4"], ["Old", "€9"], ["Far", "€5.50"]]
    assert rows(imported(rulec, saved(lines, change=change))) == ZONE_ROWS
    assert "Text that is struck out was not read: A3, B3" in draft_text()
    assert "Hidden, and read like the rest: 4:4" in draft_text()


def test_a_sheet_is_chosen_by_title_or_number(rulec):
    def add(sheet):
        second = sheet.parent.create_sheet("Zones")
        for line in ZONES.splitlines():
            second.append(line.split(","))

    book = saved([["Size", "Fee"], ["S", "£1"], ["L", "£2"]], change=add)
    assert rows(imported(rulec, book)) == ["S | 1GBP", "L | 2GBP"]
    assert "Only the sheet `Sheet` was read" in draft_text()
    for sheet in ("zones", "2"):
        checked = imported(rulec, book, "--sheet", sheet)
        assert (rows(checked), codes(checked)) == (ZONE_ROWS, [])
    assert "it has `Sheet`, `Zones`" in refusal(rulec, book, "--sheet", "3")


def test_a_formula_without_its_value_and_a_damaged_file_are_refused(rulec):
    assert "B2 was saved without" in refusal(rulec, saved([["Zone", "Fee"], ["Near", "=1+1"]]))
    write("book.xlsx", ZONES)
    assert "cannot be read as xlsx" in refusal(rulec, "book.xlsx")


BANDS = [
    lambda low, high: f"up to {high} g",
    lambda low, high: f"{low + 1:,} – {high:,} g",
    lambda low, high: f"over {low} g up to {high} g",
    lambda low, high: f"less than {high + 1}g",
    lambda low, high: f"{high}g以下",
    lambda low, high: f"{low + 1}g以上{high + 1}g未満",
    lambda low, high: f"≤ {high / 1000:.4f} kg",
]
PRICES = [
    lambda cents: f"£{cents / 100:,.2f}",
    lambda cents: f"{cents / 100:.2f} EUR",
    lambda cents: f"USD {cents / 100:.2f}",
    lambda cents: f"{cents:,}円",
]


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.campaign
def test_a_random_tariff_gives_its_own_prices(rulec, seed):
    rng = random.Random(seed)
    limits = [0, *sorted(rng.sample(range(10, 30_000, 10), rng.randint(2, 6)))]
    zones = ["North", "South", "Isles"][: rng.randint(2, 3)]
    band, price = rng.choice(BANDS), rng.choice(PRICES)
    cents = {(ends, z): rng.randint(1, 300_000) for ends in pairwise(limits) for z in zones}
    if rng.random() < 0.5:
        lines = [[band(*e), *(price(cents[e, z]) for z in zones)] for e in pairwise(limits)]
        header = ["Weight", *zones]
    else:
        lines = [[band(*ends), zone, price(amount)] for (ends, zone), amount in cents.items()]
        header = ["Weight", "Zone", "Price"]
    rng.shuffle(lines)
    lines = [*rng.choice([[], [["Prices"]], [["Prices"], []]]), header, *lines]
    with open("sheet.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=rng.choice(",\t")).writerows(lines)
    checked = imported(rulec, rng.choice(["sheet.csv", saved(lines)]))
    assert codes(checked) == []
    answer, (weight, zone) = answerer(checked), (given.name for given in checked.rule.inputs)
    for ((low, high), name), amount in cents.items():
        for grams in (low + 1, high):
            assert answer({weight: grams, zone: name}) == {"price": amount}
