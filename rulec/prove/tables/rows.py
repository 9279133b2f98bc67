"""Asks for calls that match given rows of the definition set that is being proved."""

from collections.abc import Iterator
from functools import cached_property

from rulec import intsets
from rulec.core.tables import DefinitionSet
from rulec.core.types import Value
from rulec.evaluate.cells import matches
from rulec.intsets import Box
from rulec.prove.answers import Answer, Found
from rulec.prove.encoding.model import fired_row
from rulec.prove.space import Space
from rulec.prove.tables.precedence import Precedence
from rulec.solve import Descent, OverBudget, Question, Unknown

_MOST_GENERAL_ROWS = 8
_MOST_NEAR = 32


class Subject:
    """Rows are indexed in the order in which they are tried."""

    def __init__(self, space: Space, group: DefinitionSet) -> None:
        self.space, self.group = space, group
        self.rows, self.ids = group.tried(), group.row_ids()
        self.choice = space.system.rows[fired_row(group.name)]
        self.precedence = Precedence(group)
        self.scope = space.scope_of(group)
        self.satisfiable = [row for row, box in enumerate(self.choice.boxes) if all(box.values())]
        # Regions with their live rows. Rows that meet do so in one of them. `cover` narrows these.
        self.crowded = [(self.choice.domains, self.satisfiable)]

    def descent(self, region: Box, live: list[int]) -> Descent:
        return Descent(self.choice.columns, region, live, self.space.budget.share())

    def ask(self, region: Box, *matching: int) -> Answer:
        """A call in the region. The evaluator confirms that these rows match, or that none does."""
        ask = self.space.ask_at if matching else self.space.insist
        answer = ask(self.scope, Question(region))
        if not isinstance(answer, Found):
            return answer
        values = self.columns_of(answer)
        if len(values) < len(self.choice.domains):
            return Unknown()
        if matching:
            return answer if all(matches(*self.rows[at], values) for at in matching) else Unknown()
        return (
            Unknown() if any(self.space.evaluator.finder(self.group).matching(values)) else answer
        )

    def ask_both(self, first: int, second: int) -> Answer:
        return self.ask(self.shared(first, second), first, second)

    def shared(self, first: int, second: int) -> Box:
        return intsets.overlay(self.choice.boxes[first], self.choice.boxes[second])

    def meeting(self, row: int) -> int:
        """The rows whose cells meet this one's, as a bit mask. It may leave the row itself out."""
        near = self._near.get(row, ())
        return 0 if near == () else self.choice.index.meeting(self.choice.boxes[row], near)

    def meeting_below(self, row: int) -> int:
        """Those of them that are tried after it."""
        return self.meeting(row) >> row + 1 << row + 1

    def generalising(self, row: int) -> int:
        """The rows whose cells accept all that this one's do, if it meets any."""
        return self.choice.index.containing(self.choice.boxes[row], self._near.get(row, ()))

    @cached_property
    def _near(self) -> dict[int, set[int] | None]:
        """For each row that may meet another, those that it may meet, or None if they are many."""
        near: dict[int, set[int] | None] = {}
        try:
            crowds = list(self._crowds())
        except OverBudget:
            crowds = [self.satisfiable]
        for crowd in crowds:
            for row in crowd:
                known = near.setdefault(row, set())
                if known is None or len(known) + len(crowd) > _MOST_NEAR:
                    near[row] = None
                else:
                    known.update(other for other in crowd if other != row)
        return near

    def _crowds(self) -> Iterator[list[int]]:
        """Groups that are as small as clean cuts make them. Two rows that meet share a group."""
        pending: list[tuple[Box, list[int], list[int]]] = [(*part, []) for part in self.crowded]
        while pending:
            start, rows, general = pending.pop()
            descent = self.descent(start, rows)
            for region, live in descent:
                if descent.split_cleanly(region, live):
                    continue
                # A row that holds throughout is in the way of every cut, so it is set aside.
                holding = list(descent.holding(region, live)) if len(live) > 2 else []
                if 0 < len(holding) <= _MOST_GENERAL_ROWS - len(general):
                    rest = [row for row in live if row not in holding]
                    pending.append((region, rest, general + holding))
                elif len(live) + len(general) > 1:
                    yield live + general

    def columns_of(self, found: Found) -> dict[str, Value]:
        values = self.space.values_of(found.outcome)
        return {name: values[name] for name in self.choice.domains if name in values}

    def columns_at(self, answer: Found | Unknown, region: Box) -> dict[str, Value]:
        """The columns at a witness, or at the point of the region that stayed undecided."""
        if isinstance(answer, Found):
            return self.columns_of(answer)
        near = answer.candidate or {}
        return {
            name: self.space.system.numbering(name).value(intsets.nearest(runs, near.get(name, 0)))
            for name, runs in {**self.choice.domains, **region}.items()
        }
