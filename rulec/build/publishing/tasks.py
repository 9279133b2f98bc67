"""Does `publish` and `publish-check`, in the main process and under the build folder's lock."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from rulec.build import ProjectError
from rulec.build.build import Build
from rulec.build.discovery import RuleFile
from rulec.build.graph import Task
from rulec.build.jobs import MODEL
from rulec.build.per_folder import PerFolder
from rulec.build.project import Project
from rulec.build.publishing.plan import Code, Plan
from rulec.build.settings import MANIFEST, PUBLISHABLE, Destination
from rulec.core.codec import from_json
from rulec.origin.written import WrittenRule
from rulec.paths import as_stored
from rulec.versions.interface import Interface, interface_of
from rulec.writing import write_all


def _tasks(project: Project, rule: RuleFile, where: Destination, tested: bool) -> list[Task]:
    """The `gen` for a destination, and then what must also have passed."""
    target = PUBLISHABLE[where.route]
    if target not in rule.targets:
        raise ProjectError(f"{rule.path} is published as {target}, which is not among its targets")
    names = [f"gen:{rule.label}:{target}"]
    if tested:
        names += [f"coverage:{rule.label}", f"test:{rule.label}:{where.route}"]
    return [project.graph.tasks[name] for name in names]


def needs(project: Project, *, tested: bool) -> Iterator[str]:
    project.require_rules()
    per_folder, build = PerFolder(project.settings), project.folder.root.resolve()
    for rule in project.rules:
        for where in per_folder.destinations(rule.path) if rule.in_shard else ():
            if Path(os.path.realpath(where.folder)).is_relative_to(build):
                raise ProjectError(f"{where.folder} is in the build folder; publish elsewhere")
            yield from (task.name for task in _tasks(project, rule, where, tested))


def second_checks(project: Project, needed: Iterable[str], selected: Iterable[str]) -> list[str]:
    """The Lean re-checks and model checks of what is published, if this run makes them anyway."""
    graph = project.graph
    behind = graph.with_needs(needed)
    members = {member for name in selected if name in graph for member in graph.members(name)}
    tasks = (graph.tasks[name] for name in sorted(members) if name in graph.tasks)
    return [task.name for task in tasks if task.on_request and behind.issuperset(task.needs)]


def _refuse_undecided(project: Project, build: Build) -> None:
    """By the records, which also speak for tasks that were restored or are up to date."""
    lines = []
    for name in sorted(project.graph.with_needs(needs(project, tested=False))):
        if record := build.journal.get(name):
            path = project.graph.tasks[name].rule.path
            lines += [f"{path}: undecided: {claim}" for claim in record.outcome.unguarded]
    if lines:
        advice = "code is published only when every claim about its rule is decided"
        raise ProjectError("\n".join([*lines, f"{advice}; `rulec check` says more"]))


def _code(project: Project, build: Build, tested: bool, rule: RuleFile, where: Destination) -> Code:
    """doit counts a skipped task as a success, so each is judged again here."""
    gen, *checks = _tasks(project, rule, where, tested)
    for task in (gen, *checks):
        status = build.staleness.of(task.name)
        if status.state not in ("up-to-date", "declined"):
            raise ProjectError(f"{task.name} has not passed: {status.reasons[0]}")
    record = build.journal[gen.name]
    if record.outcome.declined:
        return Code(record.outcome.alias, {}, record.outcome.declined)
    content = build.output(gen, gen.variant, gen.name)
    assert isinstance(content, dict)
    return Code(record.outcome.alias, content)


def _interface(project: Project, build: Build, rule: RuleFile) -> Interface:
    """From the model that the code was generated from, with its applied rules and contracts."""
    parse = project.graph.tasks[f"parse:{rule.label}"]
    model = build.output(parse, MODEL, parse.name)
    assert isinstance(model, bytes)
    return interface_of(from_json(model, WrittenRule))


def check(project: Project, build: Build) -> str:
    """Gives a line for the summary, or raises ProjectError."""
    _refuse_undecided(project, build)
    plan = Plan(project, partial(_code, project, build, False), partial(_interface, project, build))
    spared = MANIFEST if plan.only_adds_interfaces else None
    if changes := [change for change in plan.changes() if change.path != spared]:
        lines = [f"{change.state}: {change.path}" for change in changes]
        raise ProjectError("\n".join([*lines, "run `doit publish` and commit what it changes"]))
    return f"published files: {plan.file_count} current"


def publish(project: Project, build: Build) -> str:
    """As `check`. No file is touched unless all can be published."""
    _refuse_undecided(project, build)
    plan = Plan(project, partial(_code, project, build, True), partial(_interface, project, build))
    changes = {Path(as_stored(change.path)): change.content for change in plan.changes()}
    write_all(changes)
    for path in (path for path, content in changes.items() if content is None):
        with suppress(OSError):
            path.parent.rmdir()  # if it is empty: a Go package has a folder to itself
    lines = [f"{'removed' if data is None else 'wrote'} {path}" for path, data in changes.items()]
    return "\n".join([*lines, *plan.notes, f"published files: {plan.file_count} current"])
