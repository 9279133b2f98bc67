"""Finds each rule's targets and destinations from `[tool.rulec.folders]`.

For each setting the nearest folder decides, and of two entries for one folder, the later.
"""

import glob
import posixpath
from fnmatch import fnmatchcase
from functools import cache
from unicodedata import normalize

from rulec.build import ProjectError
from rulec.build.settings import Destination, Settings
from rulec.paths import as_stored


def _parts(folder: str) -> list[str]:
    return [] if folder in ("", ".") else folder.split("/")


def _matches(name: str, pattern: str) -> bool:
    return name == pattern or (glob.has_magic(pattern) and fnmatchcase(name, pattern))


class PerFolder:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        entries = [(_parts(folder.pattern), folder) for folder in settings.folders]
        self._nearest_first = sorted(entries, key=lambda entry: len(entry[0]))[::-1]
        self._of = cache(self._decide)

    def targets(self, rule_path: str) -> tuple[str, ...]:
        return self._of(rule_path.rpartition("/")[0])[0]

    def destinations(self, rule_path: str) -> list[Destination]:
        """With their folders from the project's root."""
        return self._of(rule_path.rpartition("/")[0])[1]

    def _decide(self, parent: str) -> tuple[tuple[str, ...], list[Destination]]:
        parts = _parts(parent)
        around = [
            (parts[: len(pattern)], folder)
            for pattern, folder in self._nearest_first
            if len(pattern) <= len(parts) and all(map(_matches, parts, pattern))
        ]
        general = self._settings.targets
        targets = next((each.targets for _, each in around if each.targets is not None), general)
        if "targets" in self._settings.overridden:
            targets = tuple(target for target in targets if target in general)
        base, destinations = next(
            (at, each.publish) for at, each in around if each.publish is not None
        )
        return targets, [
            destination._replace(folder=posixpath.normpath("/".join([*base, destination.folder])))
            for destination in destinations
        ]


def refuse_missing_folders(settings: Settings) -> None:
    """A misspelt folder would leave its rules untested in their service's language."""
    for folder in settings.folders:
        spellings = {as_stored(folder.pattern), normalize("NFD", folder.pattern)}
        if not any(posixpath.isdir(each) or glob.glob(f"{each}/") for each in spellings):
            raise ProjectError(f"[tool.rulec.folders] has {folder.pattern!r}, which is no folder")
