"""Presents rulec's graph as doit's Task objects, and finds tasks by what was typed."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy

from doit.exceptions import InvalidCommand, TaskError
from doit.task import Task as DoitTask

from rulec.build.doit import private
from rulec.build.graph import EVERY_IMAGE, EVERY_RULE, NIGHTLY, STAGES, Graph, matching, with_needs
from rulec.paths import as_committed

_DOCS = {
    **STAGES,
    EVERY_RULE: "Do every stage for each rule, as a bare `doit` does",
    NIGHTLY: "Redo every layer for each rule, trusting no earlier result",
    EVERY_IMAGE: "Build the Docker image of each toolchain",
}


def _only_by_run() -> TaskError:
    return TaskError("rulec's tasks can be run by `doit run` only")


class OurTask(DoitTask):  # type: ignore[misc]
    is_to_clean = False

    def clean(self, outstream: object, dryrun: bool) -> None:
        """Outputs are deleted afterwards, together, under the build folder's lock."""
        self.is_to_clean = True


_GROUP, _SINGLE = OurTask("", None), OurTask("", [_only_by_run])


def make_task(graph: Graph, name: str, needs: Iterable[str], images: Sequence[str] = ()) -> OurTask:
    """doit runs the tasks in `images` only if this one turns out to need running.

    It is a copy, as doit's constructor checks every argument, and a project can have 50,000 tasks.
    """
    task = copy(_GROUP if name in graph.groups else _SINGLE)
    group, _, rest = name.partition(":")
    task.name, task.doc = name, _DOCS.get(name, "")
    task.task_dep, task.setup_tasks = list(needs), list(images)
    task.subtask_of, task.has_subtask = group if rest else None, not rest
    return task


def as_task_name(word: str, graph: Graph) -> str:
    """Ids are in NFC, but a shell completes a name as its file has it."""
    return as_committed(word) if word.partition(":")[0] in graph else word


def expand(words: Iterable[str], names: Collection[str]) -> list[str]:
    """The tasks that each word names, or matches with `*`. A word that finds none is an error."""
    found = []
    for word in words:
        if word in names:
            found.append(word)
        elif matches := matching(word, names):
            found += matches
        else:
            raise no_such_task(word)
    return found


def no_such_task(word: str) -> InvalidCommand:
    problem = f"no task matches {word!r}" if "*" in word else f"there is no task {word!r}"
    return InvalidCommand(f"{problem}; `doit list --all` shows them all")


class _OnDemand(dict[str, DoitTask]):
    def __init__(
        self, own: Mapping[str, DoitTask], graph: Graph, make: Callable[[str], DoitTask]
    ) -> None:
        super().__init__(own)
        self._graph = graph
        self._make = make

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or (isinstance(name, str) and name in self._graph)

    def __missing__(self, name: str) -> DoitTask:
        self[name] = self._make(name)
        return self[name]


class LazyControl(private.Control):
    """Makes one of rulec's tasks only when doit reaches it."""

    def __init__(
        self,
        own: list[DoitTask],
        graph: Graph,
        make: Callable[[str], DoitTask],
        auto_delayed_regex: bool,
    ) -> None:
        self._graph = graph
        self._make = make
        super().__init__(own, auto_delayed_regex)

    def reached_by(self, words: list[str]) -> set[str]:
        """What the words name, and what the user's tasks among those need. It makes no task."""
        own = (task for task in self.tasks.values() if not isinstance(task, OurTask))
        needs = {task.name: [*task.task_dep, *task.setup_tasks] for task in own}
        named: list[str] = []
        for word in self._without_arguments(words):
            named += self.matching(word) if "*" in word else [self.targets.get(word, word)]
        return with_needs(named, lambda name: needs.get(name, ()))

    def _without_arguments(self, words: list[str]) -> Iterator[str]:
        for word in words:
            yield word
            if word not in self._graph and word in self.tasks and self.tasks[word].pos_arg:
                return  # the rest is that task's

    def widened(self, tasks: dict[str, DoitTask]) -> dict[str, DoitTask]:
        return _OnDemand(tasks, self._graph, self._make)

    def matching(self, pattern: str) -> list[str]:
        return super().matching(pattern) + matching(pattern, self._graph.names())

    def names_in(self, words: list[str]) -> list[str]:
        for word in self._without_arguments(words):
            if "*" in word and not (
                self.matching(word) or matching(word, self._graph.names(of_every_shard=True))
            ):
                raise no_such_task(word)
        names = super().names_in(words)
        for name in names:
            if name not in self.tasks and name.partition(":")[0] in self._graph:
                raise no_such_task(name)
        return names
