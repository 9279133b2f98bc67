"""Random rules with formulas, dates and policies. Each ends at its first faulty item."""

from dataclasses import replace
from datetime import date
from fractions import Fraction
from itertools import pairwise
from math import ceil, floor

from tests.brute_force.formula_kinds import (
    CODE,
    CODES,
    DIGITS,
    GRADE,
    TIME,
    UNITS,
    WHOLE,
    Listed,
    amount,
    dimension_of,
)
from tests.brute_force.formula_meaning import (
    Fault,
    FormulaRow,
    FormulaRule,
    GraduatedSet,
    Limit,
    PolicySet,
    as_days,
    output_of,
)
from tests.brute_force.kinds import BOOL, COLOUR, DATE, RATE, fractions
from tests.brute_force.meaning import COMPARISONS, ROUNDS_AWAY, Cell, Definition, Gap, Name, Table
from tests.brute_force.random_cells import (
    ANYTHING,
    bounds,
    literals_near,
    members,
    partition,
    random_cell,
    some,
)
from tests.brute_force.random_formulas import SUM, Formulas, fixed, is_sound
from tests.brute_force.random_rules import Draft

_MOST_CALLS = 300
CENTS = amount("money", "EURc")
AMOUNTS = [
    *(CENTS, amount("money", "EUR", "0.25"), amount("number", step="0.5")),
    *(amount("mass", "g"), amount("mass", "kg", "0.001"), amount("quantity", "kWh")),
    *(
        amount("quantity", "MWh", "0.002"),
        amount("duration", "min"),
        amount("duration", "h", "0.5"),
    ),
]
_PRICES = [amount("money/mass", "EUR/kg", 5), amount("money/quantity", "EUR/kWh", "0.01")]
_INPUTS = [
    *(*AMOUNTS, *_PRICES, WHOLE, RATE, BOOL, COLOUR, GRADE, CODE, TIME, TIME, DIGITS),
    *[DATE] * 8,
    CODE,
    *(kind.or_absent() for kind in (CENTS, WHOLE, DATE, DIGITS)),
]
DAYS = [
    *((2024, 2, 27), (2025, 2, 26), (2024, 1, 28), (2023, 12, 29), (2025, 3, 29), (2100, 2, 26)),
    *((2000, 2, 27), (1969, 12, 29), (1900, 2, 26), (2028, 2, 27), (9999, 12, 24), (1, 1, 1)),
]


class Ended(Exception):
    """The last item has a fault."""


class FormulaDraft(Draft):
    formula_maker = Formulas

    def __init__(self, random):
        super().__init__(random)
        self.rule = FormulaRule()

    def formulas(self, scopes=None, present=()):
        names = [name for name in self.names if not name.kind.optional]
        names += (Name(name.text, replace(name.kind, optional=False)) for name in present)
        return self.formula_maker(self.random, names, scopes or self.scopes)

    def formula(self, make, scopes=None):
        """Mostly one that no call finds fault with."""
        for _ in range(5):
            if is_sound(formula := make(), scopes or self.scopes) or self.random.random() < 0.3:
                break
        return formula

    def add(self, item):
        self.rule.items.append(item)
        self.names += item.names
        try:
            for scope in self.scopes:
                item.bind(scope, [])
        except (Fault, Gap):
            raise Ended from None

    def values(self, name):
        return [scope[name.text] for scope in self.scopes]

    def computed_kind(self, others=()):
        """Mostly of a dimension that some name has."""
        dimensions = set(self.formulas().dimensions())
        dimensions |= {"money", *["duration"] * bool(dimensions & {"date", "time"})}
        kinds = [WHOLE, WHOLE, *AMOUNTS, *[DATE] * 4, TIME]
        return self.random.choice([*(k for k in kinds if dimension_of(k) in dimensions), *others])


def random_formula_rule(random):
    draft = FormulaDraft(random)
    _add_inputs(draft)
    try:
        for _ in range(random.choice([0, 0, 1, 2])):
            _add_constraint(draft)
        for _ in range(random.randint(1, 3)):
            random.choice([add_definition, add_table] * 3 + [add_graduated])(draft)
    except Ended:
        if not draft.rule.items:
            draft.rule.items.append(Definition(Name("d0", BOOL), fixed("true", True)))
    for item in draft.rule.items:
        if item is draft.rule.items[-1] or random.random() < 0.5:
            grid = random.randint(1, 3) if isinstance(item, Definition) else 1
            draft.rule.outputs.append(output_of(*item.names, random.choice([*ROUNDS_AWAY]), grid))
    return draft.rule


def _add_inputs(draft):
    random = draft.random
    draft.add_input(WHOLE)
    for kind in random.choices(_INPUTS, k=random.randint(1, 3)):
        if len(draft.scopes) * 6 <= _MOST_CALLS:
            starts = {
                "date": [int(as_days(date(*day))) for day in DAYS],
                "time": [0, 597, 1434],
                DIGITS.base: [0, 97, 1098, 9994],
            }
            start = random.choice(starts.get(kind.base, [None]))
            draft.add_input(kind, None if start is None else fractions(start, start + 5))


def _add_constraint(draft):
    test = draft.formula(lambda: draft.formulas().condition(1))
    if not is_sound(test, draft.scopes):
        draft.rule.constraints.append(test)
        raise Ended
    if len(kept := list(filter(test.value, draft.scopes))) * 5 >= len(draft.scopes):
        draft.rule.constraints.append(test)
        draft.scopes = kept


def add_definition(draft):
    random, kind, claim = draft.random, draft.computed_kind([BOOL]), None
    term = draft.formula(lambda: draft.formulas().of(dimension_of(kind), random.randint(1, 3)))
    if kind.is_numeric and random.random() < 0.2 and is_sound(term, draft.scopes):
        steps = [term.value(scope) / kind.step for scope in draft.scopes]
        low, high = floor(min(steps)), ceil(max(steps))
        claim = low * kind.step, (high - (low < high and random.random() < 0.2)) * kind.step
    draft.add(item := Definition(Name(draft.fresh("d"), kind), term, claim))
    if claim and max(draft.values(item.name)) > claim[1]:
        raise Ended


def add_table(draft):
    random = draft.random
    policy = random.choice(["unique", "first", "first", "sum", "sum", "min", "max", "collect"])
    kind = draft.computed_kind([GRADE, COLOUR] * (policy in ("unique", "first", "collect")))
    kind = CENTS if policy == "sum" and not kind.is_numeric else kind
    columns = [name for name in draft.columns(2) if not isinstance(name.kind, Listed)]
    columns = columns or draft.rule.inputs[:1]
    is_optional = policy in ("min", "max") and random.random() < 0.3
    if policy == "unique":
        columns = columns[:1]
        tests = [[cell] for cell in _shared_out(draft, *columns)]
    else:
        tests = [[_cell(draft, name) for name in columns] for _ in range(random.randint(1, 4))]
        needs_default = policy in ("first", "min", "max") and not is_optional
        tests += [[ANYTHING] * len(columns)] * (needs_default and random.random() < 0.9)
    rows = _rows(draft, columns, tests, kind, policy)
    kind = Listed(kind) if policy == "collect" else kind.or_absent() if is_optional else kind
    table = Table(draft.fresh("t"), columns, rows, policy)
    draft.add(PolicySet([table], [Name(draft.fresh("o"), kind)]))


def _rows(draft, columns, tests, kind, policy):
    """Rows that cannot fire are mostly left out."""
    random, rows, left = draft.random, [], draft.scopes
    for cells in tests:
        row = FormulaRow({name.text: cell for name, cell in zip(columns, cells, strict=True)}, [])
        try:
            firing = list(filter(row.matches, left))
        except Fault:
            firing = left
        if firing or random.random() < 0.1 or (not rows and cells is tests[-1]):
            pairs = zip(columns, cells, strict=True)
            present = [n for n, cell in pairs if n.kind.optional and not _takes_none(cell)]
            row.outputs.append(_answer(draft, kind, firing, present))
            rows.append(row)
        if policy == "first":
            left = [scope for scope in left if not any(scope is each for each in firing)]
    return rows


def _takes_none(cell):
    return not isinstance(cell, Limit) and cell.accepts(None)


def _answer(draft, kind, scopes, present):
    formulas, dimension = draft.formulas(scopes, present), dimension_of(kind)
    if (kind.is_numeric or formulas.having(dimension)) and draft.random.random() < 0.6:
        return draft.formula(lambda: formulas.of(dimension, draft.random.randint(0, 2)), scopes)
    value = draft.random.choice(kind.values)
    return fixed(kind.spell(value), value)


def _limit(draft, name):
    """A formula that the column can be compared with, if there is one."""
    formulas, dimension = draft.formulas(), dimension_of(name.kind)
    if name.kind.is_ordered and (dimension in UNITS or formulas.having(dimension)):
        term = draft.formula(lambda: formulas.of(dimension, draft.random.randint(0, 1)))
        return term if term.text != name.text else None
    return None


def _compared(op, term):
    return Limit(op, term, op + term.within(SUM))


def _cell(draft, name):
    random, kind, seen = draft.random, name.kind, draft.values(name)
    if random.random() < 0.2:
        return ANYTHING
    if random.random() < 0.35 and (term := _limit(draft, name)):
        return _compared(random.choice(list(COMPARISONS)), term)
    if kind == CODE:
        return members(kind, some(random, CODES, 2), random.random() < 0.3)
    if kind.base == DIGITS.base and random.random() < 0.5:
        starts = {kind.to_wire(v)[: random.randint(2, 4)] for v in literals_near(kind, seen)}
        chosen = tuple(some(random, sorted(starts), 2))
        text = "starts_with " + ", ".join(f'"{start}"' for start in chosen)
        return Cell(
            text, lambda value: value is not None and kind.to_wire(value).startswith(chosen)
        )
    if kind.is_ordered and not kind.is_numeric:  # the value after the last may not exist
        return bounds(
            kind, (random.choice([*COMPARISONS]), random.choice(literals_near(kind, seen)))
        )
    return random_cell(random, kind, seen)


def _shared_out(draft, name):
    random, kind = draft.random, name.kind
    if kind == CODE:
        listed = some(random, CODES, 2)
        return [members(kind, listed), members(kind, listed, negated=True)]
    absent = [members(kind, [None])] * kind.optional
    ops = random.choice([("<", ">="), ("<=", ">")] * 4 + [("<", ">"), ("<=", ">=")])
    if random.random() < 0.5 and (term := _limit(draft, name)):
        return [*(_compared(op, term) for op in ops), *absent]
    if kind.is_ordered:
        limit = random.choice(literals_near(kind, draft.values(name)))
        return [*(bounds(kind, (op, limit)) for op in ops), *absent]
    return partition(random, kind, draft.values(name))


def add_graduated(draft):
    random, formulas = draft.random, draft.formulas()
    dimensions = "number", "money", "mass", "quantity"
    names = [n for each in dimensions for n in formulas.having(each) if n.kind.base != "rate"]
    sound = [name for name in names if min(draft.values(name)) >= 0]
    if not sound and random.random() < 0.8:
        return add_definition(draft)
    sliced = random.choice(sound or names)
    kind, dimension = sliced.kind, dimension_of(sliced.kind)
    others = [name for name in formulas.names if name.kind in (BOOL, COLOUR, GRADE)][:1]
    rows, bands = [], []
    for group in partition(random, others[0].kind, ()) if others else [ANYTHING]:
        values = [
            s[sliced.text] for s in draft.scopes if all(group.accepts(s[o.text]) for o in others)
        ]
        inner = [n for n in literals_near(kind, values) if 0 < n < max(values, default=0)]
        for lower, upper in pairwise(
            [None, *sorted(some(random, inner, 3) if inner else ()), None]
        ):
            if rows and random.random() < 0.04:
                continue
            tests = [(op, n) for op, n in ((">", lower), ("<=", upper)) if n is not None]
            cells = {name.text: group for name in others}
            cells[sliced.text] = bounds(kind, *tests) if tests else ANYTHING
            rows.append(FormulaRow(cells, [_price(draft, dimension)]))
            bands.append((lower, upper))
    table = Table(draft.fresh("t"), [*others, sliced], rows, f"graduated {sliced.text}")
    return draft.add(GraduatedSet([table], [Name(draft.fresh("o"), CENTS)], sliced.text, bands))


def _price(draft, dimension):
    if dimension == "money":
        percent = draft.random.choice([0, 20, 45, 125])
        return fixed(f"{percent}%", Fraction(percent, 100))
    formulas, per = draft.formulas(), "money" if dimension == "number" else f"money/{dimension}"
    if formulas.having(per) and draft.random.random() < 0.4:
        return formulas.of(per, 0)
    return formulas.constant(per, ("0", "1", "2.5", "0.35"))
