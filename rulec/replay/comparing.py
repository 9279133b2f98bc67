"""Runs `replay`, `diff --fixtures` and `fixtures lint`, one record at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from rulec.core.codec import meaning_digest
from rulec.core.rule import AnyOutput, EachOutput, Rule
from rulec.evaluate.wire import Fired
from rulec.origin.written import WrittenRule
from rulec.replay.answering import Answer, Answerer, ordinal_of
from rulec.replay.cases import CaseBook
from rulec.replay.forms import CannotCompare, Form, carrying, inputs_form, merged, outputs_form
from rulec.replay.reading import Problem, Record, RecordReader, wanted
from rulec.replay.report import Comparison, Lint, Recorders, rows_of
from rulec.replay.rounding import RoundingSlack
from rulec.report.finding import Prose, say
from rulec.versions.interface import differences, interface_of
from rulec.versions.version import Version

# Records go by name and hold the values that were read, so they are alike across these changes.
_NOT_IN_RECORDS = ("from", "order", "alias", "tax", "unit", "carry")


class Fixtures(NamedTuple):
    label: str
    lines: Iterable[bytes]
    written_for: WrittenRule  # the version whose names and units they have
    fills: Mapping[str, Any]

    def reader(self, versions: Sequence[Version], observed: bool = True) -> RecordReader:
        inputs = merged(inputs_form(self.written_for), [inputs_form(v.rule) for v in versions])
        outputs = outputs_form(self.written_for) if observed else None
        names = {self.written_for.name, *(version.rule.name for version in versions)}
        return RecordReader(inputs, outputs, self.fills, names)


def replay(version: Version, fixtures: Fixtures) -> Comparison:
    reader = fixtures.reader([version])
    judge = Judge(version, fixtures.label, reader.inputs, outputs_form(fixtures.written_for))
    for record in judge.sound(reader.records(fixtures.lines)):
        judge.compare(record, Answer(record.observed))
    return judge.finish()


def diff_records(old: Version, new: Version, fixtures: Fixtures) -> Comparison:
    reader = fixtures.reader([old, new], observed=False)
    before = Answerer(old, reader.inputs)
    judge = Judge(new, old.label, reader.inputs, outputs_form(old.rule), has_rows=True)
    changed = differences(interface_of(old.rule), interface_of(new.rule))
    judge.found.unseen = [each for each in changed if each.remedy and each.kind in _NOT_IN_RECORDS]
    for record in judge.sound(reader.records(fixtures.lines)):
        record.recorder = None  # both answers are computed here, whatever gave the recorded one
        judge.compare(record, before.answer(record.call))
    return judge.finish()


def lint(version: Version, fixtures: Fixtures) -> Lint:
    reader = fixtures.reader([version])
    found = Lint(fixtures.label, Recorders(meaning_digest(version.rule)))
    answerer, observed_fault = (
        Answerer(version, reader.inputs),
        _observing(fixtures.written_for, reader.inputs),
    )
    for record in reader.records(fixtures.lines):
        if isinstance(record, Problem):
            found.problems.add(record)
            continue
        found.recorders.add(record.recorder)
        if not (answer := answerer.answer(record.call)).admitted:
            found.problems.add(_refused(record, answer))
        elif what := observed_fault(record):
            found.problems.add(Problem(record.line, record.tag, "bad_value", what))
        elif record.filled:
            found.filled += 1
        else:
            found.observed += 1
    return found


class Judge:
    """Compares one version's answers with its counterpart's."""

    def __init__(
        self, version: Version, counterpart: str, inputs: Form, theirs: Form, has_rows: bool = False
    ) -> None:
        """`has_rows`: the counterpart is a version too, which may refuse a call."""
        self._rule, self._has_rows = version.rule, has_rows
        ours = outputs_form(version.rule)
        names = [slot.name for slot in (*ours, *theirs)]
        common = tuple(slot for slot in ours if names.count(slot.name) == 2)
        if not common:
            raise CannotCompare("the versions have no output in common")
        recorders = Recorders(meaning_digest(version.rule))
        self.found = Comparison(version.label, counterpart, inputs, common, recorders)
        self.found.left_out = [name for name in names if names.count(name) == 1]
        self._answer = Answerer(version, inputs).answer
        self._ours, self._theirs = carrying(ours, common), carrying(theirs, common)
        self._cases = CaseBook(m, inputs, common) if (m := version.rule.machine) else None

    def sound(self, records: Iterable[Record | Problem]) -> Iterator[Record]:
        for record in records:
            if isinstance(record, Record):
                yield record
            else:
                self._exclude(record)

    def compare(self, record: Record, theirs: Answer) -> None:
        found, ours = self.found, self._answer(record.call)
        if not ours.admitted and not (self._has_rows and theirs.admitted):
            found.recorders.add(record.recorder)
            self._exclude(_refused(record, ours))
            return
        for answer, carry in ((ours, self._ours), (theirs, self._theirs)):
            if answer.outputs is not None:
                answer.outputs = tuple(carry(answer.outputs))
        score = found.recorded
        if record.filled:
            score = found.filled
            found.filled_inputs.update(record.filled)
        same = ours.outputs == theirs.outputs and ours.admitted == theirs.admitted
        found.recorders.add(record.recorder, not same)
        if same:
            score.matched += 1
            trace = theirs.trace if self._has_rows else record.trace
            if trace and _moved(ours.trace, trace):
                theirs.trace = [Fired(it.table, int(it.row), it.label) for it in trace]
                found.moved.add(record, ours, theirs)
        else:
            score.mismatches.add(record, ours, theirs)
        if self._cases and record.tag:
            self._cases.note(record, theirs.outputs, same)

    def finish(self) -> Comparison:
        found, slack = self.found, RoundingSlack(self._rule)
        for score in (found.recorded, found.filled):
            for cluster in score.mismatches.largest_first():
                sizes = {name: max(-d.low, d.high) for name, d in cluster.deltas.items()}
                if not cluster.unmeasured:
                    cluster.suspect_rounding = slack.explains(rows_of(cluster.ours.trace), sizes)
        found.cases = self._cases.close() if self._cases else None
        return found

    def _exclude(self, problem: Problem) -> None:
        self.found.excluded.add(problem)
        if self._cases and problem.tag:
            self._cases.note_excluded(problem.tag)


def _moved(ours: Sequence[Any], theirs: Sequence[Any]) -> bool:
    """A label knows its row even when rows above it come and go."""
    if len(ours) != len(theirs):
        return True
    for one, other in zip(ours, theirs, strict=False):
        same_row = one.label == other.label if one.label and other.label else one.row == other.row
        if not same_row or one.table != other.table:
            return True
    return False


def _refused(record: Record, answer: Answer) -> Problem:
    what = say("the rule refuses the call: `{why}`", why=answer.why_not)
    return Problem(record.line, record.tag, "bad_value", what)


def _observing(rule: Rule, inputs: Form) -> Callable[[Record], Prose | None]:
    """What is wrong with an observed value of the right JSON kind. `replay` just compares it."""
    words = {o.name: set(rule.enum_of(o.type).names) for o in rule.outputs if o.type.kind == "enum"}
    lists = {slot.name: at for at, slot in enumerate(inputs) if slot.needed}

    def is_sound(value: Any, output: AnyOutput) -> bool:
        if value is None:
            return True
        if isinstance(value, tuple):
            return all(is_sound(item, output) for item in value)
        if output.type.is_ordered and not output.type.is_numeric:
            return ordinal_of(output.type, value) != ""
        return value in words[output.name] if output.name in words else type(value) is not Fraction

    def fault(record: Record) -> Prose | None:
        for output, value in zip(rule.outputs, record.observed, strict=True):
            if not is_sound(value, output):
                key = f"observed.{output.name}"
                return say("`{key}` must be {kind}", key=key, kind=wanted(output.type))
            at = lists.get(output.over) if isinstance(output, EachOutput) else None
            if at is not None and len(value) != len(record.call[at]):
                return say(
                    "`{key}` must have one item for each element of `{list}`",
                    key=f"observed.{output.name}",
                    list=inputs[at].name,
                )
        return None

    return fault
