"""Relates the names that an author wrote to the values that the core has for them.

The core has an exact quotient only as its dividend and divisor, a list output only as its items,
and of any other list only the size.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import cached_property

from rulec.core.names import written_name
from rulec.core.rule import RESULT, ListOutput
from rulec.core.tables import DefinitionSet
from rulec.evaluate import Outcome
from rulec.evaluate.arithmetic import number
from rulec.origin.unexpanded import Unexpanded
from rulec.origin.written import WrittenRule


class WrittenValues:
    """Those of one version."""

    def __init__(self, rule: WrittenRule) -> None:
        self._rule, self._types = rule, rule.types()
        self._lists = {it.name: it.items for it in rule.outputs if isinstance(it, ListOutput)}

    def parts(self, name: str) -> tuple[str, ...]:
        """The names in the core whose values decide this one's. None if there is no such value."""
        if found := self._rule.origin.quotients.get(name) or self._lists.get(name):
            return found
        if name in self._types:
            return (name,)
        return self._items_of_lists.get(name, ())

    def form(self, name: str) -> Hashable:
        """Unless it is the same in two versions, equal parts need not give equal values."""
        units = tuple(self._types[part].unit for part in self.parts(name))
        return name in self._rule.origin.quotients, units

    def values(self, name: str, outcome: Outcome) -> list[Hashable]:
        """For the call and then for each element, with the unit. `...` where there is none."""
        parts, found = self.parts(name), list[Hashable]()
        elements = (each for listed in outcome.element_values.values() for each in listed)
        for values in (outcome.values, *elements):
            if not parts or not all(part in values for part in parts):
                found.append(...)
                continue
            given = [values[part] for part in parts]
            if name in self._rule.origin.quotients:
                given = [given[1] and number(given[0]) / number(given[1])]
            present = tuple(value for value in given if value is not None)
            found.append((present, self._types[parts[0]].unit))
        return found

    def outputs_after(self, names: Iterable[str]) -> set[str]:
        """Those that depend on any of these values."""
        reached = set(waiting := list(names))
        while waiting:
            waiting += (found := self._readers[waiting.pop()] - reached)
            reached |= found
        outputs = self._rule.outputs
        first = {outputs[0].name} if RESULT in reached else set()
        return first | {output.name for output in outputs if output.name in reached}

    @cached_property
    def _items_of_lists(self) -> dict[str, tuple[str, ...]]:
        found: dict[str, list[str]] = defaultdict(list)
        for group in self._rule.sets():
            for column in group.outputs:
                found[written_name(column.name)].append(column.name)
        return {name: tuple(columns) for name, columns in found.items()}

    @cached_property
    def _readers(self) -> dict[str, set[str]]:
        """As written, since the core has a figure where a formula names a constant modulus."""
        written, readers = Unexpanded(self._rule), defaultdict[str, set[str]](set)
        for item in written.items:
            bound = item.outputs if isinstance(item, DefinitionSet) else (item,)
            for name in written.reads(item):
                readers[written_name(name)].update(each.name for each in bound)
        return readers
