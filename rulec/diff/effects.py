"""Works out what each edit does, from the cases that may hold a call which reaches it.

A call *reaches* an edit if a value that the edit defines differs, and for a row, that row fires.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice, product
from typing import TypeAlias

from rulec import intsets
from rulec.core.expressions import Constant
from rulec.core.names import is_internal, written_name
from rulec.core.tables import RowId
from rulec.core.types import Type
from rulec.diff.cases import Case, joined, next_pairs
from rulec.diff.comparands import Comparand, Operand, has_order
from rulec.diff.deciding import Decider
from rulec.diff.edits import Edit
from rulec.diff.pairing import Rows, all_rows
from rulec.diff.product import SIDES, Side
from rulec.diff.queries import GLANCE
from rulec.diff.regions import Firing
from rulec.diff.report import Effect, Example, Shift
from rulec.diff.rises import Structure
from rulec.diff.written_values import WrittenValues
from rulec.intsets import positions
from rulec.solve import Budget, OverBudget, Question, Unknown

_MOST_COMPARED = 20  # examples of one edit, among which the plainest is chosen
_SAMPLES = 6
_STEPS_FOR_AN_EXAMPLE = 100  # to keep and write it

_Row: TypeAlias = tuple[Side, RowId]


def effects_of(
    edits: Sequence[Edit],
    cases: Sequence[Case],
    structure: Structure,
    decider: Decider,
    budget: Budget,
) -> list[Effect]:
    """The budget is for the edits that no example of the cases reaches."""
    return list(map(_Attribution(edits, cases, structure, decider, budget).effect, edits))


class _Item:
    """A set, a formula or a rounding that has edits, and the cases in which it may matter."""

    def __init__(self, outputs: list[Comparand]) -> None:
        self.outputs = {each.name: each for each in outputs}  # those that depend on it
        self.by_row: dict[_Row, list[Case]] = defaultdict(list)
        self.any_row: list[Case] = []
        self.shifts: dict[tuple[object, ...], list[Shift]] = {}


class _Attribution:
    def __init__(
        self,
        edits: Sequence[Edit],
        cases: Sequence[Case],
        structure: Structure,
        decider: Decider,
        budget: Budget,
    ) -> None:
        self._cases, self._structure, self._decider = cases, structure, decider
        self._queries, self._budget = structure.queries, budget
        self._written = {s: WrittenValues(r) for s, r in self._queries.product.rules.items()}
        self._of_row = {row: edit for edit in edits for row in edit.rows}
        others = (edit for edit in edits if not (edit.kind == "row" or edit.is_never_computed))
        self._others = [edit for edit in others if not self._is_renamed(edit)]
        self._items: dict[tuple[object, ...], _Item] = {}
        self._examples: list[Example] = []
        self._firing: dict[_Row, list[Example]] = defaultdict(list)
        for case in cases:
            self._keep(case.examples)

    def effect(self, edit: Edit) -> Effect:
        if edit.is_never_computed:
            return Effect(edit, [], is_idle=True)
        item = self._item(edit)
        own = list(dict.fromkeys(case for row in edit.rows for case in item.by_row.get(row, ())))
        if not (own or item.any_row):
            return Effect(edit, [], is_idle=True)
        examples = self._known_examples(edit, item)
        if not examples:
            if (sought := self._sought_example(edit, item, own)) is None:
                return Effect(edit, [], is_idle=True)
            if isinstance(sought, Unknown):
                shifts = self._shifts(edit, item, own, apart=False)
                return Effect(edit, shifts, over_budget=sought.over_budget)
            self._keep(examples := [sought])
            for case in (case for case in (*own, *item.any_row) if not case.examples):
                case.adopt(examples)
        alone = [each for each in examples if not self._is_shared(each, edit)]
        examples = alone or examples
        everywhere, shifts = (self._shifts(edit, item, own, it) for it in (False, bool(alone)))
        shown = [
            replace(it, seen=frozenset(filter(None, (e.changed.get(it.name) for e in examples))))
            for it in shifts
        ]
        fullest = max(examples, key=lambda each: len(each.changed))
        return Effect(edit, shown, fullest, is_shared=not alone, is_apart=shifts != everywhere)

    def _reaches(self, example: Example, edit: Edit) -> bool:
        if edit.is_always_reached:
            return True
        if edit.rows and not any(row in example.fired(side) for side, row in edit.rows):
            return False
        for name in edit.values:
            old, new = (it.values(name, example.outcomes[s]) for s, it in self._written.items())
            if any(a != b for a, b in zip(old, new, strict=False)):
                return True
        return False

    def _shows(self, example: Example, edit: Edit, item: _Item) -> bool:
        changed = not example.changed or not item.outputs.keys().isdisjoint(example.changed)
        return example.differs and changed and self._reaches(example, edit)

    def _keep(self, examples: Iterable[Example]) -> None:
        for example in examples:
            self._examples.append(example)
            for side in SIDES:
                for row in example.fired(side):
                    self._firing[side, row].append(example)

    def _item(self, edit: Edit) -> _Item:
        if (key := (edit.kind, edit.values)) not in self._items:
            item = self._items[key] = _Item(self._depending_on(edit))
            for case in self._cases:
                bears = any(way.compared.name in item.outputs for way in case.ways)
                if not (case.of_element or (bears and self._may_differ(case, edit))):
                    continue
                if (rows := self._rows_in(case, edit)) is None:
                    item.any_row.append(case)
                for row in rows or ():
                    item.by_row[row].append(case)
        return self._items[key]

    def _depending_on(self, edit: Edit) -> list[Comparand]:
        names = set(edit.values)
        if not edit.is_always_reached:
            names = set().union(*(it.outputs_after(edit.values) for it in self._written.values()))
        return [each for each in self._queries.compared if each.name in names]

    def _variables(self, name: str) -> list[list[str]]:
        """Those that decide a written value, in each version."""
        variables = self._queries.product.variables
        return [[variables[s][part] for part in it.parts(name)] for s, it in self._written.items()]

    def _paired_variables(self, name: str) -> list[tuple[str, str]] | None:
        """The value is the same wherever the two of each pair are. None if there are no such."""
        (old, new), forms = self._variables(name), {it.form(name) for it in self._written.values()}
        return list(zip(old, new, strict=True)) if len(forms) == 1 else None

    def _may_differ(self, case: Case, edit: Edit) -> bool:
        if edit.is_always_reached:
            return True
        pairs = [self._paired_variables(name) for name in edit.values]
        if None in pairs:
            return not self._is_renamed(edit)
        return not all(case.rises.are_equal(*both) for each in pairs for both in each or ())

    def _is_renamed(self, edit: Edit) -> bool:
        """Whether one version lacks its values, but computes the same under other names."""
        if edit.is_always_reached:
            return False
        meanings = self._queries.product.meanings
        return all(
            not (old and new) and all(meanings[variable].side is None for variable in old + new)
            for old, new in map(self._variables, edit.values)
        )

    def _rows_in(self, case: Case, edit: Edit) -> set[_Row] | None:
        """The only rows of the edit's set that fire in the case and differ. None: any may."""
        if edit.kind != "row" or case.of_element:
            return None
        parts = self._sets_of.get(edit.name, ())
        if any(is_internal(name) for rows in parts for name in rows.columns):
            live = ((rows, row) for rows in parts for row in positions(rows.live(case.region.box)))
            return {(rows.side, rows.ids[row].written) for rows, row in live}
        values = set(edit.values)
        firings: Sequence[Firing] = [
            tuple(it for it in case.region.fired if it[0].columns.keys() == values)
        ]
        if case.unlisted:  # it names the rows that differ only in the columns that matter
            columns = {name for rows, _ in case.unlisted[0] for name in rows.columns.values()}
            firings = case.unlisted if columns <= next_pairs(self._structure, case)[1] else firings
        if any(len(it) != len(SIDES) or it[0][0].columns.keys() != values for it in firings):
            return None
        return {(rows.side, rows.ids[row]) for firing in firings for rows, row in firing}

    def _known_examples(self, edit: Edit, item: _Item) -> list[Example]:
        pool: Iterable[Example] = self._examples
        if edit.rows:
            pool = (example for row in edit.rows for example in self._firing.get(row, ()))
        return list(
            islice((each for each in pool if self._shows(each, edit, item)), _MOST_COMPARED)
        )

    def _is_shared(self, example: Example, edit: Edit) -> bool:
        fired = ((side, row) for side in SIDES for row in example.fired(side))
        edits = (*filter(None, map(self._of_row.get, fired)), *self._others)
        return any(self._is_another(it, edit) and self._reaches(example, it) for it in edits)

    def _is_another(self, other: Edit, edit: Edit) -> bool:
        """Whether it has an effect of its own. Rows of which only one fires have a joint one."""
        if other.values != edit.values or other.is_always_reached or edit.is_always_reached:
            return other != edit
        tables = self._queries.product.rules["new"].origin.tables
        are_rows = other.kind == edit.kind == "row" and other != edit
        return are_rows and tables[edit.name].policy not in ("unique", "first")

    def _sought_example(self, edit: Edit, item: _Item, own: list[Case]) -> Example | Unknown | None:
        """None if it is proved that there is none."""
        if self._budget.left < _STEPS_FOR_AN_EXAMPLE:
            return Unknown(over_budget=True)
        with suppress(OverBudget):
            self._budget.spend(_STEPS_FOR_AN_EXAMPLE)
        budget, result = self._budget.part(2 * GLANCE), None
        fires = [self._fires(*row) for row in edit.rows] or [Question({})]
        samples = self._decider.samples
        tries = (samples.within(each.region, budget.part(budget.left / 4)) for each in fires)
        for seen in chain.from_iterable(islice(each, _SAMPLES) for each in tries):
            if seen and self._shows(seen, edit, item):
                return seen
        if budget.left < GLANCE / 10:  # not worth the indexes that a search would build
            return Unknown(over_budget=True)
        for case in (*own, *item.any_row):
            if case.of_element:
                result = result or Unknown(over_budget=case.over_budget)
                continue
            ways = (way for way in case.ways if way.compared.name in item.outputs)
            for way, fired, differs in product(ways, fires, self._differences(edit)):
                # A call from a random start reaches other edits too, and spares their searches.
                also = fired.also(differs.region, differs.facts)._replace(hint=samples.point({}))
                share = budget.part(budget.left / 2)
                found = self._decider.search(
                    case, way, share, also, lambda e: self._shows(e, edit, item)
                )
                if isinstance(found, Example):
                    return found
                if budget.left <= 0:
                    return Unknown(over_budget=True)
                result = found if found and not (result and result.over_budget) else result
        return result

    def _fires(self, side: Side, row: RowId) -> Question:
        rows, index = self._indices[side, row]
        return Question({**rows.choice.boxes[index], rows.choice.variable: intsets.only(index)})

    @cached_property
    def _sets_of(self) -> dict[str, list[Rows]]:
        """Those of both versions that hold a written table, or a part of it."""
        found: dict[str, list[Rows]] = defaultdict(list)
        for rows in (rows for side in SIDES for rows in all_rows(self._queries, side)):
            for name in {written_name(table) for table in {it.table for it in rows.ids}}:
                found[name].append(rows)
        return found

    @cached_property
    def _indices(self) -> dict[_Row, tuple[Rows, int]]:
        sets = dict.fromkeys(rows for each in self._sets_of.values() for rows in each)
        found = ((rows, at, it) for rows in sets for at, it in enumerate(rows.ids))
        return {(rows.side, it.written): (rows, at) for rows, at, it in found if not it.is_internal}

    def _differences(self, edit: Edit) -> Iterator[Question]:
        """Every call on which a value that the edit defines differs meets one of these."""
        product = self._queries.product
        for name in edit.values:
            pairs = self._paired_variables(name) or ()
            if edit.is_always_reached or len(pairs) != 1:
                yield Question({})
                continue
            old, new = (Operand(it, Type(product.meanings[it].type.kind)) for it in pairs[0])
            if product.conversion(old.type, new.type):
                yield from (
                    ask for _, ask in Comparand(name, old, new).ways(self._structure.system)
                )
            else:
                yield Question({})

    def _shifts(self, edit: Edit, item: _Item, own: list[Case], apart: bool) -> list[Shift]:
        """With `apart`, without the cases in which an edited row of another set surely matters."""

        def of(cases: Iterable[Case]) -> list[Shift]:
            kept = (case for case in cases if not (apart and self._has_other_edit(case, edit)))
            return [shift for case in kept for shift in _shifts_in(case, item)]

        def by_output(shifts: list[Shift]) -> list[Shift]:
            alike = ([it for it in shifts if it.name == name] for name in item.outputs)
            return [joined(each) for each in alike if each]

        if (apart,) not in item.shifts:
            item.shifts[apart,] = by_output(of(item.any_row))
        if (key := (apart, *own)) not in item.shifts:
            item.shifts[key] = by_output([*of(own), *item.shifts[apart,]])
        return item.shifts[key]

    def _has_other_edit(self, case: Case, edit: Edit) -> bool:
        old, new = self._queries.product.variables.values()
        ids = ((r.side, r.ids[row]) for r, row in case.region.fired if not case.of_element)
        fired = ((side, row.written) for side, row in ids if not row.is_internal)
        for other in filter(None, map(self._of_row.get, fired)):
            for name in other.values if other.values != edit.values else ():
                a, b = (case.rises.keys.get(variables.get(name, "")) for variables in (old, new))
                if isinstance(a, Constant) and isinstance(b, Constant) and a != b:
                    return True
        return False


def _shifts_in(case: Case, item: _Item) -> Iterator[Shift]:
    if case.of_element:  # nothing is proved of the outputs
        for name, type_ in ((name, each.new.type) for name, each in item.outputs.items()):
            yield Shift(name, type_, "mixed" if has_order(type_) else "other")
    else:
        yield from (case.shift(each) for each in case.comparands if each.name in item.outputs)
