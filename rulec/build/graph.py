"""Makes the task graph, as plain data, from paths and settings. No rule is parsed for it."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, partial

import msgspec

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
    "equivalence": "Prove that the program which every target spells computes the rule",
    "gen": "Generate code for each target",
    "vectors": "Find test calls and their expected answers",
    "coverage": "Audit the vectors against each rule's obligations",
    "test": "Run the generated code on the vectors, by each route",
    "modelcheck": "Model-check the generated Rust against the certificate's tables",
    "doc": "Write each rule's page for the approver",
}
SEARCHING = ("parse", "prove", "equivalence", "vectors", "coverage", "doc")
"""The stages whose results depend on the budget."""
_YIELDING = (NIGHTLY, "equivalence", "modelcheck", "doc")
"""A user's task may have one of these names, as it could before they were rulec's."""


class Task(msgspec.Struct, gc=False):
    """One task of one rule. Outputs are files or folders directly in the rule's folder."""

    rule: RuleFile
    stage: str
    variant: str = ""  # the target, route or re-checker, where a stage has several
    outputs: Sequence[str] = ()  # by default, the file with its verdict
    reads: dict[str, "Task"] = {}  # an output that it is given, and the task that writes that
    after: "Task | None" = None  # a task that it only waits for
    reads_rule: bool = False
    toolchain: str = ""  # where it runs, if not simply in a worker
    name: str = ""

    def __post_init__(self) -> None:
        self.name = f"{self.stage}:{self.rule.label}{':' if self.variant else ''}{self.variant}"
        self.outputs = self.outputs or [result_file(self.stage, self.variant)]

    @property
    def needs(self) -> list[str]:
        """The tasks that must pass first."""
        return list({task.name: None for task in (*self.reads.values(), self.after) if task})

    @property
    def on_request(self) -> bool:
        """Whether `rule` and a bare `doit` leave it out."""
        return self.stage == "modelcheck" or (self.stage, self.variant) == ("recheck", "lean")

    @property
    def is_optional(self) -> bool:
        """Whether a run can pass without it."""
        return self.on_request or self.stage in ("gen", "test", "doc")


def tasks_of(rule: RuleFile, targets: Collection[str]) -> list[Task]:
    """A rule's tasks, each after those that it needs."""
    task = partial(Task, rule)
    if rule.is_shared:
        return [task("prove", outputs=[FINDINGS], reads_rule=True)]
    parse = task("parse", outputs=[MODEL], reads_rule=True)
    prove = task("prove", outputs=[EVIDENCE, FINDINGS, VERDICTS], after=parse, reads_rule=True)
    proof, proved = {MODEL: parse, EVIDENCE: prove}, {MODEL: parse, VERDICTS: prove}
    certificate = task("certificate", outputs=[CERTIFICATE, TABLES], reads=proof)
    recheck = task("recheck", "python", reads={CERTIFICATE: certificate}, reads_rule=True)
    lean = task("recheck", "lean", reads=recheck.reads, reads_rule=True, toolchain="lean")
    equivalence = task("equivalence", reads=proved, after=recheck)
    gen = {each: task("gen", each, outputs=[each], reads=proved, after=recheck) for each in targets}
    vectors = task("vectors", outputs=[VECTORS], reads=proved)
    coverage = task("coverage", reads={**proved, VECTORS: vectors})
    tasks = [
        parse,
        prove,
        certificate,
        recheck,
        lean,
        equivalence,
        *gen.values(),
        vectors,
        coverage,
    ]
    for route in ROUTES.values():
        if route.target in targets:
            reads = {route.target: gen[route.target], VECTORS: vectors}
            tasks.append(task("test", route.id, reads=reads, toolchain=route.toolchain))
    if "rust" in targets:
        reads = {"rust": gen["rust"], TABLES: certificate}
        tasks.append(task("modelcheck", reads=reads, toolchain=MODEL_CHECKER))
    return [*tasks, task("doc", outputs=["doc"], after=recheck, reads_rule=True)]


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


class Graph:
    """Tasks and images by task name, and the groups: `STAGE`, `rule:ID`, `rule` and so on.

    A rule's tasks are made when they are first asked for, as most runs need those of few rules.
    Groups and lists hold only the rules of this run's shard; the others are found by name.
    """

    def __init__(self, rules: Sequence[RuleFile]) -> None:
        _refuse_nesting_in_outputs(rules)
        self._by_label = {rule.label: rule for rule in rules}
        self.rules = {rule.id: rule for rule in rules}
        self.shard = [rule for rule in rules if rule.in_shard]
        self.whole_rules = {f"{EVERY_RULE}:{label}": rule for label, rule in self._by_label.items()}
        self.images = {f"{EVERY_IMAGE}:{image}": image for image in IMAGES}
        self.groups = dict.fromkeys([*STAGES, EVERY_RULE, NIGHTLY, EVERY_IMAGE, *self.whole_rules])
        self.tasks_of = cache(lambda rule: tasks_of(rule, rule.targets))
        self.find = cache(self._find)

    def yield_to(self, own_tasks: Collection[str]) -> None:
        """Drops the groups whose names the user's tasks may keep. `doc:*` still finds the tasks."""
        for name in _YIELDING:
            if name in own_tasks:
                del self.groups[name]

    def _find(self, name: str) -> Task | None:
        """None for a group or an image. A rule's label may itself hold a colon."""
        rest = "" if name in self.groups else name.partition(":")[2]
        rules = filter(None, map(self._by_label.get, (rest, rest.rpartition(":")[0])))
        return next((t for rule in rules for t in self.tasks_of(rule) if t.name == name), None)

    def __getitem__(self, name: str) -> Task:
        if (task := self.find(name)) is None:
            raise KeyError(name)
        return task

    def __contains__(self, name: str) -> bool:
        return name in self.groups or name in self.images or self.find(name) is not None

    def tasks(self) -> Iterator[Task]:
        return (task for rule in self.shard for task in self.tasks_of(rule))

    def tasks_in(self, names: Iterable[str]) -> list[Task]:
        """The tasks that these names stand for."""
        members = (member for name in names for member in self.members(name))
        return list(filter(None, map(self.find, members)))

    def usual_tasks(self, rule: RuleFile) -> list[Task]:
        """Those that `rule:ID` stands for."""
        return [task for task in self.tasks_of(rule) if not task.on_request]

    def on_request_after(self, task: Task) -> list[Task]:
        """The tasks that give a verdict on this one's outputs, but that a run may leave out.

        Nothing else would remove such a verdict when those outputs change or go.
        """
        others = self.tasks_of(task.rule)
        return [other for other in others if other.on_request and task.name in other.needs]

    def names(self, *, of_every_shard: bool = False) -> list[str]:
        rules = self.rules.values() if of_every_shard else self.shard
        groups = [name for name in self.groups if name not in self.whole_rules]
        groups += [f"{EVERY_RULE}:{rule.label}" for rule in rules]
        tasks = (task.name for rule in rules for task in self.tasks_of(rule))
        return [*groups, *tasks, *self.images]

    def needs(self, name: str) -> Sequence[str]:
        """What must pass before a task, or what a group holds."""
        if name not in self.groups:
            return task.needs if (task := self.find(name)) else ()
        if rule := self.whole_rules.get(name):
            return [task.name for task in self.usual_tasks(rule)]
        if name in STAGES:
            return [task.name for task in self.tasks() if task.stage == name]
        if name == NIGHTLY:
            return [EVERY_RULE, *(task.name for task in self.tasks() if task.on_request)]
        if name == EVERY_RULE:
            return [whole for whole, rule in self.whole_rules.items() if rule.in_shard]
        return [task for task, image in self.images.items() if image not in ON_REQUEST_IMAGES]

    def members(self, name: str) -> list[str]:
        """The tasks or images that a name stands for."""
        if name in self.groups:
            return [task for member in self.needs(name) for task in self.members(member)]
        return [name]

    def rank(self, name: str) -> float:
        """Of the ready tasks, the lowest starts first. Early stages lead, so findings come soon."""
        if (task := self.find(name)) is None:
            return -1
        rank = list(STAGES).index(task.stage)
        if task.stage != "test":
            return rank
        # A plain runner is the quickest route, so it is the one to leave for the end of a run.
        return rank + start_rank(task.toolchain) + (ROUTES[task.variant].via == "runner") / 2


def with_needs(names: Iterable[str], needs: Callable[[str], Iterable[str]]) -> set[str]:
    """These tasks and all that must pass before them."""
    found, waiting = set[str](), list(names)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += needs(name)
    return found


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
