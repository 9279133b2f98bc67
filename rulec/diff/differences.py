"""Runs the stages of a comparison between two versions, and gathers what they find."""

from collections.abc import Iterable, Iterator

from rulec import intsets
from rulec.diff.admission import Excess, interface_changes
from rulec.diff.cases import Case
from rulec.diff.changes import Describer
from rulec.diff.counterparts import in_names_of
from rulec.diff.deciding import Decider
from rulec.diff.edits import edits_of
from rulec.diff.effects import effects_of
from rulec.diff.exploring import Explorer
from rulec.diff.lemmas import Lemmas
from rulec.diff.pairing import all_rows
from rulec.diff.product import SIDES, Incomparable
from rulec.diff.queries import GLANCE, Queries
from rulec.diff.refusing import refused_by_guards, refused_by_totals
from rulec.diff.report import Change, Diff, DomainChange, Effect, Scope, Undecided
from rulec.diff.rises import Structure
from rulec.diff.runs import diverging_run, machine_change
from rulec.diff.totals import Totals, pair_totals, starts
from rulec.report.finding import say
from rulec.report.progress import working_on
from rulec.solve import DEFAULT_BUDGET, Budget, Question
from rulec.versions.version import Version

# Deciding whether anything changes may take the whole budget. The rest only says more about a
# change that is established, and each kind of it may take this much.
_FOR_LEMMAS = 0.06
_FOR_LISTING = 0.15, 0.4  # with a few edits, and with very many
_MANY_EDITS = 2500
_FOR_CUTTING = 0.03
_FOR_DIRECTIONS = 0.03
_FOR_EDITS = 0.08
_FOR_BOUNDS = 0.06
_FOR_A_RUN = 0.05
_STEPS_FOR_ROOM = 10_000  # of the budget, for each region that cutting may make


def diff(old: Version, new: Version, steps: int = DEFAULT_BUDGET) -> Diff:
    """`steps` is the budget for all the work that grows faster than the rules."""
    with working_on(say("comparing the versions")):
        return _compared(old, new, Budget(steps))


def _compared(old: Version, new: Version, budget: Budget) -> Diff:
    found = Diff(old, new, machine=machine_change(old.rule.machine, new.rule.machine))
    edits, steps = list(edits_of(old.rule, new.rule)), budget.left
    old = old._replace(rule=in_names_of(old.rule, new.rule))
    excesses = Excess("old", old, new, budget), Excess("new", new, old, budget)
    _file(found, interface_changes(old.rule, new.rule))
    _file(found, (entry for excess in excesses for entry in excess.of_inputs()))
    _file(found, (entry for excess in excesses for entry in excess.of_constraints()))
    try:
        queries = Queries(old, new, budget)
    except Incomparable as obstacle:
        if not (obstacle.certain and found.domain):
            why = say("no answers were compared, since {why}", why=obstacle.why)
            found.unknown.append(Undecided(Scope(), why))
        found.effects = [
            Effect(edit, [], is_idle=found.total or edit.is_never_computed) for edit in edits
        ]
        return found
    totals, structure = pair_totals(queries.product), Structure(queries)
    _file(
        found, (entry for excess in excesses for entry in excess.of_totals(queries.product, totals))
    )
    decider = Decider(structure)
    cases = list(_cases(structure, decider, totals, steps, len(edits)))
    _file(found, refused_by_guards(structure, decider, totals, cases))
    _file(found, refused_by_totals(queries, decider, totals, cases))
    _file(found, _refusals(queries, found))
    directions = budget.part(steps * _FOR_DIRECTIONS)
    for case in (case for case in cases if case.examples and not case.of_element):
        decider.decide(case, directions.part(GLANCE * len(case.ways)), every_way=True)
    found.effects = effects_of(edits, cases, structure, decider, budget.part(steps * _FOR_EDITS))
    if found.unknown:  # an edit that changes no answer may still change what is refused
        found.effects = [it._replace(is_idle=it.edit.is_never_computed) for it in found.effects]
    _file(found, Describer(structure, decider).entries(cases, budget.part(steps * _FOR_BOUNDS)))
    machine = new.rule.machine
    if machine and found.machine and not found.machine.declared and found.changes:
        examples = [example for change in found.changes for example in change.examples]
        allowed = budget.part(steps * _FOR_A_RUN)
        found.machine.run = diverging_run(queries, machine, examples, allowed)
    return found


def _file(found: Diff, entries: Iterable[DomainChange | Change | Undecided | None]) -> None:
    for entry in entries:
        if isinstance(entry, DomainChange):
            found.domain.append(entry)
        elif isinstance(entry, Change):
            found.changes.append(entry)
        elif entry and entry not in found.unknown[-1:]:
            found.unknown.append(entry)


def _cases(
    structure: Structure, decider: Decider, totals: Totals, steps: float, edits: int
) -> Iterator[Case]:
    """Either some element gives a total different things to read, or paired totals are equal."""
    queries, (least, most) = structure.queries, _FOR_LISTING
    for comparands, region in starts(queries, totals):
        lemmas = Lemmas(structure, decider.samples, queries.budget.part(steps * _FOR_LEMMAS))
        start = lemmas.added_to(region)
        explorer = Explorer(structure, decider, comparands, lemmas.examples)
        cases = explorer.cases(
            start, steps * (least + (most - least) * min(edits / _MANY_EDITS, 1))
        )
        cutting = queries.budget.part(steps * _FOR_CUTTING)
        for case in cases:
            yield from explorer.refined(case, steps / _STEPS_FOR_ROOM / len(cases), cutting)


def _refusals(queries: Queries, found: Diff) -> Iterator[Undecided]:
    """The ways in which one version alone may leave a call unanswered after admitting it."""
    for compared in queries.compared:
        if compared.old.over != compared.new.over:
            why = say("`{name}` now has the items of another list", name=compared.name)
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
    for ours, other in zip(guards, reversed(guards), strict=True):
        for guard, (side, *ids) in ours.items():
            choice, first, second = guard
            both = Question(intsets.overlay(choice.boxes[first], choice.boxes[second]))
            if guard not in other and queries.ask(both, queries.budget.share()) is not None:
                scope = Scope()
                scope.rows[side] = [each.written for each in ids]
                yield Undecided(
                    scope, say("these rows may both match, and then there is no answer (W114)")
                )
