"""Compares two versions of a machine: their declarations, and a run that meets a change."""

from collections.abc import Iterator

from rulec.core.rule import Machine
from rulec.core.types import Value
from rulec.diff.queries import Queries
from rulec.diff.report import Example, MachineChange
from rulec.report.finding import Prose, say
from rulec.solve import Question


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


def diverging_run(queries: Queries, machine: Machine) -> list[Example]:
    """A short run on whose last call the versions first differ, if one is found.

    It goes breadth first, and keeps to the held values with which it first comes to each state.
    """
    system = queries.system
    following = next(t.old.variable for t in queries.outputs if t.name == machine.carry_out)
    numbering = system.numbering(following)
    runs: dict[Value, list[Example]] = {machine.initial: []}
    for state in (queue := list(runs)):
        run = runs[state]
        held = {name: run[0].product.inputs[name] for name in machine.held} if run else {}
        here = Question(system.only({machine.carry_in: state, **held}))
        for ask in queries.changing(here):
            if (call := _call(queries, ask)) and call.differs:
                return [*run, call]
        while True:
            move = _call(queries, here.also({following: numbering.other_than([None, *runs])}))
            after = move.outcomes["old"].outputs.get(machine.carry_out, state) if move else state
            if move is None or after in runs:
                break
            runs[after] = [*run, move]
            queue.append(after)
    return []


def _call(queries: Queries, ask: Question) -> Example | None:
    point = queries.glance(ask)
    return queries.replay(queries.layout.call(point)) if isinstance(point, dict) else None
