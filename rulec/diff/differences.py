"""The whole comparison, in order."""

from collections.abc import Iterable, Iterator

from rulec import intsets
from rulec.core.rule import Fold, Tally
from rulec.diff.admission import Excess, interface_changes
from rulec.diff.asking import Ask, Asker
from rulec.diff.joint import SIDES, Incomparable
from rulec.diff.lists import Totals, element_targets, pair_totals
from rulec.diff.regions import Explorer, Region
from rulec.diff.report import Change, Diff, DomainChange, Place, Undecided
from rulec.diff.runs import diverging_run, machine_change
from rulec.diff.settling import Settler
from rulec.diff.twins import all_rows
from rulec.report.finding import say
from rulec.solve import OverBudget
from rulec.versions.version import Version

DEFAULT_CELLS = 1_000_000


def diff(old: Version, new: Version, cells: int = DEFAULT_CELLS) -> Diff:
    """`cells` limits the work: a pair of rows costs one, and a question to the engine more."""
    found = Diff(old, new, machine=machine_change(old.rule.machine, new.rule.machine))
    excesses = Excess("old", old, new), Excess("new", new, old)
    _file(found, interface_changes(old.rule, new.rule))
    _file(found, (entry for excess in excesses for entry in excess.of_inputs()))
    try:
        asker = Asker(old, new, cells)
    except Incomparable as obstacle:
        if not (obstacle.certain and found.domain):
            why = say("no answers were compared, since {why}", why=obstacle.why)
            found.unknown.append(Undecided(Place(), why))
        return found
    totals = pair_totals(asker.joint)
    _file(found, (entry for excess in excesses for entry in excess.of_totals(totals)))
    try:
        _file(found, _answers(asker, found, totals))
        _file(found, _refusals(asker, found, totals))
    except OverBudget:
        found.over_budget = True
    machine = new.rule.machine
    if machine and found.machine and not found.machine.declared and found.changes:
        found.machine.run = diverging_run(asker, machine)
    return found


def _file(found: Diff, entries: Iterable[DomainChange | Change | Undecided | None]) -> None:
    for entry in entries:
        if isinstance(entry, DomainChange):
            found.domain.append(entry)
        elif isinstance(entry, Change):
            found.changes.append(entry)
        elif entry and entry not in found.unknown[-1:]:
            found.unknown.append(entry)


def _answers(asker: Asker, found: Diff, totals: Totals) -> Iterator[Change | Undecided | None]:
    """Either some element gives a total different things to read, or paired totals are equal."""
    explorer = Explorer(asker)
    guarded = any(found.version(side).verdicts.undecided_pairs for side in SIDES)
    may_refuse = guarded or any(map(_can_refuse, asker.joint.rule.folds))
    settler = Settler(asker, explorer, may_refuse)
    elements_differ = False
    for leaf in explorer.leaves(element_targets(asker.joint, totals), Region()):
        entry = settler.settle_element(leaf)
        elements_differ |= entry is not None
        yield entry
    equal: dict[str, str] = {}
    for old, new in totals.paired:
        equal[new.variable] = equal.setdefault(old.variable, old.variable)
    for leaf in explorer.leaves(settler.outputs, Region(known=equal)):
        entry = settler.settle(leaf)
        if isinstance(entry, Change) and elements_differ:  # its bounds take the totals to be equal
            entry.place.unless.append(say("an element of the list gives something else too"))
        yield entry


def _refusals(asker: Asker, found: Diff, totals: Totals) -> Iterator[Undecided]:
    """The ways in which one version alone may leave a call unanswered after admitting it."""
    both_walk = all(rule.elements for rule in asker.joint.rules.values())
    for _, total in totals.alone:
        if both_walk and _can_refuse(total.own):
            why = say(
                "only one version has this `{name}`, so they may refuse different lists",
                name=total.own.name,
            )
            yield Undecided(Place(), why)
    guards = [
        {
            (rows.choice, rows.ids.index(first), rows.ids.index(second)): (side, first, second)
            for rows in all_rows(asker, side)
            for first, second in found.version(side).verdicts.undecided_pairs
            if first in rows.ids
        }
        for side in SIDES
        if found.old.verdicts.undecided_pairs or found.new.verdicts.undecided_pairs
    ]
    for own, other in zip(guards, reversed(guards), strict=True):
        for guard, (side, *ids) in own.items():
            choice, first, second = guard
            both = Ask(intsets.overlay(choice.boxes[first], choice.boxes[second]))
            if guard not in other and asker.decide(both) is not None:
                place = Place()
                place.rows[side] = list(ids)
                yield Undecided(
                    place, say("these rows may both match, and then there is no answer (W114)")
                )


def _can_refuse(total: Tally | Fold) -> bool:
    return isinstance(total, Tally) or any(arm.action == "take_unique" for arm in total.arms)
