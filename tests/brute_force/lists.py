"""Random rules over a list, with a fold or with counts and sums, and what they mean."""

from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product

from tests.brute_force.kinds import BOOL, COLOUR, NUMBER, SHADE, enum, fractions
from tests.brute_force.meaning import Name, Refused, Term, assignments, reference, run_items
from tests.brute_force.random_rules import Draft
from tests.brute_force.random_terms import constant, infix, random_term

LONGEST_LIST = 3
VERDICT = enum("verdict", 4)
ACTIONS = ["next", "stop", "stop with", "take_first", "take_unique", "keep_max", "keep_max"]


@dataclass
class Arm:
    action: str
    value: Term
    key: Term

    @property
    def text(self):
        if self.action in ("next", "stop"):
            return self.action
        by = f" by {self.key.text}" if self.action == "keep_max" else ""
        return f"{self.action} {self.value.text}{by}"


@dataclass
class Fold:
    answer: Name
    column: Name
    arms: dict
    empty: Term
    exhausted: Term

    def lines(self):
        return [
            f"fold {self.column.text} over items",
            *(f"  {verdict} -> {arm.text}" for verdict, arm in self.arms.items()),
            f"  empty -> {self.empty.text}",
            f"  exhausted -> {self.exhausted.text}",
        ]

    def allows(self, length):
        return True

    def bind(self, scope, element_scopes, length):
        empty = self.empty.value(scope)
        scope[self.answer.text] = self._walk(scope, element_scopes, empty) if length else empty

    def _walk(self, scope, element_scopes, empty):
        taken, offers = [], []
        for element in element_scopes:
            arm = self.arms[element[self.column.text]]
            if arm.action == "stop":
                break
            if arm.action == "stop with":
                return arm.value.value(element)
            if arm.action == "take_unique" and taken:
                raise Refused("contradiction")
            if arm.action.startswith("take"):
                taken.append(arm.value.value(element))
            if arm.action == "keep_max":
                offers.append((arm.key.value(element), arm.value.value(element)))
        _, kept = max(offers, key=lambda offer: offer[0], default=(None, empty))  # the earliest
        return self.exhausted.value(scope | {"held": taken[0] if taken else kept})


@dataclass
class Tally:
    name: Name
    column: Name
    counted: object = None  # None for a sum

    def line(self):
        name, column = self.name, self.column
        if self.counted is None:
            return f"sum {name.text} over items of {column.text} {name.range_text}"
        test = f"{column.text} = {column.kind.spell(self.counted)}"
        return f"count {name.text} over items where {test} {name.range_text}"

    def share(self, element):
        value = element[self.column.text]
        return value if self.counted is None else value == self.counted


@dataclass
class Tallies:
    tallies: list

    def lines(self):
        return [tally.line() for tally in self.tallies]

    def allows(self, length):
        return all(length <= t.name.domain[-1] for t in self.tallies if t.counted is not None)

    def bind(self, scope, element_scopes, length):
        elements = list(element_scopes)
        for tally in self.tallies:
            scope[tally.name.text] = total = sum(map(tally.share, elements), Fraction(0))
            if not tally.name.admits(total):
                raise Refused("input")


@dataclass
class Walk:
    fields: list
    each: list
    summary: Fold | Tallies
    after: list = field(default_factory=list)

    def items(self):
        return [*self.each, *self.after]

    def lists(self):
        elements = assignments(self.fields)
        return [row for size in range(LONGEST_LIST + 1) for row in product(elements, repeat=size)]

    def lines(self):
        return [
            "elements items",
            *(name.declaration() for name in self.fields),
            "",
            *(line for item in self.each for line in item.lines()),
            *self.summary.lines(),
            "",
            *(line for item in self.after for line in item.lines()),
        ]

    def run(self, scope, elements, trace, watch):
        def element_scopes():  # lazily, so that elements after a `stop` add nothing to the trace
            for element in elements:
                run_items(self.each, inner := scope | element, trace, watch)
                yield inner

        self.summary.bind(scope, element_scopes(), len(elements))
        run_items(self.after, scope, trace, watch)

    def admits(self, elements):
        in_range = all(name.admits(e[name.text]) for e in elements for name in self.fields)
        return in_range and self.summary.allows(len(elements))


def random_fold_rule(random):
    draft, outer = _draft_with_inputs(random)
    fields = [draft.free_name(NUMBER, fractions(-1, 1)), draft.free_name(BOOL)]
    columns = [*fields, *random.sample(outer, 1)]
    verdicts = draft.table_set([VERDICT], columns, spoil_chance=0.1)
    written = {row.outputs[0].text for row in verdicts.rows().values()}
    numbers = draft.of_kind(NUMBER)
    arms = {
        verdict: Arm(random.choice(ACTIONS), *(random_term(random, numbers, 1) for _ in range(2)))
        for verdict in sorted(written)
    }
    answer, held = Name("answer", NUMBER), reference(Name("held", NUMBER))
    empty = random.choice([constant(7), reference(outer[0])])
    exhausted = random.choice([held, infix(held, "-", reference(outer[0]))])
    fold = Fold(answer, verdicts.names[0], arms, empty, exhausted)
    draft.rule.walk = Walk(fields, [verdicts], fold)
    draft.output(answer, grid=random.randint(1, 2))
    return draft.rule


def random_tally_rule(random):
    draft, outer = _draft_with_inputs(random)
    outer_scopes = draft.scopes
    amount, flag = draft.free_name(NUMBER, fractions(0, 2)), draft.free_name(BOOL)
    # A gap here could come before or after a total leaves its range, so this set is not spoilt.
    classes = draft.table_set([SHADE], [amount, *random.sample(outer, 1)], spoil_chance=0)
    draft.names, draft.scopes = list(outer), outer_scopes
    tallies = []
    for column in random.sample([amount, flag, classes.names[0]], random.randint(1, 2)):
        counted = None if column is amount else random.choice(column.kind.values)
        high = random.randint(2, 5 if counted is None else LONGEST_LIST)
        # The proofs take a tally to reach all of its range, whatever the other tallies are.
        total = draft.free_name(NUMBER, fractions(random.choice([0, 0, 1]), high), exact=False)
        tallies.append(Tally(total, column, counted))
    columns = [tally.name for tally in tallies]
    final = draft.table_set([NUMBER], columns, spoil_chance=0.3)
    draft.rule.walk = Walk([amount, flag], [classes], Tallies(tallies), [final])
    draft.output(final.names[0])
    return draft.rule


def _draft_with_inputs(random):
    """Returns the names that exist before the list is walked, a number first."""
    draft = Draft(random)
    low = random.randint(-2, 1)
    number = draft.add_input(NUMBER, fractions(low, low + 1))
    if random.random() < 0.4:
        draft.rule.items.append(draft.table_set([COLOUR], [number], spoil_chance=0))
    return draft, list(draft.names)
