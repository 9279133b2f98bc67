"""Random tariffs in random layouts: the right rule draws nothing, and exactly the wrong rows fail.

So few prices are drawn that most of them stand in several cells.
"""

import random
from itertools import pairwise

import pytest

from tests.sources.support import findings, table_rule

ZONES = ["north", "south", "far_isles"]
LABELS = [
    lambda zone: zone,
    lambda zone: zone.replace("_", " ").title(),
    lambda zone: f"{zone.replace('_', '-').upper()} zone",
]
BANDS = [
    lambda low, high: [f"up to {high} g"],
    lambda low, high: [f"{low + 1:,} – {high:,} g"],
    lambda low, high: [f"over {low / 1000:.1f} kg up to {high} g"],
    lambda low, high: [f"less than {high + 1}g"],
    lambda low, high: [f"{low + 1}g以上{high}g以下"],
    lambda low, high: [f"{low + 1} g", f"{high} g"],
]
PRICES = [
    ("", lambda pence: f"£{pence / 100:,.2f}"),
    ("", lambda pence: f"{pence}p"),
    ("", lambda pence: f"GBP {pence / 100:.2f}"),
    (" (£)", lambda pence: f"{pence / 100:.2f}"),
    (" in pence", str),
]


def laid_out(draw, bands, prices):
    label, band, (unit, price) = map(draw.choice, (LABELS, BANDS, PRICES))
    heading = ["Weight"] if len(band(0, 1)) == 1 else ["From", "To"]
    if draw.random() < 0.5:
        lines = [[*band(*ends), *(price(prices[ends, z]) for z in ZONES)] for ends in bands]
        heading += [label(zone) + unit for zone in ZONES]
    else:
        lines = [[label(z), *band(*e), price(prices[e, z])] for z in ZONES for e in bands]
        heading = ["Area", *heading, f"Charge{unit}"]
    if draw.random() < 0.5:
        draw.shuffle(lines)
    elif heading[0] == "Area":
        for above, line in reversed(list(pairwise(lines))):
            line[0] *= line[0] != above[0]
    lines = [heading, *lines]
    if draw.random() < 0.3:
        lines = list(zip(*lines, strict=True))
    lines = [*draw.choice([[], [["Parcels from 2030"], []]]), *lines]
    lines += draw.choice([[], [[], ["Prices include VAT at 20%"]]])
    return "".join("\t".join(line) + "\n" for line in lines)


def drawn(copy, bands, prices):
    rows = [
        f"{z} | >{low}g <={high}g | {prices[(low, high), z]}GBPc"
        for z in ZONES
        for low, high in bands
    ]
    weight = f"weight : mass[g] range >=1g <={bands[-1][1]}g"
    rule = table_rule(f"to : {'/'.join(ZONES)}; {weight} -> fee : money[GBPc]", rows)
    return [(finding.code, finding.row) for finding in findings(rule, copy)]


@pytest.mark.campaign
@pytest.mark.parametrize("seed", range(150))
def test_a_random_tariff(seed):
    draw = random.Random(seed)
    limits = [0, *sorted(draw.sample(range(100, 9000, 100), draw.randint(2, 5)))]
    bands = list(pairwise(limits))
    prices = {(ends, zone): draw.choice([450, 700, 1250]) for zone in ZONES for ends in bands}
    copy = laid_out(draw, bands, prices)
    assert drawn(copy, bands, prices) == []

    shuffled = dict(zip(prices, draw.sample(list(prices.values()), len(prices)), strict=True))
    wrong = [row for row, key in enumerate(prices, 1) if shuffled[key] != prices[key]]
    assert drawn(copy, bands, shuffled) == [("E116", row) for row in wrong]

    at = draw.randrange(1, len(bands))
    limits[at] += draw.choice([-50, 50])
    moved = list(pairwise(limits))
    same = dict(zip(((ends, z) for z in ZONES for ends in moved), prices.values(), strict=True))
    sharing = [zone * len(bands) + at + side for zone in range(len(ZONES)) for side in (0, 1)]
    assert [each for each in drawn(copy, moved, same) if each[1]] == [("E203", r) for r in sharing]
