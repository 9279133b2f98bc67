"""Finds the changes that break a published rule's callers, and so need a new version."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

from rulec.build.publishing import declarations
from rulec.build.publishing.manifest import Entry
from rulec.report.display import harmless
from rulec.report.wording import word
from rulec.targets.header import is_generated
from rulec.versions.interface import Interface, differences


class Release(NamedTuple):
    """A rule as this run would publish it."""

    interface: Interface
    targets: Collection[str]
    files: Mapping[str, bytes]


class Break(NamedTuple):
    message: str
    is_announced: bool  # by a new version


def breaks(
    before: Mapping[str, Entry],
    releases: Mapping[str, Release],
    content_of: Callable[[str], bytes | None],
) -> Iterator[Break]:
    """`before` holds the entries that this run replaces or removes. Both are by the rule's path."""
    earlier = _predecessors(before, releases)
    for path, release in releases.items():
        entry, new = earlier.get(path), release.interface
        if entry and entry.interface:
            version, changes = entry.interface.version, _recorded(entry.interface, release)
        else:
            version, changes = _unrecorded(entry, release, content_of)
        if not changes:
            continue
        lines = [f"  {harmless(change)}" for change in changes]
        if new.version and new.version != version:
            yield Break(
                "\n".join([f"{path} is now v{new.version}, and breaks callers:", *lines]), True
            )
            continue
        if new.version:
            state, remedy = f"is still v{new.version}", "change the version on its `rule` line"
        else:
            state, remedy = "has no version", f"give it a new one, as in `rule {new.name} v2`"
        heading = f"{path} {state}, but an unchanged caller would misread it or fail:"
        advice = f"undo this, or else {remedy} and change the callers with it"
        yield Break("\n".join([heading, *lines, advice]), False)


def _predecessors(before: Mapping[str, Entry], releases: Mapping[str, Release]) -> dict[str, Entry]:
    """Callers know a rule by its files, wherever its text has moved and whatever it is called."""
    owners = {
        file: path
        for path, entry in before.items()
        for file in entry.files
        if file not in entry.shared
    }
    found = {
        path: owners[file] for path, new in releases.items() for file in new.files if file in owners
    }
    taken = set(found.values())
    free = {path: entry for path, entry in before.items() if path not in taken}
    moved = {_name(entry): path for path, entry in free.items() if path not in releases}
    for path, new in releases.items():
        if path not in found and (old := path if path in free else moved.get(new.interface.name)):
            found[path] = old
    return {path: before[old] for path, old in found.items()}


def _name(entry: Entry) -> str:
    return entry.interface.name if entry.interface else entry.alias


def _recorded(old: Interface, release: Release) -> list[str]:
    return [
        f"{word(each.what)}; callers must {word(each.remedy)}"
        for each in differences(old, release.interface)
        if each.remedy and any(target in each.targets for target in release.targets)
    ]


def _unrecorded(
    entry: Entry | None, release: Release, content_of: Callable[[str], bytes | None]
) -> tuple[str, list[str]]:
    """The published version and the changes since, as far as the published files show them."""
    paths = sorted({*release.files, *(entry.files if entry else ())})
    published = {path: code for path in paths if is_generated(code := content_of(path) or b"")}
    versions = (declarations.version_in(code) for code in published.values())
    version = next((each for each in versions if each is not None), None)
    if version is None:
        return "", []
    if entry and entry.alias != (alias := release.interface.alias):
        return version, [f"the alias `{entry.alias}` is now `{alias}`; callers must write that"]
    changes = []
    for path, code in published.items():
        if lines := declarations.changed_lines(path, code, release.files.get(path, code)):
            was, now = (f"`{line}`" if line else "nothing" for line in lines)
            changes.append(
                f"{path} declared {was} where it would declare {now}; callers must follow"
            )
    return version, changes
