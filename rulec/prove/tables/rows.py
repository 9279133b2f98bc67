"""The definition set being proved: how to ask about its rows, and how to speak of them."""

import hashlib
from collections.abc import Mapping

from rulec import intsets
from rulec.core.rule import Rule
from rulec.core.spelling import spell_row, spell_value
from rulec.core.tables import DefinitionSet, RowId
from rulec.core.types import Type, Value
from rulec.evaluate import Call
from rulec.evaluate.wire import call_object, wire_value
from rulec.intsets import Box
from rulec.prove.encoding.model import fired_row
from rulec.prove.space import Answer, Found, Space, Unknown
from rulec.prove.tables.precedence import Precedence
from rulec.report.finding import Prose, Span, Witness, say
from rulec.report.places import Places
from rulec.solve import Question


def spell_values(values: Mapping[str, Value], types: Mapping[str, Type]) -> str:
    return ", ".join(f"{name} = {spell_value(v, types[name])}" for name, v in values.items())


def spell_call(rule: Rule, call: Call) -> str:
    types = {given.name: given.type for given in (*rule.inputs, *rule.fields)}
    parts = [spell_values(call.inputs, types)] if call.inputs else []
    if rule.elements:
        shown = [f"({spell_values(element, types)})" for element in call.elements[:4]]
        more = [f"… ×{len(call.elements)}"] if len(call.elements) > len(shown) else []
        parts.append(f"{rule.elements.name} = [{', '.join(shown + more)}]")
    return ", ".join(parts)


class Subject:
    """Rows are indexed in the order in which they are tried."""

    def __init__(self, space: Space, group: DefinitionSet, places: Places) -> None:
        self.space, self.group, self.places = space, group, places
        self.rows = group.tried()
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
            seen = self.space.evaluator.matching(self.group, values)
            ids = {(table.name, row.number) for table, row in seen}
            wanted = {(self.rows[at][0].name, self.rows[at][1].number) for at in matching}
            if wanted <= ids if matching else not ids:
                return answer
        return Unknown()

    def ask_both(self, first: int, second: int) -> Answer:
        return self.ask(self.shared(first, second), first, second)

    def shared(self, first: int, second: int) -> Box:
        return intsets.overlay(self.choice.boxes[first], self.choice.boxes[second])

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

    def witness(self, answer: Found | Unknown, region: Box) -> Witness:
        types, columns = self.space.words.types, self.columns_at(answer, region)
        call = call_object(self.space.rule, answer.call) if isinstance(answer, Found) else None
        return Witness({name: wire_value(v, types[name]) for name, v in columns.items()}, call)

    def example(self, answer: Found | Unknown, region: Box) -> tuple[Prose, ...]:
        """Notes that show the witness, with the real inputs if some column is computed."""
        rule, columns = self.space.rule, self.columns_at(answer, region)
        point = spell_values(columns, self.space.words.types)
        if not isinstance(answer, Found):
            return (
                say("A call that gives `{point}` was neither found nor ruled out.", point=point),
            )
        if not columns:
            return ()
        notes = [say("For example: `{point}`.", point=point)]
        if not columns.keys() <= answer.call.inputs.keys():
            notes.append(say("A call that gives it: `{call}`.", call=spell_call(rule, answer.call)))
        return tuple(notes)

    def id(self, index: int) -> RowId:
        table, row = self.rows[index]
        return RowId(table.name, row.number)

    def span(self, index: int) -> Span:
        table, row = self.rows[index]
        return self.places.tables[table.name].rows[row.number]

    def name(self, index: int) -> Prose:
        table, row = self.rows[index]
        if table.is_clause:
            return say("clause `{name}`", name=table.name)
        if len(self.group.tables) == 1 and not table.applied_by:
            return say("row {number}", number=row.number)
        return say("row {number} of `{table}`", number=row.number, table=table.name)

    def key(self, *indexes: int) -> str:
        """Stays the same when rows move."""
        rows = (f"{self.rows[at][0].name} {spell_row(self.rows[at][1])}" for at in indexes)
        return hashlib.sha256("\n".join(rows).encode()).hexdigest()[:16]
