"""The data that a comparison of records gives. Counts are exact; every list has a limit."""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from fractions import Fraction
from typing import Any

from msgspec import Struct, field

from rulec.core.tables import RowId
from rulec.evaluate.wire import Fired
from rulec.replay.answering import Answer
from rulec.replay.cases import Cases
from rulec.replay.forms import Form
from rulec.replay.reading import Problem, Record, Recorder
from rulec.versions.interface import Difference

_MOST_CLUSTERS = 5_000
_MOST_RECORDS = 100  # listed for one cluster, or for one cause of problems
_MOST_RECORDS_IN_ALL = 50_000
_MOST_CAUSES = 200
_MOST_RECORDERS = 100
_NUMBERS = (int, Fraction)


class Delta(Struct):
    """Ours less theirs, in wire integers. For an output of each element, item by item."""

    low: int | Fraction
    high: int | Fraction
    total: int | Fraction = 0


class Cluster(Struct):
    """Records that fired the same rows and have the same recorder, with the first of them."""

    witness: Record
    ours: Answer
    theirs: Answer
    count: int = 0
    records: list[tuple[int, str]] = []
    deltas: dict[str, Delta] = {}
    unmeasured: set[str] = set()  # outputs that differ, but not by a number
    suspect_rounding: bool = False

    def measure(self, name: str, ours: Any, theirs: Any) -> None:
        if type(ours) not in _NUMBERS or type(theirs) not in _NUMBERS:
            self.unmeasured.add(name)
            return
        size = ours - theirs
        if (delta := self.deltas.get(name)) is None:
            delta = self.deltas[name] = Delta(size, size)
        delta.total += size
        if size < delta.low:
            delta.low = size
        elif size > delta.high:
            delta.high = size


def rows_of(trace: Sequence[Fired]) -> list[RowId]:
    """Each once, although a list's elements may fire a row many times."""
    return list(dict.fromkeys(RowId(fired.table, fired.row) for fired in trace))


class Clusters:
    def __init__(self, outputs: Form) -> None:
        self._outputs = outputs
        self._by_rows: dict[Hashable, Cluster] = {}
        self._room = _MOST_RECORDS_IN_ALL
        self.count = 0
        self.ungrouped = 0

    def add(self, record: Record, ours: Answer, theirs: Answer) -> None:
        self.count += 1
        key = frozenset(ours.trace), frozenset(theirs.trace), ours.why_not, theirs.why_not
        if (cluster := self._by_rows.get((key, record.recorder))) is None:
            if len(self._by_rows) == _MOST_CLUSTERS:
                self.ungrouped += 1
                return
            cluster = self._by_rows[key, record.recorder] = Cluster(record, ours, theirs)
        cluster.count += 1
        if cluster.count == 1 or (cluster.count <= _MOST_RECORDS and self._room > 0):
            cluster.records.append((record.line, record.tag))
            self._room -= 1
        if ours.outputs is not None and theirs.outputs is not None:
            for slot, one, other in zip(self._outputs, ours.outputs, theirs.outputs, strict=True):
                is_aligned = slot.over and len(one) == len(other)
                for pair in zip(one, other, strict=True) if is_aligned else [(one, other)]:
                    if pair[0] != pair[1]:
                        cluster.measure(slot.name, *pair)

    def largest_first(self) -> list[Cluster]:
        return sorted(self._by_rows.values(), key=lambda cluster: -cluster.count)


class Cause(Struct):
    listed: list[Problem] = []
    count: int = 0


class Problems:
    """Grouped by what they say, so that one fault on every line does not hide another."""

    def __init__(self) -> None:
        self.causes: dict[str, Cause] = {}
        self.count = 0

    def add(self, problem: Problem) -> None:
        self.count += 1
        key = repr(problem.what)
        if key in self.causes or len(self.causes) < _MOST_CAUSES:
            cause = self.causes.setdefault(key, Cause())
            cause.count += 1
            if cause.count <= _MOST_RECORDS:
                cause.listed.append(problem)

    def listed(self) -> list[Problem]:
        problems = (problem for cause in self.causes.values() for problem in cause.listed)
        return sorted(problems, key=lambda problem: problem.line)


class Recorders:
    """Counts the records that each version of the rule answered."""

    def __init__(self, digest: str) -> None:
        """`digest` is that of the version which the records are checked against."""
        self.digest = digest
        self.records: Counter[Recorder | None] = Counter()  # None for those without a recorder
        self.mismatches: Counter[Recorder | None] = Counter()
        self.unlisted = 0

    def add(self, recorder: Recorder | None, is_mismatch: bool = False) -> None:
        if recorder in self.records or len(self.records) < _MOST_RECORDERS:
            self.records[recorder] += 1
            if is_mismatch:
                self.mismatches[recorder] += 1
        else:
            self.unlisted += 1


class Score(Struct):
    mismatches: Clusters
    matched: int = 0

    @property
    def answered(self) -> int:
        return self.matched + self.mismatches.count


class Comparison:
    def __init__(
        self, rule: str, counterpart: str, inputs: Form, outputs: Form, recorders: Recorders
    ) -> None:
        self.rule, self.counterpart, self.recorders = rule, counterpart, recorders
        self.inputs, self.outputs = inputs, outputs
        self.left_out: list[str] = []  # outputs that only one side has
        self.unseen: list[Difference] = []  # changes for callers that no record can show
        self.recorded = Score(Clusters(outputs))
        self.filled = Score(Clusters(outputs))
        self.filled_inputs: Counter[str] = Counter()
        self.moved = Clusters(outputs)
        self.excluded = Problems()
        self.unanswered = Problems()
        self.cases: Cases | None = None

    @property
    def compared(self) -> int:
        return self.recorded.answered + self.unanswered.count

    @property
    def uncompared(self) -> int:
        return self.excluded.count + self.unanswered.count

    @property
    def rate(self) -> Fraction | None:
        """The share of all unfilled records that is known to match in every output."""
        if self.left_out or self.unseen or not self.recorded.answered:
            return None
        return Fraction(self.recorded.matched, self.recorded.answered + self.uncompared)

    def passes(self, most_uncompared: int, one_sided_outputs: Collection[str]) -> bool:
        """Whether all was compared, but for what the user allows, and all of that matched."""
        scores = self.recorded, self.filled
        return (
            any(score.matched for score in scores)
            and not any(score.mismatches.count for score in scores)
            and not self.unseen
            and self.uncompared <= most_uncompared
            and all(name in one_sided_outputs for name in self.left_out)
        )


class Lint(Struct):
    file: str
    recorders: Recorders
    observed: int = 0
    filled: int = 0
    problems: Problems = field(default_factory=Problems)

    @property
    def records(self) -> int:
        return self.observed + self.filled + self.problems.count
