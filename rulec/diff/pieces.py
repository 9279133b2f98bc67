"""Bounds a difference by working it out on each piece on which both versions are linear.

Brackets that are added up by hand and a graduated table share no structure, and the solver would
try the combinations of their caps. Here each row, `min`, `max` and `if` tests one linear form. If
the piece does not decide the test, it is cut in two. Products are multiplied out, and any other
operation stays as an atom, which is the same atom wherever its operands are the same.

Tests of different forms are not combined, so a piece may hold no call. That only widens the bound.
"""

import math
from collections.abc import Collection, Hashable, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from rulec import intsets
from rulec.core.expressions import Constant, Ref, Relation
from rulec.core.intervals import ZERO, Interval, NoCall, hull
from rulec.core.rule import Rounding
from rulec.diff.formulas import Operation
from rulec.diff.pairing import Rows
from rulec.diff.rises import Rises, Structure
from rulec.evaluate.arithmetic import round_to
from rulec.intsets import IntSet, positions
from rulec.rationals import gcd
from rulec.solve import Budget, Form, OverBudget

_DEEPEST = 60  # values that wait for each other; Python's stack has no room for many more
_STEPS_FOR_A_VALUE = 4
_MOST_MONOMIALS = 64
_MOST_TRIED = 64  # values of a factor or a divisor
_TIMES = "*"  # joins the atoms of a product; no variable's name has it

_Direction: TypeAlias = tuple[tuple[str, int], ...]  # whole weights with no common factor


class _Attempt(NamedTuple):
    closed: Collection[Hashable]  # the keys of the values that stay as atoms
    factors: set[str]  # it adds the atoms with few values that it meets as a factor or a divisor
    tried: Collection[str] = ()  # each value of these atoms gets a piece


class _Open(Exception):
    """The piece holds calls on both sides of a test."""

    def __init__(self, direction: _Direction, inside: IntSet, whole: IntSet) -> None:
        self.direction, self.sides = direction, (inside, intsets.subtract(whole, inside))


def bound_by_pieces(
    structure: Structure, rises: Rises, form: Form, budget: Budget
) -> Interval | None:
    """None unless it is proved to keep one sign. Raises NoCall.

    The first attempt does not open what the positive terms share with the negative ones. The last
    tries each value of the small factors and divisors that the others met.
    """
    sides = ([name for name, weight in form.terms.items() if weight * s > 0] for s in (1, -1))
    one, other = ({rises.keys.get(name) for name in structure.behind(it)} for it in sides)
    best, factors = None, set[str]()
    for attempt in (
        _Attempt(one & other, factors),
        _Attempt((), factors),
        _Attempt((), set(), factors),
    ):
        if attempt.tried is factors and not factors:
            break
        spans, reach = [], ZERO
        with suppress(OverBudget):
            start = _Piece(structure, rises, attempt, budget.part(budget.left * 2 / 3), {}, {})
            for span in _spans(start, form):
                spans.append(span)
                if (reach := hull([reach, span])).low < 0 < reach.high:
                    break
            else:
                best = hull(spans).meet(best or reach)
                # Where a piece surely changes, no later attempt is likely to prove equality.
                if best == ZERO or any(span.low * span.high > 0 for span in spans):
                    break
    return best


def _spans(start: "_Piece", form: Form) -> Iterator[Interval]:
    waiting = [start]
    while waiting:
        piece = waiting.pop()
        try:
            yield piece.span(piece.resolved(form))
        except _Open as test:
            waiting += (piece.part(test.direction, side) for side in test.sides)
        except NoCall:
            continue


class _Piece:
    """Its methods raise _Open, NoCall and OverBudget."""

    def __init__(
        self,
        structure: Structure,
        rises: Rises,
        attempt: _Attempt,
        budget: Budget,
        known: dict[_Direction, IntSet],
        values: dict[Hashable, Form],
    ) -> None:
        """`values` are those worked out so far, by key or by an operation and its operands."""
        self._structure, self._system, self._rises = structure, structure.system, rises
        self._attempt, self._budget, self._known, self._values = attempt, budget, known, values
        self._depth = 0

    def part(self, direction: _Direction, runs: IntSet) -> "_Piece":
        known, values = {**self._known, direction: runs}, dict(self._values)
        return _Piece(self._structure, self._rises, self._attempt, self._budget, known, values)

    def resolved(self, form: Form) -> Form:
        """The same value over atoms."""
        self._budget.spend(1 + 2 * len(form.terms))
        total = Form(constant=form.constant)
        for name, weight in form.terms.items():
            total += self._value(name) * (weight / self._system.numbering(name).step)
        return total

    def span(self, form: Form) -> Interval:
        direction, unit = _direction(form)
        runs = self._runs(direction)
        ends = Interval(Fraction(runs[0][0]), Fraction(runs[-1][1])).scaled(unit)
        return ends.plus(Interval(form.constant, form.constant))

    def _value(self, name: str) -> Form:
        if not self._structure.formulas.is_plain(name):
            return self._system.form(name)
        if isinstance(key := self._rises.keys.get(name, name), Constant):
            return self._written(name, key)
        if key not in self._values:
            self._budget.spend(_STEPS_FOR_A_VALUE)
            self._depth += 1
            self._values[key] = self._tried(self._opened(name, key))
            self._depth -= 1
        return self._values[key]

    def _opened(self, name: str, key: Hashable) -> Form:
        structure, atom = self._structure, self._system.form(name)
        definition = structure.formulas.definitions.get(name) or structure.roundings.get(name)
        if self._depth > _DEEPEST:
            return atom
        if isinstance(definition, Form):
            return self.resolved(definition)
        if key in self._attempt.closed:
            return atom
        if definition:
            return self._of_operation(definition, atom)
        if rows := structure.sets.get(name):
            cell = self._cell(rows, name)
            return self._value(cell.name) if isinstance(cell, Ref) else self._written(name, cell)
        return atom

    def _written(self, name: str, constant: Constant) -> Form:
        if isinstance(constant.value, Fraction):
            return Form(constant=constant.value)
        return Form(constant=Fraction(self._system.numbering(name).ordinal(constant.value) or 0))

    def _of_operation(self, operation: Operation, atom: Form) -> Form:
        op, rounding = operation.operator, operation.rounding
        if op == "if":
            test, then, otherwise = operation.operands
            return self.resolved(then if self._holds(self.resolved(test), ">") else otherwise)
        forms = list(map(self.resolved, operation.operands))
        match op, forms:
            case "min" | "max", [a, b]:
                return a if self._holds(a - b, "<=") == (op == "min") else b
            case "<" | "<=" | ">" | ">=" | "=" as relation, [a, b]:
                return Form(constant=Fraction(self._holds(a - b, relation)))
            case "*", [a, b] if len(a.terms) * len(b.terms) <= _MOST_MONOMIALS:
                return self._product(a, b)
            case "round", [a] if rounding:
                return self._rounded(a, Form(constant=Fraction(1)), rounding, atom)
            case "quotient", [a, b] if rounding:
                return self._rounded(a, self._fixed(b), rounding, atom)
            case _:
                return self._values.setdefault((op, *map(_hashable, forms)), atom)

    def _product(self, a: Form, b: Form) -> Form:
        if a.terms and b.terms and (b := self._fixed(b)).terms:
            a = self._fixed(a)
        total = a * b.constant + Form(b.terms) * a.constant
        for one, x in a.terms.items():
            for other, y in b.terms.items():
                self._budget.spend()
                name = _TIMES.join(sorted([*one.split(_TIMES), *other.split(_TIMES)]))
                total += Form.of(name, x * y)
        return total

    def _rounded(self, dividend: Form, divisor: Form, rounding: Rounding, atom: Form) -> Form:
        """Its key counts grids, so that it is the same in any unit."""
        if not divisor.terms and divisor.constant <= 0:
            return Form()
        grid, scale = rounding.grid, 1 / divisor.step
        grids, divisor = dividend * (scale / grid), divisor * scale
        if not (divisor.terms or grids.terms):
            return Form(constant=round_to(grids.constant * grid, rounding.mode, grid))
        if not divisor.terms and grids.step.denominator == 1:
            return grids * grid
        key = rounding.mode, _hashable(grids), _hashable(divisor)
        return self._values.setdefault(key, atom * (1 / grid)) * grid

    def _fixed(self, form: Form) -> Form:
        """Its value, if it has only one here."""
        direction, unit = _direction(form)
        runs = self._runs(direction)
        if intsets.is_single(runs):
            return Form(constant=runs[0][0] * unit + form.constant)
        if len(direction) == 1 and intsets.size(runs) <= _MOST_TRIED:
            self._attempt.factors.add(direction[0][0])
        return form

    def _tried(self, form: Form) -> Form:
        if len(form.terms) != 1 or (name := next(iter(form.terms))) not in self._attempt.tried:
            return form
        if not intsets.is_single(runs := self._runs_of_atom(name)):
            raise _Open(((name, 1),), intsets.only(runs[0][0]), runs)
        return self._fixed(form)

    def _cell(self, rows: Rows, column: str) -> Constant | Ref:
        """A test need not be decided if the rows that it leaves all write the same."""
        boxes, numbering = rows.choice.boxes, self._system.numbering
        tested = {n: self._value(n) * (1 / numbering(n).step) for n in rows.choice.domains}
        spans = {name: self._ordinals(form) for name, form in tested.items()}
        cells, undecided = list[Constant | Ref](), list[_Open]()
        self._budget.spend(5 * len(tested))
        for row in positions(rows.live(intsets.overlay(spans, self._rises.box))):
            self._budget.spend(4 * len(boxes[row]))
            answers = [self._test(tested[name], runs) for name, runs in boxes[row].items()]
            if False in answers:
                continue
            cells.append(rows.written[column][row])
            undecided += (each for each in answers if isinstance(each, _Open))
            if cells[-1] != cells[0]:
                raise undecided[0]
            if all(each is True for each in answers):
                break
        if not cells:
            raise NoCall
        return cells[0]

    def _ordinals(self, form: Form) -> IntSet:
        """A set that holds the values of a form whose value is whole."""
        direction, unit = _direction(form)
        if unit == 1 and not form.constant:
            return self._runs(direction)
        low, high = self.span(form)
        return intsets.between(math.ceil(low), math.floor(high))

    def _holds(self, form: Form, relation: Relation) -> bool:
        """Whether it stands so to zero."""
        whole = form * (1 / form.step)
        low, high = map(int, self.span(whole))
        limits = {"<": (low, -1), "<=": (low, 0), "=": (0, 0), ">=": (0, high), ">": (1, high)}
        if isinstance(answer := self._test(whole, intsets.between(*limits[relation])), _Open):
            raise answer
        return answer

    def _test(self, form: Form, wanted: IntSet) -> bool | _Open:
        direction, unit = _direction(form)
        if unit != 1 or form.constant:
            ends = (sorted((end - form.constant) / unit for end in run) for run in wanted)
            steps = (intsets.between(math.ceil(low), math.floor(high)) for low, high in ends)
            wanted = intsets.union(run for each in steps for run in each)
        inside = intsets.intersect(runs := self._runs(direction), wanted)
        return _Open(direction, inside, runs) if inside and inside != runs else bool(inside)

    def _runs(self, direction: _Direction) -> IntSet:
        """The values that it may have."""
        atoms = [self._runs_of_atom(name) for name, _ in direction]
        if len(atoms) == 1:
            return atoms[0]
        pairs = zip(direction, atoms, strict=True)
        ends = [sorted((w * runs[0][0], w * runs[-1][1])) for (_, w), runs in pairs]
        runs = intsets.between(sum(low for low, _ in ends), sum(high for _, high in ends))
        if not (runs := intsets.intersect(runs, self._known.get(direction, runs))):
            raise NoCall
        return runs

    def _runs_of_atom(self, name: str) -> IntSet:
        if runs := self._known.get(((name, 1),)):
            return runs
        if _TIMES in name:
            one, other = map(self._runs_of_atom, name.split(_TIMES, 1))
            corners = [x * y for x in (one[0][0], one[-1][1]) for y in (other[0][0], other[-1][1])]
            return intsets.between(min(corners), max(corners))
        if not (runs := self._rises.runs(name)):
            raise NoCall
        return runs


def _direction(form: Form) -> tuple[_Direction, Fraction]:
    """Its terms as a multiple of a direction, whose first weight is positive."""
    terms = sorted(form.terms.items())
    if len(terms) <= 1:
        return tuple((name, 1) for name, _ in terms), terms[0][1] if terms else Fraction(1)
    unit = gcd(form.terms.values()) * (1 if terms[0][1] > 0 else -1)
    return tuple((name, int(weight / unit)) for name, weight in terms), unit


def _hashable(form: Form) -> Hashable:
    return frozenset(form.terms.items()), form.constant
