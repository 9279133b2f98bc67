"""`doit` on a thousand rules of 40 rows with all twelve targets: cold, from a cache, and built.

Testing that many rules by all six routes that need no toolchain would take twenty minutes. So the
cold runs keep one route, which only makes the cache's share of the time larger. The built project
has all six, and is filled from the cache with copies of one rule; doit judges each by itself.
"""

import json
import shutil
import time
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from rulec.build.discovery import RuleFile
from rulec.build.graph import Task, tasks_of
from rulec.build.pool import core_count
from rulec.run import ROUTES
from rulec.targets import TARGETS
from rulec.toolchains import TOOLCHAINS
from tools.bench.measure import Result, Run, WrongVerdict, python, repeated, run_once
from tools.bench.tables import split_space, write_rule

RULES = 1000
RULES_IN_A_SERVICE = 20
DOIT = python("-m", "doit")
WITHOUT_TOOLCHAIN = [name for name, r in ROUTES.items() if not TOOLCHAINS[r.toolchain].image]

_DODO = """\
import rulec.pipeline
from rulec.run import ROUTES

for route in ROUTES.keys() - {routes}:
    del ROUTES[route]
rulec.pipeline.install()
"""
_STOCK_DODO = """\
import json

def task_stock():
    for task in json.load(open("stock.json")):
        yield {**task, "actions": [lambda: True]}
"""


class Checkout:
    def __init__(self, root: Path, routes: Collection[str], cache: Path) -> None:
        self.root = root
        self.rules: list[Path] = []
        self._routes = routes
        root.mkdir()
        (root / "dodo.py").write_text(_DODO.format(routes=list(routes)))
        settings = f'rules = ["services/*/rules"]\ncache = {json.dumps(str(cache))}\n'
        (root / "pyproject.toml").write_text(f"[tool.rulec]\n{settings}")

    def grow(self, rules: int, *, copies: bool = False) -> "Checkout":
        for number in range(len(self.rules), rules):
            service = self.root / f"services/service_{number // RULES_IN_A_SERVICE}/rules"
            service.mkdir(parents=True, exist_ok=True)
            self.rules.append(path := service / f"tariff_{number}.rule")
            if copies:
                shutil.copy(self.rules[0], path)
            else:
                write_rule(path, split_space(40, columns=4, seed=number))
        return self

    def tasks(self) -> Iterator[Task]:
        for path in (rule.relative_to(self.root).as_posix() for rule in self.rules):
            for task in tasks_of(RuleFile(path, path.removesuffix(".rule")), TARGETS):
                if not task.on_request and (task.stage != "test" or task.variant in self._routes):
                    yield task

    def report(self) -> Any:
        return json.loads((self.root / "build/report.json").read_text())

    def doit(self, *arguments: str, every_task_is: str = "") -> Run:
        done = run_once([*DOIT, *arguments], folder=self.root)
        if every_task_is:
            found = self.report()[every_task_is]
            if (found if isinstance(found, int) else len(found)) != len(list(self.tasks())):
                raise WrongVerdict(f"not all tasks are in {every_task_is}:\n{done.output[-2000:]}")
        return done

    def fill(self, rules: int) -> "Checkout":
        """Builds one rule, and then its copies from the cache."""
        self.grow(1).doit(every_task_is="ran")
        self.grow(rules, copies=True).doit()
        time.sleep(2)  # until then, outputs are too new to be recognised without reading them
        self.doit(every_task_is="up_to_date")
        return self

    def idle(self) -> tuple[str, Run]:
        """With the name of that work."""
        done = repeated(lambda: self.doit(every_task_is="up_to_date"))
        size = f"{len(self.rules):,} rules, {len(TARGETS)} targets"
        return f"`doit` with nothing to do, {size}, {self.report()['up_to_date']:,} tasks", done


def _cold_and_restored(folder: Path) -> Iterator[Result]:
    def checkout(name: str, rules: int) -> Checkout:
        return Checkout(folder / name, ["python"], folder / f"cache-{rules}").grow(rules)

    few = checkout("few", RULES // 10).doit(every_task_is="ran")
    yield Result(f"`doit` cold, {RULES // 10} rules, tested by one route", few.seconds)
    cold = checkout("cold", RULES).doit(every_task_is="ran")
    yield Result(f"the same, {RULES:,} rules", cold.seconds)
    yield Result("the one against the other", cold.seconds / few.seconds, "×", goal=11)
    idle = 100 * (1 - cold.cpu_seconds / (cold.seconds * core_count()))
    yield Result(f"time that the {core_count()} cores were idle in it", idle, "%", goal=20)
    clone = checkout("clone", RULES).doit(every_task_is="restored")
    yield Result("a fresh clone of it with a warm folder cache; no task runs", clone.seconds)
    yield Result("that against the cold time", clone.seconds / cold.seconds, "×", goal=0.1)


def _after_an_edit(project: Checkout, amounts: Iterator[int]) -> Run:
    path = project.rules[-1]
    text = project.rules[0].read_text()
    path.write_text(text.replace("| 7EUR |", f"| {next(amounts)}EUR |"))
    done = project.doit()
    ran, label = project.report()["ran"], path.relative_to(project.root).with_suffix("").as_posix()
    if f"test:{label}:python" not in ran or {name.split(":")[1] for name in ran} != {label}:
        raise WrongVerdict(f"only the tasks of {label} should have run:\n{done.output}")
    return done


def _stock_doit(project: Checkout) -> Run:
    """Plain doit tasks with the same files as their file_dep and targets, and nothing to do."""

    def files_of(task: Task, outputs: Collection[str]) -> list[str]:
        paths = [project.root / "build" / task.rule.id / output for output in outputs]
        found = [file for path in paths for file in (path, *path.rglob("*")) if file.is_file()]
        return [str(file.relative_to(project.root)) for file in found]

    tasks = [
        {
            "name": task.name,
            "file_dep": [task.rule.path] * task.reads_rule + files_of(task, task.reads),
            "targets": files_of(task, task.outputs),
            "task_dep": [f"stock:{need}" for need in task.needs],
        }
        for task in project.tasks()
    ]
    (project.root / "stock.json").write_text(json.dumps(tasks))
    (project.root / "stock.py").write_text(_STOCK_DODO)
    # Its default store is many times slower on a Python that was built without gdbm.
    command = [*DOIT, "-f", "stock.py", "--backend", "json"]
    run_once(command, folder=project.root)
    return run_once(command, folder=project.root, expect=lambda o: o.count("-- ") == len(tasks))


def _built(folder: Path) -> Iterator[Result]:
    project = Checkout(folder / "built", WITHOUT_TOOLCHAIN, folder / "cache-built").fill(RULES)
    work, idle = project.idle()
    yield Result(work, idle.seconds, goal=1)
    yield Result("its memory", idle.megabytes, "MB", goal=150)
    stock = _stock_doit(project)
    yield Result("stock doit on the same graph, against that", stock.seconds / idle.seconds, "×")

    def all_up_to_date(output: str) -> bool:
        return output.count("\nU gen:") == RULES * len(TARGETS)

    status = [*DOIT, "list", "--all", "--status"]
    listed = repeated(lambda: run_once(status, folder=project.root, expect=all_up_to_date), times=3)
    yield Result("`doit list --all --status` there", listed.seconds, goal=4)

    amounts = iter(range(100, 200))
    edited = repeated(lambda: _after_an_edit(project, amounts), times=3)
    work = f"one cell edited there: {len(TARGETS)} targets, {len(WITHOUT_TOOLCHAIN)} routes"
    yield Result(work, edited.seconds, goal=2)


def run(folder: Path) -> Iterator[Result]:
    yield from _built(folder)
    yield from _cold_and_restored(folder)
