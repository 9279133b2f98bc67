"""Does `publish` and `publish-check`, in the main process and under the build folder's lock."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from rulec.build import ProjectError
from rulec.build.build import Build
from rulec.build.graph import with_needs
from rulec.build.per_folder import PerFolder
from rulec.build.project import Project
from rulec.build.publishing.plan import Plan, tasks_for
from rulec.build.settings import MANIFEST
from rulec.paths import as_stored
from rulec.writing import write_all


def needs(project: Project, *, tested: bool) -> Iterator[str]:
    project.require_rules()
    per_folder, build = PerFolder(project.settings), project.folder.root.resolve()
    for rule in project.graph.shard:
        for where in () if rule.is_shared else per_folder.destinations(rule.path):
            if Path(os.path.realpath(where.folder)).is_relative_to(build):
                raise ProjectError(f"{where.folder} is in the build folder; publish elsewhere")
            yield from (task.name for task in tasks_for(project, rule, where, tested))


def second_checks(project: Project, needed: Iterable[str], selected: Iterable[str]) -> list[str]:
    """The Lean re-checks and model checks of what is published, if this run makes them anyway."""
    graph = project.graph
    behind = with_needs(needed, graph.needs)
    tasks = (task for task in graph.tasks_in(selected) if task.on_request)
    return sorted({task.name for task in tasks if behind.issuperset(task.needs)})


def _refuse_undecided(build: Build) -> None:
    """By the records, which also speak for tasks that were restored or are up to date."""
    graph, lines = build.project.graph, []
    for task in graph.tasks_in(sorted(with_needs(needs(build.project, tested=False), graph.needs))):
        if record := build.journal.get(task):
            lines += [f"{task.rule.path}: undecided: {claim}" for claim in record.outcome.unguarded]
    if lines:
        advice = "code is published only when every claim about its rule is decided"
        raise ProjectError("\n".join([*lines, f"{advice}; `rulec check` says more"]))


def check(build: Build) -> str:
    """Gives a line for the summary, or raises ProjectError."""
    _refuse_undecided(build)
    plan = Plan(build, tested=False)
    spared = MANIFEST if plan.only_adds_interfaces else None
    if changes := [change for change in plan.changes() if change.path != spared]:
        lines = [f"{change.state}: {change.path}" for change in changes]
        raise ProjectError("\n".join([*lines, "run `doit publish` and commit what it changes"]))
    return f"published files: {plan.file_count} current"


def publish(build: Build) -> str:
    """As `check`. No file is touched unless all can be published."""
    _refuse_undecided(build)
    plan = Plan(build, tested=True)
    changes = {Path(as_stored(change.path)): change.content for change in plan.changes()}
    write_all(changes)
    for path in (path for path, content in changes.items() if content is None):
        with suppress(OSError):  # up to the first folder that is not empty
            for folder in path.parents[:-1]:
                folder.rmdir()
    lines = [f"{'removed' if data is None else 'wrote'} {path}" for path, data in changes.items()]
    return "\n".join([*lines, *plan.notes, f"published files: {plan.file_count} current"])
