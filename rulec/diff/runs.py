"""Compares two versions of a machine: their declarations, and a run that meets a change."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from rulec.core.rule import Machine
from rulec.core.types import Value
from rulec.diff.guards import guards_of, passing
from rulec.diff.queries import GLANCE, Queries
from rulec.diff.report import Example, MachineChange
from rulec.report.finding import Prose, say
from rulec.solve import Budget, OverBudget, Question

_MOST_HELD = 3


def machine_change(old: Machine | None, new: Machine | None) -> MachineChange | None:
    if old and new:
        return MachineChange(list(_redeclared(old, new)), [])
    if old or new:
        return MachineChange([say("the machine is new") if new else say("the machine is gone")], [])
    return None


def _redeclared(old: Machine, new: Machine) -> Iterator[Prose]:
    def lines(machine: Machine) -> dict[str, str]:
        return {
            "carry": f"{machine.carry_in} -> {machine.carry_out}",
            "initial": machine.initial,
            "final": ", ".join(sorted(machine.final)) or "-",
            "held": ", ".join(sorted(machine.held)) or "-",
        }

    for (name, before), after in zip(lines(old).items(), lines(new).values(), strict=True):
        if before != after:
            yield say("`{name}` was `{old}` and is now `{new}`", name=name, old=before, new=after)


def diverging_run(
    queries: Queries, machine: Machine, examples: Sequence[Example], budget: Budget
) -> list[Example]:
    """A short run on whose last call the versions first differ, if one is found.

    For the held values it tries those of a few examples, the highest, and last those with which it
    first comes to each state.
    """
    with suppress(OverBudget):
        helds = {_held(machine, example): None for example in examples}
        numberings = map(queries.system.numbering, machine.held)
        highest = tuple(each.value(each.present[-1][1]) for each in numberings)
        for held in dict.fromkeys([*islice(helds, _MOST_HELD), highest, None]):
            if run := _run(queries, machine, held, examples, budget):
                return run
    return []


def _run(
    queries: Queries,
    machine: Machine,
    fixed: tuple[Value, ...] | None,
    examples: Sequence[Example],
    budget: Budget,
) -> list[Example]:
    """Breadth first."""
    system = queries.system
    following = next(t.old.variable for t in queries.outputs if t.name == machine.carry_out)
    numbering = system.numbering(following)
    shown = {(it.product.inputs[machine.carry_in], _held(machine, it)): it for it in examples}
    answered = passing(queries, guards_of(queries.product), "")
    states = {state for state, _ in shown}
    runs: dict[Value, list[Example]] = {machine.initial: []}
    for state in (queue := list(runs)):
        run = runs[state]
        held = _held(machine, run[0]) if run else fixed or ()
        if last := shown.get((state, held)):
            return [*run, last]
        values = dict(zip(machine.held, held, strict=False))
        here = Question(answered).also(system.only({machine.carry_in: state, **values}))
        for ask in queries.changing(here) if fixed is None or state in states else ():
            if (call := _call(queries, ask, budget)) and call.differs:
                return [*run, call]
        while True:
            unseen = {following: numbering.other_than([None, *runs])}
            if (move := _call(queries, here.also(unseen), budget)) and move.differs:
                return [*run, move]
            after = move and move.outcomes["old"].outputs.get(machine.carry_out)
            if move is None or not isinstance(after, str) or after in runs:
                break
            runs[after] = [*run, move]
            queue.append(after)
    return []


def _held(machine: Machine, example: Example) -> tuple[Value, ...]:
    return tuple(example.product.inputs[name] for name in machine.held)


def _call(queries: Queries, ask: Question, budget: Budget) -> Example | None:
    budget.spend()
    point = queries.ask(ask, budget.part(GLANCE))
    return queries.replay(queries.layout.call(point), budget) if isinstance(point, dict) else None
