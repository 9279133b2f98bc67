"""An amount from another band of the copy: W203."""

import random

import pytest

from rulec.diagnostics.wording import word
from tests.sources.support import COPY, PARCEL, findings, tsv

TYPES = {
    "kg": "mass[g] range >=1g <=99kg",
    "cm": "length[cm] range >=1cm <=200cm",
    "n": "number range >=1 <=99",
    "zone": "zones",
}
WEIGHTS = ["<=1kg", ">1kg <=2kg", ">2kg"]


def warned(copy, columns, cells, amounts):
    """The rows with a W203."""
    names = columns.split()
    lines = [
        'rule demo\nsource tariff = file "tariff.csv"\nenum zones = near | far\ninputs',
        *(f"  {name}_ : {TYPES[name]}" for name in names),
        "outputs\n  fee : money[円] round up(1円)\ntable fees  @tariff table1",
        f"| {'_ | '.join(names)}_ | -> fee |",
        *(f"| {cell} | {amount}円 |" for cell, amount in zip(cells, amounts, strict=True)),
    ]
    found = findings("\n".join(lines), tsv(copy))
    assert {finding.code for finding in found} <= {"W203", "W120", "W111"}
    return [finding.row for finding in found if finding.code == "W203"]


def test_it_points_at_the_amount_and_says_what_the_band_shows():
    wrong = PARCEL.replace("7.50GBP", "11GBP")
    unused, finding = findings(wrong, COPY)
    assert (unused.code, finding.code, finding.table, finding.row) == ("W120", "W203", "prices", 1)
    assert list(map(word, finding.notes)) == ["For `up to 60 cm` the copy shows `£7.50`."]
    assert finding.spans[0].column == len("| near | <=60cm | ") + 1


def test_a_merged_threshold_names_the_band_of_each_row_that_it_spans():
    copy = tsv("up to 60 cm|near|£7.50 / |far|£9.90 / over 60 cm|near|£11 / |far|£14.20")
    *_, finding = findings(PARCEL.replace("9.90GBP", "14.20GBP"), copy)
    assert list(map(word, finding.notes)) == ["For `up to 60 cm` the copy shows `£9.90`."]


@pytest.mark.parametrize(
    "copy",
    [
        "up to 1 kg|500 / up to 2 kg|700 / over 2 kg|900",
        "1kg以下|500円 / 1kgを超え2kg以下|700円 / 2kg超|900円",
        "1kgを超えない|500円 / 2kgを超えない|700円 / 2kgを超える|900円",
        "not above 1 kg|500 / not above 2 kg|700 / above 2 kg|900",
        "≤1kg|500 / ≤2kg|700 / >2kg|900",
        "0-1 kg|500 / 1 kg – 2 kg|700 / 2 kg+|900",
        "～1kg|500 / 1kg～2kg|700 / 2kg～|900",
        "500|up to 1,000 g / 700|up to 2,000 g / 900|over 2,000 g",
        "Weight not over (kg)|Fee / 1|500 / 2|700 / over 2|900",
        "From (kg)|To (kg)|Fee / 0|1|500 / 1|2|700 / 2||900",
        "kg超|kg以下|料金 / |1|500 / 1|2|700 / 2||900",
        "Weight|up to 1 kg|up to 2 kg|over 2 kg / Fee|500|700|900",
        "Up to|1 kg|2 kg|over 2 kg / Fee|500|700|900",
        "Parcels up to 1 kg and more /  / up to 1 kg|500 /  / up to 2 kg|700 / over 2 kg|900",
        "up to 1 kg|500 / up to 2 kg|700 / over 2 kg|900 plus 5% of the weight over 2 kg",
    ],
)
def test_bands_as_documents_word_them(copy):
    assert warned(copy, "kg", WEIGHTS, [500, 700, 900]) == []
    assert warned(copy, "kg", WEIGHTS, [700, 700, 900]) == [1]
    assert warned(copy, "kg", WEIGHTS, [700, 900, 500]) == [1, 2, 3]


@pytest.mark.parametrize(
    "copy",
    [
        "People|Fee / 1|500 / 2|700 / 3 or more|900",
        "1人|500円 / 2人|700円 / 3人以上|900円",
        "|Zone 1|Zone 2|Zones 3-99 / Fee|500|700|900",
    ],
)
def test_an_exact_value_picks_its_band(copy):
    assert warned(copy, "n", ["1", "2", ">=3"], [500, 700, 900]) == []
    assert warned(copy, "n", ["1", "2", ">=3"], [700, 900, 500]) == [1, 2, 3]


@pytest.mark.parametrize(
    "copy",
    [
        "Weight|near|far / up to 1 kg|500|700 / over 1 kg|700|900",
        "Zone|up to 1 kg|over 1 kg / near|500|700 / far|700|900",
        "near|up to 1 kg|500 / |over 1 kg|700 / far|up to 1 kg|700 / |over 1 kg|900",
        "up to 1 kg|near|500 / |far|700 / over 1 kg|near|700 / |far|900",
    ],
)
def test_the_amount_must_be_in_the_band_and_under_the_word(copy):
    cells = [f"{zone} | {kg}" for zone in ("near", "far") for kg in ("<=1kg", ">1kg")]
    assert warned(copy, "zone kg", cells, [500, 700, 700, 900]) == []
    assert warned(copy, "zone kg", cells, [700, 500, 900, 700]) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("copy", "amounts"),
    [
        ("Weight|Fee / 1 kg|500 / 2 kg|700 / 3 kg|900", [700, 900, 500]),
        ("up to 1 kg|500 / over 2 kg|900 / up to 1 kg|700 / over 2 kg|500", [900, 500, 700]),
        ("up to 1 kg|500|600 / up to 2 kg||800 / over 2 kg|900|500", [500, 500, 900]),
        ("up to 1 kg|500|600 / up to 2 kg|〃|800 / over 2 kg|900|950", [500, 500, 900]),
        ("up to 1 kg|free|600 / up to 2 kg|0|800 / over 2 kg|900|950", [0, 0, 900]),
        ("up to 1 kg|500|700 / up to 2 kg|700|900 / over 2 kg|900|950", [700, 900, 950]),
        ("up to 1 cm|500 / up to 2 cm|700 / over 2 cm|900", [700, 900, 500]),
    ],
    ids=["unworded", "twice", "merged", "ditto", "free", "other column", "other dimension"],
)
def test_it_is_silent_where_the_band_or_its_amount_is_in_doubt(copy, amounts):
    assert warned(copy, "kg", WEIGHTS, amounts) == []


def test_it_is_silent_on_a_row_whose_ends_are_in_two_bands():
    copy = "up to 1 kg|500 / over 1 kg, up to 2 kg|700 / over 2 kg, up to 5 kg|700 / over 5 kg|900"
    assert warned(copy, "kg", ["<=1kg", ">1kg <=5kg", ">5kg"], [500, 900, 900]) == []


def test_an_amount_is_not_taken_for_an_exact_value():
    assert warned("Small|3|5 / Large|7|9", "n", ["3", "not: 3"], [9, 3]) == []


@pytest.mark.parametrize("seed", range(12))
def test_in_a_grid_of_two_kinds_of_band_exactly_the_wrong_rows_are_reported(seed):
    """So few prices that most of them are in several bands."""
    draw = random.Random(seed)
    prices = {(kg, cm): draw.choice([500, 700, 900]) for kg in range(4) for cm in range(3)}
    weights = [f"up to {kg} kg" for kg in (1, 2, 3, 99)]
    sizes = [f"{cm}cmまで" for cm in (60, 80, 200)]
    grid = [
        ["", *sizes],
        *([w, *(prices[kg, cm] for cm in range(3))] for kg, w in enumerate(weights)),
    ]
    long = [[weights[kg], sizes[cm], price] for (kg, cm), price in prices.items()]
    layout = [grid, zip(*grid, strict=True), long][seed % 3]
    copy = "\n".join("|".join(map(str, line)) for line in layout)
    kgs = ["<=1kg", ">1kg <=2kg", ">2kg <=3kg", ">3kg <=99kg"]
    cms = ["<=60cm", ">60cm <=80cm", ">80cm <=200cm"]
    cells = [f"{kgs[kg]} | {cms[cm]}" for kg, cm in prices]
    assert warned(copy, "kg cm", cells, prices.values()) == []
    shuffled = draw.sample(list(prices.values()), len(prices))
    pairs = enumerate(zip(shuffled, prices.values(), strict=True), 1)
    assert warned(copy, "kg cm", cells, shuffled) == [row for row, (a, b) in pairs if a != b]
