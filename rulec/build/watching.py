"""Runs doit again whenever an input changes.

Events only wake the loop; `stat` decides. So a save during a run is not lost, a run's own writes
start nothing, and a file system without events is merely slower to answer.
"""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import watchfiles

from rulec.build import ProjectError, files, settings
from rulec.build.ci import document
from rulec.build.doit.warm import next_run, warm_up
from rulec.build.journal import Journal
from rulec.build.project import Project
from rulec.build.roots import DODO, PYPROJECT
from rulec.build.walking import SUFFIX
from rulec.paths import as_stored

_QUIET_MS = 10  # for the events of one save to end
_TICK_MS = 100
_TICKS_BETWEEN_LOOKS = 20  # also how long a rule in a new folder may go unseen

_Facts = dict[str, files.Identity | None]


class _View(NamedTuple):
    project: Project | None  # None if it cannot be loaded
    facts: _Facts


def watch(arguments: Sequence[str]) -> None:
    variables = dict(word.split("=", 1) for word in arguments if "=" in word and word[0] != "-")
    references: set[str] = set()
    read: set[object] = set()
    warm_up()
    project: Project | None = None
    seen: _Facts = {}
    while True:
        with next_run(arguments) as run_doit:
            project, seen = _next_change(variables, references, _View(project, seen))
            started = time.time_ns()
            run_doit()
        references |= _references(project, read) if project else set()
        for path, facts in _facts(references - seen.keys()).items():
            seen[path] = facts if facts and facts[0] < started else None
        print("Watching for changes. Ctrl-C ends this.", flush=True)


def _next_change(variables: dict[str, str], references: set[str], last: _View) -> _View:
    views = (_with_one_edit(last) or _look(variables, references) for _ in _wakings(last.facts))
    return next(view for view in views if view.facts != last.facts)


def _with_one_edit(last: _View) -> _View | None:
    """The usual save changes one rule, and need not wait for a search of the project.

    The run makes its own search. A rule that was added at the same moment costs one idle run.
    """
    facts = _facts(last.facts)
    match [path for path in facts if facts[path] != last.facts[path]]:
        case [path] if last.project and path.endswith(SUFFIX) and facts[path] and last.facts[path]:
            return _View(last.project, facts)
    return None


def _look(variables: dict[str, str], references: Iterable[str]) -> _View:
    try:
        project = Project(settings.of_project(variables))
    except (ProjectError, OSError) as error:
        # doit says what is wrong. Whatever mends it changes these facts.
        return _View(None, {**_facts([PYPROJECT, DODO, *references]), str(error): None})
    rules = (as_stored(rule.path) for rule in project.rules)
    return _View(project, _facts([PYPROJECT, DODO, *references, *rules]))


def _facts(paths: Iterable[str]) -> _Facts:
    return {path: files.identity(path) for path in paths}


def _references(project: Project, read: set[object]) -> set[str]:
    """The contracts, sources and applied rules that tasks have asked for, found or not.

    It passes over the journal's files in `read`, and adds the others.
    """
    found: set[str] = set()
    with suppress(ProjectError, OSError):
        journal = Journal(project.folder)
        for rule in project.rules:
            if (file := (rule.path, journal.identity(rule.id))) not in read:
                read.add(file)
                for record in journal.of(rule.id).values():
                    found.update(map(rule.beside, record.references))
        for failure in document.read(project.folder.report).failures.values():
            found.update(failure.reads)
    return {*found, *map(as_stored, found)}


def _wakings(seen: _Facts) -> Iterator[None]:
    """Each folder by itself: a whole monorepo can hold more than the kernel lets one watch."""
    yield  # for the first run, and for a save during the last
    folders = {os.path.dirname(path) or "." for path, facts in seen.items() if facts}
    with suppress(OSError, RuntimeError, ValueError):  # a folder has gone, or no watch is to be had
        ticks = watchfiles.watch(
            *folders,
            watch_filter=None,
            recursive=False,
            step=_QUIET_MS,
            rust_timeout=_TICK_MS,
            yield_on_timeout=True,
        )
        for tick, events in enumerate(ticks):
            if events or tick % _TICKS_BETWEEN_LOOKS == 0:  # the first, for a save before it began
                yield
    while True:
        yield
        time.sleep(_TICKS_BETWEEN_LOOKS * _TICK_MS / 1000)
