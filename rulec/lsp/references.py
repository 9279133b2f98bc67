"""Finds a symbol's occurrences in every file of the project, open or not. This runs in a worker."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from rulec.build.roots import DODO, PYPROJECT
from rulec.build.walking import SUFFIX, rules_matching
from rulec.front.resolve import Module, load
from rulec.lsp import Refused
from rulec.lsp.files import Files, real_path
from rulec.lsp.index import Identity, Occurrence, identity, occurrence_at, occurrences
from rulec.report.finding import Span, say

_ROOT_MARKERS = (".git", DODO, PYPROJECT)


class Project:
    """The rules in the editor's folders, and in the repository or project of the file at hand."""

    def __init__(self, files: Files, path: str) -> None:
        self._files = files
        try:
            self._paths = {real_path(each): each for each in (*_rules(files, path), path)}
        except OSError as error:
            reason = say("A caller may be in what cannot be read: {reason}", reason=error)
            raise Refused(reason) from None
        self._modules: dict[str, Module] = {}

    def module(self, path: str) -> Module:
        if (real := real_path(path)) not in self._modules:
            named = self._paths.get(real, real)
            self._modules[real] = load(self._files.read(named), self._files.read, named)
        return self._modules[real]

    def with_callers(self, paths: Iterable[str]) -> dict[str, Module]:
        """By real path: these files, and all that apply or import them at any depth."""
        found = list(dict.fromkeys(map(real_path, paths)))
        for path in found:
            found += (caller for caller in self._callers[path] if caller not in found)
        return {path: self.module(path) for path in found}

    @cached_property
    def _callers(self) -> defaultdict[str, set[str]]:
        """It may hold too many. To parse thousands of rules would take seconds."""
        callers = defaultdict[str, set[str]](set)
        for real, path in self._paths.items():
            for line in self._files.as_shown(path).split(b"\n"):
                if b'"' in line and (b"apply" in line or b"import" in line):
                    named = line.split(b'"')[1].decode(errors="replace")
                    callers[real_path(os.path.join(os.path.dirname(path), named))].add(real)
        return callers


def _rules(files: Files, path: str) -> Iterator[str]:
    above = Path(path).parents if os.path.exists(path) else ()
    roots = [str(up) for up in above if any((up / name).exists() for name in _ROOT_MARKERS)]
    for folder in dict.fromkeys([*files.folders, *roots[:1]]):
        yield from map(os.path.abspath, rules_matching(folder))
    yield from map(str, Path(path).parent.glob(f"*{SUFFIX}"))
    yield from (buffer.path for buffer in files.buffers.values())


def of_symbols(module: Module, wanted: set[Identity]) -> list[Occurrence]:
    found = occurrences(module)
    symbols = {each for each in {each.symbol for each in found} if identity(each) in wanted}
    return [each for each in found if each.symbol in symbols]


def references(files: Files, path: str, cursor: Span, with_declaration: bool) -> list[Span]:
    project = Project(files, path)
    if (found := occurrence_at(project.module(path), cursor)) is None:
        return []
    home = path if found.symbol.is_standard else found.symbol.span.file
    return [
        each.span
        for module in project.with_callers([home, path]).values()
        for each in of_symbols(module, {identity(found.symbol)})
        if with_declaration or not each.is_declaration
    ]
