"""Asks for calls that match given rows of the definition set that is being proved."""

from rulec import intsets
from rulec.core.tables import DefinitionSet, RowId
from rulec.core.types import Value
from rulec.intsets import Box
from rulec.prove.encoding.model import fired_row
from rulec.prove.space import Answer, Found, Space
from rulec.prove.tables.precedence import Precedence
from rulec.solve import Question, Unknown


class Subject:
    """Rows are indexed in the order in which they are tried."""

    def __init__(self, space: Space, group: DefinitionSet) -> None:
        self.space, self.group = space, group
        self.rows, self.ids = group.tried(), group.row_ids()
        self.choice = space.system.rows[fired_row(group.name)]
        self.precedence = Precedence(group)
        self.per_element = group.outputs[0].name in space.per_element

    def ask(self, region: Box, *matching: int) -> Answer:
        """A call in the region. The evaluator confirms that these rows match, or that none does."""
        answer = self.space.ask(Question(region), self.per_element)
        if not isinstance(answer, Found):
            return answer
        values = self.columns_of(answer)
        if len(values) == len(self.choice.domains):
            seen = self.space.evaluator.finder(self.group).matching(values)
            ids = {RowId(table.name, row.number) for table, row in seen}
            if ids.issuperset(self.ids[at] for at in matching) if matching else not ids:
                return answer
        return Unknown()

    def ask_both(self, first: int, second: int) -> Answer:
        return self.ask(self.shared(first, second), first, second)

    def shared(self, first: int, second: int) -> Box:
        return intsets.overlay(self.choice.boxes[first], self.choice.boxes[second])

    def meeting_below(self, row: int) -> int:
        """The rows tried after this one whose cells meet its cells, as a bit mask."""
        box = self.choice.boxes[row]
        return self.choice.index.meeting(box) >> row + 1 << row + 1 if all(box.values()) else 0

    def columns_of(self, found: Found) -> dict[str, Value]:
        outcome = found.outcome
        values = outcome.element_values[0] if self.per_element else outcome.values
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
