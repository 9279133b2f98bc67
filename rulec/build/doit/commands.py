"""Does the work of doit's commands in a project that has called `install()`."""

import os
import signal
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from types import SimpleNamespace
from typing import Any, TextIO

from doit.action import PythonAction
from doit.cmd_base import DoitCmdBase, tasks_and_deps_iter
from doit.dependency import Dependency
from doit.task import Stream
from doit.task import Task as DoitTask

from rulec import writing
from rulec.build.build import open_build
from rulec.build.doit.publishing import PublishingTask
from rulec.build.doit.reporter import is_terminal
from rulec.build.doit.runner import PoolRunner
from rulec.build.doit.tasks import LazyControl, OurTask, as_task_name, expand, make_task
from rulec.build.graph import EVERY_IMAGE, EVERY_RULE, Graph, matching
from rulec.build.pool import core_count
from rulec.build.project import Project
from rulec.build.run import Run
from rulec.build.staleness import Staleness
from rulec.build.stamps import Stamps
from rulec.build.walking import SUFFIX

_INTERRUPTED = 130


class Commands:
    """`do_NAME` takes the place of `stock`, the work of doit's command NAME once it has loaded."""

    def __init__(self, command: DoitCmdBase, stock: Callable[..., Any]) -> None:
        self._command, self._stock = command, stock
        self._project: Project = command.loader.project
        self._graph = self._project.graph

    def _add_our_tasks(self) -> list[OurTask]:
        tasks = [
            make_task(self._graph, name, self._graph.needs(name)) for name in self._graph.names()
        ]
        self._command.task_list += tasks
        return tasks

    def _named(self, words: Iterable[str]) -> list[str]:
        names = [*self._graph.names(), *(task.name for task in self._command.task_list)]
        return expand((as_task_name(word, self._graph) for word in words), dict.fromkeys(names))

    def _with_members(self, words: Iterable[str]) -> list[str]:
        """Stock doit goes only one level into a group."""
        members = (member for name in self._named(words) for member in self._graph.members(name))
        return list(dict.fromkeys(members))

    def do_run(
        self,
        outfile: str | TextIO,
        verbosity: int | None,
        always: bool,
        continue_: bool,
        reporter: Any,
        num_process: int,
        single: bool,
        auto_delayed_regex: bool,
        force_verbosity: bool,
        failure_verbosity: int,
        pdb: bool,
    ) -> int:
        PythonAction.pm_pdb = pdb  # as the stock command does
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            with ExitStack() as exits:
                if isinstance(outfile, str):
                    outfile = exits.enter_context(open(outfile, "w", encoding="utf-8"))
                colour = is_terminal(outfile) and not os.environ.get("NO_COLOR")
                workers = num_process if num_process > 0 else core_count()
                run = Run(self._project, exits, workers=workers, always=always, colour=colour)
                control = self._select(run, single, auto_delayed_regex)
                reporter = self._command.reporters.get(reporter, reporter)
                if isinstance(reporter, type):
                    reporter = reporter(outfile, {"failure_verbosity": failure_verbosity})
                state, stream = self._command.dep_manager, Stream(verbosity, force_verbosity)
                runner = PoolRunner(run, state, reporter, continue_, always, stream)
                return int(runner.run_all(control.task_dispatcher()))
        except KeyboardInterrupt:
            print("Interrupted.", file=sys.stderr)
            return _INTERRUPTED

    def _select(self, run: Run, single: bool, auto_delayed_regex: bool) -> LazyControl:
        graph, words, own = self._graph, self._command.sel_tasks, self._command.task_list

        def make(name: str) -> OurTask:
            run.select(name)
            return make_task(graph, name, run.waits_for(name), run.images_to_build(name))

        for word in words:
            names = graph.members(word) if word == EVERY_IMAGE else matching(word, graph.images)
            self._project.images_asked_for.update(graph.images[name] for name in names)
        control = LazyControl(own, graph, make, auto_delayed_regex)
        reached = control.reached_by(words)
        run.ask_for(reached)
        control.process(words)
        self._project.selection = list(words)
        for task in own:
            if isinstance(task, PublishingTask) and task.name in reached:
                task.join(run, reached)
        if single:  # rulec's tasks keep what they need: on stale inputs, a pass would be false
            for task in map(control.tasks.__getitem__, control.selected_tasks):
                if not isinstance(task, OurTask) and not task.has_subtask:
                    task.task_dep = []
        return control

    def do_list(
        self,
        subtasks: bool,
        quiet: bool,
        status: bool,
        private: bool,
        list_deps: bool,
        template: str | None,
        sort: str,
        pos_args: list[str],
    ) -> int:
        self._add_our_tasks()
        names = self._named(pos_args)
        if subtasks:  # `rule:ID` is not its members' parent, as doit sees it
            names += self._with_members([name for name in names if name in self._graph.whole_rules])
        if status:
            self._project.require_rules()
            staleness = Staleness(self._project)
            stamps = Stamps(self._project, staleness)
            stamps.check(self._project.rules)
            for rule in self._project.rules:
                staleness.assume(stamps.statuses(rule))
            command = self._command
            command.dep_manager = _ListedStatus(command.dep_manager, self._graph, staleness)
            command.STATUS_MAP = {**command.STATUS_MAP, "skipped": "S", "declined": "U"}
        return int(self._stock(subtasks, quiet, status, private, list_deps, template, sort, names))

    def do_info(self, pos_args: list[str], hide_status: bool) -> int:
        if len(pos_args) == 1 and self._is_rule_file(pos_args[0]):
            self._command.outstream.write(f"\n{pos_args[0]}\n")
            self._show_imports(pos_args[0])
            return 0
        names = self._named(pos_args)
        if len(names) != 1 or (name := names[0]) not in self._graph:
            return int(self._stock(names, hide_status))
        graph, folder, staleness = self._graph, self._project.folder, Staleness(self._project)
        status = staleness.of(name)
        tasks = graph.tasks_in([name])
        self._command.outstream.write(f"\n{name}\n")
        if not hide_status:
            self._section("status", status.state, " * ", status.reasons)
        self._section("task_dep", "", " - ", graph.needs(name))
        if graph.find(name):
            self._section("file_dep", "", " - ", staleness.files_read(tasks[0]))
        if graph.find(name) or name in graph.whole_rules:
            self._show_imports(tasks[0].rule.path)
        outputs = [folder.path(task.rule.id, output) for task in tasks for output in task.outputs]
        self._section("targets", "", " - ", outputs)
        return int(not hide_status and status.state in ("run", "skipped"))

    def _is_rule_file(self, word: str) -> bool:
        """A file outside the rules' folders has no task to be named by."""
        is_task = word in self._graph or any(it.name == word for it in self._command.task_list)
        return not is_task and word.lower().endswith(SUFFIX) and os.path.isfile(word)

    def _show_imports(self, path: str) -> None:
        from rulec.build.imports import Imports

        imports = Imports(rule.path for rule in self._project.rules)
        self._section("reads", "", " - ", imports.files_of(path))
        self._section("read by", "", " - ", imports.readers_of(path))

    def _section(self, title: str, value: str, bullet: str, items: Iterable[str]) -> None:
        lines = "".join(f"{bullet}{item}\n" for item in items)
        if value or lines:
            self._command.outstream.write(f"\n{title:11}: {value}".rstrip() + f"\n{lines}")

    def do_clean(
        self, dryrun: bool, cleandep: bool, cleanall: bool, cleanforget: bool, pos_args: list[str]
    ) -> None:
        whole = cleanall or EVERY_RULE in self._command.sel_tasks
        ours = self._add_our_tasks()
        names = self._with_members(pos_args)
        if names or not pos_args or cleanall:
            self._stock(dryrun, cleandep, cleanall, cleanforget, names)
        found = (self._graph.find(each.name) for each in ours if each.is_to_clean)
        tasks = list(filter(None, found))
        if (tasks or whole) and self._project.folder.root.exists():
            verb = "would remove" if dryrun else "removing"
            with open_build(self._project) as build:
                for path in build.clean(tasks, whole=whole, dry=dryrun):
                    self._command.outstream.write(f"{verb} {path}\n")

    def do_forget(self, forget_sub: bool, forget_disable_default: bool, forget_all: bool) -> None:
        command = self._command
        self._add_our_tasks()
        names = command.sel_tasks = self._with_members(command.sel_tasks)
        if command.sel_default_tasks and forget_disable_default:
            names = []
        elif forget_sub:
            by_name = {task.name: task for task in command.task_list}
            names = [task.name for task in tasks_and_deps_iter(by_name, names)]
        with open_build(self._project) as build:
            if forget_all:
                writing.remove(self._project.folder.records)
            build.journal.forget(filter(None, map(self._graph.find, names)))
            self._stock(forget_sub, forget_disable_default, forget_all)

    def do_ignore(self, pos_args: list[str]) -> None:
        self._add_our_tasks()
        self._stock(self._with_members(pos_args))

    def do_help(self, pos_args: list[str]) -> bool:
        self._add_our_tasks()
        return bool(self._stock(pos_args))


class _ListedStatus:
    """doit's state as `list --status` asks it, with rulec answering for its own tasks."""

    def __init__(self, state: Dependency, graph: Graph, staleness: Staleness) -> None:
        self._state, self._graph, self._staleness = state, graph, staleness
        self.status_is_ignore = state.status_is_ignore

    def get_status(self, task: DoitTask, tasks: dict[str, DoitTask]) -> Any:
        if isinstance(task, OurTask):
            return SimpleNamespace(status=self._staleness.of(task.name).state)
        needs = filter(self._graph.__contains__, task.task_dep)
        if any(self._staleness.of(need).state == "run" for need in needs):
            return SimpleNamespace(status="run")
        return self._state.get_status(task, tasks)
