"""Integer terms over the variables of one solver's system. A term that is built twice is shared.

Every variable is either free or a total function of earlier ones, within an interval that is worked
out from theirs. So no definition rules out a call. Common factors stay outside a variable, where
the solver can see them: a choice of 5, 15 or 40 is five times a choice of 1, 3 or 8.
"""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from math import gcd
from typing import TypeAlias

from rulec import intsets
from rulec.intsets import Box, IntSet
from rulec.solve import (
    Alternative,
    Budget,
    Fact,
    Form,
    OverBudget,
    Question,
    RowChoice,
    System,
    Unknown,
    engine,
    facts,
    search,
)

Condition: TypeAlias = Box
"""It holds where each of these variables is in its set."""

TRUE: Condition = {}
_KEPT_AND_STEPS = (2, 500), (6, 3000), (12, 10_000), (20, 10_000)
_ENGINE_STEPS = 20_000


class Unproved(Exception):
    pass


def constant(number: int) -> Form:
    return Form(constant=Fraction(number))


class Terms:
    def __init__(self) -> None:
        self._system, self._names = System(), dict[Hashable, str]()
        self._reads: dict[str, list[str]] = {}
        self._differences: dict[str, Form] = {}  # of the two sides of each `greater`
        self._false = {self._declare("zero", 0, 0)[0]: ()}

    def free(self, key: Hashable, low: int, high: int) -> Form:
        return Form.of(self._declare(("free", key), low, high)[0])

    def ends(self, form: Form) -> tuple[int, int]:
        low = high = form.constant
        for name, weight in form.terms.items():
            domain = self._system.variables[name].domain
            ends = weight * domain[0][0], weight * domain[-1][1]
            low, high = low + min(ends), high + max(ends)
        return int(low), int(high)

    def among(self, form: Form, runs: IntSet) -> Condition:
        if not form.terms:
            return TRUE if intsets.contains(runs, int(form.constant)) else self._false
        factor, unit, rest = _factored(form)
        name = next(iter(unit.terms))
        if len(unit.terms) > 1:
            name, is_new = self._declare(_key(unit), *self.ends(unit), unit.terms)
            if is_new:
                self._system.define_by_facts(name, facts(Form.of(name), "=", unit))
        wanted: list[tuple[int, int]] = []
        for run in runs:
            low, high = run if factor > 0 else run[::-1]
            wanted += intsets.between(-((rest - low) // factor), (high - rest) // factor)
        domain = self._system.variables[name].domain
        accepted = intsets.intersect(domain, intsets.union(wanted))
        return TRUE if accepted == domain else {name: accepted}

    def negation(self, condition: Condition) -> Condition:
        if condition == TRUE:
            return self._false
        if len(condition) == 1 and all(condition.values()):
            [(name, runs)] = condition.items()
            return {name: intsets.subtract(self._system.variables[name].domain, runs)}
        return self.among(self.first([condition]), intsets.only(1))

    def first(self, conditions: Sequence[Condition]) -> Form:
        """The place of the first that holds, or their number if none does."""
        possible = [at for at, each in enumerate(conditions) if all(each.values())]
        if not possible or conditions[possible[0]] == TRUE:
            return constant(possible[0] if possible else len(conditions))
        boxes = [*conditions, TRUE]
        key = "first", *(tuple(sorted(box.items())) for box in boxes)
        name, is_new = self._declare(key, 0, len(conditions), *boxes)
        if is_new:
            self._system.declare(name, intsets.of([*possible, len(conditions)]))
            domains = {n: self._system.variables[n].domain for box in boxes for n in box}
            choice = RowChoice(name, domains, boxes, lambda _: Alternative({}), {})
            self._system.define_by_rows([], choice)
        return Form.of(name)

    def select(self, index: Form, forms: Sequence[Form]) -> Form:
        """Where the index is outside the list, the last form stands in."""
        places = [self.among(index, intsets.only(at)) for at in range(len(forms) - 1)]
        places.append(self.negation(self.among(index, intsets.between(0, len(forms) - 2))))
        possible = [all(place.values()) for place in places]
        spare = forms[possible.index(True)]
        forms = [form if may else spare for form, may in zip(forms, possible, strict=True)]
        if not index.terms or all(form == forms[0] for form in forms):
            return forms[min(max(int(index.constant), 0), len(forms) - 1)]
        if (
            len(forms) == 2
            and not (slope := forms[1] - forms[0]).terms
            and self.ends(index) == (0, 1)
        ):
            return forms[0] + index * slope.constant
        if self.ends(index) == (0, len(forms) - 1) and forms == [*map(constant, range(len(forms)))]:
            return index
        # What all the forms have in common is added afterwards.
        terms = {n: w for n, w in forms[0].terms.items() if all(f.terms.get(n) == w for f in forms)}
        common = Form(terms, forms[0].constant)
        parts = [form - common for form in forms]
        factor = _common_factor(parts)
        parts = [part * Fraction(1, factor) for part in parts]
        lows, highs = zip(*map(self.ends, parts), strict=True)
        key, reads = ("select", *map(_key, (index, *parts))), (part.terms for part in parts)
        name, is_new = self._declare(key, min(lows), max(highs), *places, *reads)
        if is_new:
            cases = [
                Alternative.of(place, facts(Form.of(name), "=", part))
                if part.terms
                else Alternative({**place, name: intsets.only(int(part.constant))})
                for place, part in zip(places, parts, strict=True)
                if all(place.values())
            ]
            self._system.define_by_cases(name, cases)
        return Form.of(name) * factor + common

    def either(self, condition: Condition, yes: Form, no: Form) -> Form:
        return self.select(self.first([condition]), [yes, no])

    def greater(self, a: Form, b: Form) -> Form:
        (a_low, a_high), (b_low, b_high), (least, most) = map(self.ends, (a, b, a - b))
        if least >= 0 or most <= 0:
            return a if least >= 0 else b
        factor = _common_factor([a, b])
        a, b = a * Fraction(1, factor), b * Fraction(1, factor)
        ends = max(a_low, b_low) // factor, max(a_high, b_high) // factor
        name, is_new = self._declare(("max", _key(a), _key(b)), *ends, a.terms, b.terms)
        if is_new:
            self._differences[name] = a - b
            first = Alternative.of({}, facts(a, ">=", b), facts(Form.of(name), "=", a))
            second = Alternative.of({}, facts(a, "<", b), facts(Form.of(name), "=", b))
            self._system.define_by_cases(name, [first, second])
        return Form.of(name) * factor

    def product(self, a: Form, b: Form) -> Form:
        if not (a.terms and b.terms):
            return a * b.constant if a.terms else b * a.constant
        factor = a.step * b.step
        a, b = a * (1 / a.step), b * (1 / b.step)
        corners = [x * y for x in self.ends(a) for y in self.ends(b)]
        key = "*", _key(a), _key(b)
        name, is_new = self._declare(key, min(corners), max(corners), a.terms, b.terms)
        if is_new:
            self._system.define_by_product(name, Form.of(name), (a, b))
        return Form.of(name, factor)

    def divided(self, a: Form, b: Form) -> tuple[Form, Form]:
        """The quotient, rounded down, and the remainder."""
        if self.ends(b)[0] <= 0:
            raise Unproved
        if b.terms:
            name, is_new = self._quotient(a, b)
            if is_new:
                self._system.define_by_product(name, Form.of(name), (a, constant(1)), b)
            return Form.of(name), a - self.product(Form.of(name), b)
        divisor = int(b.constant)
        multiples = {
            name: weight / divisor for name, weight in a.terms.items() if weight % divisor == 0
        }
        whole = Form(multiples, Fraction(a.constant // divisor))
        a -= whole * divisor
        if not a.terms:
            return whole, a
        factor = gcd(divisor, *map(int, a.terms.values()))
        spare, divisor = a.constant % factor, divisor // factor
        a = (a - spare) * Fraction(1, factor)
        name, is_new = self._quotient(a, constant(divisor))
        rest, _ = self._declare(("%", name), 0, divisor - 1, [name])
        if is_new:
            equation = facts(Form.of(name) * divisor + Form.of(rest), "=", a)
            self._system.define_by_cases(name, [Alternative.of({}, equation)], [rest])
        return whole + Form.of(name), Form.of(rest) * factor + spare

    def _quotient(self, a: Form, b: Form) -> tuple[str, bool]:
        corners = [x // y for x in self.ends(a) for y in self.ends(b)]
        return self._declare(("/", _key(a), _key(b)), min(corners), max(corners), a.terms, b.terms)

    def are_equal(self, a: Form, b: Form, where: Condition, budget: Budget) -> bool:
        """True only if the solver's exact methods refute each way to differ.

        How the values that both read came about seldom matters, so at first all but the latest few
        are left free.
        """
        if a == b:
            return True
        ours, theirs = self._behind(a.terms), self._behind(b.terms)
        shared = ours & theirs if a.terms and b.terms else ours | theirs
        earlier = [name for name, reads in self._reads.items() if reads and name in shared]
        waiting = [facts(a, "<", b), facts(a, ">", b)]
        for kept, steps in _KEPT_AND_STEPS:
            system = self._system.freeing(earlier[:-kept])
            while (
                waiting
                and earlier[:-kept]
                and _refutes(system, where, waiting[0], budget.part(steps))
            ):
                waiting.pop(0)
        return all(_refutes(self._system, where, way, budget) for way in waiting)

    def arms(self, a: Form, b: Form) -> list[Condition]:
        """Cases by the arms of the latest maxima that only one of the two reads."""
        cases, ours, theirs = [TRUE], self._behind(a.terms), self._behind(b.terms)
        for own in ours - theirs, theirs - ours:
            for difference in [d for name, d in self._differences.items() if name in own][-2:]:
                low, high = self.ends(difference)
                sides = [
                    self.among(difference, intsets.between(*run)) for run in ((low, -1), (0, high))
                ]
                cases = [intsets.overlay(case, side) for case in cases for side in sides]
        return cases

    def never(self, condition: Condition, budget: Budget) -> bool:
        return _refutes(self._system, condition, (), budget)

    def _behind(self, names: Iterable[str]) -> set[str]:
        found = set(names)
        for name, reads in reversed(self._reads.items()):
            found.update(reads if name in found else ())
        return found

    def _declare(
        self, key: Hashable, low: int, high: int, *reads: Iterable[str]
    ) -> tuple[str, bool]:
        if is_new := key not in self._names:
            name = self._names[key] = f"v{len(self._names)}"
            self._system.declare(name, intsets.between(low, high))
            self._reads[name] = [each for names in reads for each in names]
        return self._names[key], is_new


def _refutes(system: System, where: Condition, way: Sequence[Fact], budget: Budget) -> bool:
    """Two roundings of nearly one value suit the engine, which `search` leaves until late."""
    question = Question(where, way, enumerate_factors=True, needs_tree=False)
    if all(where.values()):
        with suppress(OverBudget):
            result = engine.search(
                system, question, budget.part(min(budget.left / 2, _ENGINE_STEPS))
            )
            if not isinstance(result, Unknown):
                return isinstance(result, list)
    return isinstance(search(system, question, budget), list)


def _common_factor(forms: Iterable[Form]) -> int:
    return gcd(*(int(n) for form in forms for n in (form.constant, *form.terms.values())))


def _factored(form: Form) -> tuple[int, Form, int]:
    """As factor × unit + rest. Forms that are multiples of each other get the same unit."""
    factor = gcd(*map(int, form.terms.values())) * (1 if min(form.terms.items())[1] > 0 else -1)
    return factor, Form(form.terms) * Fraction(1, factor), int(form.constant)


def _key(form: Form) -> Hashable:
    return tuple(sorted(form.terms.items())), form.constant
