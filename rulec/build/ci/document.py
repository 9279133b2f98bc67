"""Reads report.json back, and merges the reports of shards into one."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from rulec.build import ProjectError
from rulec.build.ci.annotations import Annotation

FORMAT = 1


class Reason(msgspec.Struct, frozen=True, order=True):
    task: str
    reason: str


class Failure(msgspec.Struct, frozen=True):
    message: str
    reads: tuple[str, ...] = ()  # the files beside its rule that it asked for


class ShardOf(msgspec.Struct, frozen=True):
    number: int
    total: int
    plan: str


class Document(msgspec.Struct, frozen=True):
    """The released version wrote format 1 without the keys that have defaults."""

    format: int
    complete: bool
    ran: list[str]
    restored: list[str]
    failed: list[str]
    blocked: list[str]
    skipped: list[Reason]
    declined: list[Reason]
    up_to_date: int
    warnings: int
    undecided: int
    trusted: int
    ok: bool = True
    failures: dict[str, Failure] = {}
    findings: list[Annotation] = []
    shard: ShardOf | None = None

    @property
    def passed(self) -> bool:
        return self.ok and self.complete and not self.failed

    @property
    def totals(self) -> str:
        status = "passed" if self.passed else "failed" if self.complete else "stopped early"
        return (
            f"{status}: {len(self.ran)} ran, {len(self.restored)} restored, "
            f"{self.up_to_date} up to date, {len(self.skipped)} skipped, "
            f"{len(self.failed)} failed, {len(self.blocked)} blocked by a failure"
        )

    def causes(self) -> dict[str, str]:
        """Why each failed task failed."""
        known = {each.task: each.reason for each in self.skipped}
        known |= {task: failure.message for task, failure in self.failures.items()}
        return {task: known.get(task) or "see the run's log" for task in self.failed}

    def unexplained(self) -> dict[str, str]:
        """The causes that no finding gives, so that a failed run never looks clean."""
        found = {each.task for each in self.findings if each.severity == "error"}
        causes = {task: cause for task, cause in self.causes().items() if task not in found}
        return causes | self.general_failure()

    def general_failure(self) -> dict[str, str]:
        if not self.complete:
            return {"run": "the run stopped early"}
        return {} if self.ok or self.failed else {"run": "the run failed; see its log"}


def read(path: Path) -> Document:
    try:
        document = msgspec.json.decode(path.read_text("utf-8-sig"), type=Document)
    except (UnicodeError, msgspec.DecodeError) as error:
        raise ProjectError(f"{path} is not a report of rulec's: {error}") from None
    if document.format != FORMAT:
        raise ProjectError(f"{path} has format {document.format}; upgrade rulec")
    return document


def render(report: Document) -> str:
    return msgspec.json.format(msgspec.json.encode(report)).decode() + "\n"


def merged(by_name: Mapping[str, Document]) -> Document:
    """A task that every shard runs, as `publish-check`, is listed once, by its worst result."""
    parts = list(by_name.values())
    if len(parts) == 1 and parts[0].shard is None:
        return parts[0]
    _require_every_shard_once(by_name)
    failed = _union(part.failed for part in parts)
    blocked = _union(part.blocked for part in parts) - failed
    return Document(
        format=FORMAT,
        complete=all(part.complete for part in parts),
        ran=sorted(_union(part.ran for part in parts) - failed - blocked),
        restored=sorted(_union(part.restored for part in parts)),
        failed=sorted(failed),
        blocked=sorted(blocked),
        skipped=sorted({each for part in parts for each in part.skipped}),
        declined=sorted({each for part in parts for each in part.declined}),
        up_to_date=sum(part.up_to_date for part in parts),
        warnings=sum(part.warnings for part in parts),
        undecided=sum(part.undecided for part in parts),
        trusted=sum(part.trusted for part in parts),
        ok=all(part.passed for part in parts),
        failures=_all_failures(parts),
        findings=sorted({each for part in parts for each in part.findings}),
    )


def _union(lists: Iterable[Iterable[str]]) -> set[str]:
    return {name for names in lists for name in names}


def _all_failures(parts: list[Document]) -> dict[str, Failure]:
    def joined(task: str) -> Failure:
        own = [part.failures[task] for part in parts if task in part.failures]
        return Failure("\n".join(sorted({each.message for each in own})), own[0].reads)

    return {task: joined(task) for task in sorted(_union(part.failures for part in parts))}


def _require_every_shard_once(by_name: Mapping[str, Document]) -> None:
    """A shard whose host died leaves no report, and the rest must not pass without it."""
    shards = {}
    for name, document in by_name.items():
        if document.shard is None:
            raise ProjectError(f"{name} is the report of a whole run; only shards can be merged")
        shards[name] = document.shard
    first_name, first = next(iter(shards.items()))
    for name, shard in shards.items():
        if (shard.total, shard.plan) != (first.total, first.plan):
            raise ProjectError(
                f"{first_name} and {name} are not shards of one run: "
                "their rules, tasks, settings, number of shards or version of rulec differ"
            )
    times = Counter(shard.number for shard in shards.values())
    for problem, numbers in (
        ("there is no report", [n for n in range(1, first.total + 1) if not times[n]]),
        ("there is more than one report", [n for n in times if times[n] > 1]),
    ):
        if numbers:
            listed = ", ".join(f"{number}/{first.total}" for number in numbers)
            raise ProjectError(f"{problem} of shard {listed}")
