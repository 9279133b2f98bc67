"""Turns decided cases into the report's entries, with exact bounds while a budget lasts."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from rulec.core import refusals
from rulec.core.intervals import NoCall
from rulec.core.names import is_internal
from rulec.diff.bounds import Asked, Bounds
from rulec.diff.cases import Case
from rulec.diff.comparands import has_order
from rulec.diff.deciding import Decider
from rulec.diff.describing import Scopes
from rulec.diff.report import Change, Shift, Undecided
from rulec.diff.rises import Structure
from rulec.intsets import Box
from rulec.report.finding import say
from rulec.solve import Budget, OverBudget, Question, facts

_MOST_SHARES = 4  # of the budget, so that the first regions get enough to be of use
_MOST_BOUNDED_INPUTS = 6  # a bound on each of more would say little


class Describer:
    def __init__(self, structure: Structure, decider: Decider) -> None:
        self._structure, self._decider, self._queries = structure, decider, structure.queries
        self._scopes = Scopes(structure.queries)
        guarded = any(v.verdicts.undecided_pairs for v in self._queries.versions.values())
        folds = self._queries.product.rule.folds()
        # If an admitted call can have no answer, "every call changes" is unsafe.
        self._may_refuse = guarded or any(map(refusals.of_reduction, folds))

    def entries(self, cases: Sequence[Case], budget: Budget) -> Iterator[Change | Undecided]:
        elements_differ = any(case.of_element for case in cases)
        for at, case in enumerate(cases):
            scope = self._scopes.of(case.region, {}, case.of_element)
            if not case.examples:
                assert case.doubt
                yield Undecided(scope, case.doubt, case.over_budget)
                continue
            change = Change(scope, self._shifts(case), case.examples, False)
            change.is_summary = case.unlisted is not None
            if not case.of_element:
                change.everywhere = case.always_differs and not self._may_refuse
                share = budget.part(budget.left / min(len(cases) - at, _MOST_SHARES))
                if share.left > 0 and not change.is_summary:
                    with suppress(NoCall):
                        self._refine(case, change, share)
                if elements_differ:  # its bounds take the totals to be equal
                    change.scope.unless.append(
                        say("an element of the list gives something else too")
                    )
            yield change

    def _shifts(self, case: Case) -> list[Shift]:
        if not case.of_element:
            return list(map(case.shift, case.comparands))
        changed = case.examples[0].changed
        return [
            Shift(name, type_, "mixed" if has_order(type_) else "other", seen=frozenset([way]))
            for name, type_ in ((each.name, each.new.type) for each in self._queries.compared)
            if (way := changed.get(name))
        ]

    def _refine(self, case: Case, change: Change, budget: Budget) -> None:
        if not (change.everywhere or self._may_refuse):
            change.everywhere = self._always_differs(case, budget.part(budget.left / 4))
        vague = self._vague_inputs(case, change.everywhere)
        inexact = [
            (compared, shift)
            for compared, shift in zip(case.comparands, change.shifts, strict=True)
            if compared.new.type.is_numeric and shift.shown and not shift.is_exact
            if all(way.direction != "other" for way in case.ways if way.compared is compared)
        ]
        if not (vague or inexact):
            return
        asks = [
            (way.compared, Asked(self._decider.smaller(case, way), self._decider.within(case, way)))
            for way in case.ways
        ]
        bounds = Bounds(self._queries, case.region, case.examples, budget)
        reach: Box = {}
        for name in vague:
            with suppress(OverBudget):
                bounds.budget = budget.part(budget.left / min(len(vague) + len(inexact), 3))
                reach = {**reach, name: bounds.ordinals([ask for _, ask in asks], name)}
        if reach:
            change.scope = self._scopes.of(case.region, reach)
        for at, (compared, shift) in enumerate(inexact):
            own = [ask for each, ask in asks if each is compared]
            with suppress(OverBudget):
                bounds.budget = budget.part(budget.left / (len(inexact) - at))
                form = self._decider.rise(case, compared)
                shift.limits, shift.is_exact = bounds.rise(own, compared, form, shift.limits), True

    def _always_differs(self, case: Case, budget: Budget) -> bool:
        system = self._structure.system
        for way in {id(way.compared): way for way in case.ways}.values():
            compared = way.compared
            types = compared.old.type, compared.new.type
            if not all(type_.optional or type_.is_list for type_ in types):
                equal = Question(compared.present(system), facts(compared.rise(system), "=", 0))
                ask = self._decider.within(case, way._replace(question=equal))
                if self._queries.ask(ask, budget) is None:
                    return True
        return False

    def _vague_inputs(self, case: Case, everywhere: bool) -> list[str]:
        """Those of which the cells of the rows do not tell the whole story."""
        product = self._queries.product
        tested = ((name, product.meanings[name]) for name in case.region.tested)
        vague = {name for name, it in tested if it.side is not None or is_internal(it.name)}
        if not everywhere:
            vague |= {end.variable for each in case.comparands for end in (each.old, each.new)}
        behind = self._structure.values.behind(vague)
        inputs = [
            g.name for g in product.rule.inputs if g.name in behind and not is_internal(g.name)
        ]
        return inputs if len(inputs) <= _MOST_BOUNDED_INPUTS else []
