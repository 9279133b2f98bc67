"""doit's commands, taught about rulec's tasks. doit passes options to `_execute` by name."""

import os
import signal
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from functools import cached_property, partial
from typing import Any, TextIO

from doit import cmd_clean, cmd_forget, cmd_help, cmd_ignore, cmd_info, cmd_list, cmd_run
from doit.action import PythonAction
from doit.cmd_base import DoitCmdBase
from doit.task import Stream
from doit.task import Task as DoitTask

from rulec.build.adapter.loader import without_traceback
from rulec.build.adapter.publishing import PublishingTask
from rulec.build.adapter.reporter import is_terminal
from rulec.build.adapter.runner import PoolRunner
from rulec.build.adapter.tasks import Control, as_task_name, expand, is_ours, make_task
from rulec.build.build import open_build
from rulec.build.graph import EVERY_IMAGE, EVERY_RULE, matching
from rulec.build.journal import Journal
from rulec.build.pool import core_count
from rulec.build.project import Project
from rulec.build.run import Run
from rulec.build.staleness import Staleness
from rulec.build.stamps import Stamps

_INTERRUPTED = 130


class _Command(DoitCmdBase):  # type: ignore[misc]
    task_list: list[DoitTask]
    sel_tasks: list[str]

    @property
    def project(self) -> Project:
        project: Project = self.loader.project
        return project

    @cached_property
    def staleness(self) -> Staleness:
        return Staleness(self.project, self.journal)

    @cached_property
    def journal(self) -> Journal:
        return Journal(self.project.folder.journal)

    def add_our_tasks(self) -> None:
        graph = self.project.graph
        self.task_list += [make_task(graph, name, graph.needs(name)) for name in graph.names()]

    def named(self, words: Iterable[str]) -> list[str]:
        names = [*self.project.graph.names(), *(task.name for task in self.task_list)]
        typed = (as_task_name(word, self.project.graph) for word in words)
        return expand(typed, dict.fromkeys(names))

    def with_members(self, words: Iterable[str]) -> list[str]:
        """Stock doit goes only one level into a group."""
        graph = self.project.graph
        return list(dict.fromkeys(m for name in self.named(words) for m in graph.members(name)))


class RunCommand(_Command, cmd_run.Run):  # type: ignore[misc]
    @without_traceback()
    def _execute(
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
        PythonAction.pm_pdb = pdb
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            with ExitStack() as exits:
                if isinstance(outfile, str):
                    outfile = exits.enter_context(open(outfile, "w", encoding="utf-8"))
                colour = is_terminal(outfile) and not os.environ.get("NO_COLOR")
                workers = num_process if num_process > 0 else core_count()
                run = Run(self.project, exits, workers=workers, always=always, colour=colour)
                control = self._select(run, single, auto_delayed_regex)
                reporter = self.reporters.get(reporter, reporter)
                if isinstance(reporter, type):
                    reporter = reporter(outfile, {"failure_verbosity": failure_verbosity})
                stream = Stream(verbosity, force_verbosity)
                runner = PoolRunner(run, self.dep_manager, reporter, continue_, always, stream)
                return int(runner.run_all(control.task_dispatcher()))
        except KeyboardInterrupt:
            print("Interrupted.", file=sys.stderr)
            return _INTERRUPTED

    def _select(self, run: Run, single: bool, auto_delayed_regex: bool) -> Control:
        graph = self.project.graph
        for word in self.sel_tasks:
            names = graph.members(word) if word == EVERY_IMAGE else matching(word, graph.images)
            self.project.images_asked_for.update(graph.images[name] for name in names)
        control = Control(self.task_list, graph, partial(self._make, run), auto_delayed_regex)
        reached = control.reached_by(self.sel_tasks)
        run.ask_for(reached)
        control.process(self.sel_tasks)
        self.project.selection = list(self.sel_tasks)
        for task in self.task_list:
            if isinstance(task, PublishingTask) and task.name in reached:
                task.join(run, reached)
        if single:  # rulec's tasks keep what they need: on stale inputs, a pass would be false
            for task in map(control.tasks.__getitem__, control.selected_tasks):
                if not is_ours(task) and not task.has_subtask:
                    task.task_dep = []
        return control

    def _make(self, run: Run, name: str) -> DoitTask:
        run.select(name)
        return make_task(self.project.graph, name, run.waits_for(name), run.images_to_build(name))


class ListCommand(_Command, cmd_list.List):  # type: ignore[misc]
    @without_traceback()
    def _execute(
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
        self.add_our_tasks()
        names = self.named(pos_args)
        if subtasks:  # `rule:ID` is not its members' parent, as doit sees it
            wholes = [name for name in names if name.startswith(f"{EVERY_RULE}:")]
            names += self.with_members(wholes)
        if status:
            self.project.require_rules()
            stamps = Stamps(self.project, self.journal, self.staleness)
            for rule_id in self.project.graph.rules:
                self.staleness.assume(stamps.statuses(rule_id))
        super()._execute(subtasks, quiet, status, private, list_deps, template, sort, names)
        return 0

    def _print_task(
        self,
        template: str,
        task: DoitTask,
        status: bool,
        list_deps: bool,
        tasks: dict[str, DoitTask],
    ) -> None:
        if status and not self.dep_manager.status_is_ignore(task):
            graph = self.project.graph
            ours = [task.name] if is_ours(task) else filter(graph.__contains__, task.task_dep)
            states = {self.staleness.of(name).state for name in ours}
            if is_ours(task) or "run" in states:
                letter = "R" if "run" in states else "S" if "skipped" in states else "U"
                template, status = template.replace("{status}", letter), False
        super()._print_task(template, task, status, list_deps, tasks)


class InfoCommand(_Command, cmd_info.Info):  # type: ignore[misc]
    @without_traceback()
    def _execute(self, pos_args: list[str], hide_status: bool) -> int:
        names = self.named(pos_args)
        if len(names) != 1 or names[0] not in self.project.graph:
            return int(super()._execute(names, hide_status))
        return self._describe(names[0], hide_status)

    def _describe(self, name: str, hide_status: bool) -> int:
        graph, folder = self.project.graph, self.project.folder
        found = self.staleness.of(name)
        tasks = [graph.tasks[member] for member in graph.members(name) if member in graph.tasks]
        self.outstream.write(f"\n{name}\n")
        if not hide_status:
            self._section("status", found.state, " * ", found.reasons)
        self._section("task_dep", "", " - ", graph.needs(name))
        if name in graph.tasks:
            self._section("file_dep", "", " - ", self.staleness.files_read(tasks[0]))
        outputs = [folder.path(task.rule.id, output) for task in tasks for output in task.outputs]
        self._section("targets", "", " - ", outputs)
        return int(not hide_status and found.state in ("run", "skipped"))

    def _section(self, title: str, value: str, bullet: str, items: Iterable[str]) -> None:
        lines = "".join(f"{bullet}{item}\n" for item in items)
        if value or lines:
            self.outstream.write(f"\n{title:11}: {value}".rstrip() + f"\n{lines}")


class CleanCommand(_Command, cmd_clean.Clean):  # type: ignore[misc]
    @without_traceback()
    def _execute(
        self, dryrun: bool, cleandep: bool, cleanall: bool, cleanforget: bool, pos_args: list[str]
    ) -> None:
        self._whole = cleanall or EVERY_RULE in self.sel_tasks
        self.add_our_tasks()
        names = self.with_members(pos_args)
        if names or not pos_args or cleanall:
            super()._execute(dryrun, cleandep, cleanall, cleanforget, names)
        else:
            self.clean_tasks([], dryrun, cleanforget)

    def clean_tasks(self, tasks: list[DoitTask], dryrun: bool, cleanforget: bool) -> None:
        super().clean_tasks([task for task in tasks if not is_ours(task)], dryrun, cleanforget)
        graph = self.project.graph
        ours = [graph.tasks[task.name] for task in tasks if task.name in graph.tasks]
        if (ours or self._whole) and self.project.folder.root.exists():
            with open_build(self.project) as build:
                for path in build.clean(ours, whole=self._whole, dry=dryrun):
                    self.outstream.write(f"{'would remove' if dryrun else 'removing'} {path}\n")


class ForgetCommand(_Command, cmd_forget.Forget):  # type: ignore[misc]
    @without_traceback()
    def _execute(self, forget_sub: bool, forget_disable_default: bool, forget_all: bool) -> None:
        self.add_our_tasks()
        self.sel_tasks = self.with_members(self.sel_tasks)
        forget_own = self.dep_manager.remove
        with open_build(self.project) as build:

            def forget(name: str) -> None:
                forget_own(name)
                build.journal.forget([name])

            self.dep_manager.remove = forget
            for name in build.journal.names() if forget_all else ():
                forget(name)
            super()._execute(forget_sub, forget_disable_default, forget_all)


class IgnoreCommand(_Command, cmd_ignore.Ignore):  # type: ignore[misc]
    @without_traceback()
    def _execute(self, pos_args: list[str]) -> None:
        self.add_our_tasks()
        super()._execute(self.with_members(pos_args))


class HelpCommand(_Command, cmd_help.Help):  # type: ignore[misc]
    @without_traceback()
    def _execute(self, pos_args: list[str]) -> bool:
        self.add_our_tasks()
        return bool(super()._execute(pos_args))


REPLACEMENTS: dict[type, type] = {
    cmd_run.Run: RunCommand,
    cmd_list.List: ListCommand,
    cmd_info.Info: InfoCommand,
    cmd_clean.Clean: CleanCommand,
    cmd_forget.Forget: ForgetCommand,
    cmd_ignore.Ignore: IgnoreCommand,
    cmd_help.Help: HelpCommand,
}
