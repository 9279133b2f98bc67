"""Finds a project's rule files, and gives each its id."""

import os
import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple

from rulec.build import ProjectError
from rulec.build.files import sha256
from rulec.build.per_folder import PerFolder
from rulec.build.settings import Settings, Shard
from rulec.build.shared_files import is_shared_file
from rulec.build.walking import SUFFIX, rules_matching
from rulec.paths import as_committed

_UNWRITABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


class RuleFile(NamedTuple):
    path: str  # from the project's root, in NFC; `as_stored` finds the file
    id: str  # also its folder under the build folder
    targets: tuple[str, ...] = ()
    in_shard: bool = True  # if not, it is the project's but only its name selects it
    is_shared: bool = False  # it is a file of `enums`, which has no targets

    @property
    def label(self) -> str:
        """The id as task names spell it. To doit, `=` makes a variable and `*` a wildcard."""
        return self.id.replace("=", "%3D").replace("*", "%2A")

    def beside(self, reference: str) -> str:
        """The path of a file that the rule refers to."""
        return posixpath.join(posixpath.dirname(self.path), reference)

    def with_references(self, references: Iterable[str]) -> list[str]:
        return [self.path, *map(self.beside, references)]


def find_rules(settings: Settings) -> tuple[list[RuleFile], list[str]]:
    """The rules in order of id, and the entries of the `rules` setting that gave none."""
    per_folder = PerFolder(settings)
    found = {entry: set(rules_matching(entry)) for entry in settings.rules}
    paths = sorted({path for paths in found.values() for path in paths})
    build = as_committed(os.path.relpath(settings.build.resolve()))
    rules: dict[str, RuleFile] = {}
    for path in map(as_committed, paths):
        rule_id = _id_of(path, build)
        is_shared = is_shared_file(path)
        targets = () if is_shared else per_folder.targets(path)
        rule = RuleFile(path, rule_id, targets, _is_in(settings.shard, rule_id), is_shared)
        if (other := rules.setdefault(rule.label, rule)) is not rule:
            raise ProjectError(f"{other.path} and {path} both have the id {rule.label}; rename one")
    empty = [entry for entry, paths in found.items() if not paths]
    return [rules[label] for label in sorted(rules)], empty


def _is_in(shard: Shard | None, rule_id: str) -> bool:
    """By the id alone, so that adding a rule moves no other away from its shard's cache."""
    return shard is None or int(sha256(rule_id.encode()), 16) % shard.total + 1 == shard.number


def _id_of(path: str, build: str) -> str:
    if path.startswith("../"):
        raise ProjectError(f"{path} is outside the project, so it has no id")
    if path.startswith(f"{build}/"):
        raise ProjectError(f"the build folder holds the rule {path}; give 'build' its own folder")
    rule_id = path[: -len(SUFFIX)].removeprefix("rules/")
    if _UNWRITABLE.search(path) or rule_id.rpartition("/")[2] in ("", ".", ".."):
        raise ProjectError(f"{path!r} cannot name a task; rename the file")
    return rule_id
