"""The criterion `longer_string`: a row that tests for a prefix wins with a string that goes on."""

from collections.abc import Iterator
from functools import partial

from rulec import intsets
from rulec.core.expressions import Ref, Text
from rulec.core.rule import Definition
from rulec.core.tables import Members, Prefixes, RowId
from rulec.prove import Accepts, Fires, Unknown
from rulec.report.finding import say
from rulec.vectors.criterion import Criterion, Obligation, Witnesses
from rulec.vectors.finder import Finder
from rulec.vectors.rows import named
from rulec.vectors.vector import Key, Vector

_MOST_VARIED = 1000
_ENDINGS = "", "0", "x", "~", "\U0001f4e6"  # the last is one that no rule is likely to test for


class LongerStrings(Criterion):
    name = "longer_string"

    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        # A string that the rule writes is as long as it is. Only a caller's can be made longer.
        self._inputs = {
            name: name for name, given in finder.given.items() if given.type.kind == "string"
        }
        for item in finder.rule.items():
            match item:
                case Definition(name=name, expression=Ref(copied)) if copied in self._inputs:
                    self._inputs[name] = self._inputs[copied]
        self._unmet: dict[RowId, dict[tuple[str, str], None]] = {}
        for grid in (grid for grid in finder.grids if self._inputs.keys() & grid.domains.keys()):
            for at in grid.written:
                self._unmet[grid.ids[at]] = {
                    (column, prefix): None
                    for column, cell in grid.cells(at)
                    if isinstance(cell, Prefixes) and column in self._inputs
                    for prefix in cell.prefixes
                }
        self._met: list[tuple[str, str, Key]] = []
        self.size = sum(map(len, self._unmet.values()))

    def observe(self, vector: Vector) -> None:
        for row in map(self._finder.runner.rows.__getitem__, vector.trace):
            for column, prefix in list(unmet := self._unmet.get(row, {})):
                if self._goes_on(row, column, prefix, vector):
                    del unmet[column, prefix]
                    self._met.append((self._inputs[column], prefix, vector.key))

    def unmet(self) -> Iterator[Obligation]:
        for row, unmet in self._unmet.items():
            for column, prefix in (each for each in list(unmet) if each in unmet):
                what = say(
                    '{row}: {column} goes on after "{prefix}"',
                    row=named(row),
                    column=column,
                    prefix=prefix,
                )
                yield Obligation(what, partial(self._search, row, column, prefix))

    def extras(self) -> Iterator[Vector]:
        """The row's call with the prefix itself, and with strings that just fail to have it."""
        finder = self._finder
        for name, prefix, key in self._met[:: len(self._met) // _MOST_VARIED + 1]:
            for text in prefix, prefix[:-1], prefix[:-1] + _ENDINGS[-1]:
                yield finder.vector(finder.coding.changed(key, {name: text}))

    def _goes_on(self, row: RowId, column: str, prefix: str, vector: Vector) -> bool:
        (grid, at), text = self._finder.runner.places[row], vector.values.get(column)
        is_longer = isinstance(text, str) and text.startswith(prefix) and text != prefix
        return is_longer and not vector.refusal and self._finder.winner(grid, vector) == at

    def _search(self, row: RowId, column: str, prefix: str) -> Witnesses:
        finder, (grid, at), name = (
            self._finder,
            self._finder.runner.places[row],
            self._inputs[column],
        )
        numbering, conditions = grid.numberings[column], [Accepts(column, Prefixes((prefix,)))]
        if numbering.ordinal(prefix) != numbering.ordinal(prefix + _ENDINGS[-1]):
            conditions.append(Accepts(column, Members((Text(prefix),), negated=True)))
        region = grid.boxes[at]
        for _, cell in conditions:
            region = intsets.overlay(region, {column: numbering.accepted(cell)})
        found = finder.within(grid, region, grid.rivals(at))
        if isinstance(found, Unknown):
            found = finder.find([Fires(row), *conditions])
        if not isinstance(found, list):
            return found
        for ending in _ENDINGS:
            longer = {name: finder.coding.code(found[0].key, name) + ending}
            vector = finder.vector(finder.coding.changed(found[0].key, longer))
            if self._goes_on(row, column, prefix, vector):
                return [vector]
        return Unknown()
