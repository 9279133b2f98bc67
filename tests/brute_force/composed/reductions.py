"""Random counts, sums, extremes, folds and spreads, over the list that a draft looks at."""

from dataclasses import replace
from fractions import Fraction

from tests.brute_force.composed.draft import constant
from tests.brute_force.composed.meaning import NamedFold, Ordered, Range, Reduction, Spread
from tests.brute_force.formula_kinds import WHOLE, dimension_of
from tests.brute_force.formula_meaning import PolicySet
from tests.brute_force.formula_rules import CENTS
from tests.brute_force.kinds import BOOL, COLOUR, fractions
from tests.brute_force.lists import ACTIONS, Arm, Fold
from tests.brute_force.meaning import Name, Row, Table
from tests.brute_force.random_cells import literals_near, partition
from tests.brute_force.random_formulas import Formulas, call, choice, infix, is_sound, named


def _where(draft, chance=0.4):
    names = draft.operands(draft.over)
    names = [n for n in names if n.kind in (BOOL, COLOUR) or isinstance(n.kind, Ordered)]
    if names and draft.random.random() < chance:
        tested = draft.random.choice(names)
        return tested, draft.random.choice(draft.values(tested))
    return None


def add_count(draft, high=None):
    longest = draft.rule.lists[draft.over].longest
    high = high or draft.random.randint(max(longest - 1, 1), longest + 1)
    low = int(draft.random.random() < 0.15)
    name = Name(draft.fresh("n"), WHOLE, fractions(low, high))
    limits = Range(WHOLE, Fraction(low) or draft.random.choice([None, Fraction(0)]), Fraction(high))
    step = Reduction("count", name, draft.over, where=_where(draft), limits=limits)
    draft.take(step, {name: None})


def add_sum(draft):
    column = draft.random.choice([n for n in draft.operands(draft.over) if n.kind.is_numeric])
    step = Reduction("sum", None, draft.over, column, _where(draft))
    kind = column.kind
    step.limits = limits = draft.guard(kind, map(step.value, draft.states), needs_both_ends=True)
    domain = fractions(int(limits.low / kind.step), int(limits.high / kind.step), kind.step)
    step.name = Name(draft.fresh("s"), kind, domain if column.domain else ())
    draft.take(step, {step.name: None})


def add_extreme(draft):
    random = draft.random
    column = random.choice([n for n in draft.operands(draft.over) if n.kind.is_ordered])
    kind, name = column.kind, Name(draft.fresh("m"), column.kind)
    empty = constant(kind, random.choice(literals_near(kind, draft.values(column))))
    alike = [n for n in draft.operands(None) if dimension_of(n.kind) == dimension_of(kind)]
    empty = named(random.choice(alike)) if alike and random.random() < 0.4 else empty
    step = Reduction(random.choice(["min", "max"]), name, draft.over, column, _where(draft), empty)
    if random.random() < 0.25:
        step.limits = draft.guard(kind, map(step.value, draft.states))
    draft.take(step, {name: None})


def _verdicts(draft):
    """A table that gives each element a colour, or one that an earlier fold has."""
    random = draft.random
    folds = [s.fold for s in draft.rule.steps if isinstance(s, NamedFold) and s.over == draft.over]
    if folds and random.random() < 0.6:
        return folds[0].column
    column = random.choice([n for n in draft.operands(draft.over) if n.domain])
    seen = draft.values(column)
    if isinstance(column.kind, Ordered):  # a band must be able to start after it
        seen = [min(value, column.kind.values[-2]) for value in seen]
    cells = partition(random, column.kind, seen)
    cells = [cell for cell in cells if any(map(cell.accepts, column.domain))]
    rows = [
        Row({column.text: cell}, [constant(COLOUR, colour)])
        for cell, colour in zip(cells, COLOUR.values * 2, strict=False)
    ]
    name = Name(draft.fresh("o"), COLOUR)
    draft.add(PolicySet([Table(draft.fresh("t"), [column], rows)], [name]))
    return name


def add_fold(draft):
    random, over, column = draft.random, draft.over, _verdicts(draft)
    kind = random.choice([n.kind for n in draft.operands(over) if n.kind.is_numeric] + [CENTS])
    kind = WHOLE if kind.base == "rate" else kind
    own = dimension_of(kind)

    def term(level, dimension=own):
        draft.look_at(level)
        names = draft.operands(None) + (draft.operands(level) * 3 if level else [])
        formulas = Formulas(random, names, draft.scopes)
        while True:
            found = formulas.of(dimension, random.choice([0, 0, 1]))
            if is_sound(found, draft.scopes):
                return whole(found, dimension) if " / " in found.text else found

    def whole(quotient, dimension=own):
        formulas = draft.formulas()
        return formulas.rounded(quotient, formulas.constant(dimension, ("1",)))

    arms = {
        colour: Arm(random.choice(ACTIONS), term(over), term(over, "number"))
        for colour in COLOUR.values
    }
    held = named(Name("held", kind))
    empty = random.choice([constant(kind, kind.step * 2), term(None)])
    divided = whole(infix(term(None), "*", infix(constant(kind, kind.step * 3), "/", held)))
    tested = choice(infix(held, "=", constant(kind, Fraction(0))), held, divided)
    others = [infix(held, "-", term(None)), term(None), tested]
    exhausted = random.choice([*[held] * 8, *others * 3, divided])
    answer = Name(draft.fresh("w"), kind)
    draft.take(NamedFold(Fold(answer, column, arms, empty, exhausted), over), {answer: None})


def _not_negative(draft, name):
    """Now and then it is, which is a fault."""
    if name.domain and (min(name.domain) >= 0 or draft.random.random() < 0.1):
        return named(name)
    return call("abs", abs, named(name))


def add_spread(draft):
    random = draft.random
    totals = [n for n in draft.operands(None) if n.domain and n.kind.is_numeric]
    total = random.choice([name for name in totals if name.kind.base != "rate"])
    weight = random.choice([n for n in draft.operands(draft.over) if n.kind.is_numeric])
    name = replace(total, text=draft.fresh("p"), domain=())
    step = Spread(name, draft.over, _not_negative(draft, total), _not_negative(draft, weight))
    if random.random() < 0.3:
        other = random.choice([each for each in totals if each.kind == total.kind])
        step.total = call("min", min, step.total, _not_negative(draft, other))
    if random.random() < 0.3 and is_sound(test := draft.formulas().condition(0), draft.scopes):
        step.unless = test
    draft.take(step, {name: draft.over})
