"""Finds which files a rule imports or applies, and which rules reach a file, for `doit info`.

It goes by the files as they are now, so it is right before any build and for a rule with errors.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from rulec.build.graph import with_needs
from rulec.build.snapshot import read_file
from rulec.front.syntax import parse
from rulec.paths import as_committed, as_stored

_NAMING_LINE = re.compile(rb'^[^\w#|\n]*(?:apply|import)\b.*".*', re.MULTILINE)


@cache
def _paths_in(line: bytes) -> list[str]:
    """Only such lines are parsed, as a project may have thousands of rules."""
    return parse(b"rule any\n" + line).partial.named_paths


def _one_spelling(path: str) -> str:
    """A link to a file is kept, since that file's own paths start from where the link is."""
    folder, name = os.path.split(as_stored(path))
    return as_committed(os.path.relpath(os.path.join(os.path.realpath(folder), name)))


def _named_by(path: str) -> list[str]:
    text = read_file(path).content
    lines = _NAMING_LINE.findall(text) if isinstance(text, bytes) else []
    written = (each for line in lines for each in _paths_in(line))
    return [_one_spelling(os.path.join(os.path.dirname(path), each)) for each in written]


class Imports:
    """Paths are from the project's root. A file that is missing is still listed."""

    def __init__(self, rules: Iterable[str]) -> None:
        self._rules = {rule: _one_spelling(rule) for rule in rules}
        self._named_by = cache(_named_by)

    def files_of(self, path: str) -> list[str]:
        """What the file reads, at any depth."""
        return sorted(with_needs(self._named_by(_one_spelling(path)), self._named_by))

    def readers_of(self, path: str) -> list[str]:
        """The project's rules that read the file, at any depth."""
        readers = defaultdict[str, list[str]](list)
        for reader in with_needs(self._rules.values(), self._named_by):
            for named in self._named_by(reader):
                readers[_real(named)].append(reader)
        found = with_needs(readers[_real(path)], lambda each: readers[_real(each)])
        return sorted(rule for rule, spelling in self._rules.items() if spelling in found)


@cache
def _real(path: str) -> str:
    return os.path.realpath(as_stored(path))
