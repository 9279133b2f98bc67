"""Runs doit again whenever an input changes.

Events only wake the loop; `stat` decides. So a save during a run is not lost, a run's own writes
start nothing, and a file system without events is merely slower to answer.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress

import watchfiles

from rulec.build import ProjectError, files, settings
from rulec.build.ci import document
from rulec.build.journal import Journal
from rulec.build.project import Project
from rulec.build.roots import DODO, PYPROJECT
from rulec.build.worker import GRACE_SECONDS
from rulec.paths import as_stored

_LOOK_AGAIN_MS = 2000  # also how long a rule in a new folder may go unseen

_Facts = dict[str, files.Identity | None]


def watch(arguments: Sequence[str]) -> None:
    variables = dict(word.split("=", 1) for word in arguments if "=" in word and word[0] != "-")
    references: set[str] = set()
    while True:
        started, seen = time.time_ns(), _look(variables, references)
        _run_doit(arguments)
        references |= _references(variables)
        for path, facts in _facts(references - seen.keys()).items():
            seen[path] = facts if facts and facts[0] < started else None
        print("Watching for changes. Ctrl-C ends this.", flush=True)
        while _look(variables, references) == seen:
            _wait(seen)


def _run_doit(arguments: Sequence[str]) -> None:
    """In a process of its own, so that an edit to dodo.py counts."""
    with subprocess.Popen([sys.executable, "-m", "doit", *arguments]) as doit:
        try:
            doit.wait()
        except KeyboardInterrupt:
            # After Ctrl-C it is already clearing up, which a second signal would cut short.
            with suppress(subprocess.TimeoutExpired):
                doit.wait(GRACE_SECONDS)
            doit.terminate()
            doit.wait()
            raise


def _look(variables: dict[str, str], references: Iterable[str]) -> _Facts:
    try:
        rules = [as_stored(rule.path) for rule in Project(settings.of_project(variables)).rules]
    except (ProjectError, OSError) as error:
        # doit says what is wrong. Whatever mends it changes these facts.
        return {**_facts([PYPROJECT, DODO, *references]), str(error): None}
    return _facts([PYPROJECT, DODO, *references, *rules])


def _facts(paths: Iterable[str]) -> _Facts:
    return {path: files.identity(path) for path in paths}


def _references(variables: dict[str, str]) -> set[str]:
    """The contracts, sources and applied rules that tasks have asked for, found or not."""
    found: set[str] = set()
    with suppress(ProjectError, OSError):
        project = Project(settings.of_project(variables))
        journal = Journal(project.folder)
        for rule in project.rules:
            names = {name for each in journal.of(rule.id).values() for name in each.references}
            found.update(map(rule.beside, names))
        for failure in document.read(project.folder.report).failures.values():
            found.update(failure.reads)
    return {*found, *map(as_stored, found)}


def _wait(seen: _Facts) -> None:
    """Each folder by itself: a whole monorepo can hold more than the kernel lets one watch."""
    folders = {os.path.dirname(path) or "." for path, facts in seen.items() if facts}
    try:
        next(
            watchfiles.watch(
                *folders,
                watch_filter=None,
                recursive=False,
                rust_timeout=_LOOK_AGAIN_MS,
                yield_on_timeout=True,
            )
        )
    except (OSError, RuntimeError, ValueError):  # a folder has just gone, or no watch is to be had
        time.sleep(_LOOK_AGAIN_MS / 1000)
