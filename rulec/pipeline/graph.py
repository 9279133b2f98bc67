"""The task graph, as plain data. It follows from paths and settings; no rule is read for it."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from rulec.pipeline.discovery import RuleFile
from rulec.pipeline.jobs import (
    CERTIFICATE,
    EVIDENCE,
    FINDINGS,
    MODEL,
    VECTORS,
    VERDICTS,
    result_file,
)
from rulec.pipeline.settings import ProjectError
from rulec.run import ROUTES
from rulec.targets import TARGETS
from rulec.toolchains import IMAGES, TOOLCHAINS

EVERY_RULE = "rule"
EVERY_IMAGE = "toolchain"
STAGES = {
    "parse": "Read each rule into its typed model",
    "prove": "Prove each rule free of gaps, overlaps, dead rows, unit mix-ups and overflow",
    "certificate": "Write the evidence as a certificate",
    "recheck": "Check each certificate with two programs that share nothing with rulec",
    "gen": "Generate code for each target",
    "vectors": "Find test calls and their expected answers",
    "coverage": "Audit the vectors against each rule's obligations",
    "test": "Run the generated code on the vectors, by each route",
}
_SLOWEST_FIRST = ("swift", "rust", "node", "java", "postgres", "go")  # images


class Step(NamedTuple):
    """One task of one rule. Outputs are files or folders directly in the rule's folder."""

    name: str
    rule: RuleFile
    stage: str
    variant: str  # the target, route or re-checker, where a stage has several
    outputs: tuple[str, ...]
    reads: dict[str, str]  # an output that it is given, and the task that writes that
    needs: tuple[str, ...]  # the tasks that must pass first: those, and any it only waits for
    reads_source: bool
    toolchain: str  # where it runs, if not simply in a worker
    on_request: bool  # `rule` and a bare `doit` leave it out


def steps_of(rule: RuleFile, targets: Collection[str]) -> list[Step]:
    """A rule's tasks, each after those that it needs."""
    label = rule.label
    steps = []
    writers: dict[str, str] = {}

    def add(
        stage: str,
        variant: str = "",
        *,
        writes: Sequence[str] = (),
        reads: Sequence[str] = (),
        after: Sequence[str] = (),
        source: bool = False,
        toolchain: str = "",
        on_request: bool = False,
    ) -> str:
        name = f"{stage}:{label}:{variant}" if variant else f"{stage}:{label}"
        outputs = tuple(writes) or (result_file(stage, variant),)
        given = {output: writers[output] for output in reads}
        needs = tuple(dict.fromkeys([*given.values(), *after]))
        step = Step(
            name, rule, stage, variant, outputs, given, needs, source, toolchain, on_request
        )
        steps.append(step)
        writers.update(dict.fromkeys(outputs, name))
        return name

    parse = add("parse", writes=[MODEL], source=True)
    add("prove", writes=[EVIDENCE, FINDINGS, VERDICTS], after=[parse], source=True)
    add("certificate", writes=[CERTIFICATE], reads=[MODEL, EVIDENCE])
    recheck = add("recheck", "python", reads=[CERTIFICATE], source=True)
    add("recheck", "lean", reads=[CERTIFICATE], source=True, toolchain="lean", on_request=True)
    for target in targets:
        add("gen", target, writes=[target], reads=[MODEL, VERDICTS], after=[recheck])
    add("vectors", writes=[VECTORS], reads=[MODEL, VERDICTS])
    add("coverage", reads=[MODEL, VERDICTS, VECTORS])
    for route_id, route in ROUTES.items():
        if route.target in targets:
            add("test", route_id, reads=[route.target, VECTORS], toolchain=route.toolchain)
    return steps


def with_later_steps(step: Step) -> list[Step]:
    """A step and all that builds on it, whichever targets are chosen."""
    found = {step.name: step}
    for other in steps_of(step.rule, TARGETS):
        if any(need in found for need in other.needs):
            found[other.name] = other
    return list(found.values())


@cache
def possible_outputs() -> frozenset[str]:
    """Every name that rulec may write in a rule's folder."""
    return frozenset(name for step in steps_of(RuleFile("", ""), TARGETS) for name in step.outputs)


class Graph:
    """Steps and images by task name, and the groups `STAGE`, `rule:ID`, `rule`, `toolchain`."""

    def __init__(self, rules: Sequence[RuleFile], targets: Collection[str]) -> None:
        _refuse_nesting_in_outputs(rules)
        self.steps: dict[str, Step] = {}
        self.steps_by_rule = {rule.id: steps_of(rule, targets) for rule in rules}
        self.groups: dict[str, list[str]] = {name: [] for name in (*STAGES, EVERY_RULE)}
        self.images = {f"{EVERY_IMAGE}:{image}": image for image in IMAGES}
        self.groups[EVERY_IMAGE] = list(self.images)
        for rule in rules:
            steps = self.steps_by_rule[rule.id]
            whole_rule = f"{EVERY_RULE}:{rule.label}"
            self.groups[EVERY_RULE].append(whole_rule)
            self.groups[whole_rule] = [step.name for step in steps if not step.on_request]
            for step in steps:
                self.steps[step.name] = step
                self.groups[step.stage].append(step.name)

    def __contains__(self, name: object) -> bool:
        return name in self.steps or name in self.groups or name in self.images

    def names(self) -> list[str]:
        return [*self.groups, *self.steps, *self.images]

    def needs(self, name: str) -> Sequence[str]:
        return self.steps[name].needs if name in self.steps else self.groups.get(name, ())

    def members(self, name: str) -> list[str]:
        """The steps or images that a name stands for."""
        if name in self.groups:
            return [step for member in self.groups[name] for step in self.members(member)]
        return [name]

    def rank(self, name: str) -> int:
        """Of the tasks that are ready, the lowest starts first.

        Early stages lead, so that findings come soon. Slow tests lead the others, so that the run
        does not end with one core waiting for a compiler.
        """
        if (step := self.steps.get(name)) is None:
            return -1
        rank = list(STAGES).index(step.stage)
        if step.stage != "test":
            return rank
        image = TOOLCHAINS[step.toolchain].image
        return rank + [*_SLOWEST_FIRST, image].index(image)

    def writer_of(self, path: Sequence[str]) -> str | None:
        """The task that writes a path, given by its parts below the build folder."""
        for depth in range(1, len(path)):
            for step in self.steps_by_rule.get("/".join(path[:depth]), ()):
                if path[depth] in step.outputs:
                    return step.name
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
