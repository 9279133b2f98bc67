"""Seeded rules in the shapes that businesses write, at any size.

`SHAPES[name](size, seed)` is a rule's text. With `edited=True`, one price or rate is different.
To see one: python -m tools.bench.shapes NAME SIZE SEED
"""

import math
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count, pairwise, product
from random import Random


@dataclass
class _Draft:
    random: Random
    raise_next: bool
    enums: list[str] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    body: list[str] = field(default_factory=list)

    def editable(self, amount: int) -> int:
        """The first of these is one more in the edited version."""
        amount, self.raise_next = amount + self.raise_next, False
        return amount

    def enum(self, name: str, values: Iterable[str]) -> list[str]:
        values = list(values)
        self.enums.append(f"enum {name} = {' | '.join(values)}")
        return values

    def table(
        self, name: str, heading: str, rows: Iterable[Iterable[object]], policy: str = "unique"
    ) -> None:
        self.body += [f"\ntable {name}\npolicy {policy}", f"| {heading} |"]
        self.body += (f"| {' | '.join(map(str, row))} |" for row in rows)

    def graded(self, name: str, heading: str, values: Sequence[object]) -> None:
        """A table that splits an input of its own, from 0 to 999, at random."""
        self.inputs.append(f"{heading.split()[0]} : number range >=0 <=999")
        limits = sorted(self.random.sample(range(20, 980), len(values) - 1))
        self.table(name, heading, zip(_bands(limits), values, strict=True))

    def text(self, name: str) -> str:
        ports = ["inputs", *_indented(self.inputs), "outputs", *_indented(self.outputs)]
        return "\n".join([f"rule {name} v1", *self.enums, *ports, *self.body, ""])


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _bands(limits: Iterable[int], unit: str = "") -> list[str]:
    """Each limit starts a band."""
    spelled = [f"{limit}{unit}" for limit in limits]
    starts, ends = ["", *(f">={each}" for each in spelled)], [*(f"<{each}" for each in spelled), ""]
    return [f"{start} {end}".strip() for start, end in zip(starts, ends, strict=True)]


def _scorecard(draft: _Draft, tables: int) -> None:
    outcomes = draft.enum("decision", ["decline", "refer", "limit", "accept", "prefer"])
    draft.outputs.append("verdict : decision")
    scales = [sorted(draft.random.sample(range(-10, 50), 5)) for _ in range(tables)]
    low, high = (sum(scale[end] for scale in scales) for end in (0, -1))
    scales[0][2] = draft.editable(scales[0][2])
    for n, scale in enumerate(scales):
        draft.graded(f"trait_{n}", f"answer_{n} | -> points_{n} : number", scale)
    # An expression may not nest without limit, so a long sum is bracketed.
    terms = [f"points_{n}" for n in range(tables)]
    parts = (f"({' + '.join(terms[start : start + 40])})" for start in range(0, tables, 40))
    draft.body.append(f"\ndefine total : number = {' + '.join(parts)}")
    limits = (low + (high - low) * percent // 100 for percent in (25, 40, 60, 80))
    draft.table("deciding", "total | -> verdict", zip(_bands(limits), outcomes, strict=True))


def _factors(draft: _Draft, tables: int) -> None:
    desks = draft.enum("desk", ["online", "branch", "head_office"])
    draft.inputs.append("net_0 : money[GBP] range >=80GBP <=6000GBP")
    draft.outputs += ["quote : money[GBP] round up(1GBP)", "sold_by : desk"]
    for n in range(1, tables + 1):
        loadings = [draft.editable(each) for each in draft.random.sample(range(75, 145), 5)]
        heading = f"risk_{n} | -> loading_{n} : rate[step 1%]"
        draft.graded(f"rating_{n}", heading, [f"{loading}%" for loading in loadings])
        draft.body.append(
            f"\ndefine net_{n} : money[GBP] = half_up(net_{n - 1} * loading_{n}, 1GBP)"
        )
    draft.body.append(f"result quote = net_{tables}")
    rows = zip(_bands([750, 5000], "GBP"), desks, strict=True)
    draft.table("selling", f"net_{tables} | -> sold_by", rows)


def _tax(draft: _Draft, brackets: int) -> None:
    limits = [0, *sorted(draft.random.sample(range(2000, 20_000 * brackets, 500), brackets))]
    draft.inputs.append(f"profit : money[EUR] range >=0EUR <={10 * limits[-1]}EUR")
    draft.outputs += ["owed : money[EUR] round down(1EUR)", "returns : number round down(1)"]
    owed = "0EUR"
    for n in range(brackets):
        rate = draft.editable(60 + 390 * n // brackets) / 10
        inside = f"max(min(profit, {limits[n + 1]}EUR) - {limits[n]}EUR, 0EUR)"
        draft.body.append(
            f"define up_to_{n} : money[EUR] = {owed} + down({inside} * {rate}%, 1EUR)"
        )
        owed = f"up_to_{n}"
    draft.body.append(f"result owed = {owed}")
    bands = _bands((limits[-1] // share for share in (300, 50, 12)), "EUR")
    draft.table("filing", f"{owed} | -> returns", zip(bands, (1, 2, 4, 12), strict=True))


def _graduated(draft: _Draft, bands: int) -> None:
    limits = sorted(draft.random.sample(range(2000, 20_000 * bands, 500), bands - 1))
    draft.inputs.append(f"profit : money[EUR] range >=0EUR <={200_000 * bands}EUR")
    draft.outputs += ["owed : money[EUR] round down(1EUR)", "returns : number round down(1)"]
    starts, ends = ["", *(f">{n}EUR" for n in limits)], [*(f"<={n}EUR" for n in limits), ""]
    rates = [f"{draft.editable(60 + 390 * n // bands) / 10}%" for n in range(bands)]
    rows = [(f"{start} {end}", rate) for start, end, rate in zip(starts, ends, rates, strict=True)]
    draft.table("brackets", "profit | -> owed", rows, "graduated profit")
    filings = _bands((20_000 * bands // share for share in (300, 50, 12)), "EUR")
    draft.table("filing", "owed | -> returns", zip(filings, (1, 2, 4, 12), strict=True))


def _surcharges(draft: _Draft, rows: int) -> None:
    sides = ["long_side", "girth", "weight", "declared"]
    draft.inputs += (f"{side} : number range >=0 <=999" for side in sides)
    draft.outputs += ["extra : money[EURc] round up(1EURc)", "approvals : number round up(1)"]
    prices = [draft.editable(draft.random.randint(5, 900)) for _ in range(rows)]
    lines = []
    for price in prices:
        tested = draft.random.sample(sides, 2)
        cells = (f">{draft.random.randint(1, 900)}" if side in tested else "-" for side in sides)
        lines.append((*cells, f"{price}EURc"))
    draft.table("surcharges", f"{' | '.join(sides)} | -> extra", lines, "sum")
    bands = _bands((sum(prices) // share for share in (10, 4, 2)), "EURc")
    draft.table("approval", "extra | -> approvals", zip(bands, range(4), strict=True))


def _defines(draft: _Draft, steps: int) -> None:
    draft.inputs += [
        "pay_0 : money[USD] range >=0USD <=80000USD",
        "tips : money[USD] range >=0USD <=300USD",
    ]
    draft.outputs += ["take_home : money[USD] round down(1USD)", "audited : bool"]
    forms = [
        "{0} + {1}USD",
        "half_up({0} * 98.5%, 1USD)",
        "{0} + tips",
        "max(0USD, {0} - {1}USD)",
        "min({0}, 75000USD)",
    ]
    for n in range(steps):
        formula = forms[n % len(forms)].format(
            f"pay_{n}", draft.editable(draft.random.randint(4, 120))
        )
        draft.body.append(f"define pay_{n + 1} : money[USD] = {formula}")
    draft.body.append(f"result take_home = pay_{steps}")
    draft.table(
        "auditing",
        f"pay_{steps} | -> audited",
        zip(_bands([12_000], "USD"), ("false", "true"), strict=True),
    )


def _parcel(draft: _Draft, zones: int) -> None:
    """Products of inputs: a volumetric weight, and a fuel surcharge at a rate that is sent."""
    names = draft.enum("zone", (f"zone_{n}" for n in range(zones)))
    draft.inputs += [
        f"{side} : length[cm] range >=1cm <=200cm" for side in ("along", "wide", "tall")
    ]
    draft.inputs += [
        "actual : mass[g] range >=1g <=50kg",
        "to : zone",
        "fuel : rate[step 0.5%] range >=0% <=35%",
    ]
    draft.outputs += [
        f"{name} : money[GBPc] round half_up(1GBPc)" for name in ("price", "carriage")
    ]
    draft.body += [
        "define bulk : mass[g] = 1g * (along / 1cm) * (wide / 1cm) * (tall / 1cm) / 4",
        "define charged : mass[g] = up(max(actual, bulk), 250g)",
    ]
    draft.table(
        "rates",
        "to | charged | -> opening : money[GBPc] | each_kg : money[GBPc]",
        (
            (
                *case,
                f"{draft.editable(draft.random.randint(400, 2000))}GBPc",
                f"{draft.random.randint(30, 240)}GBPc",
            )
            for case in product(names, _bands([5, 25], "kg"))
        ),
    )
    draft.body += [
        "\ndefine carriage : money[GBPc] = opening + each_kg * (max(charged - 1000g, 0g) / 1000g)",
        "define around : length[cm] = along + 2 * wide + 2 * tall",
    ]
    rows = zip(_bands([280, 400], "cm"), ("0GBP", "14GBP", "55GBP"), strict=True)
    draft.table("oversize", "around | -> handling : money[GBPc]", rows)
    draft.body.append("\nresult price = carriage + handling + (carriage + handling) * fuel")


def _price_list(draft: _Draft, heading: str, *axes: Iterable[object]) -> None:
    draft.outputs.append("price : money[USDc] round up(1USDc)")
    prices = (f"{draft.editable(draft.random.randint(350, 30_000))}USDc" for _ in count())
    draft.table(
        "prices", f"{heading} | -> price", ((*case, next(prices)) for case in product(*axes))
    )


def _postcode(draft: _Draft, prefixes: int) -> None:
    depots = draft.enum("depot", (f"depot_{n}" for n in range(10)))
    draft.inputs += ["code : string", "mass : mass[g] range >=1g <=25kg"]
    districts = [f"{area}{n}" for area in "BEGLMNSW" for n in range(prefixes, 2 * prefixes)]
    rows = [
        (f'starts_with "{each} "', depots[at % len(depots)])
        for at, each in enumerate(draft.random.sample(districts, prefixes))
    ]
    draft.table("routing", "code | -> served_by : depot", [*rows, ("-", depots[0])], "first")
    _price_list(draft, "served_by | mass", depots, _bands(range(2, 18), "kg"))


def _country(draft: _Draft, countries: int) -> None:
    """200 rows for each."""
    places = draft.enum("land", (f"land_{n}" for n in range(countries)))
    speeds = draft.enum("speed", ["surface", "air", "tracked", "courier"])
    draft.inputs += ["abroad : land", "sent : speed", "mass : mass[g] range >=1g <=25kg"]
    _price_list(draft, "abroad | sent | mass", places, speeds, _bands(range(250, 12_500, 250), "g"))


def _chained(draft: _Draft, rows: int) -> None:
    side = max(math.isqrt(rows), 2)
    trades = draft.enum("trade", (f"trade_{n}" for n in range(side)))
    draft.inputs += [
        "work : trade",
        "staff : number range >=1 <=5000",
        "turnover : money[USD] range >=0USD <=9000000USD",
    ]
    groups = draft.random.sample(range(side), side * side, counts=[side] * side)
    cases = product(trades, _bands(range(5, 5 * side, 5)))
    draft.table(
        "grouping", "work | staff | -> hazard : number", ((*case, groups.pop()) for case in cases)
    )
    _price_list(
        draft, "hazard | turnover", range(side), _bands(range(25_000, 25_000 * side, 25_000), "USD")
    )


def _first(draft: _Draft, rows: int) -> None:
    """Each row tests a few of 15 columns, and has a call of its own that no row above it takes."""
    random, tags = draft.random, draft.enum("tag", (f"tag_{n}" for n in range(14)))
    names = [f"{'tag' if at < 8 else 'count'}_of_{at}" for at in range(15)]
    draft.inputs += [
        f"{name} : {'tag' if at < 8 else 'number range >=0 <=139'}" for at, name in enumerate(names)
    ]
    draft.outputs.append("rebate : rate round down(1%)")
    taking = [
        [0] * len(tags) for _ in names
    ]  # by column, then by tag or ten counts: a bit for each row

    def is_taken(call: Sequence[int]) -> bool:
        above = -1
        for column, value in zip(taking, call, strict=True):
            above &= column[value]
        return bool(above)

    untaken = (
        call for _ in count() if not is_taken(call := random.choices(range(len(tags)), k=15))
    )
    default, written = next(untaken), list[list[str]]()
    while len(written) < rows:
        call, cells, accepted = next(untaken), ["-"] * 15, [range(len(tags))] * 15
        for at in {*random.sample(range(8), 3), random.randrange(15)}:
            accepted[at] = range(call[at], call[at] + 1 if at < 8 else len(tags))
            cells[at] = tags[call[at]] if at < 8 else f">={10 * call[at]}"
        if not all(map(range.__contains__, accepted, default)):
            for column, values in zip(taking, accepted, strict=True):
                for value in values:
                    column[value] |= 1 << len(written)
            written.append([*cells, f"{draft.editable(random.randint(1, 40))}%"])
    draft.table(
        "promotions", " | ".join([*names, "-> rebate"]), [*written, ["-"] * 15 + ["0%"]], "first"
    )


def _machine(draft: _Draft, desks: int) -> None:
    """A claim climbs until it reaches a desk whose limit is above its held value."""
    states = draft.enum("desk", [*(f"desk_{n}" for n in range(desks)), "settled", "refused"])
    draft.enum("act", ["sign", "query", "refuse"])
    draft.inputs += [
        "at : desk",
        "done : act",
        "claimed : money[GBP] range >=1GBP <=5000000GBP",
        "checks : number range >=0 <=20",
    ]
    draft.outputs += ["goes_to : desk", "pays : bool"]
    rows = ["settled, refused | - | - | - | at | false"]
    for n, (desk, above) in enumerate(pairwise(states[:-1])):
        limit, needed = f"{draft.editable(2500 * (n + 1))}GBP", draft.random.randint(2, 18)
        rows += [
            f"{desk} | sign | - | <{needed} | {desk} | false",
            f"{desk} | sign | <{limit} | >={needed} | settled | true",
            f"{desk} | sign | >={limit} | >={needed} | {above} | {str(above == 'settled').lower()}",
            f"{desk} | query | - | - | {states[n // 2]} | false",
            f"{desk} | refuse | - | - | refused | false",
        ]
    draft.table("routing", "at | done | claimed | checks | -> goes_to | pays", zip(rows))
    claims = ["final settled, refused", "never settled after refused", "once pays true"]
    draft.body += [
        "\nmachine claim over routing",
        *_indented(["carry at -> goes_to", "held claimed", "initial desk_0", *claims]),
    ]


def _text(
    write: Callable[[_Draft, int], None], size: int, seed: int = 0, edited: bool = False
) -> str:
    write(draft := _Draft(Random(seed), edited), size)
    return draft.text(write.__name__.lstrip("_") + "_bench")


_WRITERS = (
    _scorecard,
    _factors,
    _tax,
    _graduated,
    _surcharges,
    _defines,
    _parcel,
    _postcode,
    _country,
    _chained,
    _first,
    _machine,
)
SHAPES = {write.__name__.lstrip("_"): partial(_text, write) for write in _WRITERS}

if __name__ == "__main__":
    print(SHAPES[sys.argv[1]](int(sys.argv[2]), int(sys.argv[3])), end="")
