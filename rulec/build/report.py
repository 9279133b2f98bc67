"""Counts what a run did, for build/report.json and for the summary that ends the run."""

from collections.abc import Iterator, Mapping, Sequence, Set

import msgspec

from rulec.build.jobs import Outcome

_MOST_NAMES = 6
_PLAIN = Outcome()


def _some(names: Sequence[str]) -> str:
    listed = ", ".join(sorted(names)[:_MOST_NAMES])
    return f"{listed} and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else listed


def _by_reason(reasons: Mapping[str, str]) -> list[tuple[str, list[str]]]:
    groups: dict[str, list[str]] = {}
    for task, reason in reasons.items():
        groups.setdefault(reason, []).append(task)
    return sorted(groups.items())


def _listed(reasons: Mapping[str, str]) -> list[dict[str, str]]:
    return [{"task": task, "reason": reason} for task, reason in sorted(reasons.items())]


class Report:
    """Groups are never counted. A skipped task that the run cannot do without has also failed."""

    def __init__(self) -> None:
        self.ran: list[str] = []
        self.restored: list[str] = []
        self.failed: list[str] = []
        self.blocked: list[str] = []
        self.skipped: dict[str, str] = {}
        self.up_to_date = 0
        self.complete = False
        self.edited: list[str] = []
        self.damaged: list[str] = []  # tasks whose entries in the cache could not be used
        self.undecided: dict[str, str] = {}  # each task that left a claim open, and its rule's path
        self.notes: list[str] = []  # lines for the summary
        self._declined: dict[str, str] = {}
        self._counts: dict[str, dict[str, int]] = {"warnings": {}, "undecided": {}, "trusted": {}}

    def count(self, task: str, path: str, outcome: Outcome) -> None:
        """For a task that has run or is up to date."""
        if outcome == _PLAIN:
            return
        if outcome.undecided:
            self.undecided[task] = path
        if outcome.declined:
            self._declined[task] = outcome.declined
        for kind, by_file in self._counts.items():
            if number := getattr(outcome, kind):
                # The prover and the re-checker both report the same undecided claims.
                by_file[path] = max(by_file.get(path, 0), number)

    def fail_undecided(self) -> None:
        """Their outputs and records stay: what they did prove is still true."""
        for task in self.undecided.keys() - self.failed:
            self.failed.append(task)
            if task in self.ran or task in self.restored:
                (self.ran if task in self.ran else self.restored).remove(task)
            else:
                self.up_to_date -= 1
        self.notes.append("strict is set, so each task with an undecided claim has failed")

    def fail_untested(self, causes: Mapping[str, str]) -> None:
        self.failed += sorted(causes.keys() - self.failed)
        problems = {cause.partition(": ")[0] for cause in causes.values()}
        self.notes.append(f"untested, so the run has failed: {_some(list(problems))}")

    @property
    def warned(self) -> Set[str]:
        """The paths of the rules with warnings."""
        return self._counts["warnings"].keys()

    def to_json(self, **details: object) -> bytes:
        document = {
            "format": 1,
            "complete": self.complete,
            "ran": sorted(self.ran),
            "restored": sorted(self.restored),
            "failed": sorted(self.failed),
            "blocked": sorted(self.blocked),
            "skipped": _listed(self.skipped),
            "declined": _listed(self._declined),
            "up_to_date": self.up_to_date,
            **{kind: sum(by_file.values()) for kind, by_file in self._counts.items()},
            **details,
        }
        return msgspec.json.format(msgspec.json.encode(document)) + b"\n"

    def summary(self) -> Iterator[str]:
        for label, reasons in (("declined", self._declined), ("skipped", self.skipped)):
            for reason, tasks in _by_reason(reasons):
                yield f"{label} ({len(tasks)}): {reason}"
                yield f"  {_some(tasks)}"
        labels = ("warnings", "undecided claims", "taken on trust by the re-checker")
        for label, by_file in zip(labels, self._counts.values(), strict=True):
            if by_file:
                yield f"{label} ({sum(by_file.values())}): {_some(list(by_file))}"
        if failed := [task for task in self.failed if task not in self.skipped]:
            yield f"failed ({len(failed)}): {_some(failed)}"
        if self.damaged:
            yield f"damaged in the cache ({len(self.damaged)}): {_some(self.damaged)}"
        yield from self.notes
        if self.edited:
            yield f"edited during this run, so run again: {_some(self.edited)}"
        yield self._totals()

    def _totals(self) -> str:
        totals = [
            f"{len(self.ran)} ran",
            f"{self.up_to_date} up to date",
            f"{len(self.skipped)} skipped",
            f"{len(self.failed)} failed",
        ]
        if self.restored:
            totals.insert(1, f"{len(self.restored)} restored")
        if self.blocked:
            totals.append(f"{len(self.blocked)} blocked by a failure")
        return ("" if self.complete else "stopped early: ") + ", ".join(totals)
