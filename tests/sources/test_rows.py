"""Rows against the copy that they cite. The cases and their model-labelled findings are in
placing.toml; test_layouts.py draws others at random.
"""

import tomllib
from pathlib import Path

import pytest

from rulec.check import check, check_file
from rulec.report.wording import word
from tests.sources.support import COPY, PARCEL, codes, findings, pin, table_rule, tsv, write

CASES = tomllib.loads(Path(__file__).with_name("placing.toml").read_text("utf-8"))
OF_SOURCES = {"E116", "E119", "E203", "W120", "W204"}


def cited(found):
    """Such as `E116:2`, for the table's second row."""
    assert not [f.code for f in found if f.is_error and f.code not in OF_SOURCES]
    return " ".join(
        f"{f.code}:{place.row}" if place else f.code
        for f in found
        if f.code in OF_SOURCES
        for place in f.rows or [None]
    )


def variants():
    for name, case in CASES.items():
        for number, copy in enumerate(case["copies"]):
            yield pytest.param(case, copy, "", "", case.get("draws", ""), id=f"{name}-{number}")
            for old, new, drawn in case.get("edits", []):
                yield pytest.param(case, copy, old, new, drawn, id=f"{name}-{number}-{new}")


@pytest.mark.parametrize(("case", "copy", "old", "new", "drawn"), list(variants()))
def test_placing(case, copy, old, new, drawn):
    others = (case.get(key, "") for key in ("more", "policy", "above"))
    rule = table_rule(case["columns"], case["rows"], *others)
    assert old in rule
    assert cited(findings(rule.replace(old, new), tsv(copy))) == drawn


def one_amount(copy, type_, literal):
    rule = table_rule(f"on : bool -> fee : {type_}", [f"- | {literal}"])
    return cited(findings(rule, tsv(copy))).removesuffix(":1")


@pytest.mark.parametrize(
    ("copy", "type_", "right", "wrong"),
    [
        ("800", "money[GBPc]", "800GBP", "800GBPc"),
        ("Fee (p) / 800", "money[GBPc]", "800GBPc", "800GBP"),
        ("Kind|Fee in cents / any|50", "money[EURc]", "0.50EUR", "50EUR"),
        ("Kind|fee_pence / any|50", "money[GBPc]", "50GBPc", "50GBP"),
        ("All prices in pence / Kind|Fee / any|50", "money[GBPc]", "50GBPc", "50GBP"),
        ("Kind|Fee / any|50 / Amounts are in thousands", "money[GBP]", "50_000GBP", "50GBP"),
        ("Kind|Fee (£'000) / any|50", "money[GBP]", "50_000GBP", "50GBP"),
        ("Kind|any / Fee (cents)|50", "money[USDc]", "50USDc", "50USD"),
        ("|Charges (¢) / Kind|Fee / any|50", "money[USDc]", "50USDc", "50USD"),
        ("Kind|Fee| / any|50|cents", "money[USDc]", "50USDc", "50USD"),
        ("Kind|fee_minor / any|50", "money[GBPc]", "50GBPc", "50GBP"),
        ("Kind|Fee / any|50 / Rounded in whole cents", "money[USDc]", "50USD", "50USDc"),
        ("£8", "money[GBPc]", "800GBPc", "8GBPc"),
        ("£1.2m", "money[GBP]", "1_200_000GBP", "1GBP"),
        ("(£8)", "money[GBP]", "-8GBP", "8GBP"),
        ("△8円", "money[円]", "-8円", "8円"),
        ("£8 a month", "money[GBP]", "8GBP", "96GBP"),
        ("税額（万円） / 50", "money[円]", "50万円", "50円"),
        ("（単位：百万円） / 区分|額 / 全て|5", "money[円]", "500万円", "5円"),
        ("Fee (a) / 50", "money[円]", "50円", "51円"),
        ("Rate from 2030 (%) / 3.49", "rate", "3.49%", "349%"),
        ("0.005", "rate", "0.5%", "5%"),
        ("25 bps", "rate", "0.25%", "25%"),
        ("1,000分の5", "rate", "0.5%", "5%"),
        ("2½%", "rate", "2.5%", "2%"),
        ("5 days", "number", "5", "6"),
        ("free", "money[GBP]", "0GBP", "1GBP"),
        ("2 kg", "mass[g]", "2000g", "2g"),
        ("1 April 2030", "date", "2030-04-01", "2030-01-04"),
    ],
)
def test_an_amount_is_read_with_its_sign_scale_and_unit(copy, type_, right, wrong):
    assert one_amount(copy, type_, right) == ""
    assert one_amount(copy, type_, wrong) == "E116"


@pytest.mark.parametrize(
    "copy",
    [
        *("800 g", "800%", "£800", "CA$800", "800 zł", "800 Swiss francs", "₹800", "on request"),
        *("n/a", "-", "S800", "Fee (USD) / 800", "Rate (%) / 800", "Fee|Currency / 800|GBP"),
        "Prices in pounds / Kind|Fee / any|800",
        "Currency: GBP / Kind|Fee / any|800",
        "Days|Fee / 800|£800",
    ],
)
def test_another_currency_or_dimension_or_no_number_is_an_error(copy):
    assert one_amount(copy, "money[EUR]", "800EUR").removeprefix("W120 ") == "E116"


@pytest.mark.parametrize(
    ("copy", "literal", "named"),
    [
        ("5 CR", "5GBP", "`CR` is not understood"),
        ("£5 grand", "5GBP", "`grand` is not understood"),
        ("5M", "5GBP", "`M` is not understood"),
        ("Fee (mills) / 5", "5GBP", "`mills` is not understood"),
        ("Fee in mills / 5", "5GBP", "`mills` is not understood"),
        ("Fee (M) / 5", "5GBP", "`M` is not understood"),
        ("Fee (EUR) / £5", "5GBP", "can be read in two ways"),
        ("£5 plus 2%", "5GBP", "is not a plain amount"),
        ("5.00-", "5GBP", "is not a plain amount"),
        ("from £5", "5GBP", "is not a plain amount"),
        ("1.250", "1250GBP", "can be read in two ways"),
        ("1.250", "1.25GBP", "can be read in two ways"),
        ("Fee (£000) / £5", "5GBP", "can be read in two ways"),
        ("Kind|Fee / any|-", "0GBP", "may not mean zero"),
    ],
)
def test_what_is_not_understood_is_named(copy, literal, named):
    rule = table_rule("on : bool -> fee : money[GBPc]", [f"- | {literal}"])
    (found,) = findings(rule, tsv(copy))
    assert found.code == "W204"
    assert named in word(found.spans[0].label)
    assert one_amount(copy, "money[GBPc]", "77GBP") == "E116"


BELOW = (
    "60cm以下,60cmまで,60cm以内,60cmを超えない,６０ｃｍ以下,60 cm or less,60 cm and under,"
    "60 cm or below,up to 60 cm,Up To 0.6 m,up to 60,at most 60 cm,not over 60 cm,max. 60 cm,"
    "not more than 60 cm,no more than 60 cm,not exceeding 60 cm,less than or equal to 60 cm,"
    "at or below 60 cm,up to and including 60 cm,≤60cm,<= 60 cm,1cm以上60cm以下,bis 60 cm,"
    "at least 1 cm and up to 60 cm,1 cm-60 cm or less,0 < x ≤ 60,Small (up to 60 cm)"
)
ABOVE = (
    "60cm未満,60cmに満たない,60cmより小さい,less than 60 cm,under 60 cm,Under-60cm,below 60 cm,"
    "up to but not including 60 cm,<60cm,over 0 cm and under 60 cm,1 to less than 60 cm"
)
FROM_BELOW = "60cm超,60cmを超え,60cmより大きい,over 60 cm,more than 60 cm,exceeding 60 cm,>60cm"
FROM_ABOVE = (
    "60cm以上,60 cm or more,60 cm and over,60 cm or above,at least 60 cm,not less than 60 cm,"
    "greater than or equal to 60 cm,at or above 60 cm,≥60cm,from 60 cm,60cm+"
)


@pytest.mark.parametrize(
    ("copy", "takes_it"),
    [
        *((f"{each}|800 / other|900", "below") for each in BELOW.split(",")),
        *((f"{each}|800 / other|900", "above") for each in ABOVE.split(",")),
        *((f"other|800 / {each}|900", "below") for each in FROM_BELOW.split(",")),
        *((f"other|800 / {each}|900", "above") for each in FROM_ABOVE.split(",")),
        ("cm以上|cm未満|料金 / |60|800 / 60||900", "above"),
        ("Up to (m)|Fee / 0.6|800 / |900", "below"),
        ("Size (and above)|Fee / 0|800 / 60|900", "above"),
        ("0-60 cm|800 / 60-200 cm|900", "either"),
        ("From|To|Fee / 0|60|800 / 60|and above|900", "either"),
    ],
)
def test_the_wording_says_which_band_takes_a_threshold(copy, takes_it):
    columns = "size : length[cm] range >=1cm <=200cm -> fee : money[円]"
    for side, cells in {"below": ("<=60cm", ">60cm"), "above": ("<60cm", ">=60cm")}.items():
        rule = table_rule(columns, [f"{cells[0]} | 800円", f"{cells[1]} | 900円"])
        wanted = "" if takes_it in (side, "either") else "E119:1 E119:2"
        assert cited(findings(rule, tsv(copy))) == wanted


def test_the_fix_toggles_only_the_flipped_bound():
    flipped = PARCEL.replace("<=60cm", ">=1cm <60cm").replace(">60cm", ">=60cm")
    assert [(f.code, f.row, f.fix.kind, f.fix.text) for f in findings(flipped, COPY)] == [
        ("E119", row, "flip_bound", text)
        for row, text in enumerate([">=1cm <=60cm", ">60cm"] * 2, 1)
    ]


def test_an_amount_from_another_band_is_an_error_that_names_the_cell():
    (found,) = findings(PARCEL.replace("7.50GBP", "11GBP"), COPY)
    assert (found.code, found.table, found.row) == ("E116", "prices", 1)
    assert list(map(word, found.notes)) == ["The copy has B2 `£7.50`."]
    assert found.spans[0].column == len("| near | <=60cm | ") + 1


@pytest.mark.parametrize(("wrong", "drawn"), [("", ""), ("7.50", "E116:1"), ("9.90", "E116:3")])
def test_a_row_that_cites_two_copies_is_held_to_the_one_that_has_its_words(wrong, drawn):
    copies = [
        tsv(f"Size|{zone} / up to 60 cm|{small} / over 60 cm|{large}")
        for zone, small, large in (("Near", "£7.50", "£11"), ("Far", "£9.90", "£14.20"))
    ]
    files = {f"tariff.csv.fragments/table{n}.tsv": c.encode() for n, c in enumerate(copies, 1)}
    pins = "".join(f"\n  table{n} {pin(copy)}" for n, copy in enumerate(copies, 1))
    rule = PARCEL.replace("table1", "table1, table2").replace('.csv"', f'.csv" {pin("")}{pins}')
    rule = rule.replace(wrong, {"": "", "7.50": "9.90", "9.90": "7.50"}[wrong])
    assert cited(check(rule.encode(), (files | {"tariff.csv": b""}).get).findings) == drawn


@pytest.fixture
def unplaced(rulec):
    """A rule whose zones the copy calls something else, and one that applies it."""
    write("lib/tariff.csv", COPY.replace("\t", ",").replace("Near,Far", "Zone 1,Zone 2"))
    write("lib/parcel.rule", PARCEL)
    write(
        "caller.rule",
        "rule caller\ninputs\n  length : length[cm] range >=1cm <=160cm\n"
        "outputs\n  price : money[GBPc] round up(1GBPc)\n"
        'apply parcel = "lib/parcel.rule"\n  to = near\n  size = length\n',
    )
    for command, rule in (("fetch", "lib"), ("pin", "lib"), ("pin", "caller.rule")):
        assert rulec("source", command, rule).status == 0


@pytest.mark.parametrize("rule", ["lib/parcel.rule", "caller.rule"])
def test_what_was_not_placed_is_counted_in_the_summary_and_on_the_page(rulec, unplaced, rule):
    ran = rulec("check", rule)
    assert ran.status == 0
    assert f"compared in part: {rule}; " in ran.out
    assert "(W204): 4\n" in ran.out
    assert codes(check_file(Path(rule)).findings).count("W204") == 1
    page = rulec("doc", rule).out
    assert "Each of 4 amounts and thresholds" in page
    assert "could not be placed, and were not compared: 4." in page


def test_the_bands_of_an_exact_quotient_are_compared():
    rule = table_rule(
        "debt : money[GBP] range >=1GBP <=900GBP -> fee : money[GBP]",
        ["<=36% | 1GBP", ">36% | 2GBP"],
        above="define ratio : rate = 100GBP / debt",
    ).replace("| debt |", "| ratio |")
    copy = tsv("Ratio|Fee / up to 36%|£1 / over 36%|£2")
    assert cited(findings(rule, copy)) == ""
    assert cited(findings(rule.replace("36%", "36.01%"), copy)) == "E203:1 E203:2"
