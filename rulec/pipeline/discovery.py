"""Finding a project's rule files, and giving each its id."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from rulec.pipeline.settings import ProjectError, Settings

_SUFFIX = ".rule"
_SPECIAL_TO_DOIT = re.compile(r"[=*]")  # one makes a variable, the other a wildcard
_UNWRITABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


class RuleFile(NamedTuple):
    path: str  # from the project's root
    id: str  # also its folder under the build folder

    @property
    def label(self) -> str:
        """The id as it is spelled in task names."""
        return _SPECIAL_TO_DOIT.sub(lambda found: quote(found[0]), self.id)


def find_rules(settings: Settings) -> tuple[list[RuleFile], list[str]]:
    """The rules in order of id, and the entries of the `rules` setting that gave none."""
    found = {entry: set(_paths_of(entry)) for entry in settings.rules}
    paths = sorted({path for paths in found.values() for path in paths})
    build = os.path.relpath(settings.build.resolve())
    rules: dict[str, RuleFile] = {}
    for path in paths:
        rule = _rule_at(path, build)
        if (other := rules.setdefault(rule.label, rule)) is not rule:
            raise ProjectError(f"{other.path} and {path} both have the id {rule.label}; rename one")
    barren = [entry for entry, paths in found.items() if not paths]
    return [rules[label] for label in sorted(rules)], barren


def _paths_of(entry: str) -> Iterator[str]:
    for match in [entry] if os.path.lexists(entry) else glob.glob(entry, recursive=True):
        for path in _files_below(match) if os.path.isdir(match) else [match]:
            if path.lower().endswith(_SUFFIX):
                yield Path(os.path.relpath(path)).as_posix()


def _files_below(folder: str) -> Iterator[str]:
    """Hidden names are passed over, as a glob does. Linked folders are followed, each once."""

    def stop(error: OSError) -> None:
        raise error  # a folder passed over in silence would look like one that passed

    seen = set()
    for parent, folders, names in os.walk(folder, onerror=stop, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (os.path.join(parent, name) for name in names if not name.startswith("."))


def _rule_at(path: str, build: str) -> RuleFile:
    if path.startswith("../"):
        raise ProjectError(f"{path} is outside the project, so it has no id")
    if path.startswith(f"{build}/"):
        raise ProjectError(f"the build folder holds the rule {path}; give 'build' its own folder")
    rule_id = path[: -len(_SUFFIX)].removeprefix("rules/")
    if _UNWRITABLE.search(path) or rule_id.rpartition("/")[2] in ("", ".", ".."):
        raise ProjectError(f"{path!r} cannot name a task; rename the file")
    return RuleFile(path, rule_id)
