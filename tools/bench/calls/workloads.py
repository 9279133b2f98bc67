"""The seeded rules that are timed. Each has the one output `fee`, in whole euros.

A workload has its table a second time, as lines of plain words, for the hand-written version. That
version is what a competent engineer would write. It refuses what the rule refuses, and then:

| Kind | Inputs | A line of the table | By hand |
|---|---|---|---|
| boxes | `column_0`, … | low high, or a mask, for each column; fee | the first row that matches |
| postcodes | `postcode` | code fee | a map, else `OTHER_FEE` |
| prefixes | `postcode` | prefix fee | a map on the first five characters, else `OTHER_FEE` |
| brackets | `income` | start, the tax below it, rate | a search of the starts; all over 1000 |
| prices | `land`, `speed`, `grams` | land speed start fee | an array, and a search of the starts |

An enum's value is written as its position, and a mask has the bit of each position. The rows of
`boxes_42` are a chain of `if`s, which a template writes; those of `boxes_500` are tried in a loop.
"""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, pairwise, product
from random import Random
from typing import NamedTuple

from tools.bench import tables

CALLS = 20_000
"""Too many for a processor to learn their branches."""
OTHER_FEE = 99

Words = Sequence[int | str]


class Workload(NamedTuple):
    name: str  # also the rule's
    kind: str
    title: str
    rule: str
    table: Sequence[Words]
    calls: Sequence[Words]
    fees: Sequence[int]


def _boxes(name: str, rows: int, columns: int) -> Workload:
    """Each row is fired as often as another."""
    random, boxes = Random(1), tables.split_space(rows, columns)
    position = tables.ENUM_VALUES.index

    def words(cell: tables.Cell) -> list[int]:
        if isinstance(cell, range):
            return [cell[0], cell[-1]]
        return [sum(1 << position(value) for value in cell)]

    def inside(cell: tables.Cell) -> int:
        return random.choice(cell) if isinstance(cell, range) else position(random.choice(cell))

    table = [[*(it for cell in box for it in words(cell)), fee] for fee, box in enumerate(boxes)]
    fees = random.choices(range(rows), k=CALLS)
    calls = [list(map(inside, boxes[fee])) for fee in fees]
    title = f"{rows} rows × {columns} columns"
    return Workload(name, "boxes", title, tables.rule_text(name, boxes), table, calls, fees)


def _rule(name: str, inputs: list[str], policy: str, rows: list[str], *enums: str) -> str:
    heading = " | ".join(each.split()[0] for each in inputs)
    lines = [f"rule {name} v1", *enums, "inputs", *(f"  {each}" for each in inputs)]
    lines += ["outputs", "  fee : money[EUR] round down(1EUR)", "table fees", f"policy {policy}"]
    return "\n".join([*lines, *(f"| {row} |" for row in [f"{heading} | -> fee", *rows]), ""])


def _codes(name: str, type_: str, cell: str, ending: str) -> Workload:
    """Nine calls in ten have a code that is listed."""
    random = Random(1)
    listed = {f"{n:05}": random.randrange(4, 60) for n in random.sample(range(10**5), 10_000)}
    table = sorted(listed.items())
    rows = [f"{cell.format(code)} | {fee}EUR" for code, fee in table]
    rule = _rule(name, [f"postcode : {type_}"], "first", [*rows, f"- | {OTHER_FEE}EUR"])
    codes = [
        random.choice(table)[0] if at % 10 else f"{random.randrange(10**5):05}"
        for at in range(CALLS)
    ]
    fees = [listed.get(code, OTHER_FEE) for code in codes]
    calls = [[code + ending] for code in codes]
    return Workload(name, name, f"10,000 {name}", rule, table, calls, fees)


def _bands(starts: Sequence[int], unit: str) -> list[str]:
    """Each band is above its start, and the first has no lower limit."""
    middle = [f">{low}{unit} <={high}{unit}" for low, high in pairwise(starts[1:])]
    return [f"<={starts[1]}{unit}", *middle, f">{starts[-1]}{unit}"]


def _brackets(name: str) -> Workload:
    """Rates and the tax below a start are in thousandths."""
    random = Random(1)
    starts = [0, *sorted(random.sample(range(2000, 600_000, 500), 29))]
    rates = [60 + 13 * n for n in range(30)]
    widths = [high - low for low, high in pairwise(starts)]
    below = list(accumulate(map(int.__mul__, widths, rates), initial=0))
    rows = [f"{band} | {n / 10}%" for band, n in zip(_bands(starts, "EUR"), rates, strict=True)]
    inputs = ["income : money[EUR] range >=0EUR <=10000000EUR"]
    incomes = [random.randrange(620_000) for _ in range(CALLS)]
    bands = list(zip(starts, [*widths, 10**7], rates, strict=True))
    fees = [sum(min(max(x - s, 0), w) * rate for s, w, rate in bands) // 1000 for x in incomes]
    rule = _rule(name, inputs, "graduated income", rows)
    table = list(zip(starts, below, rates, strict=True))
    return Workload(name, name, "30 brackets", rule, table, [[x] for x in incomes], fees)


def _prices(name: str) -> Workload:
    """A line's start is the least weight of its band."""
    random, sizes = Random(1), {"land": 250, "speed": 5}
    limits = [0, *sorted(random.sample(range(50, 30_000, 50), 39))]
    starts, bands = [limit + 1 for limit in limits], _bands(limits, "g")
    cases = product(*map(range, sizes.values()), range(len(bands)))
    prices = {case: random.randrange(4, 2000) for case in cases}
    rows = [f"land_{a} | speed_{b} | {bands[c]} | {fee}EUR" for (a, b, c), fee in prices.items()]
    enums = [f"enum {e}s = {' | '.join(f'{e}_{n}' for n in range(sizes[e]))}" for e in sizes]
    inputs = ["land : lands", "speed : speeds", "grams : mass[g] range >=1g <=30000g"]
    calls = [
        [*map(random.randrange, sizes.values()), random.randint(1, 30_000)] for _ in range(CALLS)
    ]
    fees = [prices[a, b, bisect_right(starts, grams) - 1] for a, b, grams in calls]
    table = [[a, b, starts[c], fee] for (a, b, c), fee in prices.items()]
    rule = _rule(name, inputs, "unique", rows, *enums)
    return Workload(name, name, "50,000 rows", rule, table, calls, fees)


WORKLOADS: dict[str, Callable[[str], Workload]] = {
    "boxes_42": partial(_boxes, rows=42, columns=3),
    "boxes_500": partial(_boxes, rows=500, columns=5),
    "postcodes": partial(_codes, type_="digits[5]", cell='"{}"', ending=""),
    "prefixes": partial(_codes, type_="string", cell='starts_with "{}"', ending="-1234"),
    "brackets": _brackets,
    "prices": _prices,
}
"""Each is given its name."""
