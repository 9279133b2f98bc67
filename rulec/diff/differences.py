"""Runs the stages of a comparison between two versions, and gathers what they find."""

from collections.abc import Iterable, Iterator

from rulec import intsets
from rulec.core import refusals
from rulec.diff.admission import Excess, interface_changes
from rulec.diff.deciding import Decider
from rulec.diff.lists import Totals, compared_columns, pair_totals
from rulec.diff.pairing import all_rows
from rulec.diff.product import SIDES, Incomparable
from rulec.diff.queries import Queries
from rulec.diff.regions import Explorer, Region
from rulec.diff.report import Change, Diff, DomainChange, Scope, Undecided
from rulec.diff.runs import diverging_run, machine_change
from rulec.report.finding import say
from rulec.solve import OverBudget, Question
from rulec.versions.version import Version

DEFAULT_CELLS = 1_000_000


def diff(old: Version, new: Version, cells: int = DEFAULT_CELLS) -> Diff:
    """`cells` limits the work: a pair of rows costs one, and a question to the solver more."""
    found = Diff(old, new, machine=machine_change(old.rule.machine, new.rule.machine))
    excesses = Excess("old", old, new), Excess("new", new, old)
    _file(found, interface_changes(old.rule, new.rule))
    _file(found, (entry for excess in excesses for entry in excess.of_inputs()))
    try:
        queries = Queries(old, new, cells)
    except Incomparable as obstacle:
        if not (obstacle.certain and found.domain):
            why = say("no answers were compared, since {why}", why=obstacle.why)
            found.unknown.append(Undecided(Scope(), why))
        return found
    totals = pair_totals(queries.product)
    _file(found, (entry for excess in excesses for entry in excess.of_totals(totals)))
    try:
        _file(found, _answers(queries, found, totals))
        _file(found, _refusals(queries, found, totals))
    except OverBudget:
        found.over_budget = True
    machine = new.rule.machine
    if machine and found.machine and not found.machine.declared and found.changes:
        found.machine.run = diverging_run(queries, machine)
    return found


def _file(found: Diff, entries: Iterable[DomainChange | Change | Undecided | None]) -> None:
    for entry in entries:
        if isinstance(entry, DomainChange):
            found.domain.append(entry)
        elif isinstance(entry, Change):
            found.changes.append(entry)
        elif entry and entry not in found.unknown[-1:]:
            found.unknown.append(entry)


def _answers(queries: Queries, found: Diff, totals: Totals) -> Iterator[Change | Undecided | None]:
    """Either some element gives a total different things to read, or paired totals are equal."""
    explorer = Explorer(queries)
    guarded = any(found.version(side).verdicts.undecided_pairs for side in SIDES)
    may_refuse = guarded or any(map(refusals.of_reduction, queries.product.rule.folds()))
    decider = Decider(queries, explorer, may_refuse)
    elements_differ = False
    for leaf in explorer.leaves(compared_columns(queries.product, totals), Region()):
        entry = decider.decide_element(leaf)
        elements_differ |= entry is not None
        yield entry
    equal: dict[str, str] = {}
    for old, new in totals.paired:
        equal[new.variable] = equal.setdefault(old.variable, old.variable)
    for leaf in explorer.leaves(queries.outputs, Region(known=equal)):
        entry = decider.decide(leaf)
        if isinstance(entry, Change) and elements_differ:  # its bounds take the totals to be equal
            entry.scope.unless.append(say("an element of the list gives something else too"))
        yield entry


def _refusals(queries: Queries, found: Diff, totals: Totals) -> Iterator[Undecided]:
    """The ways in which one version alone may leave a call unanswered after admitting it."""
    both_walk = all(rule.elements for rule in queries.product.rules.values())
    for _, total in totals.alone:
        if both_walk and refusals.of_reduction(total.own):
            why = say(
                "only one version has this `{name}`, so they may refuse different lists",
                name=total.own.name,
            )
            yield Undecided(Scope(), why)
    guards = [
        {
            (rows.choice, rows.ids.index(first), rows.ids.index(second)): (side, first, second)
            for rows in all_rows(queries, side)
            for first, second in found.version(side).verdicts.undecided_pairs
            if first in rows.ids
        }
        for side in SIDES
        if found.old.verdicts.undecided_pairs or found.new.verdicts.undecided_pairs
    ]
    for own, other in zip(guards, reversed(guards), strict=True):
        for guard, (side, *ids) in own.items():
            choice, first, second = guard
            both = Question(intsets.overlay(choice.boxes[first], choice.boxes[second]))
            if guard not in other and queries.decide(both) is not None:
                scope = Scope()
                scope.rows[side] = list(ids)
                yield Undecided(
                    scope, say("these rows may both match, and then there is no answer (W114)")
                )
