"""Boolean conditions on ordinals, in negation normal form.

Nothing is negated, so a part that cannot be read can be ANYTHING, which only lets more through.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from rulec import intsets
from rulec.contracts.ordinals import joined
from rulec.intsets import Box, IntSet
from rulec.solve import Fact


@dataclass(frozen=True, eq=False)
class Condition:
    """The box and the facts hold, and so does a branch of each fork."""

    box: Box = field(default_factory=dict)
    facts: tuple[Fact, ...] = ()
    forks: tuple[tuple["Condition", ...], ...] = ()

    def __and__(self, other: "Condition") -> "Condition":
        return all_of([self, other])

    def __or__(self, other: "Condition") -> "Condition":
        return any_of([self, other])

    def holds(self, point: Mapping[str, int]) -> bool:
        known: dict[Condition, bool] = {}  # branches are shared, and may nest deeply

        def test(part: Condition) -> bool:
            if part not in known:
                known[part] = (
                    all(intsets.contains(runs, point[name]) for name, runs in part.box.items())
                    and all(fact.holds(point) for fact in part.facts)
                    and all(any(map(test, fork)) for fork in part.forks)
                )
            return known[part]

        return test(self)


ANYTHING = Condition()
NOTHING = Condition(forks=((),))


def within(variable: str, ordinals: IntSet) -> Condition:
    return Condition({variable: ordinals}) if ordinals else NOTHING


def all_of(parts: Iterable[Condition]) -> Condition:
    box: dict[str, IntSet] = {}
    facts: list[Fact] = []
    forks: dict[tuple[Condition, ...], None] = {}
    for part in parts:
        for name, runs in part.box.items():
            box[name] = intsets.intersect(box.get(name, runs), runs)
        facts += part.facts
        forks |= dict.fromkeys(part.forks)
    if not all(box.values()) or () in forks:
        return NOTHING
    return Condition(box, tuple(facts), tuple(forks)) if box or facts or forks else ANYTHING


def any_of(parts: Iterable[Condition]) -> Condition:
    sets: dict[str, IntSet] = {}  # the branches that speak of one variable merge
    others: list[Condition] = []
    listed = list(parts)  # every branch is read, so that all its words are known
    for part in listed:
        if part is ANYTHING:
            return ANYTHING
        if len(part.box) == 1 and not part.facts and not part.forks:
            ((name, runs),) = part.box.items()
            sets[name] = joined(sets.get(name, ()), runs)
        elif part is not NOTHING:
            others.append(part)
    branches = (*(within(name, runs) for name, runs in sets.items()), *others)
    if len(branches) > 1:
        return Condition(forks=(branches,))
    return branches[0] if branches else NOTHING
