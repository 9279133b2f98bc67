"""Two versions of a random rule, both of which pass `check`."""

import copy
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import count, pairwise
from math import inf
from random import Random

from rulec.versions.version import Version
from tests.brute_force.agreement import checked_by_rulec
from tests.brute_force.kinds import NUMBER
from tests.brute_force.lists import ACTIONS, Fold
from tests.brute_force.meaning import (
    ROUNDS_AWAY,
    Cell,
    Definition,
    Name,
    Output,
    Row,
    Rule,
    Table,
    TableSet,
    literal,
    reference,
)
from tests.brute_force.random_tables import TableMaker
from tests.brute_force.random_terms import constant, infix, random_term
from tests.brute_force.truth import scopes_by_item

_TRIES = 4


def random_pairs(make_rule, seed):
    """Each is the old rule, the new one, and the two as rulec read them."""
    random = Random(seed)
    old = make_rule(random)
    if not (before := _version(old)):
        return
    for _ in range(_TRIES):
        new = copy.deepcopy(old)
        for _ in range(random.choice([1, 1, 2, 3])):
            with suppress(KeyError):  # an earlier edit wrote a verdict that has no arm
                random.choice(_EDITS + _LIST_EDITS * bool(old.walk))(random, new)
        if new.text() != old.text() and (after := _version(new)):
            yield (old, new, before, after) if random.random() < 0.5 else (new, old, after, before)


def random_chains(seed):
    """As `random_pairs`, of rules in which formulas and banded tables feed each other."""
    old = _chain(Nudged(seed, ()))
    if before := _version(old):
        random = Random(seed)
        for _ in range(_TRIES * 2):
            new = _chain(Nudged(seed, random.sample(range(50), random.choice([1, 2, 4, 12]))))
            if new.text() != old.text() and (after := _version(new)):
                yield old, new, before, after


class Nudged(Random):
    """Draws what its seed gives, except that some numbers and choices are a neighbour of that."""

    def __init__(self, seed, turns):
        super().__init__(seed)
        self._turns, self.turn = turns, count()

    def choice(self, options):
        at = self.randrange(len(options))
        return options[(at + (next(self.turn) in self._turns)) % len(options)]

    def randint(self, low, high):
        return self.choice(range(low, high + 1))


def _chain(random):
    names = [Name(text, NUMBER, tuple(map(Fraction, range(-4, 7)))) for text in "xy"]
    rule = Rule(inputs=list(names))
    for at in range(random.randrange(2, 6)):
        name = Name(f"v{at}", NUMBER)
        if random.random() < 0.4:
            rule.items.append(_bands(random, f"t{at}", names[-random.randrange(1, 3)], name))
        else:
            rule.items.append(Definition(name, random_term(random, names[-3:])))
        names.append(name)
    for name in names[-random.randrange(1, 3) :]:
        rule.outputs.append(Output(name, random.choice(list(ROUNDS_AWAY)), random.randint(1, 3)))
    return rule


def _bands(random, table, column, name):
    def cell(low, high):
        text = " ".join([f">{low}"] * (low > -inf) + [f"<={high}"] * (high < inf))
        return Cell(text or "-", lambda value: low < value <= high)

    is_ladder, rows, amount = random.random() < 0.5, [], 0
    for low, high in pairwise([-inf, random.randint(-1, 0), random.randint(1, 3), inf]):
        amount += random.randint(-1, 3)
        written = reference(column) if random.random() < 0.15 else constant(amount)
        rows.append(Row({column.text: cell(-inf if is_ladder else low, high)}, [written]))
    return TableSet([Table(table, [column], rows, "first" if is_ladder else "unique")], [name])


def _version(rule):
    checked = checked_by_rulec(rule)
    return checked.ok and Version(checked.rule, checked.verdicts)


def _maker(random, rule):
    """A set of the rule, and what can make rows for it."""
    table_set = random.choice(rule.sets())
    scopes = scopes_by_item(rule, rule.calls())[id(table_set)]
    names = [*rule.inputs, *(name for item in rule.all_items() for name in item.names)]
    visible = [name for name in names if scopes and name.text in scopes[0]]
    return table_set, TableMaker(random, scopes, visible, [name.kind for name in table_set.names])


def _change_an_amount(random, rule):
    table_set = random.choice(rule.sets())
    if rows := list(table_set.rows().values()):
        at = random.randrange(len(table_set.names))
        kind = table_set.names[at].kind
        random.choice(rows).outputs[at] = literal(
            kind, random.choice(kind.with_absent(kind.values))
        )


def _edit_a_row(random, rule):
    table_set, maker = _maker(random, rule)
    if maker.scopes and len(table_set.tables) == 1:
        maker.spoil(table_set.tables[0])


def _rewrite_a_table(random, rule):
    table_set, maker = _maker(random, rule)
    if maker.scopes:
        first = table_set.tables[0]
        table_set.tables = maker.tables(first.name, first.columns)


def _reorder_rows(random, rule):
    table_set = random.choice(rule.sets())
    if len(table_set.tables) == 1:
        random.shuffle(table_set.tables[0].rows)


def _change_a_formula(random, rule):
    formulas = [i for i in rule.items if isinstance(i, Definition) and i.name.kind == NUMBER]
    if formulas:
        item = random.choice(formulas)
        op, operand = random.choice([("+", 0), ("+", 1), ("*", 1), ("*", 2), ("/", 2)])
        item.term = infix(item.term, op, constant(operand))


def _change_a_rounding(random, rule):
    output = random.choice(rule.outputs)
    output.mode = random.choice(list(ROUNDS_AWAY))


def _narrow_an_input(random, rule):
    at = random.randrange(len(rule.inputs))
    name = rule.inputs[at]
    if name.kind.is_ordered and len(name.domain) > 3:
        rule.inputs[at] = replace(name, domain=name.domain[1:])


def _add_a_constraint(random, rule):
    if len(numbers := [name.text for name in rule.inputs if name.kind == NUMBER]) > 1:
        left, right = random.sample(numbers, 2)
        rule.constraints.append((left, "<=", right))


def _change_the_walk(random, rule):
    summary = rule.walk.summary
    if isinstance(summary, Fold):
        random.choice(list(summary.arms.values())).action = random.choice(ACTIONS)
    elif (tally := random.choice(summary.tallies)).counted is not None:
        tally.counted = random.choice(tally.column.kind.values)
    elif len(tally.name.domain) > 1:
        tally.name = replace(tally.name, domain=tally.name.domain[:-1])


_EDITS = [
    *[_change_an_amount, _edit_a_row, _rewrite_a_table, _change_a_formula] * 2,
    *[_reorder_rows, _change_a_rounding, _narrow_an_input, _add_a_constraint],
]
_LIST_EDITS = [_change_the_walk] * 3
