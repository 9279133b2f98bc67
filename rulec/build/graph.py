"""Makes the task graph, as plain data, from paths and settings. No rule is read for it."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

from rulec.build import ProjectError
from rulec.build.discovery import RuleFile
from rulec.build.jobs import (
    CERTIFICATE,
    EVIDENCE,
    FINDINGS,
    MODEL,
    TABLES,
    VECTORS,
    VERDICTS,
    result_file,
)
from rulec.run import ROUTES
from rulec.targets import TARGETS
from rulec.toolchains import IMAGES
from rulec.toolchains.catalogue import MODEL_CHECKER, ON_REQUEST_IMAGES, start_rank

EVERY_RULE = "rule"
EVERY_IMAGE = "toolchain"
NIGHTLY = "nightly"
STAGES = {
    "parse": "Read each rule into its typed model",
    "prove": "Prove each rule free of gaps, overlaps, dead rows, unit mix-ups and overflow",
    "certificate": "Write the evidence as a certificate",
    "recheck": "Check each certificate with two programs that share nothing with rulec",
    "gen": "Generate code for each target",
    "vectors": "Find test calls and their expected answers",
    "coverage": "Audit the vectors against each rule's obligations",
    "test": "Run the generated code on the vectors, by each route",
    "modelcheck": "Model-check the generated Rust against the certificate's tables",
    "doc": "Write each rule's page for the approver",
}
_YIELDING = (NIGHTLY, "modelcheck", "doc")
"""A user's task may have one of these names, as it could before they were rulec's."""

_Value = TypeVar("_Value")


class Task(NamedTuple):
    """One task of one rule. Outputs are files or folders directly in the rule's folder."""

    name: str
    rule: RuleFile
    stage: str
    variant: str  # the target, route or re-checker, where a stage has several
    outputs: tuple[str, ...]
    reads: dict[str, str]  # an output that it is given, and the task that writes that
    needs: tuple[str, ...]  # the tasks that must pass first: those, and any it only waits for
    reads_rule: bool
    toolchain: str  # where it runs, if not simply in a worker
    on_request: bool  # `rule` and a bare `doit` leave it out

    @property
    def is_optional(self) -> bool:
        """Whether a run can pass without it."""
        return self.on_request or self.stage in ("gen", "test", "doc")


def tasks_of(rule: RuleFile, targets: Collection[str]) -> list[Task]:
    """A rule's tasks, each after those that it needs."""
    label = rule.label
    tasks = []
    writers: dict[str, str] = {}

    def add(
        stage: str,
        variant: str = "",
        *,
        writes: Sequence[str] = (),
        reads: Sequence[str] = (),
        after: Sequence[str] = (),
        rule_text: bool = False,
        toolchain: str = "",
        on_request: bool = False,
    ) -> str:
        name = f"{stage}:{label}:{variant}" if variant else f"{stage}:{label}"
        outputs = tuple(writes) or (result_file(stage, variant),)
        given = {output: writers[output] for output in reads}
        needs = tuple(dict.fromkeys([*given.values(), *after]))
        task = Task(
            name, rule, stage, variant, outputs, given, needs, rule_text, toolchain, on_request
        )
        tasks.append(task)
        writers.update(dict.fromkeys(outputs, name))
        return name

    parse = add("parse", writes=[MODEL], rule_text=True)
    add("prove", writes=[EVIDENCE, FINDINGS, VERDICTS], after=[parse], rule_text=True)
    add("certificate", writes=[CERTIFICATE, TABLES], reads=[MODEL, EVIDENCE])
    recheck = add("recheck", "python", reads=[CERTIFICATE], rule_text=True)
    add("recheck", "lean", reads=[CERTIFICATE], rule_text=True, toolchain="lean", on_request=True)
    for target in targets:
        add("gen", target, writes=[target], reads=[MODEL, VERDICTS], after=[recheck])
    add("vectors", writes=[VECTORS], reads=[MODEL, VERDICTS])
    add("coverage", reads=[MODEL, VERDICTS, VECTORS])
    for route_id, route in ROUTES.items():
        if route.target in targets:
            add("test", route_id, reads=[route.target, VECTORS], toolchain=route.toolchain)
    if "rust" in targets:
        add("modelcheck", reads=["rust", TABLES], toolchain=MODEL_CHECKER, on_request=True)
    add("doc", writes=["doc"], after=[recheck], rule_text=True)
    return tasks


def with_later_tasks(task: Task) -> list[Task]:
    """A task and all that builds on it, whichever targets are chosen."""
    found = {task.name: task}
    for other in tasks_of(task.rule, TARGETS):
        if any(need in found for need in other.needs):
            found[other.name] = other
    return list(found.values())


@cache
def possible_outputs() -> frozenset[str]:
    """Every name that rulec may write in a rule's folder."""
    return frozenset(name for task in tasks_of(RuleFile("", ""), TARGETS) for name in task.outputs)


def labels_in(name: str) -> tuple[str, str]:
    """One of these is the label of the task's rule, which may itself hold a colon."""
    rest = name.partition(":")[2]
    return rest, rest.rpartition(":")[0]


class _Lazy(Mapping[str, _Value]):
    def __init__(
        self, keys: Callable[[], Iterable[str]], find: Callable[[str], _Value | None]
    ) -> None:
        self._keys = keys
        self._find = find
        self._found: dict[str, _Value | None] = {}

    def __getitem__(self, key: str) -> _Value:
        if key not in self._found:
            self._found[key] = self._find(key)
        if (value := self._found[key]) is None:
            raise KeyError(key)
        return value

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys())

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return any(True for _ in self)


class Graph:
    """Tasks and images by task name, and the groups: `STAGE`, `rule:ID`, `rule` and so on.

    A rule's tasks are made when they are first asked for, as most runs need those of few rules.
    Groups and lists hold only the rules of this run's shard; the others are found by name.
    """

    def __init__(self, rules: Sequence[RuleFile]) -> None:
        _refuse_nesting_in_outputs(rules)
        self._by_label = {rule.label: rule for rule in rules}
        self.rules = {rule.id: rule for rule in rules}
        self.whole_rules = {f"{EVERY_RULE}:{label}": rule for label, rule in self._by_label.items()}
        self.images = {f"{EVERY_IMAGE}:{image}": image for image in IMAGES}
        self.tasks_by_rule = _Lazy(self.rules.keys, self._tasks_of_rule)
        self.tasks = _Lazy(lambda: (task.name for task in self._all_tasks()), self._task)
        self._group_names = dict.fromkeys(
            [*STAGES, EVERY_RULE, NIGHTLY, EVERY_IMAGE, *self.whole_rules]
        )
        self.groups = _Lazy(self._group_names.keys, self._group)

    def yield_to(self, own_tasks: Collection[str]) -> None:
        """Drops the groups whose names the user's tasks may keep. `doc:*` still finds the tasks."""
        for name in _YIELDING:
            if name in own_tasks:
                del self._group_names[name]

    def _tasks_of_rule(self, rule_id: str) -> list[Task] | None:
        rule = self.rules.get(rule_id)
        return tasks_of(rule, rule.targets) if rule else None

    def _all_tasks(self) -> Iterator[Task]:
        rules = (rule for rule in self.rules.values() if rule.in_shard)
        return (task for rule in rules for task in self.tasks_by_rule[rule.id])

    def _task(self, name: str) -> Task | None:
        if name not in self._group_names:
            for rule in filter(None, map(self._by_label.get, labels_in(name))):
                for task in self.tasks_by_rule[rule.id]:
                    if task.name == name:
                        return task
        return None

    def _group(self, name: str) -> list[str] | None:
        if name not in self._group_names:
            return None
        if rule := self.whole_rules.get(name):
            return [task.name for task in self.usual_tasks(rule.id)]
        if name in STAGES:
            return [task.name for task in self._all_tasks() if task.stage == name]
        if name == NIGHTLY:
            return [EVERY_RULE, *(task.name for task in self._all_tasks() if task.on_request)]
        if name == EVERY_RULE:
            return [whole for whole, rule in self.whole_rules.items() if rule.in_shard]
        if name == EVERY_IMAGE:
            return [task for task, image in self.images.items() if image not in ON_REQUEST_IMAGES]
        return None

    def usual_tasks(self, rule_id: str) -> list[Task]:
        """Those that `rule:ID` stands for."""
        return [task for task in self.tasks_by_rule[rule_id] if not task.on_request]

    def on_request_after(self, task: Task) -> list[Task]:
        """The tasks that give a verdict on this one's outputs, but that a run may leave out.

        Nothing else would remove such a verdict when those outputs change or go.
        """
        others = self.tasks_by_rule[task.rule.id]
        return [other for other in others if other.on_request and task.name in other.reads.values()]

    def __contains__(self, name: str) -> bool:
        return name in self._group_names or name in self.images or name in self.tasks

    def names(self) -> list[str]:
        groups = [name for name in self._group_names if name not in self.whole_rules]
        groups += self.groups[EVERY_RULE]
        return [*groups, *(task.name for task in self._all_tasks()), *self.images]

    def names_in_other_shards(self) -> Iterator[str]:
        for whole, rule in self.whole_rules.items():
            if not rule.in_shard:
                yield from (whole, *(task.name for task in self.tasks_by_rule[rule.id]))

    def needs(self, name: str) -> Sequence[str]:
        return self.tasks[name].needs if name in self.tasks else self.groups.get(name, ())

    def with_needs(self, names: Iterable[str]) -> set[str]:
        """These tasks and all that must pass before them."""
        found, waiting = set[str](), list(names)
        while waiting:
            if (name := waiting.pop()) not in found:
                found.add(name)
                waiting += self.needs(name)
        return found

    def members(self, name: str) -> list[str]:
        """The tasks or images that a name stands for."""
        if name in self._group_names:
            return [task for member in self.groups[name] for task in self.members(member)]
        return [name]

    def rank(self, name: str) -> int:
        """Of the ready tasks, the lowest starts first. Early stages lead, so findings come soon."""
        if (task := self.tasks.get(name)) is None:
            return -1
        rank = list(STAGES).index(task.stage)
        return rank + start_rank(task.toolchain) if task.stage == "test" else rank

    def writer_of(self, path: Sequence[str]) -> str | None:
        """The task that writes a path, given by its parts below the build folder."""
        for depth in range(1, len(path)):
            for task in self.tasks_by_rule.get("/".join(path[:depth]), ()):
                if path[depth] in task.outputs:
                    return task.name
        return None


def matching(pattern: str, names: Iterable[str]) -> list[str]:
    """Only `*` is special, so that an id may hold `[` or `?`."""
    expression = re.compile(".*".join(map(re.escape, pattern.split("*"))))
    return [name for name in names if expression.fullmatch(name)]


def _refuse_nesting_in_outputs(rules: Sequence[RuleFile]) -> None:
    by_id = {rule.id: rule for rule in rules}
    for rule in rules:
        parts = rule.id.split("/")
        for depth in range(1, len(parts)):
            outer = by_id.get("/".join(parts[:depth]))
            # Some file systems ignore case.
            if outer and parts[depth].lower() in possible_outputs():
                raise ProjectError(
                    f"{rule.path} would be built inside {parts[depth]!r}, "
                    f"an output of {outer.path}; rename one"
                )
