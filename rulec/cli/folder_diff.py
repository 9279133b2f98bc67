"""Compares two folders: pairs their files, and compares each rule that may have changed."""

import os
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from rulec import DEFAULT_BUDGET
from rulec.check import Reader, check, read_rule
from rulec.cli import common
from rulec.cli.revisions import Folder
from rulec.diff import Diff, diff
from rulec.front.syntax import MAX_FILE_BYTES, parse, tree
from rulec.paths import as_committed
from rulec.report.finding import Finding
from rulec.sources.copies import cited_sources
from rulec.versions.version import Version

Status = Literal["failed", "changed", "undecided", "added", "removed", "same"]

# A file without one of these words names no other, and need not be parsed to know that.
_NAMES_FILES = re.compile(rb"import|apply|source|shape")
_HEADING = re.compile(rb"^\W*rule\b.*", re.MULTILINE)


class Failure(NamedTuple):
    """Why one version of a file could not be compared."""

    label: str
    data: bytes = b""
    errors: tuple[Finding, ...] = ()
    trouble: str = ""  # if it could not be read


@dataclass
class Entry:
    old: str | None  # as a command would name that version
    new: str | None
    is_renamed: bool = False
    through: list[str] = field(default_factory=list)  # the other files that it reads, if changed
    diff: Diff | None = None
    failures: list[Failure] = field(default_factory=list)

    @property
    def status(self) -> Status:
        if self.failures:
            return "failed"
        if self.old is None or self.new is None:
            return "added" if self.new else "removed"
        if self.diff is None or self.diff.same:
            return "same"
        found = self.diff.changes or self.diff.domain or self.diff.total
        return "changed" if found else "undecided"


@dataclass
class FolderDiff:
    old: str
    new: str
    entries: list[Entry] = field(default_factory=list)
    unchanged: int = 0  # the files that are the same, as is all that they read

    @property
    def same(self) -> bool:
        return all(entry.status == "same" for entry in self.entries)

    @property
    def exit_status(self) -> int:
        failures = [failure for entry in self.entries for failure in entry.failures]
        statuses = (
            common.TROUBLE if it.trouble else common.status_of(it.errors) for it in failures
        )
        return max([0 if self.same else common.FAULT, *statuses])


class _Side:
    """Reads and parses each of a folder's files once."""

    def __init__(self, folder: Folder) -> None:
        self.folder, self.read = folder, cache(folder.read)
        self.tree = cache(lambda path: parse(self.content(path) or b"").partial)
        self.named = cache(self._named)

    def content(self, path: str) -> bytes | None:
        """None unless all of it can be read."""
        try:
            data = self.read(path)
        except OSError:
            return None
        return data if len(data) <= MAX_FILE_BYTES else None

    def beside(self, rule: str) -> Reader:
        return lambda path: self.read(_joined(rule, path))

    def _named(self, path: str) -> tuple[list[str], list[str]]:
        """The rule files and the other files that it names, by their paths from its own folder."""
        if not _NAMES_FILES.search(data := self.content(path) or b""):
            return [], []
        file, others = self.tree(path), []
        if file.shapes or any(isinstance(line, tree.ContractImport) for line in file.imports):
            # Only reading a contract shows which further files it names.
            def read(name: str) -> bytes:
                others.append(name)
                return self.beside(path)(name)

            read_rule(data, read)
        for source in cited_sources(file):
            others += [source.locator] * source.is_file + list(source.copies)
        return file.named_paths, others

    def checked(self, path: str, budget: int) -> Version | Failure | None:
        """None for a sound file of shared enums."""
        label = self.folder.label(path)
        try:
            data = self.read(path)
        except OSError as error:
            return Failure(label, trouble=error.strerror or str(error))
        with common.checking(label):
            # A small budget is for a quick comparison, and should not fail the checks.
            found = check(data, self.beside(path), max(budget, DEFAULT_BUDGET))
        if not found.ok:
            return Failure(label, data, tuple(each for each in found.findings if each.is_error))
        if found.rule is None:
            return None
        assert found.evidence
        return Version(found.rule, found.verdicts, label, found.evidence.sha256)


def diff_folders(old: Folder, new: Folder, budget: int) -> FolderDiff:
    before, after, found = _Side(old), _Side(new), FolderDiff(old.name, new.name)
    for was, now in sorted(_paired(before, after), key=lambda pair: pair[1] or pair[0] or ""):
        entry = Entry(was and old.label(was), now and new.label(now))
        if was and now:
            has_moved = as_committed(was) != as_committed(now)
            entry.is_renamed = has_moved and not after.tree(now).is_shared
            changed = list(_changed_files(before, was, after, now))
            entry.through = [new.path(path) for path in changed if path != now]
            if not changed:
                found.entries += [entry] * entry.is_renamed
                found.unchanged += not entry.is_renamed
                continue
        if not now:
            found.entries += [entry] * (was is not None and not before.tree(was).is_shared)
            continue
        versions = [
            side.checked(path, budget) for side, path in ((before, was), (after, now)) if path
        ]
        entry.failures = [each for each in versions if isinstance(each, Failure)]
        match versions:
            case [Version() as one, Version() as other]:
                entry.diff = diff(one, other, budget)
            case [None] | [None, None]:
                continue  # what a shared file changes shows in the rules that import it
        found.entries.append(entry)
    found.entries += _unread(old, new)
    return found


def _changed_files(before: _Side, was: str, after: _Side, now: str) -> Iterator[str]:
    """Among a rule and all that it reads at any depth, by their paths in the later folder.

    A file that cannot be read counts, since it is not known to be the same.
    """
    waiting, seen = [(was, now, True)], set()
    for earlier, later, is_rule in waiting:
        if (
            key := (os.path.normpath(later), after.content(later), before.content(earlier))
        ) in seen:
            continue
        seen.add(key)
        if key[1] is None or key[1] != key[2]:
            yield later
        rules, others = after.named(later) if is_rule else ([], [])
        for name in (*rules, *others):
            waiting.append((_joined(earlier, name), _joined(later, name), name in rules))


def _joined(rule: str, path: str) -> str:
    """`..` stays, since after a link it does not undo the part before."""
    return str(PurePosixPath(rule).parent / path)


def _paired(before: _Side, after: _Side) -> Iterator[tuple[str | None, str | None]]:
    """Each file with what it became. Callers know a rule by its name, wherever its file is."""

    def same_file(side: _Side, path: str) -> Hashable:
        return as_committed(path), side.content(path)

    def name(side: _Side, path: str) -> Hashable:
        return side.tree(path).is_shared, side.tree(path).name.text or path

    def place(side: _Side, path: str) -> Hashable:
        return side.tree(path).is_shared, as_committed(path)

    def name_and_place(side: _Side, path: str) -> Hashable:
        return name(side, path), place(side, path)

    def text(side: _Side, path: str) -> Hashable:
        return _HEADING.sub(b"", side.content(path) or b"", count=1) or path

    olds, news = before.folder.files, after.folder.files
    for key in (same_file, name_and_place, name, place, text):
        earlier, later = _by_own_key(before, olds, key), _by_own_key(after, news, key)
        pairs = {earlier[each]: path for each, path in later.items() if each in earlier}
        yield from pairs.items()
        taken = set(pairs.values())
        olds, news = [it for it in olds if it not in pairs], [it for it in news if it not in taken]
    yield from ((path, None) for path in olds)
    yield from ((None, path) for path in news)


def _by_own_key(
    side: _Side, paths: list[str], key: Callable[[_Side, str], Hashable]
) -> dict[Hashable, str]:
    """Without those that share a key, which says nothing of which is which."""
    keys = [key(side, path) for path in paths]
    counts = Counter(keys)
    return {each: path for each, path in zip(keys, paths, strict=True) if counts[each] == 1}


def _unread(old: Folder, new: Folder) -> Iterator[Entry]:
    """Against a folder on the disk, the rules in a submodule show as added or removed instead."""
    if old.unread is None or new.unread is None:
        return
    for path in sorted(old.unread | new.unread):
        if old.unread.get(path) != new.unread.get(path):
            why = "this submodule or link has changed, and any rules behind it were not read"
            yield Entry(
                old.label(path), new.label(path), failures=[Failure(new.label(path), trouble=why)]
            )
