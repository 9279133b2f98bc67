"""A composed rule in the making, with the state of every call that its steps so far admit."""

import re
from fractions import Fraction
from math import ceil, floor

from tests.brute_force.composed.meaning import (
    ENUMS,
    Computed,
    Ordered,
    Range,
    State,
)
from tests.brute_force.formula_kinds import Listed, dimension_of
from tests.brute_force.formula_meaning import Fault, PolicySet
from tests.brute_force.formula_rules import Ended, FormulaDraft
from tests.brute_force.kinds import BOOL
from tests.brute_force.meaning import Definition, Gap, Refused
from tests.brute_force.random_cells import ANYTHING
from tests.brute_force.random_formulas import Formulas, call, fixed


def constant(kind, value):
    return fixed(kind.spell(value), value)


class _Formulas(Formulas):
    def of(self, dimension, depth=2):
        kinds = [name.kind for name in self.having(dimension)]
        if kinds and isinstance(kinds[0], Ordered) and depth > 0 and self.random.random() < 0.6:
            pick, value = self.random.choice([min, max]), self.random.choice(kinds[0].values)
            other = self.random.choice([constant(kinds[0], value), self.of(dimension, 0)])
            return call(pick.__name__, pick, self.of(dimension, depth - 1), other)
        return super().of(dimension, depth)


class ComposedDraft(FormulaDraft):
    """`names` and `scopes` are what an item sees, in the list that `look_at` last chose."""

    formula_maker = _Formulas

    def __init__(self, random, rule, depth):
        super().__init__(random)
        self.rule, self.depth = rule, depth
        self.levels = {}  # for each name, its list, or None if it has one value for the call
        self.quotients = set()  # the names that may hold an unrounded quotient
        self.states, self.over = [], None

    def start(self):
        self.levels = dict.fromkeys(self.rule.inputs)
        for over, elements in self.rule.lists.items():
            self.levels |= dict.fromkeys(elements.fields, over)
        self.states = [State(*each) for each in self.rule.calls()]

    def look_at(self, over):
        """Returns whether any call gets there."""
        self.over = over
        self.names = [name for name, level in self.levels.items() if level is None]
        self.names += self.at(over) * 3 if over else []
        self.scopes = [scope for state in self.states for scope in state.scopes(over)]
        return bool(self.scopes)

    def at(self, over):
        return [name for name, level in self.levels.items() if level == over]

    def operands(self, over):
        """The names there that a list can be reduced by, or another rule can take."""
        plain = (n for n in self.at(over) if not isinstance(n.kind, Listed) and not n.kind.optional)
        return [name for name in plain if name not in self.quotients]

    def read_by(self, text):
        words = set(re.findall(r"\w+(?::\w+)*", text))
        return [name for name in self.levels if name.text in words]

    def level_of(self, text):
        return next(filter(None, map(self.levels.get, self.read_by(text))), None)

    def has_quotient(self, text):
        return " / " in text or not self.quotients.isdisjoint(self.read_by(text))

    def can_name(self, kind):
        """An applied rule's own enum has no name here."""
        return not kind.base.startswith("theirs")

    def computed_kind(self, others=()):
        """A table may answer with any enum, but a formula needs a name that has it."""
        enums = [*ENUMS[:1], self.rule.own_enum]
        if BOOL in others:
            enums = [kind for kind in enums if self.formulas().having(dimension_of(kind))]
        return super().computed_kind([*others, *enums, *enums])

    def add(self, item):
        if isinstance(item, PolicySet):
            self._drop_untested_fields(*item.tables)
        text = "\n".join(item.lines())
        step = Computed(item, self.level_of(text))
        self.quotients.update(item.names if self.has_quotient(text) else ())
        self.take(step, dict.fromkeys(item.names, step.over))
        is_define = isinstance(item, Definition) and item.name.kind.is_ordered and not item.claim
        if is_define and self.random.random() < 0.3 and self.look_at(step.over):
            step.limits = self.guard(item.name.kind, self.values(item.name))
            self._run(step)

    def _drop_untested_fields(self, table):
        """The manual does not say whether a column with `-` in every row is read."""
        if table.policy not in ("unique", "first"):
            tested = (
                n for n in table.columns if {r.cells[n.text].text for r in table.rows} != {"-"}
            )
            table.columns = list(tested) or self.rule.inputs[:1]
            for row in table.rows:
                row.cells = {
                    name.text: row.cells.get(name.text, ANYTHING) for name in table.columns
                }

    def take(self, step, levels):
        self.rule.steps.append(step)
        self.levels |= levels
        self._run(step)

    def _run(self, step):
        admitted = []
        for state in self.states:
            try:
                step.run(state)
                admitted.append(state)
            except Refused:
                continue
            except (Fault, Gap):
                raise Ended from None
        self.states = admitted
        if not admitted:
            raise Ended

    def span(self, kind, values):
        """The narrowest range on the type's step that has the values."""
        steps = [Fraction(value) / kind.step for value in values]
        return Range(kind, floor(min(steps)) * kind.step, ceil(max(steps)) * kind.step)

    def guard(self, kind, values, needs_both_ends=False):
        """A range that mostly leaves some of the values out, and now and then all."""
        random, distinct = self.random, sorted(set(values))
        if kind.is_numeric and random.random() < 0.04:
            beyond = self.span(kind, [max(*distinct, 0)]).high + kind.step
            return Range(kind, beyond, beyond + kind.step)
        cut = random.randint(0, len(distinct) // 3 + (len(distinct) == 2))
        below = cut * (random.random() < 0.3)
        limits = self.span(kind, distinct[below : len(distinct) - cut + below])
        if not needs_both_ends and random.random() < 0.4:
            setattr(limits, "high" if below else "low", None)
        return limits
