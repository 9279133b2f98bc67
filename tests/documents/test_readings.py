"""Cells and headings as documents write them, with model-labelled readings."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulec.core.spelling import spell_decimal
from rulec.documents.cells import Cell, normalised
from rulec.documents.headings import measure_in_notes, read_heading
from rulec.documents.notation import decimal_commas
from rulec.documents.readings import CellReader


def read(text):
    cell = Cell(normalised(text), 0, 0)
    return CellReader(decimal_commas([cell], False).options[0])(cell)


def spelled(reading):
    """As a rule would write it, with `~` where the text does not say who takes an end."""
    if reading.kind == "words":
        return f"words({spelled(reading.labelled) if reading.labelled else ''})"
    signs = [
        "<>"[end == "lower"] + "=" * is_included + "~" * (not is_explicit)
        for _, (end, is_included, is_explicit) in reading.limits
    ]
    parts = [
        sign + spell_decimal(figure.number) + "".join(figure.units[:1])
        for sign, figure in zip(signs or [""] * 9, reading.figures, strict=False)
    ]
    return " ".join([*parts, reading.counter]).strip() or reading.kind


NUMBERS = {
    "1,210円": "1210円",
    "１，２１０円": "1210円",
    "1億2千万円": "120000000円",
    "1万2,500円": "12500円",
    "5百万円": "5000000円",
    "1.5万円": "15000円",
    "£12.71": "12.71GBP",
    "EUR 250": "250EUR",
    "EUR250": "250EUR",
    "3,99 €": "3.99EUR",
    "1.234,50": "1234.5",
    "1,2345": "1.2345",
    "11\u202f294,50\xa0€": "11294.5EUR",
    "11 294.50 SEK": "11294.5SEK",
    "1'234.50": "1234.5",
    "1,00,000": "100000",
    "5,- €": "5EUR",
    "£1.5 million": "1500000GBP",
    "£50k": "50000GBP",
    "$2M": "2000000USD",
    "€3bn": "3000000000EUR",
    "2 M€": "2000000EUR",
    "1,5 Mio. €": "1500000EUR",
    "₹5 lakh": "500000INR",
    "50¢": "50USDc",
    "50p": "50GBPc",
    "CA$5": "5CAD",
    "$5 NZD": "5NZD",
    "AUD $5": "5AUD",
    "R$ 5": "5BRL",
    "12 zł": "12PLN",
    "Rs. 500": "500INR",
    "5 Swiss francs": "5CHF",
    "0,125 kg": "0.125kg",
    ".5": "0.5",
    "1.100E+01": "11",
    "2m": "2m",
    "2 kilograms": "2kg",
    "2キログラム": "2kg",
    "10㎥": "10m3",
    "5 m²": "5m2",
    "500円¹": "500円",
    "2½%": "2.5%",
    "５％": "5%",
    "25 bps": "0.25%",
    "3‰": "0.3%",
    "5/1,000": "0.5%",
    "1,000分の5": "0.5%",
    "+5%": "5%",
    "−5": "-5",
    "-£5": "-5GBP",
    "£-5": "-5GBP",
    "–5.00 €": "-5EUR",
    "(£5.00)": "-5GBP",
    "▲500円": "-500円",
    "£5 a day": "5GBP a day",
    "3人": "3 人",
    "2M": "2 M",
    "free": "0",
}
BANDS = {
    "1-5": ">=~1 <=~5",
    "60 cm-80 cm": ">=~60cm <=~80cm",
    "10 -20": ">=~10 <=~20",
    "-5 to -1": ">=~-5 <=~-1",
    "5歳-9歳": ">=~5 <=~9 歳",
    "£50k-£100k": ">=~50000GBP <=~100000GBP",
    "£500-1k": ">=~500GBP <=~1000",
    "between 1 and 5 kg": ">=~1 <=~5kg",
    "from 5": ">=5",
    "18+": ">=~18",
    "Under-18": "<18",
    "Under 15 years of age": "<15 year",
    "At least 1 year but less than 2 years": ">=1 <2 year",
    "10万円を超え50万円以下": ">100000円 <=500000円",
    "De 11 295 € à 28 797 €": ">=~11295EUR <=~28797EUR",
    "The portion above £5,000": ">5000GBP",
    "1 < x ≤ 5": ">1 <=5",
}
WORDS = {
    "Zone 3": "3",
    "Small (up to 60 cm)": "<=60cm",
    "5% of it": "5% of it",
    "£5p": "5GBP p",
    "5 ₿": "5 ₿",
    "割引-100円": "-100円",
    **dict.fromkeys(["£5 plus 2%", "3.49% + $0.49", "1 in 5", "5 and 7", "S60", "2⅓ kg"], ""),
    **dict.fromkeys(["£5-10k", "100〜200万円", "each additional 1 kg", "9" * 5000], ""),
}
READINGS = NUMBERS | BANDS | {text: f"words({inner})" for text, inner in WORDS.items()}


@pytest.mark.parametrize("text", READINGS, ids=lambda text: text[:20])
def test_cells(text):
    assert spelled(read(text)) == READINGS[text]


def measured(measure):
    return "".join(measure.units[:1]) + f"×{measure.scale}" * (measure.scale != 1)


HEADINGS = {
    "USDc": ["Fee (cents)", "price_cents", "priceCents", "Cents per kWh", "Fee ¢", "(US cents)"],
    "GBPc": ["Fee in pence", "Fee (p/kWh)", "Pence/mile", "Price per 100 g (pence)"],
    "EURc": ["Fee (euro cents)"],
    "EUR": ["cost_eur", "Price in €", "Fee [EUR/kg]", "Price / EUR", "Fee (€ incl. 19% VAT)"],
    "EUR×1000": ["Fee (k€)", "Fee (TEUR)", "Fee in thousands of euros", "Fee in 1,000 EUR"],
    "USD×1000": ["Income ($000)", "Amount (USD, thousands)", "Income $000s"],
    "GBP×1000000": ["Fee (£m)", "Fee £ million"],
    "円×10000": ["税額（万円）", "万円未満"],
    "×100": ["Fee (x100)", "Fee (in hundreds)"],
    "%": ["Rate %", "% of salary", "Rate from 2030 (%)"],
    "%×1/100": ["Rate (bps)"],
    "g": ["min_weight_g", "From (g)"],
    "min": ["Time (min)"],
    "": [
        *("Next day", "Days", "Euro zone", "ALL ZONES", "Plan B", "Zone A", "Weight min"),
        *("Fee (a)", "Fee (net)", "料金(税込)", "Fee incl. 20% VAT", "Price per kg"),
    ],
    "?mills": ["Fee (mills)"],
    "?km/h": ["Speed (km/h)"],
}


@pytest.mark.parametrize(
    ("text", "wanted"), [(text, wanted) for wanted, texts in HEADINGS.items() for text in texts]
)
def test_headings(text, wanted):
    heading = read_heading(normalised(text))
    assert measured(heading.measure) + f"?{heading.unread}" * bool(heading.unread) == wanted


@pytest.mark.parametrize(
    ("note", "wanted"),
    [
        ("All prices are in pence", "GBPc"),
        ("Ground service, in cents", "USDc"),
        ("Rounded up in cents", ""),
        ("Tariff (USD)", "USD"),
        ("料金表（単位：千円）", "円×1000"),
        ("Prices in 2030, from £5", ""),
        ("Weights in kg", ""),
    ],
)
def test_notes(note, wanted):
    assert measured(measure_in_notes([normalised(note)])) == wanted


PIECES = [
    *"0159,. _'/-–%£€$¢円万千百億()[]+<~x٣²½\0",
    *("000", "分の", "EUR", "kg", " million", "up to", "以下", " in ", "April 2030", "per ", "年"),
]


@pytest.mark.campaign
@settings(max_examples=1000, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_any_text_is_read_and_one_more_word_is_never_dropped(text):
    read_heading(normalised(text))
    measure_in_notes([normalised(text)])
    if read(text).figures:
        longer = read(f"{text} xyzzy")
        assert longer.kind == "words" or "xyzzy" in longer.counter


def test_brackets_are_no_minus_sign_on_a_date():
    assert spelled(read("(2030-04-01)")) == f"words({spelled(read('2030-04-01'))})"
