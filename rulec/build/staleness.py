"""Whether each task is up to date, and if not, why. Nothing here writes."""

import posixpath
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from rulec.build import files
from rulec.build.fingerprint import Code
from rulec.build.graph import Step
from rulec.build.jobs import Outcome
from rulec.build.journal import Journal, Record
from rulec.build.project import Project
from rulec.build.sources import Sources
from rulec.targets import TARGETS
from rulec.toolchains import TOOLCHAINS, Resolver, Skip, Toolchain
from rulec.toolchains.catalogue import MODEL_CHECKER

State = Literal["up-to-date", "run", "skipped", "declined"]


class Standing(NamedTuple):
    """A test is `declined` when its target has no code for the rule: there is nothing to run."""

    state: State
    reasons: tuple[str, ...] = ()


UP_TO_DATE = Standing("up-to-date")


def referenced_file(step: Step, reference: str) -> str:
    return posixpath.join(posixpath.dirname(step.rule.path), reference)


def source_files(step: Step, references: Iterable[str]) -> list[str]:
    return [step.rule.path, *(referenced_file(step, name) for name in references)]


class Staleness:
    def __init__(self, project: Project, journal: Journal) -> None:
        self.sources = Sources()
        self.code = Code()
        self.new_stamps: dict[str, str] = {}  # for outputs that had to be read to be recognised
        self._project = project
        self._journal = journal
        self._resolver = Resolver(project.settings.toolchains)
        self._docker = Resolver("docker")
        self._known: dict[str, Standing] = {}

    def of(self, name: str) -> Standing:
        if name not in self._known:
            graph = self._project.graph
            if name in graph.steps:
                self._known[name] = self._of_step(graph.steps[name])
            elif name in graph.images:
                self._known[name] = self._of_image(graph.images[name])
            else:
                return self._of_group(graph.members(name))
        return self._known[name]

    def passed(self, step: Step) -> None:
        """Takes note that a step has just run, so that those that waited for it can be judged."""
        for other in self._project.graph.steps_by_rule[step.rule.id]:
            if self._known.get(other.name, UP_TO_DATE).state == "run":
                del self._known[other.name]
        self._known[step.name] = UP_TO_DATE
        self.new_stamps.pop(step.name, None)

    def assume(self, standings: Iterable[tuple[str, Standing]]) -> None:
        self._known.update(standings)

    def start_afresh(self) -> None:
        """Forgets every verdict, and every file that has been read."""
        self.sources = Sources()
        self._known.clear()

    def toolchain(self, name: str) -> Toolchain | Skip:
        if name == MODEL_CHECKER:
            name = self._project.settings.model_checker
        being_built = TOOLCHAINS[name].image in self._project.images_asked_for
        if being_built and self._project.settings.toolchains == "auto":
            return self._docker.resolve(name)
        return self._resolver.resolve(name)

    def generated(self, step: Step) -> Outcome:
        """What `gen` said about the code that a step reads, if it reads any."""
        writers = (writer for output, writer in step.reads.items() if output in TARGETS)
        return next((self._journal[writer].outcome for writer in writers), Outcome())

    def key(self, step: Step, references: Iterable[str]) -> dict[str, str]:
        """All that decides a step's outputs. The steps that it needs must be up to date."""
        key = {"rulec": self.code.fingerprint(step.stage, step.variant)}
        for output, writer in step.reads.items():
            key[f"input {output}"] = self._journal[writer].outputs[output]
        if step.reads_source:
            for path in source_files(step, references):
                key[f"file {path}"] = self.sources.get(path).digest
        if step.toolchain and isinstance(toolchain := self.toolchain(step.toolchain), Toolchain):
            key["the toolchain"] = toolchain.identity
        return key

    def files_read(self, step: Step) -> list[str]:
        paths = [self._project.folder.path(step.rule.id, output) for output in step.reads]
        if step.reads_source:
            record = self._journal.get(step.name)
            paths += source_files(step, record.references if record else ())
        return paths

    def _of_step(self, step: Step) -> Standing:
        if waiting := [need for need in step.needs if self.of(need).state == "run"]:
            return Standing("run", tuple(f"it needs {need}, which is stale" for need in waiting))
        if declined := self.generated(step).declined:
            return Standing("declined", (declined,))
        if step.toolchain and isinstance(toolchain := self.toolchain(step.toolchain), Skip):
            return Standing("skipped", (toolchain.reason,))
        if (record := self._journal.get(step.name)) is None:
            return Standing("run", ("no pass is on record",))
        reasons = (*self._changes(step, record), *self._damage(step, record))
        return Standing("run", reasons) if reasons else UP_TO_DATE

    def _changes(self, step: Step, record: Record) -> Iterator[str]:
        key = self.key(step, record.references)
        if key != record.key:
            for part in key | record.key:
                if key.get(part) != record.key.get(part):
                    yield f"{part} has changed"

    def _damage(self, step: Step, record: Record) -> list[str]:
        paths = {name: self._project.folder.path(step.rule.id, name) for name in step.outputs}
        stamp = files.stamp(paths.values())
        if stamp and stamp == record.stamp:
            return []
        faults = (files.fault(path, record.outputs.get(name)) for name, path in paths.items())
        damage = [fault for fault in faults if fault]
        if stamp and not damage:
            self.new_stamps[step.name] = stamp
        return damage

    def _of_image(self, image: str) -> Standing:
        user = next(name for name, parts in TOOLCHAINS.items() if parts.image == image)
        found = self._docker.resolve(user)
        if isinstance(found, Skip):
            return Standing("run", (found.reason,))
        return Standing("run", ("the image is not built",)) if found.needs_build else UP_TO_DATE

    def _of_group(self, members: list[str]) -> Standing:
        worst_first: tuple[State, ...] = ("run", "skipped")
        for state in worst_first:
            if found := [name for name in members if self.of(name).state == state]:
                return Standing(state, tuple(f"{n}: {self.of(n).reasons[0]}" for n in found))
        return UP_TO_DATE
