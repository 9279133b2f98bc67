"""Random tariffs: money, measures and fine rates, in narrow ranges that may lie far from zero."""

from fractions import Fraction
from math import ceil, floor

from rulec.front.resolve.standard import SPELLINGS
from tests.brute_force.kinds import BOOL, DATE, NUMBER, STRING, Kind, fractions
from tests.brute_force.meaning import (
    ROUNDS_AWAY,
    Name,
    Row,
    Table,
    TableSet,
    Term,
    literal,
    reference,
    rounded,
)
from tests.brute_force.random_rules import Draft
from tests.brute_force.random_tables import TableMaker
from tests.brute_force.random_terms import allocation, combined, constant, infix

# A type, its unit, and the larger units that a cell may use.
MONEY = [
    ("money[EURc]", "EURc", (("EUR", 100),)),
    ("money[USDc, excl_tax]", "USDc", (("USD", 100),)),
    ("money[円, incl_tax]", "円", (("億円", 10**8), ("万円", 10**4))),
    ("money", "円", (("JPY", 1),)),
]
MEASURES = [
    ("mass[g]", "g", (("t", 10**6), ("kg", 1000))),
    ("mass[oz]", "oz", (("lb", 16),)),
    ("length[in]", "in", (("yd", 36), ("ft", 12))),
    ("area[m2]", "m2", (("ha", 10**4), ("a", 100))),
    ("volume[mL]", "mL", (("L", 1000),)),
    ("duration[min]", "min", (("d", 1440), ("h", 60))),
]
COMPARED_ONLY = [("temperature[℃]", "℃", ()), ("sound[dB]", "dB", ())]
# Where a float, an int32, a double or an int64 stops being exact is where targets differ.
CENTRES = [
    *[0] * 4,
    144,
    1000,
    10**4,
    -(10**4),
    10**8,
    2**24,
    2**31,
    -(2**31),
    2**32,
    10**12,
    2**53,
]
PREFECTURE = Kind("jp_prefecture", tuple(SPELLINGS[1]))
RATE_STEPS = [Fraction(1, n) for n in (4, 100, 200, 1000, 10_000)]


def _quantity(random, choices, centres=CENTRES):
    base, unit, larger = random.choice(choices)
    centre = random.choice(centres)
    return Kind(base, fractions(centre - 4, centre + 4), unit=unit, larger=larger)


def _amount(kind, value):
    """In an expression, a literal keeps the unit that it is written in."""
    return Term(f"{value}{kind.unit}", lambda scope: Fraction(value))


def random_tariff(random):
    draft = Draft(random)
    money = _quantity(random, MONEY, [*CENTRES, -(2**53), 2**58, 2**62])
    measure = _quantity(random, MEASURES, CENTRES[:-2])
    step = random.choice(RATE_STEPS)
    least = random.choice([0, 0, -3, 80])
    rate = Kind("rate", fractions(least, least + 6, step), step)
    others = [
        *(NUMBER, BOOL, money, money.or_absent(), measure.or_absent(), rate.or_absent()),
        *(DATE.or_absent(), STRING, _quantity(random, COMPARED_ONLY, [0, 100])),
    ]
    for kind in money, *random.sample([measure, rate, random.choice(others)], 2):
        draft.add_input(kind)
    if len(prices := draft.of_kind(money)) == 2:
        draft.constrain(prices[0], random.choice(["<", "<=", ">="]), prices[1])
    elif len(draft.scopes) < 60 and min(prices[0].domain) >= 0:
        part, whole = (draft.add_input(NUMBER, fractions(*ends)) for ends in ((0, 2), (2, 3)))
        draft.constrain(part, "<=", whole)
        claim = (0, max(prices[0].domain))
        draft.rule.items.append(draft.define(money, allocation(prices[0], part, whole), claim))

    answers = [*[money] * 4, money.or_absent(), measure, rate, STRING, DATE.or_absent()]
    for _ in range(random.randint(1, 2)):
        for _ in range(random.randint(0, 2)):
            _add_charge(draft, money, measure, rate)
        kinds = random.choices(answers, k=random.choice([1, 1, 2]))
        draft.rule.items.append(draft.table_set(kinds, draft.columns(), spoil_chance=0.1))
        if not draft.scopes:
            break
    columns = draft.rule.items[-1].names
    charge = _charge(draft, money, measure, rate)
    draft.rule.items.append(draft.define(money, charge))
    draft.output(draft.names[-1], grid=random.choice([1, 1, 3, 10, 100]))
    for name in columns:
        draft.output(name)
    return draft.rule


def random_regional_tariff(random):
    """A flat price, with exceptions by prefecture."""
    draft, money = Draft(random), _quantity(random, MONEY)
    columns = [draft.add_input(kind) for kind in (PREFECTURE, random.choice([BOOL, DATE, money]))]
    flat = Table("t0", [], [Row({}, [literal(money, money.values[0])])], is_clause=True)
    exceptions = TableMaker(random, draft.scopes, columns, [money]).table("t1", columns)
    exceptions.rows[1:] = exceptions.rows[1:-1]  # leaves some calls to the flat price
    exceptions.overrides = [(flat, None)]
    draft.rule.items.append(TableSet([flat, exceptions], [price := Name("o1", money)]))
    draft.output(price)
    return draft.rule


def _add_charge(draft, money, measure, rate):
    term, claim = _charge(draft, money, measure, rate), None
    if term.exact and not draft.rule.sets() and draft.random.random() < 0.3:
        values = [term.value(scope) for scope in draft.scopes]
        claim = floor(min(values)), ceil(max(values))
    draft.rule.items.append(draft.define(money, term, claim))


def _charge(draft, money, measure, rate, depth=2):
    """An expression of money."""
    random = draft.random
    if depth == 0:
        return reference(random.choice(draft.of_kind(money)))
    left, right = (_charge(draft, money, measure, rate, random.randrange(depth)) for _ in range(2))
    if random.random() < 0.4:
        right = _amount(money, random.choice([*money.values, 1, 7, 250]))
    rates, measures = draft.of_kind(rate), draft.of_kind(measure)
    match random.choice(["sum", "extreme", "share", "share", "per unit", "part", "rounding"]):
        case "sum":
            return infix(left, random.choice("+-"), right)
        case "extreme":
            pick = random.choice([min, max])
            return combined(pick.__name__ + "({}, {})", pick, left, right)
        case "share" if rates and random.random() < 0.5:
            return infix(left, "*", reference(random.choice(rates)), exact=False)
        case "share":
            return infix(left, "*", literal(rate, random.randint(1, 120) * rate.step))
        case "per unit" if measures:
            units = infix(
                reference(random.choice(measures)),
                "/",
                _amount(measure, random.choice([1, 3, 100])),
            )
            return infix(left, "+", infix(units, "*", _amount(money, random.randint(1, 9))))
        case "part":
            return infix(left, "/", constant(random.choice([2, 3, 12])))
    mode, grid = random.choice(list(ROUNDS_AWAY)), random.choice([1, 2, 5, 10])
    return combined(f"{mode}({{}}, {grid}{money.unit})", lambda v: rounded(mode, v, grid), left)
