"""E116 offers the copy's amount, and only where the copy plainly has one for the row."""

import pytest

from tests.sources.support import findings, table_rule, tsv


def fixes(output, rows, copy):
    rule = table_rule(f"zone : near/far -> fee : {output}", rows)
    return [found.fix.text for found in findings(rule, tsv(copy)) if found.code == "E116"]


@pytest.mark.parametrize(
    "output, written, near, far, fix",
    [
        ("money[GBPc]", ("7GBP", "9GBP"), "£7.50", "£9", "7.50GBP"),
        ("money[GBPc]", ("7.10GBP", "9GBP"), "£8", "£9", "8.00GBP"),
        ("money[GBPc]", ("700GBPc", "9GBP"), "£7.50", "£9", "750GBPc"),
        ("money[GBPc]", ("5GBP", "9GBP"), "(£5.00)", "£9", "-5GBP"),
        ("mass[g]", ("2kg", "9kg"), "2500 g", "9 kg", "2.5kg"),
        ("rate", ("2%", "9%"), "2.5%", "9%", "2.5%"),
        ("money[GBP]", ("7GBP", "9GBP"), "£7.50", "£9", None),  # finer than the type
        ("money[GBPc]", ("7GBP", "9GBP"), "€7", "£9", None),
    ],
)
def test_it_is_written_as_the_cell_was(output, written, near, far, fix):
    rows = [f"near | {written[0]}", f"far | {written[1]}"]
    copy = f"Zone|Fee / Near|{near} / Far|{far}"
    assert fixes(output, rows, copy) == [fix]
    if fix:
        assert fixes(output, [f"near | {fix}", rows[1]], copy) == []


def test_a_row_that_spans_two_amounts_has_none():
    copy = "Zone|Fee / Near|£7 / Far|£9"
    assert fixes("money[GBPc]", ["near, far | 7GBP"], copy) == [None]
    assert fixes("money[GBPc]", ["near, far | 5GBP"], copy.replace("9", "7")) == ["7GBP"]
