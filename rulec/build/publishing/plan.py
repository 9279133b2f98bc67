"""Compares the services' source trees with what they should hold. Nothing here writes."""

import os
import posixpath
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec.structs import replace

from rulec.build import ProjectError
from rulec.build.build import Build
from rulec.build.discovery import RuleFile
from rulec.build.graph import Task
from rulec.build.jobs import MODEL, Outcome
from rulec.build.per_folder import PerFolder
from rulec.build.project import Project
from rulec.build.publishing import breaking, layout, manifest
from rulec.build.settings import MANIFEST, PUBLISHABLE, Destination
from rulec.core.codec import from_json
from rulec.origin.written import WrittenRule
from rulec.paths import as_stored
from rulec.targets.header import is_generated
from rulec.versions.interface import Interface, interface_of


def tasks_for(project: Project, rule: RuleFile, where: Destination, tested: bool) -> list[Task]:
    """The `gen` for a destination, and then what must also have passed."""
    target = PUBLISHABLE[where.route]
    if target not in rule.targets:
        raise ProjectError(f"{rule.path} is published as {target}, which is not among its targets")
    names = [f"gen:{rule.label}:{target}", f"equivalence:{rule.label}"]
    if tested:
        names += [f"coverage:{rule.label}", f"test:{rule.label}:{where.route}"]
    return [project.graph[name] for name in names]


class Change(NamedTuple):
    path: str
    state: Literal["missing", "stale", "left over"]
    content: bytes | None


class _Members(NamedTuple):
    """The rules that are published in one destination."""

    where: Destination
    code: dict[str, bytes]  # of each, by its path


class Plan:
    """A rule that this run leaves out keeps its files and its names."""

    def __init__(self, build: Build, *, tested: bool) -> None:
        project = build.project
        self._build, self._tested = build, tested
        self._per_folder = PerFolder(project.settings)
        self._real_folder = cache(lambda folder: os.path.realpath(as_stored(folder)))
        self._before = manifest.read()
        self._after = {path: self._before[path] for path in self._left_out(project)}
        replaced = {path: entry for path, entry in self._before.items() if path not in self._after}
        self._releases: dict[str, breaking.Release] = {}
        self._wanted: dict[str, bytes] = {}
        self._modules: dict[str, tuple[str, bytes]] = {}  # by real path: a rule, and its content
        self._members: dict[tuple[str, str], _Members] = {}  # by route and real folder
        self._owners: dict[tuple[str, ...], str] = {}
        self._problems: list[str] = []
        for path, entry in self._after.items():
            self._keep(path, entry)
        for rule in project.graph.shard:
            if not rule.is_shared:
                self._add(rule)
        changing = _files(replaced)
        for members in self._members.values():
            self._add_common_files(members, changing)
        for path, entry in self._after.items():
            self._claim(path, entry)
        for path, entry in self._after.items():
            self._check_modules(path, entry)
        self.notes: list[str] = []  # what the callers of a new version must do
        for message, is_announced in breaking.breaks(replaced, self._releases, _content):
            (self.notes if is_announced else self._problems).append(message)

    @property
    def file_count(self) -> int:
        return len(self._wanted)

    def _left_out(self, project: Project) -> Iterator[str]:
        in_shard = {rule.path: rule.in_shard for rule in project.rules}
        narrowed = "rules" in project.settings.overridden
        for path in self._before:
            if not in_shard.get(path, not (narrowed and os.path.exists(as_stored(path)))):
                yield path

    def _passed_gen(self, rule: RuleFile, where: Destination) -> Task:
        """doit counts a skipped task as a success, so each is judged again here."""
        tasks = tasks_for(self._build.project, rule, where, self._tested)
        for task in tasks:
            status = self._build.staleness.of(task.name)
            if status.state not in ("up-to-date", "declined"):
                raise ProjectError(f"{task.name} has not passed: {status.reasons[0]}")
        return tasks[0]

    def _interface_of(self, rule: RuleFile) -> Interface:
        """From the model that the code was generated from, with its applied rules and contracts."""
        model = self._build.output(self._build.project.graph[f"parse:{rule.label}"], MODEL)
        assert isinstance(model, bytes)
        return interface_of(from_json(model, WrittenRule))

    def _add(self, rule: RuleFile) -> None:
        alias, found, targets, shared = "", {}, set(), set()
        for where in self._per_folder.destinations(rule.path):
            gen = self._passed_gen(rule, where)
            if (code := self._build.journal[gen].outcome).declined:
                self._refuse_withdrawal(rule, where, code)
            else:
                alias, generated = code.alias, self._build.output(gen, gen.variant)
                assert isinstance(generated, dict)
                targets.add(gen.variant)
                own = layout.own_paths(where, alias)
                for name, content in layout.files_for(where, alias, generated).items():
                    found[path := layout.from_root(where, name)] = content
                    if path not in own:
                        shared.add(path)
                        self._add_module(rule, path, content)
                self._join(rule.path, where, found[own[0]])
        if found:
            self._wanted |= found
            interface = self._interface_of(rule)
            self._after[rule.path] = manifest.Entry(
                alias, tuple(sorted(found)), interface, tuple(sorted(shared))
            )
            self._releases[rule.path] = breaking.Release(interface, targets, found)

    def _keep(self, rule_path: str, entry: manifest.Entry) -> None:
        """What a rule outside the run needs of its destinations is read from its published code."""
        for where in self._per_folder.destinations(rule_path):
            if (path := layout.own_paths(where, entry.alias)[0]) in entry.files:
                self._join(rule_path, where, _content(path) or b"")

    def _join(self, rule_path: str, where: Destination, code: bytes) -> None:
        key = where.route, self._real_folder(where.folder)
        members = self._members.setdefault(key, _Members(where, {}))
        if members.where._replace(folder=where.folder) != where:
            self._problems.append(
                f"{next(iter(members.code))} and {rule_path} give {where.folder} different "
                f"settings of `publish.{where.route}`; make them the same"
            )
        members.code[rule_path] = code

    def _add_common_files(self, members: _Members, changing: set[str]) -> None:
        """Each rule lists them, so they go with the last. The run's rules listed `changing`."""
        where, rules = members
        released = rules.keys() & self._releases.keys()
        affected = changing & _files({path: self._after[path] for path in rules})
        if not released and not affected:
            return
        codes = {self._after[path].alias: code for path, code in rules.items()}
        common = layout.common_files(where, codes)
        files = {layout.from_root(where, name): content for name, content in common.items()}
        if not released:  # a rule has left the destination, and the others are outside the run
            files = {path: content for path, content in files.items() if path in affected}
        for path, content in files.items():
            if self._wanted.setdefault(path, content) != content:
                self._problems.append(
                    f"`publish.{where.route}` and something else would both write {path}; "
                    "change an alias or a destination"
                )
        for path in released:
            entry = self._after[path]
            self._after[path] = replace(
                entry,
                files=tuple(sorted({*entry.files, *files})),
                shared=tuple(sorted({*entry.shared, *files})),
            )

    def _add_module(self, rule: RuleFile, path: str, content: bytes) -> None:
        claim = self._real_path(path).casefold()
        other, earlier = self._modules.setdefault(claim, (rule.path, content))
        if earlier != content:
            self._problems.append(
                f"{other} and {rule.path} import different files of `enums` that would both "
                f"be {path}; import one file in both, or rename one"
            )

    def _check_modules(self, rule_path: str, entry: manifest.Entry) -> None:
        """A rule's code was proved for the values that its shared enums had then."""
        for path in entry.shared:
            claim = self._real_path(path).casefold()
            if other := self._owners.get((claim,)):
                self._problems.append(
                    f"{other} and the shared code of {rule_path} would both be {path}; "
                    "change an alias"
                )
            elif rule_path not in self._releases and claim in self._modules:
                other, wanted = self._modules[claim]
                if (found := _content(path)) and not manifest.is_same(found, wanted):
                    self._problems.append(
                        f"{other} would change {path}, which {rule_path} uses too; "
                        "publish them in one run"
                    )

    def _refuse_withdrawal(self, rule: RuleFile, where: Destination, code: Outcome) -> None:
        """A service still calls the code that was published before its target began to decline."""
        paths = set(layout.own_paths(where, code.alias))
        if entry := self._before.get(rule.path):
            names = layout.generated_names(where.route, entry.alias)
            endings = tuple(f"/{name}" for name in names)
            paths.update(path for path in entry.files if f"/{path}".endswith(endings))
        for path in sorted(paths):
            if is_generated(_content(path) or b""):
                self._problems.append(
                    f"{where.route} now declines {rule.path} ({code.declined}), so {path} cannot "
                    "be brought up to date; change the rule back, or move its callers to another "
                    "target and then delete that file"
                )

    def _claim(self, rule_path: str, entry: manifest.Entry) -> None:
        claims: dict[tuple[str, ...], str] = {
            (self._real_path(path).casefold(),): posixpath.dirname(path) or "."
            for path in entry.files
            if path not in entry.shared
        }
        for where in self._per_folder.destinations(rule_path):
            for name in layout.names_taken(where.route, entry.alias):
                claims[self._real_folder(where.folder).casefold(), where.route, name] = where.folder
        for claim, folder in reversed(claims.items()):
            if (other := self._owners.setdefault(claim, rule_path)) != rule_path:
                self._problems.append(
                    f"{other} (alias {self._after[other].alias}) and {rule_path} "
                    f"(alias {entry.alias}) would take one name in {folder}; change an alias"
                )
                return

    def _real_path(self, path: str) -> str:
        folder, name = posixpath.split(path)
        return f"{self._real_folder(folder)}/{name}"

    def changes(self) -> list[Change]:
        """Deletions first and the list last, so that a killed run forgets no file.

        Raises ProjectError if names clash, a hand-written file is in the way, a target has
        begun to decline a rule, or a rule breaks its callers under the same version.
        """
        found = [*self._left_over(), *self._out_of_date()]
        if self._problems:
            raise ProjectError("\n".join(dict.fromkeys(self._problems)))
        if self._after != self._before:
            state: Literal["stale", "missing"] = "stale" if os.path.exists(MANIFEST) else "missing"
            found.append(Change(MANIFEST, state, manifest.encode(self._after)))
        return found

    @property
    def only_adds_interfaces(self) -> bool:
        """Whether the list is right as far as it goes, as one of format 1 may be."""
        unrecorded = {path for path, entry in self._before.items() if not entry.interface}
        return self._before == {
            path: replace(entry, interface=None) if path in unrecorded else entry
            for path, entry in self._after.items()
        }

    def _left_over(self) -> Iterator[Change]:
        kept = {self._real_path(path) for path in _files(self._after)}
        for path in sorted(_files(self._before)):
            unwanted = self._real_path(path) not in kept
            if unwanted and is_generated(_content(path) or b""):
                yield Change(path, "left over", None)

    def _out_of_date(self) -> Iterator[Change]:
        for path, wanted in sorted(self._wanted.items()):
            if (found := _content(path)) is None:
                yield Change(path, "missing", wanted)
            elif not manifest.is_same(found, wanted):
                if not is_generated(found):
                    self._problems.append(f"rulec did not write {path}; move it or the destination")
                yield Change(path, "stale", wanted)


def _files(rules: Mapping[str, manifest.Entry]) -> set[str]:
    return {path for entry in rules.values() for path in entry.files}


def _content(path: str) -> bytes | None:
    """A link or a folder reads as empty, which no generated file is."""
    if not os.path.lexists(path := as_stored(path)):
        return None
    return Path(path).read_bytes() if os.path.isfile(path) and not os.path.islink(path) else b""
