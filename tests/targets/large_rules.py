"""Rules too large to keep as files. Each comes with calls that reach its rows."""

import itertools
import random
import re

_VALUES = [f"v{n}" for n in range(12)]
_TRUTHS = {"true": True, "false": False}
_TOP = 1_000_000
_HEAD = f"""
enum kind = {" | ".join(_VALUES)}
inputs
  a : number range >=0 <={_TOP}
  b : number range >=0 <={_TOP}
  c : kind
  d : kind
outputs
  fee : number round down(1)
"""


def _boxes(count, rng):
    """The input space, cut in two at random until it is in this many pieces."""
    boxes = [[range(_TOP + 1), range(_TOP + 1), _VALUES, _VALUES]]
    while len(boxes) < count:
        box, axis = rng.choice(boxes), rng.randrange(4)
        if len(side := box[axis]) > 1:
            side = rng.sample(side, len(side)) if axis > 1 else side
            cut = rng.randrange(1, len(side))
            boxes.append([*box[:axis], side[cut:], *box[axis + 1 :]])
            box[axis] = side[:cut]
    rng.shuffle(boxes)
    return boxes


def _cell(side):
    return f">={side[0]} <={side[-1]}" if isinstance(side, range) else ", ".join(side)


def long_table(rows, policy="unique", every=1):
    """Its text, and a call at one corner of each row, or of one row in `every`."""
    rng = random.Random(rows)
    boxes = _boxes(rows, rng)
    lines = [
        f"{f'r{n}' * (n % 7 == 0)} | {' | '.join(map(_cell, box))} | {'a' if n % 50 == 0 else n} |"
        for n, box in enumerate(boxes)
    ]
    if policy == "first":
        lines[-1] = "| - | - | - | - | b |"
    text = f"rule long_{policy}{_HEAD}table rates\npolicy {policy}\n| a | b | c | d | -> fee |\n"
    corners = ([side[rng.choice([0, -1])] for side in box] for box in boxes[::every])
    return text + "\n".join(lines), [dict(zip("abcd", corner, strict=True)) for corner in corners]


def pinwheels(count):
    """Five rows to a wheel, which no straight cut parts cleanly, on optional columns."""
    rows = ["| none | - | 0 |", "| not: none | none | 1 |"]
    blades = [(0, 1, 0, 0), (2, 2, 0, 1), (1, 2, 2, 2), (0, 0, 1, 2), (1, 1, 1, 1)]
    for wheel in range(count):
        for left, right, bottom, top in blades:
            x = f">={3 * wheel + left} <={3 * wheel + right}"
            rows.append(f"| {x} | >={bottom} <={top} | {len(rows)} |")
    text = f"""rule pinwheels
inputs
  x : number? range >=0 <={3 * count - 1}
  y : number? range >=0 <=2
  flag : bool
outputs
  blade : number round down(1)
table wheels
| x | y | -> blade |
""" + "\n".join(rows)
    text += "\nclause flagged -> blade\n  when flag true and x 4\n  then -1\n  overrides wheels\n"
    return text, [{"x": x, "y": y, "flag": True} for x in range(3 * count) for y in range(3)]


def nested_roundings(depth):
    expression = "n"
    for level in range(depth):
        mode = ("half_even", "half_up", "up", "half_down", "down")[level % 5]
        expression = f"{mode}({expression} - 1, {3 + level % 2})"
    text = f"""rule nested_roundings
inputs
  n : number range >=-1000 <=1000
outputs
  settled : number round down(1)
result settled = {expression}
"""
    return text, []


def one_word_a_row(rows):
    """No cell has a set, but the tree that finds the row splits the words into large ones."""
    words = [f"place_{n}" for n in range(rows)]
    head = f"rule places v1\nenum place = {' | '.join(words)}\ninputs\n  to : place\n"
    table = "outputs\n  days : number  round down(1)\ntable times\n| to | -> days |\n"
    lines = "".join(f"| {word} | {n} |\n" for n, word in enumerate(words))
    return head + table + lines, [{"to": word} for word in words]


def price_grid(bands):
    """A row for each zone, speed and band, with every kind of column and of answer."""
    zones, speeds = [*_VALUES, "none"], ["true", "false", "none"]
    rows, calls = [], []
    for n, (zone, speed, band) in enumerate(itertools.product(zones, speeds, range(bands))):
        low = 10 * (band - bands // 2)
        label, grade = f"r{n}" * (n % 100 == 7), _VALUES[n % 5]
        extra = ["none", "shift", n % 9][n % 3]
        cells = f"{zone} | {speed} | >={low} <{low + 10} | {(-1) ** n * n * 10**12} | {grade}"
        rows.append(f"{label} | {cells} | {extra} | {'true' if n % 4 else 'false'} |")
        given = {"zone": None if zone == "none" else zone, "fast": _TRUTHS.get(speed)}
        calls.append({**given, "shift": low + 9 * (n % 2)})
    text = f"""rule price_grid
enum kind = {" | ".join(_VALUES)}
inputs
  zone : kind?
  fast : bool?
  shift : number range >={-10 * (bands // 2)} <={10 * (bands - bands // 2) - 1}
outputs
  fee : number round down(1)
  grade : kind
  extra : number? round down(1)
  insured : bool
table prices
| zone | fast | shift | -> fee | grade | extra | insured |
"""
    return text + "\n".join(rows), calls


def staircase(steps):
    """Each row wins a long run of the grid's points. A clause beats them, once for each element."""
    text = """rule staircase
enum material = oak
elements parts
  wood : material
  coupon : number? range >=0 <=9
  width : number range >=0 <=999
  depth : number range >=0 <=9999
outputs
  total : number round down(1)
table steps
policy first
| wood | width | depth | -> price : number |
"""
    rows = [f"| oak | {n // 5} | <={n // 5 + 30 * (n % 5)} | {n} |" for n in range(steps)]
    text += "\n".join([*rows, "| - | - | - | 5 |"])
    text += """
clause offer -> price
  when width 3 and coupon not: none
  then 77
  overrides steps
sum prices over parts of price range >=0 <=1000000
result total = prices
"""
    parts = [
        {"wood": "oak", "coupon": n % 2 or None, "width": n // 5, "depth": n // 5 + 30 * (n % 5)}
        for n in range(steps)
    ]
    return text, [{"parts": [part, {**part, "depth": part["depth"] + 1}]} for part in parts]


def prefixes(count, seed=0):
    """Longer prefixes come before those that they extend. A few rows have two, or none."""
    rng = random.Random(seed)
    words = {"".join(rng.choices("01é😀", k=rng.randint(1, 5))) for _ in range(count)}
    cells = [f'starts_with "{word}"' for word in sorted(words, reverse=True)]
    rows = [f"| {cell} | {rng.choice(['-', '<=5'])} | {n} |" for n, cell in enumerate(cells)]
    rows.insert(len(rows) // 2, '| starts_with "x", "0" | 9 | -1 |')
    rows.insert(len(rows) // 3, "| - | 8 | -2 |")
    text = """rule prefixes
inputs
  code : string
  size : number range >=0 <=9
outputs
  zone : number round down(1)
table zones
policy first
| code | size | -> zone |
"""
    codes = ["", "x", *(word + end for word in sorted(words) for end in ("", "z"))]
    calls = [{"code": code, "size": size} for code in codes for size in (0, 7, 8, 9)]
    return text + "\n".join([*rows, "| - | - | -3 |"]), calls


def formula_cells(rows, plans):
    """Long tables whose rows work out formulas, or are in no trace."""
    modes = ("half_even", "half_up", "up", "half_down", "down")
    cells = (f"{modes[n % 5]}(shift * {n + 2} / 7, 3) / (code - {n - 2})" for n in range(rows))
    prices = "".join(f"| {n} | {cell} | shift > {n % 9} |\n" for n, cell in enumerate(cells))
    # Every other plan has one band where the rest have two.
    limits = [(n, cell) for n in range(plans) for cell in (("<=20",), ("<=9", ">9 <=20"))[n % 2]]
    bands = "".join(f"| {n} | {cell} | {at} |\n" for at, (n, cell) in enumerate(limits))
    offers = "".join(f"| {2 * n} | >={n % 5} | {n} |\n" for n in range(plans))
    text = f"""rule formula_cells
inputs
  code : number range >=0 <={rows - 1}
  plan : number range >=0 <={plans - 1}
  shift : number range >=-50 <=50
  used : number range >=0 <=30
outputs
  price : number round half_even(1)
  dear : bool
  metered : number round down(1)
  best : number? round down(1)
table prices
| code | -> price | dear |
{prices}table bands
policy graduated used
| plan | used | -> metered |
{bands}| - | >20 | 1 |
table offers
policy max
| code | used | -> best |
{offers}"""
    calls = [
        {"code": n, "plan": n % plans, "shift": n * 37 % 101 - 50, "used": n * 7 % 31}
        for n in range(rows)
    ]
    return text, calls


def addresses(count):
    """A string to match exactly, and an answer, a formula and a label of its own in each row."""
    rng = random.Random(count)
    codes = ["", "e\u0301", "\u00e9", "12", *(f"{rng.choice('Aé😀')} {n}" for n in range(count))]
    rows = []
    for n, code in enumerate(codes):
        fee = [f"half_up(grams * {n} / 7, 5) + {n}", f"{n} + rebate", n, "none"][n % 4]
        rebate = "not: none" if n % 4 == 1 else "-"
        town = f'"{rng.choice(["$", "|", "#{", "é"])} {n}"'
        label = f"r{n}" * (n % 3 > 0)
        rows.append(f'{label} | "{code}" | {rebate} | {town} | {_VALUES[n % 11]} | {fee} |\n')
    text = f"""rule addresses
enum kind = {" | ".join(_VALUES)}
inputs
  code : string?
  grams : number range >=-100 <=100
  rebate : number? range >=0 <=9
outputs
  town : string
  depot : kind?
  fee : number? round down(1)
table towns
policy first
| code | rebate | -> town | depot | fee |
{"".join(rows)}| none, "A" | - | "" | v11 | 0 |
| - | - | "elsewhere" | none | none |
"""
    calls = [
        {"code": code, "grams": n % 201 - 100, "rebate": n % 10 or None}
        for n, code in enumerate([*codes, None, "A", "A 1 ", "012"])
    ]
    return text, calls


def codes(cell, lengths):
    """One column of strings, in no order. The calls have each, and texts that nearly are one."""
    rng = random.Random(1)
    words = {
        "".join(rng.choices("0aZ", k=n)): n for n in lengths for _ in range(150 // len(lengths))
    }
    longest_first = sorted(words, key=len, reverse=True)
    rows = "".join(f"| {cell.format(it)} | {rng.randint(-9, 99)} |\n" for it in longest_first)
    text = f"""rule codes
inputs
  code : string
outputs
  fee : number round down(1)
table fees
policy first
| code | -> fee |
{rows}| - | 100 |
"""
    near = (each for it in words for each in (it, it[:-1], f"{it}0", f"{it[:-1]}?", f"?{it[1:]}"))
    return text, [{"code": it} for it in near]


def bands(count):
    """A graduated table with a second column, whose total is read from arrays."""
    rows = []
    for plan, width in (("v0", 100), ("not: v0", 130)):
        cells = [f">{n * width} <={(n + 1) * width}" for n in range(1, count - 1)]
        cells = [f"<={width}", *cells, f">{(count - 1) * width}"]
        rows += (f"| {plan} | {cell} | {n * 7 % 31}.5% |\n" for n, cell in enumerate(cells))
    text = """rule bands
enum kind = v0 | v1 | v2
inputs
  plan : kind
  income : money[EUR] range >=0EUR <=100000EUR
outputs
  tax : money[EUR] round half_up(1EUR)
table scale
policy graduated income
| plan | income | -> tax |
"""
    rows = [re.sub(r"([<>]=?\d+)", r"\1EUR", row) for row in rows]
    incomes = [*range(0, 140 * count, 10), *range(1, 140 * count, 10), 100_000]
    calls = [{"plan": plan, "income": income} for plan in ("v0", "v2") for income in incomes]
    return text + "".join(rows), calls


LARGE_RULES = {
    "addresses": lambda: addresses(1000),
    "bands": lambda: bands(10),
    "40_rows": lambda: long_table(40),
    "formula_cells": lambda: formula_cells(140, 66),
    "prefixes": lambda: prefixes(400),
    "one_word_a_row": lambda: one_word_a_row(70),
    "4000_rows": lambda: long_table(4000, every=4),
    "first_of_300_rows": lambda: long_table(300, "first"),
    "pinwheels": lambda: pinwheels(30),
    "price_grid": lambda: price_grid(28),
    "staircase": lambda: staircase(1010),
    "nested_roundings": lambda: nested_roundings(40),
}
