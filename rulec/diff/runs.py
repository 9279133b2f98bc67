"""What a change means for a machine: its declaration, and a run that meets a changed answer."""

from collections.abc import Iterator, Sequence

from rulec import intsets
from rulec.core.rule import Machine
from rulec.core.types import Value
from rulec.diff.comparands import compared_outputs
from rulec.diff.queries import Ask, Queries, Replayed
from rulec.diff.report import Example, MachineChange
from rulec.intsets import Box
from rulec.report.finding import Prose, say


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
    system, comparands = queries.system, compared_outputs(queries)
    ways = [ask for compared in comparands for _, ask in compared.ways(system)]
    following = next(t.old.variable for t in comparands if t.name == machine.carry_out)
    runs: dict[Value, list[Replayed]] = {machine.initial: []}
    for state in (queue := list(runs)):
        run = runs[state]
        held = {name: run[0].product.inputs[name] for name in machine.held} if run else {}
        given = {machine.carry_in: state, **held}
        here: Box = {name: system.numbering(name).equal_to(value) for name, value in given.items()}
        for call in _calls(queries, [Ask(here).also(way) for way in ways]):
            if call.differs:
                return [Example(each.calls, each.outcomes) for each in (*run, call)]
        numbering = system.numbering(following)
        while True:
            seen = intsets.union(part for each in runs for part in numbering.equal_to(each))
            elsewhere = Ask({following: intsets.subtract(numbering.present, seen)})
            move = next(_calls(queries, [Ask(here).also(elsewhere)]), None)
            if (
                move is None
                or (after := move.outcomes["old"].outputs.get(machine.carry_out, state)) in runs
            ):
                break
            runs[after] = [*run, move]
            queue.append(after)
    return []


def _calls(queries: Queries, asks: Sequence[Ask]) -> Iterator[Replayed]:
    for ask in asks:
        point = queries.glance(ask)
        if isinstance(point, dict) and (call := queries.replay(queries.layout.call(point))):
            yield call
