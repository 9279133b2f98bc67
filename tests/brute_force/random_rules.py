"""Random small rules. A draft keeps every scope that its items so far can produce."""

from contextlib import suppress
from fractions import Fraction
from math import ceil, floor

from tests.brute_force.kinds import BOOL, COLOUR, DATE, NUMBER, RATE, SHADE, STRING, fractions
from tests.brute_force.meaning import (
    COMPARISONS,
    ROUNDS_AWAY,
    Definition,
    Gap,
    Name,
    Output,
    Rule,
    TableSet,
    literal,
    reference,
)
from tests.brute_force.random_cells import literals_near
from tests.brute_force.random_tables import TableMaker
from tests.brute_force.random_terms import allocation, comparison, constant, infix, random_term
from tests.brute_force.truth import SetTruth

MOST_CALLS = 400
INPUT_KINDS = [
    *[NUMBER] * 5,
    *[DATE, COLOUR] * 2,
    *[BOOL, SHADE, STRING, RATE],
    *(kind.or_absent() for kind in (NUMBER, COLOUR, BOOL)),
]
OUTPUT_KINDS = [*[NUMBER, COLOUR] * 3, BOOL, SHADE, DATE, COLOUR.or_absent(), NUMBER.or_absent()]


class Draft:
    def __init__(self, random):
        self.random = random
        self.rule = Rule()
        self.names = []
        self.derived = []
        self.scopes = [{}]
        self._serial = 0

    def fresh(self, stem):
        self._serial += 1
        return f"{stem}{self._serial}"

    def free_name(self, kind, values=None, exact=True):
        """A name that takes each of its values in every scope."""
        if values is None and kind.is_ordered:
            start = self.random.randrange(len(kind.values) - 2)
            values = kind.values[start : start + self.random.randint(2, 7)]
        name = Name(self.fresh("v"), kind, kind.with_absent(values or kind.values), exact)
        self.names.append(name)
        self.scopes = [scope | {name.text: value} for scope in self.scopes for value in name.domain]
        return name

    def add_input(self, kind, values=None):
        self.rule.inputs.append(self.free_name(kind, values))
        return self.rule.inputs[-1]

    def constrain(self, left, op, right):
        holds = COMPARISONS[op]
        if kept := [scope for scope in self.scopes if holds(scope[left.text], scope[right.text])]:
            self.rule.constraints.append((left.text, op, right.text))
            self.scopes = kept

    def of_kind(self, kind):
        return [name for name in self.names if name.kind == kind]

    def extend(self, item):
        """Run a new item. Scopes that fall into a gap go no further."""
        reached = []
        for scope in self.scopes:
            with suppress(Gap):
                item.bind(scope, [])
                reached.append(scope)
        self.scopes = reached
        self.names += item.names
        return item

    def define(self, kind, term, claim=None):
        name = Name(self.fresh("d"), kind, exact=term.exact)
        if claim:
            self.derived.append(name)
        return self.extend(Definition(name, term, claim))

    def derive(self, term):
        """With the tightest range, or now and then one that is too tight."""
        values = [term.value(scope) for scope in self.scopes]
        low, high = floor(min(values)), ceil(max(values))
        too_tight = low < high and self.random.random() < 0.05
        return self.define(NUMBER, term, (low, high - too_tight))

    def columns(self, most=3):
        """Mostly the newest names, so that items build on each other."""
        weights = range(1, len(self.names) + 1)
        return list(dict.fromkeys(self.random.choices(self.names, weights, k=most)))

    def table_set(self, kinds, columns, spoil_chance):
        maker = TableMaker(self.random, self.scopes, list(self.names), kinds)
        for _ in range(3):  # overrides often kill a row, and rules that pass are wanted too
            tables = maker.tables(self.fresh("t"), columns)
            if not SetTruth(TableSet(tables, []), self.scopes).dead:
                break
        if self.random.random() < spoil_chance:
            labelled = [target for table in tables for target, row in table.overrides if row]
            maker.spoil(self.random.choice([table for table in tables if table not in labelled]))
        read = [name for table in tables for name in table.columns]
        read += [cell for table in tables for row in table.rows for cell in row.outputs]
        exact = all(part.exact for part in read)
        names = [Name(self.fresh("o"), kind, exact=exact) for kind in kinds]
        return self.extend(TableSet(tables, names))

    def output(self, name, grid=1):
        self.rule.outputs.append(Output(name, self.random.choice(list(ROUNDS_AWAY)), grid))


def random_rule(random):
    draft = Draft(random)
    if random.random() < 0.08:
        _add_allocation(draft)
    _add_inputs(draft)
    for _ in range(random.randint(1, 3)):
        for _ in range(random.randint(0, 2)):
            _add_definition(draft)
        kinds = random.choices(OUTPUT_KINDS, k=random.choice([1, 1, 1, 2]))
        draft.rule.items.append(draft.table_set(kinds, draft.columns(), spoil_chance=0.25))
        if not draft.scopes:
            break
    for name in draft.rule.items[-1].names:
        draft.output(name)
    if numbers := draft.of_kind(NUMBER):
        draft.rule.items.append(draft.define(NUMBER, random_term(random, numbers)))
        draft.output(draft.names[-1], grid=random.randint(1, 4))
    return draft.rule


def _add_inputs(draft):
    random = draft.random
    for kind in random.choices(INPUT_KINDS, k=random.randint(2, 4)):
        if len(draft.scopes) * 7 <= MOST_CALLS:
            draft.add_input(kind)
    for kind in (NUMBER, NUMBER, DATE):
        alike = [name for name in draft.rule.inputs if name.kind == kind]
        if len(alike) > 1 and random.random() < 0.35:
            left, right = random.sample(alike, 2)
            draft.constrain(left, random.choice(list(COMPARISONS)), right)


def _add_allocation(draft):
    total, part, whole = (draft.add_input(NUMBER, fractions(*e)) for e in ((0, 4), (0, 3), (1, 3)))
    draft.constrain(part, "<=", whole)
    draft.rule.items.append(draft.define(NUMBER, allocation(total, part, whole), claim=(0, 4)))


def _add_definition(draft):
    makers = [_arithmetic, _arithmetic, _derivation, _condition, _rate_conversion]
    if definition := draft.random.choice(makers)(draft):
        draft.rule.items.append(definition)


def _arithmetic(draft):
    numbers = draft.of_kind(NUMBER)
    return numbers and draft.define(NUMBER, random_term(draft.random, numbers))


def _derivation(draft):
    numbers = [name for name in draft.rule.inputs if name.kind == NUMBER]
    if not numbers or draft.rule.sets():  # a gap above would hide values that the range must hold
        return None
    term = random_term(draft.random, numbers)
    return term.exact and draft.derive(term)


def _condition(draft):
    random = draft.random
    candidates = [*draft.rule.inputs, *draft.derived]
    ordered = [name for name in candidates if name.kind.is_ordered and not name.kind.optional]
    if not ordered:
        return None
    name = random.choice(ordered)
    limits = literals_near(name.kind, [scope[name.text] for scope in draft.scopes])
    other = literal(name.kind, random.choice(limits))
    if dates := [date for date in ordered if date.kind == name.kind == DATE and date != name]:
        other = reference(random.choice(dates))
    return draft.define(BOOL, comparison(random, reference(name), other))


def _rate_conversion(draft):
    """A number from a rate, or a rate from a number: its cells can name fractions."""
    random = draft.random
    if rates := draft.of_kind(RATE):
        factor = constant(random.randint(2, 6))
        return draft.define(NUMBER, infix(reference(random.choice(rates)), "*", factor))
    if numbers := draft.of_kind(NUMBER):
        share = literal(RATE, Fraction(random.randint(1, 3), 4))
        return draft.define(RATE, infix(reference(random.choice(numbers)), "*", share))
    return None
