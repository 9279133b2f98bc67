"""`doit` on one rule by every route, and on a hundred that are already built."""

import json
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rulec.build.journal import Journal
from rulec.run import ROUTES
from rulec.targets import TARGETS
from tools.bench.measure import Result, Run, WrongVerdict, python, repeated, rulec, run_once
from tools.bench.tables import split_space, write_rule

RULES = 100
FIRST = "tariff"
DOIT = python("-m", "doit")


def _report(folder: Path) -> Any:
    return json.loads((folder / "build" / "report.json").read_text())


def _from_clean(folder: Path) -> Run:
    shutil.rmtree(folder / "build", ignore_errors=True)
    return run_once(DOIT, folder=folder)


def _with_nothing_to_do(folder: Path, tasks: int) -> Run:
    done = run_once(DOIT, folder=folder)
    if (report := _report(folder))["ran"] or report["up_to_date"] != tasks:
        raise WrongVerdict(f"doit should have found {tasks} tasks up to date:\n{done.output}")
    return done


def _multiply(folder: Path) -> None:
    """Copies the built rule with its records, to save compiling the same code a hundred times.

    doit judges the copies as it judges any rule, and repeats what depends on the path.
    """
    build = folder / "build"
    journal = Journal(build / ".state" / "journal")
    records = {name: journal[name] for name in journal.names()}
    for copy in (f"copy_{number}" for number in range(1, RULES)):
        shutil.copy(folder / "rules" / f"{FIRST}.rule", folder / "rules" / f"{copy}.rule")
        shutil.copytree(build / FIRST, build / copy)
        journal.remember({name.replace(f":{FIRST}", f":{copy}"): records[name] for name in records})
    run_once(DOIT, folder=folder)
    time.sleep(2)  # until then, outputs are too new to be recognised without reading them
    run_once(DOIT, folder=folder)


def run(folder: Path) -> Iterator[Result]:
    (folder / "rules").mkdir()
    write_rule(folder / "rules" / f"{FIRST}.rule", split_space(40, columns=4))
    run_once(rulec("init"), folder=folder)

    clean = repeated(lambda: _from_clean(folder), times=3)
    report = _report(folder)
    tested = sum(name.startswith("test:") for name in report["ran"])
    # With routes skipped the time says nothing about the goal. `doit toolchain` builds the images.
    yield Result(
        f"`doit` from clean, a 40-row rule by {tested} of {len(ROUTES)} routes",
        clean.seconds,
        goal=10 if tested == len(ROUTES) else None,
    )

    _multiply(folder)
    tasks = RULES * len(report["ran"])
    idle = repeated(lambda: _with_nothing_to_do(folder, tasks))
    work = f"`doit` with nothing to do, {RULES} rules, {len(TARGETS)} targets, {tasks:,} tasks"
    yield Result(work, idle.seconds, goal=0.5)
