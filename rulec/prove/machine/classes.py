"""Partitions the values of a machine's held inputs by the boundaries that the rule draws."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

from rulec import intsets
from rulec.core.dataflow import Dataflow
from rulec.core.rule import Machine, Output, Rule, Spread, Tally, thresholds
from rulec.intsets import IntSet
from rulec.prove.space import Space
from rulec.solve import Fact, OverBudget

_STEPS_PER_CLASS = 10


class Cut(NamedTuple):
    """One side of a boundary between held values."""

    boundary: Fact
    above: bool  # on this side the fact is false


class HeldClass(NamedTuple):
    region: dict[str, IntSet]
    uniform: bool  # the region alone shows that all its values make the same transitions
    entangled: tuple[str, ...] = ()  # the inputs whose values may differ in a move or a `once`
    cuts: tuple[Cut, ...] = ()

    @property
    def facts(self) -> list[Fact]:
        return [boundary.negated() if above else boundary for boundary, above in self.cuts]

    def divided(self, boundary: Fact) -> list["HeldClass"]:
        sides = (Cut(boundary, above) for above in (False, True))
        return [self._replace(cuts=(*self.cuts, cut)) for cut in sides]


def held_classes(space: Space, machine: Machine) -> list[HeldClass]:
    """Raises OverBudget."""
    steering = {name for name in machine.held if _steers(space.rule, machine, name)}
    linked = linked_inputs(space.rule, machine)
    partitions = [_partition(space, machine, name, name in steering) for name in machine.held]
    if (steps := _STEPS_PER_CLASS * math.prod(map(len, partitions))) > space.budget.left:
        raise OverBudget
    space.budget.spend(steps)
    classes = []
    for parts in itertools.product(*partitions):
        region = dict(zip(machine.held, parts, strict=True))
        entangled = tuple(
            name
            for name in linked
            if not intsets.is_single(region[name]) or space.system.numbering(name).strings
        )
        classes.append(HeldClass(region, steering.isdisjoint(entangled), entangled))
    return classes


def single_outputs(rule: Rule) -> dict[str, Output]:
    """A machine can neither carry nor count a list."""
    return {output.name: output for output in rule.outputs if isinstance(output, Output)}


def linked_inputs(rule: Rule, machine: Machine) -> list[str]:
    """The held inputs that bear on a move or a `once` other than through cells that test them."""
    counted = {single_outputs(rule)[once.output].value for once in machine.once}
    return [n for n in machine.held if _steers(rule, machine, n) or counted & _flows(rule, n)]


def _flows(rule: Rule, name: str) -> set[str]:
    """The values computed from this one, or copied from it by an output cell."""
    items = (item for item in rule.items() if not isinstance(item, Tally))
    return Dataflow(items, through_tests=False).downstream([name]) - {name}


def _steers(rule: Rule, machine: Machine, name: str) -> bool:
    """Whether it can steer a run other than through the cells that test it."""
    steering = {column for group in rule.sets() for column in group.inputs}
    steering |= {item.column for item in rule.items() if isinstance(item, Tally)}
    steering |= {single_outputs(rule)[machine.carry_out].value}
    steering |= {test.name for test in (*rule.conditions(), *rule.guards())}
    steering |= {item.name for item in rule.items() if isinstance(item, Spread)}
    constrained = any(name in (c.left, c.right) for c in rule.constraints)
    return constrained or not steering.isdisjoint(_flows(rule, name))


def _partition(space: Space, machine: Machine, name: str, steers: bool) -> list[IntSet]:
    numbering = space.system.numbering(name)
    if steers and numbering.labels:
        return [intsets.only(ordinal) for ordinal in intsets.members(numbering.domain)]
    return intsets.atoms(numbering.domain, _boundaries(space, machine, name))


def _boundaries(space: Space, machine: Machine, name: str) -> Iterator[IntSet]:
    rule, numbering = space.rule, space.system.numbering(name)
    for choice in space.system.rows.values():
        yield from choice.columns.get(name, ())
    for tested, limit in thresholds(rule).values():
        if tested == name:
            yield numbering.bounded([("<", limit)])
            yield numbering.bounded([("<=", limit)])
    outputs, types = single_outputs(rule), space.words.types
    for once in machine.once:
        output = outputs[once.output]
        comparable = (output.type.kind, output.type.enum) == (types[name].kind, types[name].enum)
        if comparable and output.value in {name, *_flows(rule, name)}:
            yield numbering.accepted(once.cell)
