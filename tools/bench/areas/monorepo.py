"""`doit` on a thousand rules of 40 rows with all twelve targets: cold, from a cache, and built.

Testing that many rules by all six routes that need no toolchain would take twenty minutes. So the
cold runs keep one route, which only makes the cache's share of the time larger. The built projects
have all six, and are filled with copies of one rule and its outputs; doit judges each by itself.
"""

import json
import shutil
import time
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any

from msgspec.structs import replace

from rulec.build import files
from rulec.build.discovery import RuleFile
from rulec.build.folder import BuildFolder
from rulec.build.graph import Task, tasks_of
from rulec.build.journal import Journal
from rulec.build.pool import core_count
from rulec.run import ROUTES
from rulec.targets import TARGETS
from rulec.toolchains import TOOLCHAINS
from tools.bench.measure import Result, Run, WrongVerdict, python, repeated, rulec, run_once, scaled
from tools.bench.tables import split_space, write_rule

RULES = 1000
MANY_RULES = 10_000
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

    def _new_rule(self) -> Path:
        number = len(self.rules)
        service = self.root / f"services/service_{number // RULES_IN_A_SERVICE}/rules"
        service.mkdir(parents=True, exist_ok=True)
        self.rules.append(service / f"tariff_{number}.rule")
        return self.rules[-1]

    def grow(self, rules: int, rows: int = 40) -> "Checkout":
        for number in range(len(self.rules), rules):
            write_rule(self._new_rule(), split_space(rows, columns=4, seed=number))
        return self

    def id_of(self, rule: Path) -> str:
        return rule.relative_to(self.root).with_suffix("").as_posix()

    def tasks(self) -> Iterator[Task]:
        for rule_id in map(self.id_of, self.rules):
            for task in tasks_of(RuleFile(f"{rule_id}.rule", rule_id), TARGETS):
                if not task.on_request and (task.stage != "test" or task.variant in self._routes):
                    yield task

    def report(self) -> Any:
        return json.loads((self.root / "build/report.json").read_text())

    def doit(self, *arguments: str, every_task_is: str = "") -> Run:
        done = run_once([*DOIT, *arguments], folder=self.root)
        if every_task_is:
            found = self.report()[every_task_is]
            if (found if isinstance(found, int) else len(found)) != sum(1 for _ in self.tasks()):
                raise WrongVerdict(f"not all tasks are in {every_task_is}:\n{done.output[-2000:]}")
        return done

    def fill(self, rules: int, rows: int = 40) -> "Checkout":
        """Builds one rule, and copies it with its outputs and its records.

        They are real copies, as `stat` is quicker on links to one file. The last is then built
        anew, to show that a build would have written the same.
        """
        self.grow(1, rows).doit(every_task_is="ran")
        folder, first = BuildFolder(self.root / "build"), self.id_of(self.rules[0])
        journal = Journal(folder)
        while len(self.rules) < rules:
            copy = self.id_of(shutil.copyfile(self.rules[0], self._new_rule()))
            shutil.copytree(folder.root / first, folder.root / copy, copy_function=shutil.copyfile)
            records = {}
            for name, record in journal.of(first).items():
                key = {part.replace(first, copy): digest for part, digest in record.key.items()}
                records[name.replace(first, copy)] = replace(record, key=key)
            journal.replace(copy, records)
        journal.save()
        self.doit("--always-execute", f"rule:{copy}")
        if files.read(f"{folder.root}/{copy}") != files.read(f"{folder.root}/{first}"):
            raise WrongVerdict("a copy of a rule has other outputs than the rule")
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


def _after_an_edit(project: Checkout, amounts: Iterator[int], rebuild: Callable[[], Run]) -> Run:
    path = project.rules[-1]
    text = project.rules[0].read_text()
    path.write_text(text.replace("| 7EUR |", f"| {next(amounts)}EUR |"))
    done = rebuild()
    ran, label = project.report()["ran"], project.id_of(path)
    if f"test:{label}:python" not in ran or {name.split(":")[1] for name in ran} != {label}:
        raise WrongVerdict(f"only the tasks of {label} should have run:\n{done.output}")
    return done


def _watched_edits(project: Checkout, amounts: Iterator[int]) -> Run:
    """From the save until it says that it is watching again."""

    def next_run() -> Run:
        started, output = time.perf_counter(), ""
        assert watch.stdout
        while not (line := watch.stdout.readline()).startswith("Watching"):
            output += line
            if not line:
                raise WrongVerdict(f"rulec watch has ended:\n{output}")
        seconds = time.perf_counter() - started
        if not output.endswith(" 0 failed\n"):
            raise WrongVerdict(f"a run under rulec watch has failed:\n{output}")
        time.sleep(0.5)  # nobody saves again at once
        return Run(seconds, 0, output)

    with Popen(rulec("watch"), cwd=project.root, stdout=PIPE, text=True) as watch:
        try:
            next_run()
            return repeated(lambda: _after_an_edit(project, amounts, next_run))
        finally:
            watch.terminate()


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
    edited = repeated(lambda: _after_an_edit(project, amounts, project.doit))
    work = f"one cell edited there: {len(TARGETS)} targets, {len(WITHOUT_TOOLCHAIN)} routes"
    yield Result(work, edited.seconds, goal=scaled(0.8))
    watched = _watched_edits(project, amounts)
    yield Result("the same under `rulec watch`", watched.seconds, goal=scaled(0.4))


def _many(folder: Path) -> Iterator[Result]:
    """An idle run reads no file of a rule, so two rows take as long as forty, and less disk."""
    project = Checkout(folder / "many", WITHOUT_TOOLCHAIN, folder / "cache-many")
    work, idle = project.fill(MANY_RULES, rows=2).idle()
    yield Result(work, idle.seconds, goal=scaled(1))


def run(folder: Path) -> Iterator[Result]:
    yield from _built(folder)
    yield from _many(folder)
    yield from _cold_and_restored(folder)
