"""Answers one call, and writes the answer with its working as a document and as JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from rulec.answering import records
from rulec.answering.entries import BadEntries, Entries, Entry, Problem
from rulec.check import Checked, Reader
from rulec.core.names import written_name
from rulec.core.types import Answer
from rulec.evaluate import Call, Evaluator, Outcome, Refusal
from rulec.evaluate.calls import NoRow
from rulec.evaluate.spelling import spell_answer
from rulec.evaluate.wire import call_object, wire_value
from rulec.origin.written import WrittenRule
from rulec.report.document import Block, Heading, Outline, Paragraph
from rulec.report.finding import Prose, say
from rulec.report.inline import Text, plain
from rulec.working import Plan, Step, working_of
from rulec.working.refusals import why_refused
from rulec.working.values import code
from rulec.working.why_not import row_named, why_not
from rulec.working.writing import outline, step_object


@dataclass
class Reply:
    rule: WrittenRule
    is_checked: bool  # the rule passes its check
    notes: list[Prose] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    call: Call | None = None  # unless there are problems
    refusal: Text | None = None
    outputs: dict[str, Answer] | None = None
    disagrees: bool = False  # with the record
    working: list[Step] = field(default_factory=list)
    why_not: list[Step] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return self.is_checked and self.outputs is not None and not self.disagrees

    def blocks(self) -> Iterator[Block]:
        yield from (Paragraph(note, "bad") for note in self.notes)
        if self.problems:
            yield Paragraph(say("There is no answer until these inputs are mended."), "bad")
            yield Outline([(0, problem.text) for problem in self.problems])
        if self.refusal:
            yield Paragraph(say("The rule refuses this case."), "bad")
            yield Paragraph(self.refusal)
        if self.outputs is not None:
            yield Outline([(0, code(name, " = ", text)) for name, text, _ in self._answers()])
        for title, steps in (say("Working"), self.working), (say("Why not"), self.why_not):
            yield from (Heading(title), outline(steps)) if steps else ()

    def as_json(self, lang: str) -> dict[str, Any]:
        answers = [{"name": n, "value": text, "wire": wire} for n, text, wire in self._answers()]
        return {
            "v": 1,
            "rule": records.identity(self.rule),
            "ok": self.ok,
            "checked": self.is_checked,
            "notes": [plain(note, lang) for note in self.notes],
            "problems": [
                {
                    "name": name,
                    "fault": plain(fault, lang),
                    "accepted": plain(accepted, lang) or None,
                }
                for name, fault, accepted in self.problems
            ],
            "in": self.call and call_object(self.rule, self.call),
            "refused": self.refusal and plain(self.refusal, lang),
            "outputs": None if self.outputs is None else answers,
            "working": [step_object(step, lang) for step in self.working],
            "why_not": [step_object(step, lang) for step in self.why_not],
        }

    def _answers(self) -> Iterator[tuple[str, str, Any]]:
        for output in self.rule.outputs if self.outputs else ():
            answer = (self.outputs or {})[output.name]
            yield output.name, spell_answer(answer, output.type), wire_value(answer, output.type)


def can_answer(checked: Checked) -> bool:
    """Whether its check came as far as the tables, so that it has a meaning, right or wrong."""
    return checked.rule is not None and bool(checked.spans.outputs)


class Answerer:
    def __init__(self, checked: Checked, path: str, data: bytes, read: Reader) -> None:
        assert checked.rule and can_answer(checked)
        self.rule, self._is_checked = checked.rule, checked.ok
        self.entries, self.evaluator = Entries(self.rule), Evaluator(self.rule, checked.verdicts)
        self.plan = Plan(self.rule, checked.spans, path, data, read)

    def reply(
        self,
        entries: Sequence[tuple[str, Entry]],
        record: records.Record | None = None,
        explain: bool = False,
        rows: Sequence[str] = (),
    ) -> Reply:
        """The entries replace the record's values. `rows` are those to say why not of."""
        asked, reply = (
            [row_named(self.plan, row) for row in rows],
            Reply(self.rule, self._is_checked),
        )
        if not self._is_checked:
            reply.notes.append(say("This rule fails its check, so do not rely on its answer."))
        if record:
            reply.notes += records.provenance(self.rule, record)
            reply.disagrees = records.is_of_another_rule(self.rule, record)
        try:
            reply.call = self._call(entries, record)
        except BadEntries as bad:
            reply.problems = bad.problems
            return reply
        outcome = self.evaluator.attempt(reply.call)
        if outcome.failures:
            reply.refusal, working = self.refusal(outcome)
            reply.working = working if explain else []
            return reply
        reply.outputs = outcome.outputs
        if record and not entries and (found := [*records.differences(self.rule, record, outcome)]):
            reply.notes, reply.disagrees = reply.notes + found, True
        reply.working = working_of(self.plan, outcome) if explain else []
        reply.why_not = [step for row in asked for step in why_not(self.plan, outcome, row)]
        return reply

    def _call(self, entries: Sequence[tuple[str, Entry]], record: records.Record | None) -> Call:
        problems: list[Problem] = []
        if record is None:
            known = Call({it.name: None for it in self.rule.inputs if it.type.optional})
        else:
            known = records.logged_call(self.entries, record, problems)
        return self.entries.call(entries, known, problems)

    def refusal(self, outcome: Outcome) -> tuple[Text, list[Step]]:
        """Why a call failed, and the working of the values in that reason."""
        if isinstance(failure := outcome.failures[0], NoRow):
            return say("No row of `{table}` matches.", table=written_name(failure.table)), []
        assert isinstance(failure, Refusal), failure
        return why_refused(self.plan, self.evaluator.verdicts, outcome, failure)
