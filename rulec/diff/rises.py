"""Bounds the *rise* of each value in a region: its new value less its old. No search is needed.

Each operation carries intervals for the rises of its operands to one for its own. So a higher rate
is proved to give no lower tax through any chain of sums, caps, roundings and banded tables, and a
rise of zero proves two values equal.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import product

from rulec import intsets
from rulec.core.expressions import Constant, Ref, relates
from rulec.core.intervals import ZERO, Interval, NoCall, hull, rise_of_quotient, rounding_error
from rulec.core.rule import Rounding
from rulec.diff.comparands import Comparand
from rulec.diff.formulas import Difference, Formulas, Operation
from rulec.diff.pairing import Link, Rows, SetPair, all_rows, paired_sets
from rulec.diff.product import SIDES
from rulec.diff.queries import Queries
from rulec.diff.value_numbering import Key, ValueNumbering
from rulec.evaluate.arithmetic import round_to
from rulec.intsets import Box, IntSet
from rulec.prove import rounded
from rulec.solve import Budget, Form, OverBudget

_DEEPEST = 100  # pairs of atoms that wait for each other; Python's stack has no room for many more
_STEPS_FOR_A_TABLE = 60_000
_STEPS_FOR_A_PAIR = 50
_ONE = Fraction(1)


def _arms(test: Interval) -> list[int]:
    """The operands of an `if` that it may choose: 1 for `then`, 2 for `else`."""
    return [1] * (test.high > 0) + [2] * (test.low < 1)


class Structure:
    """What the regions of one comparison have in common."""

    def __init__(self, queries: Queries) -> None:
        self.queries, self.system = queries, queries.system
        self.values = ValueNumbering(queries.product)
        self.formulas = Formulas(queries)
        self.pairs = paired_sets(queries)
        self.writers = {
            (old.columns[name], variable): pair
            for pair in self.pairs
            for old, new in zip(pair.sets, pair.sets[1:], strict=False)
            for name, variable in new.columns.items()
            if name in old.columns
        }
        # To work out the rises of one region. A table under `sum` is a pair for each edited row.
        self.steps = 2 * len(self.system.variables) + _STEPS_FOR_A_PAIR * len(self.pairs[1:])
        self.of_tables: dict[Hashable, Interval | None] = {}
        # Tighter than a variable's domain where terms cancel, as in the length of a month.
        self.limits: Box = {}
        given = (*queries.product.rule.inputs, *queries.product.rule.fields)
        whole = {each.name: self.system.numbering(each.name).domain for each in given}
        with suppress(NoCall):
            self.limits = Rises(self, whole, {}, {}, queries.budget).box

    @cached_property
    def roundings(self) -> dict[str, Operation]:
        """By the variable of each output after its rounding."""
        ends = (end for each in self.queries.outputs for end in (each.old, each.new))
        return {
            rounded(end.output): Operation("round", (self.system.form(end.variable),), end.rounding)
            for end in ends
            if end.rounding
        }

    def behind(self, variables: Iterable[str]) -> set[str]:
        """As `ValueNumbering.behind`, for rounded outputs too."""
        forms = (
            self.roundings[it].operands[0] if it in self.roundings else Form.of(it)
            for it in variables
        )
        return self.values.behind(name for form in forms for name in form.terms)

    @cached_property
    def sets(self) -> dict[str, Rows]:
        """By the variable of each column."""
        found = (rows for side in SIDES for rows in all_rows(self.queries, side))
        return {variable: rows for rows in found for variable in rows.columns.values()}


class Rises:
    """Its methods raise NoCall if they find the region to be empty."""

    def __init__(
        self,
        structure: Structure,
        box: Box,
        known: Mapping[str, Key],
        lemmas: Mapping[Hashable, Interval],
        budget: Budget,
    ) -> None:
        """`lemmas` bound the terms of differences, by their `direction`."""
        self._structure, self._lemmas, self._budget = structure, lemmas, budget
        self._system, self._formulas = structure.system, structure.formulas
        self.keys, self.box = structure.values.keys(known), dict(box)
        self.open_sums: list[Difference] = []  # met so far, of terms that may rise and fall
        self._of_atoms: dict[tuple[str, str], Interval] = {}
        self._depth = 0
        for name, definition in self._formulas.definitions.items():
            self._narrow(name, definition)

    def runs(self, name: str) -> IntSet:
        """The ordinals that a variable may have."""
        found = self.box.get(name, self._structure.limits.get(name))
        return self._system.numbering(name).domain if found is None else found

    def of(self, difference: Difference) -> Interval:
        total = self._span(difference.rest)
        for weight, old, new in difference.pairs:
            total = total.plus(self._between_atoms(old, new).scaled(weight))
        total = self._tightened(total, difference)
        if len(difference.pairs) > 1 and total.low < 0 < total.high:
            self.open_sums.append(difference)
        return total

    def between(self, old: str, new: str, factor: Fraction = _ONE) -> Interval | None:
        """None for strings and optional values, unless they are equal."""
        if factor == 1 and self.keys[old] == self.keys[new]:
            return ZERO
        if not (self._formulas.is_plain(old) and self._formulas.is_plain(new)):
            return None
        return self.of(self._formulas.between(old, new, factor))

    def are_equal(self, old: str, new: str) -> bool:
        """It raises nothing, since all is equal where there is no call."""
        if isinstance(self.keys[old], Constant) and isinstance(self.keys[new], Constant):
            return self.keys[old] == self.keys[new]
        with suppress(NoCall):
            return self.between(old, new) == ZERO
        return True

    def of_comparand(self, compared: Comparand) -> Interval | None:
        """After the roundings, and in the new unit. None as for `between`."""
        old, new = compared.old, compared.new
        factor, offset = compared.conversion
        if not (self._formulas.is_plain(old.variable) and self._formulas.is_plain(new.variable)):
            return None
        rise = self.between(old.variable, new.variable, factor)
        assert rise
        forms = self._system.form(old.variable), self._system.form(new.variable)
        rise = rise.plus(Interval(-offset, -offset))
        if compared.is_alike:
            rise = self._rounded(rise, old.rounding, new.rounding, *forms)
        else:
            rise = rise.plus(self._error(new.rounding, forms[1]))
            rise = rise.plus(self._error(old.rounding, forms[0]).scaled(-factor))
        if self._lemmas:
            rise = self._tightened(rise, self._formulas.of_answers(compared))
        return rise.on_grid(compared.rise(self._system).step)

    def remainder(self, difference: Difference) -> Form:
        """The difference, without the atoms that are equal here."""
        form, left = self._system.form, difference.expanded
        for weight, old, new in difference.pairs:
            if self._between_atoms(old, new) == ZERO:
                left -= (form(new) - form(old)) * weight
        return left

    def links(self, pair: SetPair) -> list[Link]:
        """Between the columns that the sets test: those of one name, and then the rest in order."""
        old, new = (rows.tested for rows in pair.sets)
        columns = [(old[name], new[name]) for name in old if name in new]
        gone, added = ([a[n] for n in a if n not in b] for a, b in ((old, new), (new, old)))
        columns += zip(gone, added, strict=False)
        links, product = [], self._structure.queries.product
        for a, b in columns:
            if change := product.conversion(product.meanings[a].type, product.meanings[b].type):
                factor = _ONE if self.keys[a] == self.keys[b] else change.factor
                links += [Link(a, b, factor, rise) for rise in [self.between(a, b, factor)] if rise]
        return links

    def _narrow(self, name: str, definition: Form | Operation) -> None:
        """Carries the box forwards through one definition."""
        forms = [definition] if isinstance(definition, Form) else definition.operands
        if all(self.box.keys().isdisjoint(form.terms) for form in forms):
            return
        a, *others = map(self._span, forms)
        match definition:
            case Form():
                low, high = a.meet(self._span(self._formulas.expanded[name]))
            case Operation("round", _, Rounding(mode, grid)):
                low, high = (round_to(end, mode, grid) for end in a)
            case Operation("<" | "<=" | ">" | ">=" as relation, (left, right)):
                truths = [Fraction(relates(end, relation, 0)) for end in self._span(left - right)]
                low, high = min(truths), max(truths)
            case Operation("if"):
                low, high = hull(others[arm - 1] for arm in _arms(a))
            case Operation("min" | "max" as op):
                low, high = map(min if op == "min" else max, a, others[0])
            case Operation("*"):
                low, high = a.times(others[0])
            case Operation():
                return
        runs = self._system.numbering(name).bounded([(">=", low), ("<=", high)])
        self.box[name] = intsets.intersect(runs, self.runs(name))
        if not self.box[name]:
            raise NoCall

    def _span(self, form: Form) -> Interval:
        low = high = form.constant
        for name, weight in form.terms.items():
            if not (runs := self.runs(name)):
                raise NoCall
            ends = weight * runs[0][0], weight * runs[-1][1]
            low, high = low + ends[weight < 0], high + ends[weight > 0]
        return Interval(low, high)

    def _tightened(self, rise: Interval | None, difference: Difference) -> Interval:
        span = self._span(difference.written)
        rise = rise.meet(span) if rise else span
        if self._lemmas:
            direction, unit = difference.direction
            if lemma := self._lemmas.get(direction):
                shift = difference.expanded.constant
                rise = rise.meet(lemma.scaled(unit).plus(Interval(shift, shift)))
        return rise.on_grid(difference.step)

    def _between_atoms(self, old: str, new: str) -> Interval:
        if self.keys[old] == self.keys[new]:
            return ZERO
        if (old, new) not in self._of_atoms:
            if not self._of_atoms and not self._depth:
                self._warm_up()
            difference, rise = self._formulas.between(old, new), None
            span = self._span(difference.written)
            self._depth += 1
            if self._depth < _DEEPEST and span.low < span.high:
                if self._formulas.are_alike(old, new):
                    rise = self._of_operations(old, new)
                elif pair := self._structure.writers.get((old, new)):
                    rise = self._of_table(pair, old, new)
            self._depth -= 1
            self._of_atoms[old, new] = self._tightened(rise, difference)
        return self._of_atoms[old, new]

    def _warm_up(self) -> None:
        """Takes the named operations in order, so that a long chain needs no deep recursion."""
        self._depth += 1
        for new, old in self._formulas.earlier.items():
            if self._formulas.are_alike(old, new):
                self._between_atoms(old, new)
        self._depth -= 1

    def _of_operations(self, old: str, new: str) -> Interval | None:
        one, other = (self._formulas.definitions[name] for name in (old, new))
        assert isinstance(one, Operation) and isinstance(other, Operation)
        olds, news, differences = zip(*self._formulas.operands(old, new), strict=True)
        rises = [self.of(difference) for difference in differences]
        if one.rounding == other.rounding and all(rise == ZERO for rise in rises):
            return ZERO
        match one.operator:
            case "round":
                return self._rounded(rises[0], one.rounding, other.rounding, olds[0], news[0])
            case "quotient":
                return self._of_quotients(one, other, *rises)
            case "if":
                return hull(self._of_arms(olds, news, rises))
            case "isqrt":
                return self._span(self._formulas.between(old, new).written).with_signs_of(rises[0])
            case "*":
                return rises[0].times(self._span(news[1])).plus(rises[1].times(self._span(olds[0])))
            case "min" | "max" as op:
                # The new minimum is at most the new value of whichever operand won before.
                then, now = (hull(rises[k] for k in self._winners(op, *x)) for x in (olds, news))
                low, high = (now.low, then.high) if op == "min" else (then.low, now.high)
                return Interval(low, high)
            case "<" | "<=" | ">" | ">=" as op:
                margin = rises[0].plus(rises[1].scaled(-1)).scaled(1 if op[0] == ">" else -1)
                return Interval(-_ONE, _ONE).with_signs_of(margin)
            case "=" | "+" | "-" | "/" | "allocate" | "mod":
                return None

    def _of_arms(
        self, olds: Sequence[Form], news: Sequence[Form], rises: Sequence[Interval]
    ) -> Iterator[Interval]:
        """For each arm of an old `if` and each of a new that one call may take."""
        for was, now in product(_arms(self._span(olds[0])), _arms(self._span(news[0]))):
            if rises[0].low <= was - now <= rises[0].high:
                difference = self._formulas.difference
                yield rises[was] if was == now else self.of(difference(olds[was], news[now]))

    def _of_quotients(
        self, one: Operation, other: Operation, above: Interval, below: Interval
    ) -> Interval | None:
        """A divisor that is not positive gives 0."""
        (dividend, before), (_, after) = one.operands, other.operands
        spans = self._span(before), self._span(after)
        has_zero = min(span.low for span in spans) <= 0
        if (has_zero and below != ZERO) or min(span.high for span in spans) <= 0:
            return None
        old, new = (
            Interval(max(span.low, form.step), span.high)
            for span, form in zip(spans, (before, after), strict=True)
        )
        exact = rise_of_quotient(above, below, self._span(dividend), (old, new))
        exact = hull([exact, *[ZERO] * has_zero])
        slack = sum((each.rounding.grid for each in (one, other) if each.rounding), ZERO.low)
        wider = exact.plus(Interval(-slack, slack))
        return wider.with_signs_of(exact) if one.rounding == other.rounding else wider

    def _winners(self, op: str, a: Form, b: Form) -> list[int]:
        """Operands of which one is always the `min` or the `max`."""
        lead = self._span(a - b).scaled(1 if op == "max" else -1)
        return [0] if lead.low >= 0 else [1] if lead.high <= 0 else [0, 1]

    def _rounded(
        self, rise: Interval, before: Rounding | None, after: Rounding | None, old: Form, new: Form
    ) -> Interval:
        wider = rise.plus(self._error(after, new)).plus(self._error(before, old).scaled(-1))
        return wider.with_signs_of(rise) if before == after else wider  # one rounding keeps order

    def _error(self, rounding: Rounding | None, operand: Form) -> Interval:
        return rounding_error(rounding, self._span(operand), operand.step) if rounding else ZERO

    def _of_table(self, pair: SetPair, old: str, new: str) -> Interval | None:
        """The hull over its switches. None if they are too many."""
        links, known = self.links(pair), self._structure.of_tables
        key = old, new, *links, *map(self.box.get, pair.variables)
        if key in known:
            return known[key]
        rise, copies = None, []
        with suppress(OverBudget):
            before, after = map(self._writing, pair.sets, (old, new))
            parts: set[tuple[int | str, int | str]] = set()
            for olds, news in pair.switches(self.box, links, self._budget.part(_STEPS_FOR_A_TABLE)):
                parts.update(product(before(olds), after(news)))
            copies = [end for part in parts for end in part if isinstance(end, str)]
            if all(map(self._formulas.is_plain, copies)):
                unchanged = [ZERO] * pair.has_unchanged_rows(self.box, links)
                rise = hull([*unchanged, *self._of_cells(old, new, parts)])
        if not copies:
            known[key] = rise
        return rise

    def _writing(self, rows: Rows, column: str) -> Callable[[Sequence[int]], list[int | str]]:
        """Gives the variables that some rows copy, and the least and greatest ordinal written."""
        ordinal, cells = self._system.numbering(column).ordinal, rows.written[column]

        def written(row: int) -> int | str:
            cell = cells[row]
            return cell.name if isinstance(cell, Ref) else ordinal(cell.value) or 0

        def extremes(among: Sequence[int]) -> list[int | str]:
            if len(found := list(map(written, among))) <= 2:
                return found
            ordinals = sorted(it for it in found if isinstance(it, int))
            return [*(it for it in found if isinstance(it, str)), *ordinals[:1], *ordinals[-1:]]

        return extremes

    def _of_cells(
        self, old: str, new: str, parts: set[tuple[int | str, int | str]]
    ) -> Iterator[Interval]:
        before, after = (self._system.numbering(name).step for name in (old, new))
        scale = before.denominator * after.denominator
        one, other = int(before * scale), int(after * scale)
        if rises := [
            b * other - a * one for a, b in parts if isinstance(a, int) and isinstance(b, int)
        ]:
            yield Interval(Fraction(min(rises), scale), Fraction(max(rises), scale))
        copying = (part for part in parts if isinstance(part[0], str) or isinstance(part[1], str))
        for a, b in sorted(copying, key=repr):  # the order decides where the budget ends
            yield self.of(self._formulas.difference(self._cell(old, a), self._cell(new, b)))

    def _cell(self, column: str, cell: int | str) -> Form:
        if isinstance(cell, int):
            return Form(constant=cell * self._system.numbering(column).step)
        return self._system.form(cell)
