"""Rows against the copy that they cite: E116, E119 and W120."""

import pytest

from tests.sources.support import COPY, PARCEL, codes, findings, tsv


def rule(column, output, *rows, citation="@tariff table1", declarations=""):
    rounding = {"money[円]": "1円", "money[GBPc]": "1GBPc", "rate": "0.01%", "number": "1"}
    lines = "".join(f"| {row}\n" if "@" in row else f"| {row} |\n" for row in rows)
    return f"""\
rule demo
source tariff = file "tariff.csv"
{declarations}
inputs
  x : {column}
outputs
  y : {output}  round up({rounding[output]})
table prices  {citation}
| x | -> y |
{lines}"""


def banded(low, high, column="length[cm] range >=1cm <=200cm"):
    return rule(column, "money[円]", f"{low} | 800円", f"{high} | 900円")


def by_word(**amounts):
    rows = (f"{word} | {amount}円" for word, amount in amounts.items())
    return rule("kind", "money[円]", *rows, declarations=f"enum kind = {' | '.join(amounts)}")


def one_amount(literal, output="money[円]"):
    return rule("bool", output, f"- | {literal}")


def places(found):
    return [(finding.code, finding.table, finding.row) for finding in found]


def test_a_faithful_rule_has_no_finding():
    assert codes(findings(PARCEL, COPY)) == []


@pytest.mark.parametrize("wrong", ["7.60GBP", "9.90GBP", "750GBP", "75GBPc", "-7.50GBP"])
def test_an_amount_that_is_not_under_its_heading(wrong):
    found = findings(PARCEL.replace("7.50GBP", wrong), COPY)
    assert places(found) == [("W120", "prices", None), ("E116", "prices", 1)]


def test_an_amount_from_the_next_row_of_a_headed_copy():
    copy = tsv("Zone|Fee / 関東|800 / 近畿|900")
    assert codes(findings(by_word(関東=800, 近畿=900), copy)) == []
    assert codes(findings(by_word(関東=900, 近畿=800), copy)) == ["E116", "E116"]


@pytest.mark.parametrize(
    ("first", "second", "copy"),
    [
        ("関東", "近畿", "地域|料金 / 関東（離島を除く）|800 / 近畿地方|900"),
        ("北海道東北", "九州", "重さ|北海道・東北|九 州 / 一律|800|900"),
        ("S1", "S10", "Size|Fee / S1|800 / S10|900"),
        ("zone_a", "zone_b", "Zone|Fee / Zone A|800 / ZONE-B|900"),
        ("zone_a", "zone_b", "Zone|Fee / Zone\u200b A|800 / Ｚｏｎｅ　Ｂ|900"),
        ("near", "far", "Zone|Size|Fee / near|small|- / |large|800 / far|small|- / |large|900"),
        ("near", "far", "Size|near||far| / any|-|800|-|900"),
        ("near", "far", "farm and nearby prices /  / Size|Near|Far / any|800|900"),
        ("near", "far", "Size|near|far / any|800|900 / far means over the river"),
        ("関東", "近畿", "料金表 /  / |地域|料金 / |関東地方|800 / |近畿地方|900"),
        ("a", "b", "Size|A|B / small|800|900 / any other|-|- / bulky|-|-"),
    ],
)
def test_headings_tell_amounts_apart(first, second, copy):
    assert codes(findings(by_word(**{first: 800, second: 900}), tsv(copy))) == []
    assert codes(findings(by_word(**{first: 900, second: 800}), tsv(copy))) == ["E116", "E116"]


def test_outside_the_first_column_a_heading_is_the_whole_cell():
    copy = tsv("Size|nearby|farther / any|800|900")
    assert codes(findings(by_word(near=900, far=800), copy)) == []


def test_a_group_heads_and_each_listed_value_must_show_the_amount():
    declared = "enum kind = ant | bee | cow\ngroup insects = ant, bee"
    grouped = rule("kind", "money[円]", "insects | 900円", "cow | 800円", declarations=declared)
    assert codes(findings(grouped, tsv("insects|900 / cow|800"))) == []
    assert codes(findings(grouped, tsv("insects|800 / cow|800 / other|900"))) == ["E116"]
    listed = grouped.replace("| insects", "| ant, bee").replace("group", "# group")
    assert codes(findings(listed, tsv("ant|900 / bee|800 / cow|800"))) == ["E116"]


@pytest.mark.parametrize(
    ("copy", "output", "right", "wrong"),
    [
        ("800", "money[GBPc]", "800GBP", "800GBPc"),
        ("Fee (p) / 800", "money[GBPc]", "800GBPc", "800GBP"),
        ("£8", "money[GBPc]", "800GBPc", "8GBPc"),
        ("GBP 8", "money[GBPc]", "8GBP", "9GBP"),
        ("税額（万円） / 50", "money[円]", "50万円", "50円"),
        ("（単位：百万円） / 5", "money[円]", "500万円", "5円"),
        ("Fee (a) / 50", "money[円]", "50円", "51円"),
        ("Rate from 2030 (%) / 3.49", "rate", "3.49%", "349%"),
        ("0.005", "rate", "0.5%", "5%"),
        ("1,000分の5", "rate", "0.5%", "5%"),
        ("5 days", "number", "5", "6"),
    ],
)
def test_numbers_agree_in_base_units(copy, output, right, wrong):
    assert codes(findings(one_amount(right, output), tsv(copy))) == []
    assert "E116" in codes(findings(one_amount(wrong, output), tsv(copy)))


@pytest.mark.parametrize("copy", ["800 g", "800 USD", "EUR 800", "-", "free", "S800"])
def test_another_dimension_or_no_number(copy):
    assert "E116" in codes(findings(one_amount("800円"), tsv(copy)))


def test_a_dash_is_not_zero_unless_the_row_cites_the_document_whole():
    copy = tsv("small|- / large|900")
    rows = "true | 900円", "false | 0円"
    assert codes(findings(rule("bool", "money[円]", *rows), copy)) == ["E116"]
    assert codes(findings(rule("bool", "money[円]", rows[0], f"{rows[1]} | @tariff"), copy)) == []


def test_a_citation_on_a_row_holds_only_that_row_and_leaves_no_value_over():
    cited = rule("bool", "money[円]", "true | 900円 | @tariff table1", "false | 1円", citation="")
    assert codes(findings(cited, tsv("900|950"))) == []
    assert places(findings(cited, tsv("901|950"))) == [("E116", "prices", 1)]


def test_a_clause_is_compared_and_uses_values_for_the_table_that_it_overrides():
    clause = "clause big -> y  @tariff table1\n  when x >=100cm\n  then 950円\n  overrides prices\n"
    cited = f"{banded('<=60cm', '>60cm')}\n{clause}"
    assert codes(findings(cited, tsv("800円|900円|950円 / 100cm以上"))) == []
    found = findings(cited, tsv("800円|900円 / 100cm超"))
    assert places(found) == [("E119", "big", 1), ("E116", "big", 1)]


def test_thresholds_dates_and_expressions_are_not_compared():
    assert codes(findings(banded("<=65cm", ">65cm"), tsv("60cm以下|800 / 60cm超|900"))) == []
    dated = banded("<2030-04-01", ">=2030-04-01", "date range >=2020-01-01 <=2040-01-01")
    assert codes(findings(dated, tsv("up to 2030-04-01|800円 / later|900円"))) == []
    derived = "define bulky : bool = x > 77cm  @tariff table1\ntable prices"
    cited = banded("true", "false").replace("table prices", derived).replace("| x |", "| bulky |")
    assert codes(findings(cited, tsv("800|900"))) == []


LOW_AFTER = "以下,まで,以内,を超え,超,より大きい, or less, or under, and under, or below, and below"
LOW_BEFORE = (
    "up to,Up To,at most,over,not over,more than,not more than,no more than,greater than,"
    "exceeding,not exceeding,above,less than or equal to,at or below,up to and including,≤,<=,>"
)
HIGH_AFTER = "以上,未満,に満たない,より小さい, or more, or over, and over, or above, and above"
HIGH_BEFORE = (
    "at least,less than,not less than,no less than,under,below,greater than or equal to,"
    "at or above,up to but not including,<,≥,>="
)


def worded(after, before):
    return [f"60cm{w}" for w in after.split(",")] + [f"{w} 60 cm" for w in before.split(",")]


def side_of(copy, **column):
    """The side on which a rule may put 60 cm, or `either`."""
    copy = tsv(f"{copy} / |||800円|900円")
    low, high = (
        codes(findings(banded(*cells, **column), copy))
        for cells in (("<=60cm", ">60cm"), ("<60cm", ">=60cm"))
    )
    return {(0, 2): "low", (2, 0): "high", (0, 0): "either"}[low.count("E119"), high.count("E119")]


@pytest.mark.parametrize(
    "copy",
    [
        *worded(LOW_AFTER, LOW_BEFORE),
        "６０ｃｍ以下",
        "up to 0.6 m",
        "up to 60",
        "30cm以上60cm以下",
        "at least 30 cm and up to 60 cm",
        "30 cm-60 cm or less",
        "cm以上|cm以下 / 30|60",
        "Up to (m) / 0.6",
    ],
)
def test_wordings_that_put_a_threshold_in_the_band_below(copy):
    assert side_of(copy) == "low"


@pytest.mark.parametrize(
    "copy",
    [*worded(HIGH_AFTER, HIGH_BEFORE), "over 30 cm and under 60 cm", "cm未満 / 60", "Under-60cm"],
)
def test_wordings_that_put_it_in_the_band_above(copy):
    assert side_of(copy) == "high"


@pytest.mark.parametrize(
    "copy",
    [
        "60 cm",
        "up to 60 cm / 60 cm or more",
        "未満| / |60cm",
        "up to 60 kg",
        "up to £60",
        "moreover 60 cm",
    ],
)
def test_a_threshold_worded_both_ways_or_not_at_all(copy):
    assert side_of(copy) == "either"


@pytest.mark.parametrize(("sign", "found"), [("£", ["E119"] * 2), ("$", []), ("€", []), ("¥", [])])
def test_a_threshold_with_a_sign_is_of_that_currency(sign, found):
    flipped = banded("<60GBP", ">=60GBP", "money[GBP] range >=0GBP <=99GBP")
    assert codes(findings(flipped, tsv(f"up to {sign}60|800 / more|900"))) == found


def test_the_fix_toggles_only_the_flipped_bound():
    flipped = PARCEL.replace("<=60cm", ">=1cm <60cm").replace(">60cm", ">=60cm")
    assert [(f.code, f.row, f.fix.kind, f.fix.text) for f in findings(flipped, COPY)] == [
        ("E119", row, "flip_bound", text)
        for row, text in enumerate([">=1cm <=60cm", ">60cm"] * 2, 1)
    ]


@pytest.mark.parametrize(
    ("extra", "found"),
    [
        ("950円", ["W120"]),
        ("£950", ["W120"]),
        ("EUR 950", ["W120"]),
        ("5kg", ["W120"]),
        ("45cm", []),
        ("about 950円", []),
        ("2030-04-01", []),
    ],
)
def test_a_value_that_no_row_uses(extra, found):
    assert codes(findings(banded("<=60cm", ">60cm"), tsv(f"800円|900円|{extra}"))) == found


@pytest.mark.parametrize(
    ("copy", "found"),
    [
        ("Size|Fee / up to 60|800 / over 60|950", ["W120"]),
        ("Size|Fee / up to 60|750 / over 60|900", ["W120"]),
        ("Size|Fee / 60|800 / 80|900 / 100|950", ["W120"]),
        ("Size|Fee / 40|800 / 60|800 / 80|900 / 100|900", []),
        ("Size|40|60|80|100 / Fee|800|800|900|900", []),
    ],
)
def test_an_interval_uses_bare_thresholds_and_not_bare_amounts(copy, found):
    assert [
        c for c in codes(findings(banded("<=60cm", ">60cm"), tsv(copy))) if c != "E116"
    ] == found
