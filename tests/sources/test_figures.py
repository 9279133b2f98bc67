"""Numbers as documents write them, and as a spreadsheet's formats show them."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulec.sources.documents.number_formats import formatted
from rulec.sources.figures import figures_in, normalised
from rulec.sources.table_copy import TableCopy

READINGS = {
    "1,210円": "1210 円",
    "１，２１０円": "1210 円",
    "50万円": "500000 円",
    "1億2千万円": "120000000 円",
    "1万2,500円": "12500 円",
    "5百万円": "5000000 円",
    "1.5万円": "15000 円",
    "£12.71": "12.71",
    "EUR 250": "250 EUR",
    "EUR250": "250 EUR",
    "3,99 €": "3.99",
    "1.234,50": "1234.5",
    "11 294 €": "11294",
    "11\u202f294,50\xa0€": "11294.5",
    "11 294.50 SEK": "11294.5 SEK",
    "1'234.50": "1234.5",
    "1,00,000": "100000",
    "£1.5 million": "1500000",
    "1.234": "1.234",
    "0,125 kg": "0.125 kg",
    ".5": "0.5",
    "1.100E+01": "11",
    "5e-03": "0.005",
    "2kg": "2 kg",
    "2 kg": "2 kg",
    "2 kilograms": "2 kg",
    "2キログラム": "2 kg",
    "10㎥": "10 m3",
    "5 m²": "5 m2",
    "500円¹": "500 円",
    "500²": "500",
    "0.5%": "0.5 %",
    "５％": "5 %",
    "5/1,000": "0.5 %",
    "1,000分の5": "0.5 %",
    "£5 a day": "5",
    "1 in 5": "1; 5",
    "1-5": "1; 5",
    "60 cm-80 cm": "60 cm; 80 cm",
    "10L-20L": "10 L; 20 L",
    "5歳-9歳": "5; 9",
    "1万-5万": "10000; 50000",
    "£5-£10": "5; 10",
    "Under-18": "18",
    "-5": "-5",
    "−5": "-5",
    "-£5": "-5",
    "£-5": "-5",
    "割引-100円": "-100 円",
    "-5 to -1": "-5; -1",
    "S60": "",
    "2030-04-01": "",
    "-": "",
    "free": "",
    "9" * 5000: "",
}


@pytest.mark.parametrize("text", READINGS, ids=lambda text: text[:20])
def test_readings(text):
    parts = (each.partition(" ") for each in READINGS[text].split("; ") if each)
    wanted = [(Fraction(number), unit) for number, _, unit in parts]
    assert [(f.number, f.unit.name) for f in figures_in(normalised(text))] == wanted


PIECES = [
    *"0159,. _'/-%£€円万千百億()\t\n٣²",
    "000",
    "分の",
    "EUR",
    "kg",
    " million",
    "up to",
    "以下",
]


@settings(max_examples=500, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_is_read_and_each_figure_is_part_of_it(text):
    assert all(f.text and f.text in normalised(text) for f in TableCopy(text, {"g"}).figures)


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (1e21, "General", "1" + "0" * 21),
        (0.025, "0%", "2.5%"),
        (0.07, "0.00%", "7%"),
        (5, '0"%"', "5%"),
        (1234.5, '"£"#,##0.00', "£1234.5"),
        (-7.5, '"£"#,##0.00;[Red]("£"#,##0.00)', "-£7.5"),
        (1210, "[$¥-411]#,##0", "¥1210"),
        (1210, '#,##0"円"', "1210円"),
        (500000, '#,##0,"千円"', "500千円"),
        (3.99, '_-* #,##0.00\\ "€"_-;\\-* #,##0.00\\ "€"_-;_-* "-"??\\ "€"_-;_-@_-', "3.99 €"),
        (2, "0\\ \\k\\g", "2 kg"),
        (60, '0"cm以下"', "60cm以下"),
        (1500, "0.00E+00", "1500"),
        (1500, '[>=1000]0,"k";0', "1.5k"),
        (12, "@", "12"),
    ],
)
def test_number_formats(value, number_format, text):
    assert formatted(value, number_format) == text
